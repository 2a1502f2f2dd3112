//! Giving each resource and variable its memory object.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use scoria_ir::{Decor, EntryPoint, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op, StorageClass};

use super::{Compiled, Compiler, MatrixLayout, Pointer, Program};
use crate::machine::{Sharing, words_of};
use crate::{Descriptor, Error, Image, Resources};

pub(crate) struct ObjectData {
    pub sharing: Sharing,
    /// In bytes, for one lane.
    pub size: usize,
    /// The contents of what the whole device shares.
    pub words: Vec<AtomicU32>,
    /// The shape of an image. Its texels are in `words`.
    pub image: Option<Image>,
    pub binding: Option<(u32, u32)>,
    pub is_output: bool,
}

impl ObjectData {
    pub(super) fn own_bytes(&self, width: usize) -> usize {
        match self.sharing {
            Sharing::Device => 0,
            Sharing::Workgroup => self.size,
            Sharing::Invocation => self.size * width,
        }
    }
}

/// The numbers that a descriptor's parts have in the program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bound {
    buffer: Option<u32>,
    image: Option<u32>,
    sampler: Option<u32>,
}

impl Program {
    /// Copies the objects back, in the order in which [`Compiler::bind_resources`] made them.
    pub(crate) fn write_back(&self, resources: &mut Resources) {
        let mut contents = self.objects[1..].iter().map(|object| object.words.iter().map(|word| word.load(Relaxed)));
        let fill = |bytes: &mut [u8], words: &mut dyn Iterator<Item = u32>| {
            bytes.iter_mut().zip(words.flat_map(u32::to_le_bytes)).for_each(|(old, new)| *old = new);
        };
        resources.addressed.iter_mut().zip(contents.by_ref()).for_each(|(bytes, mut words)| fill(bytes, &mut words));
        let descriptors = resources
            .bindings
            .values_mut()
            .flatten()
            .filter(|descriptor| !matches!(descriptor, Descriptor::Sampler(_)));
        for (descriptor, mut words) in descriptors.zip(contents) {
            match descriptor {
                Descriptor::Buffer(bytes) => fill(bytes, &mut words),
                Descriptor::Image(image) => {
                    image.texels.iter_mut().flatten().zip(words).for_each(|(old, new)| *old = new)
                }
                Descriptor::Sampler(_) | Descriptor::SampledImage(..) => {}
            }
        }
    }
}

