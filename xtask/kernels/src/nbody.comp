layout(local_size_x = GROUP) in;
layout(binding = 0) restrict readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) restrict writeonly buffer Accelerations { vec4 accelerations[]; };
layout(push_constant) uniform Size { uint count; };
shared vec4 tile[GROUP];

void main() {
    vec3 own = bodies[gl_GlobalInvocationID.x].xyz, sum = vec3(0.0);
    for (uint start = 0; start < count; start += GROUP) {
        tile[gl_LocalInvocationID.x] = bodies[start + gl_LocalInvocationID.x];
        barrier();
        for (uint k = 0; k < GROUP; k++) {
            vec4 other = tile[k];
            vec3 offset = other.xyz - own;
            float nearness = inversesqrt(dot(offset, offset) + 0.01);
            sum += offset * (other.w * nearness * nearness * nearness);
        }
        barrier();
    }
    accelerations[gl_GlobalInvocationID.x] = vec4(sum, 0.0);
}
