#version 450
#include "camera.glsl"
layout(location = 0) in vec3 place;
layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 uv;
layout(push_constant) uniform Draw { mat4 model; };

void main() {
    gl_Position = camera.view * model * vec4(place, 1.0);
    normal = place;
    uv = place.xy;
}
