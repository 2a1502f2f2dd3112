//! Declaring and defining functions.

use scoria_lower::{Direction, FunctionId, Role, StmtKind, Variable, VariableId};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{FunctionControl, StorageClass};

use super::{Callable, Term};
use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::front::{Checked, Front, Name, Reported};
use crate::parse::DeferredBody;
use crate::scopes::{Entity, ScopeId};
use crate::types::{Kind, RecordId, Ty, Wrapper};

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) name: Option<Name>,
    pub(crate) span: Span,
    pub(crate) ty: Ty,
    pub(crate) wrapper: Option<Wrapper>,
    pub(crate) annotations: Annotations,
    /// Where its default argument is, and the scope to read that in.
    pub(crate) default: Option<(usize, ScopeId)>,
    /// Whether the body does an atomic operation on it, which a copy would defeat.
    pub(crate) is_atomic: bool,
}

/// All of a function but its body.
#[derive(Clone)]
pub(crate) struct Head {
    pub(crate) name: Name,
    pub(crate) result: Ty,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) annotations: Annotations,
    /// The struct that it is a method of, unless it is static.
    pub(crate) owner: Option<RecordId>,
    pub(crate) is_const: bool,
    pub(crate) scope: ScopeId,
}

impl Head {
    pub(crate) fn has_parameters(&self, others: &[Parameter]) -> bool {
        let key = |parameter: &Parameter| (parameter.ty, parameter.annotations.has(Modifiers::OUT));
        self.parameters.iter().map(key).eq(others.iter().map(key))
    }
}

pub(crate) struct Function {
    pub(crate) head: Head,
    pub(crate) is_defined: bool,
    /// The body of a template's function that no call has needed yet.
    pub(crate) unread_body: Option<DeferredBody>,
    /// Locals with lower ids belong to other functions.
    pub(crate) first_variable: usize,
    pub(crate) has_return: bool,
    /// Whether a method writes to its object itself, and the methods that it calls on that object.
    pub(crate) writes_object: bool,
    pub(crate) object_calls: Vec<FunctionId>,
}

