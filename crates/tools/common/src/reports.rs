//! What a host needs to know to use a translation, as JSON.

use scoria::{Glsl, Hlsl, Msl, MslBinding, OpenCl, OpenClArgumentKind};
use serde_json::{Value, json};

pub(crate) fn glsl(glsl: &Glsl) -> Value {
    let bindings = glsl.bindings.iter().map(|found| {
        let ((set, binding), (sampler_set, sampler_binding)) = (found.descriptor.unzip(), found.sampler.unzip());
        without_nulls(json!({
            "name": found.name, "set": set, "binding": binding, "sampler_set": sampler_set,
            "sampler_binding": sampler_binding, "slot": found.slot,
        }))
    });
    json!({ "bindings": bindings.collect::<Value>() })
}

pub(crate) fn hlsl(hlsl: &Hlsl) -> Value {
    let bindings = hlsl.bindings.iter().map(|found| {
        let ((set, binding), register) = (found.descriptor.unzip(), format!("{}{}", found.class, found.register));
        without_nulls(
            json!({ "name": found.name, "set": set, "binding": binding, "register": register, "space": found.space }),
        )
    });
    json!({ "bindings": bindings.collect::<Value>() })
}

pub(crate) fn metal(msl: &Msl) -> Value {
    let bindings =
        |is_used: bool| msl.bindings.iter().filter(|it| it.is_used == is_used).map(metal_binding).collect::<Value>();
    json!({
        "entry_name": msl.entry_name,
        "workgroup_size": msl.workgroup_size,
        "bindings": bindings(true),
        "unused_bindings": bindings(false),
        "sizes_buffer": msl.sizes_buffer,
        "dynamic_offsets_buffer": msl.dynamic_offsets_buffer,
        "views_buffer": msl.views_buffer,
        "draw_index_buffer": msl.draw_index_buffer,
    })
}

fn metal_binding(found: &MslBinding) -> Value {
    let ((set, binding), indices) = (found.descriptor.unzip(), found.indices);
    without_nulls(json!({
        "name": found.is_used.then_some(&found.name), "set": set, "binding": binding,
        "argument_buffer": found.argument_buffer, "buffer": indices.buffer, "texture": indices.texture,
        "sampler": indices.sampler, "size_slot": found.size_slot,
    }))
}

pub(crate) fn opencl(opencl: &OpenCl) -> Value {
    let arguments = opencl.arguments.iter().map(|found| {
        let (kind, size) = match found.kind {
            OpenClArgumentKind::BufferSize => ("buffer-size", None),
            OpenClArgumentKind::PushConstants(size) => ("push-constants", Some(size)),
            OpenClArgumentKind::Image => ("image", None),
            OpenClArgumentKind::TexelCount => ("texel-count", None),
            OpenClArgumentKind::Sampler => ("sampler", None),
            _ => ("buffer", None),
        };
        let ((set, binding), element) = (found.descriptor.unzip(), found.descriptor.map(|_| found.element));
        without_nulls(json!({
            "name": found.name, "kind": kind, "set": set, "binding": binding, "element": element, "size": size,
        }))
    });
    json!({
        "kernel": opencl.kernel,
        "workgroup_size": opencl.workgroup_size,
        "version": format!("{}.{}", opencl.version.0, opencl.version.1),
        "extensions": opencl.extensions,
        "arguments": arguments.collect::<Value>(),
    })
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    object
}
