//! Graphics pipelines.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use scoria_interface::Stage as Kind;
use scoria_spirv::StorageClass;
use smallvec::SmallVec;

use super::layout::LayoutChoice;
use super::stages::check_graphics;
use super::vertex::VertexInput;
use super::{Blend, Cull, Layout, Pipeline, Signature, Stencil, Topology, VertexFetch, VertexLayout};
use crate::device::Context;
use crate::resources::Numbers;
use crate::shader::Stage;
use crate::{Aspect, BindingsBuilder, Compare, Device, Feature, Format, Result, Shader, Slot};

/// A graphics pipeline to make. It starts with no vertex buffers and no targets, and draws lists of triangles from
/// both sides, with one sample.
#[derive(Clone, Debug)]
#[must_use]
pub struct GraphicsPipelineDesc {
    shaders: Vec<Shader>,
    layout: LayoutChoice,
    vertex_buffers: Vec<VertexLayout>,
    topology: Topology,
    cull: Cull,
    is_front_clockwise: bool,
    is_wireframe: bool,
    colors: Vec<(Format, Option<Blend>)>,
    depth: Option<(Format, Compare)>,
    keeps_depth: bool,
    clamps_depth: bool,
    depth_bias: Option<[f32; 2]>,
    stencil: Option<[Stencil; 2]>,
    samples: u32,
    has_alpha_to_coverage: bool,
}

