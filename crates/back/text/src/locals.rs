//! Where a function's local variables are declared: at their first store if that comes before every other use and in
//! a scope that holds them all, and else at the top of the function.

use rustc_hash::FxHashMap;
use scoria_ir::{Function, Item, Module, Region, Value};
use scoria_spirv::Op;

use crate::schedule::is_local;

#[derive(Clone, Copy, Debug)]
struct Home {
    store: Value,
    region: Region,
    depth: usize,
    /// The item of that region that holds the last use so far.
    last_use: Item,
}

#[derive(Debug, Default)]
pub(crate) struct Locals {
    /// None for a variable that goes at the top.
    homes: FxHashMap<Value, Option<Home>>,
    /// The regions being walked, outermost first, each with its current item.
    open: Vec<(Region, Item)>,
}

impl Locals {
    pub(crate) fn new(module: &Module, function: Function) -> Self {
        let mut locals = Self::default();
        if let Some(body) = module[function].body.filter(|_| !module[function].locals.is_empty()) {
            locals.homes.reserve(module[function].locals.len());
            locals.region(module, body);
        }
        locals
    }

    pub(crate) fn is_at_top(&self, variable: Value) -> bool {
        self.homes.get(&variable).is_some_and(Option::is_none)
    }

    /// The variable that `store` declares, with the item that holds its last use.
    pub(crate) fn declared_by(&self, module: &Module, store: Value) -> Option<(Value, Item)> {
        let variable = module.arg(store, 0).filter(|_| module[store].op == Op::Store)?;
        let home = (*self.homes.get(&variable)?).filter(|home| home.store == store)?;
        Some((variable, home.last_use))
    }

    fn region(&mut self, module: &Module, region: Region) {
        for &item in &module[region].items {
            self.open.push((region, item));
            match item {
                Item::Inst(inst) => {
                    for (position, operand) in module.value_operands(inst).enumerate() {
                        let is_whole_store = position == 0 && module[inst].op == Op::Store;
                        self.note(module, operand, is_whole_store.then_some((inst, region)));
                    }
                }
                Item::Node(node) => module[node].kind.regions().for_each(|inner| self.region(module, inner)),
            }
            self.open.pop();
        }
    }

    #[inline]
    fn note(&mut self, module: &Module, variable: Value, store: Option<(Value, Region)>) {
        if !is_local(module, variable) {
            return;
        }
        let depth = self.open.len() - 1;
        let store = store.filter(|_| module.initializer(variable).is_none());
        let home = self.homes.entry(variable).or_insert(store.map(|(store, region)| Home {
            store,
            region,
            depth,
            last_use: Item::Inst(store),
        }));
        let still_open = |home: Home| self.open.get(home.depth).filter(|(region, _)| *region == home.region);
        *home = home.and_then(|home| Some(Home { last_use: still_open(home)?.1, ..home }));
    }
}
