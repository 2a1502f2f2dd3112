#version 460
layout(constant_id = 0) const uint TEXTURES = 1;

layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out uint material;

void main() {
    vec2 cell = vec2(gl_DrawID % 6, gl_DrawID / 6);
    gl_Position = vec4((cell + 0.5 + 0.45 * corner) / vec2(6, 4) * 2.0 - 1.0, 0.0, 1.0);
    // Each row is finer than the one above, and so reads a smaller mip level.
    uv = corner * 0.5 * (cell.y + 1.0) + 0.125;
    material = gl_DrawID % TEXTURES;
}
