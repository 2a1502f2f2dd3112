//! Works out each image's type in Metal. Whether it holds depths, and its access, follow from how the code uses it.

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Module, Value};
use scoria_spirv::{Decoration, Dim, Op};
use scoria_text::{Result, image_type};

use super::descriptor_of;
use crate::bind::Kind;
use crate::context::Context;
use crate::features::Feature;
use crate::raise::support::{for_each_inst, lanes_of, name_of, pointee};
use crate::unsupported;

/// By variable.
pub(crate) type Textures = FxHashMap<Value, TextureType>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureType {
    /// As the shader sees it.
    pub image: ImageType,
    /// As Metal does: a 1D image, a texel buffer or an input attachment may be a 2D texture.
    pub dim: Dim,
    pub is_arrayed: bool,
    pub scalar: Scalar,
    pub is_depth: bool,
    pub is_read: bool,
    pub is_written: bool,
    pub is_coherent: bool,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    compares: bool,
    reads: bool,
    writes: bool,
}

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let variables: Vec<Value> =
        context.resources.iter().filter(|it| it.kind == Kind::Texture).map(|it| it.variable).collect();
    let usages = if variables.is_empty() { FxHashMap::default() } else { usages(module, context) };
    for variable in variables {
        let texture = texture_type(module, context, variable, usages.get(&variable).copied().unwrap_or_default())?;
        context.textures.insert(variable, texture);
    }
    Ok(())
}

fn usages(module: &Module, context: &Context<'_>) -> FxHashMap<Value, Usage> {
    let mut usages: FxHashMap<Value, Usage> = FxHashMap::default();
    for_each_inst(module, |inst| {
        let note: fn(&mut Usage) = match module[inst].op {
            Op::ImageRead => |usage| usage.reads = true,
            Op::ImageWrite => |usage| usage.writes = true,
            Op::ImageTexelPointer if context.options.has(Feature::TextureAtomic) => {
                |usage| (usage.reads, usage.writes) = (true, true)
            }
            op if super::sampling::compares(op) => |usage| usage.compares = true,
            _ => return,
        };
        if let Some((variable, _)) = module.arg(inst, 0).and_then(|image| descriptor_of(module, image)) {
            note(usages.entry(variable).or_default());
        }
    });
    usages
}

fn texture_type(module: &Module, context: &mut Context<'_>, variable: Value, usage: Usage) -> Result<TextureType> {
    let options = context.options;
    let image = image_type(module, pointee(module, variable)).ok_or_else(|| unsupported("this kind of image"))?;
    let scalar = lanes_of(module, image.sampled_type)?.0;
    if !matches!(scalar.width(), 16 | 32) {
        return Err(unsupported(format_args!("an image of {}-bit numbers", scalar.width())));
    }
    let dim = match image.dim {
        Dim::Dim1D if options.textures_1d_as_2d => Dim::Dim2D,
        Dim::Dim1D if usage.compares => {
            let name = name_of(module, variable);
            context.warn(
                module,
                None,
                format!("`{name}` must be a 2D texture of one row: Metal has no 1D depth textures"),
            );
            Dim::Dim2D
        }
        Dim::Buffer if options.native_texture_buffers => {
            options.require(Feature::TextureBuffer).map(|()| Dim::Buffer)?
        }
        Dim::Buffer | Dim::SubpassData => Dim::Dim2D,
        Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube => image.dim,
        other => return Err(unsupported(format_args!("an image of the dimension {other}"))),
    };
    let is_arrayed = image.arrayed || image.dim == Dim::SubpassData && options.multiview;
    let needs = [
        (is_arrayed && dim == Dim::Cube, Feature::CubeArray),
        (is_arrayed && image.multisampled, Feature::MultisampledArray),
        (usage.reads && usage.writes, Feature::ReadWriteTexture),
    ];
    needs.into_iter().filter(|&(applies, _)| applies).try_for_each(|(_, feature)| options.require(feature))?;

    let may_be_depth = image.sampled != 2 && scalar == Scalar::F32 && matches!(dim, Dim::Dim2D | Dim::Cube);
    let is_shared =
        [Decoration::Coherent, Decoration::Volatile].into_iter().any(|it| module.decoration(variable, it).is_some());
    Ok(TextureType {
        image,
        dim,
        is_arrayed,
        scalar,
        is_depth: may_be_depth && (usage.compares || image.depth == 1),
        is_read: usage.reads,
        is_written: usage.writes,
        is_coherent: is_shared && options.has(Feature::Coherence),
    })
}
