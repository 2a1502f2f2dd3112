//! The vocabulary of the function tables: generic signatures, and what a call turns into.
//!
//! A row stands for every overload that one choice of scalar type and one choice of shape give. The
//! shape is taken from the first argument of free size; the scalar type is tried from the row's set.

use scoria_lower::Scalar::{self, *};
use scoria_lower::{BinaryOp, ByClass, Scalars};
use scoria_spirv::{ExtSet, GlslStd450, Op};

use super::texture::Lookup;
use crate::language::{ALWAYS, Needs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Void,
    /// The row's scalar type.
    Own,
    Fixed(Scalar),
    /// An integer of this width, with the sign of the row's scalar type.
    Resized(u8),
    /// An integer as wide as the row's scalar type, signed or not.
    Signed(bool),
    AccelerationStructure,
    RayQuery,
    HitObject,
    HitObjectNv,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    /// The row's shape.
    Free,
    Fixed(u8),
    /// Columns and rows.
    Matrix(u8, u8),
    /// The size of a vector, and how many of them.
    Array(u8, u8),
    Transposed,
    /// Any vector: a second free shape.
    Second,
    /// The matrix that the two free vectors span.
    Outer,
}

/// How an argument becomes an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Value,
    /// A scalar that is repeated to fill the row's shape.
    Widened,
    Constant,
    /// A constant boolean that becomes an integer.
    Flag,
    /// A place that receives a result.
    Out,
    Pointer,
    /// The location of a ray payload, of callable data, or of a hit object's attributes.
    Payload,
    Callable,
    Attributes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Form {
    pub(super) element: Element,
    pub(super) size: Size,
    pub(super) pass: Pass,
}

/// An operand: an argument, or something that the source does not spell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Argument(Form),
    Constant(u16),
    Literal(u16),
    DeviceScope,
}

const fn form(element: Element, size: Size) -> Slot {
    Slot::Argument(Form { element, size, pass: Pass::Value })
}

impl Slot {
    pub(super) const fn passed(self, pass: Pass) -> Self {
        match self {
            Self::Argument(form) => Self::Argument(Form { pass, ..form }),
            _ => self,
        }
    }
}

pub(super) const fn own(size: u8) -> Slot {
    form(Element::Own, Size::Fixed(size))
}

pub(super) const fn free(scalar: Scalar) -> Slot {
    form(Element::Fixed(scalar), Size::Free)
}

pub(super) const fn fixed(scalar: Scalar, size: u8) -> Slot {
    form(Element::Fixed(scalar), Size::Fixed(size))
}

pub(super) const fn resized(bits: u8, size: u8) -> Slot {
    form(Element::Resized(bits), Size::Fixed(size))
}

pub(super) const fn with_sign(signed: bool, size: Size) -> Slot {
    form(Element::Signed(signed), size)
}

pub(super) const fn floats(size: u8, count: u8) -> Slot {
    form(Element::Fixed(F32), Size::Array(size, count))
}

pub(super) const fn out(slot: Slot) -> Slot {
    slot.passed(Pass::Out)
}

pub(super) const fn pointer(slot: Slot) -> Slot {
    slot.passed(Pass::Pointer)
}

pub(super) const fn constant(slot: Slot) -> Slot {
    slot.passed(Pass::Constant)
}

/// The row's type, its scalar, and that scalar widened.
pub(super) const T: Slot = form(Element::Own, Size::Free);
pub(super) const S: Slot = own(1);
pub(super) const W: Slot = S.passed(Pass::Widened);
pub(super) const TRANSPOSED: Slot = form(Element::Own, Size::Transposed);
pub(super) const SECOND: Slot = form(Element::Own, Size::Second);
pub(super) const OUTER: Slot = form(Element::Own, Size::Outer);
pub(super) const VOID: Slot = form(Element::Void, Size::Fixed(1));
pub(super) const BOOL: Slot = fixed(Bool, 1);
pub(super) const INT: Slot = fixed(I32, 1);
pub(super) const UINT: Slot = fixed(U32, 1);
pub(super) const FLOAT: Slot = fixed(F32, 1);
pub(super) const VEC2: Slot = fixed(F32, 2);
pub(super) const VEC3: Slot = fixed(F32, 3);
pub(super) const VEC4: Slot = fixed(F32, 4);
pub(super) const UVEC2: Slot = fixed(U32, 2);
pub(super) const UVEC4: Slot = fixed(U32, 4);
pub(super) const MAT4X3: Slot = form(Element::Fixed(F32), Size::Matrix(4, 3));
pub(super) const STRUCTURE: Slot = form(Element::AccelerationStructure, Size::Fixed(1));
pub(super) const QUERY: Slot = pointer(form(Element::RayQuery, Size::Fixed(1)));
pub(super) const HIT: Slot = pointer(form(Element::HitObject, Size::Fixed(1)));
pub(super) const HIT_NV: Slot = pointer(form(Element::HitObjectNv, Size::Fixed(1)));

pub(super) const SHORT_FLOATS: Scalars = Scalars::of(&[F16, F32]);
pub(super) const FLOATS: Scalars = Scalars::of(&[F16, F32, F64]);
pub(super) const SIGNED: Scalars = Scalars::of(&[I8, I16, I32, I64]);
pub(super) const UNSIGNED: Scalars = Scalars::of(&[U8, U16, U32, U64]);
pub(super) const WORDS: Scalars = Scalars::of(&[I32, U32]);
pub(super) const BOOLS: Scalars = Scalars::of(&[Bool]);
pub(super) const INTEGERS: Scalars = SIGNED.with(UNSIGNED);
pub(super) const NUMBERS: Scalars = FLOATS.with(INTEGERS);
pub(super) const ANY: Scalars = NUMBERS.with(BOOLS);

