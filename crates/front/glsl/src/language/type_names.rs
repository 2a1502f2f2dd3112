//! The names of built-in types. There are about 700, and nearly all follow a pattern, so they are
//! decoded when they are met rather than listed.

use scoria_lower::{Image, ImageClass, Scalar, Shape, Type, TypeKind};
use scoria_spirv::{Dim, ImageFormat, Op};

use super::Extension::*;
use super::{ALWAYS, DESKTOP_ONLY, NEVER, Needs, Stages, VULKAN_ONLY, since, with};

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeName {
    Plain(Type),
    Opaque(TypeKind),
}

/// What a scalar type needs in order to be named.
pub(crate) fn scalar_needs(scalar: Scalar) -> Needs {
    match scalar {
        Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => ALWAYS,
        Scalar::I8 | Scalar::U8 => with(EXT_shader_explicit_arithmetic_types_int8).or(EXT_shader_8bit_storage),
        Scalar::I16 | Scalar::U16 => with(EXT_shader_explicit_arithmetic_types_int16).or(EXT_shader_16bit_storage),
        Scalar::I64 | Scalar::U64 => with(EXT_shader_explicit_arithmetic_types_int64),
        Scalar::F16 => with(EXT_shader_explicit_arithmetic_types_float16).or(EXT_shader_16bit_storage),
        Scalar::F64 => since(400, NEVER)
            .or(ARB_gpu_shader_fp64)
            .or(EXT_shader_explicit_arithmetic_types_float64)
            .or(ARB_vertex_attrib_64bit),
        Scalar::BF16 => with(EXT_bfloat16),
        Scalar::E4M3 => with(EXT_float_e4m3),
        Scalar::E5M2 => with(EXT_float_e5m2),
        Scalar::E2M3 => with(EXT_float_e2m3),
        Scalar::E3M2 => with(EXT_float_e3m2),
        Scalar::E2M1 => with(EXT_float_e2m1),
        Scalar::UE8M0 => with(EXT_float_ue8m0),
        Scalar::MxInt8 => with(EXT_float_mxint8),
    }
}

/// The scalar with this name, or else with this prefix.
fn find_scalar(text: &str, is_prefix: bool) -> Option<(Scalar, Needs)> {
    let sized = match (text, is_prefix) {
        ("int32_t", false) | ("i32", true) => (Scalar::I32, EXT_shader_explicit_arithmetic_types_int32),
        ("uint32_t", false) | ("u32", true) => (Scalar::U32, EXT_shader_explicit_arithmetic_types_int32),
        ("float32_t", false) | ("f32", true) => (Scalar::F32, EXT_shader_explicit_arithmetic_types_float32),
        ("float64_t", false) | ("f64", true) => (Scalar::F64, EXT_shader_explicit_arithmetic_types_float64),
        _ => {
            let scalar = Scalar::ALL
                .into_iter()
                .find(|it| text == if is_prefix { it.glsl_spelling().1 } else { it.glsl_spelling().0 })?;
            return Some((scalar, scalar_needs(scalar)));
        }
    };
    Some((sized.0, with(sized.1)))
}

pub(crate) fn decode_type_name(name: &str) -> Option<(TypeName, Needs)> {
    let handle = |op, needs| Some((TypeName::Opaque(TypeKind::Handle(op)), needs));
    let plain = |(scalar, needs), columns, rows| (TypeName::Plain(Type::matrix(scalar, columns, rows)), needs);
    let prefixed = |suffix: usize| find_scalar(&name[..name.len() - suffix], true);
    let has_matrices = |(scalar, _): &(Scalar, Needs)| scalar.is_float() && scalar.encoding().is_none();
    let size = |digit: &u8| u32::from(digit - b'0');
    match name.as_bytes() {
        b"void" => Some((TypeName::Plain(Type::VOID), ALWAYS)),
        b"bool" | b"int" | b"uint" | b"float" | b"double" | [.., b'_', b't'] => {
            Some(plain(find_scalar(name, false)?, 1, 1))
        }
        [.., b'v', b'e', b'c', rows @ b'2'..=b'4'] => Some(plain(prefixed(4)?, 1, size(rows))),
        [.., b'm', b'a', b't', both @ b'2'..=b'4'] => {
            Some(plain(prefixed(4).filter(has_matrices)?, size(both), size(both)))
        }
        [.., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            Some(plain(prefixed(6).filter(has_matrices)?, size(columns), size(rows)))
        }
        b"sampler" => Some((TypeName::Opaque(TypeKind::Sampler { shadow: false }), VULKAN_ONLY)),
        b"samplerShadow" => Some((TypeName::Opaque(TypeKind::Sampler { shadow: true }), VULKAN_ONLY)),
        b"accelerationStructureEXT" => handle(
            Op::TypeAccelerationStructureKHR,
            with(EXT_ray_tracing).or(EXT_ray_query).or(NV_displacement_micromap),
        ),
        b"accelerationStructureNV" => handle(Op::TypeAccelerationStructureKHR, with(NV_ray_tracing)),
        b"rayQueryEXT" => handle(Op::TypeRayQueryKHR, with(EXT_ray_query)),
        b"hitObjectEXT" => handle(Op::TypeHitObjectEXT, with(EXT_shader_invocation_reorder)),
        b"hitObjectNV" => handle(Op::TypeHitObjectNV, with(NV_shader_invocation_reorder)),
        _ => decode_image(name).map(|image| (TypeName::Opaque(TypeKind::Image(image)), image_needs(image))),
    }
}

