//! Atomic operations, barriers, and the scopes and semantics that they take.

use scoria_lower::{Access, BinaryOp, ExprId, ExprKind, Precision, Scalar, Type, TypeKind};
use scoria_source::Span;
use scoria_spirv::{Capability, MemorySemantics as Semantics, Op, Scope, StorageClass as Class};

use super::expand::Operands;
use super::resolve::Site;
use crate::check::Checker;
use crate::language::Extension::*;
use crate::language::{Clients, with};

const ACQUIRING: Semantics = Semantics::Acquire.union(Semantics::AcquireRelease);
const RELEASING: Semantics = Semantics::Release.union(Semantics::AcquireRelease);
const ORDERS: Semantics = ACQUIRING.union(RELEASING);
/// What only the Vulkan memory model has.
const FLAGS: Semantics = Semantics::MakeAvailable.union(Semantics::MakeVisible).union(Semantics::Volatile);
const MEMORIES: Semantics = Semantics::UniformMemory
    .union(Semantics::WorkgroupMemory)
    .union(Semantics::ImageMemory)
    .union(Semantics::OutputMemory);

/// How many values an atomic operation takes, and how many semantics.
pub(super) fn operand_counts(op: Op) -> (usize, usize) {
    match op {
        Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement => (0, 1),
        Op::AtomicCompareExchange => (2, 2),
        _ => (1, 1),
    }
}

