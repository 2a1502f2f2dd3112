//! Arithmetic, bits, comparisons and conversions, one scalar at a time.

use scoria_ir::Value;
use scoria_ir::eval::{self, Scalar};
use scoria_spirv::{Decoration, GlslStd450, Op};

use super::kernels;
use crate::compile::{Compiled, Compiler, MatrixLayout, Reg, Regs};

impl Compiler<'_> {
    pub(super) fn arithmetic(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module[inst].ty);
        let args = module.value_operands(inst).map(|arg| self.data(arg)).collect::<Compiled<Vec<Regs>>>()?;
        match (op, &args[..]) {
            (Op::Select, [condition, a, b]) => {
                return Ok(condition
                    .iter()
                    .cycle()
                    .zip(a.iter().zip(b))
                    .map(|(&condition, (&a, &b))| self.select(condition, a, b))
                    .collect());
            }
            (Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr, [a]) => return self.reinterpret(inst, a),
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, [a, b]) => {
                return self.extended_result(inst, a, b);
            }
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, _) => {
                return self.integer_dot(inst, &args);
            }
            _ => {}
        }
        let ((from, rows), to) = (self.shape(module[self.arg(inst, 0)?].ty)?, self.shape(ty)?.0);
        if [Decoration::FPRoundingMode, Decoration::SaturatedToLargestFloat8NormalConversionEXT]
            .into_iter()
            .any(|kind| module.decoration(inst, kind).is_some())
        {
            return Err(self.unsupported("a conversion with its own rounding or saturation"));
        }
        let row_of =
            |matrix: &Regs, rows: usize, row: usize| matrix.iter().copied().skip(row).step_by(rows).collect::<Regs>();
        Ok(match (op, &args[..]) {
            (Op::Any | Op::All, [a]) => {
                let op = if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
                a.iter().copied().reduce(|so_far, next| self.binary(op, from, to, so_far, next)).into_iter().collect()
            }
            (Op::Dot, [a, b]) => self.dot(from, a, b).into_iter().collect(),
            (Op::VectorTimesScalar | Op::MatrixTimesScalar, [a, b]) => {
                a.iter().map(|&a| self.binary(Op::FMul, from, to, a, b[0])).collect()
            }
            (Op::VectorTimesMatrix, [a, b]) => b.chunks(rows).filter_map(|column| self.dot(from, a, column)).collect(),
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct, [a, b]) => {
                let cells = b.chunks(a.len() / rows).flat_map(|column| (0..rows).map(move |row| (column, row)));
                cells.filter_map(|(column, row)| self.dot(from, &row_of(a, rows, row), column)).collect()
            }
            (Op::FmaKHR, _) => self.componentwise(GlslStd450::Fma, from, &args),
            (Op::BitFieldInsert, [base, insert, offset, count]) => {
                let field = move |args: &[u64]| {
                    (eval::bit_field_insert(to, args[0], args[1], args[2], args[3]), fits(to, args[2], args[3]))
                };
                base.iter()
                    .zip(insert)
                    .map(|(&base, &insert)| self.scalar_step(to, &[base, insert, offset[0], count[0]], field))
                    .collect()
            }
            (Op::BitFieldSExtract | Op::BitFieldUExtract, [base, offset, count]) => {
                let field = move |args: &[u64]| {
                    (
                        eval::bit_field_extract(to, op == Op::BitFieldSExtract, args[0], args[1], args[2]),
                        fits(to, args[1], args[2]),
                    )
                };
                base.iter().map(|&base| self.scalar_step(to, &[base, offset[0], count[0]], field)).collect()
            }
            (_, [a]) if eval::unary(op, from, to, 0).is_some() => {
                a.iter().map(|&a| self.unary(op, from, to, a)).collect()
            }
            (_, [a, b]) if eval::binary(op, from, 0, 0).is_some() => {
                a.iter().zip(b).map(|(&a, &b)| self.binary(op, from, to, a, b)).collect()
            }
            _ => return Err(self.unsupported(op)),
        })
    }

    pub(super) fn unary(&mut self, op: Op, from: Scalar, to: Scalar, a: Reg) -> Reg {
        let compute = move |args: &[u64]| {
            (eval::unary(op, from, to, args[0]).unwrap_or(0), !eval::is_undefined(op, from, to, args[0], 0))
        };
        self.fast(kernels::unary(op, from, to), &[a]).unwrap_or_else(|| self.scalar_step(to, &[a], compute))
    }

    pub(super) fn binary(&mut self, op: Op, from: Scalar, to: Scalar, a: Reg, b: Reg) -> Reg {
        if let Some(result) = self.fast(kernels::binary(op, from), &[a, b]) {
            return result;
        }
        if let Op::LogicalAnd | Op::LogicalOr = op {
            // Either operand can settle these, whatever the other is.
            let (target, decisive) = (self.new_reg(false), u64::from(op == Op::LogicalOr));
            self.emit(move |machine| {
                for lane in machine.active.mask.iter() {
                    let decider = [a, b]
                        .into_iter()
                        .filter(|&reg| machine.get(reg, lane) == decisive)
                        .map(|reg| machine.poison(reg.low, lane))
                        .min();
                    machine.set(
                        target,
                        lane,
                        if decider.is_some() { decisive } else { 1 - decisive },
                        decider.unwrap_or(machine.poison_of(&[a, b], lane)),
                    );
                }
            });
            return target;
        }
        self.scalar_step(to, &[a, b], move |args| {
            (eval::binary(op, from, args[0], args[1]).unwrap_or(0), !eval::is_undefined(op, from, to, args[0], args[1]))
        })
    }

    pub(super) fn select(&mut self, condition: Reg, a: Reg, b: Reg) -> Reg {
        if let Some(result) = self.fast(a.high.is_none().then_some(kernels::SELECT), &[condition, a, b]) {
            return result;
        }
        let target = self.new_reg(a.high.is_some());
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let chosen = if machine.get(condition, lane) != 0 { a } else { b };
                machine.set(target, lane, machine.get(chosen, lane), machine.poison_of(&[condition, chosen], lane));
            }
        });
        target
    }

    fn dot(&mut self, scalar: Scalar, a: &[Reg], b: &[Reg]) -> Option<Reg> {
        let products: Regs = a.iter().zip(b).map(|(&a, &b)| self.binary(Op::FMul, scalar, scalar, a, b)).collect();
        products.into_iter().reduce(|sum, product| self.binary(Op::FAdd, scalar, scalar, sum, product))
    }

    /// The same bits as another type. A pointer converts to and from an integer of any width.
    fn reinterpret(&mut self, inst: Value, a: &Regs) -> Compiled<Regs> {
        let scalar_of = |value: Value| {
            Ok(self
                .fields(self.module[value].ty, MatrixLayout::NATURAL)?
                .first()
                .map_or(Scalar::U32, |field| field.scalar))
        };
        let (from, to) = (scalar_of(self.arg(inst, 0)?)?, scalar_of(inst)?);
        if from.width() == to.width() {
            return Ok(a.clone());
        }
        if self.module[inst].op != Op::Bitcast {
            return Ok(a.iter().map(|&a| self.unary(Op::UConvert, from, to, a)).collect());
        }
        let targets = self.new_regs(self.module[inst].ty)?;
        let (sources_each, targets_each) = (a.len().div_ceil(targets.len()), targets.len().div_ceil(a.len()));
        for (targets, sources) in targets.chunks(targets_each).zip(a.chunks(sources_each)) {
            self.each_lane(targets, sources, move |args, results| {
                *results = eval::bitcast(from, to, args);
                true
            });
        }
        Ok(targets)
    }

    /// An operation whose result is a struct of a low part and a high part.
    fn extended_result(&mut self, inst: Value, a: &Regs, b: &Regs) -> Compiled<Regs> {
        let (op, scalar) = (self.module[inst].op, self.scalar_at(inst, 0)?);
        let whole = move |args: &[u64]| match (op, u128::from(args[0]), u128::from(args[1])) {
            (Op::IAddCarry, a, b) => a + b,
            (Op::ISubBorrow, a, b) => a.wrapping_sub(b) & (u128::from(scalar.mask()) << 1 | 1),
            (Op::UMulExtended, a, b) => a * b,
            _ => (i128::from(scalar.sign_extend(args[0])) * i128::from(scalar.sign_extend(args[1]))) as u128,
        };
        let parts =
            [0, scalar.width()].into_iter().flat_map(|shift| a.iter().zip(b).map(move |(&a, &b)| (shift, [a, b])));
        Ok(parts
            .map(|(shift, sources)| {
                self.scalar_step(scalar, &sources, move |args| ((whole(args) >> shift) as u64, true))
            })
            .collect())
    }

    fn integer_dot(&mut self, inst: Value, args: &[Regs]) -> Compiled<Regs> {
        let (op, from, to, count) =
            (self.module[inst].op, self.scalar_at(inst, 0)?, self.shape(self.module[inst].ty)?.0, args[0].len());
        let is_signed = [!matches!(op, Op::UDot | Op::UDotAccSat), matches!(op, Op::SDot | Op::SDotAccSat)];
        // Scalars are four packed bytes.
        let part = if count == 1 { Scalar::U8 } else { from };
        let widen = |scalar: Scalar, bits: u64, is_signed: bool| {
            if is_signed { i128::from(scalar.sign_extend(bits)) } else { i128::from(bits) }
        };
        let sum = move |all: &[u64]| {
            let [a, b] = [0, 1].map(|side| eval::bitcast(from, part, &all[side * count..][..count]));
            let products = a
                .iter()
                .zip(&b)
                .map(|(&a, &b)| widen(part, a, is_signed[0]).wrapping_mul(widen(part, b, is_signed[1])));
            let (sum, largest) =
                (products.fold(0, i128::wrapping_add), i128::from(to.mask() >> u32::from(is_signed[0])));
            let saturated = |&start: &u64| {
                sum.saturating_add(widen(to, start, is_signed[0]))
                    .clamp(if is_signed[0] { -largest - 1 } else { 0 }, largest)
            };
            (all.get(2 * count).map_or(sum, saturated) as u64, true)
        };
        Ok([self.scalar_step(to, &args.iter().flatten().copied().collect::<Regs>(), sum)].into_iter().collect())
    }
}

fn fits(scalar: Scalar, offset: u64, count: u64) -> bool {
    offset.saturating_add(count) <= scalar.width().into()
}
