//! Making types: arrays, structs, parameterized types, and their precision.

use scoria_lower::{
    Contents, ExprId, Extent, Family, Generic, Image, ImageClass, Member, Precision, Scalar, Type, TypeKind,
};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{Dim, ImageFormat};
use smallvec::SmallVec;

use super::{Checker, Entity, Marks, Name, Qualifiers, Storage};
use crate::language::Extension::ARB_arrays_of_arrays;
use crate::language::{Keyword, Sites, Stage, since};

/// A member of a struct or block, as it was written.
pub(crate) struct Field {
    pub(crate) qualifiers: Qualifiers,
    pub(crate) ty: Type,
    pub(crate) name: Name,
}

impl Checker<'_> {
    pub(crate) fn array_length(&mut self, length: ExprId) -> Extent {
        let span = self.program[length].span;
        match (self.program.nominal_integer(length), self.program.integer(length)) {
            _ if !self.ty(length).is_integer_scalar() => self.mismatch(length, "an integer as an array's size"),
            (_, Some(size)) if !(1..=i32::MAX.into()).contains(&size) => {
                self.error(span, format!("an array's size must be from 1 to {}, and this is {size}", i32::MAX))
            }
            _ => match self.program.extent(length) {
                Some(extent) => return extent,
                None => self.error(span, "an array's size must be a constant"),
            },
        };
        Extent::Fixed(1)
    }

    pub(crate) fn array_type(&mut self, element: Type, length: Extent, span: Span) -> Type {
        if self.program.types.as_array(element).is_some() {
            self.require(since(430, 310).or(ARB_arrays_of_arrays), span, "an array of arrays");
        }
        let ty = self.program.types.array(element, length);
        self.within_limits(ty, span)
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let Err(message) = self.program.types.summary(ty).check_limits() else { return ty };
        self.error(span, message);
        Type::ERROR
    }

    pub(crate) fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.program.types.as_array(ty), Some((_, Extent::Unsized)))
    }

    /// Reports what no variable, member or parameter can have as its type.
    pub(super) fn check_complete(&mut self, ty: Type, span: Span, may_be_unsized: bool) -> bool {
        if ty.shape().is_some() {
            return true;
        }
        let types = &self.program.types;
        let mut levels = std::iter::successors(types.as_array(ty), |(element, _)| types.as_array(*element));
        let is_unsized = |(_, length): (Type, Extent)| length == Extent::Unsized;
        let rules = [
            (types.innermost(ty) == Type::VOID, "only a function's result can be `void`"),
            (levels.next().is_some_and(is_unsized) && !may_be_unsized, "this array needs a size"),
            (levels.any(is_unsized), "only the outermost dimension of an array can lack a size"),
        ];
        self.forbid(span, rules)
    }

    /// Starts a member with what structs and blocks have in common.
    pub(super) fn member(&mut self, field: &Field, earlier: &[Member]) -> Member {
        let position = self.member_positions.insert(field.name.symbol, earlier.len());
        if let Some(first) = position.and_then(|at| earlier.get(at)).filter(|member| member.name == field.name.symbol) {
            let message = format!("there is already a member named {}", self.quoted(field.name));
            self.report(Diagnostic::error(field.name.span, message).label(first.span, "first declared here"));
        }
        Member {
            precision: self.precision(&field.qualifiers, field.ty, field.name.span),
            precise: field.qualifiers.marks.has(Marks::PRECISE),
            ..Member::new(field.name.symbol, field.name.span, field.ty)
        }
    }

    pub(crate) fn declare_struct(&mut self, name: Option<Name>, fields: Vec<Field>, span: Span) -> Type {
        let mut members = Vec::with_capacity(fields.len());
        for field in &fields {
            let qualifiers = &field.qualifiers;
            if !qualifiers.is_empty {
                self.check_site(qualifiers, Sites::NONE, Marks::PRECISE, "a struct's member");
                let is_qualified = qualifiers.storage != Storage::None || !qualifiers.access.is_empty();
                self.forbid(
                    qualifiers.span,
                    [(is_qualified, "a struct's member cannot have storage or memory qualifiers")],
                );
            }
            self.check_complete(field.ty, field.name.span, false);
            members.push(self.member(field, &members));
        }
        let ty = name.and_then(|name| self.earlier_struct(name, &members)).unwrap_or_else(|| {
            let id = self.program.types.declare(name.map(|name| name.symbol), None);
            self.program.types.define(id, members)
        });
        let ty = self.within_limits(ty, span);
        if let Some(name) = name {
            self.declare(name, Entity::Type(ty));
        }
        ty
    }

    /// The type whose default precision applies to `ty`, if precision applies to it at all.
    fn precision_key(&mut self, ty: Type) -> Option<Type> {
        let ty = self.program.types.innermost(ty);
        match (self.program.types.kind(ty), self.program.types.scalar(ty)) {
            (_, Some(Scalar::F32)) => Some(Type::FLOAT),
            (_, Some(Scalar::I32 | Scalar::U32)) => Some(Type::INT),
            (TypeKind::Image(_), _) => Some(self.without_format(ty)),
            (TypeKind::Sampler { .. } | TypeKind::Counter, _) => Some(ty),
            _ => None,
        }
    }

    pub(crate) fn set_default_precision(&mut self, ty: Type, precision: Precision, span: Span) {
        match self.precision_key(ty) {
            Some(key) if key == ty => self.scopes.set_precision(ty, precision),
            _ if ty.is_error() => {}
            _ => self.reject(span, "only `float`, `int` and opaque types have a default precision"),
        }
    }

    pub(crate) fn precision(&mut self, qualifiers: &Qualifiers, ty: Type, span: Span) -> Precision {
        let Some(key) = self.precision_key(ty) else {
            let is_plain =
                self.program.types.scalar(ty) == Some(Scalar::Bool) || self.program.types.as_struct(ty).is_some();
            if qualifiers.precision.is_some() && is_plain {
                self.error(span, format!("`{}` cannot have a precision qualifier", self.show(ty)));
            }
            return Precision::None;
        };
        qualifiers.precision.or_else(|| self.scopes.precision(key)).unwrap_or_else(|| self.initial_precision(key, span))
    }

    /// The precision of a type before any `precision` statement.
    fn initial_precision(&mut self, key: Type, span: Span) -> Precision {
        if !self.language.is_es {
            return Precision::Full;
        }
        let is_fragment = self.language.stage == Stage::Fragment;
        match self.program.types.as_image(key) {
            None if !is_fragment || !key.is_scalar() => return Precision::Full,
            None if key == Type::INT => return Precision::Relaxed,
            Some(image) if is_plain_sampler(image) => return Precision::Relaxed,
            _ => {}
        }
        let name = self.show(key);
        let error = Diagnostic::error(span, format!("`{name}` has no default precision here"));
        self.report(error.help(format!("add `precision highp {name};`")));
        self.scopes.set_precision(key, Precision::Full);
        Precision::Full
    }

    /// An image's format is part of its type for lowering, but not for GLSL.
    pub(crate) fn without_format(&mut self, ty: Type) -> Type {
        self.with_format(ty, ImageFormat::Unknown)
    }

    pub(super) fn with_format(&mut self, ty: Type, format: ImageFormat) -> Type {
        let types = &mut self.program.types;
        match types.as_image(types.innermost(ty)) {
            Some(image) if image.format != format => {
                let image = types.intern(TypeKind::Image(Image { format, ..image }));
                types.with_innermost(ty, image)
            }
            _ => ty,
        }
    }

    /// A type with parameters: `coopmat<…>` and its like.
    pub(crate) fn generic_type(
        &mut self,
        keyword: Keyword,
        element: Option<Type>,
        given: &[ExprId],
        span: Span,
    ) -> Type {
        let (family, counts) = match keyword {
            Keyword::CoopMat => (Family::CooperativeMatrix, 4..=4),
            Keyword::CoopVec => (Family::CooperativeVector, 1..=1),
            Keyword::Vector => (Family::LongVector, 1..=1),
            Keyword::Tensor => (Family::Tensor, 1..=1),
            Keyword::TensorLayout => (Family::TensorLayout, 1..=2),
            Keyword::TensorView => (Family::TensorView, 1..=7),
            _ => (Family::CooperativeMatrixNv, 4..=4),
        };
        if element == Some(Type::ERROR) || given.iter().any(|argument| self.ty(*argument).is_error()) {
            return Type::ERROR;
        }
        let extent = |argument: &ExprId| {
            let is_number = self.ty(*argument).as_scalar().is_some_and(|scalar| !scalar.is_float());
            self.program.extent(*argument).filter(|_| is_number)
        };
        let arguments: Option<SmallVec<[Extent; 4]>> = given.iter().map(extent).collect();
        let takes_bool = matches!(family, Family::LongVector | Family::Tensor);
        let rules = [
            (!counts.contains(&given.len()), "this type has the wrong number of parameters"),
            (arguments.is_none(), "a type's parameters must be constant integers"),
            (element.is_some_and(|it| !it.is_scalar()), "the component type must be a scalar"),
            (element == Some(Type::BOOL) && !takes_bool, "the component type must be numeric"),
        ];
        let Some(arguments) = self.forbid(span, rules).then_some(arguments).flatten() else { return Type::ERROR };
        let mut generic = Generic { family, element: element.and_then(Type::as_scalar), arguments };
        if let Err(problem) = complete(&mut generic, keyword) {
            self.error(span, problem);
            return Type::ERROR;
        }
        self.program.vulkan_memory_model |= family.is_matrix() || family == Family::CooperativeVector;
        match (family, generic.element, generic.arguments[0]) {
            (Family::LongVector, Some(scalar), Extent::Fixed(size @ 2..=4)) => Type::vector(scalar, size),
            _ => self.program.types.generic(generic),
        }
    }

    pub(super) fn holds(&self, ty: Type, contents: Contents) -> bool {
        self.program.types.holds(ty, contents)
    }
}

