/* What Scoria's library and libshaderc both do. Every function is called, and every option is seen to have its effect. */

#include <pthread.h>
#include <stdlib.h>

#include "check.h"

#define VERTEX shaderc_vertex_shader
#define FRAGMENT shaderc_fragment_shader

static const uint32_t *words(void) { return (const uint32_t *)shaderc_result_get_bytes(result); }

static void products(void) {
    CHECK(INTO(spv, VERTEX, EMPTY) == shaderc_compilation_status_success && words()[0] == 0x07230203);
    CHECK(words()[shaderc_result_get_length(result) / 4 - 1] == 0x00010038);
    CHECK(shaderc_result_get_num_errors(result) == 0 && !*shaderc_result_get_error_message(result));
    CHECK(gives(VERTEX, EMPTY, "OpEntryPoint Vertex %main \"main\""));
    CHECK(strlen(shaderc_result_get_bytes(result)) == shaderc_result_get_length(result));

    SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    const char *assembly = "OpCapability Shader, and no more";
    CHECK(keep(shaderc_assemble_into_spv(compiler, assembly, 19, options)) == 0);
    CHECK(shaderc_result_get_length(result) == 28 && words()[1] == 0x10000 && words()[5] == 0x00020011);
    CHECK(keep(shaderc_compile_into_spv(compiler, EMPTY "junk", strlen(EMPTY), VERTEX, "a.hlsl", "main", NULL)) == 0);

    unsigned version, revision;
    shaderc_get_spv_version(&version, &revision);
    CHECK(version == shaderc_spirv_version_1_6 && revision == 1);
}

static void messages(void) {
    CHECK(INTO(spv, VERTEX, VERSION "#error one\n") == shaderc_compilation_status_compilation_error);
    CHECK(says("main.glsl:2: error: ") && says("one") && shaderc_result_get_length(result) == 0);
    CHECK(shaderc_result_get_num_errors(result) >= 1);
    CHECK(keep(shaderc_compile_into_spv(compiler, EMPTY, strlen(EMPTY), VERTEX, NULL, "main", NULL)) == 2);

    const char *warns = VERSION "#extension GL_NO_such : enable\nvoid main() {}";
    CHECK(compiles(VERTEX, warns) && shaderc_result_get_num_warnings(result) == 1 && says("main.glsl:2: warning: "));
    SET(warnings_as_errors);
    CHECK(!compiles(VERTEX, warns) && shaderc_result_get_num_errors(result) == 1 && says("main.glsl:2: error: "));
    SET(suppress_warnings);
    SET(warnings_as_errors);
    CHECK(compiles(VERTEX, warns) && shaderc_result_get_num_warnings(result) == 0);
}

static void stages(void) {
#define STAGE(name, model, text) {shaderc_##name##_shader, shaderc_glsl_default_##name##_shader, model, VERSION text "void main() {}"}
#define RAYS "#extension GL_EXT_ray_tracing : require\n"
#define MESH "#extension GL_EXT_mesh_shader : require\n"
    const struct { shaderc_shader_kind forced, fallback; const char *model, *source; } all[] = {
        STAGE(vertex, "Point Vertex", ""),
        STAGE(fragment, "Point Fragment", ""),
        STAGE(compute, "Point GLCompute", ""),
        STAGE(geometry, "Point Geometry", "layout(points) in; layout(points, max_vertices = 1) out;"),
        STAGE(tess_control, "Point TessellationControl", "layout(vertices = 3) out;"),
        STAGE(tess_evaluation, "Point TessellationEvaluation", "layout(quads) in;"),
        STAGE(raygen, "Point RayGeneration", RAYS),
        STAGE(anyhit, "Point AnyHit", RAYS),
        STAGE(closesthit, "Point ClosestHit", RAYS),
        STAGE(miss, "Point Miss", RAYS),
        STAGE(intersection, "Point Intersection", RAYS),
        STAGE(callable, "Point Callable", RAYS),
        STAGE(task, "Point TaskEXT", MESH),
        STAGE(mesh, "Point MeshEXT", MESH "layout(points, max_vertices = 1, max_primitives = 1) out;"),
    };
    SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    SET(forced_version_profile, 460, shaderc_profile_none);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        CHECK(gives(all[i].forced, all[i].source, all[i].model));
        CHECK(gives(all[i].fallback, all[i].source, all[i].model));
    }
    const char *declared = VERSION "#pragma shader_stage(fragment)\nvoid main() {}";
    CHECK(gives(VERTEX, declared, "Point Vertex"));
    CHECK(gives(shaderc_glsl_default_vertex_shader, declared, "Point Fragment"));
    CHECK(gives(shaderc_glsl_infer_from_source, declared, "Point Fragment"));
    CHECK(INTO(spv, shaderc_glsl_infer_from_source, EMPTY) == shaderc_compilation_status_invalid_stage);
    CHECK(INTO(spv, shaderc_glsl_infer_from_source, VERSION "#pragma shader_stage(none)\n") == 2);
}

