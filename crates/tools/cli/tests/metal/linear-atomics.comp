// flags: --msl-version 2.0
// Before MSL 3.1, atomics go to the buffer behind a texture.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) uniform uimage2D heat;

void main() { imageAtomicAdd(heat, ivec2(gl_GlobalInvocationID.xy), 1u); }
