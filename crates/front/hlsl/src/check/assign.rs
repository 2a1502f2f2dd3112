//! Assignments, and the things that can be assigned to although they have no address.

use scoria_lower::{ExprKind, Role, Traits};
use scoria_spirv::{Op, StorageClass};
use smallvec::SmallVec;

use super::{Operator, Place, Term, Terms};
use crate::entry::WireId;
use crate::front::{Checked, Front};
use crate::types::{Bits, Kind, Texture, Ty};

/// How to write something that has no address. What it names may be evaluated more than once.
#[derive(Clone)]
pub(crate) enum Part {
    Texel {
        image: Term,
        texture: Texture,
        coordinate: Term,
        sample: Option<Term>,
    },
    /// Components of a vector or matrix, counting row by row.
    Components {
        whole: Term,
        indices: SmallVec<[u8; 4]>,
    },
    /// A component whose index is known only at run time.
    Element {
        whole: Term,
        index: Term,
    },
    Bits {
        member: Term,
        bits: Bits,
    },
    /// An array of a mesh's outputs, or the element at `vertex`.
    Output {
        wire: WireId,
        vertex: Option<Term>,
    },
}

impl Front<'_> {
    /// Lets `value` be assigned to in the way that `part` says.
    pub(crate) fn written_as(&mut self, value: Term, part: Part) -> Term {
        self.parts.push(part);
        Term { place: Place::Part(self.parts.len() as u32 - 1), ..value }
    }

    pub(crate) fn part_of(&self, term: Term) -> Option<Part> {
        if let Place::Part(index) = term.place { Some(self.parts[index as usize].clone()) } else { None }
    }

    /// Checks that `target` can be written, and notes if it is in the object of the present method.
    pub(crate) fn require_writable(&mut self, mut target: Term) -> Checked<()> {
        if target.place == Place::ReadOnly {
            return Err(self.error_at(self.span(target), self.why_read_only(target)));
        }
        while let Some(
            Part::Components { whole, .. } | Part::Element { whole, .. } | Part::Bits { member: whole, .. },
        ) = self.part_of(target)
        {
            target = whole;
        }
        if let Some(function) = self.context.function.filter(|_| self.is_in_this(target)) {
            self.functions[function.index()].writes_object = true;
        }
        Ok(())
    }

    pub(crate) fn is_in_this(&self, term: Term) -> bool {
        self.context.this.is_some_and(|this| self.program.root_variable(this.id) == self.program.root_variable(term.id))
    }

    fn why_read_only(&self, target: Term) -> &'static str {
        let role = self.program.root_variable(target.id).map(|variable| self.program[variable].role);
        match (self.program[target.id].kind, self.program.storage(target.id)) {
            (ExprKind::Swizzle(_, swizzle), _) if swizzle.repeats() => {
                "this names a component twice, so it cannot be written"
            }
            (_, Some(StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::PushConstant)) => {
                "this is a uniform, so it cannot be written: a global that changes must be `static`"
            }
            (_, Some(StorageClass::StorageBuffer)) => "this buffer is read-only: one that is written must be `RW`",
            _ if matches!(role, Some(Role::Local | Role::Global)) || self.is_constant(target) => {
                "this is a constant, so it cannot be written"
            }
            _ => "this is only a value, so it cannot be written",
        }
    }

    pub(crate) fn assign(&mut self, target: Term, value: Term) -> Checked<Term> {
        self.require_writable(target)?;
        if matches!(self.types.kind(target.ty), Kind::RayQuery { .. }) {
            return self.fail("a `RayQuery` cannot be copied");
        }
        let value = self.convert(value, target.ty)?;
        self.note_non_uniform(target, value);
        self.store(target, value)
    }

    /// A local that has held a value that `NonUniformResourceIndex` marks keeps the mark.
    pub(crate) fn note_non_uniform(&mut self, target: Term, value: Term) {
        if let ExprKind::Variable(variable) = self.program[target.id].kind
            && self.program[value.id].traits.has(Traits::NON_UNIFORM)
            && self.types.numeric(target.ty).is_some_and(|numeric| numeric.base.is_integer())
        {
            self.program[variable].non_uniform |= self.program[variable].role == Role::Local;
        }
    }

    /// Writes a value of the target's type, and gives that value.
    pub(crate) fn store(&mut self, target: Term, value: Term) -> Checked<Term> {
        let Some(part) = self.part_of(target) else {
            let id = self.program.assign(target.id, value.id, self.here);
            return Ok(self.term(id, target.ty));
        };
        let value = self.share(value);
        let write = match part {
            Part::Texel { image, texture, coordinate, sample } => {
                self.write_texel(image, texture, [Some(coordinate), sample], value)?
            }
            Part::Components { whole, indices } => self.store_components(whole, &indices, value)?,
            Part::Element { whole, index } => {
                let changed = self.instruction(Op::VectorInsertDynamic, whole.ty, &[whole, value, index]);
                self.store(whole, changed)?
            }
            Part::Bits { member, bits } => {
                let changed = self.insert_bits(member, value, bits)?;
                let write = self.store(member, changed)?;
                return Ok(self.in_order(&[value, write, target]));
            }
            Part::Output { wire, vertex: Some(vertex) } => self.write_wire(wire, Some(vertex), value)?,
            Part::Output { .. } => {
                return self.fail("a mesh's outputs must be written one element at a time, in the entry point");
            }
        };
        Ok(self.in_order(&[value, write, value]))
    }

    fn store_components(&mut self, whole: Term, indices: &[u8], value: Term) -> Checked<Term> {
        let (shape, given) = (self.number_of(whole)?, self.split(value)?);
        if whole.place == Place::Writable {
            let write = |(index, component): (&u8, &Term)| {
                let target = self.component_of(whole, shape, (*index).into());
                self.store(target, *component)
            };
            let writes = indices.iter().zip(&given).map(write).collect::<Checked<Terms>>()?;
            return Ok(self.in_order(&writes));
        }
        let mut components = self.split(whole)?;
        indices.iter().zip(given).for_each(|(index, component)| components[usize::from(*index)] = component);
        let changed = self.compose(whole.ty, &components);
        self.store(whole, changed)
    }

    /// `target op= value`, whose result is the old value or the new.
    pub(crate) fn update(&mut self, operator: Operator, target: Term, value: Term, yields_old: bool) -> Checked<Term> {
        self.require_writable(target)?;
        if self.has_effects(value) && !matches!(self.program[value.id].kind, ExprKind::Shared(_)) {
            // The right side comes first, and may change the target.
            let value = self.share(value);
            let update = self.update(operator, target, value, yields_old)?;
            return Ok(self.then(value, update));
        }
        let is_direct = target.place == Place::Writable && self.types.numeric(target.ty).is_some();
        let old = match is_direct {
            true => Term { id: self.program.current(target.id), ..target.read_only() },
            false => self.share(target),
        };
        let new = self.binary(operator, old, value)?;
        let new = self.convert(new, target.ty)?;
        if is_direct {
            return Ok(self.add(ExprKind::Update { target: target.id, value: new.id, yields_old }, target.ty));
        }
        let write = self.store(target, new)?;
        Ok(if yields_old { self.then(write, old) } else { write })
    }

    /// `++` or `--`.
    pub(crate) fn step(&mut self, operator: Operator, target: Term, yields_old: bool) -> Checked<Term> {
        self.number_of(target)?;
        let one = self.literal_integer(1);
        self.update(operator, target, one, yields_old)
    }

    /// The value of a bit field of type `ty`.
    pub(crate) fn extract_bits(&mut self, member: Term, bits: Bits, ty: Ty) -> Checked<Term> {
        let word = self.cast(member.read_only(), ty)?;
        let width = self.number_of(word)?.base.scalar().width();
        let [above, below] = [width - bits.offset - bits.width, width - bits.width].map(|count| self.uint(count));
        let raised = self.binary(Operator::ShiftLeft, word, above)?;
        let lowered = self.binary(Operator::ShiftRight, raised, below)?;
        self.cast(lowered, ty)
    }

    /// `member` with a bit field set to `value`.
    pub(crate) fn insert_bits(&mut self, member: Term, value: Term, bits: Bits) -> Checked<Term> {
        let base = self.number_of(member)?.base;
        let ones = u64::MAX >> (64 - bits.width) << bits.offset;
        let [inside, outside] = [ones, !ones].map(|mask| self.constant(base.ty(), &[base.scalar().truncate(mask)]));
        let (value, offset) = (self.with_base(value, base), self.uint(bits.offset));
        let moved = self.binary(Operator::ShiftLeft, value, offset)?;
        let (kept, added) = (self.binary(Operator::And, member, outside)?, self.binary(Operator::And, moved, inside)?);
        let merged = self.binary(Operator::Or, kept, added)?;
        self.cast(merged, member.ty)
    }
}
