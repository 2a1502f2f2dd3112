//! Globals that are neither plain nor inputs and outputs: handles, shared memory and payloads.

use rustc_hash::FxHashSet;
use scoria_lower::{
    Access, Contents, Decorate, Family, ImageClass, Layout, Packing, Role, Type, TypeKind, Variable, VariableId,
};
use scoria_source::Diagnostic;
use scoria_spirv::{Decoration, Dim, ImageFormat, StorageClass as Class};

use super::variables::COMMON_MARKS;
use super::{Checker, Facts, Qualifiers, Storage};
use crate::language::Extension::*;
use crate::language::{ALWAYS, Clients, LayoutId, Sites, Stage, Stages, with};

pub(super) struct Resources {
    pub(super) constant_ids: FxHashSet<u32>,
    /// The layouts that `layout(…) uniform;` and `layout(…) buffer;` have chosen.
    pub(super) uniform_layout: Layout,
    pub(super) buffer_layout: Layout,
    /// Storage classes that may have one variable at most, and have it.
    taken: Vec<Class>,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            constant_ids: FxHashSet::default(),
            uniform_layout: Layout { packing: Packing::Std140, row_major: false },
            buffer_layout: Layout { packing: Packing::Std430, row_major: false },
            taken: Vec::new(),
        }
    }
}

impl Resources {
    pub(super) fn reset_layouts(&mut self) {
        let Self { uniform_layout, buffer_layout, .. } = Self::default();
        (self.uniform_layout, self.buffer_layout) = (uniform_layout, buffer_layout);
    }
}

/// Where a storage class exists, and whether a shader can have more than one variable of it.
fn storage_rules(class: Class) -> (Stages, bool) {
    match class {
        Class::Workgroup => (Stages::WORKGROUP, true),
        Class::TaskPayloadWorkgroupEXT => (Stages::MESHING, false),
        Class::RayPayloadKHR | Class::HitObjectAttributeEXT | Class::HitObjectAttributeNV => (Stages::TRACING, true),
        Class::IncomingRayPayloadKHR => (Stages::HIT.with(Stages::MISS), false),
        Class::HitAttributeKHR => (Stages::PRIMITIVE, false),
        Class::CallableDataKHR => (Stages::TRACING.with(Stages::CALLABLE), true),
        Class::IncomingCallableDataKHR => (Stages::CALLABLE, false),
        Class::TileImageEXT => (Stages::FRAGMENT, true),
        Class::Input => (Stages::GRAPHICS.with(Stages::MESH), true),
        Class::Output => (Stages::GRAPHICS.with(Stages::MESHING), true),
        Class::PushConstant | Class::ShaderRecordBufferKHR => (Stages::ALL, false),
        _ => (Stages::ALL, true),
    }
}

/// Payloads that share one space of locations have the same outgoing class.
fn outgoing(class: Class) -> Class {
    match class {
        Class::IncomingRayPayloadKHR => Class::RayPayloadKHR,
        Class::IncomingCallableDataKHR => Class::CallableDataKHR,
        _ => class,
    }
}

