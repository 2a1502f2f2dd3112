//! What pointers point to, and the parts of composites.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Operand, Type, TypeKind, Value};
use scoria_opt::lowering::{BYTE_POINTER, Chain, origin};
use scoria_spirv::{Op, StorageClass};
use scoria_text::{Error, Expr, LANES, Language, Result};

use crate::printer::Printer;
use crate::types::ELEMENTS;
use crate::unsupported;

pub(crate) fn unsupported_pointer(module: &Module, pointer: Value, op: Op) -> Error {
    match module.pointer_class(module[pointer].ty) {
        Some(StorageClass::PhysicalStorageBuffer) => unsupported("a buffer reference"),
        Some(StorageClass::Image) => unsupported("an atomic operation on an image"),
        _ => unsupported(format_args!("a pointer that comes from {op}")),
    }
}

impl Printer<'_> {
    pub(crate) fn place(&mut self, pointer: Value) -> Result<Expr> {
        let (module, chain) = (self.module, Chain::of(self.module, pointer));
        match (module[chain.root].op, module.operands(chain.root)) {
            (BYTE_POINTER, &[Operand::Value(buffer), Operand::Value(offset)]) => {
                self.in_buffer(pointer, buffer, offset)
            }
            (Op::Variable, _) => {
                let path: Vec<Operand> = chain.indices.iter().map(|&index| index.into()).collect();
                let (variable, space) = (self.variable(chain.root), self.space_of(pointer));
                self.follow(variable, chain.whole_type(module), &path, space)
            }
            (op, _) => Err(unsupported_pointer(module, pointer, op)),
        }
    }

    /// The address space of what a pointer points to, with its qualifiers.
    pub(crate) fn space_of(&self, pointer: Value) -> &'static str {
        self.spaces.get(&origin(self.module, pointer)).copied().unwrap_or("private")
    }

    fn in_buffer(&mut self, pointer: Value, buffer: Value, offset: Value) -> Result<Expr> {
        let module = self.module;
        let (variable, ty) = (origin(module, buffer), module.pointee(module[pointer].ty).unwrap_or(Type::U32));
        let base = self.names.value(variable);
        let unit = self.chosen(base, buffer)?.index(&self.operand(offset)?);
        if module.as_scalar(ty).is_some_and(|scalar| self.raised.units.get(&variable) == Some(&scalar)) {
            return Ok(unit);
        }
        Ok(Expr::format(format_args!("(*({} {}*)&{unit})", self.space_of(buffer), self.type_name(ty)?)))
    }

    pub(crate) fn buffer_size(&mut self, buffer: Value) -> Result<Expr> {
        let sizes = self.companions.get(&origin(self.module, buffer)).cloned();
        self.chosen(sizes.ok_or_else(|| unsupported("the length of an array behind a buffer reference"))?, buffer)
    }

    /// The one of `all` that goes with a buffer, which may be one of an array.
    fn chosen(&mut self, all: Expr, buffer: Value) -> Result<Expr> {
        Chain::of(self.module, buffer).indices.iter().try_fold(all, |all, &index| Ok(all.index(&self.operand(index)?)))
    }

    /// The part of `whole`, which has the type `ty` and lies in `space`, that a path of literals and values leads to.
    pub(crate) fn follow(&mut self, mut whole: Expr, mut ty: Type, path: &[Operand], space: &str) -> Result<Expr> {
        let module = self.module;
        for &step in path {
            let fixed = step.literal().or_else(|| module.as_u32(step.value()?));
            let index = match (fixed, step.value()) {
                (None, Some(index)) => self.operand(index)?,
                _ => Expr::format(format_args!("{}", fixed.unwrap_or(0))),
            };
            // Storing to a lane by its letter rewrites the others, which other invocations may be storing to.
            let letter = fixed.and_then(|lane| LANES.get(lane as usize)).filter(|_| !space.ends_with("local"));
            whole = match (module[ty], module.lanes(ty), letter) {
                (TypeKind::Struct(_), ..) => whole.member(self.names.member(ty, fixed.unwrap_or(0))),
                (_, Some((_, count)), Some(letter)) if fixed < Some(count) => whole.member(letter),
                (_, Some((scalar, _)), _) => {
                    let lane = self.lanes_name(if scalar == Scalar::Bool { Scalar::I32 } else { scalar }, 1)?;
                    Expr::format(format_args!("(({space} {lane}*)&{whole})")).index(&index)
                }
                _ => whole.member(ELEMENTS).index(&index),
            };
            ty = module.part_type(ty, fixed.unwrap_or(0)).unwrap_or(ty);
        }
        Ok(whole)
    }
}
