//! Operators, conversions and the functions on numbers.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Type, TypeKind, Value};
use scoria_spirv::{GlslStd450, Op};
use scoria_text::{Expr, Language, Result, binary_operator, shading, unary_operator};

use crate::printer::Printer;
use crate::unsupported;

/// The function for a core instruction whose operands are its arguments.
fn core_function(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Dot => "dot",
        Op::Transpose => "transpose",
        Op::Any => "any",
        Op::All => "all",
        Op::IsNan => "isnan",
        Op::IsInf => "isinf",
        Op::BitReverse => "reversebits",
        Op::BitCount => "countbits",
        Op::DPdx => "ddx",
        Op::DPdy => "ddy",
        Op::DPdxFine => "ddx_fine",
        Op::DPdyFine => "ddy_fine",
        Op::DPdxCoarse => "ddx_coarse",
        Op::DPdyCoarse => "ddy_coarse",
        Op::Fwidth => "fwidth",
        _ => return None,
    })
}

/// The same for `GLSL.std.450`. None of a name stands for the instruction's, in small letters.
fn extended_function(function: GlslStd450) -> Option<&'static str> {
    use GlslStd450 as F;
    Some(match function {
        F::Round | F::RoundEven => "round",
        F::FAbs | F::SAbs => "abs",
        F::FSign | F::SSign => "sign",
        F::FMin | F::SMin | F::UMin => "min",
        F::FMax | F::SMax | F::UMax => "max",
        F::FClamp | F::SClamp | F::UClamp => "clamp",
        F::FMix => "lerp",
        F::Fract => "frac",
        F::Fma => "mad",
        F::InverseSqrt => "rsqrt",
        F::FindILsb => "firstbitlow",
        F::FindSMsb | F::FindUMsb => "firstbithigh",
        F::Trunc | F::Floor | F::Ceil | F::Radians | F::Degrees | F::Step | F::SmoothStep | F::Determinant => "",
        F::Sin | F::Cos | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2 | F::Sinh | F::Cosh | F::Tanh => "",
        F::Pow | F::Exp | F::Log | F::Exp2 | F::Log2 | F::Sqrt => "",
        F::Length | F::Distance | F::Cross | F::Normalize | F::FaceForward | F::Reflect | F::Refract => "",
        _ => return None,
    })
}

impl Printer<'_> {
    pub(crate) fn compute(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        if let Some(expr) = shading::operation(self, op, ty, operands)? {
            return Ok(expr);
        }
        let (module, args) = (self.module, self.values(operands)?);
        match (op, binary_operator(op).or_else(|| unary_operator(op)), &args[..]) {
            // HLSL 2021 has `&&` and `||` only for scalars.
            (Op::LogicalAnd | Op::LogicalOr, Some(operator), [left, right])
                if matches!(module[ty], TypeKind::Vector { .. }) =>
            {
                let numbers = self.lanes_name(Scalar::U32, module.part_count(ty).unwrap_or(1))?;
                let [left, right] = [left, right].map(|side| Expr::call(&numbers, std::slice::from_ref(side)));
                Ok(Expr::call(&self.type_name(ty)?, &[left.binary(&operator[..1], &right)]))
            }
            (_, Some(operator), [left, right]) => Ok(left.binary(operator, right)),
            (_, Some(operator), [operand]) => Ok(operand.prefix(operator)),
            (Op::Select, _, [condition, then, otherwise]) => Ok(condition.conditional(then, otherwise)),
            (Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix, _, [left, right]) => {
                Ok(Expr::call("mul", &[right.clone(), left.clone()]))
            }
            (Op::FwidthFine | Op::FwidthCoarse, ..) => {
                let accuracy = if op == Op::FwidthFine { "fine" } else { "coarse" };
                let [x, y] =
                    ["x", "y"].map(|axis| Expr::call("abs", &[Expr::call(&format!("dd{axis}_{accuracy}"), &args)]));
                Ok(x.binary("+", &y))
            }
            (Op::Bitcast, _, [operand]) => {
                self.bitcast(operand, operands[0].value().map_or(ty, |it| module[it].ty), ty)
            }
            (
                Op::ConvertFToU
                | Op::ConvertFToS
                | Op::ConvertSToF
                | Op::ConvertUToF
                | Op::UConvert
                | Op::SConvert
                | Op::FConvert,
                ..,
            ) => Ok(Expr::call(&self.type_name(ty)?, &args)),
            _ => Ok(Expr::call(core_function(op).ok_or_else(|| unsupported(op))?, &args)),
        }
    }

    fn bitcast(&mut self, operand: &Expr, from: Type, to: Type) -> Result<Expr> {
        let (Some((own, _)), Some((wanted, _))) = (self.module.lanes(from), self.module.lanes(to)) else {
            return Err(unsupported("a buffer reference"));
        };
        let function = match (own, wanted) {
            _ if own == wanted => return Ok(operand.clone()),
            _ if own.is_int() && wanted.is_int() => self.type_name(to)?,
            (Scalar::U32, Scalar::F64) => {
                return Ok(Expr::call("asdouble", &["x", "y"].map(|lane| operand.member(lane))));
            }
            _ if own.width() == 32 => format!("as{}", self.scalar_name(wanted)?),
            _ if own.width() == 16 => {
                self.require("a bit cast of a 16-bit float", (6, 2))?;
                format!("as{}", self.scalar_name(wanted)?.trim_end_matches("_t"))
            }
            _ => return Err(unsupported("a bit cast between a double and a 64-bit integer")),
        };
        Ok(Expr::call(&function, std::slice::from_ref(operand)))
    }

    pub(crate) fn extended(&mut self, inst: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module[inst].ty);
        let (function, args) =
            (shading::glsl_function(module, inst).map_err(unsupported)?, self.values(module.operands(inst))?);
        let sixteen = Expr::atom("16u");
        let call = match (function, extended_function(function), &args[..]) {
            (GlslStd450::PackHalf2x16, _, [vector]) => {
                let [low, high] = ["x", "y"].map(|lane| Expr::call("f32tof16", &[vector.member(lane)]));
                low.binary("|", &high.binary("<<", &sixteen))
            }
            (GlslStd450::UnpackHalf2x16, _, [word]) => {
                let halves = [word.binary("&", &Expr::atom("0xffffu")), word.binary(">>", &sixteen)];
                Expr::call("f16tof32", &[Expr::call("uint2", &halves)])
            }
            (_, Some(""), _) => Expr::call(&function.to_string().to_ascii_lowercase(), &args),
            (_, Some(name), _) => Expr::call(name, &args),
            (_, None, _) => return Err(unsupported(function)),
        };
        // These give integers of their own choosing.
        let is_converted = matches!(function, GlslStd450::FSign | GlslStd450::FindSMsb);
        Ok(if is_converted { Expr::call(&self.type_name(ty)?, &[call]) } else { call })
    }
}
