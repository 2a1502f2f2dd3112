//! Gives image instructions the operands and results that HLSL's methods have.
//!
//! Projection is divided out, a fetch has its level as the last coordinate, an input attachment is fetched at the
//! fragment's place, and every query is an `ImageQuerySizeLod` that gives all that `GetDimensions` does.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, ImageType, Module, Operand, Operands, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, built_in_input, change_operand, change_result, rewrite};
use scoria_spirv::{BuiltIn, Dim, Op};
use scoria_text::{ImageAccess, coordinate_count, image_type};

use crate::types::{has_levels, is_storage, texel_count};

pub(super) fn shape_operands(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        if let Some(access) = ImageAccess::of(builder, inst) {
            shape_access(builder, inst, &access);
            let Some((scalar, count)) = builder.lanes(builder[inst].ty) else { return Rewrite::Keep };
            let texel = builder.as_scalar(access.image.sampled_type).unwrap_or(scalar);
            let natural =
                builder.lanes_type(texel, if access.reference.is_some() { count } else { texel_count(access.image) });
            return change_result(builder, inst, natural, |texel| match texel.lanes().1 < 4 && count == 4 {
                true => texel.resized(3).followed_by(&[texel.part(0).like(1)]).to(scalar),
                false => texel.resized(count).to(scalar),
            });
        }
        let op = builder[inst].op;
        let Some(image) = builder.arg(inst, 0).and_then(|handle| image_type(builder, builder[handle].ty)) else {
            return Rewrite::Keep;
        };
        match op {
            Op::ImageTexelPointer => {
                change_operand(builder, inst, Some(1), |it| it.resized(coordinate_count(image).min(3)))
            }
            Op::ImageQueryLod => {
                change_operand(builder, inst, Some(1), |it| {
                    it.resized(coordinate_count(image) - u32::from(image.arrayed))
                });
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                return Rewrite::Replace(measure(builder, inst, image));
            }
            _ => {}
        }
        Rewrite::Keep
    });
}

fn shape_access(builder: &mut Builder, inst: Value, access: &ImageAccess) {
    let count = access.coordinate_count();
    for position in [access.offset, access.sample] {
        change_operand(builder, inst, position, |integer| integer.to(Scalar::I32));
    }
    if access.has_sampler() {
        let divisor =
            builder.arg(inst, 1).filter(|_| access.is_projective).map(|coordinate| builder.extract(coordinate, count));
        change_operand(builder, inst, Some(1), |coordinate| coordinate.resized(count));
        for (position, divisor) in [Some(1), access.reference].into_iter().filter_map(|position| position.zip(divisor))
        {
            change_operand(builder, inst, Some(position), |dividend| dividend / dividend.beside_it(divisor));
        }
        return;
    }
    if access.image.dim == Dim::SubpassData {
        let vector = builder.vector_type(Type::F32, 4);
        let variable = built_in_input(builder, BuiltIn::FragCoord, vector);
        builder.operands_mut(inst)[1] = builder.load(variable).into();
    }
    let level = access.level.and_then(|position| builder.arg(inst, position)).unwrap_or_else(|| builder.const_i32(0));
    change_operand(builder, inst, Some(1), |coordinate| {
        let coordinate = coordinate.resized(count).to(Scalar::I32);
        if has_levels(access.image) {
            coordinate.followed_by(&[coordinate.beside_it(level).to(Scalar::I32)])
        } else {
            coordinate
        }
    });
    if let Some(position) = access.level.filter(|_| has_levels(access.image)) {
        builder.operands_mut(inst)[position] = Operand::Literal(0);
    }
    let texel = builder.as_scalar(access.image.sampled_type).unwrap_or(Scalar::F32);
    change_operand(builder, inst, access.texel, |value| value.resized(texel_count(access.image)).to(texel));
}

/// A storage cube is an array of its faces.
fn measure(builder: &mut Builder, inst: Value, image: ImageType) -> Value {
    let (op, ty, is_cube) = (builder[inst].op, builder[inst].ty, image.dim == Dim::Cube);
    let (scalar, count) = builder.lanes(ty).unwrap_or((Scalar::U32, 1));
    let sizes = if is_cube && is_storage(image) { 3 } else { coordinate_count(image) - u32::from(is_cube) };
    let mut operands = Operands::from_slice(builder.operands(inst));
    if has_levels(image) && operands.len() == 1 {
        operands.push(builder.const_u32(0).into());
    }
    let all_type = builder.lanes_type(Scalar::U32, sizes + u32::from(has_levels(image) || image.multisampled));
    let all = builder.inst(Op::ImageQuerySizeLod, all_type, &operands);
    let formula = Formula::new(builder);
    let all = formula.term(all);
    let wanted = match op {
        Op::ImageQueryLevels | Op::ImageQuerySamples => all.part(sizes),
        _ if is_cube && is_storage(image) && image.arrayed => all.resized(2).followed_by(&[all.part(2) / 6]),
        _ => all.resized(count),
    };
    wanted.to(scalar).value()
}
