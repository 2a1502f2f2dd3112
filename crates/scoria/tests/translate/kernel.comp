// to: opencl opencl-O
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4, local_size_y = 2) in;
layout(constant_id = 0) const int SCALE = 3;
layout(binding = 0, std140) uniform Settings { layout(row_major) mat2 turn; float16_t weight; };
layout(binding = 1) buffer Data { int total; float values[]; };
layout(push_constant) uniform Pushed { uint kernel; };
shared vec2 tile[2][4];
const int ONES[2][2] = { { 1, 1 }, { 1, 1 } };
struct Light { vec3 place; bool is_on; };
const Light LIGHTS[2] = { { vec3(1, 2, 3), true }, { vec3(0), false } };

void main() {
    uvec2 at = gl_LocalInvocationID.xy;
    tile[at.y][at.x] = turn * LIGHTS[at.y].place.xy;
    barrier();
    if (gl_LocalInvocationIndex < values.length()) {
        values[gl_LocalInvocationIndex] = tile[1 - at.y][kernel].y * float(weight * weight);
    }
    atomicAdd(total, ONES[at.y][kernel] * SCALE);
}
