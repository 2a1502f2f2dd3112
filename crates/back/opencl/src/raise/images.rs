//! Gives image operations the coordinates and the texels that OpenCL's functions take. Outside an image those are
//! undefined, where Vulkan reads zeros and drops writes.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, Term, change_operand, rewrite};
use scoria_spirv::Op;
use scoria_text::{ImageAccess, ImageAction, Result};

use crate::unsupported;

pub(super) fn guard_and_shape(module: &mut Module) -> Result<()> {
    let mut outcome = Ok(());
    rewrite(module, &mut |builder, inst| {
        let Some(access) = ImageAccess::of(builder, inst) else { return Rewrite::Keep };
        match lacking(&access) {
            Some(what) if outcome.is_ok() => outcome = Err(unsupported(what).at(builder, builder[inst].location)),
            Some(_) => {}
            None => return shape(builder, inst, &access),
        }
        Rewrite::Keep
    });
    outcome
}

/// An image has one level, so whatever chooses among levels can be left out.
fn lacking(access: &ImageAccess) -> Option<&'static str> {
    let features = [
        (access.action == ImageAction::Gather, "gathering texels"),
        (access.reference.is_some(), "a depth comparison"),
        (access.is_projective, "a projective lookup"),
        (access.is_sparse, "a sparse lookup"),
    ];
    features.into_iter().find(|feature| feature.0).map(|feature| feature.1)
}

fn shape(builder: &mut Builder, inst: Value, access: &ImageAccess) -> Rewrite {
    let (ty, count) = (builder[inst].ty, access.coordinate_count());
    let channel = builder.as_scalar(access.image.sampled_type).unwrap_or(Scalar::F32);
    let offset = access.offset.and_then(|position| builder.arg(inst, position));
    let image = builder.arg(inst, 0).unwrap_or(inst);
    change_operand(builder, inst, Some(1), |coordinate| {
        let coordinate = coordinate.resized(count).to(if access.has_sampler() { Scalar::F32 } else { Scalar::I32 });
        let Some(offset) = offset else { return coordinate };
        let texels = coordinate.beside_it(offset).resized(count).to(Scalar::I32);
        if !access.has_sampler() {
            return coordinate + texels;
        }
        let size = coordinate.beside_it(image).apply(Op::ImageQuerySize, texels.ty(), &[]);
        coordinate + texels.to(Scalar::F32) / size.to(Scalar::F32)
    });
    let guard = (!access.has_sampler()).then(|| is_inside(builder, inst)).flatten().map(|it| builder.begin_if(it));
    change_operand(builder, inst, Some(1).filter(|_| count == 3), |coordinate| coordinate.resized(4));
    change_operand(builder, inst, access.texel, |texel| texel.resized(4).to(channel));

    let copy = builder.clone_inst(inst);
    builder.place(copy);
    let Some((scalar, lanes)) = builder.lanes(ty) else {
        guard.into_iter().for_each(|_| builder.end_node());
        return Rewrite::Remove;
    };
    builder[copy].ty = builder.lanes_type(channel, 4);
    let texel = Formula::new(builder).term(copy).resized(lanes).to(scalar).value();
    let Some(guard) = guard else { return Rewrite::Replace(texel) };
    let zero = builder.const_null(ty);
    builder.break_(guard, &[texel]);
    builder.begin_else();
    builder.break_(guard, &[zero]);
    builder.end_node();
    Rewrite::Replace(builder.add_result(guard, ty))
}

fn is_inside(builder: &mut Builder, inst: Value) -> Option<Value> {
    let formula = Formula::new(builder);
    let operand = |position: usize| formula.builder().arg(inst, position).map(|value| formula.term(value));
    let (image, coordinate): (Term<'_, '_>, _) = (operand(0)?, operand(1)?.bits_as(Scalar::U32));
    let axes = coordinate.less(image.apply(Op::ImageQuerySize, coordinate.ty(), &[]));
    Some(axes.apply(Op::All, Type::BOOL, &[]).value())
}
