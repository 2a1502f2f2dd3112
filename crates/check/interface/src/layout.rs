//! A Vulkan pipeline layout, with what is known of the device.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Finding, Shader, Stages};

/// An enumeration whose values have names in a layout file.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named_enum! {
    /// A `VkDescriptorType`.
    DescriptorType {
        Sampler = "sampler",
        CombinedImageSampler = "combined-image-sampler",
        SampledImage = "sampled-image",
        StorageImage = "storage-image",
        UniformTexelBuffer = "uniform-texel-buffer",
        StorageTexelBuffer = "storage-texel-buffer",
        UniformBuffer = "uniform-buffer",
        StorageBuffer = "storage-buffer",
        UniformBufferDynamic = "uniform-buffer-dynamic",
        StorageBufferDynamic = "storage-buffer-dynamic",
        InputAttachment = "input-attachment",
        InlineUniformBlock = "inline-uniform-block",
        AccelerationStructure = "acceleration-structure",
        Tensor = "tensor",
    }
}

impl DescriptorType {
    /// Whether a binding of this type can stand behind a variable that is reflected as `declared`.
    pub fn serves(self, declared: Self) -> bool {
        self == declared
            || matches!(
                (self, declared),
                (Self::CombinedImageSampler, Self::Sampler | Self::SampledImage)
                    | (Self::UniformBufferDynamic | Self::InlineUniformBlock, Self::UniformBuffer)
                    | (Self::StorageBufferDynamic, Self::StorageBuffer)
            )
    }
}

