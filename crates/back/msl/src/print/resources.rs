//! Buffers, textures and samplers. Each is an argument of the entry function, or a name that that function gives to a
//! member of an argument buffer. So all other code sees them alike.

use std::fmt::Write;

use scoria_ir::{Type, TypeKind};
use scoria_spirv::{Dim, ExecutionMode};
use scoria_text::{Error, Language, Result};

use super::entry::Entry;
use super::{ACCELERATION_STRUCTURE, Printer, lanes_name};
use crate::bind::{Count, Kind, Origin, Resource, Slot, Space};
use crate::features::Feature;

/// Each buffer of an array is an argument of its own. Longer arrays need an argument buffer.
const MOST_LISTED: u32 = 128;

/// A resource as functions take it.
pub(super) struct Bound {
    pub ty: String,
    /// Where a buffer's contents lie.
    pub space: Space,
    pub holds_pointers: bool,
}

/// The argument, or the member of an argument buffer, that holds a slot's descriptors.
struct Holder<'a> {
    slot: &'a Slot,
    expr: String,
    /// The type of one descriptor, and where the descriptors lie.
    element: String,
    space: Space,
}

impl<'m> Printer<'m> {
    pub(super) fn bind_resources(&mut self, entry: &mut Entry) -> Result<()> {
        for resource in &self.context.resources {
            self.variable(resource.variable);
        }
        for (&set, slots) in &self.context.slots.argument_buffers {
            self.argument_buffer(set, slots, entry)?;
        }
        self.context.slots.discrete.iter().try_for_each(|slot| self.discrete(slot, entry))
    }

    fn users(&self, slot: &'m Slot) -> impl Iterator<Item = &'m Resource> + use<'m> {
        let resources = &self.context.resources;
        slot.users.iter().map(|&user| &resources[user])
    }

