//! Arithmetic, operations on bits, comparisons and selection.

use scoria_spirv::{Capability, Op, Version};

use super::{availability, cooperative};
use crate::fault::Check;
use crate::index::{Form, Node, Scalar};
use crate::want::{ANY_FLOAT, BFLOAT16, BOOL, F32, FLOAT, I32, INT, UINT, Want};

/// Every operand must be an integer scalar or vector of the result's size, of either signedness.
#[inline(always)]
pub(super) fn integers_like_result(inst: Node<'_>, first: usize) -> Check {
    let want = INT.counted_as(inst.shape());
    inst.args(first).try_for_each(|operand| inst.wants(operand, want).and_then(|()| inst.wants_result_width(operand)))
}

#[inline]
pub(super) fn arithmetic(inst: Node<'_>) -> Check {
    if inst.shape().form == Form::CooperativeMatrix {
        return cooperative::arithmetic(inst);
    }
    match inst.op() {
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::FmaKHR => {
            inst.result_is(FLOAT.or_vector())?;
            inst.args_have_result_type(0)
        }
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::SRem | Op::SMod => {
            inst.result_is(INT.or_vector())?;
            integers_like_result(inst, 0)
        }
        Op::UDiv | Op::UMod => {
            inst.result_is(UINT.or_vector())?;
            inst.args_have_result_type(0)
        }
        Op::VectorTimesScalar | Op::MatrixTimesScalar => {
            inst.result_is(if inst.op() == Op::VectorTimesScalar { FLOAT.vector() } else { FLOAT.matrix() })?;
            inst.wants_type(inst.arg(0), inst.ty())?;
            inst.wants_type(inst.arg(1), inst.component())
        }
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => product(inst),
        Op::Dot => dot(inst),
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended => extended(inst, UINT.or_vector()),
        Op::SMulExtended => extended(inst, INT.or_vector()),
        Op::SDot | Op::UDot | Op::SUDot => integer_dot(inst, 2),
        Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => integer_dot(inst, 3),
        _ => cooperative::check(inst),
    }
}

/// Each of these is a product of matrices, once a vector is seen as a row or as a column.
fn product<'a>(inst: Node<'a>) -> Check {
    #[derive(Clone, Copy)]
    enum As {
        Row,
        Column,
        Matrix,
    }
    let roles = match inst.op() {
        Op::VectorTimesMatrix => [As::Row, As::Row, As::Matrix],
        Op::MatrixTimesVector => [As::Column, As::Matrix, As::Column],
        Op::OuterProduct => [As::Matrix, As::Column, As::Row],
        _ => [As::Matrix; 3],
    };
    let size = |node: Node<'a>, role| -> Check<(u16, u16)> {
        inst.wants(node, if matches!(role, As::Matrix) { FLOAT.matrix() } else { FLOAT.vector() })?;
        require!(
            inst,
            node.component() == inst.component(),
            "the components of {node} must be of the type {}",
            inst.component()
        );
        Ok(match role {
            As::Row => (1, node.shape().count),
            As::Column => (node.shape().count, 1),
            As::Matrix => (node.element().shape().count, node.shape().count),
        })
    };
    let (result, left, right) =
        (size(inst.ty(), roles[0])?, size(inst.arg(0), roles[1])?, size(inst.arg(1), roles[2])?);
    let agree = |a, b| a == b || a == 0 || b == 0;
    require!(
        inst,
        agree(left.1, right.0) && agree(result.0, left.0) && agree(result.1, right.1),
        "as (rows, columns), {left:?} times {right:?} cannot give {result:?}"
    );
    Ok(())
}

fn dot(inst: Node<'_>) -> Check {
    inst.result_is(FLOAT.or(BFLOAT16))?;
    if inst.is(BFLOAT16) {
        availability::capabilities(inst, &[Capability::BFloat16DotProductKHR], &"a dot product of bfloat16")?;
    }
    for vector in inst.args(0) {
        inst.wants(vector, ANY_FLOAT.vector_of(inst.arg(0).shape().count))?;
        inst.result_type_is(vector.element(), "the vectors' component type")?;
    }
    Ok(())
}

fn extended(inst: Node<'_>, want: Want) -> Check {
    let ty = inst.ty();
    if !(ty.is_struct() && ty.len() == 2 && ty.word(0) == ty.word(1)) {
        return Err(inst.mismatch(ty, &"a struct of two members of one type"));
    }
    inst.wants(ty.arg(0), want)?;
    inst.args(0).try_for_each(|operand| inst.wants_type(operand, ty.arg(0)))
}

