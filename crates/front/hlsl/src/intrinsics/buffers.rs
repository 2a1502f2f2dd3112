//! The methods of structured and byte-address buffers.

use scoria_lower::{ExprKind, Layout, Layouts, Packing};
use scoria_spirv::Op;

use super::atomics::Atomic;
use crate::annotations::Modifiers;
use crate::check::{Operator, Term, Terms};
use crate::front::{Checked, Front, Name};
use crate::types::{Argument, Base, Buffer, BufferClass, Kind, Ty};

const METHODS: &[&str] = &[
    "Load",
    "Load2",
    "Load3",
    "Load4",
    "Store",
    "Store2",
    "Store3",
    "Store4",
    "GetDimensions",
    "Append",
    "Consume",
    "IncrementCounter",
    "DecrementCounter",
    "InterlockedAdd",
    "InterlockedExchange",
    "InterlockedCompareExchange",
];

/// A place in a byte-address buffer. All of it may be evaluated more than once.
#[derive(Clone, Copy)]
struct Cursor {
    words: Term,
    address: Term,
    /// The address in words.
    word: Term,
    offset: u32,
}

/// Where a part of a value lies from the value's start.
#[derive(Clone, Copy)]
struct Placed {
    offset: u32,
    ty: Ty,
    modifiers: Modifiers,
}

/// How many words `Load3` and its like move.
fn width_after(name: &str, verb: &str) -> Option<u32> {
    ["", "2", "3", "4"].iter().position(|suffix| name.strip_prefix(verb) == Some(suffix)).map(|index| index as u32 + 1)
}

