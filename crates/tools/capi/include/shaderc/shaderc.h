/* Scoria's GLSL and HLSL compiler, under the names and the binary interface of libshaderc.
 *
 * Any thread may call any function. Threads may share a compiler, a result, and options that none of them is changing.
 * Arguments are copied, so only the include callbacks and their data must outlast a call. Whatever a function makes is
 * freed by the matching `_release`, in any order. A null handle is always taken. */

#ifndef SHADERC_SHADERC_H_
#define SHADERC_SHADERC_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shaderc_compiler *shaderc_compiler_t;
typedef struct shaderc_compile_options *shaderc_compile_options_t;
typedef struct shaderc_compilation_result *shaderc_compilation_result_t;

/* ---- Compiling ---- */

typedef enum {
    /* This stage, whatever the source says. Each has two names. */
    shaderc_vertex_shader = 0, shaderc_glsl_vertex_shader = 0,
    shaderc_fragment_shader = 1, shaderc_glsl_fragment_shader = 1,
    shaderc_compute_shader = 2, shaderc_glsl_compute_shader = 2,
    shaderc_geometry_shader = 3, shaderc_glsl_geometry_shader = 3,
    shaderc_tess_control_shader = 4, shaderc_glsl_tess_control_shader = 4,
    shaderc_tess_evaluation_shader = 5, shaderc_glsl_tess_evaluation_shader = 5,
    shaderc_raygen_shader = 14, shaderc_glsl_raygen_shader = 14,
    shaderc_anyhit_shader = 15, shaderc_glsl_anyhit_shader = 15,
    shaderc_closesthit_shader = 16, shaderc_glsl_closesthit_shader = 16,
    shaderc_miss_shader = 17, shaderc_glsl_miss_shader = 17,
    shaderc_intersection_shader = 18, shaderc_glsl_intersection_shader = 18,
    shaderc_callable_shader = 19, shaderc_glsl_callable_shader = 19,
    shaderc_task_shader = 26, shaderc_glsl_task_shader = 26,
    shaderc_mesh_shader = 27, shaderc_glsl_mesh_shader = 27,

    /* The stage of the source's `#pragma shader_stage(...)`, or else this one. */
    shaderc_glsl_default_vertex_shader = 7,
    shaderc_glsl_default_fragment_shader = 8,
    shaderc_glsl_default_compute_shader = 9,
    shaderc_glsl_default_geometry_shader = 10,
    shaderc_glsl_default_tess_control_shader = 11,
    shaderc_glsl_default_tess_evaluation_shader = 12,
    shaderc_glsl_default_raygen_shader = 20,
    shaderc_glsl_default_anyhit_shader = 21,
    shaderc_glsl_default_closesthit_shader = 22,
    shaderc_glsl_default_miss_shader = 23,
    shaderc_glsl_default_intersection_shader = 24,
    shaderc_glsl_default_callable_shader = 25,
    shaderc_glsl_default_task_shader = 28,
    shaderc_glsl_default_mesh_shader = 29,

    /* Only the pragma's stage. */
    shaderc_glsl_infer_from_source = 6,
    shaderc_spirv_assembly = 13
} shaderc_shader_kind;

/* A compiler holds nothing, and costs nothing to make. */
shaderc_compiler_t shaderc_compiler_initialize(void);
void shaderc_compiler_release(shaderc_compiler_t compiler);

/* These give a module's words, its assembly, and the preprocessor's text. `size` is in bytes, without a final zero.
 * `name` appears in messages and goes to the include callback; no file is opened. `entry` is the entry point of HLSL,
 * and that of GLSL is always `main`. Null options are the defaults. The result is never null. */
