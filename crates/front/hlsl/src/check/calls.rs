//! Calls of the shader's own functions and methods, and the choice among overloads.

use scoria_lower::{Call, Direction, ExprId, ExprKind, FunctionId};
use scoria_source::Diagnostic;
use scoria_spirv::StorageClass;
use smallvec::SmallVec;

use super::convert::{Cost, NEARLY_EXACT};
use super::{Parameter, Place, Term, Terms, ids};
use crate::annotations::{AttributeKind, Modifiers};
use crate::front::{Checked, Front, Name, Reported};
use crate::scopes::Entity;
use crate::types::{Argument, Kind, Ty};

/// How many overloads an error lists.
const MOST_CANDIDATES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Callable {
    Function(FunctionId),
    Template(usize),
}

impl Callable {
    pub(crate) fn function(self) -> Option<FunctionId> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }
}

pub(crate) type Overloads = SmallVec<[Callable; 2]>;

/// A call of a method on an object that cannot be written.
pub(crate) struct ReadOnlyObject {
    method: FunctionId,
    /// The object's address, which becomes that of `copy` if the method turns out to write.
    address: ExprId,
    copy: ExprId,
}

/// A function that can take a call's arguments.
#[derive(Clone, Copy)]
struct Candidate {
    function: FunctionId,
    /// The lowest wins: the cost of the arguments, then a plain function before a template's, and among
    /// templates the one that leaves the least open.
    rank: (Cost, usize, bool),
}

