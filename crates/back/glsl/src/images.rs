//! Image instructions. Their operands have been shaped, so what is left is to spell the function's name.

use scoria_ir::{Flags, Operand, TypeKind, Value};
use scoria_opt::lowering::origin;
use scoria_spirv::{Dim, ImageOperands, Op};
use scoria_text::{Expr, ImageAccess, ImageAction, Result, Statement, held_type, image_type, sampler_of};

use crate::features::{ALWAYS, GPU_SHADER_5, NEVER, desktop_extension, extension, since, vulkan};
use crate::printer::Printer;
use crate::types::Sampling;
use crate::unsupported;

impl Printer<'_> {
    pub(crate) fn image_instruction(&mut self, inst: Value) -> Result<Statement> {
        let (module, op) = (self.module, self.module[inst].op);
        if let Some(access) = ImageAccess::of(module, inst) {
            return self.texel_access(inst, &access);
        }
        let first = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        let image = image_type(module, module[first].ty);
        let is_storage = image.is_some_and(|image| image.sampled == 2);
        let (name, needs) = match op {
            Op::Image | Op::SampledImage => return self.handle(inst, false).map(Statement::Value),
            Op::ImageSparseTexelsResident => ("sparseTexelsResidentARB", desktop_extension("GL_ARB_sparse_texture2")),
            Op::ImageQuerySize | Op::ImageQuerySizeLod if is_storage => ("imageSize", since(430, 310)),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => ("textureSize", ALWAYS),
            Op::ImageQuerySamples => (if is_storage { "imageSamples" } else { "textureSamples" }, since(450, NEVER)),
            Op::ImageQueryLevels => ("textureQueryLevels", since(430, NEVER)),
            Op::ImageQueryLod => ("textureQueryLod", since(400, NEVER)),
            _ => return Err(unsupported(op)),
        };
        self.require(name, needs)?;
        let mut args = vec![if image.is_some() { self.image_argument(first, false)? } else { self.value(first)? }];
        args.extend(self.values(&module.operands(inst)[1..])?);
        Ok(Statement::Value(Expr::call(name, &args)))
    }

    /// A handle as GLSL's functions take it. A combined sampler stands for its image too.
    fn handle(&mut self, value: Value, compares: bool) -> Result<Expr> {
        let module = self.module;
        let expr = match (module[value].op, module.operands(value), image_type(module, module[value].ty)) {
            (Op::Image, &[Operand::Value(combined)], _) if sampler_of(module, combined).is_some() => {
                return self.handle(first_handle(module, combined), false);
            }
            (Op::Image | Op::CopyObject, &[Operand::Value(inner)], _) => self.handle(inner, compares)?,
            (Op::SampledImage, operands, Some(image)) => {
                let name = self.image_name(image, if compares { Sampling::Comparing } else { Sampling::Combined })?;
                Expr::call(&name, &self.values(operands)?)
            }
            _ => return self.value(value),
        };
        let is_marked = module[value].flags.has(Flags::NON_UNIFORM) && !expr.as_str().contains("[nonuniformEXT(");
        if is_marked || module[value].op == Op::SampledImage && module[value].flags.has(Flags::NON_UNIFORM) {
            return self.non_uniform(expr);
        }
        Ok(expr)
    }

    fn image_argument(&mut self, value: Value, compares: bool) -> Result<Expr> {
        let (module, variable) = (self.module, origin(self.module, value));
        let ty = held_type(module, variable);
        let is_texture = matches!(module[module.strip_arrays(module.pointee(ty).unwrap_or(ty))], TypeKind::Image(image) if image.sampled != 2);
        if is_texture && sampler_of(module, value).is_none() {
            self.require("a texture without a sampler", vulkan("GL_EXT_samplerless_texture_functions"))?;
        }
        self.handle(value, compares)
    }

    fn texel_access(&mut self, inst: Value, access: &ImageAccess) -> Result<Statement> {
        let module = self.module;
        let handle = module.arg(inst, 0).ok_or_else(|| unsupported(module[inst].op))?;
        let mut args = vec![self.image_argument(handle, access.reference.is_some())?];
        self.require_operands(inst, access)?;
        let name = if access.image.dim == Dim::SubpassData {
            self.subpass_load(access, &mut args)
        } else {
            function_name(access)
        };

        // A sparse function's texel comes after the operands that every overload has.
        let second_gradient = access.gradients.map(|first| first + 1);
        let needed = [Some(1), access.reference, access.level, access.sample, access.gradients, second_gradient];
        let positions = needed.into_iter().chain([access.offset, access.offsets, access.least_level, access.texel]);
        for position in positions {
            if let Some(operand) = position.and_then(|position| module.arg(inst, position)) {
                args.push(self.value(operand)?);
            }
            if position == Some(1) && lacks_level(access) {
                args.push(Expr::atom("0"));
            }
        }
        let members = access.is_sparse.then(|| self.result_members(inst));
        args.extend(members.as_ref().map(|[_, texel]| texel.clone()));
        let component = access
            .component
            .and_then(|position| module.arg(inst, position))
            .filter(|&it| module.as_bits(it) != Some(0));
        for operand in component.into_iter().chain(access.bias.and_then(|position| module.arg(inst, position))) {
            args.push(self.value(operand)?);
        }
        Ok(match members {
            Some([code, _]) => Statement::Filled(vec![format!("{code} = {}", Expr::call(&name, &args))]),
            None => Statement::Value(self.sample_at_level_zero(inst, access, &name, args)?),
        })
    }

    fn subpass_load(&mut self, access: &ImageAccess, args: &mut Vec<Expr>) -> String {
        if self.options.vulkan {
            return "subpassLoad".to_owned();
        }
        args.push(Expr::atom("ivec2(gl_FragCoord.xy)"));
        args.extend(access.sample.is_none().then(|| Expr::atom("0")));
        "texelFetch".to_owned()
    }

    /// Core GLSL has no `textureLod` for some shadow samplers, but gradients of zero choose the first level too.
    fn sample_at_level_zero(
        &mut self,
        inst: Value,
        access: &ImageAccess,
        name: &str,
        mut args: Vec<Expr>,
    ) -> Result<Expr> {
        let level = access.level.and_then(|position| self.module.arg(inst, position));
        let Some(level) = level.filter(|_| access.reference.is_some() && access.coordinate_count() > 2) else {
            return Ok(Expr::call(name, &args));
        };
        if self.module.as_bits(level) != Some(0) || access.coordinate_count() == 4 {
            self.require("a level for this shadow sampler", extension("GL_EXT_texture_shadow_lod"))?;
            return Ok(Expr::call(name, &args));
        }
        let zero = Expr::atom(if access.image.dim == Dim::Cube { "vec3(0.0)" } else { "vec2(0.0)" });
        args.splice(2..3, [zero.clone(), zero]);
        Ok(Expr::call(&name.replace("Lod", "Grad"), &args))
    }

    fn require_operands(&mut self, inst: Value, access: &ImageAccess) -> Result<()> {
        let module = self.module;
        let (is_gather, image) = (access.action == ImageAction::Gather, access.image);
        let offset_varies = access.mask.contains(ImageOperands::Offset)
            && access.offset.and_then(|position| module.arg(inst, position)).is_some_and(|it| !module.is_global(it));
        let is_wide_shadow = access.reference.is_some() && image.arrayed && image.dim != Dim::Dim1D && !is_gather;
        let has_plain_offset = access.offset.is_some() && access.gradients.is_none() && access.level.is_none();
        let conditions = [
            (is_gather, "textureGather", since(400, 310)),
            (access.offsets.is_some(), "textureGatherOffsets", GPU_SHADER_5),
            (offset_varies && is_gather, "an offset that is not constant", GPU_SHADER_5),
            (offset_varies && !is_gather, "an offset that is not constant", vulkan("GL_EXT_texture_offset_non_const")),
            (access.is_sparse, "a sparse image", desktop_extension("GL_ARB_sparse_texture2")),
            (access.least_level.is_some(), "a least level", desktop_extension("GL_ARB_sparse_texture_clamp")),
            (
                is_wide_shadow && (access.bias.is_some() || has_plain_offset && self.options.es),
                "this use of a shadow array",
                extension("GL_EXT_texture_shadow_lod"),
            ),
        ];
        if is_gather && access.bias.or(access.level).is_some()
            || !access.has_sampler() && image.sampled == 2 && access.level.is_some()
        {
            return Err(unsupported("a level or a bias for a gather or a storage image"));
        }
        conditions.into_iter().filter(|(holds, ..)| *holds).try_for_each(|(_, what, needs)| self.require(what, needs))
    }
}

