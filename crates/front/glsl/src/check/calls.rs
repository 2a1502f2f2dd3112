//! Calls of the user's functions, and the choice between those and built-in ones.

use scoria_lower::{Call, Choice, Direction, ExprId, ExprKind, FunctionId, OPAQUE, Parameter, Type, choose};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::Op;
use smallvec::SmallVec;

use super::{Checker, Entity, Intrinsic, Marks, Name, Wanted};
use crate::language::Extension;

/// How far a conversion goes. An exact match costs 0.
pub(crate) type Cost = u8;

/// How many overloads an error lists.
const MOST_CANDIDATES: usize = 8;

impl Checker<'_> {
    pub(crate) fn call(&mut self, name: Name, arguments: &mut [ExprId], span: Span) -> ExprId {
        let last = match self.scopes.find(name.symbol) {
            Some(Entity::Function(last)) => Some(last),
            None | Some(Entity::Unknown) => None,
            Some(_) => return self.error(name.span, format!("{} is not a function here", self.quoted(name))),
        };
        if arguments.iter().any(|argument| self.ty(*argument).is_error()) {
            return self.program.error(span);
        }
        let Some(last) = last else {
            return self
                .call_built_in(name, arguments, span)
                .unwrap_or_else(|| self.unknown_name(name, Wanted::Function));
        };
        let is_exact = |id: &FunctionId| {
            self.parameter_types(&self.program[*id].parameters).eq(arguments.iter().map(|argument| self.ty(*argument)))
        };
        let exact = self.overloads(last).find(is_exact);
        if let Some(exact) = exact {
            return self.call_function(exact, arguments, span);
        }
        let overloads: SmallVec<[FunctionId; 4]> = self.overloads(last).collect();
        let (viable, costs): (Vec<_>, Vec<_>) =
            overloads.iter().filter_map(|id| Some((*id, self.costs(*id, arguments)?))).unzip();
        let prefers_built_in = self.has_built_in_overload(name, arguments, !viable.is_empty());
        match choose(&costs) {
            _ if prefers_built_in => {
                self.call_built_in(name, arguments, span).unwrap_or_else(|| self.program.error(span))
            }
            Choice::Best(best) => self.call_function(viable[best], arguments, span),
            Choice::Ambiguous(a, b) => self.no_overload("is ambiguous", name, arguments, &[viable[a], viable[b]]),
            Choice::None => self.no_overload("matches no overload", name, arguments, &overloads),
        }
    }

    fn costs(&mut self, function: FunctionId, arguments: &[ExprId]) -> Option<SmallVec<[Cost; 8]>> {
        if self.program[function].parameters.len() != arguments.len() {
            return None;
        }
        let cost = |(index, argument): (usize, &ExprId)| {
            let Parameter { variable, direction } = self.program[function].parameters[index];
            let (given, wanted) = (self.ty(*argument), self.program[variable].ty);
            match direction {
                Direction::In => self.cost(given, wanted),
                Direction::Out => self.cost(wanted, given),
                Direction::InOut => self.cost(given, wanted).and(self.cost(wanted, given)),
            }
        };
        arguments.iter().enumerate().map(cost).collect()
    }

    #[cold]
    fn no_overload(&mut self, problem: &str, name: Name, arguments: &[ExprId], candidates: &[FunctionId]) -> ExprId {
        let mut error = Diagnostic::error(name.span, format!("the call {} {problem}", self.show_call(name, arguments)));
        let mut nearest: Vec<&FunctionId> = candidates.iter().rev().collect();
        nearest.sort_by_key(|id| self.program[**id].parameters.len().abs_diff(arguments.len()));
        for function in nearest.into_iter().take(MOST_CANDIDATES).map(|id| &self.program[*id]) {
            let show = |parameter: &Parameter| {
                let direction = ["", "out ", "inout "][parameter.direction as usize];
                format!("{direction}{}", self.show(self.program[parameter.variable].ty))
            };
            let parameters: Vec<String> = function.parameters.iter().map(show).collect();
            error = error.note(format!("there is `{}({})`", self.text(function.name), parameters.join(", ")));
        }
        self.report(error)
    }

    fn call_function(&mut self, function: FunctionId, arguments: &mut [ExprId], span: Span) -> ExprId {
        let (result, intrinsic) = (self.program[function].result, self.signatures[function.index()].intrinsic);
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = self.program[function].parameters[index];
            let marks = self.facts[parameter.variable.index()].marks;
            *argument = match marks.only(Marks::LITERAL | Marks::BY_REFERENCE) {
                Marks::LITERAL if intrinsic.is_some() => self.literal_operand(*argument),
                Marks::BY_REFERENCE if intrinsic.is_some() => self.program.address(*argument),
                _ => self.argument(parameter, *argument, intrinsic.is_some()),
            };
        }
        let (op, head) = match intrinsic {
            None => {
                self.calls.push(Call { caller: self.function, callee: function, span });
                let arguments = self.program.list(arguments);
                return self.program.add(ExprKind::Call(function, arguments), result, span);
            }
            Some(Intrinsic::Core(op)) => (OPAQUE, vec![self.program.literal(op.0.into(), span)]),
            Some(Intrinsic::Extended(set, number)) => (
                Op::ExtInst,
                vec![self.program.operand(ExprKind::Import(set), span), self.program.literal(number, span)],
            ),
        };
        self.program.instruction(op, result, &[&head[..], arguments].concat(), span)
    }

    fn argument(&mut self, parameter: Parameter, argument: ExprId, is_intrinsic: bool) -> ExprId {
        let (ty, span) = (self.program[parameter.variable].ty, self.program[argument].span);
        if parameter.direction == Direction::In || is_intrinsic {
            if self.program.types.as_image(self.program.types.innermost(ty)).is_some() && !is_intrinsic {
                let drops = !self.dropped_access(self.program.access(argument), parameter.variable).is_empty();
                let rules = [
                    (drops, "this argument has a memory qualifier that its parameter lacks"),
                    (self.program.storage(argument).is_none(), "a sampler must be constructed where it is used"),
                ];
                self.forbid(span, rules);
            }
            return self.converted(argument, ty);
        }
        if !self.check_writable(argument) {
            return argument;
        }
        let copy_in = (parameter.direction == Direction::InOut).then(|| {
            self.check_readable(argument);
            let current = self.program.current(argument);
            self.converted(current, ty)
        });
        let returned = self.program.current(argument);
        self.program[returned].ty = ty;
        let copy_out = self.converted(returned, self.ty(argument));
        self.program.add(ExprKind::Output { target: argument, copy_in, copy_out }, ty, span)
    }

    /// A constant as a word among an instruction's own.
    pub(crate) fn literal_operand(&mut self, value: ExprId) -> ExprId {
        let expr = self.program[value];
        let is_word = expr.kind == ExprKind::Constant && expr.ty.as_scalar().is_some_and(|scalar| scalar.width() <= 32);
        match (expr.kind, self.program.scalars(value)) {
            (ExprKind::String(text), _) => self.program.operand(ExprKind::LiteralString(text), expr.span),
            (_, Some(&[bits])) if is_word => self.program.literal(bits as u32, expr.span),
            _ => self.mismatch(value, "a constant scalar of up to 32 bits"),
        }
    }

    /// A function's name as an argument, which cooperative matrices take.
    pub(super) fn function_name(&mut self, function: FunctionId, name: Name) -> ExprId {
        if !self.language.has(Extension::NV_cooperative_matrix2) {
            return self.error(name.span, format!("{} is a function, and must be called", self.quoted(name)));
        } else if self.overloads(function).count() > 1 {
            return self
                .error(name.span, format!("{} is overloaded, so its name alone is ambiguous", self.quoted(name)));
        }
        self.calls.push(Call { caller: self.function, callee: function, span: name.span });
        self.program.add(ExprKind::Function(function), Type::FUNCTION, name.span)
    }
}
