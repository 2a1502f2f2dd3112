//! What holds for the operands of every instruction: they fit the grammar, and each id is defined
//! where it can be seen and is of a sort that the instruction can use.

use std::ops::Range;

use rustc_hash::FxHashSet;
use scoria_spirv::{
    Capability, Category, Class, DebugInfo, Decoration, ExtSet, Op, OpInfo, Operands, StorageClass, string_word_count,
};

use super::availability;
use super::flow::Flow;
use crate::fault::Check;
use crate::index::{Module, Node, Role};

/// The first use of a global variable in one function, as indexes.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub function: u32,
    pub variable: u32,
    pub user: u32,
}

pub(super) struct Ids {
    /// The opcodes whose availability has been checked.
    seen: [bool; Op::COUNT],
    is_shader: bool,
    forward_pointers: FxHashSet<u32>,
    /// In order of function.
    uses: Vec<Use>,
    /// For each global, the last function that used it.
    last_function: Vec<u32>,
}

impl Ids {
    pub(super) fn new(module: &Module<'_>) -> Self {
        let last_function = vec![0; module.globals_end()];
        let (is_shader, uses) = (module.has(Capability::Shader), Vec::with_capacity(32));
        Self { seen: [false; _], is_shader, forward_pointers: FxHashSet::default(), uses, last_function }
    }

    pub(super) fn into_uses(self) -> Vec<Use> {
        self.uses
    }

    /// `index` is the opcode's, in [`Op::all`].
    #[inline(always)]
    pub(super) fn check(&mut self, inst: Node<'_>, index: usize, flow: &Flow) -> Check {
        let (info, words) = (&Op::all()[index], inst.words());
        if !self.seen[index] {
            self.seen[index] = true;
            availability::opcode(inst, info)?;
        }
        let Some(ids) =
            info.plain_ids(words.len()).map(|count| 0..count).or_else(|| self.common_form(inst.op(), words))
        else {
            return self.walk(inst, info, flow);
        };
        for (at, &id) in ids.clone().zip(&words[ids]) {
            self.operand(inst, info, at, id, flow)?;
        }
        Ok(())
    }

