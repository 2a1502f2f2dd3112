#version 450
layout(binding = 0) uniform Model { float scale; };
layout(location = 0) in vec3 place;

void main() {
    gl_Position = vec4(place * scale, 1);
}