impl Front<'_> {
    pub(super) fn buffer_method(
        &mut self,
        object: Term,
        buffer: Buffer,
        name: Name,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        let object = if self.program.storage(object.id).is_some() { object } else { self.share(object) };
        let method = self.text(name.symbol).to_owned();
        let is_counted = buffer.class == BufferClass::Structured && buffer.is_writable;
        let counts = match (buffer.class, method.as_str()) {
            (BufferClass::Bytes, "GetDimensions") => (1, 1),
            (BufferClass::Bytes, _) => return self.bytes_method(object, buffer, name, explicit, arguments),
            (_, "GetDimensions") => (2, 2),
            (BufferClass::Structured, "Load") | (BufferClass::Append, "Append") => (1, 1),
            (BufferClass::Consume, "Consume") => (0, 0),
            (_, "IncrementCounter" | "DecrementCounter") if is_counted => (0, 0),
            _ => return self.unknown_member(object.ty, name, METHODS),
        };
        self.require_count(&method, counts, arguments.len())?;
        match method.as_str() {
            "GetDimensions" => self.buffer_dimensions(object, buffer, arguments),
            "Load" => self.buffer_element(object, buffer, arguments[0]).map(Term::read_only),
            "Append" => {
                let index = self.count(object, buffer, true)?;
                let element = self.buffer_element(object, buffer, index)?;
                Ok(Term { ty: Ty::VOID, ..self.assign(element, arguments[0])? })
            }
            "Consume" => {
                let index = self.count(object, buffer, false)?;
                self.buffer_element(object, buffer, index).map(Term::read_only)
            }
            _ => self.count(object, buffer, method == "IncrementCounter"),
        }
    }

    /// Moves a counter, and gives the lower of its old and new values.
    fn count(&mut self, object: Term, buffer: Buffer, is_up: bool) -> Checked<Term> {
        let id = self.buffer_contents(object, buffer, true);
        let ty = if self.program[id].ty == self.types.lowered(Ty::INT) { Ty::INT } else { Ty::UINT };
        let (counter, step) =
            (self.term(id, ty).writable(), self.constant(ty, &[if is_up { 1 } else { u32::MAX.into() }]));
        let old = self.atomic_instruction(Op::AtomicIAdd, counter, &[step])?;
        let lower = if is_up { old } else { self.binary(Operator::Add, old, step)? };
        Ok(self.with_base(lower, Base::Uint))
    }

    fn buffer_dimensions(&mut self, object: Term, buffer: Buffer, outputs: &[Term]) -> Checked<Term> {
        let elements = self.buffer_contents(object, buffer, false);
        let count = self.add(ExprKind::RuntimeLength(elements), Ty::UINT);
        let layout = Layout { row_major: !buffer.row_major, ..self.layout(false) };
        let stride = Layouts::default().footprint(&self.program.types, self.program[elements].ty, layout).stride;
        let stride = self.uint(stride);
        match buffer.class {
            BufferClass::Bytes => {
                self.binary(Operator::Multiply, count, stride).and_then(|size| self.give(outputs, &[size]))
            }
            _ => self.give(outputs, &[count, stride]),
        }
    }

    /// Assigns each value to its output.
    pub(super) fn give(&mut self, outputs: &[Term], values: &[Term]) -> Checked<Term> {
        let stores = outputs.iter().zip(values).map(|(output, value)| self.assign(*output, *value));
        let stores = stores.collect::<Checked<Terms>>()?;
        Ok(Term { ty: Ty::VOID, ..self.in_order(&stores) })
    }

    fn bytes_method(
        &mut self,
        object: Term,
        buffer: Buffer,
        name: Name,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        let method = self.text(name.symbol).to_owned();
        let (load, store) =
            (width_after(&method, "Load"), width_after(&method, "Store").filter(|_| buffer.is_writable));
        let interlocked = method.strip_prefix("Interlocked").filter(|_| buffer.is_writable);
        let atomic =
            interlocked.and_then(|name| Atomic::named(name.trim_end_matches("Bitwise").trim_end_matches("Float")));
        let counts = match atomic {
            Some((_, (fewest, most))) => (fewest + 1, most + 1),
            None if load.is_some() => (1, 1),
            None if store.is_some() => (2, 2),
            None if interlocked.is_some_and(|name| name.ends_with("64")) => {
                return self.fail("64-bit atomic operations on a byte-address buffer are not supported");
            }
            None => return self.unknown_member(object.ty, name, METHODS),
        };
        self.require_count(&method, counts, arguments.len())?;
        let cursor = self.cursor(object, buffer, arguments[0])?;
        let ty = match (explicit, load.or(store)) {
            (&[Argument::Type(ty)], Some(1)) => ty,
            ([], Some(1)) if store.is_some() => self.settle(arguments[1]).ty,
            ([], width) => Base::Uint.lanes(width.unwrap_or(1)),
            _ => return self.fail("only `Load` and `Store` take a template's argument, which is one type"),
        };
        self.require_data(ty)?;
        self.require_few_leaves(ty)?;
        let whole = Placed { offset: 0, ty, modifiers: Modifiers::NONE };
        match atomic {
            Some((atomic, _)) => self.bytes_atomic(cursor, atomic, method.contains("Float"), &arguments[1..]),
            None if load.is_some() => self.load_bytes(cursor, whole),
            None => {
                // glslang stores the bits of floats, where DXC converts them.
                let keeps_bits = self.options.follows_glslang() && self.leaves(arguments[1].ty) == self.leaves(ty);
                let whole = if keeps_bits { Placed { ty: self.settle(arguments[1]).ty, ..whole } } else { whole };
                let value = self.convert(arguments[1], whole.ty)?;
                let value = self.share(value);
                let mut steps = Terms::from_slice(&[cursor.address, value]);
                self.store_bytes(cursor, whole, value, &mut steps)?;
                Ok(Term { ty: Ty::VOID, ..self.in_order(&steps) })
            }
        }
    }

    fn cursor(&mut self, object: Term, buffer: Buffer, address: Term) -> Checked<Cursor> {
        let words = Term { id: self.buffer_contents(object, buffer, false), ..object.writable() };
        let address = self.convert(address, Ty::UINT)?;
        let address = self.share(address);
        let word = self.with_integer(address, Operator::ShiftRight, 2)?;
        Ok(Cursor { words, address, word: self.share(word), offset: 0 })
    }

    /// The word that is `after` bytes past the cursor, which is aligned to words.
    fn word_at(&mut self, cursor: Cursor, after: u32) -> Checked<Term> {
        let index = match (cursor.offset + after) / 4 {
            0 => cursor.word,
            count => self.with_integer(cursor.word, Operator::Add, count.into())?,
        };
        self.element(cursor.words, index, Ty::UINT, None)
    }

    /// The word that holds the 16 bits at the cursor, and how far up in it they lie.
    fn half_word_at(&mut self, cursor: Cursor) -> Checked<(Term, Term)> {
        let address = self.with_integer(cursor.address, Operator::Add, cursor.offset.into())?;
        let (index, within) =
            (self.with_integer(address, Operator::ShiftRight, 2)?, self.with_integer(address, Operator::And, 2)?);
        Ok((self.element(cursor.words, index, Ty::UINT, None)?, self.with_integer(within, Operator::Multiply, 8)?))
    }

    fn bytes_atomic(&mut self, cursor: Cursor, atomic: Atomic, of_floats: bool, arguments: &[Term]) -> Checked<Term> {
        let word = self.word_at(cursor, 0)?;
        let (values, original) = arguments.split_at(if atomic == Atomic::CompareExchange { 2 } else { 1 });
        let is_signed = matches!(atomic, Atomic::Min | Atomic::Max) && self.types.base(values[0].ty) == Some(Base::Int);
        let ty = if of_floats { Ty::FLOAT } else { Ty::UINT };
        let bits = |value: &Term| self.convert(*value, ty).map(|value| self.bitcast(value, Ty::UINT));
        let values = values.iter().map(bits).collect::<Checked<Terms>>()?;
        let old = self.atomic_instruction(atomic.opcode(is_signed), word, &values)?;
        let old = self.bitcast(old, ty);
        self.keep_original(old, original.first().copied())
    }

    /// Where each member, element or component of a composite lies. Bit fields count once for each member.
    fn placed_parts(&mut self, whole: Placed) -> Checked<Vec<Placed>> {
        let at =
            |offset: u32, ty| Placed { offset: whole.offset.saturating_add(offset), ty, modifiers: whole.modifiers };
        Ok(match self.types.kind(whole.ty) {
            Kind::Numeric(shape) => {
                let by_columns = shape.is_grid() && !self.is_row_major(whole.modifiers);
                let rank =
                    |index| if by_columns { index % shape.columns * shape.rows + index / shape.columns } else { index };
                (0..shape.count()).map(|index| at(rank(index) * shape.base.size(), shape.base.ty())).collect()
            }
            Kind::Array(element, length) => {
                let stride = self.size_of(element)?;
                (0..length.nominal().unwrap_or(0)).map(|index| at(index * stride, element)).collect()
            }
            Kind::Record(id) => {
                let (types, layout) = (&self.program.types, Layout { packing: Packing::Scalar, row_major: false });
                let offsets = types
                    .as_struct(self.types.lowered(whole.ty))
                    .map(|id| Layouts::default().offsets(types, id, layout));
                let fields =
                    self.types[id].fields.iter().filter(|field| field.bits.is_none_or(|bits| bits.offset == 0));
                let placed = fields.zip(offsets.iter().flat_map(|offsets| offsets.iter()));
                placed
                    .map(|(field, offset)| Placed { modifiers: field.annotations.modifiers, ..at(*offset, field.ty) })
                    .collect()
            }
            _ => Vec::new(),
        })
    }

    /// The component type of something that is stored as one number. A pointer is stored as its address.
    fn stored_scalar(&self, ty: Ty) -> Option<Base> {
        match self.types.kind(ty) {
            Kind::Pointer(..) => Some(Base::Uint64),
            _ => self.types.numeric(ty).filter(|shape| shape.count() == 1).map(|shape| shape.base),
        }
    }

    fn load_bytes(&mut self, cursor: Cursor, placed: Placed) -> Checked<Term> {
        let Some(base) = self.stored_scalar(placed.ty) else {
            let parts = self.placed_parts(placed)?.into_iter().map(|part| self.load_bytes(cursor, part));
            let parts = parts.collect::<Checked<Terms>>()?;
            return Ok(self.compose(placed.ty, &parts));
        };
        let cursor = Cursor { offset: placed.offset, ..cursor };
        let bits = match base.size() {
            2 => {
                let (word, shift) = self.half_word_at(cursor)?;
                let lowered = self.binary(Operator::ShiftRight, word, shift)?;
                self.with_base(lowered, Base::Uint16)
            }
            8 => {
                let halves = [self.word_at(cursor, 0)?, self.word_at(cursor, 4)?];
                self.compose(Base::Uint.vector(2), &halves)
            }
            _ => self.word_at(cursor, 0)?,
        };
        let number = if base == Base::Bool { bits } else { self.bitcast(bits, base.ty()) };
        self.cast(number, placed.ty).map(Term::read_only)
    }

    fn store_bytes(&mut self, cursor: Cursor, placed: Placed, value: Term, steps: &mut Terms) -> Checked<()> {
        let Some(base) = self.stored_scalar(placed.ty) else {
            for (index, part) in self.placed_parts(placed)?.into_iter().enumerate() {
                let own = match self.types.numeric(placed.ty) {
                    Some(shape) => self.component_of(value, shape, index as u32),
                    None => self.part(value, index as u32, part.ty),
                };
                self.store_bytes(cursor, part, own, steps)?;
            }
            return Ok(());
        };
        let cursor = Cursor { offset: placed.offset, ..cursor };
        let number = self.cast(value, if base == Base::Bool { Ty::UINT } else { base.ty() })?;
        if base.size() == 2 {
            return self.store_half_word(cursor, number, steps);
        }
        let words = self.bitcast(number, Base::Uint.lanes(base.size() / 4));
        for (index, word) in self.split(words)?.into_iter().enumerate() {
            let target = self.word_at(cursor, 4 * index as u32)?;
            steps.push(self.store(target, word)?);
        }
        Ok(())
    }

    /// Another invocation may own the other half of the word, so the bits change atomically.
    fn store_half_word(&mut self, cursor: Cursor, number: Term, steps: &mut Terms) -> Checked<()> {
        let (word, shift) = self.half_word_at(cursor)?;
        let bits = self.bitcast(number, Base::Uint16.ty());
        let (bits, others) = (self.with_base(bits, Base::Uint), self.uint(0xffff_0000));
        let (bits, others) =
            (self.binary(Operator::ShiftLeft, bits, shift)?, self.binary(Operator::ShiftRight, others, shift)?);
        steps.push(self.atomic_instruction(Op::AtomicAnd, word, &[others])?);
        steps.push(self.atomic_instruction(Op::AtomicOr, word, &[bits])?);
        Ok(())
    }
}
