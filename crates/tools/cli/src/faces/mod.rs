//! The faces: each takes another tool's flags, and gives its exit codes and error lines.
//!
//! Build systems start them by the thousand, so they parse their arguments by hand and set nothing up.

mod args;

pub(crate) use args::Args;

use crate::failure::Outcome;

/// The face that stands for the tool `name`.
pub(crate) fn find(name: &str) -> Option<fn(Args) -> Outcome> {
    #[allow(clippy::match_single_binding)]
    match name {
        _ => None,
    }
}
