// helper spvArray
template<typename T, int Count>
struct spvArray { T items[Count]; };

// helper spvPadded
template<typename T, int Stride>
struct spvPadded { T value; char padding[Stride - sizeof(T)]; };

// helper spvDescriptor
template<typename T>
struct spvDescriptor { T value; };

// helper spvSign
template<typename T>
inline T spvSign(T x) { return clamp(x, T(-1), T(1)); }

// helper spvFindLsb
template<typename T>
inline T spvFindLsb(T x) { return select(ctz(x), T(~T(0)), x == T(0)); }

// helper spvFindUMsb
template<typename T>
inline T spvFindUMsb(T x) { return T(clz(T(0)) - T(1) - clz(x)); }

// helper spvFindSMsb
template<typename T>
inline T spvFindSMsb(T x) { return spvFindUMsb(select(x, T(~x), x < T(0))); }

// helper spvInverse
inline float2x2 spvInverse(float2x2 m) {
    return float2x2(float2(m[1].y, -m[0].y), float2(-m[1].x, m[0].x)) * (1.0f / determinant(m));
}
inline float3x3 spvInverse(float3x3 m) {
    return transpose(float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0f / determinant(m));
}
inline float4x4 spvInverse(float4x4 m) {
    float3 a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    float3 s = cross(a, b), t = cross(c, d), u = a * m[1].w - b * m[0].w, v = c * m[3].w - d * m[2].w;
    float4x4 rows = float4x4(
        float4(cross(b, v) + t * m[1].w, -dot(b, t)), float4(cross(v, a) - t * m[0].w, dot(a, t)),
        float4(cross(d, u) + s * m[3].w, -dot(d, s)), float4(cross(u, c) - s * m[2].w, dot(c, s)));
    return transpose(rows) * (1.0f / (dot(s, v) + dot(t, u)));
}
template<int Size>
inline matrix<half, Size, Size> spvInverse(matrix<half, Size, Size> m) {
    return matrix<half, Size, Size>(spvInverse(matrix<float, Size, Size>(m)));
}

// helper spvPreciseAdd
template<typename T>
[[clang::optnone]] T spvPreciseAdd(T a, T b) { return a + b; }

// helper spvPreciseSubtract
template<typename T>
[[clang::optnone]] T spvPreciseSubtract(T a, T b) { return a - b; }

// helper spvPreciseMultiply
template<typename T, typename Factor>
[[clang::optnone]] T spvPreciseMultiply(T a, Factor b) { return a * b; }

// helper spvCompareExchange
template<typename Pointer, typename T>
inline T spvCompareExchange(Pointer at, T value, T expected) {
    T found = expected;
    // Metal's exchange may fail for no reason.
    while (!atomic_compare_exchange_weak_explicit(at, &found, value, memory_order_relaxed, memory_order_relaxed)
        && found == expected) {}
    return found;
}

// helper spvAtomicAdd
template<typename Pointer>
inline float spvAtomicAdd(Pointer at, float value) {
    uint found = atomic_load_explicit(at, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(
        at, &found, as_type<uint>(as_type<float>(found) + value), memory_order_relaxed, memory_order_relaxed)) {}
    return as_type<float>(found);
}

// helper spvAtomicMin
template<typename Pointer>
inline float spvAtomicMin(Pointer at, float value) {
    uint found = atomic_load_explicit(at, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(
        at, &found, as_type<uint>(min(as_type<float>(found), value)), memory_order_relaxed, memory_order_relaxed)) {}
    return as_type<float>(found);
}

// helper spvAtomicMax
template<typename Pointer>
inline float spvAtomicMax(Pointer at, float value) {
    uint found = atomic_load_explicit(at, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(
        at, &found, as_type<uint>(max(as_type<float>(found), value)), memory_order_relaxed, memory_order_relaxed)) {}
    return as_type<float>(found);
}

// helper spvTexelCompareExchange
template<typename Texture, typename T, typename... Place>
inline T spvTexelCompareExchange(Texture texture, T value, T expected, Place... place) {
    vec<T, 4> found = expected;
    while (!texture.atomic_compare_exchange_weak(place..., &found, vec<T, 4>(value)) && found.x == expected) {}
    return found.x;
}

