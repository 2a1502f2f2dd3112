//! The names that OpenCL C keeps for itself. Some compilers make macros of its functions' names.

use scoria_text::is_listed;

const WORDS: &str = " \
    asm auto break case const constant continue default do else enum extern false for generic global goto if inline \
    kernel local main pipe private read_only read_write register restrict return signed sizeof static struct switch \
    true typedef typeof uniform union unsigned vec_step void volatile while write_only complex imaginary linux unix \
    size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t kernel_exec \
    NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF CHAR_BIT MAX_WORK_DIM \
    spvHalf spvHalfBits spvDoubleHalfBits \
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi barrier bitselect \
    cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 fabs \
    fast_distance fast_length fast_normalize fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite \
    isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered \
    ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 mad_hi mad_sat max maxmag mem_fence min minmag mix \
    modf mul24 mul_hi nan nextafter normalize popcount pow pown powr prefetch printf radians read_mem_fence remainder \
    remquo rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep \
    sqrt step sub_sat tan tanh tanpi tgamma to_global to_local to_private trunc upsample wait_group_events \
    write_mem_fence ";

const SCALARS: &str = " bool char uchar short ushort int uint long ulong half float double quad ";

#[rustfmt::skip]
const PREFIXES: [&str; 32] = [
    "as_", "async_work_", "atom_", "atomic_", "cl_", "convert_", "get_", "half_", "image1d_", "image2d_", "image3d_",
    "intel_", "memory_", "native_", "read_image", "sub_group_", "vload", "vstore", "work_group_", "write_image",
    "ATOMIC_", "CL_", "CLANG_", "CLK_", "DBL_", "FLT_", "FP_", "HALF_", "IMG_", "LLVM_", "M_", "POCL_",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    let is_type = is_listed(SCALARS, name.trim_end_matches(|last: char| last.is_ascii_digit()));
    let limited = name.strip_suffix("_MIN").or_else(|| name.strip_suffix("_MAX"));
    let is_limit = limited.is_some_and(|ty| is_listed(" CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG ", ty));
    is_type || is_limit || is_listed(WORDS, name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
