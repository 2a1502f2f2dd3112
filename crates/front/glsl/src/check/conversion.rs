//! Implicit conversions.

use scoria_lower::{Access, ExprId, ExprKind, Family, Scalar, Type};
use scoria_source::Diagnostic;

use super::{Checker, Cost};
use crate::language::Extension::*;
use crate::language::{NEVER, Needs, since};

/// Conversions among 32-bit types, which ES lacks unless it has sized types.
const TO_FLOAT: Needs = since(0, NEVER).or(EXT_shader_implicit_conversions);
const TO_UNSIGNED: Needs = since(400, NEVER).or(ARB_gpu_shader5).or(EXT_shader_implicit_conversions);

const PROMOTION: Cost = 1;
const CONVERSION: Cost = 2;

impl Checker<'_> {
    fn has_sized_types(&self) -> bool {
        [
            EXT_shader_explicit_arithmetic_types_int8,
            EXT_shader_explicit_arithmetic_types_int16,
            EXT_shader_explicit_arithmetic_types_int32,
            EXT_shader_explicit_arithmetic_types_int64,
            EXT_shader_explicit_arithmetic_types_float16,
            EXT_shader_explicit_arithmetic_types_float32,
            EXT_shader_explicit_arithmetic_types_float64,
        ]
        .into_iter()
        .any(|extension| self.language.has(extension))
    }

    /// How far an implicit conversion goes, if there is one.
    pub(crate) fn scalar_cost(&self, from: Scalar, to: Scalar) -> Option<Cost> {
        use Scalar::*;
        let allowed = |needs: Needs| needs.is_met(&self.language) || self.has_sized_types();
        let widens = to.width() > from.width();
        match (from, to) {
            _ if from == to => Some(0),
            (Bool, _) | (_, Bool) => None,
            (I32 | U32, F32) => allowed(TO_FLOAT).then_some(CONVERSION),
            (I32, U32) => allowed(TO_UNSIGNED).then_some(CONVERSION),
            (I8 | U8 | I16 | U16, I32) | (F16 | F32, F64) => Some(PROMOTION),
            (_, F16 | F32 | F64 | BF16) if from.is_float() => widens.then_some(CONVERSION),
            (I32 | U32, F64) => Some(CONVERSION + 1),
            (_, F16 | F32 | F64) => (to.width() >= from.width()).then_some(CONVERSION),
            _ if from.is_float() || to.is_float() => None,
            _ => (widens || to.width() == from.width() && from.is_signed()).then_some(CONVERSION),
        }
    }

    /// How far `from` is from `to`, if it converts implicitly.
    #[inline]
    pub(crate) fn cost(&mut self, from: Type, to: Type) -> Option<Cost> {
        if from == to { Some(0) } else { self.conversion_cost(from, to) }
    }

    fn conversion_cost(&mut self, from: Type, to: Type) -> Option<Cost> {
        let types = &mut self.program.types;
        if from.is_error() || to.is_error() {
            return Some(0);
        }
        match (types.scalar(from), types.scalar(to)) {
            (Some(source), Some(target)) if types.family(from).is_none_or(|it| it == Family::LongVector) => {
                let has_same_shape = types.with_scalar(from, target) == to;
                self.scalar_cost(source, target).filter(|_| has_same_shape)
            }
            _ => (self.without_format(from) == self.without_format(to)).then_some(0),
        }
    }

    /// The scalar type that two operands are both converted to.
    pub(super) fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        [(a, b), (b, a)].into_iter().find(|(from, to)| self.scalar_cost(*from, *to).is_some()).map(|(_, to)| to)
    }

    /// Reads `value` as a `ty`, to which it is known to convert.
    #[inline]
    pub(crate) fn converted(&mut self, value: ExprId, ty: Type) -> ExprId {
        self.check_readable(value);
        match self.program.types.scalar(ty) {
            Some(scalar) if self.ty(value) != ty => self.program.convert(value, scalar),
            _ => value,
        }
    }

    /// Reads `value` as a `ty`, or reports that it is not one.
    pub(crate) fn coerce(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.cost(self.ty(value), ty).is_some() {
            return self.converted(value, ty);
        }
        let (found, wanted) = (self.show_type_of(value), self.show(ty));
        let error = Diagnostic::error(self.program[value].span, format!("expected `{wanted}`, found `{found}`"));
        let components = |ty: Type| ty.shape().map(|shape| shape.components());
        let can_construct = components(ty).is_some() && components(self.ty(value)) >= components(ty);
        self.report(if can_construct { error.help(format!("convert it with `{wanted}(…)`")) } else { error })
    }

    #[inline]
    pub(crate) fn check_readable(&mut self, value: ExprId) {
        if self.has_write_only
            && matches!(self.program[value].kind, ExprKind::Part(..) | ExprKind::Index(..) | ExprKind::Swizzle(..))
            && self.program.access(value).has(Access::WRITE_ONLY)
            && !self.program.is_opaque(self.ty(value))
        {
            self.error(self.program[value].span, "this is `writeonly`, so it cannot be read");
        }
    }
}