scoria_lower::flag_set! {
    /// The shapes that a row's free size can take.
    pub(super) Shapes(u8) {
        SCALAR = 0,
        VECTOR = 1,
        SQUARE = 2,
        OBLONG = 3,
    }
}

/// What a call turns into.
#[derive(Clone, Copy)]
pub(super) enum Lowering {
    /// An instruction. If it has an output argument, that receives its result.
    Instruction(ByClass<Op>),
    Standard(ByClass<GlslStd450>),
    Extended(ExtSet, ByClass<u8>),
    Operator(BinaryOp),
    /// An instruction that needs the right extension for each size of scalar.
    Subgroup(ByClass<Op>),
    Atomic(ByClass<Op>),
    /// An instruction that returns a pair: the result and the output, or else two outputs.
    Pair(ByClass<Op>),
    StandardPair(GlslStd450),
    Special(Special),
    /// The row has no signature: code checks the arguments.
    Custom(Custom),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Special {
    Not,
    Select,
    Dot,
    /// An instruction that Vulkan has for 32-bit integers only.
    Bits(Op, Op),
    FindBit(GlslStd450, GlslStd450),
    Derivative(Op),
    Interpolate(GlslStd450),
    Barrier,
    /// A barrier whose last arguments are a scope and two halves of its semantics.
    ScopedBarrier(Op),
    Interlock(Op),
    /// A vector of bits that the source sees as a `uint64_t`.
    Ballot,
    EmitMeshTasks,
    /// An instruction that takes the last argument before the two that precede it.
    Hinted(Op),
    /// The dot product of a signed and an unsigned vector, in either order.
    MixedDot(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Custom {
    Texture(Lookup),
    Query(Op),
    /// With whether it takes a level.
    ImageAccess(Op, bool),
    ImageAtomic(Op, Op, Op),
    Counter(Op),
    Attachment(Op),
    Fragment(Op),
    Printf,
    Cooperative(Op),
    Tensor(Op),
    Saturate,
    ImageProcessing(Op),
}

const MOST_SLOTS: usize = 15;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) result: Slot,
    slots: [Slot; MOST_SLOTS],
    count: u8,
    pub(super) shapes: Shapes,
    pub(super) scalars: Scalars,
    pub(super) lowering: Lowering,
    pub(super) needs: Needs,
}

pub(super) const fn row(result: Slot, given: &[Slot], lowering: Lowering) -> Row {
    let mut slots = [VOID; MOST_SLOTS];
    slots.split_at_mut(given.len()).0.copy_from_slice(given);
    let (shapes, scalars) = (Shapes::SCALAR.with(Shapes::VECTOR), Scalars::of(&[F32]));
    Row { result, slots, count: given.len() as u8, shapes, scalars, lowering, needs: ALWAYS }
}

/// A row that is one instruction whatever its scalar type.
pub(super) const fn op(result: Slot, slots: &[Slot], op: Op) -> Row {
    row(result, slots, Lowering::Instruction(ByClass::all(op)))
}

pub(super) const fn std(result: Slot, slots: &[Slot], instruction: GlslStd450) -> Row {
    row(result, slots, Lowering::Standard(ByClass::all(instruction)))
}

pub(super) const fn special(result: Slot, slots: &[Slot], special: Special) -> Row {
    row(result, slots, Lowering::Special(special))
}

pub(super) const fn custom(custom: Custom) -> Row {
    row(VOID, &[], Lowering::Custom(custom))
}

impl Row {
    pub(super) const fn of(self, scalars: Scalars) -> Self {
        Self { scalars, ..self }
    }

    pub(super) const fn just(self, scalar: Scalar) -> Self {
        self.of(Scalars::of(&[scalar]))
    }

    pub(super) const fn shaped(self, shapes: Shapes) -> Self {
        Self { shapes, ..self }
    }

    pub(super) const fn lowered(self, lowering: Lowering) -> Self {
        Self { lowering, ..self }
    }

    pub(super) const fn vectors(self) -> Self {
        self.shaped(Shapes::VECTOR)
    }

    pub(super) const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    /// Takes the needs of its group unless it has its own.
    pub(super) const fn in_group(self, needs: Needs) -> Self {
        if self.needs.is_always() { self.needs(needs) } else { self }
    }

    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots[..self.count.into()]
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = Form> + Clone {
        self.slots().iter().filter_map(|slot| if let Slot::Argument(form) = slot { Some(*form) } else { None })
    }
}

/// Defines `find` and `NAMES` for groups of rows, each group with what its rows need.
macro_rules! table {
    ($row:ty: $($needs:expr => { $($($name:literal)|+ => [$($item:expr),+ $(,)?];)* })*) => {
        pub(super) const NAMES: &str = concat!($($($($name, " ",)+)*)*);

        pub(super) fn find(name: &str) -> Option<&'static [$row]> {
            match name {
                $($($($name)|+ => Some(&const {
                    let needs = $needs;
                    [$($item.in_group(needs)),+]
                }),)*)*
                _ => None,
            }
        }
    };
}
