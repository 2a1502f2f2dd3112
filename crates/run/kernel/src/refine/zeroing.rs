//! Shared memory starts as zeros. That takes stores and a barrier, which an array is spared if the invocations fill it,
//! each its own element, before anything reads it.

use rustc_hash::FxHashSet;
use scoria_ir::{Builder, Item, Module, Operand, Region, Terminator, Type, Value};
use scoria_opt::lowering::{Chain, Formula, built_in_input, prepend_to_entry};
use scoria_spirv::{BuiltIn, Op, StorageClass};

use super::{LocalId, body};
use crate::lower::workgroup_barrier;

/// Trades the initializers of shared variables for code. Says whether any needed some.
pub(super) fn zero_shared_memory(module: &mut Module, workgroup: [u32; 3]) -> bool {
    let mut walk = Walk { module, workgroup, exposed: FxHashSet::default() };
    walk.region(body(module), Progress::default(), true);
    let exposed = walk.exposed;
    let mut shared: Vec<Value> = module.globals.iter().copied().filter(|&it| is_shared(module, it)).collect();
    for &variable in &shared {
        module.rewrite(variable, Op::Variable, &[Operand::Literal(StorageClass::Workgroup.0)]);
    }
    shared.retain(|variable| exposed.contains(variable));
    if !shared.is_empty() {
        prepend_to_entry(module, |builder| {
            shared.iter().for_each(|&variable| zero(builder, variable, workgroup.iter().product()));
            workgroup_barrier(builder);
        });
    }
    !shared.is_empty()
}

fn is_shared(module: &Module, pointer: Value) -> bool {
    module.pointer_class(module[pointer].ty) == Some(StorageClass::Workgroup)
}

/// The lengths of the arrays that a variable is, outermost first, and the type inside them.
fn shape(module: &Module, variable: Value) -> (Vec<u32>, Type) {
    let whole = module.pointee(module[variable].ty).unwrap_or(Type::VOID);
    let element = module.strip_arrays(whole);
    let arrays = std::iter::successors(Some(whole), |&ty| module.part_type(ty, 0)).take_while(|&ty| ty != element);
    (arrays.filter_map(|array| module.part_count(array)).collect(), element)
}

/// What has happened on every path to some point.
#[derive(Clone, Default)]
struct Progress {
    /// The arrays in which this invocation has set its own element.
    begun: Vec<Value>,
    /// Those in which every invocation has, or races with this one to.
    filled: Vec<Value>,
}

struct Walk<'m> {
    module: &'m Module,
    workgroup: [u32; 3],
    /// The variables whose zeros may be read.
    exposed: FxHashSet<Value>,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, mut progress: Progress, mut is_run_by_all: bool) {
        let module = self.module;
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.instruction(inst, &mut progress, is_run_by_all),
                Item::Node(node) => {
                    for inner in module[node].kind.regions() {
                        self.region(inner, progress.clone(), false);
                        module.walk_regions(inner, &mut |it| {
                            is_run_by_all &= !matches!(module[it].terminator, Terminator::Return(_));
                        });
                    }
                }
            }
        }
    }

    fn instruction(&mut self, inst: Value, progress: &mut Progress, is_run_by_all: bool) {
        let module = self.module;
        let accessed =
            module.value_operands(inst).next().filter(|&it| is_shared(module, it) && !is_shared(module, inst));
        match (module[inst].op, accessed.map(|pointer| Chain::of(module, pointer))) {
            (Op::ControlBarrier, _) => progress.filled.append(&mut progress.begun),
            (Op::Store, Some(chain)) if self.is_own_element(&chain) => {
                if is_run_by_all { &mut progress.filled } else { &mut progress.begun }.push(chain.root);
            }
            (Op::Store, _) | (_, None) => {}
            (_, Some(chain)) => self.exposed.extend((!progress.filled.contains(&chain.root)).then_some(chain.root)),
        }
    }

    /// Whether, over the workgroup, it leads to every element.
    fn is_own_element(&self, chain: &Chain) -> bool {
        let (sides, _) = shape(self.module, chain.root);
        let id = |(&index, &side): (&Value, &u32)| {
            LocalId::of(self.module, index).filter(|id| id.count(self.workgroup) == side)
        };
        let ids: Option<Vec<LocalId>> = chain.indices.iter().zip(&sides).map(id).collect();
        let are_independent = |ids: Vec<LocalId>| {
            let is_new = |(position, id): (usize, &LocalId)| *id != LocalId::Index && !ids[..position].contains(id);
            ids == [LocalId::Index] || ids.iter().enumerate().all(is_new)
        };
        !sides.is_empty() && chain.indices.len() == sides.len() && ids.is_some_and(are_independent)
    }
}

/// The invocations take turns with the innermost elements.
fn zero(builder: &mut Builder, variable: Value, invocations: u32) {
    let (sides, element) = shape(builder, variable);
    let (count, own) =
        (sides.iter().product::<u32>(), built_in_input(builder, BuiltIn::LocalInvocationIndex, Type::U32));
    let (own, zero) = (builder.load(own), builder.const_null(element));
    let round = |builder: &mut Builder, round: Value| {
        let formula = Formula::new(builder);
        let position = formula.term(round) * f64::from(invocations) + formula.term(own);
        let (is_inside, mut rest, mut indices) = (position.less(f64::from(count)).value(), position, Vec::new());
        for axis in 0..sides.len() {
            let stride = f64::from(sides[axis + 1..].iter().product::<u32>());
            let index = rest / stride;
            rest = rest - index * stride;
            indices.push(index.value());
        }
        let is_inside = if count.is_multiple_of(invocations) { builder.const_bool(true) } else { is_inside };
        builder.begin_if(is_inside);
        let pointer = if indices.is_empty() { variable } else { builder.access_chain(element, variable, &indices) };
        builder.store(pointer, zero);
        builder.end_node();
    };
    let [first, rounds] = [0, count.div_ceil(invocations)].map(|number| builder.const_u32(number));
    if count <= invocations { round(builder, first) } else { builder.count_to(rounds, round) }
}
