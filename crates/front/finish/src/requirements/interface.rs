//! What variables, decorations, built-ins and arrays of descriptors need.

use scoria_ir::{Decor, Flags, Operand, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Capability, Category, Decoration, Dim, ExecutionModel, Op, StorageClass, Version};

use super::Survey;
use super::narrow::Block;
use crate::resource::{ResourceKind, resource};

/// Members that `gl_PerVertex` has whether or not the shader wants them, and which count only where accessed.
const OPTIONAL_MEMBERS: [BuiltIn; 3] = [BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];

fn built_in_of(decor: &Decor) -> Option<BuiltIn> {
    decor.literal().filter(|_| decor.kind == Decoration::BuiltIn).map(BuiltIn)
}

impl Survey<'_> {
    pub(super) fn variable(&mut self, pointer: Type) {
        let module = self.module;
        let TypeKind::Pointer { class, pointee, .. } = module[pointer] else { return };
        let block = module.type_decorations(module.strip_arrays(pointee)).iter().find_map(|decor| match decor.kind {
            Decoration::Block => Some(Block::Plain),
            Decoration::BufferBlock => Some(Block::Buffer),
            _ => None,
        });
        let held = self.ty(pointee);
        self.narrow_storage(held, class, block.unwrap_or(Block::None));
        if class == StorageClass::Workgroup && block.is_some() {
            self.needs.capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
        }
        if matches!(module[pointee], TypeKind::RuntimeArray { .. }) && resource(module, pointer).is_some() {
            self.needs.capability(Capability::RuntimeDescriptorArray);
        }
    }

    pub(super) fn decorations(&mut self, decorations: &[Decor]) {
        decorations.iter().for_each(|decor| self.decoration(decor));
    }

    pub(super) fn member_decorations(&mut self, decorations: &[Decor]) {
        for decor in decorations {
            if !built_in_of(decor).is_some_and(|built_in| OPTIONAL_MEMBERS.contains(&built_in)) {
                self.decoration(decor);
            }
        }
    }

    fn decoration(&mut self, decor: &Decor) {
        if let Some(built_in) = built_in_of(decor) {
            return self.built_in(built_in);
        }
        if decor.kind.is_place() {
            return;
        }
        let info = decor.kind.info();
        self.needs.item(info);
        self.operands(&decor.operands);
        for (spec, &operand) in info.map_or(&[][..], |info| info.operands()).iter().zip(&decor.operands) {
            if let (Category::ValueEnum | Category::BitEnum, Operand::Literal(word)) = (spec.kind.category(), operand) {
                self.enumerant(spec.kind, word);
            }
        }
        if matches!(decor.operands[..], [Operand::String(_)]) {
            self.opcode(Op::DecorateString);
        }
    }

    fn built_in(&mut self, built_in: BuiltIn) {
        use ExecutionModel as M;
        let is_core = self.module.version >= Version::V1_5;
        for entry in &self.module.entry_points {
            let precedes_geometry =
                matches!(entry.model, M::Vertex | M::TessellationControl | M::TessellationEvaluation);
            let capability = match (built_in, entry.model) {
                (BuiltIn::PointSize, M::Geometry) => Capability::GeometryPointSize,
                (BuiltIn::PointSize, M::TessellationControl | M::TessellationEvaluation) => {
                    Capability::TessellationPointSize
                }
                (BuiltIn::ViewportIndex, M::Geometry | M::Fragment) => Capability::MultiViewport,
                (BuiltIn::Layer, _) if precedes_geometry && is_core => Capability::ShaderLayer,
                (BuiltIn::ViewportIndex, _) if precedes_geometry && is_core => Capability::ShaderViewportIndex,
                (BuiltIn::Layer | BuiltIn::ViewportIndex, _) if precedes_geometry => {
                    Capability::ShaderViewportIndexLayerEXT
                }
                _ => continue,
            };
            self.needs.capability(capability);
        }
        self.needs.item(built_in.info());
    }

    #[inline]
    pub(super) fn access_chain(&mut self, chain: Value) {
        let module = self.module;
        let [Operand::Value(base), indices @ ..] = module.operands(chain) else { return };
        let TypeKind::Pointer { class, pointee, .. } = module[module.type_of(*base)] else { return };
        match class {
            StorageClass::Input | StorageClass::Output => self.accessed_built_in(pointee, indices),
            StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer => {
                if let (TypeKind::Array { .. } | TypeKind::RuntimeArray { .. }, [Operand::Value(index), rest @ ..]) =
                    (module[pointee], indices)
                    && !module.is_global(*index)
                {
                    let is_non_uniform = |value: Value| module[value].flags.has(Flags::NON_UNIFORM);
                    let non_uniform = is_non_uniform(*index) || rest.is_empty() && is_non_uniform(chain);
                    self.descriptor_index(module.type_of(*base), non_uniform);
                }
            }
            _ => {}
        }
    }

    fn accessed_built_in(&mut self, mut ty: Type, indices: &[Operand]) {
        let module = self.module;
        for index in indices {
            match module[ty] {
                TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } => ty = element,
                TypeKind::Struct(id) => {
                    let member = index.value().and_then(|index| module[id].members.get(module.as_u32(index)? as usize));
                    let built_in = member.and_then(|member| member.decorations.iter().find_map(built_in_of));
                    return built_in.into_iter().for_each(|built_in| self.built_in(built_in));
                }
                _ => return,
            }
        }
    }

    /// An index that is not constant, into the array that `pointer` points to.
    ///
    /// Vulkan 1.0's four `…ArrayDynamicIndexing` capabilities are left out. No other compiler declares them, so
    /// applications that index such arrays often do not enable the features, and would be refused.
    fn descriptor_index(&mut self, pointer: Type, non_uniform: bool) {
        use Capability as C;
        let module = self.module;
        let Some((kind, ty)) = resource(module, pointer) else { return };
        let image = if let TypeKind::SampledImage(image) = module[ty] { image } else { ty };
        let dim = if let TypeKind::Image(image) = module[image] { Some(image.dim) } else { None };
        let (for_dynamic, for_non_uniform) = match (kind, dim) {
            (_, Some(Dim::SubpassData)) => {
                (Some(C::InputAttachmentArrayDynamicIndexing), C::InputAttachmentArrayNonUniformIndexing)
            }
            (ResourceKind::Image, Some(Dim::Buffer)) => {
                (Some(C::StorageTexelBufferArrayDynamicIndexing), C::StorageTexelBufferArrayNonUniformIndexing)
            }
            (_, Some(Dim::Buffer)) => {
                (Some(C::UniformTexelBufferArrayDynamicIndexing), C::UniformTexelBufferArrayNonUniformIndexing)
            }
            (ResourceKind::Tensor, _) => {
                (Some(C::StorageTensorArrayDynamicIndexingARM), C::StorageTensorArrayNonUniformIndexingARM)
            }
            (ResourceKind::Image, _) => (None, C::StorageImageArrayNonUniformIndexing),
            (ResourceKind::UniformBuffer, _) => (None, C::UniformBufferArrayNonUniformIndexing),
            (ResourceKind::StorageBuffer | ResourceKind::UnorderedAccess, _) => {
                (None, C::StorageBufferArrayNonUniformIndexing)
            }
            (ResourceKind::AccelerationStructure, _) => return,
            (ResourceKind::Sampler | ResourceKind::Texture | ResourceKind::CombinedSampler, _) => {
                (None, C::SampledImageArrayNonUniformIndexing)
            }
        };
        if let Some(capability) = if non_uniform { Some(for_non_uniform) } else { for_dynamic } {
            self.needs.capability(capability);
        }
    }
}