    /// The user whose type the slot takes. Metal must know if any writes to it.
    fn leader(&self, slot: &'m Slot) -> Option<&'m Resource> {
        self.users(slot).find(|user| self.is_writable(user)).or(self.users(slot).next())
    }

    fn is_writable(&self, resource: &Resource) -> bool {
        match self.context.textures.get(&resource.variable) {
            Some(texture) => texture.is_written,
            None => resource.space(self.module, self.context.options).is_writable(),
        }
    }

    /// The attribute for a slot's index. Fragment interlock orders all that a shader can write.
    fn attribute(&self, slot: &'m Slot, name: &str, index: u32) -> Result<String> {
        let interlocks = ExecutionMode::PixelInterlockOrderedEXT..=ExecutionMode::SampleInterlockUnorderedEXT;
        let is_interlocked = self.module.entry_points[0].modes.iter().any(|mode| interlocks.contains(&mode.kind));
        if is_interlocked && self.users(slot).any(|user| self.is_writable(user)) {
            self.context.options.require(Feature::RasterOrderGroup)?;
            return Ok(format!("[[{name}({index}), raster_order_group(0)]]"));
        }
        Ok(format!("[[{name}({index})]]"))
    }

    /// The type of one descriptor: a handle, or a pointer to a buffer in `space`.
    fn descriptor_type(&mut self, resource: &Resource, space: Space) -> Result<String> {
        let element = resource.element(self.module);
        match self.module[element] {
            TypeKind::Sampler => Ok("sampler".into()),
            TypeKind::Image(_) => self.texture_type(resource),
            TypeKind::Other { .. } => {
                self.context.options.require(Feature::AccelerationStructure)?;
                self.uses_raytracing = true;
                Ok(ACCELERATION_STRUCTURE.into())
            }
            _ => self.declare(element, false, space.keyword(), "*"),
        }
    }

    fn texture_type(&self, resource: &Resource) -> Result<String> {
        let texture = self.context.textures[&resource.variable];
        let shape = match texture.dim {
            Dim::Dim1D => "1d",
            Dim::Dim3D => "3d",
            Dim::Cube => "cube",
            Dim::Buffer => "_buffer",
            _ => "2d",
        };
        let access = match (texture.is_read, texture.is_written) {
            (true, true) => ", access::read_write",
            (false, true) => ", access::write",
            _ if texture.is_coherent => ", access::read",
            _ => "",
        };
        let only_if = |applies: bool, text: &'static str| if applies { text } else { "" };
        let (samples, layers) = (only_if(texture.image.multisampled, "_ms"), only_if(texture.is_arrayed, "_array"));
        let (kind, coherence) = (
            if texture.is_depth { "depth" } else { "texture" },
            only_if(texture.is_coherent, ", memory_coherence_device"),
        );
        let texel = lanes_name(self.module, Type::scalar(texture.scalar))?;
        Ok([kind, shape, samples, layers, "<", texel, access, coherence, ">"].concat())
    }

    fn own_descriptor_type(&mut self, resource: &Resource) -> Result<String> {
        self.descriptor_type(resource, resource.space(self.module, self.context.options))
    }

    fn argument_buffer(&mut self, set: u32, slots: &'m [Slot], entry: &mut Entry) -> Result<()> {
        let is_unbounded =
            self.context.options.device_sets.contains(&set) || slots.iter().any(|slot| slot.count == Count::Unsized);
        let space = if is_unbounded { Space::ConstDevice } else { Space::Constant };
        let [ty, name] =
            ["spvDescriptorSetBuffer", "spvDescriptorSet"].map(|stem| self.fresh_name(&format!("{stem}{set}")));
        let mut text = format!("struct {ty} {{\n");
        for slot in slots {
            let leader = self.leader(slot);
            let element =
                leader.filter(|_| !slot.is_inline).map_or(Ok(slot.filler.into()), |it| self.own_descriptor_type(it))?;
            self.uses_raytracing |= element == ACCELERATION_STRUCTURE;
            let member =
                leader.map_or_else(|| format!("spvPadding{}", slot.index), |leader| self.name(leader.variable));
            let attribute = self.attribute(slot, "id", slot.index)?;
            _ = match (slot.count, slot.kind) {
                (Count::One, _) => writeln!(text, "    {element} {member} {attribute};"),
                (Count::Array(count), Kind::Buffer) => writeln!(text, "    {element} {member} {attribute} [{count}];"),
                (Count::Array(count), _) => writeln!(text, "    array<{element}, {count}> {member} {attribute};"),
                (Count::Unsized, _) => {
                    writeln!(text, "    {}<{element}> {member} {attribute} [1];", self.helpers.name("spvDescriptor"))
                }
            };
            let holder = Holder { slot, expr: format!("{name}.{member}"), element, space };
            self.users(slot).try_for_each(|user| self.alias(user, &holder, entry))?;
        }
        _ = writeln!(self.declarations, "{text}}};\n");
        entry.arguments.push(format!("{} {ty}& {name} [[buffer({set})]]", space.keyword()));
        Ok(())
    }

    fn discrete(&mut self, slot: &'m Slot, entry: &mut Entry) -> Result<()> {
        let Some(leader) = self.leader(slot) else { return Ok(()) };
        let (options, element, own_name) =
            (self.context.options, self.own_descriptor_type(leader)?, self.name(leader.variable));
        let attribute = self.attribute(slot, slot.kind.attribute(), slot.index)?;
        let is_direct = slot.users.len() == 1 && (slot.count == Count::One || slot.kind != Kind::Buffer);
        let name = if is_direct { own_name.clone() } else { self.fresh_name(&format!("{own_name}_binding")) };
        let mut holder = Holder { slot, expr: name.clone(), element: element.clone(), space: Space::Thread };
        match (slot.count, slot.kind) {
            (Count::One, _) if is_direct => {
                let ty = self.bind(leader, &holder)?;
                entry.arguments.push([ty, name, attribute].join(" "));
                return Ok(());
            }
            (Count::One, _) => entry.arguments.push(format!("{element} {name} {attribute}")),
            (Count::Unsized, _) => {
                options.require(Feature::ArgumentBuffer)?;
                holder.space = Space::ConstDevice;
                entry.arguments.push(format!("const device void* {name} {attribute}"));
            }
            (Count::Array(count @ ..=MOST_LISTED), Kind::Buffer) => {
                let mut elements = Vec::new();
                for offset in 0..count {
                    let (each, attribute) = (
                        self.fresh_name(&format!("{own_name}_{offset}")),
                        self.attribute(slot, "buffer", slot.index + offset)?,
                    );
                    entry.arguments.push(format!("{element} {each} {attribute}"));
                    elements.push(each);
                }
                entry.prologue.push(format!("{element} {name}[] = {{{}}}", elements.join(", ")));
            }
            (Count::Array(_), Kind::Buffer) => {
                return Err(Error::new(format!("`{own_name}` has too many buffers: it needs an argument buffer")));
            }
            (Count::Array(count), kind) => {
                options.require(if kind == Kind::Texture { Feature::TextureArray } else { Feature::SamplerArray })?;
                entry.arguments.push(format!("array<{element}, {count}> {name} {attribute}"));
            }
        }
        if is_direct {
            self.bind(leader, &holder).map(drop)
        } else {
            self.users(slot).try_for_each(|user| self.alias(user, &holder, entry))
        }
    }

    /// Records how functions take a resource, and gives that type.
    fn bind(&mut self, resource: &Resource, holder: &Holder<'_>) -> Result<String> {
        let (module, slot) = (self.module, holder.slot);
        let space = if slot.is_inline { holder.space } else { resource.space(module, self.context.options) };
        let (element, is_handle) = (self.descriptor_type(resource, space)?, resource.is_handle(module));
        // Pointers with offsets added are copies.
        let table = if slot.dynamic_offset.is_some() { Space::Thread } else { holder.space };
        let table = table.keyword().trim_start_matches("const ");
        let ty = match slot.count {
            _ if resource.count == Count::One && is_handle => element,
            _ if resource.count == Count::One => self.declare(resource.element(module), false, space.keyword(), "&")?,
            Count::Array(count) if slot.kind != Kind::Buffer => format!("const {table} array<{element}, {count}>&"),
            _ => format!("{element} const {table}*"),
        };
        let holds_pointers = resource.count != Count::One && !is_handle;
        self.bound.insert(resource.variable, Bound { ty: ty.clone(), space, holds_pointers });
        Ok(ty)
    }

    /// Declares a resource's name for what `holder` holds.
    fn alias(&mut self, resource: &Resource, holder: &Holder<'_>, entry: &mut Entry) -> Result<()> {
        let (slot, expr, name, ty) =
            (holder.slot, &holder.expr, self.name(resource.variable), self.bind(resource, holder)?);
        let element = self.descriptor_type(resource, self.bound[&resource.variable].space)?;
        let value = if resource.count == Count::One {
            let descriptor =
                if slot.is_inline { format!("({element}){expr}") } else { self.descriptor(holder, &element, 0) };
            if ty.ends_with('&') { format!("*{descriptor}") } else { descriptor }
        } else if slot.dynamic_offset.is_some() {
            let (copies, count) = (self.fresh_name(&format!("{name}_moved")), resource.count.min(slot.count).indices());
            let pointers: Vec<String> = (0..count).map(|index| self.descriptor(holder, &element, index)).collect();
            entry.prologue.push(format!("{element} {copies}[] = {{{}}}", pointers.join(", ")));
            copies
        } else if element == holder.element && slot.count != Count::Unsized {
            expr.clone()
        } else {
            format!("({ty}){expr}")
        };
        entry.prologue.push(format!("{ty} {name} = {value}"));
        Ok(())
    }

    /// One of the descriptors that `holder` holds, as the type `element`, with any dynamic offset added.
    fn descriptor(&mut self, holder: &Holder<'_>, element: &str, index: u32) -> String {
        let (slot, expr) = (holder.slot, &holder.expr);
        let held = match slot.count {
            Count::One => expr.clone(),
            Count::Array(_) => format!("{expr}[{index}]"),
            Count::Unsized => format!("{expr}[{index}].value"),
        };
        let memory =
            |ty: &str| ty.ends_with('*').then(|| if ty.starts_with("constant") { "constant" } else { "device" });
        let typed = if element == holder.element {
            held
        } else if memory(element).is_some() && memory(element) == memory(&holder.element) {
            format!("({element}){held}")
        } else {
            format!("({element} const {}&){held}", holder.space.keyword().trim_start_matches("const "))
        };
        let offsets = self.context.auxiliary_buffers.dynamic_offsets.map(Origin::Auxiliary);
        let offsets = self.context.resources.iter().find(|resource| Some(resource.origin) == offsets);
        let (Some(first), Some(offsets), Some(memory)) = (slot.dynamic_offset, offsets, memory(element)) else {
            return typed;
        };
        format!(
            "({element})(({memory} char*){typed} + {}[{}])",
            self.variable(offsets.variable),
            first.saturating_add(index)
        )
    }
}
