//! Built-in variables: their names, and the declarations that some of them need.

use std::fmt::Write;

use scoria_ir::{Decor, Module, Operand, Type, Value};
use scoria_opt::lowering::is_per_vertex;
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};
use scoria_text::shading::{self, built_in, has};
use scoria_text::{Expr, Result, held_type};

use crate::features::{ALWAYS, GEOMETRY, NEVER, Needs, STAGE_BLOCKS, desktop_extension, extension, since, vulkan};
use crate::printer::Printer;
use crate::rays::POSITION_FETCH;
use crate::subgroups::{BALLOT, BASIC};
use crate::unsupported;

/// OpenGL's instance number leaves out the first instance, which a host must supply where the driver cannot.
pub(crate) const BASE_INSTANCE: &str = "\
#ifdef GL_ARB_shader_draw_parameters
#extension GL_ARB_shader_draw_parameters : enable
#define SPIRV_Cross_BaseInstance gl_BaseInstanceARB
#else
uniform int SPIRV_Cross_BaseInstance;
#endif
";

pub(crate) fn is_signed(built_in: BuiltIn) -> bool {
    use BuiltIn as B;
    matches!(
        built_in,
        B::VertexIndex
            | B::InstanceIndex
            | B::VertexId
            | B::InstanceId
            | B::BaseVertex
            | B::BaseInstance
            | B::DrawIndex
            | B::PrimitiveId
            | B::InvocationId
            | B::PatchVertices
            | B::Layer
            | B::ViewportIndex
            | B::ViewIndex
            | B::DeviceIndex
            | B::SampleId
            | B::SampleMask
            | B::FragStencilRefEXT
            | B::PrimitiveShadingRateKHR
            | B::ShadingRateKHR
            | B::InstanceCustomIndexKHR
            | B::RayGeometryIndexKHR
            | B::FragSizeEXT
            | B::FragInvocationCountEXT
    )
}

pub(crate) fn holds_built_ins(module: &Module, variable: Value) -> bool {
    let block = module.struct_data(module.strip_arrays(held_type(module, variable)));
    built_in(module.decorations(variable)).is_some()
        || block.is_some_and(|block| block.members.iter().any(|member| built_in(&member.decorations).is_some()))
}

/// Whether it is a member of `gl_PerVertex`.
fn belongs_to_vertex(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

/// A built-in that code uses, whether the module has it as a variable or as a member.
struct Used<'m> {
    built_in: BuiltIn,
    /// Without the array of vertices.
    ty: Type,
    decorations: &'m [Decor],
    variable: Value,
}

