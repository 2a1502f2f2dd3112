//! The identifiers that a shader's own names must not become.

/// The keywords of C++ and Metal, and the names of Metal's library that the output may need or that are macros.
const WORDS: &str = "abs access acos acosh alignas alignof all and and_eq any array as_type asin asinh asm assert atan atan2 \
    atanh auto bias bitand bitor break case catch ceil clamp class clz compl component compute const const_cast constant \
    constexpr continue copysign cos cosh cross ctz decltype default delete determinant device dfdx dfdy distance do dot \
    double dynamic_cast else enum exp exp2 explicit export extern extract_bits faceforward false fast floor fma fmax fmin \
    fmod for fract fragment frexp friend fwidth goto if in inline insert_bits isinf isnan kernel ldexp length level log log2 \
    main max mem_flags mesh metal min mix modf mulhi mutable namespace new noexcept normalize not not_eq nullptr operator or \
    or_eq out popcount pow powr precise private protected public reflect refract register reinterpret_cast return \
    reverse_bits rint round rsqrt sampler saturate select sign signed sin sinh size_t sizeof smoothstep sqrt static \
    static_assert static_cast step struct switch tan tanh template this thread thread_local threadgroup throw transpose true \
    trunc try typedef typeid typename uniform union unsigned using vec vertex virtual void volatile while xor xor_eq \
    INFINITY MAXFLOAT NAN NULL";

const SCALARS: &str = "bool char uchar short ushort int uint long ulong half float bfloat";

/// The starts of whole families: the output's own helpers, and the library's types, functions and macros.
const PREFIXES: &str = "spv atomic_ depth2d depthcube discard_ gradient memory_order min_lod pack_ packed_ quad_ simd texture1d \
    texture2d texture3d texturecube texture_buffer threadgroup_ unpack_ CHAR_ FLT_ HALF_ HUGE_ INT_ METAL_ M_ SPIRV_CROSS UINT_";

pub(crate) fn is_reserved(name: &str) -> bool {
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == 'x').trim_end_matches("_t");
    let is_type = SCALARS
        .split(' ')
        .any(|scalar| scalar == stem || scalar == stem.trim_end_matches(|last: char| last.is_ascii_digit()));
    is_type || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix)) || WORDS.split(' ').any(|word| word == name)
}