impl Checker<'_> {
    pub(super) fn class_of(&self, qualifiers: &Qualifiers, is_block: bool) -> Class {
        match qualifiers.storage {
            Storage::Spelled(class) | Storage::Other(class) => class,
            Storage::In | Storage::Attribute => Class::Input,
            Storage::Varying if self.language.stage == Stage::Fragment => Class::Input,
            Storage::Out | Storage::Varying => Class::Output,
            Storage::Uniform if qualifiers.has(LayoutId::PushConstant) => Class::PushConstant,
            Storage::Uniform if is_block => Class::Uniform,
            Storage::Uniform if qualifiers.has(LayoutId::TileAttachment) => Class::TileAttachmentQCOM,
            Storage::Uniform => Class::UniformConstant,
            Storage::Buffer if qualifiers.has(LayoutId::ShaderRecord) => Class::ShaderRecordBufferKHR,
            Storage::Buffer => Class::StorageBuffer,
            Storage::None | Storage::InOut | Storage::Heap { .. } => Class::Private,
        }
    }

    /// The storage class of a global, which must suit the stage.
    pub(super) fn storage_class(&mut self, qualifiers: &Qualifiers, is_block: bool) -> Class {
        let (stage, span, class) = (self.language.stage, qualifiers.span, self.class_of(qualifiers, is_block));
        if let Storage::Spelled(_) = qualifiers.storage {
            return class;
        }
        if let Storage::Heap { .. } = qualifiers.storage {
            self.error(span, "only a block can be in a heap");
            return Class::UniformConstant;
        }
        let (stages, may_repeat) = storage_rules(class);
        let may_repeat = may_repeat || qualifiers.has(LayoutId::Valued(Decoration::BankNV));
        self.require(ALWAYS.only(stages), span, "this storage qualifier");
        let is_old = matches!(qualifiers.storage, Storage::Attribute | Storage::Varying);
        let is_removed = is_old && (self.language.is_es || self.language.version >= 420);
        if is_old && !is_removed {
            self.report(Diagnostic::warning(span, "`attribute` and `varying` are deprecated: write `in` and `out`"));
        }
        let rules = [
            (class == Class::Private, "this needs a storage qualifier such as `in`, `out`, `uniform` or `buffer`"),
            (is_removed, "`attribute` and `varying` are now `in` and `out`"),
            (qualifiers.storage == Storage::Attribute && stage != Stage::Vertex, "only a vertex shader has attributes"),
            (!may_repeat && self.resources.taken.contains(&class), "a shader can have only one of these"),
        ];
        self.forbid(span, rules);
        if !may_repeat {
            self.resources.taken.push(class);
        }
        class
    }

    /// Reports memory qualifiers on something that is not memory.
    #[inline]
    pub(super) fn check_access(&mut self, qualifiers: &Qualifiers, ty: Type) {
        if qualifiers.access.without(Access::NON_PRIVATE).is_empty() || ty.is_error() {
            return;
        }
        let types = &self.program.types;
        let is_memory = match types.kind(types.innermost(ty)) {
            TypeKind::Image(image) => image.class == ImageClass::Storage && image.dim != Dim::SubpassData,
            TypeKind::Reference(_) | TypeKind::BufferType(_) => true,
            _ => {
                types.family(types.innermost(ty)) == Some(Family::Tensor)
                    || matches!(qualifiers.storage, Storage::Other(_))
            }
        };
        // Only that model can say on each access what a reference's own qualifier means.
        let is_scoped = !qualifiers
            .access
            .without(Access::READ_ONLY | Access::WRITE_ONLY | Access::RESTRICT | Access::NON_TEMPORAL)
            .is_empty();
        self.program.vulkan_memory_model |= is_scoped && self.holds(ty, Contents::REFERENCE);
        self.forbid(qualifiers.span, [(!is_memory, "only images, buffers and references can have memory qualifiers")]);
    }

    /// Puts an image's format into its type.
    pub(super) fn apply_format(&mut self, qualifiers: &Qualifiers, ty: Type) -> Type {
        let format =
            qualifiers.find(|id| if let LayoutId::Format(format, texel) = id { Some((format, texel)) } else { None });
        let Some((format, texel)) = format.filter(|_| !ty.is_error()) else { return ty };
        let types = &self.program.types;
        let image = types.as_image(types.innermost(ty)).filter(|image| image.class == ImageClass::Storage);
        let rules = [
            (image.is_none(), "only an image can have a format"),
            (image.is_some_and(|image| image.texel != texel), "this format does not hold the image's type of texel"),
        ];
        self.forbid(qualifiers.span, rules);
        self.with_format(ty, format)
    }

    pub(super) fn handle_variable(&mut self, qualifiers: &Qualifiers, variable: &mut Variable) {
        let span = variable.span;
        if variable.ty.is_error() {
            return;
        } else if qualifiers.storage == Storage::Buffer || !self.program.is_opaque(variable.ty) {
            let kinds =
                if self.language.client == Clients::VULKAN { "under Vulkan, uniform and buffer" } else { "buffer" };
            let error = Diagnostic::error(span, format!("{kinds} data must be in a block"));
            self.report(error.help("write `layout(binding = 0) uniform Name { … };`"));
            return;
        }
        self.check_site(qualifiers, Sites::HANDLE, COMMON_MARKS, "an opaque uniform");
        variable.ty = self.apply_format(qualifiers, variable.ty);
        if self.language.client == Clients::OPENGL {
            self.locate_uniform(qualifiers, variable);
        }
        self.bind_resource(qualifiers, variable);
        let types = &self.program.types;
        let image = types.as_image(types.innermost(variable.ty));
        let is_attachment = image.is_some_and(|image| image.dim == Dim::SubpassData);
        let has_index = qualifiers.has(LayoutId::Valued(Decoration::InputAttachmentIndex));
        let format = image.filter(|it| it.class == ImageClass::Storage && !is_attachment).map(|image| image.format);
        let is_one_way = qualifiers.access.has(Access::READ_ONLY | Access::WRITE_ONLY);
        let is_single = matches!(format, None | Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui));
        let rules = [
            (self.can_be_local(variable.ty), "this type cannot be `uniform`"),
            (self.holds(variable.ty, Contents::STRUCT), "under Vulkan, a uniform cannot be a struct of opaque types"),
            (has_index && !is_attachment, "only a subpass input can have an `input_attachment_index`"),
            (
                is_attachment && !has_index && !self.language.has(EXT_optional_input_attachment_index),
                "a subpass input needs an `input_attachment_index`",
            ),
            (
                self.language.is_es && !is_single && !is_one_way,
                "in ES, an image of this format must be `readonly` or `writeonly`",
            ),
        ];
        self.forbid(span, rules);
        if format == Some(ImageFormat::Unknown) && !qualifiers.access.has(Access::WRITE_ONLY) {
            self.require(with(EXT_shader_image_load_formatted), span, "a readable image with no format");
        }
    }

    /// Checks that a descriptor has a binding, or else lies in a heap.
    pub(super) fn bind_resource(&mut self, qualifiers: &Qualifiers, variable: &mut Variable) {
        let (has_binding, stride) = (qualifiers.has(LayoutId::Binding), qualifiers.value(LayoutId::DescriptorStride));
        let types = &self.program.types;
        let is_heap = qualifiers.has(LayoutId::DescriptorHeap);
        // With these, glslang assigns a binding without being asked.
        let is_tensor = types.family(types.innermost(variable.ty)) == Some(Family::Tensor);
        let may_lack_binding = self.options.auto_bindings || self.language.has(EXT_descriptor_heap) || is_tensor;
        // OpenGL sets a texture's unit through its API.
        let may_lack_binding =
            may_lack_binding || self.language.client == Clients::OPENGL && variable.storage == Class::UniformConstant;
        let element = types.as_array(variable.ty).map(|(element, _)| element);
        let is_combined =
            types.as_image(types.innermost(variable.ty)).is_some_and(|it| it.class == ImageClass::Combined);
        let rules = [
            (!has_binding && !may_lack_binding, "this needs `layout(binding = …)`"),
            (!is_heap && stride.is_some(), "`descriptor_stride` needs `descriptor_heap`"),
            (is_heap && (has_binding || qualifiers.has(LayoutId::Set)), "what is in a heap has no set or binding"),
            (is_heap && is_combined, "a heap holds textures and samplers apart"),
            (
                is_heap && element.is_none_or(|it| types.as_array(it).is_some()),
                "what is in a heap must be an array of one dimension",
            ),
            (
                self.language.is_es && self.is_unsized(variable.ty) && !self.language.has(EXT_nonuniform_qualifier),
                "this array needs a size",
            ),
        ];
        if self.forbid(variable.span, rules) && is_heap {
            variable.role = Role::Heap { stride };
        }
    }

    pub(super) fn spelled_storage(&mut self, qualifiers: &Qualifiers, variable: &mut Variable) {
        variable
            .decorations
            .extend(qualifiers.value(LayoutId::Location).map(|it| Decorate::word(Decoration::Location, it)));
    }

    /// Shared memory, payloads and their like. `site` is what else the declaration counts as.
    pub(super) fn other_storage(
        &mut self,
        qualifiers: &Qualifiers,
        variable: &mut Variable,
        facts: &mut Facts,
        site: Sites,
    ) {
        let class = variable.storage;
        let is_memory = matches!(class, Class::Workgroup | Class::TaskPayloadWorkgroupEXT);
        let site = site | Sites::PAYLOAD.when(!is_memory && class != Class::HitAttributeKHR);
        self.check_site(qualifiers, site, COMMON_MARKS, "this kind of variable");
        facts.location = qualifiers.value(LayoutId::Location);
        let is_taken = facts.location.is_some_and(|location| self.find_payload(class, location).is_some());
        let rules = [
            (
                self.program.is_opaque(variable.ty) && class != Class::TileImageEXT,
                "a variable of an opaque type must be `uniform`",
            ),
            (self.holds(variable.ty, Contents::COOPERATIVE), "a cooperative type cannot be in this kind of memory"),
            (is_taken, "another variable of this kind already has this location"),
        ];
        self.forbid(variable.span, rules);
        if class == Class::Workgroup {
            variable.role = Role::Global;
        } else if class == Class::TileImageEXT || self.language.has(NV_ray_tracing) {
            self.spelled_storage(qualifiers, variable);
        }
    }

    /// The variable that a call means by a location.
    pub(crate) fn find_payload(&self, class: Class, location: u32) -> Option<VariableId> {
        let is_it = |id: &VariableId| {
            self.facts[id.index()].location == Some(location) && outgoing(self.program[*id].storage) == outgoing(class)
        };
        self.program.variables().find(is_it)
    }
}