fn decode_image(name: &str) -> Option<Image> {
    // Every new name of the user's comes this far.
    if name.len() < "image1D".len() || !name.starts_with(['s', 't', 'i', 'u', 'a']) {
        return None;
    }
    [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32), ("i64", Scalar::I64), ("u64", Scalar::U64)]
        .into_iter()
        .find_map(|(prefix, texel)| decode_image_of(texel, name.strip_prefix(prefix)?))
}

fn decode_image_of(texel: Scalar, mut rest: &str) -> Option<Image> {
    let mut eat = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let classes = [
        ("sampler", ImageClass::Combined, None),
        ("texture", ImageClass::Texture, None),
        ("image", ImageClass::Storage, None),
        ("subpassInput", ImageClass::Storage, Some(Dim::SubpassData)),
        ("attachmentEXT", ImageClass::Storage, Some(Dim::TileImageDataEXT)),
    ];
    let (_, class, dim) = classes.into_iter().find(|(word, ..)| eat(word))?;
    let dims = [Dim::Dim1D, Dim::Rect, Dim::Dim2D, Dim::Dim3D, Dim::Cube, Dim::Buffer];
    let dim = dim.or_else(|| dims.into_iter().find(|dim| eat(dim_name(*dim))))?;
    let multisampled = matches!(dim, Dim::Dim2D | Dim::SubpassData) && eat("MS");
    let arrayed = matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Cube) && eat("Array");
    let can_compare = class == ImageClass::Combined && texel == Scalar::F32 && !multisampled;
    let shadow = can_compare && !matches!(dim, Dim::Dim3D | Dim::Buffer) && eat("Shadow");
    let exists = rest.is_empty() && (texel.width() == 32 || class == ImageClass::Storage);
    exists.then_some(Image { class, texel, arrayed, multisampled, shadow, dim, format: ImageFormat::Unknown })
}

fn dim_name(dim: Dim) -> &'static str {
    match dim {
        Dim::Dim1D => "1D",
        Dim::Dim2D => "2D",
        Dim::Dim3D => "3D",
        Dim::Cube => "Cube",
        Dim::Rect => "2DRect",
        Dim::Buffer => "Buffer",
        _ => "",
    }
}

fn image_needs(image: Image) -> Needs {
    let is_storage = image.class == ImageClass::Storage;
    match image.dim {
        _ if image.texel.width() == 64 => with(EXT_shader_image_int64),
        Dim::SubpassData => VULKAN_ONLY.only(Stages::FRAGMENT),
        Dim::TileImageDataEXT => with(EXT_shader_tile_image).only(Stages::FRAGMENT),
        _ if image.class == ImageClass::Texture => VULKAN_ONLY,
        Dim::Buffer => since(140, 320).or(EXT_texture_buffer),
        Dim::Cube if image.arrayed => since(400, 320).or(ARB_texture_cube_map_array).or(EXT_texture_cube_map_array),
        Dim::Dim1D | Dim::Rect => DESKTOP_ONLY,
        _ if is_storage => since(420, if image.multisampled { NEVER } else { 310 }).or(ARB_shader_image_load_store),
        _ if image.multisampled => {
            let needs = since(150, if image.arrayed { 320 } else { 310 });
            needs.or(ARB_texture_multisample).or(OES_texture_storage_multisample_2d_array)
        }
        _ => ALWAYS,
    }
}

pub(crate) fn numeric_name(shape: Shape) -> String {
    let (name, prefix) = shape.scalar.glsl_spelling();
    match (shape.columns, shape.rows) {
        (1, 1) => name.to_owned(),
        (1, rows) => format!("{prefix}vec{rows}"),
        (columns, rows) if columns == rows => format!("{prefix}mat{rows}"),
        (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
    }
}

pub(crate) fn image_name(image: Image) -> String {
    let class = match (image.class, image.dim) {
        (_, Dim::SubpassData) => "subpassInput",
        (_, Dim::TileImageDataEXT) => "attachmentEXT",
        (ImageClass::Combined, _) => "sampler",
        (ImageClass::Texture, _) => "texture",
        (ImageClass::Storage, _) => "image",
    };
    let suffixes = [(image.multisampled, "MS"), (image.arrayed, "Array"), (image.shadow, "Shadow")];
    let suffixes = suffixes.into_iter().filter_map(|(is_there, suffix)| is_there.then_some(suffix));
    [image.texel.glsl_spelling().1, class, dim_name(image.dim)].into_iter().chain(suffixes).collect()
}
