//! Arithmetic, comparisons, conversions and `GLSL.std.450`.
//!
//! SPIR-V's opcodes say whether integers are signed, and Metal's types do, so operands and results are cast to fit.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, Value};
use scoria_spirv::{GlslStd450 as G, Op};
use scoria_text::{Expr, Language, Result, Statement};

use crate::memory::Place;
use crate::printer::Printer;
use crate::types::{Storage, address_space, vector_name};
use crate::unsupported;

/// How an operation reads integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
    /// It makes no difference, but the operands must agree.
    Either,
}

fn binary_operator(op: Op) -> Option<(&'static str, Sign)> {
    use Sign::*;
    Some(match op {
        Op::IAdd | Op::FAdd => ("+", Either),
        Op::ISub | Op::FSub => ("-", Either),
        Op::IMul | Op::FMul | Op::VectorTimesScalar => ("*", Either),
        Op::SDiv | Op::FDiv => ("/", Signed),
        Op::UDiv => ("/", Unsigned),
        Op::SRem => ("%", Signed),
        Op::UMod => ("%", Unsigned),
        Op::ShiftLeftLogical => ("<<", Either),
        Op::ShiftRightLogical => (">>", Unsigned),
        Op::ShiftRightArithmetic => (">>", Signed),
        Op::BitwiseAnd => ("&", Either),
        Op::BitwiseOr => ("|", Either),
        Op::BitwiseXor => ("^", Either),
        Op::LogicalAnd => ("&&", Either),
        Op::LogicalOr => ("||", Either),
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => ("==", Either),
        Op::INotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => ("!=", Either),
        Op::SLessThan | Op::FOrdLessThan => ("<", Signed),
        Op::SLessThanEqual | Op::FOrdLessThanEqual => ("<=", Signed),
        Op::SGreaterThan | Op::FOrdGreaterThan => (">", Signed),
        Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => (">=", Signed),
        Op::ULessThan => ("<", Unsigned),
        Op::ULessThanEqual => ("<=", Unsigned),
        Op::UGreaterThan => (">", Unsigned),
        Op::UGreaterThanEqual => (">=", Unsigned),
        _ => return None,
    })
}

fn function(op: Op) -> Option<(&'static str, Sign)> {
    use Sign::*;
    Some(match op {
        Op::FRem => ("fmod", Either),
        Op::FMod => ("spvMod", Either),
        Op::SMod => ("spvSMod", Signed),
        Op::Dot => ("dot", Either),
        Op::Any => ("any", Either),
        Op::All => ("all", Either),
        Op::IsNan => ("isnan", Either),
        Op::IsInf => ("isinf", Either),
        Op::BitCount => ("popcount", Either),
        Op::BitReverse => ("reverse_bits", Either),
        Op::FmaKHR => ("fma", Either),
        Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => ("dfdx", Either),
        Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => ("dfdy", Either),
        Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => ("fwidth", Either),
        _ => return None,
    })
}

/// Those whose Metal name is their own in lower case.
const SAME_NAMES: [G; 31] = [
    G::Round,
    G::Trunc,
    G::Floor,
    G::Ceil,
    G::Fract,
    G::Sin,
    G::Cos,
    G::Tan,
    G::Asin,
    G::Acos,
    G::Atan,
    G::Sinh,
    G::Cosh,
    G::Asinh,
    G::Acosh,
    G::Atanh,
    G::Atan2,
    G::Exp,
    G::Log,
    G::Exp2,
    G::Log2,
    G::Sqrt,
    G::Step,
    G::SmoothStep,
    G::Fma,
    G::Length,
    G::Distance,
    G::Cross,
    G::Normalize,
    G::FaceForward,
    G::Reflect,
];

fn extended_function(inst: G) -> Option<(&'static str, Sign)> {
    use Sign::*;
    Some(match inst {
        G::RoundEven => ("rint", Either),
        G::FAbs | G::SAbs => ("abs", Signed),
        G::FSign => ("sign", Either),
        G::SSign => ("spvSign", Signed),
        G::Pow => ("powr", Either),
        // The fast one gives NaN for large arguments.
        G::Tanh => ("precise::tanh", Either),
        G::InverseSqrt => ("rsqrt", Either),
        G::FMin | G::SMin => ("min", Signed),
        G::FMax | G::SMax => ("max", Signed),
        G::FClamp | G::SClamp => ("clamp", Signed),
        G::UMin => ("min", Unsigned),
        G::UMax => ("max", Unsigned),
        G::UClamp => ("clamp", Unsigned),
        G::NMin => ("precise::min", Either),
        G::NMax => ("precise::max", Either),
        G::NClamp => ("precise::clamp", Either),
        G::FMix => ("mix", Either),
        G::Refract => ("refract", Either),
        G::FindILsb => ("spvFindLsb", Either),
        G::FindSMsb => ("spvFindSMsb", Signed),
        G::FindUMsb => ("spvFindUMsb", Unsigned),
        _ => return None,
    })
}

