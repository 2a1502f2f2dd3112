//! Structs: their fields, bases and bit fields.

use scoria_lower::{Extent, Member, Precision, StructId, Type, TypeKind};
use scoria_source::Symbol;
use smallvec::SmallVec;

use super::{Argument, Base, Form, Kind, Numeric, Ty};
use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::front::{Checked, Front, Name};
use crate::scopes::{Entity, ScopeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(pub(super) u32);

/// Where a bit field lies in its member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) offset: u32,
    pub(crate) width: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) ty: Ty,
    pub(crate) annotations: Annotations,
    /// The member of the lowered struct that holds it.
    pub(crate) member: u32,
    pub(crate) bits: Option<Bits>,
}

pub(crate) struct Record {
    pub(crate) name: Option<Symbol>,
    pub(crate) ty: Ty,
    pub(crate) scope: ScopeId,
    /// The base, which is also the first field.
    pub(crate) base: Option<RecordId>,
    pub(crate) fields: Vec<Field>,
    /// The template that it is an instance of, and with what.
    pub(crate) instance_of: Option<(usize, SmallVec<[Argument; 2]>)>,
    /// Whether its definition has started, and whether that has ended.
    pub(crate) is_begun: bool,
    pub(crate) is_complete: bool,
    pub(crate) is_interface: bool,
    /// How many scalars and resources an initializer list gives it, unless that cannot be known.
    pub(crate) leaves: Option<u64>,
    /// How many parts it has at all depths, which bounds the work of taking it apart.
    weight: Option<u64>,
    /// Whether it holds a matrix that [`Front::is_unstorable_matrix`].
    pub(crate) has_unstorable_matrix: bool,
    lowered: StructId,
    members: Vec<Member>,
}

