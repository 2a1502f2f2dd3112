//! Before MSL 3.1, textures have no atomics. The host backs such a texture with a buffer, and atomics go to that.

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Decor, Module, Type, TypeKind, Value};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::{Decoration, Dim, Op, StorageClass};
use scoria_text::Result;

use super::texture::Texture;
use crate::bind::{Count, Kind, Origin, Resource};
use crate::context::Context;
use crate::features::Feature;
use crate::raise::support::{chain, convert, lower, name_of, named_variable, pointee, set_name};

/// The function constant by which a host gives the alignment of a linear texture's rows, in bytes.
const ALIGNMENT_ID: u32 = 65_535;
const TEXEL_BYTES: i32 = 4;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let Err(too_old) = context.options.require(Feature::TextureAtomic) else { return Ok(()) };
    let (mut buffers, mut alignment) = (FxHashMap::<Value, Value>::default(), None);
    lower(
        module,
        |module, inst| module[inst].op == Op::ImageTexelPointer,
        |builder, inst| {
            let (Some(image), Some(coordinate)) = (builder.arg(inst, 0), builder.arg(inst, 1)) else {
                return Ok(Rewrite::Keep);
            };
            let texture = Texture::of(builder, context, image)?;
            let image = texture.ty.image;
            let position =
                context.resources.iter().position(|it| it.variable == texture.variable && it.count == Count::One);
            let is_linear =
                matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Buffer) && !image.arrayed && !image.multisampled;
            // A layout leaves no room for the buffer.
            let has_room = |resource: &Resource| {
                context.options.layout.is_none()
                    || resource.descriptor.is_some_and(|(set, _)| !context.options.has_argument_buffer(set))
            };
            let position = position.filter(|&position| is_linear && has_room(&context.resources[position]));
            let position = position.ok_or_else(|| too_old.clone())?;

            let texel = pointee(builder, inst);
            let buffer =
                *buffers.entry(texture.variable).or_insert_with(|| add_buffer(builder, context, position, texel));
            let mut index = convert(builder, coordinate, Scalar::U32);
            if image.dim == Dim::Dim2D {
                let alignment = *alignment.get_or_insert_with(|| alignment_constant(builder));
                let width = texture.size(builder, "width", None);
                let formula = Formula::new(builder);
                let (at, spare) = (formula.term(index), formula.term(alignment) / TEXEL_BYTES - 1);
                index = (((formula.term(width) + spare) & !spare) * at.part(1) + at.part(0)).value();
            }
            let pointer = chain(builder, buffer, &[index]);
            builder[inst].ty = builder[pointer].ty;
            Ok(Rewrite::Replace(pointer))
        },
    )
}

/// It is numbered right after its texture, which is the resource at `position`.
fn add_buffer(builder: &mut Builder, context: &mut Context<'_>, position: usize, texel: Type) -> Value {
    let texture = context.resources[position].clone();
    let name = format!("{}_atomic", name_of(builder, texture.variable));
    let texels = builder.intern_type(TypeKind::RuntimeArray { element: texel, stride: Some(TEXEL_BYTES as u32) });
    let variable = named_variable(builder, StorageClass::StorageBuffer, texels, &name);
    let buffer = Resource { variable, origin: Origin::PartOf(texture.variable), kind: Kind::Buffer, ..texture };
    context.resources.insert(position + 1, buffer);
    variable
}

fn alignment_constant(module: &mut Module) -> Value {
    let alignment = module.new_spec_constant(Scalar::U32, TEXEL_BYTES as u64);
    module.decorate(alignment, Decor::with(Decoration::SpecId, ALIGNMENT_ID));
    set_name(module, alignment, "spvLinearTextureAlignment");
    alignment
}
