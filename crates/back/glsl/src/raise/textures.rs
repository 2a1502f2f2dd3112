//! Gives image instructions the operands and results that GLSL's functions have: coordinates of just the right size,
//! with the reference of a comparison among them, signed integers, and texels of four lanes.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Operand, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, change_operand, change_result, give_sign, rewrite};
use scoria_spirv::{Dim, Op};
use scoria_text::{ImageAccess, ImageAction, coordinate_count, image_type};

pub(super) fn shape_operands(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        if let Some(access) = ImageAccess::of(builder, inst) {
            shape_access(builder, inst, &access);
            return widen_result(builder, inst, &access);
        }
        let image = || image_type(builder, builder[builder.arg(inst, 0)?].ty);
        match builder[inst].op {
            Op::ImageTexelPointer => {
                let count = image().map_or(1, |image| coordinate_count(image).min(3));
                change_operand(builder, inst, Some(1), |coordinate| coordinate.resized(count).to(Scalar::I32));
                change_operand(builder, inst, Some(2), |sample| sample.to(Scalar::I32));
            }
            Op::ImageQueryLod => {
                let count = image().map_or(1, |image| coordinate_count(image) - u32::from(image.arrayed));
                change_operand(builder, inst, Some(1), |coordinate| coordinate.resized(count));
            }
            Op::ImageQuerySizeLod | Op::ImageQuerySize | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                change_operand(builder, inst, Some(1), |level| level.to(Scalar::I32));
                return give_sign(builder, inst, true);
            }
            Op::ImageSparseTexelsResident => change_operand(builder, inst, Some(0), |code| code.to(Scalar::I32)),
            _ => {}
        }
        Rewrite::Keep
    });
}

fn shape_access(builder: &mut Builder, inst: Value, access: &ImageAccess) {
    let count = access.coordinate_count();
    for position in [access.offset, access.sample, access.component] {
        change_operand(builder, inst, position, |integer| integer.to(Scalar::I32));
    }
    if !access.has_sampler() {
        let texel = builder.as_scalar(access.image.sampled_type).unwrap_or(Scalar::F32);
        change_operand(builder, inst, Some(1), |coordinate| coordinate.resized(count).to(Scalar::I32));
        change_operand(builder, inst, access.level, |level| level.to(Scalar::I32));
        change_operand(builder, inst, access.texel, |value| value.to(texel).resized(4));
    } else if access.reference.is_some() && access.action == ImageAction::Sample && count < 4 {
        merge_reference(builder, inst, access);
    } else {
        change_operand(builder, inst, Some(1), |coordinate| {
            coordinate.resized(count + u32::from(access.is_projective))
        });
    }
}

/// The reference is the third lane, or the fourth after three coordinates. A literal takes its place as an operand.
fn merge_reference(builder: &mut Builder, inst: Value, access: &ImageAccess) {
    let (Some(coordinate), Some(reference)) = (builder.arg(inst, 1), builder.arg(inst, 2)) else { return };
    let (count, lane) = (access.coordinate_count(), access.coordinate_count().max(2));
    let is_merged = builder[reference].op == Op::CompositeExtract
        && builder.operands(reference) == [coordinate.into(), Operand::Literal(lane)];
    let formula = Formula::new(builder);
    let (coordinate, reference) = (formula.term(coordinate), formula.term(reference));
    let merged = match (access.is_projective, is_merged) {
        (false, true) => coordinate.resized(lane + 1),
        (false, false) => coordinate.resized(count).resized(lane).followed_by(&[reference]),
        (true, _) => coordinate.resized(count).resized(lane).followed_by(&[reference, coordinate.part(count)]),
    };
    let merged = merged.value();
    builder.operands_mut(inst)[1..3].copy_from_slice(&[merged.into(), Operand::Literal(0)]);
}

fn widen_result(builder: &mut Builder, inst: Value, access: &ImageAccess) -> Rewrite {
    let (Some((scalar, count)), Some(texel)) =
        (builder.lanes(builder[inst].ty), builder.as_scalar(access.image.sampled_type))
    else {
        return Rewrite::Keep;
    };
    let gives_scalar = access.action == ImageAction::Sample && access.reference.is_some();
    let natural: Type = builder.lanes_type(texel, if gives_scalar { 1 } else { 4 });
    if access.image.dim == Dim::SubpassData {
        // It is always the fragment's own.
        builder.operands_mut(inst)[1] = Operand::Literal(0);
    }
    change_result(builder, inst, natural, |texel| texel.resized(count).to(scalar))
}
