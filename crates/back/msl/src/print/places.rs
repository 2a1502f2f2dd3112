//! Places: what pointers and the parts of composites name.

use scoria_ir::{Module, Operand, Type, TypeKind, Value};
use scoria_spirv::{MemoryAccess, Op, StorageClass};
use scoria_text::{Expr, LANES, Language, Result};

use super::{Printer, is_logical_pointer};
use crate::bind::Space;
use crate::unsupported;

pub(super) struct Place {
    /// For a place that `is_indirect`, a pointer to it.
    expr: Expr,
    is_indirect: bool,
    pub ty: Type,
    space: Space,
    pub is_packed: bool,
    /// It is an array of pointers to buffers.
    holds_pointers: bool,
}

impl Place {
    pub(super) fn new(expr: Expr, ty: Type, space: Space) -> Self {
        Self { expr, is_indirect: false, ty, space, is_packed: false, holds_pointers: false }
    }

    pub(super) fn expr(self) -> Expr {
        if self.is_indirect { self.expr.prefix("*") } else { self.expr }
    }

    fn member(&self, name: &str) -> Expr {
        if self.is_indirect { self.expr.postfix(&["->", name].concat()) } else { self.expr.member(name) }
    }

    /// A pointer to an unsized array is one to its first element, so it is indexed as the array is.
    fn behind(module: &Module, pointer: Expr, ty: Type, space: Space) -> Self {
        Self { is_indirect: !matches!(module[ty], TypeKind::RuntimeArray { .. }), ..Self::new(pointer, ty, space) }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Constant(u32),
    Variable(Value),
}

/// Whether a pointer's name is that of what it points to: a variable, or a reference to one.
pub(super) fn is_variable(module: &Module, pointer: Value) -> bool {
    match module[pointer].op {
        Op::Variable => true,
        Op::FunctionParameter => module.pointer_class(module[pointer].ty) == Some(StorageClass::Function),
        _ => false,
    }
}

/// Whether the instruction names a place, from which a pointer is made by taking its address.
pub(super) fn is_path(module: &Module, inst: Value) -> bool {
    match module[inst].op {
        Op::AccessChain | Op::InBoundsAccessChain => true,
        Op::CopyObject => is_logical_pointer(module, module[inst].ty),
        _ => false,
    }
}

impl Printer<'_> {
    pub(super) fn index(&self, value: Value) -> Index {
        self.module.as_u32(value).map_or(Index::Variable(value), Index::Constant)
    }

    pub(super) fn place(&mut self, pointer: Value) -> Result<Place> {
        let module = self.module;
        let TypeKind::Pointer { class, pointee, .. } = module[module[pointer].ty] else {
            return Err(unsupported("a pointer without a type"));
        };
        if is_variable(module, pointer) {
            let mut place = Place::new(self.variable(pointer), pointee, Space::of_class(class));
            if let Some(bound) = self.bound.get(&pointer) {
                (place.space, place.holds_pointers) = (bound.space, bound.holds_pointers);
            } else if class == StorageClass::Private && self.declared_constants.contains(&pointer) {
                place.space = Space::Constant;
            }
            return Ok(place);
        }
        if is_path(module, pointer) && self.schedule.is_nested(pointer) {
            return self.follow(module.operands(pointer));
        }
        let (address, space) = (self.value(pointer)?, Space::of_class(class));
        let is_packed = space == Space::Device && matches!(module[pointee], TypeKind::Vector { .. });
        Ok(Place { is_packed, ..Place::behind(module, address, pointee, space) })
    }

    /// The place that a base pointer and the indices after it lead to.
    fn follow(&mut self, operands: &[Operand]) -> Result<Place> {
        let [Operand::Value(base), indices @ ..] = operands else { return Err(unsupported(Op::AccessChain)) };
        let base = self.place(*base)?;
        indices
            .iter()
            .filter_map(|index| index.value())
            .try_fold(base, |place, index| self.part(place, self.index(index)))
    }

    /// The part of a value that literal indices lead to.
    pub(super) fn part_of(&mut self, whole: Expr, ty: Type, indices: &[Operand]) -> Result<Place> {
        let mut indices = indices.iter().filter_map(|index| index.literal());
        indices.try_fold(Place::new(whole, ty, Space::Thread), |place, index| self.part(place, Index::Constant(index)))
    }

    pub(super) fn part(&mut self, place: Place, index: Index) -> Result<Place> {
        let (module, whole, space) = (self.module, place.ty, place.space);
        if let (TypeKind::Struct(_), Index::Constant(index)) = (module[whole], index) {
            return self.member(&place, index);
        }
        let ty = module.part_type(whole, 0).ok_or_else(|| unsupported("indexing into this type"))?;
        let at = match index {
            Index::Constant(lane @ 0..4) if module.lanes(whole).is_some() && !place.is_packed => {
                return Ok(Place::new(place.member(LANES[lane as usize]), ty, space));
            }
            Index::Constant(digit @ 0..10) => Expr::atom(&"0123456789"[digit as usize..][..1]),
            Index::Constant(index) => Expr::format(format_args!("{index}")),
            Index::Variable(index) => self.value(index)?,
        };
        if place.holds_pointers {
            return Ok(Place::behind(module, place.expr.index(&at), ty, space));
        }
        let element =
            if self.is_wrapped(whole) && module.is_data(whole) { place.member("items") } else { place.expr() }
                .index(&at);
        let element = if self.context.layout.gap(module, whole) > 0 { element.member("value") } else { element };
        Ok(Place { is_packed: self.element_of(whole).1, ..Place::new(element, ty, space) })
    }

