//! A handle to one instruction, and the questions that rules ask of it.

use std::fmt;

use scoria_spirv::{Class, ExtSet, Instruction, Op, OpInfo, Operands, StorageClass, decode_string};

use super::{Contains, Form, Function, Module, Record, Role, Shape};
use crate::fault::Check;
use crate::stages::Stages;

/// How many access chains and copies `trace` looks through.
const LONGEST_TRACE: usize = 256;

/// An instruction, or nothing. It prints as its result's friendly name.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub module: &'a Module<'a>,
    pub(super) record: &'a Record,
}

impl PartialEq for Node<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record, other.record)
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id() {
            0 => f.write_str("nothing"),
            id => f.write_str(&self.module.disassembler().id(id)),
        }
    }
}

/// The instruction and its operands. Operands count from 0, after the result type and the result.
impl<'a> Node<'a> {
    #[inline(always)]
    pub(crate) fn exists(self) -> bool {
        self.record.index != 0
    }

    /// Its place among the module's instructions, from 1.
    #[inline(always)]
    pub(crate) fn index(self) -> u32 {
        self.record.index
    }

    #[inline(always)]
    pub(crate) fn op(self) -> Op {
        self.record.op
    }

    #[inline(always)]
    pub(crate) fn role(self) -> Role {
        self.record.role
    }

    /// Its result, or 0.
    pub(crate) fn id(self) -> u32 {
        match self.op().info() {
            Some(info) if info.has_result => self.module.binary.words()[self.record.operands as usize - 1],
            _ => 0,
        }
    }

    #[inline(always)]
    pub(crate) fn words(self) -> &'a [u32] {
        &self.module.binary.words()[self.record.operands as usize..][..self.len()]
    }

    /// The number of words of operands.
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.record.operand_count.into()
    }

    #[inline(always)]
    pub(crate) fn optional_word(self, at: usize) -> Option<u32> {
        (at < self.len()).then(|| self.module.binary.words()[self.record.operands as usize + at])
    }

    /// The word at `at`, or 0.
    #[inline(always)]
    pub(crate) fn word(self, at: usize) -> u32 {
        self.optional_word(at).unwrap_or(0)
    }

    /// The definition of the id at `at`.
    #[inline(always)]
    pub(crate) fn arg(self, at: usize) -> Self {
        self.module.def(self.word(at))
    }

    #[inline]
    pub(crate) fn optional_arg(self, at: usize) -> Option<Self> {
        self.optional_word(at).map(|id| self.module.def(id))
    }

    /// The definitions of the ids from `first` on.
    #[inline(always)]
    pub(crate) fn args(self, first: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.words().get(first..).unwrap_or_default().iter().map(move |&id| self.module.def(id))
    }

    /// The definitions of all its ids. This walks the grammar, so it is for rare rules.
    pub(crate) fn id_operands(self) -> impl Iterator<Item = Self> {
        Operands::new(self.op(), self.words())
            .map_while(Result::ok)
            .filter(|it| it.is_id())
            .map(move |it| self.arg(it.start))
    }

    pub(crate) fn string(self, at: usize) -> String {
        decode_string(self.words().get(at..).unwrap_or_default())
    }

    /// The instruction that follows it in the module.
    pub(crate) fn next(self) -> Self {
        self.module.nodes(self.index() + 1..self.index() + 2).next().unwrap_or(self.module.nothing())
    }

    /// The instruction before it in the module.
    pub(crate) fn previous(self) -> Self {
        self.module.node(self.index().saturating_sub(1))
    }

    pub(crate) fn instruction(self) -> Instruction<'a> {
        let operands = self.record.operands as usize;
        let start = operands - self.op().info().map_or(0, OpInfo::result_words);
        let words = &self.module.binary.words()[start..operands + self.len()];
        Instruction { op: self.op(), words, offset: start.saturating_sub(1) }
    }

    /// Shows `rule` an `OpSpecConstantOp` as the instruction that it stands for.
    pub(crate) fn as_operation(self, rule: impl FnOnce(Node<'_>) -> Check) -> Check {
        let (op, operands, operand_count) =
            (Op(self.word(0) as u16), self.record.operands + 1, self.record.operand_count - 1);
        rule(Node {
            module: self.module,
            record: &Record { op, operands, operand_count, is_decorated: false, ..*self.record },
        })
    }

    /// The set and the number of an extended instruction.
    #[inline]
    pub(crate) fn extended(self) -> Option<(ExtSet, u32)> {
        if !matches!(self.op(), Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            return None;
        }
        let imports = &self.module.imports;
        let at = imports.binary_search_by_key(&self.word(0), |&(id, _)| id).ok()?;
        Some((imports[at].1, self.word(1)))
    }

    /// Whether it is an instruction of one of the sets of debug information.
    pub(crate) fn is_debug_info(self) -> bool {
        matches!(
            self.extended(),
            Some((ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo | ExtSet::LegacyDebugInfo, _))
        )
    }

    #[inline]
    pub(crate) fn is_variable(self) -> bool {
        matches!(self.op(), Op::Variable | Op::UntypedVariableKHR)
    }
}

