//! Textures, buffers and the other objects, and what each is lowered to.

use scoria_lower::{
    Access, Block, Extent, Image, ImageClass, Layout, Member, Packing, Scalar, StructId, Type, TypeKind,
};
use scoria_spirv::{Dim, ImageFormat, Op};

use super::{Base, Kind, Numeric, Ty};
use crate::BufferLayout;
use crate::front::Front;

/// Any image: a texture, a typed buffer or a subpass input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Texture {
    pub(crate) dim: Dim,
    pub(crate) arrayed: bool,
    pub(crate) multisampled: bool,
    pub(crate) is_writable: bool,
    pub(crate) texel: Numeric,
    /// What an attribute says, in place of the format that the texel implies.
    pub(crate) format: Option<ImageFormat>,
}

impl Texture {
    /// How many coordinates a position has within one layer.
    pub(crate) fn axes(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    pub(crate) fn coordinates(self) -> u32 {
        self.axes() + u32::from(self.arrayed)
    }

    pub(crate) fn has_levels(self) -> bool {
        !self.is_writable && !self.multisampled && !matches!(self.dim, Dim::Buffer | Dim::SubpassData)
    }

    /// The type of the components that SPIR-V reads and writes.
    pub(crate) fn sampled_base(self) -> Base {
        match self.texel.base {
            base @ (Base::Int64 | Base::Uint64) => base,
            base => base.standard(),
        }
    }

    pub(crate) fn without_format(self) -> Self {
        Self { format: None, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BufferClass {
    Structured,
    Append,
    Consume,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Buffer {
    pub(crate) class: BufferClass,
    pub(crate) is_writable: bool,
    pub(crate) element: Ty,
    /// Set only for elements that are matrices stored by rows.
    pub(crate) row_major: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Point,
    Line,
    Triangle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrapper {
    ConstantBuffer,
    TextureBuffer,
    InputPatch,
    OutputPatch,
}

/// For each scalar, the formats of texels with one, two and four of it.
const FORMATS: [(Scalar, [ImageFormat; 3]); 8] = {
    use ImageFormat as F;
    [
        (Scalar::F32, [F::R32f, F::Rg32f, F::Rgba32f]),
        (Scalar::I32, [F::R32i, F::Rg32i, F::Rgba32i]),
        (Scalar::U32, [F::R32ui, F::Rg32ui, F::Rgba32ui]),
        (Scalar::F16, [F::R16f, F::Rg16f, F::Rgba16f]),
        (Scalar::I16, [F::R16i, F::Rg16i, F::Rgba16i]),
        (Scalar::U16, [F::R16ui, F::Rg16ui, F::Rgba16ui]),
        (Scalar::I64, [F::R64i, F::Unknown, F::Unknown]),
        (Scalar::U64, [F::R64ui, F::Unknown, F::Unknown]),
    ]
};

impl Front<'_> {
    pub(super) fn lower_kind(&mut self, kind: Kind) -> Type {
        let lowered = match kind {
            Kind::Error | Kind::Void | Kind::String | Kind::Record(_) => return Type::ERROR,
            Kind::Numeric(numeric) => return numeric.lowered(),
            Kind::Enum { base, .. } => return Type::scalar(base.scalar()),
            Kind::Wrapped(_, inner) => return self.types.lowered(inner),
            // A stream's vertices go straight to the outputs, so the stream itself is nothing.
            Kind::Stream(..) | Kind::Heap { .. } | Kind::HeapElement { .. } => return Type::UINT,
            Kind::Buffer(buffer) => return self.buffer_handle(buffer),
            Kind::Array(element, length) => TypeKind::Array(self.types.lowered(element), length),
            Kind::Sampler { .. } => TypeKind::Sampler { shadow: false },
            Kind::Texture(texture) => TypeKind::Image(self.image(texture)),
            Kind::AccelerationStructure => TypeKind::Handle(Op::TypeAccelerationStructureKHR),
            Kind::RayQuery { .. } => TypeKind::Handle(Op::TypeRayQueryKHR),
            Kind::Pointer(pointee, align) => TypeKind::Reference(self.pointer_block(pointee, align)),
        };
        self.program.types.intern(lowered)
    }

    pub(crate) fn image(&self, texture: Texture) -> Image {
        let is_storage = texture.is_writable || texture.dim == Dim::SubpassData;
        let has_format = texture.is_writable || texture.dim == Dim::Buffer;
        Image {
            class: if is_storage { ImageClass::Storage } else { ImageClass::Texture },
            texel: texture.sampled_base().scalar(),
            arrayed: texture.arrayed,
            multisampled: texture.multisampled,
            shadow: false,
            dim: texture.dim,
            format: texture.format.or(has_format.then(|| self.implied_format(texture))).unwrap_or(ImageFormat::Unknown),
        }
    }

    fn implied_format(&self, texture: Texture) -> ImageFormat {
        let index = match texture.texel.count() {
            _ if self.options.unknown_image_formats => return ImageFormat::Unknown,
            1 => 0,
            2 => 1,
            3 if !self.options.follows_glslang() => return ImageFormat::Unknown,
            _ => 2,
        };
        let formats = FORMATS.iter().find(|(scalar, _)| *scalar == texture.texel.base.scalar());
        formats.map_or(ImageFormat::Unknown, |(_, formats)| formats[index])
    }

    /// The packing of constant buffers, or of all other buffers.
    pub(crate) fn layout(&self, is_constant: bool) -> Layout {
        let (constant, other) = match self.options.layout {
            BufferLayout::Relaxed if self.options.follows_glslang() => (Packing::Roomy140, Packing::Roomy430),
            BufferLayout::Relaxed => (Packing::Relaxed140, Packing::Relaxed430),
            BufferLayout::OpenGl => (Packing::Std140, Packing::Std430),
            BufferLayout::Direct3D => (Packing::Registers, Packing::Scalar),
            BufferLayout::Scalar => (Packing::Scalar, Packing::Scalar),
        };
        Layout { packing: if is_constant { constant } else { other }, row_major: true }
    }

    fn storage_block(&mut self, name: &str, member: Member) -> Type {
        let block = Block { layout: Some(self.layout(false)), is_storage: true, reference_align: None };
        let name = self.intern(name);
        let id = self.program.types.declare(Some(name), Some(block));
        self.program.types.define(id, vec![member])
    }

    /// The block that a buffer's descriptor refers to.
    pub(crate) fn buffer_block(&mut self, buffer: Buffer) -> Type {
        if let Some(known) = self.types.blocks.get(&buffer) {
            return *known;
        }
        let elements = self.program.types.array(self.types.lowered(buffer.element), Extent::Unsized);
        let member = Member {
            access: Access::READ_ONLY.when(!buffer.is_writable),
            row_major: Some(!buffer.row_major),
            ..Member::new(self.intern("data"), self.here, elements)
        };
        let block = self.storage_block(&format!("type.{}", self.show_kind(Kind::Buffer(buffer))), member);
        self.types.blocks.insert(buffer, block);
        block
    }

    pub(crate) fn counter_block(&mut self) -> Type {
        if let Some(known) = self.types.counter_block {
            return known;
        }
        let count = if self.options.follows_glslang() { Type::UINT } else { Type::INT };
        let member = Member::new(self.intern("counter"), self.here, count);
        let block = self.storage_block("type.ACSBuffer.counter", member);
        *self.types.counter_block.insert(block)
    }

    /// Whether a buffer of this type takes its counter along. Few shaders so much as name one.
    pub(crate) fn may_count(&self, buffer: Buffer) -> bool {
        let is_named = |method| self.session.names.get(method).is_some();
        match buffer.class {
            BufferClass::Append | BufferClass::Consume => true,
            BufferClass::Structured => {
                buffer.is_writable && (is_named("IncrementCounter") || is_named("DecrementCounter"))
            }
            BufferClass::Bytes => false,
        }
    }

    /// A buffer as a value: a pointer to its block, paired with one to its counter if it may have that.
    fn buffer_handle(&mut self, buffer: Buffer) -> Type {
        let block = self.buffer_block(buffer);
        let contents = self.program.types.intern(TypeKind::BufferPointer(block));
        if !self.may_count(buffer) {
            return contents;
        }
        let counter = self.counter_block();
        let counter = self.program.types.intern(TypeKind::BufferPointer(counter));
        self.anonymous_struct("CountedBuffer", &[("contents", contents), ("counter", counter)])
    }

    /// The block that a physical pointer to `pointee` refers to, whose one member is the pointee.
    fn pointer_block(&mut self, pointee: Ty, align: Option<u32>) -> StructId {
        let layout = Layout { packing: Packing::Scalar, ..self.layout(false) };
        let layout = if align.is_some_and(|align| align < 16) { layout } else { self.layout(false) };
        let block = Block { layout: Some(layout), is_storage: false, reference_align: Some(align.unwrap_or(4)) };
        let name = self.intern("type.Pointee");
        let id = self.program.types.declare(Some(name), Some(block));
        self.define_pointee(id, pointee);
        id
    }

    fn define_pointee(&mut self, block: StructId, pointee: Ty) {
        let member = Member::new(self.intern("value"), self.here, self.types.lowered(pointee));
        self.program.types[block].members = vec![member];
    }

    /// Finishes the pointers that were named while the struct `pointee` was incomplete.
    pub(super) fn complete_pointers_to(&mut self, pointee: Ty) {
        for index in (pointee.0 - Numeric::LIMIT) as usize..self.types.kinds.len() {
            if let (Kind::Pointer(own, _), lowered) = self.types.kinds[index]
                && let Some(block) = self.program.types.as_reference(lowered).filter(|_| own == pointee)
            {
                self.define_pointee(block, pointee);
            }
        }
    }

    /// The block behind a value of a pointer type.
    pub(crate) fn pointee_block(&mut self, pointer: Ty) -> Type {
        self.program.types.as_reference(self.types.lowered(pointer)).map_or(Type::ERROR, |id| self.struct_type(id))
    }
}