impl Front<'_> {
    /// `name<explicit>(arguments)`, where the name means `callee`.
    pub(crate) fn call(
        &mut self,
        name: Name,
        callee: Entity,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        let set = match callee {
            Entity::Functions(set) => set,
            Entity::Intrinsic(intrinsic) => return self.call_intrinsic(intrinsic, explicit, arguments),
            _ => return self.fail(format!("`{}` is not a function", self.text(name.symbol))),
        };
        let candidates = self.candidates(set, None, explicit, arguments)?;
        // The shader's own functions overload an intrinsic of their name, which fits any numbers exactly.
        if candidates.first().is_none_or(|best| best.rank.0 > NEARLY_EXACT)
            && let Some(hidden) =
                self.predeclared(name).filter(|hidden| !matches!(hidden, Entity::Functions(own) if *own == set))
            && let Some(result) = self
                .attempt(|this| this.call(name, hidden, explicit, arguments).map(|_| ()))
                .map(|()| self.call(name, hidden, explicit, arguments))
        {
            return result;
        }
        let function = self.best(name, set, &candidates, arguments)?;
        let object = self.functions[function.index()].head.owner.map(|_| self.this()).transpose()?;
        self.call_function(function, object, arguments)
    }

    /// `object.name<explicit>(arguments)`.
    pub(crate) fn call_method(
        &mut self,
        object: Term,
        name: Name,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<Term> {
        let Some(record) = self.types.record(object.ty) else {
            return self.object_method(object, name, explicit, arguments);
        };
        let set = match self.scopes.member(self.types[record].scope, name.symbol) {
            Some(Entity::Functions(set)) => set,
            Some(Entity::Unknown) => return Err(Reported),
            _ => return self.unknown_member(object.ty, name, &[]),
        };
        let candidates = self.candidates(set, Some(object), explicit, arguments)?;
        let function = self.best(name, set, &candidates, arguments)?;
        if self.functions[function.index()].head.owner.is_some() {
            return self.call_function(function, Some(object), arguments);
        }
        let result = self.call_function(function, None, arguments)?;
        Ok(if self.has_effects(object) { self.then(object, result) } else { result })
    }

    /// The overloads that can take the arguments, best first.
    fn candidates(
        &mut self,
        set: usize,
        object: Option<Term>,
        explicit: &[Argument],
        arguments: &[Term],
    ) -> Checked<SmallVec<[Candidate; 4]>> {
        let is_read_only = object.or(self.context.this).is_some_and(|object| object.place == Place::ReadOnly);
        let mut candidates = SmallVec::<[Candidate; 4]>::new();
        for index in 0..self.overloads[set].len() {
            let (function, openness) = match self.overloads[set][index] {
                Callable::Function(function) => (Some(function).filter(|_| explicit.is_empty()), 0),
                Callable::Template(template) => {
                    let types: SmallVec<[Ty; 4]> = arguments.iter().map(|argument| argument.ty).collect();
                    (self.function_instance(template, explicit, &types), self.openness(template))
                }
            };
            let Some(function) = function else { continue };
            let head = &self.functions[function.index()].head;
            if head.parameters.iter().any(|parameter| parameter.ty == Ty::ERROR) {
                return Err(Reported);
            }
            let rank = self
                .cost_of_call(&head.parameters, arguments)
                .map(|cost| (cost, openness, head.is_const != is_read_only));
            candidates.extend(rank.map(|rank| Candidate { function, rank }));
        }
        candidates.sort_by_key(|candidate| candidate.rank);
        Ok(candidates)
    }

    fn cost_of_call(&self, parameters: &[Parameter], arguments: &[Term]) -> Option<Cost> {
        if parameters.get(arguments.len()..)?.iter().any(|parameter| parameter.default.is_none()) {
            return None;
        }
        let cost = |(parameter, argument): (&Parameter, &Term)| match self.direction(parameter) {
            Direction::In => self.cost(argument.ty, parameter.ty),
            _ if self.types.record(parameter.ty).is_some() => self.cost(argument.ty, parameter.ty),
            Direction::Out => self.cost(parameter.ty, argument.ty),
            Direction::InOut => self.cost(parameter.ty, argument.ty).and(self.cost(argument.ty, parameter.ty)),
        };
        parameters.iter().zip(arguments).map(cost).sum()
    }

    fn best(&mut self, name: Name, set: usize, candidates: &[Candidate], arguments: &[Term]) -> Checked<FunctionId> {
        let (verdict, shown): (_, Vec<FunctionId>) = match candidates {
            [best, rival, ..] if best.rank == rival.rank => ("is ambiguous", vec![best.function, rival.function]),
            [best, ..] => return Ok(best.function),
            [] => ("matches no declaration", self.overloads[set].iter().filter_map(|it| it.function()).collect()),
        };
        let call = self.show_call(self.text(name.symbol), arguments.iter().map(|argument| argument.ty));
        let mut error = Diagnostic::error(self.here, format!("the call {call} {verdict}"));
        for head in shown.iter().take(MOST_CANDIDATES).map(|function| &self.functions[function.index()].head) {
            let declared = self.show_call(self.text(name.symbol), head.parameters.iter().map(|parameter| parameter.ty));
            error = error.label(head.name.span, format!("this is {declared}"));
        }
        Err(self.report(error))
    }

    pub(crate) fn call_function(
        &mut self,
        function: FunctionId,
        object: Option<Term>,
        arguments: &[Term],
    ) -> Checked<Term> {
        let annotations = self.functions[function.index()].head.annotations;
        if self.has_attribute(&annotations, AttributeKind::Instruction) {
            return self.spelled_instruction(function, arguments);
        }
        let may_be_atomic = |(parameter, argument): (&Parameter, &Term)| {
            parameter.annotations.has(Modifiers::OUT) && self.is_shared_memory(*argument)
        };
        self.need_body(
            function,
            self.functions[function.index()].head.parameters.iter().zip(arguments).any(may_be_atomic),
        );
        let (mut passed, mut before, mut after) = (Terms::new(), Terms::new(), Terms::new());
        passed.extend(object.map(|object| self.pass_object(function, object)).transpose()?);
        for index in 0..self.functions[function.index()].head.parameters.len() {
            let parameter = self.functions[function.index()].head.parameters[index];
            let argument = match arguments.get(index) {
                Some(argument) => *argument,
                None => self.default_argument(parameter.default.ok_or(Reported)?, parameter.ty)?,
            };
            if parameter.annotations.has(Modifiers::MESH_OUTPUT) {
                return self.fail("a function with a mesh's outputs as parameters cannot be called");
            }
            passed.push(match self.direction(&parameter) {
                Direction::In => self.pass_input(argument, parameter.ty)?,
                _ => self.pass_output(argument, &parameter, &mut before, &mut after)?,
            });
        }
        let call = self.call_with(function, &passed);
        if after.is_empty() {
            return Ok(call);
        }
        let call = self.share(call);
        Ok(self.in_order(&[&before[..], &[call], &after, &[call]].concat()))
    }

    /// A call whose arguments are as lowering wants them.
    pub(crate) fn call_with(&mut self, function: FunctionId, passed: &[Term]) -> Term {
        if self.trial.is_none() {
            self.calls.push(Call { caller: self.context.function, callee: function, span: self.here });
        }
        let passed = self.program.list(&ids(passed));
        self.add(ExprKind::Call(function, passed), self.functions[function.index()].head.result)
    }

    /// A method works on its object in place, wherever that is.
    fn pass_object(&mut self, method: FunctionId, object: Term) -> Checked<Term> {
        let owner = self.functions[method.index()].head.owner.ok_or(Reported)?;
        let object = self.convert(object, self.types[owner].ty)?;
        let address = self.address(object);
        if object.place != Place::Writable {
            let copy = self.add(ExprKind::Convert(object.id), object.ty).id;
            self.read_only_objects.push(ReadOnlyObject { method, address: address.id, copy });
        } else if let Some(caller) = self.context.function.filter(|_| self.is_in_this(object)) {
            self.functions[caller.index()].object_calls.push(method);
        }
        Ok(address)
    }

    /// Gives a copy to each method that would write to an object that is read-only.
    pub(crate) fn protect_read_only_objects(&mut self) {
        let mut is_changing = !self.read_only_objects.is_empty();
        while std::mem::take(&mut is_changing) {
            for index in 0..self.functions.len() {
                let function = &self.functions[index];
                if !function.writes_object
                    && function.object_calls.iter().any(|it| self.functions[it.index()].writes_object)
                {
                    (self.functions[index].writes_object, is_changing) = (true, true);
                }
            }
        }
        for call in self.read_only_objects.iter().filter(|call| self.functions[call.method.index()].writes_object) {
            self.program[call.address].kind = ExprKind::Address(call.copy);
        }
    }

    pub(crate) fn pass_input(&mut self, argument: Term, ty: Ty) -> Checked<Term> {
        let value = self.convert(argument, ty)?;
        let lowered = self.program[value.id].ty;
        // Lowering lends a handle's variable to the callee, which is sound only for those that never change.
        let is_fixed =
            self.program.storage(value.id) == Some(StorageClass::UniformConstant) || self.types.array(ty).is_some();
        if !self.program.is_opaque(lowered)
            || is_fixed
            || self.is_input_parameter(value) && self.types.record(ty).is_none()
        {
            return Ok(value);
        }
        Ok(Term { id: self.program.add(ExprKind::Convert(value.id), lowered, self.here), ..value })
    }

    fn is_input_parameter(&self, term: Term) -> bool {
        let mut parameters = self.context.function.iter().flat_map(|function| &self.program[*function].parameters);
        parameters
            .any(|it| it.direction == Direction::In && self.program[term.id].kind == ExprKind::Variable(it.variable))
    }

    pub(crate) fn is_shared_memory(&self, place: Term) -> bool {
        use StorageClass as Class;
        matches!(
            self.program.storage(place.id),
            Some(Class::Workgroup | Class::StorageBuffer | Class::PhysicalStorageBuffer)
        )
    }

    /// Whether the callee must work on the argument itself: a copy would race, be lost, or not be allowed.
    fn is_lent(&mut self, argument: Term, parameter: &Parameter) -> bool {
        if argument.ty != parameter.ty || matches!(self.program[argument.id].kind, ExprKind::Swizzle(..)) {
            return false;
        } else if parameter.is_atomic {
            self.note_atomic(argument);
            return true;
        }
        match (self.types.kind(parameter.ty), self.program.storage(argument.id)) {
            (Kind::RayQuery { .. }, _) | (Kind::Array(..), Some(StorageClass::Workgroup)) => true,
            // `IgnoreHit` ends the shader before anything could be copied back.
            _ => {
                self.options.stage.is_none_or(|stage| stage == scoria_spirv::ExecutionModel::AnyHitKHR)
                    && self.is_ray_payload(argument)
            }
        }
    }

    /// Whether `place` is in the payload of a ray-tracing entry point, or in a parameter that may be.
    fn is_ray_payload(&self, place: Term) -> bool {
        let Some(function) = self.context.function.filter(|_| {
            self.session.names.get("IgnoreHit").or(self.session.names.get("AcceptHitAndEndSearch")).is_some()
        }) else {
            return false;
        };
        let is_root = |it: &scoria_lower::Parameter| self.program.root_variable(place.id) == Some(it.variable);
        self.types.record(place.ty).is_some()
            && self.program[function].parameters.iter().any(|it| it.direction == Direction::InOut && is_root(it))
    }

    /// Notes that a parameter in which `place` lies must not be a copy. Says whether it lies in one.
    pub(crate) fn note_atomic(&mut self, place: Term) -> bool {
        let Some((function, variable)) = self.context.function.zip(self.program.root_variable(place.id)) else {
            return false;
        };
        let (name, is_output) =
            (self.program[variable].name, |it: &scoria_lower::Parameter| it.direction != Direction::In);
        if !self.program[function].parameters.iter().any(|it| it.variable == variable && is_output(it)) {
            return false;
        }
        let parameters = self.functions[function.index()].head.parameters.iter_mut();
        parameters.filter(|it| it.name.map(|name| name.symbol) == name).for_each(|it| it.is_atomic = true);
        true
    }

    /// An `out` or `inout` argument. One without an address goes through a temporary, by `before` and `after`.
    fn pass_output(
        &mut self,
        mut argument: Term,
        parameter: &Parameter,
        before: &mut Terms,
        after: &mut Terms,
    ) -> Checked<Term> {
        if let Some(record) = self.types.record(parameter.ty) {
            argument = self.upcast(argument, record);
        }
        if parameter.annotations.has(Modifiers::PAYLOAD)
            || matches!(self.types.kind(parameter.ty), Kind::RayQuery { .. })
        {
            return Ok(self.address(argument));
        }
        let is_read = self.direction(parameter) == Direction::InOut;
        // `inout` on a resource is meant of its contents, so a global one may be passed.
        if is_read && argument.place == Place::ReadOnly && self.types.is_resource(self.types.innermost(parameter.ty)) {
            let resource = self.convert(argument, parameter.ty)?;
            let copy = Term {
                id: self.program.add(ExprKind::Convert(resource.id), self.program[resource.id].ty, self.here),
                ..resource
            };
            return Ok(self.address(copy));
        }
        self.require_writable(argument)?;
        if argument.place != Place::Writable {
            let temporary = self.temporary(parameter.ty);
            before.extend(is_read.then(|| self.assign(temporary, argument)).transpose()?);
            after.push(self.assign(argument, temporary)?);
            return Ok(self.address(temporary));
        } else if self.is_lent(argument, parameter) {
            return Ok(self.address(argument));
        }
        // Shaders rely on an `out` argument that is not written keeping its value, as it does with DXC.
        let is_own = matches!(self.program.storage(argument.id), Some(StorageClass::Function | StorageClass::Private));
        let is_kept = is_own && argument.ty == parameter.ty && !self.holds_handles(argument.ty);
        let old = self.add(ExprKind::Current, argument.ty);
        let copy_in = (is_read || is_kept).then(|| self.convert(old, parameter.ty)).transpose()?.map(|value| value.id);
        let new = self.add(ExprKind::Current, parameter.ty);
        let copy_out = self.convert(new, argument.ty)?.id;
        Ok(self.add(ExprKind::Output { target: argument.id, copy_in, copy_out }, parameter.ty))
    }
}
