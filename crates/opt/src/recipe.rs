//! Running passes, and the order in which the recipes do.

use scoria_ir::{Function, Module};

use crate::support::{Fuel, debug_info};
use crate::{
    Moment, Observer, Options, Pass, Recipe, dead_code, dead_globals, hoist_tables, inline, localize, lower_exits,
    promote, simplify, specialize, split, strip, unread_stores, unroll,
};

/// Each round can make indices and trip counts constant for the next. Real shaders settle in two or three.
pub(crate) const MOST_ROUNDS: usize = 8;

pub(crate) struct Driver<'a, 'o> {
    pub module: &'a mut Module,
    options: &'a Options,
    observer: &'a mut Observer<'o>,
    goal: Recipe,
    /// The functions that the roots reach. Calls that die later leave a few in vain, which does no harm.
    functions: Vec<Function>,
    /// How many more instructions unrolling may add.
    unroll_budget: usize,
    /// Set only while resources are being resolved, which mends the joins that it leaves.
    pub promotes_handles: bool,
    pub fuel: Fuel,
}

impl<'a, 'o> Driver<'a, 'o> {
    pub(crate) fn new(module: &'a mut Module, options: &'a Options, observer: &'a mut Observer<'o>) -> Self {
        let functions = module.reachable_functions();
        Self {
            module,
            options,
            observer,
            goal: Recipe::Speed,
            functions,
            unroll_budget: unroll::BUDGET,
            promotes_handles: false,
            fuel: Fuel::new(options.rewrite_limit),
        }
    }

    pub(crate) fn recipe(&mut self, recipe: Recipe) {
        self.goal = recipe;
        self.pass(Pass::Inline);
        self.pass(Pass::LocalizeGlobals);
        let mut is_fresh = true;
        for _ in 0..MOST_ROUNDS {
            is_fresh |= self.pass(Pass::SplitAggregates) | self.pass(Pass::Promote);
            if !is_fresh {
                break;
            }
            self.pass(Pass::Simplify);
            is_fresh = self.pass(Pass::DeadCode) | self.pass(Pass::Unroll);
        }
        if self.pass(Pass::UnreadStores) && self.pass(Pass::DeadCode) {
            self.pass(Pass::Simplify);
            self.pass(Pass::DeadCode);
        }
        self.pass(Pass::HoistTables);
        self.pass(Pass::DeadGlobals);
        self.goal = Recipe::Speed;
    }

    /// Runs one pass, and says whether it may have made work for another round.
    pub(crate) fn pass(&mut self, pass: Pass) -> bool {
        let may_run = match pass {
            Pass::Inline | Pass::SplitAggregates | Pass::Promote | Pass::Simplify | Pass::Unroll => self.fuel.is_left(),
            Pass::LocalizeGlobals | Pass::DeadCode | Pass::UnreadStores | Pass::HoistTables | Pass::DeadGlobals => {
                self.fuel.spend()
            }
            _ => true,
        };
        if !may_run {
            return false;
        }
        (self.observer)(Moment::Before, pass, self.module);
        let (module, functions, fuel) = (&mut *self.module, &mut self.functions, &mut self.fuel);
        let mut made_work = false;
        match pass {
            Pass::SplitAggregates => made_work = split::run(module, functions, fuel),
            Pass::Promote => made_work = promote::run(module, functions, self.promotes_handles, fuel),
            Pass::Simplify => made_work = simplify::run(module, functions, fuel),
            Pass::DeadCode => made_work = dead_code::run(module, functions),
            Pass::Unroll => made_work = unroll::run(module, functions, self.goal, &mut self.unroll_budget, fuel),
            Pass::Inline => *functions = inline::run(module, functions, self.goal, fuel),
            Pass::LocalizeGlobals => localize::run(module, functions, self.options),
            Pass::UnreadStores => made_work = unread_stores::run(module, functions),
            Pass::HoistTables => hoist_tables::run(module, functions),
            Pass::DeadGlobals => dead_globals::run(module, self.options),
            Pass::StripDebug => strip::debug(module, functions),
            Pass::StripNonSemantic => strip::non_semantic(module, functions),
            Pass::FreezeSpecConstants => specialize::freeze(module),
            Pass::FoldSpecConstants => specialize::fold(module),
            Pass::LowerExits => functions.iter().for_each(|&function| lower_exits::run(module, function)),
        }
        if matches!(pass, Pass::Inline | Pass::LocalizeGlobals | Pass::DeadGlobals | Pass::LowerExits) {
            debug_info::forget_what_is_gone(module);
        }
        (self.observer)(Moment::After, pass, self.module);
        made_work
    }
}
