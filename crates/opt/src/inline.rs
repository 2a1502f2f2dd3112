//! Inlining. GPUs have no call stack, and the other passes work within one function.
//!
//! Each function that stays is copied once from the top, with each call replaced by a `Block` around a
//! copy of the callee, so the work is in step with the size of the result. Calls stay where the callee
//! says `DontInline`, where it may halt inside `continuing`, and where the budget or the depth runs out.

use scoria_ir::{
    Flags, Function, Item, Location, Module, Node, NodeKind, Operand, Operands, Region, Table, Terminator, Type, Value,
    Values,
};
use scoria_spirv::{DebugInfo, FunctionControl, Op};

use crate::Recipe;
use crate::support::debug_info::InlinedAt;
use crate::support::{Cloner, Fuel, MOST_EDGES, append, regions_of};

/// How many instructions inlining may add to a module.
const BUDGET: usize = 1 << 20;
/// How deep calls and regions may nest at a call that is inlined.
const MOST_DEPTH: usize = 128;
/// When optimizing for size, the largest function that is copied to several callers.
const SMALL: usize = 48;

#[derive(Clone, Copy, Default)]
struct Summary {
    own_size: usize,
    /// Its size with all calls inlined.
    size: usize,
    callers: usize,
    makes_calls: bool,
    may_halt: bool,
    /// An extended instruction in it names another function, which must be written first. A copy could make that a cycle.
    remarks_on_others: bool,
    /// It has a return other than the one that ends its body.
    returns_early: bool,
    returns: u32,
    is_open: bool,
    stays: bool,
}

/// `functions` lists callees first. Gives the functions that stay.
pub(crate) fn run(module: &mut Module, functions: &[Function], goal: Recipe, fuel: &mut Fuel) -> Vec<Function> {
    if functions.len() < 2 {
        return functions.to_vec();
    }
    let summaries = summarize(module, functions);
    let mut inliner = Inliner {
        cloner: Cloner::new(module),
        module,
        goal,
        fuel,
        summaries,
        budget: BUDGET,
        staying: Vec::new(),
        locals: Vec::new(),
    };
    inliner.module.root_functions().collect::<Vec<Function>>().into_iter().for_each(|root| inliner.keep(root));
    // The originals must last until the last copy is made.
    let mut rebuilt = Vec::new();
    while let Some(&function) = inliner.staying.get(rebuilt.len()) {
        rebuilt.push(inliner.rebuild(function));
    }
    for (&function, parts) in inliner.staying.iter().zip(rebuilt) {
        if let Some((body, locals)) = parts {
            (inliner.module[function].body, inliner.module[function].locals) = (Some(body), locals);
        }
    }
    inliner.staying
}

fn summarize(module: &Module, functions: &[Function]) -> Table<Function, Summary> {
    let mut summaries = Table::filled(Summary::default(), module.function_count());
    for &function in functions {
        let Some(body) = module[function].body else { continue };
        let mut own = Summary::default();
        module.walk_regions(body, &mut |region| {
            own.own_size += 1 + module[region].items.len();
            own.may_halt |= matches!(module[region].terminator, Terminator::Halt(..));
            own.returns_early |= region != body && matches!(module[region].terminator, Terminator::Return(_));
            own.returns += u32::from(matches!(module[region].terminator, Terminator::Return(Some(_))));
            for &item in &module[region].items {
                let Item::Inst(inst) = item else { continue };
                for callee in module
                    .operands(inst)
                    .iter()
                    .filter_map(|operand| operand.function())
                    .filter(|&callee| callee != function)
                {
                    summaries[callee].callers += 1;
                    own.remarks_on_others |= module[inst].op == Op::ExtInst;
                    own.size = own.size.saturating_add(summaries[callee].size);
                    (own.makes_calls, own.may_halt) = (true, own.may_halt || summaries[callee].may_halt);
                }
            }
        });
        own.returns_early |= !matches!(module[body].terminator, Terminator::Return(_));
        summaries[function] =
            Summary { size: own.size.saturating_add(own.own_size), callers: summaries[function].callers, ..own };
    }
    summaries
}

struct Inliner<'m> {
    module: &'m mut Module,
    goal: Recipe,
    fuel: &'m mut Fuel,
    summaries: Table<Function, Summary>,
    cloner: Cloner,
    budget: usize,
    staying: Vec<Function>,
    /// The variables of the function that is being rebuilt.
    locals: Vec<Value>,
}

/// The call whose callee is being copied.
#[derive(Default)]
struct Call {
    is_inlined: bool,
    /// The block that its returns leave.
    block: Option<Node>,
    inlined_at: Option<InlinedAt>,
}

#[derive(Clone, Copy)]
struct Nesting {
    depth: usize,
    in_continuing: bool,
}

