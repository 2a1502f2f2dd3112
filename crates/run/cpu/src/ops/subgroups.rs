//! Operations across lanes: those of subgroups and quads, and derivatives.

use scoria_ir::Value;
use scoria_ir::eval::{self, Components, Scalar};
use scoria_spirv::{GlslStd450 as G, GroupOperation, Op};

use crate::Kind;
use crate::compile::{Compiled, Compiler, Reg, Regs};
use crate::machine::{Machine, Poison};

/// One lane's view of its subgroup.
struct Group<'a> {
    machine: &'a Machine<'a>,
    /// The batch's lane of the subgroup's first invocation.
    first: usize,
    size: u32,
    active: u128,
    own: u32,
    /// The poison of all that has been read.
    poison: Poison,
}

impl Group<'_> {
    /// A register of an invocation, unless that one is not running.
    fn read(&mut self, reg: Reg, invocation: u32) -> Option<u64> {
        let lane = (invocation < self.size && self.active >> invocation & 1 != 0)
            .then_some(self.first + invocation as usize)?;
        self.poison = self.poison.max(self.machine.poison_of(&[reg], lane));
        Some(self.machine.get(reg, lane))
    }

    fn own(&mut self, reg: Reg) -> u64 {
        self.read(reg, self.own).unwrap_or(0)
    }

    fn ballot_of(&mut self, regs: &[Reg]) -> u128 {
        regs.iter().rev().fold(0, |bits, &reg| bits << 32 | u128::from(self.own(reg))) & u128::MAX >> (128 - self.size)
    }

    /// The invocations that a group operation covers.
    fn covered(&self, operation: GroupOperation, cluster: u32) -> std::ops::Range<u32> {
        match operation {
            GroupOperation::InclusiveScan => 0..self.own + 1,
            GroupOperation::ExclusiveScan => 0..self.own,
            GroupOperation::ClusteredReduce => {
                self.own / cluster * cluster..(self.own / cluster + 1).saturating_mul(cluster).min(self.size)
            }
            _ => 0..self.size,
        }
    }
}

enum Combine {
    Core(Op),
    Glsl(G),
}

/// How a reduction combines two values, and what it gives for none.
fn reduction(op: Op, scalar: Scalar) -> Option<(Combine, u64)> {
    use Combine::{Core, Glsl};
    let float = |value: f64| if scalar.is_float() { scalar.encode(value) } else { 0 };
    Some(match op {
        Op::GroupNonUniformIAdd => (Core(Op::IAdd), 0),
        Op::GroupNonUniformFAdd => (Core(Op::FAdd), 0),
        Op::GroupNonUniformIMul => (Core(Op::IMul), 1),
        Op::GroupNonUniformFMul => (Core(Op::FMul), float(1.0)),
        Op::GroupNonUniformSMin => (Glsl(G::SMin), scalar.mask() >> 1),
        Op::GroupNonUniformUMin => (Glsl(G::UMin), scalar.mask()),
        Op::GroupNonUniformFMin => (Glsl(G::FMin), float(f64::INFINITY)),
        Op::GroupNonUniformSMax => (Glsl(G::SMax), 1 << (scalar.width() - 1)),
        Op::GroupNonUniformUMax => (Glsl(G::UMax), 0),
        Op::GroupNonUniformFMax => (Glsl(G::FMax), float(f64::NEG_INFINITY)),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (Core(Op::BitwiseAnd), scalar.mask()),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (Core(Op::BitwiseOr), 0),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (Core(Op::BitwiseXor), 0),
        _ => return None,
    })
}

/// Which invocation's value an exchange gives, from the operand that says so and the cluster's size.
type Source = fn(&Group<'_>, u32, u32) -> Option<u32>;

fn exchange(op: Op) -> Option<Source> {
    Some(match op {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle | Op::SubgroupReadInvocationKHR => {
            |_, id, _| Some(id)
        }
        Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
            |group, _, _| Some(group.active.trailing_zeros())
        }
        Op::GroupNonUniformShuffleXor => |group, mask, _| Some(group.own ^ mask),
        Op::GroupNonUniformShuffleUp => |group, delta, _| group.own.checked_sub(delta),
        Op::GroupNonUniformShuffleDown => |group, delta, _| group.own.checked_add(delta),
        Op::GroupNonUniformQuadBroadcast => |group, index, _| (index < 4).then_some(group.own & !3 | index),
        Op::GroupNonUniformQuadSwap => |group, direction, _| Some(group.own ^ (direction % 3 + 1)),
        Op::GroupNonUniformRotateKHR => {
            |group, delta, cluster| Some(group.own / cluster * cluster + group.own.wrapping_add(delta) % cluster)
        }
        _ => return None,
    })
}

