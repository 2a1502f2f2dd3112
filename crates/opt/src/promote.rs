//! Takes local variables out of memory: SSA construction.
//!
//! A survey numbers the accesses in source order and finds the stretch in which each variable can be
//! live. The rewrite then keeps a table of current values. A node threads a variable through its joins only
//! if it stores to it and the variable outlives it, so no dominator tree is needed and few parameters die.

use scoria_ir::{
    Effect, Flags, Function, Item, Module, Node, NodeKind, Operand, Operands, Region, Table, Terminator, Type,
    TypeKind, Value, Values,
};
use scoria_spirv::{DebugInfo, Op};
use smallvec::SmallVec;

use crate::support::{
    Fuel, MOST_EDGES, Substitution, append, bodies, debug_info, has_fixed_path, holds_resource, is_chain,
    is_plain_access, regions_of,
};

/// A handle must not go through a join, so variables that hold any stay unless `takes_handles`.
pub(crate) fn run(module: &mut Module, functions: &[Function], takes_handles: bool, fuel: &mut Fuel) -> bool {
    let mut functions: Vec<Function> = functions.iter().copied().filter(|&it| !module[it].locals.is_empty()).collect();
    if functions.is_empty() {
        return false;
    }
    let mut survey = Survey::new(module, &functions, takes_handles);
    bodies(module, &functions).into_iter().for_each(|body| survey.region(module, body));
    survey.finish();
    survey.variables.iter_mut().for_each(|variable| variable.is_promoted = variable.is_promoted && fuel.spend());
    functions.retain(|&function| {
        let (count, locals) = (module[function].locals.len(), &mut module[function].locals);
        locals.retain(|&local| survey.promoted(local).is_none());
        locals.len() < count
    });
    if functions.is_empty() {
        return false;
    }
    let current: Vec<_> = survey.variables.iter().map(|variable| module.initializer(variable.pointer)).collect();
    let (bodies, seen) = (bodies(module, &functions), vec![0; current.len()]);
    let mut promoter =
        Promoter { substitution: Substitution::new(module), module, survey, current, seen, open: Vec::new() };
    bodies.into_iter().for_each(|body| promoter.region(body));
    true
}

/// A position in source order.
type Time = u32;

struct Variable {
    pointer: Value,
    ty: Type,
    is_promoted: bool,
    /// The region and time of a whole store that dominates every other access, if there is one so far.
    definition: Option<(Region, Time)>,
    was_accessed: bool,
    /// The last read, and the innermost loop around it.
    last_read: (Time, Option<Node>),
    /// It holds nothing that is needed outside these times.
    live: (Time, Time),
    declaration: Option<Value>,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    start: Time,
    end: Time,
    /// Its part of [`Survey::stores`].
    stores: (u32, u32),
    outer_loop: Option<Node>,
    /// How many terminators name it.
    edges: u32,
}

struct Survey {
    variables: Vec<Variable>,
    /// For a pointer into a variable, one more than the variable's index.
    roots: Table<Value, u32>,
    /// The variable of each store, in source order.
    stores: Vec<u32>,
    extents: Table<Node, Extent>,
    is_open: Table<Region, bool>,
    innermost_loop: Option<Node>,
    now: Time,
}

impl Survey {
    fn new(module: &Module, functions: &[Function], takes_handles: bool) -> Self {
        let (mut variables, mut roots) = (Vec::new(), Table::filled(0, module.value_count()));
        let locals = functions.iter().flat_map(|&function| &module[function].locals);
        for &pointer in locals.filter(|&&local| module[local].op == Op::Variable) {
            // A ray query cannot even be loaded.
            let is_value = |&ty: &Type| {
                module.is_data(ty) || module.pointer_class(ty).is_some() || takes_handles && holds_resource(module, ty)
            };
            let Some(ty) = module.pointee(module[pointer].ty).filter(is_value) else { continue };
            let (definition, last_read, live, declaration) = (None, (0, None), (0, 0), None);
            variables.push(Variable {
                pointer,
                ty,
                is_promoted: true,
                definition,
                was_accessed: false,
                last_read,
                live,
                declaration,
            });
            roots[pointer] = variables.len() as u32;
        }
        let (extents, is_open) =
            (Table::filled(Extent::default(), module.node_count()), Table::filled(false, module.region_count()));
        Self { variables, roots, stores: Vec::new(), extents, is_open, innermost_loop: None, now: 0 }
    }

