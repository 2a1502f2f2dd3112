//! Keywords and reserved words. A keyword whose version or extension is absent is an ordinary name.

use scoria_source::{Keywords, Symbol};

use super::Extension::*;
use super::{ALWAYS, COUNTERS, Language, NEVER, Needs, since, with};

macro_rules! keywords {
    ($($needs:expr => { $($variant:ident $text:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Keyword {
            $($($variant,)*)*
        }

        /// The names that a session must start with for GLSL.
        pub static KEYWORDS: Keywords = Keywords::new(concat!($($($text, " ",)*)*));

        static BY_SYMBOL: &[(Keyword, Needs)] = &[$($((Keyword::$variant, $needs),)*)*];
    };
}

const RAY_TRACING: Needs = with(EXT_ray_tracing).or(NV_ray_tracing);
const SCOPES: Needs = with(KHR_memory_scope_semantics);

keywords! {
    ALWAYS => {
        Break "break" Case "case" Continue "continue" Default "default" Discard "discard" Do "do" Else "else"
        For "for" If "if" Return "return" Switch "switch" While "while" True "true" False "false" Struct "struct"
        Precision "precision" Layout "layout" Const "const" In "in" Out "out" InOut "inout" Uniform "uniform"
        Attribute "attribute" Varying "varying" Shared "shared" Centroid "centroid" Flat "flat" Smooth "smooth"
        Invariant "invariant" Highp "highp" Mediump "mediump" Lowp "lowp" NoPerspective "noperspective"
    }
    since(430, 310).or(ARB_shader_storage_buffer_object) => { Buffer "buffer" }
    since(420, 310).or(ARB_shader_image_load_store).or(ARB_shader_storage_buffer_object) => {
        Coherent "coherent" Volatile "volatile" Restrict "restrict" ReadOnly "readonly" WriteOnly "writeonly"
    }
    since(400, 320).or(ARB_tessellation_shader).or(EXT_tessellation_shader) => { Patch "patch" }
    since(400, 320).or(ARB_gpu_shader5).or(OES_shader_multisample_interpolation) => { Sample "sample" }
    since(400, 320).or(ARB_gpu_shader5).or(EXT_gpu_shader5) => { Precise "precise" }
    since(400, NEVER) => { Subroutine "subroutine" }
    COUNTERS => { AtomicUint "atomic_uint" }
    SCOPES => {
        DeviceCoherent "devicecoherent" QueueFamilyCoherent "queuefamilycoherent"
        WorkgroupCoherent "workgroupcoherent" SubgroupCoherent "subgroupcoherent" NonPrivate "nonprivate"
    }
    with(EXT_nontemporal_keyword) => { NonTemporal "nontemporal" }
    with(EXT_nonuniform_qualifier) => { NonUniform "nonuniformEXT" }
    with(EXT_subgroupuniform_qualifier) => { SubgroupUniform "subgroupuniformEXT" }
    with(EXT_demote_to_helper_invocation) => { Demote "demote" }
    with(EXT_terminate_invocation) => { TerminateInvocation "terminateInvocation" }
    RAY_TRACING => {
        RayPayload "rayPayloadEXT" RayPayloadIn "rayPayloadInEXT" HitAttribute "hitAttributeEXT"
        CallableData "callableDataEXT" CallableDataIn "callableDataInEXT" ShaderCallCoherent "shadercallcoherent"
        IgnoreIntersection "ignoreIntersectionEXT" TerminateRay "terminateRayEXT"
    }
    with(NV_ray_tracing) => {
        RayPayloadNv "rayPayloadNV" RayPayloadInNv "rayPayloadInNV" HitAttributeNv "hitAttributeNV"
        CallableDataNv "callableDataNV" CallableDataInNv "callableDataInNV"
    }
    with(EXT_shader_invocation_reorder) => { HitObjectAttribute "hitObjectAttributeEXT" }
    with(NV_shader_invocation_reorder) => { HitObjectAttributeNv "hitObjectAttributeNV" }
    with(EXT_mesh_shader) => { PerPrimitive "perprimitiveEXT" TaskPayloadShared "taskPayloadSharedEXT" }
    with(NV_mesh_shader) => { PerPrimitiveNv "perprimitiveNV" PerView "perviewNV" PerTask "taskNV" }
    with(EXT_fragment_shader_barycentric) => { PerVertex "pervertexEXT" }
    with(NV_fragment_shader_barycentric) => { PerVertexNv "pervertexNV" }
    with(AMD_shader_explicit_vertex_parameter) => { ExplicitInterpolation "__explicitInterpAMD" }
    with(EXT_structured_descriptor_heap) => { ResourceHeap "resourceheap" SamplerHeap "samplerheap" }
    with(EXT_shader_tile_image) => { TileImage "tileImageEXT" }
    with(KHR_cooperative_matrix) => { CoopMat "coopmat" }
    with(NV_cooperative_matrix) => { FloatCoopMatNv "fcoopmatNV" }
    with(NV_integer_cooperative_matrix) => { IntCoopMatNv "icoopmatNV" UintCoopMatNv "ucoopmatNV" }
    with(NV_cooperative_matrix2) => { TensorLayout "tensorLayoutNV" TensorView "tensorViewNV" }
    with(NV_cooperative_vector) => { CoopVec "coopvecNV" }
    with(EXT_long_vector) => { Vector "vector" }
    with(ARM_tensors) => { Tensor "tensorARM" }
    with(EXT_spirv_intrinsics) => {
        SpirvInstruction "spirv_instruction" SpirvExecutionMode "spirv_execution_mode"
        SpirvExecutionModeId "spirv_execution_mode_id" SpirvDecorate "spirv_decorate"
        SpirvDecorateId "spirv_decorate_id" SpirvDecorateString "spirv_decorate_string" SpirvType "spirv_type"
        SpirvStorageClass "spirv_storage_class" SpirvByReference "spirv_by_reference" SpirvLiteral "spirv_literal"
    }
}

impl Keyword {
    pub(crate) fn of(symbol: Symbol) -> Option<(Self, Needs)> {
        BY_SYMBOL.get(symbol.index()).copied()
    }
}

/// Whether GLSL keeps a word for future use.
pub(crate) fn is_reserved(word: &str, language: &Language) -> bool {
    match word {
        "common" | "partition" | "active" | "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this"
        | "goto" | "public" | "static" | "extern" | "external" | "interface" | "long" | "short" | "half" | "fixed"
        | "unsigned" | "input" | "output" | "hvec2" | "hvec3" | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "filter"
        | "sizeof" | "cast" | "namespace" | "using" | "sampler3DRect" | "superp" => true,
        "resource" => language.is_es || language.version >= 420,
        "inline" | "noinline" => !language.has(EXT_function_control_attributes),
        _ => false,
    }
}
