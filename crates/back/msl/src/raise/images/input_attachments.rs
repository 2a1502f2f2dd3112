//! With framebuffer fetch, makes each input attachment an argument that holds its colour attachment's value.

use std::collections::BTreeMap;

use scoria_ir::{Decor, Module, Value};
use scoria_opt::lowering::{Rewrite, origin};
use scoria_spirv::{Decoration, Dim, Op, StorageClass};
use scoria_text::{Result, image_type};

use super::descriptor_of;
use super::texture::fit;
use crate::context::{Context, Field};
use crate::features::Feature;
use crate::raise::support::{lower, name_of, named_variable, pointee};
use crate::unsupported;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    if !context.options.framebuffer_fetch {
        return Ok(());
    }
    let is_attachment = |module: &Module, variable: Value| {
        image_type(module, pointee(module, variable)).is_some_and(|image| image.dim == Dim::SubpassData)
    };
    context.resources.retain(|resource| !is_attachment(module, resource.variable));
    let uses_attachment =
        |module: &Module, inst: Value| module.arg(inst, 0).is_some_and(|it| is_attachment(module, origin(module, it)));

    let mut colours: BTreeMap<u32, Value> = BTreeMap::new();
    lower(module, uses_attachment, |builder, inst| {
        if builder[inst].op != Op::ImageRead {
            return Ok(Rewrite::Remove);
        }
        context.options.require(Feature::FramebufferFetch)?;
        let chosen = || unsupported("fetching from an attachment that is chosen at run time");
        let (variable, element) =
            builder.arg(inst, 0).and_then(|image| descriptor_of(builder, image)).ok_or_else(chosen)?;
        let element = element.map_or(Some(0), |element| builder.as_u32(element)).ok_or_else(chosen)?;
        let image = image_type(builder, pointee(builder, variable)).filter(|image| !image.multisampled);
        let image = image.ok_or_else(|| unsupported("fetching one sample of an attachment"))?;
        let number = |kind| builder.decoration(variable, kind).and_then(Decor::literal);
        let index = number(Decoration::InputAttachmentIndex)
            .or(number(Decoration::Binding))
            .unwrap_or(0)
            .saturating_add(element);

        let colour = *colours.entry(index).or_insert_with(|| {
            let (name, ty) = (name_of(builder, variable).to_owned(), builder.vector_type(image.sampled_type, 4));
            let colour = named_variable(builder, StorageClass::Input, ty, &name);
            context.arguments.push(Field { variable: colour, attribute: format!("color({index})") });
            colour
        });
        let (texel, ty) = (builder.load(colour), builder[inst].ty);
        Ok(Rewrite::Replace(fit(builder, texel, ty)))
    })
}
