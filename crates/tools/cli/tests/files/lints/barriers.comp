#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint count; float values[]; };
shared float tile[64];
void main() {
    uint own = gl_LocalInvocationID.x;
    if (gl_WorkGroupID.x >= count) return;
    for (uint stride = 32; stride > 0; stride /= 2) {
        if (own < stride) tile[own] += tile[own + stride];
        barrier();
    }
    for (uint i = 0; i < count; i++) {
        barrier();
        if (values[own] > 0.0) continue;
        tile[own] = 0.0;
    }
    for (uint i = 0; i < count; i++) {
        barrier();
        if (values[own] > 1.0) break;
    }
    barrier();
    uint rounds = own < 8 ? 1 : 2;
    for (uint i = 0; i < rounds; i++) barrier();
    if (gl_GlobalInvocationID.x >= count) return;
    barrier();
}
