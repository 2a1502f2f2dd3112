//! Definitions that the output holds when it needs them.

/// Each is a comment with its name, and then its text. One may use those before it.
const HELPERS: &str = include_str!("helpers.metal");

/// The helpers that `code` mentions, with those that they do. No name of a shader's starts with `spv` and is a helper's.
pub(crate) fn needed_by(code: &str) -> String {
    let mut needed = String::new();
    for (name, text) in HELPERS.rsplit("// helper ").filter_map(|helper| helper.split_once('\n')) {
        if [code, &needed].iter().any(|user| user.contains(&format!("{name}(")) || user.contains(&format!("{name}<"))) {
            needed.insert_str(0, &format!("{}\n\n", text.trim_end()));
        }
    }
    needed
}
