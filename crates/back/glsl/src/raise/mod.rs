//! The passes that bring the IR near to GLSL, in order.

mod interlock;
mod operands;
mod precision;
mod samplers;
mod stage_structs;
mod textures;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Module, Type, TypeKind, Value};
use scoria_opt::lowering::{self, Addressing, Chain, DepthRange, Rewrite, is_per_vertex};
use scoria_spirv::{Decoration, GlslStd450, Op, StorageClass};
use scoria_text::shading::{built_in, has};
use scoria_text::{ImageAccess, Result, image_type, sampler_of};

use crate::features::{GPU_SHADER_5, INTEGER_FUNCTIONS, SELECT_ANY_TYPE, since};
use crate::layout::block_layout;
use crate::resources::{is_block, is_buffer};
use crate::{Error, Options, unsupported};

/// What the passes leave for the printer besides the module.
#[derive(Debug, Default)]
pub(crate) struct Raised {
    /// For each variable that combines a texture with a sampler, the sampler's.
    pub(crate) samplers: FxHashMap<Value, Value>,
    /// The copies that give an operation full precision.
    pub(crate) precise_copies: FxHashSet<Value>,
    pub(crate) warnings: Vec<Error>,
}

pub(crate) fn raise(module: &mut Module, options: &Options) -> Result<Raised> {
    let mut raised = Raised::default();
    scoria_text::prepare(module, options.entry_point.as_deref(), options.stage)?;
    interlock::move_to_main(module);
    lowering::fix_position(module, options.flip_y, options.fix_clip_space.then_some(DepthRange::MinusOneToOne));
    let binds_handles = types_differ_from_uses(module);
    lowering::bind_arguments(module, &|module, ty| cannot_pass(module, ty, binds_handles, options));
    lowering::match_signs(module);
    lowering::expand(module, &|module, inst| lacks(module, inst, options));
    if !SELECT_ANY_TYPE.is_met(options) {
        lowering::expand(module, &selects_integer_lanes);
    }
    lowering::compute_addresses(module);
    read_odd_layouts_as_words(module, options)?;
    lowering::split_whole_accesses(module, &|module, pointer| has_no_name(module, pointer, options));
    lowering::bound_known_indices(module);
    stage_structs::split(module, options);
    if !options.vulkan {
        drop_printing(module, &mut raised);
        raised.samplers = samplers::combine(module)?;
    }
    textures::shape_operands(module);
    operands::match_types(module);
    lowering::tidy_constructors(module);
    if options.es || options.vulkan {
        raised.precise_copies = precision::keep_high(module, options.es);
    }
    scoria_opt::legalize(module);
    Ok(raised)
}

/// Whether the type that GLSL needs for some handle depends on what is done with it, which a parameter would hide.
fn types_differ_from_uses(module: &Module) -> bool {
    let is_combined = |value: Value| sampler_of(module, value).is_some() || module[value].op == Op::Image;
    let differs = |inst: Value| match (ImageAccess::of(module, inst), module.arg(inst, 0)) {
        (Some(access), Some(image)) if sampler_of(module, image).is_some() => access.reference.is_some(),
        (Some(access), _) => access.reference.is_some() != (access.image.depth == 1),
        _ => module[inst].op == Op::FunctionCall && module.value_operands(inst).any(is_combined),
    };
    let mut found = false;
    if module.function_count() > 1 && module.types().any(|ty| matches!(module[ty], TypeKind::Image(_))) {
        for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
            module.walk_insts(body, &mut |inst| found = found || differs(inst));
        }
    }
    found
}

fn cannot_pass(module: &Module, ty: Type, binds_handles: bool, options: &Options) -> bool {
    let handle = module.strip_arrays(module.pointee(ty).unwrap_or(ty));
    let is_single = handle == module.pointee(ty).unwrap_or(ty);
    let is_plain = match module[handle] {
        TypeKind::SampledImage(_) => true,
        // A storage image's format and access are not part of a parameter's type.
        _ if image_type(module, handle).is_some_and(|image| image.sampled == 2) => false,
        TypeKind::Image(_) | TypeKind::Sampler => options.vulkan,
        _ => false,
    };
    lowering::is_resource(module, ty) && (binds_handles || !is_plain || !is_single)
}

