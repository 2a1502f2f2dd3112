#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int mode;
layout(location = 0) out vec4 color;
vec4 look(vec2 at) { return texture(map, at); }
float clamped(float x) { if (x < 0.0) return 0.0; return x; }
void main() {
    color = vec4(clamped(uv.x));
    if (color.a < 0.1) discard;
    if (mode > 0) color += texture(map, uv);
    if (uv.x > 0.5) color += textureLod(map, uv, 0.0);
    if (uv.x > 0.5) color += look(uv);
    color += dFdx(uv.x);
    if (uv.y > 0.5) return;
    color += fwidth(uv.x);
}
