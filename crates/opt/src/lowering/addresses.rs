//! A pointer into a physical buffer that is used as a value. Languages without `&` get it by arithmetic on the address.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, TypeKind, Value, Values};
use scoria_spirv::{AddressingModel, Class, Op, StorageClass};

use super::raw_buffers::Located;
use super::{Chain, Formula, Rewrite, rewrite};
use crate::support::edit_regions;

/// Afterwards an access chain on a physical pointer is only loaded, stored, used atomically or extended.
pub fn compute_addresses(module: &mut Module) {
    if module.addressing_model != AddressingModel::PhysicalStorageBuffer64 {
        return;
    }
    let mut is_value = scoria_ir::Table::<Value, bool>::default();
    for body in
        module.reachable_functions().into_iter().filter_map(|function| module[function].body).collect::<Vec<_>>()
    {
        module.walk_insts(body, &mut |inst| {
            let skipped = usize::from(takes_place(module[inst].op));
            module.value_operands(inst).skip(skipped).for_each(|operand| *is_value.entry(operand) = true);
        });
        edit_regions(module, body, &mut |module, region| {
            module[region].terminator.for_each_value(|value| *is_value.entry(value) = true);
            for &item in &module[region].items {
                if let scoria_ir::Item::Node(node) = item {
                    module[node].kind.for_each_value(|value| *is_value.entry(value) = true);
                }
            }
        });
    }
    rewrite(module, &mut |builder, inst| {
        let is_physical = builder.pointer_class(builder[inst].ty) == Some(StorageClass::PhysicalStorageBuffer);
        match builder[inst].op {
            Op::PtrAccessChain if is_physical => Rewrite::Replace(address_of(builder, inst)),
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject if is_physical && is_value.lookup(inst) => {
                Rewrite::Replace(address_of(builder, inst))
            }
            _ => Rewrite::Keep,
        }
    });
}

/// Whether an instruction's first operand names a place, rather than giving an address.
fn takes_place(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength)
        || op == Op::CooperativeMatrixLoadKHR
        || op == Op::CooperativeMatrixStoreKHR
        || op.info().is_some_and(|info| info.class == Class::Atomic)
}

fn address_of(builder: &mut Builder, inst: Value) -> Value {
    let (ty, operands) = (builder[inst].ty, builder.value_operands(inst).collect::<Values>());
    let (element, own_indices) = match builder[inst].op {
        Op::PtrAccessChain => (operands.get(1).copied(), operands.get(2..).unwrap_or_default()),
        _ => (None, &operands[1..]),
    };
    let (base, stride) = (Chain::of(builder, operands[0]), builder[builder[operands[0]].ty]);
    let whole = Located::whole(base.whole_type(builder));
    let located = base.indices.iter().chain(own_indices).fold(whole, |located, &index| located.at(builder, index));
    let offset = located.offset(builder);
    let formula = Formula::new(builder);
    let mut address = formula.term(base.root).apply(Op::ConvertPtrToU, Type::scalar(Scalar::U64), &[]);
    if let (Some(element), TypeKind::Pointer { stride: Some(stride), .. }) = (element, stride) {
        let element = formula.term(element);
        let signed = Scalar::int(element.lanes().0.width(), true).unwrap_or(Scalar::I32);
        address = address + element.bits_as(signed).to(Scalar::I64).bits_as(Scalar::U64) * f64::from(stride);
    }
    if located.fixed != 0 || located.varying.is_some() {
        address = address + formula.term(offset).to(Scalar::U64);
    }
    address.apply(Op::ConvertUToPtr, ty, &[]).value()
}
