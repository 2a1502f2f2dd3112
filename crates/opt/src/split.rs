//! Splits local structs and arrays into a variable for each part, so that each can be promoted alone.
//!
//! The first walk builds a tree of the parts that constant indices reach. A part stays whole if it is
//! indexed at run time or a pointer to it escapes. The second walk shortens the chains, and takes apart
//! the loads and stores of what was split.

use scoria_ir::{
    Effect, Flags, Function, Item, Location, Module, Operand, Operands, Region, Table, Type, TypeKind, Value,
};
use scoria_spirv::{Decoration, Op};

use crate::support::{Fuel, Substitution, append, bodies, is_chain, is_plain_access, regions_of};

/// The most parts that one struct or array is split into.
const MOST_PARTS: u32 = 256;

struct Part {
    ty: Type,
    /// Where its own parts start, once a chain has gone into it.
    first_child: Option<usize>,
    stays_whole: bool,
    /// A variable of the function. A part gets one when it is first needed.
    variable: Option<Value>,
    initializer: Option<Value>,
    flags: Flags,
}

pub(crate) fn run(module: &mut Module, functions: &[Function], fuel: &mut Fuel) -> bool {
    let mut tree = Tree { parts: Vec::new(), part_of: Table::default() };
    let mut functions = functions.to_vec();
    functions.retain(|&function| tree.plant(module, function));
    let roots = tree.parts.len();
    bodies(module, &functions).into_iter().for_each(|body| tree.scan(module, body));
    tree.parts[..roots]
        .iter_mut()
        .for_each(|root| root.stays_whole = root.stays_whole || root.first_child.is_none() || !fuel.spend());
    if !(0..roots).any(|root| tree.split_children(root).is_some()) {
        return false;
    }
    tree.part_of.clear();
    for (index, root) in tree.parts[..roots].iter().enumerate() {
        if let (Some(variable), false) = (root.variable, root.stays_whole) {
            *tree.part_of.entry(variable) = Some(index as u32);
        }
    }
    let mut substitution = Substitution::new(module);
    for function in functions {
        let count = module[function].locals.len();
        module[function].locals.retain(|&local| tree.part_of.lookup(local).is_none());
        if let Some(body) = module[function].body.filter(|_| module[function].locals.len() < count) {
            Splitter { module, function, tree: &mut tree, substitution: &mut substitution }.region(body);
        }
    }
    true
}

fn splittable_parts(module: &Module, ty: Type) -> Option<u32> {
    let is_aggregate = matches!(module[ty], TypeKind::Array { .. } | TypeKind::Struct(_));
    module.part_count(ty).filter(|&count| is_aggregate && count <= MOST_PARTS)
}

struct Tree {
    parts: Vec<Part>,
    /// The part that a pointer points to as a whole. In the second walk, only split parts are here.
    part_of: Table<Value, Option<u32>>,
}

impl Tree {
    /// Adds a root for each of a function's structs and arrays, and says whether it has any.
    fn plant(&mut self, module: &Module, function: Function) -> bool {
        let count = self.parts.len();
        for &local in module[function].locals.iter().filter(|&&local| module[local].op == Op::Variable) {
            if let Some(ty) = module.pointee(module[local].ty).filter(|&ty| splittable_parts(module, ty).is_some()) {
                let (initializer, flags) = (module.initializer(local), module[local].flags & Flags::RELAXED_PRECISION);
                // Decorations on a variable tell how the pointers in it alias.
                let stays_whole = module[local].flags.has(Flags::DECORATED);
                *self.part_of.entry(local) = Some(self.parts.len() as u32);
                self.parts.push(Part { ty, first_child: None, stays_whole, variable: Some(local), initializer, flags });
            }
        }
        self.parts.len() > count
    }

    fn split_children(&self, part: usize) -> Option<usize> {
        self.parts[part].first_child.filter(|_| !self.parts[part].stays_whole)
    }

    #[inline]
    fn keep_whole(&mut self, pointer: Value) {
        if let Some(part) = self.part_of.lookup(pointer) {
            self.parts[part as usize].stays_whole = true;
        }
    }

    fn scan(&mut self, module: &Module, region: Region) {
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.scan_inst(module, inst),
                Item::Node(node) => {
                    module[node].kind.for_each_value(|used| self.keep_whole(used));
                    module[node].kind.regions().for_each(|inner| self.scan(module, inner));
                }
            }
        }
        module[region].terminator.for_each_value(|used| self.keep_whole(used));
    }

    #[inline]
    fn scan_inst(&mut self, module: &Module, inst: Value) {
        for (position, used) in module.value_operands(inst).enumerate() {
            let Some(part) = self.part_of.lookup(used) else { continue };
            if position == 0 && is_chain(module[inst].op) {
                let end = module
                    .value_operands(inst)
                    .skip(1)
                    .try_fold(part as usize, |part, index| self.enter(module, part, index));
                *self.part_of.entry(inst) = end.map(|part| part as u32);
            } else if !(position == 0 && is_plain_access(module, inst) || module.effect(inst) == Effect::Weak) {
                self.keep_whole(used);
            }
        }
    }

    /// The part of `part` at `index`, unless `part` has to stay whole.
    fn enter(&mut self, module: &Module, part: usize, index: Value) -> Option<usize> {
        let Part { ty, flags, .. } = self.parts[part];
        let Some((index, count)) =
            module.as_u32(index).zip(splittable_parts(module, ty)).filter(|(index, count)| index < count)
        else {
            self.parts[part].stays_whole = true;
            return None;
        };
        if self.parts[part].first_child.is_none() {
            self.parts[part].first_child = Some(self.parts.len());
            for child in 0..count {
                let member = module.struct_data(ty).map(|data| &data.members[child as usize]);
                let is_relaxed = member.is_some_and(|member| member.decoration(Decoration::RelaxedPrecision).is_some());
                let (ty, flags) =
                    (module.part_type(ty, child)?, if is_relaxed { Flags::RELAXED_PRECISION } else { flags });
                self.parts.push(Part {
                    ty,
                    first_child: None,
                    stays_whole: false,
                    variable: None,
                    initializer: None,
                    flags,
                });
            }
        }
        Some(self.parts[part].first_child? + index as usize)
    }
}

