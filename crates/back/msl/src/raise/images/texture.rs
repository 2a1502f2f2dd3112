//! A texture where it is used, and the operands that image instructions share.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::Formula;
use scoria_spirv::{BuiltIn, Dim, Op};
use scoria_text::{ImageAccess, Result};

use super::descriptor_of;
use super::types::TextureType;
use crate::context::Context;
use crate::intrinsic::Intrinsics;
use crate::raise::support::{built_in, convert, load_at, swizzle, widen};
use crate::unsupported;

const CUBE_FACES: u32 = 6;

pub(super) struct Texture {
    pub variable: Value,
    pub handle: Value,
    pub ty: TextureType,
}

/// How many numbers name a place in one layer.
pub(super) fn axes(dim: Dim) -> u32 {
    match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

impl Texture {
    /// That of an image, a sampled image, or a pointer to an image.
    pub(super) fn of(builder: &mut Builder, context: &Context<'_>, image: Value) -> Result<Self> {
        let chosen = || unsupported("an image that is chosen at run time");
        let (variable, index) = descriptor_of(builder, image).ok_or_else(chosen)?;
        let ty = *context.textures.get(&variable).ok_or_else(chosen)?;
        Ok(Self { variable, handle: load_at(builder, variable, index.as_slice()), ty })
    }

    pub(super) fn call(&self, builder: &mut Builder, method: &str, effect: Effect, ty: Type, args: &[Value]) -> Value {
        let args: Values = [self.handle].into_iter().chain(args.iter().copied()).collect();
        builder.intrinsic(method, effect, ty, &args)
    }

    pub(super) fn size(&self, builder: &mut Builder, what: &str, level: Option<Value>) -> Value {
        self.call(builder, &[".get_", what].concat(), Effect::Pure, Type::U32, level.as_slice())
    }

    /// Metal's 1D textures have one level.
    pub(super) fn has_levels(&self) -> bool {
        self.ty.dim != Dim::Dim1D && self.ty.image.dim != Dim::Buffer && !self.ty.image.multisampled
    }

    pub(super) fn level(&self, builder: &mut Builder, level: Option<Value>) -> Option<Value> {
        level.filter(|_| self.has_levels()).map(|level| convert(builder, level, Scalar::U32))
    }

    /// What reading or sampling gives.
    pub(super) fn texel_type(&self, builder: &mut Builder) -> Type {
        builder.lanes_type(self.ty.scalar, if self.ty.is_depth { 1 } else { 4 })
    }

    /// The arguments that name a texel: its place, and then any face and layer.
    pub(super) fn texel(
        &self,
        builder: &mut Builder,
        context: &mut Context<'_>,
        coordinate: Value,
        offset: Option<Value>,
    ) -> Values {
        let image = self.ty.image;
        if image.dim == Dim::SubpassData {
            let position = built_in(builder, context, BuiltIn::FragCoord, Scalar::F32);
            let position = swizzle(builder, position, 0..2);
            let view = self.ty.is_arrayed.then(|| built_in(builder, context, BuiltIn::ViewIndex, Scalar::U32));
            return [convert(builder, position, Scalar::U32)].into_iter().chain(view).collect();
        }
        let count = if image.dim == Dim::Cube { 2 } else { axes(image.dim) };
        let mut place = swizzle(builder, coordinate, 0..count);
        if let Some(offset) = offset {
            let formula = Formula::new(builder);
            place = (formula.term(place).to(Scalar::I32) + formula.term(offset).to(Scalar::I32)).value();
        }
        let place = convert(builder, place, Scalar::U32);
        let mut arguments = Values::from_slice(&[match (image.dim, self.ty.dim) {
            (Dim::Buffer, Dim::Dim2D) => {
                let pair = builder.lanes_type(Scalar::U32, 2);
                builder.intrinsic("spvTexelBufferCoord", Effect::Pure, pair, &[place])
            }
            (Dim::Dim1D, Dim::Dim2D) => widen(builder, place, 2, 0.0),
            _ => place,
        }]);
        if image.arrayed || image.dim == Dim::Cube {
            let layer = swizzle(builder, coordinate, count..count + 1);
            let layer = convert(builder, layer, Scalar::U32);
            if image.arrayed && image.dim == Dim::Cube {
                let faces = builder.const_u32(CUBE_FACES);
                arguments.extend([Op::UMod, Op::UDiv].map(|op| builder.op(op, Type::U32, &[layer, faces])));
            } else {
                arguments.push(layer);
            }
        }
        arguments
    }
}

/// A texel as the type that its instruction gives. A depth is the red of an opaque colour.
pub(super) fn fit(builder: &mut Builder, mut texel: Value, ty: Type) -> Value {
    let Some((scalar, count)) = builder.lanes(ty) else { return texel };
    if let Some(own) = builder.as_scalar(builder[texel].ty).filter(|_| count > 1) {
        let ([zero, one], colour) = ([0.0, 1.0].map(|it| builder.const_float(own, it)), builder.lanes_type(own, 4));
        texel = builder.op(Op::CompositeConstruct, colour, &[texel, zero, zero, one]);
    }
    let lanes = swizzle(builder, texel, 0..count);
    convert(builder, lanes, scalar)
}

/// The optional operands of an image instruction.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub bias: Option<Value>,
    pub level: Option<Value>,
    pub gradients: Option<[Value; 2]>,
    pub offset: Option<Value>,
    pub four_offsets: Option<Value>,
    pub sample: Option<Value>,
    pub least_level: Option<Value>,
}

impl Extras {
    pub(super) fn of(module: &Module, inst: Value) -> Option<Self> {
        let access = ImageAccess::of(module, inst)?;
        let at = |position: Option<usize>| module.arg(inst, position?);
        Some(Self {
            bias: at(access.bias),
            level: at(access.level),
            gradients: at(access.gradients).zip(at(access.gradients.map(|first| first + 1))).map(Into::into),
            offset: at(access.offset),
            four_offsets: at(access.offsets),
            sample: at(access.sample),
            least_level: at(access.least_level),
        })
    }
}
