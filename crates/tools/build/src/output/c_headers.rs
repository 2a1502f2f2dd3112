//! Artefacts as C arrays, and a header with a table of them all.

use std::collections::BTreeMap;
use std::fmt::Write;

use scoria::Error;

use super::files::Names;
use super::{Table, is_object};
use crate::manifest::is_identifier_character;
use crate::{Kind, plain_error};

pub(super) const NAME: &str = "shaders.h";

const TABLE_START: &str = "
/* `values` is like \"FOG=true,LIGHTS=4\", in the manifest's order. A zero follows a text, and `size` leaves it out. */
struct scoria_artefact {
    const char *shader, *values, *kind;
    const void *data;
    size_t size;
};

/* It ends with a row of zeros. */
static const struct scoria_artefact scoria_artefacts[] = {
";

/// The name of the array in a header: `sky_frag_spv` for `sky.frag.spv.h`.
fn symbol(file: &str) -> String {
    let stem = file.strip_suffix(".h").unwrap_or(file);
    let stem = if is_object(file) { stem.rsplit('/').next().unwrap_or(stem) } else { stem };
    let prefix = if is_object(file) || stem.starts_with(|first: char| first.is_ascii_digit()) { "shader_" } else { "" };
    prefix.to_owned() + &stem.replace(|character| !is_identifier_character(character), "_")
}

fn is_words(kind: &Kind) -> bool {
    kind.name == "spirv"
}

pub(super) fn array(file: &str, kind: &Kind, bytes: &[u8]) -> String {
    let (element, digits, numbers): (_, _, Vec<u32>) = if is_words(kind) {
        ("uint32_t", 8, bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    } else {
        ("uint8_t", 2, bytes.iter().chain(&[0]).map(|&byte| byte.into()).collect())
    };
    let mut text = format!("#pragma once\n#include <stdint.h>\n\nstatic const {element} {}[] = {{", symbol(file));
    for (index, number) in numbers.iter().enumerate() {
        _ = write!(text, "{}0x{number:0digits$x},", if index % 8 == 0 { "\n    " } else { "" });
    }
    text + "\n};\n"
}

pub(super) fn table(tables: &[Table<'_>], names: &Names<'_>) -> Result<String, Error> {
    let (mut files, mut lines) = (BTreeMap::new(), String::new());
    for (table, Table { shader, rows }) in tables.iter().enumerate() {
        let kinds = shader.method.recipe.kinds();
        for (index, row) in rows.iter().enumerate() {
            let values: Vec<_> =
                shader.macros.values(row.number).map(|(name, it)| format!("{name}={}", it.label())).collect();
            let start = format!("{}, {}", string(&shader.name), string(&values.join(",")));
            for (kind_index, kind) in kinds[..kinds.len() - 1].iter().enumerate() {
                let Some(file) = names.get(table, index, kind_index) else { continue };
                let (symbol, zero) = (symbol(&file), if is_words(kind) { "" } else { " - 1" });
                _ = writeln!(lines, "    {{{start}, \"{}\", {symbol}, sizeof {symbol}{zero}}},", kind.name);
                if file.contains(['"', '\\']) || *files.entry(symbol).or_insert_with(|| file.clone()) != file {
                    return Err(plain_error(format!("in C, the shader {} needs another `name`", shader.name)));
                }
            }
        }
    }
    let includes: String = files.values().map(|file| format!("#include \"{file}\"\n")).collect();
    Ok(format!("#pragma once\n#include <stddef.h>\n\n{includes}{TABLE_START}{lines}    {{0, 0, 0, 0, 0}}\n}};\n"))
}

/// A string literal. An octal escape has at most three digits, so it never takes in the character after it.
fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
