//! Turns subgroup operations into the functions of SIMD-groups, or of quads. What those lack is a loop over lanes.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::{BuiltIn, Class, GlslStd450, GroupOperation, Op, OperandKind};
use scoria_text::Result;

use super::support::{arguments, built_in, class_of, convert, lanes_of, lower, set_name, swizzle};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::Intrinsics;
use crate::unsupported;

const QUAD: u32 = 4;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let is_group =
        |module: &Module, inst: Value| matches!(class_of(module, inst), Some(Class::NonUniform | Class::Group));
    lower(module, is_group, |builder, inst| {
        let is_about_quads = matches!(
            builder[inst].op,
            Op::GroupNonUniformQuadAllKHR
                | Op::GroupNonUniformQuadAnyKHR
                | Op::GroupNonUniformQuadBroadcast
                | Op::GroupNonUniformQuadSwap
        );
        let is_quad = is_about_quads || context.options.quad_subgroups;
        Group { builder, context, is_quad }.operation(inst).map(Rewrite::Replace)
    })
}

/// How two lanes' values are combined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Combination {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Combination {
    fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => Self::Sum,
            Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => Self::Product,
            Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => Self::Min,
            Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => Self::Max,
            Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Self::And,
            Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Self::Or,
            Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Self::Xor,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        ["sum", "product", "min", "max", "and", "or", "xor"][self as usize]
    }

    /// The bits of the value that changes nothing.
    fn identity(self, scalar: Scalar) -> u64 {
        let greatest = scalar.mask() >> u32::from(scalar.is_signed());
        match (self, scalar.is_float()) {
            (Self::Product, true) => scalar.encode(1.0),
            (Self::Min, true) => scalar.encode(f64::INFINITY),
            (Self::Max, true) => scalar.encode(f64::NEG_INFINITY),
            (Self::Product, false) => 1,
            (Self::Min, false) => greatest,
            (Self::Max, false) => scalar.truncate(!greatest),
            (Self::And, _) => scalar.mask(),
            (Self::Sum | Self::Or | Self::Xor, _) => 0,
        }
    }

    fn apply(self, builder: &mut Builder, left: Value, right: Value) -> Value {
        let formula = Formula::new(builder);
        let (left, right) = (formula.term(left), formula.term(right));
        let combined = match self {
            Self::Sum => left + right,
            Self::Product => left * right,
            // Metal has one function for every type.
            Self::Min => left.call(GlslStd450::FMin, &[right]),
            Self::Max => left.call(GlslStd450::FMax, &[right]),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
        };
        combined.value()
    }
}

struct Group<'a, 'c> {
    builder: &'a mut Builder,
    context: &'a mut Context<'c>,
    is_quad: bool,
}

impl Group<'_, '_> {
    fn operation(&mut self, inst: Value) -> Result<Value> {
        let (op, ty, args) = (self.builder[inst].op, self.builder[inst].ty, arguments(self.builder, inst));
        let has_scope =
            op.info().and_then(|info| info.operands().first()).is_some_and(|it| it.kind == OperandKind::IdScope);
        let args = args.get(usize::from(has_scope)..).unwrap_or_default();
        let operation = self.builder.operands(inst).iter().find_map(|operand| operand.literal()).map(GroupOperation);
        match (op, args) {
            (Op::GroupNonUniformElect, _) => self.call("is_first", ty, &[]),
            (Op::GroupNonUniformAll | Op::SubgroupAllKHR | Op::GroupNonUniformQuadAllKHR, _) => {
                self.call("all", ty, args)
            }
            (Op::GroupNonUniformAny | Op::SubgroupAnyKHR | Op::GroupNonUniformQuadAnyKHR, _) => {
                self.call("any", ty, args)
            }
            (Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR, &[value]) => self.all_equal(value),
            (Op::GroupNonUniformBallot | Op::SubgroupBallotKHR, &[vote]) => self.ballot(vote),
            (Op::GroupNonUniformInverseBallot, &[ballot]) => {
                let lane = self.lane();
                Ok(self.bit(ballot, lane))
            }
            (Op::GroupNonUniformBallotBitExtract, &[ballot, lane]) => Ok(self.bit(ballot, lane)),
            (Op::GroupNonUniformBallotBitCount, &[ballot]) => Ok(self.ask("spvBallotCount", ty, ballot, operation)),
            (Op::GroupNonUniformBallotFindLSB, &[ballot]) => Ok(self.ask("spvBallotFirst", ty, ballot, None)),
            (Op::GroupNonUniformBallotFindMSB, &[ballot]) => Ok(self.ask("spvBallotLast", ty, ballot, None)),
            (Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR, &[value]) => {
                self.exchange("broadcast_first", value, None)
            }
            (Op::GroupNonUniformQuadSwap, &[value, direction]) => {
                let direction = self
                    .builder
                    .as_u32(direction)
                    .ok_or_else(|| unsupported("a swap whose direction is not constant"))?;
                let mask = self.builder.const_u32(direction.wrapping_add(1));
                self.exchange("shuffle_xor", value, Some(mask))
            }
            (Op::GroupNonUniformRotateKHR, &[value, distance, ref cluster @ ..]) => {
                let size = cluster.first().copied().unwrap_or_else(|| self.lane_count());
                let args = [self.lane(), distance, size].map(|number| convert(self.builder, number, Scalar::U32));
                let source = self.builder.intrinsic("spvRotatedLane", Effect::Pure, Type::U32, &args);
                self.exchange("shuffle", value, Some(source))
            }
            (_, &[value, ref last @ ..]) => match (Combination::of(op).zip(operation), shuffle_name(op)) {
                (Some((combination, operation)), _) => {
                    self.combine(combination, operation, value, last.first().copied())
                }
                (_, Some(name)) => self.exchange(name, value, last.first().copied()),
                _ => Err(unsupported(op)),
            },
            _ => Err(unsupported(op)),
        }
    }