/// Where it is.
impl<'a> Node<'a> {
    /// The index of its block, or 0.
    #[inline(always)]
    pub(crate) fn block_index(self) -> u32 {
        self.record.block
    }

    /// The function whose blocks it is in.
    #[inline]
    pub(crate) fn function(self) -> &'a Function {
        &self.module.functions[self.module.blocks[self.record.block as usize].function as usize]
    }

    /// No entry point outside `allowed` may reach this instruction, which does `what`.
    #[inline]
    pub(crate) fn only_in(self, allowed: Stages, vuid: &str, what: impl fmt::Display) -> Check {
        let stages = self.function().stages;
        require!(
            self,
            stages.within(allowed),
            vuid = vuid,
            "{what} is only for {allowed} shaders, but a {} entry point reaches it",
            stages.without(allowed)
        );
        Ok(())
    }
}

/// Types. Each of these may be asked of a type, or of a value about its type.
impl<'a> Node<'a> {
    /// The result type.
    #[inline(always)]
    pub(crate) fn ty(self) -> Self {
        self.module.node(self.record.ty)
    }

    #[inline(always)]
    pub(crate) fn is_type(self) -> bool {
        self.role() == Role::Type
    }

    /// A type itself, or a value's type.
    #[inline(always)]
    pub(crate) fn as_type(self) -> Self {
        if self.is_type() { self } else { self.ty() }
    }

    #[inline(always)]
    pub(crate) fn shape(self) -> Shape {
        self.record.shape
    }

    /// Whether the type is or holds any of `parts`. Pointers are not followed.
    #[inline(always)]
    pub(crate) fn contains(self, parts: Contains) -> bool {
        self.record.contains.intersects(parts)
    }

    #[inline(always)]
    pub(crate) fn is_void(self) -> bool {
        self.shape().form == Form::Void
    }

    #[inline(always)]
    pub(crate) fn is_pointer(self) -> bool {
        self.shape().form == Form::Pointer
    }

    #[inline]
    pub(crate) fn is_untyped_pointer(self) -> bool {
        self.as_type().op() == Op::TypeUntypedPointerKHR
    }

    /// What a typed pointer points to.
    #[inline(always)]
    pub(crate) fn pointee(self) -> Self {
        if self.is_pointer() { self.as_type().arg(1) } else { self.module.nothing() }
    }

    #[inline(always)]
    pub(crate) fn storage_class(self) -> Option<StorageClass> {
        self.is_pointer().then(|| StorageClass(self.as_type().word(0)))
    }

    /// The type of what a variable holds.
    #[inline]
    pub(crate) fn data_type(self) -> Self {
        if self.op() == Op::UntypedVariableKHR { self.arg(1) } else { self.pointee() }
    }

