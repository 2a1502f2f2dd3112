//! Literals and constructors.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, TypeKind};
use scoria_text::shading::{float_digits, listed_count};
use scoria_text::{Expr, Language, Result, integer_literal};

use crate::printer::Printer;

impl Printer<'_> {
    pub(crate) fn number(&mut self, scalar: Scalar, bits: u64) -> Result<Expr> {
        let name = self.scalar_name(scalar)?;
        let digits = scalar.is_float().then(|| float_digits(scalar, bits)).flatten();
        Ok(match (scalar, digits) {
            (Scalar::Bool, _) => Expr::atom(if bits == 0 { "false" } else { "true" }),
            (Scalar::F32, Some(digits)) => Expr::atom(digits + "f"),
            (Scalar::F64, Some(digits)) => Expr::atom(digits + "L"),
            (_, Some(digits)) => Expr::format(format_args!("{name}({digits}f)")),
            (Scalar::F32, None) => Expr::format(format_args!("asfloat({bits:#x}u)")),
            _ if scalar.is_float() => {
                Expr::call(name, &[self.number(Scalar::F32, Scalar::F32.encode(scalar.decode(bits)))?])
            }
            _ => integer_literal(scalar, bits, name),
        })
    }

    /// A constructor must list every lane, where a cast repeats one. An array or a struct is a list in braces.
    pub(crate) fn composite(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr> {
        Ok(match (self.module[ty], parts) {
            (TypeKind::Struct(_), []) => self.zero_of(ty)?,
            (TypeKind::Array { .. } | TypeKind::Struct(_), _) => {
                Expr::format(format_args!("{{ {} }}", Expr::list(parts)))
            }
            (_, [only]) => self.cast(only, ty)?,
            _ => Expr::call(&self.type_name(ty)?, parts),
        })
    }

    fn cast(&mut self, expr: &Expr, ty: Type) -> Result<Expr> {
        Ok(expr.prefix(&format!("({})", self.type_name(ty)?)))
    }

    pub(crate) fn zero_of(&mut self, ty: Type) -> Result<Expr> {
        match self.module[ty] {
            TypeKind::Scalar(scalar) => self.number(scalar, 0),
            TypeKind::Array { element, .. } => {
                let parts = vec![self.zero_of(element)?; listed_count(self.module, ty)?];
                self.composite(ty, &parts)
            }
            _ => self.cast(&Expr::atom("0"), ty),
        }
    }
}
