//! Buffers, textures and samplers: as arguments of the entry function, or as members of argument buffers.

use std::collections::BTreeMap;
use std::fmt::Write;

use scoria_interface::DescriptorType as D;
use scoria_ir::{Decor, TypeKind, Value};
use scoria_spirv::{Decoration, ExecutionMode, StorageClass};
use scoria_text::{Expr, Language, Result};

use crate::entry::Entry;
use crate::images::image_type;
use crate::printer::{Parameter, Printer};
use crate::{Binding, Error, unsupported};

/// The index of the buffer of sizes, where SPIRV-Cross has it.
const SIZES_BUFFER: u32 = 25;
/// Longer arrays need an argument buffer.
const MAX_DISCRETE: u32 = 128;

/// Each kind has its own indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Buffer,
    Texture,
    Sampler,
}

/// How code names a buffer, a texture or a sampler.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    base: String,
    is_indexed: bool,
    /// For a pointer, the cast that it needs, which may be empty.
    pointer: Option<String>,
}

impl Access {
    pub(crate) fn element(&self, index: Option<&Expr>) -> Expr {
        let index =
            if self.is_indexed { format!("[{}]", index.map_or("0".into(), Expr::to_string)) } else { String::new() };
        let element = Expr::atom(format!("{}{index}", self.base));
        self.pointer.as_ref().map_or(element.clone(), |cast| element.prefix(&format!("*{cast}")))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Resource {
    pub(crate) is_array: bool,
    pub(crate) buffer: Option<Access>,
    pub(crate) texture: Option<Access>,
    pub(crate) sampler: Option<Access>,
    pub(crate) size_slot: Option<u32>,
}

/// A variable that is a resource.
struct Declared {
    variable: Value,
    /// None for an unsized array.
    count: Option<u32>,
    /// Each with its type. A buffer's has its address space.
    parts: Vec<(Kind, String)>,
    report: Binding,
    resource: Resource,
}

impl Declared {
    fn bind(&mut self, kind: Kind, index: u32, access: Access) {
        let (own_index, own_access) = match kind {
            Kind::Buffer => (&mut self.report.buffer, &mut self.resource.buffer),
            Kind::Texture => (&mut self.report.texture, &mut self.resource.texture),
            Kind::Sampler => (&mut self.report.sampler, &mut self.resource.sampler),
        };
        (*own_index, *own_access) = (Some(index), Some(access));
    }
}

/// The members that a binding of a layout has, with the types that pad them where the shader has none.
fn padding(ty: D) -> Result<&'static [(Kind, &'static str)]> {
    Ok(match ty {
        D::Sampler => &[(Kind::Sampler, "sampler")],
        D::CombinedImageSampler => &[(Kind::Texture, "texture2d<float>"), (Kind::Sampler, "sampler")],
        D::SampledImage | D::StorageImage | D::UniformTexelBuffer | D::StorageTexelBuffer | D::InputAttachment => {
            &[(Kind::Texture, "texture2d<float>")]
        }
        D::UniformBuffer | D::UniformBufferDynamic => &[(Kind::Buffer, "constant void")],
        // An acceleration structure takes one id and eight bytes, as a pointer does.
        D::StorageBuffer | D::StorageBufferDynamic | D::AccelerationStructure => &[(Kind::Buffer, "device void")],
        D::InlineUniformBlock | D::Tensor => return Err(unsupported(format_args!("a binding of the type {ty}"))),
    })
}