impl GraphicsPipelineDesc {
    /// A pipeline for these shaders, in any order, with the layout that they declare.
    pub fn new<'a>(shaders: impl IntoIterator<Item = &'a Shader>) -> Self {
        Self {
            shaders: shaders.into_iter().cloned().collect(),
            layout: LayoutChoice::default(),
            vertex_buffers: Vec::new(),
            topology: Topology::Triangles,
            cull: Cull::None,
            is_front_clockwise: false,
            is_wireframe: false,
            colors: Vec::new(),
            depth: None,
            keeps_depth: false,
            clamps_depth: false,
            depth_bias: None,
            stencil: None,
            samples: 1,
            has_alpha_to_coverage: false,
        }
    }

    /// Gives it a layout, which must offer all that the shaders use.
    pub fn layout(mut self, layout: &Layout) -> Self {
        self.layout.given = Some(layout.clone());
        self
    }

    /// Gives a length to an unsized array of resources.
    pub fn array_length(mut self, set: u32, array: impl Into<Slot>, length: u32) -> Self {
        self.layout.array_lengths.push((set, array.into(), length));
        self
    }

    /// Adds the next vertex buffer. The first is number 0.
    pub fn vertex_buffer(mut self, layout: VertexLayout) -> Self {
        self.vertex_buffers.push(layout);
        self
    }

    /// Sets how vertices make up primitives. A mesh shader says that itself.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Sets which triangles are not drawn.
    pub fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Makes the triangles that face the viewer those that look clockwise in the target, not counterclockwise.
    pub fn clockwise(self) -> Self {
        Self { is_front_clockwise: true, ..self }
    }

    /// Draws only the edges of triangles.
    pub fn wireframe(self) -> Self {
        Self { is_wireframe: true, ..self }
    }

    /// Adds a color target for the fragment shader's next output location. The first is 0. Channels that the shader
    /// has no output for stay as they are.
    pub fn color(mut self, format: Format) -> Self {
        self.colors.push((format, None));
        self
    }

    /// Like [`Self::color`], with blending.
    pub fn blended(mut self, format: Format, blend: Blend) -> Self {
        self.colors.push((format, Some(blend)));
        self
    }

    /// Gives it a depth target. A fragment that passes the comparison is drawn, and its depth stored.
    pub fn depth(self, format: Format, compare: Compare) -> Self {
        Self { depth: Some((format, compare)), ..self }
    }

    /// Tests depth without storing it.
    pub fn keep_depth(self) -> Self {
        Self { keeps_depth: true, ..self }
    }

    /// Clamps depth to the viewport's range, where it would else clip.
    pub fn depth_clamp(self) -> Self {
        Self { clamps_depth: true, ..self }
    }

    /// Adds to each depth `constant` of its smallest steps, and `slope` times its change across a pixel.
    pub fn depth_bias(self, constant: f32, slope: f32) -> Self {
        Self { depth_bias: Some([constant, slope]), ..self }
    }

    /// Tests the stencil values of the depth target, for triangles that face the viewer and for those that face away.
    pub fn stencil(self, front: Stencil, back: Stencil) -> Self {
        Self { stencil: Some([front, back]), ..self }
    }

    /// Sets the number of samples in its targets.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Lets the alpha of output 0 decide how many samples a fragment covers.
    pub fn alpha_to_coverage(self) -> Self {
        Self { has_alpha_to_coverage: true, ..self }
    }

    fn check_features(&self, context: &Context) -> Result<()> {
        let has_adjacency = matches!(self.topology, Topology::LinesWithAdjacency | Topology::TrianglesWithAdjacency);
        for (is_used, feature, subject) in [
            (self.is_wireframe, Feature::Wireframe, "wireframe"),
            (self.clamps_depth, Feature::DepthClamp, "depth_clamp"),
            (has_adjacency, Feature::GeometryShaders, "a topology with adjacency"),
        ] {
            if is_used {
                context.adapter.require(feature, subject)?;
            }
        }
        Ok(())
    }

    fn target_formats(&self, context: &Context) -> Result<TargetFormats> {
        let colors = self.colors.iter().map(|&(format, _)| format).collect();
        let formats = TargetFormats { colors, depth: self.depth.map(|(format, _)| format), samples: self.samples };
        let (count, most, samples) = (self.colors.len(), context.adapter.limits().color_targets, self.samples);
        ensure!(count > 0 || self.depth.is_some(), Misuse, "the pipeline has no target: give it `color` or `depth`");
        ensure!(
            count <= most as usize,
            Unsupported,
            "there are {count} color targets, but the device's limit is {most}"
        );
        ensure!(samples.is_power_of_two(), Misuse, "the sample count is {samples}, which is not a power of two");
        let colors = formats.colors.iter().map(|&format| (format, Aspect::Color));
        for (format, aspect) in colors.chain(formats.depth.map(|format| (format, Aspect::Depth))) {
            ensure!(format.has(aspect), Misuse, "a target lacks the aspect {aspect:?}: it is {format:?}");
            let is_supported = context.adapter.0.target_sample_counts(format) & samples != 0;
            ensure!(
                is_supported,
                Unsupported,
                "the device has no target of {format:?} with the sample count {samples}"
            );
        }
        let has_stencil = formats.depth.is_some_and(|format| format.has(Aspect::Stencil));
        ensure!(self.stencil.is_none() || has_stencil, Misuse, "a stencil test needs a depth target with stencil");
        Ok(formats)
    }

    /// How each color target is written, which depends on the outputs of the fragment shader.
    fn color_states(&self, context: &Context, stages: &[Stage]) -> Result<Vec<vk::PipelineColorBlendAttachmentState>> {
        let fragment = stages.iter().find(|stage| stage.kind() == Kind::Fragment);
        let outputs = fragment.map_or(Vec::new(), |stage| stage.for_checks().scalars(StorageClass::Output));
        let has_alpha = outputs.iter().any(|&(place, ..)| place == (0, 3));
        ensure!(has_alpha || !self.has_alpha_to_coverage, Misuse, "alpha_to_coverage needs an alpha in output 0");
        let mut states = Vec::new();
        for (index, &(format, blend)) in (0..).zip(&self.colors) {
            let can_blend = blend.is_none() || context.adapter.format_support(format).blendable;
            ensure!(can_blend, Unsupported, "color target {index}: the device cannot blend {format:?}");
            let mut channels = 0;
            for &((_, component), variable, scalar) in outputs.iter().filter(|((location, _), ..)| *location == index) {
                let (name, given, held) = (&variable.name, Numbers::of(scalar).name(), format.numbers().name());
                ensure!(
                    given == held,
                    Misuse,
                    "color target {index}: `{name}` is {given}, but {format:?} holds {held}"
                );
                channels |= 1 << component;
            }
            let state = blend.map(Blend::raw).unwrap_or_default();
            states.push(state.color_write_mask(vk::ColorComponentFlags::from_raw(channels)));
        }
        let are_alike = self.colors.windows(2).all(|pair| pair[0].1 == pair[1].1)
            && states.windows(2).all(|pair| pair[0].color_write_mask == pair[1].color_write_mask);
        let is_allowed = are_alike || context.has("independentBlend");
        ensure!(is_allowed, Unsupported, "the device needs all color targets to be blended and written alike");
        Ok(states)
    }

    fn rasterization_state(&self) -> vk::PipelineRasterizationStateCreateInfo<'static> {
        let [constant, slope] = self.depth_bias.unwrap_or_default();
        vk::PipelineRasterizationStateCreateInfo::default()
            .depth_clamp_enable(self.clamps_depth)
            .polygon_mode(if self.is_wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .cull_mode(self.cull.raw())
            .front_face(if self.is_front_clockwise {
                vk::FrontFace::CLOCKWISE
            } else {
                vk::FrontFace::COUNTER_CLOCKWISE
            })
            .depth_bias_enable(self.depth_bias.is_some())
            .depth_bias_constant_factor(constant)
            .depth_bias_slope_factor(slope)
            .line_width(1.0)
    }

    fn depth_stencil_state(&self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let [front, back] = self.stencil.map(|sides| sides.map(Stencil::raw)).unwrap_or_default();
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some() && !self.keeps_depth)
            .depth_compare_op(self.depth.map_or(Compare::Always, |(_, compare)| compare).raw())
            .stencil_test_enable(self.stencil.is_some())
            .front(front)
            .back(back)
    }

    /// Hands the checked description to the driver.
    fn build(
        &self,
        context: &Arc<Context>,
        stages: &[Stage],
        signature: Signature,
        input: &VertexInput,
        colors: &[vk::PipelineColorBlendAttachmentState],
    ) -> Result<Pipeline> {
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&input.bindings)
            .vertex_attribute_descriptions(&input.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(self.topology.raw())
            .primitive_restart_enable(matches!(self.topology, Topology::LineStrip | Topology::TriangleStrip));
        let patch_size = if let Topology::Patches(size) = self.topology { size } else { 1 };
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(patch_size);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let (rasterization, depth_stencil) = (self.rasterization_state(), self.depth_stencil_state());
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(self.samples))
            .alpha_to_coverage_enable(self.has_alpha_to_coverage);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(colors);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::STENCIL_REFERENCE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

        let color_formats: Vec<_> = self.colors.iter().map(|(format, _)| format.raw()).collect();
        let format_with = |aspect| self.depth.filter(|(format, _)| format.has(aspect)).map(|(format, _)| format.raw());
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&color_formats)
            .depth_attachment_format(format_with(Aspect::Depth).unwrap_or_default())
            .stencil_attachment_format(format_with(Aspect::Stencil).unwrap_or_default());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .push_next(&mut rendering);
        Pipeline::new(context, stages, signature, |cache, layout, stages| {
            // SAFETY: the caller checked the stages and every state, and all that `info` points to is alive.
            unsafe { context.raw.create_graphics_pipelines(cache, &[info.stages(stages).layout(layout)], None) }
        })
    }
}

