//! Taking parts of things: subscripts, fields and swizzles.

use scoria_lower::{ExprKind, Extent, Swizzle};
use smallvec::SmallVec;

use super::{Part, Place, Term, Terms};
use crate::front::{Checked, Front, Name, Reported};
use crate::scopes::Entity;
use crate::types::{Base, BufferClass, Form, Kind, Numeric, RecordId, Ty};

type Indices = SmallVec<[u8; 4]>;

/// The components that `xyzw` or `rgba` name.
fn vector_indices(text: &str) -> Option<Indices> {
    let within = |set: &str| text.chars().map(|letter| set.find(letter).map(|index| index as u8)).collect();
    ["xyzw", "rgba"].into_iter().find_map(within)
}

/// The rows and columns that `_m01_m10` or `_12_21` name.
fn matrix_cells(text: &str) -> Option<Vec<(u32, u32)>> {
    let cell = |cell: &str| match *cell.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some((u32::from(row - b'0'), u32::from(column - b'0'))),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some((u32::from(row - b'1'), u32::from(column - b'1'))),
        _ => None,
    };
    text.strip_prefix('_')?.split('_').map(cell).collect()
}

impl Front<'_> {
    pub(crate) fn index(&mut self, whole: Term, index: Term) -> Checked<Term> {
        match self.types.kind(whole.ty) {
            Kind::Array(element, length) => match self.part_of(whole) {
                Some(Part::Output { wire, vertex: None }) => {
                    let vertex = self.position(index, length.nominal())?;
                    Ok(self.mesh_output(wire, Some(vertex)))
                }
                Some(Part::Output { wire, vertex }) => {
                    let index = self.position(index, length.nominal())?;
                    let index = self.constant_u32(index)?;
                    match self.wire_part(wire, index as usize) {
                        part if part == wire => self.fail("this output of a mesh can only be written whole"),
                        part => Ok(self.mesh_output(part, vertex)),
                    }
                }
                _ if self.is_descriptor_grid(whole) => self.grid_element(whole, index, element, length.nominal()),
                _ => self.element(
                    whole,
                    index,
                    element,
                    if let Extent::Fixed(count) = length { Some(count) } else { None },
                ),
            },
            Kind::Numeric(numeric) if numeric.form != Form::Scalar => self.index_number(whole, numeric, index),
            Kind::Texture(texture) => self.texel(whole, texture, index, None),
            Kind::Buffer(buffer) if buffer.class == BufferClass::Structured => {
                self.buffer_element(whole, buffer, index)
            }
            Kind::Heap { of_samplers } => {
                let (index, ty) = (self.convert(index, Ty::UINT)?, self.ty(Kind::HeapElement { of_samplers }));
                Ok(Term { ty, ..index.read_only() })
            }
            _ => match self.operator_method(whole.ty, "[]") {
                Some(name) => self.call_method(whole, name, &[], &[index]),
                None => self.fail(format!("`{}` cannot be indexed", self.show(whole.ty))),
            },
        }
    }

    /// An index as an integer that may be evaluated more than once.
    pub(crate) fn position(&mut self, index: Term, count: Option<u32>) -> Checked<Term> {
        let is_signed = matches!(self.types.base(index.ty), Some(base) if base.scalar().is_signed());
        let index = self.convert(index, if is_signed { Base::Int } else { Base::Uint }.ty())?;
        match self.program.integer(index.id) {
            Some(known) if known < 0 || count.is_some_and(|count| known >= count.into()) => {
                let range = count.map_or(String::new(), |count| format!(": it must be below {count}"));
                Err(self.error_at(self.span(index), format!("the index {known} is out of range{range}")))
            }
            _ if self.is_repeatable(index) => Ok(index),
            _ => Ok(self.share(index)),
        }
    }

    /// The element of type `ty` of an array, a vector or a matrix that has `count` of them.
    pub(crate) fn element(&mut self, whole: Term, index: Term, ty: Ty, count: Option<u32>) -> Checked<Term> {
        let index = self.position(index, count)?;
        let id = self.program.index(whole.id, index.id, self.here);
        let element = self.term(id, ty);
        Ok(match whole.place {
            Place::ReadOnly => element,
            Place::Writable => element.writable(),
            Place::Part(_) => self.written_as(element, Part::Element { whole, index }),
        })
    }

    fn index_number(&mut self, whole: Term, numeric: Numeric, index: Term) -> Checked<Term> {
        let (ty, count) = match numeric.form {
            Form::Matrix => (numeric.base.vector(numeric.columns), numeric.rows),
            _ => (numeric.base.ty(), numeric.columns),
        };
        if count > 1 {
            return self.element(whole, index, ty, Some(count));
        }
        let (index, only) = (self.position(index, Some(1))?, Term { ty, ..whole });
        Ok(if self.has_effects(index) { self.then(index, only) } else { only })
    }

    fn member_entity(&self, ty: Ty, name: Name) -> Option<Entity> {
        self.scopes.member(self.types[self.types.record(ty)?].scope, name.symbol)
    }

    pub(crate) fn is_field(&self, ty: Ty, name: Name) -> bool {
        matches!(self.member_entity(ty, name), Some(Entity::Field(..)))
    }

    /// Whether a `<` after this member would start a template's arguments.
    pub(crate) fn is_method(&self, ty: Ty, name: Name) -> bool {
        matches!(self.types.kind(ty), Kind::Buffer(_))
            || matches!(self.member_entity(ty, name), Some(Entity::Functions(_)))
    }

    /// `whole.name`.
    pub(crate) fn member(&mut self, whole: Term, name: Name) -> Checked<Term> {
        if let Some(numeric) = self.types.numeric(whole.ty) {
            return self.swizzle(whole, numeric, name);
        }
        self.require_complete(whole.ty)?;
        match (self.member_entity(whole.ty, name), self.types.array(whole.ty)) {
            (Some(Entity::Field(record, index)), _) => self.field(whole, record, index),
            (Some(entity), _) => {
                let shared = self.mention(name, entity)?;
                Ok(if self.has_effects(whole) { self.then(whole, shared) } else { shared })
            }
            (_, Some((_, Extent::Fixed(count)))) if self.text(name.symbol) == "Length" => Ok(self.uint(count)),
            _ => self.unknown_member(whole.ty, name, &[]),
        }
    }

    /// The part of a struct that is its base `base`, or the struct itself.
    pub(crate) fn upcast(&mut self, mut object: Term, base: RecordId) -> Term {
        while let Some(own) = self.types.record(object.ty).filter(|own| *own != base && self.types[*own].base.is_some())
        {
            object = self.own_field(object, own, 0);
        }
        object
    }

    /// The field `index` of `record`, which is the object's type or one of its bases.
    pub(crate) fn field(&mut self, object: Term, record: RecordId, index: usize) -> Checked<Term> {
        let object = self.upcast(object, record);
        if self.types.record(object.ty) != Some(record) {
            return self.mismatch(object, &format!("`{}`", self.show(self.types[record].ty)));
        }
        let fields = &self.types[record].fields;
        let field = fields[index];
        let Some(bits) = field.bits else { return Ok(self.own_field(object, record, index)) };
        let first = fields.iter().position(|other| other.member == field.member).ok_or(Reported)?;
        let member = self.own_field(object, record, first);
        let value = self.extract_bits(member, bits, field.ty)?;
        Ok(if member.place == Place::ReadOnly { value } else { self.written_as(value, Part::Bits { member, bits }) })
    }

    /// The whole member that holds a field.
    fn own_field(&mut self, object: Term, record: RecordId, index: usize) -> Term {
        if let Some(Part::Output { wire, vertex }) = self.part_of(object) {
            return self.mesh_output(self.wire_part(wire, index), vertex);
        }
        let field = &self.types[record].fields[index];
        self.part(object, field.member, field.ty)
    }

    fn swizzle(&mut self, whole: Term, numeric: Numeric, name: Name) -> Checked<Term> {
        let text = self.text(name.symbol);
        let indices: Option<Indices> = match numeric.form {
            Form::Matrix => matrix_cells(text).and_then(|cells| {
                let index = |(row, column)| {
                    (row < numeric.rows && column < numeric.columns).then_some((row * numeric.columns + column) as u8)
                };
                cells.into_iter().map(index).collect()
            }),
            _ => vector_indices(text).filter(|indices| indices.iter().all(|index| u32::from(*index) < numeric.columns)),
        };
        match indices.filter(|indices| indices.len() <= 4) {
            Some(indices) => {
                let whole = self.settle(whole);
                self.components(whole, &indices)
            }
            None => Err(self.error_at(name.span, format!("`{}` has no components `{text}`", self.show(whole.ty)))),
        }
    }

    /// Components of a number, counting row by row.
    pub(crate) fn components(&mut self, whole: Term, indices: &[u8]) -> Checked<Term> {
        let (numeric, swizzle) = (self.number_of(whole)?, Swizzle::new(indices.iter().copied()));
        let ty = numeric.base.lanes(indices.len() as u32);
        let value = match indices {
            [only] => self.component_of(whole, numeric, (*only).into()),
            _ if numeric.is_grid() => {
                let source = self.reusable(whole);
                let parts: Terms =
                    indices.iter().map(|index| self.component_of(source, numeric, (*index).into())).collect();
                self.compose(ty, &parts)
            }
            _ => {
                let id = self.program.swizzle(whole.id, swizzle, self.here);
                let has_address =
                    whole.place == Place::Writable && matches!(self.program[id].kind, ExprKind::Swizzle(..));
                if has_address { self.term(id, ty).writable() } else { self.term(id, ty) }
            }
        };
        Ok(match (whole.place, value.place) {
            _ if swizzle.repeats() => value.read_only(),
            (Place::ReadOnly, _) | (_, Place::Writable | Place::Part(_)) => value,
            _ => self.written_as(value, Part::Components { whole, indices: indices.into() }),
        })
    }

    /// `count` components of a vector, from `first` on.
    pub(crate) fn slice(&mut self, whole: Term, first: u32, count: u32) -> Checked<Term> {
        if first == 0 && self.number_of(whole)?.count() == count {
            return Ok(whole);
        }
        self.components(whole, &(first as u8..(first + count) as u8).collect::<Indices>())
    }
}
