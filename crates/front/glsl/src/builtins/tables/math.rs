//! Functions of numbers, vectors and matrices.

use scoria_lower::Scalar::{self, *};
use scoria_lower::{BinaryOp, ByClass, Scalars};
use scoria_spirv::{ExtSet, GlslStd450 as G, Op};

use crate::builtins::signature::*;
use crate::language::Extension::*;
use crate::language::{ALWAYS, NEVER, Needs, since, with};

const MATRICES: Shapes = Shapes::SQUARE.with(Shapes::OBLONG);
const GPU_SHADER_5: Needs = since(400, 310).or(ARB_gpu_shader5);
const BYTES: Scalars = Scalars::of(&[I8, U8]);
const SHORTS: Scalars = Scalars::of(&[I16, U16]);
const LONGS: Scalars = Scalars::of(&[I64, U64]);
const SIZED: Needs = with(EXT_shader_explicit_arithmetic_types_int8)
    .or(EXT_shader_explicit_arithmetic_types_int16)
    .or(EXT_shader_explicit_arithmetic_types_int32)
    .or(EXT_shader_explicit_arithmetic_types_int64);
const NARROW: Scalars = BYTES.with(SHORTS);
const WIDE: Scalars = WORDS.with(LONGS);
/// A narrow bit field's offset and count are as narrow. With plain `int`s the value is promoted, and so is signed.
const OWN_INT: Slot = with_sign(true, Size::Fixed(1));
const EXTRACT: Special = Special::Bits(Op::BitFieldSExtract, Op::BitFieldUExtract);
const INSERT: Special = Special::Bits(Op::BitFieldInsert, Op::BitFieldInsert);
const PACKED: Slot = Slot::Literal(0);
const MIN: Lowering = by_class(G::FMin, G::SMin, G::UMin);
const MAX: Lowering = by_class(G::FMax, G::SMax, G::UMax);
const CLAMP: Lowering = by_class(G::FClamp, G::SClamp, G::UClamp);
const DOT: Lowering = Lowering::Instruction(ByClass::new(Op::Nop, Op::SDot, Op::UDot, Op::Nop));
const DOT_ADD: Lowering = Lowering::Instruction(ByClass::new(Op::Nop, Op::SDotAccSat, Op::UDotAccSat, Op::Nop));
const SIGNED_T: Slot = with_sign(true, Size::Free);
const UNSIGNED_T: Slot = with_sign(false, Size::Free);

const fn by_class(float: G, signed: G, unsigned: G) -> Lowering {
    Lowering::Standard(ByClass::new(float, signed, unsigned, unsigned))
}

/// SPIR-V has these for 16 and 32 bits only.
const fn transcendental(instruction: G) -> Row {
    std(T, &[T], instruction).of(SHORT_FLOATS)
}

const fn unary(instruction: G) -> Row {
    std(T, &[T], instruction).of(FLOATS)
}

const fn compare(operator: BinaryOp) -> Row {
    row(free(Bool), &[T, T], Lowering::Operator(operator)).vectors().of(NUMBERS)
}

const fn bits_of(from: Scalar, to: Scalar) -> Row {
    op(free(to), &[T], Op::Bitcast).just(from)
}

const fn bitcast(to: Slot, from: Slot) -> Row {
    op(to, &[from], Op::Bitcast)
}

const fn extract_bits(to: Scalar) -> Row {
    op(free(to), &[T, UINT], Op::BitcastExtractEXT).just(U8)
}

/// `first` is the number of the instruction for floats; those for unsigned and signed follow it.
const fn trinary(first: u8) -> Row {
    row(T, &[T, T, T], Lowering::Extended(ExtSet::AmdTrinaryMinMax, ByClass::new(first, first + 2, first + 1, 0)))
        .of(NUMBERS)
}

const fn gcn(result: Slot, slots: &[Slot], number: u8) -> Row {
    row(result, slots, Lowering::Extended(ExtSet::AmdGcnShader, ByClass::all(number)))
}

/// A dot product of integers: `result` is 32 bits wide unless the operands are wider.
const fn mixed_dot(result: Slot, slots: &[Slot], op: Op) -> Row {
    special(result, slots, Special::MixedDot(op)).vectors()
}