/// Whether it is one of the two kinds of sampler that have a default precision in ES.
fn is_plain_sampler(image: Image) -> bool {
    let is_special = image.arrayed || image.shadow || image.multisampled || image.class == ImageClass::Storage;
    !is_special && image.texel == Scalar::F32 && matches!(image.dim, Dim::Dim2D | Dim::Cube)
}

/// Checks a parameterized type's arguments, and adds those that may be left out.
fn complete(generic: &mut Generic, keyword: Keyword) -> Result<(), &'static str> {
    let arguments = &mut generic.arguments;
    match (generic.family, arguments[0]) {
        (Family::CooperativeMatrixNv, _) => {
            let bits = arguments.remove(0).nominal().unwrap_or(0);
            let integer = Scalar::int(bits, keyword == Keyword::IntCoopMatNv);
            let element = if keyword == Keyword::FloatCoopMatNv { Scalar::float(bits) } else { integer };
            generic.element = Some(element.ok_or("no component type has this many bits")?);
        }
        (Family::CooperativeMatrix, _) if arguments[3].nominal() > Some(2) => {
            return Err("there is no such matrix use");
        }
        (Family::TensorLayout, Extent::Fixed(1..=5)) => arguments.resize(2, Extent::Fixed(0)),
        (Family::TensorView, Extent::Fixed(rank @ 1..=5)) if arguments.len() <= rank as usize + 2 => {
            let defaults = [0, 0].into_iter().chain(0..rank).map(Extent::Fixed);
            arguments.extend(defaults.skip(arguments.len()));
        }
        (Family::TensorLayout | Family::TensorView, _) => return Err("a tensor has from 1 to 5 dimensions"),
        (_, Extent::Fixed(0 | 0x1_0000..)) => return Err("this type's first parameter is out of range"),
        _ => {}
    }
    Ok(())
}
