//! A variable that the host binds.

use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_spirv::{Decoration, StorageClass};

use crate::features::Feature;
use crate::{Descriptor, Indices, Options};

/// Each kind has its own indices. An acceleration structure takes a buffer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Buffer,
    Texture,
    Sampler,
}

impl Kind {
    pub(super) const ALL: [Self; 3] = [Self::Buffer, Self::Texture, Self::Sampler];

    pub(crate) fn attribute(self) -> &'static str {
        ["buffer", "texture", "sampler"][self as usize]
    }

    /// How many a function can take as arguments.
    pub(super) fn limit(self) -> u32 {
        [31, 128, 16][self as usize]
    }

    pub(crate) fn of(self, indices: &mut Indices) -> &mut Option<u32> {
        match self {
            Self::Buffer => &mut indices.buffer,
            Self::Texture => &mut indices.texture,
            Self::Sampler => &mut indices.sampler,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Count {
    One,
    Array(u32),
    Unsized,
}

impl Count {
    pub(crate) fn indices(self) -> u32 {
        if let Self::Array(count) = self { count } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Declared,
    /// The sampler of a combined image, or the buffer behind an image with atomics.
    PartOf(Value),
    /// A buffer that the translation needs, with the index that it has outside argument buffers.
    Auxiliary(u32),
}

/// Where a buffer's size in bytes can be read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub table: Value,
    pub slot: u32,
}

impl Size {
    /// Stands for a table's binding in an argument buffer, where it comes after the others.
    pub(crate) const BINDING: u32 = u32::MAX;
}

/// An address space, with its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Thread,
    Threadgroup,
    Constant,
    Device,
    ConstDevice,
    /// Before MSL 3.2, this also stands in for coherence.
    VolatileDevice,
    CoherentDevice,
    VolatileCoherentDevice,
}

impl Space {
    /// That of a pointer that is a value.
    pub(crate) fn of_class(class: StorageClass) -> Self {
        match class {
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::Uniform => Self::Device,
            StorageClass::Workgroup => Self::Threadgroup,
            StorageClass::PushConstant => Self::Constant,
            _ => Self::Thread,
        }
    }

    pub(crate) fn volatile(options: &Options<'_>) -> Self {
        if options.has(Feature::Coherence) { Self::VolatileCoherentDevice } else { Self::VolatileDevice }
    }

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Thread => "thread",
            Self::Threadgroup => "threadgroup",
            Self::Constant => "constant",
            Self::Device => "device",
            Self::ConstDevice => "const device",
            Self::VolatileDevice => "volatile device",
            Self::CoherentDevice => "coherent device",
            Self::VolatileCoherentDevice => "volatile coherent device",
        }
    }

    pub(crate) fn is_writable(self) -> bool {
        !matches!(self, Self::Constant | Self::ConstDevice)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub variable: Value,
    pub origin: Origin,
    pub kind: Kind,
    pub count: Count,
    pub descriptor: Option<Descriptor>,
    /// Only if the shader asks for it.
    pub size: Option<Size>,
}

impl Resource {
    /// The type of one descriptor: a handle, a block, or an unsized array of numbers.
    pub(crate) fn element(&self, module: &Module) -> Type {
        let whole = module.pointee(module[self.variable].ty).unwrap_or(Type::VOID);
        if self.count == Count::One { whole } else { module.strip_arrays(whole) }
    }

    pub(crate) fn is_handle(&self, module: &Module) -> bool {
        !matches!(module[self.element(module)], TypeKind::Struct(_) | TypeKind::RuntimeArray { .. })
    }

    /// Its own name, or for an anonymous block that of its type in lower case.
    pub(crate) fn name(&self, module: &Module) -> String {
        let own = module.name(self.variable).map(|name| &module[name]).filter(|name| !name.is_empty());
        let block = || Some(module[module.struct_data(self.element(module))?.name?].to_lowercase());
        own.map(str::to_owned).or_else(block).unwrap_or_default()
    }

    /// Where a buffer's contents lie.
    pub(crate) fn space(&self, module: &Module, options: &Options<'_>) -> Space {
        let (variable, block) = (self.variable, self.element(module));
        let members = module.struct_data(block).map_or(&[][..], |data| &data.members);
        let on_variable = |kind| module.decoration(variable, kind).is_some();
        let count_members = |kind| members.iter().filter(|member| member.decoration(kind).is_some()).count();
        let on_any = |kind| on_variable(kind) || count_members(kind) > 0;
        let on_all = |kind| on_variable(kind) || count_members(kind) == members.len().max(1);
        let is_storage = module.pointer_class(module[variable].ty) == Some(StorageClass::StorageBuffer)
            || Decor::find(module.type_decorations(block), Decoration::BufferBlock).is_some();
        if !is_storage {
            Space::Constant
        } else if on_any(Decoration::Volatile) {
            Space::volatile(options)
        } else if on_any(Decoration::Coherent) {
            if options.has(Feature::Coherence) { Space::CoherentDevice } else { Space::VolatileDevice }
        } else if on_all(Decoration::NonWritable) {
            Space::ConstDevice
        } else {
            Space::Device
        }
    }
}
