//! The flags that say how far to optimize.

use clap::ValueEnum;
use scoria::{Optimization, Options};

#[derive(Debug, clap::Args)]
pub(super) struct OptimizeArgs {
    /// Optimize: -O for speed, -Os for size, -O0 not at all.
    #[arg(long, short = 'O', value_enum, value_name = "GOAL", num_args = 0..=1, require_equals = true, default_missing_value = "speed", overrides_with = "optimize")]
    optimize: Option<Goal>,
    /// Stop optimizing after N rewrites, to find a wrong one by bisection.
    #[arg(long, value_name = "N", help_heading = "Debugging Scoria")]
    pub(super) opt_limit: Option<u64>,
}

impl OptimizeArgs {
    pub(super) fn apply(&self, default: Optimization, options: &mut Options) {
        options.rewrite_limit = self.opt_limit;
        options.optimization = match self.optimize {
            Some(Goal::None) => Optimization::None,
            Some(Goal::Speed) => Optimization::Speed,
            Some(Goal::Size) => Optimization::Size,
            None if self.opt_limit.is_some() => Optimization::Speed,
            None => default,
        };
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Goal {
    None,
    Speed,
    Size,
}

/// Spells out `-Os` and `-O0`. If clap took a value joined to `-O`, it would also take the file after a bare one.
pub(super) fn expand_short_flags(words: &mut [String]) {
    for word in words.iter_mut().take_while(|word| *word != "--") {
        *word = match word.as_str() {
            "-Os" => "--optimize=size".into(),
            "-O0" => "--optimize=none".into(),
            _ => continue,
        };
    }
}
