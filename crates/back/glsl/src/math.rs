//! Operators, conversions and the functions on numbers.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Type, TypeKind, Value};
use scoria_spirv::{GlslStd450, Op};
use scoria_text::{Expr, Language, Result, Statement, binary_operator, shading, unary_operator, with_small_initial};

use crate::features::{ALWAYS, GPU_SHADER_5, INTEGER_FUNCTIONS, NEVER, Needs, SAMPLE_INTERPOLATION, since, vulkan};
use crate::printer::Printer;
use crate::unsupported;

/// The function for a core instruction whose operands are its arguments.
fn core_function(op: Op) -> Option<(&'static str, Needs)> {
    const CONTROLLED: Needs = since(450, NEVER);
    Some(match op {
        Op::FMod => ("mod", ALWAYS),
        Op::Dot => ("dot", ALWAYS),
        Op::OuterProduct => ("outerProduct", ALWAYS),
        Op::Transpose => ("transpose", ALWAYS),
        Op::Any => ("any", ALWAYS),
        Op::All => ("all", ALWAYS),
        Op::IsNan => ("isnan", ALWAYS),
        Op::IsInf => ("isinf", ALWAYS),
        Op::BitFieldInsert => ("bitfieldInsert", INTEGER_FUNCTIONS),
        Op::BitFieldSExtract | Op::BitFieldUExtract => ("bitfieldExtract", INTEGER_FUNCTIONS),
        Op::BitReverse => ("bitfieldReverse", INTEGER_FUNCTIONS),
        Op::BitCount => ("bitCount", INTEGER_FUNCTIONS),
        Op::DPdx => ("dFdx", ALWAYS),
        Op::DPdy => ("dFdy", ALWAYS),
        Op::Fwidth => ("fwidth", ALWAYS),
        Op::DPdxFine => ("dFdxFine", CONTROLLED),
        Op::DPdyFine => ("dFdyFine", CONTROLLED),
        Op::FwidthFine => ("fwidthFine", CONTROLLED),
        Op::DPdxCoarse => ("dFdxCoarse", CONTROLLED),
        Op::DPdyCoarse => ("dFdyCoarse", CONTROLLED),
        Op::FwidthCoarse => ("fwidthCoarse", CONTROLLED),
        _ => return None,
    })
}

/// The function that does for vectors what an operator does for scalars.
fn lane_wise(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "==" => "equal",
        "!=" => "notEqual",
        "<" => "lessThan",
        ">" => "greaterThan",
        "<=" => "lessThanEqual",
        ">=" => "greaterThanEqual",
        "!" => "not",
        _ => return None,
    })
}

/// The functions of `GLSL.std.450` whose names are not those of their instructions with a small first letter.
fn renamed(function: GlslStd450) -> Option<&'static str> {
    use GlslStd450 as F;
    Some(match function {
        F::FAbs | F::SAbs => "abs",
        F::FSign | F::SSign => "sign",
        F::FMin | F::SMin | F::UMin => "min",
        F::FMax | F::SMax | F::UMax => "max",
        F::FClamp | F::SClamp | F::UClamp => "clamp",
        F::FMix => "mix",
        F::Atan2 => "atan",
        F::InverseSqrt => "inversesqrt",
        F::MatrixInverse => "inverse",
        F::SmoothStep => "smoothstep",
        F::FaceForward => "faceforward",
        F::FindILsb => "findLSB",
        F::FindSMsb | F::FindUMsb => "findMSB",
        F::ModfStruct => "modf",
        F::FrexpStruct => "frexp",
        _ => return None,
    })
}

fn function_needs(function: GlslStd450) -> Needs {
    use GlslStd450 as F;
    match function {
        F::Fma => GPU_SHADER_5,
        F::FindILsb | F::FindSMsb | F::FindUMsb => INTEGER_FUNCTIONS,
        F::PackHalf2x16 | F::UnpackHalf2x16 => since(420, 0),
        F::InterpolateAtCentroid | F::InterpolateAtSample | F::InterpolateAtOffset => SAMPLE_INTERPOLATION,
        _ => ALWAYS,
    }
}

