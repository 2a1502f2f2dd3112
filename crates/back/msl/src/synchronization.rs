//! Atomics, barriers and subgroup operations.

use scoria_ir::Value;
use scoria_ir::eval::Scalar;
use scoria_spirv::{ExecutionModel, GroupOperation, MemorySemantics, Op, Scope};
use scoria_text::{Expr, Language, Result};

use crate::operators::Sign;
use crate::printer::Printer;
use crate::types::{address_space, scalar_name};
use crate::unsupported;

impl Printer<'_> {
    /// Metal's atomics are all relaxed.
    pub(crate) fn atomic(&mut self, inst: Value, args: &[Value]) -> Result<Expr> {
        let (module, op) = (self.module, self.module[inst].op);
        let [pointer, _scope, _semantics, rest @ ..] = args else { return Err(unsupported(op)) };
        let stored = self.scalar_of(self.pointee(*pointer))?;
        let (name, scalar) = match op {
            Op::AtomicLoad => ("load", stored),
            Op::AtomicStore => ("store", stored),
            Op::AtomicExchange => ("exchange", stored),
            Op::AtomicCompareExchange => ("compare", stored),
            Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => ("fetch_add", stored),
            Op::AtomicISub | Op::AtomicIDecrement => ("fetch_sub", stored),
            Op::AtomicAnd => ("fetch_and", stored),
            Op::AtomicOr => ("fetch_or", stored),
            Op::AtomicXor => ("fetch_xor", stored),
            Op::AtomicSMin => ("fetch_min", Scalar::I32),
            Op::AtomicSMax => ("fetch_max", Scalar::I32),
            Op::AtomicUMin => ("fetch_min", Scalar::U32),
            Op::AtomicUMax => ("fetch_max", Scalar::U32),
            _ => return Err(unsupported(op)),
        };
        if stored.width() != 32 {
            return Err(unsupported(format_args!("an atomic of {} bits", stored.width())));
        }
        if stored.is_float() {
            self.require_version(3, 0, "an atomic on floats")?;
        }
        let rest = if op == Op::AtomicCompareExchange { rest.get(1..).unwrap_or_default() } else { rest };
        let mut operands = rest.iter().map(|&value| self.cast(value, scalar)).collect::<Result<Vec<_>>>()?;
        if matches!(op, Op::AtomicIIncrement | Op::AtomicIDecrement) {
            operands.push(self.literal(scalar, 1)?);
        }
        let result = if module[*pointer].op == Op::ImageTexelPointer {
            if op == Op::AtomicCompareExchange || scalar != stored {
                return Err(unsupported(format_args!("{op} on this image")));
            }
            self.image_atomic(*pointer, name, &operands)?
        } else {
            let space = module.pointer_class(module.type_of(*pointer)).map_or("device", address_space);
            operands.insert(0, self.value(*pointer)?.prefix(&format!("({space} atomic_{}*)", scalar_name(scalar)?)));
            if op == Op::AtomicCompareExchange {
                return Ok(Expr::call("spvCompareExchange", &operands));
            }
            operands.push(Expr::atom("memory_order_relaxed"));
            Expr::call(&format!("atomic_{name}_explicit"), &operands)
        };
        Ok(if scalar == stored { result } else { Expr::call(scalar_name(stored)?, &[result]) })
    }

    pub(crate) fn barrier(&mut self, op: Op, args: &[Value]) -> Result<Expr> {
        let constant = |value: Option<&Value>| {
            value
                .and_then(|&value| self.module.as_u32(value))
                .ok_or_else(|| unsupported("a barrier whose scope or semantics is not constant"))
        };
        let (scope, semantics) = (Scope(constant(args.first())?), MemorySemantics(constant(args.last())?));
        let memories = [
            (MemorySemantics::UniformMemory, "mem_flags::mem_device"),
            (MemorySemantics::WorkgroupMemory, "mem_flags::mem_threadgroup"),
            (MemorySemantics::ImageMemory, "mem_flags::mem_texture"),
        ];
        let flags: Vec<&str> =
            memories.into_iter().filter(|&(memory, _)| semantics.contains(memory)).map(|(_, flag)| flag).collect();
        let flags = if flags.is_empty() { "mem_flags::mem_none".into() } else { flags.join(" | ") };
        if op == Op::MemoryBarrier && self.options.version >= (3, 2) {
            let reach = if matches!(scope, Scope::Workgroup | Scope::Subgroup) { "threadgroup" } else { "device" };
            return Ok(Expr::atom(format!("atomic_thread_fence({flags}, memory_order_seq_cst, thread_scope_{reach})")));
        }
        if scope == Scope::Subgroup {
            self.require_version(2, 0, "a subgroup barrier")?;
            return Ok(Expr::atom(format!("simdgroup_barrier({flags})")));
        }
        if self.module.entry_points[0].model != ExecutionModel::GLCompute {
            self.require_version(3, 2, "a memory barrier outside a compute shader")?;
        }
        // Before MSL 3.2, the only fence is also a barrier.
        Ok(Expr::atom(format!("threadgroup_barrier({flags})")))
    }

    pub(crate) fn subgroup(&mut self, inst: Value, args: &[Value]) -> Result<Expr> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module.type_of(inst));
        self.require_version(2, 1, "a subgroup operation")?;
        let has_scope = op
            .info()
            .and_then(|info| info.operands().first())
            .is_some_and(|first| first.kind == scoria_spirv::OperandKind::IdScope);
        let args = args.get(usize::from(has_scope)..).unwrap_or_default();
        let operation = module.operands(inst).iter().find_map(|operand| operand.literal()).map(GroupOperation);
        let call = |this: &mut Self, name: &str, value: Value| Ok(Expr::call(name, &[this.value(value)?]));
        match (op, args) {
            (Op::GroupNonUniformElect, _) => Ok(Expr::atom("simd_is_first()")),
            (Op::GroupNonUniformAll | Op::SubgroupAllKHR, &[vote]) => call(self, "simd_all", vote),
            (Op::GroupNonUniformAny | Op::SubgroupAnyKHR, &[vote]) => call(self, "simd_any", vote),
            (Op::GroupNonUniformQuadAllKHR, &[vote]) => call(self, "quad_all", vote),
            (Op::GroupNonUniformQuadAnyKHR, &[vote]) => call(self, "quad_any", vote),
            (Op::GroupNonUniformBallot | Op::SubgroupBallotKHR, &[vote]) => call(self, "spvBallot", vote),
            (Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR, &[value]) => {
                let same = self.value(value)?.binary("==", &self.exchange("simd_broadcast_first", value, None)?);
                Ok(Expr::call("simd_all", &[Expr::call("all", &[same])]))
            }
            (Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR, &[value]) => {
                self.exchange("simd_broadcast_first", value, None)
            }
            (Op::GroupNonUniformQuadSwap, &[value, direction]) => {
                let mask = self.value(direction)?.binary("+", &Expr::atom("1"));
                self.exchange("quad_shuffle_xor", value, Some(mask))
            }
            (Op::GroupNonUniformInverseBallot, &[ballot]) => {
                Ok(Expr::call("spvBallotBit", &[self.value(ballot)?, Expr::atom(self.name(self.facts.lane))]))
            }
            (Op::GroupNonUniformBallotBitCount, &[ballot]) => self.ballot_query("spvBallotCount", ballot, operation),
            (Op::GroupNonUniformBallotFindLSB, &[ballot]) => self.ballot_query("spvBallotFirst", ballot, None),
            (Op::GroupNonUniformBallotFindMSB, &[ballot]) => self.ballot_query("spvBallotLast", ballot, None),
            (Op::GroupNonUniformRotateKHR, &[value, distance, ref cluster @ ..]) => {
                let lane = Expr::atom(self.name(self.facts.lane));
                let size = match cluster {
                    &[size] => self.cast(size, Scalar::U32)?,
                    _ => Expr::atom(self.name(self.facts.lane_count)),
                };
                let source = Expr::call("spvRotatedLane", &[lane, self.cast(distance, Scalar::U32)?, size]);
                self.exchange("simd_shuffle", value, Some(source))
            }
            (Op::GroupNonUniformBallotBitExtract, &[ballot, lane]) => {
                Ok(Expr::call("spvBallotBit", &[self.value(ballot)?, self.cast(lane, Scalar::U32)?]))
            }
            (_, &[value, lane]) if operation.is_none() => {
                let name = match op {
                    Op::GroupNonUniformBroadcast | Op::SubgroupReadInvocationKHR => "simd_broadcast",
                    Op::GroupNonUniformShuffle => "simd_shuffle",
                    Op::GroupNonUniformShuffleXor => "simd_shuffle_xor",
                    Op::GroupNonUniformShuffleUp => "simd_shuffle_up",
                    Op::GroupNonUniformShuffleDown => "simd_shuffle_down",
                    Op::GroupNonUniformQuadBroadcast => "quad_broadcast",
                    _ => return Err(unsupported(op)),
                };
                self.value(lane).and_then(|lane| self.exchange(name, value, Some(lane)))
            }
            (_, &[value, ..]) => {
                let (name, sign) = match op {
                    Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => ("sum", Sign::Either),
                    Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => ("product", Sign::Either),
                    Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => ("min", Sign::Signed),
                    Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => ("max", Sign::Signed),
                    Op::GroupNonUniformUMin => ("min", Sign::Unsigned),
                    Op::GroupNonUniformUMax => ("max", Sign::Unsigned),
                    Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => ("and", Sign::Either),
                    Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => ("or", Sign::Either),
                    Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => ("xor", Sign::Either),
                    _ => return Err(unsupported(op)),
                };
                let name = match (operation, name) {
                    (Some(GroupOperation::Reduce), _) => format!("simd_{name}"),
                    (Some(GroupOperation::InclusiveScan), "sum" | "product") => format!("simd_prefix_inclusive_{name}"),
                    (Some(GroupOperation::ExclusiveScan), "sum" | "product") => format!("simd_prefix_exclusive_{name}"),
                    _ => return Err(unsupported(format_args!("{op} as {}", operation.unwrap_or_default()))),
                };
                if self.scalar_of(ty)? == Scalar::Bool {
                    return self.exchange(&name, value, None);
                }
                self.computed(ty, &[value], sign, |args| Expr::call(&name, args))
            }
            _ => Err(unsupported(op)),
        }
    }

    /// Asks about the bits of a ballot for the whole subgroup, or for the lanes that a scan covers.
    fn ballot_query(&mut self, helper: &str, ballot: Value, scan: Option<GroupOperation>) -> Result<Expr> {
        let lanes = match scan {
            Some(GroupOperation::InclusiveScan) => self.name(self.facts.lane) + " + 1u",
            Some(GroupOperation::ExclusiveScan) => self.name(self.facts.lane),
            _ => self.name(self.facts.lane_count),
        };
        Ok(Expr::call(helper, &[self.value(ballot)?.binary("&", &Expr::atom(format!("spvLanesBelow({lanes})")))]))
    }

    /// Calls a function across lanes. None of them takes Booleans, so those go as numbers.
    fn exchange(&mut self, name: &str, value: Value, lane: Option<Expr>) -> Result<Expr> {
        let ty = self.module.type_of(value);
        let is_bool = self.scalar_of(ty)? == Scalar::Bool;
        let mut arguments = vec![if is_bool { self.cast(value, Scalar::U16)? } else { self.value(value)? }];
        arguments.extend(lane.map(|lane| Expr::call("ushort", &[lane])));
        let result = Expr::call(name, &arguments);
        Ok(if is_bool { Expr::call(&self.type_name(ty)?, &[result]) } else { result })
    }
}
