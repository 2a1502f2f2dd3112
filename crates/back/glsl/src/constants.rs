//! Literals, constants and specialization constants.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, TypeKind, Value};
use scoria_spirv::StorageClass;
use scoria_text::shading::{Shading, float_digits, listed_count};
use scoria_text::{Expr, Language, Result, integer_literal};

use crate::printer::Printer;

impl Printer<'_> {
    pub(crate) fn number(&mut self, scalar: Scalar, bits: u64) -> Result<Expr> {
        self.require_scalar(scalar)?;
        let name = scalar.glsl_spelling().0;
        let digits = scalar.is_float().then(|| float_digits(scalar, bits)).flatten();
        Ok(match (scalar, digits) {
            (Scalar::Bool, _) => Expr::atom(if bits == 0 { "false" } else { "true" }),
            (Scalar::F32, Some(digits)) => Expr::atom(digits),
            (Scalar::F64, Some(digits)) => Expr::atom(digits + "lf"),
            (Scalar::F16, Some(digits)) => Expr::atom(digits + "hf"),
            (_, Some(digits)) => Expr::format(format_args!("{name}({digits})")),
            (Scalar::F32, None) => Expr::format(format_args!("uintBitsToFloat({bits:#x}u)")),
            _ if scalar.is_float() => {
                let single = self.literal(Scalar::F32, Scalar::F32.encode(scalar.decode(bits)))?;
                Expr::call(name, &[single])
            }
            _ => integer_literal(scalar, bits, name),
        })
    }

    pub(crate) fn declare_global(&mut self, value: Value, qualifiers: &str, definition: Option<&Expr>) -> Result<()> {
        let declaration = self.typed_name(value, self.module[value].ty)?;
        self.declarations.add(&match definition {
            Some(definition) => format!("{qualifiers}const {declaration} = {definition};"),
            None => format!("{declaration};"),
        });
        Ok(())
    }

    pub(crate) fn declare_specializable(&mut self, value: Value, id: u32, default: &Expr) -> Result<()> {
        let module = self.module;
        if !self.options.vulkan {
            let declaration = self.typed_name(value, module[value].ty)?;
            self.declarations.add_open_constant(&format!("const {declaration}"), id, default);
            return Ok(());
        }
        // GLSL takes each id once, so a later constant is defined as the first.
        let first = *self.constant_ids.entry(id).or_insert(value);
        if first == value {
            return self.declare_global(value, &format!("layout(constant_id = {id}) "), Some(default));
        }
        if (module[first].ty, module.held_bits(first)) != (module[value].ty, module.held_bits(value)) {
            return Err(crate::unsupported(format_args!(
                "a second type or default for the specialization constant {id}"
            )));
        }
        let twin = self.names.value(first);
        self.declare_global(value, "", Some(&twin))
    }

    pub(crate) fn zero_of(&mut self, ty: Type) -> Result<Expr> {
        let module = self.module;
        let parts = match module[ty] {
            TypeKind::Scalar(scalar) => return self.literal(scalar, 0),
            TypeKind::Struct(id) => {
                module[id].members.iter().map(|member| self.zero(member.ty)).collect::<Result<_>>()?
            }
            TypeKind::Array { element, .. } => vec![self.zero(element)?; listed_count(module, ty)?],
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                self.require_word_addresses()?;
                vec![Expr::atom("uvec2(0u)")]
            }
            _ => vec![Expr::atom("0")],
        };
        self.construct(ty, &parts)
    }

    /// Any value of a type.
    pub(crate) fn unset(&mut self, ty: Type) -> Result<Expr> {
        if !matches!(self.module[ty], TypeKind::Array { .. } | TypeKind::Struct(_)) {
            return self.zero(ty);
        }
        let (type_name, name) = (self.type_name(ty)?, self.fresh_name("unset"));
        self.declarations.add(&format!("{type_name} {name};"));
        Ok(Expr::atom(name))
    }
}
