//! Constants, undefined values and specialization constants.
//!
//! A constant has one spelling, so that equal constants are the same value: a null scalar, vector or
//! matrix is spelled out, and only larger or opaque types keep `ConstantNull`.

use scoria_spirv::Op;

use crate::eval::Scalar;
use crate::{Flags, InstHash, Module, Operand, Operands, Type, TypeKind, Value};

impl Module {
    /// The one global value with this definition. It is written only if something uses it.
    pub fn intern_global(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let hash = InstHash::new(op, ty, operands);
        if let Some(known) = self.find_interned(hash, op, ty, operands) {
            return known;
        }
        let is_known = match op {
            Op::Constant | Op::ConstantNull => true,
            Op::ConstantComposite | Op::ConstantCompositeReplicateEXT => {
                operands.iter().all(|part| part.value().is_some_and(|part| self.is_constant(part)))
            }
            _ => false,
        };
        let value = self.new_inst(op, ty, operands);
        self[value].flags = if is_known { Flags::GLOBAL | Flags::CONSTANT } else { Flags::GLOBAL };
        self.constant_ids.insert_unique(hash.wide(), (hash, value), |&(hash, _)| hash.wide());
        value
    }

    #[inline]
    fn find_interned(&self, hash: InstHash, op: Op, ty: Type, operands: &[Operand]) -> Option<Value> {
        let same = |&(known_hash, known): &(InstHash, Value)| {
            known_hash == hash && self[known].op == op && self[known].ty == ty && self.operands(known) == operands
        };
        self.constant_ids.find(hash.wide(), same).map(|&(_, known)| known)
    }

    /// Whether `value` came from [`Module::intern_global`], and so must never be changed in place.
    pub fn is_interned(&self, value: Value) -> bool {
        let (op, ty, operands) = (self[value].op, self[value].ty, self.operands(value));
        self.is_global(value) && self.find_interned(InstHash::new(op, ty, operands), op, ty, operands) == Some(value)
    }

    /// The scalar constant with these bits. Bits beyond the type's width are dropped.
    pub fn const_scalar(&mut self, scalar: Scalar, bits: u64) -> Value {
        self.intern_global(Op::Constant, Type::scalar(scalar), &split(scalar.truncate(bits)))
    }

    pub fn const_bool(&mut self, value: bool) -> Value {
        self.const_scalar(Scalar::Bool, value.into())
    }

    pub fn const_u32(&mut self, value: u32) -> Value {
        self.const_scalar(Scalar::U32, value.into())
    }

    pub fn const_i32(&mut self, value: i32) -> Value {
        self.const_scalar(Scalar::I32, value as u64)
    }

    /// The constant of a float type that is nearest to `value`.
    pub fn const_float(&mut self, scalar: Scalar, value: f64) -> Value {
        self.const_scalar(scalar, scalar.encode(value))
    }

