//! Operators, conversions and the functions on numbers.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Type, Value};
use scoria_spirv::{GlslStd450, Op};
use scoria_text::shading::glsl_function;
use scoria_text::{Expr, Language, Result, binary_operator, runs, unary_operator};

use crate::printer::Printer;
use crate::unsupported;

/// The function for a core instruction whose operands are its arguments.
fn core_function(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Dot => "dot",
        Op::FmaKHR => "fma",
        Op::FRem => "fmod",
        Op::IsNan => "isnan",
        Op::IsInf => "isinf",
        Op::BitCount => "popcount",
        _ => return None,
    })
}

/// The same for `GLSL.std.450`. An empty name stands for the instruction's, in small letters.
fn extended_function(function: GlslStd450) -> Option<&'static str> {
    use GlslStd450 as F;
    Some(match function {
        F::Round | F::RoundEven => "rint",
        F::FSign => "sign",
        F::FMin | F::NMin => "fmin",
        F::FMax | F::NMax => "fmax",
        F::SMin | F::UMin => "min",
        F::SMax | F::UMax => "max",
        F::FClamp | F::NClamp | F::SClamp | F::UClamp => "clamp",
        F::InverseSqrt => "rsqrt",
        F::FindUMsb => "clz",
        F::FAbs | F::Trunc | F::Floor | F::Ceil | F::Radians | F::Degrees | F::Step | F::SmoothStep | F::Fma => "",
        F::Sin | F::Cos | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2 => "",
        F::Sinh | F::Cosh | F::Tanh | F::Asinh | F::Acosh | F::Atanh => "",
        F::Pow | F::Exp | F::Log | F::Exp2 | F::Log2 | F::Sqrt => "",
        F::Length | F::Distance | F::Cross => "",
        _ => return None,
    })
}

/// A function that the output defines: its name, and its text. Without `cl_khr_fp16`, a half can only be pointed to.
type Helper = (&'static str, &'static str);

const BITS_OF_HALF: Helper = (
    "spvHalfBits",
    "static ushort spvHalfBits(float x) {
    uchar2 bits;
    vstore_half_rte(x, 0, (private half*)&bits);
    return as_ushort(bits);
}",
);
const BITS_OF_DOUBLE_AS_HALF: Helper = (
    "spvDoubleHalfBits",
    "static ushort spvDoubleHalfBits(double x) {
    uchar2 bits;
    vstore_half_rte(x, 0, (private half*)&bits);
    return as_ushort(bits);
}",
);
const HALF_OF_BITS: Helper = (
    "spvHalf",
    "static float spvHalf(ushort x) {
    uchar2 bits = as_uchar2(x);
    return vload_half(0, (private const half*)&bits);
}",
);

impl Printer<'_> {
    pub(crate) fn compute(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        let module = self.module;
        match (op, operands) {
            (Op::Undef, _) => return self.zero(ty),
            (Op::VectorShuffle, _) => return self.shuffle(ty, operands),
            (Op::CompositeExtract, &[Operand::Value(whole), ref path @ ..]) => {
                let expr = self.operand(whole)?;
                return self.follow(expr, module[whole].ty, path, "private");
            }
            _ => {}
        }
        let args = self.values(operands)?;
        let from = operands.first().and_then(|first| module.lanes(module[first.value()?].ty)).map(|lanes| lanes.0);
        let operator = binary_operator(if op == Op::SRem { Op::UMod } else { op }).or_else(|| unary_operator(op));
        let promoted = match (op, operator, &args[..]) {
            // What a lowering leaves of a `CopyLogical` changes only strides.
            (Op::CopyObject | Op::CopyLogical, _, [operand]) => return Ok(operand.clone()),
            (Op::CompositeConstruct | Op::CompositeConstructReplicateEXT, ..) => return self.construct(ty, &args),
            (Op::Bitcast, _, [operand]) => return self.bitcast(operand, from, ty),
            (Op::FConvert | Op::SConvert | Op::UConvert, _, [operand])
            | (Op::ConvertFToS | Op::ConvertFToU | Op::ConvertSToF | Op::ConvertUToF, _, [operand]) => {
                return self.convert(operand, from, ty);
            }
            // The product of two `ushort`s would overflow an `int`.
            (Op::IMul, _, [left, right]) if module.as_scalar(ty) == Some(Scalar::U16) => {
                left.prefix("(uint)").binary("*", right)
            }
            (_, Some(operator), [left, right]) => left.binary(operator, right),
            (_, Some(operator), [operand]) => operand.prefix(operator),
            (Op::Select, _, [condition, then, otherwise]) => condition.conditional(then, otherwise),
            _ => Expr::call(core_function(op).ok_or_else(|| unsupported(op))?, &args),
        };
        self.narrowed(promoted, ty)
    }

    /// C computes with narrow scalars as `int`s.
    fn narrowed(&mut self, promoted: Expr, ty: Type) -> Result<Expr> {
        let is_narrow = self.module.as_scalar(ty).is_some_and(|scalar| scalar.is_int() && scalar.width() < 32);
        if is_narrow { self.cast(&promoted, ty) } else { Ok(promoted) }
    }

    fn shuffle(&mut self, ty: Type, operands: &[Operand]) -> Result<Expr> {
        let mut parts = Vec::new();
        for (vector, letters) in runs(self.module, operands) {
            parts.push(self.operand(vector)?.member(&letters));
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.construct(ty, &parts) }
    }

    fn call_helper(&mut self, (name, text): Helper, argument: Expr) -> Expr {
        if self.defined_helpers.insert(name) {
            self.declarations.add(text);
        }
        Expr::call(name, &[argument])
    }

    fn bitcast(&mut self, operand: &Expr, from: Option<Scalar>, ty: Type) -> Result<Expr> {
        let mut operand = operand.clone();
        if from == Some(Scalar::F16) {
            operand = self.call_helper(BITS_OF_HALF, operand);
        }
        Ok(match self.module.as_scalar(ty) {
            Some(Scalar::F16) => self.call_helper(HALF_OF_BITS, operand),
            Some(Scalar::U16) if from == Some(Scalar::F16) => operand,
            _ => Expr::call(&format!("as_{}", self.type_name(ty)?), &[operand]),
        })
    }

    fn convert(&mut self, operand: &Expr, from: Option<Scalar>, ty: Type) -> Result<Expr> {
        Ok(match (from, self.module.lanes(ty)) {
            (Some(Scalar::F16), Some((Scalar::F32, _))) => operand.clone(),
            (_, Some((Scalar::F16, _))) => {
                let rounding = if from == Some(Scalar::F64) { BITS_OF_DOUBLE_AS_HALF } else { BITS_OF_HALF };
                let bits = self.call_helper(rounding, operand.clone());
                self.call_helper(HALF_OF_BITS, bits)
            }
            (_, Some((_, 1))) => self.cast(operand, ty)?,
            _ => Expr::call(&format!("convert_{}", self.type_name(ty)?), std::slice::from_ref(operand)),
        })
    }

    pub(crate) fn extended(&mut self, inst: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[inst].ty);
        let (function, args) = (glsl_function(module, inst).map_err(unsupported)?, self.values(module.operands(inst))?);
        let call = match extended_function(function).ok_or_else(|| unsupported(function))? {
            "" => Expr::call(&function.to_string().to_ascii_lowercase(), &args),
            name => Expr::call(name, &args),
        };
        let (GlslStd450::FindUMsb, Some((scalar, _))) = (function, module.lanes(ty)) else { return Ok(call) };
        let position = self.literal(scalar, (scalar.width() - 1).into())?.binary("-", &call);
        self.narrowed(position, ty)
    }
}
