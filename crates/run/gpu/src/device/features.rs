//! The optional abilities of an adapter. A device has all those that are listed here switched on, so that no shader
//! has to ask.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use rustc_hash::FxHashSet;

macro_rules! features {
    ($($(#[$doc:meta])* $feature:ident = [$($name:literal),+],)*) => {
        /// Something that not every adapter can do. A device has every feature of its adapter switched on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[$doc])* $feature,)*
        }

        impl Feature {
            pub(super) const ALL: &[Self] = &[$(Self::$feature,)*];

            /// What Vulkan calls the abilities that make it up.
            pub(super) fn parts(self) -> &'static [&'static str] {
                match self {
                    $(Self::$feature => &[$($name),+],)*
                }
            }
        }
    };
}

features! {
    /// Geometry shaders.
    GeometryShaders = ["geometryShader"],
    /// Tessellation shaders.
    TessellationShaders = ["tessellationShader"],
    /// Task and mesh shaders.
    MeshShaders = ["meshShader", "taskShader"],
    /// [`BufferUsage::ADDRESS`](crate::BufferUsage::ADDRESS), and buffer references in shaders.
    BufferAddresses = ["bufferDeviceAddress"],
    /// Unsized arrays of textures and storage buffers, with indices that differ between invocations.
    DescriptorIndexing = [
        "runtimeDescriptorArray",
        "shaderSampledImageArrayNonUniformIndexing",
        "shaderStorageBufferArrayNonUniformIndexing"
    ],
    /// Several indirect draws in one command, each with a first instance and a `gl_DrawID`.
    MultiDrawIndirect = ["multiDrawIndirect", "drawIndirectFirstInstance", "shaderDrawParameters"],
    /// Indirect draws whose number is in a buffer.
    DrawIndirectCount = ["drawIndirectCount"],
    /// [`TextureKind::CubeArray`](crate::TextureKind::CubeArray).
    CubeArrays = ["imageCubeArray"],
    /// [`SamplerDesc::anisotropy`](crate::SamplerDesc::anisotropy).
    Anisotropy = ["samplerAnisotropy"],
    /// [`GraphicsPipelineDesc::wireframe`](crate::GraphicsPipelineDesc::wireframe).
    Wireframe = ["fillModeNonSolid"],
    /// [`GraphicsPipelineDesc::depth_clamp`](crate::GraphicsPipelineDesc::depth_clamp).
    DepthClamp = ["depthClamp"],
    /// [`CommandList::timestamp`](crate::CommandList::timestamp).
    Timestamps = ["timestampValidBits"],
    /// [`Swapchain`](crate::Swapchain).
    Windows = ["VK_KHR_swapchain"],
    /// Arithmetic on 8-bit integers.
    Int8 = ["shaderInt8"],
    /// Arithmetic on 16-bit integers.
    Int16 = ["shaderInt16"],
    /// 64-bit integers.
    Int64 = ["shaderInt64"],
    /// Arithmetic on 16-bit floats.
    Float16 = ["shaderFloat16"],
    /// 64-bit floats.
    Float64 = ["shaderFloat64"],
    /// 8-bit values in storage buffers.
    Storage8 = ["storageBuffer8BitAccess"],
    /// 16-bit values in storage buffers.
    Storage16 = ["storageBuffer16BitAccess"],
    /// Atomic operations on 64-bit integers, in buffers and in shared memory.
    Int64Atomics = ["shaderBufferInt64Atomics", "shaderSharedInt64Atomics"],
    /// Atomic addition of 32-bit floats, in buffers and in shared memory.
    Float32AtomicAdd = ["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"],
    /// Blocks whose members are aligned only as their scalars are.
    ScalarLayout = ["scalarBlockLayout"],
    /// Subgroup votes.
    SubgroupVote = ["subgroupSupportedOperations=VK_SUBGROUP_FEATURE_VOTE_BIT"],
    /// Subgroup reductions and scans.
    SubgroupArithmetic = ["subgroupSupportedOperations=VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"],
    /// Subgroup ballots and broadcasts.
    SubgroupBallot = ["subgroupSupportedOperations=VK_SUBGROUP_FEATURE_BALLOT_BIT"],
    /// Subgroup shuffles, absolute and relative.
    SubgroupShuffle = [
        "subgroupSupportedOperations=VK_SUBGROUP_FEATURE_SHUFFLE_BIT",
        "subgroupSupportedOperations=VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"
    ],
    /// Cooperative matrices.
    CooperativeMatrices = ["cooperativeMatrix"],
}

