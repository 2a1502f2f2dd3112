#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const uint8_t BYTE = uint8_t(200);
layout(constant_id = 2) const bool FLAG = true;
#define EXTRA_MEMBERS int stored[COUNT * 2];
#include "check.glsl"

const uint WIDE = uint(BYTE) + COUNT;
const ivec3 VECTOR = ivec3(COUNT, FLAG, -COUNT).zyx * 2;
const int CHOSEN = FLAG && COUNT > 2 ? VECTOR.z : 1;

int total(int values[COUNT * 2]) {
    int sum = 0;
    for (int i = 0; i < values.length(); ++i) sum += values[i];
    return sum;
}

void main() {
    CHECK(WIDE == 203u && VECTOR == ivec3(-6, 2, 6) && CHOSEN == 6 && VECTOR[zero] == -6);
    for (int i = 0; i < stored.length(); ++i) stored[i] = i;
    CHECK(total(stored) == 15);
    finished += 1u;
}
