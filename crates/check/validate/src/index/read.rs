//! The first pass: fills the index. A fault here ends validation, since no other rule could make
//! sense of a module whose outline is wrong.

use scoria_spirv::{
    AddressingModel, Capability, Class, ExtSet, Instruction, MemoryModel, Op, OpInfo, TargetEnv, Version, decode_string,
};

use super::sections::{Layout, Position, Section};
use super::{Block, Contains, EntryPoint, Form, Function, Module, Record, Role, shape};
use crate::fault::Check;

/// Few modules average less, so the records seldom have to move.
const WORDS_PER_INSTRUCTION: usize = 3;

impl<'a> Module<'a> {
    #[inline(never)]
    pub(crate) fn read(&mut self) -> Check {
        self.check_header()?;
        let word_count = self.binary.words().len();
        self.records.reserve(word_count / WORDS_PER_INSTRUCTION + 16);
        self.by_id = vec![0; word_count.min(self.binary.header.bound as usize)];
        let mut layout = Layout::default();
        for instruction in self.binary.instructions() {
            match instruction {
                Ok(instruction) => self.read_instruction(instruction, &mut layout)?,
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

    #[inline(always)]
    fn read_instruction(&mut self, instruction: Instruction<'a>, layout: &mut Layout) -> Check {
        let Instruction { op, words, offset } = instruction;
        let Some(info) = op.info() else { fail!(self.nothing(), "the opcode {} at word {offset} is not known", op.0) };
        let Some((results, operands)) = words.split_at_checked(info.result_words()) else {
            fail!(self.nothing(), "the {op} at word {offset} is too short to have a result")
        };
        let index = self.records.len() as u32;
        let ty = if let [type_id, _] = *results { self.def(type_id).record } else { &self.records[0] };
        let has_sound_type = results.len() < 2 || (ty.role == Role::Type && ty.op != Op::TypeFunction);
        self.records.push(Record {
            index,
            operands: (offset + 1 + results.len()) as u32,
            ty: ty.index,
            block: layout.block,
            op,
            operand_count: operands.len() as u16,
            role: if results.len() == 2 { role_of_values(ty) } else { Role::Other },
            is_decorated: false,
            contains: ty.contains,
            shape: ty.shape,
        });
        if !(has_sound_type && layout.is_plain(op, info.class)) {
            self.read_other(index, info, results, operands, layout)?;
        }
        results.last().map_or(Ok(()), |&id| self.define(id, index))
    }

    /// Reads an instruction that is more than a computation inside a block.
    #[inline(never)]
    fn read_other(
        &mut self,
        index: u32,
        info: &OpInfo,
        results: &[u32],
        operands: &'a [u32],
        layout: &mut Layout,
    ) -> Check {
        let (inst, section, block) = (self.node(index), layout.section, layout.block);
        layout.advance(inst, info.class)?;
        if let [type_id, _] = *results {
            let is_sound = inst.ty().is_type() && inst.ty().op() != Op::TypeFunction;
            require!(
                inst,
                is_sound,
                "the result type {} is not a type of values that was declared earlier",
                self.disassembler().id(type_id)
            );
            self.records[index as usize].role = match inst.op() {
                Op::Function => Role::Function,
                Op::SampledImage => Role::SampledImage,
                _ if inst.extended().is_some_and(|(set, _)| set.is_non_semantic()) => Role::NonSemantic,
                _ => inst.role(),
            };
        }
        if block == 0 {
            if layout.section != section {
                self.leave_section(section, layout.section, index)?;
            }
            self.read_outline(index, info, operands)?;
        } else if layout.position == Position::BetweenBlocks {
            self.blocks[block as usize].terminator = index;
        } else if info.op() == Op::FunctionCall {
            self.calls.push(index);
        }
        layout.block = if layout.is_in_block() { self.blocks.len() as u32 - 1 } else { 0 };
        Ok(())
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

/// The role of most values of a type.
#[inline(always)]
fn role_of_values(ty: &Record) -> Role {
    if ty.shape.form == Form::Pointer && ty.contains.intersects(Contains::OTHER_POINTER) {
        Role::LogicalPointer
    } else if ty.contains.intersects(Contains::STORAGE_ONLY) {
        Role::StorageOnly
    } else {
        Role::Value
    }
}
