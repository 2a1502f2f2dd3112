//! Atomics, barriers and wave operations.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Value};
use scoria_opt::lowering::BYTE_POINTER;
use scoria_spirv::{ExecutionModel, GroupOperation, MemorySemantics, Op, Scope};
use scoria_text::shading::{ORDERS, Shading, known_operand};
use scoria_text::{Expr, Result, Statement};

use crate::printer::Printer;
use crate::unsupported;

const SHARED: u32 = MemorySemantics::WorkgroupMemory.0;
const DEVICE: u32 = MemorySemantics::UniformMemory.0 | MemorySemantics::ImageMemory.0;

/// The function for a subgroup operation whose operands after the scope are its arguments.
fn wave_function(op: Op, kind: Option<GroupOperation>) -> Option<&'static str> {
    const REDUCE: Option<GroupOperation> = Some(GroupOperation::Reduce);
    const PREFIX: Option<GroupOperation> = Some(GroupOperation::ExclusiveScan);
    Some(match (op, kind) {
        (Op::GroupNonUniformElect, _) => "WaveIsFirstLane",
        (Op::GroupNonUniformAll, _) => "WaveActiveAllTrue",
        (Op::GroupNonUniformAny, _) => "WaveActiveAnyTrue",
        (Op::GroupNonUniformAllEqual, _) => "WaveActiveAllEqual",
        (Op::GroupNonUniformBallot, _) => "WaveActiveBallot",
        (Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle, _) => "WaveReadLaneAt",
        (Op::GroupNonUniformBroadcastFirst, _) => "WaveReadLaneFirst",
        (Op::GroupNonUniformQuadBroadcast, _) => "QuadReadLaneAt",
        (Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd, REDUCE) => "WaveActiveSum",
        (Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd, PREFIX) => "WavePrefixSum",
        (Op::GroupNonUniformIMul | Op::GroupNonUniformFMul, REDUCE) => "WaveActiveProduct",
        (Op::GroupNonUniformIMul | Op::GroupNonUniformFMul, PREFIX) => "WavePrefixProduct",
        (Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin, REDUCE) => "WaveActiveMin",
        (Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax, REDUCE) => "WaveActiveMax",
        (Op::GroupNonUniformBitwiseAnd, REDUCE) => "WaveActiveBitAnd",
        (Op::GroupNonUniformBitwiseOr, REDUCE) => "WaveActiveBitOr",
        (Op::GroupNonUniformBitwiseXor, REDUCE) => "WaveActiveBitXor",
        _ => return None,
    })
}

impl Printer<'_> {
    pub(crate) fn atomic(&mut self, inst: Value) -> Result<Statement> {
        let (module, op) = (self.module, self.module[inst].op);
        let verb = match op {
            Op::AtomicIAdd => "Add",
            Op::AtomicSMin | Op::AtomicUMin => "Min",
            Op::AtomicSMax | Op::AtomicUMax => "Max",
            Op::AtomicAnd => "And",
            Op::AtomicOr => "Or",
            Op::AtomicXor => "Xor",
            Op::AtomicExchange => "Exchange",
            Op::AtomicCompareExchange => "CompareExchange",
            _ => return Err(unsupported(op)),
        };
        let pointer = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        let byte_suffix = match module.as_scalar(module[inst].ty) {
            Some(Scalar::I32 | Scalar::U32) => "",
            Some(Scalar::I64 | Scalar::U64) => self.require("a 64-bit atomic operation", (6, 6)).map(|()| "64")?,
            Some(Scalar::F32) => self.require("exchanging a float", (6, 6)).map(|()| "Float")?,
            _ => return Err(unsupported("an atomic operation on this type")),
        };
        let mut args = match module[pointer].op {
            BYTE_POINTER => self.values(module.operands(pointer))?,
            Op::ImageTexelPointer => vec![self.texel(pointer)?],
            _ => vec![self.place(pointer, false)?],
        };
        let first_value = if op == Op::AtomicCompareExchange { 4 } else { 3 };
        args.extend(self.values(&module.operands(inst)[first_value..])?.into_iter().rev());
        args.push(self.names.value(inst));
        let call = match module[pointer].op {
            BYTE_POINTER => args[0].method(&format!("Interlocked{verb}{byte_suffix}"), &args[1..]),
            _ => Expr::call(&format!("Interlocked{verb}"), &args),
        };
        // HLSL's are all relaxed, so one that orders memory stands between barriers.
        let semantics = known_operand(module, inst, 2).map_err(unsupported)?;
        let fence = (semantics & ORDERS != 0 && semantics & (SHARED | DEVICE) != 0)
            .then(|| format!("{}()", self.fence(semantics)));
        Ok(Statement::Filled(fence.clone().into_iter().chain([call.to_string()]).chain(fence).collect()))
    }

    /// Only a compute shader has group-shared memory.
    fn fence(&self, semantics: u32) -> &'static str {
        match (semantics & DEVICE != 0, semantics & SHARED != 0) {
            _ if self.stage() != ExecutionModel::GLCompute => "DeviceMemoryBarrier",
            (true, true) => "AllMemoryBarrier",
            (true, false) => "DeviceMemoryBarrier",
            (false, _) => "GroupMemoryBarrier",
        }
    }

    /// The lanes of a wave run together, so they need only the fence.
    pub(crate) fn barrier(&mut self, inst: Value) -> Result<Statement> {
        let (module, op) = (self.module, self.module[inst].op);
        let known = |position: usize| known_operand(module, inst, position).map_err(unsupported);
        let (waits, semantics) = match op {
            Op::ControlBarrier => (Scope(known(0)?) != Scope::Subgroup, known(2)?),
            Op::MemoryBarrier => (false, known(1)?),
            _ => return Err(unsupported(op)),
        };
        Ok(Statement::Value(Expr::call(
            &[self.fence(semantics), if waits { "WithGroupSync" } else { "" }].concat(),
            &[],
        )))
    }

    pub(crate) fn wave(&mut self, inst: Value) -> Result<Expr> {
        let (module, op, operands) = (self.module, self.module[inst].op, self.module.operands(inst));
        self.require("a subgroup operation", (6, 0))?;
        let kind = operands.get(1).and_then(|operand| operand.literal()).map(GroupOperation);
        let (name, arguments) = match (op, operands) {
            (Op::GroupNonUniformQuadSwap, [_, value, Operand::Value(direction)]) => {
                let names = ["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"];
                (module.as_u32(*direction).and_then(|it| names.get(it as usize).copied()), std::slice::from_ref(value))
            }
            _ => (wave_function(op, kind), operands.get(1..).unwrap_or_default()),
        };
        let name = name
            .ok_or_else(|| kind.map_or_else(|| unsupported(op), |kind| unsupported(format_args!("{op} as {kind}"))))?;
        let call = Expr::call(name, &self.values(arguments)?);
        let compares_lanes = module.arg(inst, 1).is_some_and(|value| module.part_count(module[value].ty).is_some());
        Ok(if op == Op::GroupNonUniformAllEqual && compares_lanes { Expr::call("all", &[call]) } else { call })
    }
}
