//! `GLSL.std.450`.

use scoria_spirv::{Extension, GlslStd450, Op, StorageClass};

use crate::fault::Check;
use crate::index::Node;
use crate::rules::arithmetic::integers_like_result;
use crate::stages;
use crate::want::{F32, FLOAT, I32, INT, Want};

/// Where the function's arguments start, after the set and the number.
const FIRST: usize = 2;

#[inline]
pub(super) fn check(inst: Node<'_>, function: GlslStd450) -> Check {
    use GlslStd450 as G;
    let (x, y) = (inst.arg(FIRST), inst.arg(FIRST + 1));
    let componentwise = |want: Want| inst.result_is(want).and_then(|()| inst.args_have_result_type(FIRST));
    let converts = |to: Want, from: Want| inst.result_is(to).and_then(|()| inst.wants(x, from));
    match function {
        G::SAbs | G::SSign | G::UMin | G::SMin | G::UMax | G::SMax | G::UClamp | G::SClamp | G::FindILsb => {
            inst.result_is(INT.or_vector()).and_then(|()| integers_like_result(inst, FIRST))
        }
        G::FindSMsb | G::FindUMsb => inst.result_is(I32.or_vector()).and_then(|()| integers_like_result(inst, FIRST)),
        _ if (G::Radians..=G::Log2).contains(&function) => componentwise(FLOAT.bits(16 | 32).or_vector()),
        G::Cross => componentwise(FLOAT.vector_of(3)),
        G::Determinant => {
            square_matrix(inst, x).and_then(|()| inst.result_type_is(x.component(), "the matrix's component type"))
        }
        G::MatrixInverse => square_matrix(inst, inst.ty()).and_then(|()| inst.wants_type(x, inst.ty())),
        G::Length | G::Distance => inst.args(FIRST).try_for_each(|point| {
            inst.wants(point, FLOAT.or_vector())?;
            inst.wants(point, FLOAT.counted_as(x.shape()))?;
            inst.result_type_is(point.component(), "the operands' component type")
        }),
        G::Refract => {
            converts(FLOAT.or_vector(), FLOAT.or_vector())?;
            [x, y].into_iter().try_for_each(|vector| inst.wants_type(vector, inst.ty()))?;
            inst.wants(inst.arg(FIRST + 2), FLOAT)
        }
        G::Modf | G::Frexp | G::Ldexp | G::ModfStruct | G::FrexpStruct => two_parts(inst, function),
        G::PackSnorm4x8 | G::PackUnorm4x8 => converts(I32, F32.vector_of(4)),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => converts(I32, F32.vector_of(2)),
        G::PackDouble2x32 => converts(FLOAT.bits(64), I32.vector_of(2)),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => converts(F32.vector_of(4), I32),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => converts(F32.vector_of(2), I32),
        G::UnpackDouble2x32 => converts(I32.vector_of(2), FLOAT.bits(64)),
        G::InterpolateAtCentroid => interpolate(inst, function),
        G::InterpolateAtSample => interpolate(inst, function).and_then(|()| inst.wants(y, I32)),
        G::InterpolateAtOffset => {
            interpolate(inst, function).and_then(|()| inst.wants(y, interpolated(inst).vector_of(2)))
        }
        G::IMix => fail!(inst, "IMix is reserved and must not be used"),
        _ => componentwise(FLOAT.or_vector()),
    }
}

fn square_matrix<'a>(inst: Node<'a>, matrix: Node<'a>) -> Check {
    let is_square = matrix.is(FLOAT.matrix()) && matrix.length() == matrix.element().length();
    if is_square { Ok(()) } else { Err(inst.mismatch(matrix, &"a square matrix")) }
}

/// The functions that split a float in two, or make it from two parts.
fn two_parts(inst: Node<'_>, function: GlslStd450) -> Check {
    let (x, y, ty) = (inst.arg(FIRST), inst.arg(FIRST + 1), inst.ty());
    let (float, other) = match function {
        GlslStd450::Ldexp => (ty, y),
        GlslStd450::Modf | GlslStd450::Frexp => {
            inst.wants_kind(y, Op::TypePointer)?;
            (ty, y.pointee())
        }
        _ if ty.is_struct() && ty.len() == 2 => (ty.arg(0), ty.arg(1)),
        _ => return Err(inst.mismatch(ty, &"a struct of two members")),
    };
    inst.wants(float, FLOAT.or_vector())?;
    inst.wants_type(x, float)?;
    let exponent = match function {
        GlslStd450::Modf | GlslStd450::ModfStruct => {
            require!(inst, other == float, "the whole part must be of the type {float}, not {other}");
            return Ok(());
        }
        GlslStd450::Ldexp => INT,
        _ if inst.module.has_extension(Extension::SPV_AMD_gpu_shader_int16) => INT.bits(16 | 32),
        _ => I32,
    };
    inst.wants(other, exponent.counted_as(float.shape()))
}

fn interpolated(inst: Node<'_>) -> Want {
    if inst.module.has_extension(Extension::SPV_AMD_gpu_shader_half_float) { FLOAT.bits(16 | 32) } else { F32 }
}

fn interpolate(inst: Node<'_>, function: GlslStd450) -> Check {
    inst.result_is(interpolated(inst).or_vector())?;
    let mut pointer = inst.arg(FIRST);
    if inst.module.options.before_hlsl_legalization && pointer.op() == Op::Load {
        pointer = pointer.arg(0);
    }
    if pointer.storage_class() != Some(StorageClass::Input) {
        return Err(inst.mismatch(pointer, &"a pointer into Input"));
    }
    inst.result_type_is(pointer.pointee(), "which the interpolant points to")?;
    inst.only_in(stages::FRAGMENT, "", function)
}
