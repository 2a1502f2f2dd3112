//! Negating the Y of the output position, for shaders written for a clip space whose Y points up.
//!
//! The position is negated where it leaves the shader, not where it is stored, so code that reads it back or writes
//! one component of it still works.

use scoria_ir::{Decor, Item, Module, Operand, Region, Terminator, Type, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

/// Negates the Y of each position that a vertex, tessellation evaluation or geometry shader outputs.
pub fn invert_y(module: &mut Module) {
    for index in 0..module.entry_points.len() {
        let entry = &module.entry_points[index];
        let (model, function) = (entry.model, entry.function);
        let Some(position) = entry.interface.iter().find_map(|&variable| Position::in_variable(module, variable))
        else {
            continue;
        };
        match model {
            ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation => {
                for region in regions(module, module[function].body) {
                    if matches!(module[region].terminator, Terminator::Return(_)) {
                        let negation = position.negation(module);
                        module[region].items.extend(negation);
                    }
                }
            }
            ExecutionModel::Geometry => {
                let bodies = module.reachable_functions().into_iter().filter_map(|function| module[function].body);
                for region in regions(module, bodies) {
                    negate_around_emits(module, region, position);
                }
            }
            _ => {}
        }
    }
}

fn regions(module: &Module, bodies: impl IntoIterator<Item = Region>) -> Vec<Region> {
    let mut all = Vec::new();
    bodies.into_iter().for_each(|body| module.walk_regions(body, &mut |region| all.push(region)));
    all
}

/// Outputs are undefined after an emit, but shaders that emit one position twice work on most devices.
fn negate_around_emits(module: &mut Module, region: Region, position: Position) {
    let mut items = Vec::new();
    for item in std::mem::take(&mut module[region].items) {
        if matches!(item, Item::Inst(inst) if matches!(module[inst].op, Op::EmitVertex | Op::EmitStreamVertex)) {
            items.extend(position.negation(module));
            items.push(item);
            items.extend(position.negation(module));
        } else {
            items.push(item);
        }
    }
    module[region].items = items;
}

#[derive(Clone, Copy)]
struct Position {
    variable: Value,
    member: Option<u32>,
}

impl Position {
    fn in_variable(module: &Module, variable: Value) -> Option<Self> {
        let is_position = |decorations: &[Decor]| {
            Decor::find(decorations, Decoration::BuiltIn).and_then(Decor::literal) == Some(BuiltIn::Position.0)
        };
        let pointer = module.type_of(variable);
        if module.pointer_class(pointer) != Some(StorageClass::Output) {
            return None;
        }
        if is_position(module.decorations(variable)) {
            return Some(Self { variable, member: None });
        }
        let members = &module.struct_data(module.pointee(pointer)?)?.members;
        let member = members.iter().position(|member| is_position(&member.decorations))?;
        Some(Self { variable, member: Some(member as u32) })
    }

    /// New instructions that negate its Y.
    fn negation(self, module: &mut Module) -> [Item; 4] {
        let mut operands = vec![Operand::Value(self.variable)];
        operands.extend(self.member.into_iter().chain([1]).map(|index| Operand::Value(module.const_u32(index))));
        let pointer_type = module.pointer_type(StorageClass::Output, Type::F32);
        let pointer = module.new_inst(Op::AccessChain, pointer_type, &operands);
        let y = module.new_inst(Op::Load, Type::F32, &[pointer.into()]);
        let negated = module.new_inst(Op::FNegate, Type::F32, &[y.into()]);
        let store = module.new_inst(Op::Store, Type::VOID, &[pointer.into(), negated.into()]);
        [pointer, y, negated, store].map(Item::Inst)
    }
}
