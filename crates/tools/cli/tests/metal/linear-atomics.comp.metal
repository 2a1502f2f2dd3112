#include <metal_stdlib>

using namespace metal;

constant uint spvConstant65535 [[function_constant(65535)]];
constant uint spvLinearTextureAlignment = is_function_constant_defined(spvConstant65535) ? spvConstant65535 : 4u;

kernel void main0(
    texture2d<uint> heat [[texture(0)]],
    device uint* heat_atomic [[buffer(0)]],
    uint3 gl_GlobalInvocationID [[thread_position_in_grid]]) {
    uint2 _1 = uint2(int2(gl_GlobalInvocationID.xy));
    uint _2 = spvLinearTextureAlignment / 4u - 1u;
    atomic_fetch_add_explicit((device atomic_uint*)(&heat_atomic[((heat.get_width() + _2) & ~_2) * _1.y + _1.x]), 1u, memory_order_relaxed);
}
