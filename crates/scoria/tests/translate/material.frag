// to: glsl 330 300es hlsl hlsl5.0 opencl
#version 450
struct Light { vec3 direction; float range; mat4 shadow; };
layout(set = 0, binding = 0) uniform Scene { Light lights[2]; layout(offset = 176) vec3 ambient; } scene;
layout(set = 1, binding = 0) uniform texture2D layers[2];
layout(set = 1, binding = 1) uniform sampler linear;
layout(set = 2, binding = 0) uniform sampler2DArrayShadow shadows;
layout(push_constant) uniform Push { float cutoff; } push;
layout(constant_id = 3) const int LIGHTS = 2;
layout(location = 0) in mediump vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

vec4 fetch(texture2D layer) { return texture(sampler2D(layer, linear), uv); }

void main() {
    vec4 base = fetch(layers[0]) * fetch(layers[1]);
    if (base.a < push.cutoff && gl_FrontFacing) discard;
    vec3 light = scene.ambient;
    for (int i = 0; i < LIGHTS; i++) {
        vec4 place = scene.lights[i].shadow * gl_FragCoord;
        light += max(dot(normal, scene.lights[i].direction), 0.0) * texture(shadows, vec4(place.xy, i, place.z));
    }
    color = vec4(base.rgb * light, 1.0);
}
