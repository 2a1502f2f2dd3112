// to: hlsl
#version 450
layout(constant_id = 0) const int LANE = 3;
layout(location = 0) in vec3 position;
layout(location = 0, component = 3) in float weight;
layout(location = 1, component = 1) in vec2 uv[2];

void main() {
    vec3 moved = position * weight + vec3(uv[0], uv[1].x);
    if (LANE < 3) moved[LANE] = 0.0;
    gl_Position = vec4(moved, 1.0);
}
