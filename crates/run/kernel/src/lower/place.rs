//! Places in memory: finding their parts, reading them and writing them.

use scoria_ir::{Type, TypeKind, Value};
use scoria_spirv::{Op, StorageClass};

use super::{Fault, Flow, Lowerer, Span, Spot, Val, compare};
use crate::tree::Operator;
use crate::ty::Ty;

/// The longest array that is copied or filled without a loop.
pub(super) const MOST_LISTED: usize = 32;

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) ty: Ty,
    /// The lengths of a slice or a grid. An array may leave its length to its type.
    pub(crate) lengths: Vec<Value>,
    /// Where it may be. The guard of at most one holds.
    pub(crate) targets: Vec<Target>,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) variable: Value,
    pub(super) path: Vec<Step>,
    /// Where a slice starts in the array that the path leads to.
    pub(super) start: Option<Value>,
    /// Whether it may be accessed, unless it always may.
    pub(crate) guard: Option<Value>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Field(u32),
    Index(Value),
}

impl Place {
    pub(super) fn of_variable(variable: Value, ty: Ty) -> Self {
        Self { ty, lengths: Vec::new(), targets: vec![Target { variable, path: Vec::new(), start: None, guard: None }] }
    }

    pub(super) fn field(mut self, index: usize, ty: Ty) -> Self {
        self.targets.iter_mut().for_each(|target| target.path.push(Step::Field(index as u32)));
        Self { ty, ..self }
    }
}

impl Lowerer {
    /// A new variable that holds `value`.
    pub(crate) fn temporary(&mut self, value: Value, ty: Ty) -> Place {
        let variable = self.builder.local(self.builder.type_of(value));
        self.builder.store(variable, value);
        Place::of_variable(variable, ty)
    }

    /// The memory that a spot is or refers to. A temporary is put in some.
    pub(crate) fn memory(&mut self, spot: Spot) -> Flow<Place> {
        match self.follow(spot)? {
            Spot::Memory(place) => Ok(place),
            Spot::Held(Val::Data(value, ty)) => Ok(self.temporary(value, ty)),
            _ => self.refuse("kernels cannot borrow this: use the value itself"),
        }
    }

    /// What a spot refers to, or the spot itself if it holds no reference.
    pub(super) fn follow(&mut self, spot: Spot) -> Flow<Spot> {
        Ok(match self.open_cell(spot)? {
            Spot::Held(Val::Reference(place)) => Spot::Memory(place),
            spot => spot,
        })
    }

    pub(crate) fn read(&mut self, spot: Spot) -> Flow {
        match spot {
            Spot::Memory(place) if matches!(place.ty, Ty::Slice(_)) || place.ty.is_atomic() => {
                Ok(Val::Reference(place))
            }
            Spot::Memory(place) => Ok(Val::Data(self.load(&place), place.ty)),
            Spot::Cell(cell) => self.read_cell(cell),
            Spot::Held(value) => Ok(value),
        }
    }

    pub(super) fn write(&mut self, spot: Spot, value: Val) -> Flow<()> {
        match (spot, value) {
            (Spot::Cell(cell), value) => self.fill_cell(cell, value),
            (Spot::Memory(place), Val::Data(value, _)) => {
                self.store(&place, value);
                Ok(())
            }
            // Nothing can see a temporary again.
            (Spot::Held(Val::Data(..)), Val::Data(..)) => Ok(()),
            _ => self.refuse("kernels cannot assign to a range or an iterator: write a new `let`"),
        }
    }

    /// The data that a value is or refers to.
    pub(crate) fn data(&mut self, value: Val) -> Flow<(Value, Ty)> {
        match value {
            Val::Data(value, ty) => Ok((value, ty)),
            Val::Reference(place) if !matches!(place.ty, Ty::Slice(_)) => Ok((self.load(&place), place.ty)),
            Val::Tuple(parts) if !parts.is_empty() => {
                let parts = parts.into_iter().map(|part| self.data(part)).collect::<Flow<Vec<_>>>()?;
                let (values, types): (Vec<Value>, Vec<Ty>) = parts.into_iter().unzip();
                let ty = Ty::tuple(types);
                Ok((self.construct(&ty, &values), ty))
            }
            _ => self.refuse("kernels can use only data here"),
        }
    }

    pub(crate) fn construct(&mut self, ty: &Ty, parts: &[Value]) -> Value {
        let ty = self.value_type(ty);
        if parts.iter().all(|&part| self.builder.is_constant(part)) {
            return self.builder.const_composite(ty, parts);
        }
        self.builder.op(Op::CompositeConstruct, ty, parts)
    }

    pub(crate) fn length(&mut self, sequence: &Place) -> Value {
        let fixed = || self.builder.const_u32(sequence.ty.count().unwrap_or(0) as u32);
        sequence.lengths.first().copied().unwrap_or_else(fixed)
    }