impl Compiler<'_> {
    /// A step that gives each running lane what `compute` makes of its subgroup. `None` is undefined.
    fn across(
        &mut self,
        targets: &[Reg],
        compute: impl Fn(&mut Group<'_>) -> Option<Components> + Send + Sync + 'static,
    ) {
        let targets = Regs::from_slice(targets);
        self.emit(move |machine| {
            let size = machine.program.subgroup_size;
            for lane in machine.active.mask.iter() {
                let first = lane / size * size;
                let mut group = Group {
                    machine,
                    first,
                    size: size as u32,
                    active: machine.active.mask.bits(first, size),
                    own: (lane - first) as u32,
                    poison: Poison::NONE,
                };
                let results = compute(&mut group);
                let poison = if results.is_some() { group.poison } else { machine.blame(Kind::UndefinedResult) };
                let results = results.into_iter().flatten().chain(std::iter::repeat(0));
                targets.iter().zip(results).for_each(|(&reg, bits)| machine.set(reg, lane, bits, poison));
            }
        });
    }

    pub(super) fn subgroup(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op) = (self.module, self.module[inst].op);
        let has_scope = op
            .info()
            .and_then(|info| info.operands().first())
            .is_some_and(|first| first.kind == scoria_spirv::OperandKind::IdScope);
        let args: Vec<Value> = module.value_operands(inst).skip(has_scope.into()).collect();
        let scalar =
            args.first().map_or(Ok(Scalar::Bool), |&first| self.shape(module[first].ty).map(|(scalar, _)| scalar))?;
        let (value, second) = (
            self.concatenation(args.iter().copied().take(1))?,
            self.concatenation(args.iter().copied().skip(1).take(1))?.first().copied(),
        );
        let operation = GroupOperation(module.operands(inst).iter().find_map(|operand| operand.literal()).unwrap_or(0));
        let has_cluster =
            operation == GroupOperation::ClusteredReduce || op == Op::GroupNonUniformRotateKHR && args.len() == 3;
        let cluster = args
            .last()
            .filter(|_| has_cluster)
            .and_then(|&size| module.as_u32(size))
            .unwrap_or(self.program.subgroup_size as u32)
            .max(1);
        if operation.0 > GroupOperation::ClusteredReduce.0 {
            return Err(self.unsupported(format_args!("the group operation {operation}")));
        }
        let targets = self.new_regs(module[inst].ty)?;

        if let Some(source) = exchange(op) {
            for (&target, &reg) in targets.iter().zip(&value) {
                self.across(&[target], move |group| {
                    let operand = second.map_or(0, |second| group.own(second) as u32);
                    Some([group.read(reg, source(group, operand, cluster)?)?].into_iter().collect())
                });
            }
        } else if reduction(op, scalar).is_some() {
            for (&target, &reg) in targets.iter().zip(&value) {
                self.across(&[target], move |group| {
                    let ((combine, identity), is_defined) = (reduction(op, scalar)?, cluster <= group.size);
                    let values = group.covered(operation, cluster).filter_map(|invocation| group.read(reg, invocation));
                    let result = values.reduce(|a, b| match combine {
                        Combine::Core(op) => eval::binary(op, scalar, a, b).unwrap_or(0),
                        Combine::Glsl(inst) => eval::glsl(inst, scalar, [a, b, 0]).unwrap_or(0),
                    });
                    is_defined.then(|| [result.unwrap_or(identity)].into_iter().collect())
                });
            }
        } else {
            let ask = vote(op).ok_or_else(|| self.unsupported(op))?;
            let question = Question { value, second, scalar, operation };
            self.across(&targets, move |group| {
                ask(group, &question).map(|bits| (0..4).map(|word| u64::from((bits >> (32 * word)) as u32)).collect())
            });
        }
        Ok(targets)
    }

    pub(super) fn derivative(&mut self, inst: Value) -> Compiled<Regs> {
        let (op, scalar, values) = (self.module[inst].op, self.scalar_at(inst, 0)?, self.data_at(inst, 0)?);
        let is_coarse = matches!(op, Op::DPdxCoarse | Op::DPdyCoarse | Op::FwidthCoarse);
        match op {
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => self.differences(&values, scalar, 1, is_coarse),
            Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => self.differences(&values, scalar, 2, is_coarse),
            _ => {
                let [across, down] = [1, 2].map(|axis| {
                    self.differences(&values, scalar, axis, is_coarse)
                        .map(|slopes| self.componentwise(G::FAbs, scalar, &[slopes]))
                });
                Ok(across?.into_iter().zip(down?).map(|(a, b)| self.binary(Op::FAdd, scalar, scalar, a, b)).collect())
            }
        }
    }

    /// The change of each value across its quad: to the right for `axis` 1, down for 2. Where a neighbour is
    /// not running the result is undefined; it is then the other pair's, or zero, so that it still repeats.
    pub(super) fn differences(
        &mut self,
        values: &[Reg],
        scalar: Scalar,
        axis: usize,
        is_coarse: bool,
    ) -> Compiled<Regs> {
        if !self.has_derivatives {
            return Err(self.unsupported("derivatives in this stage or arrangement"));
        }
        let difference = |&value: &Reg| {
            let target = self.new_reg(value.high.is_some());
            self.emit(move |machine| {
                let mask = machine.active.mask;
                for lane in mask.iter() {
                    let preferred = if is_coarse { lane & !3 } else { lane & !axis };
                    let start = [preferred, preferred ^ axis ^ 3]
                        .into_iter()
                        .find(|&start| mask.contains(start) && mask.contains(start | axis));
                    let (from, to) = start.map_or((lane, lane), |start| (start, start | axis));
                    let change =
                        eval::binary(Op::FSub, scalar, machine.get(value, to), machine.get(value, from)).unwrap_or(0);
                    machine.set(
                        target,
                        lane,
                        change,
                        machine.poison_of(&[value], from).max(machine.poison_of(&[value], to)),
                    );
                }
            });
            target
        };
        Ok(values.iter().map(difference).collect())
    }
}

