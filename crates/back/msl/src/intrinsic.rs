//! Metal's own functions, words and types, as IR that carries their spelling.

use scoria_ir::{Builder, Effect, Module, Operand, Operands, Type, TypeKind, Value};
use scoria_spirv::Op;

pub(crate) trait Intrinsics {
    /// Calls a function. A name that starts with a dot is a method of the first argument, or of what that points to.
    fn intrinsic(&mut self, name: &str, effect: Effect, ty: Type, args: &[Value]) -> Value;

    /// An argument such as `level(lod)`, which is written where it is used.
    fn option(&mut self, name: &str, args: &[Value]) -> Value;

    /// An enumerant or a string literal.
    fn word(&mut self, text: &str) -> Value;

    /// `T(value)`, which also converts to and from Booleans and enumerations.
    fn cast(&mut self, ty: Type, value: Value) -> Value;
}

impl Intrinsics for Builder {
    fn intrinsic(&mut self, name: &str, effect: Effect, ty: Type, args: &[Value]) -> Value {
        let operands = call_operands(self, name, effect, args);
        self.inst(Op::ExtInst, ty, &operands)
    }

    fn option(&mut self, name: &str, args: &[Value]) -> Value {
        let ty = spelled_type(self, name);
        self.intrinsic(name, Effect::Pure, ty, args)
    }

    fn word(&mut self, text: &str) -> Value {
        let (ty, text) = (spelled_type(self, "auto"), self.intern_name(text));
        self.intern_global(Op::String, ty, &[text.into()])
    }

    fn cast(&mut self, ty: Type, value: Value) -> Value {
        if self.type_of(value) == ty { value } else { self.op(Op::CompositeConstruct, ty, &[value]) }
    }
}

/// Those of the `OpExtInst` that [`Intrinsics::intrinsic`] adds.
pub(crate) fn call_operands(module: &mut Module, name: &str, effect: Effect, args: &[Value]) -> Operands {
    let (set, name) = (module.ext_set(Effect::TARGET_SET), module.intern_name(name));
    let mut operands = Operands::from_slice(&[set.into(), Operand::Literal(effect as u32), name.into()]);
    operands.extend(args.iter().map(|&arg| Operand::Value(arg)));
    operands
}

pub(crate) fn spelled_type(module: &mut Module, spelling: &str) -> Type {
    let spelling = module.intern_name(spelling);
    module.other_type(Op::TypeOpaque, &[spelling.into()])
}

/// The text of a type from [`spelled_type`].
pub(crate) fn type_spelling(module: &Module, ty: Type) -> Option<&str> {
    let TypeKind::Other { op: Op::TypeOpaque, operands } = module[ty] else { return None };
    spelling(module, &module[operands])
}

/// The text among the operands of an intrinsic or a word.
pub(crate) fn spelling<'m>(module: &'m Module, operands: &[Operand]) -> Option<&'m str> {
    operands.iter().find_map(|operand| if let Operand::String(text) = *operand { Some(&module[text]) } else { None })
}
