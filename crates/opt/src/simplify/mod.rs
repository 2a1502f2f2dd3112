//! One walk in source order that folds constants, applies identities, numbers values, forwards loads,
//! takes constant branches and puts control flow into its canonical shape.
//!
//! Doing these at once lets each feed the others without another walk. Only what is learnt about a
//! loop's parameters comes too late for its body, and then the walk is repeated.

mod arithmetic;
mod composite;
mod control;
mod joins;
mod memory;
mod scopes;
mod vector;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use scoria_ir::eval::Scalar;
use scoria_ir::{
    Effect, Flags, Function, InstHash, Item, Location, Module, Node, Operand, Operands, Region, Table, Type, TypeKind,
    Value,
};
use scoria_spirv::{Class, Op};

use self::joins::Edges;
use self::memory::Memory;
use self::scopes::{Scope, Scopes};
use crate::support::{Facts, Fuel, Substitution, bodies};

const MOST_WALKS: usize = 4;
/// How many rules may rewrite one instruction in turn.
const MOST_REWRITES: usize = 8;

/// Says whether it gave up on a function before that had settled.
pub(crate) fn run(module: &mut Module, functions: &[Function], fuel: &mut Fuel) -> bool {
    let bodies = bodies(module, functions);
    let mut simplifier = Simplifier {
        facts: Facts::of(module),
        substitution: Substitution::new(module),
        scopes: Scopes::new(module.value_count()),
        numbers: HashTable::new(),
        memory: Memory::default(),
        conditions: Table::default(),
        edges: Table::filled(Edges::default(), module.node_count()),
        out: Vec::new(),
        location: None,
        learnt_late: false,
        module,
        fuel,
    };
    bodies.into_iter().fold(false, |is_unsettled, body| is_unsettled | !simplifier.settle(body))
}

/// What a rule made of an instruction.
enum Reduced {
    /// It has been changed in place.
    Rewritten,
    /// It is this older value.
    Is(Value),
}

struct Simplifier<'a> {
    module: &'a mut Module,
    facts: Facts,
    fuel: &'a mut Fuel,
    substitution: Substitution,
    scopes: Scopes,
    /// The instructions seen so far, with their hashes. One that is out of scope gets overwritten.
    numbers: HashTable<(InstHash, Value)>,
    memory: Memory,
    /// What a condition is known to be while a scope is open.
    conditions: Table<Value, Option<(Scope, bool)>>,
    edges: Table<Node, Edges>,
    /// The items of the open regions, innermost last.
    out: Vec<Item>,
    /// For new instructions.
    location: Option<Location>,
    learnt_late: bool,
}

