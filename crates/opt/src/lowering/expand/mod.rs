//! Spells the operations that a target lacks with ones that every target has. Signs must have been matched.
//!
//! A short formula goes in the instruction's place. A longer one becomes a function, once for each signature.

mod atomic;
mod composite;
mod float;
mod integer;

use rustc_hash::FxHashMap;
use scoria_ir::{Builder, Function, Module, Operand, Type, Value, Values};
use scoria_spirv::{GlslStd450, Op};

use super::{Formula, Rewrite, Term, rewrite};

/// Gives a result of the type from the operands.
type Rule = for<'f, 'b> fn(&'f Formula<'b>, Type, &[Term<'f, 'b>]) -> Term<'f, 'b>;

/// A rule, with the name of its function if it is to have one.
type Expansion = (Option<&'static str>, Rule);

/// Expands each instruction that the target `lacks`, if there is a formula for it. The printer refuses the others.
pub fn expand(module: &mut Module, lacks: &dyn Fn(&Module, Value) -> bool) {
    let mut functions = Functions::default();
    rewrite(module, &mut |builder, inst| {
        if !lacks(builder, inst) {
            return Rewrite::Keep;
        }
        let (op, ty, args) = (builder[inst].op, builder[inst].ty, builder.value_operands(inst).collect::<Values>());
        let expansion = match builder.glsl_inst(inst) {
            Some(function @ (GlslStd450::Modf | GlslStd450::Frexp)) => {
                return Rewrite::Replace(store_second_result(builder, &mut functions, function, &args, lacks));
            }
            Some(function) => float::extended(function),
            None if op == Op::Select && builder.part_count(builder[args[0]].ty).is_some() => {
                Some(composite::SELECT_LANES)
            }
            None => integer::core(op).or_else(|| float::core(op)),
        };
        match expansion {
            Some(expansion) => Rewrite::Replace(functions.apply(builder, expansion, ty, &args)),
            None => composite::expand(builder, &mut functions, inst).unwrap_or_else(|| atomic::expand(builder, inst)),
        }
    });
}

/// The functions that have been made, by name, result and parameters.
#[derive(Default)]
struct Functions(FxHashMap<(&'static str, Type, Vec<Type>), Function>);

impl Functions {
    fn apply(&mut self, builder: &mut Builder, (name, rule): Expansion, ty: Type, args: &[Value]) -> Value {
        let evaluate = |builder: &mut Builder, args: &[Value]| {
            let formula = Formula::new(builder);
            let terms: Vec<Term<'_, '_>> = args.iter().map(|&arg| formula.term(arg)).collect();
            rule(&formula, ty, &terms).value()
        };
        // A specialization constant can make no call.
        match name.filter(|_| builder.function().is_some()) {
            Some(name) => self.call(builder, name, ty, args, &|builder, _, params| evaluate(builder, params)),
            None => evaluate(builder, args),
        }
    }

    /// Calls a function. If it is new, `body` gives its result from its parameters.
    fn call(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        ty: Type,
        args: &[Value],
        body: &dyn Fn(&mut Builder, &mut Self, &[Value]) -> Value,
    ) -> Value {
        let key = (name, ty, args.iter().map(|&arg| builder[arg].ty).collect::<Vec<Type>>());
        if let Some(&function) = self.0.get(&key) {
            return builder.call(function, args);
        }
        let name = builder.intern_name(name);
        let function = builder.new_function(Some(name), ty, &key.2);
        let params = builder[function].params.clone();
        for (&param, name) in params.iter().zip(["a", "b", "c", "d"]) {
            let name = builder.intern_name(name);
            builder.set_name(param, name);
        }
        let caller = std::mem::take(&mut builder.cursor);
        builder.begin_function(function);
        let result = body(builder, self, &params);
        builder.return_(Some(result));
        builder.cursor = caller;
        self.0.insert(key, function);
        builder.call(function, args)
    }
}

/// `Modf` or `Frexp`, which write through a pointer, from its twin that gives a struct.
fn store_second_result(
    builder: &mut Builder,
    functions: &mut Functions,
    function: GlslStd450,
    args: &[Value],
    lacks: &dyn Fn(&Module, Value) -> bool,
) -> Value {
    let twin = if function == GlslStd450::Modf { GlslStd450::ModfStruct } else { GlslStd450::FrexpStruct };
    let (first, second) = (builder[args[0]].ty, builder.pointee(builder[args[1]].ty).unwrap_or(Type::VOID));
    let pair = composite::pair_type(builder, first, second);
    let operands = [scoria_ir::ExtSet::GLSL.into(), Operand::Literal(twin.0), args[0].into()];
    let probe = builder.new_inst(Op::ExtInst, pair, &operands);
    let both = match float::extended(twin).filter(|_| lacks(builder, probe)) {
        Some(expansion) => functions.apply(builder, expansion, pair, &args[..1]),
        None => builder.inst(Op::ExtInst, pair, &operands),
    };
    let second = builder.extract(both, 1);
    builder.store(args[1], second);
    builder.extract(both, 0)
}
