#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Clock { float time; };

void main() {
    vec2 p = uv * 8.0 - 4.0;
    float wave = sin(p.x + time) + sin(p.y * 1.3) + sin(length(p) * 2.0 - time);
    color = vec4(0.5 + 0.5 * cos(wave + vec3(0.0, 2.1, 4.2)), 1.0);
}