/// Each is enabled where the adapter has it.
pub(super) const EXTENSIONS: [&CStr; 24] = [
    ext::fragment_shader_interlock::NAME,
    ext::mesh_shader::NAME,
    ext::post_depth_coverage::NAME,
    ext::robustness2::NAME,
    ext::shader_atomic_float::NAME,
    ext::shader_atomic_float2::NAME,
    ext::shader_image_atomic_int64::NAME,
    ext::shader_stencil_export::NAME,
    ext::shader_subgroup_ballot::NAME,
    ext::shader_subgroup_vote::NAME,
    ext::shader_viewport_index_layer::NAME,
    khr::cooperative_matrix::NAME,
    khr::fragment_shader_barycentric::NAME,
    khr::portability_subset::NAME,
    khr::shader_clock::NAME,
    khr::shader_expect_assume::NAME,
    khr::shader_float_controls2::NAME,
    khr::shader_maximal_reconvergence::NAME,
    khr::shader_subgroup_rotate::NAME,
    khr::shader_subgroup_uniform_control_flow::NAME,
    khr::swapchain::NAME,
    khr::workgroup_memory_explicit_layout::NAME,
    ash::google::hlsl_functionality1::NAME,
    ash::google::user_type::NAME,
];

/// The features, extensions and properties that an adapter has, by the names that Vulkan's registry gives them.
#[derive(Default)]
pub(crate) struct Abilities(FxHashSet<String>);

impl Abilities {
    pub(super) fn add(&mut self, name: &str) {
        self.0.insert(spelled_plainly(name));
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains(&spelled_plainly(name))
    }

    /// Whether the adapter has something that only those of the portability subset, such as Apple's, may lack.
    pub(crate) fn has_portable(&self, name: &str) -> bool {
        !self.has("VK_KHR_portability_subset") || self.has(name)
    }

    pub(super) fn add_properties(
        &mut self,
        subgroups: vk::SubgroupFeatureFlags,
        floats: &vk::PhysicalDeviceVulkan12Properties<'_>,
    ) {
        let operations = ["BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD"];
        for (bit, name) in operations.into_iter().enumerate() {
            if subgroups.as_raw() & (1 << bit) != 0 {
                self.add(&format!("subgroupSupportedOperations=VK_SUBGROUP_FEATURE_{name}_BIT"));
            }
        }
        macro_rules! add_if_true {
            ($($name:ident)*) => {$(
                if floats.$name == vk::TRUE {
                    self.add(concat!(stringify!($name), "=VK_TRUE"));
                }
            )*};
        }
        add_if_true! {
            shader_signed_zero_inf_nan_preserve_float16 shader_signed_zero_inf_nan_preserve_float32
            shader_signed_zero_inf_nan_preserve_float64
            shader_denorm_preserve_float16 shader_denorm_preserve_float32 shader_denorm_preserve_float64
            shader_denorm_flush_to_zero_float16 shader_denorm_flush_to_zero_float32 shader_denorm_flush_to_zero_float64
            shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32 shader_rounding_mode_rte_float64
            shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32 shader_rounding_mode_rtz_float64
        }
    }
}

