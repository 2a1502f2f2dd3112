// Light from a prefiltered environment.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL

#include "brdf.glsl"

layout(set = 0, binding = 4) uniform samplerCube irradiance_map;
layout(set = 0, binding = 5) uniform samplerCube radiance_map;
// By angle and roughness: the scale and the bias of F0, and the albedo of sheen.
layout(set = 0, binding = 6) uniform sampler2D brdf_table;

vec3 radiance(vec3 view, vec3 normal, float roughness) {
    float last_level = float(textureQueryLevels(radiance_map) - 1);
    return textureLod(radiance_map, reflect(-view, normal), roughness * last_level).rgb;
}

vec3 environment_light(Surface surface) {
    vec3 normal = surface.normal;
#if ANISOTROPY
    vec3 grain = surface.anisotropy >= 0.0 ? surface.bitangent : surface.tangent;
    normal = normalize(mix(normal, cross(cross(grain, surface.view), grain), abs(surface.anisotropy)));
#endif
    vec2 terms = texture(brdf_table, vec2(surface.n_dot_v, surface.roughness)).xy;
    vec3 mirrored = surface.f0 * terms.x + terms.y;
    vec3 sum = mirrored * radiance(surface.view, normal, surface.roughness);
    sum += (1.0 - mirrored) * surface.diffuse * texture(irradiance_map, surface.normal).rgb;
#if SHEEN
    float albedo = texture(brdf_table, vec2(surface.n_dot_v, surface.sheen_roughness)).z;
    sum *= 1.0 - albedo * max_component(surface.sheen);
    sum += albedo * surface.sheen * radiance(surface.view, surface.normal, surface.sheen_roughness);
#endif
#if CLEARCOAT
    float coat = surface.coat * fresnel(vec3(COAT_F0), saturate(dot(surface.coat_normal, surface.view))).x;
    sum = mix(sum, radiance(surface.view, surface.coat_normal, surface.coat_roughness), coat);
#endif
    return sum * surface.occlusion;
}

#endif
