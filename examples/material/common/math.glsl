#ifndef MATH_GLSL
#define MATH_GLSL

const float PI = 3.14159265;

#define saturate(x) clamp(x, 0.0, 1.0)

float square(float x) {
    return x * x;
}

float fifth_power(float x) {
    return square(square(x)) * x;
}

float max_component(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// A number from 0 to 1 that differs widely between neighbouring pixels.
float pixel_noise(vec2 pixel) {
    return fract(dot(pixel, vec2(0.75487767, 0.56984029)));
}

#endif