/// Makes the registry's `shaderInt8` and the `shader_int8` of `ash` the same.
fn spelled_plainly(name: &str) -> String {
    name.chars().filter(|&letter| letter != '_').map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Declares `Chain`, with a field for each of Vulkan's feature structures, and lists the features that are taken.
macro_rules! chain {
    (
        core { $($core:ident)* }
        $($field:ident: $structure:ident $(if $extension:path)? { $($name:ident)* })*
    ) => {
        #[derive(Default)]
        pub(super) struct Chain {
            pub(super) core: vk::PhysicalDeviceFeatures,
            $($field: vk::$structure<'static>,)*
        }

        impl Chain {
            /// Links the structures that a device with these extensions knows. Call it once.
            pub(super) fn link(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
                let mut head = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if true $(&& extensions.contains(&$extension))? {
                    head = head.push_next(&mut self.$field);
                })*
                head
            }

            pub(super) fn for_each(&mut self, mut visit: impl FnMut(&str, &mut vk::Bool32)) {
                $(visit(stringify!($core), &mut self.core.$core);)*
                $($(visit(stringify!($name), &mut self.$field.$name);)*)*
            }
        }
    };
}

chain! {
    core {
        robust_buffer_access full_draw_index_uint32 image_cube_array independent_blend geometry_shader
        tessellation_shader sample_rate_shading dual_src_blend multi_draw_indirect draw_indirect_first_instance
        depth_clamp fill_mode_non_solid large_points multi_viewport sampler_anisotropy texture_compression_etc2
        texture_compression_astc_ldr texture_compression_bc vertex_pipeline_stores_and_atomics
        fragment_stores_and_atomics shader_tessellation_and_geometry_point_size shader_image_gather_extended
        shader_storage_image_extended_formats shader_storage_image_multisample shader_storage_image_read_without_format
        shader_storage_image_write_without_format shader_uniform_buffer_array_dynamic_indexing
        shader_sampled_image_array_dynamic_indexing shader_storage_buffer_array_dynamic_indexing
        shader_storage_image_array_dynamic_indexing shader_clip_distance shader_cull_distance shader_float64
        shader_int64 shader_int16 shader_resource_residency shader_resource_min_lod
    }
    vulkan_1_1: PhysicalDeviceVulkan11Features {
        storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
        storage_input_output16 multiview variable_pointers_storage_buffer variable_pointers shader_draw_parameters
    }
    vulkan_1_2: PhysicalDeviceVulkan12Features {
        draw_indirect_count storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
        shader_buffer_int64_atomics shader_shared_int64_atomics shader_float16 shader_int8 descriptor_indexing
        shader_uniform_texel_buffer_array_dynamic_indexing shader_storage_texel_buffer_array_dynamic_indexing
        shader_uniform_buffer_array_non_uniform_indexing shader_sampled_image_array_non_uniform_indexing
        shader_storage_buffer_array_non_uniform_indexing shader_storage_image_array_non_uniform_indexing
        shader_uniform_texel_buffer_array_non_uniform_indexing shader_storage_texel_buffer_array_non_uniform_indexing
        runtime_descriptor_array scalar_block_layout uniform_buffer_standard_layout shader_subgroup_extended_types
        host_query_reset timeline_semaphore buffer_device_address vulkan_memory_model vulkan_memory_model_device_scope
        vulkan_memory_model_availability_visibility_chains shader_output_viewport_index shader_output_layer
        subgroup_broadcast_dynamic_id
    }
    vulkan_1_3: PhysicalDeviceVulkan13Features {
        robust_image_access shader_demote_to_helper_invocation shader_terminate_invocation subgroup_size_control
        compute_full_subgroups synchronization2 shader_zero_initialize_workgroup_memory dynamic_rendering
        shader_integer_dot_product maintenance4
    }
    interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT if ext::fragment_shader_interlock::NAME {
        fragment_shader_sample_interlock fragment_shader_pixel_interlock
    }
    mesh: PhysicalDeviceMeshShaderFeaturesEXT if ext::mesh_shader::NAME { task_shader mesh_shader }
    robustness: PhysicalDeviceRobustness2FeaturesEXT if ext::robustness2::NAME {
        robust_buffer_access2 robust_image_access2
    }
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT if ext::shader_atomic_float::NAME {
        shader_buffer_float32_atomics shader_buffer_float32_atomic_add shader_buffer_float64_atomics
        shader_buffer_float64_atomic_add shader_shared_float32_atomics shader_shared_float32_atomic_add
        shader_shared_float64_atomics shader_shared_float64_atomic_add shader_image_float32_atomics
        shader_image_float32_atomic_add
    }
    atomic_float_2: PhysicalDeviceShaderAtomicFloat2FeaturesEXT if ext::shader_atomic_float2::NAME {
        shader_buffer_float16_atomics shader_buffer_float16_atomic_add shader_buffer_float16_atomic_min_max
        shader_buffer_float32_atomic_min_max shader_buffer_float64_atomic_min_max shader_shared_float16_atomics
        shader_shared_float16_atomic_add shader_shared_float16_atomic_min_max shader_shared_float32_atomic_min_max
        shader_shared_float64_atomic_min_max shader_image_float32_atomic_min_max
    }
    image_atomics: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT if ext::shader_image_atomic_int64::NAME {
        shader_image_int64_atomics
    }
    matrices: PhysicalDeviceCooperativeMatrixFeaturesKHR if khr::cooperative_matrix::NAME {
        cooperative_matrix cooperative_matrix_robust_buffer_access
    }
    barycentric: PhysicalDeviceFragmentShaderBarycentricFeaturesKHR if khr::fragment_shader_barycentric::NAME {
        fragment_shader_barycentric
    }
    portability: PhysicalDevicePortabilitySubsetFeaturesKHR if khr::portability_subset::NAME {
        multisample_array_image mutable_comparison_samplers shader_sample_rate_interpolation_functions
        tessellation_isolines tessellation_point_mode
    }
    clock: PhysicalDeviceShaderClockFeaturesKHR if khr::shader_clock::NAME { shader_subgroup_clock shader_device_clock }
    expect: PhysicalDeviceShaderExpectAssumeFeaturesKHR if khr::shader_expect_assume::NAME { shader_expect_assume }
    float_controls: PhysicalDeviceShaderFloatControls2FeaturesKHR if khr::shader_float_controls2::NAME {
        shader_float_controls2
    }
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR if khr::shader_maximal_reconvergence::NAME {
        shader_maximal_reconvergence
    }
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR if khr::shader_subgroup_rotate::NAME {
        shader_subgroup_rotate shader_subgroup_rotate_clustered
    }
    uniform_flow: PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR
        if khr::shader_subgroup_uniform_control_flow::NAME { shader_subgroup_uniform_control_flow }
    shared_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR
        if khr::workgroup_memory_explicit_layout::NAME {
        workgroup_memory_explicit_layout workgroup_memory_explicit_layout_scalar_block_layout
        workgroup_memory_explicit_layout8_bit_access workgroup_memory_explicit_layout16_bit_access
    }
}
