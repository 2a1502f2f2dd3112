//! Vulkan's rules for explicit layout: which memory has one, and its offsets and strides.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_spirv::{Capability, Decoration, Op, StorageClass, TargetEnv, Version};

use crate::DescriptorLayout;
use crate::fault::{Check, Report};
use crate::index::{Contains, Form, Module, Node, Role};

const EXPLICIT: Contains = Contains::LAYOUT.or(Contains::BLOCK);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rules {
    /// GLSL's `scalar`.
    Scalar,
    /// GLSL's `std430`.
    Base,
    /// GLSL's `std140`.
    Extended,
}

/// What a struct member's decorations say of the matrices in it.
#[derive(Clone, Copy, Default)]
struct Matrices {
    is_row_major: bool,
    stride: u64,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

/// Checks types under one set of rules at a time, and each type only once.
struct Layouts<'a> {
    module: &'a Module<'a>,
    rules: Rules,
    /// What makes the type be laid out, for messages.
    class: StorageClass,
    structs: FxHashMap<(u32, Rules), Extent>,
    /// The structs that have been checked, and where each started within 16 bytes.
    checked: FxHashSet<(u32, Rules, u64)>,
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    let (structs, checked) = Default::default();
    let mut layouts = Layouts { module, rules: Rules::Base, class: StorageClass::Uniform, structs, checked };
    let first_blocks = module.functions.iter().filter_map(|function| function.blocks.clone().next());
    let first_blocks = first_blocks.map(|block| &module.blocks[block as usize]);
    let locals = first_blocks.flat_map(|block| module.nodes(block.label..block.terminator));
    let suspect_locals = locals.filter(|inst| inst.is_variable() && inst.data_type().contains(EXPLICIT));
    for inst in module.globals().filter(|global| global.is_variable()).chain(suspect_locals) {
        report.note(variable(inst, &mut layouts));
    }
    if module.has(Capability::PhysicalStorageBufferAddresses) {
        for pointer in module.all().filter(|inst| inst.is_pointer() && inst.role() == Role::Value) {
            report.note(layouts.root(StorageClass::PhysicalStorageBuffer, pointer.pointee()));
        }
    }
    if module.has(Capability::UntypedPointersKHR) {
        for (pointer, ty) in module.all().filter_map(untyped_access) {
            let class = pointer.storage_class().unwrap_or_default();
            if module.is_laid_out(class) || class == StorageClass::UniformConstant {
                report.note(layouts.root(class, ty));
            }
        }
    }
}

/// The untyped pointer that an instruction goes through, and the type that it finds there.
fn untyped_access(inst: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (pointer, ty) = match inst.op() {
        Op::Load => (inst.arg(0), inst.ty()),
        Op::Store => (inst.arg(0), inst.arg(1).ty()),
        Op::BufferPointerEXT => return Some((inst, inst.pointee())),
        _ if inst.op() == Op::UntypedArrayLengthKHR || (inst.base().is_some() && inst.arg(0).is_type()) => {
            return Some((inst.arg(1), inst.arg(0)));
        }
        _ => return None,
    };
    pointer.is_untyped_pointer().then_some((pointer, ty))
}

fn variable<'a>(variable: Node<'a>, layouts: &mut Layouts<'a>) -> Check {
    let (module, class, ty) = (variable.module, StorageClass(variable.word(0)), variable.data_type());
    let block = ty.without_array();
    let may_have_layout = match class {
        StorageClass::Function | StorageClass::Private => module.version <= Version::V1_4,
        StorageClass::UniformConstant => variable.is_heap(),
        StorageClass::Workgroup => module.is_laid_out(class) && block.has(Decoration::Block),
        _ => true,
    };
    vulkan!(
        variable,
        may_have_layout || !ty.contains(EXPLICIT),
        "None-10684",
        "{class} has no explicit layout, but {ty} has offsets, strides or a block decoration"
    );
    match class {
        _ if !block.is_struct() => return Ok(()),
        StorageClass::Uniform => {
            vulkan!(variable, block.is_block(), "Uniform-06676", "{block} must be decorated with Block or BufferBlock")
        }
        StorageClass::StorageBuffer | StorageClass::PushConstant => vulkan!(
            variable,
            block.has(Decoration::Block),
            "PushConstant-06675",
            "in {class}, {block} must be decorated with Block"
        ),
        _ => {}
    }
    if module.is_laid_out(class) && block.is_block() { layouts.root(class, block) } else { Ok(()) }
}