static void macros(void) {
    shaderc_compile_options_add_macro_definition(options, "A?", 1, "first", 5);
    shaderc_compile_options_add_macro_definition(options, "A", 1, "second?", 6);
    shaderc_compile_options_add_macro_definition(options, "B", 1, NULL, 0);
    shaderc_compile_options_t original = options;
    options = shaderc_compile_options_clone(original);
    shaderc_compile_options_add_macro_definition(original, "A", 1, "third", 5);
    shaderc_compile_options_release(original);
    CHECK(INTO(preprocessed_text, shaderc_glsl_infer_from_source, VERSION "A B end") == 0);
    CHECK(has("second") && has("end") && !has("?") && !has("B"));
    shaderc_compile_options_release(shaderc_compile_options_clone(NULL));
}

typedef struct { char calls[256]; size_t open; pthread_t thread; } Log;

static shaderc_include_result *resolve(void *data, const char *name, int type, const char *from, size_t depth) {
    Log *log = data;
    CHECK(pthread_equal(log->thread, pthread_self()));
    sprintf(strchr(log->calls, 0), "%s %d %s %zu; ", name, type, from, depth);
    CHECK(++log->open == depth);
    shaderc_include_result file = {"", 0, "not here", 8, NULL};
    if (!strcmp(name, "twice")) {
        file.source_name = "/caf\xe9";
        file.content = "#ifndef SEEN\n#define SEEN\n#include \"twice\"\n#include \"system\"\n#endif\n";
    } else if (!strcmp(name, "system") && type == shaderc_include_type_standard) {
        file.source_name = "/system";
        file.content = "void main() {}\n";
    }
    file.source_name_length = strlen(file.source_name);
    file.content_length = strlen(file.content);
    return memcpy(malloc(sizeof file), &file, sizeof file);
}

static void release(void *data, shaderc_include_result *file) {
    ((Log *)data)->open--;
    free(file);
}

static void includes(void) {
    CHECK(!compiles(VERTEX, VERSION "#include \"twice\"\n") && says("main.glsl:2: error: "));
    Log log = {"", 0, pthread_self()};
    SET(include_callbacks, resolve, release, &log);
    CHECK(compiles(VERTEX, VERSION "#include \"twice\"\n") && log.open == 0);
    CHECK(!strcmp(log.calls, "twice 0 main.glsl 1; twice 0 /caf\xe9 2; system 0 /caf\xe9 2; system 1 /caf\xe9 2; "));
    Log compiled = log;
    *log.calls = 0;
    CHECK(INTO(preprocessed_text, shaderc_glsl_infer_from_source, VERSION "#include \"twice\"\n") == 0);
    CHECK(has("void main") && !strcmp(log.calls, compiled.calls));
    *log.calls = 0;
    CHECK(!compiles(VERTEX, EMPTY "#include <absent>\n") && says("not here") && log.open == 0);
    CHECK(!strcmp(log.calls, "absent 1 main.glsl 1; "));
}

