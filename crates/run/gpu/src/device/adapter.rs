//! A GPU before it is opened: what it is, and what it can do.

use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use ash::{ext, khr, vk};

use super::features::{Abilities, Chain, EXTENSIONS};
use super::instance::{Loaded, offered_among};
use super::{Device, Feature, Instance};
use crate::{Error, Format, Result};

/// What sort of processor an [`Adapter`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU in a virtual machine.
    Virtual,
    /// A driver that runs on the CPU.
    Cpu,
    /// None of those.
    Other,
}

/// The limits of an [`Adapter`] that programs most often have to fit. Passing any limit is an error that names it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The bytes of a buffer.
    pub buffer_size: u64,
    /// The bytes that can be bound as a uniform buffer.
    pub uniform_range: u64,
    /// The bytes that can be bound as a storage buffer.
    pub storage_range: u64,
    /// What the offset of a bound uniform buffer must be a multiple of.
    pub uniform_alignment: u64,
    /// What the offset of a bound storage buffer must be a multiple of.
    pub storage_alignment: u64,
    /// The bytes of push constants.
    pub push_constant_size: u32,
    /// The width and height of a 2D texture.
    pub texture_size: u32,
    /// The layers of a texture.
    pub texture_layers: u32,
    /// The sets of a pipeline.
    pub sets: u32,
    /// The sampled textures that a shader can see.
    pub sampled_textures: u32,
    /// The storage buffers that a shader can see.
    pub storage_buffers: u32,
    /// The color targets of a pass.
    pub color_targets: u32,
    /// The workgroups of a dispatch, along each axis.
    pub workgroup_count: [u32; 3],
    /// The size of a workgroup, along each axis.
    pub workgroup_size: [u32; 3],
    /// The invocations of a workgroup.
    pub workgroup_invocations: u32,
    /// The bytes of a workgroup's shared memory.
    pub shared_memory: u32,
    /// The usual number of invocations in a subgroup.
    pub subgroup_size: u32,
}

/// What an [`Adapter`] can do with a [`Format`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSupport {
    /// Textures can have [`TextureUsage::SAMPLED`](crate::TextureUsage::SAMPLED).
    pub sampled: bool,
    /// They can be filtered linearly.
    pub filterable: bool,
    /// They can have [`TextureUsage::STORAGE`](crate::TextureUsage::STORAGE).
    pub storage: bool,
    /// They can have [`TextureUsage::TARGET`](crate::TextureUsage::TARGET).
    pub target: bool,
    /// Such a target can be blended.
    pub blendable: bool,
    /// The most samples that such a target can have.
    pub max_samples: u32,
    /// Vertex attributes can have the format.
    pub vertex: bool,
}

/// A GPU, or a driver that stands in for one.
#[derive(Clone)]
pub struct Adapter(pub(crate) Arc<Physical>);

pub(crate) struct Physical {
    pub(crate) instance: Arc<Loaded>,
    pub(crate) raw: vk::PhysicalDevice,
    name: String,
    driver: String,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) mesh: vk::PhysicalDeviceMeshShaderPropertiesEXT<'static>,
    pub(crate) subgroup_stages: vk::ShaderStageFlags,
    pub(crate) max_allocation: u64,
    pub(crate) vertex_stride_alignment: u32,
    pub(crate) limits: Limits,
    pub(super) extensions: Vec<&'static CStr>,
    pub(crate) abilities: Abilities,
    features: Vec<Feature>,
    /// The first family of queues that can both draw and dispatch.
    pub(crate) queue_family: Option<u32>,
    pub(crate) timestamp_bits: u32,
}

impl Adapter {
    pub(super) fn new(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the instance has just listed this physical device.
        let (properties, families) = unsafe {
            let vulkan = &instance.0.raw;
            (vulkan.get_physical_device_properties(raw), vulkan.get_physical_device_queue_family_properties(raw))
        };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = (0..).zip(families).find(|(_, family)| family.queue_flags.contains(wanted));
        let mut physical = Physical {
            instance: Arc::clone(&instance.0),
            raw,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            driver: String::new(),
            properties,
            mesh: vk::PhysicalDeviceMeshShaderPropertiesEXT::default(),
            subgroup_stages: vk::ShaderStageFlags::empty(),
            max_allocation: 0,
            vertex_stride_alignment: 1,
            limits: Limits::of(&properties.limits),
            extensions: Vec::new(),
            abilities: Abilities::default(),
            features: Vec::new(),
            queue_family: family.map(|(index, _)| index),
            timestamp_bits: family.map_or(0, |(_, family)| family.timestamp_valid_bits),
        };
        if properties.api_version >= vk::API_VERSION_1_3 {
            physical.query_extensions()?;
            physical.query_properties();
            physical.query_features();
        }
        Ok(Self(Arc::new(physical)))
    }