impl Inliner<'_> {
    fn keep(&mut self, function: Function) {
        if !std::mem::replace(&mut self.summaries[function].stays, true) {
            self.staying.push(function);
        }
    }

    /// A new body and new locals for a function that makes calls.
    fn rebuild(&mut self, function: Function) -> Option<(Region, Vec<Value>)> {
        let original = self.module[function].body.filter(|_| self.summaries[function].makes_calls)?;
        self.locals = self.module[function].locals.clone();
        // Copies that were inlined elsewhere have bound these.
        self.module[function].params.iter().chain(&self.locals).for_each(|&own| self.cloner.bind(own, own));
        let body = self.module.new_region(Terminator::Unreachable);
        self.module[body].location = self.module[original].location;
        self.summaries[function].is_open = true;
        self.copy_region(original, body, &mut Call::default(), Nesting { depth: 0, in_continuing: false });
        self.summaries[function].is_open = false;
        Some((body, std::mem::take(&mut self.locals)))
    }

    #[inline]
    fn relocate(&mut self, location: Option<Location>, call: &mut Call) -> Option<Location> {
        match &mut call.inlined_at {
            Some(inlined_at) => location.map(|location| inlined_at.location(self.module, location)),
            None => location,
        }
    }

    fn copy_region(&mut self, from: Region, to: Region, call: &mut Call, nesting: Nesting) {
        let mut items = std::mem::take(&mut self.module[to].items);
        self.copy_items(from, &mut items, call, nesting);
        self.module[to].items = items;
        self.module[to].location = self.relocate(self.module[to].location, call);
        self.module[to].terminator = match (self.cloner.terminator(self.module, from), call.block) {
            (Terminator::Return(value), Some(block)) => Terminator::Break(block, value.into_iter().collect()),
            (terminator, _) => terminator,
        };
    }

    fn copy_items(&mut self, from: Region, out: &mut Vec<Item>, call: &mut Call, nesting: Nesting) {
        out.reserve(self.module[from].items.len());
        for position in 0..self.module[from].items.len() {
            match self.module[from].items[position] {
                Item::Inst(inst) => self.copy_inst(inst, out, call, nesting),
                Item::Node(node) => {
                    let copy = self.cloner.shell(self.module, node);
                    self.module[copy].location = self.relocate(self.module[copy].location, call);
                    let is_loop = matches!(self.module[node].kind, NodeKind::Loop { .. });
                    let pairs = regions_of(self.module, node).into_iter().zip(regions_of(self.module, copy));
                    for (index, (from, to)) in pairs.enumerate() {
                        let in_continuing = nesting.in_continuing || is_loop && index == 1;
                        self.copy_region(from, to, call, Nesting { depth: nesting.depth + 1, in_continuing });
                    }
                    out.push(Item::Node(copy));
                }
            }
        }
    }

    #[inline]
    fn copy_inst(&mut self, inst: Value, out: &mut Vec<Item>, call: &mut Call, nesting: Nesting) {
        let location = self.relocate(self.module[inst].location, call);
        match (self.module[inst].op, self.module.operands(inst)) {
            (Op::FunctionCall, &[Operand::Function(callee), ..])
                if self.should_inline(callee, nesting) && self.fuel.spend() =>
            {
                return self.inline(inst, callee, location, out, nesting);
            }
            (Op::ExtInst, _)
                if call.is_inlined && self.module.debug_inst(inst) == Some(DebugInfo::DebugFunctionDefinition) =>
            {
                return;
            }
            _ => {}
        }
        let copy = self.cloner.inst(self.module, inst);
        self.module[copy].location = location;
        out.push(Item::Inst(copy));
        for position in 0..self.module.operands(copy).len() {
            if let Operand::Function(callee) = self.module.operands(copy)[position] {
                self.keep(callee);
            }
        }
    }

    fn should_inline(&self, callee: Function, nesting: Nesting) -> bool {
        let (data, summary) = (&self.module[callee], self.summaries[callee]);
        let takes_only_data = || data.params.iter().all(|&param| self.module.is_data(self.module[param].ty));
        let is_too_large =
            self.goal == Recipe::Size && summary.callers > 1 && summary.size > SMALL && takes_only_data();
        let is_refused = data.control.contains(FunctionControl::DontInline)
            || summary.remarks_on_others
            || summary.may_halt && nesting.in_continuing;
        let fits =
            summary.size <= self.budget && nesting.depth < MOST_DEPTH && summary.returns <= MOST_EDGES && !is_too_large;
        data.body.is_some() && fits && !is_refused && !summary.is_open
    }

    fn inline(
        &mut self,
        inst: Value,
        callee: Function,
        location: Option<Location>,
        out: &mut Vec<Item>,
        nesting: Nesting,
    ) {
        let Some(body) = self.module[callee].body else { return };
        let args: Values = self.module.value_operands(inst).map(|arg| self.cloner.get(arg)).collect();
        self.cloner.bind_all(&self.module[callee].params, &args);
        self.budget -= self.summaries[callee].own_size;
        for position in 0..self.module[callee].locals.len() {
            let local = self.cloner.inst(self.module, self.module[callee].locals[position]);
            self.locals.push(local);
            // The call may run many times, but an initializer only once.
            if let Some(initializer) = self.module.initializer(local) {
                let (op, operands) = (self.module[local].op, Operands::from_slice(self.module.operands(local)));
                self.module.rewrite(local, op, &operands[..operands.len() - 1]);
                append(self.module, out, location, Op::Store, Type::VOID, &[local.into(), initializer.into()]);
            }
        }

        let mut call = Call { is_inlined: true, block: None, inlined_at: InlinedAt::new(self.module, location) };
        let nesting = Nesting { depth: nesting.depth + 1, ..nesting };
        self.summaries[callee].is_open = true;
        let result = if self.summaries[callee].returns_early {
            let (block, region) = self.module.new_block();
            (self.module[block].location, call.block) = (location, Some(block));
            self.copy_region(body, region, &mut call, nesting);
            out.push(Item::Node(block));
            (self.module[inst].ty != Type::VOID).then(|| self.module.add_result(block, self.module[inst].ty))
        } else {
            self.copy_items(body, out, &mut call, nesting);
            if let Terminator::Return(value) = self.cloner.terminator(self.module, body) { value } else { None }
        };
        self.summaries[callee].is_open = false;

        let Some(mut result) = result else { return };
        if self.module[inst].flags.has(Flags::NON_UNIFORM) {
            result = append(self.module, out, location, Op::CopyObject, self.module[inst].ty, &[result.into()]);
            self.module[result].flags |= Flags::NON_UNIFORM;
        }
        self.cloner.bind(inst, result);
    }
}
