// The operations that some target spells with a formula, on numbers from all over their ranges.
#version 450
#extension GL_EXT_integer_dot_product : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { uvec4 words[64][8]; vec4 floats[64][16]; };

uint hash(uint x) { x = (x ^ 61u) * 0x9e3779b1u; return (x ^ (x >> 15)) * 0x85ebca6bu; }

void main() {
    uint at = gl_LocalInvocationIndex, a = hash(at), b = hash(a), low, high, carry, borrow;
    int offset = int(at % 33u), count = int(b % uint(33 - offset)), signedLow, signedHigh;
    umulExtended(a, b, high, low);
    imulExtended(int(a), int(b), signedHigh, signedLow);
    words[at][0] = uvec4(low, high, signedLow, signedHigh);
    words[at][1] = uvec4(uaddCarry(a, b, carry), carry, usubBorrow(a, b, borrow), borrow);
    words[at][2] = uvec4(bitfieldInsert(uvec2(a, b), uvec2(b, a), offset % 32, count), bitfieldExtract(a, offset, count),
                         bitfieldExtract(int(a), offset, count));
    words[at][3] = uvec4(findMSB(int(a) >> offset % 32), findMSB(a >> offset % 32), findLSB(int(a & b)), bitCount(int(a)));
    vec4 v = vec4(ivec4(a, b, a >> 8, b >> 8) & 255) / 101.0 - 1.25;
    words[at][4] = uvec4(packSnorm4x8(v), packUnorm4x8(v), packSnorm2x16(v.xy), packUnorm2x16(v.zw));
    words[at][5] = uvec4(dotPacked4x8EXT(a, b), dotPacked4x8EXT(int(a), int(b)), dotPacked4x8EXT(int(a), b), bitfieldReverse(a));
    words[at][6] = uvec4(dotPacked4x8AccSatEXT(a, b, ~at), dotPacked4x8AccSatEXT(int(a), int(b), 0x7ffffff0),
                         dotPacked4x8AccSatEXT(int(a), int(b), -0x7ffffff0), int(a) % (int(b) >> 20 | 1));
    ivec4 exponents;
    vec4 whole;
    floats[at][0] = frexp(v * 1000.0, exponents);
    words[at][7] = uvec4(exponents.xyz, packHalf2x16(v.xy));
    floats[at][1] = ldexp(v, ivec4(-20, 0, 7, int(at)));
    floats[at][2] = modf(v * 3.0, whole) + whole * 10.0;
    floats[at][3] = unpackSnorm4x8(a) + unpackUnorm4x8(b) * 4.0;
    floats[at][4] = vec4(unpackSnorm2x16(a), unpackUnorm2x16(b));
    floats[at][5] = vec4(asinh(v.x), acosh(v.y + 3.0), atanh(v.z / 2.0), mod(v.x, v.w + 2.0));
    floats[at][6] = vec4(reflect(v.x, 1.0), refract(v.x, -1.0, v.y), faceforward(v.x, v.y, v.z), distance(v.x, v.y));
    mat4 m = outerProduct(v, v.wzxy * vec4(1, 2, 3, 4)) + mat4(20.0);
    floats[at][7] = inverse(m) * v * 100.0;
    floats[at][8] = vec4(v.xyz * inverse(mat3(m)) * 100.0, inverse(mat2(m))[0][1] * 100.0);
    floats[at][9] = vec4(unpackHalf2x16(a & 0xbfffbfffu), sign(v.x), roundEven(float(at) / 2.0));
}