struct Splitter<'m> {
    module: &'m mut Module,
    function: Function,
    tree: &'m mut Tree,
    substitution: &'m mut Substitution,
}

impl Splitter<'_> {
    fn region(&mut self, region: Region) {
        let items = std::mem::take(&mut self.module[region].items);
        let mut out = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Inst(inst) => self.inst(inst, &mut out),
                Item::Node(node) => {
                    self.module[node].kind.map_values(|used| self.substitution.get(used));
                    regions_of(self.module, node).into_iter().for_each(|inner| self.region(inner));
                    out.push(item);
                }
            }
        }
        self.module[region].items = out;
        self.module[region].terminator.map_values(|used| self.substitution.get(used));
    }

    #[inline]
    fn inst(&mut self, inst: Value, out: &mut Vec<Item>) {
        self.substitution.apply(self.module, inst);
        let Some(part) = self.module.value_operands(inst).find_map(|used| self.tree.part_of.lookup(used)) else {
            return out.push(Item::Inst(inst));
        };
        let (part, location) = (part as usize, self.module[inst].location);
        match (self.module[inst].op, self.module.arg(inst, 1)) {
            (Op::Load, _) => {
                let whole = self.load(part, location, out);
                self.substitution.replace(inst, whole);
            }
            (Op::Store, Some(whole)) => self.store(part, whole, location, out),
            (op, _) if is_chain(op) => self.chain(inst, part, out),
            // Only a weak use is left.
            _ => {}
        }
    }

    fn chain(&mut self, inst: Value, mut part: usize, out: &mut Vec<Item>) {
        let mut operands = Operands::from_slice(self.module.operands(inst));
        let mut consumed = 0;
        while let Some(index) = operands.get(consumed + 1).and_then(|index| self.module.as_u32(index.value()?))
            && self.tree.split_children(part).is_some()
        {
            (part, consumed) = (self.child(part, index), consumed + 1);
        }
        if self.tree.split_children(part).is_some() {
            *self.tree.part_of.entry(inst) = Some(part as u32);
            return;
        }
        let variable = self.variable(part);
        operands[consumed] = variable.into();
        if consumed + 1 == operands.len() {
            return self.substitution.replace(inst, variable);
        }
        self.module.rewrite(inst, self.module[inst].op, &operands[consumed..]);
        out.push(Item::Inst(inst));
    }

    fn child(&mut self, part: usize, index: u32) -> usize {
        let child = self.tree.parts[part].first_child.expect("only a split part has children") + index as usize;
        if let (Some(whole), None) = (self.tree.parts[part].initializer, self.tree.parts[child].initializer) {
            let ty = self.tree.parts[child].ty;
            let known = self.module.const_part(whole, index).filter(|&known| !self.module.is_undef(known));
            let extract = |module: &mut Module| module.spec_op(Op::CompositeExtract, ty, &[whole.into(), index.into()]);
            self.tree.parts[child].initializer =
                known.or_else(|| (self.module[whole].op == Op::SpecConstantOp).then(|| extract(self.module)));
        }
        child
    }

    fn variable(&mut self, part: usize) -> Value {
        let part = &mut self.tree.parts[part];
        *part.variable.get_or_insert_with(|| {
            let variable = self.module.new_local(self.function, part.ty, part.initializer);
            self.module[variable].flags |= part.flags;
            variable
        })
    }

    fn child_count(&self, part: usize) -> Option<u32> {
        self.tree.split_children(part).and_then(|_| self.module.part_count(self.tree.parts[part].ty))
    }

    fn load(&mut self, part: usize, location: Option<Location>, out: &mut Vec<Item>) -> Value {
        let (op, operands): (Op, Operands) = match self.child_count(part) {
            None => (Op::Load, [Operand::Value(self.variable(part))].into_iter().collect()),
            Some(count) => {
                let load = |index: u32| {
                    let child = self.child(part, index);
                    Operand::Value(self.load(child, location, out))
                };
                (Op::CompositeConstruct, (0..count).map(load).collect())
            }
        };
        append(self.module, out, location, op, self.tree.parts[part].ty, &operands)
    }

    fn store(&mut self, part: usize, value: Value, location: Option<Location>, out: &mut Vec<Item>) {
        let Some(count) = self.child_count(part) else {
            let variable = self.variable(part);
            append(self.module, out, location, Op::Store, Type::VOID, &[variable.into(), value.into()]);
            return;
        };
        for index in 0..count {
            let child = self.child(part, index);
            let piece = append(
                self.module,
                out,
                location,
                Op::CompositeExtract,
                self.tree.parts[child].ty,
                &[value.into(), index.into()],
            );
            self.store(child, piece, location, out);
        }
    }
}
