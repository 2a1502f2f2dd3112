//! Values as flat runs of scalars, which is how HLSL's constructors, initializer lists and casts see them.

use scoria_lower::{ExprKind, Extent, Layout, Layouts, Packing};
use scoria_spirv::Op;

use super::{Initializer, Term, Terms};
use crate::front::{Checked, Front, Reported};
use crate::types::{Kind, Numeric, RecordId, Ty};

/// The most scalars and elements that a value is taken apart into, or put together from.
const MOST_LEAVES: u64 = 1 << 20;

/// The most scalars of a zero that is folded like any constant.
const MOST_FOLDED_ZEROS: u32 = 1 << 10;

impl Front<'_> {
    /// The component of a scalar, vector or matrix at `index`, counting row by row.
    pub(crate) fn component_of(&mut self, whole: Term, numeric: Numeric, index: u32) -> Term {
        let ty = numeric.base.ty();
        if numeric.is_grid() {
            let row = self.part(whole, index / numeric.columns, numeric.base.vector(numeric.columns));
            return self.part(row, index % numeric.columns, ty);
        }
        if numeric.count() == 1 { Term { ty, ..whole } } else { self.part(whole, index, ty) }
    }

    /// The components of a number, the elements of an array, or the fields of a struct. Anything else has none.
    pub(crate) fn split(&mut self, whole: Term) -> Checked<Terms> {
        self.require_few_leaves(whole.ty)?;
        if self.is_descriptor_grid(whole) {
            return self.fail(super::convert::WHOLE_GRID);
        }
        let whole = self.reusable(whole.read_only());
        match self.types.kind(whole.ty) {
            Kind::Numeric(numeric) => {
                Ok((0..numeric.count()).map(|index| self.component_of(whole, numeric, index)).collect())
            }
            Kind::Array(element, length) => {
                Ok((0..length.nominal().unwrap_or(0)).map(|index| self.part(whole, index, element)).collect())
            }
            Kind::Record(id) => (0..self.types[id].fields.len()).map(|index| self.field(whole, id, index)).collect(),
            _ => Ok(Terms::new()),
        }
    }

    pub(crate) fn require_few_leaves(&mut self, ty: Ty) -> Checked<()> {
        match self.weight(ty) {
            Some(0..=MOST_LEAVES) => Ok(()),
            _ => self.fail(format!(
                "this needs a fixed number of parts, within the limit of {MOST_LEAVES}, but has `{}`",
                self.show(ty)
            )),
        }
    }

    /// `T(…)`.
    pub(crate) fn construct(&mut self, ty: Ty, arguments: &[Term]) -> Checked<Term> {
        let (ty, _) = self.unwrapped(ty);
        match arguments {
            _ if ty == Ty::ERROR => Err(Reported),
            [only] => self.cast(*only, ty),
            [] if self.types.record(ty).is_some() => self.zero(ty),
            _ => self.list_value(ty, arguments),
        }
    }

    /// What a variable of type `ty` starts as. An array without a size takes one from it.
    pub(crate) fn initial_value(&mut self, ty: Ty, initializer: Initializer) -> Checked<Term> {
        match (initializer, self.types.array(ty)) {
            _ if ty == Ty::ERROR => Err(Reported),
            (Initializer::List(items), _) => self.list_value(ty, &items),
            (Initializer::Value(value), Some((element, Extent::Unsized))) => {
                let length = self.types.array(value.ty).map_or(Extent::Fixed(1), |(_, length)| length);
                let sized = self.array_of(element, length)?;
                self.convert(value, sized)
            }
            (Initializer::Value(value), _) => self.convert(value, ty),
        }
    }

    fn list_value(&mut self, mut ty: Ty, items: &[Term]) -> Checked<Term> {
        let mut given = 0_u64;
        for item in items {
            if matches!(item.ty, Ty::ERROR | Ty::VOID | Ty::STRING) {
                return self.mismatch(*item, "a value");
            }
            given = given.saturating_add(self.leaves(item.ty).unwrap_or(u64::MAX));
        }
        if let Some((element, Extent::Unsized)) = self.types.array(ty) {
            let count = given.div_ceil(self.leaves(element).unwrap_or(1).max(1)).clamp(1, MOST_LEAVES + 1);
            ty = self.array_of(element, Extent::Fixed(count as u32))?;
        }
        self.require_complete(ty)?;
        self.require_few_leaves(ty)?;
        let wanted = self.leaves(ty).unwrap_or(0);
        // glslang fills the rest with zeros.
        if given < wanted && self.options.follows_glslang() && !self.holds_handles(ty) {
            let zero = self.literal_integer(0);
            let padded: Vec<Term> = items.iter().copied().chain((given..wanted).map(|_| zero)).collect();
            return self.assemble(ty, &padded);
        } else if given != wanted {
            return self.fail(format!("`{}` takes {wanted} scalars, but these are {given}", self.show(ty)));
        }
        let is_number = |item: &Term| self.types.numeric(item.ty).is_some();
        match self.types.numeric(ty).filter(|_| items.len() > 1 && items.iter().all(is_number)) {
            Some(numeric) => {
                let parts: Terms = items.iter().map(|item| self.with_base(*item, numeric.base)).collect();
                Ok(self.compose(ty, &parts))
            }
            None => self.assemble(ty, items),
        }
    }

    /// A value of type `ty` from the first scalars of `items`, which have enough.
    pub(crate) fn assemble(&mut self, ty: Ty, items: &[Term]) -> Checked<Term> {
        self.require_few_leaves(ty)?;
        self.take(ty, &mut items.iter().rev().copied().collect())
    }

    /// Takes a value from the end of `rest`, splitting what is there only as far as it must.
    fn take(&mut self, ty: Ty, rest: &mut Vec<Term>) -> Checked<Term> {
        let wanted = self.leaves(ty).unwrap_or(0);
        let is_composite = |this: &Self, ty| {
            matches!(this.types.kind(ty), Kind::Array(..) | Kind::Record(_)) || this.leaves(ty) != Some(1)
        };
        while let Some(&next) = rest.last().filter(|_| wanted > 0) {
            let is_alike = self.leaves(next.ty) == Some(wanted) && self.cost(next.ty, ty).is_some();
            if is_alike || !is_composite(self, ty) && !is_composite(self, next.ty) {
                rest.pop();
                return self.convert(next, ty);
            } else if is_composite(self, ty) && self.leaves(next.ty).is_some_and(|given| (1..=wanted).contains(&given))
            {
                break;
            }
            rest.pop();
            rest.extend(self.split(next)?.into_iter().rev());
        }
        self.build(ty, &mut |this, part| this.take(part, rest))
    }

    /// Puts a composite together from what `part` gives for the type of each of its parts in turn.
    pub(crate) fn build(&mut self, ty: Ty, part: &mut dyn FnMut(&mut Self, Ty) -> Checked<Term>) -> Checked<Term> {
        let (element, count) = match self.types.kind(ty) {
            Kind::Numeric(numeric) if numeric.count() > 1 => (numeric.base.ty(), numeric.count()),
            Kind::Array(element, length) => (element, length.nominal().unwrap_or(0)),
            Kind::Record(id) => {
                let fields = (0..self.types[id].fields.len()).map(|index| part(self, self.types[id].fields[index].ty));
                let fields = fields.collect::<Checked<Terms>>()?;
                return self.record_value(id, &fields);
            }
            _ => return self.fail(format!("there is no value here for a `{}`", self.show(ty))),
        };
        let parts = (0..count).map(|_| part(self, element)).collect::<Checked<Terms>>()?;
        Ok(self.compose(ty, &parts))
    }

    /// A struct from a value for each field. Bit fields share members.
    pub(crate) fn record_value(&mut self, id: RecordId, fields: &[Term]) -> Checked<Term> {
        let mut members = Terms::new();
        for (index, value) in fields.iter().enumerate() {
            let field = self.types[id].fields[index];
            let Some(bits) = field.bits else {
                members.push(*value);
                continue;
            };
            let earlier = if bits.offset > 0 { members.pop() } else { None };
            let earlier = earlier.unwrap_or_else(|| self.constant(field.ty, &[0]));
            members.push(self.insert_bits(earlier, *value, bits)?);
        }
        Ok(self.compose(self.types[id].ty, &members))
    }

    /// A struct or an array with the scalar `value` in each of its scalars.
    pub(crate) fn fill(&mut self, value: Term, ty: Ty) -> Checked<Term> {
        if self.is_constant(value) && self.program.scalars(value.id) == Some(&[0]) {
            return self.zero(ty);
        }
        self.require_few_leaves(ty)?;
        let value = self.share(value);
        self.fill_parts(value, ty)
    }

    fn fill_parts(&mut self, value: Term, ty: Ty) -> Checked<Term> {
        match self.types.kind(ty) {
            Kind::Array(..) | Kind::Record(_) => self.build(ty, &mut |this, part| this.fill_parts(value, part)),
            Kind::Stream(..) => Ok(self.constant(ty, &[0])),
            _ if self.holds_handles(ty) => Ok(self.instruction(Op::Undef, ty, &[])),
            _ => self.cast(value, ty),
        }
    }

    pub(crate) fn zero(&mut self, ty: Ty) -> Checked<Term> {
        match self.lowered_scalars(ty) {
            Some(count @ 0..=MOST_FOLDED_ZEROS) => Ok(self.constant(ty, &vec![0; count as usize])),
            _ if self.holds_handles(ty) => {
                self.require_few_leaves(ty)?;
                let zero = self.literal_integer(0);
                self.fill_parts(zero, ty)
            }
            _ => Ok(self.add(ExprKind::Zero, ty)),
        }
    }

    /// The size and the alignment of a value in a byte-address buffer.
    pub(crate) fn packed_footprint(&mut self, ty: Ty) -> Checked<(u32, u32)> {
        self.require_data(ty)?;
        let layout = Layout { packing: Packing::Scalar, row_major: false };
        let footprint = Layouts::default().footprint(&self.program.types, self.types.lowered(ty), layout);
        Ok((footprint.size.checked_next_multiple_of(footprint.align).unwrap_or(u32::MAX), footprint.align))
    }

    pub(crate) fn size_of(&mut self, ty: Ty) -> Checked<u32> {
        Ok(self.packed_footprint(ty)?.0)
    }
}