    /// Where the ids are, in the most common instructions that have other operands too, which are sure to be allowed.
    #[inline]
    fn common_form(&self, op: Op, words: &[u32]) -> Option<Range<usize>> {
        let is_common_class = |class: u32| match StorageClass(class) {
            StorageClass::Function | StorageClass::Input | StorageClass::UniformConstant => true,
            StorageClass::Output | StorageClass::Uniform | StorageClass::Private => self.is_shader,
            _ => false,
        };
        match (op, words) {
            (Op::Constant, [_, ..]) | (Op::TypeInt, [_, _]) | (Op::TypeFloat, [_]) => Some(0..0),
            (Op::SelectionMerge, [_, 0]) | (Op::TypeVector | Op::TypeMatrix, [_, _]) => Some(0..1),
            (Op::LoopMerge, [_, _, 0]) => Some(0..2),
            (Op::Variable, &[class]) => is_common_class(class).then_some(0..0),
            (Op::TypePointer, &[class, _]) => is_common_class(class).then_some(1..2),
            (Op::Decorate, &[_, kind, _]) | (Op::MemberDecorate, &[_, _, kind, _]) => {
                (self.is_shader && Decoration(kind).is_place()).then_some(0..1)
            }
            (Op::Name, [_, name @ ..]) | (Op::MemberName, [_, _, name @ ..]) => {
                (string_word_count(name) == Some(name.len())).then_some(0..1)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn walk(&mut self, inst: Node<'_>, info: &OpInfo, flow: &Flow) -> Check {
        let words = inst.words();
        let mut operands = Operands::new(inst.op(), words);
        match inst.op() {
            Op::Switch => operands = operands.literal_words(inst.arg(0).shape().width.div_ceil(32).into()),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let Some((set, _)) = inst.extended() else { fail!(inst, "{} must be an OpExtInstImport", inst.arg(0)) };
                operands = operands.ext_set(set);
            }
            Op::TypeForwardPointer => {
                require!(inst, inst.arg(0).is_type(), "the pointer type is never declared");
                self.forward_pointers.insert(inst.word(0));
            }
            _ => {}
        }
        for operand in operands {
            let (kind, at) = match operand {
                Ok(operand) => (operand.kind, operand.start),
                Err(error) => fail!(inst, "{error}"),
            };
            match (kind.category(), words[at]) {
                (Category::Id, id) => self.operand(inst, info, at, id, flow)?,
                (Category::ValueEnum, value) => availability::enumerant(inst, kind, value)?,
                (Category::BitEnum, mask @ 1..) => {
                    let bits = (mask.trailing_zeros()..32 - mask.leading_zeros()).map(|bit| mask & 1 << bit);
                    bits.filter(|&bit| bit != 0).try_for_each(|bit| availability::enumerant(inst, kind, bit))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn operand(&mut self, inst: Node<'_>, info: &OpInfo, at: usize, id: u32, flow: &Flow) -> Check {
        let def = inst.module.def(id);
        let is_visible = def.index() < inst.index() && flow.can_see(inst, def);
        // The most common uses, of those that `other_operand` would pass.
        let is_plain = match def.role() {
            Role::Value => is_visible,
            Role::LogicalPointer => is_visible && def.block_index() != 0 && matches!(inst.op(), Op::Load | Op::Store),
            _ => def.op() == Op::Label && matches!(inst.op(), Op::Branch | Op::SelectionMerge),
        };
        if is_plain || (inst.op() == Op::Name && def.exists()) {
            Ok(())
        } else {
            self.other_operand(inst, info, at, id, is_visible)
        }
    }

    fn other_operand(&mut self, inst: Node<'_>, info: &OpInfo, at: usize, id: u32, is_visible: bool) -> Check {
        let def = inst.module.def(id);
        if !is_visible || !def.exists() {
            self.unseen(inst, info, at, id)?;
        }
        self.role(inst, info, def)
    }

    /// An id that is defined later, elsewhere or nowhere.
    fn unseen(&self, inst: Node<'_>, info: &OpInfo, at: usize, id: u32) -> Check {
        let def = inst.module.def(id);
        require!(inst, def.exists(), "{} is not defined", inst.module.disassembler().id(id));
        let may_be_anywhere = match inst.op() {
            // The rules of control flow check these.
            Op::Phi | Op::Branch | Op::SelectionMerge | Op::LoopMerge => true,
            Op::BranchConditional | Op::Switch => at > 0,
            Op::Name | Op::MemberName | Op::TypeForwardPointer | Op::ExtInstWithForwardRefsKHR => true,
            Op::GraphEntryPointARM => true,
            Op::GroupDecorate | Op::GroupMemberDecorate => at > 0,
            Op::ExtInst => may_refer_forward(inst, at),
            _ => match info.class {
                Class::Annotation | Class::ModeSetting => true,
                Class::TypeDeclaration => self.forward_pointers.contains(&id),
                _ => def.role() == Role::Function,
            },
        };
        if may_be_anywhere {
            return Ok(());
        }
        require!(inst, def.index() < inst.index(), "{def} is used before it is defined");
        let is_in_same_function = def.block_index() != 0 && std::ptr::eq(def.function(), inst.function());
        require!(inst, is_in_same_function, "{def} belongs to a function, and cannot be used outside it");
        let label = |node: Node<'_>| inst.module.node(inst.module.blocks[node.block_index() as usize].label);
        fail!(inst, "{def} is defined in the block {}, which does not dominate its use in {}", label(def), label(inst))
    }

    #[inline]
    fn role(&mut self, inst: Node<'_>, info: &OpInfo, def: Node<'_>) -> Check {
        let op = inst.op();
        if matches!(info.class, Class::Debug | Class::Annotation | Class::ModeSetting) {
            return Ok(());
        }
        match def.role() {
            Role::Value => {}
            Role::LogicalPointer => {
                if def.block_index() == 0 {
                    self.note_use(inst, def);
                }
                if !matches!(op, Op::Load | Op::Store | Op::AccessChain) {
                    logical_pointer(inst, info, def)?;
                }
            }
            Role::Other => require!(
                inst,
                matches!(
                    op,
                    Op::Branch | Op::BranchConditional | Op::Switch | Op::SelectionMerge | Op::LoopMerge | Op::Phi
                ) || matches!(info.class, Class::Extension | Class::TypeDeclaration | Class::Exclude)
                    || def.op() == Op::AliasScopeListDeclINTEL,
                "{def} is an {}, not a value",
                def.op()
            ),
            Role::Type if def.op() == Op::TypeFunction => require!(
                inst,
                op == Op::Function || is_remark(inst) || inst.module.has(Capability::FunctionPointersINTEL),
                "the function type {def} can only be the type of an OpFunction"
            ),
            Role::Type => require!(inst, takes_types(inst, info), "{def} is a type, not a value"),
            Role::Function => require!(inst, takes_functions(inst, info), "{def} is a function, not a value"),
            Role::NonSemantic => require!(
                inst,
                inst.role() == Role::NonSemantic,
                "{def} is non-semantic, so only a non-semantic instruction can use it"
            ),
            Role::StorageOnly => require!(
                inst,
                matches!(op, Op::Store | Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert)
                    || is_remark(inst),
                "{def} has an 8-bit or 16-bit type, which without Int8, Int16 or Float16 can only be stored, copied \
                 or converted to another width"
            ),
            Role::SampledImage => sampled_image(inst, info, def)?,
        }
        Ok(())
    }

    #[inline]
    fn note_use(&mut self, inst: Node<'_>, def: Node<'_>) {
        let function = inst.module.blocks[inst.block_index() as usize].function;
        if let Some(last) = self.last_function.get_mut(def.index() as usize)
            && *last != function
            && def.is_variable()
        {
            *last = function;
            self.uses.push(Use { function, variable: def.index(), user: inst.index() });
        }
    }
}

/// Whether the instruction only describes the program.
fn is_remark(inst: Node<'_>) -> bool {
    inst.role() == Role::NonSemantic || inst.is_debug_info()
}

/// The older sets of debug information are semantic, and have forward references of their own.
fn may_refer_forward(inst: Node<'_>, at: usize) -> bool {
    let Some((set @ (ExtSet::OpenClDebugInfo | ExtSet::LegacyDebugInfo), number)) = inst.extended() else {
        return false;
    };
    match DebugInfo(number) {
        DebugInfo::DebugFunction => at == 11,
        DebugInfo::DebugTypeComposite => at >= 10 + usize::from(set == ExtSet::OpenClDebugInfo),
        _ => false,
    }
}

fn takes_types(inst: Node<'_>, info: &OpInfo) -> bool {
    let op = if inst.op() == Op::SpecConstantOp { Op(inst.word(0) as u16) } else { inst.op() };
    let names_a_type = matches!(
        op,
        Op::Function
            | Op::CooperativeMatrixLengthKHR
            | Op::CooperativeMatrixLengthNV
            | Op::UntypedVariableKHR
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR
            | Op::UntypedImageTexelPointerEXT
            | Op::ConstantSizeOfEXT
            | Op::AbortKHR
            | Op::IsNodePayloadValidAMDX
    );
    names_a_type || matches!(info.class, Class::TypeDeclaration | Class::Exclude) || is_remark(inst)
}

fn takes_functions(inst: Node<'_>, info: &OpInfo) -> bool {
    matches!(info.class, Class::Function | Class::DeviceSideEnqueue | Class::Exclude)
        || matches!(inst.op(), Op::CooperativeMatrixLoadTensorNV | Op::ConstantFunctionPointerINTEL)
        || is_remark(inst)
}

fn sampled_image(inst: Node<'_>, info: &OpInfo, def: Node<'_>) -> Check {
    let is_allowed = info.class == Class::Image
        || matches!(
            inst.op(),
            Op::CopyObject | Op::ConvertSampledImageToUNV | Op::FragmentFetchAMD | Op::FragmentMaskFetchAMD
        )
        || (inst.op() == Op::Store && inst.module.has(Capability::BindlessTextureNV))
        || is_remark(inst);
    require!(inst, is_allowed, "{def} comes from OpSampledImage, so only an image instruction can use it");
    require!(
        inst,
        inst.block_index() == def.block_index(),
        "{def} comes from OpSampledImage, so it must be used in its own block"
    );
    Ok(())
}

/// A pointer without an address may be followed and passed on; little else, unless it is variable.
fn logical_pointer(inst: Node<'_>, info: &OpInfo, pointer: Node<'_>) -> Check {
    let op = inst.op();
    match op {
        Op::ReturnValue | Op::Phi | Op::Select | Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR => {
            variable_pointer(inst, pointer)
        }
        Op::CopyObject => Ok(()),
        _ => {
            let is_computed_with = matches!(info.class, Class::Conversion | Class::Composite | Class::ConstantCreation)
                || matches!(op, Op::InBoundsPtrAccessChain | Op::UntypedInBoundsPtrAccessChainKHR);
            require!(
                inst,
                !is_computed_with || !inst.module.restricts_pointers(),
                "{pointer} is a logical pointer, which {op} cannot take"
            );
            Ok(())
        }
    }
}

/// `inst` treats `pointer` as a value. If that is a logical pointer, it takes variable pointers.
pub(super) fn variable_pointer(inst: Node<'_>, pointer: Node<'_>) -> Check {
    let op = inst.op();
    let (needed, vuid) = match pointer.storage_class() {
        _ if !inst.module.restricts_pointers() => return Ok(()),
        None | Some(StorageClass::PhysicalStorageBuffer) => return Ok(()),
        Some(StorageClass::StorageBuffer) => (Capability::VariablePointersStorageBuffer, "Base-07652"),
        Some(StorageClass::Workgroup) => (Capability::VariablePointers, "Base-07651"),
        Some(class) => fail!(
            inst,
            "{op} works only on pointers into StorageBuffer or Workgroup, but {pointer} points into {class}"
        ),
    };
    let vuid = if matches!(op, Op::PtrAccessChain | Op::UntypedPtrAccessChainKHR) { vuid } else { "" };
    require!(
        inst,
        inst.module.has(needed),
        vuid = vuid,
        "{op} on the logical pointer {pointer} needs the capability {needed}"
    );
    Ok(())
}
