//! Adjusts the position that a shader outputs to another API's clip space.

use scoria_ir::{Builder, Decor, Module, Terminator, Type, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::{Formula, Rewrite, rewrite};

/// The range of depth in clip space, as multiples of `w`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthRange {
    /// Vulkan's, Direct3D's and Metal's.
    ZeroToOne,
    /// OpenGL's.
    MinusOneToOne,
}

/// Negates Y if `flip_y`, and converts depth to `depth` from the other range, wherever a vertex is complete.
pub fn fix_position(module: &mut Module, flip_y: bool, depth: Option<DepthRange>) {
    let Some(position) = find_position(module).filter(|_| flip_y || depth.is_some()) else { return };
    let (stage, function) = (module.entry_points[0].model, module.entry_points[0].function);
    if stage == ExecutionModel::Geometry {
        rewrite(module, &mut |builder, inst| {
            if matches!(builder[inst].op, Op::EmitVertex | Op::EmitStreamVertex) {
                adjust(builder, position, flip_y, depth);
            }
            Rewrite::Keep
        });
    } else if matches!(stage, ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation) {
        let (mut exits, Some(body)) = (Vec::new(), module[function].body) else { return };
        module.walk_regions(body, &mut |region| {
            exits.extend(matches!(module[region].terminator, Terminator::Return(_)).then_some(region));
        });
        Builder::edit(module, |builder| {
            for exit in exits {
                builder.begin_region(function, exit);
                adjust(builder, position, flip_y, depth);
            }
        });
    }
}

/// The output variable, and the member of it if it is a block.
type Position = (Value, Option<u32>);

fn find_position(module: &Module) -> Option<Position> {
    let decor = Decor::with(Decoration::BuiltIn, BuiltIn::Position.0);
    let is_output = |&variable: &Value| module.pointer_class(module[variable].ty) == Some(StorageClass::Output);
    module.entry_points[0].interface.iter().copied().filter(is_output).find_map(|variable| {
        if module.decorations(variable).contains(&decor) {
            return Some((variable, None));
        }
        let block = module.struct_data(module.pointee(module[variable].ty)?)?;
        let member = block.members.iter().position(|member| member.decorations.contains(&decor))?;
        Some((variable, Some(member as u32)))
    })
}

fn adjust(builder: &mut Builder, (variable, member): Position, flip_y: bool, depth: Option<DepthRange>) {
    let lane = |builder: &mut Builder, index: u32| {
        let path: Vec<Value> = member.into_iter().chain([index]).map(|index| builder.const_u32(index)).collect();
        builder.access_chain(Type::F32, variable, &path)
    };
    if let Some(range) = depth {
        let pointers = [2, 3].map(|index| lane(builder, index));
        let values = pointers.map(|pointer| builder.load(pointer));
        let formula = Formula::new(builder);
        let [z, w] = values.map(|value| formula.term(value));
        let converted = if range == DepthRange::MinusOneToOne { z * 2 - w } else { (z + w) * 0.5 }.value();
        builder.store(pointers[0], converted);
    }
    if flip_y {
        let pointer = lane(builder, 1);
        let y = builder.load(pointer);
        let negated = builder.op(Op::FNegate, Type::F32, &[y]);
        builder.store(pointer, negated);
    }
}
