//! Literals, constant composites and specialization constants.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Module, Operand, Type, TypeKind, Value, Values};
use scoria_spirv::{Decoration, Op};
use scoria_text::{Expr, Language, Result, held_type, integer_literal};

use super::{Printer, lanes_name};
use crate::intrinsic::spelling;
use crate::unsupported;

/// The longest array that is filled with one constant by listing it.
const MOST_LISTED: u32 = 1 << 16;

pub(super) fn literal(module: &Module, ty: Type, bits: u64) -> Result<Expr> {
    let (name, scalar) = (lanes_name(module, ty)?, module.as_scalar(ty).unwrap_or(Scalar::U32));
    let float = scalar.is_float().then(|| scalar.decode(bits) as f32);
    Ok(match (scalar, float) {
        (Scalar::Bool, _) => Expr::atom(if bits == 0 { "false" } else { "true" }),
        (Scalar::F64, _) => Expr::format(format_args!("{bits:#x}ul")),
        (Scalar::F32, Some(value)) if value.is_finite() => Expr::format(format_args!("{value:?}f")),
        (Scalar::F32, _) => Expr::format(format_args!("as_type<float>({bits:#x}u)")),
        (_, Some(value)) if value.is_finite() => Expr::format(format_args!("half({value:?}f)")),
        (_, Some(_)) => Expr::format(format_args!("as_type<half>(ushort({bits:#x}))")),
        _ => integer_literal(scalar, bits, name),
    })
}

/// The constants that the lengths of arrays depend on.
fn sizing_constants(module: &Module) -> FxHashSet<Value> {
    let length = |ty: Type| if let TypeKind::Array { length, .. } = module[ty] { Some(length) } else { None };
    let (mut waiting, mut sizing): (Vec<Value>, _) =
        (module.types().filter_map(length).collect(), FxHashSet::default());
    while let Some(value) = waiting.pop() {
        if sizing.insert(value) {
            match extracted_part(module, value) {
                Some(part) => waiting.push(part),
                None => waiting.extend(module.value_operands(value)),
            }
        }
    }
    sizing
}

/// What an expression takes out of a composite of specialization constants, such as the workgroup's size.
fn extracted_part(module: &Module, constant: Value) -> Option<Value> {
    let &[Operand::Literal(op), Operand::Value(whole), Operand::Literal(index)] = module.operands(constant) else {
        return None;
    };
    let is_extraction = module[constant].op == Op::SpecConstantOp && Op(op as u16) == Op::CompositeExtract;
    module.arg(whole, index as usize).filter(|_| is_extraction && module[whole].op == Op::SpecConstantComposite)
}

impl Printer<'_> {
    /// A constant that sizes an array must be known to Metal's compiler, so it is a macro. Others are function constants.
    pub(super) fn declare_specialization_constants(&mut self) -> Result<()> {
        let (module, sizing, mut ids) = (self.module, sizing_constants(self.module), FxHashSet::default());
        for &constant in module.globals.iter().filter(|&&global| module[global].op == Op::SpecConstant) {
            let (ty, name) = (self.type_name(module[constant].ty)?, self.variable(constant));
            let default = literal(module, module[constant].ty, module.held_bits(constant).unwrap_or(0))?;
            let value = match module.decoration(constant, Decoration::SpecId).and_then(Decor::literal) {
                Some(id) if sizing.contains(&constant) => {
                    let name = format!("SPIRV_CROSS_CONSTANT_ID_{id}");
                    _ = writeln!(self.declarations, "#ifndef {name}\n#define {name} {default}\n#endif");
                    name
                }
                Some(id) => {
                    if ids.insert(id) {
                        _ = writeln!(self.declarations, "constant {ty} spvConstant{id} [[function_constant({id})]];");
                    }
                    format!("is_function_constant_defined(spvConstant{id}) ? spvConstant{id} : {default}")
                }
                None => default.to_string(),
            };
            _ = writeln!(self.declarations, "constant {ty} {name} = {value};\n");
            self.declared_constants.insert(constant);
        }
        Ok(())
    }

    pub(super) fn declare_tables(&mut self) -> Result<()> {
        for &table in &self.context.tables {
            let Some(contents) = self.module.initializer(table) else { continue };
            self.declare_constant(table, contents)?;
        }
        Ok(())
    }

    fn declare_constant(&mut self, named: Value, contents: Value) -> Result<()> {
        let (definition, name) = (self.definition(contents)?, self.variable(named));
        let declaration = self.declare(held_type(self.module, named), false, "constant", name.as_str())?;
        _ = writeln!(self.declarations, "{declaration} = {definition};\n");
        self.declared_constants.insert(named);
        Ok(())
    }

    /// What is small is written where it is used. So is a plain array, which only an initializer can hold.
    pub(super) fn constant(&mut self, value: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[value].ty);
        let is_small = match module[ty] {
            _ if matches!(module[value].op, Op::Constant | Op::ConstantNull | Op::Undef | Op::String) => true,
            TypeKind::Array { .. } => !self.is_wrapped(ty),
            TypeKind::Struct(_) => false,
            _ => module.is_constant(value),
        };
        if is_small {
            return self.definition(value);
        }
        if let Some(part) = extracted_part(module, value) {
            return self.constant(part);
        }
        if !self.declared_constants.contains(&value) {
            self.declare_constant(value, value)?;
        }
        Ok(self.variable(value))
    }

    fn definition(&mut self, value: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[value].ty);
        match (module[value].op, module.operands(value)) {
            (Op::Constant, _) => Ok(match self.literals.entry(value) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(literal(module, ty, module.as_bits(value).unwrap_or(0))?).clone(),
            }),
            (Op::SpecConstant, _) => Ok(self.variable(value)),
            (Op::String, text) => Ok(Expr::atom(spelling(module, text).unwrap_or_default())),
            (Op::ConstantNull | Op::Undef, _) => self.zero(ty),
            (Op::ConstantComposite, &[Operand::Value(first), ..])
                if module.lanes(ty).is_some() && module.splat_bits(value).is_some() =>
            {
                self.construct(ty, &[first])
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                self.construct(ty, &module.value_operands(value).collect::<Values>())
            }
            (Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT, &[Operand::Value(part)]) => {
                let count = module.part_count(ty).filter(|&count| count <= MOST_LISTED);
                let count = count.ok_or_else(|| unsupported("filling an array that is huge or has no fixed length"))?;
                self.construct(ty, &vec![part; count as usize])
            }
            (Op::SpecConstantOp, [Operand::Literal(op), operands @ ..]) => {
                crate::raise::doubles::check(module, value)?;
                self.operation(Op(*op as u16), ty, operands)
            }
            (op, _) => Err(unsupported(op)),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Result<Expr> {
        Ok(match self.module[ty] {
            TypeKind::Pointer { .. } => Expr::atom("nullptr").prefix(&format!("({})", self.type_name(ty)?)),
            TypeKind::Array { .. } if !self.is_wrapped(ty) => Expr::atom("{}"),
            _ => self.simple_type(ty, false)?.postfix("{}"),
        })
    }
}
