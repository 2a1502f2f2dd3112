#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
@defines
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { u64vec4 results[]; };
layout(binding = 1) readonly buffer Values { int64_t integers[16]; double floats[16]; };
@globals
void main() {
    uint n = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex;
    T a = T(SOURCE[n % 16]), b = T(SOURCE[n / 16]), c = T(SOURCE[(n * 7 + n / 16) % 16]);
    V v = V(a, b, c, a), w = V(c, a, b, b);
    // Scattered around the unit box, and off the edges of texels.
    vec4 p = vec4((n * uvec4(37, 91, 53, 19) + uvec4(5, 17, 40, 3)) % 128) / 64.0 - vec4(0.4961, 0.4911, 0.4883, 0.4937);
@body
}
