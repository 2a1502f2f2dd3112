//! Declarations of types.

use rustc_hash::FxHashSet;
use scoria_spirv::{Capability, Decoration, Extension, FPEncoding, Op, StorageClass};

use super::{availability, cooperative, image, tensors};
use crate::fault::Check;
use crate::index::{Contains, Module, Node};
use crate::want::{ANY_FLOAT, I32, INT, NUMBER, SCALAR};

/// Rules recurse into types, so their depth must have a bound even where SPIR-V sets none.
const DEEPEST_TYPE: u16 = 512;

/// What the declarations so far tell about the next.
pub(super) struct Types<'a> {
    declared: FxHashSet<(Op, &'a [u32])>,
    /// For each global that is a type: how deep its structs nest, and how deep all its parts do.
    depths: Vec<(u16, u16)>,
    /// Whether a type is too deep for other rules to walk.
    pub is_too_deep: bool,
}

impl<'a> Types<'a> {
    pub(super) fn new(module: &Module<'_>) -> Self {
        let declared = FxHashSet::with_capacity_and_hasher(28, Default::default());
        Self { declared, depths: vec![(0, 0); module.globals_end()], is_too_deep: false }
    }

    pub(super) fn check(&mut self, ty: Node<'a>) -> Check {
        match ty.op() {
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => self.measure(ty)?,
            Op::TypePointer | Op::TypeUntypedPointerKHR | Op::TypeForwardPointer | Op::TypeNodePayloadArrayAMDX => {}
            op => require!(
                ty,
                self.declared.insert((op, ty.words())),
                "only aggregates and pointers may be declared twice"
            ),
        }
        match ty.op() {
            Op::TypeInt => integer(ty),
            Op::TypeFloat => float(ty),
            Op::TypeVector | Op::TypeVectorIdEXT => vector(ty),
            Op::TypeMatrix => matrix(ty),
            Op::TypeArray | Op::TypeRuntimeArray => array(ty),
            Op::TypeStruct => structure(ty),
            Op::TypePointer | Op::TypeUntypedPointerKHR => pointer(ty),
            Op::TypeForwardPointer => forward_pointer(ty),
            Op::TypeFunction => function(ty),
            Op::TypeImage => image::image_type(ty),
            Op::TypeSampledImage => image::sampled_image_type(ty),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => cooperative::matrix_type(ty),
            Op::TypeBufferEXT => {
                let class = StorageClass(ty.word(0));
                let is_buffer = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
                require!(ty, is_buffer, "a buffer must be in Uniform or StorageBuffer, not {class}");
                Ok(())
            }
            _ => tensors::check(ty),
        }
    }

    fn measure(&mut self, ty: Node<'_>) -> Check {
        let depths = ty.args(0).filter_map(|part| self.depths.get(part.index() as usize));
        let (structs, all) = depths.fold((0, 0), |deepest, part| (deepest.0.max(part.0), deepest.1.max(part.1)));
        let (structs, limit) = (structs + u16::from(ty.is_struct()), ty.module.options.limits.struct_depth);
        self.depths[ty.index() as usize] = (structs, all + 1);
        self.is_too_deep = all >= DEEPEST_TYPE || u32::from(structs) > limit;
        require!(ty, u32::from(structs) <= limit, "structs nest {structs} deep here, over the limit of {limit}");
        require!(ty, !self.is_too_deep, "types that nest deeper than {DEEPEST_TYPE} are not supported");
        Ok(())
    }
}

pub(super) fn any_type(inst: Node<'_>, part: Node<'_>) -> Check {
    require!(inst, part.is_type(), "{part} must be a type, but it is an {}", part.op());
    Ok(())
}

/// `part` must be a type that has values.
pub(super) fn data_type(inst: Node<'_>, part: Node<'_>) -> Check {
    any_type(inst, part)?;
    require!(inst, !part.is_void(), "{part} is void, which has no values");
    Ok(())
}

