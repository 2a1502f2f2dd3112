//! Reaches into buffers by offset, where a target has no declaration with their layout.
//!
//! Each load and store is taken apart into scalars and vectors, and a long array into a loop.

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Decor, Flags, Member, Module, Operands, StructData, Type, TypeKind, Value, Values};
use scoria_spirv::{Class, Decoration, Op, StorageClass};

use super::{Chain, Formula, Rewrite, rewrite};

/// How raw memory is named afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// [`BYTE_POINTER`] makes a pointer to a scalar or a vector, and an `ArrayLength` of the buffer gives its bytes.
    Bytes,
    /// The same, but a scalar keeps its type, and so does a vector that is aligned to its size. Others are taken apart.
    Typed,
    /// The variable becomes a block with one array: of words if it can be written, and else of vectors of four.
    Words,
}

/// Takes a pointer to a buffer and an offset in bytes.
pub const BYTE_POINTER: Op = Op::UntypedAccessChainKHR;

/// The longest array whose elements are moved one by one.
const MOST_UNROLLED: u32 = 8;

/// An access that cannot be made, and why.
pub type Refusal = (Value, &'static str);

pub fn address_raw(module: &mut Module, variables: &FxHashSet<Value>, addressing: Addressing) -> Result<(), Refusal> {
    if variables.is_empty() {
        return Ok(());
    }
    let mut outcome = Ok(());
    rewrite(module, &mut |builder, inst| {
        let op = builder[inst].op;
        let is_atomic = op.info().is_some_and(|info| info.class == Class::Atomic);
        let pointer =
            builder.arg(inst, 0).filter(|_| is_atomic || matches!(op, Op::Load | Op::Store | Op::ArrayLength));
        let Some(mut chain) = pointer.map(|it| Chain::of(builder, it)).filter(|it| variables.contains(&it.root)) else {
            return Rewrite::Keep;
        };
        chain.is_non_uniform |= builder[inst].flags.has(Flags::NON_UNIFORM);
        let is_uniform = is_uniform_buffer(builder, chain.root);
        let mut access = Access { builder, addressing, is_uniform, buffer: chain.root };
        access.replace(inst, &chain).unwrap_or_else(|reason| {
            outcome = outcome.and(Err((inst, reason)));
            Rewrite::Keep
        })
    });
    if addressing == Addressing::Words {
        let in_order: Vec<Value> = module.globals.iter().copied().filter(|it| variables.contains(it)).collect();
        in_order.into_iter().for_each(|variable| declare_words(module, variable));
    }
    outcome
}

/// Whether a variable is a block that cannot be written: a uniform buffer or push constants.
pub fn is_uniform_buffer(module: &Module, variable: Value) -> bool {
    let TypeKind::Pointer { class, pointee, .. } = module[module[variable].ty] else { return false };
    let is_storage =
        Decor::find(module.type_decorations(module.strip_arrays(pointee)), Decoration::BufferBlock).is_some();
    class == StorageClass::PushConstant || class == StorageClass::Uniform && !is_storage
}

/// Something in a buffer, and how its parts lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub ty: Type,
    /// Its offset is the sum of these.
    pub fixed: u32,
    pub varying: Option<Value>,
    /// The strides that `varying` is a sum of multiples of, with their bits joined.
    strides: u32,
    /// For a matrix or an array of them.
    matrix_stride: u32,
    is_row_major: bool,
    /// For a column of a row-major matrix.
    lane_stride: Option<u32>,
}

pub(super) enum Index {
    Fixed(u32),
    Varying(Value),
}

impl Located {
    pub(super) fn whole(ty: Type) -> Self {
        Self { ty, fixed: 0, varying: None, strides: 0, matrix_stride: 0, is_row_major: false, lane_stride: None }
    }

    fn member(self, member: &Member) -> Self {
        let number = |kind: Decoration| member.decoration(kind).and_then(Decor::literal).unwrap_or(0);
        Self {
            ty: member.ty,
            fixed: self.fixed.wrapping_add(number(Decoration::Offset)),
            matrix_stride: number(Decoration::MatrixStride),
            is_row_major: member.decoration(Decoration::RowMajor).is_some(),
            ..self
        }
    }

