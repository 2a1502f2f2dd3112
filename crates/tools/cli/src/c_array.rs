//! A module's words as C source.

use std::fmt::Write;

/// The words in hexadecimal with commas between them, in indented lines, with no newline at the end.
pub(crate) fn hex_words(words: &[u32], per_line: usize, indent: &str) -> String {
    let mut text = String::with_capacity(words.len() * 12);
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            text.push_str(if index % per_line == 0 { ",\n" } else { "," });
        }
        if index % per_line == 0 {
            text.push_str(indent);
        }
        _ = write!(text, "{word:#010x}");
    }
    text
}

/// Refuses a name that C would read as anything but one identifier.
pub(crate) fn identifier(name: &str) -> Result<String, String> {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_identifier_char);
    if is_identifier { Ok(name.to_owned()) } else { Err(format!("'{name}' is not a C identifier")) }
}

/// An identifier like `name`.
pub(crate) fn identifier_like(name: &str) -> String {
    let like = name.replace(|character| !is_identifier_char(character), "_");
    identifier(&like).unwrap_or_else(|_| format!("_{like}"))
}

fn is_identifier_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