    fn member(&mut self, place: &Place, index: u32) -> Result<Place> {
        let ty = self.module.part_type(place.ty, index).ok_or_else(|| unsupported("a member that its struct lacks"))?;
        self.define_struct(place.ty)?;
        let (member, layout) = (
            place.member(self.names.member(place.ty, index)),
            self.context.layout.members(place.ty).get(index as usize),
        );
        let is_packed = layout.is_some_and(|layout| layout.placement.packs(self.module, ty));
        if layout.is_some_and(|layout| layout.is_raw) {
            let cast = format!("({})", self.declare(ty, is_packed, place.space.keyword(), "*")?);
            return Ok(Place { is_packed, ..Place::behind(self.module, member.prefix(&cast), ty, place.space) });
        }
        Ok(Place { is_packed, ..Place::new(member, ty, place.space) })
    }

    /// A packed vector becomes an ordinary one.
    pub(super) fn read(&mut self, place: Place) -> Result<Expr> {
        if place.is_packed {
            Ok(Expr::call(self.simple_type(place.ty, false)?.as_str(), &[place.expr()]))
        } else {
            Ok(place.expr())
        }
    }

    /// The place that a load or a store touches, seen as volatile if that says so and its variable does not.
    pub(super) fn accessed(&mut self, access: Value, pointer: Value) -> Result<Place> {
        let place = self.place(pointer)?;
        if place.space != Space::Device || !self.module.memory_access(access).contains(MemoryAccess::Volatile) {
            return Ok(place);
        }
        let space = Space::volatile(self.context.options);
        let cast = format!("({})", self.declare(place.ty, place.is_packed, space.keyword(), "*")?);
        Ok(Place { expr: self.untyped_address(pointer)?.prefix(&cast), is_indirect: true, space, ..place })
    }

    /// A pointer to what a variable or a path names, of the type that Metal has for its instruction's.
    pub(super) fn address(&mut self, pointer: Value) -> Result<Expr> {
        let (module, ty, (address, own_space)) =
            (self.module, self.module[pointer].ty, self.address_and_space(pointer)?);
        let is_vector = module.pointee(ty).is_some_and(|pointee| matches!(module[pointee], TypeKind::Vector { .. }));
        let space = module.pointer_class(ty).map_or(Space::Thread, Space::of_class);
        // A pointer to a vector in a buffer is always one to a packed vector.
        if own_space == space && !(is_vector && space == Space::Device) {
            return Ok(address);
        }
        Ok(address.prefix(&format!("({})", self.type_name(ty)?)))
    }

    /// A pointer that is about to be cast, so that only its address space matters.
    pub(super) fn untyped_address(&mut self, pointer: Value) -> Result<Expr> {
        let names_place =
            is_variable(self.module, pointer) || is_path(self.module, pointer) && self.schedule.is_nested(pointer);
        if names_place { self.address_and_space(pointer).map(|(address, _)| address) } else { self.value(pointer) }
    }

    fn address_and_space(&mut self, pointer: Value) -> Result<(Expr, Space)> {
        let module = self.module;
        let (place, last) = match module.operands(pointer) {
            _ if is_variable(module, pointer) => (self.place(pointer)?, None),
            &[Operand::Value(base)] if is_path(module, base) && self.schedule.is_nested(base) => {
                return self.address_and_space(base);
            }
            [path @ .., Operand::Value(last)] if !path.is_empty() => (self.follow(path)?, Some(*last)),
            path => (self.follow(path)?, None),
        };
        if place.space == Space::Constant {
            return Err(unsupported("a variable pointer into constant memory"));
        }
        // Metal has no pointers to lanes.
        if let (TypeKind::Vector { element, .. }, Some(lane)) = (module[place.ty], last) {
            let (space, cast) =
                (place.space, format!("({})", self.declare(element, false, place.space.keyword(), "*")?));
            return Ok((address_of(module, place).prefix(&cast).binary("+", &self.value(lane)?), space));
        }
        let place = last.into_iter().try_fold(place, |place, last| self.part(place, self.index(last)))?;
        let space = place.space;
        if place.is_packed && space == Space::Threadgroup {
            return Err(unsupported("a variable pointer to a vector in a shared block"));
        }
        Ok((address_of(module, place), space))
    }
}

fn address_of(module: &Module, place: Place) -> Expr {
    if place.is_indirect || matches!(module[place.ty], TypeKind::RuntimeArray { .. }) {
        place.expr
    } else {
        place.expr.prefix("&")
    }
}
