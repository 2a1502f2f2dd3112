// flags: --msl-version 3.2 --target-env vulkan1.1
#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Totals { uvec2 counts; int least; uint flag; float sum; } totals;
layout(binding = 1, r32ui) uniform uimage2D heat;
shared float partial;

void main() {
    if (gl_LocalInvocationIndex == 0) partial = 0.0;
    barrier();
    atomicAdd(totals.counts.y, 2u);
    atomicMin(totals.least, -int(gl_LocalInvocationIndex));
    atomicCompSwap(totals.flag, 0u, 7u);
    atomicAdd(partial, 0.5);
    barrier();
    atomicAdd(totals.sum, partial, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    imageAtomicAdd(heat, ivec2(1, 2), 3u);
    imageAtomicCompSwap(heat, ivec2(3, 4), 1u, 9u);
}