static void versions(void) {
    const uint32_t spirv[] = {0x10000, 0x10300, 0x10500, 0x10600, 0x10600};
    for (uint32_t minor = 0; minor < 5; minor++) {
        SET(target_env, shaderc_target_env_vulkan, 1 << 22 | minor << 12);
        CHECK(INTO(spv, VERTEX, EMPTY) == 0 && words()[1] == spirv[minor]);
    }
    SET(target_spirv, shaderc_spirv_version_1_4);
    SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    CHECK(INTO(spv, VERTEX, EMPTY) == 0 && words()[1] == 0x10400);
    SET(target_spirv, (shaderc_spirv_version)0x10700);
    CHECK(!compiles(VERTEX, EMPTY));

    reset();
    SET(target_env, shaderc_target_env_opengl_compat, 0);
    CHECK(!compiles(VERTEX, EMPTY));
    SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_opengl_4_5);
    CHECK(!compiles(VERTEX, EMPTY));
    SET(target_env, shaderc_target_env_opengl, 0);
    SET(vulkan_rules_relaxed, true);
    CHECK(gives(FRAGMENT, EMPTY, "OriginLowerLeft"));

    reset();
    SET(forced_version_profile, 310, shaderc_profile_es);
    CHECK(gives(VERTEX, "void main() {}", "OpSource ESSL 310"));
    int version;
    shaderc_profile profile;
    CHECK(shaderc_parse_version_profile("310es", &version, &profile) && version == 310 && profile == shaderc_profile_es);
    CHECK(shaderc_parse_version_profile("450 core", &version, &profile) && profile == shaderc_profile_core);
    CHECK(shaderc_parse_version_profile("140", &version, &profile) && profile == shaderc_profile_none);
    CHECK(!shaderc_parse_version_profile("999", &version, &profile) && !shaderc_parse_version_profile("450x", &version, &profile));
}

static void code(void) {
    const char *source = VERSION "layout(binding = 7) uniform Unused { float u; };\nlayout(location = 0) in vec4 p;\n"
                                 "vec4 f() { return max(p, p.wzyx); }\nvoid main() { gl_Position = f(); }";
    CHECK(gives(VERTEX, source, "OpFunctionCall") && has("OpName") && has("FMax") && !has("OpLine") && !has("Negate"));
    SET(nan_clamp, true);
    SET(invert_y, true);
    SET(max_id_bound, 1 << 24);
    CHECK(gives(VERTEX, source, "NMax"));
    for (int level = shaderc_optimization_level_size; level <= shaderc_optimization_level_performance; level++) {
        SET(optimization_level, level);
        CHECK(compiles(VERTEX, source) && !has("OpFunctionCall") && !has("OpName") && !has("Binding 7"));
    }
    SET(preserve_bindings, true);
    SET(generate_debug_info);
    CHECK(gives(VERTEX, source, "Binding 7") && has("OpName") && has("OpLine"));
}

static void limits(void) {
    const char *source = VERSION "float a[gl_MaxDrawBuffers == 3 && gl_MaxSamples == 5 ? 1 : -1];\nvoid main() {}";
    CHECK(!compiles(FRAGMENT, source));
    for (int limit = 0; limit <= shaderc_limit_max_dual_source_draw_buffers_ext; limit++) SET(limit, limit, 64);
    SET(limit, shaderc_limit_max_draw_buffers, 3);
    SET(limit, shaderc_limit_max_samples, 5);
    CHECK(compiles(FRAGMENT, source));
}

