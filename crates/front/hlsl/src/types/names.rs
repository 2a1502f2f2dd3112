//! The names of the predeclared types, in both directions.

use scoria_lower::Extent;
use scoria_spirv::Dim;

use super::{Argument, Base, Buffer, BufferClass, Form, Kind, Numeric, Texture, Topology, Ty, Wrapper};
use crate::annotations::Modifiers;
use crate::front::{Checked, Front, Reported};
use crate::scopes::Entity;

/// A predeclared type that takes arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Generic {
    Vector,
    Matrix,
    /// With the texel that it has by default.
    Texture(Texture),
    Buffer(BufferClass, bool),
    Wrapper(Wrapper),
    Stream(Topology),
    RayQuery,
    Pointer,
}

const GENERICS: [(&str, Generic); 15] = [
    ("vector", Generic::Vector),
    ("matrix", Generic::Matrix),
    ("StructuredBuffer", Generic::Buffer(BufferClass::Structured, false)),
    ("RWStructuredBuffer", Generic::Buffer(BufferClass::Structured, true)),
    ("AppendStructuredBuffer", Generic::Buffer(BufferClass::Append, true)),
    ("ConsumeStructuredBuffer", Generic::Buffer(BufferClass::Consume, true)),
    ("ConstantBuffer", Generic::Wrapper(Wrapper::ConstantBuffer)),
    ("TextureBuffer", Generic::Wrapper(Wrapper::TextureBuffer)),
    ("InputPatch", Generic::Wrapper(Wrapper::InputPatch)),
    ("OutputPatch", Generic::Wrapper(Wrapper::OutputPatch)),
    ("PointStream", Generic::Stream(Topology::Point)),
    ("LineStream", Generic::Stream(Topology::Line)),
    ("TriangleStream", Generic::Stream(Topology::Triangle)),
    ("RayQuery", Generic::RayQuery),
    ("vk::BufferPointer", Generic::Pointer),
];

const fn bytes(is_writable: bool) -> Kind {
    Kind::Buffer(Buffer { class: BufferClass::Bytes, is_writable, element: Ty::UINT, row_major: false })
}

const OBJECTS: [(&str, Kind); 10] = [
    ("SamplerState", Kind::Sampler { compares: false }),
    ("SamplerComparisonState", Kind::Sampler { compares: true }),
    ("ByteAddressBuffer", bytes(false)),
    ("RWByteAddressBuffer", bytes(true)),
    ("RaytracingAccelerationStructure", Kind::AccelerationStructure),
    ("sampler", Kind::Sampler { compares: false }),
    ("sampler1D", Kind::Sampler { compares: false }),
    ("sampler2D", Kind::Sampler { compares: false }),
    ("sampler3D", Kind::Sampler { compares: false }),
    ("samplerCUBE", Kind::Sampler { compares: false }),
];

/// Each image's name without `RW`, its dimensions, and whether it is arrayed and multisampled.
const TEXTURES: [(&str, Dim, bool, bool); 12] = [
    ("Texture1D", Dim::Dim1D, false, false),
    ("Texture1DArray", Dim::Dim1D, true, false),
    ("Texture2D", Dim::Dim2D, false, false),
    ("Texture2DArray", Dim::Dim2D, true, false),
    ("Texture2DMS", Dim::Dim2D, false, true),
    ("Texture2DMSArray", Dim::Dim2D, true, true),
    ("Texture3D", Dim::Dim3D, false, false),
    ("TextureCube", Dim::Cube, false, false),
    ("TextureCubeArray", Dim::Cube, true, false),
    ("Buffer", Dim::Buffer, false, false),
    ("SubpassInput", Dim::SubpassData, false, false),
    ("SubpassInputMS", Dim::SubpassData, false, true),
];

const FLOAT4: Numeric = Numeric { base: Base::Float, form: Form::Vector, rows: 1, columns: 4 };

/// Names to suggest for a misspelled type.
pub(crate) fn common_names() -> impl Iterator<Item = &'static str> {
    let numeric = "void bool int uint half float double int2 int3 int4 uint2 uint3 uint4 half2 half3 half4 float2 \
        float3 float4 float2x2 float3x3 float3x4 float4x3 float4x4 RWTexture2D RWTexture3D RWBuffer";
    let objects = OBJECTS.iter().map(|row| row.0).chain(GENERICS.iter().map(|row| row.0));
    numeric.split(' ').chain(objects).chain(TEXTURES.iter().map(|row| row.0))
}

fn numeric_named(name: &str) -> Option<Numeric> {
    let size = |digit: &u8| u32::from(digit - b'0');
    let (suffix, form, rows, columns) = match name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => (3, Form::Matrix, size(rows), size(columns)),
        [.., count @ b'1'..=b'4'] => (1, Form::Vector, 1, size(count)),
        _ => (0, Form::Scalar, 1, 1),
    };
    Some(Numeric { base: Base::named(&name[..name.len() - suffix])?, form, rows, columns })
}