shaderc_compilation_result_t shaderc_compile_into_spv(
    const shaderc_compiler_t compiler, const char *source, size_t size, shaderc_shader_kind kind, const char *name,
    const char *entry, const shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_compile_into_spv_assembly(
    const shaderc_compiler_t compiler, const char *source, size_t size, shaderc_shader_kind kind, const char *name,
    const char *entry, const shaderc_compile_options_t options);
shaderc_compilation_result_t shaderc_compile_into_preprocessed_text(
    const shaderc_compiler_t compiler, const char *source, size_t size, shaderc_shader_kind kind, const char *name,
    const char *entry, const shaderc_compile_options_t options);

/* From assembly to words, marked as SPIR-V 1.0. The options have no effect. */
shaderc_compilation_result_t shaderc_assemble_into_spv(
    const shaderc_compiler_t compiler, const char *source, size_t size, const shaderc_compile_options_t options);

/* The newest SPIR-V that can be made: a `shaderc_spirv_version`, and its revision. */
void shaderc_get_spv_version(unsigned int *version, unsigned int *revision);

/* ---- Results ---- */

typedef enum {
    shaderc_compilation_status_success = 0,
    shaderc_compilation_status_invalid_stage = 1,      /* Neither the kind nor a pragma gave one. No message. */
    shaderc_compilation_status_compilation_error = 2,  /* A fault in the source or the options. */
    shaderc_compilation_status_internal_error = 3,     /* A fault in Scoria, or no thread could be started. */
    shaderc_compilation_status_null_result_object = 4,
    shaderc_compilation_status_invalid_assembly = 5,
    /* Scoria gives none of these three. */
    shaderc_compilation_status_validation_error = 6,
    shaderc_compilation_status_transformation_error = 7,
    shaderc_compilation_status_configuration_error = 8
} shaderc_compilation_status;

shaderc_compilation_status shaderc_result_get_compilation_status(const shaderc_compilation_result_t result);

/* The output, which is empty after a failure. It is aligned for `uint32_t`, and a zero follows it. */
const char *shaderc_result_get_bytes(const shaderc_compilation_result_t result);
size_t shaderc_result_get_length(const shaderc_compilation_result_t result);

/* A line for each error and each warning, as `NAME:LINE: error: TEXT`. The wording may change. */
const char *shaderc_result_get_error_message(const shaderc_compilation_result_t result);
size_t shaderc_result_get_num_errors(const shaderc_compilation_result_t result);
size_t shaderc_result_get_num_warnings(const shaderc_compilation_result_t result);

/* It also frees the bytes and the message. */
void shaderc_result_release(shaderc_compilation_result_t result);

/* ---- Options ----
 *
 * They start as GLSL for Vulkan 1.0, unoptimized, with every switch off. A wrong argument to a setter is an error in
 * the compiles that use those options. */

shaderc_compile_options_t shaderc_compile_options_initialize(void);
shaderc_compile_options_t shaderc_compile_options_clone(const shaderc_compile_options_t options);
void shaderc_compile_options_release(shaderc_compile_options_t options);

/* ---- Options: the source ---- */

typedef enum { shaderc_source_language_glsl, shaderc_source_language_hlsl } shaderc_source_language;

void shaderc_compile_options_set_source_language(shaderc_compile_options_t options, shaderc_source_language language);

typedef enum {
    shaderc_profile_none, shaderc_profile_core, shaderc_profile_compatibility, shaderc_profile_es
} shaderc_profile;

/* Takes the place of `#version`. */
void shaderc_compile_options_set_forced_version_profile(
    shaderc_compile_options_t options, int version, shaderc_profile profile);

/* Reads text such as "450" or "310es". False if it is not a version of GLSL. */
bool shaderc_parse_version_profile(const char *text, int *version, shaderc_profile *profile);

/* A null value is empty. The last value for a name counts. */
void shaderc_compile_options_add_macro_definition(
    shaderc_compile_options_t options, const char *name, size_t name_length, const char *value, size_t value_length);

/* For Vulkan, takes GLSL that was written for OpenGL, by GL_EXT_vulkan_glsl_relaxed. */
void shaderc_compile_options_set_vulkan_rules_relaxed(shaderc_compile_options_t options, bool on);

/* With both of these, warnings are dropped. */
void shaderc_compile_options_set_suppress_warnings(shaderc_compile_options_t options);
void shaderc_compile_options_set_warnings_as_errors(shaderc_compile_options_t options);

/* ---- Options: includes ---- */

/* `#include "name"` is asked for as relative and, if that fails, as standard. `#include <name>` is only standard. */
enum shaderc_include_type { shaderc_include_type_relative, shaderc_include_type_standard };

/* A file, which must always come under the same name. To fail, leave the name empty and make the content the reason. */
typedef struct shaderc_include_result {
    const char *source_name;
    size_t source_name_length;
    const char *content;
    size_t content_length;
    void *user_data; /* For your release callback. */
} shaderc_include_result;

/* `from` names the file with the directive. `depth` is 1 for a directive in the main source. */
typedef shaderc_include_result *(*shaderc_include_resolve_fn)(
    void *user_data, const char *name, int type, const char *from, size_t depth);

/* Called once for each result, failures included, and after it has been called for the files that that one includes. */
typedef void (*shaderc_include_result_release_fn)(void *user_data, shaderc_include_result *result);

/* Without both callbacks, `#include` is an error. They run on the thread that asked for the compile, which may ask for
 * one file more than once. They may compile too, but must not throw or `longjmp`. */
void shaderc_compile_options_set_include_callbacks(
    shaderc_compile_options_t options, shaderc_include_resolve_fn resolve, shaderc_include_result_release_fn release,
    void *user_data);

/* ---- Options: the output ---- */

typedef enum {
    shaderc_target_env_vulkan = 0,
    shaderc_target_env_default = 0,
    shaderc_target_env_opengl = 1,
    /* These two are errors. */
    shaderc_target_env_opengl_compat = 2,
    shaderc_target_env_webgpu = 3
} shaderc_target_env;

typedef enum {
    shaderc_env_version_vulkan_1_0 = 0x400000,
    shaderc_env_version_vulkan_1_1 = 0x401000,
    shaderc_env_version_vulkan_1_2 = 0x402000,
    shaderc_env_version_vulkan_1_3 = 0x403000,
    shaderc_env_version_vulkan_1_4 = 0x404000,
    shaderc_env_version_opengl_4_5 = 450,
    shaderc_env_version_webgpu = 451
} shaderc_env_version;

/* `version` is a `shaderc_env_version`. Any other number, such as 0, is the environment's oldest. */
void shaderc_compile_options_set_target_env(
    shaderc_compile_options_t options, shaderc_target_env env, uint32_t version);

typedef enum {
    shaderc_spirv_version_1_0 = 0x10000,
    shaderc_spirv_version_1_1 = 0x10100,
    shaderc_spirv_version_1_2 = 0x10200,
    shaderc_spirv_version_1_3 = 0x10300,
    shaderc_spirv_version_1_4 = 0x10400,
    shaderc_spirv_version_1_5 = 0x10500,
    shaderc_spirv_version_1_6 = 0x10600
} shaderc_spirv_version;

/* Otherwise it is the newest that every device of the environment takes. */
void shaderc_compile_options_set_target_spirv(shaderc_compile_options_t options, shaderc_spirv_version version);

typedef enum {
    shaderc_optimization_level_zero, shaderc_optimization_level_size, shaderc_optimization_level_performance
} shaderc_optimization_level;

/* Optimizing also validates the module, and removes its names unless it has debug information. */
void shaderc_compile_options_set_optimization_level(
    shaderc_compile_options_t options, shaderc_optimization_level level);

/* Adds the source text and each instruction's line. */
void shaderc_compile_options_set_generate_debug_info(shaderc_compile_options_t options);

/* Keeps the resources that optimized code does not use. */
void shaderc_compile_options_set_preserve_bindings(shaderc_compile_options_t options, bool on);

/* Negates the Y of the output position. */
void shaderc_compile_options_set_invert_y(shaderc_compile_options_t options, bool on);

/* Makes `min`, `max` and `clamp` prefer a number to a NaN. */
void shaderc_compile_options_set_nan_clamp(shaderc_compile_options_t options, bool on);

/* It has no effect, since Scoria's optimizer uses up no ids. */
void shaderc_compile_options_set_max_id_bound(shaderc_compile_options_t options, uint32_t bound);

/* ---- Options: bindings and locations ---- */

/* These number whatever the source leaves without a binding, or without a location. */
void shaderc_compile_options_set_auto_bind_uniforms(shaderc_compile_options_t options, bool on);
void shaderc_compile_options_set_auto_map_locations(shaderc_compile_options_t options, bool on);

/* Makes each texture a combined image sampler, and removes the samplers. */
void shaderc_compile_options_set_auto_combined_image_sampler(shaderc_compile_options_t options, bool on);

typedef enum {
    shaderc_uniform_kind_image,
    shaderc_uniform_kind_sampler,
    shaderc_uniform_kind_texture,
    shaderc_uniform_kind_buffer, /* Uniform blocks, and `cbuffer`. */
    shaderc_uniform_kind_storage_buffer,
    shaderc_uniform_kind_unordered_access_view
} shaderc_uniform_kind;

/* Adds `base` to the bindings of one kind of resource, in every stage or in one. */
void shaderc_compile_options_set_binding_base(
    shaderc_compile_options_t options, shaderc_uniform_kind kind, uint32_t base);
void shaderc_compile_options_set_binding_base_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base);

