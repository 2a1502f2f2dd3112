//! Conversions: which are implicit, what each costs an overload, and the code for them.

use scoria_lower::{Constness, ExprKind, Extent, Swizzle};
use scoria_spirv::Op;

use super::{Term, Terms};
use crate::front::{Checked, Front, Reported};
use crate::types::{Base, Form, Kind, Numeric, Ty};

/// How far a conversion goes. Each kind outweighs any usual number of those before it.
pub(crate) type Cost = u64;

const LITERAL: Cost = 1;
const REFORM: Cost = 1 << 4;
const SPLAT: Cost = 1 << 8;
const PROMOTION: Cost = 1 << 12;
const CONVERSION: Cost = 1 << 20;
/// Between an integer and a floating-point number.
const CROSSING: Cost = 1 << 28;
const TRUNCATION: Cost = 1 << 36;

/// The most that arguments may cost and still be called an exact match.
pub(crate) const NEARLY_EXACT: Cost = SPLAT - 1;

pub(super) const WHOLE_GRID: &str = "an array of arrays of resources can be used only one element at a time";

fn base_cost(from: Base, to: Base) -> Cost {
    let distance = |base: Base| (base as Cost).abs_diff(to as Cost);
    match (from.is_float(), to.is_float()) {
        _ if from == to => 0,
        _ if to == Base::Bool => CROSSING + 2 * CONVERSION,
        (false, true) => CROSSING + PROMOTION * (distance(Base::Float) * 2 + Cost::from(to == Base::Half)),
        (true, false) => CROSSING + CONVERSION + PROMOTION * distance(Base::Int),
        _ if from.is_literal() => LITERAL * (2 * distance(from.standard()) + Cost::from(to < from.standard()) + 1),
        _ if from == Base::Bool => CONVERSION + PROMOTION * (2 * distance(Base::Int) + Cost::from(to < Base::Int)),
        _ if from < to && from.scalar().is_signed() == to.scalar().is_signed() => PROMOTION * distance(from),
        _ => CONVERSION + PROMOTION * (2 * distance(from) + Cost::from(to < from)),
    }
}

fn shape_cost(from: Numeric, to: Numeric) -> Option<Cost> {
    let fits = match (from.form, to.form) {
        _ if from.count() == 1 && to.count() > 1 => return Some(SPLAT + Cost::from(to.count())),
        _ if to.count() == 1 => true,
        (Form::Matrix, Form::Matrix) => to.rows <= from.rows && to.columns <= from.columns,
        _ => to.count() == from.count() || to.count() < from.count() && !from.is_grid() && !to.is_grid(),
    };
    let cost = match from.count().saturating_sub(to.count()) {
        0 => 0,
        dropped => TRUNCATION + CROSSING * 4 * Cost::from(dropped),
    };
    fits.then_some(cost + if from.form == to.form { 0 } else { REFORM })
}

