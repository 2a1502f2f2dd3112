//! The identifiers that a shader's own names must not become.

use super::helpers::is_helper;

pub(super) fn is_reserved(name: &str) -> bool {
    is_word(name) || is_number_type(name) || is_in_family(name) || is_helper(name)
}

/// Whether it starts like a whole family of the library's types, functions or macros, or of the output's own names.
#[rustfmt::skip]
fn is_in_family(name: &str) -> bool {
    let (head, rest) = name.split_at(name.bytes().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(name.len()));
    match rest.as_bytes() {
        [b'_', ..] => matches!(
            head,
            "atomic" | "depthcube" | "memory" | "pack" | "packed" | "quad" | "simd" | "simdgroup" | "texturecube"
            | "threadgroup" | "unpack" | "CHAR" | "DBL" | "FLT" | "FP" | "HALF" | "HUGE" | "INT" | "LONG" | "M" | "METAL"
            | "SHRT" | "SPIRV" | "UCHAR" | "UINT" | "ULONG" | "USHRT"
        ) || matches!(name, "discard_fragment" | "min_lod_clamp" | "texture_buffer") || name.starts_with("thread_scope"),
        [b'1'..=b'3', b'd', ..] => matches!(head, "depth" | "gradient" | "texture"),
        [] => matches!(head, "depthcube" | "gradientcube" | "texturecube"),
        _ => matches!(head, "spvConstant" | "spvPadding"),
    }
}

/// `float`, `uint16_t`, `half4x4` and their like.
fn is_number_type(name: &str) -> bool {
    let sized = name.strip_suffix("_t").unwrap_or(name);
    let (stem, size) = sized.split_at(sized.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(sized.len()));
    size.bytes().all(|byte| byte.is_ascii_digit() || byte == b'x')
        && matches!(
            stem,
            "bfloat"
                | "bool"
                | "char"
                | "double"
                | "float"
                | "half"
                | "int"
                | "long"
                | "short"
                | "uchar"
                | "uint"
                | "ulong"
                | "ushort"
        )
}

/// The keywords of C++ and Metal, the names in Metal's library, and the entry function's `in` and `out`.
#[rustfmt::skip]
fn is_word(name: &str) -> bool {
    matches!(
        name,
        "abs" | "absdiff" | "access" | "acos" | "acosh" | "address" | "addsat" | "alignas" | "alignof" | "all" | "and"
        | "and_eq" | "any" | "array" | "array_ref" | "as_type" | "asin" | "asinh" | "asm" | "assert" | "atan"
        | "atan2" | "atanh" | "atomic" | "auto" | "bias" | "bitand" | "bitor" | "break" | "case" | "catch" | "ceil"
        | "char16_t" | "char32_t" | "clamp" | "class" | "clz" | "coherent" | "compare_func" | "compl" | "component"
        | "compute" | "const" | "const_cast" | "constant" | "constexpr" | "continue" | "coord" | "copysign" | "cos"
        | "cosh" | "cospi" | "cross" | "ctz" | "decltype" | "default" | "delete" | "determinant" | "device" | "dfdx"
        | "dfdy" | "distance" | "distance_squared" | "divide" | "do" | "dot" | "dynamic_cast" | "else" | "enum"
        | "exp" | "exp10" | "exp2" | "explicit" | "export" | "extern" | "extract_bits" | "fabs" | "faceforward"
        | "false" | "fast" | "fdim" | "filter" | "floor" | "fma" | "fmax" | "fmax3" | "fmedian3" | "fmin" | "fmin3"
        | "fmod" | "for" | "fract" | "fragment" | "frexp" | "friend" | "fwidth" | "get_num_samples"
        | "get_sample_position" | "goto" | "hadd" | "if" | "ilogb" | "in" | "INFINITY" | "inline" | "insert_bits"
        | "interpolant" | "interpolation" | "is_function_constant_defined" | "isfinite" | "isinf" | "isnan"
        | "isnormal" | "isordered" | "isunordered" | "kernel" | "ldexp" | "length" | "length_squared" | "level"
        | "log" | "log10" | "log2" | "mad24" | "madhi" | "madsat" | "main" | "matrix" | "max" | "max3" | "MAXFLOAT"
        | "MAXHALF" | "median3" | "mem_flags" | "mesh" | "metal" | "min" | "min3" | "mix" | "modf" | "mul24" | "mulhi"
        | "mutable" | "namespace" | "NAN" | "new" | "nextafter" | "noexcept" | "normalize" | "not" | "not_eq" | "NULL"
        | "nullptr" | "numeric_limits" | "object_data" | "operator" | "or" | "or_eq" | "os_log" | "os_log_default"
        | "out" | "popcount" | "pow" | "powr" | "precise" | "private" | "protected" | "ptrdiff_t" | "public"
        | "ray_data" | "raytracing" | "reflect" | "refract" | "register" | "reinterpret_cast" | "return"
        | "reverse_bits" | "rhadd" | "rint" | "rotate" | "round" | "rsqrt" | "sampler" | "saturate" | "select"
        | "sign" | "signbit" | "signed" | "sin" | "sincos" | "sinh" | "sinpi" | "size_t" | "sizeof" | "smoothstep"
        | "sqrt" | "static" | "static_assert" | "static_cast" | "step" | "struct" | "subsat" | "switch" | "tan"
        | "tanh" | "tanpi" | "template" | "this" | "thread" | "thread_local" | "threadgroup" | "throw" | "transpose"
        | "true" | "trunc" | "try" | "typedef" | "typeid" | "typename" | "uniform" | "union" | "unsigned" | "using"
        | "vec" | "vertex" | "virtual" | "void" | "volatile" | "wchar_t" | "while" | "xor" | "xor_eq"
    )
}
