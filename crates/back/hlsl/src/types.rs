//! The names of types, and the definitions of structs.

use std::fmt::Write;

use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Member, Type, TypeKind};
use scoria_spirv::{Decoration, Dim, ImageFormat, StorageClass};
use scoria_text::shading::has;
use scoria_text::{Language, Result};

use crate::printer::Printer;
use crate::unsupported;

pub(crate) fn is_storage(image: ImageType) -> bool {
    image.sampled == 2 && image.dim != Dim::SubpassData
}

pub(crate) fn has_levels(image: ImageType) -> bool {
    !is_storage(image) && !image.multisampled && image.dim != Dim::Buffer
}

/// How many lanes a texel has in the image's type. An atomic operation needs a storage image to have just its own.
pub(crate) fn texel_count(image: ImageType) -> u32 {
    let name = image.format.to_string();
    match image.format {
        _ if !is_storage(image) || name.starts_with("Rgb") => 4,
        ImageFormat::Unknown => 4,
        ImageFormat::R11fG11fB10f => 3,
        _ if name.starts_with("Rg") => 2,
        _ => 1,
    }
}

impl Printer<'_> {
    pub(crate) fn scalar_name(&mut self, scalar: Scalar) -> Result<&'static str> {
        let (name, model) = match scalar {
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::F64 => {
                return Ok(scalar.glsl_spelling().0);
            }
            Scalar::F16 if self.options.shader_model < (6, 2) => {
                self.warn("16-bit floats may have more precision than that before Shader Model 6.2");
                return Ok("min16float");
            }
            Scalar::I64 | Scalar::U64 => (scalar.glsl_spelling().0, (6, 0)),
            Scalar::F16 | Scalar::I16 | Scalar::U16 => (scalar.glsl_spelling().0, (6, 2)),
            _ => return Err(unsupported(format_args!("the type {}", scalar.glsl_spelling().0))),
        };
        self.require(format_args!("the type {name}"), model).map(|()| name)
    }

    pub(crate) fn lanes_name(&mut self, scalar: Scalar, count: u32) -> Result<String> {
        let size = ["", "2", "3", "4"]
            .get(count as usize - 1)
            .ok_or_else(|| unsupported(format_args!("a vector of {count}")))?;
        Ok([self.scalar_name(scalar)?, size].concat())
    }

    /// The name of a type that is not an array.
    pub(crate) fn element_name(&mut self, ty: Type) -> Result<String> {
        let module = self.module;
        match (module[ty], module.lanes(module.part_type(ty, 0).unwrap_or(ty))) {
            (TypeKind::Void, _) => Ok("void".to_owned()),
            (TypeKind::Scalar(scalar), _) => self.lanes_name(scalar, 1),
            (TypeKind::Vector { count, .. }, Some((scalar, _))) => self.lanes_name(scalar, count),
            (TypeKind::Matrix { count, .. }, Some((scalar, rows))) => {
                Ok(format!("{}{count}x{rows}", self.scalar_name(scalar)?))
            }
            (TypeKind::Struct(_), _) => self.define_struct(ty).map(|()| self.names.of_struct(ty).to_owned()),
            (TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }, _) => {
                Err(unsupported("a buffer reference"))
            }
            (TypeKind::Other { op, .. }, _) => Err(unsupported(op)),
            _ => Err(unsupported("a pointer, a texture or a sampler that is held in a variable")),
        }
    }

    /// `access` goes before the name of a storage image: `RW` or `RasterizerOrdered`.
    pub(crate) fn image_name(&mut self, image: ImageType, access: &str) -> Result<String> {
        let (samples, layers) = (if image.multisampled { "MS" } else { "" }, if image.arrayed { "Array" } else { "" });
        let shape = match image.dim {
            _ if is_storage(image) && image.multisampled => return Err(unsupported("a multisampled storage image")),
            Dim::Buffer => "Buffer".to_owned(),
            Dim::Cube if is_storage(image) => "Texture2DArray".to_owned(),
            Dim::Cube => format!("TextureCube{layers}"),
            Dim::Dim1D => format!("Texture1D{layers}"),
            Dim::Dim2D | Dim::SubpassData => format!("Texture2D{samples}{layers}"),
            Dim::Dim3D => "Texture3D".to_owned(),
            dim => return Err(unsupported(format_args!("an image of the kind {dim}"))),
        };
        let (scalar, format) =
            (self.module.as_scalar(image.sampled_type).unwrap_or(Scalar::F32), image.format.to_string());
        let range = match scalar.is_float() && is_storage(image) && image.format != ImageFormat::Unknown {
            true if format.ends_with("Snorm") => "snorm ",
            true if !format.ends_with('f') => "unorm ",
            _ => "",
        };
        let texel = self.lanes_name(scalar, texel_count(image))?;
        Ok(format!("{}{shape}<{range}{texel}>", if is_storage(image) { access } else { "" }))
    }

    /// A member's majorness, type and name.
    pub(crate) fn member_declarator(&mut self, member: &Member, name: &str) -> Result<String> {
        let majorness = match has(&member.decorations, Decoration::MatrixStride) {
            true if has(&member.decorations, Decoration::RowMajor) => "column_major ",
            true => "row_major ",
            false => "",
        };
        let numbers = self.module.strip_arrays(member.ty);
        let numbers = self.module.lanes(self.module.part_type(numbers, 0).unwrap_or(numbers));
        if has(&member.decorations, Decoration::Offset) && numbers.is_some_and(|(scalar, _)| scalar == Scalar::F16) {
            self.require("a type of 16 bits in a buffer", (6, 2))?;
        }
        Ok(format!("{majorness}{}", self.declarator(member.ty, name)?))
    }

    fn define_struct(&mut self, ty: Type) -> Result<()> {
        let Some(data) = self.module.struct_data(ty).filter(|_| self.defined_structs.insert(ty)) else { return Ok(()) };
        let mut members = if data.members.is_empty() { "    int empty;\n".to_owned() } else { String::new() };
        for (index, member) in (0..).zip(&data.members) {
            let name = self.names.member(ty, index).to_owned();
            _ = writeln!(members, "    {};", self.member_declarator(member, &name)?);
        }
        self.declarations.add(&format!("struct {} {{\n{members}}};", self.names.of_struct(ty)));
        Ok(())
    }
}
