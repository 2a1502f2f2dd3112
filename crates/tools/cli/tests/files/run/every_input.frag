#version 450
layout(binding = 0) uniform texture2D depths;
layout(binding = 1) uniform samplerShadow nearer;
layout(binding = 2, r32i) uniform iimageBuffer counts;
layout(location = 0) in vec2 uv;
layout(location = 0, component = 2) in float weight;
layout(location = 1) flat in ivec2 pair;
layout(location = 0) out vec3 color;
layout(location = 2) out int sum;

void main() {
    float lit = textureLod(sampler2DShadow(depths, nearer), vec3(uv, weight), 0);
    if (pair.x < 0) discard;
    imageAtomicAdd(counts, pair.x, 1);
    color = vec3(round(uv * 8), gl_FrontFacing ? lit : -1);
    sum = pair.x + pair.y;
}
