#include <metal_stdlib>

using namespace metal;

template<typename T, int Count>
struct spvArray { T items[Count]; };

constant uint spvConstant3 [[function_constant(3)]];
constant uint SCALE = is_function_constant_defined(spvConstant3) ? spvConstant3 : 2u;

struct Counts {
    uint values[1];
};

struct Settings {
    uint bias_1;
};

static inline void publish(uint value, device Counts& counts, thread uint& gl_LocalInvocationIndex, constant uint* spvBufferSizeConstants) {
    counts.values[gl_LocalInvocationIndex] = value + spvBufferSizeConstants[0] / 4u;
}

static inline spvArray<uint, 2> swapped(spvArray<uint, 2> pair) {
    return spvArray<uint, 2>{{pair.items[1], pair.items[0]}};
}

static inline void gather(thread uint& total, constant Settings& settings, threadgroup uint (&tile)[8], thread uint& calls) {
    for (int i = 0; i < 8; i++) {
        total += tile[i] * settings.bias_1;
    }
    calls++;
}

kernel void main0(
    device Counts& counts [[buffer(0)]],
    constant Settings& settings [[buffer(1)]],
    constant uint* spvBufferSizeConstants [[buffer(25)]],
    uint gl_LocalInvocationIndex [[thread_index_in_threadgroup]]) {
    threadgroup uint tile[8];
    uint calls = 0u;
    uint thread_1 = gl_LocalInvocationIndex;
    tile[thread_1] = counts.values[thread_1] * SCALE;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint total = 0u;
    gather(total, settings, tile, calls);
    spvArray<uint, 2> _1 = swapped(spvArray<uint, 2>{{total, calls}});
    publish(_1.items[thread_1 & 1u], counts, gl_LocalInvocationIndex, spvBufferSizeConstants);
}