fn integer(ty: Node<'_>) -> Check {
    let (module, width) = (ty.module, ty.word(0));
    require!(ty, ty.word(1) <= 1, "the signedness must be 0 or 1, not {}", ty.word(1));
    let needed: &[_] = match width {
        1.. if module.has(Capability::ArbitraryPrecisionIntegersALTERA) => &[],
        4 => &[Capability::Int4TypeINTEL],
        8 => &[
            Capability::Int8,
            Capability::StorageBuffer8BitAccess,
            Capability::StoragePushConstant8,
            Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ],
        16 if module.has_extension(Extension::SPV_AMD_gpu_shader_int16) || stores_16_bits(module) => &[],
        16 => &[Capability::Int16],
        32 => &[],
        64 => &[Capability::Int64],
        _ => fail!(ty, "an integer must be 8, 16, 32 or 64 bits wide, not {width}"),
    };
    availability::capabilities(ty, needed, &"an integer of this width")
}

fn stores_16_bits(module: &Module<'_>) -> bool {
    module.has_any(&[
        Capability::StorageBuffer16BitAccess,
        Capability::StoragePushConstant16,
        Capability::StorageInputOutput16,
        Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ])
}

fn float(ty: Node<'_>) -> Check {
    let (module, width) = (ty.module, ty.word(0));
    if let Some(encoding) = ty.optional_word(1).map(FPEncoding) {
        let expected = match encoding {
            FPEncoding::BFloat16KHR => 16,
            FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT => 6,
            FPEncoding::Float4E2M1EXT => 4,
            _ => 8,
        };
        require!(ty, width == expected, "{encoding} is {expected} bits wide, not {width}");
        return Ok(());
    }
    let amd_halves = [Extension::SPV_AMD_gpu_shader_half_float, Extension::SPV_AMD_gpu_shader_half_float_fetch];
    let needed: &[_] = match width {
        16 if amd_halves.iter().any(|&extension| module.has_extension(extension)) || stores_16_bits(module) => &[],
        16 => &[Capability::Float16, Capability::Float16Buffer],
        32 => &[],
        64 => &[Capability::Float64],
        _ => fail!(ty, "a floating-point type without an encoding must be 16, 32 or 64 bits wide, not {width}"),
    };
    availability::capabilities(ty, needed, &"a floating-point type of this width")
}

fn vector(ty: Node<'_>) -> Check {
    let (module, component) = (ty.module, ty.arg(0));
    data_type(ty, component)?;
    let is_long = module.has(Capability::LongVectorEXT);
    if !(component.is_pointer() && module.has(Capability::MaskedGatherScatterINTEL)) {
        ty.wants(component, if ty.op() == Op::TypeVector || is_long { SCALAR } else { NUMBER })?;
    }
    if ty.op() == Op::TypeVectorIdEXT {
        ty.wants_constant(ty.arg(1), I32)?;
        require!(ty, ty.length() != Some(0), "a vector needs at least one component");
        return Ok(());
    }
    let count = ty.word(1);
    let is_allowed = match count {
        2..=4 => true,
        8 | 16 if module.has(Capability::Vector16) => true,
        _ => is_long && count > 0,
    };
    require!(
        ty,
        is_allowed,
        vuid = "None-12295",
        "without LongVectorEXT, a vector has 2, 3 or 4 components, not {count}"
    );
    Ok(())
}

fn matrix(ty: Node<'_>) -> Check {
    data_type(ty, ty.arg(0))?;
    ty.wants(ty.arg(0), ANY_FLOAT.vector())?;
    require!(ty, (2..=4).contains(&ty.word(1)), "a matrix has 2, 3 or 4 columns, not {}", ty.word(1));
    Ok(())
}

fn array(ty: Node<'_>) -> Check {
    let element = ty.arg(0);
    data_type(ty, element)?;
    vulkan!(
        ty,
        element.op() != Op::TypeRuntimeArray,
        "OpTypeRuntimeArray-04680",
        "an array's elements cannot be runtime arrays"
    );
    require!(
        ty,
        !(element.is_block() && ty.has_stride()),
        "an array of blocks has no layout, so it must not have a stride"
    );
    if ty.op() == Op::TypeArray {
        // A specialization constant is judged by the value that it is given, not by its default.
        let length = ty.arg(1);
        ty.wants_constant(length, INT)?;
        require!(
            ty,
            length.constant().is_none_or(|count| count > 0 && !length.is_negative()),
            "the length {length} must be at least 1"
        );
    }
    Ok(())
}

