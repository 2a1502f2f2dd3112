//! Declaring and defining functions.

use scoria_lower::{Access, Direction, Function, FunctionId, Parameter, Role, StmtId, Type, Variable, VariableId};
use scoria_source::{Diagnostic, Span, Symbol};
use scoria_spirv::{ExecutionMode, FunctionControl, Op, StorageClass};

use super::{Attribute, Checker, Entity, Facts, Marks, Name, Qualifiers, Storage};
use crate::builtins;
use crate::language::Extension::*;
use crate::language::{Sites, with};

/// An instruction that a function stands for.
#[derive(Clone, Copy)]
pub(crate) enum Intrinsic {
    Core(Op),
    /// A set's name, and a number in it.
    Extended(Symbol, u32),
}

pub(crate) struct Prototype<'a> {
    pub(crate) qualifiers: &'a Qualifiers,
    pub(crate) result: Type,
    pub(crate) name: Name,
    pub(crate) formals: &'a [Parameter],
    pub(crate) attributes: &'a [Attribute],
    pub(crate) intrinsic: Option<Intrinsic>,
}

/// What is known of a function beyond what lowering needs.
pub(super) struct Signature {
    /// The overload that was declared before this one.
    previous: Option<FunctionId>,
    pub(super) intrinsic: Option<Intrinsic>,
    pub(super) has_returned: bool,
    is_defined: bool,
    /// The last file that declared it.
    file: u32,
}

