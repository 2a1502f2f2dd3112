//! Functions of tensors (`GL_ARM_tensors`), and of tensor layouts and views (`GL_NV_cooperative_matrix2`).

use scoria_lower::{ExprId, Extent, Family, Scalar, Type};
use scoria_source::Span;
use scoria_spirv::{Op, TensorOperands};

use super::expand::Operands;
use super::resolve::Site;
use crate::check::Checker;
use crate::language::Keyword;

impl Checker<'_> {
    pub(super) fn tensor(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        // How many integers it takes: some for each dimension, and some besides.
        let (family, each, besides) = match op {
            Op::CreateTensorLayoutNV | Op::CreateTensorViewNV => {
                let keyword = if op == Op::CreateTensorViewNV { Keyword::TensorView } else { Keyword::TensorLayout };
                let ty = self.generic_type(keyword, None, arguments, site.span);
                return Some(self.program.instruction(op, ty, &[], site.span));
            }
            Op::TensorReadARM | Op::TensorWriteARM => return self.tensor_access(op, site.span, arguments),
            Op::TensorQuerySizeARM => return self.tensor_size(site, arguments),
            Op::TensorLayoutSetClampValueNV => (Family::TensorLayout, 0, 1),
            Op::TensorLayoutSliceNV => (Family::TensorLayout, 2, 0),
            Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV => (Family::TensorView, 1, 0),
            Op::TensorViewSetClipNV => (Family::TensorView, 0, 4),
            _ => (Family::TensorLayout, 1, 0),
        };
        let (ty, rank) = (self.ty(arguments[0]), self.generic_of(arguments[0], family)?.arguments[0].nominal()?);
        let types: Vec<Type> = [ty].into_iter().chain((0..rank * each + besides).map(|_| Type::UINT)).collect();
        Some(self.fitted(op, ty, site, arguments, &types))
    }

    fn tensor_size(&mut self, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let &mut [tensor, dimension] = arguments else { return None };
        let rank = self.generic_of(tensor, Family::Tensor)?.arguments[0].nominal()?;
        let is_beyond = self.natural(dimension).is_some_and(|dimension| dimension >= rank);
        self.forbid(self.program[dimension].span, [(is_beyond, "the tensor does not have this dimension")]);
        Some(self.fitted(Op::TensorQuerySizeARM, Type::UINT, site, arguments, &[self.ty(tensor), Type::UINT]))
    }

    fn tensor_access(&mut self, op: Op, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        let (&[tensor, coordinates, data], rest) = arguments.split_first_chunk()?;
        let (generic, writes) = (self.generic_of(tensor, Family::Tensor)?, op == Op::TensorWriteARM);
        let (element, rank, types) = (Type::scalar(generic.element?), generic.arguments[0], &self.program.types);
        let (coordinate, count) = types.as_array(self.ty(coordinates))?;
        let given = types
            .as_array(self.ty(data))
            .filter(|(_, length)| *length != Extent::Unsized)
            .map_or(self.ty(data), |it| it.0);
        let mask = TensorOperands(rest.first().and_then(|mask| self.natural(*mask)).unwrap_or(0));
        let has_fallback = mask.contains(TensorOperands::OutOfBoundsValueARM);
        let rules = [
            (
                !coordinate.as_scalar().is_some_and(Scalar::is_int) || count != rank,
                "a tensor needs an integer coordinate for each dimension",
            ),
            (given != element, "the data must be the tensor's type of element, or an array of it"),
            (mask.0 > 3 || has_fallback && writes, "this access cannot have these operands"),
            (
                rest.len().max(1) != 1 + usize::from(has_fallback),
                "a value for out of bounds comes if and only if the operands ask for one",
            ),
            (
                rest.get(1).is_some_and(|fallback| self.ty(*fallback) != element),
                "the value for out of bounds must be the tensor's type of element",
            ),
        ];
        self.forbid(span, rules);
        self.check_direction(tensor, !writes, writes);
        let mut operands = Operands::from_slice(&[tensor, coordinates]);
        operands.extend(writes.then_some(data));
        operands.extend((!mask.is_empty()).then(|| self.program.literal(mask.0, span)));
        operands.extend(rest.get(1).copied());
        Some(if writes {
            self.program.instruction(op, Type::VOID, &operands, span)
        } else {
            self.instruction_into(data, op, &operands, span)
        })
    }
}
