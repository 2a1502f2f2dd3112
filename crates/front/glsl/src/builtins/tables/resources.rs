//! Functions of textures, images, memory, cooperative types and tensors.

use scoria_lower::Scalar::*;
use scoria_lower::{ByClass, Scalars};
use scoria_spirv::Op;

use crate::builtins::signature::*;
use crate::builtins::texture::Lookup as L;
use crate::language::Extension::*;
use crate::language::{ALWAYS, COUNTERS, NEVER, Needs, Stages, since, with};

const SPARSE: Needs = with(ARB_sparse_texture2);
const SCOPES: Needs = with(KHR_memory_scope_semantics);
const IMAGES: Needs = since(420, 310).or(ARB_shader_image_load_store);
const SEMANTICS: Slot = constant(INT);

const ADD: ByClass<Op> = ByClass::new(Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd, Op::Nop);
const MIN: ByClass<Op> = ByClass::new(Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin, Op::Nop);
const MAX: ByClass<Op> = ByClass::new(Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax, Op::Nop);
const AND: ByClass<Op> = ByClass::new(Op::Nop, Op::AtomicAnd, Op::AtomicAnd, Op::Nop);
const OR: ByClass<Op> = ByClass::new(Op::Nop, Op::AtomicOr, Op::AtomicOr, Op::Nop);
const XOR: ByClass<Op> = ByClass::new(Op::Nop, Op::AtomicXor, Op::AtomicXor, Op::Nop);
const EXCHANGE: ByClass<Op> = ByClass::new(Op::AtomicExchange, Op::AtomicExchange, Op::AtomicExchange, Op::Nop);
const COMPARE: ByClass<Op> = ByClass::new(Op::Nop, Op::AtomicCompareExchange, Op::AtomicCompareExchange, Op::Nop);
const LOAD: ByClass<Op> = ByClass::new(Op::AtomicLoad, Op::AtomicLoad, Op::AtomicLoad, Op::Nop);
const STORE: ByClass<Op> = ByClass::new(Op::AtomicStore, Op::AtomicStore, Op::AtomicStore, Op::Nop);

const fn lookup(mut options: &[L]) -> Row {
    let mut all = L::NONE;
    while let [first, rest @ ..] = options {
        (all, options) = (all.with(*first), rest);
    }
    custom(Custom::Texture(all))
}

const fn atomic(result: Slot, slots: &[Slot], ops: ByClass<Op>) -> Row {
    let floats = if ops.float.0 == Op::Nop.0 { Scalars::NONE } else { FLOATS };
    row(result, slots, Lowering::Atomic(ops)).of(Scalars::of(&[I32, U32, I64, U64]).with(floats))
}

const fn update(ops: ByClass<Op>) -> Row {
    atomic(S, &[pointer(S), S], ops)
}

const fn scoped_update(ops: ByClass<Op>) -> Row {
    atomic(S, &[pointer(S), S, INT, SEMANTICS, SEMANTICS], ops).needs(SCOPES)
}

const fn vector_update(ops: ByClass<Op>) -> Row {
    atomic(T, &[pointer(T), T], ops).just(F16).vectors().needs(with(NV_shader_atomic_fp16_vector))
}

const fn image_atomic(ops: ByClass<Op>) -> Row {
    custom(Custom::ImageAtomic(ops.float, ops.signed, ops.unsigned))
}

const fn cooperative(instruction: Op) -> Row {
    custom(Custom::Cooperative(instruction))
}

const fn tensor(instruction: Op) -> Row {
    custom(Custom::Tensor(instruction))
}

const fn processing(instruction: Op) -> Row {
    custom(Custom::ImageProcessing(instruction))
}