/// What a pipeline and a pass must agree on.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct TargetFormats {
    pub(crate) colors: SmallVec<[Format; 8]>,
    pub(crate) depth: Option<Format>,
    pub(crate) samples: u32,
}

impl fmt::Display for TargetFormats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let formats: Vec<&Format> = self.colors.iter().chain(&self.depth).collect();
        write!(f, "{formats:?} with the sample count {}", self.samples)
    }
}

/// Shaders and fixed-function settings that are ready to draw. Clones share them.
#[derive(Clone)]
pub struct GraphicsPipeline(pub(crate) Arc<Graphics>);

opaque_debug!(GraphicsPipeline);

pub(crate) struct Graphics {
    pub(crate) common: Pipeline,
    pub(crate) formats: TargetFormats,
    pub(crate) fetches: Vec<VertexFetch>,
    /// With a mesh shader, the most workgroups of a draw: along each axis, and in all.
    pub(crate) mesh_limits: Option<([u32; 3], u32)>,
}

impl Device {
    /// Makes a graphics pipeline.
    pub fn create_graphics_pipeline(&self, desc: &GraphicsPipelineDesc) -> Result<GraphicsPipeline> {
        let (context, mesh) = (self.context(), &self.adapter().0.mesh);
        let mut stages = desc.shaders.iter().map(Shader::stage).collect::<Result<Vec<_>>>()?;
        stages.sort_by_key(Stage::kind);
        desc.check_features(context)?;
        check_graphics(context, &stages, desc.topology)?;
        let signature = Signature::new(context, &stages, &desc.layout)?;
        let (formats, colors) = (desc.target_formats(context)?, desc.color_states(context, &stages)?);

        let mesh_limits = match stages[0].kind() {
            Kind::Task => Some((mesh.max_task_work_group_count, mesh.max_task_work_group_total_count)),
            Kind::Mesh => Some((mesh.max_mesh_work_group_count, mesh.max_mesh_work_group_total_count)),
            _ => None,
        };
        let input = if mesh_limits.is_some() {
            let has_input = !desc.vertex_buffers.is_empty() || desc.topology != Topology::Triangles;
            ensure!(!has_input, Misuse, "a pipeline with a mesh shader takes no vertex buffers and no topology");
            VertexInput::default()
        } else {
            VertexInput::new(context, &stages[0], &desc.vertex_buffers)?
        };
        let common = desc.build(context, &stages, signature, &input, &colors)?;
        Ok(GraphicsPipeline(Arc::new(Graphics { common, formats, fetches: input.fetches, mesh_limits })))
    }
}

impl GraphicsPipeline {
    /// Starts the bindings for one of its sets.
    pub fn bindings(&self, set: u32) -> BindingsBuilder<'_> {
        BindingsBuilder::new(&self.0.common, set)
    }
}