    #[inline]
    fn index_of(&self, pointer: Value) -> Option<usize> {
        (self.roots.lookup(pointer) as usize).checked_sub(1)
    }

    #[inline]
    fn promoted(&self, pointer: Value) -> Option<usize> {
        self.index_of(pointer).filter(|&index| self.variables[index].is_promoted)
    }

    #[inline]
    fn escape(&mut self, pointer: Value) {
        if let Some(index) = self.index_of(pointer) {
            self.variables[index].is_promoted = false;
        }
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    fn region(&mut self, module: &Module, region: Region) {
        self.is_open[region] = true;
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.inst(module, inst, region),
                Item::Node(node) => self.node(module, node),
            }
        }
        module[region].terminator.for_each_value(|used| self.escape(used));
        module[region].terminator.target().into_iter().for_each(|target| self.extents[target].edges += 1);
        self.is_open[region] = false;
    }

    fn node(&mut self, module: &Module, node: Node) {
        let (kind, outer_loop) = (&module[node].kind, self.innermost_loop);
        let (start, first_store) = (self.tick(), self.stores.len() as u32);
        kind.for_each_value(|used| self.escape(used));
        if let NodeKind::Loop { .. } = kind {
            self.innermost_loop = Some(node);
        }
        kind.regions().for_each(|inner| self.region(module, inner));
        self.innermost_loop = outer_loop;
        let (stores, edges) = ((first_store, self.stores.len() as u32), self.extents[node].edges);
        self.extents[node] = Extent { start, end: self.tick(), stores, outer_loop, edges };
        if edges > MOST_EDGES {
            self.stores[first_store as usize..]
                .iter()
                .for_each(|&index| self.variables[index as usize].is_promoted = false);
        }
    }

    #[inline]
    fn inst(&mut self, module: &Module, inst: Value, region: Region) {
        for (position, operand) in module.operands(inst).iter().enumerate() {
            let &Operand::Value(used) = operand else { continue };
            let Some(index) = self.index_of(used) else { continue };
            if position == 0 && is_chain(module[inst].op) {
                self.roots[inst] = index as u32 + 1;
                self.variables[index].is_promoted &= has_fixed_path(module, inst);
            } else if position == 0 && is_plain_access(module, inst) {
                self.access(module, inst, index, used, region);
            } else if module.effect(inst) != Effect::Weak {
                self.variables[index].is_promoted = false;
            } else if used == self.variables[index].pointer && module.debug_inst(inst) == Some(DebugInfo::DebugDeclare)
            {
                self.variables[index].declaration = Some(inst);
            }
        }
    }

    fn access(&mut self, module: &Module, inst: Value, index: usize, pointer: Value, region: Region) {
        let now = self.tick();
        let variable = &mut self.variables[index];
        let is_store = module[inst].op == Op::Store;
        let is_whole_store = is_store && pointer == variable.pointer;
        variable.definition = match std::mem::replace(&mut variable.was_accessed, true) {
            false => is_whole_store.then_some((region, now)),
            true => variable.definition.filter(|&(home, _)| self.is_open[home]),
        };
        if is_store {
            self.stores.push(index as u32);
        }
        if !is_whole_store {
            variable.last_read = (now, self.innermost_loop);
            // An array too large to split is better off in memory than copied at each store.
            variable.is_promoted &= !(is_store
                && matches!(module[variable.ty], TypeKind::Array { .. })
                && module.pointee(module[pointer].ty) != Some(variable.ty));
        }
    }

    /// A read keeps a variable live to the end of each loop that its definition is not in.
    fn finish(&mut self) {
        for variable in &mut self.variables {
            let (start, (mut end, mut around)) = (variable.definition.map_or(0, |(_, time)| time), variable.last_read);
            while let Some(extent) = around.map(|node| self.extents[node]).filter(|extent| extent.start > start) {
                (end, around) = (extent.end, extent.outer_loop);
            }
            variable.live = (start, end);
        }
    }
}

