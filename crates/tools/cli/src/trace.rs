//! The flags that watch the optimizer, which every command that optimizes takes.

use std::fmt::Display;

use scoria::PassEvent;

use crate::io;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub(crate) struct Trace {
    /// Print the IR to standard error before each of the optimizer's passes.
    #[arg(long, help_heading = "Debugging Scoria")]
    pub(crate) print_before_all: bool,
    /// Print the IR to standard error after each pass.
    #[arg(long, help_heading = "Debugging Scoria")]
    pub(crate) print_after_all: bool,
    /// Check the module after each pass.
    #[arg(long, help_heading = "Debugging Scoria")]
    pub(crate) validate_after_all: bool,
}

impl Trace {
    /// Applies one of the flags, and says whether `flag` is one.
    pub(crate) fn apply(&mut self, flag: &str) -> bool {
        match flag {
            "--print-before-all" => self.print_before_all = true,
            "--print-after-all" => self.print_after_all = true,
            "--validate-after-all" => self.validate_after_all = true,
            _ => return false,
        }
        true
    }

    pub(crate) fn print(self, pass: &str, is_done: bool, module: &dyn Display) {
        if if is_done { self.print_after_all } else { self.print_before_all } {
            io::complain(&format!("; IR {} pass {pass}\n{module}\n", if is_done { "after" } else { "before" }));
        }
    }

    pub(crate) fn observer(self) -> impl FnMut(PassEvent<'_>) {
        move |event| self.print(event.pass, event.is_done, event.module)
    }
}