    /// A composite of global values: a `SpecConstantComposite` if any part depends on specialization.
    /// A cooperative matrix has one part, which fills it.
    pub fn const_composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        let is_fixed =
            |&part: &Value| self.is_constant(part) || matches!(self[part].op, Op::Undef | Op::ConstantComposite);
        let op = if parts.iter().all(is_fixed) { Op::ConstantComposite } else { Op::SpecConstantComposite };
        self.intern_global(op, ty, &parts.iter().map(|&part| part.into()).collect::<Operands>())
    }

    /// The scalar or vector of type `ty` with these components.
    pub fn const_lanes(&mut self, ty: Type, lanes: &[u64]) -> Option<Value> {
        let (scalar, count) = self.lanes(ty)?;
        if self.as_scalar(ty).is_some() {
            return Some(self.const_scalar(scalar, *lanes.first()?));
        }
        let parts: Operands = lanes.iter().map(|&bits| self.const_scalar(scalar, bits).into()).collect();
        (parts.len() == count as usize).then(|| self.intern_global(Op::ConstantComposite, ty, &parts))
    }

    /// The value of `ty` whose bits are all zero.
    pub fn const_null(&mut self, ty: Type) -> Value {
        match self[ty] {
            TypeKind::Scalar(scalar) => self.const_scalar(scalar, 0),
            TypeKind::Vector { element, count } | TypeKind::Matrix { column: element, count } if count <= 16 => {
                let part = self.const_null(element);
                self.intern_global(Op::ConstantComposite, ty, &Operands::from_elem(part.into(), count as usize))
            }
            _ => self.intern_global(Op::ConstantNull, ty, &[]),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern_global(Op::Undef, ty, &[])
    }

    /// A new scalar specialization constant with this default. The caller decorates it with its `SpecId`.
    pub fn new_spec_constant(&mut self, scalar: Scalar, default_bits: u64) -> Value {
        self.new_global(Op::SpecConstant, Type::scalar(scalar), &split(scalar.truncate(default_bits)))
    }

    /// `OpSpecConstantOp`: an operation on global values, done when the module is specialized.
    pub fn spec_op(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let mut all = Operands::from_slice(&[Operand::Literal(op.0.into())]);
        all.extend_from_slice(operands);
        self.intern_global(Op::SpecConstantOp, ty, &all)
    }

    /// Whether `value` is a constant that no specialization can change.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self[value].flags.has(Flags::CONSTANT)
    }

    #[inline]
    pub fn is_global(&self, value: Value) -> bool {
        self[value].flags.has(Flags::GLOBAL)
    }

    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        self[value].op == Op::Undef
    }

    /// The zero-extended bits of a scalar constant.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if self[value].op == Op::Constant { self.held_bits(value) } else { None }
    }

    /// The bits of a scalar constant, or the default of a scalar specialization constant.
    #[inline]
    pub fn held_bits(&self, value: Value) -> Option<u64> {
        match (self[value].op, self.operands(value)) {
            (Op::Constant | Op::SpecConstant, &[Operand::Literal(low), Operand::Literal(high)]) => {
                Some(u64::from(high) << 32 | u64::from(low))
            }
            _ => None,
        }
    }

    /// Gives a scalar specialization constant another default.
    pub fn set_default_bits(&mut self, value: Value, bits: u64) {
        if let (Op::SpecConstant, Some(scalar)) = (self[value].op, self.as_scalar(self[value].ty)) {
            self.rewrite(value, Op::SpecConstant, &split(scalar.truncate(bits)));
        }
    }

    /// Turns a specialization constant or an expression on some into `constant`, in place, since types
    /// may name it. It is then the one kind of constant that can have an equal twin.
    pub fn specialize(&mut self, value: Value, constant: Value) {
        if self.is_interned(value) && !self[value].flags.has(Flags::DECORATED) {
            self.globals.push(value);
        }
        self.rewrite(value, self[constant].op, &Operands::from_slice(self.operands(constant)));
        self[value].flags |= Flags::CONSTANT;
    }

    /// A constant index or length.
    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        self.as_bits(value)?.try_into().ok()
    }

    #[inline]
    pub fn as_bool(&self, value: Value) -> Option<bool> {
        Some(self.as_bits(value)? != 0)
    }

    /// The bits of one component of a constant vector. A scalar has the same in every lane.
    #[inline]
    pub fn lane_bits(&self, value: Value, lane: usize) -> Option<u64> {
        match self[value].op {
            Op::Constant => self.held_bits(value),
            Op::ConstantComposite => self.as_bits(self.arg(value, lane)?),
            Op::ConstantCompositeReplicateEXT => self.as_bits(self.arg(value, 0)?),
            _ => None,
        }
    }

    /// The bits of a constant scalar, or of a constant vector whose components are all equal.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        match (self[value].op, self.operands(value)) {
            (Op::ConstantComposite, [first, rest @ ..]) if rest.iter().all(|part| part == first) => {
                self.as_bits(first.value()?)
            }
            _ => self.as_bits(value),
        }
    }

    /// One part of a global composite: of a constant, an undefined value or a `SpecConstantComposite`.
    pub fn const_part(&mut self, value: Value, index: u32) -> Option<Value> {
        let ty = self[value].ty;
        let part_type = self.part_type(ty, index)?;
        if self.part_count(ty).is_some_and(|count| index >= count) {
            return None;
        }
        match self[value].op {
            Op::Undef => Some(self.undef(part_type)),
            Op::ConstantNull => Some(self.const_null(part_type)),
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => self.arg(value, 0),
            // A decorated one is `WorkgroupSize`, whose parts are as good as the whole.
            Op::ConstantComposite | Op::SpecConstantComposite => match self[ty] {
                TypeKind::Other { op: Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, .. } => {
                    self.arg(value, 0)
                }
                _ => self.arg(value, index as usize),
            },
            _ => None,
        }
    }
}

fn split(bits: u64) -> [Operand; 2] {
    [Operand::Literal(bits as u32), Operand::Literal((bits >> 32) as u32)]
}
