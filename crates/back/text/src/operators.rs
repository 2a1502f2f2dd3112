//! C's operators, for instructions whose signs have been matched.

use scoria_ir::{Type, Value};
use scoria_spirv::Op;

use crate::{Expr, Language, Result};

/// The operator that C has for an instruction with two operands.
pub fn binary_operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd | Op::FAdd => "+",
        Op::ISub | Op::FSub => "-",
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => "*",
        Op::SDiv | Op::UDiv | Op::FDiv => "/",
        Op::UMod => "%",
        Op::ShiftLeftLogical => "<<",
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => ">>",
        Op::BitwiseAnd => "&",
        Op::BitwiseOr => "|",
        Op::BitwiseXor => "^",
        Op::LogicalAnd => "&&",
        Op::LogicalOr => "||",
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => "==",
        Op::INotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => "!=",
        Op::SLessThan | Op::ULessThan | Op::FOrdLessThan => "<",
        Op::SGreaterThan | Op::UGreaterThan | Op::FOrdGreaterThan => ">",
        Op::SLessThanEqual | Op::ULessThanEqual | Op::FOrdLessThanEqual => "<=",
        Op::SGreaterThanEqual | Op::UGreaterThanEqual | Op::FOrdGreaterThanEqual => ">=",
        _ => return None,
    })
}

/// The operators of [`binary_operator`] that `=` can follow.
pub fn compound_operator(op: Op) -> Option<&'static str> {
    binary_operator(op)
        .filter(|operator| matches!(*operator, "+" | "-" | "*" | "/" | "%" | "<<" | ">>" | "&" | "|" | "^"))
}

/// The operator that C has for an instruction with one operand.
pub fn unary_operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::SNegate | Op::FNegate => "-",
        Op::Not => "~",
        Op::LogicalNot => "!",
        _ => return None,
    })
}

/// Says whether an operand is what an assignment's place holds.
pub type HoldsOld<'a> = dyn Fn(&dyn Language<'_>, Value) -> bool + 'a;

/// `place = value`, or its short form if the value is an operation on what the place holds.
pub fn assignment(
    language: &mut dyn Language<'_>,
    place: &Expr,
    value: Value,
    holds_old: &HoldsOld<'_>,
) -> Result<String> {
    let module = language.module();
    let operator = language.schedule().is_nested(value).then(|| language.compound_operator(value)).flatten();
    let is_old = |left: Value| module[left].ty == module[value].ty && holds_old(language, left);
    let (Some(operator), Some(_), Some(right)) =
        (operator, module.arg(value, 0).filter(|&it| is_old(it)), module.arg(value, 1))
    else {
        return Ok([place.as_str(), " = ", language.operand(value)?.as_str()].concat());
    };
    let is_step = matches!(operator, "+" | "-") && matches!(module[value].ty, Type::I32 | Type::U32);
    if is_step && module.as_bits(right) == Some(1) {
        return Ok([place.as_str(), operator, operator].concat());
    }
    Ok([place.as_str(), " ", operator, "= ", language.operand(right)?.as_str()].concat())
}

/// A store as an [`assignment`] to `place`, which spells its pointer.
pub fn store(language: &mut dyn Language<'_>, place: &Expr, pointer: Value, value: Value) -> Result<String> {
    assignment(language, place, value, &|language, operand| {
        let module = language.module();
        module[operand].op == Op::Load
            && module.arg(operand, 0) == Some(pointer)
            && language.schedule().is_nested(operand)
    })
}
