//! Literals, constructors and constants. Each has exactly its value's type, on which overloads and `as_type` depend.

use scoria_ir::eval::Scalar;
use scoria_ir::{Member, Module, Type, TypeKind, Value};
use scoria_spirv::Op;
use scoria_text::shading::{float_digits, listed_count};
use scoria_text::{Expr, Language, Result, integer_literal};

use crate::printer::Printer;
use crate::types::ELEMENTS;
use crate::unsupported;

/// How an initializer writes vectors of three. They have the size of four, but in constant memory NVIDIA's compiler
/// leaves the gap out, and then reads with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Triples {
    Plain,
    Padded,
}

impl Printer<'_> {
    pub(crate) fn literal(&mut self, scalar: Scalar, bits: u64) -> Result<Expr> {
        let (name, signed) = (self.lanes_name(scalar, 1)?, scalar.sign_extend(bits));
        let suffix = if scalar.width() == 64 { "l" } else { "" };
        Ok(match (scalar, scalar.is_float().then(|| float_digits(scalar, bits)).flatten()) {
            (Scalar::Bool, _) => Expr::atom(if bits == 0 { "false" } else { "true" }),
            (Scalar::F16, _) => self.literal(Scalar::F32, Scalar::F32.encode(scalar.decode(bits)))?,
            (Scalar::F32, Some(digits)) => Expr::atom(digits + "f"),
            (_, Some(digits)) => Expr::atom(digits),
            _ if scalar.is_float() => Expr::format(format_args!("as_{name}({bits:#x}u{suffix})")),
            _ if scalar.width() < 32 => {
                Expr::atom(if scalar.is_signed() { signed.to_string() } else { bits.to_string() })
                    .prefix(&format!("({name})"))
            }
            // The digits of the least integer do not fit its type.
            _ if scalar.is_signed() && bits == 1 << (scalar.width() - 1) => {
                Expr::atom(name.to_ascii_uppercase() + "_MIN")
            }
            _ => integer_literal(scalar, bits, &name),
        })
    }

    pub(crate) fn cast(&mut self, expr: &Expr, ty: Type) -> Result<Expr> {
        Ok(expr.prefix(&format!("({})", self.type_name(ty)?)))
    }

    /// A vector's one part fills it.
    pub(crate) fn construct(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr> {
        let list = match (self.module.lanes(ty), parts) {
            // `true` would fill it with -1.
            (Some((Scalar::Bool, _)), [only]) => Expr::call("", &[only.prefix("(int)")]),
            (Some(_), _) => Expr::call("", parts),
            (None, _) => self.braces(ty, parts),
        };
        self.cast(&list, ty)
    }

    fn braces(&self, ty: Type, parts: &[Expr]) -> Expr {
        match self.module[ty] {
            TypeKind::Struct(_) if parts.is_empty() => Expr::atom("{ 0 }"),
            TypeKind::Struct(_) => Expr::format(format_args!("{{ {} }}", Expr::list(parts))),
            _ => Expr::format(format_args!("{{{{ {} }}}}", Expr::list(parts))),
        }
    }

    pub(crate) fn zero(&mut self, ty: Type) -> Result<Expr> {
        let zero = self.zero_initializer(ty, Triples::Plain)?;
        if self.module.lanes(ty).is_some() { Ok(zero) } else { self.cast(&zero, ty) }
    }

    /// C fills in the parts after the first.
    fn zero_initializer(&mut self, ty: Type, triples: Triples) -> Result<Expr> {
        if let Some(scalar) = self.module.as_scalar(ty) {
            return self.literal(scalar, 0);
        }
        let first = self.module.part_type(ty, 0).map(|part| self.zero_initializer(part, triples)).transpose()?;
        self.join(ty, Vec::from_iter(first), triples)
    }

    /// A constant in the form that C takes outside functions, where it can name no other.
    fn initializer(&mut self, constant: Value, triples: Triples) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[constant].ty);
        let mut parts: Vec<Value> = module.value_operands(constant).collect();
        match (module[constant].op, module.as_scalar(ty).zip(module.as_bits(constant))) {
            (_, Some((scalar, bits))) => return self.literal(scalar, bits),
            (Op::ConstantNull | Op::Undef, _) => return self.zero_initializer(ty, triples),
            (Op::ConstantComposite, _) if module.lanes(ty).and(module.splat_bits(constant)).is_some() => {
                parts.truncate(1)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {}
            (Op::ConstantCompositeReplicateEXT, _) => parts = parts.repeat(listed_count(module, ty)?),
            (op, _) => return Err(unsupported(format_args!("a constant that {op} makes"))),
        }
        let parts = parts.into_iter().map(|part| self.initializer(part, triples)).collect::<Result<Vec<Expr>>>()?;
        self.join(ty, parts, triples)
    }

    fn join(&mut self, ty: Type, mut parts: Vec<Expr>, triples: Triples) -> Result<Expr> {
        match self.module.lanes(ty) {
            Some((scalar, 3)) if triples == Triples::Padded => {
                parts.resize(4, parts[0].clone());
                Ok(Expr::call("", &parts).prefix(&format!("({})", self.lanes_name(scalar, 4)?)))
            }
            Some(_) => self.construct(ty, &parts),
            None => Ok(self.braces(ty, &parts)),
        }
    }

    /// Scalars, vectors and zeros are written where they are used, and anything else is declared once.
    pub(crate) fn constant(&mut self, value: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[value].ty);
        if module.lanes(ty).is_some() {
            return self.initializer(value, Triples::Plain);
        }
        if matches!(module[value].op, Op::ConstantNull | Op::Undef) {
            return self.zero(ty);
        }
        if self.names.known(value).is_none() {
            self.declare_constant(value, value)?;
        }
        Ok(self.variable(value))
    }

    /// Declares a constant with the name and the type of `named`.
    pub(crate) fn declare_constant(&mut self, named: Value, contents: Value) -> Result<()> {
        let ty = self.module[contents].ty;
        if !has_triples(self.module, ty) {
            let (declaration, initializer) = (self.declaration(named)?, self.initializer(contents, Triples::Plain)?);
            self.declarations.add(&format!("constant {declaration} = {initializer};"));
            return Ok(());
        }
        let (padded, plain, name) = (self.padded_type(ty)?, self.type_name(ty)?, self.names.value(named));
        let initializer = self.initializer(contents, Triples::Padded)?;
        self.declarations
            .add(&format!("constant union {{ {padded} padded; {plain} value; }} {name} = {{ {initializer} }};"));
        self.padded_constants.insert(named);
        Ok(())
    }

    /// What a variable or a declared constant holds.
    pub(crate) fn variable(&mut self, named: Value) -> Expr {
        let name = self.names.value(named);
        if self.padded_constants.contains(&named) { name.member("value") } else { name }
    }

    /// One with the same layout, whose vectors have four lanes for three.
    fn padded_type(&mut self, ty: Type) -> Result<String> {
        let module = self.module;
        let members = match (module.lanes(ty), module.struct_data(ty), module.part_type(ty, 0)) {
            _ if !has_triples(module, ty) => return self.type_name(ty),
            (Some((scalar, _)), ..) => return self.lanes_name(scalar, 4),
            (_, Some(data), _) => {
                let member = |(at, member): (u32, &Member)| Ok(format!("{} _{at}; ", self.padded_type(member.ty)?));
                (0..).zip(&data.members).map(member).collect::<Result<String>>()?
            }
            (.., part) => {
                format!("{} {ELEMENTS}[{}]; ", self.padded_type(part.unwrap_or(ty))?, listed_count(module, ty)?)
            }
        };
        Ok(format!("struct {{ {members}}}"))
    }
}

fn has_triples(module: &Module, ty: Type) -> bool {
    match (module.lanes(ty), module.struct_data(ty)) {
        (Some((_, count)), _) => count == 3,
        (_, Some(data)) => data.members.iter().any(|member| has_triples(module, member.ty)),
        _ => module.part_type(ty, 0).is_some_and(|part| has_triples(module, part)),
    }
}
