//! What a module says through decorations, modes and constant operands.

use scoria_ir::{Decor, Module, Node, NodeKind, Operand, Type, TypeKind, Value};
use scoria_spirv::{
    BuiltIn, Decoration, ExecutionMode, GlslStd450, LoopControl, MemorySemantics, Op, SelectionControl,
};

use crate::{Error, Result};

/// The default of one axis of the workgroup size, and the id that specializes it.
pub fn workgroup_axis(module: &Module, size: Operand) -> Result<(u64, Option<u32>)> {
    let default = size.literal().map(u64::from).or_else(|| module.held_bits(size.value()?));
    let default = default.ok_or_else(|| Error::new("the workgroup size must be constants, not computed from them"))?;
    Ok((default, size.value().and_then(|constant| number(module.decorations(constant), Decoration::SpecId))))
}

/// A resource's set and binding.
pub fn descriptor_of(module: &Module, variable: Value) -> Option<(u32, u32)> {
    let decorations = module.decorations(variable);
    Some((number(decorations, Decoration::DescriptorSet).unwrap_or(0), number(decorations, Decoration::Binding)?))
}

/// The first operand of a decoration.
pub fn number(decorations: &[Decor], kind: Decoration) -> Option<u32> {
    Decor::find(decorations, kind)?.literal()
}

pub fn has(decorations: &[Decor], kind: Decoration) -> bool {
    Decor::find(decorations, kind).is_some()
}

pub fn built_in(decorations: &[Decor]) -> Option<BuiltIn> {
    number(decorations, Decoration::BuiltIn).map(BuiltIn)
}

/// The entry point's workgroup size, as literals or as constants.
pub fn workgroup_size(module: &Module) -> Option<&[Operand]> {
    let is_size = |global: &&Value| built_in(module.decorations(**global)) == Some(BuiltIn::WorkgroupSize);
    let constant = module.globals.iter().filter(|&&global| module[global].op != Op::Variable).find(is_size);
    let modes = module.entry_points[0].modes.iter();
    let mut sizes = modes.filter(|mode| matches!(mode.kind, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
    constant.map(|&constant| module.operands(constant)).or_else(|| Some(&sizes.next()?.operands))
}

/// How many descriptors a variable's type stands for, with constants at their defaults. Unbounded is `u32::MAX`.
pub fn descriptor_count(module: &Module, ty: Type) -> u32 {
    match module[ty] {
        TypeKind::Pointer { pointee, .. } => descriptor_count(module, pointee),
        TypeKind::Array { element, length, .. } => {
            descriptor_count(module, element).saturating_mul(module.default_length(length).unwrap_or(1))
        }
        TypeKind::RuntimeArray { .. } => u32::MAX,
        _ => 1,
    }
}

/// How many locations a stage variable of this type takes.
pub fn location_count(module: &Module, ty: Type) -> u32 {
    match module[ty] {
        TypeKind::Struct(id) => {
            module[id].members.iter().map(|it| location_count(module, it.ty)).fold(0, u32::saturating_add)
        }
        TypeKind::Matrix { column, count } => location_count(module, column) * count,
        TypeKind::Array { element, length, .. } => {
            location_count(module, element).saturating_mul(module.default_length(length).unwrap_or(1))
        }
        _ => module.lanes(ty).map_or(1, |(scalar, count)| (scalar.width() * count).div_ceil(128)),
    }
}

/// For a stage variable that a target takes apart. Devices have far fewer.
pub const MOST_LOCATIONS: u32 = 4096;

/// Which function of `GLSL.std.450` an extended instruction is, or else what it is.
pub fn glsl_function(module: &Module, inst: Value) -> std::result::Result<GlslStd450, String> {
    let set = || module.ext_inst(inst).map_or("", |(set, _)| module.ext_set_name(set));
    module.glsl_inst(inst).ok_or_else(|| format!("an instruction of {}", set()))
}

/// The bits of semantics that ask for an order.
pub const ORDERS: u32 = MemorySemantics::Acquire.0
    | MemorySemantics::Release.0
    | MemorySemantics::AcquireRelease.0
    | MemorySemantics::SequentiallyConsistent.0;

/// The value of a scope or of semantics, or else what it is.
pub fn known_operand(module: &Module, inst: Value, position: usize) -> std::result::Result<u32, &'static str> {
    module
        .arg(inst, position)
        .and_then(|operand| module.as_u32(operand))
        .ok_or("a scope or semantics that can be specialized")
}

/// What a node's control asks of a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Unroll,
    DontUnroll,
    Flatten,
    DontFlatten,
}

impl Hint {
    pub fn of(module: &Module, node: Node) -> Option<Self> {
        let mask = *module[node].control.first()?;
        match module[node].kind {
            NodeKind::Loop { .. } if LoopControl(mask).contains(LoopControl::Unroll) => Some(Self::Unroll),
            NodeKind::Loop { .. } => LoopControl(mask).contains(LoopControl::DontUnroll).then_some(Self::DontUnroll),
            _ if SelectionControl(mask).contains(SelectionControl::Flatten) => Some(Self::Flatten),
            _ => SelectionControl(mask).contains(SelectionControl::DontFlatten).then_some(Self::DontFlatten),
        }
    }
}
