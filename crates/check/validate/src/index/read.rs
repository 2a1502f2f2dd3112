//! The first pass: fills the index. A fault here ends validation, since no other rule could make
//! sense of a module whose outline is wrong.

use scoria_spirv::{
    AddressingModel, Capability, Class, ExtSet, Instruction, MemoryModel, Op, OpInfo, TargetEnv, Version, decode_string,
};

use super::sections::{Layout, Position, Section};
use super::{Block, Contains, EntryPoint, Form, Function, Module, Node, Record, Role, shape};
use crate::fault::Check;

/// A typical instruction has a little over this many words.
const WORDS_PER_INSTRUCTION: usize = 4;

impl<'a> Module<'a> {
    pub(crate) fn read(&mut self) -> Check {
        self.check_header()?;
        let word_count = self.binary.words().len();
        self.records.reserve(word_count / WORDS_PER_INSTRUCTION + 16);
        self.by_id = vec![0; word_count.min(self.binary.header.bound as usize)];
        let mut layout = Layout::default();
        for instruction in self.binary.instructions() {
            match instruction {
                Ok(instruction) => self.read_instruction(&instruction, &mut layout)?,
                Err(error) => fail!(self.nothing(), "{error}"),
            }
        }
        require!(self.nothing(), layout.position == Position::Outside, "the last function has no OpFunctionEnd");
        require!(self.nothing(), layout.section >= Section::MemoryModel, "the module has no OpMemoryModel");
        self.leave_section(layout.section, Section::Graphs, self.records.len() as u32)?;
        for at in 0..self.decorations.len() {
            let target = self.def(self.decorations[at].target).index();
            self.records[target as usize].is_decorated = target != 0;
        }
        self.trace_calls();
        Ok(())
    }

    fn check_header(&self) -> Check {
        let (at, header, env) = (self.nothing(), self.binary.header, self.options.env);
        let (version, limit) = (header.version, self.options.limits.id_bound);
        require!(at, u32::try_from(self.binary.words().len()).is_ok(), "modules of 16 GiB or more are not supported");
        require!(
            at,
            TargetEnv::universal(version).is_some(),
            "SPIR-V {version} is not one of 1.0 to {}",
            Version::LATEST
        );
        require!(
            at,
            version <= env.spirv_version(),
            "the module is SPIR-V {version}, but {env} takes up to {}",
            env.spirv_version()
        );
        require!(at, header.bound <= limit, "the id bound is {}, over the limit of {limit}", header.bound);
        Ok(())
    }

    #[inline]
    fn read_instruction(&mut self, instruction: &Instruction<'a>, layout: &mut Layout) -> Check {
        let &Instruction { op, words, offset } = instruction;
        let Some(info) = op.info() else { fail!(self.nothing(), "the opcode {} at word {offset} is not known", op.0) };
        let Some((results, operands)) = words.split_at_checked(info.result_words()) else {
            fail!(self.nothing(), "the {op} at word {offset} is too short to have a result")
        };
        let index = self.records.len() as u32;
        let ty = if let [type_id, _] = *results { *self.def(type_id).record } else { Record::default() };
        self.records.push(Record {
            index,
            operands: (offset + 1 + results.len()) as u32,
            ty: ty.index,
            block: if layout.is_in_block() { self.blocks.len() as u32 - 1 } else { 0 },
            op,
            operand_count: operands.len() as u16,
            role: Role::Other,
            is_decorated: false,
            ..ty
        });

        let (section, was_in_block) = (layout.section, layout.is_in_block());
        layout.advance(self.node(index), info.class)?;
        if was_in_block {
            self.blocks.last_mut().expect("there is a blank row").terminator = index;
            if op == Op::FunctionCall {
                self.calls.push(index);
            }
        } else {
            self.leave_section(section, layout.section, index)?;
            self.read_outline(index, info, operands)?;
        }

        if let [type_id, _] = *results {
            require!(
                self.node(index),
                ty.role == Role::Type,
                "the result type {} is not a type that was declared earlier",
                self.disassembler().id(type_id)
            );
            require!(self.node(index), ty.op != Op::TypeFunction, "no value has a function's type");
            self.records[index as usize].role = value_role(self.node(index));
        }
        match results.last() {
            Some(&id) => self.define(id, index),
            None => Ok(()),
        }
    }

    #[inline]
    fn define(&mut self, id: u32, index: u32) -> Check {
        match self.by_id.get_mut(id as usize) {
            Some(slot @ 0) if id != 0 => *slot = index,
            _ => self.define_unusual(id, index)?,
        }
        Ok(())
    }