impl Front<'_> {
    /// How an argument is passed. What is too large or cannot be copied is passed as a place.
    pub(crate) fn direction(&self, parameter: &Parameter) -> Direction {
        let modifiers = parameter.annotations.modifiers;
        match self.types.kind(parameter.ty) {
            Kind::Stream(..) => Direction::In,
            Kind::RayQuery { .. } => Direction::InOut,
            _ if modifiers.has(Modifiers::PAYLOAD) => Direction::InOut,
            _ if !modifiers.has(Modifiers::OUT) => Direction::In,
            _ if modifiers.has(Modifiers::IN) => Direction::InOut,
            _ => Direction::Out,
        }
    }

    pub(crate) fn new_function(&mut self, head: Head) -> FunctionId {
        let is_kept_whole = self.has_attribute(&head.annotations, AttributeKind::NoInline);
        let precise = head.annotations.has(Modifiers::PRECISE);
        self.has_precise |= precise;
        let id = self.program.add_function(scoria_lower::Function {
            name: head.name.symbol,
            span: head.name.span,
            result: self.types.lowered(head.result),
            precision: self.precision(head.result),
            precise,
            control: if is_kept_whole { FunctionControl::DontInline } else { FunctionControl::None },
            parameters: Vec::new(),
            body: None,
        });
        self.functions.push(Function {
            head,
            is_defined: false,
            unread_body: None,
            first_variable: 0,
            has_return: false,
            writes_object: false,
            object_calls: Vec::new(),
        });
        id
    }

    /// The overloads that `name` has in the present scope, which start as none.
    pub(crate) fn overloads_named(&mut self, name: Name) -> usize {
        if let Some((Entity::Functions(set), _)) = self.scopes.own(self.context.scope, name.symbol) {
            return set;
        }
        self.overloads.push(Default::default());
        self.declare(name, Entity::Functions(self.overloads.len() - 1));
        self.overloads.len() - 1
    }

    /// The function in the present scope that `head` declares again.
    pub(crate) fn earlier_declaration(&self, head: &Head) -> Option<FunctionId> {
        let (Entity::Functions(set), _) = self.scopes.own(self.context.scope, head.name.symbol)? else { return None };
        self.overloads[set].iter().filter_map(|callable| callable.function()).find(|function| {
            let earlier = &self.functions[function.index()].head;
            earlier.has_parameters(&head.parameters) && earlier.is_const == head.is_const
        })
    }

    pub(crate) fn declare_function(&mut self, head: Head) -> FunctionId {
        let is_sound = head.parameters.iter().all(|parameter| parameter.ty != Ty::ERROR);
        if let Some(function) = self.earlier_declaration(&head).filter(|_| is_sound) {
            return self.redeclare(function, head);
        }
        let (set, function) = (self.overloads_named(head.name), self.new_function(head));
        self.overloads[set].push(Callable::Function(function));
        function
    }

    /// Takes in a later declaration, whose names and semantics count unless the function is defined.
    pub(crate) fn redeclare(&mut self, function: FunctionId, mut head: Head) -> FunctionId {
        let earlier = &self.functions[function.index()];
        if earlier.head.result != head.result && head.result != Ty::ERROR {
            let message = format!("`{}` is declared with another result type before", self.text(head.name.symbol));
            self.report(
                Diagnostic::error(head.name.span, message).label(earlier.head.name.span, "it is first declared here"),
            );
        } else if !earlier.is_defined {
            for (parameter, known) in head.parameters.iter_mut().zip(&earlier.head.parameters) {
                parameter.default = parameter.default.or(known.default);
            }
            if self.attributes_of(&head.annotations).is_empty() {
                head.annotations.attributes = earlier.head.annotations.attributes;
            }
            head.owner = earlier.head.owner;
            self.functions[function.index()].head = head;
        }
        function
    }

    pub(crate) fn begin_definition(&mut self, function: FunctionId) -> Checked<()> {
        let known = &mut self.functions[function.index()];
        if !std::mem::replace(&mut known.is_defined, true) {
            return Ok(());
        }
        let name = known.head.name;
        let error = Diagnostic::error(
            self.here,
            format!("`{}` is already defined with these parameters", self.text(name.symbol)),
        );
        Err(self.report(error.label(name.span, "it is first defined here")))
    }

    /// Makes the variables of the object and the parameters, in the present scope.
    pub(crate) fn enter_function(&mut self, function: FunctionId) {
        let head = self.functions[function.index()].head.clone();
        self.functions[function.index()].first_variable = self.program.variable_count();
        self.here = head.name.span;
        _ = self.require_complete(head.result);
        self.program[function].result = self.types.lowered(head.result);
        if let Some(ty) = head.owner.map(|owner| self.types[owner].ty) {
            let name = Some(self.intern("this"));
            let this = self.add_parameter(function, name, ty, Direction::InOut);
            self.context.this = Some(if head.is_const { self.read(this, ty) } else { self.read(this, ty).writable() });
        }
        if head.parameters.iter().any(|parameter| parameter.annotations.has(Modifiers::MESH_OUTPUT)) {
            self.declare_mesh_outputs(function);
        }
        for parameter in head.parameters.iter().filter(|parameter| !parameter.annotations.has(Modifiers::MESH_OUTPUT)) {
            self.here = parameter.span;
            let (name, direction) = (parameter.name.map(|name| name.symbol), self.direction(parameter));
            let id = self.add_parameter(function, name, parameter.ty, direction);
            self.program[id].precise = parameter.annotations.has(Modifiers::PRECISE);
            self.has_precise |= self.program[id].precise;
            let is_lent = direction == Direction::In
                && self.types.array(parameter.ty).is_some()
                && self.holds_handles(parameter.ty);
            let is_writable = !parameter.annotations.has(Modifiers::CONST | Modifiers::PAYLOAD) && !is_lent;
            let entity = match self.require_complete(parameter.ty) {
                Ok(()) => Entity::Variable { id, ty: parameter.ty, is_writable },
                Err(Reported) => Entity::Unknown,
            };
            parameter.name.into_iter().for_each(|name| self.declare(name, entity));
        }
    }

    pub(crate) fn add_parameter(
        &mut self,
        function: FunctionId,
        name: Option<scoria_source::Symbol>,
        ty: Ty,
        direction: Direction,
    ) -> VariableId {
        let variable = self.new_variable(name, ty, Role::Local, StorageClass::Function);
        self.program[function].parameters.push(scoria_lower::Parameter { variable, direction });
        variable
    }

    /// Makes the function's body of the statements after the first `mark`.
    pub(crate) fn leave_function(&mut self, function: FunctionId, mark: usize) {
        let Function { head, has_return, .. } = &self.functions[function.index()];
        self.here = head.name.span;
        if !has_return && !matches!(head.result, Ty::VOID | Ty::ERROR) && !self.session.diagnostics.has_errors() {
            self.warn(self.here, format!("`{}` never returns a value", self.text(head.name.symbol)));
        }
        // Lowering lends a handle's variable to the callee, so one that may be changed needs a copy.
        for index in 0..self.program[function].parameters.len() {
            let scoria_lower::Parameter { variable, direction } = self.program[function].parameters[index];
            let Variable { ty, needs_memory, .. } = self.program[variable];
            let types = &self.program.types;
            if needs_memory && direction == Direction::In && self.program.is_opaque(ty) && types.as_array(ty).is_none()
            {
                let given =
                    self.program.add_variable(Variable { needs_memory: false, ..self.program[variable].clone() });
                self.program[function].parameters[index].variable = given;
                let value = self.program.read(given, self.here);
                self.stmts.insert(mark, self.program.add_stmt(StmtKind::Declare(variable, Some(value)), self.here));
            }
        }
        self.program[function].body = Some(self.take_block(mark));
    }

    pub(crate) fn return_statement(&mut self, value: Option<Term>) -> Checked<StmtKind> {
        let function = self.context.function.ok_or(Reported)?;
        let known = &mut self.functions[function.index()];
        known.has_return = true;
        let result = known.head.result;
        let value = match value {
            None if matches!(result, Ty::VOID | Ty::ERROR) => None,
            None => return self.fail(format!("this must return a `{}`", self.show(result))),
            Some(value) if (value.ty, result) == (Ty::VOID, Ty::VOID) => {
                self.push_stmt(StmtKind::Evaluate(value.id));
                None
            }
            Some(value) => Some(self.convert(value, result)?.id),
        };
        Ok(StmtKind::Return(function, value))
    }
}
