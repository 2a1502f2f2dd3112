/* What only Scoria's library does: scoria.h, and calls that libshaderc ignores or does not survive. */

#include <limits.h>
#include <pthread.h>
#include <scoria.h>

#include "check.h"

#define COUNTER VERSION "layout(set = 1, binding = 2) buffer Counter { uint count; };\nvoid main() { count++; }"
#define LAYOUT(type) "version = 1\n[[binding]]\nset = 1\nbinding = 2\ntype = '" type "'\nstages = ['compute']\n"

static _Thread_local scoria_result *outcome;

static bool succeeds(scoria_result *next) {
    scoria_result_release(outcome);
    return scoria_result_ok(outcome = next);
}

/* On the last result's module. */
#define CALL(function, ...) succeeds(scoria_##function( \
    shaderc_result_get_bytes(result), shaderc_result_get_length(result), (const char *const[]){__VA_ARGS__, NULL}))
#define IN(part, text) (strstr(scoria_result_##part(outcome), text) != NULL)

static void validation(void) {
    SET(target_env, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    CHECK(INTO(spv, shaderc_compute_shader, COUNTER) == 0);
    CHECK(CALL(validate, NULL) && !*scoria_result_messages(outcome) && !*scoria_result_source(outcome) && IN(json, "{}"));
    CHECK(!CALL(validate, "--target-env=vulkan1.0") && IN(messages, "1.5"));
    CHECK(CALL(validate, "--layout-text", LAYOUT("storage-buffer")));
    CHECK(!CALL(validate, "--layout-text", LAYOUT("sampler")) && IN(messages, "layout-07990"));
    CHECK(!CALL(validate, "--layout-text", LAYOUT("none")) && IN(messages, "layout:5"));
    CHECK(!CALL(validate, "--entry", "other") && IN(messages, "no entry point named `other`"));
    CHECK(!CALL(validate, "--help") && !strcmp(scoria_result_messages(outcome), "error: unexpected argument '--help' found\n"));

    char shifted[2048];
    size_t size = shaderc_result_get_length(result);
    memcpy(shifted + 1, shaderc_result_get_bytes(result), size);
    CHECK(succeeds(scoria_validate(shifted + 1, size, NULL)));
    for (size_t cut = 0; cut < size; cut += 7) {
        CHECK(!succeeds(scoria_validate(shifted + 1, cut, NULL)) && !IN(messages, "internal"));
        succeeds(scoria_reflect(shifted + 1, cut, NULL));
        CHECK(!IN(messages, "internal"));
    }
}

static void translation(void) {
    CHECK(INTO(spv, shaderc_compute_shader, COUNTER) == 0);
    CHECK(CALL(reflect, NULL) && IN(json, "\"descriptor_type\": \"storage-buffer\""));
    CHECK(CALL(translate, "--to=msl", "--msl-index", "1.2=buffer:9") && IN(source, "[[buffer(9)]]") && IN(json, "\"buffer\": 9"));
    CHECK(CALL(translate, "--to=glsl", "--opengl=310es") && IN(source, "#version 310 es") && IN(json, "\"slot\""));
    CHECK(CALL(translate, "--to=hlsl") && IN(source, "numthreads") && IN(json, "\"register\": \"u2\""));
    CHECK(!CALL(translate, "--to=glsl", "--opengl=330") && !*scoria_result_source(outcome));
    CHECK(!CALL(translate, "--to=hlsl", "--msl-ios") && IN(messages, "need `--to msl`"));
    CHECK(!CALL(translate, "--to=msl", "--layout-text", LAYOUT("sampler")) && IN(messages, "layout-07990"));
    CHECK(!CALL(translate, NULL) && IN(messages, "--to"));
    CHECK(scoria_version()[0] >= '0' && scoria_version()[0] <= '9');
}

static shaderc_include_result *resolve_to_null(void *data, const char *name, int type, const char *from, size_t depth) {
    CHECK(keep(shaderc_compile_into_spv(compiler, EMPTY, strlen(EMPTY), shaderc_vertex_shader, "inner", NULL, NULL)) == 0);
    return NULL;
}

static void release_nothing(void *data, shaderc_include_result *file) { failures++; }

static void wrong_arguments(void) {
    CHECK(keep(shaderc_assemble_into_spv(compiler, "\nOpNone", 7, NULL)) == shaderc_compilation_status_invalid_assembly);
    CHECK(says("assembly:2: error: ") && shaderc_result_get_num_errors(result) == 1);
    CHECK(keep(shaderc_compile_into_spv(NULL, NULL, 0, shaderc_vertex_shader, "", NULL, NULL)) == 2);
    SET(include_callbacks, resolve_to_null, release_nothing, NULL);
    CHECK(!compiles(shaderc_vertex_shader, EMPTY "#include <a>\n") && says("returned null"));
    SET(limit, -1, 0);
    CHECK(!compiles(shaderc_vertex_shader, EMPTY) && says("-1 is not a `shaderc_limit`"));
    reset();
    SET(hlsl_register_set_and_binding, "t0", "first", NULL);
    CHECK(!compiles(shaderc_vertex_shader, EMPTY) && says("`first`, given for `t0`, is not a number"));

    shaderc_compile_options_set_invert_y(NULL, true);
    shaderc_get_spv_version(NULL, NULL);
    CHECK(!shaderc_parse_version_profile(NULL, NULL, NULL));
    CHECK(keep(NULL) == shaderc_compilation_status_null_result_object && !has("x") && !says("x"));
    CHECK(!succeeds(scoria_reflect(NULL, 0, NULL)) && IN(messages, "error: "));
    CHECK(!succeeds(NULL) && !IN(messages, "error"));
}

static void *nest_deeply(void *unused) {
    char source[2048] = VERSION "layout(location = 0) in float x;\nvoid main() { gl_PointSize = ";
    for (int i = 0; i < 200; i++) strcat(source, "sin(");
    strcat(source, "x");
    for (int i = 0; i < 200; i++) strcat(source, ")");
    CHECK(INTO(spv, shaderc_vertex_shader, strcat(source, "; }")) == 0 && CALL(translate, "--to=msl"));
    succeeds(NULL);
    finish();
    return NULL;
}

static void small_stack(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + (32 << 10));
    CHECK(pthread_create(&thread, &attributes, nest_deeply, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

int main(void) {
    void (*const tests[])(void) = {validation, translation, wrong_arguments, small_stack};
    compiler = shaderc_compiler_initialize();
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        reset();
        tests[i]();
    }
    succeeds(NULL);
    finish();
    shaderc_compiler_release(compiler);
    return failures != 0;
}
