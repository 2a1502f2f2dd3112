//! Resources that are chosen at run time.
//!
//! Wherever a resource would go through a join, an aggregate or a variable, a token goes instead: a vector of the
//! resource's number and its indices. An instruction that needs the resource itself becomes a switch over those that
//! can reach it, with a copy of the instruction in each case.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Function, Item, Module, NodeKind, Region, Terminator, Type, TypeKind, Value, Values};
use scoria_spirv::Op;

use super::{Unresolved, points_to_holder};
use crate::lowering::{Formula, Rewrite, rewrite};
use crate::support::{Derivation, derives, edit_regions, holds_resource, is_chain, is_resource, origin};

/// A token has a lane for the number, and this many for indices.
const MOST_INDICES: usize = 3;

const NEVER_SET: &str = "this resource is used before it is given a value";

pub(super) fn run(module: &mut Module) -> Result<(), Unresolved> {
    let functions = module.reachable_functions();
    let mut tokens = Tokens::default();
    functions.iter().for_each(|&function| tokens.survey(module, function));
    tokens.number_resources(module)?;

    let mut outcome = Ok(());
    rewrite(module, &mut |builder, inst| {
        tokens.replace(builder, inst).unwrap_or_else(|error| {
            outcome = outcome.clone().and(Err(error));
            Rewrite::Keep
        })
    });
    outcome?;
    functions.iter().for_each(|&function| tokens.pass_on(module, function));
    for carrier in std::mem::take(&mut tokens.carriers) {
        module[carrier].ty = tokens.token_type(module, module[carrier].ty);
    }
    Ok(())
}

#[derive(Default)]
struct Tokens {
    /// The values that will hold tokens, or point to variables that do, in source order.
    carriers: Vec<Value>,
    /// What flows into each carrier. A variable gets all that is stored in it.
    sources: FxHashMap<Value, Values>,
    /// The resources that flow into carriers, by number.
    resources: Vec<(Type, Derivation)>,
    /// The number and the indices of each value that is one of those.
    numbers: FxHashMap<Value, (u32, Values)>,
    tokens: FxHashMap<Value, Value>,
    token_types: FxHashMap<Type, Type>,
}

/// Whether `inst` only moves what holds resources, or makes a pointer into a variable that does.
fn is_move(module: &Module, inst: Value) -> bool {
    let ty = module[inst].ty;
    match module[inst].op {
        Op::Store => module.arg(inst, 1).is_some_and(|value| holds_resource(module, module[value].ty)),
        Op::Select | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert => holds_resource(module, ty),
        Op::Load | Op::CopyObject if holds_resource(module, ty) => !derives(module, inst),
        op => is_chain(op) && points_to_holder(module, ty),
    }
}

impl Tokens {
    fn is_carrier(&self, value: Value) -> bool {
        self.sources.contains_key(&value)
    }

    fn flow(&mut self, module: &Module, to: Value, from: impl IntoIterator<Item = Value>) {
        let holds =
            |&value: &Value| holds_resource(module, module[value].ty) || points_to_holder(module, module[value].ty);
        if holds(&to) {
            self.carriers.extend((!self.sources.contains_key(&to)).then_some(to));
            self.sources.entry(to).or_default().extend(from.into_iter().filter(holds));
        }
    }

    fn join(&mut self, module: &Module, params: &[Value], args: &[Value]) {
        params.iter().zip(args).for_each(|(&param, &arg)| self.flow(module, param, [arg]));
    }

    fn survey(&mut self, module: &Module, function: Function) {
        module[function].locals.iter().for_each(|&local| self.flow(module, local, []));
        let Some(body) = module[function].body else { return };
        module.walk_regions(body, &mut |region| {
            module[region].items.iter().for_each(|&item| self.survey_item(module, item));
            self.survey_jump(module, &module[region].terminator);
        });
    }

    fn survey_item(&mut self, module: &Module, item: Item) {
        match item {
            Item::Inst(inst) if is_move(module, inst) => match (module[inst].op, module.arg(inst, 0)) {
                (Op::Store, Some(pointer)) => self.flow(module, origin(module, pointer), module.arg(inst, 1)),
                _ => self.flow(module, inst, module.value_operands(inst)),
            },
            Item::Inst(_) => {}
            Item::Node(node) => match &module[node].kind {
                NodeKind::Loop { params, init, .. } => self.join(module, params, init),
                NodeKind::Switch { cases, .. } => {
                    cases.iter().for_each(|case| self.join(module, &module[case.body].params, &case.args));
                }
                NodeKind::If { .. } | NodeKind::Block { .. } => {}
            },
        }
    }