fn lacks(module: &Module, inst: Value, options: &Options) -> bool {
    let ty = module[inst].ty;
    let lanes = module.lanes(ty);
    let is_signed = lanes.is_some_and(|(scalar, _)| scalar.is_signed());
    let operand_lanes = || module.arg(inst, 0).and_then(|operand| module.lanes(module[operand].ty));
    let has_dot_products = options.vulkan && !options.es && options.version >= 450;
    match module[inst].op {
        Op::FOrdNotEqual | Op::FUnordEqual | Op::FUnordLessThan | Op::FUnordGreaterThan => true,
        Op::FUnordLessThanEqual | Op::FUnordGreaterThanEqual | Op::SRem | Op::FRem | Op::QuantizeToF16 => true,
        Op::CopyMemory | Op::CopyLogical | Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicISub => true,
        // Vulkan's GLSL defines `%` as this instruction. OpenGL's leaves negative operands open.
        Op::SMod => !options.vulkan,
        Op::AtomicLoad | Op::AtomicStore => !options.vulkan,
        Op::AtomicSMin | Op::AtomicSMax => !is_signed,
        Op::AtomicUMin | Op::AtomicUMax => is_signed,
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
            !INTEGER_FUNCTIONS.is_met(options) || lanes.is_some_and(|(scalar, _)| scalar.width() != 32)
        }
        op @ (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended) => {
            let wanted = if op == Op::SMulExtended { Type::I32 } else { Type::U32 };
            !INTEGER_FUNCTIONS.is_met(options)
                || operand_lanes().is_some_and(|(scalar, _)| Type::scalar(scalar) != wanted)
        }
        Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
            !has_dot_products || lanes.is_some_and(|(scalar, _)| scalar.width() != 32)
        }
        Op::Bitcast => lanes.zip(operand_lanes()).is_some_and(|(to, from)| to.1 != from.1 && to.1.min(from.1) > 1),
        Op::Select => options.es && lanes.is_none() && !matches!(module[ty], TypeKind::Matrix { .. }),
        Op::ExtInst => module.glsl_inst(inst).is_some_and(|function| lacks_function(function, options)),
        _ => false,
    }
}

fn lacks_function(function: GlslStd450, options: &Options) -> bool {
    let needs = match function {
        GlslStd450::NMin | GlslStd450::NMax | GlslStd450::NClamp | GlslStd450::Modf | GlslStd450::Frexp => return true,
        GlslStd450::Fma => return !GPU_SHADER_5.is_core(options),
        GlslStd450::FrexpStruct | GlslStd450::Ldexp => INTEGER_FUNCTIONS,
        GlslStd450::PackSnorm4x8 | GlslStd450::PackUnorm4x8 => INTEGER_FUNCTIONS,
        GlslStd450::UnpackSnorm4x8 | GlslStd450::UnpackUnorm4x8 => INTEGER_FUNCTIONS,
        GlslStd450::PackUnorm2x16 | GlslStd450::UnpackUnorm2x16 => since(400, 0),
        GlslStd450::PackSnorm2x16 | GlslStd450::UnpackSnorm2x16 => since(420, 0),
        _ => return false,
    };
    !needs.is_met(options)
}

fn selects_integer_lanes(module: &Module, inst: Value) -> bool {
    let is_vector = |value: Value| module.part_count(module[value].ty).is_some();
    module[inst].op == Op::Select
        && module.arg(inst, 0).is_some_and(is_vector)
        && module.lanes(module[inst].ty).is_some_and(|(scalar, _)| !scalar.is_float())
}

fn read_odd_layouts_as_words(module: &mut Module, options: &Options) -> Result<()> {
    let is_odd = |&variable: &Value| {
        let block = module.strip_arrays(scoria_text::held_type(module, variable));
        let is_uniform = crate::resources::is_uniform_block(module, variable, options);
        is_buffer(module, variable, options) && block_layout(module, block, is_uniform, options).is_none()
    };
    let odd: FxHashSet<Value> = module.globals.iter().copied().filter(is_odd).collect();
    lowering::address_raw(module, &odd, Addressing::Words)
        .map_err(|(inst, reason)| unsupported(reason).at(module, module[inst].location))
}

/// Whether GLSL has no expression of the type that a pointer points to: a block, or an array that it sizes itself.
fn has_no_name(module: &Module, pointer: Value, options: &Options) -> bool {
    let TypeKind::Pointer { class, pointee, .. } = module[module[pointer].ty] else { return false };
    if !matches!(module[pointee], TypeKind::Struct(_) | TypeKind::Array { .. }) || class == StorageClass::Function {
        return false;
    }
    let chain = Chain::of(module, pointer);
    let (whole, levels) = (module.strip_arrays(chain.whole_type(module)), chain.array_levels(module));
    if class == StorageClass::PhysicalStorageBuffer {
        return chain.indices.is_empty() && has(module.type_decorations(pointee), Decoration::Block);
    }
    if module[chain.root].op != Op::Variable {
        return false;
    }
    let member = chain.member(module).and_then(|index| module.struct_data(whole)?.members.get(index as usize));
    let decorations = member.map_or(module.decorations(chain.root), |member| &member.decorations);
    let is_block = is_block(module, chain.root, options) || stage_structs::is_split(module, chain.root, options);
    built_in(decorations).is_some()
        || is_block && chain.indices.len() <= levels
        || stage_structs::is_split(module, chain.root, options) && module.struct_data(pointee).is_some()
        || chain.indices.is_empty() && is_per_vertex(module, chain.root)
}

fn drop_printing(module: &mut Module, raised: &mut Raised) {
    lowering::rewrite(module, &mut |builder, inst| {
        if !lowering::is_printf(builder, inst) {
            return Rewrite::Keep;
        }
        raised
            .warnings
            .push(Error::new("OpenGL has no debugPrintfEXT, so it is left out").at(builder, builder[inst].location));
        Rewrite::Remove
    });
}
