#version 450
layout(binding = 0) uniform Frame { float time; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    if (gl_FragCoord.xy == vec2(2.5, 0.5)) discard;
    color = vec4(uv, time, 1.0);
}