table! { Row:
    ALWAYS => {
        "texture" => [lookup(&[])];
        "textureProj" => [lookup(&[L::PROJECT])];
        "textureLod" => [lookup(&[L::LOD])];
        "textureOffset" => [lookup(&[L::OFFSET])];
        "textureProjOffset" => [lookup(&[L::PROJECT, L::OFFSET])];
        "textureLodOffset" => [lookup(&[L::LOD, L::OFFSET])];
        "textureProjLod" => [lookup(&[L::PROJECT, L::LOD])];
        "textureProjLodOffset" => [lookup(&[L::PROJECT, L::LOD, L::OFFSET])];
        "textureGrad" => [lookup(&[L::GRAD])];
        "textureGradOffset" => [lookup(&[L::GRAD, L::OFFSET])];
        "textureProjGrad" => [lookup(&[L::PROJECT, L::GRAD])];
        "textureProjGradOffset" => [lookup(&[L::PROJECT, L::GRAD, L::OFFSET])];
        "texelFetch" => [lookup(&[L::FETCH])];
        "texelFetchOffset" => [lookup(&[L::FETCH, L::OFFSET])];
    }
    since(400, 310).or(ARB_texture_gather).or(ARB_gpu_shader5) => {
        "textureGather" => [lookup(&[L::GATHER])];
        "textureGatherOffset" => [lookup(&[L::GATHER, L::OFFSET])];
    }
    since(400, 320).or(ARB_gpu_shader5).or(EXT_gpu_shader5) => {
        "textureGatherOffsets" => [lookup(&[L::GATHER, L::OFFSETS])];
    }
    SPARSE => {
        "sparseTextureARB" => [lookup(&[L::SPARSE])];
        "sparseTextureLodARB" => [lookup(&[L::SPARSE, L::LOD])];
        "sparseTextureOffsetARB" => [lookup(&[L::SPARSE, L::OFFSET])];
        "sparseTextureLodOffsetARB" => [lookup(&[L::SPARSE, L::LOD, L::OFFSET])];
        "sparseTextureGradARB" => [lookup(&[L::SPARSE, L::GRAD])];
        "sparseTextureGradOffsetARB" => [lookup(&[L::SPARSE, L::GRAD, L::OFFSET])];
        "sparseTexelFetchARB" => [lookup(&[L::SPARSE, L::FETCH])];
        "sparseTexelFetchOffsetARB" => [lookup(&[L::SPARSE, L::FETCH, L::OFFSET])];
        "sparseTextureGatherARB" => [lookup(&[L::SPARSE, L::GATHER])];
        "sparseTextureGatherOffsetARB" => [lookup(&[L::SPARSE, L::GATHER, L::OFFSET])];
        "sparseTextureGatherOffsetsARB" => [lookup(&[L::SPARSE, L::GATHER, L::OFFSETS])];
    }
    with(ARB_sparse_texture_clamp) => {
        "textureClampARB" => [lookup(&[L::CLAMP])];
        "textureOffsetClampARB" => [lookup(&[L::CLAMP, L::OFFSET])];
        "textureGradClampARB" => [lookup(&[L::GRAD, L::CLAMP])];
        "textureGradOffsetClampARB" => [lookup(&[L::GRAD, L::CLAMP, L::OFFSET])];
        "sparseTextureClampARB" => [lookup(&[L::SPARSE, L::CLAMP])];
        "sparseTextureOffsetClampARB" => [lookup(&[L::SPARSE, L::CLAMP, L::OFFSET])];
        "sparseTextureGradClampARB" => [lookup(&[L::SPARSE, L::GRAD, L::CLAMP])];
        "sparseTextureGradOffsetClampARB" => [lookup(&[L::SPARSE, L::GRAD, L::CLAMP, L::OFFSET])];
    }
    with(AMD_texture_gather_bias_lod) => {
        "textureGatherLodAMD" => [lookup(&[L::LOD, L::GATHER])];
        "textureGatherLodOffsetAMD" => [lookup(&[L::LOD, L::GATHER, L::OFFSET])];
        "textureGatherLodOffsetsAMD" => [lookup(&[L::LOD, L::GATHER, L::OFFSETS])];
        "sparseTextureGatherLodAMD" => [lookup(&[L::SPARSE, L::LOD, L::GATHER])];
        "sparseTextureGatherLodOffsetAMD" => [lookup(&[L::SPARSE, L::LOD, L::GATHER, L::OFFSET])];
        "sparseTextureGatherLodOffsetsAMD" => [lookup(&[L::SPARSE, L::LOD, L::GATHER, L::OFFSETS])];
    }
    ALWAYS => {
        "textureSize" => [custom(Custom::Query(Op::ImageQuerySizeLod))];
        "textureQueryLevels" => [custom(Custom::Query(Op::ImageQueryLevels)).needs(since(430, NEVER).or(ARB_texture_query_levels))];
        "textureQueryLod" => [custom(Custom::Query(Op::ImageQueryLod)).needs(since(400, NEVER).or(ARB_texture_query_lod))];
        "textureQueryLOD" => [custom(Custom::Query(Op::ImageQueryLod)).needs(with(ARB_texture_query_lod))];
        "imageSize" => [custom(Custom::Query(Op::ImageQuerySize)).needs(since(430, 310).or(ARB_shader_image_size))];
        "subpassLoad" => [custom(Custom::Attachment(Op::ImageRead))];
    }
    since(450, NEVER).or(ARB_shader_texture_image_samples) => {
        "textureSamples" | "imageSamples" => [custom(Custom::Query(Op::ImageQuerySamples))];
    }
    IMAGES => {
        "imageLoad" => [custom(Custom::ImageAccess(Op::ImageRead, false))];
        "imageStore" => [custom(Custom::ImageAccess(Op::ImageWrite, false))];
    }
    SPARSE => {
        "sparseImageLoadARB" => [custom(Custom::ImageAccess(Op::ImageSparseRead, false))];
        "sparseTexelsResidentARB" => [op(BOOL, &[INT], Op::ImageSparseTexelsResident)];
    }
    with(AMD_shader_image_load_store_lod) => {
        "imageLoadLodAMD" => [custom(Custom::ImageAccess(Op::ImageRead, true))];
        "imageStoreLodAMD" => [custom(Custom::ImageAccess(Op::ImageWrite, true))];
        "sparseImageLoadLodAMD" => [custom(Custom::ImageAccess(Op::ImageSparseRead, true))];
    }
    with(AMD_shader_fragment_mask) => {
        "fragmentMaskFetchAMD" => [custom(Custom::Fragment(Op::FragmentMaskFetchAMD))];
        "fragmentFetchAMD" => [custom(Custom::Fragment(Op::FragmentFetchAMD))];
    }
    with(EXT_shader_tile_image).only(Stages::FRAGMENT) => {
        "colorAttachmentReadEXT" => [custom(Custom::Attachment(Op::ColorAttachmentReadEXT))];
        "depthAttachmentReadEXT" => [op(FLOAT, &[], Op::DepthAttachmentReadEXT), op(FLOAT, &[INT], Op::DepthAttachmentReadEXT)];
        "stencilAttachmentReadEXT" => [op(UINT, &[], Op::StencilAttachmentReadEXT), op(UINT, &[INT], Op::StencilAttachmentReadEXT)];
    }
    with(QCOM_image_processing) => {
        "textureWeightedQCOM" => [processing(Op::ImageSampleWeightedQCOM)];
        "textureBoxFilterQCOM" => [processing(Op::ImageBoxFilterQCOM)];
        "textureBlockMatchSADQCOM" => [processing(Op::ImageBlockMatchSADQCOM)];
        "textureBlockMatchSSDQCOM" => [processing(Op::ImageBlockMatchSSDQCOM)];
    }
    with(QCOM_image_processing3) => {
        "textureGather4x1QCOM" => [lookup(&[L::GATHER, L::ROW])];
        "textureGather4x1OffsetQCOM" => [lookup(&[L::GATHER, L::ROW, L::OFFSET])];
        "textureGatherDQCOM" => [lookup(&[L::GATHER, L::DIAMOND])];
        "textureGatherDOffsetQCOM" => [lookup(&[L::GATHER, L::DIAMOND, L::OFFSET])];
        "textureGatherH2QCOM" => [lookup(&[L::GATHER, L::HORIZONTAL])];
        "textureGatherH2OffsetQCOM" => [lookup(&[L::GATHER, L::HORIZONTAL, L::OFFSET])];
        "textureGatherV2QCOM" => [lookup(&[L::GATHER, L::VERTICAL])];
        "textureGatherV2OffsetQCOM" => [lookup(&[L::GATHER, L::VERTICAL, L::OFFSET])];
    }
    with(QCOM_image_processing2) => {
        "textureBlockMatchWindowSADQCOM" => [processing(Op::ImageBlockMatchWindowSADQCOM)];
        "textureBlockMatchWindowSSDQCOM" => [processing(Op::ImageBlockMatchWindowSSDQCOM)];
        "textureBlockMatchGatherSADQCOM" => [processing(Op::ImageBlockMatchGatherSADQCOM)];
        "textureBlockMatchGatherSSDQCOM" => [processing(Op::ImageBlockMatchGatherSSDQCOM)];
    }
    since(420, 320).or(ARB_shader_image_load_store).or(OES_shader_image_atomic) => {
        "imageAtomicAdd" => [image_atomic(ADD)];
        "imageAtomicMin" => [image_atomic(MIN)];
        "imageAtomicMax" => [image_atomic(MAX)];
        "imageAtomicAnd" => [image_atomic(AND)];
        "imageAtomicOr" => [image_atomic(OR)];
        "imageAtomicXor" => [image_atomic(XOR)];
        "imageAtomicExchange" => [image_atomic(EXCHANGE)];
        "imageAtomicCompSwap" => [image_atomic(COMPARE)];
        "imageAtomicLoad" => [image_atomic(LOAD)];
        "imageAtomicStore" => [image_atomic(STORE)];
    }
    since(430, 310).or(ARB_shader_storage_buffer_object).or(ARB_compute_shader) => {
        "atomicAdd" => [update(ADD), scoped_update(ADD), vector_update(ADD)];
        "atomicMin" => [update(MIN), scoped_update(MIN), vector_update(MIN)];
        "atomicMax" => [update(MAX), scoped_update(MAX), vector_update(MAX)];
        "atomicAnd" => [update(AND), scoped_update(AND)];
        "atomicOr" => [update(OR), scoped_update(OR)];
        "atomicXor" => [update(XOR), scoped_update(XOR)];
        "atomicExchange" => [update(EXCHANGE), scoped_update(EXCHANGE), vector_update(EXCHANGE)];
        "atomicCompSwap" => [
            atomic(S, &[pointer(S), S, S], COMPARE),
            atomic(S, &[pointer(S), S, S, INT, SEMANTICS, SEMANTICS, SEMANTICS, SEMANTICS], COMPARE).needs(SCOPES),
        ];
    }
    COUNTERS => {
        "atomicCounter" => [custom(Custom::Counter(Op::AtomicLoad))];
        "atomicCounterIncrement" => [custom(Custom::Counter(Op::AtomicIIncrement))];
        "atomicCounterDecrement" => [custom(Custom::Counter(Op::AtomicIDecrement))];
    }
    since(460, NEVER).or(ARB_shader_atomic_counter_ops) => {
        "atomicCounterAdd" | "atomicCounterAddARB" => [custom(Custom::Counter(Op::AtomicIAdd))];
        "atomicCounterSubtract" | "atomicCounterSubtractARB" => [custom(Custom::Counter(Op::AtomicISub))];
        "atomicCounterMin" | "atomicCounterMinARB" => [custom(Custom::Counter(Op::AtomicUMin))];
        "atomicCounterMax" | "atomicCounterMaxARB" => [custom(Custom::Counter(Op::AtomicUMax))];
        "atomicCounterAnd" | "atomicCounterAndARB" => [custom(Custom::Counter(Op::AtomicAnd))];
        "atomicCounterOr" | "atomicCounterOrARB" => [custom(Custom::Counter(Op::AtomicOr))];
        "atomicCounterXor" | "atomicCounterXorARB" => [custom(Custom::Counter(Op::AtomicXor))];
        "atomicCounterExchange" | "atomicCounterExchangeARB" => [custom(Custom::Counter(Op::AtomicExchange))];
        "atomicCounterCompSwap" | "atomicCounterCompSwapARB" => [custom(Custom::Counter(Op::AtomicCompareExchange))];
    }
    SCOPES => {
        "atomicLoad" => [atomic(S, &[pointer(S), INT, SEMANTICS, SEMANTICS], LOAD)];
        "atomicStore" => [atomic(VOID, &[pointer(S), S, INT, SEMANTICS, SEMANTICS], STORE)];
    }
    with(KHR_cooperative_matrix) => {
        "coopMatLoad" => [cooperative(Op::CooperativeMatrixLoadKHR)];
        "coopMatStore" => [cooperative(Op::CooperativeMatrixStoreKHR)];
        "coopMatMulAdd" => [cooperative(Op::CooperativeMatrixMulAddKHR)];
    }
    with(NV_cooperative_matrix) => {
        "coopMatLoadNV" => [cooperative(Op::CooperativeMatrixLoadNV)];
        "coopMatStoreNV" => [cooperative(Op::CooperativeMatrixStoreNV)];
        "coopMatMulAddNV" => [cooperative(Op::CooperativeMatrixMulAddNV)];
    }
    with(NV_cooperative_matrix2) => {
        "coopMatLoadTensorNV" => [cooperative(Op::CooperativeMatrixLoadTensorNV)];
        "coopMatStoreTensorNV" => [cooperative(Op::CooperativeMatrixStoreTensorNV)];
        "coopMatReduceNV" => [cooperative(Op::CooperativeMatrixReduceNV)];
        "coopMatPerElementNV" => [cooperative(Op::CooperativeMatrixPerElementOpNV)];
        "coopMatTransposeNV" => [cooperative(Op::CooperativeMatrixTransposeNV)];
        "createTensorLayoutNV" => [tensor(Op::CreateTensorLayoutNV)];
        "setTensorLayoutBlockSizeNV" => [tensor(Op::TensorLayoutSetBlockSizeNV)];
        "setTensorLayoutDimensionNV" => [tensor(Op::TensorLayoutSetDimensionNV)];
        "setTensorLayoutStrideNV" => [tensor(Op::TensorLayoutSetStrideNV)];
        "setTensorLayoutClampValueNV" => [tensor(Op::TensorLayoutSetClampValueNV)];
        "sliceTensorLayoutNV" => [tensor(Op::TensorLayoutSliceNV)];
        "createTensorViewNV" => [tensor(Op::CreateTensorViewNV)];
        "setTensorViewDimensionsNV" => [tensor(Op::TensorViewSetDimensionNV)];
        "setTensorViewStrideNV" => [tensor(Op::TensorViewSetStrideNV)];
        "setTensorViewClipNV" => [tensor(Op::TensorViewSetClipNV)];
    }
    with(NV_cooperative_vector) => {
        "coopVecLoadNV" => [cooperative(Op::CooperativeVectorLoadNV)];
        "coopVecStoreNV" => [cooperative(Op::CooperativeVectorStoreNV)];
        "coopVecMatMulNV" => [cooperative(Op::CooperativeVectorMatrixMulNV)];
        "coopVecMatMulAddNV" => [cooperative(Op::CooperativeVectorMatrixMulAddNV)];
        "coopVecOuterProductAccumulateNV" => [cooperative(Op::CooperativeVectorOuterProductAccumulateNV)];
        "coopVecReduceSumAccumulateNV" => [cooperative(Op::CooperativeVectorReduceSumAccumulateNV)];
    }
    with(ARM_tensors) => {
        "tensorReadARM" => [tensor(Op::TensorReadARM)];
        "tensorWriteARM" => [tensor(Op::TensorWriteARM)];
        "tensorSizeARM" => [tensor(Op::TensorQuerySizeARM)];
    }
}
