#version 450
// A metallic-roughness material with a sun, local lights and an environment. scoria.toml lists its switches.

#include "frame.glsl"
#include "brdf.glsl"
#include "lights.glsl"
#if SHADOWS
#include "shadows.glsl"
#endif
#if ENVIRONMENT
#include "environment.glsl"
#endif
#if FOG
#include "fog.glsl"
#endif
#if TONE_MAP
#include "tone_map.glsl"
#endif

// Heights are in the normal map's alpha, so parallax needs one.
#define HAS_PARALLAX (PARALLAX && NORMAL_MAP)
#define HAS_TANGENTS (NORMAL_MAP || ANISOTROPY)

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 surface_uv;
#if HAS_TANGENTS
layout(location = 3) in vec4 world_tangent;
#endif
#if VERTEX_COLOR
layout(location = 4) in vec4 vertex_color;
#endif

layout(location = 0) out vec4 out_color;

layout(set = 1, binding = 0) uniform Material {
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    vec3 sheen_color;
    float sheen_roughness;
    vec4 uv_transform;
    float metallic;
    float roughness;
    float reflectance;
    float normal_scale;
    float clearcoat;
    float clearcoat_roughness;
    float anisotropy;
    float parallax_depth;
} material;

#if BASE_COLOR_MAP
layout(set = 1, binding = 1) uniform sampler2D base_color_map;
#endif
#if NORMAL_MAP
layout(set = 1, binding = 2) uniform sampler2D normal_map;
#endif
#if SURFACE_MAP
// Occlusion, roughness and metalness.
layout(set = 1, binding = 3) uniform sampler2D surface_map;
#endif
#if EMISSIVE_MAP
layout(set = 1, binding = 4) uniform sampler2D emissive_map;
#endif

#if HAS_TANGENTS
mat3 tangent_frame(vec3 normal) {
    vec3 tangent = normalize(world_tangent.xyz - normal * dot(normal, world_tangent.xyz));
    return mat3(tangent, cross(normal, tangent) * world_tangent.w, normal);
}
#endif

#if HAS_PARALLAX
// Steps along the view ray until it is under the surface, and then interpolates between the last two steps.
vec2 displace(vec2 uv, vec3 view) {
    vec2 along_x = dFdx(uv), along_y = dFdy(uv);
    float steps = mix(24.0, 8.0, abs(view.z));
    vec2 stride = view.xy / max(view.z, 0.1) * material.parallax_depth / steps;
    float ray_depth = 0.0;
    float gap = 1.0 - textureGrad(normal_map, uv, along_x, along_y).a;
    float last_gap = gap;
    while (gap > 0.0 && ray_depth < 1.0) {
        uv -= stride;
        ray_depth += 1.0 / steps;
        last_gap = gap;
        gap = 1.0 - textureGrad(normal_map, uv, along_x, along_y).a - ray_depth;
    }
    return uv + stride * gap / min(gap - last_gap, -1e-5);
}
#endif

vec4 base_color_at(vec2 uv) {
    vec4 color = material.base_color;
#if BASE_COLOR_MAP
    color *= texture(base_color_map, uv);
#endif
#if VERTEX_COLOR
    color *= vertex_color;
#endif
    return color;
}

Surface surface_at(vec2 uv, vec3 color, vec3 normal, vec3 view) {
    Surface surface;
    float metallic = material.metallic;
    float roughness = material.roughness;
    surface.occlusion = 1.0;
#if SURFACE_MAP
    vec3 packed_surface = texture(surface_map, uv).rgb;
    surface.occlusion = packed_surface.r;
    roughness *= packed_surface.g;
    metallic *= packed_surface.b;
#endif
    surface.roughness = clamp(roughness, MIN_ROUGHNESS, 1.0);
    surface.diffuse = color * (1.0 - metallic);
    surface.f0 = mix(vec3(0.16 * square(material.reflectance)), color, metallic);
    surface.view = view;
    surface.normal = normal;
#if HAS_TANGENTS
    mat3 axes = tangent_frame(normal);
#endif
#if NORMAL_MAP
    vec2 slope = (texture(normal_map, uv).xy * 2.0 - 1.0) * material.normal_scale;
    surface.normal = normalize(axes * vec3(slope, sqrt(saturate(1.0 - dot(slope, slope)))));
#endif
#if ANISOTROPY
    surface.anisotropy = material.anisotropy;
    surface.bitangent = normalize(cross(surface.normal, axes[0]));
    surface.tangent = cross(surface.bitangent, surface.normal);
#endif
#if CLEARCOAT
    surface.coat = material.clearcoat;
    surface.coat_roughness = clamp(material.clearcoat_roughness, MIN_ROUGHNESS, 1.0);
    surface.coat_normal = normal;
#endif
#if SHEEN
    surface.sheen = material.sheen_color;
    surface.sheen_roughness = clamp(material.sheen_roughness, MIN_ROUGHNESS, 1.0);
#endif
    surface.n_dot_v = max(dot(surface.normal, view), 1e-4);
    return surface;
}

vec3 direct_light(Surface surface, vec3 normal) {
    vec3 sun = frame.sun_color;
#if SHADOWS
    sun *= sun_visibility(world_position, normal);
#endif
    vec3 sum = sun * reflected(surface, frame.sun_direction);
#if LOCAL_LIGHTS
    for (uint index = 0; index < min(light_count, MAX_LIGHTS); index++) {
        vec3 direction;
        vec3 arriving = incident(lights[index], world_position, direction);
        if (max_component(arriving) > 0.0) {
            sum += arriving * reflected(surface, direction);
        }
    }
#endif
    return sum;
}

vec3 indirect_light(Surface surface) {
#if ENVIRONMENT
    return environment_light(surface);
#else
    vec3 ambient = mix(frame.ground_color, frame.sky_color, surface.normal.y * 0.5 + 0.5);
    return ambient * (surface.diffuse + surface.f0) * surface.occlusion;
#endif
}

void main() {
    vec3 view = normalize(frame.camera_position - world_position);
    vec3 normal = normalize(world_normal);
#if DOUBLE_SIDED
    normal = gl_FrontFacing ? normal : -normal;
#endif
    vec2 uv = surface_uv * material.uv_transform.xy + material.uv_transform.zw;
#if HAS_PARALLAX
    uv = displace(uv, view * tangent_frame(normal));
#endif

    vec4 base = base_color_at(uv);
    Surface surface = surface_at(uv, base.rgb, normal, view);
    vec3 emitted = material.emissive;
#if EMISSIVE_MAP
    emitted *= texture(emissive_map, uv).rgb;
#endif
#if ALPHA_TEST
    if (base.a < material.alpha_cutoff) {
        discard;
    }
#endif

    vec3 color = direct_light(surface, normal) + indirect_light(surface) + emitted;
#if FOG
    color = through_fog(color, world_position);
#endif
    color *= frame.exposure;
#if TONE_MAP
    color = for_display(color, gl_FragCoord.xy);
#endif
    out_color = vec4(color, base.a);
}