impl Simplifier<'_> {
    /// Walks a function until nothing is learnt too late, and says whether that came about.
    fn settle(&mut self, body: Region) -> bool {
        for _ in 0..MOST_WALKS {
            self.numbers = HashTable::with_capacity(self.module[body].items.len() * 2);
            self.memory = Memory::default();
            self.region(body);
            if !std::mem::take(&mut self.learnt_late) {
                return true;
            }
        }
        self.substitution.apply_throughout(self.module, body);
        false
    }

    #[inline]
    fn inst(&mut self, inst: Value) {
        self.substitution.apply(self.module, inst);
        self.location = self.module[inst].location;
        let result = self.place(inst);
        if result != inst {
            self.fuel.spend();
            self.substitution.replace(inst, result);
        }
    }

    /// Makes an instruction, and gives it or the simpler value that it comes to.
    fn emit(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let inst = self.module.new_inst(op, ty, operands);
        self.module[inst].location = self.location;
        self.place(inst)
    }

    /// Gives an older value that can stand for `inst`, or else adds `inst` to the code.
    #[inline]
    fn place(&mut self, inst: Value) -> Value {
        let older = match (self.module[inst].op, self.module.effect(inst)) {
            _ if !self.fuel.is_left() => None,
            (Op::Load, Effect::Reads) => self.load(inst),
            (Op::Store, _) => {
                self.store(inst);
                None
            }
            (_, Effect::Writes) => {
                self.memory.forget_all();
                None
            }
            _ if self.module[inst].flags.has(Flags::DECORATED) => None,
            (_, Effect::Pure) => self.reduce(inst).or_else(|| self.number(inst, false)),
            // Which invocations are active for a subgroup operation can change without a node in between.
            (op, Effect::Convergent)
                if op.info().is_some_and(|info| matches!(info.class, Class::Image | Class::Derivative)) =>
            {
                self.number(inst, true)
            }
            _ => None,
        };
        older.unwrap_or_else(|| {
            self.scopes.define(inst);
            self.out.push(Item::Inst(inst));
            inst
        })
    }

    #[inline]
    fn reduce(&mut self, inst: Value) -> Option<Value> {
        for _ in 0..MOST_REWRITES {
            if let Reduced::Is(older) = self.fold(inst).map(Reduced::Is).or_else(|| self.apply_rules(inst))? {
                return self.keep_non_uniform(inst, older);
            }
        }
        None
    }

    /// `older`, unless that would lose `inst`'s `NonUniform`. Then `inst` becomes a copy that carries it.
    #[inline]
    fn keep_non_uniform(&mut self, inst: Value, older: Value) -> Option<Value> {
        let is_marked = |value: Value| self.module[value].flags.has(Flags::NON_UNIFORM);
        if !is_marked(inst) || is_marked(older) || self.module.is_constant(older) {
            return Some(older);
        }
        if self.module.is_data(self.module[inst].ty) {
            self.module.rewrite(inst, Op::CopyObject, &[older.into()]);
        }
        None
    }

    #[inline]
    fn apply_rules(&mut self, inst: Value) -> Option<Reduced> {
        match (self.module[inst].op, self.module.operands(inst)) {
            (Op::CopyObject | Op::AccessChain | Op::InBoundsAccessChain, &[Operand::Value(same)]) => {
                (self.module[same].ty == self.module[inst].ty).then_some(Reduced::Is(same))
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::ExtInst, _) => None,
            (Op::CompositeExtract, _) => self.extract(inst),
            (Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle, _) => {
                match self.module[self.module[inst].ty] {
                    TypeKind::Vector { .. } => self.vector(inst),
                    _ => self.aggregate(inst),
                }
            }
            (Op::VectorExtractDynamic | Op::VectorInsertDynamic, _) => self.fix_index(inst),
            (Op::Select, &[Operand::Value(condition), Operand::Value(a), Operand::Value(b)]) => {
                self.select(inst, condition, a, b)
            }
            (_, &[Operand::Value(a)]) => self.unary(inst, a),
            (_, &[Operand::Value(a), Operand::Value(b)]) => self.binary(inst, a, b),
            _ => None,
        }
    }

    #[inline]
    fn fold(&mut self, inst: Value) -> Option<Value> {
        let module = &*self.module;
        if !module.value_operands(inst).all(|used| module.is_constant(used)) || !self.may_fold(inst) {
            return None;
        }
        let operands = Operands::from_slice(module.operands(inst));
        self.module.fold(self.module[inst].op, self.module[inst].ty, &operands)
    }

    /// Whether the evaluator's result is one that the device could give, and the module may hold.
    fn may_fold(&self, inst: Value) -> bool {
        let (module, op) = (&*self.module, self.module[inst].op);
        let scalar_of = |value: Value| {
            let ty = module[value].ty;
            module
                .lanes(if let TypeKind::Matrix { column, .. } = module[ty] { column } else { ty })
                .map(|(scalar, _)| scalar)
        };
        if matches!(
            op,
            Op::CompositeExtract
                | Op::CompositeConstruct
                | Op::CompositeInsert
                | Op::VectorShuffle
                | Op::CopyObject
                | Op::Select
        ) {
            return true;
        }
        // These are correctly rounded. `precise` rules out the others, which a device may round otherwise.
        let is_exact = matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FNegate | Op::VectorTimesScalar);
        let floats_may_fold =
            self.facts.default_rounding && (is_exact || !module[inst].flags.has(Flags::NO_CONTRACTION));
        let allows = |scalar: Scalar| self.facts.has_arithmetic(scalar) && (floats_may_fold || !scalar.is_float());
        module.value_operands(inst).chain([inst]).filter_map(scalar_of).all(allows)
    }

    /// An equal instruction that is visible here. A convergent one must have no node between it and `inst`.
    #[inline]
    fn number(&mut self, inst: Value, is_convergent: bool) -> Option<Value> {
        let module = &*self.module;
        let key = |value: Value| {
            (module[value].op, module[value].ty, module[value].flags.decorations(), module.operands(value))
        };
        let hash = InstHash::new(module[inst].op, module[inst].ty, module.operands(inst));
        let is_equal = |&(known_hash, known): &(InstHash, Value)| known_hash == hash && key(known) == key(inst);
        match self.numbers.entry(hash.wide(), is_equal, |&(hash, _)| hash.wide()) {
            Entry::Vacant(entry) => _ = entry.insert((hash, inst)),
            Entry::Occupied(mut entry) => {
                let known = entry.get().1;
                if if is_convergent { self.scopes.is_in_current(known) } else { self.scopes.is_visible(known) } {
                    return Some(known);
                }
                entry.get_mut().1 = inst;
            }
        }
        None
    }

    fn rewrite(&mut self, inst: Value, op: Op, operands: &[Operand]) -> Option<Reduced> {
        if (self.module[inst].op, self.module.operands(inst)) == (op, operands) {
            return None;
        }
        self.fuel.spend();
        self.module.rewrite(inst, op, operands);
        Some(Reduced::Rewritten)
    }

    /// The operand of `value`, if it is the result of the one-operand instruction `op`.
    fn undo(&self, value: Value, op: Op) -> Option<Value> {
        self.module
            .arg(value, 0)
            .filter(|_| self.module[value].op == op && !self.module[value].flags.has(Flags::DECORATED))
    }

    fn known_condition(&self, condition: Value) -> Option<bool> {
        let assumed = || {
            self.conditions.lookup(condition).filter(|&(scope, _)| self.scopes.is_open(scope)).map(|(_, truth)| truth)
        };
        self.module.splat_bits(condition).map(|bits| bits != 0).or_else(assumed)
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        *self.conditions.entry(condition) = Some((self.scopes.current(), truth));
    }
}
