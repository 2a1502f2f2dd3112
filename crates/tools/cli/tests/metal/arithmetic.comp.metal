#include <metal_stdlib>

using namespace metal;

template<typename T>
inline T spvFindUMsb(T x) { return T(clz(T(0)) - T(1) - clz(x)); }

template<typename T>
inline T spvFindSMsb(T x) { return spvFindUMsb(select(x, T(~x), x < T(0))); }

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

template<typename T>
[[clang::optnone]] T spvPreciseAdd(T a, T b) { return a + b; }

template<typename T, typename Factor>
[[clang::optnone]] T spvPreciseMultiply(T a, Factor b) { return a * b; }

struct Data {
    float4 floats;
    int4 ints;
    uint4 words;
    float2x2 turn;
};

struct ResType {
    float2 first;
    float2 second;
};

static inline int spvModulo(int a, int b) {
    int _1 = a - b * (a / b);
    return _1 != 0 && (_1 ^ b) < 0 ? _1 + b : _1;
}

static inline float spvModulo_1(float a, float b) {
    return a - b * floor(a / b);
}

static inline ResType spvModf(float2 a) {
    float2 _2 = trunc(a);
    return ResType{select(a - _2, float2(0.0f), a == _2), _2};
}

kernel void main0(
    device Data& data [[buffer(0)]]) {
    float2 _3 = data.floats.xy;
    float2 _4 = data.floats.zw;
    float exact = spvPreciseAdd(spvPreciseAdd(spvPreciseMultiply(_3.x, _4.x), spvPreciseMultiply(_3.y, _4.y)), data.floats.x);
    ResType _5 = spvModf(data.floats.xy);
    float2 _6 = _5.second;
    data.floats.z = _6.x;
    data.floats.w = _6.y;
    float2 fraction = _5.first;
    float2 _7 = float2(exact, spvPreciseAdd(spvModulo_1(fraction.x, 0.75f), fraction.y * 0.017453292f));
    data.floats.x = _7.x;
    data.floats.y = _7.y;
    int _8 = data.ints.x;
    uint _9 = data.words.x;
    int _10 = spvModulo(data.ints.y, 3);
    data.ints = int4(spvFindSMsb(_8), int(popcount(_9)), _10, extract_bits(data.ints.z, 1u, 3u));
    uint2 _11 = data.words.xy << uint2(data.ints.zz);
    data.words.x = _11.x;
    data.words.y = _11.y;
    data.words.z = as_type<uint>(half2(fraction)) + pack_float_to_unorm4x8(data.floats);
    float2x2 _12 = data.turn;
    data.turn = spvInverse(float2x2(spvPreciseAdd(_12[0], float2(8.0f, 0.0f)), spvPreciseAdd(_12[1], float2(0.0f, 8.0f))));
}