named_enum! {
    /// A limit of a device, by its name in Vulkan.
    Limit {
        BoundDescriptorSets = "maxBoundDescriptorSets",
        PushConstantsSize = "maxPushConstantsSize",
        PerStageSamplers = "maxPerStageDescriptorSamplers",
        PerStageUniformBuffers = "maxPerStageDescriptorUniformBuffers",
        PerStageStorageBuffers = "maxPerStageDescriptorStorageBuffers",
        PerStageSampledImages = "maxPerStageDescriptorSampledImages",
        PerStageStorageImages = "maxPerStageDescriptorStorageImages",
        PerStageInputAttachments = "maxPerStageDescriptorInputAttachments",
        UniformBufferRange = "maxUniformBufferRange",
        ComputeSharedMemorySize = "maxComputeSharedMemorySize",
        ComputeWorkgroupInvocations = "maxComputeWorkGroupInvocations",
        ComputeWorkgroupSize = "maxComputeWorkGroupSize",
        TaskSharedMemorySize = "maxTaskSharedMemorySize",
        TaskWorkgroupInvocations = "maxTaskWorkGroupInvocations",
        TaskWorkgroupSize = "maxTaskWorkGroupSize",
        MeshSharedMemorySize = "maxMeshSharedMemorySize",
        MeshWorkgroupInvocations = "maxMeshWorkGroupInvocations",
        MeshWorkgroupSize = "maxMeshWorkGroupSize",
        VertexInputAttributes = "maxVertexInputAttributes",
        VertexOutputComponents = "maxVertexOutputComponents",
        FragmentInputComponents = "maxFragmentInputComponents",
        FragmentOutputAttachments = "maxFragmentOutputAttachments",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PipelineLayout {
    pub bindings: Vec<Binding>,
    pub push_constants: Vec<PushConstantRange>,
    pub device: Device,
}

/// A `VkDescriptorSetLayoutBinding`, with its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub ty: DescriptorType,
    /// The number of descriptors, or of bytes in an inline uniform block.
    pub count: u32,
    pub stages: Stages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PushConstantRange {
    pub offset: u32,
    pub size: u32,
    pub stages: Stages,
}

impl PushConstantRange {
    pub fn end(self) -> u64 {
        u64::from(self.offset) + u64::from(self.size)
    }
}

/// What is known of the device. Only what is known is checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Device {
    /// All the enabled features, by their names in Vulkan.
    pub features: Option<Vec<String>>,
    /// All the enabled extensions.
    pub extensions: Option<Vec<String>>,
    /// The properties that are known not to hold, each as `name=value`. A layout file has none.
    pub absent_properties: Vec<String>,
    /// Each has one number, but for the three of a workgroup's size.
    pub limits: BTreeMap<Limit, Vec<u32>>,
}

impl Device {
    pub fn may_have_feature(&self, name: &str) -> bool {
        self.features.as_ref().is_none_or(|features| features.iter().any(|known| known == name))
    }

    pub fn may_have_extension(&self, name: &str) -> bool {
        self.extensions.as_ref().is_none_or(|extensions| extensions.iter().any(|known| known == name))
    }
}

impl PipelineLayout {
    pub fn binding(&self, set: u32, binding: u32) -> Option<&Binding> {
        self.bindings.iter().find(|known| (known.set, known.binding) == (set, binding))
    }

    /// The smallest layout for every resource that the shaders declare. An unsized array counts as one descriptor.
    ///
    /// # Errors
    ///
    /// Where no one type of descriptor serves all the variables that are used at a binding.
    pub fn for_shaders(shaders: &[Shader<'_>]) -> Result<Self, Vec<Finding>> {
        let mut bindings = BTreeMap::new();
        let mut conflicts = Vec::new();
        let mut declared: Vec<_> =
            shaders.iter().flat_map(|&shader| shader.descriptors().map(move |found| (shader, found))).collect();
        // Variables that are used go first, so that one which is not can never displace them.
        declared.sort_by_key(|(shader, (variable, _))| !shader.entry.uses(variable));
        for (shader, (variable, descriptor)) in declared {
            let (set, binding, ty) = (descriptor.set, descriptor.binding, descriptor.ty);
            let fresh = Binding { set, binding, ty, count: 1, stages: Stages::default() };
            let (merged, first_shader, first_name) =
                bindings.entry((set, binding)).or_insert((fresh, shader.name, &variable.name));
            let serves_both = |candidate: &DescriptorType| candidate.serves(merged.ty) && candidate.serves(ty);
            if let Some(common) = [merged.ty, ty, DescriptorType::CombinedImageSampler].into_iter().find(serves_both) {
                merged.ty = common;
                merged.count = merged.count.max(descriptor.count.unwrap_or(1));
                merged.stages = merged.stages.union(Stages::of(shader.entry.stage));
            } else if shader.entry.uses(variable) {
                let message = format!(
                    "set {set}, binding {binding}: `{}` needs the type {ty}, but `{first_name}` in {first_shader} needs {}",
                    variable.name, merged.ty
                );
                conflicts.push(Finding::error(message).about(shader));
            }
        }
        if !conflicts.is_empty() {
            return Err(conflicts);
        }
        let bindings = bindings.into_values().map(|(binding, ..)| binding).collect();
        Ok(Self { bindings, push_constants: push_constant_ranges(shaders), device: Device::default() })
    }
}

/// One range for each stage, shared by the stages whose ranges are the same.
fn push_constant_ranges(shaders: &[Shader<'_>]) -> Vec<PushConstantRange> {
    let mut by_stage = BTreeMap::new();
    for shader in shaders {
        for (_, bytes) in shader.push_constants() {
            let (start, end) = by_stage.entry(shader.entry.stage).or_insert((u64::MAX, 0));
            (*start, *end) = (bytes.start.min(*start), bytes.end.max(*end));
        }
    }
    let mut ranges: Vec<PushConstantRange> = Vec::new();
    for (stage, (start, end)) in by_stage {
        let [offset, end] = [start, end.saturating_add(3)].map(|at| u32::try_from(at).unwrap_or(u32::MAX) & !3);
        let size = end - offset;
        match ranges.iter_mut().find(|range| (range.offset, range.size) == (offset, size)) {
            Some(range) => range.stages = range.stages.union(Stages::of(stage)),
            None => ranges.push(PushConstantRange { offset, size, stages: Stages::of(stage) }),
        }
    }
    ranges
}
