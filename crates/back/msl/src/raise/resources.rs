//! Lists the resources, and takes them out of variables and parameters: Metal's type for a texture or a buffer depends
//! on how that very resource is declared and used.

use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_opt::lowering::{bind_arguments, is_resource, origin};
use scoria_spirv::{Decoration, Op, StorageClass};
use scoria_text::{Error, Result};

use super::support::{class, for_each_inst, for_each_use, name_of, named_variable, pointee, set_name};
use crate::bind::{Count, Kind, Origin, Resource, Size};
use crate::context::Context;
use crate::{AuxiliaryBuffers, Descriptor, unsupported};

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        for_each_use(module, body, &mut |used, _| {
            if module[used].op == Op::Variable && module.is_global(used) {
                *context.used.entry(used) = true;
            }
        });
    }
    for variable in module.globals.clone() {
        let is_kept = context.options.keeps_unused_arguments
            && descriptor_of(module, variable).is_some_and(|(set, _)| context.options.has_argument_buffer(set));
        if (context.used.lookup(variable) || is_kept)
            && let Some(resource) = describe(module, context, variable)?
        {
            set_name(module, variable, &resource.name(module));
            context.resources.push(resource);
        }
    }
    scoria_opt::resolve_resources(module).map_err(|error| Error::new(error.message).at(module, error.location))?;
    bind_arguments(module, &is_resource);
    Ok(())
}

fn descriptor_of(module: &Module, variable: Value) -> Option<Descriptor> {
    let number = |kind| module.decoration(variable, kind).and_then(Decor::literal).unwrap_or(0);
    let has_descriptor = module[variable].op == Op::Variable
        && matches!(
            class(module, variable)?,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant
        );
    has_descriptor.then(|| (number(Decoration::DescriptorSet), number(Decoration::Binding)))
}

fn describe(module: &Module, context: &Context<'_>, variable: Value) -> Result<Option<Resource>> {
    let descriptor = descriptor_of(module, variable);
    if descriptor.is_none() && class(module, variable) != Some(StorageClass::PushConstant) {
        return Ok(None);
    }
    let refuse = |what: &str| unsupported(format_args!("`{}`, {what},", name_of(module, variable)));
    let (count, element) = match module[pointee(module, variable)] {
        TypeKind::Array { element, length, .. } => {
            let length = context.defaults.number(module, length).and_then(|length| u32::try_from(length).ok());
            (
                Count::Array(length.filter(|&length| length > 0).ok_or_else(|| refuse("whose length is unknown"))?),
                element,
            )
        }
        TypeKind::RuntimeArray { element, .. } => (Count::Unsized, element),
        _ => (Count::One, pointee(module, variable)),
    };
    let kind = match module[element] {
        TypeKind::Image(_) | TypeKind::SampledImage(_) => Kind::Texture,
        TypeKind::Sampler => Kind::Sampler,
        TypeKind::Other { op: Op::TypeAccelerationStructureKHR, .. } => Kind::Buffer,
        TypeKind::Struct(_) if class(module, variable) != Some(StorageClass::UniformConstant) => Kind::Buffer,
        TypeKind::Array { .. } => return Err(refuse("an array of arrays of descriptors")),
        TypeKind::Other { op, .. } => return Err(unsupported(op)),
        _ => return Err(refuse("a uniform that is not in a block")),
    };
    Ok(Some(Resource { variable, origin: Origin::Declared, kind, count, descriptor, size: None }))
}

/// A buffer of `uint`s that the host fills for the translation.
#[derive(Clone, Copy, Debug)]
pub(super) enum Auxiliary {
    DrawIndex,
    DynamicOffsets,
    Views,
    Sizes,
}

impl Auxiliary {
    /// The name and the index that hosts know it by from SPIRV-Cross, and where it is reported.
    fn facts(self, report: &mut AuxiliaryBuffers) -> (&'static str, u32, &mut Option<u32>) {
        match self {
            Self::DrawIndex => ("spvDrawIndex", 19, &mut report.draw_index),
            Self::DynamicOffsets => ("spvDynamicOffsets", 23, &mut report.dynamic_offsets),
            Self::Views => ("spvViewMask", 24, &mut report.views),
            Self::Sizes => ("spvBufferSizeConstants", 25, &mut report.sizes),
        }
    }

    /// Its variable: among the function's arguments, or in the argument buffer of `set`.
    pub(super) fn variable(self, module: &mut Module, context: &mut Context<'_>, set: Option<u32>) -> Value {
        let (name, index, reported) = self.facts(&mut context.auxiliary_buffers);
        if set.is_none() {
            *reported = Some(index);
        }
        let (origin, descriptor) = (Origin::Auxiliary(index), set.map(|set| (set, Size::BINDING)));
        if let Some(known) = context.resources.iter().find(|it| (it.origin, it.descriptor) == (origin, descriptor)) {
            return known.variable;
        }
        let words = module.intern_type(TypeKind::RuntimeArray { element: Type::U32, stride: Some(4) });
        let variable = named_variable(module, StorageClass::Uniform, words, name);
        context.resources.push(Resource {
            variable,
            origin,
            kind: Kind::Buffer,
            count: Count::One,
            descriptor,
            size: None,
        });
        variable
    }
}

/// Adds the buffers that hold other buffers' sizes and offsets. With that, every resource is known.
pub(super) fn add_tables(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let (options, mut measured) = (context.options, Vec::new());
    if module.insts().iter().any(|inst| inst.op == Op::ArrayLength) {
        for_each_inst(module, |inst| {
            measured.extend(
                module.arg(inst, 0).filter(|_| module[inst].op == Op::ArrayLength).map(|it| origin(module, it)),
            );
        });
    }
    for position in 0..context.resources.len() {
        let Resource { variable, descriptor, .. } = context.resources[position];
        if measured.contains(&variable) {
            let set = descriptor.map(|(set, _)| set).filter(|&set| options.has_argument_buffer(set));
            let table = Auxiliary::Sizes.variable(module, context, set.filter(|_| options.sizes_in_argument_buffers));
            context.resources[position].size = Some(Size { table, slot: 0 });
        }
    }
    if options.argument_buffers && !options.dynamic_offsets.is_empty() {
        Auxiliary::DynamicOffsets.variable(module, context, None);
    }
    Ok(())
}
