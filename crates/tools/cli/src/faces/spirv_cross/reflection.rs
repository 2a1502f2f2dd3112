//! A module's interface, in SPIRV-Cross's JSON.

use scoria_interface::{
    Decorations, DescriptorType, EntryPoint, Image, Length, Member, Reflection, Stage, Type, TypeId, Variable,
};
use scoria_spirv::{Decoration, Dim, Op, SourceLanguage, StorageClass, Version};
use serde_json::ser::PrettyFormatter;
use serde_json::{Map, Value, json};

/// The lists of variables, in the order in which they are printed.
const GROUPS: [&str; 11] = [
    "subpass_inputs",
    "inputs",
    "outputs",
    "textures",
    "separate_images",
    "separate_samplers",
    "images",
    "ssbos",
    "ubos",
    "push_constants",
    "acceleration_structures",
];

type Object = Map<String, Value>;

pub(super) fn json(words: &[u32]) -> Result<Vec<u8>, String> {
    let module = scoria_interface::reflect(words).map_err(|error| error.to_string())?;
    let mut writer = serde_json::Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(b"    "));
    serde::Serialize::serialize(&describe(&module), &mut writer).map_err(|error| error.to_string())?;
    Ok([writer.into_inner(), b"\n".into()].concat())
}

fn describe(module: &Reflection) -> Object {
    let mut root = Object::new();
    let mut add = |key: &str, value: Value| {
        if value != json!([]) && value != json!({}) {
            root.insert(key.into(), value);
        }
    };
    add("entryPoints", module.entry_points.iter().map(|entry| entry_point(module, entry)).collect());
    let types = module.types.structs().into_iter().map(|(id, block)| {
        let members: Value = block.members.iter().map(|found| member(module, found)).collect();
        let key = format!("_{}", id.0);
        (key.clone(), json!({ "name": block.name.clone().unwrap_or(key), "members": members }))
    });
    add("types", types.collect::<Object>().into());
    for key in GROUPS {
        let variables = module.variables.iter().filter(|found| group(module, found) == Some(key));
        add(key, variables.map(|found| variable(module, found, key)).collect());
    }
    let constants = module.spec_constants.iter().map(|constant| {
        json!({
            "name": constant.name.as_deref().unwrap_or_default(),
            "id": constant.spec_id,
            "type": constant.type_name(),
            "variable_id": constant.id,
            "default_value": constant.default_value(),
        })
    });
    add("specialization_constants", constants.collect());
    root
}

fn entry_point(module: &Reflection, entry: &EntryPoint) -> Value {
    let mode = match entry.stage {
        Stage::Task | Stage::Mesh => entry.stage.name(),
        stage => stage.name().parse().map_or("???", scoria::Stage::extension),
    };
    let mut object = json!({ "name": entry.name, "mode": mode });
    if let Some(size) = entry.workgroup_size {
        object["workgroup_size"] = json!(size.map(|axis| module.spec_id(axis).or(axis.value)));
        object["workgroup_size_is_spec_constant_id"] = json!(size.map(|axis| module.spec_id(axis).is_some()));
    }
    object
}

fn group(module: &Reflection, variable: &Variable) -> Option<&'static str> {
    let is_built_in = |decorations: &Decorations| decorations.has(Decoration::BuiltIn);
    let block = module.types.block(variable.ty);
    if is_built_in(&variable.decorations)
        || block.is_some_and(|block| block.members.iter().any(|it| is_built_in(&it.decorations)))
    {
        return None;
    }
    // Only the first entry point counts. Before SPIR-V 1.4 it lists nothing but inputs and outputs.
    let is_stage_variable = matches!(variable.class, StorageClass::Input | StorageClass::Output);
    let must_be_listed = module.version >= Version::V1_4 || is_stage_variable && module.entry_points.len() > 1;
    if must_be_listed && !module.entry_points.first()?.lists(variable) {
        return None;
    }
    Some(match variable.class {
        StorageClass::Input => "inputs",
        StorageClass::Output => "outputs",
        StorageClass::PushConstant => "push_constants",
        _ => match (module.descriptor_type(variable)?, &module.types[module.types.unwrap_arrays(variable.ty).0]) {
            (DescriptorType::InputAttachment, _) => "subpass_inputs",
            (DescriptorType::Sampler, _) => "separate_samplers",
            (DescriptorType::StorageBuffer, _) => "ssbos",
            (DescriptorType::UniformBuffer, _) => "ubos",
            (DescriptorType::AccelerationStructure, _) => "acceleration_structures",
            (_, Type::Image(Image { has_sampler: true, .. })) => "textures",
            (_, Type::Image(Image { is_storage: true, .. })) => "images",
            (_, Type::Image(_)) => "separate_images",
            _ => return None,
        },
    })
}

