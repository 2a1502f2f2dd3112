//! The declarations of the global variables that code uses, other than inputs and outputs, and their registers.

use std::fmt::Write;

use scoria_interface::DescriptorType;
use scoria_ir::{Type, TypeKind, Value};
use scoria_opt::lowering::is_uniform_buffer;
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use scoria_text::shading::{self, descriptor_count, descriptor_of, has};
use scoria_text::{Claim, Expr, LANES, Language, Result, assign_slots, held_type, image_type};

use crate::layout::{ROW, offset_of};
use crate::printer::Printer;
use crate::types::is_storage;
use crate::{Binding, unsupported};

/// A constant buffer through which a host supplies built-ins that Direct3D lacks: its name and its members.
type Supplied = (&'static str, &'static str);

const WORKGROUP_COUNT: Supplied = ("SPIRV_Cross_NumWorkgroups", "    uint3 SPIRV_Cross_NumWorkgroups_count;\n");
const VERTEX_INFO: Supplied =
    ("SPIRV_Cross_VertexInfo", "    int SPIRV_Cross_BaseVertex;\n    int SPIRV_Cross_BaseInstance;\n");

/// Something that takes a register.
#[derive(Clone, Copy)]
enum Resource {
    Variable(Value),
    /// The sampler's half of a combined image sampler.
    Sampler(Value),
    Supplied(Supplied),
}

/// The classes of register that a descriptor may need. A storage buffer's depends on whether a shader can write it.
fn classes_of(ty: DescriptorType) -> &'static str {
    use DescriptorType as D;
    match ty {
        D::Sampler => "s",
        D::CombinedImageSampler => "ts",
        D::SampledImage | D::UniformTexelBuffer | D::InputAttachment | D::AccelerationStructure | D::Tensor => "t",
        D::StorageImage | D::StorageTexelBuffer => "u",
        D::UniformBuffer | D::UniformBufferDynamic | D::InlineUniformBlock => "b",
        D::StorageBuffer | D::StorageBufferDynamic => "tu",
    }
}

