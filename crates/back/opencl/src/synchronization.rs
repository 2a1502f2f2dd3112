//! Atomics, barriers and subgroup operations.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, Value};
use scoria_spirv::{GroupOperation, MemorySemantics, Op, Scope};
use scoria_text::shading::{ORDERS, known_operand};
use scoria_text::{Expr, Language, Result, Statement};

use crate::printer::Printer;
use crate::unsupported;

const LOCAL: u32 = MemorySemantics::WorkgroupMemory.0;
const GLOBAL: u32 = MemorySemantics::UniformMemory.0 | MemorySemantics::ImageMemory.0;

/// All the semantics of the kernel's fences. In GLSL one orders buffers together with the barrier after it.
pub(crate) fn fenced_memory(module: &Module) -> u32 {
    let mut semantics = 0;
    if let Some(body) = module[module.entry_points[0].function].body {
        module.walk_insts(body, &mut |inst| {
            if module[inst].op == Op::MemoryBarrier {
                semantics |= known_operand(module, inst, 1).unwrap_or(0);
            }
        });
    }
    semantics
}

fn fence_flags(semantics: u32) -> &'static str {
    match (semantics & LOCAL != 0, semantics & GLOBAL != 0) {
        (true, true) => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
        (false, true) => "CLK_GLOBAL_MEM_FENCE",
        (_, false) => "CLK_LOCAL_MEM_FENCE",
    }
}

/// The function for a subgroup operation whose operands after the scope are its arguments, and its extension.
fn subgroup_function(op: Op, kind: Option<GroupOperation>) -> Option<(&'static str, &'static str)> {
    const VOTE: &str = "cl_khr_subgroup_non_uniform_vote";
    const BALLOT: &str = "cl_khr_subgroup_ballot";
    const SHUFFLE: &str = "cl_khr_subgroup_shuffle";
    const RELATIVE: &str = "cl_khr_subgroup_shuffle_relative";
    Some(match (op, kind) {
        (Op::GroupNonUniformElect, _) => ("elect", VOTE),
        (Op::GroupNonUniformAll, _) => ("non_uniform_all", VOTE),
        (Op::GroupNonUniformAny, _) => ("non_uniform_any", VOTE),
        (Op::GroupNonUniformAllEqual, _) => ("non_uniform_all_equal", VOTE),
        (Op::GroupNonUniformBroadcast, _) => ("non_uniform_broadcast", BALLOT),
        (Op::GroupNonUniformBroadcastFirst, _) => ("broadcast_first", BALLOT),
        (Op::GroupNonUniformBallot, _) => ("ballot", BALLOT),
        (Op::GroupNonUniformInverseBallot, _) => ("inverse_ballot", BALLOT),
        (Op::GroupNonUniformBallotBitExtract, _) => ("ballot_bit_extract", BALLOT),
        (Op::GroupNonUniformBallotBitCount, Some(GroupOperation::Reduce)) => ("ballot_bit_count", BALLOT),
        (Op::GroupNonUniformBallotBitCount, Some(GroupOperation::InclusiveScan)) => ("ballot_inclusive_scan", BALLOT),
        (Op::GroupNonUniformBallotBitCount, Some(GroupOperation::ExclusiveScan)) => ("ballot_exclusive_scan", BALLOT),
        (Op::GroupNonUniformBallotFindLSB, _) => ("ballot_find_lsb", BALLOT),
        (Op::GroupNonUniformBallotFindMSB, _) => ("ballot_find_msb", BALLOT),
        (Op::GroupNonUniformShuffle, _) => ("shuffle", SHUFFLE),
        (Op::GroupNonUniformShuffleXor, _) => ("shuffle_xor", SHUFFLE),
        (Op::GroupNonUniformShuffleUp, _) => ("shuffle_up", RELATIVE),
        (Op::GroupNonUniformShuffleDown, _) => ("shuffle_down", RELATIVE),
        _ => return None,
    })
}

/// The same for those that combine the lanes' values.
fn subgroup_arithmetic(op: Op, kind: GroupOperation) -> Option<(String, &'static str)> {
    const ARITHMETIC: &str = "cl_khr_subgroup_non_uniform_arithmetic";
    let (shape, extension) = match kind {
        GroupOperation::Reduce => ("non_uniform_reduce", ARITHMETIC),
        GroupOperation::InclusiveScan => ("non_uniform_scan_inclusive", ARITHMETIC),
        GroupOperation::ExclusiveScan => ("non_uniform_scan_exclusive", ARITHMETIC),
        GroupOperation::ClusteredReduce => ("clustered_reduce", "cl_khr_subgroup_clustered_reduce"),
        _ => return None,
    };
    let operator = match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => "add",
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => "mul",
        Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => "min",
        Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => "max",
        Op::GroupNonUniformBitwiseAnd => "and",
        Op::GroupNonUniformBitwiseOr => "or",
        Op::GroupNonUniformBitwiseXor => "xor",
        Op::GroupNonUniformLogicalAnd => "logical_and",
        Op::GroupNonUniformLogicalOr => "logical_or",
        Op::GroupNonUniformLogicalXor => "logical_xor",
        _ => return None,
    };
    Some((format!("{shape}_{operator}"), extension))
}