/// The image of a sampled image that was put together.
fn first_handle(module: &scoria_ir::Module, mut value: Value) -> Value {
    while matches!(module[value].op, Op::CopyObject | Op::SampledImage)
        && let Some(inner) = module.arg(value, 0)
    {
        value = inner;
    }
    value
}

/// Whether `texelFetch` needs a level that the instruction leaves out.
fn lacks_level(access: &ImageAccess) -> bool {
    let has_levels = !access.image.multisampled && !matches!(access.image.dim, Dim::Buffer | Dim::Rect);
    access.action == ImageAction::Fetch && access.level.is_none() && has_levels
}

fn function_name(access: &ImageAccess) -> String {
    let stem = match (access.action, access.is_sparse) {
        (ImageAction::Sample, false) => "texture",
        (ImageAction::Sample, true) => "sparseTexture",
        (ImageAction::Gather, false) => "textureGather",
        (ImageAction::Gather, true) => "sparseTextureGather",
        (ImageAction::Fetch, false) => "texelFetch",
        (ImageAction::Fetch, true) => "sparseTexelFetch",
        (ImageAction::Read, false) => "imageLoad",
        (ImageAction::Read, true) => "sparseImageLoad",
        (ImageAction::Write, _) => "imageStore",
    };
    let words = [
        (access.is_projective, "Proj"),
        (access.level.is_some() && access.has_sampler(), "Lod"),
        (access.gradients.is_some(), "Grad"),
        (access.offset.is_some(), "Offset"),
        (access.offsets.is_some(), "Offsets"),
        (access.least_level.is_some(), "Clamp"),
        (access.is_sparse || access.least_level.is_some(), "ARB"),
    ];
    [stem].into_iter().chain(words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word)).collect()
}
