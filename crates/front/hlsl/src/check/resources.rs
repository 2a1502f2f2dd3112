//! Globals that the application provides: textures, samplers, buffers, their counters, and the descriptor heaps.

use rustc_hash::FxHashMap;
use scoria_lower::{
    Access, Block, Decorate, ExprId, ExprKind, Extent, Image, ImageClass, Role, Type, TypeKind, VariableId,
};
use scoria_spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::bindings::{Descriptor, Request};
use super::blocks::ConstantBuffer;
use super::{Declared, Initializer, Operator, Term};
use crate::annotations::{AttributeKind, Modifiers};
use crate::front::{Checked, Front, Reported};
use crate::parse::Site;
use crate::scopes::Entity;
use crate::types::{Buffer, BufferClass, Kind, Texture, Ty, Wrapper};

/// The most resources that one global struct may hold.
const MOST_NESTED_RESOURCES: u64 = 1 << 12;

#[derive(Default)]
pub(crate) struct Resources {
    pub(super) descriptors: Vec<Descriptor>,
    pub(super) buffers: Vec<ConstantBuffer>,
    /// The index among `buffers` of the one that holds loose uniforms.
    pub(super) globals: Option<usize>,
    /// Every variable that is a block, to check its offsets.
    pub(super) blocks: Vec<VariableId>,
    counters: FxHashMap<VariableId, VariableId>,
    /// The array that lies over a heap for each type that is taken from it.
    heaps: FxHashMap<Ty, VariableId>,
    /// The samplers that only stand for the sampler of a combined image.
    pub(crate) combined_samplers: Vec<VariableId>,
}