    fn survey_jump(&mut self, module: &Module, jump: &Terminator) {
        let Some(node) = jump.target() else { return };
        if let Some(results) = jump.results_for(node) {
            self.join(module, &module[node].results, results);
        }
        match (jump, &module[node].kind) {
            (Terminator::Continue(_, args), NodeKind::Loop { continuing, .. }) => {
                self.join(module, &module[*continuing].params, args);
            }
            (Terminator::Repeat(_, next) | Terminator::RepeatIf { next, .. }, NodeKind::Loop { params, .. }) => {
                self.join(module, params, next);
            }
            // Which case is next is not at hand, and too many sources cost only a case that is never taken.
            (Terminator::Fallthrough(_, args), NodeKind::Switch { cases, .. }) => {
                cases.iter().for_each(|case| self.join(module, &module[case.body].params, args));
            }
            _ => {}
        }
    }

    fn number_resources(&mut self, module: &mut Module) -> Result<(), Unresolved> {
        let sources = self.carriers.iter().flat_map(|carrier| &self.sources[carrier]).copied();
        for source in sources.filter(|&source| !self.is_carrier(source)).collect::<Vec<Value>>() {
            let (ty, location) = (module[source].ty, module[source].location);
            if matches!(module[source].op, Op::Undef | Op::ConstantNull) {
                let token_type = self.token_type(module, ty);
                self.tokens.insert(source, module.undef(token_type));
                continue;
            }
            let fits = |(_, indices): &(Derivation, Values)| {
                let is_word = |&index: &Value| matches!(module[index].ty, Type::I32 | Type::U32);
                is_resource(module, ty) && indices.len() <= MOST_INDICES && indices.iter().all(is_word)
            };
            let Some((derivation, indices)) = Derivation::of(module, source).filter(fits) else {
                return Err(Unresolved { message: "this resource cannot be traced to a global variable", location });
            };
            // Indices that come from different places may differ between invocations, where neither did.
            let resource = (ty, derivation);
            let twin = self.resources.iter().position(|known| indices.is_empty() && *known == resource);
            let number = twin.unwrap_or(self.resources.len()) as u32;
            self.resources.extend(twin.is_none().then_some(resource));
            if indices.is_empty() {
                let token_type = self.token_type(module, ty);
                self.tokens.extend(module.const_lanes(token_type, &[number.into(), 0, 0, 0]).map(|it| (source, it)));
            }
            self.numbers.insert(source, (number, indices));
        }
        Ok(())
    }

    fn replace(&mut self, builder: &mut Builder, inst: Value) -> Result<Rewrite, Unresolved> {
        if let Some((number, indices)) = self.numbers.get(&inst).filter(|(_, indices)| !indices.is_empty()) {
            let (ty, number) = (builder.lanes_type(Scalar::U32, 4), builder.const_u32(*number));
            let formula = Formula::new(builder);
            let lanes = [&number].into_iter().chain(indices).chain([&number; MOST_INDICES]).take(1 + MOST_INDICES);
            let token = formula.construct(ty, lanes.map(|&lane| formula.term(lane).bits_as(Scalar::U32)));
            self.tokens.insert(inst, token.value());
        }
        if is_move(builder, inst) {
            builder.map_operands(inst, |operand| self.token_of(operand));
            return Ok(Rewrite::Keep);
        }
        if builder
            .value_operands(inst)
            .any(|operand| builder.is_undef(operand) && is_resource(builder, builder[operand].ty))
        {
            return Err(Unresolved { message: NEVER_SET, location: builder[inst].location });
        }
        let Some(token) = self.token_under(builder, inst) else { return Ok(Rewrite::Keep) };
        // What is derived from a token is made again inside the cases.
        if derives(builder, inst) {
            return Ok(Rewrite::Remove);
        }
        let result = self.switch(builder, inst, token)?;
        Ok(result.map_or(Rewrite::Remove, Rewrite::Replace))
    }

    fn token_of(&self, value: Value) -> Value {
        self.tokens.get(&value).copied().unwrap_or(value)
    }

    /// A carrier that `inst` uses as a resource, itself or through what is derived from it.
    fn token_under(&self, module: &Module, inst: Value) -> Option<Value> {
        module.value_operands(inst).filter(|&operand| is_resource(module, module[operand].ty)).find_map(|operand| {
            let further = || derives(module, operand).then(|| self.token_under(module, operand)).flatten();
            if self.is_carrier(operand) { Some(operand) } else { further() }
        })
    }

