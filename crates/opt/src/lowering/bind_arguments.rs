//! Takes resources out of parameters. A function is copied once for each set of resources that it is passed, and the
//! copy names them directly; indices that are known only at run time become its parameters.
//!
//! Afterwards a handle or a pointer leads back to its variable within one function, and that variable decides how it
//! is spelled. A local that is passed twice becomes one parameter, so copying arguments in and out changes nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Builder, Function, Module, Operand, Operands, Type, Value};
use scoria_spirv::Op;

use crate::support::{Cloner, Derivation};

/// The most copies that are made. Calls then keep their arguments, and a printer refuses those that it cannot pass.
const MOST_COPIES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Argument {
    Passed,
    Bound(Derivation),
    /// The same variable as the argument at this position.
    Repeated(usize),
}

/// Binds the arguments whose types `must_bind` names, wherever they come straight from global variables.
pub fn bind_arguments(module: &mut Module, must_bind: &dyn Fn(&Module, Type) -> bool) {
    if module.function_count() < 2 {
        return;
    }
    let mut copies: FxHashMap<(Function, Vec<Argument>), Function> = FxHashMap::default();
    let mut cloner = Cloner::new(module);
    // Callers go first, so that what they were passed is bound by the time that they pass it on.
    let mut waiting: Vec<Function> = module.root_functions().collect();
    let mut seen: FxHashSet<Function> = waiting.iter().copied().collect();
    while let Some(caller) = waiting.pop() {
        for (call, mut callee) in calls_in(module, caller) {
            let (arguments, passed) = classify(module, call, must_bind);
            let is_changed = arguments.iter().any(|argument| *argument != Argument::Passed);
            if is_changed && module[callee].body.is_some() && copies.len() < MOST_COPIES {
                callee = *copies.entry((callee, arguments)).or_insert_with_key(|(original, arguments)| {
                    Builder::edit(module, |builder| copy(builder, &mut cloner, *original, arguments))
                });
                let operands: Operands = [Operand::Function(callee)].into_iter().chain(passed).collect();
                module.rewrite(call, Op::FunctionCall, &operands);
            }
            waiting.extend(seen.insert(callee).then_some(callee));
        }
    }
}

fn calls_in(module: &Module, function: Function) -> Vec<(Value, Function)> {
    let mut calls = Vec::new();
    if let Some(body) = module[function].body {
        module.walk_insts(body, &mut |inst| {
            if let (Op::FunctionCall, [Operand::Function(callee), ..]) = (module[inst].op, module.operands(inst)) {
                calls.push((inst, *callee));
            }
        });
    }
    calls
}

/// What becomes of each argument, and what is then passed.
fn classify(module: &Module, call: Value, must_bind: &dyn Fn(&Module, Type) -> bool) -> (Vec<Argument>, Operands) {
    let (mut arguments, mut passed) = (Vec::new(), Operands::new());
    for value in module.value_operands(call) {
        let ty = module[value].ty;
        let earlier = || module.value_operands(call).take(arguments.len()).position(|other| other == value);
        if let Some((derivation, indices)) = must_bind(module, ty).then(|| Derivation::of(module, value)).flatten() {
            arguments.push(Argument::Bound(derivation));
            passed.extend(indices.into_iter().map(Operand::Value));
        } else if let Some(position) = (!module.is_data(ty)).then(earlier).flatten() {
            arguments.push(Argument::Repeated(position));
        } else {
            arguments.push(Argument::Passed);
            passed.push(value.into());
        }
    }
    (arguments, passed)
}

fn copy(builder: &mut Builder, cloner: &mut Cloner, original: Function, arguments: &[Argument]) -> Function {
    let data = builder[original].clone();
    let function = builder.new_function(data.name, data.return_type, &[]);
    (builder[function].decorations, builder[function].location) = (data.decorations, data.location);
    builder.begin_function(function);
    for (&param, argument) in data.params.iter().zip(arguments) {
        match argument {
            Argument::Passed => {
                let param = cloner.inst(builder, param);
                builder[function].params.push(param);
            }
            Argument::Repeated(position) => cloner.bind(param, cloner.get(data.params[*position])),
            Argument::Bound(derivation) => {
                let new_param = |ty: Type| builder.new_inst(Op::FunctionParameter, ty, &[]);
                let indices: Vec<Value> = derivation.index_types().map(new_param).collect();
                builder[function].params.extend(&indices);
                cloner.bind(param, derivation.build(builder, &indices));
            }
        }
    }
    builder[function].locals = cloner.params(builder, &data.locals).into_vec();
    if let (Some(from), Some(to)) = (data.body, builder[function].body) {
        let (items, mut copied) = (builder[from].items.clone(), std::mem::take(&mut builder[to].items));
        cloner.items(builder, &items, &mut copied);
        builder[to].items = copied;
        builder[to].terminator = cloner.terminator(builder, from);
    }
    function
}
