//! The names of types, and the definitions of structs.

use std::fmt::Write;

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, TypeKind};
use scoria_spirv::StorageClass;
use scoria_text::{Language, Result};

use crate::printer::Printer;
use crate::unsupported;

/// The one member of the struct that holds an array or a matrix.
pub(crate) const ELEMENTS: &str = "at";

impl Printer<'_> {
    pub(crate) fn lanes_name(&mut self, scalar: Scalar, count: u32) -> Result<String> {
        let name = match scalar {
            Scalar::Bool if count == 1 => "bool",
            Scalar::I8 => "char",
            Scalar::U8 => "uchar",
            Scalar::I16 => "short",
            Scalar::U16 => "ushort",
            Scalar::I32 | Scalar::Bool => "int",
            Scalar::U32 => "uint",
            Scalar::I64 => "long",
            Scalar::U64 => "ulong",
            Scalar::F16 | Scalar::F32 => "float",
            Scalar::F64 => {
                self.require("cl_khr_fp64", "64-bit floats");
                "double"
            }
            _ => return Err(unsupported(format_args!("the type {}", scalar.glsl_spelling().0))),
        };
        match count {
            1 => Ok(name.to_owned()),
            2..=4 => Ok(format!("{name}{count}")),
            _ => Err(unsupported(format_args!("a vector of {count}"))),
        }
    }

    pub(crate) fn spell_type(&mut self, ty: Type) -> Result<String> {
        let module = self.module;
        match (module[ty], module.lanes(ty)) {
            (_, Some((scalar, count))) => self.lanes_name(scalar, count),
            (TypeKind::Void, _) => Ok("void".to_owned()),
            (TypeKind::Matrix { column, count }, _) => self.array_struct(column, count),
            (TypeKind::Array { element, length, .. }, _) => {
                let length = module.as_u32(length).ok_or_else(|| unsupported("an array whose length is not known"))?;
                self.array_struct(element, length)
            }
            (TypeKind::Struct(_), _) => self.define_struct(ty).map(|()| self.names.of_struct(ty).to_owned()),
            (TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }, _) => {
                Err(unsupported("a buffer reference"))
            }
            (TypeKind::Other { op, .. }, _) => Err(unsupported(op)),
            _ => Err(unsupported("a pointer, an image or a sampler that is held in a variable")),
        }
    }

    fn array_struct(&mut self, element: Type, length: u32) -> Result<String> {
        let key = (self.spell_type(element)?, length);
        if let Some(known) = self.array_structs.get(&key) {
            return Ok(known.clone());
        }
        let name = self.names.namer.name(&format!("{}_x{length}", key.0));
        self.declarations.add(&format!("typedef struct {{ {} {ELEMENTS}[{length}]; }} {name};", key.0));
        self.array_structs.insert(key, name.clone());
        Ok(name)
    }

    fn define_struct(&mut self, ty: Type) -> Result<()> {
        let Some(data) = self.module.struct_data(ty).filter(|_| self.defined_structs.insert(ty)) else { return Ok(()) };
        let mut members = if data.members.is_empty() { "    int empty;\n".to_owned() } else { String::new() };
        for (index, member) in (0..).zip(&data.members) {
            let name = self.names.member(ty, index).to_owned();
            _ = writeln!(members, "    {};", self.declarator(member.ty, &name)?);
        }
        self.declarations.add(&format!("typedef struct {{\n{members}}} {};", self.names.of_struct(ty)));
        Ok(())
    }
}
