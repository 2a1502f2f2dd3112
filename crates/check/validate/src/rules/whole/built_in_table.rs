//! Vulkan's built-in variables: the type of each, and the stages that read and write it.

use std::fmt;

use scoria_spirv::BuiltIn;

use crate::index::Node;
use crate::stages::{self, *};
use crate::want::{BOOL, F32, I32, INT, Want};

#[derive(Clone, Copy)]
pub(super) enum Type {
    Plain(Want),
    /// An array of any length, or of this one.
    Array(Want, Option<u64>),
    Transform,
    Any,
}

impl Type {
    pub(super) fn matches(self, ty: Node<'_>) -> bool {
        match self {
            Self::Plain(want) => ty.is(want),
            Self::Array(element, length) => {
                ty.is_array() && ty.element().is(element) && length.is_none_or(|length| ty.length() == Some(length))
            }
            Self::Transform => ty.is(F32.matrix()) && (ty.length(), ty.element().length()) == (Some(4), Some(3)),
            Self::Any => true,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(want) => want.fmt(f),
            Self::Array(element, None) => write!(f, "an array whose elements are each {element}"),
            Self::Array(element, Some(length)) => write!(f, "an array of {length}, each {element}"),
            Self::Transform => f.write_str("a matrix of four columns of three 32-bit floats"),
            Self::Any => f.write_str("any type"),
        }
    }
}

/// The numbers of one built-in variable's VUIDs.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub stage: u16,
    /// For being an input, an output or neither where it must not be.
    pub as_input: u16,
    pub as_output: u16,
    pub as_other: u16,
    pub ty: u16,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub ty: Type,
    pub readers: Stages,
    pub writers: Stages,
    pub rules: Rules,
}

/// Most have three rules in a row, from `first`: the stages, the storage class and the type. One
/// that every stage has lacks the first.
const fn row(ty: Type, readers: Stages, writers: Stages, first: u16) -> Row {
    let class = if stages::ALL.within(readers) { first } else { first + 1 };
    Row {
        ty,
        readers,
        writers,
        rules: Rules { stage: first, as_input: class, as_output: class, as_other: class, ty: class + 1 },
    }
}

const fn input(want: Want, readers: Stages, first: u16) -> Row {
    row(Type::Plain(want), readers, NONE, first)
}

const fn irregular(
    ty: Type,
    readers: Stages,
    writers: Stages,
    [stage, as_input, as_output, as_other, ty_rule]: [u16; 5],
) -> Row {
    Row { ty, readers, writers, rules: Rules { stage, as_input, as_output, as_other, ty: ty_rule } }
}

/// The stages that take whole vertices in, and those that put them out.
const VERTEX_READERS: Stages = TESSELLATION.or(GEOMETRY);
const VERTEX_WRITERS: Stages = VERTEX_READERS.or(VERTEX).or(MESH);
const LAYER_WRITERS: Stages = VERTEX_WRITERS.without(CONTROL);
const HIT: Stages = ANY_HIT.or(CLOSEST_HIT);
const HIT_OR_MISS: Stages = HIT_GROUP.or(MISS);

