//! Subgroup operations. Most functions are named after their instructions.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Value};
use scoria_spirv::{GroupOperation, Op};
use scoria_text::{Expr, Result};

use crate::features::{Needs, desktop_extension, extension, vulkan};
use crate::printer::Printer;
use crate::unsupported;

pub(crate) const BASIC: Needs = extension("GL_KHR_shader_subgroup_basic");
pub(crate) const BALLOT: Needs = extension("GL_KHR_shader_subgroup_ballot");
const VOTE: Needs = extension("GL_KHR_shader_subgroup_vote");
const SHUFFLE: Needs = extension("GL_KHR_shader_subgroup_shuffle");
const RELATIVE: Needs = extension("GL_KHR_shader_subgroup_shuffle_relative");
const ARITHMETIC: Needs = extension("GL_KHR_shader_subgroup_arithmetic");
const CLUSTERED: Needs = extension("GL_KHR_shader_subgroup_clustered");
const QUAD: Needs = extension("GL_KHR_shader_subgroup_quad");
const ROTATE: Needs = extension("GL_KHR_shader_subgroup_rotate");
pub(crate) const QUAD_CONTROL: Needs = vulkan("GL_EXT_shader_quad_control");

/// What follows `subgroup` in a function's name, where the operands after the scope are its arguments.
fn plain(op: Op) -> Option<(&'static str, Needs)> {
    Some(match op {
        Op::GroupNonUniformElect => ("Elect", BASIC),
        Op::GroupNonUniformAll => ("All", VOTE),
        Op::GroupNonUniformAny => ("Any", VOTE),
        Op::GroupNonUniformAllEqual => ("AllEqual", VOTE),
        Op::GroupNonUniformBroadcast => ("Broadcast", BALLOT),
        Op::GroupNonUniformBroadcastFirst => ("BroadcastFirst", BALLOT),
        Op::GroupNonUniformBallot => ("Ballot", BALLOT),
        Op::GroupNonUniformInverseBallot => ("InverseBallot", BALLOT),
        Op::GroupNonUniformBallotBitExtract => ("BallotBitExtract", BALLOT),
        Op::GroupNonUniformBallotFindLSB => ("BallotFindLSB", BALLOT),
        Op::GroupNonUniformBallotFindMSB => ("BallotFindMSB", BALLOT),
        Op::GroupNonUniformShuffle => ("Shuffle", SHUFFLE),
        Op::GroupNonUniformShuffleXor => ("ShuffleXor", SHUFFLE),
        Op::GroupNonUniformShuffleUp => ("ShuffleUp", RELATIVE),
        Op::GroupNonUniformShuffleDown => ("ShuffleDown", RELATIVE),
        Op::GroupNonUniformQuadBroadcast => ("QuadBroadcast", QUAD),
        _ => return None,
    })
}

/// The functions whose instructions have no scope.
fn unscoped(op: Op) -> Option<(&'static str, Needs)> {
    const OLD_VOTE: Needs = desktop_extension("GL_ARB_shader_group_vote");
    const OLD_BALLOT: Needs = desktop_extension("GL_ARB_shader_ballot");
    Some(match op {
        Op::SubgroupAllKHR => ("allInvocationsARB", OLD_VOTE),
        Op::SubgroupAnyKHR => ("anyInvocationARB", OLD_VOTE),
        Op::SubgroupAllEqualKHR => ("allInvocationsEqualARB", OLD_VOTE),
        Op::SubgroupFirstInvocationKHR => ("readFirstInvocationARB", OLD_BALLOT),
        Op::SubgroupReadInvocationKHR => ("readInvocationARB", OLD_BALLOT),
        Op::SubgroupBallotKHR => ("subgroupBallot", BALLOT),
        Op::GroupNonUniformQuadAllKHR => ("subgroupQuadAll", QUAD_CONTROL),
        Op::GroupNonUniformQuadAnyKHR => ("subgroupQuadAny", QUAD_CONTROL),
        _ => return None,
    })
}

fn reduction(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => "Add",
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => "Mul",
        Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => "Min",
        Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => "Max",
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => "And",
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => "Or",
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => "Xor",
        _ => return None,
    })
}

impl Printer<'_> {
    pub(crate) fn subgroup(&mut self, inst: Value) -> Result<Expr> {
        let (module, op, operands) = (self.module, self.module[inst].op, self.module.operands(inst));
        self.require_extended_types(inst)?;
        if let Some((name, needs)) = unscoped(op) {
            self.require(name, needs)?;
            if op == Op::GroupNonUniformQuadAllKHR || op == Op::GroupNonUniformQuadAnyKHR {
                self.require(name, VOTE)?;
            }
            return self.call(name, inst, 0);
        }
        let (kind, kind_needs) = match operands.get(1).and_then(|it| it.literal()).map(GroupOperation) {
            None | Some(GroupOperation::Reduce) => ("", ARITHMETIC),
            Some(GroupOperation::InclusiveScan) => ("Inclusive", ARITHMETIC),
            Some(GroupOperation::ExclusiveScan) => ("Exclusive", ARITHMETIC),
            Some(GroupOperation::ClusteredReduce) => ("Clustered", CLUSTERED),
            Some(other) => return Err(unsupported(other)),
        };
        let mut arguments: &[Operand] = operands.get(1..).unwrap_or_default();
        let (words, needs) = match (op, plain(op), reduction(op)) {
            (_, Some((name, needs)), _) => (["", name, ""], needs),
            (_, _, Some(name)) => ([kind, name, ""], kind_needs),
            (Op::GroupNonUniformBallotBitCount, ..) => (["Ballot", kind, "BitCount"], BALLOT),
            (Op::GroupNonUniformRotateKHR, ..) => {
                ([if arguments.len() == 3 { "Clustered" } else { "" }, "Rotate", ""], ROTATE)
            }
            (Op::GroupNonUniformQuadSwap, ..) => {
                let direction = arguments.split_off_last().and_then(|last| module.as_u32(last.value()?));
                let direction = direction.and_then(|index| ["Horizontal", "Vertical", "Diagonal"].get(index as usize));
                (["QuadSwap", *direction.ok_or_else(|| unsupported(op))?, ""], QUAD)
            }
            _ => return Err(unsupported(op)),
        };
        let name = ["subgroup", &words.concat()].concat();
        self.require(&name, needs)?;
        Ok(Expr::call(&name, &self.values(arguments)?))
    }

    fn require_extended_types(&mut self, inst: Value) -> Result<()> {
        let module = self.module;
        for (scalar, _) in module.value_operands(inst).filter_map(|operand| module.lanes(module[operand].ty)) {
            let name = match scalar {
                Scalar::I8 | Scalar::U8 => "GL_EXT_shader_subgroup_extended_types_int8",
                Scalar::I16 | Scalar::U16 => "GL_EXT_shader_subgroup_extended_types_int16",
                Scalar::I64 | Scalar::U64 => "GL_EXT_shader_subgroup_extended_types_int64",
                Scalar::F16 => "GL_EXT_shader_subgroup_extended_types_float16",
                _ => continue,
            };
            self.require(format_args!("a subgroup operation on {}", scalar.glsl_spelling().0), vulkan(name))?;
        }
        Ok(())
    }
}
