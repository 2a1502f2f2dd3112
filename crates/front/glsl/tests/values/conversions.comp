#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define EXTRA_MEMBERS
#include "check.glsl"

// Once folded, and once at run time.
#define BOTH(type, value, expression) \
    { const type x = type(value); CHECK(expression); } { type x = type(value) + type(zero); CHECK(expression); }

void main() {
    BOTH(float, -2.75, int(x) == -2 && bool(x) && int8_t(x) == -2);
    BOTH(int, -1, uint(x) == 0xffffffffu && uint64_t(x) == 0xfffffffffffffffful && float(x) == -1.0);
    BOTH(uint, 0x80000000u, int64_t(x) == 0x80000000l && float(x) == 2147483648.0 && int(x) < 0);
    BOTH(uint8_t, 200, int(x) == 200 && int8_t(x) == -56 && x + 100 == 300 && int16_t(x) == 200);
    BOTH(int8_t, -3, uint(x) == 0xfffffffdu && uint16_t(x) == 0xfffdus && (x >> 1) == -2);
    BOTH(int, 300, uint8_t(x) == 44 && x / 7 == 42 && x % 7 == 6 && (x << 2u) == 1200);
    BOTH(int, -7, x / 2 == -3 && (x >> 1) == -4 && x < 1 && x > 1u && abs(x) == 7 && sign(x) == -1);
    BOTH(float, 0.1, float16_t(x) == 0.1hf && double(x) != 0.1lf);
    BOTH(float, -1.5, mod(x, 4.0) == 2.5 && fract(x) == 0.5 && roundEven(x) == -2.0 && step(0, x) == 0.0);
    BOTH(uint16_t, 0x8f0, bitfieldExtract(x, 4s, 4s) == 15 && bitCount(x) == 5 && findMSB(x) == 11);
    // With `int` offsets the value is promoted to `int`, so the field's sign is extended.
    BOTH(uint16_t, 0x8f0, bitfieldExtract(x, 4, 4) == -1 && bitfieldInsert(x, x, 16, 16) == 0x8f008f0);
    BOTH(int16_t, 0x8f0, bitfieldExtract(x, 4, 4) == -1 && bitfieldReverse(x) == 0x0f10);
    BOTH(uint, 0x04030201u, unpack8(x) == u8vec4(1, 2, 3, 4) && pack32(unpack16(x).yx) == 0x02010403u);
    BOTH(vec2, 2, ivec2(x) == ivec2(2) && bvec2(x - vec2(2, 0)) == bvec2(false, true) && vec2(bvec2(x)) == vec2(1));
    BOTH(ivec3, 5, clamp(x, 6, 9) == ivec3(6) && 20 / x == ivec3(4) && (x & 3) == ivec3(1) && x * 0.5 == vec3(2.5));

    int table[300];
    table[200] = 9;
    CHECK(table[uint8_t(200 + zero)] == 9);
    finished += 1u;
}
