// Fog that thins with height, and glows towards the sun.
#ifndef FOG_GLSL
#define FOG_GLSL

#include "frame.glsl"
#include "math.glsl"

vec3 through_fog(vec3 color, vec3 position) {
    vec3 ray = position - frame.camera_position;
    float rise = frame.fog_falloff * ray.y;
    float mean_density = abs(rise) > 1e-3 ? (1.0 - exp(-rise)) / rise : 1.0;
    float thickness = frame.fog_density * exp(-frame.fog_falloff * frame.camera_position.y) * mean_density * length(ray);
    float glow = pow(saturate(dot(normalize(ray), frame.sun_direction)), 8.0);
    return mix(frame.sky_color + glow * frame.sun_color, color, exp(-thickness));
}

#endif
