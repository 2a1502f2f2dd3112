//! Derivatives and barriers that only some invocations reach.
//!
//! A value varies if it comes from an input that differs between the invocations that must agree: a quad's for a
//! derivative, and a workgroup's for a barrier. Control flow diverges at a branch on such a value, and stays so until the
//! end of each node that only some of them leave early. What is read from memory at one address counts as one value, and
//! a discarded fragment as still taking part.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Decor, EntryPoint, Item, Location, Module, Node, NodeKind, Region, Table, Terminator, Value};
use scoria_spirv::{BuiltIn, Class, Decoration, ExecutionModel, GroupOperation, Op, Scope, StorageClass};

use crate::Warning;

/// Each round carries what it has learnt round the loops once more. Stopping early only loses warnings.
const MOST_ROUNDS: usize = 16;

const SAME_IN_WORKGROUP: [BuiltIn; 10] = [
    BuiltIn::WorkgroupId,
    BuiltIn::NumWorkgroups,
    BuiltIn::WorkgroupSize,
    BuiltIn::NumSubgroups,
    BuiltIn::SubgroupSize,
    BuiltIn::DrawIndex,
    BuiltIn::ViewIndex,
    BuiltIn::DeviceIndex,
    BuiltIn::PrimitiveId,
    BuiltIn::PatchVertices,
];

/// It needs calls to be inlined and variables to be promoted.
pub fn divergent_operations(module: &Module) -> Vec<Warning> {
    let mut seen = FxHashSet::default();
    let mut warnings: Vec<Warning> = module.entry_points.iter().flat_map(|entry| check(module, entry)).collect();
    // A function that was inlined twice has its lines twice.
    warnings.retain(|it| seen.insert((it.message.clone(), it.location.map(|at| (module[at].file, module[at].line)))));
    warnings
}

fn check(module: &Module, entry: &EntryPoint) -> Vec<Warning> {
    let Some(body) = module[entry.function].body else { return Vec::new() };
    let mut walk = Walk {
        module,
        is_fragment: entry.model == ExecutionModel::Fragment,
        varies: Table::filled(false, module.value_count()),
        joins: FxHashMap::default(),
        open: Vec::new(),
        uneven_loops: FxHashMap::default(),
        learnt: true,
        warnings: Vec::new(),
    };
    for _ in 0..MOST_ROUNDS {
        if std::mem::take(&mut walk.learnt) {
            walk.warnings.clear();
            walk.region(body, None);
        }
    }
    walk.warnings
}

/// The branch at which the invocations parted, and how many nodes were open around it.
#[derive(Clone, Copy)]
struct Divergence {
    branch: Option<Location>,
    depth: usize,
}

/// An early exit that only some invocations take: its cause, and how many nodes stay open where it leads.
type Exit = Option<(Divergence, usize)>;

fn farther(a: Exit, b: Exit) -> Exit {
    [a, b].into_iter().flatten().min_by_key(|(_, level)| *level)
}

/// What the edges into a parameter or a result bring. If all bring one value, it does not matter who takes which.
struct Join {
    first: Value,
    is_mixed: bool,
    is_uneven: bool,
}

struct Walk<'m> {
    module: &'m Module,
    is_fragment: bool,
    /// For a variable, whether what it holds does.
    varies: Table<Value, bool>,
    joins: FxHashMap<Value, Join>,
    open: Vec<Node>,
    /// The loops that invocations leave in different rounds.
    uneven_loops: FxHashMap<Node, Divergence>,
    learnt: bool,
    warnings: Vec<Warning>,
}

