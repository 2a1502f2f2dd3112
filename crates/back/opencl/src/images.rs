//! Images: their types, and the functions that read, write and measure them.

use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Module, Type, Value};
use scoria_opt::lowering::origin;
use scoria_spirv::{Dim, Op};
use scoria_text::{Expr, ImageAccess, Result, Statement, image_type, sampler_of};

use crate::printer::Printer;
use crate::unsupported;

/// An image's type, and the function that measures each of its axes.
pub(crate) fn shape(image: ImageType) -> Result<(&'static str, &'static [&'static str])> {
    Ok(match (image.dim, image.arrayed) {
        _ if image.multisampled => return Err(unsupported("a multisampled image")),
        (Dim::Buffer, _) => ("image1d_buffer_t", &["width"]),
        (Dim::Dim1D, false) => ("image1d_t", &["width"]),
        (Dim::Dim1D, true) => ("image1d_array_t", &["width", "array_size"]),
        (Dim::Dim2D, false) => ("image2d_t", &["width", "height"]),
        (Dim::Dim2D, true) => ("image2d_array_t", &["width", "height", "array_size"]),
        (Dim::Dim3D, _) => ("image3d_t", &["width", "height", "depth"]),
        (dim, _) => return Err(unsupported(format_args!("an image of the kind {dim}"))),
    })
}

/// The type of an image's channels, and the suffix of the functions for it.
pub(crate) fn channel(module: &Module, image: ImageType) -> Result<(Scalar, &'static str)> {
    match image.sampled_type {
        Type::I32 => Ok((Scalar::I32, "i")),
        Type::U32 => Ok((Scalar::U32, "ui")),
        ty if module.as_scalar(ty) == Some(Scalar::F32) => Ok((Scalar::F32, "f")),
        _ => Err(unsupported("an image whose channels are not read as 32 bits")),
    }
}

impl Printer<'_> {
    pub(crate) fn image_instruction(&mut self, inst: Value) -> Result<Statement> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module[inst].ty);
        let handle = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        let image = image_type(module, module[handle].ty).ok_or_else(|| unsupported(op))?;
        let mut args = vec![self.names.value(origin(module, handle))];
        let Some(access) = ImageAccess::of(module, inst) else {
            let scalar = module.lanes(ty).map_or(Scalar::I32, |lanes| lanes.0);
            let cast = format!("({})", self.lanes_name(scalar, 1)?);
            let count = self.companions.get(&origin(module, handle)).filter(|_| image.dim == Dim::Buffer);
            let measure = |axis: &&str| {
                count.cloned().unwrap_or_else(|| Expr::call(&format!("get_image_{axis}"), &args)).prefix(&cast)
            };
            let mut sides: Vec<Expr> = shape(image)?.1.iter().map(measure).collect();
            return Ok(Statement::Value(match op {
                Op::ImageQueryLevels => self.literal(scalar, 1)?,
                Op::ImageQuerySize | Op::ImageQuerySizeLod if sides.len() == 1 => sides.remove(0),
                Op::ImageQuerySize | Op::ImageQuerySizeLod => self.construct(ty, &sides)?,
                _ => return Err(unsupported(op)),
            }));
        };
        if access.has_sampler() {
            let separate = sampler_of(module, handle).map(|sampler| self.names.value(origin(module, sampler)));
            args.extend(separate.or_else(|| self.companions.get(&origin(module, handle)).cloned()));
        }
        args.extend(self.values(&module.operands(inst)[1..=access.texel.unwrap_or(1)])?);
        let verb = if access.texel.is_some() { "write" } else { "read" };
        Ok(Statement::Value(Expr::call(&format!("{verb}_image{}", channel(module, image)?.1), &args)))
    }
}
