//! The names of types, and the definitions of structs and buffer references.

use std::fmt::Write;

use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, ImageType, Operand, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Dim, ExecutionModel, Op, StorageClass};
use scoria_text::shading::{self, has};
use scoria_text::{Expr, Language, Result, image_type};

use crate::features::{
    ALWAYS, DESKTOP, MEMORY_SCOPES, NEVER, Needs, RAY_QUERY, RAY_TRACING, STORAGE_IMAGES, desktop_extension, since,
    vulkan,
};
use crate::layout::{block_layout, value_layout};
use crate::printer::Printer;
use crate::{Error, unsupported};

const BUFFER_REFERENCE: Needs = vulkan("GL_EXT_buffer_reference");

/// Which family of opaque types an image is spelled in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampling {
    Separate,
    Combined,
    Comparing,
}

impl Printer<'_> {
    pub(crate) fn require_scalar(&mut self, scalar: Scalar) -> Result<()> {
        let needs: &[Needs] = match scalar {
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => return Ok(()),
            Scalar::F64 => &[since(400, NEVER)],
            Scalar::I64 | Scalar::U64 if !self.options.vulkan => &[desktop_extension("GL_ARB_gpu_shader_int64")],
            Scalar::I64 | Scalar::U64 => &[vulkan("GL_EXT_shader_explicit_arithmetic_types_int64")],
            Scalar::F16 => {
                &[vulkan("GL_EXT_shader_explicit_arithmetic_types_float16"), vulkan("GL_EXT_shader_16bit_storage")]
            }
            Scalar::I16 | Scalar::U16 => {
                &[vulkan("GL_EXT_shader_explicit_arithmetic_types_int16"), vulkan("GL_EXT_shader_16bit_storage")]
            }
            Scalar::I8 | Scalar::U8 => {
                &[vulkan("GL_EXT_shader_explicit_arithmetic_types_int8"), vulkan("GL_EXT_shader_8bit_storage")]
            }
            Scalar::BF16 => &[vulkan("GL_EXT_bfloat16")],
            Scalar::E4M3 => &[vulkan("GL_EXT_float_e4m3")],
            Scalar::E5M2 => &[vulkan("GL_EXT_float_e5m2")],
            _ => return Err(unsupported(scalar.glsl_spelling().0)),
        };
        needs.iter().try_for_each(|&needs| self.require(format_args!("the type {}", scalar.glsl_spelling().0), needs))
    }

    pub(crate) fn lanes_name(&mut self, scalar: Scalar, count: u32) -> Result<String> {
        self.require_scalar(scalar)?;
        let (name, prefix) = scalar.glsl_spelling();
        match count {
            1 => Ok(name.to_owned()),
            2..=4 => Ok([prefix, ["vec2", "vec3", "vec4"][count as usize - 2]].concat()),
            _ => Err(unsupported(format_args!("a vector of {count}"))),
        }
    }

    /// The name of a type that is not an array.
    pub(crate) fn element_name(&mut self, ty: Type) -> Result<String> {
        let module = self.module;
        if let Some((scalar, count)) = module.lanes(ty) {
            return self.lanes_name(scalar, count);
        }
        match module[ty] {
            TypeKind::Void => Ok("void".to_owned()),
            TypeKind::Matrix { column, count } => {
                let (scalar, rows) = module.lanes(column).ok_or_else(|| unsupported("this matrix"))?;
                self.require_scalar(scalar)?;
                let prefix = scalar.glsl_spelling().1;
                Ok(if rows == count { format!("{prefix}mat{count}") } else { format!("{prefix}mat{count}x{rows}") })
            }
            TypeKind::Struct(_) => self.define_struct(ty).map(|()| self.names.of_struct(ty).to_owned()),
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee, .. } => {
                self.reference_name(pointee)
            }
            TypeKind::Pointer { class, .. } => Err(unsupported(format_args!("a pointer to {class} memory as a value"))),
            TypeKind::Other { op: Op::TypeRayQueryKHR, .. } => {
                self.require("a ray query", RAY_QUERY).map(|()| "rayQueryEXT".into())
            }
            TypeKind::Other { op: Op::TypeAccelerationStructureKHR, .. } => {
                let traces =
                    (ExecutionModel::RayGenerationKHR.0..=ExecutionModel::CallableKHR.0).contains(&self.stage().0);
                self.require("an acceleration structure", if traces { RAY_TRACING } else { RAY_QUERY })?;
                Ok("accelerationStructureEXT".to_owned())
            }
            TypeKind::Other { op: Op::TypeCooperativeMatrixKHR, operands } => {
                self.cooperative_matrix(&module[operands])
            }
            TypeKind::Other { op, .. } => Err(unsupported(op)),
            _ => Err(unsupported("a texture or a sampler that is held in a variable")),
        }
    }

    fn cooperative_matrix(&mut self, operands: &[Operand]) -> Result<String> {
        self.require("a cooperative matrix", vulkan("GL_KHR_cooperative_matrix"))?;
        self.require("a cooperative matrix", MEMORY_SCOPES)?;
        let [Operand::Type(element), shape @ ..] = operands else { return Err(unsupported("this cooperative matrix")) };
        Ok(format!("coopmat<{}, {}>", self.type_name(*element)?, Expr::list(&self.values(shape)?)))
    }

    /// The type of a variable or a parameter under its arrays. A handle's depends on how it is used.
    pub(crate) fn type_of_variable(&mut self, variable: Value, ty: Type) -> Result<String> {
        let usage = self.usage.variable(variable);
        let (compares, samples) = usage.map_or((false, false), |usage| (usage.compares, usage.samples));
        match (self.module[ty], image_type(self.module, ty)) {
            (TypeKind::Sampler, _) => Ok(if compares && !samples { "samplerShadow" } else { "sampler" }.to_owned()),
            (TypeKind::Image(image), _) => self.image_name(image, Sampling::Separate),
            (TypeKind::SampledImage(_), _) if compares && samples => {
                Err(unsupported("a combined sampler that is used both with and without a depth comparison"))
            }
            (TypeKind::SampledImage(_), Some(image)) => {
                let is_shadow = compares || !samples && image.depth == 1 && has_shadow_type(image);
                self.image_name(image, if is_shadow { Sampling::Comparing } else { Sampling::Combined })
            }
            _ => self.element_name(ty),
        }
    }

    pub(crate) fn image_name(&mut self, image: ImageType, sampling: Sampling) -> Result<String> {
        let scalar = self.module.as_scalar(image.sampled_type).unwrap_or(Scalar::F32);
        match scalar {
            Scalar::F32 | Scalar::I32 | Scalar::U32 => {}
            Scalar::I64 | Scalar::U64 => {
                self.require("an image of 64-bit integers", vulkan("GL_EXT_shader_image_int64"))?
            }
            _ => return Err(unsupported(format_args!("an image of {}", scalar.glsl_spelling().0))),
        }
        let (prefix, samples) = (scalar.glsl_spelling().1, if image.multisampled { "MS" } else { "" });
        let (family, family_needs) = match (image.dim, sampling) {
            (Dim::SubpassData, _) if self.options.vulkan => return Ok(format!("{prefix}subpassInput{samples}")),
            (Dim::SubpassData, _) | (_, Sampling::Combined | Sampling::Comparing) => ("sampler", ALWAYS),
            _ if image.sampled == 2 => ("image", if image.multisampled { since(420, NEVER) } else { STORAGE_IMAGES }),
            _ => ("texture", ALWAYS),
        };
        let (shape, needs) = match (image.dim, image.multisampled, image.arrayed) {
            (Dim::Dim1D, ..) => ("1D", DESKTOP),
            (Dim::Dim2D | Dim::SubpassData, false, _) => ("2D", ALWAYS),
            (Dim::Dim2D | Dim::SubpassData, true, false) => ("2D", since(0, 310)),
            (Dim::Dim2D, true, true) => ("2D", since(0, 320).or_es(310, "GL_OES_texture_storage_multisample_2d_array")),
            (Dim::Dim3D, false, false) => ("3D", ALWAYS),
            (Dim::Cube, _, false) => ("Cube", ALWAYS),
            (Dim::Cube, _, true) => ("Cube", since(400, 320).or_es(310, "GL_EXT_texture_cube_map_array")),
            (Dim::Rect, ..) => ("2DRect", DESKTOP),
            (Dim::Buffer, ..) => ("Buffer", since(0, 320).or_es(310, "GL_EXT_texture_buffer")),
            (dim, ..) => return Err(unsupported(format_args!("an image of the kind {dim}"))),
        };
        let (layers, shadow) =
            (if image.arrayed { "Array" } else { "" }, if sampling == Sampling::Comparing { "Shadow" } else { "" });
        let name = [prefix, family, shape, samples, layers, shadow].concat();
        [family_needs, needs].into_iter().try_for_each(|needs| self.require(format_args!("the type {name}"), needs))?;
        Ok(name)
    }

    /// The precision qualifier of a variable, with a space after it. In ES, few opaque types have a default.
    pub(crate) fn precision(&self, variable: Value, ty: Type) -> &'static str {
        let (module, options) = (self.module, self.options);
        let numbers = if let TypeKind::Matrix { column, .. } = module[ty] { column } else { ty };
        let is_opaque = module[ty] == TypeKind::Sampler || image_type(module, ty).is_some();
        let has_precision = is_opaque || module.lanes(numbers).is_some_and(|(scalar, _)| scalar.width() == 32);
        match has_precision && (options.es || options.vulkan) {
            true if module[variable].flags.has(Flags::RELAXED_PRECISION) => "mediump ",
            true if is_opaque && options.es => "highp ",
            _ => "",
        }
    }

    pub(crate) fn dimensions(&mut self, ty: Type) -> Result<String> {
        let text = shading::dimensions(self, ty)?;
        if text.contains("][") {
            self.require("an array of arrays", since(430, 310))?;
        }
        Ok(text)
    }

    /// A member's type and name.
    pub(crate) fn member_declarator(&mut self, container: Type, index: u32) -> Result<String> {
        let ty = self.module.part_type(container, index).unwrap_or(Type::VOID);
        let (element, dimensions) = (self.element_name(self.module.strip_arrays(ty))?, self.dimensions(ty)?);
        Ok(format!("{element} {}{dimensions}", self.names.member(container, index)))
    }

    fn define_struct(&mut self, ty: Type) -> Result<()> {
        if !self.defined_structs.insert(ty) {
            return Ok(());
        }
        let count = self.module.part_count(ty).unwrap_or(0);
        let mut members = if count == 0 { "    int empty;\n".to_owned() } else { String::new() };
        for index in 0..count {
            _ = writeln!(members, "    {};", self.member_declarator(ty, index)?);
        }
        let name = self.names.of_struct(ty).to_owned();
        self.declarations.add(&format!("struct {name} {{\n{members}}};"));
        Ok(())
    }

    /// Whether a reference's block has the members of what it points to, rather than one member that holds it.
    fn is_direct_reference(&self, pointee: Type) -> bool {
        has(self.module.type_decorations(pointee), Decoration::Block)
    }

    /// References may be circular, so each is declared when it is met, and defined after all the structs.
    fn reference_name(&mut self, pointee: Type) -> Result<String> {
        if let Some(name) = self.references.get(&pointee) {
            return Ok(name.clone());
        }
        self.require("a buffer reference", BUFFER_REFERENCE)?;
        let own =
            self.module.struct_data(pointee).and_then(|data| data.name).filter(|_| self.is_direct_reference(pointee));
        let name = self.fresh_name(own.map_or("Pointer", |name| &self.module[name]));
        self.declarations.add(&format!("layout(buffer_reference) buffer {name};"));
        self.references.insert(pointee, name.clone());
        self.pending_references.push(pointee);
        Ok(name)
    }

    pub(crate) fn define_reference(&mut self, pointee: Type) -> Result<()> {
        let (module, name) = (self.module, self.reference_name(pointee)?);
        let is_direct = self.is_direct_reference(pointee);
        let layout =
            if is_direct { block_layout(module, pointee, false, self.options) } else { value_layout(module, pointee) };
        let layout = layout
            .ok_or_else(|| Error::new(format!("no packing of GLSL gives the layout of the buffer reference {name}")))?;
        let members = match is_direct {
            true => self.block_members(pointee, &layout, &[])?,
            false => {
                let element = self.element_name(module.strip_arrays(pointee))?;
                let majorness = if layout.members[0].is_row_major { "layout(row_major) " } else { "" };
                format!("    {majorness}{element} value{};\n", self.dimensions(pointee)?)
            }
        };
        let usage = self.usage.reference(pointee).cloned().unwrap_or_default();
        let alignment = usage.alignment.map_or(String::new(), |bytes| format!(", buffer_reference_align = {bytes}"));
        let (packing, ordering) = (self.packing_name(layout.packing, false)?, crate::resources::ordering(&usage));
        self.declarations
            .add(&format!("layout(buffer_reference{alignment}, {packing}) {ordering}buffer {name} {{\n{members}}};"));
        Ok(())
    }

    /// What a physical pointer points to.
    pub(crate) fn dereference(&mut self, pointer: Value) -> Result<Expr> {
        let (reference, pointee) = (self.value(pointer)?, self.module.pointee(self.module[pointer].ty));
        Ok(if pointee.is_some_and(|ty| self.is_direct_reference(ty)) { reference } else { reference.member("value") })
    }
}

fn has_shadow_type(image: ImageType) -> bool {
    image.sampled_type == Type::F32 && !image.multisampled && !matches!(image.dim, Dim::Dim3D | Dim::Buffer)
}
