//! Operand words as the IR's operands.

use scoria_ir::{ExtSet, Operand, Operands, Type, Value};
use scoria_spirv::{Instruction, Op, OpInfo};

use crate::{Def, Read, Reader, fault, word, words_from};

impl Reader<'_> {
    /// What `id` stands for, as an operand that is visible where code is being added.
    #[inline]
    pub(crate) fn operand(&mut self, inst: &Instruction<'_>, id: u32) -> Read<Operand> {
        Ok(match self.def(id) {
            Def::Value(value) => Operand::Value(self.visible(inst, value)?),
            Def::Type(ty) => ty.into(),
            Def::Function(function) => function.into(),
            Def::String(text) => text.into(),
            Def::Set(set) => set.into(),
            Def::Unknown | Def::Block(_) => {
                return Err(fault(inst, format_args!("%{id} is not defined before this use")));
            }
        })
    }

    pub(crate) fn value(&mut self, inst: &Instruction<'_>, id: u32) -> Read<Value> {
        self.operand(inst, id)?.value().ok_or_else(|| fault(inst, format_args!("%{id} is not a value")))
    }

    pub(crate) fn value_at(&mut self, inst: &Instruction<'_>, index: usize) -> Read<Value> {
        self.value(inst, word(inst, index)?)
    }

    #[inline]
    pub(crate) fn ty(&self, inst: &Instruction<'_>, id: u32) -> Read<Type> {
        if let Def::Type(ty) = self.def(id) { Ok(ty) } else { Err(fault(inst, format_args!("%{id} is not a type"))) }
    }

    #[inline]
    pub(crate) fn type_at(&self, inst: &Instruction<'_>, index: usize) -> Read<Type> {
        self.ty(inst, word(inst, index)?)
    }

    /// The grammar's entry. Without one, ids could not be told from literals.
    #[inline]
    pub(crate) fn info(inst: &Instruction<'_>) -> Read<&'static OpInfo> {
        inst.op.info().ok_or_else(|| fault(inst, "this opcode is not supported"))
    }

    /// Appends the operands that follow the result type and the result.
    #[inline]
    pub(crate) fn read_operands(&mut self, inst: &Instruction<'_>, info: &OpInfo, operands: &mut Operands) -> Read<()> {
        let words = words_from(inst, info.result_words());
        let id_count = match inst.op {
            _ if words.len() < info.leading_ids.into() => return Err(fault(inst, "it lacks an operand")),
            _ if words.len() == info.leading_ids.into() => words.len(),
            Op::AccessChain | Op::CompositeConstruct | Op::ConstantComposite | Op::FunctionCall => words.len(),
            Op::Variable if words.len() == 1 => 0,
            Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle => info.leading_ids.into(),
            _ => return self.read_operands_by_grammar(inst, words, operands),
        };
        for &id in &words[..id_count] {
            operands.push(self.operand(inst, id)?);
        }
        words[id_count..].iter().for_each(|&literal| operands.push(Operand::Literal(literal)));
        Ok(())
    }

    fn read_operands_by_grammar(&mut self, inst: &Instruction<'_>, words: &[u32], operands: &mut Operands) -> Read<()> {
        let mut walk = scoria_spirv::Operands::new(inst.op, words);
        // Without a set, the walk takes every argument for an id, which suits all but the oldest debug sets.
        if let (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, Def::Set(set)) = (inst.op, self.def(words[0]))
            && set != ExtSet::GLSL
        {
            let name = self.module.ext_set_name(set);
            match scoria_spirv::ExtSet::from_import_name(name) {
                Some(known) if known.is_non_semantic() => {}
                Some(known) => walk = walk.ext_set(known),
                None => return Err(fault(inst, format_args!("the instruction set {name:?} is not supported"))),
            }
        }
        for operand in walk {
            let operand = operand.map_err(|error| fault(inst, error))?;
            if operand.is_id() {
                operands.push(self.operand(inst, words[operand.start])?);
            } else {
                operands.extend(words[operand.range()].iter().map(|&literal| Operand::Literal(literal)));
            }
        }
        Ok(())
    }

    pub(crate) fn operands(&mut self, inst: &Instruction<'_>) -> Read<Operands> {
        let mut operands = Operands::new();
        self.read_operands(inst, Self::info(inst)?, &mut operands).map(|()| operands)
    }
}
