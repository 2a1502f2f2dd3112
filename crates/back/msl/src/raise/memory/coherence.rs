//! Moves coherence and volatility to where Metal has them. For a bound buffer or image that is its variable, and for
//! memory behind a reference it is each access, which is marked `Volatile`.

use scoria_ir::{Module, Operand, Value};
use scoria_opt::lowering::{Rewrite, origin};
use scoria_spirv::{Decoration, ImageOperands, MemoryAccess, Op, StorageClass};
use scoria_text::Result;

use crate::context::Context;
use crate::raise::support::{arguments, class, lower, pointee};

pub(in crate::raise) fn run(module: &mut Module, _: &mut Context<'_>) -> Result<()> {
    lower(
        module,
        |module, inst| demand(module, inst).is_some(),
        |builder, inst| {
            let (args, demand) = (arguments(builder, inst), demand(builder, inst).unwrap_or(Decoration::Coherent));
            let root = origin(builder, args[0]);
            let is_bound = builder[root].op == Op::Variable;
            if is_bound {
                builder.decorate(root, demand);
            }
            if let op @ (Op::Load | Op::Store) = builder[inst].op {
                let mut operands: Vec<Operand> =
                    args.iter().take(if op == Op::Load { 1 } else { 2 }).map(|&it| it.into()).collect();
                operands.extend(
                    (!is_bound || demand == Decoration::Volatile).then_some(Operand::Literal(MemoryAccess::Volatile.0)),
                );
                builder.rewrite(inst, op, &operands);
            }
            Ok(Rewrite::Keep)
        },
    )
}

/// What an access to device memory asks for, beyond what its variable says.
fn demand(module: &Module, inst: Value) -> Option<Decoration> {
    let (is_volatile, is_coherent) = match module[inst].op {
        Op::Load | Op::Store => {
            let (pointer, access) = (module.arg(inst, 0)?, module.memory_access(inst));
            let is_marked = match class(module, pointer)? {
                StorageClass::StorageBuffer | StorageClass::Uniform => false,
                StorageClass::PhysicalStorageBuffer => has_shared_member(module, origin(module, pointer)),
                _ => return None,
            };
            let is_published = access.contains(MemoryAccess::MakePointerAvailable)
                || access.contains(MemoryAccess::MakePointerVisible);
            (access.contains(MemoryAccess::Volatile), is_marked || is_published)
        }
        Op::ImageRead | Op::ImageWrite => {
            let mask = ImageOperands(module.operands(inst).iter().find_map(|operand| operand.literal())?);
            let is_published =
                mask.contains(ImageOperands::MakeTexelAvailable) || mask.contains(ImageOperands::MakeTexelVisible);
            (mask.contains(ImageOperands::VolatileTexel), is_published)
        }
        _ => return None,
    };
    is_volatile.then_some(Decoration::Volatile).or(is_coherent.then_some(Decoration::Coherent))
}

fn has_shared_member(module: &Module, reference: Value) -> bool {
    let members = module.struct_data(pointee(module, reference)).into_iter().flat_map(|data| &data.members);
    members
        .flat_map(|member| &member.decorations)
        .any(|it| matches!(it.kind, Decoration::Coherent | Decoration::Volatile))
}