    fn require(&self, is_shuffle: bool) -> Result<()> {
        self.context.options.require(match (self.is_quad, is_shuffle) {
            (true, true) => Feature::QuadShuffle,
            (true, false) => Feature::QuadReduction,
            (false, true) => Feature::SimdGroup,
            (false, false) => Feature::SimdReduction,
        })
    }

    fn call(&mut self, name: &str, ty: Type, args: &[Value]) -> Result<Value> {
        self.require(name == "broadcast" || name.starts_with("shuffle"))?;
        let name = [if self.is_quad { "quad_" } else { "simd_" }, name].concat();
        Ok(self.builder.intrinsic(&name, Effect::Convergent, ty, args))
    }

    fn lane(&mut self) -> Value {
        built_in(self.builder, self.context, BuiltIn::SubgroupLocalInvocationId, Scalar::U32)
    }

    fn lane_count(&mut self) -> Value {
        built_in(self.builder, self.context, BuiltIn::SubgroupSize, Scalar::U32)
    }

    /// The lane after the last that a scan or a reduction covers.
    fn end(&mut self, operation: Option<GroupOperation>) -> Value {
        match operation {
            Some(GroupOperation::ExclusiveScan) => self.lane(),
            Some(GroupOperation::InclusiveScan) => {
                let lane = self.lane();
                (Formula::new(self.builder).term(lane) + 1).value()
            }
            _ => self.lane_count(),
        }
    }

    fn ballot(&mut self, vote: Value) -> Result<Value> {
        self.require(false)?;
        let (helper, ty) =
            (if self.is_quad { "spvQuadBallot" } else { "spvBallot" }, self.builder.lanes_type(Scalar::U32, 4));
        Ok(self.builder.intrinsic(helper, Effect::Convergent, ty, &[vote]))
    }

    fn bit(&mut self, ballot: Value, lane: Value) -> Value {
        self.builder.intrinsic("spvBallotBit", Effect::Pure, Type::BOOL, &[ballot, lane])
    }

    /// Asks about the bits of a ballot for the whole subgroup, or for the lanes that a scan covers.
    fn ask(&mut self, helper: &str, ty: Type, ballot: Value, operation: Option<GroupOperation>) -> Value {
        let (end, ballot_type) = (self.end(operation), self.builder[ballot].ty);
        let covered = self.builder.intrinsic("spvLanesBelow", Effect::Pure, ballot_type, &[end]);
        let bits = self.builder.op(Op::BitwiseAnd, ballot_type, &[ballot, covered]);
        let answer = self.builder.intrinsic(helper, Effect::Pure, Type::U32, &[bits]);
        self.builder.cast(ty, answer)
    }

    fn all_equal(&mut self, value: Value) -> Result<Value> {
        let first = self.exchange("broadcast_first", value, None)?;
        let formula = Formula::new(self.builder);
        let mut is_same = formula.term(value).equals(formula.term(first)).value();
        if self.builder[is_same].ty != Type::BOOL {
            is_same = self.builder.op(Op::All, Type::BOOL, &[is_same]);
        }
        self.call("all", Type::BOOL, &[is_same])
    }

