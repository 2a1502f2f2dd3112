//! Literals, constructors and constants. Each has exactly its value's type, on which overloads and `as_type` depend.

use scoria_ir::eval::Scalar;
use scoria_ir::{Member, Module, Type, TypeKind, Value};
use scoria_spirv::Op;
use scoria_text::shading::{float_digits, listed_count};
use scoria_text::{Expr, Language, Result, integer_literal};

use crate::printer::Printer;
use crate::types::ELEMENTS;
use crate::unsupported;

/// How an initializer is written. All but the first are for another member of a union, with the same layout.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// With four lanes for three. They have the same size, but in constant memory NVIDIA's compiler leaves the gap out,
    /// and then reads with it.
    Padded,
    /// The same, with integers for floats, since no constant expression makes a given NaN.
    Bits,
}

impl Form {
    fn of(module: &Module, constant: Value) -> Self {
        match has_special_float(module, constant) {
            true => Self::Bits,
            false if has_triples(module, module[constant].ty) => Self::Padded,
            false => Self::Plain,
        }
    }

    fn scalar(self, scalar: Scalar) -> Scalar {
        match (self, scalar) {
            (Self::Bits, Scalar::F16 | Scalar::F32) => Scalar::U32,
            (Self::Bits, Scalar::F64) => Scalar::U64,
            _ => scalar,
        }
    }

    fn lanes(self, count: u32) -> u32 {
        if self == Self::Plain { count } else { count.next_power_of_two() }
    }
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
        let zero = self.zero_initializer(ty, Form::Plain)?;
        if self.module.lanes(ty).is_some() { Ok(zero) } else { self.cast(&zero, ty) }
    }

    /// C fills in the parts after the first.
    fn zero_initializer(&mut self, ty: Type, form: Form) -> Result<Expr> {
        if let Some(scalar) = self.module.as_scalar(ty) {
            return self.literal(form.scalar(scalar), 0);
        }
        let first = self.module.part_type(ty, 0).map(|part| self.zero_initializer(part, form)).transpose()?;
        self.join(ty, Vec::from_iter(first), form)
    }

    /// A constant in the form that C takes outside functions, where it can name no other.
    fn initializer(&mut self, constant: Value, form: Form) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[constant].ty);
        let mut parts: Vec<Value> = module.value_operands(constant).collect();
        match (module[constant].op, module.as_scalar(ty).zip(module.as_bits(constant))) {
            (_, Some((Scalar::F16, bits))) => {
                return self.literal(form.scalar(Scalar::F32), Scalar::F32.encode(Scalar::F16.decode(bits)));
            }
            (_, Some((scalar, bits))) => return self.literal(form.scalar(scalar), bits),
            (Op::ConstantNull | Op::Undef, _) => return self.zero_initializer(ty, form),
            (Op::ConstantComposite, _) if module.lanes(ty).and(module.splat_bits(constant)).is_some() => {
                parts.truncate(1)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => {}
            (Op::ConstantCompositeReplicateEXT, _) => parts = parts.repeat(listed_count(module, ty)?),
            (op, _) => return Err(unsupported(format_args!("a constant that {op} makes"))),
        }
        let parts = parts.into_iter().map(|part| self.initializer(part, form)).collect::<Result<Vec<Expr>>>()?;
        self.join(ty, parts, form)
    }

    fn join(&mut self, ty: Type, mut parts: Vec<Expr>, form: Form) -> Result<Expr> {
        match self.module.lanes(ty) {
            Some((_, count)) if form != Form::Plain => {
                parts.resize(form.lanes(count) as usize, parts[0].clone());
                Ok(Expr::call("", &parts).prefix(&format!("({})", self.padded_type(ty, form)?)))
            }
            Some(_) => self.construct(ty, &parts),
            None => Ok(self.braces(ty, &parts)),
        }
    }

    /// Scalars, vectors and zeros are written where they are used, and anything else is declared once.
    pub(crate) fn constant(&mut self, value: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[value].ty);
        if module.lanes(ty).is_some() {
            return self.initializer(value, Form::Plain);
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
        let (ty, form) = (self.module[contents].ty, Form::of(self.module, contents));
        if form == Form::Plain {
            let (declaration, initializer) = (self.declaration(named)?, self.initializer(contents, Form::Plain)?);
            self.declarations.add(&format!("constant {declaration} = {initializer};"));
            return Ok(());
        }
        let (padded, plain, name) = (self.padded_type(ty, form)?, self.type_name(ty)?, self.names.value(named));
        let initializer = self.initializer(contents, form)?;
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

    /// The type that an initializer of this form has.
    fn padded_type(&mut self, ty: Type, form: Form) -> Result<String> {
        let module = self.module;
        let members = match (module.lanes(ty), module.struct_data(ty), module.part_type(ty, 0)) {
            (Some((scalar, count)), ..) => return self.lanes_name(form.scalar(scalar), form.lanes(count)),
            (_, Some(data), _) if data.members.is_empty() => return self.type_name(ty),
            (_, Some(data), _) => {
                let member =
                    |(at, member): (u32, &Member)| Ok(format!("{} _{at}; ", self.padded_type(member.ty, form)?));
                (0..).zip(&data.members).map(member).collect::<Result<String>>()?
            }
            (.., part) => {
                format!("{} {ELEMENTS}[{}]; ", self.padded_type(part.unwrap_or(ty), form)?, listed_count(module, ty)?)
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

fn has_special_float(module: &Module, constant: Value) -> bool {
    match module.as_scalar(module[constant].ty).zip(module.as_bits(constant)) {
        Some((scalar, bits)) => scalar.is_float() && !scalar.decode(bits).is_finite(),
        None => module.value_operands(constant).any(|part| has_special_float(module, part)),
    }
}
