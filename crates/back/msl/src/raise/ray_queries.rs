//! Turns the instructions of ray queries into methods of Metal's `intersection_query`.

use scoria_ir::{Builder, Effect, Module, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::Op;
use scoria_text::Result;

use super::support::{arguments, lower};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::{Intrinsics, spelled_type};

/// The method, where `*` stands for `candidate` or `committed`.
fn method(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::RayQueryInitializeKHR => ".reset",
        Op::RayQueryProceedKHR => ".next",
        Op::RayQueryTerminateKHR => ".abort",
        Op::RayQueryConfirmIntersectionKHR => ".commit_triangle_intersection",
        Op::RayQueryGenerateIntersectionKHR => ".commit_bounding_box_intersection",
        Op::RayQueryGetRayTMinKHR => ".get_ray_min_distance",
        Op::RayQueryGetWorldRayOriginKHR => ".get_world_space_ray_origin",
        Op::RayQueryGetWorldRayDirectionKHR => ".get_world_space_ray_direction",
        Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR => ".is_candidate_non_opaque_bounding_box",
        Op::RayQueryGetIntersectionTypeKHR => ".get_*_intersection_type",
        Op::RayQueryGetIntersectionTKHR => ".get_*_distance",
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR => ".get_*_user_instance_id",
        Op::RayQueryGetIntersectionInstanceIdKHR => ".get_*_instance_id",
        Op::RayQueryGetIntersectionGeometryIndexKHR => ".get_*_geometry_id",
        Op::RayQueryGetIntersectionPrimitiveIndexKHR => ".get_*_primitive_id",
        Op::RayQueryGetIntersectionBarycentricsKHR => ".get_*_triangle_barycentric_coord",
        Op::RayQueryGetIntersectionFrontFaceKHR => ".is_*_triangle_front_facing",
        Op::RayQueryGetIntersectionObjectRayOriginKHR => ".get_*_ray_origin",
        Op::RayQueryGetIntersectionObjectRayDirectionKHR => ".get_*_ray_direction",
        Op::RayQueryGetIntersectionObjectToWorldKHR => ".get_*_object_to_world_transform",
        Op::RayQueryGetIntersectionWorldToObjectKHR => ".get_*_world_to_object_transform",
        _ => return None,
    })
}

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    lower(
        module,
        |module, inst| method(module[inst].op).is_some(),
        |builder, inst| {
            context.options.require(Feature::RayQuery)?;
            let (op, ty, effect) = (builder[inst].op, builder[inst].ty, builder.effect(inst));
            let name = method(op).unwrap_or_default();
            Ok(Rewrite::Replace(match (op, &arguments(builder, inst)[..]) {
                (Op::RayQueryInitializeKHR, &[query, scene, flags, mask, origin, near, direction, far]) => {
                    let ray = builder.option("raytracing::ray", &[origin, direction, near, far]);
                    let parameters = builder.option("spvIntersectionParams", &[flags]);
                    // Vulkan takes only the low byte of the mask.
                    let mask = (Formula::new(builder).term(mask) & 0xff).value();
                    builder.intrinsic(name, effect, ty, &[query, ray, scene, mask, parameters])
                }
                (Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, args) => {
                    let is_not_opaque = builder.intrinsic(name, effect, ty, args);
                    builder.op(Op::LogicalNot, ty, &[is_not_opaque])
                }
                (_, &[query, which]) if name.contains('*') => get(builder, inst, name, query, which),
                (_, args) => builder.intrinsic(name, effect, ty, args),
            }))
        },
    )
}

fn get(builder: &mut Builder, inst: Value, pattern: &str, query: Value, which: Value) -> Value {
    let (op, ty, is_committed) = (builder[inst].op, builder[inst].ty, builder.as_bool(which) == Some(true));
    let name = pattern.replace(
        '*',
        match op {
            _ if is_committed => "committed",
            Op::RayQueryGetIntersectionTKHR => "candidate_triangle",
            _ => "candidate",
        },
    );
    let is_type = op == Op::RayQueryGetIntersectionTypeKHR;
    let own_type = match ty {
        _ if is_type => spelled_type(builder, "raytracing::intersection_type"),
        Type::I32 => Type::U32,
        _ => ty,
    };
    let found = builder.intrinsic(&name, Effect::Reads, own_type, &[query]);
    let found = builder.cast(ty, found);
    // Metal counts from "none", which SPIR-V does only for the committed intersection.
    if is_type && !is_committed { (Formula::new(builder).term(found) - 1).value() } else { found }
}
