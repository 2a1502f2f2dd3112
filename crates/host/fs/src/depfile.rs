//! Dependencies as a Makefile rule, which Make, Ninja and CMake read.

use std::path::Path;

/// The rule that `target` depends on `paths`, with the characters that mean something to Make escaped.
pub fn depfile(target: impl AsRef<Path>, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut rule = String::new();
    push_escaped(&mut rule, target.as_ref());
    rule.push(':');
    for path in paths {
        rule.push(' ');
        push_escaped(&mut rule, path.as_ref());
    }
    rule + "\n"
}

fn push_escaped(rule: &mut String, path: &Path) {
    // Backslashes are plain, as in Windows paths, except before a character that one would escape.
    let mut backslashes = 0;
    let text = path.to_string_lossy();
    for (index, character) in text.char_indices() {
        match character {
            // The colon of a Windows drive.
            ':' if index == 1 && text[2..].starts_with(['\\', '/']) => {}
            ' ' | '\t' | '#' | ':' => rule.extend(std::iter::repeat_n('\\', backslashes + 1)),
            '$' => rule.push('$'),
            _ => {}
        }
        // A rule has no way to hold a line break. A wildcard matches it, and at worst causes a rebuild.
        rule.push(if matches!(character, '\n' | '\r') { '?' } else { character });
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    rule.extend(std::iter::repeat_n('\\', backslashes));
}