const NOT_LONG: Scalars = Scalars::of(&[I8, U8, I16, U16, I32, U32]);
const NOT_LONG_SIGNED: Scalars = Scalars::of(&[I8, I16, I32]);

table! { Row:
    ALWAYS => {
        "radians" => [transcendental(G::Radians)];
        "degrees" => [transcendental(G::Degrees)];
        "sin" => [transcendental(G::Sin)];
        "cos" => [transcendental(G::Cos)];
        "tan" => [transcendental(G::Tan)];
        "asin" => [transcendental(G::Asin)];
        "acos" => [transcendental(G::Acos)];
        "atan" => [transcendental(G::Atan), std(T, &[T, T], G::Atan2).of(SHORT_FLOATS)];
        "sinh" => [transcendental(G::Sinh)];
        "cosh" => [transcendental(G::Cosh)];
        "tanh" => [transcendental(G::Tanh)];
        "asinh" => [transcendental(G::Asinh)];
        "acosh" => [transcendental(G::Acosh)];
        "atanh" => [transcendental(G::Atanh)];
        "pow" => [std(T, &[T, T], G::Pow).of(SHORT_FLOATS)];
        "exp" => [transcendental(G::Exp)];
        "log" => [transcendental(G::Log)];
        "exp2" => [transcendental(G::Exp2)];
        "log2" => [transcendental(G::Log2)];
        "sqrt" => [unary(G::Sqrt)];
        "inversesqrt" => [unary(G::InverseSqrt)];
        "abs" => [row(T, &[T], by_class(G::FAbs, G::SAbs, G::SAbs)).of(FLOATS.with(SIGNED))];
        "sign" => [row(T, &[T], by_class(G::FSign, G::SSign, G::SSign)).of(FLOATS.with(SIGNED))];
        "floor" => [unary(G::Floor)];
        "trunc" => [unary(G::Trunc)];
        "round" => [unary(G::Round)];
        "roundEven" => [unary(G::RoundEven)];
        "ceil" => [unary(G::Ceil)];
        "fract" => [unary(G::Fract)];
        "mod" => [
            row(T, &[T, T], Lowering::Operator(BinaryOp::Modulo)).of(FLOATS),
            row(T, &[T, S], Lowering::Operator(BinaryOp::Modulo)).of(FLOATS).vectors(),
        ];
        "modf" => [row(T, &[T, out(T)], Lowering::StandardPair(G::ModfStruct)).of(FLOATS)];
        "min" => [row(T, &[T, T], MIN).of(NUMBERS), row(T, &[T, W], MIN).of(NUMBERS).vectors()];
        "max" => [row(T, &[T, T], MAX).of(NUMBERS), row(T, &[T, W], MAX).of(NUMBERS).vectors()];
        "clamp" => [row(T, &[T, T, T], CLAMP).of(NUMBERS), row(T, &[T, W, W], CLAMP).of(NUMBERS).vectors()];
        "mix" => [
            std(T, &[T, T, T], G::FMix).of(FLOATS),
            std(T, &[T, T, W], G::FMix).of(FLOATS).vectors(),
            special(T, &[T, T, free(Bool)], Special::Select).of(FLOATS.with(Scalars::of(&[BF16, E4M3, E5M2]))),
            special(T, &[T, T, free(Bool)], Special::Select).of(INTEGERS.with(BOOLS))
                .needs(since(450, 310).or(EXT_shader_integer_mix)),
        ];
        "step" => [std(T, &[T, T], G::Step).of(FLOATS), std(T, &[W, T], G::Step).of(FLOATS).vectors()];
        "smoothstep" => [std(T, &[T, T, T], G::SmoothStep).of(FLOATS), std(T, &[W, W, T], G::SmoothStep).of(FLOATS).vectors()];
        "isnan" => [op(free(Bool), &[T], Op::IsNan).of(FLOATS)];
        "isinf" => [op(free(Bool), &[T], Op::IsInf).of(FLOATS)];

        "length" => [std(S, &[T], G::Length).of(FLOATS)];
        "distance" => [std(S, &[T, T], G::Distance).of(FLOATS)];
        "dot" => [special(S, &[T, T], Special::Dot).of(FLOATS.with(Scalars::of(&[BF16])))];
        "cross" => [std(own(3), &[own(3), own(3)], G::Cross).of(FLOATS)];
        "normalize" => [unary(G::Normalize)];
        "faceforward" => [std(T, &[T, T, T], G::FaceForward).of(FLOATS)];
        "reflect" => [std(T, &[T, T], G::Reflect).of(FLOATS)];
        "refract" => [std(T, &[T, T, S], G::Refract).of(FLOATS)];

        "matrixCompMult" => [row(T, &[T, T], Lowering::Operator(BinaryOp::Multiply)).of(FLOATS).shaped(MATRICES)];
        "outerProduct" => [op(OUTER, &[T, SECOND], Op::OuterProduct).of(FLOATS).vectors()];
        "transpose" => [op(TRANSPOSED, &[T], Op::Transpose).of(FLOATS).shaped(MATRICES)];
        "determinant" => [std(S, &[T], G::Determinant).of(FLOATS).shaped(Shapes::SQUARE).needs(since(150, 300))];
        "inverse" => [unary(G::MatrixInverse).shaped(Shapes::SQUARE)];

        "lessThan" => [compare(BinaryOp::Less)];
        "lessThanEqual" => [compare(BinaryOp::LessEqual)];
        "greaterThan" => [compare(BinaryOp::Greater)];
        "greaterThanEqual" => [compare(BinaryOp::GreaterEqual)];
        "equal" => [compare(BinaryOp::Equal).of(ANY)];
        "notEqual" => [compare(BinaryOp::NotEqual).of(ANY)];
        "any" => [op(BOOL, &[T], Op::Any).of(BOOLS).vectors()];
        "all" => [op(BOOL, &[T], Op::All).of(BOOLS).vectors()];
        "not" => [special(T, &[T], Special::Not).of(BOOLS).vectors()];
    }
    since(330, 300).or(ARB_shader_bit_encoding).or(ARB_gpu_shader5) => {
        "floatBitsToInt" => [bits_of(F32, I32)];
        "floatBitsToUint" => [bits_of(F32, U32)];
        "intBitsToFloat" => [bits_of(I32, F32)];
        "uintBitsToFloat" => [bits_of(U32, F32)];
    }
    since(400, 320).or(ARB_gpu_shader5).or(EXT_gpu_shader5).or(ARB_gpu_shader_fp64) => {
        "fma" => [std(T, &[T, T, T], G::Fma).of(FLOATS)];
    }
    GPU_SHADER_5 => {
        "frexp" => [
            row(T, &[T, out(free(I32))], Lowering::StandardPair(G::FrexpStruct)).of(FLOATS),
            row(T, &[T, out(free(I16))], Lowering::StandardPair(G::FrexpStruct)).just(F16).needs(with(AMD_gpu_shader_int16)),
        ];
        "ldexp" => [std(T, &[T, free(I32)], G::Ldexp).of(FLOATS)];
        "uaddCarry" => [row(T, &[T, T, out(T)], Lowering::Pair(ByClass::all(Op::IAddCarry))).just(U32)];
        "usubBorrow" => [row(T, &[T, T, out(T)], Lowering::Pair(ByClass::all(Op::ISubBorrow))).just(U32)];
        "umulExtended" => [row(VOID, &[T, T, out(T), out(T)], Lowering::Pair(ByClass::all(Op::UMulExtended))).just(U32)];
        "imulExtended" => [row(VOID, &[T, T, out(T), out(T)], Lowering::Pair(ByClass::all(Op::SMulExtended))).just(I32)];
        "bitfieldExtract" => [special(T, &[T, INT, INT], EXTRACT).of(WIDE), special(T, &[T, OWN_INT, OWN_INT], EXTRACT).of(NARROW)];
        "bitfieldInsert" => [special(T, &[T, T, INT, INT], INSERT).of(WIDE), special(T, &[T, T, OWN_INT, OWN_INT], INSERT).of(NARROW)];
        "bitfieldReverse" => [special(T, &[T], Special::Bits(Op::BitReverse, Op::BitReverse)).of(INTEGERS)];
        "bitCount" => [special(SIGNED_T, &[T], Special::Bits(Op::BitCount, Op::BitCount)).of(INTEGERS)];
        "findLSB" => [special(SIGNED_T, &[T], Special::FindBit(G::FindILsb, G::FindILsb)).of(NOT_LONG)];
        "findMSB" => [special(SIGNED_T, &[T], Special::FindBit(G::FindSMsb, G::FindUMsb)).of(NOT_LONG)];
    }
    since(400, 310).or(ARB_shading_language_packing).or(ARB_gpu_shader5) => {
        "packUnorm2x16" => [std(UINT, &[VEC2], G::PackUnorm2x16)];
        "packUnorm4x8" => [std(UINT, &[VEC4], G::PackUnorm4x8)];
        "packSnorm4x8" => [std(UINT, &[VEC4], G::PackSnorm4x8)];
        "unpackUnorm2x16" => [std(VEC2, &[UINT], G::UnpackUnorm2x16)];
        "unpackUnorm4x8" => [std(VEC4, &[UINT], G::UnpackUnorm4x8)];
        "unpackSnorm4x8" => [std(VEC4, &[UINT], G::UnpackSnorm4x8)];
    }
    since(420, 300).or(ARB_shading_language_packing) => {
        "packSnorm2x16" => [std(UINT, &[VEC2], G::PackSnorm2x16)];
        "packHalf2x16" => [std(UINT, &[VEC2], G::PackHalf2x16)];
        "unpackSnorm2x16" => [std(VEC2, &[UINT], G::UnpackSnorm2x16)];
        "unpackHalf2x16" => [std(VEC2, &[UINT], G::UnpackHalf2x16)];
    }
    since(400, NEVER).or(ARB_gpu_shader_fp64).or(EXT_shader_explicit_arithmetic_types_float64) => {
        "packDouble2x32" => [std(fixed(F64, 1), &[UVEC2], G::PackDouble2x32)];
        "unpackDouble2x32" => [std(UVEC2, &[fixed(F64, 1)], G::UnpackDouble2x32)];
    }
    with(EXT_shader_explicit_arithmetic_types_int64) => {
        "doubleBitsToInt64" => [bits_of(F64, I64)];
        "doubleBitsToUint64" => [bits_of(F64, U64)];
        "int64BitsToDouble" => [bits_of(I64, F64)];
        "uint64BitsToDouble" => [bits_of(U64, F64)];
        "packInt2x32" => [bitcast(fixed(I64, 1), fixed(I32, 2))];
        "packUint2x32" => [bitcast(fixed(U64, 1), UVEC2)];
        "unpackInt2x32" => [bitcast(fixed(I32, 2), fixed(I64, 1))];
        "unpackUint2x32" => [bitcast(UVEC2, fixed(U64, 1))];
    }
    with(EXT_shader_explicit_arithmetic_types_int16).or(EXT_shader_explicit_arithmetic_types_float16).or(EXT_shader_16bit_storage) => {
        "float16BitsToInt16" | "halfBitsToInt16" => [bits_of(F16, I16)];
        "float16BitsToUint16" | "halfBitsToUint16" => [bits_of(F16, U16)];
        "int16BitsToFloat16" | "int16BitsToHalf" => [bits_of(I16, F16)];
        "uint16BitsToFloat16" | "uint16BitsToHalf" => [bits_of(U16, F16)];
        "packFloat2x16" => [bitcast(UINT, fixed(F16, 2))];
        "unpackFloat2x16" => [bitcast(fixed(F16, 2), UINT)];
        "packInt2x16" => [bitcast(INT, fixed(I16, 2))];
        "packUint2x16" => [bitcast(UINT, fixed(U16, 2))];
        "packInt4x16" => [bitcast(fixed(I64, 1), fixed(I16, 4))];
        "packUint4x16" => [bitcast(fixed(U64, 1), fixed(U16, 4))];
        "unpackInt2x16" => [bitcast(fixed(I16, 2), INT)];
        "unpackUint2x16" => [bitcast(fixed(U16, 2), UINT)];
        "unpackInt4x16" => [bitcast(fixed(I16, 4), fixed(I64, 1))];
        "unpackUint4x16" => [bitcast(fixed(U16, 4), fixed(U64, 1))];
    }
    SIZED => {
        "pack16" => [bitcast(resized(16, 1), own(2)).of(BYTES)];
        "pack32" => [bitcast(resized(32, 1), own(4)).of(BYTES), bitcast(resized(32, 1), own(2)).of(SHORTS)];
        "pack64" => [bitcast(resized(64, 1), own(4)).of(SHORTS), bitcast(resized(64, 1), own(2)).of(WORDS)];
        "unpack8" => [bitcast(resized(8, 2), S).of(SHORTS), bitcast(resized(8, 4), S).of(WORDS)];
        "unpack16" => [bitcast(resized(16, 2), S).of(WORDS), bitcast(resized(16, 4), S).of(LONGS)];
        "unpack32" => [bitcast(resized(32, 2), S).of(LONGS)];
    }
    with(EXT_bfloat16) => {
        "bfloat16BitsToIntEXT" => [bits_of(BF16, I16)];
        "bfloat16BitsToUintEXT" => [bits_of(BF16, U16)];
        "intBitsToBFloat16EXT" => [bits_of(I16, BF16)];
        "uintBitsToBFloat16EXT" => [bits_of(U16, BF16)];
    }
    with(EXT_float_e5m2).or(EXT_float_e4m3) => {
        "floate5m2BitsToIntEXT" => [bits_of(E5M2, I8)];
        "floate5m2BitsToUintEXT" => [bits_of(E5M2, U8)];
        "intBitsToFloate5m2EXT" => [bits_of(I8, E5M2)];
        "uintBitsToFloate5m2EXT" => [bits_of(U8, E5M2)];
        "floate4m3BitsToIntEXT" => [bits_of(E4M3, I8)];
        "floate4m3BitsToUintEXT" => [bits_of(E4M3, U8)];
        "intBitsToFloate4m3EXT" => [bits_of(I8, E4M3)];
        "uintBitsToFloate4m3EXT" => [bits_of(U8, E4M3)];
        "saturatedConvertEXT" => [custom(Custom::Saturate)];
    }
    with(EXT_float_e2m1) => {
        "bitcastExtractfe2m1EXT" => [extract_bits(E2M1)];
        "packFloat2xfe2m1EXT" => [bitcast(fixed(U8, 1), fixed(E2M1, 2))];
        "packFloat4xfe2m1EXT" => [bitcast(fixed(U16, 1), fixed(E2M1, 4))];
        "packFloat8xfe2m1EXT" => [bitcast(UINT, fixed(E2M1, 8))];
        "packFloat16xfe2m1EXT" => [bitcast(UVEC2, fixed(E2M1, 16))];
        "unpackFloat2xfe2m1EXT" => [bitcast(fixed(E2M1, 2), fixed(U8, 1))];
        "unpackFloat4xfe2m1EXT" => [bitcast(fixed(E2M1, 4), fixed(U16, 1))];
        "unpackFloat8xfe2m1EXT" => [bitcast(fixed(E2M1, 8), UINT)];
        "unpackFloat16xfe2m1EXT" => [bitcast(fixed(E2M1, 16), UVEC2)];
    }
    with(EXT_float_e2m3) => {
        "bitcastExtractfe2m3EXT" => [extract_bits(E2M3)];
        "packFloat4xfe2m3EXT" => [bitcast(fixed(U8, 3), fixed(E2M3, 4))];
        "packFloat8xfe2m3EXT" => [bitcast(fixed(U16, 3), fixed(E2M3, 8))];
        "packFloat16xfe2m3EXT" => [bitcast(fixed(U32, 3), fixed(E2M3, 16))];
        "unpackFloat4xfe2m3EXT" => [bitcast(fixed(E2M3, 4), fixed(U8, 3))];
        "unpackFloat8xfe2m3EXT" => [bitcast(fixed(E2M3, 8), fixed(U16, 3))];
        "unpackFloat16xfe2m3EXT" => [bitcast(fixed(E2M3, 16), fixed(U32, 3))];
    }
    with(EXT_float_e3m2) => {
        "bitcastExtractfe3m2EXT" => [extract_bits(E3M2)];
        "packFloat4xfe3m2EXT" => [bitcast(fixed(U8, 3), fixed(E3M2, 4))];
        "packFloat8xfe3m2EXT" => [bitcast(fixed(U16, 3), fixed(E3M2, 8))];
        "packFloat16xfe3m2EXT" => [bitcast(fixed(U32, 3), fixed(E3M2, 16))];
        "unpackFloat4xfe3m2EXT" => [bitcast(fixed(E3M2, 4), fixed(U8, 3))];
        "unpackFloat8xfe3m2EXT" => [bitcast(fixed(E3M2, 8), fixed(U16, 3))];
        "unpackFloat16xfe3m2EXT" => [bitcast(fixed(E3M2, 16), fixed(U32, 3))];
    }
    with(EXT_float_ue8m0) => {
        "floatue8m0BitsToIntEXT" => [bits_of(UE8M0, I8)];
        "floatue8m0BitsToUintEXT" => [bits_of(UE8M0, U8)];
        "intBitsToFloatue8m0EXT" => [bits_of(I8, UE8M0)];
        "uintBitsToFloatue8m0EXT" => [bits_of(U8, UE8M0)];
    }
    with(EXT_float_mxint8) => {
        "floatmxint8BitsToIntEXT" => [bits_of(MxInt8, I8)];
        "floatmxint8BitsToUintEXT" => [bits_of(MxInt8, U8)];
        "intBitsToFloatmxint8EXT" => [bits_of(I8, MxInt8)];
        "uintBitsToFloatmxint8EXT" => [bits_of(U8, MxInt8)];
    }
    with(EXT_integer_dot_product) => {
        "dotEXT" => [
            row(resized(32, 1), &[T, T], DOT).of(NOT_LONG).vectors(),
            row(S, &[T, T], DOT).of(LONGS).vectors(),
            mixed_dot(INT, &[T, UNSIGNED_T], Op::SUDot).of(NOT_LONG_SIGNED),
            mixed_dot(INT, &[UNSIGNED_T, T], Op::SUDot).of(NOT_LONG_SIGNED),
            mixed_dot(S, &[T, UNSIGNED_T], Op::SUDot).just(I64),
            mixed_dot(S, &[UNSIGNED_T, T], Op::SUDot).just(I64),
        ];
        "dotAccSatEXT" => [
            row(resized(32, 1), &[T, T, resized(32, 1)], DOT_ADD).of(NOT_LONG).vectors(),
            row(S, &[T, T, S], DOT_ADD).of(LONGS).vectors(),
            mixed_dot(INT, &[T, UNSIGNED_T, INT], Op::SUDotAccSat).of(NOT_LONG_SIGNED),
            mixed_dot(INT, &[UNSIGNED_T, T, INT], Op::SUDotAccSat).of(NOT_LONG_SIGNED),
            mixed_dot(S, &[T, UNSIGNED_T, S], Op::SUDotAccSat).just(I64),
            mixed_dot(S, &[UNSIGNED_T, T, S], Op::SUDotAccSat).just(I64),
        ];
        "dotPacked4x8EXT" => [
            row(S, &[S, S, PACKED], DOT).of(WORDS),
            mixed_dot(INT, &[INT, UINT, PACKED], Op::SUDot),
            mixed_dot(INT, &[UINT, INT, PACKED], Op::SUDot),
        ];
        "dotPacked4x8AccSatEXT" => [
            row(S, &[S, S, S, PACKED], DOT_ADD).of(WORDS),
            mixed_dot(INT, &[INT, UINT, INT, PACKED], Op::SUDotAccSat),
            mixed_dot(INT, &[UINT, INT, INT, PACKED], Op::SUDotAccSat),
        ];
    }
    with(EXT_expect_assume) => {
        "assumeEXT" => [op(VOID, &[BOOL], Op::AssumeTrueKHR)];
        "expectEXT" => [op(T, &[T, T], Op::ExpectKHR).of(INTEGERS.with(BOOLS))];
    }
    with(AMD_shader_trinary_minmax) => {
        "min3" => [trinary(1)];
        "max3" => [trinary(4)];
        "mid3" => [trinary(7)];
    }
    with(AMD_gcn_shader) => {
        "cubeFaceIndexAMD" => [gcn(FLOAT, &[VEC3], 1)];
        "cubeFaceCoordAMD" => [gcn(VEC2, &[VEC3], 2)];
        "timeAMD" => [gcn(fixed(U64, 1), &[], 3)];
    }
}
