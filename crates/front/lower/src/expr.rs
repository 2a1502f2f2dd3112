//! Typed expressions.

use scoria_source::{Span, Symbol};
use scoria_spirv::{GlslStd450, Op};

use crate::{Access, BinaryOp, FunctionId, List, Type, UnaryOp, VariableId};

id_type!(ExprId);

/// When an expression's value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constness {
    Constant,
    /// A constant of the module that cannot be folded, most often since it can be specialized.
    Specialized,
    Runtime,
}

/// An operation is as precise as its most precise operand. Literals have no precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    #[default]
    None,
    Relaxed,
    Full,
}

flag_set! {
    /// Facts about an expression. All but `PRECISE` pass from operands to their operation.
    pub Traits(u8) {
        /// It may write to memory.
        EFFECTS = 0,
        /// It must not be evaluated unless the source says so.
        GUARDED = 1,
        NON_UNIFORM = 2,
        /// It must not be fused with or reordered among its neighbours.
        PRECISE = 3,
        /// It holds the length of a cooperative matrix, which code computes although it is a constant.
        MEASURED = 4,
    }
}

/// A choice of one to four components of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    lanes: [u8; 4],
    count: u8,
}

impl Swizzle {
    pub fn new(chosen: impl IntoIterator<Item = u8>) -> Self {
        let mut swizzle = Self { lanes: [0; 4], count: 0 };
        for (slot, lane) in swizzle.lanes.iter_mut().zip(chosen) {
            *slot = lane;
            swizzle.count += 1;
        }
        swizzle
    }

    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }

    pub fn repeats(&self) -> bool {
        self.lanes().iter().enumerate().any(|(at, lane)| self.lanes[..at].contains(lane))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// Something already reported.
    Error,
    /// A folded value: see [`Program::scalars`](crate::Program::scalars).
    Constant,
    /// The zero of any type.
    Zero,
    /// Something that can only be written. Lowering reports it if its value is wanted.
    Unreadable,
    Variable(VariableId),
    /// A member, or an element whose index is known.
    Part(ExprId, u32),
    Index(ExprId, ExprId),
    Swizzle(ExprId, Swizzle),
    /// The block that a reference or a buffer pointer points to.
    Dereference(ExprId),
    /// The length of a run-time array, as an unsigned integer.
    RuntimeLength(ExprId),
    Unary(UnaryOp, ExprId),
    /// The operands have one type, but for shifts, products of linear algebra, and a scalar beside
    /// something wider.
    Binary(BinaryOp, ExprId, ExprId),
    /// The condition, then two arms of which one is evaluated.
    Conditional(ExprId, ExprId, ExprId),
    /// Changes the type of each component. To the operand's own type, it only makes a place a value.
    Convert(ExprId),
    /// Converts to a small float, giving its largest value for what is too large.
    Saturate(ExprId),
    /// Makes a struct or array from its parts, or a vector or matrix from its operands' components,
    /// which have its own scalar type. One scalar fills a vector or a matrix's diagonal, and one
    /// matrix is cropped, or padded from the identity.
    Construct(List<ExprId>),
    /// The operand's value, marked as differing among invocations.
    NonUniform(ExprId),
    Assign(ExprId, ExprId),
    /// An assignment whose value reads the target as [`ExprKind::Current`].
    Update {
        target: ExprId,
        value: ExprId,
        yields_old: bool,
    },
    /// What the target of the innermost update or output argument holds.
    Current,
    Sequence(ExprId, ExprId),
    /// Evaluated where it first appears, which must come before its other appearances on every path.
    Shared(ExprId),
    /// The argument of an output parameter is an [`ExprKind::Output`], or an [`ExprKind::Address`] if the
    /// callee is to work on the place itself.
    Call(FunctionId, List<ExprId>),
    /// An argument that is written back. `copy_in` reads the target as [`ExprKind::Current`], and
    /// `copy_out` so reads the parameter.
    Output {
        target: ExprId,
        copy_in: Option<ExprId>,
        copy_out: ExprId,
    },
    Standard(GlslStd450, List<ExprId>),
    /// Any instruction, even one that ends the invocation. Its operands are values, or the kinds that follow.
    Instruction(Op, List<ExprId>),
    Literal(u32),
    /// A string among an instruction's own words.
    LiteralString(Symbol),
    /// An `OpString`.
    String(Symbol),
    /// An extended instruction set, by name.
    Import(Symbol),
    /// The id of this node's type.
    TypeId,
    Function(FunctionId),
    /// A pointer to a place.
    Address(ExprId),
    /// A pointer to a texel, from the image's place, a coordinate and a sample.
    TexelAddress(ExprId, ExprId, ExprId),
    /// The memory operands for an access through the last [`ExprKind::Address`].
    MemoryOperands {
        writes: bool,
    },
    /// Image operands (a literal mask, then its values), and those that the memory model adds.
    TexelOperands {
        access: Access,
        writes: bool,
        operands: List<ExprId>,
    },
    /// The widest scope that the module's memory model always allows.
    DeviceScope,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    pub constness: Constness,
    pub precision: Precision,
    pub traits: Traits,
    /// How deep lowering must recurse.
    pub depth: u16,
    /// Where its scalars start: a constant's value, or a specialized expression's default.
    pub(crate) value: Option<u32>,
}
