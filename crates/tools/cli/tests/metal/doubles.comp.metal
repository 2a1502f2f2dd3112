#include <metal_stdlib>

using namespace metal;

inline ulong spvFloatToDouble(float x) {
    uint bits = as_type<uint>(x), exponent = bits >> 23 & 0xffu, fraction = bits & 0x7fffffu;
    uint shift = exponent == 0u ? clz(fraction) - 8u : 0u;
    uint wide = exponent == 0xffu ? 0x7ffu : exponent != 0u ? exponent + 896u : fraction != 0u ? 897u - shift : 0u;
    return ulong(bits >> 31) << 63 | ulong(wide) << 52 | ulong(fraction << shift & 0x7fffffu) << 29;
}

inline float spvDoubleToFloat(ulong bits) {
    uint sign = uint(bits >> 63) << 31;
    int exponent = int(bits >> 52 & 0x7fful) - 896;
    ulong fraction = bits & 0xffffffffffffful;
    if (exponent >= 255) {
        return as_type<float>(sign | (exponent == 1151 && fraction != 0ul ? 0x7fc00000u : 0x7f800000u));
    }
    int shift = 29 + clamp(1 - exponent, 0, 26);
    ulong digits = fraction | 1ul << 52;
    ulong rounded = (digits + (1ul << (shift - 1)) - 1ul + (digits >> shift & 1ul)) >> shift;
    return as_type<float>(sign | ((uint(max(exponent, 1) - 1) << 23) + uint(rounded)));
}

constant ulong spvConstant1 [[function_constant(1)]];
constant ulong SCALE = is_function_constant_defined(spvConstant1) ? spvConstant1 : 0x3fb99999a0000000ul;

struct Data {
    float narrow;
    ulong2 wide;
    ulong copy;
    uint2 words;
};

kernel void main0(
    device Data& data [[buffer(0)]]) {
    data.narrow = spvDoubleToFloat(as_type<ulong>(data.wide.y)) * 4.2426405f;
    ulong _1 = data.narrow > 0.0f ? SCALE : data.wide.x;
    data.copy = _1;
    float2 _2 = float2(data.narrow, 1.0f);
    data.wide = as_type<ulong2>(ulong2(spvFloatToDouble(_2.x), spvFloatToDouble(_2.y)));
    data.words = as_type<uint2>(data.copy);
}
