// What every draw of a frame shares.
#ifndef FRAME_GLSL
#define FRAME_GLSL

layout(set = 0, binding = 0) uniform Frame {
    vec3 camera_position;
    float exposure;
    vec3 camera_forward;
    float time;
    vec3 sun_direction;
    float fog_density;
    vec3 sun_color;
    float fog_falloff;
    vec3 sky_color;
    vec3 ground_color;
} frame;

#endif