impl Front<'_> {
    pub(super) fn global_uniform(
        &mut self,
        declared: &Declared,
        initializer: Option<Initializer>,
        site: Site,
    ) -> Checked<Entity> {
        let mut declared = *declared;
        if let Some(initializer) = initializer {
            declared.ty = self.initial_value(declared.ty, initializer)?.ty;
            let message = "a uniform's initial value is ignored: for a constant, write `static const`";
            self.warn(declared.name.span, message);
        }
        let buffer = if let Site::Buffer(buffer) = site { Some(buffer) } else { None };
        self.uniform(&declared, buffer, &mut 0).map(Entity::Value)
    }

    /// The value of a uniform. `earlier` counts the descriptors that the struct around it has given so far.
    pub(crate) fn uniform(&mut self, declared: &Declared, buffer: Option<usize>, earlier: &mut u32) -> Checked<Term> {
        let (ty, wrapper) = self.unwrapped(declared.ty);
        let innermost = self.types.innermost(ty);
        if let Some(storage) = self.attributed_storage(&declared.annotations).filter(|_| buffer.is_none()) {
            return self.struct_block(declared, ty, storage, false);
        }
        let value = match wrapper {
            Some(Wrapper::ConstantBuffer) => self.struct_block(declared, ty, StorageClass::Uniform, false)?,
            Some(Wrapper::TextureBuffer) => self.struct_block(declared, ty, StorageClass::StorageBuffer, true)?,
            _ if self.types.is_resource(innermost) => self.resource(declared)?,
            _ if self.types.record(innermost).is_some() && self.holds_handles(ty) => {
                return self.flattened(declared, buffer, earlier);
            }
            _ => return self.buffer_member(declared, buffer),
        };
        let variable = self.root_resource(value.id).ok_or(Reported)?;
        let value = self.in_one_dimension(variable, value)?;
        let request = self.request(&declared.annotations).after(*earlier);
        *earlier = earlier.saturating_add(1);
        self.add_descriptor(variable, self.register_class(innermost, wrapper), request);
        // DXC numbers the counter of an `RWStructuredBuffer` when it is first used, and glslang here.
        if let Kind::Buffer(buffer) = self.types.kind(innermost)
            && self.may_count(buffer)
            && (buffer.class != BufferClass::Structured || self.options.follows_glslang())
        {
            self.counter_variable(variable);
        }
        Ok(value)
    }

    /// Vulkan's arrays of descriptors have one dimension, so the rows of an array of arrays lie end to end.
    fn in_one_dimension(&mut self, variable: VariableId, value: Term) -> Checked<Term> {
        let Some((row, rows)) = self.types.array(value.ty).filter(|(row, _)| self.types.array(*row).is_some()) else {
            return Ok(value);
        };
        let length = match (rows, self.descriptor_count(row)) {
            (Extent::Unsized, Some(_)) => Some(Extent::Unsized),
            _ => self.descriptor_count(value.ty).map(Extent::Fixed),
        };
        let Some(length) = length else {
            return self.fail("this array of arrays is too large, or its size is not fixed");
        };
        let element = self.program.types.innermost(self.program[variable].ty);
        self.program[variable].ty = self.program.types.array(element, length);
        Ok(self.read(variable, value.ty))
    }

    fn descriptor_count(&self, ty: Ty) -> Option<u32> {
        match self.types.array(ty) {
            Some((element, Extent::Fixed(count))) => self.descriptor_count(element)?.checked_mul(count),
            Some(_) => None,
            None => Some(1),
        }
    }

    /// Whether this is a global array of arrays of descriptors, or a row of one, which stands as its first element.
    pub(super) fn is_descriptor_grid(&self, array: Term) -> bool {
        let (lowered, own) = (&self.program.types, self.program[array.id].ty);
        let dimensions =
            std::iter::successors(self.types.array(array.ty), |(element, _)| self.types.array(*element)).count();
        dimensions > std::iter::successors(lowered.as_array(own), |(element, _)| lowered.as_array(*element)).count()
    }

    pub(super) fn grid_element(&mut self, array: Term, index: Term, element: Ty, count: Option<u32>) -> Checked<Term> {
        let (index, stride) = (self.position(index, count)?, self.descriptor_count(element).unwrap_or(1));
        let offset = self.with_integer(index, Operator::Multiply, stride.into())?;
        let (whole, start) = match self.program[array.id].kind {
            ExprKind::Part(whole, start) => (whole, self.uint(start)),
            ExprKind::Index(whole, start) => {
                let ty = if self.program[start].ty == Type::INT { Ty::INT } else { Ty::UINT };
                (whole, self.term(start, ty))
            }
            _ => (array.id, self.uint(0)),
        };
        let position = self.binary(Operator::Add, start, offset)?;
        self.element(Term { id: whole, ..array }, position, element, None)
    }

    fn root_resource(&self, value: ExprId) -> Option<VariableId> {
        match self.program[value].kind {
            ExprKind::Instruction(Op::Image, operands) => self.program.root_variable(self.program[operands][0]),
            _ => self.program.root_variable(value),
        }
    }

    fn register_class(&self, ty: Ty, wrapper: Option<Wrapper>) -> u8 {
        match self.types.kind(ty) {
            Kind::Sampler { .. } => b's',
            Kind::Texture(Texture { is_writable: true, .. }) | Kind::Buffer(Buffer { is_writable: true, .. }) => b'u',
            _ if wrapper == Some(Wrapper::ConstantBuffer) => b'b',
            _ => b't',
        }
    }

    /// A struct with resources in it, each of which becomes a global of its own.
    fn flattened(&mut self, declared: &Declared, buffer: Option<usize>, earlier: &mut u32) -> Checked<Term> {
        if self.weight(declared.ty).is_none_or(|weight| weight > MOST_NESTED_RESOURCES) {
            return self.fail(format!("a struct of resources may have at most {MOST_NESTED_RESOURCES} parts"));
        }
        let (record, mut index) = (self.types.record(declared.ty), 0);
        self.build(declared.ty, &mut |this, ty| {
            let (mut part, outer) = (Declared { ty, ..*declared }, this.text(declared.name.symbol));
            let name = match record.map(|record| this.types[record].fields[index]) {
                Some(field) => {
                    part.annotations.modifiers |= field.annotations.modifiers;
                    format!("{outer}.{}", this.text(field.name.symbol))
                }
                None => format!("{outer}[{index}]"),
            };
            (part.name.symbol, index) = (this.intern(&name), index + 1);
            let value = this.uniform(&part, buffer, earlier)?;
            this.convert(value, ty)
        })
    }

    pub(super) fn resource_role(&self) -> Role {
        if self.options.keeps_unused_resources { Role::Interface } else { Role::Global }
    }

    /// A texture, a sampler, a buffer or an acceleration structure, or an array of them.
    fn resource(&mut self, declared: &Declared) -> Checked<Term> {
        let annotations = &declared.annotations;
        let ty = self.with_declared_format(declared)?;
        let id = self.resource_variable(Some(declared.name.symbol), ty);
        self.program[id].access = Access::COHERENT.when(annotations.has(Modifiers::COHERENT))
            | Access::READ_ONLY.when(self.has_attribute(annotations, AttributeKind::NonWritable))
            | Access::WRITE_ONLY.when(self.has_attribute(annotations, AttributeKind::NonReadable));
        self.add_spelled_decorations(id, annotations);
        let is_combined = self.has_attribute(annotations, AttributeKind::CombinedImageSampler);
        match self.types.kind(self.types.innermost(ty)) {
            Kind::Texture(Texture { dim: Dim::SubpassData, .. }) => {
                let index = self.attribute_number(annotations, AttributeKind::InputAttachmentIndex);
                self.program[id]
                    .decorations
                    .extend(index.map(|index| Decorate::word(Decoration::InputAttachmentIndex, index)));
            }
            // An array stays an array of images, which Vulkan lets a combined descriptor be read as.
            Kind::Texture(texture) if is_combined && self.types.array(ty).is_none() => {
                self.program[id].ty = self.sampled_image_type(texture);
                let combined = Term { id: self.program.read(id, self.here), ..self.nothing() };
                return Ok(self.instruction(Op::Image, ty, &[combined]));
            }
            Kind::Sampler { .. } if is_combined => {
                self.program[id].role = Role::Global;
                self.resources.combined_samplers.push(id);
            }
            _ => {}
        }
        Ok(self.read(id, ty))
    }

    pub(crate) fn sampled_image_type(&mut self, texture: Texture) -> Type {
        let image = Image { class: ImageClass::Combined, ..self.image(texture) };
        self.lower_types().intern(TypeKind::Image(image))
    }

    fn with_declared_format(&mut self, declared: &Declared) -> Checked<Ty> {
        let Some(given) = self.attribute_text(&declared.annotations, AttributeKind::ImageFormat) else {
            return Ok(declared.ty);
        };
        let Kind::Texture(texture) = self.types.kind(self.types.innermost(declared.ty)) else {
            return Err(self.error_at(given.span, "only an image can have a format"));
        };
        let text = self.text(given.symbol).replace('_', "");
        let text = if text == "r11g11b10f" {
            "r11fg11fb10f"
        } else if text == "none" {
            "unknown"
        } else {
            &text
        };
        let is_named = |format: &ImageFormat| format.info().is_some_and(|info| info.name().eq_ignore_ascii_case(text));
        let Some(format) = (0..=ImageFormat::R64i.0).map(ImageFormat).find(is_named) else {
            return Err(
                self.error_at(given.span, format!("`{text}` is not an image format, such as `rgba8` or `r32ui`"))
            );
        };
        let element = self.ty(Kind::Texture(Texture { format: Some(format), ..texture }));
        Ok(self.with_innermost(declared.ty, element))
    }

    /// A buffer's variable is its block, and not the pointer that a buffer is as a value.
    fn resource_variable(&mut self, name: Option<scoria_source::Symbol>, ty: Ty) -> VariableId {
        let Kind::Buffer(buffer) = self.types.kind(self.types.innermost(ty)) else {
            return self.new_variable(name, ty, self.resource_role(), StorageClass::UniformConstant);
        };
        let (id, block) =
            (self.new_variable(name, ty, self.resource_role(), StorageClass::StorageBuffer), self.buffer_block(buffer));
        self.program[id].ty = self.program.types.with_innermost(self.program[id].ty, block);
        self.resources.blocks.push(id);
        id
    }

    /// A variable of a struct type, or an array of those, as an interface block.
    fn struct_block(&mut self, declared: &Declared, ty: Ty, storage: StorageClass, is_storage: bool) -> Checked<Term> {
        let innermost = self.types.innermost(ty);
        self.require_layout(innermost, Modifiers::NONE)?;
        if self.types.record(innermost).is_none() {
            return self.fail(format!("this must be a struct, not `{}`", self.show(ty)));
        }
        let id = self.new_variable(Some(declared.name.symbol), ty, self.resource_role(), storage);
        let layout = Some(self.layout(storage == StorageClass::Uniform));
        self.program[id].block = Some(Block { layout, is_storage, reference_align: None });
        self.program[id].access = Access::READ_ONLY.when(is_storage);
        self.resources.blocks.push(id);
        Ok(self.read(id, ty))
    }

    /// The variable that holds the counters of a buffer, or of an array of them.
    fn counter_variable(&mut self, buffer: VariableId) -> VariableId {
        if let Some(known) = self.resources.counters.get(&buffer) {
            return *known;
        }
        let name = self.program[buffer].name.map_or("heap", |name| self.text(name));
        let name = if self.options.follows_glslang() { format!("{name}@count") } else { format!("counter.var.{name}") };
        let (name, block) = (self.intern(&name), self.counter_block());
        let id = self.new_variable(Some(name), Ty::UINT, Role::Global, StorageClass::StorageBuffer);
        self.program[id].ty = self.program.types.with_innermost(self.program[buffer].ty, block);
        self.add_counter_descriptor(id, buffer);
        self.resources.counters.insert(buffer, id);
        id
    }

    /// The counter's block that lies beside the block `place` of a global buffer.
    fn counter_beside(&mut self, place: ExprId) -> ExprId {
        match self.program[place].kind {
            ExprKind::Variable(buffer) => {
                let counter = self.counter_variable(buffer);
                self.program[counter].role = self.program[buffer].role;
                self.program.read(counter, self.here)
            }
            ExprKind::Part(array, index) => {
                let counters = self.counter_beside(array);
                self.program.part(counters, index, self.here)
            }
            ExprKind::Index(array, index) => {
                let counters = self.counter_beside(array);
                self.program.index(counters, index, self.here)
            }
            _ => self.program.error(self.here),
        }
    }

    /// Whether a buffer is named as a global's block, rather than held as a value.
    fn is_global_buffer(&self, buffer: Term) -> bool {
        self.program[buffer.id].ty != self.types.lowered(buffer.ty)
    }

    pub(super) fn buffer_as_value(&mut self, value: Term, buffer: Buffer) -> Term {
        if !self.is_global_buffer(value) {
            return value;
        }
        let counter = self.may_count(buffer).then(|| self.counter_beside(value.id));
        let pointer_to = |place: ExprId| {
            let ty = self.program.types.intern(TypeKind::BufferPointer(self.program[place].ty));
            Term { id: self.program.add(ExprKind::Address(place), ty, self.here), ..value.read_only() }
        };
        match [value.id].into_iter().chain(counter).map(pointer_to).collect::<super::Terms>()[..] {
            [only] => only,
            ref both => self.compose(value.ty, both),
        }
    }

    /// The one member of a buffer's block, or of its counter's.
    pub(crate) fn buffer_contents(&mut self, value: Term, buffer: Buffer, of_counter: bool) -> ExprId {
        if of_counter && self.options.records_semantics {
            self.error_at(self.here, "a buffer's counter is not supported with `SPV_GOOGLE_hlsl_functionality1`");
        }
        let block = if self.is_global_buffer(value) {
            if of_counter { self.counter_beside(value.id) } else { value.id }
        } else {
            let pointer = if self.may_count(buffer) {
                self.program.part(value.id, of_counter.into(), self.here)
            } else {
                value.id
            };
            let ty = if of_counter { self.counter_block() } else { self.buffer_block(buffer) };
            self.program.add(ExprKind::Dereference(pointer), ty, self.here)
        };
        self.program.part(block, 0, self.here)
    }

    pub(crate) fn buffer_element(&mut self, value: Term, buffer: Buffer, index: Term) -> Checked<Term> {
        let elements = Term { id: self.buffer_contents(value, buffer, false), ..value.read_only() };
        self.element(if buffer.is_writable { elements.writable() } else { elements }, index, buffer.element, None)
    }

    /// An element of a heap as a resource of type `ty`, or as a constant buffer if that is a struct.
    pub(super) fn heap_resource(&mut self, index: Term, ty: Ty) -> Term {
        let array = self.ty(Kind::Array(ty, Extent::Unsized));
        let variable = self.resources.heaps.get(&ty).copied().unwrap_or_else(|| self.heap_variable(ty, array));
        let whole = self.read(variable, array);
        let element = self.element(whole, Term { ty: Ty::UINT, ..index }, ty, None);
        element.unwrap_or_else(|Reported| self.error_term())
    }

    fn heap_variable(&mut self, ty: Ty, array: Ty) -> VariableId {
        let of_samplers = matches!(self.types.kind(ty), Kind::Sampler { .. });
        let name = self.intern(if of_samplers { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" });
        let id = self.resource_variable(Some(name), array);
        if self.types.record(ty).is_some() {
            _ = self.require_layout(ty, Modifiers::NONE);
            self.program[id].storage = StorageClass::Uniform;
            self.program[id].block =
                Some(Block { layout: Some(self.layout(true)), is_storage: false, reference_align: None });
        }
        self.program[id].role = Role::Global;
        self.add_descriptor(id, b't', Request::heap(of_samplers.into()));
        self.resources.heaps.insert(ty, id);
        id
    }
}
