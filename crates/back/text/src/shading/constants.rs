//! Literals and constants.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op};

use super::{Shading, number, operands};
use crate::{Error, Expr, Result};

/// Vectors and matrices are written where they are used. Anything larger, or not yet known, is declared once.
pub fn constant(language: &mut dyn Shading<'_>, value: Value) -> Result<Expr> {
    let (module, ty) = (language.module(), language.module()[value].ty);
    if let Some(name) = language.names().known(value) {
        return Ok(name);
    }
    let is_small = !matches!(module[ty], TypeKind::Array { .. } | TypeKind::Struct(_));
    let (definition, is_named) = match (module[value].op, module.operands(value), module.as_scalar(ty)) {
        (Op::Constant, _, Some(scalar)) => return language.literal(scalar, module.as_bits(value).unwrap_or(0)),
        (Op::SpecConstant, _, Some(scalar)) => return specialization_constant(language, value, scalar),
        (Op::Undef, ..) if !is_small => {
            return language.declare_constant(value, None).map(|()| language.names().value(value));
        }
        (Op::ConstantNull | Op::Undef, ..) => (language.zero(ty)?, !is_small),
        (Op::SpecConstantOp, [Operand::Literal(op), operands @ ..], _) => {
            let is_plain = matches!(Op(*op as u16), Op::Bitcast | Op::CopyObject) && module.name(value).is_none();
            (language.operation(Op(*op as u16), ty, operands)?, !is_plain)
        }
        (op, operands, _) => (language.operation(op, ty, operands)?, !is_small || !module.is_constant(value)),
    };
    if !is_named {
        return Ok(definition);
    }
    language.declare_constant(value, Some(&definition)).map(|()| language.names().value(value))
}

fn specialization_constant(language: &mut dyn Shading<'_>, value: Value, scalar: Scalar) -> Result<Expr> {
    let module = language.module();
    let default = language.literal(scalar, module.held_bits(value).unwrap_or(0))?;
    match number(module.decorations(value), Decoration::SpecId) {
        Some(id) => language.declare_open_constant(value, id, &default)?,
        None => language.declare_constant(value, Some(&default))?,
    }
    Ok(language.names().value(value))
}

/// Declares all of them, since a host may set one that code does not use.
pub fn declare_specialization_constants(language: &mut dyn Shading<'_>) -> Result<()> {
    let module = language.module();
    let mut constants = module.globals.iter().copied().filter(|&global| module[global].op == Op::SpecConstant);
    constants.try_for_each(|open| constant(language, open).map(drop))
}

/// The shortest digits that read back as a finite float, with a point or an exponent.
pub fn float_digits(scalar: Scalar, bits: u64) -> Option<String> {
    let value = Some(scalar.decode(bits)).filter(|value| value.is_finite())?;
    Some(if scalar == Scalar::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) })
}

/// A string literal that holds `text` and nothing that could end it.
fn string_literal(text: &str) -> Expr {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    };
    Expr::atom(format!("\"{}\"", text.chars().map(escape).collect::<String>()))
}

/// A `debugPrintf`, as a call of `function`.
pub fn printf(language: &mut dyn Shading<'_>, function: &str, inst: Value) -> Result<Expr> {
    let module = language.module();
    let [_, _, Operand::String(format), arguments @ ..] = module.operands(inst) else {
        return Err(Error::new("a debugPrintf has no format"));
    };
    let all: Vec<Expr> = [string_literal(&module[*format])].into_iter().chain(operands(language, arguments)?).collect();
    Ok(Expr::call(function, &all))
}

pub fn label(language: &mut dyn Shading<'_>, ty: Type, bits: u64) -> Result<String> {
    let scalar = language.module().as_scalar(ty).filter(|scalar| scalar.width() == 32);
    Ok(language.literal(scalar.ok_or_else(|| Error::new("a switch must choose by 32 bits"))?, bits)?.to_string())
}
