// How a surface reflects light: GGX, with optional anisotropy, sheen and a clear coat.
#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "math.glsl"

const float MIN_ROUGHNESS = 0.045;
const float COAT_F0 = 0.04;

struct Surface {
    vec3 normal;
    vec3 view;
    float n_dot_v;
    vec3 diffuse;
    vec3 f0;
    float roughness;
    float occlusion;
#if ANISOTROPY
    float anisotropy;
    vec3 tangent;
    vec3 bitangent;
#endif
#if CLEARCOAT
    float coat;
    float coat_roughness;
    vec3 coat_normal;
#endif
#if SHEEN
    vec3 sheen;
    float sheen_roughness;
#endif
};

vec3 fresnel(vec3 f0, float cosine) {
    return f0 + (1.0 - f0) * fifth_power(1.0 - cosine);
}

float ggx_distribution(float alpha, float n_dot_h) {
    return square(alpha) / (PI * square(square(n_dot_h) * (square(alpha) - 1.0) + 1.0));
}

#if ANISOTROPY
// The distribution times the visibility.
float specular_lobe(Surface surface, vec3 light, vec3 halfway, float n_dot_l) {
    float alpha = square(surface.roughness);
    vec2 alphas = max(alpha * (1.0 + vec2(surface.anisotropy, -surface.anisotropy)), square(MIN_ROUGHNESS));
    mat3 axes = mat3(surface.tangent, surface.bitangent, surface.normal);
    vec3 stretched = halfway * axes / vec3(alphas, 1.0);
    float distribution = 1.0 / (PI * alphas.x * alphas.y * square(dot(stretched, stretched)));
    float from_view = n_dot_l * length(surface.view * axes * vec3(alphas, 1.0));
    float from_light = surface.n_dot_v * length(light * axes * vec3(alphas, 1.0));
    return distribution * 0.5 / max(from_view + from_light, 1e-5);
}
#else
float specular_lobe(Surface surface, vec3 light, vec3 halfway, float n_dot_l) {
    float alpha = square(surface.roughness);
    float from_view = n_dot_l * sqrt(mix(square(surface.n_dot_v), 1.0, square(alpha)));
    float from_light = surface.n_dot_v * sqrt(mix(square(n_dot_l), 1.0, square(alpha)));
    float distribution = ggx_distribution(alpha, saturate(dot(surface.normal, halfway)));
    return distribution * 0.5 / max(from_view + from_light, 1e-5);
}
#endif

#if SHEEN
vec3 sheen_lobe(Surface surface, vec3 halfway, float n_dot_l) {
    float exponent = 1.0 / square(surface.sheen_roughness);
    float sine_squared = max(1.0 - square(dot(surface.normal, halfway)), 1e-3);
    float distribution = (2.0 + exponent) * pow(sine_squared, 0.5 * exponent) / (2.0 * PI);
    return surface.sheen * distribution / (4.0 * (n_dot_l + surface.n_dot_v - n_dot_l * surface.n_dot_v));
}
#endif

// The share of the light from one direction that goes to the viewer.
vec3 reflected(Surface surface, vec3 light) {
    vec3 halfway = normalize(surface.view + light);
    float n_dot_l = saturate(dot(surface.normal, light));
    float l_dot_h = saturate(dot(light, halfway));
    vec3 mirrored = fresnel(surface.f0, l_dot_h);
    vec3 sum = (1.0 - mirrored) * surface.diffuse / PI + mirrored * specular_lobe(surface, light, halfway, n_dot_l);
#if SHEEN
    sum += sheen_lobe(surface, halfway, n_dot_l);
#endif
    sum *= n_dot_l;
#if CLEARCOAT
    float coat = surface.coat * fresnel(vec3(COAT_F0), l_dot_h).x;
    float distribution = ggx_distribution(square(surface.coat_roughness), saturate(dot(surface.coat_normal, halfway)));
    float visibility = 0.25 / max(square(l_dot_h), 1e-4);
    sum = mix(sum, vec3(distribution * visibility * saturate(dot(surface.coat_normal, light))), coat);
#endif
    return sum;
}

#endif
