//! Cells: the variables of a kernel, and the results of its branches. One takes the shape of what is first put in it.
//!
//! No device has a variable that holds a pointer. So a cell for references lists every target that it has been given,
//! with variables for the indices of each, and one more that says which are current.

use scoria_ir::{Type, Value};

use super::place::{Step, Target};
use super::{Flow, Lowerer, Place, Spot, Val};

#[derive(Clone, Copy)]
pub(crate) struct CellId(usize);

pub(super) struct Cell {
    name: Option<&'static str>,
    loop_depth: usize,
    was_read: bool,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    Unknown,
    Data(Place),
    /// Each value in the place is the variable that holds it. `current` holds a bit for each target.
    Reference {
        place: Place,
        current: Value,
    },
    Tuple(Vec<CellId>),
    Invocation,
}

impl Target {
    /// Whether two targets differ only in their values.
    fn has_shape_of(&self, other: &Self) -> bool {
        let field = |step: &Step| if let Step::Field(field) = *step { Some(field) } else { None };
        self.variable == other.variable && self.path.iter().map(field).eq(other.path.iter().map(field))
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let indices = self.path.iter_mut().filter_map(|step| if let Step::Index(it) = step { Some(it) } else { None });
        indices.chain(&mut self.start).chain(&mut self.guard)
    }
}

impl Lowerer {
    pub(super) fn new_cell(&mut self, name: Option<&'static str>) -> CellId {
        self.cells.push(Cell { name, loop_depth: self.loop_depth, was_read: false, shape: Shape::Unknown });
        CellId(self.cells.len() - 1)
    }

    /// A cell's data as memory and its reference as a value. Any other spot stays as it is.
    pub(super) fn open_cell(&mut self, spot: Spot) -> Flow<Spot> {
        let Spot::Cell(cell) = spot else { return Ok(spot) };
        Ok(match &self.cells[cell.0].shape {
            Shape::Data(place) => Spot::Memory(place.clone()),
            Shape::Tuple(_) => spot,
            _ => Spot::Held(self.read_cell(cell)?),
        })
    }

    pub(super) fn cell_parts(&self, cell: CellId) -> &[CellId] {
        if let Shape::Tuple(parts) = &self.cells[cell.0].shape { parts } else { &[] }
    }

    /// One that nothing has been put in is read only where no path leads.
    pub(super) fn read_cell(&mut self, cell: CellId) -> Flow {
        self.cells[cell.0].was_read = true;
        Ok(match self.cells[cell.0].shape.clone() {
            Shape::Unknown => return Err(super::Stop::Diverges),
            Shape::Data(place) => Val::Data(self.load(&place), place.ty),
            Shape::Reference { place, current } => Val::Reference(self.load_reference(place, current)),
            Shape::Tuple(parts) => Val::Tuple(parts.into_iter().map(|part| self.read_cell(part)).collect::<Flow<_>>()?),
            Shape::Invocation => Val::Invocation,
        })
    }

    pub(super) fn fill_cell(&mut self, cell: CellId, value: Val) -> Flow<()> {
        if let Shape::Unknown = self.cells[cell.0].shape {
            self.cells[cell.0].shape = self.shape_for(cell, &value)?;
        }
        match (self.cells[cell.0].shape.clone(), value) {
            (Shape::Data(place), Val::Data(value, _)) => self.store(&place, value),
            (Shape::Reference { place, current }, Val::Reference(given)) => {
                let place = self.store_reference(cell, place, current, given)?;
                self.cells[cell.0].shape = Shape::Reference { place, current };
            }
            (Shape::Tuple(cells), Val::Tuple(parts)) => {
                cells.into_iter().zip(parts).try_for_each(|(cell, part)| self.fill_cell(cell, part))?;
            }
            (Shape::Invocation, Val::Invocation) => {}
            _ => return self.refuse("kernels cannot keep a reference to a reference: use the inner one"),
        }
        Ok(())
    }