    #[inline]
    pub(crate) fn is_array(self) -> bool {
        matches!(self.as_type().op(), Op::TypeArray | Op::TypeRuntimeArray)
    }

    #[inline]
    pub(crate) fn is_struct(self) -> bool {
        self.as_type().op() == Op::TypeStruct
    }

    /// Whether it is itself an image, a sampler or another type that a descriptor stands behind.
    pub(crate) fn is_descriptor(self) -> bool {
        self.contains(Contains::DESCRIPTOR) && !self.is_array() && !self.is_struct()
    }

    /// The element of an array, the column of a matrix, or the component of a vector.
    #[inline]
    pub(crate) fn element(self) -> Self {
        self.as_type().arg(0)
    }

    /// The scalar type of a scalar, a vector or a matrix of any sort.
    #[inline]
    pub(crate) fn component(self) -> Self {
        match self.shape().form {
            Form::Vector | Form::CooperativeMatrix => self.element(),
            Form::Matrix => self.element().element(),
            _ => self.as_type(),
        }
    }

    /// The element type if this is an array, else the type itself.
    pub(crate) fn without_array(self) -> Self {
        if self.is_array() { self.element() } else { self.as_type() }
    }

    /// The innermost type that is no array.
    pub(crate) fn without_arrays(self) -> Self {
        let mut ty = self.as_type();
        while ty.is_array() {
            ty = ty.element();
        }
        ty
    }

    /// The number of parts of a composite, unless it is only known later.
    pub(crate) fn length(self) -> Option<u64> {
        let ty = self.as_type();
        match ty.op() {
            Op::TypeVector | Op::TypeMatrix => Some(ty.word(1).into()),
            Op::TypeArray | Op::TypeVectorIdEXT => ty.arg(1).constant(),
            Op::TypeStruct => Some(ty.len() as u64),
            _ => None,
        }
    }
}

/// Values.
impl Node<'_> {
    /// Whether it is a constant or a specialization constant.
    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.op().info().is_some_and(|info| info.class == Class::ConstantCreation)
    }

    pub(crate) fn is_spec_constant(self) -> bool {
        matches!(
            self.op(),
            Op::SpecConstantTrue
                | Op::SpecConstantFalse
                | Op::SpecConstant
                | Op::SpecConstantComposite
                | Op::SpecConstantCompositeReplicateEXT
                | Op::SpecConstantDataKHR
                | Op::SpecConstantOp
        )
    }

    /// The bits of an integer constant that cannot be specialized.
    #[inline]
    pub(crate) fn constant(self) -> Option<u64> {
        match self.op() {
            _ if !self.is(crate::want::INT) => None,
            Op::Constant => Some(self.literal()),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn constant_u32(self) -> Option<u32> {
        self.constant().and_then(|bits| bits.try_into().ok())
    }

    /// The literal of an `OpConstant` or an `OpSpecConstant`.
    #[inline]
    pub(crate) fn literal(self) -> u64 {
        u64::from(self.word(1)) << 32 | u64::from(self.word(0))
    }

    /// Whether `literal` is below zero.
    #[inline]
    pub(crate) fn is_negative(self) -> bool {
        self.shape().scalar == super::Scalar::Signed && self.words().last().is_some_and(|word| word >> 31 != 0)
    }

    /// The pointer that an access chain or a copy was made from.
    #[inline]
    pub(crate) fn base(self) -> Option<Self> {
        match self.op() {
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::CopyObject => Some(self.arg(0)),
            Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR => Some(self.arg(1)),
            _ => None,
        }
    }

    /// A pointer, its `base`, and so on.
    pub(crate) fn trace(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |pointer| pointer.base()).take(LONGEST_TRACE)
    }

    /// What a pointer was first made from: most often a variable.
    pub(crate) fn origin(self) -> Self {
        self.trace().last().unwrap_or(self)
    }
}