impl Checker<'_> {
    pub(crate) fn formal(&mut self, qualifiers: &Qualifiers, ty: Type, name: Option<Name>, span: Span) -> Parameter {
        let marks = qualifiers.marks;
        let allowed = Marks::CONST | Marks::PRECISE | Marks::NON_UNIFORM | Marks::BY_REFERENCE | Marks::LITERAL;
        self.check_site(qualifiers, Sites::PARAMETER, allowed, "a parameter");
        let direction = match qualifiers.storage {
            Storage::Out => Direction::Out,
            Storage::InOut => Direction::InOut,
            _ if marks.has(Marks::BY_REFERENCE) => Direction::InOut,
            _ => Direction::In,
        };
        let (is_output, is_opaque) = (direction != Direction::In, self.program.is_opaque(ty));
        let rules = [
            (
                !matches!(
                    qualifiers.storage,
                    Storage::None
                        | Storage::In
                        | Storage::Out
                        | Storage::InOut
                        | Storage::Other(StorageClass::TileImageEXT)
                ),
                "a parameter cannot have this storage qualifier",
            ),
            (is_output && marks.has(Marks::CONST), "an output parameter cannot be `const`"),
            (is_output && is_opaque && !self.can_be_local(ty), "an opaque type cannot be an output parameter"),
        ];
        self.forbid(span, rules);
        self.check_access(qualifiers, ty);
        let ty = if self.check_complete(ty, span, false) { self.apply_format(qualifiers, ty) } else { Type::ERROR };
        let span = name.map_or(span, |name| name.span);
        let variable = Variable::new(name.map(|name| name.symbol), span, ty, Role::Local, StorageClass::Function);
        let facts = Facts { is_const: marks.has(Marks::CONST), marks, ..Facts::default() };
        let variable = self.add_qualified(variable, qualifiers, facts);
        // A handle is passed by reference whatever its direction.
        Parameter { variable, direction: if is_opaque { Direction::In } else { direction } }
    }

    /// The overloads that this file has declared, of those that `last` ends.
    pub(super) fn overloads(&self, last: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.linked_overloads(last).filter(|function| self.signatures[function.index()].file == self.link.file)
    }

    /// The overloads that `last` ends, latest first.
    fn linked_overloads(&self, last: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(last), |function| self.signatures[function.index()].previous)
    }

    pub(super) fn parameter_types(&self, parameters: &[Parameter]) -> impl Iterator<Item = Type> {
        parameters.iter().map(|parameter| self.program[parameter.variable].ty)
    }

    pub(crate) fn declare_function(&mut self, prototype: &Prototype, has_body: bool) -> FunctionId {
        let &Prototype { qualifiers, result, name, formals, intrinsic, .. } = prototype;
        self.check_prototype(prototype);
        let previous = self.overload_sets.get(&name.symbol).copied();
        let function = Function {
            name: name.symbol,
            span: name.span,
            result,
            precision: self.precision(qualifiers, result, name.span),
            precise: qualifiers.marks.has(Marks::PRECISE),
            control: self.function_attributes(prototype.attributes),
            parameters: formals.to_vec(),
            body: None,
        };
        let same = previous.and_then(|last| {
            self.linked_overloads(last)
                .find(|id| self.parameter_types(&self.program[*id].parameters).eq(self.parameter_types(formals)))
        });
        let id = match same {
            Some(same) => self.redeclare_function(same, function, has_body),
            None => {
                self.signatures.push(Signature {
                    previous,
                    intrinsic,
                    has_returned: false,
                    is_defined: false,
                    file: 0,
                });
                let id = self.program.add_function(function);
                self.overload_sets.insert(name.symbol, id);
                id
            }
        };
        let last = Entity::Function(self.overload_sets[&name.symbol]);
        match self.scopes.find(name.symbol) {
            Some(Entity::Function(_)) => self.scopes.bind(name, last),
            _ => self.declare(name, last),
        }
        self.signatures[id.index()].is_defined |= has_body;
        self.signatures[id.index()].file = self.link.file;
        id
    }

    fn check_prototype(&mut self, prototype: &Prototype) {
        let &Prototype { qualifiers, result, name, formals, .. } = prototype;
        self.check_site(
            qualifiers,
            Sites::NONE,
            Marks::CONST | Marks::PRECISE | Marks::NON_UNIFORM,
            "a function's result",
        );
        if result != Type::VOID {
            self.check_complete(result, name.span, false);
        }
        let text = self.text(name.symbol);
        let (is_entry, is_es) = (text == self.options.source_entry, self.language.is_es);
        let rules = [
            (qualifiers.storage != Storage::None, "a function's result cannot have a storage qualifier"),
            (
                self.program.is_opaque(result) && prototype.intrinsic.is_none(),
                "a function cannot return an opaque type",
            ),
            (
                is_entry && (result != Type::VOID || !formals.is_empty()),
                "the entry point takes nothing and returns `void`",
            ),
            (is_es && !self.scopes.is_global(), "ES does not allow a prototype inside a function"),
            (
                is_es && builtins::has_function(text, &self.language),
                "ES does not allow a built-in function to be overloaded",
            ),
        ];
        self.forbid(name.span, rules);
    }

    fn redeclare_function(&mut self, id: FunctionId, new: Function, has_body: bool) -> FunctionId {
        let old = &self.program[id];
        let direction = |parameter: &Parameter| parameter.direction;
        let problem = if old.result != new.result {
            Some("differs from another only in its result")
        } else if !old.parameters.iter().map(direction).eq(new.parameters.iter().map(direction)) {
            Some("differs from another only in which parameters are outputs")
        } else {
            (has_body && self.signatures[id.index()].is_defined).then_some("is already defined")
        };
        if let Some(problem) = problem {
            let error = Diagnostic::error(new.span, format!("the function `{}` {problem}", self.text(new.name)));
            self.report(error.label(old.span, "the other is here"));
        }
        if has_body {
            let old = &self.program[id];
            self.program[id] =
                Function { control: old.control | new.control, precise: old.precise || new.precise, ..new };
        }
        id
    }

    fn function_attributes(&mut self, attributes: &[Attribute]) -> FunctionControl {
        let mut control = FunctionControl::NONE;
        for Attribute { name, .. } in attributes {
            let (extension, mode, bit) = match self.text(name.symbol) {
                "subgroup_uniform_control_flow" => {
                    (EXT_subgroup_uniform_control_flow, Some(ExecutionMode::SubgroupUniformControlFlowKHR), None)
                }
                "maximally_reconverges" => {
                    (EXT_maximal_reconvergence, Some(ExecutionMode::MaximallyReconvergesKHR), None)
                }
                "inline" => (EXT_function_control_attributes, None, Some(FunctionControl::Inline)),
                "noinline" => (EXT_function_control_attributes, None, Some(FunctionControl::DontInline)),
                _ => {
                    self.ignore_attribute(*name, "a function");
                    continue;
                }
            };
            self.require(with(extension), name.span, self.quoted(*name));
            control = bit.unwrap_or(control);
            if let Some(mode) = mode {
                self.set_mode(mode, None, name.span);
            }
        }
        control
    }

    pub(crate) fn begin_body(&mut self, function: FunctionId) {
        self.function = Some(function);
        self.scopes.enter();
        for index in 0..self.program[function].parameters.len() {
            let variable = self.program[function].parameters[index].variable;
            if let Variable { name: Some(symbol), span, .. } = self.program[variable] {
                self.declare(Name { symbol, span }, Entity::Variable(variable));
            }
        }
    }

    pub(crate) fn end_body(&mut self, id: FunctionId, body: StmtId) {
        self.scopes.leave();
        self.function = None;
        self.program[id].body = Some(body);
        let Function { name, span, result, .. } = self.program[id];
        if result != Type::VOID && !result.is_error() && !self.signatures[id.index()].has_returned {
            self.error(span, format!("`{}` never returns a value", self.text(name)));
        }
    }

    /// Whether the parser is in the entry point, outside all control flow and before any `return`.
    pub(crate) fn is_in_straight_line_entry(&self) -> bool {
        self.function.is_some_and(|function| {
            self.text(self.program[function].name) == self.options.source_entry
                && self.flow.is_empty()
                && !self.signatures[function.index()].has_returned
        })
    }

    /// The memory qualifiers that an argument has and its parameter would drop.
    pub(super) fn dropped_access(&self, given: Access, parameter: VariableId) -> Access {
        given.without(self.program[parameter].access).without(Access::RESTRICT | Access::NON_TEMPORAL)
    }
}