impl Printer<'_> {
    pub(crate) fn atomic(&mut self, inst: Value) -> Result<Statement> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module[inst].ty);
        let (verb, is_basic) = match op {
            Op::AtomicIAdd => ("add", true),
            Op::AtomicISub => ("sub", true),
            Op::AtomicExchange => ("xchg", true),
            Op::AtomicCompareExchange => ("cmpxchg", true),
            Op::AtomicSMin | Op::AtomicUMin => ("min", false),
            Op::AtomicSMax | Op::AtomicUMax => ("max", false),
            Op::AtomicAnd => ("and", false),
            Op::AtomicOr => ("or", false),
            Op::AtomicXor => ("xor", false),
            _ => return Err(unsupported(op)),
        };
        let family = match module.as_scalar(ty) {
            Some(Scalar::I32 | Scalar::U32) => "atomic",
            Some(Scalar::I64 | Scalar::U64) => {
                let extension = if is_basic { "cl_khr_int64_base_atomics" } else { "cl_khr_int64_extended_atomics" };
                self.require(extension, "64-bit atomics");
                "atom"
            }
            _ => return Err(unsupported("an atomic operation on this type")),
        };
        let pointer = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        let mut args = vec![self.place(pointer)?.prefix("&")];
        if module.pointee(module[pointer].ty) != Some(ty) {
            let space = if self.space_of(pointer).ends_with("local") { "local" } else { "global" };
            args[0] = args[0].prefix(&format!("(volatile {space} {}*)", self.type_name(ty)?));
        }
        let first_value = if op == Op::AtomicCompareExchange { 4 } else { 3 };
        args.extend(self.values(&module.operands(inst)[first_value..])?.into_iter().rev());
        let call = Expr::call(&format!("{family}_{verb}"), &args);

        // OpenCL's are all relaxed, so one that orders memory stands between fences.
        let semantics = known_operand(module, inst, 2).map_err(unsupported)?;
        if semantics & ORDERS == 0 || semantics & (LOCAL | GLOBAL) == 0 {
            return Ok(Statement::Value(call));
        }
        let fence = format!("mem_fence({})", fence_flags(semantics));
        Ok(Statement::Filled(vec![fence.clone(), format!("{} = {call}", self.name(inst)), fence]))
    }

    pub(crate) fn barrier(&mut self, inst: Value) -> Result<Statement> {
        let (module, op) = (self.module, self.module[inst].op);
        let known = |position: usize| known_operand(module, inst, position).map_err(unsupported);
        let (function, semantics) = match op {
            Op::MemoryBarrier => ("mem_fence", known(1)?),
            Op::ControlBarrier if Scope(known(0)?) == Scope::Subgroup => {
                self.require_subgroups();
                ("sub_group_barrier", known(2)? | self.fenced)
            }
            Op::ControlBarrier => ("barrier", known(2)? | self.fenced),
            _ => return Err(unsupported(op)),
        };
        Ok(Statement::Effects(vec![format!("{function}({})", fence_flags(semantics))]))
    }

    pub(crate) fn require_subgroups(&mut self) {
        self.require("cl_khr_subgroups", "subgroup operations");
        self.needs_version_2 = true;
    }

    pub(crate) fn subgroup_operation(&mut self, inst: Value) -> Result<Expr> {
        let (module, op, operands) = (self.module, self.module[inst].op, self.module.operands(inst));
        let kind = operands.get(1).and_then(|operand| operand.literal()).map(GroupOperation);
        let plain = subgroup_function(op, kind).map(|(name, extension)| (name.to_owned(), extension));
        let (name, extension) = plain.or_else(|| subgroup_arithmetic(op, kind?)).ok_or_else(|| unsupported(op))?;
        self.require_subgroups();
        self.require(extension, "subgroup operations");
        let mut args = Vec::new();
        for value in module.value_operands(inst).skip(1) {
            if op == Op::GroupNonUniformAllEqual && module.as_scalar(module[value].ty).is_none() {
                return Err(unsupported("comparing vectors across a subgroup"));
            }
            let argument = self.operand(value)?;
            args.push(if module[value].ty == Type::BOOL { argument.prefix("(int)") } else { argument });
        }
        // Any number but zero means true.
        let call = Expr::call(&format!("sub_group_{name}"), &args);
        Ok(if module[inst].ty == Type::BOOL { call.binary("!=", &Expr::atom("0")) } else { call })
    }
}