    fn shape_for(&mut self, cell: CellId, value: &Val) -> Flow<Shape> {
        Ok(match value {
            Val::Data(value, ty) => {
                let variable = self.builder.local(self.builder.type_of(*value));
                if let Some(name) = self.cells[cell.0].name.map(|name| self.builder.intern_name(name)) {
                    self.builder.set_name(variable, name);
                }
                Shape::Data(Place::of_variable(variable, ty.clone()))
            }
            Val::Reference(given) => {
                let rank = given.lengths.len().max(given.ty.is_sequence().into());
                let lengths = (0..rank).map(|_| self.zeroed_variable(Type::U32)).collect();
                let place = Place { ty: given.ty.clone(), lengths, targets: Vec::new() };
                Shape::Reference { place, current: self.zeroed_variable(Type::U32) }
            }
            Val::Tuple(parts) => {
                let cells: Vec<CellId> = parts.iter().map(|_| self.new_cell(None)).collect();
                cells.iter().for_each(|part| self.cells[part.0].loop_depth = self.cells[cell.0].loop_depth);
                Shape::Tuple(cells)
            }
            Val::Invocation => Shape::Invocation,
            Val::Range(_) | Val::Items(_) => {
                return self.refuse("kernels cannot return or choose a range or an iterator: do that with its ends");
            }
        })
    }

    /// A reference that a panic leaves unset must still be masked.
    pub(super) fn zeroed_variable(&mut self, ty: Type) -> Value {
        let (function, zero) = (self.builder.entry_points[0].function, self.builder.const_null(ty));
        self.builder.new_local(function, ty, Some(zero))
    }

    fn load_reference(&mut self, mut place: Place, current: Value) -> Place {
        let values = place.targets.iter_mut().flat_map(Target::values_mut).chain(&mut place.lengths);
        values.for_each(|variable| *variable = self.builder.load(*variable));
        if place.targets.len() > 1 {
            let bits = self.builder.load(current);
            for (position, target) in (0..).zip(&mut place.targets) {
                let is_current = self.compute([bits], |[bits]| (bits >> position & 1).differs(0));
                target.guard = self.both(target.guard, Some(is_current));
            }
        }
        place
    }

    /// Gives the cell's place, with any targets that are new to it.
    fn store_reference(&mut self, cell: CellId, mut place: Place, current: Value, mut given: Place) -> Flow<Place> {
        let (zero, always, mut bits) = (self.builder.const_u32(0), self.builder.const_bool(true), 0);
        if given.ty.is_sequence() && given.lengths.is_empty() {
            given.lengths = vec![self.length(&given)];
        }
        for mut target in given.targets {
            target.start = target.start.or(given.ty.is_sequence().then_some(zero));
            target.guard = target.guard.or(Some(always));
            let position = match place.targets.iter().position(|known| known.has_shape_of(&target)) {
                Some(position) => position,
                None => self.add_target(cell, &mut place, target.clone())?,
            };
            for (variable, value) in place.targets[position].values_mut().zip(target.values_mut()) {
                self.builder.store(*variable, *value);
            }
            bits |= 1 << position;
        }
        let bits = self.builder.const_u32(bits);
        for (&variable, value) in place.lengths.iter().zip(given.lengths).chain([(&current, bits)]) {
            self.builder.store(variable, value);
        }
        Ok(place)
    }

    fn add_target(&mut self, cell: CellId, place: &mut Place, mut target: Target) -> Flow<usize> {
        let Cell { was_read, loop_depth, .. } = self.cells[cell.0];
        if was_read && self.loop_depth > loop_depth {
            self.stale_loop = Some(self.stale_loop.map_or(loop_depth, |known| known.min(loop_depth)));
        }
        if place.targets.len() == u32::BITS as usize {
            return self.refuse("a reference cannot choose among more than 32 variables: put them in an array");
        }
        target.values_mut().for_each(|value| *value = self.zeroed_variable(self.builder.type_of(*value)));
        place.targets.push(target);
        Ok(place.targets.len() - 1)
    }
}
