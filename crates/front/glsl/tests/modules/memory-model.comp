// 1 × OpMemoryModel Vulkan
// 0 × Coherent
// 2 × OpStore MakePointerAvailable|NonPrivatePointer
// 1 × OpLoad Volatile|MakePointerVisible|NonPrivatePointer
// 1 × OpImageRead MakeTexelVisible|NonPrivateTexel
// 1 × OpAtomicStore %uint_8260
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer Data { workgroupcoherent uint seen; volatile uint polled; uint plain; uint flag; };
layout(binding = 1, r32ui) coherent uniform uimage2D image;
shared uint scratch;

void main() {
    seen = polled;
    scratch = imageLoad(image, ivec2(0)).x;
    plain = 1u;
    atomicStore(flag, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable);
}
