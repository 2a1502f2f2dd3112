//! Which values are written inside their users, which get a variable, and which can share one.
//!
//! One walk goes backwards, so each user has been placed before its operands are, and what has been counted of a
//! value's uses is what comes later. A value with one use is nested there if nothing in between could tell.

use scoria_ir::{Decor, Effect, Function, Item, Module, Node, NodeKind, Region, Table, Terminator, TypeKind, Value};
use scoria_spirv::{BuiltIn, Class, Decoration, Op, StorageClass};

use crate::swizzle::runs;

/// Nesting stops here, which keeps lines readable and recursion shallow.
const MAX_DEPTH: u8 = 12;

/// How a language writes an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// As an expression that has each operand once.
    Expression,
    /// As an expression that has some operand several times, which must then be a name.
    Repeating,
    /// Always on its own.
    Statement,
    /// On its own, with some operand several times.
    RepeatingStatement,
    /// Again at each use: a pointer or a handle, which no variable can hold.
    Path,
}

/// Counts the items of a function from its end.
type Time = u32;

#[derive(Clone, Copy, Debug, Default)]
struct Facts {
    uses: u32,
    /// Where it is used, if that is all in one statement and it may be nested there.
    target: Option<Target>,
    is_nested: bool,
    /// A later path has it as an index, and so reads it again.
    is_in_path: bool,
    /// The parameter or result whose variable it shares.
    shares: Option<Value>,
    is_loop_parameter: bool,
    /// For a local, the nearest write to it.
    written: Time,
}

#[derive(Clone, Copy, Debug)]
struct Target {
    /// When the statement happens, or the call in it that has this as an argument.
    time: Time,
    depth: u8,
    /// The most that may be nested here. An operand that might be skipped takes no more than a read.
    allows: Effect,
}

#[derive(Debug, Default)]
pub struct Schedule(Table<Value, Facts>);

impl Schedule {
    pub fn new(module: &Module, functions: &[Function], role: &dyn Fn(Value) -> Role) -> Self {
        let facts = Table::filled(Facts::default(), module.value_count());
        let mut walk = Walk { module, role, facts, now: 0, edge: 0, write: 0, access: 0, any_access: 0 };
        functions.iter().filter_map(|&function| module[function].body).for_each(|body| walk.region(body));
        Self(walk.facts)
    }

    pub fn is_nested(&self, value: Value) -> bool {
        self.0[value].is_nested
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.0[value].uses > 0
    }

    /// The value whose variable holds `value`: usually itself.
    pub fn variable(&self, value: Value) -> Value {
        self.0[value].shares.unwrap_or(value)
    }
}

struct Walk<'a> {
    module: &'a Module,
    role: &'a dyn Fn(Value) -> Role,
    facts: Table<Value, Facts>,
    now: Time,
    /// The nearest edge of a region. Nothing is nested across one.
    edge: Time,
    /// The nearest write to memory other than locals, and the nearest access to it or write to anything.
    write: Time,
    access: Time,
    /// The nearest access, with reads of locals.
    any_access: Time,
}

impl<'a> Walk<'a> {
    fn statement(&mut self) -> Target {
        self.now += 1;
        Target { time: self.now, depth: 0, allows: Effect::Writes }
    }

    fn note_use(&mut self, value: Value, target: Option<Target>) {
        let facts = &mut self.facts[value];
        let is_same_statement = facts.uses == 0 || facts.target.map(|it| it.time) == target.map(|it| it.time);
        facts.target = target.filter(|_| is_same_statement);
        facts.uses += 1;
        if facts.uses == 1 && is_path(self.module, value) {
            self.note_indices(value);
        }
    }

    fn note_indices(&mut self, path: Value) {
        for operand in self.module.value_operands(path) {
            if !std::mem::replace(&mut self.facts[operand].is_in_path, true) && is_path(self.module, operand) {
                self.note_indices(operand);
            }
        }
    }

    fn region(&mut self, region: Region) {
        let module = self.module;
        let (here, terminator) = (self.statement(), &module[region].terminator);
        self.edge = here.time;
        // Only one side of a `RepeatIf` is evaluated.
        let allows = if matches!(terminator, Terminator::RepeatIf { .. }) { Effect::Reads } else { here.allows };
        terminator.for_each_value(|value| self.note_use(value, Some(Target { allows, ..here })));
        self.share_loop_results(terminator);
        for &item in module[region].items.iter().rev() {
            match item {
                Item::Inst(inst) => self.inst(inst),
                Item::Node(node) => self.node(node, terminator),
            }
        }
    }