impl<'a> Layouts<'a> {
    fn root(&mut self, class: StorageClass, ty: Node<'a>) -> Check {
        let options = self.module.options;
        let ty = if ty.without_array().is_block() { ty.without_array() } else { ty };
        let is_scalar = if class == StorageClass::Workgroup {
            options.workgroup_scalar_block_layout
        } else {
            options.scalar_block_layout
        };
        let is_extended = class == StorageClass::Uniform
            && !ty.has(Decoration::BufferBlock)
            && !options.uniform_buffer_standard_layout;
        self.class = class;
        self.rules = match (is_scalar, is_extended) {
            (true, _) => Rules::Scalar,
            (_, true) => Rules::Extended,
            _ => Rules::Base,
        };
        if options.skip_block_layout || ty.shape().form == Form::Matrix { Ok(()) } else { self.check(ty, 0, None) }
    }

    /// Names the rules in a message.
    fn context(&self) -> impl std::fmt::Display + use<> {
        let (class, name) = (self.class, ["scalar", "std430", "std140"][self.rules as usize]);
        std::fmt::from_fn(move |f| write!(f, "in {class}, by the {name} rules"))
    }

    /// Checks the inside of a `ty` that starts at `start`.
    fn check(&mut self, ty: Node<'a>, start: u64, matrices: Option<Matrices>) -> Check {
        if ty.is_struct() {
            return self.check_struct(ty, start % 16);
        }
        if ty.shape().form == Form::Matrix {
            let Some(matrices) = matrices else { return Ok(()) };
            let (alignment, stride) = (self.extent(ty, matrices).alignment, matrices.stride);
            require!(
                ty,
                stride % alignment == 0,
                "{}, the stride {stride} of {ty} must be a multiple of {alignment}",
                self.context()
            );
            let vector =
                component_size(ty) * u64::from(if matrices.is_row_major { ty } else { ty.element() }.shape().count);
            require!(
                ty,
                stride >= vector,
                "{}, the stride {stride} of {ty} is less than its vectors' size, {vector}",
                self.context()
            );
        }
        if !ty.is_array() {
            return Ok(());
        }
        require!(ty, ty.has_stride(), "{}, {ty} needs an ArrayStride", self.context());
        let Some(stride) = self.stride(ty) else { return self.check(ty.element(), start, matrices) };
        let (whole, element) =
            (self.extent(ty, matrices.unwrap_or_default()), self.extent(ty.element(), matrices.unwrap_or_default()));
        require!(
            ty,
            stride > 0 && stride % whole.alignment == 0,
            "{}, the stride {stride} of {ty} must be a multiple of {}, and above 0",
            self.context(),
            whole.alignment
        );
        require!(
            ty,
            stride >= element.size,
            "{}, the stride {stride} of {ty} is less than its elements' size, {}",
            self.context(),
            element.size
        );
        // Where a struct starts within 16 bytes matters to its vectors, and repeats within 16 elements.
        let distinct = if ty.element().is_struct() { 16 >> stride.trailing_zeros().min(4) } else { 1 };
        (0..ty.length().unwrap_or(1).min(distinct))
            .try_for_each(|at| self.check(ty.element(), start + at * stride, matrices))
    }

