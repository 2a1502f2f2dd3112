//! The values of expressions, and the operands of instructions.

use scoria_ir::{self as ir, Flags, Operand, Operands, Value};
use scoria_spirv::{Decoration, Op, Scope, Version, encode_string};
use smallvec::SmallVec;

use super::place::Located;
use super::{Emitter, Values};
use crate::{BinaryOp, Constness, Expr, ExprId, ExprKind, List, Precision, Scalar, Traits, Type};

/// The deepest operand that is evaluated whether or not it is needed, to save a branch.
const MOST_SPECULATED_DEPTH: u16 = 3;

const HALTS: [Op; 6] = [
    Op::Kill,
    Op::TerminateInvocation,
    Op::IgnoreIntersectionKHR,
    Op::TerminateRayKHR,
    Op::EmitMeshTasksEXT,
    Op::AbortKHR,
];

impl Emitter<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let expr = &self.program[id];
        match (expr.constness, expr.value) {
            (Constness::Constant, Some(start)) => self.constant(expr.ty, start),
            _ if self.is_computed(expr) => self.compute(id, expr),
            _ => self.specialized(id, expr),
        }
    }

    /// Whether instructions in the function make the value, rather than a constant of the module.
    #[inline]
    pub(super) fn is_computed(&self, expr: &Expr) -> bool {
        expr.constness == Constness::Runtime
            || expr.traits.has(Traits::MEASURED) && !self.in_constant && expr.depth <= MOST_SPECULATED_DEPTH
    }

    /// The value of an expression that is not [`Constness::Runtime`], as a constant of the module.
    pub(super) fn global_value(&mut self, id: ExprId) -> Value {
        let outer = std::mem::replace(&mut self.in_constant, true);
        let value = self.value(id);
        self.in_constant = outer;
        value
    }

    fn specialized(&mut self, id: ExprId, expr: &Expr) -> Value {
        if let Some(known) = self.specialized.get(&id) {
            return *known;
        }
        let outer = (std::mem::replace(&mut self.in_constant, true), self.flags);
        let value = self.compute(id, expr);
        (self.in_constant, self.flags) = outer;
        self.specialized.insert(id, value);
        value
    }

    fn compute(&mut self, id: ExprId, expr: &Expr) -> Value {
        use ExprKind::*;
        match expr.kind {
            Variable(_) | Part(..) | Index(..) | Swizzle(..) | Dereference(_) | NonUniform(_) => self.read(id, expr.ty),
            Binary(..) => self.binary_chain(id),
            Unary(op, operand) => {
                let operand = self.value(operand);
                self.begin(expr);
                self.unary(op, operand, expr.ty)
            }
            Convert(operand) => {
                let value = self.value(operand);
                self.begin(expr);
                self.convert(value, self.program[operand].ty, expr.ty)
            }
            Saturate(operand) => {
                let (value, ty) = (self.value(operand), self.ty(expr.ty));
                let converted = self.b.op(Op::FConvert, ty, &[value]);
                self.b.decorate(converted, Decoration::SaturatedToLargestFloat8NormalConversionEXT);
                converted
            }
            Conditional(condition, then, otherwise) => self.conditional(expr, condition, [then, otherwise]),
            Construct(operands) => self.construct(expr, operands),
            Assign(target, value) => self.assign(target, value),
            Update { target, value, yields_old } => self.update(target, value, yields_old),
            Current => self.current(expr.ty),
            Sequence(first, last) => {
                self.evaluate(first);
                self.value(last)
            }
            Shared(inner) => self.shared(id, inner),
            Call(function, arguments) => self.call(function, arguments),
            Standard(number, operands) => self.instruction(expr, Op::ExtInst, Some(number.0), operands),
            Instruction(op, operands) => self.instruction(expr, op, None, operands),
            RuntimeLength(array) => self.runtime_length(array),
            Address(place) => self.address(place),
            TexelAddress(image, coordinate, sample) => self.texel_address(image, [coordinate, sample]),
            DeviceScope => {
                self.b.const_u32(if self.program.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device }.0)
            }
            Zero => {
                let ty = self.ty(expr.ty);
                self.b.const_null(ty)
            }
            Unreadable => {
                let ty = self.ty(expr.ty);
                self.unsupported(ty, "this can be written, but not read")
            }
            _ => self.unsupported(ir::Type::U32, "this has no value"),
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn evaluate(&mut self, id: ExprId) {
        // A place is not loaded: it may be a whole block, or one that cannot be read.
        if let ExprKind::Sequence(first, last) = self.program[id].kind {
            self.evaluate(first);
            self.evaluate(last);
        } else if self.program.storage(id).is_none() && !matches!(self.program[id].ty, Type::STRING | Type::FUNCTION) {
            self.value(id);
        } else if self.program[id].traits.has(Traits::EFFECTS) {
            self.locate(id);
        }
    }

    fn read(&mut self, id: ExprId, ty: Type) -> Value {
        self.flags = Flags::NONE;
        let mut located = self.locate(id);
        self.load(&mut located, ty)
    }

    /// Starts on the instructions of `expr`, whose operands have been evaluated.
    #[inline]
    pub(super) fn begin(&mut self, expr: &Expr) {
        self.flags = Flags::NONE;
        if expr.precision == Precision::Relaxed && expr.ty.shape().is_some_and(|shape| shape.scalar.width() == 32) {
            self.flags |= Flags::RELAXED_PRECISION;
        }
        let is_arithmetic = matches!(
            expr.kind,
            ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Standard(..) | ExprKind::Instruction(Op::Dot, _)
        );
        if expr.traits.has(Traits::PRECISE)
            && is_arithmetic
            && self.program.types.scalar(expr.ty).is_some_and(Scalar::is_float)
        {
            self.flags |= Flags::NO_CONTRACTION;
        }
    }

    fn binary_chain(&mut self, id: ExprId) -> Value {
        let program = self.program;
        let (mut chain, mut first) = (SmallVec::<[ExprId; 8]>::new(), id);
        while let ExprKind::Binary(_, left, _) = program[first].kind
            && (first == id || program[first].constness == Constness::Runtime)
        {
            chain.push(first);
            first = left;
        }
        let mut value = self.value(first);
        for expr in chain.iter().rev().map(|link| &program[*link]) {
            let ExprKind::Binary(op, left, right) = expr.kind else { continue };
            value = if matches!(op, BinaryOp::AndThen | BinaryOp::OrElse) && !self.can_speculate(right) {
                self.short_circuit(op, value, right)
            } else {
                let operands = [(value, program[left].ty), (self.value(right), program[right].ty)];
                self.begin(expr);
                self.binary(op, operands, expr.ty)
            };
        }
        value
    }

    fn can_speculate(&self, id: ExprId) -> bool {
        let expr = &self.program[id];
        expr.constness != Constness::Runtime || !expr.traits.has(Traits::GUARDED) && expr.depth <= MOST_SPECULATED_DEPTH
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Value, right: ExprId) -> Value {
        let node = self.b.begin_if(left);
        for is_true in [true, false] {
            let result = if is_true == (op == BinaryOp::AndThen) { self.value(right) } else { left };
            self.b.break_(node, &[result]);
            if is_true { self.b.begin_else() } else { self.b.end_node() }
        }
        self.b.add_result(node, ir::Type::BOOL)
    }

    fn conditional(&mut self, expr: &Expr, condition: ExprId, arms: [ExprId; 2]) -> Value {
        let (mut condition, ty) = (self.value(condition), self.ty(expr.ty));
        if let Some(known) = self.b.as_bool(condition) {
            return self.value(arms[usize::from(!known)]);
        }
        if let Some((_, count)) = self.b.lanes(ty).filter(|_| arms.iter().all(|arm| self.can_speculate(*arm))) {
            let [then, otherwise] = arms.map(|arm| self.value(arm));
            self.flags = Flags::NONE;
            if self.options.version < Version::V1_4 {
                let lanes = self.b.lanes_type(Scalar::Bool, count);
                condition = self.fill(lanes, condition);
            }
            self.begin(expr);
            return self.op(Op::Select, ty, [condition, then, otherwise]);
        }
        let node = self.b.begin_if(condition);
        for (index, arm) in arms.into_iter().enumerate() {
            let result = [self.value(arm)];
            self.b.break_(node, if expr.ty == Type::VOID { &[] } else { &result });
            if index == 0 { self.b.begin_else() } else { self.b.end_node() }
        }
        if expr.ty == Type::VOID { condition } else { self.b.add_result(node, ty) }
    }

    fn assign(&mut self, target: ExprId, value: ExprId) -> Value {
        let mut place = self.place(target);
        let stored = self.value(value);
        self.store(&mut place, stored, self.program[value].ty);
        stored
    }

    fn update(&mut self, target: ExprId, value: ExprId, yields_old: bool) -> Value {
        let mut place = self.place(target);
        if place.swizzle.is_none() {
            self.pointer(&mut place);
        }
        let (new, old) = self.with_current(Located::Place(place.clone()), value);
        self.store(&mut place, new, self.program[target].ty);
        match old {
            Some(Located::Value(old)) if yields_old => old,
            _ => new,
        }
    }

    /// Evaluates `value`, and gives with it what [`ExprKind::Current`] stood for by then.
    pub(super) fn with_current(&mut self, current: Located, value: ExprId) -> (Value, Option<Located>) {
        self.currents.push(current);
        (self.value(value), self.currents.pop())
    }

    fn current(&mut self, ty: Type) -> Value {
        let mut located = self.currents.pop().expect("`Current` stands inside an update or an output");
        let value = self.load(&mut located, ty);
        self.currents.push(Located::Value(value));
        value
    }

    fn shared(&mut self, id: ExprId, inner: ExprId) -> Value {
        if let Some(known) = self.shared.get(&id) {
            return *known;
        }
        let value = self.value(inner);
        self.shared.insert(id, value);
        value
    }

    fn address(&mut self, id: ExprId) -> Value {
        let mut place = self.place(id);
        let pointer = self.pointer(&mut place);
        self.last_address = Some(place);
        pointer
    }

    fn texel_address(&mut self, image: ExprId, position: [ExprId; 2]) -> Value {
        let mut place = self.place(image);
        let mut pointer = self.pointer(&mut place);
        let is_typed = self.b.pointee(self.b.type_of(pointer)).is_some();
        // Resolving resources finds the descriptor that a variable's image came from.
        if self.class(&place) != scoria_spirv::StorageClass::UniformConstant && is_typed {
            pointer = self.b.load(pointer);
        }
        let [coordinate, sample] = position.map(|id| self.value(id).into());
        let texel = self.program.types.as_image(self.program[image].ty).map_or(Scalar::U32, |image| image.texel);
        let class = scoria_spirv::StorageClass::Image;
        let address = if is_typed {
            let ty = self.b.pointer_type(class, ir::Type::scalar(texel));
            self.b.inst(Op::ImageTexelPointer, ty, &[pointer.into(), coordinate, sample])
        } else {
            let ty = self.b.other_type(Op::TypeUntypedPointerKHR, &[class.0.into()]);
            self.b.inst(Op::UntypedImageTexelPointerEXT, ty, &[place.ty.into(), pointer.into(), coordinate, sample])
        };
        if place.non_uniform {
            self.mark_non_uniform(address);
        }
        address
    }

    fn instruction(&mut self, expr: &Expr, op: Op, standard: Option<u32>, list: List<ExprId>) -> Value {
        let mut operands = Operands::new();
        operands.extend(standard.into_iter().flat_map(|number| [ir::ExtSet::GLSL.into(), Operand::Literal(number)]));
        let outer_address = self.last_address.take();
        for operand in &self.program[list] {
            self.push_operand(*operand, &mut operands);
        }
        self.last_address = outer_address;
        if HALTS.contains(&op) {
            self.b.terminate(ir::Terminator::Halt(op, operands.iter().copied().collect()));
        }
        let ty = self.ty(expr.ty);
        self.begin(expr);
        let value = self.inst(op, ty, &operands);
        let is_marked = |operand: &Operand| operand.value().is_some_and(|value| self.is_non_uniform(value));
        if self.program.is_opaque(expr.ty) && (expr.traits.has(Traits::NON_UNIFORM) || operands.iter().any(is_marked)) {
            self.mark_non_uniform(value);
        }
        value
    }

    pub(super) fn values(&mut self, list: List<ExprId>) -> Values {
        self.program[list].iter().map(|id| self.value(*id)).collect()
    }

    pub(super) fn operands(&mut self, list: List<ExprId>) -> Operands {
        let mut operands = Operands::new();
        for id in &self.program[list] {
            self.push_operand(*id, &mut operands);
        }
        operands
    }

    pub(super) fn push_operand(&mut self, id: ExprId, to: &mut Operands) {
        let expr = &self.program[id];
        match expr.kind {
            ExprKind::Literal(word) => to.push(word.into()),
            ExprKind::LiteralString(text) => {
                let mut words = Vec::new();
                encode_string(self.session.names.text(text), &mut words);
                to.extend(words.into_iter().map(Operand::Literal));
            }
            ExprKind::String(text) => to.push(self.name(text).into()),
            ExprKind::Import(name) => to.push(self.b.ext_set(self.session.names.text(name)).into()),
            ExprKind::TypeId => to.push(self.ty(expr.ty).into()),
            ExprKind::Function(function) => to.push(self.function_operand(function).into()),
            ExprKind::MemoryOperands { writes } => {
                let count = to.len();
                if let Some(place) = self.last_address.take() {
                    self.push_memory_operands(&place, writes, to);
                }
                if to.len() == count {
                    to.push(Operand::Literal(0));
                }
            }
            ExprKind::TexelOperands { access, writes, operands } => {
                let given = self.operands(operands);
                self.push_texel_operands(&given, access, writes, to);
            }
            _ => to.push(self.value(id).into()),
        }
    }
}
