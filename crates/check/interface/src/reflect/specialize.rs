//! Specialization on a module's words: the rules of a `VkSpecializationInfo`, and the module that it makes.

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_spirv::{Class, Decoration, HEADER_WORDS, Instruction, Module, Op, push_instruction};

use super::constants::Constants;
use super::{Reflection, TypeId};
use crate::Finding;

/// The rule that a module stays valid once it is specialized.
pub const SPECIALIZED_VUID: &str = "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849";

/// A `VkSpecializationMapEntry`.
#[derive(Clone, Copy, Debug)]
pub struct MapEntry {
    pub spec_id: u32,
    pub offset: usize,
    pub size: usize,
}

impl Reflection {
    /// The bits of each of [`Self::spec_constants`], as the entries take them from `data`.
    ///
    /// # Errors
    ///
    /// Where the entries do not fit the data or the constants.
    pub fn specialization_values(&self, entries: &[MapEntry], data: &[u8]) -> Result<Vec<u64>, Vec<Finding>> {
        let mut values: Vec<u64> = self.spec_constants.iter().map(|constant| constant.default_bits).collect();
        let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
        for &MapEntry { spec_id, offset, size } in entries {
            let mut fail = |rule: &str, fault: String| {
                let finding = Finding::error(format!("specialization constant {spec_id} {fault}"));
                findings.push(finding.breaking(format!("VUID-VkSpecialization{rule}")));
            };
            if !seen.insert(spec_id) {
                fail("Info-constantID-04911", "is given twice".into());
            }
            let Some(bytes) = data.get(offset..).and_then(|rest| rest.get(..size)) else {
                let rule = if offset < data.len() { "Info-pMapEntries-00774" } else { "Info-offset-00773" };
                fail(rule, format!("has {size} bytes at the offset {offset}, but the data has {}", data.len()));
                continue;
            };
            let constants = self.spec_constants.iter().zip(&mut values);
            for (constant, value) in constants.filter(|(constant, _)| constant.spec_id == spec_id) {
                let wanted = self.types.size(constant.ty) as usize;
                if size == wanted {
                    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    *value = if constant.scalar == Scalar::Bool { u64::from(bits != 0) } else { bits };
                } else {
                    fail("MapEntry-constantID-00776", format!("takes {wanted} bytes, but is given {size}"));
                }
            }
        }
        if findings.is_empty() { Ok(values) } else { Err(findings) }
    }

    /// The valid module that this describes, with `values` for [`Self::spec_constants`] and the expressions on them
    /// folded. Ids and code stay as they are, so it costs little more than a copy.
    pub fn specialize(&self, words: &[u32], values: &[u64]) -> Vec<u32> {
        let Ok(module) = Module::new(words) else { return words.to_vec() };
        let mut folder = Folder {
            reflection: self,
            values,
            constants: Constants::default(),
            fixed: FxHashSet::default(),
            output: Vec::with_capacity(words.len()),
        };
        folder.output.extend(&words[..HEADER_WORDS]);
        for instruction @ Instruction { op, offset, .. } in module.instructions().flatten() {
            if op == Op::Function {
                folder.output.extend(&words[offset..]);
                break;
            }
            if !folder.replaces(instruction) {
                folder.output.extend(&words[offset..=offset + instruction.words.len()]);
            }
        }
        folder.output
    }
}

struct Folder<'a> {
    reflection: &'a Reflection,
    values: &'a [u64],
    constants: Constants,
    /// The constants that are no longer specialization constants, or never were.
    fixed: FxHashSet<u32>,
    output: Vec<u32>,
}

impl Folder<'_> {
    /// Writes what stands in for a declaration, unless it stays as it is.
    fn replaces(&mut self, Instruction { op, words, .. }: Instruction<'_>) -> bool {
        let is_constant = op.info().is_some_and(|info| info.class == Class::ConstantCreation);
        match *words {
            [target, kind, _] if op == Op::Decorate && kind == Decoration::SpecId.0 => {
                self.reflection.spec_constants.iter().any(|constant| constant.id == target)
            }
            [ty, id, ref operands @ ..] if is_constant => self.replaces_constant(op, ty, id, operands),
            _ => false,
        }
    }

    fn replaces_constant(&mut self, op: Op, ty: u32, id: u32, operands: &[u32]) -> bool {
        self.constants.define(op, id, self.reflection.types.scalar(TypeId(ty)), operands);
        let fixed_op = match op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                let mut given = self.reflection.spec_constants.iter().zip(self.values);
                if let Some((constant, &bits)) = given.find(|(constant, _)| constant.id == id) {
                    self.constants.set(id, constant.scalar, bits);
                }
                return self.write_scalar(ty, id);
            }
            Op::SpecConstantOp => return self.write_scalar(ty, id),
            Op::SpecConstantComposite => Op::ConstantComposite,
            Op::SpecConstantCompositeReplicateEXT => Op::ConstantCompositeReplicateEXT,
            _ => {
                self.fixed.insert(id);
                return false;
            }
        };
        operands.iter().all(|part| self.fixed.contains(part)) && self.write(fixed_op, ty, id, operands)
    }

    /// False for a value that cannot be evaluated.
    fn write_scalar(&mut self, ty: u32, id: u32) -> bool {
        match self.constants.scalar(id) {
            None => false,
            Some((Scalar::Bool, 0)) => self.write(Op::ConstantFalse, ty, id, &[]),
            Some((Scalar::Bool, _)) => self.write(Op::ConstantTrue, ty, id, &[]),
            Some((scalar, bits)) => {
                let bits = if scalar.is_signed() { scalar.sign_extend(bits) as u64 } else { bits };
                let literal = [bits as u32, (bits >> 32) as u32];
                self.write(Op::Constant, ty, id, &literal[..scalar.width().div_ceil(32) as usize])
            }
        }
    }

    fn write(&mut self, op: Op, ty: u32, id: u32, operands: &[u32]) -> bool {
        self.fixed.insert(id);
        push_instruction(&mut self.output, op, &[&[ty, id], operands].concat()).is_ok()
    }
}
