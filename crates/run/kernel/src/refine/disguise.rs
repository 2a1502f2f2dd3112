//! Hides two idioms from Vulkan drivers, by mixing a zero that they cannot know into one operand.
//!
//! NVIDIA's 580 finds a swap of two bytes, and a saturating sum or difference of 64 bits, however they are written, and
//! then leaves garbage in all or half of the result.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Region, Terminator, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, built_in_input, prepend_to_entry, rewrite};
use scoria_spirv::{BuiltIn, GlslStd450, Op};

use super::body;

pub(crate) fn disguise_idioms(module: &mut Module) {
    let (mut is_needed, mut exits) = (false, Vec::<(Region, usize)>::new());
    module.walk_insts(body(module), &mut |inst| is_needed |= telling_operands(module, inst).next().is_some());
    module.walk_regions(body(module), &mut |region| {
        if let Terminator::Break(_, results) = &module[region].terminator {
            exits.extend((0..results.len()).filter(|&at| is_limit(module, results[at])).map(|at| (region, at)));
        }
    });
    if !is_needed && exits.is_empty() {
        return;
    }
    let mut zero = module.const_u32(0);
    prepend_to_entry(module, |builder| zero = unknown_zero(builder));
    rewrite(module, &mut |builder, inst| {
        for (position, operand) in telling_operands(builder, inst).collect::<Vec<_>>() {
            builder.operands_mut(inst)[position] = mixed(builder, operand, zero).into();
        }
        Rewrite::Keep
    });
    Builder::edit(module, |builder| {
        for (region, position) in exits {
            builder.begin_region(builder.entry_points[0].function, region);
            let mut terminator = builder[region].terminator.clone();
            if let Terminator::Break(_, results) = &mut terminator {
                results[position] = mixed(builder, results[position], zero);
            }
            builder[region].terminator = terminator;
        }
    });
}

fn integer_width(module: &Module, value: Value) -> Option<u32> {
    module.as_scalar(module[value].ty).filter(|scalar| scalar.is_int()).map(Scalar::width)
}

/// Whether it is a constant at which 64 bits saturate.
fn is_limit(module: &Module, value: Value) -> bool {
    let limits = [0, u64::MAX, u64::MAX >> 1, 1 << 63];
    integer_width(module, value) == Some(64) && module.as_bits(value).is_some_and(|bits| limits.contains(&bits))
}

/// The operands by which a driver could know an idiom, with their positions.
fn telling_operands(module: &Module, inst: Value) -> impl Iterator<Item = (usize, Value)> {
    let is_telling = move |&(position, operand): &(usize, Value)| match (module[inst].op, integer_width(module, inst)) {
        (Op::ShiftLeftLogical, _) => position == 1 && module.as_bits(operand) == Some(8),
        (Op::IMul, Some(16)) => module.as_bits(operand) == Some(256),
        (Op::Select, _) => is_limit(module, operand),
        (Op::ISub, Some(64)) => position == 1,
        (Op::IAdd, Some(64)) => module[operand].op == Op::Select || module.glsl_inst(operand) == Some(GlslStd450::UMin),
        _ => false,
    };
    module.value_operands(inst).enumerate().filter(is_telling)
}

/// A workgroup's position is less than their count, which no compiler assumes.
fn unknown_zero(builder: &mut Builder) -> Value {
    let ids = [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups].map(|built_in| {
        let ty = builder.lanes_type(Scalar::U32, 3);
        let variable = built_in_input(builder, built_in, ty);
        builder.load(variable)
    });
    let formula = Formula::new(builder);
    let [position, count] = ids.map(|id| formula.term(id).part(0));
    (position.call(GlslStd450::UMax, &[count]) ^ count).value()
}

fn mixed(builder: &mut Builder, integer: Value, zero: Value) -> Value {
    let formula = Formula::new(builder);
    let (integer, zero) = (formula.term(integer), formula.term(zero));
    let zero = match integer.lanes().0 {
        wide if wide.width() == 64 => zero.followed_by(&[zero]).apply(Op::Bitcast, Type::scalar(wide), &[]),
        narrow => crate::lower::cast(zero, narrow),
    };
    (integer ^ zero).value()
}