    fn check_struct(&mut self, ty: Node<'a>, start: u64) -> Check {
        if !self.checked.insert((ty.index(), self.rules, start)) {
            return Ok(());
        }
        let mut members = Vec::with_capacity(ty.len());
        for (at, member) in ty.args(0).enumerate() {
            let has = |decoration| ty.member_decoration(at, decoration).is_some();
            require!(
                ty,
                has(Decoration::Offset) || has(Decoration::OffsetIdEXT),
                "{}, member {at} of {ty} needs an Offset",
                self.context()
            );
            if member.without_arrays().shape().form == Form::Matrix {
                let is_described =
                    has(Decoration::MatrixStride) && (has(Decoration::RowMajor) || has(Decoration::ColMajor));
                require!(
                    ty,
                    is_described,
                    "{}, member {at} of {ty} needs a MatrixStride, and RowMajor or ColMajor",
                    self.context()
                );
            }
            members.extend(self.offset(ty, at).map(|offset| (offset, at)));
        }
        members.sort_unstable();
        let mut free = 0;
        for (nth, &(offset, at)) in members.iter().enumerate() {
            let (member, matrices) = (ty.arg(at), matrices_of(ty, at));
            let is_last = nth + 1 == members.len();
            require!(
                ty,
                is_last || member.op() != Op::TypeRuntimeArray,
                vuid = "OpTypeRuntimeArray-04680",
                "the runtime array in {ty} must have the highest offset"
            );
            let extent = self.extent(member, matrices);
            self.check_offset(ty, at, start, offset, extent)?;
            require!(
                ty,
                offset >= free,
                "{}, member {at} of {ty} is at offset {offset}, but the member before it takes up to {free}",
                self.context()
            );
            self.check(member, start + offset, Some(matrices))?;
            let is_padded = self.rules != Rules::Scalar && (member.is_array() || member.is_struct());
            free = offset.saturating_add(extent.size);
            free = free.checked_next_multiple_of(if is_padded { extent.alignment } else { 1 }).unwrap_or(free);
        }
        Ok(())
    }

    fn check_offset(&self, ty: Node<'a>, at: usize, start: u64, offset: u64, extent: Extent) -> Check {
        let (member, options) = (ty.arg(at), self.module.options);
        let is_relaxed = member.shape().form == Form::Vector
            && self.rules != Rules::Scalar
            && (options.relax_block_layout || options.env > TargetEnv::Vulkan1_0);
        let alignment = if is_relaxed { component_size(member) } else { extent.alignment };
        let vuid =
            if member.op() == Op::TypeSampler { "VUID-RuntimeSpirv-samplerDescriptorAlignment-11476" } else { "" };
        require!(
            ty,
            offset.is_multiple_of(alignment),
            vuid = vuid,
            "{}, the offset {offset} of member {at} of {ty} must be a multiple of {alignment}",
            self.context()
        );
        let within = (start + offset) % 16;
        let straddles = is_relaxed && within > 0 && within + extent.size > 16;
        require!(
            ty,
            !straddles,
            "{}, the vector at offset {offset} of {ty} must not cross a multiple of 16 bytes",
            self.context()
        );
        Ok(())
    }

    fn value(&self, id: u32) -> Option<u32> {
        let constant = self.module.def(id);
        if constant.op() == Op::ConstantSizeOfEXT {
            self.descriptor_layout(constant.arg(0)).map(|layout| layout.size)
        } else {
            constant.constant_u32()
        }
    }

    /// A member's offset, unless it is only known later.
    fn offset(&self, ty: Node<'_>, at: usize) -> Option<u64> {
        let by_id = || self.value(ty.member_decoration(at, Decoration::OffsetIdEXT)?);
        ty.member_decoration(at, Decoration::Offset).or_else(by_id).map(u64::from)
    }

    fn stride(&self, ty: Node<'_>) -> Option<u64> {
        let by_id = || self.value(ty.decoration(Decoration::ArrayStrideIdEXT)?);
        ty.decoration(Decoration::ArrayStride).or_else(by_id).map(u64::from)
    }

