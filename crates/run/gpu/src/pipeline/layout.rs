//! A pipeline's layout: given, or read from its shaders, and then checked against them and the device.

use ash::vk;
use scoria_interface::{Binding, DescriptorType, Limit, PipelineLayout, PushConstantRange, Stage as Kind, Stages};
use scoria_spirv::TargetEnv;

use crate::device::Context;
use crate::shader::Stage;
use crate::{Error, ErrorKind, Result, Slot};

/// Drivers keep a table as long as the greatest binding of a set.
const MAX_BINDING: u32 = 65_535;

/// What a binding of a [`Layout`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform block.
    UniformBuffer,
    /// A storage block.
    StorageBuffer,
    /// A texture without a sampler, such as a `texture2D`.
    SampledTexture,
    /// A storage image, such as an `image2D`.
    StorageTexture,
    /// A sampler.
    Sampler,
    /// A texture with a sampler, such as a `sampler2D`.
    TextureAndSampler,
    /// A `samplerBuffer`.
    UniformTexels,
    /// An `imageBuffer`.
    StorageTexels,
}

/// In the order of [`BindingKind`].
const KINDS: [(DescriptorType, vk::DescriptorType); 8] = [
    (DescriptorType::UniformBuffer, vk::DescriptorType::UNIFORM_BUFFER),
    (DescriptorType::StorageBuffer, vk::DescriptorType::STORAGE_BUFFER),
    (DescriptorType::SampledImage, vk::DescriptorType::SAMPLED_IMAGE),
    (DescriptorType::StorageImage, vk::DescriptorType::STORAGE_IMAGE),
    (DescriptorType::Sampler, vk::DescriptorType::SAMPLER),
    (DescriptorType::CombinedImageSampler, vk::DescriptorType::COMBINED_IMAGE_SAMPLER),
    (DescriptorType::UniformTexelBuffer, vk::DescriptorType::UNIFORM_TEXEL_BUFFER),
    (DescriptorType::StorageTexelBuffer, vk::DescriptorType::STORAGE_TEXEL_BUFFER),
];

/// The bindings and push constants that a pipeline offers its shaders.
///
/// A pipeline that is given none takes what its shaders declare. Give one to let pipelines whose shaders declare
/// different things share [`Bindings`](crate::Bindings).
#[derive(Clone, Debug, Default)]
pub struct Layout(PipelineLayout);

impl Layout {
    /// A layout with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the text of a layout file, such as `scoria reflect --layout` writes.
    pub fn from_toml(text: &str) -> Result<Self> {
        PipelineLayout::from_toml(text).map(Self).map_err(|error| {
            let line = text.bytes().take(error.range.start).filter(|&byte| byte == b'\n').count() + 1;
            error!(Misuse, "line {line} of the layout: {}", error.message)
        })
    }

    /// Sets a binding, for all stages.
    #[must_use]
    pub fn binding(self, set: u32, binding: u32, kind: BindingKind) -> Self {
        self.array(set, binding, kind, 1)
    }

    /// Sets a binding that is an array, for all stages.
    #[must_use]
    pub fn array(mut self, set: u32, binding: u32, kind: BindingKind, length: u32) -> Self {
        self.0.bindings.retain(|known| (known.set, known.binding) != (set, binding));
        self.0.bindings.push(Binding { set, binding, ty: KINDS[kind as usize].0, count: length, stages: Stages::ALL });
        self
    }

    /// Sets the bytes of push constants, for all stages.
    #[must_use]
    pub fn push_constants(mut self, size: u32) -> Self {
        let range = PushConstantRange { offset: 0, size, stages: Stages::ALL };
        self.0.push_constants = Vec::from_iter((size > 0).then_some(range));
        self
    }
}

/// What a pipeline's description says of its layout.
#[derive(Clone, Debug, Default)]
pub(super) struct LayoutChoice {
    pub(super) given: Option<Layout>,
    /// By set and slot.
    pub(super) array_lengths: Vec<(u32, Slot, u32)>,
}

