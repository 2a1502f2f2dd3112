//! The extended instruction sets.

use scoria_ir::eval::{self, Grid, Scalar};
use scoria_ir::{ExtSet, Value};
use scoria_spirv::{GlslStd450 as G, Op};

use super::kernels;
use crate::compile::{Compiled, Compiler, Regs};

/// Whether `GLSL.std.450` defines the result for these arguments.
fn is_defined(inst: G, scalar: Scalar, bits: [u64; 3]) -> bool {
    let [x, y, z] = bits.map(|bits| if scalar.is_float() { scalar.decode(bits) } else { 0.0 });
    match inst {
        G::Asin | G::Acos => x.abs() <= 1.0,
        G::Acosh => x >= 1.0,
        G::Atanh => x.abs() < 1.0,
        G::Atan2 => x != 0.0 || y != 0.0,
        G::Pow => x > 0.0 || x == 0.0 && y > 0.0,
        G::Log | G::Log2 | G::InverseSqrt => x > 0.0,
        G::Sqrt => x >= 0.0,
        G::SmoothStep => x < y,
        G::FClamp | G::NClamp => y <= z,
        G::UClamp => bits[1] <= bits[2],
        G::SClamp => scalar.sign_extend(bits[1]) <= scalar.sign_extend(bits[2]),
        _ => true,
    }
}

impl Compiler<'_> {
    pub(super) fn extended(&mut self, inst: Value) -> Compiled<Regs> {
        let module = self.module;
        let Some((set, number)) = module.ext_inst(inst) else { return Err(self.unsupported(Op::ExtInst)) };
        match module.ext_set_name(set) {
            _ if set == ExtSet::GLSL => self.glsl(inst, G(number)),
            "NonSemantic.DebugPrintf" => self.printf(inst).map(|()| Regs::new()),
            name if name.starts_with("NonSemantic.") || module.is_debug_set(set) => Ok(Regs::new()),
            name => Err(self.unsupported(format_args!("the instruction set {name}"))),
        }
    }

    fn glsl(&mut self, inst: Value, function: G) -> Compiled<Regs> {
        let (module, first) = (self.module, self.arg(inst, 2)?);
        match function {
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
                let pointer = self.pointer(first)?;
                return self.load(pointer, module[inst].ty);
            }
            G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct => return self.split_float(inst, function),
            _ => {}
        }
        let scalar = self.shape(module[first].ty)?.0;
        let mut args = module.value_operands(inst).map(|arg| self.data(arg)).collect::<Compiled<Vec<Regs>>>()?;
        if let (G::Ldexp, Some(exponents)) = (function, args.get_mut(1)) {
            let from = self.scalar_at(inst, 3)?;
            exponents
                .iter_mut()
                .for_each(|exponent| *exponent = self.unary(Op::SConvert, from, Scalar::I64, *exponent));
        }
        if eval::glsl(function, if scalar.is_float() { scalar } else { Scalar::F32 }, [0; 3]).is_some() {
            return Ok(self.componentwise(function, scalar, &args));
        }
        let shapes = module
            .value_operands(inst)
            .zip(&args)
            .map(|(arg, regs)| Ok((self.shape(module[arg].ty)?, regs.len())))
            .collect::<Compiled<Vec<_>>>()?;
        let compute = move |mut bits: &[u64]| {
            eval::packing(function, bits).or_else(|| {
                let grid = |&((scalar, rows), count): &((Scalar, usize), usize)| {
                    Some(Grid::decode(scalar, rows, bits.split_off(..count)?))
                };
                let grids: smallvec::SmallVec<[Grid; 3]> = shapes.iter().map(grid).collect::<Option<_>>()?;
                Some(eval::geometry(function, &grids)?.encode(scalar))
            })
        };
        let (sources, targets): (Regs, Regs) = (args.into_iter().flatten().collect(), self.new_regs(module[inst].ty)?);
        compute(&vec![0; sources.len()])
            .ok_or_else(|| self.unsupported(format_args!("the GLSL.std.450 instruction {function}")))?;
        self.each_lane(&targets, &sources, move |args, results| {
            *results = compute(args).unwrap_or_default();
            true
        });
        Ok(targets)
    }

    pub(super) fn componentwise(&mut self, function: G, scalar: Scalar, args: &[Regs]) -> Regs {
        let compute = move |args: &[u64]| {
            let bits = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(0));
            (eval::glsl(function, scalar, bits).unwrap_or(0), is_defined(function, scalar, bits))
        };
        let component = |index: usize| {
            let sources: Regs = args.iter().filter_map(|arg| arg.get(index)).copied().collect();
            self.fast(kernels::glsl(function, scalar), &sources)
                .unwrap_or_else(|| self.scalar_step(scalar, &sources, compute))
        };
        (0..args[0].len()).map(component).collect()
    }

    /// `modf` and `frexp`, whose second result goes through a pointer or into a struct.
    fn split_float(&mut self, inst: Value, function: G) -> Compiled<Regs> {
        let (module, scalar, floats) = (self.module, self.scalar_at(inst, 2)?, self.data_at(inst, 2)?);
        let pointer = module.arg(inst, 3);
        let second_type =
            pointer.map_or_else(|| module.part_type(module[inst].ty, 1), |pointer| module.pointee(module[pointer].ty));
        let second_type =
            second_type.ok_or_else(|| self.unsupported(format_args!("{function} with these operands")))?;
        let (mut first, second, second_scalar) =
            (self.new_regs(module[self.arg(inst, 2)?].ty)?, self.new_regs(second_type)?, self.shape(second_type)?.0);
        for ((&float, &first), &second) in floats.iter().zip(&first).zip(&second) {
            self.each_lane(&[first, second], &[float], move |args, results| {
                let x = scalar.decode(args[0]);
                if matches!(function, G::Modf | G::ModfStruct) {
                    let (fraction, whole) = libm::modf(x);
                    results.extend([scalar.encode(fraction), scalar.encode(whole)]);
                    return true;
                }
                let (significand, exponent) = libm::frexp(x);
                results.extend([scalar.encode(significand), second_scalar.truncate(exponent as u64)]);
                x.is_finite()
            });
        }
        match pointer.map(|pointer| self.pointer(pointer)).transpose()? {
            Some(pointer) => self.store(pointer, second_type, &second)?,
            None => first.extend(second),
        }
        Ok(first)
    }
}