impl Printer<'_> {
    fn declared(&mut self, variable: Value) -> Result<Option<Declared>> {
        let module = self.module;
        let Some(class) = module.pointer_class(module.type_of(variable)).filter(|_| variable != self.facts.sizes)
        else {
            return Ok(None);
        };
        let (whole, name) = (self.pointee(variable), self.name(variable));
        let ty = module.strip_arrays(whole);
        let members = module.struct_data(ty).map_or(&[][..], |data| &data.members);
        let has = |kind| module.decoration(variable, kind).is_some();
        let parts = match (class, module[ty]) {
            (StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant, _) => {
                let is_storage = class == StorageClass::StorageBuffer
                    || Decor::find(module.type_decorations(ty), Decoration::BufferBlock).is_some();
                let is_shared = |kind| has(kind) || members.iter().any(|member| member.decoration(kind).is_some());
                let space = match () {
                    () if !is_storage => "constant",
                    () if is_shared(Decoration::Volatile) || is_shared(Decoration::Coherent) => "volatile device",
                    () if has(Decoration::NonWritable)
                        || members.iter().all(|member| member.decoration(Decoration::NonWritable).is_some()) =>
                    {
                        "const device"
                    }
                    () => "device",
                };
                vec![(Kind::Buffer, format!("{space} {}", self.type_name(ty)?))]
            }
            (StorageClass::UniformConstant, kind) => {
                let texture = image_type(module, ty).map(|image| self.texture_type(variable, image)).transpose()?;
                let samples = matches!(kind, TypeKind::Sampler)
                    || matches!(kind, TypeKind::SampledImage(_))
                        && image_type(module, ty).is_some_and(|image| image.dim != scoria_spirv::Dim::Buffer);
                if texture.is_none() && !samples {
                    return Err(self.type_name(ty).err().unwrap_or_else(|| {
                        unsupported(format_args!("the uniform `{name}`, which is not in a block,"))
                    }));
                }
                texture
                    .map(|ty| (Kind::Texture, ty))
                    .into_iter()
                    .chain(samples.then(|| (Kind::Sampler, "sampler".into())))
                    .collect()
            }
            _ => return Ok(None),
        };
        let count = match module[whole] {
            TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } if element != ty => {
                return Err(unsupported(format_args!("`{name}`, an array of arrays of descriptors,")));
            }
            TypeKind::Array { length, .. } => {
                crate::types::default_bits(module, length).and_then(|bits| bits.try_into().ok())
            }
            TypeKind::RuntimeArray { .. } => None,
            _ => Some(1),
        };
        let number = |kind| module.decoration(variable, kind).and_then(Decor::literal).unwrap_or(0);
        let descriptor = (class != StorageClass::PushConstant)
            .then(|| (number(Decoration::DescriptorSet), number(Decoration::Binding)));
        let resource = Resource { is_array: whole != ty, ..Resource::default() };
        Ok(Some(Declared {
            variable,
            count,
            parts,
            report: Binding { name, descriptor, ..Binding::default() },
            resource,
        }))
    }

    pub(crate) fn bind_resources(&mut self, entry: &mut Entry) -> Result<()> {
        let (module, options) = (self.module, self.options);
        let mut all = Vec::new();
        for &variable in module.globals.iter().filter(|variable| self.facts.used.contains(variable)).collect::<Vec<_>>()
        {
            all.extend(self.declared(variable)?);
        }
        let mut sets: BTreeMap<u32, Vec<&mut Declared>> = BTreeMap::new();
        let mut discrete = Vec::new();
        for declared in &mut all {
            match declared
                .report
                .descriptor
                .filter(|(set, _)| options.argument_buffers && !options.discrete_sets.contains(set))
            {
                Some((set, _)) => sets.entry(set).or_default().push(declared),
                None => discrete.push(declared),
            }
        }
        for binding in options.layout.iter().filter(|_| options.argument_buffers).flat_map(|layout| &layout.bindings) {
            if !options.discrete_sets.contains(&binding.set) {
                sets.entry(binding.set).or_default();
            }
        }
        let mut next = [sets.keys().last().map_or(0, |last| last.saturating_add(1)), 0, 0];
        sets.into_iter().try_for_each(|(set, members)| self.argument_buffer(set, members, entry))?;
        discrete.into_iter().try_for_each(|declared| self.discrete(declared, &mut next, entry))?;

        let mut next_slot = next[Kind::Buffer as usize];
        for Declared { variable, count, mut report, mut resource, .. } in all {
            if self.facts.measured.contains(&variable) {
                report.size_slot = report.buffer.filter(|_| report.argument_buffer.is_none()).or(Some(next_slot));
                next_slot = next_slot.saturating_add(report.argument_buffer.map_or(0, |_| count.unwrap_or(1)));
                resource.size_slot = report.size_slot;
            }
            self.resources.insert(variable, resource);
            entry.bindings.push(report);
        }
        if !self.facts.measured.is_empty() {
            entry.sizes_buffer = Some(SIZES_BUFFER);
            entry.arguments.push(format!("constant uint* spvBufferSizeConstants [[buffer({SIZES_BUFFER})]]"));
            self.parameters.insert(
                self.facts.sizes,
                vec![Parameter { ty: "constant uint*".into(), name: "spvBufferSizeConstants".into() }],
            );
        }
        Ok(())
    }

    /// Fragment interlock orders all that a shader can write.
    fn order_group(&self, ty: &str) -> &'static str {
        let interlocks = ExecutionMode::PixelInterlockOrderedEXT..=ExecutionMode::SampleInterlockUnorderedEXT;
        let is_ordered = self.module.entry_points[0].modes.iter().any(|mode| interlocks.contains(&mode.kind));
        if is_ordered && (ty.contains("device ") || ty.contains("write>")) { ", raster_order_group(0)" } else { "" }
    }

    fn discrete(&mut self, declared: &mut Declared, next: &mut [u32; 3], entry: &mut Entry) -> Result<()> {
        let (name, is_array) = (declared.report.name.clone(), declared.resource.is_array);
        let count = declared.count.filter(|&count| count <= MAX_DISCRETE || declared.parts[0].0 != Kind::Buffer);
        let count = count.ok_or_else(|| {
            Error::new(format!("`{name}` is too long or has no size: it needs argument buffers and a layout"))
        })?;
        let mut parameters = Vec::new();
        for (position, (kind, ty)) in declared.parts.clone().into_iter().enumerate() {
            let own =
                declared.report.descriptor.filter(|_| self.options.bindings_as_indices).map(|(_, binding)| binding);
            let index = own.unwrap_or(next[kind as usize]);
            next[kind as usize] = next[kind as usize].max(index.saturating_add(count));
            let (name, group) = (
                if position == 0 { name.clone() } else { self.fresh_name(&format!("{name}Smplr")) },
                self.order_group(&ty),
            );
            let mut access = Access { base: name.clone(), is_indexed: is_array, pointer: None };
            let attribute = |offset: u32| {
                format!(
                    "[[{}({}){group}]]",
                    ["buffer", "texture", "sampler"][kind as usize],
                    index.saturating_add(offset)
                )
            };
            let parameter = match (kind, is_array) {
                (Kind::Buffer, true) => {
                    let elements: Vec<String> = (0..count).map(|_| self.fresh_name(&name)).collect();
                    entry.arguments.extend(
                        (0..).zip(&elements).map(|(offset, element)| format!("{ty}* {element} {}", attribute(offset))),
                    );
                    entry.prologue.push(format!("spvArray<{ty}*, {count}> {name} = {{{{{}}}}}", elements.join(", ")));
                    access = Access { base: format!("{name}.items"), pointer: Some(String::new()), ..access };
                    format!("thread spvArray<{ty}*, {count}>&")
                }
                (Kind::Buffer, false) => format!("{ty}&"),
                (_, true) => format!("array<{ty}, {count}>"),
                (_, false) => ty,
            };
            if (kind, is_array) != (Kind::Buffer, true) {
                entry.arguments.push(format!("{parameter} {name} {}", attribute(0)));
            }
            parameters.push(Parameter {
                ty: if is_array && kind != Kind::Buffer { format!("thread const {parameter}&") } else { parameter },
                name,
            });
            declared.bind(kind, index, access);
        }
        self.parameters.insert(declared.variable, parameters);
        Ok(())
    }

    fn argument_buffer(&mut self, set: u32, mut members: Vec<&mut Declared>, entry: &mut Entry) -> Result<()> {
        self.require_version(2, 0, "an argument buffer")?;
        // Each binding's count, and its parts with their types.
        let mut bindings: BTreeMap<u32, (u32, Vec<(Kind, String)>)> = BTreeMap::new();
        for known in self
            .options
            .layout
            .iter()
            .flat_map(|layout| &layout.bindings)
            .filter(|known| known.set == set && known.count > 0)
        {
            bindings.insert(
                known.binding,
                (known.count, padding(known.ty)?.iter().map(|&(kind, ty)| (kind, ty.to_owned())).collect()),
            );
        }
        let binding_of = |declared: &Declared| declared.report.descriptor.map_or(0, |(_, binding)| binding);
        for declared in members.iter().filter(|_| self.options.layout.is_none()) {
            let count = declared
                .count
                .ok_or_else(|| Error::new(format!("`{}` has no size: give a layout", declared.report.name)))?;
            let (most, parts) = bindings.entry(binding_of(declared)).or_default();
            *most = count.max(*most);
            parts.extend(
                declared
                    .parts
                    .iter()
                    .filter(|(kind, _)| parts.iter().all(|(known, _)| known != kind))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }

        let (set_type, set_name) = (format!("spvDescriptorSetBuffer{set}"), format!("spvDescriptorSet{set}"));
        let (mut text, mut id) = (format!("struct {set_type} {{\n"), 0_u32);
        for (binding, (count, parts)) in bindings {
            if self.options.bindings_as_indices {
                id = id.max(binding);
            }
            for (kind, filler) in parts {
                let type_in =
                    |declared: &Declared| declared.parts.iter().find(|(own, _)| *own == kind).map(|(_, ty)| ty.clone());
                let mut users: Vec<_> =
                    members.iter_mut().filter(|it| binding_of(it) == binding && type_in(it).is_some()).collect();
                let ty = users.first().and_then(|first| type_in(first)).unwrap_or(filler);
                let name = match users.first() {
                    Some(first) if first.parts[0].0 == kind => first.report.name.clone(),
                    Some(first) => self.fresh_name(&format!("{}Smplr", first.report.name)),
                    None => format!("spvPadding{id}"),
                };
                let (is_indexed, attribute) = (count > 1, format!("[[id({id}){}]]", self.order_group(&ty)));
                _ = match (kind, is_indexed) {
                    (Kind::Buffer, true) => writeln!(text, "    {ty}* {name} {attribute} [{count}];"),
                    (Kind::Buffer, false) => writeln!(text, "    {ty}* {name} {attribute};"),
                    (_, true) => writeln!(text, "    array<{ty}, {count}> {name} {attribute};"),
                    (_, false) => writeln!(text, "    {ty} {name} {attribute};"),
                };
                for user in &mut users {
                    let own = type_in(user).filter(|own| *own != ty);
                    if own.is_some()
                        && (kind != Kind::Buffer
                            || ty.starts_with("constant")
                                != own.as_ref().is_some_and(|own| own.starts_with("constant")))
                    {
                        return Err(unsupported(format_args!(
                            "`{}`, which shares its binding with another type,",
                            user.report.name
                        )));
                    }
                    let pointer = (kind == Kind::Buffer).then(|| own.map_or(String::new(), |own| format!("({own}*)")));
                    user.report.argument_buffer = Some(set);
                    user.bind(kind, id, Access { base: format!("{set_name}.{name}"), is_indexed, pointer });
                }
                id = id.saturating_add(count);
            }
        }
        self.declarations += &(text + "};\n\n");
        entry.arguments.push(format!("constant {set_type}& {set_name} [[buffer({set})]]"));
        for declared in members {
            if declared.report.argument_buffer.is_none() {
                return Err(Error::new(format!("the layout has no binding for `{}`", declared.report.name)));
            }
            self.parameters.insert(
                declared.variable,
                vec![Parameter { ty: format!("constant {set_type}&"), name: set_name.clone() }],
            );
        }
        Ok(())
    }
}