impl LayoutChoice {
    /// The layout, which fits the stages and the device, with its bindings in order.
    pub(super) fn settle(&self, context: &Context, stages: &[Stage]) -> Result<PipelineLayout> {
        let shaders: Vec<_> = stages.iter().map(Stage::for_checks).collect();
        let check = |kind, layout: &PipelineLayout| {
            let findings = scoria_interface::check_pipeline(&shaders, Some(layout), TargetEnv::Vulkan1_3);
            Error::unless_clean(kind, "the layout", findings)
        };
        let mut layout = match &self.given {
            Some(Layout(given)) => given.clone(),
            None => self.reflect(stages, &shaders)?,
        };
        for (set, slot, length) in &self.array_lengths {
            let is_named = |binding: &&mut Binding| {
                binding.set == *set && slot.matches(binding.binding, &names_at(stages, *set, binding.binding))
            };
            let binding = layout.bindings.iter_mut().find(is_named);
            binding.ok_or_else(|| error!(Misuse, "array_length: set {set} has no binding {slot}"))?.count = *length;
        }
        layout.bindings.sort_by_key(|binding| (binding.set, binding.binding));
        check(ErrorKind::Shader, &layout)?;
        layout.device = device_limits(context);
        check(ErrorKind::Unsupported, &layout)?;
        check_totals(context, &layout)?;
        Ok(layout)
    }