    /// An element, which is reached only if `guard` holds.
    pub(crate) fn element(&mut self, mut sequence: Place, index: Value, guard: Option<Value>) -> Place {
        for target in &mut sequence.targets {
            let index = target.start.take().map_or(index, |start| self.compute([start, index], |[a, b]| a + b));
            target.path.push(Step::Index(index));
            target.guard = self.both(target.guard, guard);
        }
        Place { ty: sequence.ty.part(0), lengths: Vec::new(), targets: sequence.targets }
    }

    /// The slice of `length` elements from `start`, which is reached only if `guard` holds.
    pub(crate) fn window(&mut self, mut sequence: Place, start: Value, length: Value, guard: Option<Value>) -> Place {
        for target in &mut sequence.targets {
            target.start = Some(target.start.map_or(start, |outer| self.compute([outer, start], |[a, b]| a + b)));
            target.guard = self.both(target.guard, guard);
        }
        Place { ty: Ty::Slice(sequence.ty.part(0).into()), lengths: vec![length], targets: sequence.targets }
    }

    /// `sequence[index]`, where the index is a number, an array of them or a range.
    pub(crate) fn index(&mut self, sequence: Place, index: Val) -> Flow<Place> {
        let (indices, lengths) = match index {
            _ if !sequence.ty.is_sequence() && !matches!(sequence.ty, Ty::Vector(..)) => {
                return self.refuse("kernels cannot use a struct's `Index`: call a method");
            }
            Val::Range(span) => return Ok(self.slice(sequence, span)),
            Val::Data(index, Ty::Scalar(_)) => (vec![index], vec![self.length(&sequence)]),
            Val::Data(all, Ty::Array(_, rank)) => {
                ((0..rank).map(|axis| self.builder.extract(all, axis as u32)).collect(), sequence.lengths.clone())
            }
            _ => return self.refuse("a kernel's index must be a `usize` or a range"),
        };
        let (mut flat, mut guard) = (indices[0], None);
        for (axis, (index, length)) in indices.into_iter().zip(lengths).enumerate() {
            let is_inside = self.compute([index, length], |[index, length]| index.less(length));
            let checked = self.check_bounds(is_inside, Fault::Index, [index, length]);
            guard = self.both(guard, checked);
            if axis > 0 {
                flat = self.compute([flat, length, index], |[outer, length, index]| outer * length + index);
            }
        }
        Ok(self.element(sequence, flat, guard))
    }

    /// A slice that is out of bounds is empty.
    pub(crate) fn slice(&mut self, sequence: Place, Span { start, end, is_inclusive }: Span) -> Place {
        let (zero, whole) = (self.builder.const_u32(0), self.length(&sequence));
        let (start, end) = (start.unwrap_or(zero), end.unwrap_or(whole));
        let bound = if is_inclusive { Operator::Less } else { Operator::LessOrEqual };
        let ends_inside = self.compute([end, whole], |[end, whole]| compare(bound, end, whole));
        let ends_inside = self.check_bounds(ends_inside, Fault::RangeEnd, [end, whole]);
        let end = self.compute([end], |[end]| if is_inclusive { end + 1 } else { end });
        let is_ordered = self.compute([start, end], |[start, end]| !start.greater(end));
        let is_ordered = self.check_bounds(is_ordered, Fault::RangeOrder, [start, end]);
        let mut length = self.compute([start, end], |[start, end]| end - start);
        if let Some(is_valid) = self.both(ends_inside, is_ordered) {
            length = self.compute([is_valid, length], |[is_valid, length]| is_valid.select(length, 0));
        }
        self.window(sequence, start, length, None)
    }

    pub(crate) fn pointer(&mut self, target: &Target) -> Value {
        let mut ty = self.pointee(target.variable);
        let mut indices = Vec::new();
        for &step in &target.path {
            let (part, index) = match step {
                Step::Field(field) => (field, self.builder.const_u32(field)),
                Step::Index(index) => (0, index),
            };
            ty = self.builder.part_type(ty, part).unwrap_or(ty);
            indices.push(index);
        }
        if indices.is_empty() { target.variable } else { self.builder.access_chain(ty, target.variable, &indices) }
    }

    fn pointee(&self, pointer: Value) -> Type {
        self.builder.pointee(self.builder.type_of(pointer)).unwrap_or(Type::VOID)
    }

    pub(crate) fn is_in_buffer(&self, target: &Target) -> bool {
        self.builder.pointer_class(self.builder.type_of(target.variable)) == Some(StorageClass::StorageBuffer)
    }

