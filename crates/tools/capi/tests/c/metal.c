/* The manual's example. */

#include <scoria.h>
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *source = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }";
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compilation_result_t module =
        shaderc_compile_into_spv(compiler, source, strlen(source), shaderc_fragment_shader, "fill.frag", "main", NULL);
    fputs(shaderc_result_get_error_message(module), stderr);

    const char *flags[] = {"--to", "msl", "--msl-version", "2.4", NULL};
    scoria_result *metal = scoria_translate(shaderc_result_get_bytes(module), shaderc_result_get_length(module), flags);
    fputs(scoria_result_messages(metal), stderr);
    fputs(scoria_result_source(metal), stdout);

    bool ok = scoria_result_ok(metal);
    scoria_result_release(metal);
    shaderc_result_release(module);
    shaderc_compiler_release(compiler);
    return !ok;
}
