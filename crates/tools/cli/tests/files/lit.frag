#version 450
#include <camera.glsl>
#include "common/../common/camera.glsl"
layout(constant_id = 0) const int LAYERS = 2;
layout(constant_id = 1) const float GAIN = 0.1;
layout(set = 1, binding = 0) uniform sampler2D layers[LAYERS * 2];
layout(set = 1, binding = 1, r32ui) writeonly uniform uimage2D spare;
layout(push_constant) uniform Tint { layout(offset = 64) vec3 tint; };
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(layers[1], uv) * vec4(tint, GAIN) * dot(normal, camera.lights[0].direction);
}
