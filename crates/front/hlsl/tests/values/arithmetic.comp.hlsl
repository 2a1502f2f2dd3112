#include "check.hlsli"

int kind(int a) { return 1; }
int kind(uint a) { return 2; }
int kind(float a) { return 3; }
int kind(half a) { return 4; }
int kind(double a) { return 5; }
int kind(bool a) { return 6; }
int kind(float3 a) { return 7; }
int kind(int64_t a) { return 8; }

void run() {
    CHECK(kind(1) == 1 && kind(1u) == 2 && kind(1.0) == 3 && kind(1.0h) == 4 && kind(1.0L) == 5 && kind(1ll) == 8);
    CHECK(kind(1 + 1u) == 2 && kind(half(1) * 2.0) == 4 && kind(half(1) * 2.0f) == 3 && kind(true + true) == 1);
    CHECK(kind(float4(1, 2, 3, 4).xyz) == 7 && kind(I(1) < 2) == 6 && kind(I(1) * 0.5) == 3);
    CHECK(I(-7) / 2 == -3 && I(-7) % 2 == -1 && I(7) % -2 == 1 && F(-7.5) % 2 == -1.5 && fmod(F(-7.5), 2) == -1.5);
    CHECK((I(1) << I(33)) == 2 && (I(-8) >> 1) == -4 && (U(0x80000000) >> 31) == 1 && (0xffffffff >> U(28)) == 15);
    CHECK(I(-1) > 1u && (1 << 31) == 0x80000000 && ~0 == -1 && 7 / 2 == 3 && 7 / 2.0 == 3.5);
    CHECK((I(0) ? 1 : 0xffffffff) == 4294967295.0f && int(F(-1.9)) == -1 && bool(F(0.1)) && 'A' == 65 && 010 == 8);

    float3 spread = F(2);
    float2 cut = (float2)float4(F(1), 2, 3, 4);
    CHECK(spread == float3(2, 2, 2));
    CHECK(cut == float2(1, 2));
    CHECK(select(int3(I(0), 1, 2) == 1, 5, float3(7, 8, 9)) == float3(7, 5, 9));
    CHECK(and(bool2(true, I(0)), true) == bool2(true, false));

    int counter = I(0);
    bool skipped = counter > 0 && ++counter > 0;
    CHECK(!skipped && counter == 0 && (counter == 0 ? 1 : counter++) == 1 && counter == 0);
    counter += 2.7;
    counter *= 1.5;
    CHECK(counter == 3 && counter++ == 3 && --counter == 3);

    CHECK(sign(float3(F(-2), 0, 3)) == int3(-1, 0, 1));
    CHECK(round(F(2.5)) == 2 && frac(F(-0.25)) == 0.75 && saturate(F(3)) == 1 && rcp(F(4)) == 0.25 && ldexp(F(3), 2) == 12);
    CHECK(step(F(1), 1) == 1 && lerp(F(2), 4, 0.5) == 3 && mad(I(2), 3, 4) == 10 && abs(log10(F(1000)) - 3) < 1e-5);
    CHECK(dot(int3(I(1), 2, 3), 2) == 12 && length(F(-3)) == 3 && max(U(1), 2) == 2 && clamp(I(-5), -1, 1) == -1);
    CHECK(firstbithigh(U(5)) == 2 && firstbithigh(I(-2)) == 0 && firstbitlow(U(12)) == 2 && firstbitlow(U(0)) == -1);
    CHECK(countbits(I(-1)) == 32 && reversebits(U(1)) == 0x80000000);
    uint64_t wide = uint64_t(U(6)) << 40;
    CHECK(countbits(wide) == 2 && firstbitlow(wide) == 41 && firstbithigh(wide) == 42 && reversebits(wide) == 3 << 21);
    CHECK(firstbithigh(wide >> 40) == 2 && firstbithigh(wide - wide) == -1 && firstbitlow(wide - wide) == -1);
    CHECK(asuint(F(1)) == 0x3f800000 && asfloat(U(0x40000000)) == 2 && f32tof16(F(1)) == 0x3c00 && f16tof32(U(0x1234c000)) == -2);

    float whole, exponent, sine, cosine;
    uint low, high;
    CHECK(modf(F(-2.25), whole) == -0.25 && whole == -2 && frexp(F(12), exponent) == 0.75 && exponent == 4);
    sincos(F(0), sine, cosine);
    asuint(double(F(2)), low, high);
    CHECK(sine == 0 && cosine == 1 && low == 0 && high == 0x40000000 && asdouble(low, high) == 2);
    CHECK(isfinite(float2(F(1), 1.#INF)) == bool2(true, false));
    CHECK(lit(F(0.5), 0.25, 2) == float4(1, 0.5, 0.0625, 1));
    CHECK(dot4add_i8packed(U(0xff010203), 0x02020202, 1) == 11 && pack_clamp_u8(int4(I(-1), 300, 2, 1)) == 0x0102ff00);
    CHECK(msad4(U(0x00000005), uint2(0x04030201, 0), 10) == uint4(14, 13, 12, 11));
}