/* ---- Options: HLSL ---- */

/* Sorts resources into those kinds by their class of register: `t` is a texture, and `u` an unordered access view. */
void shaderc_compile_options_set_hlsl_io_mapping(shaderc_compile_options_t options, bool on);

/* Packs the blocks of GLSL as HLSL's buffers are packed. */
void shaderc_compile_options_set_hlsl_offsets(shaderc_compile_options_t options, bool on);

/* Records semantics in the module, by SPV_GOOGLE_hlsl_functionality1. */
void shaderc_compile_options_set_hlsl_functionality1(shaderc_compile_options_t options, bool on);

/* Makes `half` and the minimum-precision types 16 bits wide. */
void shaderc_compile_options_set_hlsl_16bit_types(shaderc_compile_options_t options, bool on);

/* Places what has one register, in every stage or in one. The strings are such as "t3", "0" and "5". */
void shaderc_compile_options_set_hlsl_register_set_and_binding(
    shaderc_compile_options_t options, const char *reg, const char *set, const char *binding);
void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
    shaderc_compile_options_t options, shaderc_shader_kind stage, const char *reg, const char *set,
    const char *binding);

/* ---- Options: limits ---- */

typedef enum {
    shaderc_limit_max_lights, shaderc_limit_max_clip_planes, shaderc_limit_max_texture_units,
    shaderc_limit_max_texture_coords, shaderc_limit_max_vertex_attribs, shaderc_limit_max_vertex_uniform_components,
    shaderc_limit_max_varying_floats, shaderc_limit_max_vertex_texture_image_units,
    shaderc_limit_max_combined_texture_image_units, shaderc_limit_max_texture_image_units,
    shaderc_limit_max_fragment_uniform_components, shaderc_limit_max_draw_buffers,
    shaderc_limit_max_vertex_uniform_vectors, shaderc_limit_max_varying_vectors,
    shaderc_limit_max_fragment_uniform_vectors, shaderc_limit_max_vertex_output_vectors,
    shaderc_limit_max_fragment_input_vectors, shaderc_limit_min_program_texel_offset,
    shaderc_limit_max_program_texel_offset, shaderc_limit_max_clip_distances,
    shaderc_limit_max_compute_work_group_count_x, shaderc_limit_max_compute_work_group_count_y,
    shaderc_limit_max_compute_work_group_count_z, shaderc_limit_max_compute_work_group_size_x,
    shaderc_limit_max_compute_work_group_size_y, shaderc_limit_max_compute_work_group_size_z,
    shaderc_limit_max_compute_uniform_components, shaderc_limit_max_compute_texture_image_units,
    shaderc_limit_max_compute_image_uniforms, shaderc_limit_max_compute_atomic_counters,
    shaderc_limit_max_compute_atomic_counter_buffers, shaderc_limit_max_varying_components,
    shaderc_limit_max_vertex_output_components, shaderc_limit_max_geometry_input_components,
    shaderc_limit_max_geometry_output_components, shaderc_limit_max_fragment_input_components,
    shaderc_limit_max_image_units, shaderc_limit_max_combined_image_units_and_fragment_outputs,
    shaderc_limit_max_combined_shader_output_resources, shaderc_limit_max_image_samples,
    shaderc_limit_max_vertex_image_uniforms, shaderc_limit_max_tess_control_image_uniforms,
    shaderc_limit_max_tess_evaluation_image_uniforms, shaderc_limit_max_geometry_image_uniforms,
    shaderc_limit_max_fragment_image_uniforms, shaderc_limit_max_combined_image_uniforms,
    shaderc_limit_max_geometry_texture_image_units, shaderc_limit_max_geometry_output_vertices,
    shaderc_limit_max_geometry_total_output_components, shaderc_limit_max_geometry_uniform_components,
    shaderc_limit_max_geometry_varying_components, shaderc_limit_max_tess_control_input_components,
    shaderc_limit_max_tess_control_output_components, shaderc_limit_max_tess_control_texture_image_units,
    shaderc_limit_max_tess_control_uniform_components, shaderc_limit_max_tess_control_total_output_components,
    shaderc_limit_max_tess_evaluation_input_components, shaderc_limit_max_tess_evaluation_output_components,
    shaderc_limit_max_tess_evaluation_texture_image_units, shaderc_limit_max_tess_evaluation_uniform_components,
    shaderc_limit_max_tess_patch_components, shaderc_limit_max_patch_vertices, shaderc_limit_max_tess_gen_level,
    shaderc_limit_max_viewports, shaderc_limit_max_vertex_atomic_counters,
    shaderc_limit_max_tess_control_atomic_counters, shaderc_limit_max_tess_evaluation_atomic_counters,
    shaderc_limit_max_geometry_atomic_counters, shaderc_limit_max_fragment_atomic_counters,
    shaderc_limit_max_combined_atomic_counters, shaderc_limit_max_atomic_counter_bindings,
    shaderc_limit_max_vertex_atomic_counter_buffers, shaderc_limit_max_tess_control_atomic_counter_buffers,
    shaderc_limit_max_tess_evaluation_atomic_counter_buffers, shaderc_limit_max_geometry_atomic_counter_buffers,
    shaderc_limit_max_fragment_atomic_counter_buffers, shaderc_limit_max_combined_atomic_counter_buffers,
    shaderc_limit_max_atomic_counter_buffer_size, shaderc_limit_max_transform_feedback_buffers,
    shaderc_limit_max_transform_feedback_interleaved_components, shaderc_limit_max_cull_distances,
    shaderc_limit_max_combined_clip_and_cull_distances, shaderc_limit_max_samples,
    shaderc_limit_max_mesh_output_vertices_nv, shaderc_limit_max_mesh_output_primitives_nv,
    shaderc_limit_max_mesh_work_group_size_x_nv, shaderc_limit_max_mesh_work_group_size_y_nv,
    shaderc_limit_max_mesh_work_group_size_z_nv, shaderc_limit_max_task_work_group_size_x_nv,
    shaderc_limit_max_task_work_group_size_y_nv, shaderc_limit_max_task_work_group_size_z_nv,
    shaderc_limit_max_mesh_view_count_nv, shaderc_limit_max_mesh_output_vertices_ext,
    shaderc_limit_max_mesh_output_primitives_ext, shaderc_limit_max_mesh_work_group_size_x_ext,
    shaderc_limit_max_mesh_work_group_size_y_ext, shaderc_limit_max_mesh_work_group_size_z_ext,
    shaderc_limit_max_task_work_group_size_x_ext, shaderc_limit_max_task_work_group_size_y_ext,
    shaderc_limit_max_task_work_group_size_z_ext, shaderc_limit_max_mesh_view_count_ext,
    shaderc_limit_max_dual_source_draw_buffers_ext
} shaderc_limit;

/* Sets the value of a `gl_Max...` constant, and of the checks that go with it. */
void shaderc_compile_options_set_limit(shaderc_compile_options_t options, shaderc_limit limit, int value);

#ifdef __cplusplus
}
#endif

#endif
