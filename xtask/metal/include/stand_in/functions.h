// Mathematical functions. As in Metal they are overloads and not templates, so mixed arguments are ambiguous.

namespace metal {

// Each of these applies `DO(T, ...)` to a family of scalars.
#define FLOATS(DO, ...) DO(float, __VA_ARGS__) DO(half, __VA_ARGS__)
#define INTEGERS(DO, ...) DO(char, __VA_ARGS__) DO(uchar, __VA_ARGS__) DO(short, __VA_ARGS__) DO(ushort, __VA_ARGS__) \
    DO(int, __VA_ARGS__) DO(uint, __VA_ARGS__) DO(long, __VA_ARGS__) DO(ulong, __VA_ARGS__)
#define NUMBERS(DO, ...) FLOATS(DO, __VA_ARGS__) INTEGERS(DO, __VA_ARGS__)
#define LENGTHS(DO, ...) DO(2, __VA_ARGS__) DO(3, __VA_ARGS__) DO(4, __VA_ARGS__)
#define LANEWISE(n, Result, value) { Result##n each; for (int i = 0; i < n; i++) each.at[i] = value; return each; }

// A function of one, two or three scalars, and the same for vectors.
#define VECTOR1(n, T, name) inline T##n name(T##n a) LANEWISE(n, T, name(a.at[i]))
#define VECTOR2(n, T, name) inline T##n name(T##n a, T##n b) LANEWISE(n, T, name(a.at[i], b.at[i]))
#define VECTOR3(n, T, name) inline T##n name(T##n a, T##n b, T##n c) LANEWISE(n, T, name(a.at[i], b.at[i], c.at[i]))
#define UNARY(T, name, ...) inline T name(T a) { return __VA_ARGS__; } LENGTHS(VECTOR1, T, name)
#define BINARY(T, name, ...) inline T name(T a, T b) { return __VA_ARGS__; } LENGTHS(VECTOR2, T, name)
#define TERNARY(T, name, ...) inline T name(T a, T b, T c) { return __VA_ARGS__; } LENGTHS(VECTOR3, T, name)
#define VECTOR_TEST(n, T, name) inline bool##n name(T##n a) LANEWISE(n, bool, name(a.at[i]))
#define TEST(T, name) inline bool name(T a) { return __builtin_##name(float(a)); } LENGTHS(VECTOR_TEST, T, name)

#define LIBM(name) FLOATS(UNARY, name, __builtin_##name##f(a))
LIBM(sin) LIBM(cos) LIBM(tan) LIBM(asin) LIBM(acos) LIBM(atan) LIBM(sinh) LIBM(cosh) LIBM(tanh) LIBM(asinh) LIBM(acosh)
LIBM(atanh) LIBM(exp) LIBM(exp2) LIBM(log) LIBM(log2) LIBM(sqrt) LIBM(floor) LIBM(ceil) LIBM(trunc) LIBM(round) LIBM(rint)
FLOATS(TEST, isnan) FLOATS(TEST, isinf) FLOATS(TEST, isnormal)
FLOATS(UNARY, abs, __builtin_fabsf(a))
FLOATS(UNARY, sign, a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0)
FLOATS(UNARY, fract, a - floor(a))
FLOATS(UNARY, rsqrt, 1 / sqrt(a))
FLOATS(BINARY, min, __builtin_fminf(a, b))
FLOATS(BINARY, max, __builtin_fmaxf(a, b))
FLOATS(BINARY, step, b < a ? 0 : 1)
FLOATS(BINARY, powr, a < 0 ? NAN : __builtin_powf(a, b))
FLOATS(BINARY, fmod, __builtin_fmodf(a, b))
FLOATS(BINARY, atan2, __builtin_atan2f(a, b))
FLOATS(BINARY, copysign, __builtin_copysignf(a, b))
FLOATS(TERNARY, mix, a + (b - a) * c)
FLOATS(TERNARY, fma, __builtin_fmaf(a, b, c))

#define BITS (8 * int(sizeof a))
INTEGERS(UNARY, abs, a < 0 ? -a : a)
INTEGERS(UNARY, popcount, __builtin_popcountl(ulong(a) << (64 - BITS)))
INTEGERS(UNARY, clz, a ? __builtin_clzl(ulong(a) << (64 - BITS)) : BITS)
INTEGERS(UNARY, ctz, a ? __builtin_ctzl(a) : BITS)
INTEGERS(UNARY, reverse_bits, __builtin_bitreverse64(a) >> (64 - BITS))
INTEGERS(BINARY, min, b < a ? b : a)
INTEGERS(BINARY, max, a < b ? b : a)
INTEGERS(BINARY, mulhi, __int128(a) * b >> BITS)
NUMBERS(TERNARY, clamp, min(max(a, b), c))
NUMBERS(TERNARY, min3, min(min(a, b), c))
NUMBERS(TERNARY, max3, max(max(a, b), c))
NUMBERS(TERNARY, median3, max(min(a, b), min(max(a, b), c)))
FLOATS(TERNARY, smoothstep, c = clamp(decltype(a)((c - a) / (b - a)), decltype(a)(0), decltype(a)(1)), c * c * (3 - 2 * c))

#define VECTOR_FIELDS(n, T, _) \
    inline T##n extract_bits(T##n a, uint offset, uint count) LANEWISE(n, T, extract_bits(a.at[i], offset, count)) \
    inline T##n insert_bits(T##n a, T##n b, uint offset, uint count) LANEWISE(n, T, insert_bits(a.at[i], b.at[i], offset, count))
#define FIELDS(T, _) \
    inline T extract_bits(T a, uint offset, uint count) { return count ? T(ulong(a) << (BITS - offset - count)) >> (BITS - count) : 0; } \
    inline T insert_bits(T a, T b, uint offset, uint count) { \
        ulong mask = count ? ~0ul >> (64 - count) << offset : 0; \
        return (a & ~mask) | (ulong(b) << offset & mask); \
    } \
    LENGTHS(VECTOR_FIELDS, T, _)
INTEGERS(FIELDS, _)

#define VECTOR_SELECT(n, T, _) inline T##n select(T##n a, T##n b, bool##n c) LANEWISE(n, T, c.at[i] ? b.at[i] : a.at[i])
#define SELECT(T, _) inline T select(T a, T b, bool c) { return c ? b : a; } LENGTHS(VECTOR_SELECT, T, _)
NUMBERS(SELECT, _) SELECT(bool, _)

inline bool any(bool a) { return a; }
inline bool all(bool a) { return a; }
#define VOTES(n, _) \
    inline bool any(bool##n a) { for (int i = 0; i < n; i++) if (a.at[i]) return true; return false; } \
    inline bool all(bool##n a) { return !any(!a); }
LENGTHS(VOTES, _)

#define VECTOR_FLOATS(n, T, _) \
    inline bool##n isunordered(T##n a, T##n b) { return isnan(a) || isnan(b); } \
    inline T##n ldexp(T##n a, int##n b) LANEWISE(n, T, ldexp(a.at[i], b.at[i])) \
    inline T##n modf(T##n a, thread T##n& whole) LANEWISE(n, T, modf(a.at[i], whole.at[i])) \
    inline T##n frexp(T##n a, thread int##n& exponent) LANEWISE(n, T, frexp(a.at[i], exponent.at[i])) \
    inline T dot(T##n a, T##n b) { T sum = a.at[0] * b.at[0]; for (int i = 1; i < n; i++) sum += a.at[i] * b.at[i]; return sum; } \
    inline T length(T##n a) { return sqrt(dot(a, a)); } \
    inline T distance(T##n a, T##n b) { return length(a - b); } \
    inline T##n normalize(T##n a) { return a / length(a); } \
    inline T##n reflect(T##n in, T##n normal) { return in - normal * T(2 * dot(normal, in)); } \
    inline T##n faceforward(T##n normal, T##n in, T##n reference) { return dot(reference, in) < 0 ? T##n(normal) : -normal; } \
    inline T##n refract(T##n in, T##n normal, T ratio) { \
        T cosine = dot(normal, in), square = 1 - ratio * ratio * (1 - cosine * cosine); \
        return square < 0 ? T##n(0) : in * ratio - normal * T(ratio * cosine + sqrt(square)); \
    }
#define OTHER_FLOATS(T, _) \
    inline bool isunordered(T a, T b) { return isnan(a) || isnan(b); } \
    inline T ldexp(T a, int b) { return __builtin_ldexpf(a, b); } \
    inline T modf(T a, thread T& whole) { return whole = trunc(a), copysign(isinf(a) ? T(0) : T(a - whole), a); } \
    inline T frexp(T a, thread int& exponent) { return exponent = a == 0 ? 0 : __builtin_ilogbf(a) + 1, ldexp(a, -exponent); } \
    inline T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
    LENGTHS(VECTOR_FLOATS, T, _)
FLOATS(OTHER_FLOATS, _)

#define PACKING(format, Lanes, Floats, least, steps) \
    inline uint pack_float_to_##format(Floats a) { return as_type<uint>(Lanes(rint(clamp(a, Floats(least), Floats(1)) * steps))); } \
    inline Floats unpack_##format##_to_float(uint a) { return max(Floats(as_type<Lanes>(a)) / steps, Floats(least)); }
PACKING(snorm4x8, char4, float4, -1, 127) PACKING(unorm4x8, uchar4, float4, 0, 255)
PACKING(snorm2x16, short2, float2, -1, 32767) PACKING(unorm2x16, ushort2, float2, 0, 65535)

// These two have only floats.
#define SINGLE1(name) UNARY(float, name, metal::name(a))
#define SINGLE2(name) BINARY(float, name, metal::name(a, b))
#define SINGLES \
    SINGLE1(sin) SINGLE1(cos) SINGLE1(tan) SINGLE1(asin) SINGLE1(acos) SINGLE1(atan) SINGLE1(sinh) SINGLE1(cosh) SINGLE1(tanh) \
    SINGLE1(exp) SINGLE1(exp2) SINGLE1(log) SINGLE1(log2) SINGLE1(sqrt) SINGLE1(rsqrt) \
    SINGLE2(min) SINGLE2(max) SINGLE2(powr) SINGLE2(atan2) TERNARY(float, clamp, metal::clamp(a, b, c)) \
    using metal::normalize;
namespace fast { SINGLES }
namespace precise { SINGLES }

// Fragment functions can only be checked.
#define DERIVATIVES(T, _) T dfdx(T), dfdy(T), fwidth(T);
#define VECTOR_DERIVATIVES(n, T) DERIVATIVES(T##n, _)
FLOATS(DERIVATIVES, _) LENGTHS(VECTOR_DERIVATIVES, float) LENGTHS(VECTOR_DERIVATIVES, half)
void discard_fragment();
float2 get_sample_position(uint);

namespace interpolation { struct perspective; struct no_perspective; }
template<class T, class Perspective> struct interpolant {
    T interpolate_at_center() const, interpolate_at_centroid() const;
    T interpolate_at_sample(uint) const, interpolate_at_offset(float2) const;
};

}

#undef FLOATS
#undef INTEGERS
#undef NUMBERS
#undef LENGTHS
#undef LANEWISE
#undef VECTOR1
#undef VECTOR2
#undef VECTOR3
#undef UNARY
#undef BINARY
#undef TERNARY
#undef VECTOR_TEST
#undef TEST
#undef LIBM
#undef BITS
#undef VECTOR_FIELDS
#undef FIELDS
#undef VECTOR_SELECT
#undef SELECT
#undef VOTES
#undef VECTOR_FLOATS
#undef OTHER_FLOATS
#undef PACKING
#undef SINGLE1
#undef SINGLE2
#undef SINGLES
#undef DERIVATIVES
#undef VECTOR_DERIVATIVES