impl Front<'_> {
    /// What the implicit conversion from one type to another costs, if there is one.
    pub(crate) fn cost(&self, from: Ty, to: Ty) -> Option<Cost> {
        if from == to {
            return Some(0);
        } else if let (Some(source), Some(target)) = (self.types.numeric(from), self.types.numeric(to)) {
            let enumerated = |ty, numeric: Numeric, cost| if ty == numeric.ty() { 0 } else { cost };
            let enums = enumerated(from, source, PROMOTION) + enumerated(to, target, TRUNCATION);
            return Some(shape_cost(source, target)? + base_cost(source.base, target.base) + enums);
        }
        match (self.types.kind(from), self.types.kind(to)) {
            (Kind::Record(derived), Kind::Record(base)) => self.derives_from(derived, base).then(|| {
                CONVERSION
                    * std::iter::successors(Some(derived), |id| self.types[*id].base)
                        .take_while(|id| *id != base)
                        .count() as Cost
            }),
            (Kind::Array(source, length), Kind::Array(target, wanted)) => {
                let fits = length == wanted || wanted == Extent::Unsized && self.types.is_resource(target);
                self.cost(source, target).filter(|_| fits && self.leaves(source) == self.leaves(target))
            }
            (Kind::Texture(source), Kind::Texture(target)) if source.without_format() == target.without_format() => {
                Some(0)
            }
            (Kind::Texture(source), Kind::Texture(target)) => {
                let is_alike = self.image(source.without_format()) == self.image(target.without_format());
                (is_alike && source.texel.count() == target.texel.count()).then_some(CONVERSION)
            }
            (Kind::Sampler { .. }, Kind::Sampler { .. }) => self.options.follows_glslang().then_some(CONVERSION),
            (Kind::HeapElement { of_samplers }, target) => match target {
                Kind::Sampler { .. } => of_samplers,
                Kind::Record(_) => !of_samplers,
                _ => !of_samplers && self.types.is_resource(to),
            }
            .then_some(CONVERSION),
            _ => None,
        }
    }

    /// The implicit conversion to `to`.
    #[inline]
    pub(crate) fn convert(&mut self, value: Term, to: Ty) -> Checked<Term> {
        if value.ty == to && self.program[value.id].ty == self.types.lowered(to) {
            return Ok(value);
        }
        match self.cost(value.ty, to) {
            _ if to == Ty::ERROR => Err(Reported),
            None => self.mismatch(value, &format!("`{}`", self.show(to))),
            Some(_) => {
                self.warn_of_truncation(value, to);
                self.apply_conversion(value, to)
            }
        }
    }

    pub(crate) fn warn_of_truncation(&mut self, value: Term, to: Ty) {
        let (Some(source), Some(target)) = (self.types.numeric(value.ty), self.types.numeric(to)) else { return };
        if source.count() > target.count() && self.options.warns_of_truncation {
            let message = format!("this `{}` is truncated to `{}`", self.show(value.ty), self.show(to));
            self.warn(self.span(value), message);
        }
    }

    /// Makes a conversion that [`Self::cost`] allows.
    fn apply_conversion(&mut self, value: Term, to: Ty) -> Checked<Term> {
        if let (Some(source), Some(target)) = (self.types.numeric(value.ty), self.types.numeric(to)) {
            return Ok(Term { ty: to, ..self.convert_numeric(value, source, target) });
        }
        match (self.types.kind(value.ty), self.types.kind(to)) {
            (Kind::Record(_), Kind::Record(base)) => Ok(self.upcast(value, base)),
            (Kind::HeapElement { .. }, _) => {
                let resource = self.heap_resource(value, to);
                self.convert(resource, to)
            }
            (Kind::Buffer(buffer), _) => Ok(self.buffer_as_value(value, buffer)),
            (Kind::Array(..), _) if self.is_descriptor_grid(value) => self.fail(WHOLE_GRID),
            (Kind::Array(..), Kind::Array(element, length)) => {
                let is_buffer = matches!(self.types.kind(self.types.innermost(element)), Kind::Buffer(_));
                if self.types.is_resource(element) && !is_buffer || self.program[value.id].ty == self.types.lowered(to)
                {
                    return Ok(Term { ty: to, ..value });
                } else if length == Extent::Unsized {
                    return self.fail("an unbounded array of buffers cannot be passed whole: pass one of its elements");
                }
                let elements = self.split(value)?.into_iter().map(|part| self.convert(part, element));
                let elements = elements.collect::<Checked<Terms>>()?;
                Ok(self.compose(to, &elements))
            }
            _ => Ok(Term { ty: to, ..value }),
        }
    }

    /// Converts between shapes that [`shape_cost`] allows. Whichever step leaves less work comes first.
    pub(crate) fn convert_numeric(&mut self, value: Term, from: Numeric, to: Numeric) -> Term {
        if from.count() > to.count() {
            let cut = self.reshape(value, from, to.with_base(from.base));
            return self.with_base(cut, to.base);
        }
        let converted = self.with_base(value, to.base);
        self.reshape(converted, from.with_base(to.base), to)
    }

    fn reshape(&mut self, value: Term, from: Numeric, to: Numeric) -> Term {
        if from.lowered() == to.lowered() {
            Term { ty: to.ty(), ..value }
        } else if to.count() == 1 {
            Term { ty: to.ty(), ..self.component_of(value.read_only(), from, 0) }
        } else if from.count() == 1 && to.is_grid() {
            let row = self.compose(to.base.vector(to.columns), &[value]);
            let row = self.share(row);
            self.compose(to.ty(), &Terms::from_elem(row, to.rows as usize))
        } else if from.count() == 1 || from.is_grid() == to.is_grid() && to.is_grid() || from.count() == to.count() {
            self.compose(to.ty(), &[value])
        } else if from.is_grid() {
            let whole = self.reusable(value.read_only());
            let stride = if to.columns == 1 { from.columns } else { 1 };
            let components: Terms =
                (0..to.count()).map(|index| self.component_of(whole, from, index * stride)).collect();
            self.compose(to.ty(), &components)
        } else {
            let id = self.program.swizzle(value.id, Swizzle::new(0..to.count() as u8), self.here);
            self.term(id, to.ty())
        }
    }

    /// A number with components of another type. Anything else is returned as it is.
    #[inline]
    pub(crate) fn with_base(&mut self, value: Term, base: Base) -> Term {
        let Some(from) = self.types.numeric(value.ty) else { return value };
        let ty = from.with_base(base).ty();
        let is_runtime = self.program[value.id].constness == Constness::Runtime;
        if from.base.scalar() == base.scalar() && !(is_runtime && from.base.is_relaxed() != base.is_relaxed()) {
            return Term { ty, ..value };
        }
        self.add(ExprKind::Convert(value.id), ty)
    }

    /// Gives a literal the type that it has when nothing asks for another.
    #[inline]
    pub(crate) fn settle(&mut self, value: Term) -> Term {
        match self.types.base(value.ty) {
            Some(base) if base.is_literal() => self.with_base(value, self.settled_base(value, base)),
            _ => value,
        }
    }

    pub(crate) fn settled_base(&self, value: Term, base: Base) -> Base {
        match (base, self.program.integer(value.id)) {
            (Base::LiteralFloat, _) => Base::Float,
            (Base::LiteralInt, Some(number)) if i32::try_from(number).is_ok() => Base::Int,
            (Base::LiteralInt, Some(number)) if u32::try_from(number).is_ok() => Base::Uint,
            (Base::LiteralInt, _) => Base::Int64,
            _ => base,
        }
    }

    /// The explicit conversion to `to`.
    pub(crate) fn cast(&mut self, value: Term, to: Ty) -> Checked<Term> {
        let (to, _) = self.unwrapped(to);
        if self.cost(value.ty, to).is_some() {
            return if value.ty == to { Ok(value) } else { self.apply_conversion(value, to) };
        }
        self.require_complete(to)?;
        if let Some(name) = self.conversion_operator_to(value.ty, to) {
            return self.call_method(value, name, &[], &[]);
        }
        let is_scalar = self.types.numeric(value.ty).is_some_and(|numeric| numeric.count() == 1);
        match (self.types.kind(value.ty), self.types.kind(to)) {
            (_, Kind::Error) => Err(Reported),
            (_, Kind::Void) => {
                let nothing = self.nothing();
                Ok(self.then(value, nothing))
            }
            (Kind::Pointer(..), Kind::Pointer(..)) => Ok(self.instruction(Op::Bitcast, to, &[value])),
            (Kind::Pointer(..), Kind::Numeric(_)) => {
                let address = self.instruction(Op::ConvertPtrToU, Base::Uint64.ty(), &[value]);
                self.cast(address, to)
            }
            (_, Kind::Pointer(..)) if is_scalar => {
                let address = self.with_base(value, Base::Uint64);
                Ok(self.instruction(Op::ConvertUToPtr, to, &[address]))
            }
            (_, Kind::Record(_) | Kind::Array(..)) if is_scalar => self.fill(value, to),
            (
                Kind::Record(_) | Kind::Array(..) | Kind::Numeric(_),
                Kind::Record(_) | Kind::Array(..) | Kind::Numeric(_),
            ) if self.leaves(to).zip(self.leaves(value.ty)).is_some_and(|(wanted, given)| wanted <= given) => {
                self.assemble(to, &[value])
            }
            _ => self.fail(format!("`{}` cannot be converted to `{}`", self.show(value.ty), self.show(to))),
        }
    }
}
