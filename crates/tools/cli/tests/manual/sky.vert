#version 450
layout(location = 0) out vec3 direction;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
    direction = vec3(corner, 1);
    gl_Position = vec4(corner, 1, 1);
}
