//! A [`Reflection`] as JSON. Programs read this, so keys may be added but never changed or removed.

use scoria_ir::eval::Scalar;
use scoria_spirv::{BuiltIn, Decoration, StorageClass};
use serde_json::{Value, json};

use crate::{
    Constant, Decorations, Descriptor, Enabler, EntryPoint, Reflection, Requirement, SpecConstant, Type, TypeId,
    Variable,
};

/// Drops the keys whose values are null.
fn present(mut object: Value) -> Value {
    if let Some(map) = object.as_object_mut() {
        map.retain(|_, value| !value.is_null());
    }
    object
}

fn list<T>(items: impl IntoIterator<Item = T>, describe: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

/// The number or Boolean with these bits. JSON has no infinities or NaNs, so those are strings.
pub fn scalar_json(scalar: Scalar, bits: u64) -> Value {
    if scalar == Scalar::Bool {
        return (bits != 0).into();
    }
    if scalar.is_int() {
        return if scalar.is_signed() { scalar.sign_extend(bits).into() } else { bits.into() };
    }
    // The shortest text of a narrow float reads better than the exact value of its bits.
    let wide = scalar.decode(bits);
    let text = if scalar == Scalar::F64 { wide.to_string() } else { (wide as f32).to_string() };
    text.parse().ok().and_then(serde_json::Number::from_f64).map_or_else(|| text.into(), Value::Number)
}

impl SpecConstant {
    pub fn default_value(&self) -> Value {
        scalar_json(self.scalar, self.default_bits)
    }

    pub fn type_name(&self) -> String {
        crate::reflect::numeric_name(self.scalar, 1, 1)
    }
}

impl Reflection {
    pub fn to_json(&self) -> Value {
        json!({
            "spirv_version": self.version.to_string(),
            "entry_points": list(&self.entry_points, |entry| self.entry_point_json(entry)),
            "descriptors": list(self.sorted_descriptors(), |(variable, found)| self.descriptor_json(variable, found)),
            "push_constants": list(self.push_constants(), |(variable, bytes)| json!({
                "name": variable.name,
                "offset": bytes.start,
                "size": bytes.end - bytes.start,
                "used_by": self.users(variable),
                "members": self.members_json(variable.ty),
            })),
            "specialization_constants": list(&self.spec_constants, |constant| present(json!({
                "id": constant.spec_id,
                "name": constant.name,
                "type": constant.type_name(),
                "default": constant.default_value(),
            }))),
            "capabilities": list(&self.capabilities, |capability| capability.to_string().into()),
            "extensions": self.extensions,
            "requirements": list(self.requirements(), requirement_json),
        })
    }

    pub(crate) fn sorted_descriptors(&self) -> Vec<(&Variable, Descriptor)> {
        let mut descriptors: Vec<_> = self.descriptors().collect();
        descriptors.sort_by_key(|(_, descriptor)| (descriptor.set, descriptor.binding));
        descriptors
    }

    /// The names of the entry points that use the variable.
    pub(crate) fn users(&self, variable: &Variable) -> Vec<&str> {
        self.entry_points.iter().filter(|entry| entry.uses(variable)).map(|entry| entry.name.as_str()).collect()
    }

    /// The specialization constant's `SpecId`, if the number is one.
    pub fn spec_id(&self, constant: Constant) -> Option<u32> {
        Some(self.spec_constants.iter().find(|known| Some(known.id) == constant.specialized_by)?.spec_id)
    }

    fn entry_point_json(&self, entry: &EntryPoint) -> Value {
        let variables = |class| {
            list(self.stage_variables(entry, class), |variable| {
                let mut object = self.part_json(&variable.name, variable.ty, &variable.decorations);
                object["used"] = entry.uses(variable).into();
                object
            })
        };
        present(json!({
            "name": entry.name,
            "stage": entry.stage.name(),
            "workgroup_size": entry.workgroup_size.map(|size| size.map(|constant| constant.value)),
            "workgroup_size_spec_ids": entry.workgroup_size.map(|size| size.map(|constant| self.spec_id(constant))),
            "workgroup_memory": entry.workgroup_size.map(|_| self.workgroup_memory(entry)),
            "inputs": variables(StorageClass::Input),
            "outputs": variables(StorageClass::Output),
        }))
    }

    fn descriptor_json(&self, variable: &Variable, descriptor: Descriptor) -> Value {
        let element = self.types.unwrap_arrays(variable.ty).0;
        let mut object = present(json!({
            "set": descriptor.set,
            "binding": descriptor.binding,
            "name": variable.name,
            "descriptor_type": descriptor.ty.name(),
            "type": self.types.name(variable.ty),
            "format": if let Type::Image(image) = self.types[element] { image.format_name() } else { None },
            "input_attachment_index": variable.decorations.get(Decoration::InputAttachmentIndex),
            "readonly": self.is_wholly(variable, Decoration::NonWritable).then_some(true),
            "writeonly": self.is_wholly(variable, Decoration::NonReadable).then_some(true),
            "used_by": self.users(variable),
            "size": self.types.block(element).map(|_| self.types.size(element)),
            "members": self.members_json(element),
        }));
        object["count"] = descriptor.count.into();
        object
    }

    /// Null where the type is neither a struct nor an array of one.
    fn members_json(&self, ty: TypeId) -> Value {
        let Some(block) = self.types.block(ty) else { return Value::Null };
        list(&block.members, |member| {
            let mut object = self.part_json(&member.name, member.ty, &member.decorations);
            if member.offset().is_some() {
                object["size"] = self.types.member_size(member).into();
            }
            object
        })
    }

    /// A stage variable or a member of a struct.
    fn part_json(&self, name: &str, ty: TypeId, decorations: &Decorations) -> Value {
        present(json!({
            "name": name,
            "type": self.types.name(ty),
            "built_in": decorations.get(Decoration::BuiltIn).map(|built_in| BuiltIn(built_in).to_string()),
            "location": decorations.get(Decoration::Location),
            "component": decorations.get(Decoration::Component),
            "index": decorations.get(Decoration::Index),
            "offset": decorations.get(Decoration::Offset),
            "array_stride": if let Type::Array { stride, .. } = self.types[ty] { stride } else { None },
            "matrix_stride": decorations.get(Decoration::MatrixStride),
            "row_major": decorations.has(Decoration::RowMajor).then_some(true),
            "members": self.members_json(ty),
        }))
    }
}

fn requirement_json(requirement: Requirement) -> Value {
    let any_of = list(requirement.any_of, |enabler| match enabler {
        Enabler::Version(minor) => json!({ "version": format!("1.{minor}") }),
        Enabler::Feature(name) => json!({ "feature": name }),
        Enabler::Extension(name) => json!({ "extension": name }),
        Enabler::Property(setting) => json!({ "property": setting }),
    });
    json!({ "cause": requirement.cause, "any_of": any_of })
}
