//! Textures and samplers.

use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Module, Type, TypeKind, Value};
use scoria_spirv::{Dim, ImageOperands, Op};
use scoria_text::{Expr, Language, Result};

use crate::prepare::origin;
use crate::printer::Printer;
use crate::types::{scalar_name, vector_name};
use crate::unsupported;

/// The image type that `ty` is, or samples, or is an array of.
pub(crate) fn image_type(module: &Module, ty: Type) -> Option<ImageType> {
    match module[module.strip_arrays(ty)] {
        TypeKind::Image(image) => Some(image),
        TypeKind::SampledImage(image) => image_type(module, image),
        _ => None,
    }
}

fn is_projective(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
    )
}

/// Whether the instruction's operands are written more than once, because Metal takes their parts apart.
pub(crate) fn splits_operands(module: &Module, inst: Value, image: Value) -> bool {
    let op = module[inst].op;
    let has_layer = |image: ImageType| image.arrayed || image.dim == Dim::Cube && image.sampled == 2;
    is_projective(op)
        || matches!(op, Op::ImageQuerySizeLod | Op::ImageQueryLod)
        || image_type(module, module.type_of(image)).is_some_and(has_layer)
}

fn axes(dim: Dim) -> u32 {
    match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

/// A texture where it is used.
struct Texture {
    expr: Expr,
    image: ImageType,
    is_depth: bool,
}

/// The optional operands of an image instruction.
#[derive(Default)]
struct Extras {
    bias: Option<Value>,
    lod: Option<Value>,
    gradients: Option<[Value; 2]>,
    offset: Option<Value>,
    sample: Option<Value>,
    min_lod: Option<Value>,
}

impl Printer<'_> {
    fn is_depth(&self, variable: Value, image: ImageType) -> bool {
        let compares = self.facts.images.get(&variable).is_some_and(|found| found.compares);
        (compares || image.depth == 1) && image.sampled != 2 && matches!(image.dim, Dim::Dim2D | Dim::Cube)
    }

    pub(crate) fn texture_type(&self, variable: Value, image: ImageType) -> Result<String> {
        let shape = match image.dim {
            Dim::Dim1D => "1d",
            Dim::Buffer if self.options.native_texture_buffers => {
                self.require_version(2, 1, "a native texel buffer").map(|()| "_buffer")?
            }
            Dim::Dim2D | Dim::Buffer | Dim::SubpassData => "2d",
            Dim::Dim3D => "3d",
            Dim::Cube => "cube",
            other => return Err(unsupported(format_args!("an image of the dimension {other}"))),
        };
        let used = self.facts.images.get(&variable).copied().unwrap_or_default();
        let access = match (used.reads, used.writes) {
            (true, true) => ", access::read_write",
            (false, true) => ", access::write",
            _ => "",
        };
        let kind = if self.is_depth(variable, image) { "depth" } else { "texture" };
        let suffix = [(image.multisampled, "_ms"), (image.arrayed, "_array")]
            .map(|(applies, text)| if applies { text } else { "" })
            .concat();
        Ok(format!("{kind}{shape}{suffix}<{}{access}>", scalar_name(self.scalar_of(image.sampled_type)?)?))
    }

    /// The texture, or the sampler, that a handle or a pointer to one stands for.
    fn handle(&mut self, mut value: Value, wants_sampler: bool) -> Result<Expr> {
        let (module, mut indices) = (self.module, Vec::new());
        let chosen = || unsupported("an image or a sampler that is chosen at run time");
        while module[value].op != Op::Variable {
            let from = match module[value].op {
                Op::SampledImage => usize::from(wants_sampler),
                Op::Load | Op::CopyObject | Op::Image | Op::ImageTexelPointer => 0,
                Op::AccessChain | Op::InBoundsAccessChain => {
                    indices.extend(module.value_operands(value).skip(1));
                    0
                }
                _ => return Err(chosen()),
            };
            value = module.arg(value, from).ok_or_else(chosen)?;
        }
        let index = indices.first().map(|&index| self.value(index)).transpose()?;
        let resource = self.resources.get(&value).ok_or_else(chosen)?;
        Ok(if wants_sampler { &resource.sampler } else { &resource.texture }
            .as_ref()
            .ok_or_else(chosen)?
            .element(index.as_ref()))
    }

    fn texture(&mut self, value: Value) -> Result<Texture> {
        let (expr, variable) = (self.handle(value, false)?, origin(self.module, value));
        let image =
            image_type(self.module, self.pointee(variable)).ok_or_else(|| unsupported("this use of an image"))?;
        Ok(Texture { expr, image, is_depth: self.is_depth(variable, image) })
    }

    fn extras(&self, inst: Value) -> Result<Extras> {
        let operands = self.module.operands(inst);
        let mut rest = operands.iter().skip_while(|operand| operand.literal().is_none());
        let (mask, mut extras) =
            (ImageOperands(rest.next().and_then(|mask| mask.literal()).unwrap_or(0)), Extras::default());
        let mut next = || rest.find_map(|operand| operand.value());
        for bit in mask.bits() {
            match bit {
                ImageOperands::Bias => extras.bias = next(),
                ImageOperands::Lod => extras.lod = next(),
                ImageOperands::Grad => extras.gradients = next().zip(next()).map(Into::into),
                ImageOperands::ConstOffset | ImageOperands::Offset => extras.offset = next(),
                ImageOperands::Sample => extras.sample = next(),
                ImageOperands::MinLod => extras.min_lod = next(),
                ImageOperands::ConstOffsets | ImageOperands::Offsets => {
                    return Err(unsupported("a gather with four offsets"));
                }
                _ => {}
            }
        }
        Ok(extras)
    }

    /// Some components of a scalar or a vector.
    fn components(&mut self, value: Value, first: u32, count: u32) -> Result<Expr> {
        let (whole, length) = (self.value(value)?, self.lanes_of(self.module.type_of(value))?.1);
        let letters =
            "xyzw".get(first as usize..(first + count) as usize).ok_or_else(|| unsupported("this coordinate"))?;
        Ok(if (first, count) == (0, length) { whole } else { whole.postfix(&format!(".{letters}")) })
    }

    /// The arguments that name a texel: its place, and then any face and layer.
    fn texel(&mut self, image: ImageType, coordinate: Value, offset: Option<Value>) -> Result<Vec<Expr>> {
        let count = if image.dim == Dim::Cube { 2 } else { axes(image.dim) };
        let mut at = self.components(coordinate, 0, count)?;
        if let Some(offset) = offset {
            at = Expr::call(&vector_name(Scalar::I32, count)?, &[at]).binary("+", &self.cast(offset, Scalar::I32)?);
        }
        let at = Expr::call(&vector_name(Scalar::U32, count)?, &[at]);
        let mut arguments = vec![match image.dim {
            Dim::SubpassData => Expr::atom(format!("uint2({}.xy)", self.name(self.facts.frag_coord))),
            Dim::Buffer if !self.options.native_texture_buffers => Expr::call("spvTexelBufferCoord", &[at]),
            _ => at,
        }];
        if image.arrayed || image.dim == Dim::Cube {
            let layer = Expr::call("uint", &[self.components(coordinate, count, 1)?]);
            match (image.dim, image.arrayed) {
                (Dim::Cube, true) => {
                    arguments.extend(["%", "/"].map(|operator| layer.binary(operator, &Expr::atom("6u"))))
                }
                _ => arguments.push(layer),
            }
        }
        Ok(arguments)
    }

    /// A texel as the type that the instruction gives.
    fn result(&mut self, texture: &Texture, texel: Expr, ty: Type) -> Result<Expr> {
        let (scalar, count) = self.lanes_of(ty)?;
        let texel =
            if texture.is_depth || count == 4 { texel } else { texel.postfix(&".xyzw"[..=count.min(4) as usize]) };
        let fits = Type::scalar(scalar) == texture.image.sampled_type && (!texture.is_depth || count == 1);
        Ok(if fits { texel } else { Expr::call(&self.type_name(ty)?, &[texel]) })
    }

    pub(crate) fn image_instruction(&mut self, inst: Value) -> Result<Expr> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module.type_of(inst));
        let args: Vec<Value> = module.operands(inst).iter().map_while(|operand| operand.value()).collect();
        let (texture, extras) = (self.texture(*args.first().ok_or_else(|| unsupported(op))?)?, self.extras(inst)?);
        let method =
            |name: &str, arguments: &[Expr]| texture.expr.postfix(&format!(".{name}({})", Expr::list(arguments)));
        let has_levels = !matches!(texture.image.dim, Dim::Dim1D | Dim::Buffer) && !texture.image.multisampled;
        let level = |this: &mut Self, lod: Option<Value>| {
            lod.filter(|_| has_levels).map(|lod| this.cast(lod, Scalar::U32)).transpose()
        };
        let expr = match (op, &args[..]) {
            (Op::ImageFetch | Op::ImageRead, &[_, coordinate]) => {
                let mut arguments = self.texel(texture.image, coordinate, extras.offset)?;
                arguments.extend(
                    extras
                        .sample
                        .map(|sample| self.cast(sample, Scalar::U32))
                        .transpose()?
                        .or(level(self, extras.lod)?),
                );
                return self.result(&texture, method("read", &arguments), ty);
            }
            (Op::ImageWrite, _) if texture.image.multisampled => {
                return Err(unsupported("writing to a multisampled image"));
            }
            (Op::ImageWrite, &[_, coordinate, texel]) => {
                let count = self.lanes_of(module.type_of(texel))?.1 as usize;
                let (scalar, mut arguments) =
                    (self.scalar_of(texture.image.sampled_type)?, self.texel(texture.image, coordinate, None)?);
                let padded =
                    [vec![self.cast(texel, scalar)?], vec![self.literal(scalar, 0)?; 4 - count.min(4)]].concat();
                arguments.insert(
                    0,
                    if count == 4 { padded[0].clone() } else { Expr::call(&vector_name(scalar, 4)?, &padded) },
                );
                arguments.extend(level(self, extras.lod)?);
                return Ok(method("write", &arguments));
            }
            (Op::ImageQuerySize | Op::ImageQuerySizeLod, _) => {
                let lod: Vec<Expr> = level(self, args.get(1).copied())?.into_iter().collect();
                let count = if texture.image.dim == Dim::Cube { 2 } else { axes(texture.image.dim) };
                let mut sides: Vec<Expr> = ["get_width", "get_height", "get_depth"][..count as usize]
                    .iter()
                    .map(|side| method(side, &lod))
                    .collect();
                if texture.image.dim == Dim::Buffer && !self.options.native_texture_buffers {
                    sides[0] = sides[0].binary("*", &method("get_height", &[]));
                }
                sides.extend(texture.image.arrayed.then(|| method("get_array_size", &[])));
                return Ok(Expr::call(&self.type_name(ty)?, &sides));
            }
            (Op::ImageQueryLevels, _) => method("get_num_mip_levels", &[]),
            (Op::ImageQuerySamples, _) => method("get_num_samples", &[]),
            (Op::ImageQueryLod, &[sampled, coordinate]) if has_levels => {
                self.require_version(2, 2, "asking for a level of detail")?;
                let arguments = [self.handle(sampled, true)?, self.components(coordinate, 0, axes(texture.image.dim))?];
                let levels = ["calculate_clamped_lod", "calculate_unclamped_lod"].map(|name| method(name, &arguments));
                return Ok(Expr::call(&self.type_name(ty)?, &levels));
            }
            (_, &[sampled, coordinate, ref third @ ..])
                if (Op::ImageSampleImplicitLod..=Op::ImageDrefGather).contains(&op) =>
            {
                let (name, arguments) =
                    self.sampling(op, &texture, [sampled, coordinate], third.first().copied(), &extras)?;
                return if name.starts_with("gather") {
                    Ok(method(name, &arguments))
                } else {
                    self.result(&texture, method(name, &arguments), ty)
                };
            }
            _ => return Err(unsupported(op)),
        };
        Ok(Expr::call(&self.type_name(ty)?, &[expr]))
    }

    /// The method and the arguments for sampling or gathering. `third` is a reference value or a component.
    fn sampling(
        &mut self,
        op: Op,
        texture: &Texture,
        [sampled, coordinate]: [Value; 2],
        third: Option<Value>,
        extras: &Extras,
    ) -> Result<(&'static str, Vec<Expr>)> {
        let (dim, count) = (texture.image.dim, axes(texture.image.dim));
        let divisor = is_projective(op).then(|| self.components(coordinate, count, 1)).transpose()?;
        let project =
            |value: Expr| divisor.as_ref().map_or_else(|| value.clone(), |divisor| value.binary("/", divisor));
        let mut arguments = vec![self.handle(sampled, true)?, project(self.components(coordinate, 0, count)?)];
        if texture.image.arrayed {
            let layer =
                Expr::call("max", &[Expr::call("rint", &[self.components(coordinate, count, 1)?]), Expr::atom("0.0f")]);
            arguments.push(Expr::call("uint", &[layer]));
        }
        let reference = third.filter(|_| op != Op::ImageGather);
        if let Some(reference) = reference {
            if !texture.is_depth {
                return Err(unsupported(format_args!("a depth comparison in a {dim} image")));
            }
            arguments.push(project(self.value(reference)?));
        }
        // Metal's one-dimensional textures have one level.
        if dim != Dim::Dim1D {
            for (name, value) in [("bias", extras.bias), ("level", extras.lod)] {
                arguments
                    .extend(value.map(|value| self.value(value)).transpose()?.map(|value| Expr::call(name, &[value])));
            }
            if let Some([x, y]) = extras.gradients {
                let name = if dim == Dim::Cube { "gradientcube".into() } else { format!("gradient{count}d") };
                arguments.push(Expr::call(&name, &[self.value(x)?, self.value(y)?]));
            }
            if let Some(least) = extras.min_lod {
                self.require_version(2, 2, "a least level of detail")?;
                arguments.push(Expr::call("min_lod_clamp", &[self.value(least)?]));
            }
        }
        let picks_component = op == Op::ImageGather && !texture.is_depth;
        match extras.offset {
            Some(_) if dim == Dim::Dim1D => return Err(unsupported("an offset into a 1D image")),
            Some(offset) => arguments.push(self.cast(offset, Scalar::I32)?),
            None if picks_component && dim != Dim::Cube => arguments.push(Expr::atom("int2(0)")),
            None => {}
        }
        if picks_component {
            let letter = third.and_then(|component| "xyzw".chars().nth(self.module.as_u32(component)? as usize));
            arguments.push(Expr::atom(format!(
                "component::{}",
                letter.ok_or_else(|| unsupported("gathering a component that is not constant"))?
            )));
        }
        let name = match (matches!(op, Op::ImageGather | Op::ImageDrefGather), reference.is_some()) {
            (true, true) => "gather_compare",
            (true, false) => "gather",
            (false, true) => "sample_compare",
            (false, false) => "sample",
        };
        Ok((name, arguments))
    }

    pub(crate) fn image_atomic(&mut self, pointer: Value, name: &str, operands: &[Expr]) -> Result<Expr> {
        self.require_version(3, 1, "an atomic on an image")?;
        let (texture, coordinate) =
            (self.texture(pointer)?, self.module.arg(pointer, 1).ok_or_else(|| unsupported(Op::ImageTexelPointer))?);
        let texel_type = vector_name(self.scalar_of(texture.image.sampled_type)?, 4)?;
        let mut arguments = self.texel(texture.image, coordinate, None)?;
        let at = if name == "store" { 0 } else { arguments.len() };
        arguments.splice(at..at, operands.iter().map(|value| Expr::call(&texel_type, std::slice::from_ref(value))));
        Ok(texture.expr.postfix(&format!(
            ".atomic_{name}({}){}",
            Expr::list(&arguments),
            if name == "store" { "" } else { ".x" }
        )))
    }
}
