//! Matching a call with the rows of its name.

use scoria_lower::{ExprId, Extent, Family, Generic, Scalar, Type, TypeKind};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::Op;

use super::signature::{Element, Form, Lowering, Pass, Row, Shapes, Size, Slot};
use super::tables::find_function;
use crate::check::{Checker, Name};
use crate::language::scalar_needs;

/// How many overloads an error lists.
const MOST_CANDIDATES: usize = 6;

/// One overload: a row, with a scalar type and shapes chosen.
#[derive(Clone, Copy)]
pub(super) struct Overload {
    pub(super) row: &'static Row,
    pub(super) scalar: Scalar,
    /// Types that have the row's two free shapes, whatever their components.
    pub(super) shapes: [Type; 2],
}

/// A call of a built-in function.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) name: Name,
    pub(super) span: Span,
}

impl Checker<'_> {
    /// Gives nothing if no built-in function has this name.
    pub(crate) fn call_built_in(&mut self, name: Name, arguments: &mut [ExprId], span: Span) -> Option<ExprId> {
        let (rows, site) = (find_function(self.text(name.symbol))?, Site { name, span });
        let language = self.language;
        let available = rows.iter().filter(|row| row.needs.is_met(&language));
        if let Some(Lowering::Custom(custom)) = available.clone().next().map(|row| row.lowering) {
            return Some(self.call_custom(custom, site, arguments));
        }
        let found =
            self.exact_overload(available.clone(), arguments).or_else(|| self.nearest_overload(available, arguments));
        Some(match found {
            Some(overload) => self.expand(overload, site, arguments),
            None => self.no_built_in_overload(rows, name, arguments),
        })
    }

    /// Whether a built-in function should take a call that no overload of the user's matches exactly.
    pub(crate) fn has_built_in_overload(&mut self, name: Name, arguments: &[ExprId], must_be_exact: bool) -> bool {
        let language = self.language;
        let rows =
            find_function(self.text(name.symbol)).unwrap_or_default().iter().filter(|row| row.needs.is_met(&language));
        if rows.clone().any(|row| matches!(row.lowering, Lowering::Custom(_))) {
            return !must_be_exact;
        }
        self.exact_overload(rows.clone(), arguments).is_some()
            || !must_be_exact && self.nearest_overload(rows, arguments).is_some()
    }

    /// The row with the shapes and the scalar type that the arguments have, if the shapes suit it.
    fn suggested(&self, row: &'static Row, arguments: &[ExprId]) -> Option<Overload> {
        let (mut scalar, mut shapes, mut count) = (None, [None; 2], 0);
        for form in row.parameters() {
            let ty = self.ty(*arguments.get(count)?);
            count += 1;
            if form.element == Element::Own {
                scalar = scalar.or(self.program.types.scalar(ty));
            }
            match form.size {
                Size::Free if shapes[0].is_none() => shapes[0] = Some(row.shapes.has(self.shape_of(ty)).then_some(ty)?),
                Size::Second => shapes[1] = Some(ty.is_vector().then_some(ty)?),
                _ => {}
            }
        }
        let scalar = scalar.filter(|scalar| row.scalars.contains(*scalar)).or_else(|| row.scalars.iter().next())?;
        (count == arguments.len()).then_some(Overload {
            row,
            scalar,
            shapes: shapes.map(|it| it.unwrap_or(Type::FLOAT)),
        })
    }

    fn shape_of(&self, ty: Type) -> Shapes {
        match ty.shape() {
            Some(shape) if shape.is_scalar() => Shapes::SCALAR,
            Some(shape) if shape.is_vector() => Shapes::VECTOR,
            Some(shape) if shape.columns == shape.rows => Shapes::SQUARE,
            Some(_) => Shapes::OBLONG,
            None => Shapes::VECTOR.when(self.program.types.family(ty).is_some_and(Family::is_vector)),
        }
    }

    pub(super) fn instantiate(&mut self, form: Form, overload: &Overload) -> Type {
        let (types, own) = (&mut self.program.types, overload.scalar);
        let scalar = match form.element {
            Element::Own => own,
            Element::Fixed(scalar) => scalar,
            Element::Resized(bits) => Scalar::int(bits.into(), own.is_signed()).unwrap_or(own),
            Element::Signed(is_signed) => Scalar::int(own.width(), is_signed).unwrap_or(own),
            Element::Void => return Type::VOID,
            Element::AccelerationStructure => return types.intern(TypeKind::Handle(Op::TypeAccelerationStructureKHR)),
            Element::RayQuery => return types.intern(TypeKind::Handle(Op::TypeRayQueryKHR)),
            Element::HitObject => return types.intern(TypeKind::Handle(Op::TypeHitObjectEXT)),
            Element::HitObjectNv => return types.intern(TypeKind::Handle(Op::TypeHitObjectNV)),
        };
        let [first, second] = overload.shapes.map(Type::shape);
        match form.size {
            Size::Free => types.with_scalar(overload.shapes[0], scalar),
            Size::Second => types.with_scalar(overload.shapes[1], scalar),
            Size::Fixed(size @ ..=4) => Type::vector(scalar, size.into()),
            Size::Fixed(size) => {
                let arguments = [Extent::Fixed(size.into())].into_iter().collect();
                types.generic(Generic { family: Family::LongVector, element: Some(scalar), arguments })
            }
            Size::Matrix(columns, rows) => Type::matrix(scalar, columns.into(), rows.into()),
            Size::Array(size, count) => types.array(Type::vector(scalar, size.into()), Extent::Fixed(count.into())),
            Size::Transposed => first.map_or(Type::ERROR, |it| Type::matrix(scalar, it.rows, it.columns)),
            Size::Outer => {
                first.zip(second).map_or(Type::ERROR, |(column, row)| Type::matrix(scalar, row.rows, column.rows))
            }
        }
    }

    fn exact_overload(
        &mut self,
        mut rows: impl Iterator<Item = &'static Row>,
        arguments: &[ExprId],
    ) -> Option<Overload> {
        rows.find_map(|row| {
            let overload = self.suggested(row, arguments)?;
            let mut pairs = row.parameters().zip(arguments);
            pairs.all(|(form, argument)| self.instantiate(form, &overload) == self.ty(*argument)).then_some(overload)
        })
    }

    /// The overload whose conversions go least far. Among equals, one of 32-bit types wins.
    fn nearest_overload(&mut self, rows: impl Iterator<Item = &'static Row>, arguments: &[ExprId]) -> Option<Overload> {
        let (language, mut best) = (self.language, None);
        for row in rows {
            let Some(suggested) = self.suggested(row, arguments) else { continue };
            for scalar in row.scalars.iter().filter(|scalar| scalar_needs(*scalar).is_met(&language)) {
                let overload = Overload { scalar, ..suggested };
                let rank = self.total_cost(&overload, arguments).map(|cost| (cost, scalar.width() != 32));
                if rank.is_some() && best.is_none_or(|(least, _)| rank < least) {
                    best = Some((rank, overload));
                }
            }
        }
        best.map(|(_, overload)| overload)
    }

    fn total_cost(&mut self, overload: &Overload, arguments: &[ExprId]) -> Option<u32> {
        let cost = |(form, argument): (Form, &ExprId)| {
            let (given, wanted) = (self.ty(*argument), self.instantiate(form, overload));
            let cost = match form.pass {
                Pass::Pointer => (given == wanted).then_some(0),
                Pass::Out => self.cost(wanted, given),
                _ => self.cost(given, wanted),
            };
            cost.map(u32::from)
        };
        overload.row.parameters().zip(arguments).map(cost).sum()
    }

    #[cold]
    fn no_built_in_overload(&mut self, rows: &'static [Row], name: Name, arguments: &[ExprId]) -> ExprId {
        let language = self.language;
        if let Some(missing) = self.nearest_overload(rows.iter(), arguments) {
            return self.lacks(missing.row.needs, name.span, &self.show_call(name, arguments));
        } else if !rows.iter().any(|row| row.needs.is_met(&language)) {
            return self.lacks(rows[0].needs, name.span, &self.quoted(name));
        }
        let mut error =
            Diagnostic::error(name.span, format!("the call {} matches no overload", self.show_call(name, arguments)));
        let mut shown = Vec::new();
        for row in rows.iter().filter(|row| row.needs.is_met(&language)).take(MOST_CANDIDATES) {
            let overload = self.example(row, arguments);
            let types: Vec<Type> = row.parameters().map(|form| self.instantiate(form, &overload)).collect();
            if !shown.contains(&types) {
                let show = |(form, ty): (Form, &Type)| {
                    format!("{}{}", if form.pass == Pass::Out { "out " } else { "" }, self.show(*ty))
                };
                let parameters: Vec<String> = row.parameters().zip(&types).map(show).collect();
                error = error.note(format!("there is `{}({})`", self.text(name.symbol), parameters.join(", ")));
                shown.push(types);
            }
        }
        self.report(error)
    }

    /// The overload of a row that looks most like what a call meant.
    fn example(&self, row: &'static Row, arguments: &[ExprId]) -> Overload {
        let given = || arguments.iter().map(|argument| self.ty(*argument));
        let usual = [Type::FLOAT, Type::vector(Scalar::F32, 4), Type::matrix(Scalar::F32, 4, 4)];
        let widest = given()
            .filter(|ty| row.shapes.has(self.shape_of(*ty)))
            .max_by_key(|ty| ty.shape().map(|it| it.components()));
        let shape = widest.or(usual.into_iter().find(|ty| row.shapes.has(self.shape_of(*ty)))).unwrap_or(Type::FLOAT);
        let scalars =
            given().filter_map(|ty| self.program.types.scalar(ty)).chain([Scalar::F32, Scalar::I32]).chain(Scalar::ALL);
        let scalar = scalars.into_iter().find(|scalar| row.scalars.contains(*scalar)).unwrap_or(Scalar::F32);
        Overload { row, scalar, shapes: [shape; 2] }
    }

    pub(super) fn result_type(&mut self, overload: &Overload) -> Type {
        if let Slot::Argument(form) = overload.row.result { self.instantiate(form, overload) } else { Type::VOID }
    }
}