    /// Calls a function that gives the type of `value`. Booleans cross lanes as numbers, and 64 bits in halves.
    fn exchange(&mut self, name: &str, value: Value, lane: Option<Value>) -> Result<Value> {
        let (ty, (scalar, count)) = (self.builder[value].ty, lanes_of(self.builder, self.builder[value].ty)?);
        if scalar == Scalar::Bool {
            let numbers = self.builder.lanes_type(Scalar::U16, count);
            let numbers = self.builder.cast(numbers, value);
            return self.exchange(name, numbers, lane).map(|result| self.builder.cast(ty, result));
        }
        if scalar.width() == 64 {
            let (halves, mut results) = (self.builder.lanes_type(Scalar::U32, 2), Values::new());
            for index in 0..count {
                let number = swizzle(self.builder, value, index..index + 1);
                let number = self.builder.op(Op::Bitcast, halves, &[number]);
                let result = self.exchange(name, number, lane)?;
                results.push(self.builder.op(Op::Bitcast, Type::scalar(scalar), &[result]));
            }
            return Ok(self.builder.op(Op::CompositeConstruct, ty, &results));
        }
        let lane = lane.map(|lane| convert(self.builder, lane, Scalar::U16));
        self.call(name, ty, &[value].into_iter().chain(lane).collect::<Values>())
    }

    fn combine(
        &mut self,
        how: Combination,
        operation: GroupOperation,
        value: Value,
        cluster: Option<Value>,
    ) -> Result<Value> {
        let is_narrow = lanes_of(self.builder, self.builder[value].ty)?.0.width() < 64;
        let has_scan = is_narrow && matches!(how, Combination::Sum | Combination::Product);
        let cluster_size = cluster.and_then(|size| self.builder.as_u32(size));
        let prefix = match operation {
            GroupOperation::ClusteredReduce if cluster_size == Some(1) => return Ok(value),
            GroupOperation::ClusteredReduce if cluster_size == Some(QUAD) && is_narrow => {
                self.is_quad = true;
                ""
            }
            GroupOperation::Reduce if is_narrow => "",
            GroupOperation::InclusiveScan if has_scan => "prefix_inclusive_",
            GroupOperation::ExclusiveScan if has_scan => "prefix_exclusive_",
            GroupOperation::Reduce
            | GroupOperation::ClusteredReduce
            | GroupOperation::InclusiveScan
            | GroupOperation::ExclusiveScan => {
                return self.combine_in_loop(how, operation, value, cluster);
            }
            _ => return Err(unsupported(format_args!("the group operation {operation}"))),
        };
        self.exchange(&[prefix, how.name()].concat(), value, None)
    }

    /// Every active lane reads each lane of its cluster in turn, and keeps the values that count for it.
    fn combine_in_loop(
        &mut self,
        how: Combination,
        operation: GroupOperation,
        value: Value,
        cluster: Option<Value>,
    ) -> Result<Value> {
        let (ty, (scalar, count)) = (self.builder[value].ty, lanes_of(self.builder, self.builder[value].ty)?);
        let (yes, total) = (self.builder.const_bool(true), self.builder.local(ty));
        set_name(self.builder, total, how.name());
        let identity = self.builder.const_lanes(ty, &vec![how.identity(scalar); count as usize]).unwrap_or(value);
        self.builder.store(total, identity);
        let (active, end) = (self.ballot(yes)?, self.end(Some(operation)));
        let size = cluster.map(|size| convert(self.builder, size, Scalar::U32)).unwrap_or_else(|| self.lane_count());
        let first = cluster.map(|_| {
            let lane = self.lane();
            let within = self.builder.op(Op::UMod, Type::U32, &[lane, size]);
            self.builder.op(Op::ISub, Type::U32, &[lane, within])
        });

        let (mut outcome, context, is_quad) = (Ok(()), &mut *self.context, self.is_quad);
        self.builder.count_to(size, |builder, index| {
            let lane = first.map_or(index, |first| builder.op(Op::IAdd, Type::U32, &[first, index]));
            let mut group = Group { builder, context, is_quad };
            outcome = group.exchange("shuffle", value, Some(lane)).map(|other| {
                let (is_active, builder) = (group.bit(active, lane), &mut *group.builder);
                let is_covered = builder.op(Op::ULessThan, Type::BOOL, &[lane, end]);
                let counts = builder.op(Op::LogicalAnd, Type::BOOL, &[is_covered, is_active]);
                builder.begin_if(counts);
                let so_far = builder.load(total);
                let combined = how.apply(builder, so_far, other);
                builder.store(total, combined);
                builder.end_node();
            });
        });
        outcome.map(|()| self.builder.load(total))
    }
}

fn shuffle_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::GroupNonUniformBroadcast | Op::SubgroupReadInvocationKHR | Op::GroupNonUniformQuadBroadcast => "broadcast",
        Op::GroupNonUniformShuffle => "shuffle",
        Op::GroupNonUniformShuffleXor => "shuffle_xor",
        Op::GroupNonUniformShuffleUp => "shuffle_up",
        Op::GroupNonUniformShuffleDown => "shuffle_down",
        _ => return None,
    })
}