impl Checker<'_> {
    pub(super) fn check_atomic_type(&mut self, op: Op, scalar: Scalar, site: Site) {
        let extension = match scalar {
            Scalar::I64 | Scalar::U64 => {
                with(EXT_shader_atomic_int64).or(EXT_shader_image_int64).or(KHR_memory_scope_semantics)
            }
            Scalar::F16 => with(EXT_shader_atomic_float2).or(NV_shader_atomic_fp16_vector),
            _ if matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => with(EXT_shader_atomic_float2),
            Scalar::F32 | Scalar::F64 => with(EXT_shader_atomic_float),
            _ => return,
        };
        self.require(
            extension,
            site.span,
            format!("{} on `{}`", self.quoted(site.name), self.show(Type::scalar(scalar))),
        );
    }

    pub(super) fn buffer_atomic(
        &mut self,
        op: Op,
        ty: Type,
        scalar: Scalar,
        site: Site,
        operands: &[ExprId],
    ) -> ExprId {
        let ExprKind::Address(place) = self.program[operands[0]].kind else { return self.program.error(site.span) };
        let classes =
            [Class::StorageBuffer, Class::PhysicalStorageBuffer, Class::Workgroup, Class::TaskPayloadWorkgroupEXT];
        let is_memory = self.program.storage(place).is_some_and(|class| classes.contains(&class));
        self.forbid(self.program[place].span, [(!is_memory, "an atomic operation needs buffer or shared memory")]);
        let access = self.check_direction(place, op == Op::AtomicLoad, op != Op::AtomicLoad);
        self.check_atomic_type(op, scalar, site);
        self.atomic(op, ty, operands[0], access, &operands[1..], site.span)
    }

    pub(super) fn counter_atomic(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> ExprId {
        let (count, span) = (1 + operand_counts(op).0, site.span);
        let types = [self.program.types.intern(TypeKind::Counter), Type::UINT, Type::UINT];
        if !self.fit(site, arguments, &types[..count], count) {
            return self.program.error(span);
        }
        if count > 1 && self.language.client == Clients::OPENGL {
            self.program.capabilities.push(Capability::AtomicStorageOps);
            self.program.extensions.push(self.session.names.intern("SPV_KHR_shader_atomic_counter_ops"));
        }
        let address = self.program.address(arguments[0]);
        let before = self.atomic(op, Type::UINT, address, Access::NONE, &arguments[1..], span);
        if op != Op::AtomicIDecrement {
            return before;
        }
        // Only this one gives the value afterwards.
        let one = self.program.uint(1, span);
        self.program.add(ExprKind::Binary(BinaryOp::Subtract, before, one), Type::UINT, span)
    }

    /// `rest` is the values, and then perhaps a scope and the two halves of each semantics.
    pub(super) fn atomic(
        &mut self,
        op: Op,
        ty: Type,
        address: ExprId,
        access: Access,
        rest: &[ExprId],
        span: Span,
    ) -> ExprId {
        let (count, orderings) = operand_counts(op);
        let (values, ordering) = rest.split_at(count);
        let mut all = [Semantics::NONE; 2];
        for (semantics, halves) in all.iter_mut().zip(ordering.get(1..).unwrap_or_default().chunks(2)) {
            *semantics = self.semantics(op, halves, span);
        }
        if orderings == 2 {
            self.check_unequal(all, span);
        }
        let scope = match ordering.first() {
            Some(scope) => self.scope(*scope),
            None => self.program.add(ExprKind::DeviceScope, Type::UINT, span),
        };
        let is_volatile = access.has(Access::VOLATILE) && self.program.vulkan_memory_model;
        let volatile = if is_volatile { Semantics::Volatile } else { Semantics::NONE };
        let mut operands = Operands::from_slice(&[address, scope]);
        operands.extend(all[..orderings].iter().map(|it| self.program.uint(it.0 | volatile.0, span)));
        // SPIR-V takes the new value before the one to compare with, and the place comes before both.
        let value = match *values {
            [compared, new] => {
                let compared = self.program.share(compared);
                operands.extend([self.program.sequence(compared, new), compared]);
                self.program.instruction(op, ty, &operands, span)
            }
            _ => self.program.instruction(op, ty, &[&operands, values].concat(), span),
        };
        self.program[value].precision = Precision::Full;
        value
    }

    fn scope(&mut self, scope: ExprId) -> ExprId {
        self.program.vulkan_memory_model |= self.program.integer(scope) == Some(Scope::QueueFamily.0.into());
        scope
    }

    pub(super) fn scoped_barrier(&mut self, op: Op, operands: &[ExprId], span: Span) -> ExprId {
        let (scopes, halves) = operands.split_at(operands.len() - 2);
        let semantics = self.semantics(op, halves, span);
        let mut operands: Operands = scopes.iter().map(|scope| self.scope(*scope)).collect();
        operands.push(self.program.uint(semantics.0, span));
        self.program.instruction(op, Type::VOID, &operands, span)
    }

    /// Checks and joins the kinds of memory and the ordering that a call gives apart.
    fn semantics(&mut self, op: Op, halves: &[ExprId], span: Span) -> Semantics {
        let [memory, ordering] = [0, 1].map(|at| Semantics(self.natural(halves[at]).unwrap_or(0)));
        let order = ordering & ORDERS;
        let is_barrier = matches!(
            op,
            Op::MemoryBarrier | Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT
        );
        let rules = [
            (!MEMORIES.contains(memory), "these are not `gl_StorageSemantics…` flags"),
            (!(ORDERS | FLAGS).contains(ordering), "these are not `gl_Semantics…` flags"),
            (order.0.count_ones() > 1, "semantics can have only one of acquire, release and acquire-release"),
            (
                matches!(op, Op::AtomicStore | Op::ControlBarrierArriveEXT) && order.intersects(ACQUIRING),
                "this operation cannot acquire",
            ),
            (
                matches!(op, Op::AtomicLoad | Op::ControlBarrierWaitEXT) && order.intersects(RELEASING),
                "this operation cannot release",
            ),
            (op == Op::MemoryBarrier && order.is_empty(), "a memory barrier must acquire or release"),
            (!order.is_empty() && memory.is_empty(), "semantics that acquire or release must name some storage"),
            (order.is_empty() && !memory.is_empty(), "semantics that name storage must acquire or release"),
            (
                ordering.contains(Semantics::MakeAvailable) && !order.intersects(RELEASING),
                "making available needs a release",
            ),
            (
                ordering.contains(Semantics::MakeVisible) && !order.intersects(ACQUIRING),
                "making visible needs an acquire",
            ),
            (ordering.contains(Semantics::Volatile) && is_barrier, "a barrier cannot be volatile"),
        ];
        self.forbid(span, rules);
        self.program.vulkan_memory_model |= ordering.intersects(FLAGS) || memory.contains(Semantics::OutputMemory);
        memory | ordering
    }

    /// A failed comparison is only a load, and no stronger than a successful one.
    fn check_unequal(&mut self, [equal, unequal]: [Semantics; 2], span: Span) {
        let is_stronger = unequal.intersects(ACQUIRING) && !equal.intersects(ACQUIRING)
            || !equal.contains(unequal & (MEMORIES | FLAGS));
        let rules = [
            (unequal.intersects(RELEASING), "a failed comparison cannot release"),
            (is_stronger, "a failed comparison cannot have stronger semantics than a successful one"),
            (
                equal & Semantics::Volatile != unequal & Semantics::Volatile,
                "both semantics or neither must be volatile",
            ),
        ];
        self.forbid(span, rules);
    }
}
