//! The declarations of the global variables that code uses, other than inputs and outputs.

use std::fmt::Write;

use scoria_interface::DescriptorType;
use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_opt::lowering::is_uniform_buffer;
use scoria_spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};
use scoria_text::shading::{descriptor_count, descriptor_of, has, number};
use scoria_text::{Claim, Language, Result, VariableUse, assign_slots, held_type, image_type};

use crate::features::{COMPUTE, ENHANCED_LAYOUTS, NON_UNIFORM, desktop_extension, since, vulkan};
use crate::layout::{BlockLayout, Packing, block_layout};
use crate::printer::Printer;
use crate::stage_io::is_stage_block;
use crate::{Binding, Error, Options, unsupported};

const MEMORY_QUALIFIERS: [(Decoration, &str); 5] = [
    (Decoration::Coherent, "coherent "),
    (Decoration::Volatile, "volatile "),
    (Decoration::Restrict, "restrict "),
    (Decoration::NonWritable, "readonly "),
    (Decoration::NonReadable, "writeonly "),
];

/// OpenGL's ranges of bindings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Range {
    Textures,
    Images,
    UniformBlocks,
    StorageBlocks,
}

impl Range {
    /// What a binding of a pipeline layout takes. A separate sampler takes nothing.
    fn claim(binding: &scoria_interface::Binding) -> Option<Claim<Self>> {
        use DescriptorType as D;
        let (range, count) = match binding.ty {
            D::CombinedImageSampler | D::SampledImage | D::UniformTexelBuffer | D::InputAttachment => {
                (Self::Textures, binding.count)
            }
            D::StorageImage | D::StorageTexelBuffer => (Self::Images, binding.count),
            D::UniformBuffer | D::UniformBufferDynamic => (Self::UniformBlocks, binding.count),
            D::InlineUniformBlock => (Self::UniformBlocks, 1),
            D::StorageBuffer | D::StorageBufferDynamic => (Self::StorageBlocks, binding.count),
            D::Sampler | D::AccelerationStructure | D::Tensor => return None,
        };
        Some(Claim { range, descriptor: Some((binding.set, binding.binding)), count })
    }
}

/// Whether a variable is a block with a layout in memory.
pub(crate) fn is_buffer(module: &Module, variable: Value, options: &Options) -> bool {
    let ty = module.strip_arrays(held_type(module, variable));
    match module.pointer_class(module[variable].ty).filter(|_| module[variable].op == Op::Variable) {
        Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR) => true,
        Some(StorageClass::PushConstant) => options.vulkan || options.push_constants_as_block,
        Some(StorageClass::Workgroup) => has(module.type_decorations(ty), Decoration::Block),
        _ => false,
    }
}

/// Whether it is a block whose usual packing is `std140`.
pub(crate) fn is_uniform_block(module: &Module, variable: Value, options: &Options) -> bool {
    let is_pushed = options.vulkan && module.pointer_class(module[variable].ty) == Some(StorageClass::PushConstant);
    is_uniform_buffer(module, variable) && !is_pushed
}

pub(crate) fn is_block(module: &Module, variable: Value, options: &Options) -> bool {
    match module.pointer_class(module[variable].ty) {
        Some(StorageClass::Input | StorageClass::Output) => {
            is_stage_block(module, module.strip_arrays(held_type(module, variable)))
        }
        _ => is_buffer(module, variable, options),
    }
}

/// The qualifiers that stand for what accesses say.
pub(crate) fn ordering(usage: &VariableUse) -> &'static str {
    match (usage.is_volatile, usage.is_coherent) {
        (true, _) => "volatile ",
        (_, true) => "coherent ",
        _ => "",
    }
}

fn format_name(format: ImageFormat) -> String {
    match format {
        ImageFormat::R11fG11fB10f => "r11f_g11f_b10f".to_owned(),
        _ => format.to_string().replace("Snorm", "_snorm").replace("A2", "_a2").to_ascii_lowercase(),
    }
}