    fn node(&mut self, node: Node, ending: &Terminator) {
        let kind = &self.module[node].kind;
        if let NodeKind::Loop { params, body, continuing, .. } = kind {
            params.iter().for_each(|&param| self.facts[param].is_loop_parameter = true);
            self.region(*continuing);
            self.share_continuing_parameters(params, *continuing);
            self.region(*body);
        } else {
            self.share_results(node, ending);
            (0..kind.regions().count())
                .rev()
                .filter_map(|index| kind.region(index))
                .for_each(|region| self.region(region));
        }
        let here = self.statement();
        self.edge = here.time;
        kind.for_each_value(|value| self.note_use(value, Some(here)));
    }

    /// Whether nothing later needs what a loop's parameter holds now.
    fn is_dead(&self, param: Value) -> bool {
        self.facts[param].uses == 0 && !self.facts[param].is_in_path
    }

    /// A loop's result can stay in the parameter that it is taken from, since that is dead once the loop is left.
    fn share_loop_results(&mut self, terminator: &Terminator) {
        let Some(node) = terminator.target() else { return };
        let (NodeKind::Loop { params, .. }, Some(values)) = (&self.module[node].kind, terminator.results_for(node))
        else {
            return;
        };
        let results = &self.module[node].results;
        for (&result, &value) in results.iter().zip(values).filter(|(_, value)| params.contains(value)) {
            if self.facts[result].shares.is_none()
                && results.iter().all(|&other| self.facts[other].shares != Some(value))
            {
                self.facts[result].shares = Some(value);
            }
        }
    }

    /// What `continuing` only passes on to a parameter can go straight there.
    fn share_continuing_parameters(&mut self, params: &[Value], continuing: Region) {
        let (Terminator::Repeat(_, next) | Terminator::RepeatIf { next, .. }) = &self.module[continuing].terminator
        else {
            return;
        };
        for (&param, &value) in params.iter().zip(next) {
            if self.is_dead(param) && self.module[continuing].params.contains(&value) {
                self.facts[value].shares.get_or_insert(param);
            }
        }
    }

    /// A result that the end of its region only passes on can be assigned straight to where it goes.
    fn share_results(&mut self, node: Node, ending: &Terminator) {
        let module = self.module;
        let (destinations, values) = match (ending, ending.target().map(|target| &module[target].kind)) {
            (Terminator::Continue(_, values), Some(NodeKind::Loop { continuing, .. })) => {
                (&module[*continuing].params, values)
            }
            (Terminator::Break(target, values), Some(NodeKind::If { .. } | NodeKind::Switch { .. })) => {
                (&module[*target].results, values)
            }
            _ => return,
        };
        for (&destination, &value) in destinations.iter().zip(values) {
            let variable = self.facts[destination].shares.unwrap_or(destination);
            let is_free = !self.facts[variable].is_loop_parameter || self.is_dead(variable);
            if is_free
                && self.facts[value].uses == 1
                && !self.facts[value].is_in_path
                && module[node].results.contains(&value)
            {
                self.facts[value].shares = Some(variable);
            }
        }
    }

    fn inst(&mut self, inst: Value) {
        let module = self.module;
        let (Facts { uses, target, .. }, effect) = (self.facts[inst], module.effect(inst));
        if uses == 0 && effect != Effect::Writes {
            return;
        }
        let (memory, here) = (Memory::of(module, inst, effect), self.statement());
        let role = match (self.role)(inst) {
            // A variable that cannot change is as good a name as a copy's.
            Role::Expression
                if memory == Memory::ReadOnly && module.arg(inst, 0).is_some_and(|it| module.is_global(it)) =>
            {
                Role::Path
            }
            role => role,
        };
        // A path that is loaded and stored in one statement is a compound assignment.
        let is_single = uses == 1 || role == Role::Path && uses == 2;
        let target = target.filter(|target| is_single && target.time >= self.edge && target.depth < MAX_DEPTH);
        let nested_at = match role {
            Role::Path => target,
            Role::Statement | Role::RepeatingStatement => None,
            Role::Expression | Role::Repeating => target.filter(|target| self.can_move(inst, effect, memory, target)),
        };
        self.facts[inst].is_nested = role == Role::Path || nested_at.is_some();
        if role != Role::Path {
            self.note_effect(inst, effect, memory);
        }

        let for_operands = match (role, nested_at) {
            (Role::Repeating | Role::RepeatingStatement, _) | (Role::Path, None) => None,
            (_, None) => Some(here),
            (_, Some(target)) => Some(Target {
                time: if effect == Effect::Writes { here.time } else { target.time },
                depth: target.depth + if uses == 1 { 1 } else { MAX_DEPTH / 3 },
                allows: if uses == 1 { target.allows } else { Effect::Reads },
            }),
        };
        self.note_operands(inst, for_operands);
    }