fn integer_dot(inst: Node<'_>, id_count: usize) -> Check {
    let (first, second) = (inst.arg(0), inst.arg(1));
    let first_class = if matches!(inst.op(), Op::UDot | Op::UDotAccSat) { UINT } else { INT };
    let second_class = if matches!(inst.op(), Op::SDot | Op::SDotAccSat) { INT } else { UINT };
    inst.result_is(first_class)?;
    if id_count == 3 {
        inst.wants_type(inst.arg(2), inst.ty())?;
    }
    let shape = first.shape();
    if shape.form == Form::Scalar {
        inst.wants(first, I32)?;
        inst.wants(second, I32)?;
        require!(inst, inst.len() > id_count, "scalar operands need a packed vector format");
        return availability::capabilities(
            inst,
            &[Capability::DotProductInput4x8BitPacked],
            &"a dot product of packed scalars",
        );
    }
    inst.wants(first, first_class.vector())?;
    inst.wants(second, second_class.counted_as(shape).bits(shape.width))?;
    require!(
        inst,
        inst.shape().width >= shape.width,
        "the result must be at least as wide as the {}-bit components",
        shape.width
    );
    let needed = [Capability::DotProductInputAll, Capability::DotProductInput4x8Bit];
    let choices = if (shape.count, shape.width) == (4, 8) { 2 } else { 1 };
    availability::capabilities(inst, &needed[..choices], &"a dot product of these vectors")
}

/// The dot products of `SPV_VALVE_mixed_float_dot_product`.
pub(super) fn mixed_dot(inst: Node<'_>) -> Check {
    let (op, first, second) = (inst.op(), inst.arg(0), inst.arg(1));
    let vectors =
        if op == Op::FDot4MixAcc32VALVE { ANY_FLOAT.bits(8).vector_of(4) } else { ANY_FLOAT.bits(16).vector_of(2) };
    inst.wants(first, vectors)?;
    inst.wants(second, vectors)?;
    inst.wants_type(inst.arg(2), inst.ty())?;
    if op == Op::FDot2MixAcc16VALVE {
        inst.result_type_is(first.element(), "the vectors' component type")?;
    } else {
        inst.result_is(F32)?;
    }
    let needed = match op {
        Op::FDot4MixAcc32VALVE => return Ok(()),
        _ if first.shape().scalar == Scalar::BFloat16 => Capability::DotProductBFloat16AccVALVE,
        Op::FDot2MixAcc16VALVE => Capability::DotProductFloat16AccFloat16VALVE,
        _ => Capability::DotProductFloat16AccFloat32VALVE,
    };
    inst.wants_type(second, first.ty())?;
    availability::capabilities(inst, &[needed], &"a dot product of these types")
}

#[inline]
pub(super) fn bits(inst: Node<'_>) -> Check {
    inst.result_is(INT.or_vector())?;
    let (base, like_result) = (inst.arg(0), INT.counted_as(inst.shape()));
    match inst.op() {
        Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical => {
            inst.args_are(0, like_result)?;
            return inst.wants_result_width(base);
        }
        Op::BitCount => inst.wants(base, like_result)?,
        Op::BitReverse => inst.wants_type(base, inst.ty())?,
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
            let offset = inst.len() - 2;
            inst.args(0).take(offset).try_for_each(|operand| inst.wants_type(operand, inst.ty()))?;
            inst.args_are(offset, INT)?;
        }
        _ => return integers_like_result(inst, 0),
    }
    vulkan!(
        inst,
        base.shape().width == 32 || inst.module.options.allow_any_width_bitwise,
        "VUID-RuntimeSpirv-None-10824",
        "without the feature maintenance9, {base} must be 32 bits wide, not {}",
        base.shape().width
    );
    Ok(())
}

#[inline]
pub(super) fn relation(inst: Node<'_>) -> Check {
    let (op, first) = (inst.op(), inst.arg(0));
    if op == Op::Select {
        return select(inst);
    }
    if matches!(op, Op::Any | Op::All) {
        inst.result_is(BOOL)?;
        return inst.wants(first, BOOL.vector());
    }
    inst.result_is(BOOL.or_vector())?;
    if (Op::IEqual..=Op::SLessThanEqual).contains(&op) {
        inst.wants(first, INT.counted_as(inst.shape()))?;
        inst.wants(inst.arg(1), INT.counted_as(inst.shape()).bits(first.shape().width))
    } else if (Op::LogicalEqual..=Op::LogicalNot).contains(&op) {
        inst.args_have_result_type(0)
    } else {
        inst.wants(first, FLOAT.counted_as(inst.shape()))?;
        inst.args(1).try_for_each(|second| inst.wants_type(second, first.ty()))
    }
}

fn select(inst: Node<'_>) -> Check {
    let (module, condition) = (inst.module, inst.arg(0));
    let takes_composites = module.version >= Version::V1_4;
    let is_selectable = match (inst.shape().form, inst.ty().op()) {
        (Form::Scalar | Form::Vector | Form::Pointer, _) => true,
        (_, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage) => module.has(Capability::BindlessTextureNV),
        (Form::Matrix, _) | (_, Op::TypeArray | Op::TypeStruct) => takes_composites,
        _ => false,
    };
    if !is_selectable {
        return Err(
            inst.mismatch(inst.ty(), &"a scalar, a vector, a pointer or, from SPIR-V 1.4 on, another composite")
        );
    }
    let is_by_component = inst.shape().form == Form::Vector && !(takes_composites && condition.is(BOOL));
    inst.wants(condition, if is_by_component { BOOL.counted_as(inst.shape()) } else { BOOL })?;
    inst.args_have_result_type(1)
}
