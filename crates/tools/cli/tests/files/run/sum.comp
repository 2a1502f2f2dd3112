#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(constant_id = 0) const float BIAS = 0.0;
layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) buffer Out { float sums[]; };
layout(push_constant) uniform Pushed { float scale; int offset; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    sums[i] = values[i] * scale + float(offset) + BIAS;
    if (i == 1) debugPrintfEXT("sum %u is %.1f", i, sums[i]);
}
