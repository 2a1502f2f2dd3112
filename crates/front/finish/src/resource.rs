//! Which kind of descriptor a variable is.

use scoria_ir::{Decor, Module, Type, TypeKind};
use scoria_spirv::{Decoration, Op, StorageClass};

/// The kinds of resource whose bindings can be shifted apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    Sampler,
    /// An image that is read through a sampler or as an attachment, with no sampler of its own.
    Texture,
    CombinedSampler,
    /// A storage image or storage texel buffer.
    Image,
    UniformBuffer,
    StorageBuffer,
    AccelerationStructure,
    Tensor,
    /// A storage image or a storage buffer that can be written, where resources go by Direct3D's classes.
    UnorderedAccess,
}

/// The kind and the type of the descriptors behind a variable of type `pointer`, if it is a resource.
pub(crate) fn resource(module: &Module, pointer: Type) -> Option<(ResourceKind, Type)> {
    let TypeKind::Pointer { class, pointee, .. } = module[pointer] else { return None };
    let ty = module.strip_arrays(pointee);
    let has = |kind| Decor::find(module.type_decorations(ty), kind).is_some();
    let kind = match (class, module[ty]) {
        (StorageClass::Uniform, TypeKind::Struct(_)) if has(Decoration::BufferBlock) => ResourceKind::StorageBuffer,
        (StorageClass::Uniform, TypeKind::Struct(_)) if has(Decoration::Block) => ResourceKind::UniformBuffer,
        (StorageClass::StorageBuffer, TypeKind::Struct(_)) if has(Decoration::Block) => ResourceKind::StorageBuffer,
        (StorageClass::UniformConstant, kind) => match kind {
            TypeKind::Sampler => ResourceKind::Sampler,
            TypeKind::SampledImage(_) => ResourceKind::CombinedSampler,
            // OpenGL has textures in structs.
            TypeKind::Struct(_) if !module.is_data(ty) => ResourceKind::CombinedSampler,
            TypeKind::Image(image) if image.sampled == 2 && image.dim != scoria_spirv::Dim::SubpassData => {
                ResourceKind::Image
            }
            TypeKind::Image(_) => ResourceKind::Texture,
            TypeKind::Other { op: Op::TypeAccelerationStructureKHR, .. } => ResourceKind::AccelerationStructure,
            TypeKind::Other { op: Op::TypeTensorARM, .. } => ResourceKind::Tensor,
            _ => return None,
        },
        _ => return None,
    };
    Some((kind, ty))
}
