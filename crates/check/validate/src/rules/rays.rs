//! Ray tracing, ray queries and hit objects, from a table of signatures.

use scoria_spirv::{Capability, Op, RayFlags, StorageClass};

use super::availability;
use crate::fault::{Check, OneOf};
use crate::index::Node;
use crate::stages::{self, Stages};
use crate::want::{BOOL, F32, I32, U32};

/// What a result or an operand must be.
#[derive(Clone, Copy)]
enum Is {
    Nothing,
    Bool,
    Int,
    Uint,
    IntPair,
    Float,
    FloatPair,
    Point,
    Transform,
    /// Arrays of this length.
    Points(u64),
    Floats(u64),
    Flags,
    /// Whether the candidate or the committed intersection is meant.
    Which,
    Scene,
    Query,
    HitObject,
    Payload,
    CallableData,
    Attributes,
}

use Is::*;

/// A signature in parts, since many share runs of operands: the result, and the operands in order.
type Signature = (Is, [&'static [Is]; 4]);

const RAY: &[Is] = &[Point, Float, Point, Float];
const TRACE: &[Is] = &[Scene, Flags, Int, Int, Int, Int];
const HIT_TRACE: &[Is] = &[HitObject, Scene, Flags, Int, Int, Int, Int];
const HIT: &[Is] = &[HitObject, Scene, Int, Int, Int, Uint];

fn signature(op: Op) -> Option<Signature> {
    let command = |operands: &'static [Is]| (Nothing, [operands, &[], &[], &[]]);
    let with_ray = |before: &'static [Is], after: &'static [Is]| (Nothing, [before, RAY, after, &[]]);
    Some(match op {
        Op::TraceRayKHR => with_ray(TRACE, &[Payload]),
        Op::TraceRayMotionNV => with_ray(TRACE, &[Float, Payload]),
        Op::ExecuteCallableKHR => command(&[Uint, CallableData]),
        Op::ReportIntersectionKHR => (Bool, [&[Float, Uint], &[], &[], &[]]),
        Op::IgnoreIntersectionKHR | Op::IgnoreIntersectionNV | Op::TerminateRayKHR | Op::TerminateRayNV => command(&[]),
        Op::RayQueryInitializeKHR => with_ray(&[Query, Scene, Flags, Int], &[]),
        Op::RayQueryTerminateKHR | Op::RayQueryConfirmIntersectionKHR => command(&[Query]),
        Op::RayQueryGenerateIntersectionKHR => command(&[Query, Float]),
        Op::HitObjectTraceRayNV | Op::HitObjectTraceRayEXT | Op::HitObjectTraceReorderExecuteEXT => {
            with_ray(HIT_TRACE, &[Payload, Int, Int])
        }
        Op::HitObjectTraceRayMotionNV | Op::HitObjectTraceRayMotionEXT | Op::HitObjectTraceMotionReorderExecuteEXT => {
            with_ray(HIT_TRACE, &[Float, Payload, Int, Int])
        }
        Op::HitObjectRecordHitNV => (Nothing, [HIT, &[Uint, Uint], RAY, &[Attributes]]),
        Op::HitObjectRecordHitMotionNV => (Nothing, [HIT, &[Uint, Uint], RAY, &[Float, Attributes]]),
        Op::HitObjectRecordHitWithIndexNV => (Nothing, [HIT, &[Uint], RAY, &[Attributes]]),
        Op::HitObjectRecordHitWithIndexMotionNV => (Nothing, [HIT, &[Uint], RAY, &[Float, Attributes]]),
        Op::HitObjectRecordMissNV | Op::HitObjectRecordMissMotionNV => with_ray(&[HitObject, Int], &[Float]),
        Op::HitObjectRecordMissEXT | Op::HitObjectRecordMissMotionEXT => with_ray(&[HitObject, Flags, Int], &[Float]),
        Op::HitObjectRecordFromQueryEXT => command(&[HitObject, Query, Int, Attributes, Int]),
        Op::HitObjectRecordEmptyNV | Op::HitObjectRecordEmptyEXT => command(&[HitObject]),
        Op::HitObjectExecuteShaderNV | Op::HitObjectExecuteShaderEXT | Op::HitObjectReorderExecuteShaderEXT => {
            command(&[HitObject, Payload, Int, Int])
        }
        Op::HitObjectGetAttributesNV | Op::HitObjectGetAttributesEXT => command(&[HitObject, Attributes]),
        Op::HitObjectSetShaderBindingTableRecordIndexEXT
        | Op::ReorderThreadWithHitObjectNV
        | Op::ReorderThreadWithHitObjectEXT => command(&[HitObject, Int, Int]),
        Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHintEXT => command(&[Int, Int]),
        _ => return getter(op),
    })
}

/// The many instructions that read a property are named after it, whatever they read it from.
fn getter(op: Op) -> Option<Signature> {
    let name = op.info()?.name();
    let (operands, name): (&[Is], _) = match name.strip_prefix("RayQuery") {
        Some(name) => (&[Query, Which], name),
        None => (&[HitObject], name.strip_prefix("HitObject")?),
    };
    let name = name.trim_start_matches("Get").trim_start_matches("Intersection");
    let result = match name.trim_end_matches("KHR").trim_end_matches("EXT").trim_end_matches("NV") {
        "Proceed"
        | "FrontFace"
        | "CandidateAABBOpaque"
        | "IsEmpty"
        | "IsHit"
        | "IsMiss"
        | "IsSphereHit"
        | "IsLSSHit" => Bool,
        "Type" | "RayFlags" | "HitKind" | "ClusterId" | "InstanceId" | "InstanceCustomIndex" => Int,
        "GeometryIndex"
        | "PrimitiveIndex"
        | "ShaderBindingTableRecordIndex"
        | "InstanceShaderBindingTableRecordOffset" => Int,
        "ShaderRecordBufferHandle" => IntPair,
        "T" | "RayTMin" | "RayTMax" | "CurrentTime" | "SphereRadius" | "LSSHitValue" => Float,
        "Barycentrics" => FloatPair,
        "WorldRayOrigin" | "WorldRayDirection" | "ObjectRayOrigin" | "ObjectRayDirection" | "SpherePosition" => Point,
        "ObjectToWorld" | "WorldToObject" => Transform,
        "TriangleVertexPositions" => Points(3),
        "LSSPositions" => Points(2),
        "LSSRadii" => Floats(2),
        _ => return None,
    };
    Some((result, [operands, &[], &[], &[]]))
}

fn allowed_stages(op: Op, first_operand: Option<&Is>) -> Stages {
    match (op, first_operand) {
        (Op::ReportIntersectionKHR, _) => stages::INTERSECTION,
        (Op::ExecuteCallableKHR, _) => stages::TRACING.or(stages::CALLABLE),
        (Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHintEXT, _) => stages::RAY_GENERATION,
        (Op::ReorderThreadWithHitObjectNV | Op::ReorderThreadWithHitObjectEXT, _) => stages::RAY_GENERATION,
        (_, None) => stages::ANY_HIT,
        (_, Some(Query)) => stages::ALL,
        _ => stages::TRACING,
    }
}

pub(super) fn check(inst: Node<'_>) -> Check {
    let Some((result, operands)) = signature(inst.op()) else { return Ok(()) };
    inst.only_in(allowed_stages(inst.op(), operands[0].first()), "", inst.op())?;
    fits(inst, inst.ty(), result)?;
    inst.args(0).zip(operands.into_iter().flatten()).try_for_each(|(operand, &is)| fits(inst, operand, is))
}

fn fits<'a>(inst: Node<'a>, operand: Node<'a>, is: Is) -> Check {
    let expect =
        |holds, wanted: &dyn std::fmt::Display| if holds { Ok(()) } else { Err(inst.mismatch(operand, wanted)) };
    let array = |length, element| {
        let holds = operand.is_array() && operand.length() == Some(length) && operand.element().is(element);
        expect(holds, &format_args!("an array of {length}, each {element}"))
    };
    let variable = |classes: [StorageClass; 2]| {
        let holds = operand.is_variable() && operand.storage_class().is_some_and(|class| classes.contains(&class));
        expect(holds, &format_args!("a variable in {}", OneOf(classes)))
    };
    match is {
        Nothing => Ok(()),
        Bool => inst.wants(operand, BOOL),
        Int => inst.wants(operand, I32),
        Uint => inst.wants(operand, U32),
        IntPair => inst.wants(operand, I32.vector_of(2)),
        Float => inst.wants(operand, F32),
        FloatPair => inst.wants(operand, F32.vector_of(2)),
        Point => inst.wants(operand, F32.vector_of(3)),
        Transform => expect(
            operand.is(F32.matrix()) && (operand.length(), operand.element().length()) == (Some(4), Some(3)),
            &"a matrix of four columns of three 32-bit floats",
        ),
        Points(length) => array(length, F32.vector_of(3)),
        Floats(length) => array(length, F32),
        Flags => flags(inst, operand),
        Which => inst.wants_constant(operand, I32),
        Scene => inst.wants_kind(operand, Op::TypeAccelerationStructureKHR),
        Query => expect(operand.pointee().op() == Op::TypeRayQueryKHR, &"a pointer to a ray query"),
        HitObject => expect(
            matches!(operand.pointee().op(), Op::TypeHitObjectNV | Op::TypeHitObjectEXT),
            &"a pointer to a hit object",
        ),
        Payload => variable([StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]),
        CallableData => variable([StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR]),
        Attributes => variable([StorageClass::HitObjectAttributeEXT, StorageClass::HitObjectAttributeNV]),
    }
}

fn flags<'a>(inst: Node<'a>, operand: Node<'a>) -> Check {
    inst.wants(operand, I32)?;
    let micromaps = RayFlags(operand.constant_u32().unwrap_or(0)) & RayFlags::ForceOpacityMicromap2StateKHR;
    let needed: &[_] = if micromaps.is_empty() { &[] } else { &[Capability::RayTracingOpacityMicromapKHR] };
    availability::capabilities(inst, needed, &micromaps)
}