impl Compiler<'_> {
    pub(super) fn new_object(&mut self, sharing: Sharing, size: usize, words: Vec<AtomicU32>) -> u32 {
        self.program.objects.push(ObjectData { sharing, size, words, image: None, binding: None, is_output: false });
        self.program.objects.len() as u32 - 1
    }

    fn new_buffer(&mut self, bytes: &[u8]) -> u32 {
        self.new_object(Sharing::Device, bytes.len(), words_of(bytes))
    }

    fn new_image(&mut self, image: &Image) -> Compiled<u32> {
        let shape = Image::new(image.size, image.layers, image.levels, image.samples, image.format);
        if shape.texels.is_empty() || shape.texels.len() != image.texels.len() || image.size.contains(&0) {
            return Err(Error::Setup(format!(
                "an image has {} texels where its shape needs {}",
                image.texels.len(),
                shape.texels.len()
            )));
        }
        let object = self.new_object(
            Sharing::Device,
            image.texels.len() * 16,
            image.texels.iter().flatten().map(|&word| word.into()).collect(),
        );
        self.program.objects[object as usize].image = Some(Image { texels: Vec::new(), ..shape });
        Ok(object)
    }

    /// Object zero is empty, for null pointers. The addressed buffers follow, as their addresses say.
    pub(super) fn bind_resources(&mut self, resources: &Resources) -> Compiled<()> {
        self.new_buffer(&[]);
        resources.addressed.iter().for_each(|bytes| _ = self.new_buffer(bytes));
        for (&binding, descriptors) in &resources.bindings {
            for descriptor in descriptors {
                let mut bound = Bound::default();
                match descriptor {
                    Descriptor::Buffer(bytes) => bound.buffer = Some(self.new_buffer(bytes)),
                    Descriptor::Image(image) | Descriptor::SampledImage(image, _) => {
                        bound.image = Some(self.new_image(image)?)
                    }
                    Descriptor::Sampler(_) => {}
                }
                if let Descriptor::Sampler(sampler) | Descriptor::SampledImage(_, sampler) = descriptor {
                    bound.sampler = Some(self.program.samplers.len() as u32);
                    self.program.samplers.push(*sampler);
                }
                if let Some(object) = bound.buffer.or(bound.image) {
                    self.program.objects[object as usize].binding = Some(binding);
                }
                self.bindings.entry(binding).or_default().push(bound);
            }
        }
        self.push_constants = self.new_buffer(&resources.push_constants);
        Ok(())
    }

    pub(super) fn initialize_globals(&mut self, entry: &EntryPoint) -> Compiled<()> {
        let module = self.module;
        for &global in module.globals.iter().filter(|&&global| module[global].op == Op::Variable) {
            let class = module.pointer_class(module[global].ty);
            if class == Some(StorageClass::Output) && !entry.interface.contains(&global) {
                continue;
            }
            if class == Some(StorageClass::Output) || module.initializer(global).is_some() {
                self.initialize(global)?;
            }
        }
        Ok(())
    }

    /// Gives a variable the contents that it starts with.
    pub(super) fn initialize(&mut self, variable: Value) -> Compiled<()> {
        let pointer = self.pointer(variable)?;
        match (self.module.initializer(variable), self.constant_word(pointer.object)) {
            (Some(initializer), _) => {
                let regs = self.data(initializer)?;
                self.store(pointer, self.module[initializer].ty, &regs)?;
                if self.module.pointer_class(self.module[variable].ty) == Some(StorageClass::Workgroup) {
                    self.push(super::Step::Barrier);
                }
            }
            (None, Some(object)) if self.program.is_checked && self.calls.len() > 1 => {
                self.emit(move |machine| {
                    machine.active.mask.iter().for_each(|lane| machine.memory.forget(object, lane))
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// How a message names a variable.
    pub(crate) fn describe(&self, variable: Option<Value>) -> String {
        let module = self.module;
        let Some(variable) = variable else { return "the memory behind a pointer".to_owned() };
        let block = || module.struct_data(module.strip_arrays(module.pointee(module[variable].ty)?))?.name;
        let name = module.name(variable).filter(|&name| !module[name].is_empty()).or_else(block);
        match (name, self.binding_of(variable)) {
            (Some(name), _) => format!("`{}`", &module[name]),
            (None, Some((set, binding))) => format!("set {set}, binding {binding}"),
            (None, None) => {
                format!("a {} variable", module.pointer_class(module[variable].ty).unwrap_or(StorageClass::Function))
            }
        }
    }

    fn binding_of(&self, variable: Value) -> Option<(u32, u32)> {
        let number = |kind: Decoration| self.module.decoration(variable, kind).and_then(Decor::literal);
        Some((number(Decoration::DescriptorSet).unwrap_or(0), number(Decoration::Binding)?))
    }

    /// One number for each descriptor that `variable` is bound to. `pick` finds it, if the kind is right.
    fn bound(&self, variable: Value, kind: &str, pick: fn(&Bound) -> Option<u32>) -> Compiled<Vec<u32>> {
        let (set, binding) =
            self.binding_of(variable).ok_or_else(|| self.unsupported("a resource without a binding"))?;
        let numbers = self.bindings.get(&(set, binding)).and_then(|all| all.iter().map(pick).collect());
        numbers.ok_or_else(|| {
            Error::Setup(format!("{} needs {kind} at set {set}, binding {binding}", self.describe(Some(variable))))
        })
    }

    /// Makes the object of a variable, when it is first used.
    pub(super) fn variable(&mut self, variable: Value) -> Compiled<Pointer> {
        let module = self.module;
        let TypeKind::Pointer { class, pointee, .. } = module[module[variable].ty] else {
            return Err(self.unsupported("an untyped variable"));
        };
        self.program.synchronizes |= [Decoration::Volatile, Decoration::Coherent].into_iter().any(|kind| {
            let members = module.struct_data(module.strip_arrays(pointee)).map_or(&[][..], |data| &data.members);
            module.decoration(variable, kind).is_some()
                || members.iter().any(|member| member.decoration(kind).is_some())
        });
        let mut descriptors = None;
        let object = match class {
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                let buffers = self.bound(variable, "a buffer", |bound| bound.buffer)?;
                descriptors = (module.strip_arrays(pointee) != pointee).then_some(buffers.len() as u32);
                buffers[0]
            }
            StorageClass::PushConstant => self.push_constants,
            StorageClass::UniformConstant => self.handles(variable, module.strip_arrays(pointee))?,
            StorageClass::Workgroup => self.workgroup_object(pointee)?,
            StorageClass::Function | StorageClass::Private | StorageClass::Input | StorageClass::Output => {
                let object = self.new_object(
                    Sharing::Invocation,
                    self.size_of(pointee, MatrixLayout::NATURAL)? as usize,
                    Vec::new(),
                );
                self.program.objects[object as usize].is_output = class == StorageClass::Output;
                self.add_ports(variable, class, pointee, object)?;
                object
            }
            class => return Err(self.unsupported(format_args!("the storage class {class}"))),
        };
        Ok(Pointer { descriptors, variable: Some(variable), ..self.pointer_to(object) })
    }

    pub(super) fn pointer_to(&mut self, object: u32) -> Pointer {
        Pointer::new(self.constant(object), self.constant(0))
    }

    /// An object that holds the handles of a descriptor or an array of them, so that loading one is a load.
    fn handles(&mut self, variable: Value, element: Type) -> Compiled<u32> {
        let (images, samplers) = (
            || self.bound(variable, "an image", |bound| bound.image),
            || self.bound(variable, "a sampler", |bound| bound.sampler),
        );
        let words = match self.module[element] {
            TypeKind::Image(_) => images()?,
            TypeKind::Sampler => samplers()?,
            TypeKind::SampledImage(image) => {
                // Before SPIR-V 1.6, a texel buffer has this type too, and no sampler.
                let is_buffer =
                    matches!(self.module[image], TypeKind::Image(image) if image.dim == scoria_spirv::Dim::Buffer);
                let (images, samplers) = (images()?, if is_buffer { Vec::new() } else { samplers()? });
                images
                    .into_iter()
                    .zip(samplers.into_iter().chain(std::iter::repeat(0)))
                    .flat_map(<[u32; 2]>::from)
                    .collect()
            }
            _ => {
                return Err(self.unsupported(format_args!("a resource of the type {}", self.module.type_text(element))));
            }
        };
        Ok(self.new_object(Sharing::Device, words.len() * 4, words.into_iter().map(AtomicU32::new).collect()))
    }

    /// Workgroup blocks with a layout of their own all overlap.
    fn workgroup_object(&mut self, pointee: Type) -> Compiled<u32> {
        let size = self.size_of(pointee, MatrixLayout::NATURAL)? as usize;
        let is_block = Decor::find(self.module.type_decorations(pointee), Decoration::Block).is_some();
        match self
            .program
            .objects
            .iter_mut()
            .enumerate()
            .find(|(_, object)| is_block && object.sharing == Sharing::Workgroup)
        {
            Some((number, shared)) => {
                shared.size = shared.size.max(size);
                Ok(number as u32)
            }
            None => Ok(self.new_object(Sharing::Workgroup, size, Vec::new())),
        }
    }
}
