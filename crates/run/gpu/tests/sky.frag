#version 450
layout(binding = 0) uniform Sun { vec4 sun; };
layout(location = 0) out vec4 color;

void main() {
    color = sun;
}