    /// Does something at whichever of a place's targets may be accessed. With none, it gives the zero of `ty`.
    pub(crate) fn access(&mut self, place: &Place, ty: Type, access: impl Fn(&mut Self, &Target) -> Value) -> Value {
        let mut result = self.builder.const_null(ty);
        for target in &place.targets {
            self.cooperation.note_access(target.variable);
            result = self.either(target.guard, |this| access(this, target), |_| result);
        }
        result
    }

    pub(crate) fn load(&mut self, place: &Place) -> Value {
        let ty = self.value_type(&place.ty);
        self.access(place, ty, |this, target| {
            let pointer = this.pointer(target);
            this.load_as(pointer, ty)
        })
    }

    /// The same place, but in a buffer only for invocations that are in the range.
    pub(super) fn writable(&mut self, mut place: Place) -> Place {
        for target in &mut place.targets {
            target.guard = self.both(target.guard, self.checks.is_in_range.filter(|_| self.is_in_buffer(target)));
        }
        place
    }

    pub(crate) fn store(&mut self, place: &Place, value: Value) {
        for target in &self.writable(place.clone()).targets {
            self.cooperation.note_access(target.variable);
            if self.tables.values().any(|&table| table == target.variable) {
                self.table_write = Some(self.site);
            }
            self.when(target.guard, |this| {
                let pointer = this.pointer(target);
                this.store_parts(pointer, value);
            });
        }
    }

    fn part_pointer(&mut self, pointer: Value, index: Value) -> Value {
        let whole = self.pointee(pointer);
        let part = self.builder.part_type(whole, self.builder.as_u32(index).unwrap_or(0));
        self.builder.access_chain(part.unwrap_or(whole), pointer, &[index])
    }

    /// A pointer to each part of a composite, unless it is an array that needs a loop.
    fn part_pointers(&mut self, pointer: Value) -> Option<Vec<Value>> {
        let whole = self.pointee(pointer);
        let count = self.builder.part_count(whole)?;
        let is_long = matches!(self.builder[whole], TypeKind::Array { .. }) && count as usize > MOST_LISTED;
        let part = |index| {
            let index = self.builder.const_u32(index);
            self.part_pointer(pointer, index)
        };
        (!is_long).then(|| (0..count).map(part).collect())
    }

    /// A type in a buffer has a layout that a value's lacks, so it is taken apart.
    fn load_as(&mut self, pointer: Value, ty: Type) -> Value {
        if self.pointee(pointer) == ty {
            return self.builder.load(pointer);
        }
        let Some(parts) = self.part_pointers(pointer) else {
            let copy = self.builder.local(ty);
            self.copy_elements(pointer, copy, copy);
            return self.builder.load(copy);
        };
        let load = |(index, part)| self.load_as(part, self.builder.part_type(ty, index).unwrap_or(ty));
        let parts: Vec<Value> = (0..).zip(parts).map(load).collect();
        self.builder.op(Op::CompositeConstruct, ty, &parts)
    }

    fn store_parts(&mut self, pointer: Value, value: Value) {
        let ty = self.builder.type_of(value);
        if self.pointee(pointer) == ty {
            self.builder.store(pointer, value);
        } else if let Some(parts) = self.part_pointers(pointer) {
            for (index, part) in (0..).zip(parts) {
                let value = self.builder.extract(value, index);
                self.store_parts(part, value);
            }
        } else {
            let copy = self.builder.local(ty);
            self.builder.store(copy, value);
            self.copy_elements(copy, pointer, copy);
        }
    }

    /// Copies between two arrays, of which one is `local`.
    fn copy_elements(&mut self, from: Value, to: Value, local: Value) {
        let ty = self.pointee(local);
        let (count, element) = (self.builder.part_count(ty).unwrap_or(0), self.builder.part_type(ty, 0).unwrap_or(ty));
        let count = self.builder.const_u32(count);
        self.count_to(count, |this, index| {
            let [from, to] = [from, to].map(|array| this.part_pointer(array, index));
            let value = this.load_as(from, element);
            this.store_parts(to, value);
        });
    }

    /// A loop that no jump leaves.
    pub(crate) fn count_to(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let counter = self.begin_counting(self.builder.type_of(count));
        let node = self.builder.begin_loop();
        let index = self.builder.load(counter);
        let goes_on = self.compute([index, count], |[index, count]| index.less(count));
        self.builder.break_unless(goes_on, node);
        body(self, index);
        self.builder.begin_continuing();
        self.advance(counter);
        self.builder.end_node();
    }

    pub(super) fn begin_counting(&mut self, ty: Type) -> Value {
        let (counter, zero) = (self.builder.local(ty), self.builder.const_null(ty));
        self.builder.store(counter, zero);
        counter
    }

    /// Adds one to a counter, and gives what it was.
    pub(super) fn advance(&mut self, counter: Value) -> Value {
        let index = self.builder.load(counter);
        let next = self.compute([index], |[index]| index + 1);
        self.builder.store(counter, next);
        index
    }
}
