//! HLSL's types. They tell apart much that lowering does not, such as `float`, `float1` and `half`, so each has a
//! lowered type beside it.

mod names;
mod numeric;
mod objects;
mod records;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use scoria_lower::{Contents, Extent, Type};
use scoria_source::Symbol;

pub(crate) use self::names::{Generic, common_names};
pub(crate) use self::numeric::{Base, Form, Numeric};
pub(crate) use self::objects::{Buffer, BufferClass, Texture, Topology, Wrapper};
pub(crate) use self::records::{Bits, Field, Record, RecordId};
use crate::front::{Checked, Front};
use crate::scopes::ScopeId;

/// A type. Scalars, vectors and matrices are spelled out in the id itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

impl Ty {
    /// The type of something already reported.
    pub(crate) const ERROR: Self = Self(0);
    pub(crate) const VOID: Self = Self(1);
    pub(crate) const STRING: Self = Self(2);
    pub(crate) const BOOL: Self = Base::Bool.ty();
    pub(crate) const INT: Self = Base::Int.ty();
    pub(crate) const UINT: Self = Base::Uint.ty();
    pub(crate) const FLOAT: Self = Base::Float.ty();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Error,
    Void,
    String,
    Numeric(Numeric),
    Array(Ty, Extent),
    Record(RecordId),
    Enum {
        name: Option<Symbol>,
        scope: ScopeId,
        base: Base,
    },
    Sampler {
        compares: bool,
    },
    Texture(Texture),
    Buffer(Buffer),
    AccelerationStructure,
    RayQuery {
        flags: u32,
    },
    Stream(Topology, Ty),
    /// `vk::BufferPointer`, with its alignment if it gives one.
    Pointer(Ty, Option<u32>),
    /// A type that only says where a value of another comes from. No expression has it.
    Wrapped(Wrapper, Ty),
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap {
        of_samplers: bool,
    },
    /// An element of a heap, which is its index until it is converted to a resource.
    HeapElement {
        of_samplers: bool,
    },
}

/// An argument of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    Type(Ty),
    Number(i64),
}

#[derive(Default)]
pub(crate) struct TypeTable {
    kinds: Vec<(Kind, Type)>,
    interned: FxHashMap<Kind, Ty>,
    records: Vec<Record>,
    /// The block that holds the contents of each buffer type.
    blocks: FxHashMap<Buffer, Type>,
    counter_block: Option<Type>,
    /// The structs that instructions with two results give.
    pairs: FxHashMap<[Ty; 2], Type>,
}

impl Index<RecordId> for TypeTable {
    type Output = Record;
    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl IndexMut<RecordId> for TypeTable {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }
}

impl TypeTable {
    #[inline]
    pub(crate) fn kind(&self, ty: Ty) -> Kind {
        match ty {
            Ty(Numeric::LIMIT..) => self.kinds[(ty.0 - Numeric::LIMIT) as usize].0,
            Ty::VOID => Kind::Void,
            Ty::STRING => Kind::String,
            _ => Numeric::decode(ty).map_or(Kind::Error, Kind::Numeric),
        }
    }

    #[inline]
    pub(crate) fn lowered(&self, ty: Ty) -> Type {
        match ty {
            Ty(Numeric::LIMIT..) => self.kinds[(ty.0 - Numeric::LIMIT) as usize].1,
            Ty::VOID => Type::VOID,
            Ty::STRING => Type::STRING,
            _ => Numeric::decode(ty).map_or(Type::ERROR, Numeric::lowered),
        }
    }

    /// The shape of a scalar, vector or matrix. An enum counts as its integer.
    #[inline]
    pub(crate) fn numeric(&self, ty: Ty) -> Option<Numeric> {
        Numeric::decode(ty).or_else(|| match self.kind(ty) {
            Kind::Enum { base, .. } => Numeric::decode(base.ty()),
            _ => None,
        })
    }

    pub(crate) fn base(&self, ty: Ty) -> Option<Base> {
        self.numeric(ty).map(|numeric| numeric.base)
    }

    pub(crate) fn record(&self, ty: Ty) -> Option<RecordId> {
        if let Kind::Record(id) = self.kind(ty) { Some(id) } else { None }
    }

    pub(crate) fn array(&self, ty: Ty) -> Option<(Ty, Extent)> {
        if let Kind::Array(element, length) = self.kind(ty) { Some((element, length)) } else { None }
    }

    /// The type under all of its array dimensions.
    pub(crate) fn innermost(&self, mut ty: Ty) -> Ty {
        while let Some((element, _)) = self.array(ty) {
            ty = element;
        }
        ty
    }

    /// The scope that `::` after this type looks in.
    pub(crate) fn scope(&self, ty: Ty) -> Option<ScopeId> {
        match self.kind(ty) {
            Kind::Record(id) => Some(self[id].scope),
            Kind::Enum { scope, .. } => Some(scope),
            _ => None,
        }
    }

    /// Whether a global of this type is a descriptor.
    pub(crate) fn is_resource(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Sampler { .. } | Kind::Texture(_) | Kind::Buffer(_) | Kind::AccelerationStructure)
    }

    fn add(&mut self, kind: Kind, lowered: Type) -> Ty {
        let ty = Ty(Numeric::LIMIT + self.kinds.len() as u32);
        self.kinds.push((kind, lowered));
        self.interned.insert(kind, ty);
        ty
    }
}

impl Front<'_> {
    /// The type of a kind that its id cannot spell.
    pub(crate) fn ty(&mut self, kind: Kind) -> Ty {
        if let Some(known) = self.types.interned.get(&kind) {
            return *known;
        }
        let lowered = self.lower_kind(kind);
        self.types.add(kind, lowered)
    }

    pub(crate) fn array_of(&mut self, element: Ty, length: Extent) -> Checked<Ty> {
        match self.types.kind(element) {
            Kind::Error => Ok(element),
            Kind::Void => self.fail("there are no arrays of `void`"),
            Kind::Array(_, Extent::Unsized) => self.fail("only the first dimension of an array may lack a size"),
            _ => {
                self.require_complete(element)?;
                let array = self.ty(Kind::Array(element, length));
                self.within_limits(self.types.lowered(array)).map(|()| array)
            }
        }
    }

    fn within_limits(&mut self, ty: Type) -> Checked<()> {
        self.program.types.summary(ty).check_limits().map_err(|message| self.stop(self.here, message))
    }

    /// The array dimensions of `ty` around another innermost type.
    pub(crate) fn with_innermost(&mut self, ty: Ty, innermost: Ty) -> Ty {
        let Some((element, length)) = self.types.array(ty) else { return innermost };
        let element = self.with_innermost(element, innermost);
        self.ty(Kind::Array(element, length))
    }

    /// The type that expressions have for something declared as `ty`, and the wrapper that it was in.
    pub(crate) fn unwrapped(&mut self, ty: Ty) -> (Ty, Option<Wrapper>) {
        match self.types.kind(self.types.innermost(ty)) {
            Kind::Wrapped(wrapper, inner) => (self.with_innermost(ty, inner), Some(wrapper)),
            _ => (ty, None),
        }
    }

    /// Whether a value of this type has a resource or a ray query in it.
    pub(crate) fn holds_handles(&self, ty: Ty) -> bool {
        self.program.types.holds(self.types.lowered(ty), Contents::OPAQUE | Contents::BUFFER_POINTER)
    }

    /// How many scalars make a value of `ty`, if nothing else is in it.
    pub(crate) fn lowered_scalars(&self, ty: Ty) -> Option<u32> {
        self.program.types.summary(self.types.lowered(ty)).components
    }
}
