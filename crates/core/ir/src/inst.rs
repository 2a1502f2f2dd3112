//! Instructions, their operands and their decorations.

use std::hash::Hasher;
use std::ops::{BitAnd, BitOr, BitOrAssign, Range};

use rustc_hash::FxHasher;
use scoria_spirv::{Decoration, Op};
use smallvec::SmallVec;

use crate::{ExtSet, Function, Id, Location, Name, Type, Value};

/// An instruction that only its author understands, as `GL_EXT_spirv_intrinsics` makes them. Its first
/// operand is the real opcode, and it has a result unless its type is void. No pass looks inside.
pub const OPAQUE: Op = Op(u16::MAX);

/// One instruction. Three opcodes mean a little more than in SPIR-V:
///
/// - `Phi`, with no operands, is a parameter of a region or loop, or a result of a node.
/// - `Constant` and `SpecConstant` hold any scalar, Booleans too, as two literals: low word, high word.
///
/// An instruction without a result has the type [`Type::VOID`].
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: OperandList,
    pub location: Option<Location>,
}

const _: () = assert!(size_of::<Inst>() == 20 && size_of::<Operand>() == 8);

/// An operand that says what it is, so that no pass needs the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    /// One word: a number, an enumerant, a mask, or a piece of a literal string.
    Literal(u32),
    Type(Type),
    Function(Function),
    /// An `OpString` in an instruction; a literal string in a decoration.
    String(Name),
    Set(ExtSet),
}

impl Operand {
    #[inline]
    pub fn value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn function(self) -> Option<Function> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    #[inline]
    pub fn literal(self) -> Option<u32> {
        if let Self::Literal(word) = self { Some(word) } else { None }
    }
}

macro_rules! operand_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        }
    )*};
}

operand_from!(Value => Value, u32 => Literal, Type => Type, Function => Function, Name => String, ExtSet => Set);

/// Operands under construction.
pub type Operands = SmallVec<[Operand; 8]>;

/// The hash of an instruction, small enough to keep beside it in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstHash(u32);

impl InstHash {
    #[inline]
    pub fn new(op: Op, ty: Type, operands: &[Operand]) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write_u64((ty.index() as u64) << 16 | u64::from(op.0));
        for &operand in operands {
            hasher.write_usize(match operand {
                Operand::Value(value) => value.index(),
                // An index is its id less one, so every arm is the same code.
                Operand::Literal(word) => (word as usize).wrapping_sub(1),
                Operand::Type(ty) => ty.index(),
                Operand::Function(function) => function.index(),
                Operand::String(text) => text.index(),
                Operand::Set(set) => set.index(),
            });
        }
        Self(hasher.finish() as u32)
    }

    /// A table wants varied bits at both ends of a hash.
    #[inline]
    pub fn wide(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

/// A run of operands in the module's pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OperandList {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl OperandList {
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// The common decorations of a value, and facts about where it lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const RELAXED_PRECISION: Self = Self(1);
    pub const NO_CONTRACTION: Self = Self(1 << 1);
    pub const NON_UNIFORM: Self = Self(1 << 2);
    /// Has decorations beyond the three above. The module maintains this flag and those below.
    pub const DECORATED: Self = Self(1 << 3);
    pub const NAMED: Self = Self(1 << 4);
    /// Is defined outside any function.
    pub const GLOBAL: Self = Self(1 << 5);
    /// Is a constant whose value is known: no specialization can change it.
    pub const CONSTANT: Self = Self(1 << 6);

    /// The decorations that are held as flags.
    pub const DECORATIONS: [(Self, Decoration); 3] = [
        (Self::RELAXED_PRECISION, Decoration::RelaxedPrecision),
        (Self::NO_CONTRACTION, Decoration::NoContraction),
        (Self::NON_UNIFORM, Decoration::NonUniform),
    ];

    /// Whether any flag of `other` is set.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Only the flags that stand for decorations.
    #[inline]
    pub fn decorations(self) -> Self {
        self & (Self::RELAXED_PRECISION | Self::NO_CONTRACTION | Self::NON_UNIFORM)
    }

    #[inline]
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// A decoration with its operands. The writer picks `OpDecorate`, `OpDecorateId` or `OpDecorateString`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decor {
    pub kind: Decoration,
    pub operands: SmallVec<[Operand; 2]>,
}

impl Decor {
    /// A decoration with one literal: `Binding 3`.
    pub fn with(kind: Decoration, literal: u32) -> Self {
        Self { kind, operands: SmallVec::from_slice(&[Operand::Literal(literal)]) }
    }

    /// The first operand, where it is a literal.
    pub fn literal(&self) -> Option<u32> {
        self.operands.first()?.literal()
    }

    /// The first decoration of a kind in a list.
    pub fn find(list: &[Self], kind: Decoration) -> Option<&Self> {
        list.iter().find(|decor| decor.kind == kind)
    }
}

impl From<Decoration> for Decor {
    fn from(kind: Decoration) -> Self {
        Self { kind, operands: SmallVec::new() }
    }
}