pub(super) fn find(built_in: BuiltIn) -> Option<Row> {
    use BuiltIn as B;
    use Type::{Array, Plain, Transform};
    const POINT: Want = F32.vector_of(3);
    const TRIPLE: Want = I32.vector_of(3);
    const MASK: Want = I32.vector_of(4);
    Some(match built_in {
        B::Position => {
            irregular(Plain(F32.vector_of(4)), VERTEX_READERS, VERTEX_WRITERS, [4318, 4319, 4320, 4320, 4321])
        }
        B::PointSize => irregular(Plain(F32), VERTEX_READERS, VERTEX_WRITERS, [4314, 4315, 4316, 4316, 4317]),
        B::ClipDistance => {
            irregular(Array(F32, None), VERTEX_READERS.or(FRAGMENT), VERTEX_WRITERS, [4187, 4188, 4189, 4190, 4191])
        }
        B::CullDistance => {
            irregular(Array(F32, None), VERTEX_READERS.or(FRAGMENT), VERTEX_WRITERS, [4196, 4197, 4198, 4199, 4200])
        }
        B::PrimitiveId => irregular(
            Plain(I32),
            VERTEX_READERS.or(FRAGMENT).or(HIT_GROUP),
            GEOMETRY.or(MESH),
            [4330, 4336, 4334, 4334, 4337],
        ),
        B::Layer => irregular(Plain(I32), FRAGMENT, LAYER_WRITERS, [4272, 4274, 4275, 4274, 4276]),
        B::ViewportIndex => irregular(Plain(I32), FRAGMENT, LAYER_WRITERS, [4404, 4406, 4407, 4406, 4408]),
        B::TessLevelOuter => irregular(Array(F32, Some(4)), EVALUATION, CONTROL, [4390, 4391, 4392, 4391, 4393]),
        B::TessLevelInner => irregular(Array(F32, Some(2)), EVALUATION, CONTROL, [4394, 4395, 4396, 4395, 4397]),
        B::PrimitiveShadingRateKHR => row(Plain(I32), NONE, VERTEX.or(GEOMETRY).or(MESH), 4484),

        B::VertexIndex => input(I32, VERTEX, 4398),
        B::InstanceIndex => input(I32, VERTEX, 4263),
        B::BaseVertex => input(I32, VERTEX, 4184),
        B::BaseInstance => input(I32, VERTEX, 4181),
        B::DrawIndex => input(I32, VERTEX.or(MESH).or(TASK), 4207),
        B::InvocationId => input(I32, CONTROL.or(GEOMETRY), 4257),
        B::PatchVertices => input(I32, TESSELLATION, 4308),
        B::TessCoord => input(POINT, EVALUATION, 4387),
        B::ViewIndex => input(I32, ALL.without(COMPUTE), 4401),
        B::DeviceIndex => input(I32, ALL, 4205),

        B::FragCoord => input(F32.vector_of(4), FRAGMENT, 4210),
        B::PointCoord => input(F32.vector_of(2), FRAGMENT, 4311),
        B::FrontFacing => input(BOOL, FRAGMENT, 4229),
        B::HelperInvocation => input(BOOL, FRAGMENT, 4239),
        B::FullyCoveredEXT => input(BOOL, FRAGMENT, 4232),
        B::SampleId => input(I32, FRAGMENT, 4354),
        B::SamplePosition => input(F32.vector_of(2), FRAGMENT, 4360),
        B::SampleMask => row(Array(I32, None), FRAGMENT, FRAGMENT, 4357),
        B::FragDepth => row(Plain(F32), NONE, FRAGMENT, 4213),
        B::FragStencilRefEXT => row(Plain(INT), NONE, FRAGMENT, 4223),
        B::FragSizeEXT => input(I32.vector_of(2), FRAGMENT, 4220),
        B::FragInvocationCountEXT => input(I32, FRAGMENT, 4217),
        B::ShadingRateKHR => input(I32, FRAGMENT, 4490),
        B::BaryCoordKHR => input(POINT, FRAGMENT, 4154),
        B::BaryCoordNoPerspKHR => input(POINT, FRAGMENT, 4160),

        B::NumWorkgroups => input(TRIPLE, WORKGROUPS, 4296),
        B::WorkgroupSize => input(TRIPLE, WORKGROUPS, 4425),
        B::WorkgroupId => input(TRIPLE, WORKGROUPS, 4422),
        B::LocalInvocationId => input(TRIPLE, WORKGROUPS, 4281),
        B::GlobalInvocationId => input(TRIPLE, WORKGROUPS, 4236),
        B::LocalInvocationIndex => input(I32, WORKGROUPS, 4284),
        B::NumSubgroups => input(I32, WORKGROUPS, 4293),
        B::SubgroupId => input(I32, WORKGROUPS, 4367),
        B::SubgroupSize => input(I32, ALL, 4382),
        B::SubgroupLocalInvocationId => input(I32, ALL, 4380),
        B::SubgroupEqMask => input(MASK, ALL, 4370),
        B::SubgroupGeMask => input(MASK, ALL, 4372),
        B::SubgroupGtMask => input(MASK, ALL, 4374),
        B::SubgroupLeMask => input(MASK, ALL, 4376),
        B::SubgroupLtMask => input(MASK, ALL, 4378),

        B::CullPrimitiveEXT => row(Plain(BOOL), NONE, MESH_EXT, 7034),
        B::PrimitivePointIndicesEXT => irregular(Array(I32, None), NONE, MESH_EXT, [7041, 7043, 7043, 7043, 7044]),
        B::PrimitiveLineIndicesEXT => {
            irregular(Array(I32.vector_of(2), None), NONE, MESH_EXT, [7047, 7049, 7049, 7049, 7050])
        }
        B::PrimitiveTriangleIndicesEXT => {
            irregular(Array(TRIPLE, None), NONE, MESH_EXT, [7053, 7055, 7055, 7055, 7056])
        }

        B::LaunchIdKHR => input(TRIPLE, RAY, 4266),
        B::LaunchSizeKHR => input(TRIPLE, RAY, 4269),
        B::WorldRayOriginKHR => input(POINT, HIT_OR_MISS, 4431),
        B::WorldRayDirectionKHR => input(POINT, HIT_OR_MISS, 4428),
        B::RayTminKHR => input(F32, HIT_OR_MISS, 4351),
        B::RayTmaxKHR => input(F32, HIT_OR_MISS, 4348),
        B::IncomingRayFlagsKHR => input(I32, HIT_OR_MISS, 4248),
        B::CullMaskKHR => input(I32, HIT_OR_MISS, 6735),
        B::CurrentRayTimeNV => input(F32, HIT_OR_MISS, 4942),
        B::ObjectRayOriginKHR => input(POINT, HIT_GROUP, 4302),
        B::ObjectRayDirectionKHR => input(POINT, HIT_GROUP, 4299),
        B::ObjectToWorldKHR => row(Transform, HIT_GROUP, NONE, 4305),
        B::WorldToObjectKHR => row(Transform, HIT_GROUP, NONE, 4434),
        B::InstanceId => input(I32, HIT_GROUP, 4254),
        B::InstanceCustomIndexKHR => input(I32, HIT_GROUP, 4251),
        B::RayGeometryIndexKHR => input(I32, HIT_GROUP, 4345),
        B::HitKindKHR => input(I32, HIT, 4242),
        B::HitTNV => input(F32, HIT, 4245),
        B::HitTriangleVertexPositionsKHR => row(Array(POINT, Some(3)), HIT, NONE, 8747),

        B::SMCountNV => input(I32, ALL, 4363),
        B::SMIDNV => input(I32, ALL, 4365),
        B::WarpsPerSMNV => input(I32, ALL, 4418),
        B::WarpIDNV => input(I32, ALL, 4420),
        B::CoreCountARM => input(I32, ALL, 7595),
        B::CoreMaxIDARM => input(I32, ALL, 7597),
        B::CoreIDARM => input(I32, ALL, 7599),
        B::WarpMaxIDARM => input(I32, ALL, 7601),
        B::WarpIDARM => input(I32, ALL, 7603),
        B::SamplerHeapEXT => row(Type::Any, ALL, NONE, 11239),
        B::ResourceHeapEXT => row(Type::Any, ALL, NONE, 11241),
        _ => return None,
    })
}

/// For what a mesh shader writes for each primitive, the VUIDs about: `PerPrimitiveEXT`, the type,
/// the length of an array, and the length of an array of blocks.
pub(super) fn per_primitive_rules(built_in: BuiltIn) -> Option<[u16; 4]> {
    Some(match built_in {
        BuiltIn::CullPrimitiveEXT => [7038, 7036, 10589, 10590],
        BuiltIn::Layer => [7039, 10592, 10593, 10594],
        BuiltIn::PrimitiveId => [7040, 10595, 10596, 10597],
        BuiltIn::PrimitiveShadingRateKHR => [7059, 10598, 10599, 10600],
        BuiltIn::ViewportIndex => [7060, 10601, 10602, 10603],
        _ => return None,
    })
}
