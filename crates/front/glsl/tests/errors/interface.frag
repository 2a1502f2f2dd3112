#version 450
uniform float loose;
in vec2 nowhere;
layout(location = 0) in int index;
layout(location = 1) in mat2 turn;
layout(location = 2) in vec2 clash;
layout(location = 0, binding = 1) out vec4 color;
layout(locaton = 1) out vec4 misspelt;
layout(binding = 0) uniform Block { vec4 a; layout(offset = 8) vec2 b; sampler2D c; };
layout(binding = 1, rgba8ui) uniform image2D wrong;
layout(binding = 2) uniform atomic_uint counter;
layout(local_size_x = 1) in;

void main() {}
