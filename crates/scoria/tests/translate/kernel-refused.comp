// to: opencl
#version 450
layout(binding = 0, r32ui) uniform uimage2D counts;

void main() {
    imageAtomicAdd(counts, ivec2(0), 1);
}