type Indices = SmallVec<[u32; 8]>;

/// The variables that an open node threads.
struct Threads {
    node: Node,
    /// Through its results.
    outer: Indices,
    /// From region to region: round a loop, or from case to case.
    inner: Indices,
}

struct Promoter<'m> {
    module: &'m mut Module,
    survey: Survey,
    substitution: Substitution,
    /// What each variable holds at this point. `None` is undefined.
    current: Vec<Option<Value>>,
    /// The start of the last node that listed each variable.
    seen: Vec<Time>,
    open: Vec<Threads>,
}

impl Promoter<'_> {
    fn value(&mut self, index: usize) -> Value {
        self.current[index].unwrap_or_else(|| self.module.undef(self.survey.variables[index].ty))
    }

    fn values(&mut self, indices: &[u32]) -> Values {
        indices.iter().map(|&index| self.value(index as usize)).collect()
    }

    /// A new parameter for each variable, which then holds it.
    fn params(&mut self, indices: &[u32]) -> Values {
        let param = |&index: &u32| {
            let variable = &self.survey.variables[index as usize];
            let param = self.module.new_param(variable.ty);
            self.module[param].flags = self.module[variable.pointer].flags.decorations();
            self.current[index as usize] = Some(param);
            param
        };
        indices.iter().map(param).collect()
    }

    fn region(&mut self, region: Region) {
        let items = std::mem::take(&mut self.module[region].items);
        let mut out = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Inst(inst) => self.inst(inst, &mut out),
                Item::Node(node) => {
                    self.node(node);
                    out.push(item);
                }
            }
        }
        self.module[region].items = out;
        self.terminator(region);
    }

    fn terminator(&mut self, region: Region) {
        let mut terminator = std::mem::take(&mut self.module[region].terminator);
        terminator.map_values(|used| self.substitution.get(used));
        let open = std::mem::take(&mut self.open);
        if let Some(target) = terminator.target()
            && let Some(threads) = open.iter().rfind(|threads| threads.node == target)
        {
            match &mut terminator {
                Terminator::Break(_, args) => args.extend(self.values(&threads.outer)),
                Terminator::Continue(_, args) | Terminator::Repeat(_, args) | Terminator::Fallthrough(_, args) => {
                    args.extend(self.values(&threads.inner));
                }
                Terminator::RepeatIf { next, results, .. } => {
                    next.extend(self.values(&threads.inner));
                    results.extend(self.values(&threads.outer));
                }
                _ => {}
            }
        }
        (self.open, self.module[region].terminator) = (open, terminator);
    }

    fn node(&mut self, node: Node) {
        self.module[node].kind.map_values(|used| self.substitution.get(used));
        let extent = self.survey.extents[node];
        let (mut stored, mut outer) = (Indices::new(), Indices::new());
        for &index in &self.survey.stores[extent.stores.0 as usize..extent.stores.1 as usize] {
            let variable = &self.survey.variables[index as usize];
            let is_live = variable.is_promoted && variable.live.0 < extent.start && extent.start < variable.live.1;
            if is_live && std::mem::replace(&mut self.seen[index as usize], extent.start) != extent.start {
                stored.push(index);
                outer.extend((extent.end < variable.live.1).then_some(index));
            }
        }
        let regions = regions_of(self.module, node);
        if stored.is_empty() {
            return regions.into_iter().for_each(|region| self.region(region));
        }
        let mut is_fallen_into = SmallVec::<[bool; 8]>::from_elem(false, regions.len() + 1);
        if let NodeKind::Switch { .. } = self.module[node].kind {
            for (index, &case) in regions.iter().enumerate() {
                let falls = |region: Region| matches!(self.module[region].terminator, Terminator::Fallthrough(to, _) if to == node);
                self.module.walk_regions(case, &mut |region| is_fallen_into[index + 1] |= falls(region));
            }
        }
        let on_entry: SmallVec<[Option<Value>; 8]> = stored.iter().map(|&index| self.current[index as usize]).collect();
        self.open.push(Threads { node, outer, inner: stored.clone() });
        for (position, region) in regions.into_iter().enumerate() {
            stored.iter().zip(&on_entry).for_each(|(&index, &value)| self.current[index as usize] = value);
            let is_loop = matches!(self.module[node].kind, NodeKind::Loop { .. });
            if is_loop || is_fallen_into[position] {
                self.thread_into(node, position, &stored);
            }
            self.region(region);
        }
        if let Some(threads) = self.open.pop() {
            let results = self.params(&threads.outer);
            self.module[node].results.extend(results);
        }
    }

    /// Gives the region at `position` of a loop or switch parameters for these variables.
    fn thread_into(&mut self, node: Node, position: usize, indices: &[u32]) {
        let (first, new) = (self.values(indices), self.params(indices));
        let region = match &mut self.module[node].kind {
            NodeKind::Loop { params, init, .. } if position == 0 => {
                params.extend(new);
                return init.extend(first);
            }
            NodeKind::Switch { cases, .. } => {
                cases[position].args.extend(first);
                cases[position].body
            }
            NodeKind::Loop { continuing, .. } => *continuing,
            _ => return,
        };
        self.module[region].params.extend(new);
    }

    /// Appends the constant indices that lead from a variable to `pointer`.
    fn push_path(&self, pointer: Value, path: &mut Operands) {
        let mut args = self.module.value_operands(pointer);
        if let (true, Some(base)) = (is_chain(self.module[pointer].op), args.next()) {
            self.push_path(base, path);
            path.extend(args.filter_map(|index| self.module.as_u32(index)).map(Operand::Literal));
        }
    }

    #[inline]
    fn inst(&mut self, inst: Value, out: &mut Vec<Item>) {
        self.substitution.apply(self.module, inst);
        let op = self.module[inst].op;
        let pointer = match op {
            Op::ExtInst => self.module.value_operands(inst).find(|&used| self.survey.promoted(used).is_some()),
            _ => self.module.arg(inst, 0),
        };
        match pointer.and_then(|pointer| Some((pointer, self.survey.promoted(pointer)?))) {
            None => out.push(Item::Inst(inst)),
            Some((pointer, index)) if op == Op::Load => self.load(inst, pointer, index, out),
            Some((pointer, index)) if op == Op::Store => self.store(inst, pointer, index, out),
            Some((_, index)) if Some(inst) == self.survey.variables[index].declaration => {
                self.describe(index, inst, out)
            }
            // A chain, or another weak use.
            Some(_) => {}
        }
    }

    fn load(&mut self, inst: Value, pointer: Value, index: usize, out: &mut Vec<Item>) {
        let whole = self.value(index);
        let mut operands = Operands::from_slice(&[whole.into()]);
        self.push_path(pointer, &mut operands);
        if operands.len() == 1 && !self.module[inst].flags.has(Flags::NON_UNIFORM) {
            return self.substitution.replace(inst, whole);
        }
        self.module.rewrite(inst, if operands.len() == 1 { Op::CopyObject } else { Op::CompositeExtract }, &operands);
        out.push(Item::Inst(inst));
    }

    fn store(&mut self, inst: Value, pointer: Value, index: usize, out: &mut Vec<Item>) {
        let Some(mut value) = self.module.arg(inst, 1) else { return };
        let mut operands = Operands::from_slice(&[value.into(), value.into()]);
        self.push_path(pointer, &mut operands);
        if operands.len() > 2 {
            operands[1] = self.value(index).into();
            let Variable { pointer, ty, .. } = self.survey.variables[index];
            value = append(self.module, out, self.module[inst].location, Op::CompositeInsert, ty, &operands);
            self.module[value].flags = self.module[pointer].flags & Flags::RELAXED_PRECISION;
        }
        self.current[index] = Some(value);
        self.describe(index, inst, out);
    }

    /// Tells a debugger what a variable holds after `inst`.
    #[inline]
    fn describe(&mut self, index: usize, inst: Value, out: &mut Vec<Item>) {
        if let (Some(declaration), Some(value)) = (self.survey.variables[index].declaration, self.current[index]) {
            let note = debug_info::value_for(self.module, declaration, value);
            self.module[note].location = self.module[inst].location;
            out.push(Item::Inst(note));
        }
    }
}