impl Printer<'_> {
    pub(crate) fn compute(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        if let Some(expr) = shading::operation(self, op, ty, operands)? {
            return Ok(expr);
        }
        let module = self.module;
        let first_type = operands.first().and_then(|operand| operand.value()).map_or(ty, |first| module[first].ty);
        let (is_vector, args) = (matches!(module[first_type], TypeKind::Vector { .. }), self.values(operands)?);
        let operator = match op {
            Op::SMod => Some("%"),
            Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix => Some("*"),
            _ => binary_operator(op).or_else(|| unary_operator(op)),
        };
        if let Some(function) = operator.filter(|_| is_vector).and_then(lane_wise) {
            return Ok(Expr::call(function, &args));
        }
        match (operator, &args[..]) {
            (Some(operator @ ("&&" | "||")), [left, right]) if is_vector => {
                let numbers = self.lanes_name(Scalar::U32, module.part_count(ty).unwrap_or(1))?;
                let [left, right] = [left, right].map(|side| Expr::call(&numbers, std::slice::from_ref(side)));
                Ok(Expr::call(&self.type_name(ty)?, &[left.binary(&operator[..1], &right)]))
            }
            (Some(operator), [left, right]) => Ok(left.binary(operator, right)),
            (Some(operator), [operand]) => Ok(operand.prefix(operator)),
            (None, [condition, then, otherwise]) if op == Op::Select => Ok(match is_vector {
                true => Expr::call("mix", &[otherwise.clone(), then.clone(), condition.clone()]),
                false => condition.conditional(then, otherwise),
            }),
            _ => self.function_or_conversion(op, [first_type, ty], operands, args),
        }
    }

    fn function_or_conversion(
        &mut self,
        op: Op,
        [from, to]: [Type; 2],
        operands: &[Operand],
        mut args: Vec<Expr>,
    ) -> Result<Expr> {
        if let Some((name, needs)) = core_function(op) {
            self.require(name, needs)?;
            return Ok(Expr::call(name, &args));
        }
        match op {
            Op::Bitcast if args.len() == 1 => self.bitcast(args.remove(0), from, to),
            Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => {
                Ok(Expr::call(&self.type_name(to)?, &args))
            }
            Op::UConvert | Op::SConvert | Op::FConvert | Op::ConvertUToAccelerationStructureKHR => {
                Ok(Expr::call(&self.type_name(to)?, &args))
            }
            Op::ConvertUToPtr | Op::ConvertPtrToU => {
                let address = Expr::call(&self.lanes_name(Scalar::U64, 1)?, &args);
                let is_address = |ty: Type| ty == Type::scalar(Scalar::U64);
                Ok(Expr::call(
                    &self.type_name(to)?,
                    &if is_address(from) || is_address(to) { args } else { vec![address] },
                ))
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(op, operands, args)
            }
            _ => Err(unsupported(op)),
        }
    }

    /// The function's overload is chosen by the signs of its arguments.
    fn integer_dot(&mut self, op: Op, operands: &[Operand], mut args: Vec<Expr>) -> Result<Expr> {
        self.require("an integer dot product", vulkan("GL_EXT_integer_dot_product"))?;
        let (first, second) = (!matches!(op, Op::UDot | Op::UDotAccSat), matches!(op, Op::SDot | Op::SDotAccSat));
        let mut is_packed = false;
        for ((arg, operand), is_signed) in args.iter_mut().zip(operands).zip([first, second, first]) {
            let Some((scalar, count)) = operand.value().and_then(|value| self.module.lanes(self.module[value].ty))
            else {
                continue;
            };
            is_packed |= count == 1 && operand == &operands[0];
            *arg =
                self.with_scalar(arg.clone(), scalar, Scalar::int(scalar.width(), is_signed).unwrap_or(scalar), count)?;
        }
        let name = [if is_packed { "dotPacked4x8" } else { "dot" }, if args.len() == 3 { "AccSat" } else { "" }, "EXT"]
            .concat();
        Ok(Expr::call(&name, &args))
    }

    pub(crate) fn require_word_addresses(&mut self) -> Result<()> {
        self.require("a buffer reference as two words", vulkan("GL_EXT_buffer_reference_uvec2"))
    }

    fn bitcast(&mut self, expr: Expr, from: Type, to: Type) -> Result<Expr> {
        let (own, wanted) = match (self.module.lanes(from), self.module.lanes(to)) {
            (Some(own), Some(wanted)) => (own, wanted),
            (own, wanted) => return self.bitcast_pointer(expr, own, wanted, to),
        };
        if own.1 == wanted.1 {
            return self.with_scalar(expr, own.0, wanted.0, own.1);
        }
        // One side is a scalar. Its function takes or gives unsigned integers, but for these floats.
        let (whole, part, is_packing) = if wanted.1 == 1 { (wanted.0, own.0, true) } else { (own.0, wanted.0, false) };
        let (name, whole, part) = match (whole, part) {
            (Scalar::F64, _) if part.width() == 32 => ("Double2x32".to_owned(), whole, Scalar::U32),
            (_, Scalar::F16) if whole.width() == 32 => ("Float2x16".to_owned(), Scalar::U32, part),
            _ if part.width() == 32 => ("Uint2x32".to_owned(), Scalar::U64, Scalar::U32),
            _ => (if is_packing { whole } else { part }.width().to_string(), unsigned(whole), unsigned(part)),
        };
        let (verb, taken, given) = if is_packing { ("pack", part, whole) } else { ("unpack", whole, part) };
        [taken, given].into_iter().try_for_each(|scalar| self.require_scalar(scalar))?;
        let argument = self.with_scalar(expr, own.0, taken, own.1)?;
        self.with_scalar(Expr::call(&[verb, &name].concat(), &[argument]), given, wanted.0, wanted.1)
    }

    fn bitcast_pointer(
        &mut self,
        expr: Expr,
        own: Option<(Scalar, u32)>,
        wanted: Option<(Scalar, u32)>,
        to: Type,
    ) -> Result<Expr> {
        let Some((scalar, count)) = own.or(wanted) else { return Ok(Expr::call(&self.type_name(to)?, &[expr])) };
        if count == 2 {
            self.require_word_addresses()?;
        }
        if own.is_some() {
            let address = self.with_scalar(expr, scalar, unsigned(scalar), count)?;
            return Ok(Expr::call(&self.type_name(to)?, &[address]));
        }
        let address = Expr::call(&self.lanes_name(unsigned(scalar), count)?, &[expr]);
        self.with_scalar(address, unsigned(scalar), scalar, count)
    }

    /// The same bits, as lanes of another scalar of the same width.
    fn with_scalar(&mut self, expr: Expr, from: Scalar, to: Scalar, count: u32) -> Result<Expr> {
        let stem = |scalar: Scalar| scalar.glsl_spelling().0.trim_end_matches("_t");
        match (from.is_float(), to.is_float()) {
            _ if from == to => Ok(expr),
            (false, false) => Ok(Expr::call(&self.lanes_name(to, count)?, &[expr])),
            _ if [from, to].iter().any(|it| it.is_float() && Scalar::float(it.width()) != Some(*it)) => {
                Err(unsupported(format_args!("a bit cast from {} to {}", from.glsl_spelling().0, to.glsl_spelling().0)))
            }
            _ => {
                self.require_scalar(to)?;
                let (initial, rest) = stem(to).split_at(1);
                Ok(Expr::call(&[stem(from), "BitsTo", &initial.to_ascii_uppercase(), rest].concat(), &[expr]))
            }
        }
    }

    pub(crate) fn extended(&mut self, inst: Value) -> Result<Statement> {
        let module = self.module;
        let function = shading::glsl_function(module, inst).map_err(unsupported)?;
        let name =
            renamed(function).map_or_else(|| with_small_initial(&function.to_string()).into(), std::borrow::Cow::from);
        self.require(&name, function_needs(function))?;
        let mut args = self.values(module.operands(inst))?;
        if module.struct_data(module[inst].ty).is_none() {
            return Ok(Statement::Value(Expr::call(&name, &args)));
        }
        let [first, second] = self.result_members(inst);
        args.push(second);
        Ok(Statement::Filled(vec![format!("{first} = {}", Expr::call(&name, &args))]))
    }

    /// The two members of an instruction's result.
    pub(crate) fn result_members(&mut self, inst: Value) -> [Expr; 2] {
        let result = self.names.value(inst);
        [0, 1].map(|index| result.member(self.names.member(self.module[inst].ty, index)))
    }

    pub(crate) fn two_results(&mut self, inst: Value) -> Result<Statement> {
        let (mut args, [low, high]) = (self.values(self.module.operands(inst))?, self.result_members(inst));
        let name = match self.module[inst].op {
            Op::IAddCarry => "uaddCarry",
            Op::ISubBorrow => "usubBorrow",
            Op::UMulExtended => "umulExtended",
            _ => "imulExtended",
        };
        args.push(high);
        if !name.ends_with("Extended") {
            return Ok(Statement::Filled(vec![format!("{low} = {}", Expr::call(name, &args))]));
        }
        args.push(low);
        Ok(Statement::Filled(vec![Expr::call(name, &args).to_string()]))
    }
}

fn unsigned(scalar: Scalar) -> Scalar {
    Scalar::int(scalar.width(), false).unwrap_or(scalar)
}
