//! The intrinsics that read a pixel shader's input variable itself, and not the parameter that is a copy of it.

use scoria_lower::{Decorate, ExprId, ExprKind, Extent};
use scoria_spirv::{Decoration, ExecutionModel, GlslStd450};

use super::plan::Passing;
use super::wires::{Route, Terminal, WireId};
use crate::check::{Operator, Term, Terms};
use crate::front::{Checked, Front};
use crate::types::{Base, Ty};

impl Front<'_> {
    /// The wire that gave a parameter, or a field of one, its value.
    fn source_wire(&mut self, id: ExprId) -> Option<WireId> {
        let variable = match self.program[id].kind {
            ExprKind::Variable(variable) => variable,
            ExprKind::Part(whole, index) => {
                return self.source_wire(whole).map(|wire| self.wire_part(wire, index as usize));
            }
            ExprKind::Swizzle(whole, _) => return self.source_wire(whole),
            _ => return None,
        };
        let function = self.context.function.filter(|function| self.may_be_entry(*function))?;
        let index = self.program[function].parameters.iter().position(|parameter| parameter.variable == variable)?;
        match self.plan(function, ExecutionModel::Fragment).ok()?.parameters.get(index)? {
            Passing::Wires { input, .. } => *input,
            _ => None,
        }
    }

    fn source_terminal(&mut self, input: Term) -> Checked<(WireId, Terminal)> {
        let wire = self.source_wire(input.id);
        match wire.map(|wire| (wire, &self.interfaces.wires[wire.0].route)) {
            Some((wire, Route::Variable(terminal)))
                if self.types.numeric(terminal.stored).is_some_and(|it| !it.is_grid()) =>
            {
                Ok((wire, *terminal))
            }
            _ => Err(self.error_at(
                self.span(input),
                "this must name a scalar or vector input, in the pixel shader's entry point itself",
            )),
        }
    }

    /// The components of `whole` that `input` takes from its own vector.
    fn same_components(&mut self, input: Term, whole: Term) -> Checked<Term> {
        let value = match self.program[input.id].kind {
            ExprKind::Swizzle(_, swizzle) => self.components(whole, swizzle.lanes())?,
            ExprKind::Part(vector, index) if self.program[vector].ty.is_vector() => {
                self.components(whole, &[index as u8])?
            }
            _ => whole,
        };
        self.cast(value, input.ty)
    }

    /// `EvaluateAttribute…`. Anything but a float is flat, and so the same everywhere.
    pub(crate) fn interpolate(&mut self, instruction: GlslStd450, arguments: &[Term]) -> Checked<Term> {
        let input = arguments[0];
        if !self.number_of(input)?.base.is_float() || !self.is_in_pixel_shader() {
            return Ok(input);
        }
        let (_, terminal) = self.source_terminal(input)?;
        let place = self.terminal_place(terminal, None);
        let mut operands = Terms::from_slice(&[self.address(place)]);
        if instruction == GlslStd450::InterpolateAtSample {
            operands.push(self.convert(arguments[1], Ty::UINT)?);
        } else if instruction == GlslStd450::InterpolateAtOffset {
            // The low four bits are a signed number of sixteenths.
            let offset = self.convert(arguments[1], Base::Int.vector(2))?;
            let raised = self.with_integer(offset, Operator::ShiftLeft, 28)?;
            let (sixteenths, scale) =
                (self.with_integer(raised, Operator::ShiftRight, 28)?, self.literal_float(1.0 / 16.0));
            operands.push(self.binary(Operator::Multiply, sixteenths, scale)?);
        }
        let whole = self.standard(instruction, terminal.stored, &operands);
        self.same_components(input, whole)
    }

    /// `GetAttributeAtVertex`, which makes the input an array of the triangle's three values.
    pub(crate) fn attribute_at_vertex(&mut self, input: Term, vertex: Term) -> Checked<Term> {
        if !self.is_in_pixel_shader() {
            return Ok(input);
        }
        let (wire, mut terminal) = self.source_terminal(input)?;
        if !std::mem::replace(&mut terminal.is_per_vertex, true) {
            let array = self.array_of(terminal.stored, Extent::Fixed(3))?;
            let variable = &mut self.program[terminal.variable];
            variable.ty = self.types.lowered(array);
            variable.decorations.retain(|decoration| decoration.0 != Decoration::Flat);
            variable.decorations.push(Decorate::flag(Decoration::PerVertexKHR));
            self.interfaces.wires[wire.0].route = Route::Variable(terminal);
        }
        let vertex = self.position(vertex, Some(3))?;
        let whole = self.terminal_place(terminal, Some(vertex));
        self.same_components(input, whole)
    }

    /// A function that gives a system value and is not the entry point is another shader's, which is never called.
    fn is_in_pixel_shader(&self) -> bool {
        let is_other_entry = |function: scoria_lower::FunctionId| {
            !self.may_be_entry(function) && self.functions[function.index()].head.annotations.semantic.is_some()
        };
        self.options.stage.is_none_or(|stage| stage == ExecutionModel::Fragment)
            && !self.context.function.is_some_and(is_other_entry)
    }
}
