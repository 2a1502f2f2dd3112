//! Functions of ray pipelines, ray queries and hit objects.

use scoria_lower::Scalar::I32;
use scoria_spirv::Op;

use crate::builtins::signature::*;
use crate::language::Extension::*;
use crate::language::{Stages, with};

const PAYLOAD: Slot = INT.passed(Pass::Payload);
const CALLABLE: Slot = INT.passed(Pass::Callable);
const ATTRIBUTES: Slot = INT.passed(Pass::Attributes);
const COMMITTED: Slot = BOOL.passed(Pass::Flag);
const CALLING: Stages = Stages::TRACING.with(Stages::CALLABLE);

/// An instruction whose operands are these lists, one after another.
const fn joined(mut lists: &[&[Slot]], instruction: Op) -> Row {
    let (mut slots, mut count) = ([VOID; 16], 0);
    while let [list, rest @ ..] = lists {
        slots.split_at_mut(count).1.split_at_mut(list.len()).0.copy_from_slice(list);
        (count, lists) = (count + list.len(), rest);
    }
    op(VOID, slots.split_at(count).0, instruction)
}

/// Origin, least distance, direction, greatest distance.
const RAY: &[Slot] = &[VEC3, FLOAT, VEC3, FLOAT];

/// Between `before` and `after`: the structure, flags, mask, table offset and stride, miss index and ray.
const fn trace(before: &[Slot], after: &[Slot], instruction: Op) -> Row {
    joined(&[before, &[STRUCTURE, UINT, UINT, UINT, UINT, UINT], RAY, after], instruction)
}

/// Before `record` and the ray: the structure, instance, primitive, geometry and kind.
const fn record_hit(record: &[Slot], after: &[Slot], instruction: Op) -> Row {
    joined(&[&[HIT_NV, STRUCTURE, INT, INT, INT, UINT], record, RAY, after], instruction)
}

/// The source gives a hint before the payload, and the instruction takes it after.
const fn hinted(row: Row) -> Row {
    let Lowering::Instruction(ops) = row.lowering else { return row };
    row.lowered(Lowering::Special(Special::Hinted(ops.float)))
}

/// A question about a query's candidate or committed intersection.
const fn ask(result: Slot, instruction: Op) -> Row {
    op(result, &[QUERY, COMMITTED], instruction)
}

