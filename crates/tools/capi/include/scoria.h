/* Scoria's validator, reflection and translators, for SPIR-V. <shaderc/shaderc.h> has the compiler.
 *
 * Any thread may call any function, and threads may share a result. Nothing is kept of the arguments.
 *
 * `code` is a module of `size` bytes, in either byte order and with any alignment. `options` is null, or a list of
 * strings that ends in a null pointer. They are flags as a command line has them, such as {"--to", "msl", NULL}.
 * Later releases add flags, and keys to the JSON. A flag that a function does not take is an error. */

#ifndef SCORIA_H
#define SCORIA_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It is never null, and must be released. */
typedef struct scoria_result scoria_result;

/* Checks a module against the rules of SPIR-V and Vulkan.
 *   --target-env ENV    such as vulkan1.2; by default the oldest Vulkan that takes the module's version
 *   --layout-text TOML  the contents of a layout file, which the entry point must fit
 *   --entry NAME        that entry point, if there are several; `main` by default */
scoria_result *scoria_validate(const void *code, size_t size, const char *const *options);

/* Describes a module's entry points and resources, in the JSON of `scoria reflect --json`. It does not validate. */
scoria_result *scoria_reflect(const void *code, size_t size, const char *const *options);

/* Validates a module, with those flags, and gives source for one entry point. The JSON says where resources went.
 *   --to msl|glsl|hlsl  required
 * It also takes --invert-y, and what `scoria compile --help` lists under Translation and Metal, but for --layout. */
scoria_result *scoria_translate(const void *code, size_t size, const char *const *options);

/* Whether there was no error. */
bool scoria_result_ok(const scoria_result *result);

/* These are UTF-8, are never null, and last as long as the result. */
const char *scoria_result_messages(const scoria_result *result); /* Errors and warnings, for people. */
const char *scoria_result_source(const scoria_result *result);   /* A translation, or nothing. */
const char *scoria_result_json(const scoria_result *result);     /* An object, which may be empty. */

/* It takes null too. */
void scoria_result_release(scoria_result *result);

/* The library's release, such as "0.1.0". */
const char *scoria_version(void);

#ifdef __cplusplus
}
#endif

#endif