static void bindings(void) {
    const char *source = VERSION "uniform texture2D t; uniform sampler s; layout(r32f) uniform image2D i;\n"
        "uniform U { float x; } u; buffer B { float x; vec3 y; } b; in vec2 p;\n"
        "void main() { b.x = u.x + imageLoad(i, ivec2(0)).x + texture(sampler2D(t, s), p).x; }";
    SET(auto_bind_uniforms, true);
    CHECK(!compiles(FRAGMENT, source));
    SET(auto_map_locations, true);
    for (int kind = 0; kind <= shaderc_uniform_kind_storage_buffer; kind++) SET(binding_base, kind, 10 * kind + 10);
    CHECK(gives(FRAGMENT, source, "%i Binding 10") && has("%s Binding 20") && has("%t Binding 30"));
    CHECK(has("%u Binding 40") && has("%b Binding 50") && has("%p Location 0") && has("%B 1 Offset 16"));
    SET(binding_base_for_stage, FRAGMENT, shaderc_uniform_kind_image, 60);
    SET(binding_base_for_stage, VERTEX, shaderc_uniform_kind_sampler, 70);
    SET(hlsl_offsets, true);
    CHECK(gives(FRAGMENT, source, "%i Binding 60") && has("%s Binding 20") && has("%B 1 Offset 4"));
    SET(auto_bind_uniforms, false);
    CHECK(!compiles(FRAGMENT, source));

    const char *loose = VERSION "uniform vec4 place;\nvoid main() { gl_Position = place; }";
    SET(auto_bind_uniforms, true);
    CHECK(!compiles(VERTEX, loose));
    SET(vulkan_rules_relaxed, true);
    CHECK(gives(VERTEX, loose, "gl_DefaultUniformBlock"));
}

static void hlsl(void) {
    const char *source = "Texture2D t : register(t3); SamplerState s : register(s1); RWTexture2D<float> w : register(u2);\n"
        "float4 start(float2 p : PLACE) : SV_Target { half h = (half)p.x; w[uint2(0, 0)] = (float)h; return t.Sample(s, p); }";
    SET(source_language, shaderc_source_language_hlsl);
    CHECK(gives(FRAGMENT, source, "\"start\"") && has("%t Binding 3") && !has("Float16") && !has("\"PLACE\""));
    SET(hlsl_io_mapping, true);
    SET(binding_base, shaderc_uniform_kind_unordered_access_view, 10);
    SET(hlsl_16bit_types, true);
    SET(hlsl_functionality1, true);
    CHECK(gives(FRAGMENT, source, "%w Binding 12") && has("Float16") && has("\"PLACE\""));
    SET(hlsl_register_set_and_binding, "t3", "4", "5");
    SET(hlsl_register_set_and_binding_for_stage, FRAGMENT, "s1", "6", "7");
    SET(hlsl_register_set_and_binding_for_stage, VERTEX, "u2", "8", "9");
    CHECK(gives(FRAGMENT, source, "%t Binding 5") && has("%t DescriptorSet 4") && has("%s Binding 7") && has("%w Binding 12"));
    SET(auto_combined_image_sampler, true);
    CHECK(gives(FRAGMENT, source, "OpTypeSampledImage") && !has("%s Binding"));

    const char *vertex = "float4 start(float4 p : PLACE) : SV_Position { return p; }";
    CHECK(compiles(VERTEX, vertex) && !has("OpFNegate"));
    SET(invert_y, true);
    CHECK(gives(VERTEX, vertex, "OpFNegate"));
}

static void *work(void *shared) {
    for (int round = 0; round < 5; round++) {
        CHECK(keep(shaderc_compile_into_spv(compiler, EMPTY, strlen(EMPTY), VERTEX, "a", "main", shared)) == 0);
        reset();
        includes();
    }
    finish();
    return NULL;
}

static void threads(void) {
    pthread_t all[8];
    SET(optimization_level, shaderc_optimization_level_performance);
    for (int i = 0; i < 8; i++) CHECK(pthread_create(&all[i], NULL, work, options) == 0);
    for (int i = 0; i < 8; i++) pthread_join(all[i], NULL);
}

int main(void) {
    void (*const tests[])(void) = {products, messages, stages, macros, includes, versions, code, limits, bindings, hlsl, threads};
    compiler = shaderc_compiler_initialize();
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        reset();
        tests[i]();
    }
    shaderc_compiler_release(compiler);
    CHECK(shaderc_result_get_length(result) > 0);
    finish();
    return failures != 0;
}