fn structure(ty: Node<'_>) -> Check {
    let (module, limit) = (ty.module, ty.module.options.limits.struct_members);
    require!(ty, ty.len() <= limit as usize, "there are {} members, over the limit of {limit}", ty.len());
    let (forbidden, vuid) = match module.has(Capability::DescriptorHeapEXT) {
        _ if module.options.before_hlsl_legalization => (Contains::NOTHING, ""),
        true => (Contains::OTHER_OPAQUE, "DescriptorHeapEXT-11482"),
        false if module.has(Capability::BindlessTextureNV) => {
            (Contains::OTHER_OPAQUE.or(Contains::OTHER_DESCRIPTOR), "None-04667")
        }
        false => (Contains::OTHER_OPAQUE.or(Contains::DESCRIPTOR), "None-04667"),
    };
    for (at, member) in ty.args(0).enumerate() {
        data_type(ty, member)?;
        require!(
            ty,
            !member.has_anywhere(Decoration::BuiltIn),
            "{member} has built-in members, so it cannot be inside another struct"
        );
        require!(
            ty,
            !(member.contains(Contains::BLOCK) && ty.is_block()),
            "a block cannot be inside another block, as one is in {member}"
        );
        if member.op() == Op::TypeRuntimeArray {
            let is_in_place = at + 1 == ty.len() && ty.is_block();
            vulkan!(
                ty,
                is_in_place,
                "OpTypeRuntimeArray-04680",
                "the runtime array {member} must be the last member of a Block or BufferBlock"
            );
        }
        let is_combined = forbidden == Contains::OTHER_OPAQUE && member.without_arrays().op() == Op::TypeSampledImage;
        vulkan!(
            ty,
            !member.contains(forbidden) && !is_combined,
            vuid,
            "a struct cannot hold an opaque type, as it does in {member}"
        );
    }
    let count = ty.decorations().iter().filter(|it| it.member.is_some() && it.built_in().is_some()).count();
    require!(
        ty,
        count == 0 || count >= ty.len(),
        "if one member is a built-in variable, all must be; here {count} of {} are",
        ty.len()
    );
    Ok(())
}

fn pointer(ty: Node<'_>) -> Check {
    let class = StorageClass(ty.word(0));
    availability::storage_class(ty, class)?;
    if ty.op() == Op::TypePointer {
        return any_type(ty, ty.arg(1));
    }
    let is_heap = matches!(class, StorageClass::UniformConstant | StorageClass::Image)
        && ty.module.has(Capability::DescriptorHeapEXT);
    vulkan!(
        ty,
        is_heap || ty.module.is_laid_out(class),
        "OpTypeUntypedPointerKHR-11417",
        "an untyped pointer needs memory with an explicit layout, which {class} does not have in this module"
    );
    Ok(())
}

fn forward_pointer(inst: Node<'_>) -> Check {
    let (pointer, class) = (inst.arg(0), StorageClass(inst.word(1)));
    inst.wants_kind(pointer, Op::TypePointer)?;
    require!(inst, pointer.storage_class() == Some(class), "{pointer} does not point into {class}");
    require!(
        inst,
        pointer.pointee().is_struct(),
        "a forward pointer must point to a struct, not to {}",
        pointer.pointee()
    );
    let is_physical = class == StorageClass::PhysicalStorageBuffer;
    vulkan!(
        inst,
        is_physical,
        "OpTypeForwardPointer-04711",
        "a forward pointer must point into PhysicalStorageBuffer, not {class}"
    );
    Ok(())
}

fn function(ty: Node<'_>) -> Check {
    any_type(ty, ty.arg(0))?;
    let (count, limit) = (ty.len() - 1, ty.module.options.limits.function_args);
    require!(ty, count <= limit as usize, "there are {count} parameters, over the limit of {limit}");
    ty.args(1).try_for_each(|parameter| data_type(ty, parameter))
}
