//! Built-in inputs: arguments of the entry function, or values that it works out from those.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Decor, Effect, Module, Type, TypeKind, Value};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, GlslStd450, Op, StorageClass};
use scoria_text::Result;

use super::{Leaf, built_in_leaves};
use crate::context::{Context, Field, has_mode};
use crate::features::Feature;
use crate::intrinsic::Intrinsics;
use crate::raise::resources::Auxiliary;
use crate::raise::support::{at_start, load_at, lower, named_variable, swizzle};
use crate::unsupported;

const VERTEX: ExecutionModel = ExecutionModel::Vertex;
const FRAGMENT: ExecutionModel = ExecutionModel::Fragment;
const COMPUTE: ExecutionModel = ExecutionModel::GLCompute;

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    ask_for_helpers(module, context)?;
    let mut built_ins = built_in_leaves(module, context, StorageClass::Input)?;
    built_ins.retain(|leaf| leaf.built_in().is_some_and(|which| which != BuiltIn::HelperInvocation));
    let is_per_sample = is_per_sample(module);
    at_start(module, |builder| {
        let (mut inputs, mut computed) = (Inputs { builder, context, is_per_sample }, Vec::new());
        for leaf in built_ins {
            if !inputs.stand_for_argument(&leaf)? {
                computed.push(leaf);
            }
        }
        if is_per_sample {
            inputs.argument(BuiltIn::SampleId)?;
        }
        computed.iter().try_for_each(|leaf| inputs.fill(leaf))
    })
}

/// An invocation can become a helper at any time, so each read asks anew.
fn ask_for_helpers(module: &mut Module, context: &Context<'_>) -> Result<()> {
    let helper = Decor::with(Decoration::BuiltIn, BuiltIn::HelperInvocation.0);
    let reads_it = |module: &Module, inst: Value| {
        module[inst].op == Op::Load
            && module.arg(inst, 0).is_some_and(|from| module.decorations(from).contains(&helper))
    };
    if context.stage != ExecutionModel::Fragment {
        return Ok(());
    }
    lower(module, reads_it, |builder, _| Ok(Rewrite::Replace(builder.op(Op::IsHelperInvocationEXT, Type::BOOL, &[]))))
}

