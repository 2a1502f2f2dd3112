//! Built-in inputs and outputs.

use scoria_ir::TypeKind;
use scoria_spirv::{BuiltIn as B, Decoration, ExecutionMode, ExecutionModel};
use scoria_text::{Language, Result};

use crate::entry::Entry;
use crate::memory::Place;
use crate::printer::Printer;
use crate::stage_io::Port;
use crate::unsupported;

/// An input's attribute and type, and the first version of MSL that has it.
fn input_attribute(built_in: B) -> Option<(&'static str, &'static str, (u8, u8))> {
    const ALWAYS: (u8, u8) = (1, 0);
    Some(match built_in {
        B::VertexIndex | B::VertexId => ("vertex_id", "uint", ALWAYS),
        B::InstanceIndex | B::InstanceId => ("instance_id", "uint", ALWAYS),
        B::BaseVertex => ("base_vertex", "uint", (1, 1)),
        B::BaseInstance => ("base_instance", "uint", (1, 1)),
        B::FragCoord => ("position", "float4", ALWAYS),
        B::FrontFacing => ("front_facing", "bool", ALWAYS),
        B::PointCoord => ("point_coord", "float2", ALWAYS),
        B::SampleId => ("sample_id", "uint", ALWAYS),
        B::SampleMask => ("sample_mask", "uint", ALWAYS),
        B::Layer => ("render_target_array_index", "uint", (2, 0)),
        B::ViewportIndex => ("viewport_array_index", "uint", (2, 0)),
        B::PrimitiveId => ("primitive_id", "uint", (2, 2)),
        B::BaryCoordKHR => ("barycentric_coord, center_perspective", "float3", (2, 2)),
        B::BaryCoordNoPerspKHR => ("barycentric_coord, center_no_perspective", "float3", (2, 2)),
        B::GlobalInvocationId => ("thread_position_in_grid", "uint3", ALWAYS),
        B::LocalInvocationId => ("thread_position_in_threadgroup", "uint3", ALWAYS),
        B::LocalInvocationIndex => ("thread_index_in_threadgroup", "uint", ALWAYS),
        B::WorkgroupId => ("threadgroup_position_in_grid", "uint3", ALWAYS),
        B::NumWorkgroups => ("threadgroups_per_grid", "uint3", ALWAYS),
        B::WorkgroupSize => ("threads_per_threadgroup", "uint3", ALWAYS),
        B::SubgroupSize => ("threads_per_simdgroup", "uint", (2, 0)),
        B::SubgroupLocalInvocationId => ("thread_index_in_simdgroup", "uint", (2, 0)),
        B::SubgroupId => ("simdgroup_index_in_threadgroup", "uint", (2, 0)),
        B::NumSubgroups => ("simdgroups_per_threadgroup", "uint", (2, 0)),
        _ => return None,
    })
}

