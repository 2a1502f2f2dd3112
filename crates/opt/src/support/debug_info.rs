//! Keeping the debug-information instructions true while code moves and dies.

use rustc_hash::FxHashMap;
use scoria_ir::{ExtSet, Flags, Location, LocationData, Module, Operand, Operands, Type, Value};
use scoria_spirv::{DebugInfo, Op};

fn new_global(module: &mut Module, set: ExtSet, inst: DebugInfo, args: &[Operand]) -> Value {
    let operands: Operands = [set.into(), inst.0.into()].into_iter().chain(args.iter().copied()).collect();
    module.new_global(Op::ExtInst, Type::VOID, &operands)
}

/// Replaces references to removed variables and functions with `DebugInfoNone`.
pub(crate) fn forget_what_is_gone(module: &mut Module) {
    let debug_insts: Vec<Value> =
        module.globals.iter().copied().filter(|&global| module.debug_inst(global).is_some()).collect();
    if debug_insts.is_empty() {
        return;
    }
    let functions = module.reachable_functions();
    let mut listed = scoria_ir::Table::filled(false, module.value_count());
    module.globals.iter().for_each(|&global| listed[global] = true);
    let mut none = None;
    for inst in debug_insts {
        for position in 0..module.operands(inst).len() {
            let is_gone = match module.operands(inst)[position] {
                Operand::Function(function) => !functions.contains(&function),
                Operand::Value(value) => module[value].op == Op::Variable && !listed[value],
                _ => false,
            };
            if let (true, Some((set, _))) = (is_gone, module.ext_inst(inst)) {
                let none = *none.get_or_insert_with(|| {
                    let none = new_global(module, set, DebugInfo::DebugInfoNone, &[]);
                    module.globals.rotate_right(1);
                    none
                });
                module.operands_mut(inst)[position] = none.into();
            }
        }
    }
}

/// The locations of one inlined call's code.
pub(crate) struct InlinedAt {
    /// The `DebugInlinedAt` for the call.
    call: Value,
    set: ExtSet,
    locations: FxHashMap<Location, Location>,
    /// The callee's own `DebugScope`s and `DebugInlinedAt`s, as they are under this call.
    copies: FxHashMap<Value, Value>,
}

impl InlinedAt {
    /// `None` where the call is in no debug scope.
    pub(crate) fn new(module: &mut Module, call: Option<Location>) -> Option<Self> {
        let place = module[call?];
        let scope = place.debug_scope?;
        let (set, _) = module.ext_inst(scope)?;
        let line = match place.debug_line.and_then(|line| module.operands(line).get(3).copied()) {
            Some(start) => start,
            None if module.ext_set_name(set).starts_with("NonSemantic.") => module.const_u32(place.line).into(),
            None => place.line.into(),
        };
        let args: Operands = std::iter::once(line).chain(module.operands(scope)[2..].iter().copied()).collect();
        let call = new_global(module, set, DebugInfo::DebugInlinedAt, &args);
        Some(Self { call, set, locations: FxHashMap::default(), copies: FxHashMap::default() })
    }

    pub(crate) fn location(&mut self, module: &mut Module, original: Location) -> Location {
        if let Some(&known) = self.locations.get(&original) {
            return known;
        }
        let place = module[original];
        let debug_scope = place.debug_scope.map(|scope| self.extend(module, scope, 3));
        let location = module.new_location(LocationData { debug_scope, ..place });
        self.locations.insert(original, location);
        location
    }

    /// A copy of `inst` whose chain of inlinings, at operand `link`, ends in this call.
    fn extend(&mut self, module: &mut Module, inst: Value, link: usize) -> Value {
        if let Some(&known) = self.copies.get(&inst) {
            return known;
        }
        let outer = module.arg(inst, link).map_or(self.call, |outer| self.extend(module, outer, 4));
        let mut operands: Operands = module.operands(inst).iter().take(link).copied().collect();
        operands.push(outer.into());
        let copy = if module[inst].flags.has(Flags::GLOBAL) {
            new_global(module, self.set, DebugInfo::DebugInlinedAt, &operands[2..])
        } else {
            module.new_inst(Op::ExtInst, Type::VOID, &operands)
        };
        self.copies.insert(inst, copy);
        copy
    }
}

/// The `DebugValue` that says that the variable of a `DebugDeclare` now holds `value`.
pub(crate) fn value_for(module: &mut Module, declare: Value, value: Value) -> Value {
    let copy = module.clone_inst(declare);
    if let [_, number, _, variable, ..] = module.operands_mut(copy) {
        (*number, *variable) = (DebugInfo::DebugValue.0.into(), value.into());
    }
    copy
}