// helper spvTexelBufferCoord
inline uint2 spvTexelBufferCoord(uint index) { return uint2(index % 4096u, index / 4096u); }

// helper spvBallot
inline uint4 spvBallot(bool vote) { return uint4(as_type<uint2>((simd_vote::vote_t)simd_ballot(vote)), 0u, 0u); }

// helper spvQuadBallot
inline uint4 spvQuadBallot(bool vote) { return uint4(uint((quad_vote::vote_t)quad_ballot(vote)), 0u, 0u, 0u); }

// helper spvLanesBelow
inline uint4 spvLanesBelow(uint count) {
    return uint4(count >= 32u ? ~0u : (1u << count) - 1u, count >= 64u ? ~0u : (1u << (max(count, 32u) - 32u)) - 1u, 0u, 0u);
}

// helper spvBallotBit
inline bool spvBallotBit(uint4 ballot, uint lane) { return ((ballot[lane / 32u] >> (lane % 32u)) & 1u) != 0u; }

// helper spvBallotCount
inline uint spvBallotCount(uint4 ballot) { return popcount(ballot.x) + popcount(ballot.y); }

// helper spvBallotFirst
inline uint spvBallotFirst(uint4 ballot) { return ballot.x != 0u ? ctz(ballot.x) : 32u + ctz(ballot.y); }

// helper spvBallotLast
inline uint spvBallotLast(uint4 ballot) { return ballot.y != 0u ? 63u - clz(ballot.y) : 31u - clz(ballot.x); }

// helper spvRotatedLane
inline uint spvRotatedLane(uint lane, uint distance, uint size) { return lane - lane % size + (lane + distance) % size; }

// helper spvIntersectionParams
inline raytracing::intersection_params spvIntersectionParams(uint flags) {
    using namespace raytracing;
    intersection_params params;
    params.accept_any_intersection((flags & 0x4u) != 0u);
    if (flags & 0x3u) params.force_opacity(flags & 0x1u ? forced_opacity::opaque : forced_opacity::non_opaque);
    if (flags & 0x30u) params.set_triangle_cull_mode(flags & 0x10u ? triangle_cull_mode::back : triangle_cull_mode::front);
    if (flags & 0xc0u) params.set_opacity_cull_mode(flags & 0x40u ? opacity_cull_mode::opaque : opacity_cull_mode::non_opaque);
    if (flags & 0x300u) params.set_geometry_cull_mode(flags & 0x100u ? geometry_cull_mode::triangle : geometry_cull_mode::bounding_box);
    return params;
}

// helper spvFloatToDouble
inline ulong spvFloatToDouble(float x) {
    uint bits = as_type<uint>(x), exponent = bits >> 23 & 0xffu, fraction = bits & 0x7fffffu;
    uint shift = exponent == 0u ? clz(fraction) - 8u : 0u;
    uint wide = exponent == 0xffu ? 0x7ffu : exponent != 0u ? exponent + 896u : fraction != 0u ? 897u - shift : 0u;
    return ulong(bits >> 31) << 63 | ulong(wide) << 52 | ulong(fraction << shift & 0x7fffffu) << 29;
}

// helper spvDoubleToFloat
inline float spvDoubleToFloat(ulong bits) {
    uint sign = uint(bits >> 63) << 31;
    int exponent = int(bits >> 52 & 0x7fful) - 896;
    ulong fraction = bits & 0xffffffffffffful;
    if (exponent >= 255) {
        return as_type<float>(sign | (exponent == 1151 && fraction != 0ul ? 0x7fc00000u : 0x7f800000u));
    }
    int shift = 29 + clamp(1 - exponent, 0, 26);
    ulong digits = fraction | 1ul << 52;
    ulong rounded = (digits + (1ul << (shift - 1)) - 1ul + (digits >> shift & 1ul)) >> shift;
    return as_type<float>(sign | ((uint(max(exponent, 1) - 1) << 23) + uint(rounded)));
}