fn variable(module: &Reflection, variable: &Variable, group: &str) -> Value {
    let element = module.types.unwrap_arrays(variable.ty).0;
    let name = variable_name(module, variable, element, group);
    let mut object = json!({ "type": type_name(module, element), "name": name });
    add_lengths(&mut object, module, variable.ty);
    const QUALIFIERS: [(&str, Decoration); 5] = [
        ("writeonly", Decoration::NonReadable),
        ("readonly", Decoration::NonWritable),
        ("restrict", Decoration::Restrict),
        ("coherent", Decoration::Coherent),
        ("volatile", Decoration::Volatile),
    ];
    for (key, kind) in QUALIFIERS {
        if matches!(group, "ssbos" | "images") && module.is_wholly(variable, kind) {
            object[key] = true.into();
        }
    }
    match group {
        "ssbos" | "ubos" => object["block_size"] = module.types.size(element).into(),
        "push_constants" => object["push_constant"] = true.into(),
        _ => {}
    }
    add_decorations(&mut object, &variable.decorations);
    if let (Type::Image(image), "images") = (&module.types[element], group)
        && let Some(format) = image.format_name()
    {
        object["format"] = format.into();
    }
    object
}

/// A block goes by its type's name, unless it holds push constants or HLSL's buffers share that type.
fn variable_name(module: &Reflection, variable: &Variable, element: TypeId, group: &str) -> String {
    let own = || variable.own_name.clone();
    let is_block =
        |decorations: &Decorations| decorations.has(Decoration::Block) || decorations.has(Decoration::BufferBlock);
    let block = module.types.block(element).filter(|block| is_block(&block.decorations) && group != "push_constants");
    match block {
        Some(block) if !(group == "ssbos" && module.source_language == Some(SourceLanguage::HLSL)) => {
            block.name.clone().or_else(own).unwrap_or_else(|| format!("_{}_{}", element.0, variable.id))
        }
        _ => own().unwrap_or_else(|| format!("_{}", variable.id)),
    }
}

fn member(module: &Reflection, member: &Member) -> Value {
    let element = module.types.unwrap_arrays(member.ty).0;
    let mut object = json!({ "name": member.name, "type": type_name(module, element) });
    add_lengths(&mut object, module, member.ty);
    add_decorations(&mut object, &member.decorations);
    if let Type::Array { stride: Some(stride), .. } = module.types[member.ty] {
        object["array_stride"] = stride.into();
    }
    if member.decorations.has(Decoration::RowMajor) {
        object["row_major"] = true.into();
    }
    if let Type::Pointer { .. } = module.types[element] {
        object["physical_pointer"] = true.into();
    }
    object
}

fn add_decorations(object: &mut Value, decorations: &Decorations) {
    const NUMBERED: [(&str, Decoration); 7] = [
        ("location", Decoration::Location),
        ("set", Decoration::DescriptorSet),
        ("binding", Decoration::Binding),
        ("input_attachment_index", Decoration::InputAttachmentIndex),
        ("index", Decoration::Index),
        ("offset", Decoration::Offset),
        ("matrix_stride", Decoration::MatrixStride),
    ];
    for (key, kind) in NUMBERED {
        if let Some(number) = decorations.get(kind) {
            object[key] = number.into();
        }
    }
}

/// Lengths go from the innermost out. One that specialization can change is given as its constant's id.
fn add_lengths(object: &mut Value, module: &Reflection, ty: TypeId) {
    let lengths = module.types.unwrap_arrays(ty).1.into_iter().rev().map(|length| match length {
        Length::Sized(constant) => (constant.specialized_by.or(constant.value), constant.specialized_by.is_none()),
        Length::Unsized => (Some(0), true),
    });
    let (numbers, are_literal): (Vec<_>, Vec<_>) = lengths.unzip();
    if !numbers.is_empty() {
        object["array"] = numbers.into();
        object["array_size_is_literal"] = are_literal.into();
    }
}

fn type_name(module: &Reflection, ty: TypeId) -> String {
    let ty = if let Type::Pointer { pointee } = module.types[ty] { module.types.unwrap_arrays(pointee).0 } else { ty };
    match module.types[ty] {
        Type::Struct(_) => format!("_{}", ty.0),
        Type::Image(image) if image.dim == Dim::Buffer => Image { has_sampler: true, ..image }.name(),
        Type::Other(Op::TypeAccelerationStructureKHR) => "accelerationStructureNV".into(),
        _ => module.types.name(ty),
    }
}
