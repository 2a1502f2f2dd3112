//! Conditions, jumps, case labels and attributes.

use scoria_lower::{ExprId, List, Scalar, StmtKind, Type};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{LoopControl, Op, SelectionControl, Version};

use super::{Checker, Name};
use crate::language::Extension::{EXT_control_flow_attributes, EXT_control_flow_attributes2};
use crate::language::{ALWAYS, Keyword, Stages, with};

scoria_lower::flag_set! {
    /// The kinds of statement around the present one.
    pub(crate) Flow(u8) {
        BRANCH = 0,
        LOOP = 1,
        SWITCH = 2,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) argument: Option<ExprId>,
}

pub(crate) struct Switch {
    pub(crate) selector: ExprId,
    /// Each label so far; `None` is the default.
    labels: rustc_hash::FxHashMap<Option<u64>, Span>,
}

/// A loop attribute's bit, and the least value of its argument if it takes one.
fn loop_attribute(name: &str) -> Option<(LoopControl, Option<u32>)> {
    Some(match name {
        "unroll" => (LoopControl::Unroll, None),
        "dont_unroll" | "loop" => (LoopControl::DontUnroll, None),
        "dependency_infinite" => (LoopControl::DependencyInfinite, None),
        "dependency_length" => (LoopControl::DependencyLength, Some(1)),
        "min_iterations" => (LoopControl::MinIterations, Some(0)),
        "max_iterations" => (LoopControl::MaxIterations, Some(0)),
        "iteration_multiple" => (LoopControl::IterationMultiple, Some(1)),
        "peel_count" => (LoopControl::PeelCount, Some(0)),
        "partial_count" => (LoopControl::PartialCount, Some(0)),
        _ => return None,
    })
}

impl Checker<'_> {
    pub(crate) fn condition(&mut self, condition: ExprId) -> ExprId {
        self.check_readable(condition);
        if self.ty(condition) == Type::BOOL { condition } else { self.mismatch(condition, "a `bool` as a condition") }
    }

    pub(crate) fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> StmtKind {
        let Some(function) = self.function else { return StmtKind::Block(List::EMPTY) };
        let result = self.program[function].result;
        self.signatures[function.index()].has_returned = true;
        let value = match value {
            Some(value) if result == Type::VOID => {
                Some(self.error(self.program[value].span, "a `void` function returns no value"))
            }
            Some(value) => Some(self.coerce(value, result)),
            None if result == Type::VOID || result.is_error() => None,
            None => Some(self.error(span, format!("this function must return a `{}`", self.show(result)))),
        };
        StmtKind::Return(function, value)
    }

    pub(crate) fn jump(&mut self, keyword: Keyword, name: Name) -> StmtKind {
        let (op, stages) = match keyword {
            Keyword::Break => {
                self.forbid(
                    name.span,
                    [(!self.flow.has(Flow::LOOP | Flow::SWITCH), "`break` is outside any loop or `switch`")],
                );
                return StmtKind::Break;
            }
            Keyword::Continue => {
                self.forbid(name.span, [(!self.flow.has(Flow::LOOP), "`continue` is outside any loop")]);
                return StmtKind::Continue;
            }
            Keyword::Discard if self.spirv() < Version::V1_6 => (Op::Kill, Stages::FRAGMENT),
            Keyword::Demote => (Op::DemoteToHelperInvocation, Stages::FRAGMENT),
            Keyword::IgnoreIntersection => (Op::IgnoreIntersectionKHR, Stages::ANY_HIT),
            Keyword::TerminateRay => (Op::TerminateRayKHR, Stages::ANY_HIT),
            _ => (Op::TerminateInvocation, Stages::FRAGMENT),
        };
        self.require(ALWAYS.only(stages), name.span, self.quoted(name));
        StmtKind::Evaluate(self.program.instruction(op, Type::VOID, &[], name.span))
    }

    pub(crate) fn begin_switch(&mut self, selector: ExprId) -> Switch {
        self.check_readable(selector);
        let selector = match self.ty(selector).as_scalar() {
            Some(scalar) if scalar.is_int() && scalar.width() < 32 => self.program.convert(selector, Scalar::I32),
            Some(scalar) if scalar.is_int() => selector,
            _ => self.mismatch(selector, "an integer to switch on"),
        };
        Switch { selector, labels: Default::default() }
    }

    /// Checks a label, and gives its value in a list; `default` has none.
    pub(crate) fn case(&mut self, switch: &mut Switch, label: Option<ExprId>, span: Span) -> List<ExprId> {
        let label = match (label, self.ty(switch.selector).as_scalar()) {
            (None, _) => None,
            (Some(label), Some(scalar)) if self.program.integer(label).is_some() => {
                Some(self.program.convert(label, scalar))
            }
            (Some(label), scalar) => {
                self.forbid(
                    span,
                    [(scalar.is_some() && !self.ty(label).is_error(), "a label must be a constant integer")],
                );
                return List::EMPTY;
            }
        };
        let bits = label.and_then(|label| self.program.scalars(label)).map(|scalars| scalars[0]);
        if let Some(first) = switch.labels.insert(bits, span) {
            self.report(
                Diagnostic::error(span, "this `switch` already has this label").label(first, "first used here"),
            );
        }
        self.program.list(label.as_slice())
    }

    pub(super) fn ignore_attribute(&mut self, name: Name, place: &str) {
        self.report(Diagnostic::warning(name.span, format!("{} means nothing on {place}", self.quoted(name))));
    }

    pub(crate) fn selection_control(&mut self, attributes: &[Attribute]) -> SelectionControl {
        let mut control = SelectionControl::NONE;
        for Attribute { name, .. } in attributes {
            self.require(with(EXT_control_flow_attributes), name.span, "an attribute");
            match self.text(name.symbol) {
                "flatten" => control = SelectionControl::Flatten,
                "dont_flatten" | "branch" => control = SelectionControl::DontFlatten,
                _ => self.ignore_attribute(*name, "a selection"),
            }
        }
        control
    }

    /// A loop's control mask and its literals. Hints that the SPIR-V version lacks are left out.
    pub(crate) fn loop_control(&mut self, attributes: &[Attribute]) -> (LoopControl, List<ExprId>) {
        let (mut control, mut literals) = (LoopControl::NONE, Vec::new());
        for &Attribute { name, argument } in attributes {
            let Some((bit, least)) = loop_attribute(self.text(name.symbol)) else {
                self.ignore_attribute(name, "a loop");
                continue;
            };
            let is_recent = bit.0 > LoopControl::DependencyLength.0;
            let extension = if is_recent { EXT_control_flow_attributes2 } else { EXT_control_flow_attributes };
            self.require(with(extension).or(EXT_control_flow_attributes), name.span, "an attribute");
            let value = argument.map(|argument| self.natural(argument).unwrap_or(1));
            if let Some(least) = least.filter(|least| value < Some(*least)) {
                self.error(name.span, format!("{} needs an argument of at least {least}", self.quoted(name)));
            }
            let since = if is_recent {
                Version::V1_4
            } else if bit.0 > 2 {
                Version::V1_1
            } else {
                Version::V1_0
            };
            if self.spirv() >= since && !control.contains(bit) {
                control |= bit;
                literals.extend(least.and(value).map(|value| (bit, self.program.literal(value, name.span))));
            }
        }
        if control.contains(LoopControl::DontUnroll) {
            control = control.without(LoopControl::Unroll);
        }
        literals.sort_by_key(|(bit, _)| *bit);
        (control, self.program.list(&literals.into_iter().map(|(_, literal)| literal).collect::<Vec<_>>()))
    }
}