/// The operands of a vote or of a question about a ballot.
struct Question {
    value: Regs,
    second: Option<Reg>,
    scalar: Scalar,
    operation: GroupOperation,
}

impl Question {
    /// The running invocations whose value is true.
    fn ayes(&self, group: &mut Group<'_>, among: std::ops::Range<u32>) -> u128 {
        among
            .filter(|&invocation| group.read(self.value[0], invocation) == Some(1))
            .fold(0, |bits, invocation| bits | 1 << invocation)
    }
}

fn vote(op: Op) -> Option<fn(&mut Group<'_>, &Question) -> Option<u128>> {
    fn quad(group: &Group<'_>) -> std::ops::Range<u32> {
        group.own & !3..(group.own | 3) + 1
    }
    Some(match op {
        Op::GroupNonUniformElect => |group, _| Some((group.own == group.active.trailing_zeros()).into()),
        Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => |group, asked| Some(asked.ayes(group, 0..group.size)),
        Op::GroupNonUniformAny | Op::SubgroupAnyKHR => {
            |group, asked| Some((asked.ayes(group, 0..group.size) != 0).into())
        }
        Op::GroupNonUniformAll | Op::SubgroupAllKHR => {
            |group, asked| Some((asked.ayes(group, 0..group.size) == group.active).into())
        }
        Op::GroupNonUniformQuadAnyKHR => |group, asked| Some((asked.ayes(group, quad(group)) != 0).into()),
        Op::GroupNonUniformQuadAllKHR => {
            |group, asked| Some((asked.ayes(group, quad(group)) == group.active & 0xf << (group.own & !3)).into())
        }
        Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => |group, asked| {
            let equal = if asked.scalar.is_float() { Op::FOrdEqual } else { Op::IEqual };
            let agrees = |&reg: &Reg| {
                let own = group.own(reg);
                (0..group.size)
                    .filter_map(|other| group.read(reg, other))
                    .all(|other| eval::binary(equal, asked.scalar, own, other) == Some(1))
            };
            Some(asked.value.iter().all(agrees).into())
        },
        Op::GroupNonUniformInverseBallot => |group, asked| Some(group.ballot_of(&asked.value) >> group.own & 1),
        Op::GroupNonUniformBallotBitExtract => |group, asked| {
            let index = Some(group.own(asked.second?)).filter(|&index| index < group.size.into())?;
            Some(group.ballot_of(&asked.value) >> index & 1)
        },
        Op::GroupNonUniformBallotBitCount => |group, asked| {
            let ballot = group.ballot_of(&asked.value);
            Some(group.covered(asked.operation, group.size).filter(|invocation| ballot >> invocation & 1 != 0).count()
                as u128)
        },
        Op::GroupNonUniformBallotFindLSB => |group, asked| {
            Some(group.ballot_of(&asked.value)).filter(|&bits| bits != 0).map(|bits| bits.trailing_zeros().into())
        },
        Op::GroupNonUniformBallotFindMSB => {
            |group, asked| group.ballot_of(&asked.value).checked_ilog2().map(u128::from)
        }
        _ => return None,
    })
}