    fn extent(&mut self, ty: Node<'a>, matrices: Matrices) -> Extent {
        let (shape, component) = (ty.shape(), component_size(ty));
        let vector_alignment = |count| match (self.rules, count) {
            (Rules::Scalar, _) | (_, ..2) => component,
            (_, 2) => 2 * component,
            _ => 4 * component,
        };
        let Extent { size, alignment } = match shape.form {
            Form::Scalar | Form::Vector => {
                return Extent { size: component * u64::from(shape.count), alignment: vector_alignment(shape.count) };
            }
            Form::Pointer => return Extent { size: 8, alignment: 8 },
            Form::Matrix if matrices.is_row_major => {
                let rows = u64::from(ty.element().shape().count);
                Extent {
                    size: rows.saturating_sub(1) * matrices.stride + u64::from(shape.count) * component,
                    alignment: vector_alignment(shape.count),
                }
            }
            Form::Matrix => Extent {
                size: u64::from(shape.count) * matrices.stride,
                alignment: vector_alignment(ty.element().shape().count),
            },
            _ if ty.is_array() => {
                let element = self.extent(ty.element(), matrices);
                let last = ty
                    .length()
                    .zip(self.stride(ty))
                    .map(|(length, stride)| length.saturating_sub(1).saturating_mul(stride));
                Extent { size: last.map_or(0, |last| last.saturating_add(element.size)), ..element }
            }
            _ if ty.is_struct() => self.struct_extent(ty),
            // Where the options do not give a descriptor's layout, any offset is taken to suit it.
            _ => {
                let layout = self.descriptor_layout(ty).unwrap_or(DescriptorLayout { size: 0, alignment: 1 });
                return Extent { size: layout.size.into(), alignment: layout.alignment.max(1).into() };
            }
        };
        Extent {
            size,
            alignment: if self.rules == Rules::Extended { alignment.next_multiple_of(16) } else { alignment },
        }
    }

    fn struct_extent(&mut self, ty: Node<'a>) -> Extent {
        if let Some(&known) = self.structs.get(&(ty.index(), self.rules)) {
            return known;
        }
        let mut whole = Extent { size: 0, alignment: 1 };
        for (at, member) in ty.args(0).enumerate() {
            let Extent { size, alignment } = self.extent(member, matrices_of(ty, at));
            let end = self.offset(ty, at).map_or(0, |offset| offset.saturating_add(size));
            whole = Extent { size: whole.size.max(end), alignment: whole.alignment.max(alignment) };
        }
        self.structs.insert((ty.index(), self.rules), whole);
        whole
    }

    fn descriptor_layout(&self, ty: Node<'_>) -> Option<DescriptorLayout> {
        let options = self.module.options;
        match ty.op() {
            _ if ty.contains(Contains::IMAGE_OR_SAMPLER) && self.module.handle_bytes > 0 => {
                Some(DescriptorLayout { size: self.module.handle_bytes, alignment: self.module.handle_bytes })
            }
            Op::TypeSampler => options.sampler_descriptor_layout,
            Op::TypeImage | Op::TypeSampledImage => options.image_descriptor_layout,
            Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => options.buffer_descriptor_layout,
            Op::TypeTensorARM => options.tensor_descriptor_layout,
            _ => None,
        }
    }
}

fn component_size(ty: Node<'_>) -> u64 {
    ty.shape().width.div_ceil(8).max(1).into()
}

fn matrices_of(ty: Node<'_>, at: usize) -> Matrices {
    if !ty.arg(at).contains(Contains::MATRIX) {
        return Matrices::default();
    }
    let stride = ty.member_decoration(at, Decoration::MatrixStride).unwrap_or(0).into();
    Matrices { is_row_major: ty.member_decoration(at, Decoration::RowMajor).is_some(), stride }
}