impl Printer<'_> {
    pub(crate) fn declare_resources(&mut self) -> Result<()> {
        let (module, mut resources) = (self.module, Vec::new());
        let is_used = |&global: &Value| module[global].op == Op::Variable && self.usage.variable(global).is_some();
        for variable in module.globals.iter().copied().filter(is_used).collect::<Vec<Value>>() {
            let outcome = self.declare_own_memory(variable, &mut resources);
            outcome.map_err(|error| error.at(module, module[variable].location))?;
        }
        let uses = |wanted: &[BuiltIn]| wanted.iter().any(|&built_in| self.uses_built_in(built_in));
        let adds_bases = self.options.add_base_indices && uses(&[BuiltIn::VertexIndex, BuiltIn::InstanceIndex]);
        resources.extend(uses(&[BuiltIn::NumWorkgroups]).then_some(Resource::Supplied(WORKGROUP_COUNT)));
        resources.extend(
            (adds_bases || uses(&[BuiltIn::BaseVertex, BuiltIn::BaseInstance]))
                .then_some(Resource::Supplied(VERTEX_INFO)),
        );

        for (resource, binding) in resources.iter().zip(self.registers(&resources)) {
            let location = if let Resource::Variable(variable) = resource { module[*variable].location } else { None };
            self.declare_resource(*resource, binding).map_err(|error| error.at(module, location))?;
        }
        Ok(())
    }

    /// Declares a variable that is the shader's own, and adds any other to `resources`.
    fn declare_own_memory(&mut self, variable: Value, resources: &mut Vec<Resource>) -> Result<()> {
        let (module, ty) = (self.module, held_type(self.module, variable));
        let keyword = match module.pointer_class(module[variable].ty).unwrap_or(StorageClass::Private) {
            StorageClass::Input | StorageClass::Output => return Ok(()),
            StorageClass::Private => "static",
            StorageClass::Workgroup if has(module.type_decorations(ty), Decoration::Block) => {
                return Err(unsupported("a shared block"));
            }
            StorageClass::Workgroup => "groupshared",
            StorageClass::UniformConstant if module.is_data(ty) => "uniform",
            StorageClass::UniformConstant
            | StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant => {
                if let Some(twin) = self.same_bytes(variable, resources) {
                    let name = self.names.value(twin);
                    self.names.set_value(variable, name);
                    return Ok(());
                }
                resources.push(Resource::Variable(variable));
                resources.extend(
                    matches!(module[module.strip_arrays(ty)], TypeKind::SampledImage(_))
                        .then_some(Resource::Sampler(variable)),
                );
                return Ok(());
            }
            class => return Err(unsupported(format_args!("a variable in {class} memory"))),
        };
        let (declaration, initializer) = (self.declaration(variable)?, module.initializer(variable));
        // Code stores that of shared memory.
        let initializer = initializer.filter(|_| keyword != "groupshared");
        let initializer =
            initializer.map(|value| self.value(value)).transpose()?.map_or(String::new(), |it| format!(" = {it}"));
        self.declarations.add(&format!("{keyword} {declaration}{initializer};"));
        Ok(())
    }

    /// An earlier storage buffer that would be declared just as this one. Shaders give one binding several types.
    fn same_bytes(&self, variable: Value, resources: &[Resource]) -> Option<Value> {
        let module = self.module;
        let declared_as = |variable: Value| {
            let is_bytes =
                module.struct_data(held_type(module, variable)).is_some() && !is_uniform_buffer(module, variable);
            let class = self.class_of(Resource::Variable(variable));
            Some((descriptor_of(module, variable)?, class, self.is_coherent(variable))).filter(|_| is_bytes)
        };
        let own = declared_as(variable)?;
        resources.iter().find_map(|resource| match *resource {
            Resource::Variable(other) => (declared_as(other) == Some(own)).then_some(other),
            _ => None,
        })
    }

    fn is_coherent(&self, variable: Value) -> bool {
        [Decoration::Coherent, Decoration::Volatile].into_iter().any(|kind| self.is_decorated(variable, kind, false))
            || self.usage.has(variable, |usage| usage.is_coherent || usage.is_volatile)
    }

    /// Whether a variable, or any or every member of its block, has a decoration.
    fn is_decorated(&self, variable: Value, kind: Decoration, by_all: bool) -> bool {
        let module = self.module;
        let members =
            module.struct_data(module.strip_arrays(held_type(module, variable))).map_or(&[][..], |data| &data.members);
        let count = members.iter().filter(|member| has(&member.decorations, kind)).count();
        has(module.decorations(variable), kind) || count > 0 && (!by_all || count == members.len())
    }

    fn class_of(&self, resource: Resource) -> char {
        let module = self.module;
        let variable = match resource {
            Resource::Variable(variable) => variable,
            Resource::Sampler(_) => return 's',
            Resource::Supplied(_) => return 'b',
        };
        match (module[module.strip_arrays(held_type(module, variable))], image_type(module, module[variable].ty)) {
            (TypeKind::Sampler, _) => 's',
            (_, Some(image)) if is_storage(image) => 'u',
            (TypeKind::Struct(_), _) if is_uniform_buffer(module, variable) => 'b',
            (TypeKind::Struct(_), _) if !self.is_decorated(variable, Decoration::NonWritable, true) => 'u',
            _ => 't',
        }
    }

    /// A set is a space where there are spaces, and a binding is a register unless an array or another set has that.
    fn registers(&self, resources: &[Resource]) -> Vec<Binding> {
        let (module, has_spaces) = (self.module, self.options.shader_model >= (5, 1));
        let (mut bindings, mut claims) = (Vec::new(), Vec::new());
        for &resource in resources {
            let (descriptor, count) = match resource {
                Resource::Variable(variable) | Resource::Sampler(variable) => {
                    (descriptor_of(module, variable), descriptor_count(module, module[variable].ty))
                }
                Resource::Supplied(_) => (None, 1),
            };
            let (class, space) = (self.class_of(resource), descriptor.filter(|_| has_spaces).map_or(0, |(set, _)| set));
            claims.push(Claim { range: (class, space), descriptor, count });
            bindings.push(Binding { name: String::new(), descriptor, class, register: 0, space });
        }
        let of_layout = self.options.layout.iter().flat_map(|layout| &layout.bindings).flat_map(|binding| {
            let (descriptor, space) = (Some((binding.set, binding.binding)), if has_spaces { binding.set } else { 0 });
            let count = if binding.ty == DescriptorType::InlineUniformBlock { 1 } else { binding.count };
            classes_of(binding.ty).chars().map(move |class| Claim { range: (class, space), descriptor, count })
        });
        bindings
            .into_iter()
            .zip(assign_slots(&of_layout.collect::<Vec<Claim<(char, u32)>>>(), &claims))
            .map(|(binding, register)| Binding { register, ..binding })
            .collect()
    }

    fn declare_resource(&mut self, resource: Resource, mut binding: Binding) -> Result<()> {
        let Binding { class, register, space, .. } = binding;
        if register == u32::MAX {
            return Err(unsupported("a second unbounded array of one kind in a set"));
        }
        let space = if self.options.shader_model >= (5, 1) { format!(", space{space}") } else { String::new() };
        let register_text = format!("register({class}{register}{space})");
        let (name, text) = match resource {
            Resource::Supplied((name, members)) => {
                (name.to_owned(), format!("cbuffer {name} : {register_text} {{\n{members}}};"))
            }
            Resource::Variable(variable)
                if self.module.struct_data(held_type(self.module, variable)).is_some() && class == 'b' =>
            {
                let (name, members) = self.constant_buffer(variable)?;
                (name.clone(), format!("cbuffer {name} : {register_text} {{\n{members}}};"))
            }
            Resource::Variable(variable) | Resource::Sampler(variable) => {
                let (mut name, whole) = (self.name(variable), held_type(self.module, variable));
                if let Resource::Sampler(_) = resource {
                    name = self.fresh_name(&format!("{name}_sampler"));
                    self.samplers.insert(variable, Expr::atom(&name));
                }
                if matches!(self.module[whole], TypeKind::RuntimeArray { .. }) {
                    self.require("an array of descriptors without a length", (5, 1))?;
                }
                let (ty, dimensions) = (self.resource_type(variable, class)?, shading::dimensions(self, whole)?);
                (name.clone(), format!("{ty} {name}{dimensions} : {register_text};"))
            }
        };
        self.declarations.add(&text);
        if let Some((set, wanted)) =
            binding.descriptor.filter(|&(_, wanted)| wanted != register && self.options.layout.is_none())
        {
            self.warn(format!("`{name}` at set {set}, binding {wanted} has the register {class}{register}, since {class}{wanted} is taken"));
        }
        binding.name = name;
        self.bindings.push(binding);
        Ok(())
    }

    fn resource_type(&mut self, variable: Value, class: char) -> Result<String> {
        let (module, usage) = (self.module, self.usage.variable(variable).cloned().unwrap_or_default());
        let ty: Type = module.strip_arrays(held_type(module, variable));
        let interlocks = ExecutionMode::PixelInterlockOrderedEXT.0..=ExecutionMode::SampleInterlockUnorderedEXT.0;
        let is_ordered =
            class == 'u' && module.entry_points[0].modes.iter().any(|mode| interlocks.contains(&mode.kind.0));
        if is_ordered {
            self.require("an interlock", (5, 1))?;
        }
        let (coherence, access) = (
            if class == 'u' && self.is_coherent(variable) { "globallycoherent " } else { "" },
            if is_ordered { "RasterizerOrdered" } else { "RW" },
        );
        Ok(match (class, image_type(module, ty), module[ty]) {
            ('s', ..) if usage.compares && usage.samples => {
                return Err(unsupported("a sampler that is used both with and without a depth comparison"));
            }
            ('s', ..) => if usage.compares { "SamplerComparisonState" } else { "SamplerState" }.to_owned(),
            ('b', ..) => {
                self.require("an array of uniform buffers", (5, 1))?;
                format!("ConstantBuffer<{}>", self.element_name(ty)?)
            }
            (_, Some(image), _) => format!("{coherence}{}", self.image_name(image, access)?),
            ('t', _, TypeKind::Struct(_)) => "ByteAddressBuffer".to_owned(),
            (_, _, TypeKind::Struct(_)) => format!("{coherence}{access}ByteAddressBuffer"),
            _ => self.element_name(ty)?,
        })
    }

    /// The name of a `cbuffer`, and a line for each member. A member's name starts with the variable's, if it has one.
    fn constant_buffer(&mut self, variable: Value) -> Result<(String, String)> {
        let (module, block) = (self.module, held_type(self.module, variable));
        let Some(data) = module.struct_data(block) else { return Err(unsupported("this constant buffer")) };
        let name =
            self.fresh_name(data.name.map(|name| &module[name]).filter(|it| !it.is_empty()).unwrap_or("Constants"));
        let prefix = module.name(variable).map_or(if data.name.is_some() { "" } else { &name }, |name| &module[name]);
        let (mut names, mut lines) = (Vec::new(), String::new());
        let mut members: Vec<(u32, String)> = Vec::new();
        for (index, member) in data.members.iter().enumerate() {
            let own = member.name.map_or_else(|| format!("m{index}"), |name| module[name].to_owned());
            let full = self.fresh_name(&if prefix.is_empty() { own } else { format!("{prefix}_{own}") });
            members.push((offset_of(member), self.member_declarator(member, &full)?));
            names.push(Expr::atom(full));
        }
        members.sort_by_key(|(offset, _)| *offset);
        for (offset, declarator) in members {
            let lane = if offset.is_multiple_of(ROW) {
                String::new()
            } else {
                format!(".{}", LANES[(offset % ROW / 4) as usize])
            };
            _ = writeln!(lines, "    {declarator} : packoffset(c{}{lane});", offset / ROW);
        }
        self.constant_buffers.insert(variable, names);
        Ok((name, lines))
    }
}
