//! The logical layout of a module: which instructions may stand where.

use scoria_spirv::{Class, DebugInfo, ExtSet, Op, StorageClass};

use super::Node;
use crate::fault::Check;

/// The sections of a module, in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    HandleAddressing,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Functions,
    Graphs,
}

impl Section {
    fn contents(self) -> &'static str {
        match self {
            Self::Capabilities => "capabilities",
            Self::Extensions => "extensions",
            Self::Imports => "imports",
            Self::MemoryModel => "memory model",
            Self::HandleAddressing => "addressing mode of handles",
            Self::EntryPoints => "entry points",
            Self::ExecutionModes => "execution modes",
            Self::Sources => "strings and sources",
            Self::Names => "names",
            Self::Processes => "notes of processing",
            Self::Annotations => "annotations",
            Self::Globals => "types, constants and global variables",
            Self::Functions => "functions",
            Self::Graphs => "graphs",
        }
    }
}

/// Where an instruction belongs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Section(Section),
    Block,
    /// Among the globals or in a block.
    GlobalsOrBlock,
    /// Anywhere from the globals on.
    Anywhere,
}

#[inline]
fn home(inst: Node<'_>, class: Class) -> Home {
    Home::Section(match inst.op() {
        Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::SamplerImageAddressingModeNV => Section::HandleAddressing,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::Function => Section::Functions,
        Op::GraphConstantARM | Op::AsmTargetINTEL | Op::AsmINTEL => Section::Globals,
        Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Section::Globals,
        Op::Line | Op::NoLine => return Home::Anywhere,
        Op::Undef | Op::PoisonKHR | Op::Variable | Op::UntypedVariableKHR => return Home::GlobalsOrBlock,
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return extended_home(inst),
        _ => match class {
            Class::Annotation => Section::Annotations,
            Class::TypeDeclaration | Class::ConstantCreation => Section::Globals,
            Class::Graph => Section::Graphs,
            _ => return Home::Block,
        },
    })
}

fn extended_home(inst: Node<'_>) -> Home {
    match inst.extended() {
        // The three sets give these the same numbers.
        Some((set, number)) if inst.is_debug_info() => match DebugInfo(number) {
            DebugInfo::DebugScope
            | DebugInfo::DebugNoScope
            | DebugInfo::DebugDeclare
            | DebugInfo::DebugValue
            | DebugInfo::DebugLine
            | DebugInfo::DebugNoLine
            | DebugInfo::DebugFunctionDefinition => Home::Block,
            _ if set == ExtSet::ShaderDebugInfo && set.instruction(number).is_none() => Home::Anywhere,
            _ => Home::Section(Section::Globals),
        },
        Some((set, _)) if set.is_non_semantic() => Home::Anywhere,
        _ => Home::Block,
    }
}

/// Where in a function the next instruction would be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Position {
    #[default]
    Outside,
    Parameters,
    /// At the start of the first block.
    Variables,
    /// At the start of any other block.
    Phis,
    Body,
    BetweenBlocks,
}

#[derive(Default)]
pub(super) struct Layout {
    pub section: Section,
    pub position: Position,
    /// The index of the block that the next instruction would be in, or 0.
    pub block: u32,
    has_definition: bool,
}

impl Layout {
    pub(super) fn is_in_block(&self) -> bool {
        matches!(self.position, Position::Variables | Position::Phis | Position::Body)
    }

    /// Whether an instruction may come next and changes nothing here, as most do.
    #[inline(always)]
    pub(super) fn is_plain(&self, op: Op, class: Class) -> bool {
        use Class as C;
        let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
        let is_computation = matches!(
            class,
            C::Arithmetic | C::Bit | C::RelationalAndLogical | C::Conversion | C::Composite | C::Memory
        );
        match self.position {
            Position::Body => is_computation && !is_variable,
            Position::Variables => is_variable,
            Position::Outside => match self.section {
                Section::Names => op == Op::Name,
                Section::Globals => class == C::ConstantCreation,
                _ => false,
            },
            _ => false,
        }
    }

    /// Steps over an instruction, if it may come next.
    #[inline]
    pub(super) fn advance(&mut self, inst: Node<'_>, class: Class) -> Check {
        let home = home(inst, class);
        match self.position {
            Position::Outside => self.outside_function(inst, home),
            Position::Parameters | Position::BetweenBlocks => self.outside_block(inst),
            _ => self.inside_block(inst, home),
        }
    }

    fn outside_function(&mut self, inst: Node<'_>, home: Home) -> Check {
        let op = inst.op();
        let section = match home {
            Home::Section(section) => section,
            Home::GlobalsOrBlock => Section::Globals,
            Home::Anywhere => self.section.max(Section::Globals),
            Home::Block if self.section == Section::Graphs => Section::Graphs,
            Home::Block => fail!(inst, "this {op} must be inside a function"),
        };
        require!(
            inst,
            section >= self.section,
            "this {op} belongs with the {}, which come before the {}",
            section.contents(),
            self.section.contents()
        );
        require!(
            inst,
            section <= Section::MemoryModel || self.section >= Section::MemoryModel,
            "an OpMemoryModel must come before this {op}"
        );
        let is_single = matches!(section, Section::MemoryModel | Section::HandleAddressing);
        require!(inst, !is_single || section != self.section, "a module may have only one {op}");
        self.section = section;
        if op == Op::Function {
            self.position = Position::Parameters;
        }
        Ok(())
    }

    fn outside_block(&mut self, inst: Node<'_>) -> Check {
        let has_blocks = self.position == Position::BetweenBlocks;
        self.position = match inst.op() {
            Op::Label if has_blocks => Position::Phis,
            Op::Label => Position::Variables,
            Op::FunctionParameter if has_blocks => fail!(inst, "parameters must come before a function's first block"),
            Op::FunctionParameter | Op::Line | Op::NoLine => self.position,
            Op::FunctionEnd => {
                require!(
                    inst,
                    has_blocks || !self.has_definition,
                    "functions without a body must come before all others"
                );
                self.has_definition |= has_blocks;
                Position::Outside
            }
            _ if inst.is_debug_info() && extended_home(inst) == Home::Block => self.position,
            op => fail!(inst, "this {op} must be inside a block, after an OpLabel and before a terminator"),
        };
        Ok(())
    }

    #[inline]
    fn inside_block(&mut self, inst: Node<'_>, home: Home) -> Check {
        let op = inst.op();
        if let Home::Section(section) = home {
            fail!(inst, "this {op} cannot be inside a function: it belongs with the {}", section.contents());
        }
        match op {
            Op::Label | Op::FunctionEnd | Op::FunctionParameter => {
                fail!(inst, "the block before this {op} does not end with a branch or another terminator")
            }
            Op::Phi => require!(
                inst,
                self.position == Position::Phis,
                "an OpPhi must come before the other instructions of its block, and not in a function's first block"
            ),
            Op::Variable | Op::UntypedVariableKHR => require!(
                inst,
                self.position == Position::Variables || inst.word(0) != StorageClass::Function.0,
                "a function's variables must be the first instructions of its first block"
            ),
            Op::Line | Op::NoLine => {}
            _ if op.is_terminator() => self.position = Position::BetweenBlocks,
            _ if self.position != Position::Body && inst.is_debug_info() => {}
            _ => self.position = Position::Body,
        }
        Ok(())
    }
}