impl Printer<'_> {
    fn built_in_name(&mut self, built_in: BuiltIn, is_input: bool) -> Result<String> {
        let (stem, needs) =
            self.spelling(built_in, is_input).ok_or_else(|| unsupported(format_args!("the built-in {built_in}")))?;
        let name = match stem {
            "" => format!("gl_{}", built_in.to_string().replace("KHR", "EXT")),
            _ => format!("gl_{stem}"),
        };
        self.require(&name, needs)?;
        Ok(name)
    }

    /// What follows `gl_`. None of it stands for SPIR-V's name, with `EXT` for `KHR`.
    fn spelling(&self, built_in: BuiltIn, is_input: bool) -> Option<(&'static str, Needs)> {
        use BuiltIn as B;
        use ExecutionModel as S;
        const SAMPLES: Needs = since(400, 320).or_es(300, "GL_OES_sample_variables");
        const DRAWS: Needs = desktop_extension("GL_ARB_shader_draw_parameters");
        const LAYERS: Needs = desktop_extension("GL_ARB_shader_viewport_layer_array");
        const RATES: Needs = vulkan("GL_EXT_fragment_shading_rate");
        let (stage, options) = (self.stage(), self.options);
        let is_before_geometry = matches!(stage, S::Vertex | S::TessellationEvaluation);
        Some(match built_in {
            B::PointSize if options.es && stage == S::Geometry => ("", extension("GL_EXT_geometry_point_size")),
            B::PointSize if options.es && matches!(stage, S::TessellationControl | S::TessellationEvaluation) => {
                ("", extension("GL_EXT_tessellation_point_size"))
            }
            B::Position | B::PointSize | B::FragCoord | B::FrontFacing | B::PointCoord | B::FragDepth => ("", ALWAYS),
            B::TessCoord | B::TessLevelOuter | B::TessLevelInner | B::LocalInvocationIndex => ("", ALWAYS),
            B::ClipDistance => ("", since(0, NEVER).or_es(300, "GL_EXT_clip_cull_distance")),
            B::CullDistance => ("", since(450, NEVER).or_es(300, "GL_EXT_clip_cull_distance")),
            B::VertexIndex | B::InstanceIndex if options.vulkan => ("", ALWAYS),
            B::VertexIndex | B::VertexId => ("VertexID", ALWAYS),
            B::InstanceIndex | B::InstanceId => ("InstanceID", ALWAYS),
            B::BaseVertex | B::BaseInstance if options.version >= 460 => ("", ALWAYS),
            B::DrawIndex if options.version >= 460 => ("DrawID", ALWAYS),
            B::BaseVertex => ("BaseVertexARB", DRAWS),
            B::BaseInstance => ("BaseInstanceARB", DRAWS),
            B::DrawIndex => ("DrawIDARB", DRAWS),
            B::PrimitiveId if is_input && stage == S::Geometry => ("PrimitiveIDIn", ALWAYS),
            B::PrimitiveId => ("PrimitiveID", if stage == S::Fragment { GEOMETRY } else { ALWAYS }),
            B::InvocationId => ("InvocationID", since(400, 0)),
            B::PatchVertices => ("PatchVerticesIn", ALWAYS),
            B::Layer | B::ViewportIndex if is_before_geometry => ("", LAYERS),
            B::Layer if is_input => ("", since(430, 320).or_es(310, "GL_EXT_geometry_shader")),
            B::Layer => ("", ALWAYS),
            B::ViewportIndex => ("", since(if is_input { 430 } else { 410 }, NEVER)),
            B::SampleId => ("SampleID", SAMPLES),
            B::SamplePosition => ("", SAMPLES),
            B::SampleMask => (if is_input { "SampleMaskIn" } else { "" }, SAMPLES),
            B::HelperInvocation => ("", since(450, 310)),
            B::NumWorkgroups => ("NumWorkGroups", ALWAYS),
            B::WorkgroupSize => ("WorkGroupSize", ALWAYS),
            B::WorkgroupId => ("WorkGroupID", ALWAYS),
            B::LocalInvocationId => ("LocalInvocationID", ALWAYS),
            B::GlobalInvocationId => ("GlobalInvocationID", ALWAYS),
            B::SubgroupSize | B::NumSubgroups => ("", BASIC),
            B::SubgroupId => ("SubgroupID", BASIC),
            B::SubgroupLocalInvocationId => ("SubgroupInvocationID", BASIC),
            B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
                ("", BALLOT)
            }
            B::ViewIndex => ("", vulkan("GL_EXT_multiview")),
            B::DeviceIndex => ("", vulkan("GL_EXT_device_group")),
            B::FragStencilRefEXT => ("FragStencilRefARB", desktop_extension("GL_ARB_shader_stencil_export")),
            B::FragSizeEXT | B::FragInvocationCountEXT => ("", vulkan("GL_EXT_fragment_invocation_density")),
            B::FullyCoveredEXT => {
                ("FragFullyCoveredNV", desktop_extension("GL_NV_conservative_raster_underestimation"))
            }
            B::BaryCoordKHR | B::BaryCoordNoPerspKHR => ("", vulkan("GL_EXT_fragment_shader_barycentric")),
            B::PrimitiveShadingRateKHR | B::ShadingRateKHR => ("", RATES),
            B::PrimitivePointIndicesEXT
            | B::PrimitiveLineIndicesEXT
            | B::PrimitiveTriangleIndicesEXT
            | B::CullPrimitiveEXT => ("", ALWAYS),
            B::LaunchIdKHR => ("LaunchIDEXT", ALWAYS),
            B::RayGeometryIndexKHR => ("GeometryIndexEXT", ALWAYS),
            B::LaunchSizeKHR | B::WorldRayOriginKHR | B::WorldRayDirectionKHR | B::ObjectRayOriginKHR => ("", ALWAYS),
            B::ObjectRayDirectionKHR | B::RayTminKHR | B::RayTmaxKHR | B::InstanceCustomIndexKHR => ("", ALWAYS),
            B::ObjectToWorldKHR | B::WorldToObjectKHR | B::HitKindKHR | B::IncomingRayFlagsKHR => ("", ALWAYS),
            B::CullMaskKHR => ("", vulkan("GL_EXT_ray_cull_mask")),
            B::HitTriangleVertexPositionsKHR => ("", POSITION_FETCH),
            _ => return None,
        })
    }

    pub(crate) fn needs_base_instance(&self) -> bool {
        let is_instance = |&variable: &Value| {
            built_in(self.module.decorations(variable)) == Some(BuiltIn::InstanceIndex)
                && self.usage.variable(variable).is_some()
        };
        let options = self.options;
        !options.vulkan
            && !options.es
            && options.version < 460
            && self.module.entry_points[0].interface.iter().any(is_instance)
    }

    /// The array of blocks that has a built-in for each vertex or primitive, and the block's name.
    fn built_in_array(&self, built_in: BuiltIn, is_input: bool) -> Option<(&'static str, &'static str)> {
        let is_indices =
            (BuiltIn::PrimitivePointIndicesEXT.0..=BuiltIn::PrimitiveTriangleIndicesEXT.0).contains(&built_in.0);
        match self.stage() {
            _ if is_input => belongs_to_vertex(built_in).then_some(("gl_in", "gl_PerVertex")),
            ExecutionModel::MeshEXT if belongs_to_vertex(built_in) => {
                Some(("gl_MeshVerticesEXT", "gl_MeshPerVertexEXT"))
            }
            ExecutionModel::MeshEXT => (!is_indices).then_some(("gl_MeshPrimitivesEXT", "gl_MeshPerPrimitiveEXT")),
            _ => belongs_to_vertex(built_in).then_some(("gl_out", "gl_PerVertex")),
        }
    }

    /// The built-in that the start of a path leads to. It moves `ty` and `path` on to there.
    pub(crate) fn built_in_place(&mut self, variable: Value, ty: &mut Type, path: &mut &[Operand]) -> Result<Expr> {
        let (module, whole) = (self.module, || unsupported("a whole block of built-ins as a value"));
        let is_input = module.pointer_class(module[variable].ty) == Some(StorageClass::Input);
        let mut step = |ty: &mut Type| {
            let index = path.split_off_first().and_then(|step| step.value()).ok_or_else(whole)?;
            let container =
                std::mem::replace(ty, module.part_type(*ty, module.as_u32(index).unwrap_or(0)).unwrap_or(*ty));
            Ok((container, index))
        };
        let vertex = is_per_vertex(module, variable).then(|| step(ty)).transpose()?;
        let built_in = match built_in(module.decorations(variable)) {
            Some(own) => own,
            None => {
                let (block, index) = step(ty)?;
                let member = module
                    .struct_data(block)
                    .zip(module.as_u32(index))
                    .and_then(|(it, at)| it.members.get(at as usize));
                member.and_then(|member| built_in(&member.decorations)).ok_or_else(whole)?
            }
        };
        let name = self.built_in_name(built_in, is_input)?;
        let Some((_, vertex)) = vertex else { return Ok(self.counted_from_base(built_in, name)) };
        let vertex = shading::index(self, vertex)?;
        Ok(match self.built_in_array(built_in, is_input) {
            Some((array, _)) => Expr::atom(array).index(&vertex).member(&name),
            None => Expr::atom(name).index(&vertex),
        })
    }

    fn counted_from_base(&self, built_in: BuiltIn, name: String) -> Expr {
        let base = if self.options.version < 460 { "SPIRV_Cross_BaseInstance" } else { "gl_BaseInstance" };
        let lacks_base = built_in == BuiltIn::InstanceIndex && !self.options.vulkan && !self.options.es;
        if lacks_base { Expr::atom(name).binary("+", &Expr::atom(base)) } else { Expr::atom(name) }
    }
}

