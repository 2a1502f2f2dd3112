//! Which values are written inside their users, and which get a variable.

use scoria_ir::{Effect, Function, Item, Module, Region, Table, Value};

/// Nesting stops here, which keeps lines readable and recursion shallow.
const MAX_DEPTH: u32 = 12;

/// How a language writes an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// As an expression that has each operand once.
    Expression,
    /// As an expression that has some operand several times, which must then be a name.
    Repeating,
    /// Always on its own.
    Statement,
    /// Again at each use: a pointer or a handle, which no variable can hold.
    Path,
}

#[derive(Clone, Copy, Debug, Default)]
struct Facts {
    uses: u32,
    /// Where its one use is evaluated, if it may be nested there.
    target: Option<Target>,
    is_nested: bool,
}

#[derive(Clone, Copy, Debug)]
struct Target {
    region: Region,
    /// How many writes come after that place in the region.
    later_writes: u32,
    depth: u32,
}

#[derive(Debug, Default)]
pub struct Schedule(Table<Value, Facts>);

impl Schedule {
    pub fn new(module: &Module, functions: &[Function], role: &dyn Fn(Value) -> Role) -> Self {
        let mut schedule = Self(Table::filled(Facts::default(), module.value_count()));
        for body in functions.iter().filter_map(|&function| module[function].body) {
            module.walk_regions(body, &mut |region| {
                let mut count = |value| schedule.0[value].uses += 1;
                module[region].terminator.for_each_value(&mut count);
                for &item in &module[region].items {
                    match item {
                        Item::Inst(inst) => module.value_operands(inst).for_each(&mut count),
                        Item::Node(node) => module[node].kind.for_each_value(&mut count),
                    }
                }
            });
            module.walk_regions(body, &mut |region| schedule.region(module, region, role));
        }
        schedule
    }

    pub fn is_nested(&self, value: Value) -> bool {
        self.0[value].is_nested
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.0[value].uses > 0
    }

    /// Goes backwards, so that each user has been placed before its operands are.
    fn region(&mut self, module: &Module, region: Region, role: &dyn Fn(Value) -> Role) {
        let mut here = Target { region, later_writes: 0, depth: 0 };
        module[region].terminator.for_each_value(|value| self.0[value].target = Some(here));
        for &item in module[region].items.iter().rev() {
            let inst = match item {
                Item::Inst(inst) => inst,
                Item::Node(node) => {
                    here.later_writes += 1;
                    module[node].kind.for_each_value(|value| self.0[value].target = Some(here));
                    continue;
                }
            };
            let (Facts { uses, target, .. }, effect, role) = (self.0[inst], module.effect(inst), role(inst));
            let target = target.filter(|target| uses == 1 && target.region == region && target.depth < MAX_DEPTH);
            // A convergent operation must not end up in an operand that `&&` or `?:` might skip.
            let can_move = |target: &Target| {
                effect == Effect::Pure || effect == Effect::Reads && target.later_writes == here.later_writes
            };
            let nested_at = if role == Role::Path {
                target
            } else {
                target.filter(|target| role != Role::Statement && can_move(target))
            };
            here.later_writes += u32::from(effect == Effect::Writes && role != Role::Path);
            self.0[inst].is_nested = role == Role::Path || nested_at.is_some();
            let for_operands = match (role, nested_at) {
                (Role::Repeating, _) | (Role::Path, None) => None,
                (_, Some(target)) => Some(Target { depth: target.depth + 1, ..target }),
                (_, None) => Some(here),
            };
            module.value_operands(inst).for_each(|value| self.0[value].target = for_operands);
        }
    }
}