table! { Row:
    with(EXT_ray_tracing).only(Stages::TRACING) => { "traceRayEXT" => [trace(&[], &[PAYLOAD], Op::TraceRayKHR)]; }
    with(EXT_ray_tracing).only(CALLING) => { "executeCallableEXT" => [op(VOID, &[UINT, CALLABLE], Op::ExecuteCallableKHR)]; }
    with(EXT_ray_tracing).or(NV_ray_tracing).only(Stages::INTERSECTION) => {
        "reportIntersectionEXT" | "reportIntersectionNV" => [op(BOOL, &[FLOAT, UINT], Op::ReportIntersectionKHR)];
    }
    with(NV_ray_tracing).only(Stages::TRACING) => { "traceNV" => [trace(&[], &[constant(INT)], Op::TraceNV)]; }
    with(NV_ray_tracing).only(CALLING) => { "executeCallableNV" => [op(VOID, &[UINT, constant(INT)], Op::ExecuteCallableNV)]; }
    with(NV_ray_tracing).only(Stages::ANY_HIT) => {
        "ignoreIntersectionNV" => [op(VOID, &[], Op::IgnoreIntersectionNV)];
        "terminateRayNV" => [op(VOID, &[], Op::TerminateRayNV)];
    }
    with(NV_ray_tracing_motion_blur).only(Stages::TRACING) => {
        "traceRayMotionNV" => [trace(&[], &[FLOAT, PAYLOAD], Op::TraceRayMotionNV)];
    }
    with(EXT_ray_query) => {
        "rayQueryInitializeEXT" => [joined(&[&[QUERY, STRUCTURE, UINT, UINT], RAY], Op::RayQueryInitializeKHR)];
        "rayQueryProceedEXT" => [op(BOOL, &[QUERY], Op::RayQueryProceedKHR)];
        "rayQueryTerminateEXT" => [op(VOID, &[QUERY], Op::RayQueryTerminateKHR)];
        "rayQueryGenerateIntersectionEXT" => [op(VOID, &[QUERY, FLOAT], Op::RayQueryGenerateIntersectionKHR)];
        "rayQueryConfirmIntersectionEXT" => [op(VOID, &[QUERY], Op::RayQueryConfirmIntersectionKHR)];
        "rayQueryGetRayTMinEXT" => [op(FLOAT, &[QUERY], Op::RayQueryGetRayTMinKHR)];
        "rayQueryGetRayFlagsEXT" => [op(UINT, &[QUERY], Op::RayQueryGetRayFlagsKHR)];
        "rayQueryGetWorldRayOriginEXT" => [op(VEC3, &[QUERY], Op::RayQueryGetWorldRayOriginKHR)];
        "rayQueryGetWorldRayDirectionEXT" => [op(VEC3, &[QUERY], Op::RayQueryGetWorldRayDirectionKHR)];
        "rayQueryGetIntersectionCandidateAABBOpaqueEXT" => [op(BOOL, &[QUERY], Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR)];
        "rayQueryGetIntersectionTypeEXT" => [ask(UINT, Op::RayQueryGetIntersectionTypeKHR)];
        "rayQueryGetIntersectionTEXT" => [ask(FLOAT, Op::RayQueryGetIntersectionTKHR)];
        "rayQueryGetIntersectionInstanceCustomIndexEXT" => [ask(INT, Op::RayQueryGetIntersectionInstanceCustomIndexKHR)];
        "rayQueryGetIntersectionInstanceIdEXT" => [ask(INT, Op::RayQueryGetIntersectionInstanceIdKHR)];
        "rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT" => [
            ask(UINT, Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
        ];
        "rayQueryGetIntersectionGeometryIndexEXT" => [ask(INT, Op::RayQueryGetIntersectionGeometryIndexKHR)];
        "rayQueryGetIntersectionPrimitiveIndexEXT" => [ask(INT, Op::RayQueryGetIntersectionPrimitiveIndexKHR)];
        "rayQueryGetIntersectionBarycentricsEXT" => [ask(VEC2, Op::RayQueryGetIntersectionBarycentricsKHR)];
        "rayQueryGetIntersectionFrontFaceEXT" => [ask(BOOL, Op::RayQueryGetIntersectionFrontFaceKHR)];
        "rayQueryGetIntersectionObjectRayDirectionEXT" => [ask(VEC3, Op::RayQueryGetIntersectionObjectRayDirectionKHR)];
        "rayQueryGetIntersectionObjectRayOriginEXT" => [ask(VEC3, Op::RayQueryGetIntersectionObjectRayOriginKHR)];
        "rayQueryGetIntersectionObjectToWorldEXT" => [ask(MAT4X3, Op::RayQueryGetIntersectionObjectToWorldKHR)];
        "rayQueryGetIntersectionWorldToObjectEXT" => [ask(MAT4X3, Op::RayQueryGetIntersectionWorldToObjectKHR)];
    }
    with(EXT_ray_tracing_position_fetch) => {
        "rayQueryGetIntersectionTriangleVertexPositionsEXT" => [
            op(VOID, &[QUERY, COMMITTED, out(floats(3, 3))], Op::RayQueryGetIntersectionTriangleVertexPositionsKHR),
        ];
    }
    with(NV_cluster_acceleration_structure) => {
        "rayQueryGetIntersectionClusterIdNV" => [ask(INT, Op::RayQueryGetIntersectionClusterIdNV)];
        "hitObjectGetClusterIdNV" => [op(INT, &[HIT_NV], Op::HitObjectGetClusterIdNV)];
    }
    with(NV_linear_swept_spheres) => {
        "rayQueryIsSphereHitNV" => [ask(BOOL, Op::RayQueryIsSphereHitNV)];
        "rayQueryIsLSSHitNV" => [ask(BOOL, Op::RayQueryIsLSSHitNV)];
        "rayQueryGetIntersectionSpherePositionNV" => [ask(VEC3, Op::RayQueryGetIntersectionSpherePositionNV)];
        "rayQueryGetIntersectionSphereRadiusNV" => [ask(FLOAT, Op::RayQueryGetIntersectionSphereRadiusNV)];
        "rayQueryGetIntersectionLSSHitValueNV" => [ask(FLOAT, Op::RayQueryGetIntersectionLSSHitValueNV)];
        "rayQueryGetIntersectionLSSPositionsNV" => [
            op(VOID, &[QUERY, COMMITTED, out(floats(3, 2))], Op::RayQueryGetIntersectionLSSPositionsNV),
        ];
        "rayQueryGetIntersectionLSSRadiiNV" => [
            op(VOID, &[QUERY, COMMITTED, out(floats(1, 2))], Op::RayQueryGetIntersectionLSSRadiiNV),
        ];
        "hitObjectIsSphereHitNV" => [op(BOOL, &[HIT_NV], Op::HitObjectIsSphereHitNV)];
        "hitObjectIsLSSHitNV" => [op(BOOL, &[HIT_NV], Op::HitObjectIsLSSHitNV)];
        "hitObjectGetSpherePositionNV" => [op(VEC3, &[HIT_NV], Op::HitObjectGetSpherePositionNV)];
        "hitObjectGetSphereRadiusNV" => [op(FLOAT, &[HIT_NV], Op::HitObjectGetSphereRadiusNV)];
        "hitObjectGetLSSPositionsNV" => [op(VOID, &[HIT_NV, out(floats(3, 2))], Op::HitObjectGetLSSPositionsNV)];
        "hitObjectGetLSSRadiiNV" => [op(VOID, &[HIT_NV, out(floats(1, 2))], Op::HitObjectGetLSSRadiiNV)];
    }
    with(NV_displacement_micromap) => {
        "fetchMicroTriangleVertexPositionNV" => [
            op(VEC3, &[STRUCTURE, INT, INT, INT, fixed(I32, 2)], Op::FetchMicroTriangleVertexPositionNV),
        ];
        "fetchMicroTriangleVertexBarycentricNV" => [
            op(VEC2, &[STRUCTURE, INT, INT, INT, fixed(I32, 2)], Op::FetchMicroTriangleVertexBarycentricNV),
        ];
    }
    with(EXT_shader_invocation_reorder).only(Stages::TRACING) => {
        "hitObjectExecuteShaderEXT" => [op(VOID, &[HIT, PAYLOAD], Op::HitObjectExecuteShaderEXT)];
        "hitObjectGetAttributesEXT" => [op(VOID, &[HIT, ATTRIBUTES], Op::HitObjectGetAttributesEXT)];
        "hitObjectRecordEmptyEXT" => [op(VOID, &[HIT], Op::HitObjectRecordEmptyEXT)];
        "hitObjectIsEmptyEXT" => [op(BOOL, &[HIT], Op::HitObjectIsEmptyEXT)];
        "hitObjectIsHitEXT" => [op(BOOL, &[HIT], Op::HitObjectIsHitEXT)];
        "hitObjectIsMissEXT" => [op(BOOL, &[HIT], Op::HitObjectIsMissEXT)];
        "hitObjectGetRayTMinEXT" => [op(FLOAT, &[HIT], Op::HitObjectGetRayTMinEXT)];
        "hitObjectGetRayTMaxEXT" => [op(FLOAT, &[HIT], Op::HitObjectGetRayTMaxEXT)];
        "hitObjectGetCurrentTimeEXT" => [op(FLOAT, &[HIT], Op::HitObjectGetCurrentTimeEXT)];
        "hitObjectGetWorldRayOriginEXT" => [op(VEC3, &[HIT], Op::HitObjectGetWorldRayOriginEXT)];
        "hitObjectGetWorldRayDirectionEXT" => [op(VEC3, &[HIT], Op::HitObjectGetWorldRayDirectionEXT)];
        "hitObjectGetObjectRayOriginEXT" => [op(VEC3, &[HIT], Op::HitObjectGetObjectRayOriginEXT)];
        "hitObjectGetObjectRayDirectionEXT" => [op(VEC3, &[HIT], Op::HitObjectGetObjectRayDirectionEXT)];
        "hitObjectGetObjectToWorldEXT" => [op(MAT4X3, &[HIT], Op::HitObjectGetObjectToWorldEXT)];
        "hitObjectGetWorldToObjectEXT" => [op(MAT4X3, &[HIT], Op::HitObjectGetWorldToObjectEXT)];
        "hitObjectGetInstanceIdEXT" => [op(INT, &[HIT], Op::HitObjectGetInstanceIdEXT)];
        "hitObjectGetInstanceCustomIndexEXT" => [op(INT, &[HIT], Op::HitObjectGetInstanceCustomIndexEXT)];
        "hitObjectGetGeometryIndexEXT" => [op(INT, &[HIT], Op::HitObjectGetGeometryIndexEXT)];
        "hitObjectGetPrimitiveIndexEXT" => [op(INT, &[HIT], Op::HitObjectGetPrimitiveIndexEXT)];
        "hitObjectGetHitKindEXT" => [op(UINT, &[HIT], Op::HitObjectGetHitKindEXT)];
        "hitObjectGetShaderBindingTableRecordIndexEXT" => [op(UINT, &[HIT], Op::HitObjectGetShaderBindingTableRecordIndexEXT)];
        "hitObjectGetShaderRecordBufferHandleEXT" => [op(UVEC2, &[HIT], Op::HitObjectGetShaderRecordBufferHandleEXT)];
        "hitObjectTraceRayEXT" => [trace(&[HIT], &[PAYLOAD], Op::HitObjectTraceRayEXT)];
        "hitObjectTraceRayMotionEXT" => [trace(&[HIT], &[FLOAT, PAYLOAD], Op::HitObjectTraceRayMotionEXT)];
        "reorderThreadEXT" => [
            op(VOID, &[UINT, UINT], Op::ReorderThreadWithHintEXT),
            op(VOID, &[HIT], Op::ReorderThreadWithHitObjectEXT),
            op(VOID, &[HIT, UINT, UINT], Op::ReorderThreadWithHitObjectEXT),
        ];
        "hitObjectGetRayFlagsEXT" => [op(UINT, &[HIT], Op::HitObjectGetRayFlagsEXT)];
        "hitObjectGetIntersectionTriangleVertexPositionsEXT" => [
            op(VOID, &[HIT, out(floats(3, 3))], Op::HitObjectGetIntersectionTriangleVertexPositionsEXT),
        ];
        "hitObjectSetShaderBindingTableRecordIndexEXT" => [op(VOID, &[HIT, UINT], Op::HitObjectSetShaderBindingTableRecordIndexEXT)];
        "hitObjectRecordFromQueryEXT" => [
            op(VOID, &[HIT, QUERY, UINT, ATTRIBUTES], Op::HitObjectRecordFromQueryEXT),
            op(VOID, &[HIT, QUERY, UINT, ATTRIBUTES, UINT], Op::HitObjectRecordFromQueryEXT),
        ];
        "hitObjectRecordMissEXT" => [joined(&[&[HIT, UINT, UINT], RAY], Op::HitObjectRecordMissEXT)];
        "hitObjectRecordMissMotionEXT" => [joined(&[&[HIT, UINT, UINT], RAY, &[FLOAT]], Op::HitObjectRecordMissMotionEXT)];
        "hitObjectReorderExecuteEXT" => [
            op(VOID, &[HIT, PAYLOAD], Op::HitObjectReorderExecuteShaderEXT),
            hinted(op(VOID, &[HIT, UINT, UINT, PAYLOAD], Op::HitObjectReorderExecuteShaderEXT)),
        ];
        "hitObjectTraceReorderExecuteEXT" => [
            trace(&[HIT], &[PAYLOAD], Op::HitObjectTraceReorderExecuteEXT),
            hinted(trace(&[HIT], &[UINT, UINT, PAYLOAD], Op::HitObjectTraceReorderExecuteEXT)),
        ];
        "hitObjectTraceMotionReorderExecuteEXT" => [
            trace(&[HIT], &[FLOAT, PAYLOAD], Op::HitObjectTraceMotionReorderExecuteEXT),
            hinted(trace(&[HIT], &[FLOAT, UINT, UINT, PAYLOAD], Op::HitObjectTraceMotionReorderExecuteEXT)),
        ];
    }
    with(NV_shader_invocation_reorder).only(Stages::TRACING) => {
        "hitObjectExecuteShaderNV" => [op(VOID, &[HIT_NV, PAYLOAD], Op::HitObjectExecuteShaderNV)];
        "hitObjectGetAttributesNV" => [op(VOID, &[HIT_NV, ATTRIBUTES], Op::HitObjectGetAttributesNV)];
        "hitObjectRecordEmptyNV" => [op(VOID, &[HIT_NV], Op::HitObjectRecordEmptyNV)];
        "hitObjectIsEmptyNV" => [op(BOOL, &[HIT_NV], Op::HitObjectIsEmptyNV)];
        "hitObjectIsHitNV" => [op(BOOL, &[HIT_NV], Op::HitObjectIsHitNV)];
        "hitObjectIsMissNV" => [op(BOOL, &[HIT_NV], Op::HitObjectIsMissNV)];
        "hitObjectGetRayTMinNV" => [op(FLOAT, &[HIT_NV], Op::HitObjectGetRayTMinNV)];
        "hitObjectGetRayTMaxNV" => [op(FLOAT, &[HIT_NV], Op::HitObjectGetRayTMaxNV)];
        "hitObjectGetCurrentTimeNV" => [op(FLOAT, &[HIT_NV], Op::HitObjectGetCurrentTimeNV)];
        "hitObjectGetWorldRayOriginNV" => [op(VEC3, &[HIT_NV], Op::HitObjectGetWorldRayOriginNV)];
        "hitObjectGetWorldRayDirectionNV" => [op(VEC3, &[HIT_NV], Op::HitObjectGetWorldRayDirectionNV)];
        "hitObjectGetObjectRayOriginNV" => [op(VEC3, &[HIT_NV], Op::HitObjectGetObjectRayOriginNV)];
        "hitObjectGetObjectRayDirectionNV" => [op(VEC3, &[HIT_NV], Op::HitObjectGetObjectRayDirectionNV)];
        "hitObjectGetObjectToWorldNV" => [op(MAT4X3, &[HIT_NV], Op::HitObjectGetObjectToWorldNV)];
        "hitObjectGetWorldToObjectNV" => [op(MAT4X3, &[HIT_NV], Op::HitObjectGetWorldToObjectNV)];
        "hitObjectGetInstanceIdNV" => [op(INT, &[HIT_NV], Op::HitObjectGetInstanceIdNV)];
        "hitObjectGetInstanceCustomIndexNV" => [op(INT, &[HIT_NV], Op::HitObjectGetInstanceCustomIndexNV)];
        "hitObjectGetGeometryIndexNV" => [op(INT, &[HIT_NV], Op::HitObjectGetGeometryIndexNV)];
        "hitObjectGetPrimitiveIndexNV" => [op(INT, &[HIT_NV], Op::HitObjectGetPrimitiveIndexNV)];
        "hitObjectGetHitKindNV" => [op(UINT, &[HIT_NV], Op::HitObjectGetHitKindNV)];
        "hitObjectGetShaderBindingTableRecordIndexNV" => [op(UINT, &[HIT_NV], Op::HitObjectGetShaderBindingTableRecordIndexNV)];
        "hitObjectGetShaderRecordBufferHandleNV" => [op(UVEC2, &[HIT_NV], Op::HitObjectGetShaderRecordBufferHandleNV)];
        "hitObjectTraceRayNV" => [trace(&[HIT_NV], &[PAYLOAD], Op::HitObjectTraceRayNV)];
        "hitObjectTraceRayMotionNV" => [trace(&[HIT_NV], &[FLOAT, PAYLOAD], Op::HitObjectTraceRayMotionNV)];
        "reorderThreadNV" => [
            op(VOID, &[UINT, UINT], Op::ReorderThreadWithHintNV),
            op(VOID, &[HIT_NV], Op::ReorderThreadWithHitObjectNV),
            op(VOID, &[HIT_NV, UINT, UINT], Op::ReorderThreadWithHitObjectNV),
        ];
        "hitObjectRecordMissNV" => [joined(&[&[HIT_NV, UINT], RAY], Op::HitObjectRecordMissNV)];
        "hitObjectRecordMissMotionNV" => [joined(&[&[HIT_NV, UINT], RAY, &[FLOAT]], Op::HitObjectRecordMissMotionNV)];
        "hitObjectRecordHitNV" => [record_hit(&[UINT, UINT], &[ATTRIBUTES], Op::HitObjectRecordHitNV)];
        "hitObjectRecordHitMotionNV" => [record_hit(&[UINT, UINT], &[FLOAT, ATTRIBUTES], Op::HitObjectRecordHitMotionNV)];
        "hitObjectRecordHitWithIndexNV" => [record_hit(&[UINT], &[ATTRIBUTES], Op::HitObjectRecordHitWithIndexNV)];
        "hitObjectRecordHitWithIndexMotionNV" => [record_hit(&[UINT], &[FLOAT, ATTRIBUTES], Op::HitObjectRecordHitWithIndexMotionNV)];
    }
}