    /// Defines an id that is beyond the table so far, or that a forward pointer has announced.
    #[cold]
    fn define_unusual(&mut self, id: u32, index: u32) -> Check {
        let (inst, earlier, bound) = (self.node(index), self.def(id), self.binary.header.bound);
        require!(inst, (1..bound).contains(&id), "the id {id} must be above 0 and below the module's bound, {bound}");
        if earlier.op() == Op::TypeForwardPointer {
            require!(
                inst,
                inst.is_type() && inst.is_pointer(),
                "OpTypeForwardPointer says that {inst} is a pointer type"
            );
        } else {
            require!(inst, !earlier.exists(), "{inst} is defined a second time");
        }
        self.by_id.resize(self.by_id.len().max(id as usize + 1), 0);
        self.by_id[id as usize] = index;
        Ok(())
    }

    /// Finishes the sections from `from` to before `to`, which starts at the instruction `index`.
    #[inline]
    fn leave_section(&mut self, from: Section, to: Section, index: u32) -> Check {
        if from < Section::Globals && to >= Section::Globals {
            self.globals = index..index;
            self.finish_decorations()?;
        }
        if from <= Section::Globals && to > Section::Globals {
            self.globals.end = index;
        }
        Ok(())
    }

    /// Reads an instruction that is not inside a block.
    fn read_outline(&mut self, index: u32, info: &OpInfo, operands: &'a [u32]) -> Check {
        let inst = self.node(index);
        let (op, first) = (inst.op(), inst.word(0));
        let block_count = self.blocks.len() as u32;
        match op {
            Op::Label => {
                self.blocks.push(Block { function: self.functions.len() as u32 - 1, label: index, terminator: index });
                self.records[index as usize].block = block_count;
            }
            Op::Function => {
                let (nodes, blocks, calls) =
                    (index..index, block_count..block_count, self.calls.len()..self.calls.len());
                self.functions.push(Function { nodes, blocks, calls, ..Function::default() });
            }
            Op::FunctionEnd => {
                let function = self.functions.last_mut().expect("there is a blank row");
                (function.nodes.end, function.blocks.end, function.calls.end) =
                    (index + 1, block_count, self.calls.len());
            }
            Op::Capability => {
                require!(
                    inst,
                    first != Capability::Kernel.0,
                    "modules that declare the Kernel capability are not supported"
                );
                self.features.declare(Capability(first));
            }
            Op::Extension => self.features.declare_extension(&decode_string(operands)),
            Op::ExtInstImport => {
                let (id, name) = (inst.id(), decode_string(operands));
                let Some(set) = ExtSet::from_import_name(&name) else {
                    fail!(inst, "\"{name}\" is not a known set of extended instructions")
                };
                self.imports.insert(self.imports.partition_point(|&(known, _)| known < id), (id, set));
            }
            Op::MemoryModel => {
                (self.addressing, self.memory_model) = (AddressingModel(first), MemoryModel(inst.word(1)))
            }
            Op::SamplerImageAddressingModeNV => self.handle_bytes = first / 8,
            Op::EntryPoint => self.entry_points.extend(EntryPoint::new(index, operands)),
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.push((first, index)),
            _ if info.class == Class::Annotation => self.record_decoration(index, op, operands),
            _ if info.class == Class::TypeDeclaration => self.read_type(index)?,
            _ => {}
        }
        Ok(())
    }

    fn read_type(&mut self, index: u32) -> Check {
        let id = self.node(index).id();
        self.records[index as usize].is_decorated = id != 0 && self.is_decorated(id);
        self.records[index as usize].role = Role::Type;
        let (shape, contains) = shape::describe(self.node(index));
        let record = &mut self.records[index as usize];
        (record.shape, record.contains) = (shape, contains);
        if record.op == Op::TypeForwardPointer {
            // Structs may hold the pointer before it is declared, but nothing may have it as its type.
            record.role = Role::Other;
            let pointer = self.node(index).word(0);
            if !self.def(pointer).exists() {
                self.define(pointer, index)?;
            }
        }
        Ok(())
    }
}

#[inline]
fn value_role(value: Node<'_>) -> Role {
    match value.op() {
        Op::Function => Role::Function,
        Op::SampledImage => Role::SampledImage,
        _ if value.extended().is_some_and(|(set, _)| set != ExtSet::GlslStd450 && set.is_non_semantic()) => {
            Role::NonSemantic
        }
        _ if value.shape().form == Form::Pointer && value.contains(Contains::OTHER_POINTER) => Role::LogicalPointer,
        _ if value.contains(Contains::STORAGE_ONLY) => Role::StorageOnly,
        _ => Role::Value,
    }
}