/// Declaring one of these is enough to make a Vulkan shader run for each sample.
fn is_per_sample(module: &Module) -> bool {
    let asks = |decor: &Decor| match decor.kind {
        Decoration::BuiltIn => {
            matches!(decor.literal().map(BuiltIn), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
        }
        kind => kind == Decoration::Sample,
    };
    let entry = &module.entry_points[0];
    entry.model == ExecutionModel::Fragment
        && entry.interface.iter().flat_map(|&variable| module.decorations(variable)).any(asks)
}

struct Inputs<'a, 'c> {
    builder: &'a mut Builder,
    context: &'a mut Context<'c>,
    is_per_sample: bool,
}

impl Inputs<'_, '_> {
    /// The attribute and the type of the argument that Metal has for a built-in.
    fn attribute(&mut self, which: BuiltIn) -> Result<Option<(&'static str, Type)>> {
        let (options, is_quad) = (self.context.options, self.context.options.quad_subgroups);
        let group = Some(match self.context.stage {
            FRAGMENT => Feature::SimdGroupInFragment,
            _ if is_quad => Feature::QuadShuffle,
            _ => Feature::SimdGroup,
        });
        let (attribute, scalar, lanes, feature) = match (self.context.stage, which) {
            (VERTEX, BuiltIn::VertexIndex | BuiltIn::VertexId) => ("vertex_id", Scalar::U32, 1, None),
            (VERTEX, BuiltIn::InstanceIndex | BuiltIn::InstanceId) => ("instance_id", Scalar::U32, 1, None),
            (VERTEX, BuiltIn::BaseVertex) => ("base_vertex", Scalar::U32, 1, None),
            (VERTEX, BuiltIn::BaseInstance) => ("base_instance", Scalar::U32, 1, None),
            (FRAGMENT, BuiltIn::FragCoord) => ("position", Scalar::F32, 4, None),
            (FRAGMENT, BuiltIn::FrontFacing) => ("front_facing", Scalar::Bool, 1, None),
            (FRAGMENT, BuiltIn::PointCoord) => ("point_coord", Scalar::F32, 2, None),
            (FRAGMENT, BuiltIn::SampleId) => ("sample_id", Scalar::U32, 1, None),
            (FRAGMENT, BuiltIn::SampleMask) if has_mode(self.builder, ExecutionMode::PostDepthCoverage) => {
                ("sample_mask, post_depth_coverage", Scalar::U32, 1, Some(Feature::PostDepthCoverage))
            }
            (FRAGMENT, BuiltIn::SampleMask) => ("sample_mask", Scalar::U32, 1, None),
            (FRAGMENT, BuiltIn::Layer) => ("render_target_array_index", Scalar::U32, 1, Some(Feature::Layer)),
            (FRAGMENT, BuiltIn::ViewportIndex) => {
                ("viewport_array_index", Scalar::U32, 1, Some(Feature::ViewportIndex))
            }
            (FRAGMENT, BuiltIn::PrimitiveId) => ("primitive_id", Scalar::U32, 1, Some(Feature::PrimitiveId)),
            (FRAGMENT, BuiltIn::BaryCoordKHR) => {
                ("barycentric_coord, center_perspective", Scalar::F32, 3, Some(Feature::Barycentrics))
            }
            (FRAGMENT, BuiltIn::BaryCoordNoPerspKHR) => {
                ("barycentric_coord, center_no_perspective", Scalar::F32, 3, Some(Feature::Barycentrics))
            }
            (COMPUTE, BuiltIn::GlobalInvocationId) => ("thread_position_in_grid", Scalar::U32, 3, None),
            (COMPUTE, BuiltIn::LocalInvocationId) => ("thread_position_in_threadgroup", Scalar::U32, 3, None),
            (COMPUTE, BuiltIn::LocalInvocationIndex) => ("thread_index_in_threadgroup", Scalar::U32, 1, None),
            (COMPUTE, BuiltIn::WorkgroupId) => ("threadgroup_position_in_grid", Scalar::U32, 3, None),
            (COMPUTE, BuiltIn::NumWorkgroups) => ("threadgroups_per_grid", Scalar::U32, 3, None),
            (COMPUTE, BuiltIn::WorkgroupSize) => ("threads_per_threadgroup", Scalar::U32, 3, None),
            (COMPUTE, BuiltIn::SubgroupId) if is_quad => ("quadgroup_index_in_threadgroup", Scalar::U32, 1, group),
            (COMPUTE, BuiltIn::SubgroupId) => ("simdgroup_index_in_threadgroup", Scalar::U32, 1, group),
            (COMPUTE, BuiltIn::NumSubgroups) if is_quad => ("quadgroups_per_threadgroup", Scalar::U32, 1, group),
            (COMPUTE, BuiltIn::NumSubgroups) => ("simdgroups_per_threadgroup", Scalar::U32, 1, group),
            (COMPUTE, BuiltIn::SubgroupSize) if !is_quad => ("thread_execution_width", Scalar::U32, 1, None),
            (FRAGMENT, BuiltIn::SubgroupSize) if !is_quad => ("threads_per_simdgroup", Scalar::U32, 1, group),
            (COMPUTE | FRAGMENT, BuiltIn::SubgroupLocalInvocationId) => {
                (if is_quad { "thread_index_in_quadgroup" } else { "thread_index_in_simdgroup" }, Scalar::U32, 1, group)
            }
            _ => return Ok(None),
        };
        feature.into_iter().try_for_each(|feature| options.require(feature))?;
        Ok(Some((attribute, self.builder.lanes_type(scalar, lanes))))
    }

    fn known_argument(&self, attribute: &str) -> Option<Value> {
        self.context.arguments.iter().find(|field| field.attribute == attribute).map(|field| field.variable)
    }

    /// Whether the built-in means something else than Metal's argument for it.
    fn needs_adjusting(&self, which: BuiltIn) -> bool {
        match which {
            BuiltIn::FragCoord | BuiltIn::SampleMask => self.is_per_sample,
            BuiltIn::InstanceIndex | BuiltIn::InstanceId => self.context.options.multiview,
            _ => false,
        }
    }

    /// Makes the leaf's variable an argument, if it can be one.
    fn stand_for_argument(&mut self, leaf: &Leaf) -> Result<bool> {
        let Some(which) = leaf.built_in().filter(|&which| !self.needs_adjusting(which)) else { return Ok(false) };
        let Some((attribute, ty)) = self.attribute(which)? else { return Ok(false) };
        let can = leaf.can_stand_for(ty) && self.known_argument(attribute).is_none();
        self.context.arguments.extend(can.then(|| Field { variable: leaf.variable, attribute: attribute.into() }));
        Ok(can)
    }

    /// Reads Metal's argument for a built-in, which is added if need be.
    fn argument(&mut self, which: BuiltIn) -> Result<Value> {
        let (attribute, ty) =
            self.attribute(which)?.ok_or_else(|| unsupported(format_args!("the built-in {which} in this stage")))?;
        let variable = self.known_argument(attribute).unwrap_or_else(|| {
            let variable = named_variable(self.builder, StorageClass::Input, ty, &format!("spv{which}"));
            self.context.arguments.push(Field { variable, attribute: attribute.into() });
            variable
        });
        Ok(self.builder.load(variable))
    }

    fn fill(&mut self, leaf: &Leaf) -> Result<()> {
        let Some(which) = leaf.built_in() else { return Ok(()) };
        if !matches!(which, BuiltIn::ClipDistance | BuiltIn::CullDistance) {
            // Of the others only the sample mask is an array, and Metal has one word of it.
            let (value, element) =
                (self.value(which)?, matches!(self.builder[leaf.ty], TypeKind::Array { .. }).then_some(0));
            leaf.store(self.builder, element.as_slice(), value);
            return Ok(());
        }
        let kind = if which == BuiltIn::ClipDistance { "clip" } else { "cull" };
        for index in 0..leaf.length(self.builder, self.context)? {
            let variable = named_variable(self.builder, StorageClass::Input, Type::F32, &format!("{kind}{index}"));
            self.context.inputs.push(Field { variable, attribute: format!("user({kind}{index})") });
            let distance = self.builder.load(variable);
            leaf.store(self.builder, &[index], distance);
        }
        Ok(())
    }

    fn value(&mut self, which: BuiltIn) -> Result<Value> {
        let options = self.context.options;
        Ok(match which {
            BuiltIn::SubgroupSize if options.quad_subgroups => self.builder.const_u32(4),
            BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask => self.lane_mask(which)?,
            BuiltIn::SamplePosition => {
                let (sample, ty) = (self.argument(BuiltIn::SampleId)?, self.builder.lanes_type(Scalar::F32, 2));
                self.builder.intrinsic("get_sample_position", Effect::Pure, ty, &[sample])
            }
            BuiltIn::FragCoord if self.is_per_sample => self.position_of_sample()?,
            BuiltIn::SampleMask if self.is_per_sample => {
                let (mask, sample) = (self.argument(which)?, self.argument(BuiltIn::SampleId)?);
                let formula = Formula::new(self.builder);
                (formula.term(mask) & (formula.term(mask).like(1) << formula.term(sample))).value()
            }
            BuiltIn::ViewIndex | BuiltIn::InstanceIndex | BuiltIn::InstanceId if options.multiview => {
                self.in_view(which)?
            }
            BuiltIn::DrawIndex => self.auxiliary(Auxiliary::DrawIndex, 0),
            BuiltIn::DeviceIndex => self.builder.const_u32(0),
            BuiltIn::ViewIndex => self.always(which, 0, "multiview was not asked for"),
            BuiltIn::ShadingRateKHR => self.always(which, 0, "Metal shades every pixel"),
            BuiltIn::FragSizeEXT | BuiltIn::FragInvocationCountEXT => self.always(which, 1, "Metal shades every pixel"),
            _ => self.argument(which)?,
        })
    }

    fn always(&mut self, which: BuiltIn, number: u32, why: &str) -> Value {
        self.context.warn(self.builder, None, format!("the built-in {which} is always {number}: {why}"));
        self.builder.const_u32(number)
    }

    fn auxiliary(&mut self, buffer: Auxiliary, index: i32) -> Value {
        let (variable, index) = (buffer.variable(self.builder, self.context, None), self.builder.const_i32(index));
        load_at(self.builder, variable, &[index])
    }

    fn lane_mask(&mut self, which: BuiltIn) -> Result<Value> {
        let (lane, ty) = (self.argument(BuiltIn::SubgroupLocalInvocationId)?, self.builder.lanes_type(Scalar::U32, 4));
        let next = (Formula::new(self.builder).term(lane) + 1).value();
        let (first, end) = match which {
            BuiltIn::SubgroupLtMask => (None, lane),
            BuiltIn::SubgroupLeMask => (None, next),
            BuiltIn::SubgroupEqMask => (Some(lane), next),
            BuiltIn::SubgroupGeMask => (Some(lane), self.value(BuiltIn::SubgroupSize)?),
            _ => (Some(next), self.value(BuiltIn::SubgroupSize)?),
        };
        let mut below = |lane: Value| self.builder.intrinsic("spvLanesBelow", Effect::Pure, ty, &[lane]);
        let (excluded, mask) = (first.map(&mut below), below(end));
        Ok(excluded.map_or(mask, |excluded| self.builder.op(Op::BitwiseXor, ty, &[mask, excluded])))
    }

    /// Metal's position stays at the pixel's centre.
    fn position_of_sample(&mut self) -> Result<Value> {
        let (position, within) = (self.argument(BuiltIn::FragCoord)?, self.value(BuiltIn::SamplePosition)?);
        let [pixel, depth] = [0..2, 2..4].map(|lanes| swizzle(self.builder, position, lanes));
        let formula = Formula::new(self.builder);
        let place = formula.term(pixel).call(GlslStd450::Floor, &[]) + formula.term(within);
        Ok(formula.construct(formula.term(position).ty(), [place, formula.term(depth)]).value())
    }

    /// The host draws each instance once for each view, and a view goes to the layer of its number among them.
    fn in_view(&mut self, which: BuiltIn) -> Result<Value> {
        let first_view = self.auxiliary(Auxiliary::Views, 0);
        if self.context.stage != ExecutionModel::Vertex {
            let layer = self.argument(BuiltIn::Layer)?;
            return Ok(self.builder.op(Op::IAdd, Type::U32, &[first_view, layer]));
        }
        let views = self.auxiliary(Auxiliary::Views, 1);
        let (instance, base) = (self.argument(BuiltIn::InstanceIndex)?, self.argument(BuiltIn::BaseInstance)?);
        let number = self.builder.op(Op::ISub, Type::U32, &[instance, base]);
        let (op, start) = if which == BuiltIn::ViewIndex { (Op::UMod, first_view) } else { (Op::UDiv, base) };
        let step = self.builder.op(op, Type::U32, &[number, views]);
        Ok(self.builder.op(Op::IAdd, Type::U32, &[start, step]))
    }
}