fn texture_named(name: &str) -> Option<Texture> {
    let (is_writable, name) = name.strip_prefix("RW").map_or((false, name), |rest| (true, rest));
    let is_named = |known: &str| known == name || name.starts_with("texture") && known[1..] == name[1..];
    let &(_, dim, arrayed, multisampled) = TEXTURES.iter().find(|row| is_named(row.0))?;
    let exists = !is_writable || !matches!(dim, Dim::Cube | Dim::SubpassData);
    exists.then_some(Texture { dim, arrayed, multisampled, is_writable, texel: FLOAT4, format: None })
}

fn generic_name(generic: Generic) -> &'static str {
    GENERICS.iter().find(|row| row.1 == generic).map_or("", |row| row.0)
}

impl Front<'_> {
    /// The predeclared type with this name, which starts with `vk::` if it is in that namespace.
    pub(crate) fn type_named(&mut self, name: &str) -> Option<Entity> {
        let ty = if let Some(numeric) = numeric_named(name) {
            let base = if self.options.has_16bit_types { numeric.base.narrowed() } else { numeric.base };
            Some(numeric.with_base(base).ty()).filter(|_| self.options.has_16bit_types || base.size() != 2)?
        } else if let Some((_, kind)) = OBJECTS.iter().find(|row| row.0 == name) {
            self.ty(*kind)
        } else if name == "void" {
            Ty::VOID
        } else if name == "string" {
            Ty::STRING
        } else {
            let generic = GENERICS.iter().find(|row| row.0 == name).map(|row| row.1);
            return generic.or_else(|| texture_named(name).map(Generic::Texture)).map(Entity::Generic);
        };
        Some(Entity::Type(ty, None))
    }

    /// A predeclared type with its arguments. `modifiers` are those of the first.
    pub(crate) fn apply_generic(
        &mut self,
        generic: Generic,
        arguments: &[Argument],
        modifiers: Modifiers,
    ) -> Checked<Ty> {
        use Argument::{Number, Type};
        if arguments.contains(&Type(Ty::ERROR)) {
            return Err(Reported);
        }
        let kind = match (generic, arguments) {
            (Generic::Vector, []) => return Ok(FLOAT4.ty()),
            (Generic::Vector, &[Type(ty)]) => return Ok(self.component(ty)?.vector(4)),
            (Generic::Vector, &[Type(ty), Number(count)]) => return Ok(self.component(ty)?.vector(self.side(count)?)),
            (Generic::Matrix, []) => return Ok(Base::Float.matrix(4, 4)),
            (Generic::Matrix, &[Type(ty), Number(rows), Number(columns)]) => {
                return Ok(self.component(ty)?.matrix(self.side(rows)?, self.side(columns)?));
            }
            (Generic::Texture(texture), []) => Kind::Texture(texture),
            (Generic::Texture(texture), &[Type(ty)] | &[Type(ty), Number(_)]) => {
                let Some(texel) = self.types.numeric(ty).filter(|texel| texel.count() <= 4) else {
                    return self.fail(format!("a texel must be a scalar or a vector, not `{}`", self.show(ty)));
                };
                Kind::Texture(Texture { texel, ..texture })
            }
            (Generic::Buffer(class, is_writable), &[Type(element)]) => {
                self.require_layout(element, modifiers)?;
                let row_major =
                    self.types.numeric(element).is_some_and(Numeric::is_grid) && self.is_row_major(modifiers);
                Kind::Buffer(Buffer { class, is_writable, element, row_major })
            }
            (Generic::Wrapper(wrapper @ (Wrapper::ConstantBuffer | Wrapper::TextureBuffer)), &[Type(ty)]) => {
                self.require_layout(ty, modifiers)?;
                if self.types.record(ty).is_none() {
                    return self.fail(format!("`{}` takes a struct, not `{}`", generic_name(generic), self.show(ty)));
                }
                Kind::Wrapped(wrapper, ty)
            }
            (Generic::Wrapper(wrapper), &[Type(ty), Number(count @ 1..=32)]) => {
                Kind::Wrapped(wrapper, self.array_of(ty, Extent::Fixed(count as u32))?)
            }
            (Generic::Stream(topology), &[Type(ty)]) => Kind::Stream(topology, ty),
            (Generic::RayQuery, &[Number(flags), ..]) => Kind::RayQuery { flags: flags as u32 },
            (Generic::Pointer, &[Type(ty)]) => Kind::Pointer(ty, None),
            (Generic::Pointer, &[Type(ty), Number(align @ 1..=0x1000)]) if align.count_ones() == 1 => {
                Kind::Pointer(ty, Some(align as u32))
            }
            _ => return self.fail("these are not the template arguments that this type takes"),
        };
        Ok(self.ty(kind))
    }

    /// The arguments that a type was made from, to match a template's pattern against.
    pub(crate) fn arguments_of(&self, ty: Ty) -> Vec<Argument> {
        use Argument::{Number, Type};
        match self.types.kind(ty) {
            Kind::Numeric(Numeric { base, form: Form::Matrix, rows, columns }) => {
                vec![Type(base.ty()), Number(rows.into()), Number(columns.into())]
            }
            Kind::Numeric(Numeric { base, columns, .. }) => vec![Type(base.ty()), Number(columns.into())],
            Kind::Texture(texture) => vec![Type(texture.texel.ty())],
            Kind::Buffer(Buffer { element, .. }) | Kind::Stream(_, element) | Kind::Pointer(element, _) => {
                vec![Type(element)]
            }
            Kind::Array(element, Extent::Fixed(count)) => vec![Type(element), Number(count.into())],
            Kind::RayQuery { flags } => vec![Number(flags.into())],
            Kind::Record(id) => self.types[id].instance_of.as_ref().map_or(vec![Type(ty)], |(_, own)| own.to_vec()),
            _ => Vec::new(),
        }
    }

    fn component(&mut self, ty: Ty) -> Checked<Base> {
        match self.types.numeric(ty).filter(|numeric| numeric.form == Form::Scalar) {
            Some(numeric) => Ok(numeric.base),
            None => self.fail(format!("a component must be a scalar, not `{}`", self.show(ty))),
        }
    }

    fn side(&mut self, count: i64) -> Checked<u32> {
        match count {
            1..=4 => Ok(count as u32),
            _ => self.fail(format!("a vector or matrix has 1 to 4 components each way, not {count}")),
        }
    }

    /// A type as HLSL spells it.
    pub(crate) fn show(&self, ty: Ty) -> String {
        self.show_kind(self.types.kind(ty))
    }

    pub(super) fn show_kind(&self, kind: Kind) -> String {
        let applied = |generic, ty| format!("{}<{}>", generic_name(generic), self.show(ty));
        match kind {
            Kind::Error => "?".to_owned(),
            Kind::Void => "void".to_owned(),
            Kind::String => "string".to_owned(),
            Kind::Numeric(Numeric { base, form, rows, columns }) => match form {
                Form::Scalar => base.name().to_owned(),
                Form::Vector => format!("{}{columns}", base.name()),
                Form::Matrix => format!("{}{rows}x{columns}", base.name()),
            },
            Kind::Array(element, length) => {
                let inner = std::iter::successors(self.types.array(element), |(element, _)| self.types.array(*element));
                let lengths = [length].into_iter().chain(inner.map(|(_, length)| length));
                let dimension = |length: Extent| length.nominal().map_or("[]".to_owned(), |count| format!("[{count}]"));
                self.show(self.types.innermost(element)) + &lengths.map(dimension).collect::<String>()
            }
            Kind::Record(id) => {
                let name = self.types[id].name.map_or("struct", |name| self.text(name));
                let Some((_, arguments)) = &self.types[id].instance_of else { return name.to_owned() };
                format!("{name}<{}>", arguments.iter().map(|it| self.show_argument(*it)).collect::<Vec<_>>().join(", "))
            }
            Kind::Enum { name, .. } => name.map_or("enum", |name| self.text(name)).to_owned(),
            Kind::Texture(texture) => {
                let shape = (texture.dim, texture.arrayed, texture.multisampled);
                let name = TEXTURES.iter().find(|row| (row.1, row.2, row.3) == shape).map_or("", |row| row.0);
                format!("{}{name}<{}>", if texture.is_writable { "RW" } else { "" }, self.show(texture.texel.ty()))
            }
            Kind::Buffer(Buffer { class, is_writable, element, .. }) if class != BufferClass::Bytes => {
                applied(Generic::Buffer(class, is_writable), element)
            }
            Kind::Sampler { .. } | Kind::Buffer(_) | Kind::AccelerationStructure => {
                OBJECTS.iter().find(|row| row.1 == kind).map_or("", |row| row.0).to_owned()
            }
            Kind::RayQuery { flags } => format!("RayQuery<{flags}>"),
            Kind::Stream(topology, ty) => applied(Generic::Stream(topology), ty),
            Kind::Pointer(ty, _) => applied(Generic::Pointer, ty),
            Kind::Wrapped(wrapper, ty) => applied(Generic::Wrapper(wrapper), ty),
            Kind::Heap { .. } => "a descriptor heap".to_owned(),
            Kind::HeapElement { .. } => "an element of a descriptor heap".to_owned(),
        }
    }

    /// An instance among the arguments is cut short, since nested ones can double a name's length at each level.
    fn show_argument(&self, argument: Argument) -> String {
        match argument {
            Argument::Number(number) => number.to_string(),
            Argument::Type(ty) => match self.types.record(self.types.innermost(ty)).map(|id| &self.types[id]) {
                Some(record) if record.instance_of.is_some() => {
                    format!("{}<…>", record.name.map_or("", |name| self.text(name)))
                }
                _ => self.show(ty),
            },
        }
    }
}