fn with_sign(scalar: Scalar, sign: Sign) -> Scalar {
    Scalar::int(scalar.width(), sign == Sign::Signed)
        .filter(|_| scalar.is_int() && sign != Sign::Either)
        .unwrap_or(scalar)
}

impl Printer<'_> {
    fn lanes_in(&self, value: Value) -> Result<(Scalar, u32)> {
        self.lanes_of(self.module.type_of(value))
    }

    /// The value with its components converted to `scalar`.
    pub(crate) fn cast(&mut self, value: Value, scalar: Scalar) -> Result<Expr> {
        let (own, count) = self.lanes_in(value)?;
        match self.module.as_bits(value) {
            _ if own == scalar => self.value(value),
            Some(bits) if own.is_int() && scalar.is_int() && own.width() == scalar.width() => {
                self.literal(scalar, bits)
            }
            _ => Ok(Expr::call(&vector_name(scalar, count)?, &[self.value(value)?])),
        }
    }

    /// Computes in the first operand's type with the given sign, and gives a `ty`.
    pub(crate) fn computed(
        &mut self,
        ty: Type,
        args: &[Value],
        sign: Sign,
        compute: impl FnOnce(&[Expr]) -> Expr,
    ) -> Result<Expr> {
        let scalar = with_sign(
            self.lanes_in(*args.first().ok_or_else(|| unsupported("an operation without operands"))?)?.0,
            sign,
        );
        let operand = |&arg: &Value| self.cast(arg, scalar);
        let result = compute(&args.iter().map(operand).collect::<Result<Vec<_>>>()?);
        // C++ widens narrow integers, and some of Metal's functions widen halves.
        let wanted = self.scalar_of(ty)?;
        let fits = wanted == Scalar::Bool || wanted == scalar && scalar.width() >= 32;
        Ok(if fits { result } else { Expr::call(&self.type_name(ty)?, &[result]) })
    }

    pub(crate) fn arithmetic(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Expr> {
        if let (Some((operator, sign)), [_, _]) = (binary_operator(op), args) {
            return self.computed(ty, args, sign, |args| args[0].binary(operator, &args[1]));
        }
        if let Some((name, sign)) = function(op) {
            return self.computed(ty, args, sign, |args| Expr::call(name, args));
        }
        let negated = |operator: &'static str| move |args: &[Expr]| args[0].binary(operator, &args[1]).prefix("!");
        let differ = |args: &[Expr]| args[0].binary("<", &args[1]).binary("||", &args[0].binary(">", &args[1]));
        match (op, args) {
            (Op::SNegate | Op::FNegate, [_]) => self.computed(ty, args, Sign::Either, |args| args[0].prefix("-")),
            (Op::Not, [_]) => self.computed(ty, args, Sign::Either, |args| args[0].prefix("~")),
            (Op::LogicalNot, &[value]) => Ok(self.value(value)?.prefix("!")),
            (Op::FUnordLessThan, [_, _]) => self.computed(ty, args, Sign::Either, negated(">=")),
            (Op::FUnordLessThanEqual, [_, _]) => self.computed(ty, args, Sign::Either, negated(">")),
            (Op::FUnordGreaterThan, [_, _]) => self.computed(ty, args, Sign::Either, negated("<=")),
            (Op::FUnordGreaterThanEqual, [_, _]) => self.computed(ty, args, Sign::Either, negated("<")),
            (Op::FOrdNotEqual, [_, _]) => self.computed(ty, args, Sign::Either, differ),
            (Op::FUnordEqual, [_, _]) => self.computed(ty, args, Sign::Either, |args| differ(args).prefix("!")),
            (
                Op::MatrixTimesScalar | Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix,
                &[a, b],
            ) => Ok(self.value(a)?.binary("*", &self.value(b)?)),
            (Op::PtrEqual | Op::PtrNotEqual, &[a, b]) => {
                Ok(self.value(a)?.binary(if op == Op::PtrEqual { "==" } else { "!=" }, &self.value(b)?))
            }
            (Op::Transpose, &[matrix]) => Ok(Expr::call("transpose", &[self.value(matrix)?])),
            (Op::OuterProduct, &[column, row]) => {
                let (column, row) = (self.value(column)?, self.held(row)?);
                let columns = self.parts(&row)?.iter().map(|scale| column.binary("*", &scale.expr)).collect();
                self.construct(ty, columns)
            }
            (Op::Select, &[condition, then, otherwise]) => {
                let [chosen, then, otherwise] = [self.value(condition)?, self.value(then)?, self.value(otherwise)?];
                Ok(if self.lanes_in(condition)?.1 == 1 {
                    chosen.conditional(&then, &otherwise)
                } else {
                    Expr::call("select", &[otherwise, then, chosen])
                })
            }
            (Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract, &[ref bits @ .., offset, count]) => {
                let field = [self.cast(offset, Scalar::U32)?, self.cast(count, Scalar::U32)?];
                let (name, sign) = match op {
                    Op::BitFieldInsert => ("insert_bits", Sign::Either),
                    Op::BitFieldSExtract => ("extract_bits", Sign::Signed),
                    _ => ("extract_bits", Sign::Unsigned),
                };
                self.computed(ty, bits, sign, |bits| Expr::call(name, &[bits, &field].concat()))
            }
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, [_, _]) => {
                self.extended_arithmetic(op, ty, args)
            }
            (_, &[value]) => self.conversion(op, ty, value),
            _ => Err(unsupported(op)),
        }
    }

    fn extended_arithmetic(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Expr> {
        let part = self.module.part_type(ty, 0).ok_or_else(|| unsupported(op))?;
        let (name, sign) = (self.type_name(part)?, if op == Op::SMulExtended { Sign::Signed } else { Sign::Unsigned });
        let operator = match op {
            Op::IAddCarry => "+",
            Op::ISubBorrow => "-",
            _ => "*",
        };
        let low = self.computed(part, args, Sign::Unsigned, |args| args[0].binary(operator, &args[1]))?;
        let high = self.computed(part, args, sign, |args| match op {
            Op::IAddCarry => Expr::call(&name, &[low.binary("<", &args[0])]),
            Op::ISubBorrow => Expr::call(&name, &[args[0].binary("<", &args[1])]),
            _ => Expr::call("mulhi", args),
        })?;
        self.construct(ty, vec![low, high])
    }

    fn conversion(&mut self, op: Op, ty: Type, value: Value) -> Result<Expr> {
        let module = self.module;
        let is_pointer = |ty: Type| module.pointer_class(ty).is_some();
        let (from, to) = match op {
            Op::ConvertFToS => (Sign::Either, Sign::Signed),
            Op::ConvertFToU | Op::FConvert => (Sign::Either, Sign::Unsigned),
            Op::ConvertSToF | Op::SConvert => (Sign::Signed, Sign::Either),
            Op::ConvertUToF | Op::UConvert => (Sign::Unsigned, Sign::Either),
            Op::QuantizeToF16 => {
                let function = format!(
                    "spvQuantizeToHalf<{}, {}>",
                    self.type_name(ty)?,
                    vector_name(Scalar::F16, self.lanes_of(ty)?.1)?
                );
                return Ok(Expr::call(&function, &[self.value(value)?]));
            }
            Op::Bitcast | Op::ConvertUToPtr | Op::ConvertPtrToU => {
                let (name, mut bits, source) = (self.type_name(ty)?, self.value(value)?, module.type_of(value));
                let by_number = op != Op::Bitcast;
                if is_pointer(source) != is_pointer(ty) {
                    let to_number = if is_pointer(source) {
                        "reinterpret_cast<ulong>"
                    } else if by_number {
                        "ulong"
                    } else {
                        "as_type<ulong>"
                    };
                    bits = Expr::call(to_number, &[bits]);
                }
                let cast = if is_pointer(ty) {
                    format!("reinterpret_cast<{name}>")
                } else if by_number {
                    name
                } else {
                    format!("as_type<{name}>")
                };
                return Ok(Expr::call(&cast, &[bits]));
            }
            _ => return Err(unsupported(op)),
        };
        let (scalar, count) = self.lanes_of(ty)?;
        let converted = Expr::call(
            &vector_name(with_sign(scalar, to), count)?,
            &[self.cast(value, with_sign(self.lanes_in(value)?.0, from))?],
        );
        Ok(if with_sign(scalar, to) == scalar { converted } else { Expr::call(&self.type_name(ty)?, &[converted]) })
    }

    pub(crate) fn extended(&mut self, inst: Value, args: &[Value]) -> Result<Statement> {
        let (module, ty) = (self.module, self.module.type_of(inst));
        let Some(which) = module.glsl_inst(inst) else {
            let set = module.ext_inst(inst).map_or("", |(set, _)| module.ext_set_name(set));
            if module.ext_inst(inst).is_some_and(|(set, _)| module.is_debug_set(set)) {
                return Ok(Statement::Effects(Vec::new()));
            }
            return Err(unsupported(format_args!("an instruction of {set}")));
        };
        let is_scalar = args.first().is_some_and(|&arg| module.as_scalar(module.type_of(arg)).is_some());
        let wrapped = |this: &mut Self, outer: &str, inner: &str| {
            let value = this.value(args[0])?;
            Ok(Expr::call(outer, &[if inner.is_empty() { value } else { Expr::call(inner, &[value]) }]))
        };
        let scaled = |factor: &'static str| move |args: &[Expr]| args[0].binary("*", &Expr::atom(factor));
        let expr = match (which, args) {
            (G::Modf | G::Frexp | G::ModfStruct | G::FrexpStruct, [_, ..]) => {
                return self.split_float(inst, which, args);
            }
            // Metal has the geometric functions only for vectors.
            (G::Length, [_]) if is_scalar => wrapped(self, "abs", "")?,
            (G::Normalize, [_]) if is_scalar => wrapped(self, "sign", "")?,
            (G::Distance, [_, _]) if is_scalar => {
                self.computed(ty, args, Sign::Either, |args| Expr::call("abs", &[args[0].binary("-", &args[1])]))?
            }
            (G::FaceForward | G::Reflect | G::Refract, _) if is_scalar => {
                let (scalar, vectors) = (self.scalar_of(ty)?, if which == G::FaceForward { 3 } else { 2 });
                let (pair, zero) = (vector_name(scalar, 2)?, self.literal(scalar, 0)?);
                self.computed(ty, args, Sign::Either, |args| {
                    let widen = |(index, arg): (usize, &Expr)| {
                        if index < vectors { Expr::call(&pair, &[arg.clone(), zero.clone()]) } else { arg.clone() }
                    };
                    Expr::call(
                        &which.to_string().to_lowercase(),
                        &args.iter().enumerate().map(widen).collect::<Vec<_>>(),
                    )
                    .postfix(".x")
                })?
            }
            (G::Radians, [_]) => self.computed(ty, args, Sign::Either, scaled("0.017453292f"))?,
            (G::Degrees, [_]) => self.computed(ty, args, Sign::Either, scaled("57.29578f"))?,
            (G::Determinant, [_]) => wrapped(self, "determinant", "")?,
            (G::MatrixInverse, [_]) => wrapped(self, "spvInverse", "")?,
            (G::Ldexp, &[value, exponent]) => {
                Expr::call("ldexp", &[self.value(value)?, self.cast(exponent, Scalar::I32)?])
            }
            (G::PackHalf2x16, [_]) => wrapped(self, "as_type<uint>", "half2")?,
            (G::UnpackHalf2x16, [_]) => wrapped(self, "float2", "as_type<half2>")?,
            (G::PackSnorm4x8 | G::PackUnorm4x8 | G::PackSnorm2x16 | G::PackUnorm2x16, [_]) => {
                wrapped(self, &format!("pack_float_to_{}", which.to_string()["Pack".len()..].to_lowercase()), "")?
            }
            (G::UnpackSnorm4x8 | G::UnpackUnorm4x8 | G::UnpackSnorm2x16 | G::UnpackUnorm2x16, [_]) => {
                wrapped(self, &format!("unpack_{}_to_float", which.to_string()["Unpack".len()..].to_lowercase()), "")?
            }
            _ if SAME_NAMES.contains(&which) => {
                self.computed(ty, args, Sign::Either, |args| Expr::call(&which.to_string().to_lowercase(), args))?
            }
            _ => {
                let (name, sign) =
                    extended_function(which).ok_or_else(|| unsupported(format_args!("the function {which}")))?;
                self.computed(ty, args, sign, |args| Expr::call(name, args))?
            }
        };
        Ok(Statement::Value(expr))
    }

    /// `modf` and `frexp`, whose second result goes through a pointer or into a struct.
    fn split_float(&mut self, inst: Value, which: G, args: &[Value]) -> Result<Statement> {
        let (function, value) =
            (if matches!(which, G::Modf | G::ModfStruct) { "modf" } else { "frexp" }, self.value(args[0])?);
        if let (G::Modf, &[_, pointer]) = (which, args) {
            let place = self.place(pointer)?;
            let whole = Place::new(Expr::call("trunc", std::slice::from_ref(&value)), place.ty, Storage::Plain);
            return Ok(Statement::Updated(Expr::call("spvFraction", &[value]), self.write(&place, &whole)?));
        }
        if let &[_, pointer] = args {
            let is_variable = self.module[pointer].op != Op::AccessChain
                || self.module.lanes(self.pointee(pointer)).is_some_and(|(_, count)| count > 1);
            let space = self.module.pointer_class(self.module.type_of(pointer)).map(address_space);
            if !is_variable || space != Some("thread") {
                return Err(unsupported(format_args!("{function} into a component or a buffer")));
            }
            return Ok(Statement::Value(Expr::call(function, &[value, self.place(pointer)?.expr])));
        }
        let ty = self.module.type_of(inst);
        let result = Place::new(Expr::atom(self.name(inst)), ty, Storage::Plain);
        let [first, second] = &self.parts(&result)?[..] else { return Err(unsupported(which)) };
        let assignment = format!("{} = {function}({value}, {})", first.expr, second.expr);
        Ok(Statement::Updated(Expr::atom("{}"), vec![assignment]))
    }
}
