// The sun's shadows, in cascades.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#include "frame.glsl"
#include "math.glsl"

const int CASCADES = 4;

layout(set = 0, binding = 2) uniform Shadows {
    mat4 from_world[CASCADES];
    vec4 far_depths;
    vec4 normal_offsets;
    float softness;
} shadows;

layout(set = 0, binding = 3) uniform sampler2DArrayShadow shadow_map;

#if SOFT_SHADOWS
const int SHADOW_TAPS = 12;
const float GOLDEN_ANGLE = 2.39996323;

// Averages taps along a spiral, which each pixel turns by its own angle.
float shadow_at(vec3 place, float cascade) {
    float turn = 2.0 * PI * pixel_noise(gl_FragCoord.xy);
    vec2 radius = shadows.softness / vec2(textureSize(shadow_map, 0).xy);
    float sum = 0.0;
    for (int tap = 0; tap < SHADOW_TAPS; tap++) {
        float angle = turn + GOLDEN_ANGLE * float(tap);
        vec2 offset = vec2(cos(angle), sin(angle)) * sqrt((float(tap) + 0.5) / float(SHADOW_TAPS));
        sum += texture(shadow_map, vec4(place.xy + offset * radius, cascade, place.z));
    }
    return sum / float(SHADOW_TAPS);
}
#else
float shadow_at(vec3 place, float cascade) {
    return texture(shadow_map, vec4(place.xy, cascade, place.z));
}
#endif

float sun_visibility(vec3 position, vec3 normal) {
    float depth = dot(position - frame.camera_position, frame.camera_forward);
    int cascade = min(int(dot(step(shadows.far_depths, vec4(depth)), vec4(1.0))), CASCADES - 1);
    vec4 place = shadows.from_world[cascade] * vec4(position + normal * shadows.normal_offsets[cascade], 1.0);
    float fade = smoothstep(0.9 * shadows.far_depths.w, shadows.far_depths.w, depth);
    return mix(shadow_at(place.xyz / place.w, float(cascade)), 1.0, fade);
}

#endif
