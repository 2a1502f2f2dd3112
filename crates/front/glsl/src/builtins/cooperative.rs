//! Functions of cooperative matrices.
//!
//! Each gives nothing if its arguments have the wrong number or kind.

use scoria_lower::{Constness, ExprId, ExprKind, Extent, Family, Generic, Scalar, Type};
use scoria_source::Span;
use scoria_spirv::{
    CooperativeMatrixOperands as Signs, Op, StorageClass as Class, TensorAddressingOperands as Addressing,
};

use super::expand::Operands;
use super::resolve::Site;
use crate::check::Checker;
use crate::language::{Extension, with};

/// Where a matrix's parameters stand.
const SCOPE: usize = 0;
const ROWS: usize = 1;
const COLUMNS: usize = 2;
const USE: usize = 3;

impl Checker<'_> {
    pub(super) fn generic_of(&self, value: ExprId, family: Family) -> Option<&Generic> {
        self.program.types.as_generic(self.ty(value)).filter(|generic| generic.family == family)
    }

    pub(super) fn cooperative(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        match op {
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
                self.transfer(op, Family::CooperativeMatrix, site, arguments)
            }
            Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV => {
                self.transfer(op, Family::CooperativeMatrixNv, site, arguments)
            }
            Op::CooperativeMatrixMulAddKHR => self.multiply_add(op, Family::CooperativeMatrix, site.span, arguments),
            Op::CooperativeMatrixMulAddNV => self.multiply_add(op, Family::CooperativeMatrixNv, site.span, arguments),
            Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV => {
                self.transfer_tensor(op, site.span, arguments)
            }
            Op::CooperativeMatrixReduceNV | Op::CooperativeMatrixPerElementOpNV | Op::CooperativeMatrixTransposeNV => {
                self.map_matrix(op, site.span, arguments)
            }
            _ => self.cooperative_vector(op, site.span, arguments),
        }
    }

    /// A pointer to an array in shared or buffer memory, or to one of its elements.
    pub(super) fn memory(&mut self, array: ExprId, element: Option<ExprId>, writes: bool) -> Option<ExprId> {
        let (ty, _) = self.program.types.as_array(self.ty(array))?;
        let (classes, span) =
            ([Class::StorageBuffer, Class::PhysicalStorageBuffer, Class::Workgroup], self.program[array].span);
        let is_memory = self.program.storage(array).is_some_and(|class| classes.contains(&class));
        self.forbid(span, [(!is_memory, "this must be an array in a buffer or in shared memory")]);
        self.check_direction(array, !writes, writes);
        let place = match element {
            Some(element) if self.ty(element).is_integer_scalar() => {
                self.program.add(ExprKind::Index(array, element), ty, span)
            }
            Some(_) => return None,
            None => array,
        };
        Some(self.program.address(place))
    }

    pub(super) fn constant_argument(&mut self, value: ExprId, ty: Type) -> ExprId {
        let value = self.coerce(value, ty);
        let is_late = self.program[value].constness == Constness::Runtime && !self.ty(value).is_error();
        if is_late { self.error(self.program[value].span, "this must be a constant") } else { value }
    }

    /// A load into a matrix, or a store from one.
    fn transfer(&mut self, op: Op, family: Family, site: Site, arguments: &[ExprId]) -> Option<ExprId> {
        let &[matrix, array, element, stride, layout] = arguments else { return None };
        self.generic_of(matrix, family)?;
        let (writes, span) = (matches!(op, Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV), site.span);
        let mut operands = Operands::from_slice(&[self.memory(array, Some(element), writes)?]);
        operands.extend(writes.then_some(matrix));
        let stride = self.coerce(stride, Type::UINT);
        operands.extend(match family {
            Family::CooperativeMatrix => [self.constant_argument(layout, Type::INT), stride],
            _ => [stride, self.constant_argument(layout, Type::BOOL)],
        });
        operands.push(self.program.operand(ExprKind::MemoryOperands { writes }, span));
        Some(if writes {
            self.program.instruction(op, Type::VOID, &operands, span)
        } else {
            self.instruction_into(matrix, op, &operands, span)
        })
    }

    fn multiply_add(&mut self, op: Op, family: Family, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        let (&[left, right, sum], options) = arguments.split_first_chunk()?;
        let [a, b, c] =
            [self.generic_of(left, family)?, self.generic_of(right, family)?, self.generic_of(sum, family)?];
        let differ = |x: Extent, y: Extent| matches!((x, y), (Extent::Fixed(x), Extent::Fixed(y)) if x != y);
        // Two specialization constants are two sizes; anything computed from them may be either.
        let is_named = |extent| matches!(extent, Extent::Specialized { value, .. } if matches!(self.program[value].kind, ExprKind::Variable(_)));
        let disagree = |x: Extent, y: Extent| differ(x, y) || x != y && is_named(x) && is_named(y);
        let pairs = [
            (a, COLUMNS, b, ROWS),
            (a, ROWS, c, ROWS),
            (b, COLUMNS, c, COLUMNS),
            (a, SCOPE, b, SCOPE),
            (a, SCOPE, c, SCOPE),
        ];
        let has_wrong_use = |(matrix, wanted): (&Generic, u32)| {
            matrix.arguments.get(USE).is_some_and(|it| differ(*it, Extent::Fixed(wanted)))
        };
        let rules = [
            (
                pairs.iter().any(|(x, i, y, j)| disagree(x.arguments[*i], y.arguments[*j])),
                "the matrices' sizes or scopes do not agree",
            ),
            (
                [a, b, c].into_iter().zip(0..).any(has_wrong_use),
                "the matrices' uses must be A, B and accumulator, in that order",
            ),
        ];
        let signs = [
            (a, Signs::MatrixASignedComponentsKHR),
            (b, Signs::MatrixBSignedComponentsKHR),
            (c, Signs::MatrixCSignedComponentsKHR | Signs::MatrixResultSignedComponentsKHR),
        ];
        let mut mask = signs
            .iter()
            .filter(|(it, _)| it.element.is_some_and(Scalar::is_signed))
            .fold(0, |mask, (_, bit)| mask | bit.0);
        self.forbid(span, rules);
        let mut operands = Operands::from_slice(&[left, right, sum]);
        match (family, options) {
            (Family::CooperativeMatrix, [] | [_]) => {
                mask |= options.first().and_then(|options| self.natural(*options)).unwrap_or(0);
                operands.extend((mask != 0).then(|| self.program.literal(mask, span)));
            }
            (_, []) => {}
            _ => return None,
        }
        Some(self.program.instruction(op, self.ty(sum), &operands, span))
    }

    /// The parameter types and result of a function that is given as an argument.
    fn callback(&mut self, value: ExprId) -> Option<(Vec<Type>, Type)> {
        let ExprKind::Function(id) = self.program[value].kind else { return None };
        let function = &self.program[id];
        let types = function.parameters.iter().map(|parameter| self.program[parameter.variable].ty).collect();
        let (result, is_const) =
            (function.result, function.parameters.iter().all(|it| self.facts[it.variable.index()].is_const));
        self.forbid(self.program[value].span, [(!is_const, "all of this function's parameters must be `const in`")]);
        Some((types, result))
    }

    fn transfer_tensor(&mut self, op: Op, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        let (&[matrix, array, element, layout], rest) = arguments.split_first_chunk()?;
        let scalar = self.generic_of(matrix, Family::CooperativeMatrix)?.element?;
        let rank = self.generic_of(layout, Family::TensorLayout)?.arguments[0];
        let has_view = rest.first().is_some_and(|view| self.generic_of(*view, Family::TensorView).is_some());
        let (decoders, writes) = (&rest[usize::from(has_view)..], op == Op::CooperativeMatrixStoreTensorNV);
        if decoders.len() > if writes { 0 } else { 2 } {
            return None;
        }
        let mut mask = if has_view { Addressing::TensorView } else { Addressing::NONE };
        let coordinates = self.program.types.array(Type::UINT, rank);
        for (decoder, bit) in decoders.iter().zip([Addressing::DecodeFunc, Addressing::DecodeVectorFunc]) {
            let (parameters, result) = self.callback(*decoder)?;
            let types = &self.program.types;
            let takes_position = matches!(parameters[..], [block, a, b] if types.as_reference(block).is_some() && [a, b] == [coordinates; 2]);
            let counts: &[u32] = if bit == Addressing::DecodeFunc { &[1] } else { &[2, 4, 8] };
            let count = types.length(result).and_then(Extent::nominal).unwrap_or(1);
            let gives_elements = types.scalar(result) == Some(scalar) && counts.contains(&count);
            let rules = [
                (!takes_position, "a decoder takes a reference and two arrays with a `uint` for each dimension"),
                (
                    !gives_elements,
                    "a decoder must return the matrix's type of component, and the second a vector of 2, 4 or 8",
                ),
            ];
            self.forbid(self.program[*decoder].span, rules);
            mask |= bit;
        }
        if decoders.len() == 2 {
            self.require(with(Extension::NV_cooperative_matrix_decode_vector), span, "a second decoder");
        }
        let object = if writes { matrix } else { self.program.current(matrix) };
        let mut operands = Operands::from_slice(&[self.memory(array, Some(element), writes)?, object, layout]);
        operands.extend([
            self.program.operand(ExprKind::MemoryOperands { writes }, span),
            self.program.literal(mask.0, span),
        ]);
        operands.extend_from_slice(rest);
        let value = self.program.instruction(op, if writes { Type::VOID } else { self.ty(matrix) }, &operands, span);
        if writes || !self.check_writable(matrix) {
            return Some(value);
        }
        let loaded =
            self.program.add(ExprKind::Update { target: matrix, value, yields_old: false }, self.ty(matrix), span);
        Some(self.discarded(loaded))
    }

    /// The functions that make one matrix from another.
    fn map_matrix(&mut self, op: Op, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        let (&[result, matrix], rest) = arguments.split_first_chunk()?;
        let element = self.generic_of(matrix, Family::CooperativeMatrix)?.element;
        let element = Type::scalar(
            self.generic_of(result, Family::CooperativeMatrix)?.element.filter(|it| Some(*it) == element)?,
        );
        let mut operands = Operands::from_slice(&[matrix]);
        match (op, rest) {
            (Op::CooperativeMatrixTransposeNV, []) => {}
            (Op::CooperativeMatrixReduceNV, &[mask, combine]) => {
                let fits = self.callback(combine)? == (vec![element; 2], element);
                self.forbid(
                    self.program[combine].span,
                    [(!fits, "this function must combine two components into one")],
                );
                let mask = self.natural(mask).unwrap_or(0);
                operands.extend([self.program.literal(mask, span), combine]);
            }
            (Op::CooperativeMatrixPerElementOpNV, [function, extras @ ..]) if self.ty(result) == self.ty(matrix) => {
                let (parameters, returned) = self.callback(*function)?;
                let fits = returned == element
                    && parameters.len() == 3 + extras.len()
                    && parameters[..3] == [Type::UINT, Type::UINT, element];
                let rule = "this function must take a row, a column, a component and the further arguments, and return a component";
                self.forbid(self.program[*function].span, [(!fits, rule)]);
                operands.push(*function);
                for (extra, wanted) in extras.iter().zip(parameters.iter().skip(3)) {
                    let is_matrix = self.ty(*extra) == self.ty(matrix) && *wanted == element;
                    operands.push(if is_matrix { *extra } else { self.coerce(*extra, *wanted) });
                }
            }
            _ => return None,
        }
        Some(self.instruction_into(result, op, &operands, span))
    }
}
