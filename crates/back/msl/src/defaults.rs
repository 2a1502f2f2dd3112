//! The values of specialization constants at their defaults, which fix layouts and the lengths of descriptor arrays.

use rustc_hash::FxHashMap;
use scoria_ir::{Decor, Id, Module, Operand, Operands, Value, Values};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, Op};

#[derive(Default)]
pub(crate) struct Defaults(FxHashMap<Value, Value>);

impl Defaults {
    pub(crate) fn new(module: &mut Module) -> Self {
        let mut defaults = Self::default();
        // Operands are older than their users.
        for value in (0..module.value_count()).map(Value::from_index) {
            if module.is_global(value)
                && let Some(constant) = defaults.evaluate(module, value)
            {
                defaults.0.insert(value, constant);
            }
        }
        defaults
    }

    fn evaluate(&self, module: &mut Module, value: Value) -> Option<Value> {
        let ty = module[value].ty;
        match (module[value].op, module.operands(value)) {
            (Op::SpecConstant, _) => Some(module.const_scalar(module.as_scalar(ty)?, module.held_bits(value)?)),
            (Op::SpecConstantComposite, _) => {
                let parts: Values = module.value_operands(value).map(|part| self.constant(part)).collect();
                Some(module.const_composite(ty, &parts))
            }
            (Op::SpecConstantOp, &[Operand::Literal(op), ref operands @ ..]) => {
                let fixed = |&operand: &Operand| operand.value().map_or(operand, |value| self.constant(value).into());
                let operands: Operands = operands.iter().map(fixed).collect();
                module.fold(Op(op as u16), ty, &operands)
            }
            _ => None,
        }
    }

    fn constant(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub(crate) fn number(&self, module: &Module, value: Value) -> Option<u64> {
        module.as_bits(self.constant(value))
    }

    pub(crate) fn workgroup_size(&self, module: &Module) -> Option<[u32; 3]> {
        let modes = &module.entry_points[0].modes;
        let mode = modes.iter().find(|mode| matches!(mode.kind, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
        let is_compute = module.entry_points[0].model == scoria_spirv::ExecutionModel::GLCompute;
        let built_in = Decor::with(Decoration::BuiltIn, BuiltIn::WorkgroupSize.0);
        let is_size =
            |&global: &Value| module[global].op != Op::Variable && module.decorations(global).contains(&built_in);
        // The constant overrides the mode.
        let constant = module.globals.iter().copied().find(is_size).filter(|_| is_compute);
        let sides = constant.map(|size| module.operands(self.constant(size))).or(mode.map(|mode| &mode.operands[..]))?;
        let side = |axis: usize| {
            let operand = sides.get(axis)?;
            operand.literal().or_else(|| self.number(module, operand.value()?)?.try_into().ok())
        };
        Some([side(0)?, side(1)?, side(2)?])
    }
}
