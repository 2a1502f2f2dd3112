/* What the test programs share. Each goes on after a failure, and `main` returns `failures != 0`. */

#include <shaderc/shaderc.h>
#include <stdio.h>
#include <string.h>

static _Atomic int failures;

static void fail(const char *file, int line, const char *condition) {
    failures++;
    fprintf(stderr, "%s:%d: %s\n", file, line, condition);
}

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

#define VERSION "#version 450\n"
#define EMPTY VERSION "void main() {}\n"

static shaderc_compiler_t compiler;

/* The next job's options, and the last job's result. */
static _Thread_local shaderc_compile_options_t options;
static _Thread_local shaderc_compilation_result_t result;

#define SET(name, ...) shaderc_compile_options_set_##name(options, ##__VA_ARGS__)

static void reset(void) {
    shaderc_compile_options_release(options);
    options = shaderc_compile_options_initialize();
}

static void finish(void) {
    shaderc_compile_options_release(options);
    if (result) shaderc_result_release(result);
}

static shaderc_compilation_status keep(shaderc_compilation_result_t next) {
    if (result) shaderc_result_release(result);
    result = next;
    return shaderc_result_get_compilation_status(result);
}

#define INTO(product, kind, source) \
    keep(shaderc_compile_into_##product(compiler, source, strlen(source), kind, "main.glsl", "start", options))

static bool says(const char *text) { return strstr(shaderc_result_get_error_message(result), text) != NULL; }

static bool has(const char *text) {
    return memmem(shaderc_result_get_bytes(result), shaderc_result_get_length(result), text, strlen(text)) != NULL;
}

static bool compiles(shaderc_shader_kind kind, const char *source) { return INTO(spv_assembly, kind, source) == 0; }

/* Whether the source compiles to assembly that has the text. */
static bool gives(shaderc_shader_kind kind, const char *source, const char *text) {
    if (!compiles(kind, source)) fputs(shaderc_result_get_error_message(result), stderr);
    return shaderc_result_get_length(result) > 0 && has(text);
}
