// From radiance to the values of an 8-bit sRGB target.
#ifndef TONE_MAP_GLSL
#define TONE_MAP_GLSL

#include "math.glsl"

const float WHITE_POINT = 6.0;

vec3 to_srgb(vec3 linear) {
    return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 for_display(vec3 color, vec2 pixel) {
    float luminance = dot(color, vec3(0.2126, 0.7152, 0.0722));
    color *= (1.0 + luminance / square(WHITE_POINT)) / (1.0 + luminance);
    return to_srgb(saturate(color)) + (pixel_noise(pixel) - 0.5) / 255.0;
}

#endif
