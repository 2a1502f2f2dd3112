#version 450
layout(location = 0) in vec2 place;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec3 shade;

void main() {
    gl_Position = vec4(place, 0.0, 1.0);
    shade = tint;
}