    fn note_operands(&mut self, inst: Value, target: Option<Target>) {
        let (module, op) = (self.module, self.module[inst].op);
        if op == Op::VectorShuffle {
            return runs(module, module.operands(inst))
                .into_iter()
                .for_each(|(source, _)| self.note_use(source, target));
        }
        let may_skip = matches!(op, Op::Select | Op::LogicalAnd | Op::LogicalOr);
        let most = if target.is_some() && evaluates_every_operand(op) { Effect::Writes } else { Effect::Convergent };
        for (position, operand) in module.value_operands(inst).enumerate() {
            let allows = if may_skip && position > 0 { Effect::Reads } else { most };
            self.note_use(operand, target.map(|target| Target { allows: allows.min(target.allows), ..target }));
        }
    }

    fn can_move(&self, inst: Value, effect: Effect, memory: Memory, target: &Target) -> bool {
        let obstacle = match (effect, memory) {
            (Effect::Pure | Effect::Weak, _) | (_, Memory::ReadOnly) => 0,
            (Effect::Reads, Memory::Local(variable)) => self.facts[variable].written,
            (Effect::Reads | Effect::Convergent, _) => self.write,
            (Effect::Writes, _) if self.locals_named(inst).next().is_some() => self.any_access,
            (Effect::Writes, _) => self.access,
        };
        obstacle <= target.time && effect <= target.allows
    }

    fn note_effect(&mut self, inst: Value, effect: Effect, memory: Memory) {
        if effect < Effect::Reads || memory == Memory::ReadOnly {
            return;
        }
        self.any_access = self.now;
        if effect == Effect::Writes || memory == Memory::Other {
            self.access = self.now;
        }
        if effect == Effect::Writes {
            self.write = if memory == Memory::Other { self.now } else { self.write };
            self.locals_named(inst).for_each(|local| self.facts[local].written = self.now);
        }
    }

    fn locals_named(&self, inst: Value) -> impl Iterator<Item = Value> + use<'a> {
        let module = self.module;
        module.value_operands(inst).map(|operand| module.chain_root(operand)).filter(|&root| is_local(module, root))
    }
}

/// Whether an instruction gives a handle or a pointer that no variable can hold.
pub fn is_path(module: &Module, value: Value) -> bool {
    let ty = module[value].ty;
    match module[ty] {
        TypeKind::Void | TypeKind::Scalar(_) | TypeKind::Vector { .. } => false,
        TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
            matches!(module[value].op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
        }
        _ => !module.is_data(ty),
    }
}

fn evaluates_every_operand(op: Op) -> bool {
    let is_computation = |class: Class| {
        matches!(class, Class::Arithmetic | Class::Bit | Class::Conversion | Class::RelationalAndLogical)
    };
    matches!(op, Op::Store | Op::FunctionCall | Op::ExtInst | Op::CompositeConstruct | Op::CompositeExtract)
        || op == Op::CompositeConstructReplicateEXT
        || op.info().is_some_and(|info| is_computation(info.class))
}

/// What a load or a store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Memory {
    ReadOnly,
    Local(Value),
    Other,
}

impl Memory {
    fn of(module: &Module, inst: Value, effect: Effect) -> Self {
        let is_plain = module[inst].op == Op::Store || module[inst].op == Op::Load && effect == Effect::Reads;
        let Some(root) = module.arg(inst, 0).filter(|_| is_plain).map(|pointer| module.chain_root(pointer)) else {
            return Self::Other;
        };
        let TypeKind::Pointer { class, pointee, .. } = module[module[root].ty] else { return Self::Other };
        let changes = || {
            let built_in = module.decoration(root, Decoration::BuiltIn).and_then(Decor::literal).map(BuiltIn);
            matches!(built_in, Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR))
        };
        let is_uniform =
            || Decor::find(module.type_decorations(module.strip_arrays(pointee)), Decoration::Block).is_some();
        match class {
            _ if is_local(module, root) => Self::Local(root),
            _ if module[inst].op == Op::Store => Self::Other,
            StorageClass::UniformConstant | StorageClass::PushConstant => Self::ReadOnly,
            StorageClass::Input if !changes() => Self::ReadOnly,
            StorageClass::Uniform if is_uniform() => Self::ReadOnly,
            _ => Self::Other,
        }
    }
}

pub(crate) fn is_local(module: &Module, value: Value) -> bool {
    module[value].op == Op::Variable && !module.is_global(value)
}