    /// Its name, as in `NVIDIA GeForce RTX 4070`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its driver's name and version.
    pub fn driver(&self) -> &str {
        &self.0.driver
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> AdapterKind {
        match self.0.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => AdapterKind::Integrated,
            vk::PhysicalDeviceType::VIRTUAL_GPU => AdapterKind::Virtual,
            vk::PhysicalDeviceType::CPU => AdapterKind::Cpu,
            _ => AdapterKind::Other,
        }
    }

    /// Why it cannot be opened, if it cannot.
    pub fn shortcoming(&self) -> Option<&str> {
        if self.0.properties.api_version < vk::API_VERSION_1_3 {
            Some("its driver is older than Vulkan 1.3")
        } else if self.0.queue_family.is_none() {
            Some("it has no queue for both graphics and compute")
        } else {
            None
        }
    }

    /// All its features.
    pub fn features(&self) -> &[Feature] {
        &self.0.features
    }

    /// Whether it has the feature.
    pub fn supports(&self, feature: Feature) -> bool {
        self.0.features.contains(&feature)
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// What it can do with the format.
    pub fn format_support(&self, format: Format) -> FormatSupport {
        use vk::FormatFeatureFlags2 as Can;
        if self.shortcoming().is_some() {
            return FormatSupport::default();
        }
        let (textures, buffers) = self.0.format_features(format.raw());
        FormatSupport {
            sampled: textures.contains(Can::SAMPLED_IMAGE),
            filterable: textures.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR),
            storage: textures.contains(Can::STORAGE_IMAGE),
            target: textures.intersects(Can::COLOR_ATTACHMENT | Can::DEPTH_STENCIL_ATTACHMENT),
            blendable: textures.contains(Can::COLOR_ATTACHMENT_BLEND),
            max_samples: self.0.target_sample_counts(format).checked_ilog2().map_or(0, |power| 1 << power),
            vertex: buffers.contains(Can::VERTEX_BUFFER),
        }
    }

    /// Opens it, with all its features on.
    pub fn open(&self) -> Result<Device> {
        Device::open(self)
    }

    pub(crate) fn require(&self, feature: Feature, subject: &str) -> Result<()> {
        ensure!(self.supports(feature), Unsupported, "{subject} needs the feature {feature:?}, which the device lacks");
        Ok(())
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adapter").field("name", &self.name()).field("kind", &self.kind()).finish_non_exhaustive()
    }
}

impl Physical {
    fn query_extensions(&mut self) -> Result<()> {
        // SAFETY: the physical device is this instance's.
        let offered = unsafe { self.instance.raw.enumerate_device_extension_properties(self.raw) };
        self.extensions = offered_among(&EXTENSIONS, &offered.map_err(Error::vulkan)?);
        if !self.instance.has(khr::surface::NAME) {
            self.extensions.retain(|&name| name != khr::swapchain::NAME);
        }
        self.extensions.iter().for_each(|name| self.abilities.add(&name.to_string_lossy()));
        Ok(())
    }

