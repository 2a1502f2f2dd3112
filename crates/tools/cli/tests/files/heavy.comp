#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 3, local_size_y = 64, local_size_z = 2) in;
layout(set = 4, binding = 0) buffer Halves { float16_t halves[]; };
shared vec4 tile[512];

void main() {
    tile[gl_LocalInvocationIndex] = vec4(halves[0] * halves[1]);
    if (subgroupAny(tile[0].x > 0.0)) halves[2] = 1.0hf;
}
