#version 460
#extension GL_GOOGLE_include_directive : require
struct Inner { bool flag; vec3 at; mat2x3 turn; };
#define EXTRA_MEMBERS uint unused; layout(row_major) Inner inner; bvec2 flags; float tail[3];
#include "check.glsl"
layout(std430, binding = 0) coherent buffer Raw { float raw[]; };
layout(std140, binding = 0) coherent buffer Padded { layout(offset = 16) float padded[3]; };

void main() {
    Inner local = Inner(true, vec3(1, 2, 3), mat2x3(4, 5, 6, 7, 8, 9));
    inner = local;
    flags = bvec2(zero == 0, false);
    tail = float[](10.0, 11.0, 12.0);
    memoryBarrierBuffer();
    CHECK(floatBitsToUint(raw[4]) == 1u && raw[8] == 1.0 && raw[10] == 3.0);
    CHECK(raw[12] == 4.0 && raw[13] == 7.0 && raw[14] == 5.0 && raw[17] == 9.0);
    CHECK(floatBitsToUint(raw[20]) == 1u && floatBitsToUint(raw[21]) == 0u && raw[24] == 12.0);
    float plain[3] = padded;
    CHECK(plain[1] == 1.0 && plain[2] == 4.0);

    // Any bits but zero are true.
    raw[21] = uintBitsToFloat(2u);
    memoryBarrierBuffer();
    CHECK(all(flags) && flags.y == true && inner == local && inner.turn[1] == vec3(7, 8, 9));
    flags.yx = bvec2(false, true);
    inner.at.zx = vec2(30, 10);
    CHECK(flags == bvec2(true, false) && inner.at == vec3(10, 2, 30));
    finished += 1u;
}