    /// Shows every binding to every stage, so that pipelines whose shaders declare the same set can share bindings.
    fn reflect(&self, stages: &[Stage], shaders: &[scoria_interface::Shader<'_>]) -> Result<PipelineLayout> {
        let mut layout = PipelineLayout::for_shaders(shaders)
            .map_err(|conflicts| Error::of_findings(ErrorKind::Shader, "the layout", conflicts))?;
        layout.bindings.iter_mut().for_each(|binding| binding.stages = Stages::ALL);
        for stage in stages {
            for (variable, found) in stage.reflection().descriptors() {
                let names = names_at(stages, found.set, found.binding);
                let is_its =
                    |(set, slot, _): &(u32, Slot, u32)| *set == found.set && slot.matches(found.binding, &names);
                let has_length = found.count.is_some() || self.array_lengths.iter().any(is_its);
                ensure!(
                    has_length || !stage.entry().uses(variable),
                    Misuse,
                    "{}: `{}` is an unsized array: give it a length with `array_length`, or give a layout",
                    stage.name(),
                    variable.name
                );
            }
        }
        Ok(layout)
    }
}

/// The names of the variables at a binding, each followed by that of its block.
pub(super) fn names_at(stages: &[Stage], set: u32, binding: u32) -> Vec<String> {
    let mut names = Vec::new();
    for reflection in stages.iter().map(Stage::reflection) {
        for (variable, _) in reflection.descriptors().filter(|(_, at)| (at.set, at.binding) == (set, binding)) {
            names.push(variable.name.clone());
            names.extend(reflection.types.block(variable.ty).and_then(|block| block.name.clone()));
        }
    }
    names
}

fn device_limits(context: &Context) -> scoria_interface::Device {
    let (limits, mesh) = (context.limits(), &context.adapter.0.mesh);
    let numbers = [
        (Limit::BoundDescriptorSets, context.adapter.limits().sets),
        (Limit::PushConstantsSize, limits.max_push_constants_size),
        (Limit::PerStageSamplers, limits.max_per_stage_descriptor_samplers),
        (Limit::PerStageUniformBuffers, limits.max_per_stage_descriptor_uniform_buffers),
        (Limit::PerStageStorageBuffers, limits.max_per_stage_descriptor_storage_buffers),
        (Limit::PerStageSampledImages, limits.max_per_stage_descriptor_sampled_images),
        (Limit::PerStageStorageImages, limits.max_per_stage_descriptor_storage_images),
        (Limit::UniformBufferRange, limits.max_uniform_buffer_range),
        (Limit::ComputeSharedMemorySize, limits.max_compute_shared_memory_size),
        (Limit::ComputeWorkgroupInvocations, limits.max_compute_work_group_invocations),
        (Limit::TaskSharedMemorySize, mesh.max_task_shared_memory_size),
        (Limit::TaskWorkgroupInvocations, mesh.max_task_work_group_invocations),
        (Limit::MeshSharedMemorySize, mesh.max_mesh_shared_memory_size),
        (Limit::MeshWorkgroupInvocations, mesh.max_mesh_work_group_invocations),
        (Limit::VertexInputAttributes, limits.max_vertex_input_attributes),
        (Limit::VertexOutputComponents, limits.max_vertex_output_components),
        (Limit::FragmentInputComponents, limits.max_fragment_input_components),
        (Limit::FragmentOutputAttachments, limits.max_fragment_output_attachments),
    ];
    let sizes = [
        (Limit::ComputeWorkgroupSize, limits.max_compute_work_group_size.to_vec()),
        (Limit::TaskWorkgroupSize, mesh.max_task_work_group_size.to_vec()),
        (Limit::MeshWorkgroupSize, mesh.max_mesh_work_group_size.to_vec()),
    ];
    let limits = numbers.into_iter().map(|(limit, number)| (limit, vec![number])).chain(sizes).collect();
    scoria_interface::Device { limits, ..Default::default() }
}

/// The limits on the layout as a whole.
fn check_totals(context: &Context, layout: &PipelineLayout) -> Result<()> {
    use DescriptorType::*;
    let limits = context.limits();
    let all_but_samplers: Vec<_> = KINDS.iter().map(|kind| kind.0).filter(|&ty| ty != Sampler).collect();
    let totals: [(&str, &[DescriptorType], u32); 6] = [
        ("samplers", &[Sampler, CombinedImageSampler], limits.max_descriptor_set_samplers),
        ("uniform buffers", &[UniformBuffer], limits.max_descriptor_set_uniform_buffers),
        ("storage buffers", &[StorageBuffer], limits.max_descriptor_set_storage_buffers),
        (
            "sampled textures",
            &[SampledImage, CombinedImageSampler, UniformTexelBuffer],
            limits.max_descriptor_set_sampled_images,
        ),
        ("storage textures", &[StorageImage, StorageTexelBuffer], limits.max_descriptor_set_storage_images),
        ("resources", &all_but_samplers, limits.max_per_stage_resources),
    ];
    for (name, types, most) in totals {
        let counted = layout.bindings.iter().filter(|binding| types.contains(&binding.ty));
        let count: u64 = counted.map(|binding| u64::from(binding.count)).sum();
        ensure!(count <= most.into(), Unsupported, "the layout has {count} {name}, but the device's limit is {most}");
    }
    Ok(())
}

/// Vulkan's type for a binding, unless this library cannot fill such a binding.
pub(super) fn descriptor_type(&Binding { set, binding, ty, count, .. }: &Binding) -> Result<vk::DescriptorType> {
    ensure!(binding <= MAX_BINDING, Unsupported, "set {set}, binding {binding}: the greatest binding is {MAX_BINDING}");
    ensure!(count > 0, Misuse, "set {set}, binding {binding}: the length of the array is 0");
    let found = KINDS.iter().find(|kind| kind.0 == ty).map(|kind| kind.1);
    found.ok_or_else(|| error!(Unsupported, "set {set}, binding {binding}: the type {ty} is not supported"))
}

pub(super) fn stage_flags(stages: Stages) -> vk::ShaderStageFlags {
    if stages == Stages::ALL {
        return vk::ShaderStageFlags::ALL;
    }
    let flag = |stage| match stage {
        Kind::Vertex => vk::ShaderStageFlags::VERTEX,
        Kind::TessellationControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Kind::TessellationEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Kind::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Kind::Task => vk::ShaderStageFlags::TASK_EXT,
        Kind::Mesh => vk::ShaderStageFlags::MESH_EXT,
        Kind::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Kind::Compute => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::empty(),
    };
    stages.iter().map(flag).fold(vk::ShaderStageFlags::empty(), |all, one| all | one)
}
