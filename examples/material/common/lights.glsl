// Point lights and spot lights.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "math.glsl"

#if LOCAL_LIGHTS
struct Light {
    vec3 position;
    float range;
    vec3 color;
    // A point light has a scale of 0 and an offset of 1.
    float cone_scale;
    vec3 axis;
    float cone_offset;
};

layout(set = 0, binding = 1) readonly buffer Lights {
    uint light_count;
    Light lights[];
};

// The light that arrives at a position, and the direction that it comes from.
vec3 incident(Light light, vec3 position, out vec3 direction) {
    vec3 offset = light.position - position;
    float distance_squared = max(dot(offset, offset), 1e-4);
    direction = offset * inversesqrt(distance_squared);
    float window = saturate(1.0 - square(distance_squared / square(light.range)));
    float cone = saturate(dot(light.axis, -direction) * light.cone_scale + light.cone_offset);
    return light.color * square(window * cone) / distance_squared;
}
#endif

#endif
