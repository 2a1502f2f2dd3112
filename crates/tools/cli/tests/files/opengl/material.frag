#version 460
struct Material { vec3 tint; sampler2D map; float shine; };
uniform Material materials[2];
uniform float exposure = 2.0;
layout(binding = 1, offset = 4) uniform atomic_uint lit;
layout(binding = 1) uniform atomic_uint tallies[2];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

uint take(atomic_uint counter) { return atomicCounterDecrement(counter); }
vec3 shade(Material material) { return texture(material.map, uv).rgb * material.tint * material.shine; }

void main() {
    color = vec4(shade(materials[0]) + shade(materials[1]), take(tallies[1]) + atomicCounterAdd(lit, 2u)) * exposure;
}
