#version 450
layout(binding = 0) uniform texture2D sun_depths;
layout(binding = 1) uniform samplerShadow nearer;

layout(location = 0) in vec3 albedo;
layout(location = 1) in vec3 in_sun;
// From the sun, and from the sky.
layout(location = 2) in vec2 light;
layout(location = 0) out vec4 color;

float lit(texture2D depths, vec3 at) {
    return texture(sampler2DShadow(depths, nearer), at);
}

void main() {
    float sun = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        vec2 shift = vec2(tap % 3 - 1, tap / 3 - 1) / 1024.0;
        sun += lit(sun_depths, vec3(in_sun.xy * 0.5 + 0.5 + shift, in_sun.z)) / 9.0;
    }
    color = vec4(albedo * (vec3(1.15, 1.0, 0.8) * light.x * sun + vec3(0.16, 0.21, 0.32) * light.y), 1.0);
}
