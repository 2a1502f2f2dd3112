//! The locations and components that inputs and outputs take.

use scoria_lower::{Scalar, Type, TypeKind};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{Decoration, StorageClass as Class};

use super::{Checker, Marks, Qualifiers};
use crate::language::Extension::{ARB_explicit_attrib_location, ARB_separate_shader_objects};
use crate::language::{LayoutId, Stage, since};

/// Components of some locations that an input or output has.
pub(super) struct Claim {
    class: Class,
    index: u32,
    locations: std::ops::Range<u64>,
    components: u8,
    scalar: Option<Scalar>,
    marks: Marks,
    span: Span,
}

impl Claim {
    fn collides(&self, other: &Self) -> bool {
        let kind = |claim: &Self| claim.scalar.map(|scalar| (scalar.is_float(), scalar.width()));
        (self.class, self.index) == (other.class, other.index)
            && self.locations.start < other.locations.end
            && other.locations.start < self.locations.end
            && (self.components & other.components != 0 || kind(self) != kind(other) || self.marks != other.marks)
    }
}

impl Checker<'_> {
    pub(super) fn location(&mut self, qualifiers: &Qualifiers, class: Class) -> Option<u32> {
        let location = qualifiers.value(LayoutId::Location)?;
        let needs = match (self.language.stage, class) {
            (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output) => {
                since(330, 0).or(ARB_explicit_attrib_location)
            }
            _ => since(410, 0),
        };
        self.require(needs.or(ARB_separate_shader_objects), qualifiers.span, "a `location` here");
        Some(location)
    }

    pub(super) fn lacks_location(&mut self, qualifiers: &Qualifiers, span: Span) {
        let needs_one = qualifiers.has(LayoutId::Component) || qualifiers.has(LayoutId::Valued(Decoration::Index));
        self.forbid(span, [(needs_one || !self.options.auto_locations, "this needs `layout(location = …)`")]);
    }

    /// How many locations a type takes.
    pub(super) fn locations(&self, ty: Type) -> u64 {
        let types = &self.program.types;
        match (types.kind(ty), ty.shape()) {
            (_, Some(shape)) => u64::from(shape.columns) << u32::from(shape.scalar.width() == 64 && shape.rows > 2),
            (TypeKind::Array(element, length), _) => {
                self.locations(element).saturating_mul(length.nominal().unwrap_or(1).into())
            }
            // No device has nearly this many, and counting them could take long.
            _ if types.summary(ty).components.is_none_or(|count| count > 1 << 16) => 1,
            (TypeKind::Struct(id), _) => types[id].members.iter().map(|member| self.locations(member.ty)).sum(),
            _ => 1,
        }
    }

    /// Reserves the locations of an input or output, and reports any that is taken.
    pub(super) fn claim(
        &mut self,
        qualifiers: &Qualifiers,
        marks: Marks,
        class: Class,
        location: u32,
        ty: Type,
        span: Span,
    ) {
        let shape = self.program.types.innermost(ty).shape().filter(|shape| !shape.is_matrix());
        let (first, is_wide) = (qualifiers.value(LayoutId::Component), shape.is_some_and(|it| it.scalar.width() == 64));
        let count = shape.map_or(4, |shape| shape.rows << u32::from(is_wide));
        if let Some(first) = first.filter(|_| !ty.is_error()) {
            let rules = [
                (shape.is_none(), "only scalars, vectors and arrays of them can have a `component`"),
                (first + count > 4, "this runs past the four components of its location"),
                (is_wide && first % 2 == 1, "a 64-bit value must start at an even component"),
            ];
            self.forbid(span, rules);
        }
        // The rest of a `dvec3`'s second location is free.
        if let Some(shape) = ty.shape().filter(|shape| is_wide && shape.rows == 3) {
            self.claim(qualifiers, marks, class, location, Type::vector(shape.scalar, 2), span);
            return self.claim(qualifiers, marks, class, location.saturating_add(1), Type::scalar(shape.scalar), span);
        }
        let claim = Claim {
            class,
            index: qualifiers.value(LayoutId::Valued(Decoration::Index)).unwrap_or(0),
            locations: location.into()..self.locations(ty).saturating_add(location.into()),
            components: (((1_u32 << count.min(4)) - 1) << first.unwrap_or(0)) as u8,
            scalar: shape.map(|shape| shape.scalar),
            marks: marks.only(Marks::INTERPOLATION | Marks::AUXILIARY).without(Marks::SMOOTH),
            span,
        };
        if let Some(other) = self.claims.iter().find(|other| other.collides(&claim)) {
            let location = other.locations.start.max(claim.locations.start);
            let problem = match other.components & claim.components {
                0 => "is shared with something of another type or interpolation",
                _ => "is already taken",
            };
            self.report(Diagnostic::error(span, format!("location {location} {problem}")).label(other.span, "by this"));
        }
        self.claims.push(claim);
    }
}
