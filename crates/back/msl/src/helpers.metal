// helper spvArray
template<typename T, int Count>
struct spvArray { T items[Count]; };

// helper spvPadded
template<typename T, int Stride>
struct spvPadded { T value; char padding[Stride - sizeof(T)]; };

// helper spvMod
template<typename T>
inline T spvMod(T x, T y) { return x - y * floor(x / y); }

// helper spvSMod
template<typename T>
inline T spvSMod(T x, T y) {
    T rest = x % y;
    return select(rest, T(rest + y), rest != T(0) && (rest < T(0)) != (y < T(0)));
}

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

// helper spvQuantizeToHalf
template<typename T, typename Half>
inline T spvQuantizeToHalf(T x) {
    T rounded = T(Half(x));
    return select(rounded, copysign(T(0), x), abs(rounded) < T(6.103515625e-05f));
}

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

// helper spvCompareExchange
template<typename Pointer, typename T>
inline T spvCompareExchange(Pointer at, T value, T expected) {
    T found = expected;
    // Metal's exchange may fail for no reason.
    while (!atomic_compare_exchange_weak_explicit(at, &found, value, memory_order_relaxed, memory_order_relaxed)
        && found == expected) {}
    return found;
}

// helper spvTexelBufferCoord
inline uint2 spvTexelBufferCoord(uint index) { return uint2(index % 4096u, index / 4096u); }

// helper spvBallot
inline uint4 spvBallot(bool vote) { return uint4(as_type<uint2>(ulong((simd_vote::vote_t)simd_ballot(vote))), 0u, 0u); }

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

// helper spvFraction
template<typename T>
inline T spvFraction(T x) { T whole; return modf(x, whole); }

// helper spvPreciseAdd
template<typename T>
[[clang::optnone]] T spvPreciseAdd(T a, T b) { return a + b; }

// helper spvPreciseSubtract
template<typename T>
[[clang::optnone]] T spvPreciseSubtract(T a, T b) { return a - b; }

// helper spvPreciseMultiply
template<typename T>
[[clang::optnone]] T spvPreciseMultiply(T a, T b) { return a * b; }