    /// Its first part, and the distance to the next.
    fn first_part(self, module: &Module) -> (Self, u32) {
        let part = Self { ty: module.part_type(self.ty, 0).unwrap_or(self.ty), lane_stride: None, ..self };
        let scalar_size = module.lanes(part.ty).map_or(0, |(scalar, _)| scalar.width() / 8);
        match module[self.ty] {
            TypeKind::Array { stride, .. } | TypeKind::RuntimeArray { stride, .. } => (part, stride.unwrap_or(0)),
            TypeKind::Matrix { .. } if self.is_row_major => {
                (Self { lane_stride: Some(self.matrix_stride), ..part }, scalar_size)
            }
            TypeKind::Matrix { .. } => (part, self.matrix_stride),
            _ => (part, self.lane_stride.unwrap_or(scalar_size)),
        }
    }

    pub(super) fn at(self, builder: &mut Builder, index: Value) -> Self {
        self.part(builder, builder.as_u32(index).map_or(Index::Varying(index), Index::Fixed))
    }

    fn part(self, builder: &mut Builder, index: Index) -> Self {
        let (first, stride) = self.first_part(builder);
        match (index, builder.struct_data(self.ty)) {
            (Index::Fixed(index), Some(data)) => data.members.get(index as usize).map_or(self, |it| self.member(it)),
            (Index::Fixed(index), None) => Self { fixed: self.fixed.wrapping_add(index.wrapping_mul(stride)), ..first },
            (Index::Varying(index), _) => {
                let formula = Formula::new(builder);
                let distance = formula.term(index).to(Scalar::U32) * f64::from(stride);
                let varying = self.varying.map_or(distance, |so_far| formula.term(so_far) + distance);
                Self { varying: Some(varying.value()), strides: self.strides | stride, ..first }
            }
        }
    }

    pub(super) fn offset(self, builder: &mut Builder) -> Value {
        let fixed = builder.const_u32(self.fixed);
        match self.varying {
            Some(varying) if self.fixed == 0 => varying,
            Some(varying) => builder.op(Op::IAdd, Type::U32, &[varying, fixed]),
            None => fixed,
        }
    }

    /// The offset just past its last byte, with arrays at their default lengths.
    fn end(self, module: &Module) -> u32 {
        if let Some(data) = module.struct_data(self.ty) {
            return data.members.iter().map(|member| self.member(member).end(module)).max().unwrap_or(self.fixed);
        }
        let count = match module[self.ty] {
            TypeKind::Scalar(scalar) => return self.fixed.saturating_add(scalar.width() / 8),
            TypeKind::Pointer { .. } => return self.fixed.saturating_add(8),
            TypeKind::Array { length, .. } => module.default_length(length).unwrap_or(1),
            _ => module.part_count(self.ty).unwrap_or(1),
        };
        let (first, stride) = self.first_part(module);
        if first.ty == self.ty {
            self.fixed
        } else {
            first.end(module).saturating_add(stride.saturating_mul(count.saturating_sub(1)))
        }
    }
}

struct Access<'b> {
    builder: &'b mut Builder,
    addressing: Addressing,
    is_uniform: bool,
    /// A pointer to the block.
    buffer: Value,
}

type Outcome<T> = Result<T, &'static str>;

