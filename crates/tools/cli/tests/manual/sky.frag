#version 450
#include "common/fog.glsl"
layout(set = 0, binding = 1) uniform samplerCube stars[8];
layout(location = 0) in vec3 direction;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(fogged(texture(stars[2], direction).rgb), 1);
}
