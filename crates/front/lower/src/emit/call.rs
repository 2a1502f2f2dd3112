//! Functions and calls.
//!
//! Inputs are passed by value. An output is passed as a pointer to a temporary that is copied back
//! after the call. A handle is passed as a pointer to its variable, so that a function is made once
//! for each set of handle types that it is called with: images of different formats, for instance.

use scoria_ir::{self as ir, Flags, Value};
use scoria_spirv::StorageClass;
use smallvec::SmallVec;

use super::place::{Located, Place};
use super::variables::Binding;
use super::{Emitter, Values};
use crate::{Contents, Direction, ExprId, ExprKind, FunctionId, List, Precision, Role, StmtId, Traits};

/// Each parameter's type, and whether it is a handle that differs among invocations.
pub(super) type Signature = SmallVec<[(ir::Type, bool); 4]>;

/// An output that is still to be copied to its argument.
struct WriteBack {
    temporary: Value,
    target: Place,
    copy_out: ExprId,
}

impl Emitter<'_> {
    pub(super) fn instance(&mut self, id: FunctionId, parameters: Signature) -> ir::Function {
        let key = (id, parameters);
        if let Some(known) = self.instances.get(&key) {
            return *known;
        }
        let source = &self.program[id];
        let (name, result) = (self.name(source.name), self.ty(source.result));
        let types: SmallVec<[ir::Type; 4]> = key.1.iter().map(|(ty, _)| *ty).collect();
        let function = self.b.new_function(Some(name), result, &types);
        for (index, _) in key.1.iter().enumerate().filter(|(_, (_, is_non_uniform))| *is_non_uniform) {
            self.mark_non_uniform(self.b[function].params[index]);
        }
        self.b[function].control = source.control;
        if source.precision == Precision::Relaxed {
            self.b[function].decorations.push(scoria_spirv::Decoration::RelaxedPrecision.into());
        }
        self.instances.insert(key, function);
        self.pending.push_back((id, function));
        function
    }

    /// A function that an instruction calls, which has only inputs.
    pub(super) fn function_operand(&mut self, id: FunctionId) -> ir::Function {
        let program = self.program;
        let parameters = program[id].parameters.iter().map(|it| (self.ty(program[it.variable].ty), false)).collect();
        self.instance(id, parameters)
    }

    pub(super) fn function_body(&mut self, id: FunctionId, function: ir::Function, prologue: &[StmtId]) {
        let source = &self.program[id];
        self.shared.clear();
        self.b.begin_function(function);
        self.describe_function(source, function);
        self.locate_at(source.span);
        self.b[function].location = self.b.location;
        self.define_function(function);
        for (index, parameter) in source.parameters.iter().enumerate() {
            let (variable, value) = (&self.program[parameter.variable], self.b[function].params[index]);
            let is_opaque = self.program.is_opaque(variable.ty);
            let is_pointer = match is_opaque {
                true => self.b.pointee(self.b.type_of(value)).is_some(),
                false => parameter.direction != Direction::In,
            };
            self.bindings[parameter.variable.index()] = if variable.needs_memory && !is_pointer && !is_opaque {
                let local = self.new_local(variable);
                self.b.store(local, value);
                Binding::Pointer(local)
            } else {
                self.describe(value, variable);
                if is_pointer { Binding::Pointer(value) } else { Binding::Value(value) }
            };
            self.describe_local(self.bindings[parameter.variable.index()], variable, Some(index as u32 + 1));
        }
        for stmt in prologue.iter().chain(&source.body) {
            self.stmt(*stmt);
        }
    }

    pub(super) fn call(&mut self, id: FunctionId, list: List<ExprId>) -> Value {
        let (program, mut write_backs) = (self.program, Vec::new());
        let argument = |argument: &ExprId| match program[*argument].kind {
            ExprKind::Output { target, copy_in, copy_out } => match self.lendable(target, copy_out, &program[list]) {
                Some(variable) => variable,
                None => self.output(*argument, target, copy_in, copy_out, &mut write_backs),
            },
            _ if program.is_opaque(program[*argument].ty) => self.handle(*argument),
            _ => self.value(*argument),
        };
        let arguments: Values = program[list].iter().map(argument).collect();
        let describe = |(value, id): (&Value, &ExprId)| {
            let is_handle = program.types.holds(program[*id].ty, Contents::OPAQUE | Contents::BUFFER_POINTER);
            (self.b.type_of(*value), self.is_non_uniform(*value) && is_handle)
        };
        let function = self.instance(id, arguments.iter().zip(&program[list]).map(describe).collect());
        let result = self.b.call(function, &arguments);
        if program[id].precision == Precision::Relaxed {
            self.b[result].flags |= Flags::RELAXED_PRECISION;
        }
        for WriteBack { temporary, mut target, copy_out } in write_backs {
            let temporary = Located::Place(self.whole_place(temporary));
            let (value, _) = self.with_current(temporary, copy_out);
            self.store(&mut target, value, program[copy_out].ty);
        }
        result
    }

    /// The target's own pointer, if no one could tell it from a copy.
    fn lendable(&mut self, target: ExprId, copy_out: ExprId, arguments: &[ExprId]) -> Option<Value> {
        let program = self.program;
        let ExprKind::Variable(variable) = program[target].kind else { return None };
        let interferes = |argument: &ExprId| match program[*argument].kind {
            ExprKind::Output { target: other, .. } if other == target => false,
            ExprKind::Output { target: other, .. } => {
                program.root_variable(other) == Some(variable) || program[other].traits.has(Traits::EFFECTS)
            }
            _ => program[*argument].traits.has(Traits::EFFECTS),
        };
        let is_private = program[variable].role == Role::Local && program[variable].storage == StorageClass::Function;
        if !is_private || program[copy_out].kind != ExprKind::Current || arguments.iter().any(interferes) {
            return None;
        }
        if let Binding::Pointer(pointer) = self.binding(variable) { Some(pointer) } else { None }
    }

    fn output(
        &mut self,
        output: ExprId,
        target: ExprId,
        copy_in: Option<ExprId>,
        copy_out: ExprId,
        write_backs: &mut Vec<WriteBack>,
    ) -> Value {
        let (target, ty) = (self.place(target), self.ty(self.program[output].ty));
        let temporary = self.b.local(ty);
        if let Some(copy_in) = copy_in {
            let (value, _) = self.with_current(Located::Place(target.clone()), copy_in);
            self.b.store(temporary, value);
        }
        write_backs.push(WriteBack { temporary, target, copy_out });
        temporary
    }

    /// A pointer to a handle, or the handle itself where it has no typed pointer.
    fn handle(&mut self, id: ExprId) -> Value {
        match self.locate(id) {
            Located::Place(mut place) if self.b.pointee(self.b.type_of(place.base)).is_some() => {
                self.pointer(&mut place)
            }
            mut located => self.load(&mut located, self.program[id].ty),
        }
    }
}