    fn query_properties(&mut self) {
        let mut of_1_1 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut of_1_2 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut of_1_3 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut portability = vk::PhysicalDevicePortabilitySubsetPropertiesKHR::default();
        let mut head = vk::PhysicalDeviceProperties2::default();
        head = head.push_next(&mut of_1_1).push_next(&mut of_1_2).push_next(&mut of_1_3);
        if self.extensions.contains(&ext::mesh_shader::NAME) {
            head = head.push_next(&mut self.mesh);
        }
        if self.extensions.contains(&khr::portability_subset::NAME) {
            head = head.push_next(&mut portability);
        }
        // SAFETY: the device has Vulkan 1.3, and the extension of each other structure in the chain.
        unsafe { self.instance.raw.get_physical_device_properties2(self.raw, &mut head) };
        self.mesh.p_next = std::ptr::null_mut();

        let driver = [of_1_2.driver_name_as_c_str(), of_1_2.driver_info_as_c_str()];
        self.driver = driver.map(|text| text.unwrap_or_default().to_string_lossy()).join(" ");
        self.subgroup_stages = of_1_1.subgroup_supported_stages;
        self.max_allocation = of_1_1.max_memory_allocation_size;
        self.vertex_stride_alignment = portability.min_vertex_input_binding_stride_alignment.max(1);
        self.limits.buffer_size = of_1_3.max_buffer_size.min(self.max_allocation) & !3;
        self.limits.subgroup_size = of_1_1.subgroup_size;
        self.abilities.add_properties(of_1_1.subgroup_supported_operations, &of_1_2);
    }

    fn query_features(&mut self) {
        let mut chain = Chain::default();
        let mut head = chain.link(&self.extensions);
        // SAFETY: as for the properties.
        unsafe { self.instance.raw.get_physical_device_features2(self.raw, &mut head) };
        chain.core = head.features;
        chain.for_each(|name, is_supported| {
            if *is_supported == vk::TRUE {
                self.abilities.add(name);
            }
        });
        if self.timestamp_bits > 0 {
            self.abilities.add("timestampValidBits");
        }
        let is_whole = |feature: &Feature| feature.parts().iter().all(|part| self.abilities.has(part));
        self.features = Feature::ALL.iter().copied().filter(is_whole).collect();
    }

    /// What textures, then buffers, of the format can do.
    pub(crate) fn format_features(&self, format: vk::Format) -> (vk::FormatFeatureFlags2, vk::FormatFeatureFlags2) {
        let mut features = vk::FormatProperties3::default();
        let mut head = vk::FormatProperties2::default().push_next(&mut features);
        // SAFETY: callers have a device of Vulkan 1.3, which knows this structure.
        unsafe { self.instance.raw.get_physical_device_format_properties2(self.raw, format, &mut head) };
        (features.optimal_tiling_features, features.buffer_features)
    }

    /// The limits of such an image, if the device can make one at all.
    pub(crate) fn image_limits(&self, info: &vk::ImageCreateInfo<'_>) -> Option<vk::ImageFormatProperties> {
        let &vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = info;
        let vulkan = &self.instance.raw;
        // SAFETY: callers give a format, a type and a usage.
        unsafe {
            vulkan.get_physical_device_image_format_properties(self.raw, format, image_type, tiling, usage, flags)
        }
        .ok()
    }

    /// The sum of the sample counts, each a power of two, that a target of the format can have.
    pub(crate) fn target_sample_counts(&self, format: Format) -> u32 {
        let info = vk::ImageCreateInfo::default()
            .format(format.raw())
            .image_type(vk::ImageType::TYPE_2D)
            .usage(format.target_usage());
        self.image_limits(&info).map_or(0, |limits| limits.sample_counts.as_raw())
    }
}

impl Limits {
    /// A pass keeps a bit for each set.
    pub(crate) const MAX_SETS: usize = 32;

    fn of(limits: &vk::PhysicalDeviceLimits) -> Self {
        Self {
            uniform_range: limits.max_uniform_buffer_range.into(),
            storage_range: limits.max_storage_buffer_range.into(),
            uniform_alignment: limits.min_uniform_buffer_offset_alignment,
            storage_alignment: limits.min_storage_buffer_offset_alignment,
            push_constant_size: limits.max_push_constants_size,
            texture_size: limits.max_image_dimension2_d,
            texture_layers: limits.max_image_array_layers,
            sets: limits.max_bound_descriptor_sets.min(Self::MAX_SETS as u32),
            sampled_textures: limits.max_per_stage_descriptor_sampled_images,
            storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
            color_targets: limits.max_color_attachments,
            workgroup_count: limits.max_compute_work_group_count,
            workgroup_size: limits.max_compute_work_group_size,
            workgroup_invocations: limits.max_compute_work_group_invocations,
            shared_memory: limits.max_compute_shared_memory_size,
            ..Self::default()
        }
    }
}
