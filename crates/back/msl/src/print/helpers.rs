//! Definitions that the output holds when it needs them.

/// Each is a comment with its name, and then its text. One may use those before it.
const HELPERS: &str = include_str!("helpers.metal");

pub(super) fn is_helper(name: &str) -> bool {
    name.starts_with("spv") && HELPERS.contains(&["// helper ", name, "\n"].concat())
}

#[derive(Default)]
pub(super) struct Helpers {
    used: Vec<String>,
}

impl Helpers {
    /// Notes the use of a function or a template, which may be a helper.
    pub(super) fn name<'a>(&mut self, name: &'a str) -> &'a str {
        if name.starts_with("spv") && !self.used.iter().any(|used| used == name) {
            self.used.push(name.to_owned());
        }
        name
    }

    pub(super) fn text(&self) -> String {
        let mut needed = String::new();
        if self.used.is_empty() {
            return needed;
        }
        for (name, text) in HELPERS.rsplit("// helper ").filter_map(|helper| helper.split_once('\n')) {
            if self.used.iter().any(|used| used == name) || needed.contains(&format!("{name}(")) {
                needed.insert_str(0, &format!("{}\n\n", text.trim_end()));
            }
        }
        needed
    }
}
