//! What a device was made with: its version, features, extensions, properties and limits.

use std::ffi::c_void;

use ash::vk;
use scoria_interface::{Limit, copy};
use scoria_spirv::TargetEnv;

use crate::loader::Instance;
use crate::raw;

/// A line for each structure of features: its `sType`, and its features in order.
const FEATURES: &str = include_str!("features.txt");

pub(crate) struct Abilities {
    pub(crate) described: scoria_interface::Device,
    pub(crate) validation: scoria_validate::Options,
    pub(crate) copies: copy::Features,
}

impl Abilities {
    pub(crate) unsafe fn read(
        instance: &Instance,
        adapter: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Self {
        // SAFETY: the caller's.
        let (features, extensions, basics) = unsafe {
            (
                enabled_features(info),
                raw::strings(info.pp_enabled_extension_names, info.enabled_extension_count),
                instance.next.get_physical_device_properties(adapter),
            )
        };
        let has = |name: &str| features.iter().chain(&extensions).any(|known| known == name);
        let env = match vk::api_version_minor(instance.version.min(basics.api_version)) {
            0 => TargetEnv::Vulkan1_0,
            1 if has("VK_KHR_spirv_1_4") => TargetEnv::Vulkan1_1Spirv1_4,
            1 => TargetEnv::Vulkan1_1,
            2 => TargetEnv::Vulkan1_2,
            3 => TargetEnv::Vulkan1_3,
            _ => TargetEnv::Vulkan1_4,
        };
        let validation = scoria_validate::Options::for_device(env, has);
        let [maintenance5, maintenance8, maintenance10] = ["maintenance5", "maintenance8", "maintenance10"].map(has);
        let copies = copy::Features { maintenance5, maintenance8, maintenance10 };

        let mut described = scoria_interface::Device::default();
        described.limits.extend(core_limits(&basics.limits));
        if env >= TargetEnv::Vulkan1_1 {
            // SAFETY: Vulkan 1.1 has the query, and each structure is asked for only where the device knows it.
            unsafe {
                described.absent_properties.extend(absent_subgroup_operations(&properties(instance, adapter)));
                if env >= TargetEnv::Vulkan1_2 || has("VK_KHR_shader_float_controls") {
                    described.absent_properties.extend(absent_float_controls(&properties(instance, adapter)));
                }
                if has("VK_EXT_mesh_shader") && !has("VK_NV_mesh_shader") {
                    described.limits.extend(mesh_limits(&properties(instance, adapter)));
                }
            }
        }
        (described.features, described.extensions) = (Some(features), Some(extensions));
        Self { described, validation, copies }
    }
}

unsafe fn enabled_features(info: &vk::DeviceCreateInfo<'_>) -> Vec<String> {
    let mut enabled = Vec::new();
    let mut add = |tag: vk::StructureType, flags: *const c_void| {
        let tag = format!("{} ", tag.as_raw());
        let names =
            FEATURES.lines().find_map(|line| line.strip_prefix(&tag)).into_iter().flat_map(|row| row.split(' '));
        // SAFETY: the registry says that the structure has a flag for each name.
        let is_on = |&(index, _): &(usize, _)| unsafe { *flags.cast::<vk::Bool32>().add(index) } != vk::FALSE;
        enabled.extend(names.enumerate().filter(is_on).map(|(_, name)| name.to_owned()));
    };
    if !info.p_enabled_features.is_null() {
        add(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2, info.p_enabled_features.cast());
    }
    // SAFETY: the caller's.
    for (tag, structure) in unsafe { raw::chain(info.p_next) } {
        add(tag, structure.wrapping_byte_add(size_of::<vk::BaseInStructure<'_>>()));
    }
    enabled.sort_unstable();
    enabled.dedup();
    enabled
}

unsafe fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(
    instance: &Instance,
    adapter: vk::PhysicalDevice,
) -> T {
    let mut wanted = T::default();
    let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut wanted);
    // SAFETY: the caller's.
    unsafe { instance.next.get_physical_device_properties2(adapter, &mut head) };
    wanted
}

fn absent_subgroup_operations(subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>) -> Vec<String> {
    let names = ["BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD"];
    let absent = names.iter().enumerate().filter(|(bit, _)| subgroups.supported_operations.as_raw() & 1 << bit == 0);
    absent.map(|(_, name)| format!("subgroupSupportedOperations=VK_SUBGROUP_FEATURE_{name}_BIT")).collect()
}

fn absent_float_controls(floats: &vk::PhysicalDeviceFloatControlsProperties<'_>) -> Vec<String> {
    let controls = [
        ("SignedZeroInfNanPreserveFloat16", floats.shader_signed_zero_inf_nan_preserve_float16),
        ("SignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("SignedZeroInfNanPreserveFloat64", floats.shader_signed_zero_inf_nan_preserve_float64),
        ("DenormPreserveFloat16", floats.shader_denorm_preserve_float16),
        ("DenormPreserveFloat32", floats.shader_denorm_preserve_float32),
        ("DenormPreserveFloat64", floats.shader_denorm_preserve_float64),
        ("DenormFlushToZeroFloat16", floats.shader_denorm_flush_to_zero_float16),
        ("DenormFlushToZeroFloat32", floats.shader_denorm_flush_to_zero_float32),
        ("DenormFlushToZeroFloat64", floats.shader_denorm_flush_to_zero_float64),
        ("RoundingModeRTEFloat16", floats.shader_rounding_mode_rte_float16),
        ("RoundingModeRTEFloat32", floats.shader_rounding_mode_rte_float32),
        ("RoundingModeRTEFloat64", floats.shader_rounding_mode_rte_float64),
        ("RoundingModeRTZFloat16", floats.shader_rounding_mode_rtz_float16),
        ("RoundingModeRTZFloat32", floats.shader_rounding_mode_rtz_float32),
        ("RoundingModeRTZFloat64", floats.shader_rounding_mode_rtz_float64),
    ];
    controls.iter().filter(|(_, holds)| *holds == vk::FALSE).map(|(name, _)| format!("shader{name}=VK_TRUE")).collect()
}

fn core_limits(limits: &vk::PhysicalDeviceLimits) -> [(Limit, Vec<u32>); 7] {
    [
        (Limit::ComputeSharedMemorySize, vec![limits.max_compute_shared_memory_size]),
        (Limit::ComputeWorkgroupInvocations, vec![limits.max_compute_work_group_invocations]),
        (Limit::ComputeWorkgroupSize, limits.max_compute_work_group_size.into()),
        (Limit::VertexInputAttributes, vec![limits.max_vertex_input_attributes]),
        (Limit::VertexOutputComponents, vec![limits.max_vertex_output_components]),
        (Limit::FragmentInputComponents, vec![limits.max_fragment_input_components]),
        (Limit::FragmentOutputAttachments, vec![limits.max_fragment_output_attachments]),
    ]
}

fn mesh_limits(mesh: &vk::PhysicalDeviceMeshShaderPropertiesEXT<'_>) -> [(Limit, Vec<u32>); 6] {
    [
        (Limit::TaskSharedMemorySize, vec![mesh.max_task_shared_memory_size]),
        (Limit::TaskWorkgroupInvocations, vec![mesh.max_task_work_group_invocations]),
        (Limit::TaskWorkgroupSize, mesh.max_task_work_group_size.into()),
        (Limit::MeshSharedMemorySize, vec![mesh.max_mesh_shared_memory_size]),
        (Limit::MeshWorkgroupInvocations, vec![mesh.max_mesh_work_group_invocations]),
        (Limit::MeshWorkgroupSize, mesh.max_mesh_work_group_size.into()),
    ]
}