impl Access<'_> {
    fn replace(&mut self, inst: Value, chain: &Chain) -> Outcome<Rewrite> {
        let (levels, whole) = (chain.array_levels(self.builder), chain.whole_type(self.builder));
        let block = self.builder.strip_arrays(whole);
        let (choice, path) = chain.indices.split_at_checked(levels).ok_or("using an array of buffers as a whole")?;
        if !choice.is_empty() {
            self.buffer = self.builder.access_chain(block, chain.root, choice);
            self.builder[self.buffer].flags |= if chain.is_non_uniform { Flags::NON_UNIFORM } else { Flags::NONE };
        }
        let located = path.iter().fold(Located::whole(block), |located, &index| located.at(self.builder, index));
        Ok(match (self.builder[inst].op, self.builder.operands(inst).get(1).copied()) {
            (Op::Load, _) => Rewrite::Replace(self.load(located)?),
            (Op::Store, Some(scoria_ir::Operand::Value(value))) => {
                self.store(located, value).map(|()| Rewrite::Remove)?
            }
            (Op::ArrayLength, Some(scoria_ir::Operand::Literal(member))) => {
                Rewrite::Replace(self.length(located, member))
            }
            _ => self.atomic(inst, located)?,
        })
    }

    fn length(&mut self, block: Located, member: u32) -> Value {
        let array = block.part(self.builder, Index::Fixed(member));
        let stride = array.first_part(self.builder).1;
        let size = self.builder.inst(Op::ArrayLength, Type::U32, &[self.buffer.into(), 0.into()]);
        let formula = Formula::new(self.builder);
        let bytes = if self.addressing == Addressing::Words { formula.term(size) * 4 } else { formula.term(size) };
        (if array.fixed == 0 { bytes } else { bytes - f64::from(array.fixed) } / f64::from(stride)).value()
    }

    /// Byte addresses take the operation's own type. Words are unsigned, whatever the operation.
    fn atomic(&mut self, inst: Value, located: Located) -> Outcome<Rewrite> {
        if self.addressing != Addressing::Words {
            self.builder.operands_mut(inst)[0] = self.pointer(located, located.ty).into();
            return Ok(Rewrite::Keep);
        }
        if !matches!(located.ty, Type::I32 | Type::U32) {
            return Err("an atomic operation on anything but a 32-bit integer, in a buffer with this layout,");
        }
        let (op, ty, mut operands) = (self.builder[inst].op, self.builder[inst].ty, Operands::new());
        operands.push(self.pointer(located, Type::U32).into());
        for operand in self.builder.value_operands(inst).skip(1).collect::<Values>() {
            operands.push(super::reinterpret(self.builder, operand, false).into());
        }
        let result = self.builder.inst(op, if ty == Type::VOID { ty } else { Type::U32 }, &operands);
        Ok(Rewrite::Replace(if ty == Type::I32 { super::reinterpret(self.builder, result, true) } else { result }))
    }

    fn pointer(&mut self, located: Located, ty: Type) -> Value {
        let offset = located.offset(self.builder);
        if self.addressing != Addressing::Words {
            let pointer = self.builder.pointer_type(StorageClass::StorageBuffer, ty);
            return self.builder.op(BYTE_POINTER, pointer, &[self.buffer, offset]);
        }
        let (formula, first) = (Formula::new(self.builder), 0);
        let offset = formula.term(offset);
        let field = |shift: i32, mask: Option<u32>| match (located.varying, mask) {
            (None, _) => offset.with_bits((located.fixed >> shift & mask.unwrap_or(u32::MAX)).into()),
            (_, None) => offset >> shift,
            (_, Some(mask)) => offset >> shift & mask as i32,
        };
        let path = match self.is_uniform {
            true => vec![offset.like(first), field(4, None), field(2, Some(3))],
            false => vec![offset.like(first), field(2, None)],
        };
        let path: Values = path.into_iter().map(|index| index.value()).collect();
        self.builder.access_chain(ty, self.buffer, &path)
    }

    /// The type in which something is moved in one piece, if it can be.
    fn piece(&mut self, located: Located) -> Outcome<Option<Type>> {
        let (Some((scalar, count)), None) = (self.builder.lanes(located.ty), located.lane_stride) else {
            let has_parts =
                self.builder.part_type(located.ty, 0).is_some() || self.builder.struct_data(located.ty).is_some();
            return if has_parts { Ok(None) } else { Err("a buffer reference in a buffer that is read by offset") };
        };
        Ok(match (self.addressing, scalar.width()) {
            (Addressing::Typed, width) => {
                let is_aligned =
                    count != 3 && (located.fixed | located.strides).is_multiple_of(count * width.div_ceil(8));
                (count == 1 || is_aligned).then_some(located.ty)
            }
            (Addressing::Bytes, 32) => Some(self.builder.lanes_type(Scalar::U32, count)),
            (Addressing::Bytes, 8 | 16) => Some(located.ty),
            (_, 32 | 64) if count > 1 => None,
            (_, 32) => Some(Type::U32),
            (_, 64) => Some(self.builder.lanes_type(Scalar::U32, 2)),
            _ => return Err("a type of less than 32 bits, in a buffer with this layout,"),
        })
    }

    /// Whether a piece is two words that must be named one by one.
    fn is_word_pair(&self, piece: Type) -> bool {
        self.addressing == Addressing::Words && piece != Type::U32
    }

    fn reinterpreted(&mut self, value: Value, ty: Type) -> Value {
        if self.builder[value].ty == ty {
            return value;
        }
        self.builder.fold_op(Op::Bitcast, ty, &[value]).unwrap_or_else(|| self.builder.op(Op::Bitcast, ty, &[value]))
    }

    /// The length of an array that needs a loop.
    fn long_length(&self, ty: Type) -> Option<Value> {
        let TypeKind::Array { length, .. } = self.builder[ty] else { return None };
        self.builder.as_u32(length).is_none_or(|count| count > MOST_UNROLLED).then_some(length)
    }

    /// Moves each element between the buffer and a local copy of the array.
    fn each_element(
        &mut self,
        (array, length, copy): (Located, Value, Value),
        step: fn(&mut Access<'_>, Located, Value) -> Outcome<()>,
    ) -> Outcome<()> {
        let Self { addressing, is_uniform, buffer, .. } = *self;
        let mut outcome = Ok(());
        self.builder.count_to(length, |builder, index| {
            let element = array.at(builder, index);
            let pointer = builder.access_chain(element.ty, copy, &[index]);
            outcome = step(&mut Access { builder, addressing, is_uniform, buffer }, element, pointer);
        });
        outcome
    }

    fn load(&mut self, located: Located) -> Outcome<Value> {
        if let Some(piece) = self.piece(located)? {
            let bits = if self.is_word_pair(piece) {
                self.load(Located { ty: piece, ..located })?
            } else {
                let pointer = self.pointer(located, piece);
                self.builder.load(pointer)
            };
            return Ok(self.reinterpreted(bits, located.ty));
        }
        if let Some(length) = self.long_length(located.ty) {
            let copy = self.builder.local(located.ty);
            self.each_element((located, length, copy), |this, element, pointer| {
                this.load(element).map(|value| _ = this.builder.store(pointer, value))
            })?;
            return Ok(self.builder.load(copy));
        }
        let mut parts = Values::new();
        for index in 0..self.builder.part_count(located.ty).ok_or("loading a whole runtime array")? {
            let part = located.part(self.builder, Index::Fixed(index));
            parts.push(self.load(part)?);
        }
        Ok(self.builder.op(Op::CompositeConstruct, located.ty, &parts))
    }

    fn store(&mut self, located: Located, value: Value) -> Outcome<()> {
        if let Some(piece) = self.piece(located)? {
            let bits = self.reinterpreted(value, piece);
            if self.is_word_pair(piece) {
                return self.store(Located { ty: piece, ..located }, bits);
            }
            let pointer = self.pointer(located, piece);
            self.builder.store(pointer, bits);
            return Ok(());
        }
        if let Some(length) = self.long_length(located.ty) {
            let copy = self.builder.local(located.ty);
            self.builder.store(copy, value);
            return self.each_element((located, length, copy), |this, element, pointer| {
                let value = this.builder.load(pointer);
                this.store(element, value)
            });
        }
        for index in 0..self.builder.part_count(located.ty).ok_or("storing a whole runtime array")? {
            let known = self.builder.is_constant(value).then(|| self.builder.const_part(value, index)).flatten();
            let (part, value) = (
                located.part(self.builder, Index::Fixed(index)),
                known.unwrap_or_else(|| self.builder.extract(value, index)),
            );
            self.store(part, value)?;
        }
        Ok(())
    }
}