impl Front<'_> {
    /// Starts a struct whose members come later.
    pub(crate) fn new_record(&mut self, name: Option<Symbol>) -> RecordId {
        let id = RecordId(self.types.records.len() as u32);
        self.types.records.push(Record {
            name,
            ty: Ty::ERROR,
            scope: self.scopes.open(self.context.scope, Some(id)),
            base: None,
            fields: Vec::new(),
            instance_of: None,
            is_begun: false,
            is_complete: false,
            is_interface: false,
            leaves: Some(0),
            weight: Some(1),
            has_unstorable_matrix: false,
            lowered: self.program.types.declare(name, None),
            members: Vec::new(),
        });
        self.types[id].ty = self.types.add(Kind::Record(id), Type::ERROR);
        id
    }

    pub(crate) fn complete_record(&mut self, id: RecordId) -> Checked<()> {
        let record = &mut self.types[id];
        let lowered = self.program.types.define(record.lowered, std::mem::take(&mut record.members));
        record.is_complete = true;
        let index = record.ty.0 - Numeric::LIMIT;
        self.types.kinds[index as usize].1 = lowered;
        self.within_limits(lowered)?;
        self.complete_pointers_to(self.types[id].ty);
        Ok(())
    }

    pub(crate) fn require_complete(&mut self, ty: Ty) -> Checked<()> {
        match self.types.record(ty) {
            Some(id) if !self.types[id].is_complete => self.fail(format!("`{}` is not complete here", self.show(ty))),
            _ => Ok(()),
        }
    }

    pub(crate) fn inherit(&mut self, id: RecordId, base: Ty) -> Checked<()> {
        self.require_complete(base)?;
        let Some(parent) = self.types.record(base) else {
            return self.fail(format!("a base must be a struct, which `{}` is not", self.show(base)));
        };
        if self.types[parent].is_interface {
            return Ok(());
        } else if self.types[id].base.replace(parent).is_some() {
            return self.fail("a struct can have only one base that is not an interface");
        }
        self.scopes.import(self.types[id].scope, self.types[parent].scope);
        let name = Name { symbol: self.intern("base"), span: self.here };
        self.push_field(id, name, base, Annotations::default(), None);
        Ok(())
    }

    pub(crate) fn add_field(&mut self, id: RecordId, name: Name, ty: Ty, annotations: Annotations, width: Option<u32>) {
        let entity = match self.check_field(ty, width) {
            Ok(()) => Entity::Field(id, self.push_field(id, name, ty, annotations, width)),
            Err(_) => Entity::Unknown,
        };
        // glslang lets two members have one name.
        if self.options.follows_glslang() && self.scopes.own(self.context.scope, name.symbol).is_some() {
            return;
        }
        self.declare(name, entity);
    }

    fn check_field(&mut self, ty: Ty, width: Option<u32>) -> Checked<()> {
        self.require_storable(ty)?;
        let Some(width) = width else { return Ok(()) };
        match self.types.numeric(ty).filter(|it| it.form == Form::Scalar && it.base.is_integer()) {
            Some(numeric) if (1..=numeric.base.scalar().width()).contains(&width) => Ok(()),
            Some(_) => self.fail(format!("a bit field of `{}` cannot have {width} bits", self.show(ty))),
            None => self.fail(format!("a bit field must be an integer, not `{}`", self.show(ty))),
        }
    }

    fn push_field(&mut self, id: RecordId, name: Name, ty: Ty, annotations: Annotations, width: Option<u32>) -> usize {
        let storage_width = |ty| self.types.base(ty).map_or(0, |base: Base| base.scalar().width());
        let last = self.types[id].fields.last().filter(|last| storage_width(last.ty) == storage_width(ty));
        let free = last.and_then(|last| last.bits).map(|bits| bits.offset + bits.width);
        let shared = free.zip(width).filter(|(free, width)| free + width <= storage_width(ty));
        let bits = width.map(|width| Bits { offset: shared.map_or(0, |(free, _)| free), width });
        if shared.is_none() {
            let member = self.member_for(name, ty, &annotations);
            self.types[id].members.push(member);
        }
        let (leaves, weight) = (self.leaves(ty), self.weight(ty));
        let is_unstorable = self.is_unstorable_matrix(ty, annotations.modifiers);
        let record = &mut self.types[id];
        record.has_unstorable_matrix |= is_unstorable;
        record.weight = record.weight.zip(weight).and_then(|(earlier, own)| earlier.checked_add(own));
        record.leaves = record.leaves.zip(leaves).and_then(|(earlier, own)| earlier.checked_add(own));
        record.fields.push(Field { name, ty, annotations, member: record.members.len() as u32 - 1, bits });
        record.fields.len() - 1
    }

    /// What holds a field or a constant buffer's variable.
    pub(crate) fn member_for(&mut self, name: Name, ty: Ty, annotations: &Annotations) -> Member {
        let precise = annotations.has(Modifiers::PRECISE);
        self.has_precise |= precise;
        Member {
            precise,
            precision: self.precision(self.types.innermost(ty)),
            // HLSL's rows are SPIR-V's columns.
            row_major: Some(!self.is_row_major(annotations.modifiers)),
            offset: self.attribute_number(annotations, AttributeKind::Offset),
            ..Member::new(name.symbol, name.span, self.types.lowered(ty))
        }
    }

    pub(crate) fn is_row_major(&self, modifiers: Modifiers) -> bool {
        modifiers.row_major().or(self.tokens.row_major_at(self.context.position)).unwrap_or(self.options.row_major)
    }

    pub(crate) fn precision(&self, ty: Ty) -> Precision {
        if Numeric::decode(ty).is_some_and(|it| it.base.is_relaxed()) { Precision::Relaxed } else { Precision::Full }
    }

    /// How many scalars and resources an initializer list gives a value of `ty`.
    pub(crate) fn leaves(&self, ty: Ty) -> Option<u64> {
        match self.types.kind(ty) {
            Kind::Numeric(numeric) => Some(numeric.count().into()),
            Kind::Array(element, length) => self.leaves(element)?.checked_mul(length.nominal()?.into()),
            Kind::Record(id) => self.types[id].leaves,
            _ => Some(1),
        }
    }

    pub(crate) fn weight(&self, ty: Ty) -> Option<u64> {
        match self.types.kind(ty) {
            Kind::Array(element, Extent::Fixed(count)) => self.weight(element)?.checked_mul(count.into()),
            Kind::Array(..) => None,
            Kind::Record(id) => self.types[id].weight,
            _ => self.leaves(ty),
        }
    }

    /// Whether `ty` holds a matrix that is stored by columns and is not of floats, which SPIR-V has no type for.
    pub(crate) fn is_unstorable_matrix(&self, ty: Ty, modifiers: Modifiers) -> bool {
        match self.types.kind(self.types.innermost(ty)) {
            Kind::Numeric(numeric) => numeric.is_grid() && !numeric.base.is_float() && !self.is_row_major(modifiers),
            Kind::Record(id) => self.types[id].has_unstorable_matrix,
            _ => false,
        }
    }

    /// A struct that no source declares.
    pub(crate) fn anonymous_struct(&mut self, name: &str, members: &[(&str, Type)]) -> Type {
        let name = self.intern(name);
        let members = members.iter().map(|(name, ty)| Member::new(self.intern(name), self.here, *ty)).collect();
        let id = self.program.types.declare(Some(name), None);
        self.program.types.define(id, members)
    }

    /// The struct that an instruction with these two results gives.
    pub(crate) fn result_struct(&mut self, members: [Ty; 2]) -> Type {
        if let Some(known) = self.types.pairs.get(&members) {
            return *known;
        }
        let [first, second] = members.map(|ty| self.types.lowered(ty));
        let ty = self.anonymous_struct("ResType", &[("first", first), ("second", second)]);
        self.types.pairs.insert(members, ty);
        ty
    }

    /// Whether `derived` is `base`, or has it among its bases.
    pub(crate) fn derives_from(&self, derived: RecordId, base: RecordId) -> bool {
        std::iter::successors(Some(derived), |id| self.types[*id].base).any(|id| id == base)
    }

    pub(super) fn struct_type(&mut self, id: StructId) -> Type {
        self.program.types.intern(TypeKind::Struct(id))
    }
}
