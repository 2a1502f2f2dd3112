//! The optimizer. Internal to Scoria: its interface may change in any release.
//!
//! Each [`Pass`] is one file and one or two linear walks. No value, node or region is in two functions, so a pass makes
//! its tables once for them all. A [`Recipe`] runs them until they find nothing
//! more, and skips those that have nothing new to look at. Any list of passes is correct in any order.

#![forbid(unsafe_code)]

pub mod lowering;

mod dead_code;
mod dead_globals;
mod hoist_tables;
mod inline;
mod localize;
mod lower_exits;
mod negative_indices;
mod promote;
mod recipe;
mod resources;
mod simplify;
mod specialize;
mod split;
mod strip;
mod support;
mod unread_stores;
mod unroll;

use scoria_ir::Module;

pub use resources::{Unresolved, combine_samplers, resolve_resources};
pub use specialize::{freeze_spec_constant, spec_constants};

use crate::recipe::Driver;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Inline,
    LocalizeGlobals,
    SplitAggregates,
    Promote,
    Simplify,
    DeadCode,
    Unroll,
    UnreadStores,
    HoistTables,
    DeadGlobals,
    StripDebug,
    StripNonSemantic,
    FreezeSpecConstants,
    FoldSpecConstants,
    LowerExits,
}

const PASS_NAMES: [(Pass, &str); 15] = [
    (Pass::Inline, "inline"),
    (Pass::LocalizeGlobals, "localize-globals"),
    (Pass::SplitAggregates, "split-aggregates"),
    (Pass::Promote, "promote"),
    (Pass::Simplify, "simplify"),
    (Pass::DeadCode, "dead-code"),
    (Pass::Unroll, "unroll"),
    (Pass::UnreadStores, "unread-stores"),
    (Pass::HoistTables, "hoist-tables"),
    (Pass::DeadGlobals, "dead-globals"),
    (Pass::StripDebug, "strip-debug"),
    (Pass::StripNonSemantic, "strip-non-semantic"),
    (Pass::FreezeSpecConstants, "freeze-spec-constants"),
    (Pass::FoldSpecConstants, "fold-spec-constants"),
    (Pass::LowerExits, "lower-exits"),
];

impl Pass {
    pub fn name(self) -> &'static str {
        PASS_NAMES[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        PASS_NAMES.iter().find(|(_, known)| *known == name).map(|&(pass, _)| pass)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// `-O`.
    Speed,
    /// `-Os`: the same passes, but large functions with several callers stay, and unrolling stays small.
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Recipe(Recipe),
    Pass(Pass),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// These say what stays although no code uses it. Outputs always do.
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    /// Stops optimizing after this many rewrites, so that a wrong one can be found by bisection. A rewrite
    /// is an inlined call, a split or promoted variable, a simplified instruction or node, an unrolled loop,
    /// or one run of another pass.
    pub rewrite_limit: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

/// Is shown the module around each pass.
pub type Observer<'a> = dyn FnMut(Moment, Pass, &Module) + 'a;

/// Runs `steps`, and leaves the module ready for the writer. Gives the number of rewrites.
pub fn run(module: &mut Module, steps: &[Step], options: &Options, observer: &mut Observer<'_>) -> u64 {
    let mut driver = Driver::new(module, options, observer);
    for &step in steps.iter().chain(&[Step::Pass(Pass::LowerExits)]) {
        match step {
            Step::Recipe(recipe) => driver.recipe(recipe),
            Step::Pass(pass) => _ = driver.pass(pass),
        }
    }
    negative_indices::run(driver.module);
    driver.fuel.spent()
}

/// Runs `passes` alone, for an analysis that wants the exits as the source has them.
pub fn prepare(module: &mut Module, passes: &[Pass]) {
    let (options, mut observer) = (Options::default(), |_, _, _: &Module| {});
    let mut driver = Driver::new(module, &options, &mut observer);
    passes.iter().for_each(|&pass| _ = driver.pass(pass));
}

/// Does only what the writer needs.
pub fn legalize(module: &mut Module) {
    run(module, &[], &Options::default(), &mut |_, _, _| {});
}

/// Fixes every specialization constant at its default, and changes no code.
pub fn specialize(module: &mut Module) {
    specialize::freeze(module);
    specialize::fold(module);
}
