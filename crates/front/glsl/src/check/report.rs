//! Saying what is wrong: messages, the names of types, and suggestions.

use std::fmt::Display;

use scoria_lower::{ExprId, Extent, Family, Generic, Type, TypeKind};
use scoria_source::{Diagnostic, Span, closest};
use scoria_spirv::Op;

use super::{Checker, Entity, Name};
use crate::builtins;
use crate::language::{Keyword, Needs, decode_type_name, image_name, numeric_name};

const COMMON_TYPES: &str = "void bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 \
    mat2 mat3 mat4 sampler sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow texture2D image2D";

/// What a name was expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Variable,
    Function,
    Type,
}

impl Checker<'_> {
    #[cold]
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) -> ExprId {
        let span = diagnostic.span;
        self.session.diagnostics.push(diagnostic);
        self.program.error(span)
    }

    /// Reports an error, and gives an expression to go on with.
    #[cold]
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.report(Diagnostic::error(span, message))
    }

    #[cold]
    pub(crate) fn reject(&mut self, span: Span, message: impl Into<String>) {
        self.session.diagnostics.error(span, message);
    }

    /// Reports the first rule that is broken, and says whether all hold.
    #[inline]
    pub(crate) fn forbid<const N: usize>(&mut self, span: Span, rules: [(bool, &str); N]) -> bool {
        let broken = rules.into_iter().find(|(is_broken, _)| *is_broken);
        broken.map(|(_, message)| self.error(span, message)).is_none()
    }

    /// Reports a feature that the shader's version, stage and extensions lack.
    #[inline]
    pub(crate) fn require(&mut self, needs: Needs, span: Span, what: impl Display) -> bool {
        let is_met = needs.is_met(&self.language);
        if !is_met {
            self.lacks(needs, span, &what);
        }
        is_met
    }

    #[cold]
    pub(crate) fn lacks(&mut self, needs: Needs, span: Span, what: &dyn Display) -> ExprId {
        let (reason, remedy) = needs.explain(&self.language);
        let error = Diagnostic::error(span, format!("{what} {reason}"));
        self.report(remedy.into_iter().fold(error, Diagnostic::help))
    }

    /// A name as a message shows it.
    pub(crate) fn quoted(&self, name: Name) -> String {
        format!("`{}`", self.text(name.symbol))
    }

    #[cold]
    pub(crate) fn unknown_name(&mut self, name: Name, wanted: Wanted) -> ExprId {
        let text = self.text(name.symbol);
        let keyword = Keyword::of(name.symbol).map(|(_, needs)| needs);
        if let Some(needs) = keyword.or_else(|| Some(decode_type_name(text)?.1)) {
            return self.lacks(needs, name.span, &self.quoted(name));
        }
        let (kind, predeclared): (_, Vec<&str>) = match wanted {
            Wanted::Type => ("type", COMMON_TYPES.split(' ').collect()),
            Wanted::Function => ("function", builtins::function_names().chain(COMMON_TYPES.split(' ')).collect()),
            Wanted::Variable => ("variable", builtins::variable_names().collect()),
        };
        let help = match text {
            "gl_FragColor" | "gl_FragData" => {
                Some("declare an output: `layout(location = 0) out vec4 color;`".to_owned())
            }
            _ => suggestion(text, self.scopes.visible().map(|symbol| self.text(symbol)).chain(predeclared)),
        };
        let error = Diagnostic::error(name.span, format!("there is no {kind} named `{text}`"));
        let error = help.into_iter().fold(error, Diagnostic::help);
        if wanted == Wanted::Variable {
            self.scopes.bind(name, Entity::Unknown);
        }
        self.report(error)
    }

    /// A type as GLSL spells it.
    pub(crate) fn show(&self, ty: Type) -> String {
        let types = &self.program.types;
        match types.kind(ty) {
            TypeKind::Error => "?".to_owned(),
            TypeKind::Void => "void".to_owned(),
            TypeKind::String => "string".to_owned(),
            TypeKind::Function => "function".to_owned(),
            TypeKind::Numeric(_) => ty.shape().map(numeric_name).unwrap_or_default(),
            TypeKind::Array(..) => {
                let levels = std::iter::successors(types.as_array(ty), |(element, _)| types.as_array(*element));
                levels.fold(self.show(types.innermost(ty)), |all, (_, length)| {
                    format!("{all}[{}]", self.show_extent(length))
                })
            }
            TypeKind::Struct(id) | TypeKind::Reference(id) | TypeKind::BufferType(id) => {
                types[id].name.map_or("struct", |it| self.text(it)).to_owned()
            }
            TypeKind::BufferPointer(block) => self.show(block),
            TypeKind::Image(image) => image_name(image),
            TypeKind::Sampler { shadow } => if shadow { "samplerShadow" } else { "sampler" }.to_owned(),
            TypeKind::Counter => "atomic_uint".to_owned(),
            TypeKind::Handle(Op::TypeAccelerationStructureKHR) => "accelerationStructureEXT".to_owned(),
            TypeKind::Handle(Op::TypeRayQueryKHR) => "rayQueryEXT".to_owned(),
            TypeKind::Handle(Op::TypeHitObjectEXT) => "hitObjectEXT".to_owned(),
            TypeKind::Handle(Op::TypeHitObjectNV) => "hitObjectNV".to_owned(),
            TypeKind::Handle(op) => format!("spirv_type(id = {})", op.0),
            TypeKind::Generic(id) => self.show_generic(&types[id]),
        }
    }

    fn show_generic(&self, generic: &Generic) -> String {
        let name = match generic.family {
            Family::CooperativeMatrix => "coopmat",
            Family::CooperativeMatrixNv => "coopmatNV",
            Family::CooperativeVector => "coopvecNV",
            Family::LongVector => "vector",
            Family::TensorLayout => "tensorLayoutNV",
            Family::TensorView => "tensorViewNV",
            Family::Tensor => "tensorARM",
            Family::Spelled(op) => return format!("spirv_type(id = {}, …)", op.0),
        };
        let element = generic.element.map(|scalar| self.show(Type::scalar(scalar)));
        let arguments: Vec<String> =
            element.into_iter().chain(generic.arguments.iter().map(|it| self.show_extent(*it))).collect();
        format!("{name}<{}>", arguments.join(", "))
    }

    fn show_extent(&self, extent: Extent) -> String {
        match extent {
            Extent::Fixed(value) => value.to_string(),
            Extent::Specialized { value, .. } => self.session.sources.text(self.program[value].span).to_owned(),
            Extent::Unsized => String::new(),
        }
    }

    pub(crate) fn show_type_of(&self, expr: ExprId) -> String {
        self.show(self.ty(expr))
    }

    /// A call as its types: `max(int, vec2)`.
    pub(crate) fn show_call(&self, name: Name, arguments: &[ExprId]) -> String {
        let types: Vec<String> = arguments.iter().map(|argument| self.show_type_of(*argument)).collect();
        format!("`{}({})`", self.text(name.symbol), types.join(", "))
    }

    /// Reports that `value` is not what its place needs, unless it is an error already.
    #[cold]
    pub(crate) fn mismatch(&mut self, value: ExprId, wanted: &str) -> ExprId {
        if self.ty(value).is_error() {
            return value;
        }
        self.error(self.program[value].span, format!("expected {wanted}, found `{}`", self.show_type_of(value)))
    }
}

pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, candidates).filter(|near| *near != word).map(|near| format!("did you mean `{near}`?"))
}
