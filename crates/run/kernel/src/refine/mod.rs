//! The optimizer, and the steps that need its output and what only a kernel knows.

mod bounds;
mod disguise;
mod zeroing;

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Module, Operand, Region, Value};
use scoria_opt::lowering::{Formula, Rewrite, rewrite};
use scoria_opt::{Recipe, Step};
use scoria_spirv::{BuiltIn, Decoration, GlslStd450, Op};

pub(crate) use self::disguise::disguise_idioms;

pub(crate) fn refine(module: &mut Module, workgroup: [u32; 3], is_fast_math: bool) {
    let optimize = |module: &mut Module| {
        scoria_opt::run(module, &[Step::Recipe(Recipe::Speed)], &scoria_opt::Options::default(), &mut |_, _, _| {});
    };
    optimize(module);
    while bounds::decide_comparisons(module, workgroup) {
        optimize(module);
    }
    let has_zeroed = zeroing::zero_shared_memory(module, workgroup);
    if (is_fast_math && fuse_roots(module)) || has_zeroed {
        optimize(module);
    }
}

/// Rust has no name for the reciprocal of a square root, which is one instruction on a GPU.
fn fuse_roots(module: &mut Module) -> bool {
    let mut has_changed = false;
    rewrite(module, &mut |builder, inst| {
        let (Op::FDiv, &[Operand::Value(dividend), Operand::Value(root)]) = (builder[inst].op, builder.operands(inst))
        else {
            return Rewrite::Keep;
        };
        let is_single = matches!(builder.lanes(builder[inst].ty), Some((Scalar::F32, _)));
        let is_root = is_single && builder.glsl_inst(root) == Some(GlslStd450::Sqrt);
        let Some(square) = builder.value_operands(root).next().filter(|_| is_root) else { return Rewrite::Keep };
        has_changed = true;
        let formula = Formula::new(builder);
        Rewrite::Replace((formula.term(dividend) * formula.term(square).call(GlslStd450::InverseSqrt, &[])).value())
    });
    has_changed
}

pub(crate) fn body(module: &Module) -> Region {
    module[module.entry_points[0].function].body.expect("a kernel has a body")
}

/// A number that says where an invocation is in its workgroup.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LocalId {
    Index,
    Axis(usize),
}

impl LocalId {
    fn of(module: &Module, value: Value) -> Option<Self> {
        let loads = |load: Value, built_in: BuiltIn| {
            let decor = Decor::with(Decoration::BuiltIn, built_in.0);
            module[load].op == Op::Load && module.arg(load, 0).is_some_and(|it| module.decorations(it).contains(&decor))
        };
        match (module[value].op, module.operands(value)) {
            (Op::CompositeExtract, &[Operand::Value(all), Operand::Literal(axis)]) => {
                loads(all, BuiltIn::LocalInvocationId).then_some(Self::Axis(axis as usize))
            }
            _ => loads(value, BuiltIn::LocalInvocationIndex).then_some(Self::Index),
        }
    }

    /// It takes every value below this.
    fn count(self, workgroup: [u32; 3]) -> u32 {
        match self {
            Self::Index => workgroup.iter().product(),
            Self::Axis(axis) => workgroup[axis],
        }
    }
}
