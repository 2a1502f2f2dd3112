//! Functions whose parameters depend on their arguments' types, so that code checks them.

use scoria_lower::{ExprId, ExprKind, Scalar, Type};
use scoria_source::{Diagnostic, Span};

use super::resolve::Site;
use super::signature::Custom;
use crate::check::Checker;

impl Checker<'_> {
    pub(super) fn call_custom(&mut self, custom: Custom, site: Site, arguments: &mut [ExprId]) -> ExprId {
        let span = site.span;
        let made = match (custom, &*arguments) {
            (_, []) => None,
            (Custom::Texture(lookup), _) => self.texture(lookup, site, arguments),
            (Custom::Query(op), _) => self.query(op, site, arguments),
            (Custom::ImageAccess(op, has_level), _) => self.image_access(op, has_level, site, arguments),
            (Custom::ImageAtomic(float, signed, unsigned), _) => {
                self.image_atomic([float, signed, unsigned], site, arguments)
            }
            (Custom::Counter(op), _) => Some(self.counter_atomic(op, site, arguments)),
            (Custom::Attachment(op), _) => self.attachment(op, site, arguments),
            (Custom::Fragment(op), _) => self.fragment_fetch(op, site, arguments),
            (Custom::ImageProcessing(op), _) => self.image_processing(op, site, arguments),
            (Custom::Cooperative(op), _) => self.cooperative(op, site, arguments),
            (Custom::Tensor(op), _) => self.tensor(op, site, arguments),
            (Custom::Printf, [format, values @ ..]) => {
                let is_valid =
                    self.ty(*format) == Type::STRING && values.iter().all(|value| self.ty(*value).shape().is_some());
                is_valid.then(|| self.extended("NonSemantic.DebugPrintf", 1, Type::VOID, arguments, span))
            }
            (Custom::Saturate, &[target, value]) => self.saturate(target, value, span),
            (Custom::Saturate, _) => None,
        };
        made.unwrap_or_else(|| {
            self.error(site.name.span, format!("the call {} matches no overload", self.show_call(site.name, arguments)))
        })
    }

    fn saturate(&mut self, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
        let (ty, from) = (self.ty(target), self.ty(value));
        let scalar = self.program.types.scalar(ty).filter(|scalar| matches!(scalar, Scalar::E4M3 | Scalar::E5M2))?;
        let source = self.program.types.scalar(from).filter(|from| from.width() > 8)?;
        let value = if source.is_float() { value } else { self.program.convert(value, Scalar::F32) };
        let size = |ty: Type| {
            self.program.types.as_generic(ty).filter(|it| it.family.is_matrix()).map(|it| it.arguments[..3].to_vec())
        };
        let changes_use = size(ty).is_some() && size(ty) == size(from);
        (changes_use || self.program.types.with_scalar(from, scalar) == ty).then(|| {
            let value = self.program.add(ExprKind::Saturate(value), ty, span);
            let stored = self.assign(target, value, span);
            self.discarded(stored)
        })
    }

    /// Converts each argument to its type, or reports the signature that the call should have had.
    /// The types after the first `required` are optional.
    pub(super) fn fit(&mut self, site: Site, arguments: &mut [ExprId], types: &[Type], required: usize) -> bool {
        let counts = required..=types.len();
        if counts.contains(&arguments.len())
            && arguments.iter().zip(types).all(|(it, ty)| self.cost(self.ty(*it), *ty).is_some())
        {
            arguments.iter_mut().zip(types).for_each(|(argument, ty)| *argument = self.converted(*argument, *ty));
            return true;
        }
        let message = format!("the call {} matches no overload", self.show_call(site.name, arguments));
        let signature = |count: usize| {
            let types: Vec<String> = types[..count].iter().map(|ty| self.show(*ty)).collect();
            format!("there is `{}({})`", self.text(site.name.symbol), types.join(", "))
        };
        let error =
            counts.map(signature).fold(Diagnostic::error(site.name.span, message), |error, note| error.note(note));
        self.report(error);
        false
    }
}