impl Walk<'_> {
    fn mark(&mut self, value: Value, varies: bool) {
        self.learnt |= varies && !std::mem::replace(&mut self.varies[value], true);
    }

    fn pass(&mut self, params: &[Value], args: &[Value], is_uneven: bool) {
        for (&param, &arg) in params.iter().zip(args) {
            let join = self.joins.entry(param).or_insert(Join { first: arg, is_mixed: false, is_uneven: false });
            (join.is_mixed, join.is_uneven) = (join.is_mixed || arg != join.first, join.is_uneven || is_uneven);
            let differs = join.is_mixed && join.is_uneven;
            self.mark(param, differs || self.varies[arg]);
        }
    }

    fn region(&mut self, region: Region, mut divergence: Option<Divergence>) -> Exit {
        let (module, mut exit) = (self.module, None);
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.inst(inst, divergence),
                Item::Node(node) => {
                    let left = self.node(node, divergence);
                    exit = farther(exit, left);
                    // The rest of this region is as uneven as a branch in the node that the exit leads to.
                    divergence = left.map(|(cause, _)| Divergence { depth: self.open.len(), ..cause }).or(divergence);
                }
            }
        }
        farther(exit, self.terminator(region, divergence))
    }

    fn terminator(&mut self, region: Region, divergence: Option<Divergence>) -> Exit {
        let (module, terminator) = (self.module, &self.module[region].terminator);
        let Some(node) = terminator.target() else {
            return divergence.filter(|_| matches!(terminator, Terminator::Return(_))).map(|cause| (cause, 0));
        };
        let level = self.open.iter().rposition(|&open| open == node)? + 1;
        // Invocations that parted outside the node are all together inside it.
        let mut parted = divergence.filter(|cause| cause.depth >= level);
        match (terminator, &module[node].kind) {
            (Terminator::Continue(_, args), NodeKind::Loop { continuing, .. }) => {
                self.pass(&module[*continuing].params, args, parted.is_some());
            }
            (Terminator::Repeat(_, args), NodeKind::Loop { params, .. }) => self.pass(params, args, false),
            (Terminator::RepeatIf { condition, next, .. }, NodeKind::Loop { params, .. }) => {
                self.pass(params, next, false);
                let own = Divergence { branch: module[region].location, depth: level };
                parted = self.varies[*condition].then_some(own).or(parted);
            }
            (Terminator::Fallthrough(_, args), NodeKind::Switch { cases, .. }) => {
                for case in cases.iter().filter(|case| module[case.body].params.len() == args.len()) {
                    self.pass(&module[case.body].params, args, parted.is_some());
                }
            }
            _ => {}
        }
        if let Some(args) = terminator.results_for(node) {
            self.pass(&module[node].results, args, parted.is_some());
            if let (Some(cause), NodeKind::Loop { .. }) = (parted, &module[node].kind) {
                self.learnt |= self.uneven_loops.insert(node, Divergence { depth: level, ..cause }).is_none();
                // One value is another in each round.
                module[node].results.iter().for_each(|&result| self.mark(result, true));
            }
        }
        parted.map(|cause| (cause, level))
    }

    /// Gives the uneven exit that leads past the node, if there is one.
    fn node(&mut self, node: Node, divergence: Option<Divergence>) -> Exit {
        let data = &self.module[node];
        self.open.push(node);
        let branch = Divergence { branch: data.location, depth: self.open.len() };
        let own = match &data.kind {
            NodeKind::If { condition, .. } => self.varies[*condition].then_some(branch),
            NodeKind::Switch { selector, cases } => {
                cases.iter().for_each(|case| self.pass(&self.module[case.body].params, &case.args, false));
                self.varies[*selector].then_some(branch)
            }
            NodeKind::Loop { params, init, .. } => {
                self.pass(params, init, false);
                self.uneven_loops.get(&node).copied()
            }
            NodeKind::Block { .. } => None,
        };
        let exit =
            data.kind.regions().fold(None, |exit, region| farther(exit, self.region(region, own.or(divergence))));
        self.open.pop();
        let exit = exit.filter(|(_, level)| *level < branch.depth);
        if let (Some((cause, _)), NodeKind::Loop { .. }) = (exit, &data.kind)
            && cause.depth >= branch.depth
        {
            self.learnt |= self.uneven_loops.insert(node, Divergence { depth: branch.depth, ..cause }).is_none();
        }
        exit
    }

    fn inst(&mut self, inst: Value, divergence: Option<Divergence>) {
        let module = self.module;
        let from_operands = module.value_operands(inst).any(|operand| self.varies[operand]);
        match (module[inst].op, module.arg(inst, 0).map(|pointer| module.chain_root(pointer))) {
            (Op::Store, Some(variable)) => {
                let class = module.pointer_class(module[variable].ty);
                let is_own =
                    matches!(class, Some(StorageClass::Function | StorageClass::Private | StorageClass::Output));
                self.mark(variable, is_own && (from_operands || divergence.is_some()));
            }
            (Op::Load, Some(variable)) => {
                self.mark(inst, from_operands || self.varies[variable] || self.input_varies(variable))
            }
            _ => self.mark(inst, self.result_varies(inst).unwrap_or(from_operands)),
        }
        if let Some((message, cause)) = divergence.and_then(|cause| Some((self.needs_everyone(inst)?, cause))) {
            let cause = cause.branch.map(|branch| ("this branch differs between invocations", branch));
            self.warnings.push(Warning { message: message.to_owned(), location: module[inst].location, cause });
        }
    }

    fn input_varies(&self, variable: Value) -> bool {
        let module = self.module;
        let Some(ty) = module.pointee(module[variable].ty) else { return false };
        let members = module.struct_data(module.strip_arrays(ty)).map_or(&[][..], |data| &data.members);
        let has = |kind| {
            module.decoration(variable, kind).is_some() || members.iter().any(|it| it.decoration(kind).is_some())
        };
        let built_in = module.decoration(variable, Decoration::BuiltIn).and_then(Decor::literal).map(BuiltIn);
        let is_same = match built_in {
            Some(built_in) if self.is_fragment => built_in == BuiltIn::FrontFacing || has(Decoration::Flat),
            Some(built_in) => SAME_IN_WORKGROUP.contains(&built_in),
            // Any other stage's inputs are an array, and it is the index that varies.
            None => !self.is_fragment || [Decoration::Flat, Decoration::PerPrimitiveEXT].into_iter().any(has),
        };
        module.pointer_class(module[variable].ty) == Some(StorageClass::Input) && !is_same
    }

    /// `None` where that follows from the operands.
    fn result_varies(&self, inst: Value) -> Option<bool> {
        let op = self.module[inst].op;
        match op.info()?.class {
            Class::Atomic if op != Op::AtomicLoad => Some(true),
            // A subgroup holds whole quads, and often the whole workgroup.
            Class::NonUniform => {
                let operation = self.module.operands(inst).get(1).and_then(|operand| operand.literal());
                let is_shuffle = (Op::GroupNonUniformShuffle.0..=Op::GroupNonUniformShuffleDown.0).contains(&op.0);
                let is_scan = operation.is_some_and(|operation| operation != GroupOperation::Reduce.0);
                (!is_shuffle).then_some(is_scan || op == Op::GroupNonUniformElect)
            }
            _ => None,
        }
    }

    fn needs_everyone(&self, inst: Value) -> Option<&'static str> {
        let (module, op) = (self.module, self.module[inst].op);
        let is_implicit =
            || op == Op::ImageQueryLod || op.info().is_some_and(|info| info.name().ends_with("ImplicitLod"));
        match op.info()?.class {
            Class::Barrier if op == Op::ControlBarrier => {
                let is_wide = module.arg(inst, 0).and_then(|scope| module.as_u32(scope)) == Some(Scope::Workgroup.0);
                is_wide.then_some("not every invocation may reach this barrier")
            }
            Class::Derivative => Some("this derivative is undefined unless the whole quad reaches it"),
            Class::Image if is_implicit() => {
                Some("this lookup takes derivatives, which are undefined unless the whole quad reaches it")
            }
            _ => None,
        }
    }
}