impl<'m> Printer<'m> {
    fn used_built_ins(&self, class: StorageClass) -> Vec<Used<'m>> {
        let (module, mut found) = (self.module, Vec::new());
        for &variable in
            module.entry_points[0].interface.iter().filter(|&&it| module.pointer_class(module[it].ty) == Some(class))
        {
            let Some(usage) = self.usage.variable(variable) else { continue };
            let whole = held_type(module, variable);
            let ty = module.part_type(whole, 0).filter(|_| is_per_vertex(module, variable)).unwrap_or(whole);
            let members = (0..).zip(module.struct_data(ty).into_iter().flat_map(|block| &block.members));
            let members =
                members.filter(|(index, _)| usage.members.contains(index)).map(|(_, it)| (it.ty, &it.decorations[..]));
            let parts = members.chain([(ty, module.decorations(variable))]);
            found.extend(parts.filter_map(|(ty, decorations)| {
                Some(Used { built_in: built_in(decorations)?, ty, decorations, variable })
            }));
        }
        found
    }

    /// Declares the built-ins that need a size or a qualifier: each alone if it can be, and else in its block.
    pub(crate) fn declare_built_ins(&mut self, class: StorageClass) -> Result<()> {
        let (module, is_input) = (self.module, class == StorageClass::Input);
        let mut blocks: Vec<((&str, &str), Vec<Used<'m>>)> = Vec::new();
        for used in self.used_built_ins(class) {
            let block = match self.built_in_array(used.built_in, is_input) {
                Some(array) if is_per_vertex(module, used.variable) => array,
                Some((_, block)) if !is_input && belongs_to_vertex(used.built_in) => ("", block),
                _ => ("", ""),
            };
            match blocks.iter_mut().find(|(known, _)| *known == block) {
                Some((_, members)) => members.push(used),
                None => blocks.push((block, vec![used])),
            }
        }
        for ((array, block), members) in blocks {
            let is_captured = members.iter().any(|used| has(used.decorations, Decoration::Offset));
            let is_special = members.iter().any(|used| is_sized(used) || has(used.decorations, Decoration::Invariant));
            let is_wanted = self.options.separate_shader_objects && !self.options.es;
            if !block.is_empty() && (is_captured || is_wanted || is_special && !array.is_empty()) {
                self.declare_built_in_block(class, (array, block), &members)?;
            } else {
                members.iter().try_for_each(|used| self.declare_built_in(is_input, used))?;
            }
        }
        Ok(())
    }

    fn built_in_declarator(&mut self, is_input: bool, used: &Used<'_>) -> Result<String> {
        let element = match self.element_name(self.module.strip_arrays(used.ty))? {
            name if name == "uint" && is_signed(used.built_in) => "int".to_owned(),
            name => name,
        };
        Ok(format!("{element} {}{}", self.built_in_name(used.built_in, is_input)?, self.dimensions(used.ty)?))
    }

    fn declare_built_in(&mut self, is_input: bool, used: &Used<'_>) -> Result<()> {
        if is_sized(used) {
            let declarator = self.built_in_declarator(is_input, used)?;
            self.declarations.add(&format!("{} {declarator};", if is_input { "in" } else { "out" }));
        }
        if has(used.decorations, Decoration::Invariant) && !is_input {
            let name = self.built_in_name(used.built_in, is_input)?;
            self.declarations.add(&format!("invariant {name};"));
        }
        Ok(())
    }

    fn declare_built_in_block(
        &mut self,
        class: StorageClass,
        (array, block): (&str, &str),
        members: &[Used<'_>],
    ) -> Result<()> {
        self.require(block, STAGE_BLOCKS)?;
        let (is_input, mut lines) = (class == StorageClass::Input, String::new());
        for used in members {
            let kept = |decor: &&Decor| matches!(decor.kind, Decoration::Invariant | Decoration::Offset);
            let decorations: Vec<Decor> = used.decorations.iter().filter(kept).cloned().collect();
            let (qualifiers, declarator) =
                (self.stage_qualifiers(&decorations, class)?, self.built_in_declarator(is_input, used)?);
            _ = writeln!(lines, "    {qualifiers}{declarator};");
        }
        let shared = |decor: &&Decor| {
            matches!(
                decor.kind,
                Decoration::XfbBuffer | Decoration::XfbStride | Decoration::Stream | Decoration::PerPrimitiveEXT
            )
        };
        let first = members.iter().find(|used| has(used.decorations, Decoration::Offset)).unwrap_or(&members[0]);
        let decorations: Vec<Decor> = self.module.decorations(first.variable).iter().filter(shared).cloned().collect();
        let (qualifiers, direction) =
            (self.stage_qualifiers(&decorations, class)?, if is_input { "in" } else { "out" });
        let instance = if array.is_empty() { String::new() } else { format!(" {array}[]") };
        self.declarations.add(&format!("{qualifiers}{direction} {block} {{\n{lines}}}{instance};"));
        Ok(())
    }
}

/// Whether the shader decides its length.
fn is_sized(used: &Used<'_>) -> bool {
    matches!(used.built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance)
}
