#include <metal_stdlib>

using namespace metal;

template<typename Pointer, typename T>
inline T spvCompareExchange(Pointer at, T value, T expected) {
    T found = expected;
    // Metal's exchange may fail for no reason.
    while (!atomic_compare_exchange_weak_explicit(at, &found, value, memory_order_relaxed, memory_order_relaxed)
        && found == expected) {}
    return found;
}

template<typename Pointer>
inline float spvAtomicAdd(Pointer at, float value) {
    uint found = atomic_load_explicit(at, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(
        at, &found, as_type<uint>(as_type<float>(found) + value), memory_order_relaxed, memory_order_relaxed)) {}
    return as_type<float>(found);
}

template<typename Texture, typename T, typename... Place>
inline T spvTexelCompareExchange(Texture texture, T value, T expected, Place... place) {
    vec<T, 4> found = expected;
    while (!texture.atomic_compare_exchange_weak(place..., &found, vec<T, 4>(value)) && found.x == expected) {}
    return found.x;
}

struct Totals {
    uint2 counts;
    int least;
    uint flag;
    float sum;
};

kernel void main0(
    device Totals& totals [[buffer(0)]],
    texture2d<uint, access::read_write> heat [[texture(0)]],
    uint gl_LocalInvocationIndex [[thread_index_in_threadgroup]]) {
    threadgroup float partial;
    if (gl_LocalInvocationIndex == 0u) {
        partial = 0.0f;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    atomic_fetch_add_explicit((device atomic_uint*)((device uint*)(&totals.counts) + 1), 2u, memory_order_relaxed);
    atomic_fetch_min_explicit((device atomic_int*)(&totals.least), -int(gl_LocalInvocationIndex), memory_order_relaxed);
    spvCompareExchange((device atomic_uint*)(&totals.flag), 7u, 0u);
    spvAtomicAdd((threadgroup atomic_uint*)(&partial), 0.5f);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float _1 = partial;
    atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);
    atomic_fetch_add_explicit((device atomic_float*)(&totals.sum), _1, memory_order_relaxed);
    heat.atomic_fetch_add(uint2(1u, 2u), uint4(3u));
    spvTexelCompareExchange(heat, 9u, 1u, uint2(3u, 4u));
}
