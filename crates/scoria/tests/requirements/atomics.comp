// vulkan1.2: AtomicFloat32AddEXT Int64 Int64Atomics PhysicalStorageBufferAddresses SPV_EXT_shader_atomic_float_add
#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Sums { float f; uint64_t u; };
layout(push_constant) uniform Pushed { Sums sums; };
void main() { atomicAdd(sums.f, 1.0); atomicMax(sums.u, 2ul); }
