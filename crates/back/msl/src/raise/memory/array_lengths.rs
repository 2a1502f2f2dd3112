//! Works out the length of an unsized array from its buffer's size, which the host puts in a table.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, origin};
use scoria_spirv::Op;
use scoria_text::Result;

use crate::bind::{Count, Size};
use crate::context::Context;
use crate::layout::stride_of;
use crate::raise::support::{convert, is_chain, lanes_of, load_at, lower, pointee};
use crate::unsupported;

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    assign_slots(context);
    lower(
        module,
        |module, inst| module[inst].op == Op::ArrayLength,
        |builder, inst| {
            let unknown = || unsupported("the length of an array in a buffer that has no index of its own");
            let block = builder.arg(inst, 0).ok_or_else(unknown)?;
            let resource = context.resources.iter().find(|resource| resource.variable == origin(builder, block));
            let Size { table, slot } = resource.and_then(|resource| resource.size).ok_or_else(unknown)?;
            let members = context.layout.members(pointee(builder, block));
            let array = builder.part_type(pointee(builder, block), members.len().saturating_sub(1) as u32);
            let (last, array) = members.last().zip(array).ok_or_else(unknown)?;
            let (stride, result) = (stride_of(builder, array), lanes_of(builder, builder[inst].ty)?.0);

            let mut slot = builder.const_u32(slot);
            if let Some(element) = element_index(builder, block) {
                let operands = [slot, convert(builder, element, Scalar::U32)];
                slot = builder
                    .fold_op(Op::IAdd, Type::U32, &operands)
                    .unwrap_or_else(|| builder.op(Op::IAdd, Type::U32, &operands));
            }
            let size = load_at(builder, table, &[slot]);
            let formula = Formula::new(builder);
            let size = formula.term(size);
            let array_size = if last.offset == 0 { size } else { size - size.with_bits(last.offset) };
            Ok(Rewrite::Replace((array_size / size.with_bits(stride)).to(result).value()))
        },
    )
}

/// A buffer's slot is its index. One in an argument buffer that has no table of its own comes after all those.
fn assign_slots(context: &mut Context<'_>) {
    let mut next = context.slots.next_buffer;
    for (argument_buffer, slot) in context.slots.all() {
        for &user in &slot.users {
            let size = &mut context.resources[user].size;
            // No one knows how many slots it would take.
            size.take_if(|_| slot.count == Count::Unsized);
            let Some(size) = size else { continue };
            size.slot = slot.index;
            if argument_buffer.is_some() && !context.options.sizes_in_argument_buffers {
                size.slot = next;
                next = next.saturating_add(slot.count.indices());
            }
        }
    }
}

/// Which buffer of an array `block` points to.
fn element_index(module: &Module, block: Value) -> Option<Value> {
    let own = module.arg(block, 1).filter(|_| is_chain(module, block));
    own.or_else(|| element_index(module, module.arg(block, 0).filter(|_| module[block].op != Op::Variable)?))
}
