//! What a run wrote: saved to files, or shown as text or JSON.

use std::fmt::Write;

use scoria_cpu::{Descriptor, Report};
use scoria_interface::{Shader, scalar_json};
use serde_json::{Map, Value, json};

use super::images;
use super::place::{Place, byte_size, read_scalar};
use super::resources::{Bound, Slot};
use crate::io;

pub(super) struct Results<'a> {
    shader: Shader<'a>,
    bound: &'a Bound,
    printed: &'a [String],
    /// The descriptors of the bindings that were stored to, less those that have been saved.
    written: Vec<Slot<'a>>,
    pub(super) outputs: Map<String, Value>,
}

impl<'a> Results<'a> {
    pub(super) fn new(shader: Shader<'a>, bound: &'a Bound, run: &'a Report) -> Self {
        let elements = |&(set, binding): &(u32, u32)| {
            let first = Slot::find(shader, &format!("{set}.{binding}")).ok();
            let count = bound.resources.bindings.get(&(set, binding)).map_or(0, Vec::len);
            (0..count as u32).filter_map(move |element| Some(Slot { element, ..first? }))
        };
        Self {
            shader,
            bound,
            printed: &run.printed,
            written: run.written.iter().flat_map(elements).collect(),
            outputs: Map::new(),
        }
    }

    fn contents(&self, slot: Slot<'_>) -> Option<&'a Descriptor> {
        self.bound.resources.bindings.get(&slot.key())?.get(slot.element as usize)
    }

    pub(super) fn save_only_resource(&mut self, path: &str) -> Result<(), String> {
        match self.written[..] {
            [only] => self.save_slot(only, path),
            _ => Err(format!(
                "-o needs the shader to write one resource, but it wrote {}: use --save",
                self.written.len()
            )),
        }
    }

    pub(super) fn save(&mut self, resource: &str, path: &str) -> Result<(), String> {
        self.save_slot(Slot::find(self.shader, resource)?, path)
    }

    fn save_slot(&mut self, slot: Slot<'_>, path: &str) -> Result<(), String> {
        self.written.retain(|other| (other.key(), other.element) != (slot.key(), slot.element));
        match (self.contents(slot), slot.image(self.shader)) {
            (Some(Descriptor::Buffer(bytes)), _) => io::write(path, bytes),
            (Some(Descriptor::Image(image)), Some(declared)) => {
                io::write(path, &images::image_png(image, images::channel_type(declared.scalar))?)
            }
            _ => Err(format!("`{}` has nothing to save", slot.variable.name)),
        }
    }

    /// A buffer's members, or an image's size and texels.
    fn value(&self, slot: Slot<'_>) -> Value {
        match (self.contents(slot), slot.image(self.shader)) {
            (Some(Descriptor::Buffer(bytes)), _) => {
                Place::of_block(&self.shader.module.types, slot.variable.ty).read(bytes)
            }
            (Some(Descriptor::Image(image)), Some(declared)) => {
                let (scalar, count) = (images::channel_type(declared.scalar), images::channel_count(image.format));
                let texel = |texel: &[u32; 4]| match texel[..count] {
                    [only] => scalar_json(scalar, only.into()),
                    ref channels => channels.iter().map(|&bits| scalar_json(scalar, bits.into())).collect(),
                };
                json!({ "size": image.size, "layers": image.layers, "texels": image.texels.iter().map(texel).collect::<Value>() })
            }
            _ => Value::Null,
        }
    }

    /// The buffers behind addresses that have changed.
    fn memories(&self) -> Map<String, Value> {
        let changed = self
            .bound
            .memories
            .iter()
            .zip(&self.bound.resources.addressed)
            .filter(|((.., before), after)| before != *after);
        let values =
            |scalar, bytes| (0..).map_while(|index| read_scalar(bytes, index * byte_size(scalar), scalar)).collect();
        changed.map(|((name, scalar, _), bytes)| (name.clone(), values(*scalar, bytes))).collect()
    }

    pub(super) fn into_json(self) -> Map<String, Value> {
        let resource = |&slot: &Slot<'_>| {
            let ((set, binding), name) = (slot.key(), &slot.variable.name);
            json!({ "set": set, "binding": binding, "element": slot.element, "name": name, "value": self.value(slot) })
        };
        let (resources, memories) = (self.written.iter().map(resource).collect(), self.memories().into());
        let parts = [
            ("printed", self.printed.into()),
            ("resources", resources),
            ("memories", memories),
            ("outputs", self.outputs.into()),
        ];
        parts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    pub(super) fn into_text(self) -> String {
        let mut text: String =
            self.printed.iter().map(|message| format!("{}\n", message.trim_end_matches('\n'))).collect();
        let mut section = |title: &str, fields: &Map<String, Value>| {
            if !fields.is_empty() {
                _ = writeln!(text, "{title}");
                fields.iter().for_each(|(name, value)| _ = writeln!(text, "  {name} = {}", one_line(value)));
            }
        };
        for &slot in &self.written {
            let ((set, binding), name) = (slot.key(), &slot.variable.name);
            let index = if slot.descriptor.is_array { format!("[{}]", slot.element) } else { String::new() };
            if let Value::Object(fields) = self.value(slot) {
                section(&format!("set {set}, binding {binding}: {name}{index}"), &fields);
            }
        }
        section("memory", &self.memories());
        section("outputs", &self.outputs);
        text
    }
}

fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            format!(
                "{{{}}}",
                fields
                    .iter()
                    .map(|(name, field)| format!("{name}: {}", one_line(field)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
