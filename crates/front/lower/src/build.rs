//! Making expressions: each node gets its traits, precision and constness from its operands, and
//! is folded if they are constant.

use scoria_source::Span;
use scoria_spirv::{GlslStd450, Op, StorageClass};
use smallvec::SmallVec;

use crate::scalar::integer_value;
use crate::{
    Access, BinaryOp, Constness, Contents, Expr, ExprId, ExprKind, Extent, Precision, Program, Role, Scalar, Swizzle,
    Traits, Type, VariableId,
};

impl Program {
    /// Adds a well-typed expression.
    pub fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let mut expr = leaf(kind, ty, span);
        let mut known = true;
        self.for_operands(kind, |operand| {
            let operand = &self[operand];
            expr.constness = expr.constness.max(operand.constness);
            expr.precision = expr.precision.max(operand.precision);
            expr.traits |= operand.traits;
            expr.depth = expr.depth.max(operand.depth.saturating_add(1));
            known &= operand.value.is_some();
        });
        self.apply_own_traits(&mut expr);
        if expr.constness != Constness::Runtime {
            expr.value = if known { self.fold(kind, ty) } else { None };
            if expr.constness == Constness::Constant && expr.value.is_some() {
                expr = Expr { kind: ExprKind::Constant, depth: 0, traits: Traits::NONE, ..expr };
            } else if self.specializes(kind, ty) {
                (expr.constness, expr.traits) = (Constness::Specialized, expr.traits.only(Traits::MEASURED));
            } else {
                (expr.constness, expr.value) = (Constness::Runtime, None);
            }
        }
        self.push(expr)
    }

    fn push(&mut self, expr: Expr) -> ExprId {
        self.exprs.push(expr);
        ExprId::new(self.exprs.len() - 1)
    }

    fn apply_own_traits(&mut self, expr: &mut Expr) {
        match expr.kind {
            ExprKind::Part(whole, index) => {
                if let Some(id) = self.types.as_struct(self[whole].ty) {
                    expr.precision = self.types[id].members[index as usize].precision;
                }
            }
            ExprKind::Index(whole, _) => {
                expr.precision = self[whole].precision;
                expr.traits |= Traits::GUARDED;
                if !self[whole].ty.is_vector() {
                    self.give_memory(whole);
                }
            }
            ExprKind::Binary(op, left, right) => {
                if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
                    expr.precision = self[left].precision;
                }
                expr.traits |=
                    Traits::GUARDED.when(matches!(op, BinaryOp::Divide | BinaryOp::Modulo | BinaryOp::Remainder));
                // Lowering walks a chain such as `a + b + c` in a loop.
                if matches!(self[left].kind, ExprKind::Binary(..)) && expr.constness == Constness::Runtime {
                    expr.depth = self[left].depth.max(self[right].depth.saturating_add(1));
                }
            }
            ExprKind::Conditional(_, then, otherwise) => {
                expr.precision = self[then].precision.max(self[otherwise].precision);
            }
            ExprKind::Assign(target, _) | ExprKind::Update { target, .. } | ExprKind::Output { target, .. } => {
                expr.precision = self[target].precision;
                expr.traits |= Traits::EFFECTS | Traits::GUARDED;
                self.give_memory(target);
            }
            ExprKind::Address(place) | ExprKind::TexelAddress(place, ..) => {
                expr.traits |= Traits::EFFECTS | Traits::GUARDED;
                self.give_memory(place);
            }
            ExprKind::Call(function, _) => {
                expr.precision = self[function].precision;
                expr.traits |= Traits::EFFECTS | Traits::GUARDED;
            }
            ExprKind::Sequence(_, last) => expr.precision = self[last].precision,
            ExprKind::TypeId => expr.traits |= Traits::MEASURED,
            ExprKind::NonUniform(_) => expr.traits |= Traits::NON_UNIFORM,
            ExprKind::Dereference(_) | ExprKind::Instruction(..) | ExprKind::Shared(_) => {
                expr.traits |= Traits::GUARDED;
            }
            _ => {}
        }
    }

    fn give_memory(&mut self, place: ExprId) {
        if let Some(variable) = self.root_variable(place) {
            self[variable].needs_memory = true;
        }
    }

    /// Whether SPIR-V can express the operation among a module's constants.
    fn specializes(&self, kind: ExprKind, ty: Type) -> bool {
        let is_float = |ty: Type| self.types.scalar(ty).is_none_or(Scalar::is_float);
        let is_ieee = |ty: Type| ty.shape().is_some_and(|it| it.scalar.is_float() && it.scalar.encoding().is_none());
        match kind {
            ExprKind::Zero | ExprKind::Part(..) | ExprKind::Swizzle(..) | ExprKind::Construct(_) => true,
            ExprKind::Instruction(op, _) => {
                matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV)
            }
            ExprKind::TypeId => true,
            _ if ty.shape().is_none_or(|shape| shape.is_matrix()) => false,
            ExprKind::Conditional(..) => true,
            ExprKind::Unary(_, operand) => !is_float(self[operand].ty),
            ExprKind::Binary(BinaryOp::Same | BinaryOp::Different, left, _) => {
                self[left].ty.as_scalar().is_some_and(|scalar| !scalar.is_float())
            }
            ExprKind::Binary(_, left, _) => !is_float(self[left].ty),
            ExprKind::Convert(operand) if is_float(ty) => is_ieee(ty) && is_ieee(self[operand].ty),
            ExprKind::Convert(operand) => !is_float(self[operand].ty),
            _ => false,
        }
    }

    pub fn error(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Error, Type::ERROR, span)
    }

    /// A constant, from all of its scalars in order.
    #[inline]
    pub fn constant(&mut self, ty: Type, scalars: &[u64], span: Span) -> ExprId {
        let value = Some(self.scalar_pool.len() as u32);
        self.scalar_pool.extend_from_slice(scalars);
        self.push(Expr { value, ..leaf(ExprKind::Constant, ty, span) })
    }

    pub fn uint(&mut self, value: u32, span: Span) -> ExprId {
        self.constant(Type::UINT, &[value.into()], span)
    }

    pub fn int(&mut self, value: i32, span: Span) -> ExprId {
        self.constant(Type::INT, &[(value as u32).into()], span)
    }

    pub fn literal(&mut self, word: u32, span: Span) -> ExprId {
        self.operand(ExprKind::Literal(word), span)
    }

    /// An operand of an instruction that is not a value.
    pub fn operand(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.add(kind, Type::VOID, span)
    }

    /// Another mention of a constant or specialized expression.
    pub fn mention(&mut self, expr: ExprId, span: Span) -> ExprId {
        self.push(Expr { span, ..self[expr] })
    }

    pub fn read(&mut self, id: VariableId, span: Span) -> ExprId {
        let variable = &self[id];
        let mut expr = Expr { precision: variable.precision, ..leaf(ExprKind::Variable(id), variable.ty, span) };
        if variable.role == Role::Specialization {
            expr.constness = Constness::Specialized;
            expr.value = variable.initializer.and_then(|default| self[default].value);
        } else {
            use StorageClass as Class;
            let is_own =
                matches!(variable.storage, Class::Function | Class::Private | Class::Input | Class::PushConstant);
            expr.constness = Constness::Runtime;
            expr.traits = Traits::NON_UNIFORM.when(variable.non_uniform)
                | Traits::GUARDED.when(!is_own || variable.access.has(Access::VOLATILE));
        }
        self.push(expr)
    }

    /// The scalars of a constant, or those that a specialized expression has by default.
    #[inline]
    pub fn scalars(&self, expr: ExprId) -> Option<&[u64]> {
        let start = self[expr].value? as usize;
        Some(&self.scalar_pool[start..start + self.types.summary(self[expr].ty).components? as usize])
    }

    /// The value of a constant integer, or the default of a specialized one.
    pub fn nominal_integer(&self, expr: ExprId) -> Option<i128> {
        let scalar = self[expr].ty.as_scalar().filter(|scalar| scalar.is_int())?;
        Some(integer_value(scalar, self.scalars(expr)?[0]))
    }

    /// The value of a constant integer.
    pub fn integer(&self, expr: ExprId) -> Option<i128> {
        self.nominal_integer(expr).filter(|_| self[expr].constness == Constness::Constant)
    }

    /// A part of a composite whose index is in range.
    pub fn part(&mut self, whole: ExprId, index: u32, span: Span) -> ExprId {
        let ty = self.types.part(self[whole].ty, index);
        let kind = match self[whole].kind {
            ExprKind::Swizzle(vector, swizzle) => ExprKind::Part(vector, swizzle.lanes()[index as usize].into()),
            // The parts of `gl_WorkGroupSize` and its like are constants in their own right.
            ExprKind::Construct(parts)
                if self[whole].constness == Constness::Specialized
                    && self.types.length(self[whole].ty) == Some(Extent::Fixed(self[parts].len() as u32))
                    && self[parts].iter().all(|part| self[*part].ty == ty) =>
            {
                return self.mention(self[parts][index as usize], span);
            }
            _ => ExprKind::Part(whole, index),
        };
        self.add(kind, ty, span)
    }

    /// An element of an array, vector or matrix. A constant index must be in range.
    pub fn index(&mut self, whole: ExprId, index: ExprId, span: Span) -> ExprId {
        let is_shaped_late = self.types.family(self[whole].ty).is_some() && self[whole].constness != Constness::Runtime;
        if let Some(known) = self.integer(index).and_then(|known| u32::try_from(known).ok())
            && (!is_shaped_late || matches!(self.types.length(self[whole].ty), Some(Extent::Fixed(_))))
        {
            return self.part(whole, known, span);
        }
        let ty = self.types.part(self[whole].ty, 0);
        let ExprKind::Swizzle(vector, swizzle) = self[whole].kind else {
            return self.add(ExprKind::Index(whole, index), ty, span);
        };
        let lanes: SmallVec<[u64; 4]> = swizzle.lanes().iter().map(|lane| u64::from(*lane)).collect();
        let lanes = self.constant(Type::vector(Scalar::U32, lanes.len() as u32), &lanes, span);
        let lane = self.add(ExprKind::Index(lanes, index), Type::UINT, span);
        self.add(ExprKind::Index(vector, lane), ty, span)
    }

    /// Components of a scalar or vector, all of which it has.
    pub fn swizzle(&mut self, whole: ExprId, swizzle: Swizzle, span: Span) -> ExprId {
        let Some(scalar) = self.types.scalar(self[whole].ty) else { return self.error(span) };
        let ty = Type::vector(scalar, swizzle.lanes().len() as u32);
        if self[whole].ty.is_scalar() {
            return self.splat(whole, ty);
        }
        match (self[whole].kind, swizzle.lanes()) {
            (_, [lane]) => self.part(whole, (*lane).into(), span),
            (ExprKind::Swizzle(vector, inner), lanes) => {
                let lanes = lanes.iter().map(|lane| inner.lanes()[usize::from(*lane)]);
                self.add(ExprKind::Swizzle(vector, Swizzle::new(lanes)), ty, span)
            }
            _ => self.add(ExprKind::Swizzle(whole, swizzle), ty, span),
        }
    }

    pub fn construct(&mut self, ty: Type, operands: &[ExprId], span: Span) -> ExprId {
        let operands = self.list(operands);
        self.add(ExprKind::Construct(operands), ty, span)
    }

    /// Widens a scalar to the vector type `ty`. Anything else is returned as it is.
    pub fn splat(&mut self, value: ExprId, ty: Type) -> ExprId {
        let Some(scalar) = self[value].ty.as_scalar().filter(|_| !ty.is_scalar()) else { return value };
        let ty = self.types.with_scalar(ty, scalar);
        self.construct(ty, &[value], self[value].span)
    }

    /// Converts each component of `value` to `scalar`.
    pub fn convert(&mut self, value: ExprId, scalar: Scalar) -> ExprId {
        let ty = self.types.with_scalar(self[value].ty, scalar);
        if ty == self[value].ty { value } else { self.add(ExprKind::Convert(value), ty, self[value].span) }
    }

    pub fn instruction(&mut self, op: Op, ty: Type, operands: &[ExprId], span: Span) -> ExprId {
        let operands = self.list(operands);
        self.add(ExprKind::Instruction(op, operands), ty, span)
    }

    pub fn standard(&mut self, instruction: GlslStd450, ty: Type, operands: &[ExprId], span: Span) -> ExprId {
        let operands = self.list(operands);
        self.add(ExprKind::Standard(instruction, operands), ty, span)
    }

    pub fn address(&mut self, place: ExprId) -> ExprId {
        self.operand(ExprKind::Address(place), self[place].span)
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        self.add(ExprKind::Assign(target, value), self[target].ty, span)
    }

    pub fn sequence(&mut self, first: ExprId, last: ExprId) -> ExprId {
        self.add(ExprKind::Sequence(first, last), self[last].ty, self[first].span.to(self[last].span))
    }

    /// Lets `value` appear more than once while it is evaluated once.
    pub fn share(&mut self, value: ExprId) -> ExprId {
        let Expr { ty, span, constness, .. } = self[value];
        if constness == Constness::Runtime { self.add(ExprKind::Shared(value), ty, span) } else { value }
    }

    /// Stands for the value of the place `like`, inside an update or an output argument.
    pub fn current(&mut self, like: ExprId) -> ExprId {
        let Expr { ty, span, precision, .. } = self[like];
        self.push(Expr { precision, constness: Constness::Runtime, ..leaf(ExprKind::Current, ty, span) })
    }

    /// The number that an integer or boolean stands for in a type, unless it is a run-time value.
    pub fn extent(&mut self, expr: ExprId) -> Option<Extent> {
        let nominal = self.scalars(expr).map(|scalars| scalars[0] as u32);
        match self[expr].constness {
            Constness::Constant => nominal.map(Extent::Fixed),
            Constness::Specialized => {
                Some(Extent::Specialized { value: self.canonical(expr), default: nominal.unwrap_or(1) })
            }
            Constness::Runtime => None,
        }
    }

    /// The first expression that was seen here with the structure of `expr`.
    pub fn canonical(&mut self, expr: ExprId) -> ExprId {
        if let Some(known) = self.canonical.get(&expr) {
            return *known;
        }
        let Expr { kind, ty, .. } = self[expr];
        let (tag, detail) = match kind {
            ExprKind::Constant => (0, 0),
            ExprKind::Variable(variable) => (1, variable.index() as u64),
            ExprKind::Part(_, index) => (2, index.into()),
            ExprKind::Swizzle(_, swizzle) => (3, swizzle.lanes().iter().fold(0, |all, it| all << 8 | u64::from(*it))),
            ExprKind::Unary(op, _) => (4, op as u64),
            ExprKind::Binary(op, ..) => (5, op as u64),
            ExprKind::Conditional(..) => (6, 0),
            ExprKind::Convert(_) => (7, 0),
            ExprKind::Construct(_) => (8, 0),
            ExprKind::Instruction(op, _) => (9, op.0.into()),
            ExprKind::TypeId => (10, 0),
            ExprKind::Literal(word) => (11, word.into()),
            ExprKind::LiteralString(text) => (12, text.index() as u64),
            _ => return expr,
        };
        let mut operands = SmallVec::<[ExprId; 4]>::new();
        self.for_operands(kind, |operand| operands.push(operand));
        let mut structure = vec![tag, detail, ty.number().into()];
        structure.extend(operands.into_iter().map(|operand| self.canonical(operand).index() as u64));
        structure.extend(self.scalars(expr).unwrap_or_default());
        let first = *self.by_structure.entry(structure).or_insert(expr);
        self.canonical.insert(expr, first);
        first
    }

    /// Whether a value of this type is passed and kept as a pointer to its variable.
    pub fn is_opaque(&self, ty: Type) -> bool {
        self.types.holds(ty, Contents::OPAQUE)
    }
}

fn leaf(kind: ExprKind, ty: Type, span: Span) -> Expr {
    use ExprKind::*;
    let never_constant = matches!(
        kind,
        Error
            | Unreadable
            | Current
            | Assign(..)
            | Update { .. }
            | Sequence(..)
            | Call(..)
            | Output { .. }
            | Address(_)
            | NonUniform(_)
    );
    let constness = if never_constant { Constness::Runtime } else { Constness::Constant };
    Expr { kind, ty, span, constness, precision: Precision::None, traits: Traits::NONE, depth: 0, value: None }
}