impl Printer<'_> {
    pub(crate) fn declare_resources(&mut self) -> Result<()> {
        let module = self.module;
        let is_declared = |&global: &Value| match module.pointer_class(module[global].ty) {
            _ if module[global].op != Op::Variable => false,
            Some(StorageClass::Input | StorageClass::Output) => false,
            // A task shader's payload goes with its last instruction, and an incoming one is part of the interface.
            Some(StorageClass::TaskPayloadWorkgroupEXT) => module.entry_points[0].interface.contains(&global),
            _ => self.usage.variable(global).is_some(),
        };
        let variables: Vec<Value> = module.globals.iter().copied().filter(is_declared).collect();
        for (&variable, slot) in variables.iter().zip(self.opengl_slots(&variables)) {
            self.declare_variable(variable, slot).map_err(|error| error.at(module, module[variable].location))?;
        }
        Ok(())
    }

    fn range_of(&self, variable: Value) -> Option<Range> {
        let module = self.module;
        match (image_type(module, module[variable].ty), module.pointer_class(module[variable].ty)?) {
            (Some(image), _) if image.sampled == 2 && image.dim != Dim::SubpassData => Some(Range::Images),
            (Some(_), _) => Some(Range::Textures),
            (_, StorageClass::Workgroup) => None,
            _ if !is_buffer(module, variable, self.options) => None,
            _ => Some(if is_uniform_buffer(module, variable) { Range::UniformBlocks } else { Range::StorageBlocks }),
        }
    }

    /// OpenGL has no sets, so a resource keeps its binding only if no other of its kind has that. Variables with the
    /// same descriptor and sampler are views of one resource.
    fn opengl_slots(&mut self, variables: &[Value]) -> Vec<Option<u32>> {
        let (module, mut claims, mut owners) = (self.module, Vec::new(), Vec::new());
        let claim_of = |&variable: &Value| {
            let range = self.range_of(variable).filter(|_| !self.options.vulkan)?;
            let (descriptor, count) = (descriptor_of(module, variable), descriptor_count(module, module[variable].ty));
            let owner = (range, descriptor.ok_or(variable), self.raised.samplers.get(&variable).copied());
            Some(owners.iter().position(|known| *known == owner).unwrap_or_else(|| {
                owners.push(owner);
                claims.push(Claim { range, descriptor, count });
                claims.len() - 1
            }))
        };
        let indices: Vec<Option<usize>> = variables.iter().map(claim_of).collect();
        let of_layout = self.options.layout.iter().flat_map(|layout| &layout.bindings).filter_map(Range::claim);
        let slots = assign_slots(&of_layout.collect::<Vec<Claim<Range>>>(), &claims);
        indices.into_iter().map(|index| Some(slots[index?])).collect()
    }

    fn declare_variable(&mut self, variable: Value, slot: Option<u32>) -> Result<()> {
        let (module, ty) = (self.module, held_type(self.module, variable));
        let class = module.pointer_class(module[variable].ty).unwrap_or(StorageClass::Private);
        if matches!(module[ty], TypeKind::RuntimeArray { .. }) {
            self.require("an array of descriptors without a length", NON_UNIFORM)?;
        }
        let mut layout = self.placement(variable, slot)?;
        if is_buffer(module, variable, self.options) {
            return self.declare_buffer(variable, class, layout, slot);
        }
        let keyword = match class {
            StorageClass::Private => "",
            StorageClass::Workgroup => "shared ",
            StorageClass::UniformConstant | StorageClass::PushConstant => "uniform ",
            StorageClass::TaskPayloadWorkgroupEXT => "taskPayloadSharedEXT ",
            StorageClass::HitAttributeKHR => "hitAttributeEXT ",
            StorageClass::RayPayloadKHR => "rayPayloadEXT ",
            StorageClass::IncomingRayPayloadKHR => "rayPayloadInEXT ",
            StorageClass::CallableDataKHR => "callableDataEXT ",
            StorageClass::IncomingCallableDataKHR => "callableDataInEXT ",
            _ => return Err(unsupported(format_args!("a variable in {class} memory"))),
        };
        if keyword.starts_with("ray") || keyword.starts_with("callable") {
            layout.push(format!("location = {}", self.payloads.len()));
            self.payloads.insert(variable, self.payloads.len() as u32);
        }
        let image = image_type(module, ty).filter(|image| image.sampled == 2 && image.dim != Dim::SubpassData);
        layout
            .extend(image.filter(|image| image.format != ImageFormat::Unknown).map(|image| format_name(image.format)));
        let memory = image.map(|image| self.image_qualifiers(variable, image.format)).transpose()?.unwrap_or_default();
        let (declarator, initializer) = (self.typed_name(variable, ty)?, self.initializer(variable, class)?);
        self.declarations.add(&format!("{}{memory}{keyword}{declarator}{initializer};", layout_text(&layout)));
        if keyword == "uniform " {
            let name = self.name(variable);
            self.report(variable, name, slot);
        }
        Ok(())
    }

    fn initializer(&mut self, variable: Value, class: StorageClass) -> Result<String> {
        match self.module.initializer(variable) {
            None => Ok(String::new()),
            Some(_) if class == StorageClass::Workgroup => self
                .require("shared memory that starts at zero", vulkan("GL_EXT_null_initializer"))
                .map(|()| " = {}".to_owned()),
            Some(value) => Ok(format!(" = {}", self.value(value)?)),
        }
    }

    /// GLSL wants to be told what a shader does not do with some images.
    fn image_qualifiers(&mut self, variable: Value, format: ImageFormat) -> Result<String> {
        let usage = self.usage.variable(variable).cloned().unwrap_or_default();
        let mut decorations = self.module.decorations(variable).to_vec();
        let is_restricted =
            self.options.es && !matches!(format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui);
        if format == ImageFormat::Unknown && self.options.es {
            return Err(Error::new("a storage image without a format needs desktop GLSL"));
        }
        if format == ImageFormat::Unknown && usage.is_read {
            self.require("reading an image without a format", desktop_extension("GL_EXT_shader_image_load_formatted"))?;
        }
        if is_restricted && usage.is_read && usage.is_written {
            return Err(Error::new(format!("GLSL ES cannot both read and write an image of {}", format_name(format))));
        }
        decorations.extend(
            (!usage.is_read && (is_restricted || format == ImageFormat::Unknown))
                .then(|| Decoration::NonReadable.into()),
        );
        decorations.extend((!usage.is_written && is_restricted).then(|| Decoration::NonWritable.into()));
        Ok(memory_qualifiers(&decorations, &usage))
    }

    /// The layout qualifiers that say where a resource is bound.
    fn placement(&mut self, variable: Value, slot: Option<u32>) -> Result<Vec<String>> {
        let (module, options) = (self.module, self.options);
        let decorations = module.decorations(variable);
        if options.vulkan {
            let names = [
                (Decoration::InputAttachmentIndex, "input_attachment_index"),
                (Decoration::DescriptorSet, "set"),
                (Decoration::Binding, "binding"),
            ];
            return Ok(names
                .into_iter()
                .filter_map(|(kind, name)| Some(format!("{name} = {}", number(decorations, kind)?)))
                .collect());
        }
        let is_core = since(420, 310).is_met(options);
        let Some(slot) = slot.filter(|_| is_core || options.bindings_by_extension && !options.es) else {
            let location = number(decorations, Decoration::Location).filter(|_| since(430, 310).is_met(options));
            return Ok(location.map(|location| format!("location = {location}")).into_iter().collect());
        };
        if !is_core {
            self.require("a binding", desktop_extension("GL_ARB_shading_language_420pack"))?;
        }
        Ok(vec![format!("binding = {slot}")])
    }

    fn report(&mut self, variable: Value, name: String, slot: Option<u32>) {
        let descriptor = descriptor_of(self.module, variable);
        if let (Some((set, binding)), Some(slot)) = (descriptor, slot)
            && slot != binding
            && self.options.layout.is_none()
        {
            let message = format!(
                "`{name}` at set {set}, binding {binding} has OpenGL's binding {slot}, since {binding} is taken"
            );
            self.raised.warnings.push(Error::new(message).at(self.module, self.module[variable].location));
        }
        let sampler = self.raised.samplers.get(&variable).and_then(|&sampler| descriptor_of(self.module, sampler));
        self.bindings.push(Binding { name, descriptor, sampler, slot });
    }

    /// A block's name, and its instance's with a space before it. A block that had no instance name keeps having none.
    pub(crate) fn name_block(&mut self, variable: Value, block: Type) -> (String, String) {
        let module = self.module;
        let own = module.struct_data(block).and_then(|data| data.name).map_or("", |name| &module[name]);
        let name = self.fresh_name(if own.is_empty() { "Block" } else { own });
        let is_anonymous = held_type(module, variable) == block
            && module.name(variable).map_or(!own.is_empty(), |name| module[name].is_empty());
        if is_anonymous && self.names.make_members_global(block) {
            self.anonymous_blocks.insert(variable);
            return (name, String::new());
        }
        (name, format!(" {}", self.name(variable)))
    }

    fn declare_buffer(
        &mut self,
        variable: Value,
        class: StorageClass,
        placement: Vec<String>,
        slot: Option<u32>,
    ) -> Result<()> {
        let (module, whole) = (self.module, held_type(self.module, variable));
        let (block, is_uniform) = (module.strip_arrays(whole), is_uniform_block(module, variable, self.options));
        let layout =
            block_layout(module, block, is_uniform, self.options).ok_or_else(|| unsupported("this block's layout"))?;
        let mut qualifiers = vec![self.packing_name(layout.packing, is_uniform)?.to_owned()];
        let keyword = match class {
            StorageClass::PushConstant if self.options.vulkan => {
                qualifiers.push("push_constant".to_owned());
                "uniform"
            }
            StorageClass::ShaderRecordBufferKHR => {
                qualifiers.push("shaderRecordEXT".to_owned());
                "buffer"
            }
            StorageClass::Workgroup => {
                self.require("a shared block", vulkan("GL_EXT_shared_memory_block")).map(|()| "shared")?
            }
            _ if is_uniform => "uniform",
            _ => self.require("a storage buffer", COMPUTE).map(|()| "buffer")?,
        };
        qualifiers.extend(placement);

        let members = module.struct_data(block).map_or(&[][..], |data| &data.members);
        let all_have = |&(kind, _): &(Decoration, &str)| {
            !members.is_empty() && members.iter().all(|it| has(&it.decorations, kind))
        };
        let mut shared: Vec<Decor> =
            MEMORY_QUALIFIERS.into_iter().filter(all_have).map(|(kind, _)| kind.into()).collect();
        shared.extend_from_slice(module.decorations(variable));
        let usage = self.usage.variable(variable).cloned().unwrap_or_default();
        let memory = if keyword == "buffer" { memory_qualifiers(&shared, &usage) } else { String::new() };
        if keyword != "buffer" {
            shared.extend(MEMORY_QUALIFIERS.map(|(kind, _)| Decor::from(kind)));
        }
        let (name, instance) = self.name_block(variable, block);
        let (members, dimensions) = (self.block_members(block, &layout, &shared)?, self.dimensions(whole)?);
        self.declarations.add(&format!(
            "{}{memory}{keyword} {name} {{\n{members}}}{instance}{dimensions};",
            layout_text(&qualifiers)
        ));
        if !matches!(class, StorageClass::Workgroup | StorageClass::ShaderRecordBufferKHR) {
            self.report(variable, name, slot);
        }
        Ok(())
    }

    pub(crate) fn packing_name(&mut self, packing: Packing, is_uniform: bool) -> Result<&'static str> {
        if packing == Packing::Scalar || packing == Packing::Std430 && is_uniform {
            self.require("this packing", vulkan("GL_EXT_scalar_block_layout"))?;
        }
        Ok(match packing {
            Packing::Std140 => "std140",
            Packing::Std430 => "std430",
            Packing::Scalar => "scalar",
        })
    }

    /// A line for each member, without the qualifiers that the block has. Where offsets cannot be stated, gaps are filled.
    pub(crate) fn block_members(&mut self, block: Type, layout: &BlockLayout, of_block: &[Decor]) -> Result<String> {
        let (module, mut text) = (self.module, String::new());
        let has_offsets = self.options.vulkan || ENHANCED_LAYOUTS.is_met(self.options);
        let members = module.struct_data(block).map_or(&[][..], |data| &data.members);
        for ((index, member), placement) in (0..).zip(members).zip(&layout.members) {
            let mut qualifiers: Vec<String> =
                placement.is_row_major.then(|| "row_major".to_owned()).into_iter().collect();
            match placement.gap_from {
                Some(_) if has_offsets => qualifiers.push(format!("offset = {}", placement.offset)),
                Some(end) => self.fill_gap(end..placement.offset, &mut text),
                None => {}
            }
            let own: Vec<Decor> =
                member.decorations.iter().filter(|decor| !has(of_block, decor.kind)).cloned().collect();
            let memory = memory_qualifiers(&own, &VariableUse::default());
            _ = writeln!(text, "    {}{memory}{};", layout_text(&qualifiers), self.member_declarator(block, index)?);
        }
        Ok(if members.is_empty() { "    int empty;\n".to_owned() } else { text })
    }

    /// Words up to a multiple of 16 bytes, then vectors, then words: every packing lays those out alike.
    fn fill_gap(&mut self, mut gap: std::ops::Range<u32>, text: &mut String) {
        while gap.start + 4 <= gap.end {
            let (name, vectors) = (self.fresh_name("spvPadding"), (gap.end - gap.start) / 16);
            if gap.start.is_multiple_of(16) && vectors > 0 {
                _ = writeln!(text, "    uvec4 {name}[{vectors}];");
                gap.start += vectors * 16;
            } else {
                _ = writeln!(text, "    uint {name};");
                gap.start += 4;
            }
        }
    }
}

fn layout_text(qualifiers: &[String]) -> String {
    if qualifiers.is_empty() { String::new() } else { format!("layout({}) ", qualifiers.join(", ")) }
}

fn memory_qualifiers(decorations: &[Decor], usage: &VariableUse) -> String {
    let is_used = |name: &str| name == ordering(usage);
    MEMORY_QUALIFIERS
        .into_iter()
        .filter(|&(kind, name)| has(decorations, kind) || is_used(name))
        .map(|(_, name)| name)
        .collect()
}