/// Gives a variable the type that [`Addressing::Words`] names. The array has any qualifier that a member had for
/// ordering, and those for access that all had.
fn declare_words(module: &mut Module, variable: Value) {
    let TypeKind::Pointer { class, pointee, .. } = module[module[variable].ty] else { return };
    let block = module.strip_arrays(pointee);
    let Some(old) = module.struct_data(block).cloned() else { return };
    let array = if is_uniform_buffer(module, variable) {
        let (vector, size) = (module.vector_type(Type::U32, 4), Located::whole(block).end(module));
        module.array_type(vector, size.div_ceil(16).max(1), Some(16))
    } else {
        module.intern_type(TypeKind::RuntimeArray { element: Type::U32, stride: Some(4) })
    };
    let count = |kind: Decoration| old.members.iter().filter(|member| member.decoration(kind).is_some()).count();
    let ordering = [Decoration::Coherent, Decoration::Volatile].into_iter().filter(|&kind| count(kind) > 0);
    let access =
        [Decoration::NonWritable, Decoration::NonReadable].into_iter().filter(|&kind| count(kind) == old.members.len());
    let decorations = ordering.chain(access).map(Decor::from).chain([Decor::with(Decoration::Offset, 0)]).collect();
    let member = Member { ty: array, name: Some(module.intern_name("words")), decorations };
    let words = module.new_struct(StructData { members: vec![member], ..old });
    let pointee = super::with_element(module, pointee, words);
    module[variable].ty = module.pointer_type(class, pointee);
}