    /// The numbers of the resources that can flow into a token.
    fn candidates(&self, module: &Module, token: Value) -> Vec<u32> {
        let (mut waiting, mut seen, mut numbers) = (vec![token], FxHashSet::default(), Vec::new());
        while let Some(value) = waiting.pop() {
            waiting.extend(self.sources.get(&value).into_iter().flatten().filter(|&&source| seen.insert(source)));
            numbers.extend(self.numbers.get(&value).map(|(number, _)| *number));
        }
        numbers.retain(|&number| self.resources[number as usize].0 == module[token].ty);
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// Adds a copy of `inst` for each resource that `token` may stand for, and gives the result if it has one.
    fn switch(&self, builder: &mut Builder, inst: Value, token: Value) -> Result<Option<Value>, Unresolved> {
        let (candidates, ty, location) = (self.candidates(builder, token), builder[inst].ty, builder[inst].location);
        let Some(&last) = candidates.last() else {
            return Err(Unresolved { message: NEVER_SET, location });
        };
        let lane = |builder: &mut Builder, lane: u32| {
            builder.inst(Op::CompositeExtract, Type::U32, &[token.into(), lane.into()])
        };
        let selector = lane(builder, 0);
        let node = builder.begin_switch(selector);
        for number in candidates {
            builder.begin_case((number != last).then_some(number.into()));
            let derivation = &self.resources[number as usize].1;
            let indices: Values = (1..).zip(derivation.index_types()).map(|(index, _)| lane(builder, index)).collect();
            let resource = derivation.build(builder, &indices);
            let copy = substitute(builder, inst, token, resource);
            let result = match self.token_under(builder, copy) {
                Some(other) => self.switch(builder, copy, other)?,
                None => Some(place(builder, copy)).filter(|_| ty != Type::VOID),
            };
            builder.break_(node, result.as_slice());
        }
        builder.end_node();
        Ok((ty != Type::VOID).then(|| builder.add_result(node, ty)))
    }

    /// Makes jumps and nodes pass tokens.
    fn pass_on(&self, module: &mut Module, function: Function) {
        let Some(body) = module[function].body else { return };
        edit_regions(module, body, &mut |module, region: Region| {
            module[region].terminator.map_values(|value| self.token_of(value));
            for position in 0..module[region].items.len() {
                if let Item::Node(node) = module[region].items[position] {
                    module[node].kind.map_values(|value| self.token_of(value));
                }
            }
        });
    }

    /// `ty` with a token in the place of each resource.
    fn token_type(&mut self, module: &mut Module, ty: Type) -> Type {
        if let Some(&known) = self.token_types.get(&ty) {
            return known;
        }
        let token_type = match module[ty] {
            _ if is_resource(module, ty) => module.lanes_type(Scalar::U32, 4),
            _ if !holds_resource(module, ty) && !points_to_holder(module, ty) => ty,
            TypeKind::Pointer { class, pointee, .. } => {
                let pointee = self.token_type(module, pointee);
                module.pointer_type(class, pointee)
            }
            TypeKind::Array { element, length, stride } => {
                let element = self.token_type(module, element);
                module.intern_type(TypeKind::Array { element, length, stride })
            }
            TypeKind::Struct(id) => {
                let mut data = module[id].clone();
                data.members.iter_mut().for_each(|member| member.ty = self.token_type(module, member.ty));
                module.new_struct(data)
            }
            _ => ty,
        };
        self.token_types.insert(ty, token_type);
        token_type
    }
}

/// A copy of `inst` and of the resources that it derives, with `resource` in the place of `token`. No region holds them.
fn substitute(builder: &mut Builder, inst: Value, token: Value, resource: Value) -> Value {
    if inst == token {
        return resource;
    }
    copy_with(builder, inst, |builder, operand| match operand == token || is_derived(builder, operand) {
        true => substitute(builder, operand, token, resource),
        false => operand,
    })
}

/// Adds a copy of `inst`, after copies of the resources that it derives.
fn place(builder: &mut Builder, inst: Value) -> Value {
    let copy = copy_with(builder, inst, |builder, operand| match is_derived(builder, operand) {
        true => place(builder, operand),
        false => operand,
    });
    builder.place(copy)
}

fn is_derived(module: &Module, value: Value) -> bool {
    derives(module, value) && is_resource(module, module[value].ty)
}

fn copy_with(builder: &mut Builder, inst: Value, mut map: impl FnMut(&mut Builder, Value) -> Value) -> Value {
    let copy = builder.clone_inst(inst);
    for position in 0..builder.operands(inst).len() {
        if let Some(operand) = builder.arg(inst, position) {
            builder.operands_mut(copy)[position] = map(builder, operand).into();
        }
    }
    copy
}