impl Printer<'_> {
    /// The name of the entry function's argument with this attribute, which is added if need be.
    pub(crate) fn built_in_argument(attribute: &str, ty: &str, entry: &mut Entry) -> String {
        let name = format!("spv_{}", attribute.replace(", ", "_"));
        let argument = format!("{ty} {name} [[{attribute}]]");
        if !entry.arguments.contains(&argument) {
            entry.arguments.push(argument);
        }
        name
    }

    fn input(&self, built_in: B, entry: &mut Entry) -> Result<String> {
        let mut lanes_below = |of: B, extra: &str| Ok(format!("spvLanesBelow({}{extra})", self.input(of, entry)?));
        let lane = B::SubgroupLocalInvocationId;
        Ok(match built_in {
            B::SubgroupLtMask => lanes_below(lane, "")?,
            B::SubgroupLeMask => lanes_below(lane, " + 1u")?,
            B::SubgroupEqMask => format!("{} ^ {}", lanes_below(lane, "")?, lanes_below(lane, " + 1u")?),
            B::SubgroupGeMask => format!("{} ^ {}", lanes_below(lane, "")?, lanes_below(B::SubgroupSize, "")?),
            B::SubgroupGtMask => format!("{} ^ {}", lanes_below(lane, " + 1u")?, lanes_below(B::SubgroupSize, "")?),
            B::SamplePosition => format!("get_sample_position({})", self.input(B::SampleId, entry)?),
            B::HelperInvocation => self
                .require_version(2, 3, "the built-in HelperInvocation")
                .map(|()| "simd_is_helper_thread()".into())?,
            // Metal has one device in a group, and no views unless they are emulated.
            B::DeviceIndex => "0".into(),
            _ => {
                let lacks = || unsupported(format_args!("the built-in {built_in} in this stage"));
                let (attribute, ty, (major, minor)) = input_attribute(built_in).ok_or_else(lacks)?;
                if attribute.contains("simdgroup") && self.model() == ExecutionModel::Vertex {
                    return Err(lacks());
                }
                self.require_version(major, minor, &format!("the built-in {built_in}"))?;
                Self::built_in_argument(attribute, ty, entry)
            }
        })
    }

    pub(crate) fn built_in(&mut self, built_in: B, place: &Place, port: &Port<'_>, entry: &mut Entry) -> Result<()> {
        if matches!(built_in, B::ClipDistance | B::CullDistance) {
            return self.distances(built_in, place, port.is_output, entry);
        }
        // Only the sample mask is an array, and Metal has one word of it.
        let is_array = matches!(self.module[place.ty], TypeKind::Array { .. });
        let place = &if is_array { self.part(place, &crate::memory::Index::Constant(0))? } else { place.clone() };
        if !port.is_output {
            let value = self.input(built_in, entry)?;
            entry.prologue.push(format!("{} = {}({value})", place.expr, self.type_name(place.ty)?));
            return Ok(());
        }
        let (attribute, ty) = match built_in {
            B::Position if port.has(Decoration::Invariant) && self.options.version >= (2, 1) => {
                ("position, invariant", "float4")
            }
            B::Position => ("position", "float4"),
            B::PointSize => ("point_size", "float"),
            B::Layer => ("render_target_array_index", "uint"),
            B::ViewportIndex => ("viewport_array_index", "uint"),
            B::SampleMask => ("sample_mask", "uint"),
            B::FragStencilRefEXT => {
                self.require_version(2, 1, "writing the stencil reference").map(|()| ("stencil", "uint"))?
            }
            // With early tests, Vulkan ignores the depth that is written, and Metal forbids it.
            B::FragDepth if self.has_mode(ExecutionMode::EarlyFragmentTests) => return Ok(()),
            B::FragDepth if self.has_mode(ExecutionMode::DepthGreater) => ("depth(greater)", "float"),
            B::FragDepth if self.has_mode(ExecutionMode::DepthLess) => ("depth(less)", "float"),
            B::FragDepth => ("depth(any)", "float"),
            _ => return Err(unsupported(format_args!("the built-in output {built_in}"))),
        };
        entry.output_fields.push(format!("{ty} spv{built_in} [[{attribute}]]"));
        entry.epilogue.push(format!("out.spv{built_in} = {}", place.expr));
        Ok(())
    }

    /// Distances also travel as user values, since a fragment function can read no others. Metal does not cull by them.
    fn distances(&mut self, built_in: B, place: &Place, is_output: bool, entry: &mut Entry) -> Result<()> {
        let (parts, kind) = (self.parts(place)?, if built_in == B::ClipDistance { "clip" } else { "cull" });
        if is_output && built_in == B::ClipDistance {
            entry.output_fields.push(format!("float spvClipDistance [[clip_distance]] [{}]", parts.len()));
            entry.epilogue.extend(
                parts.iter().enumerate().map(|(index, part)| format!("out.spvClipDistance[{index}] = {}", part.expr)),
            );
        }
        for (index, part) in parts.iter().enumerate() {
            self.field(part, &format!("{kind}{index}"), &format!("user({kind}{index})"), is_output, entry)?;
        }
        Ok(())
    }
}
