//! The IR's types for a kernel's types: one for values, and one with the host's layout for buffers.

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Member, Module, StructData, Type, TypeKind};
use scoria_spirv::Decoration;

use super::{Flow, Lowerer};
use crate::ty::Ty;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layout {
    None,
    /// A vector is aligned to its size, which lets a device load it at once.
    Vectors,
    /// A vector is an array, which is aligned as the host's vector is.
    Arrays,
}

#[derive(Default)]
pub(super) struct Types(FxHashMap<(Ty, Layout), Type>);

impl Types {
    fn get(&mut self, module: &mut Module, ty: &Ty, layout: Layout) -> Type {
        if let Some(&known) = self.0.get(&(ty.clone(), layout)) {
            return known;
        }
        let stride = || (layout != Layout::None).then(|| ty.part(0).size() as u32);
        let made = match ty {
            Ty::Scalar(scalar) => Type::scalar(*scalar),
            Ty::Atomic(scalar) => Type::scalar(atomic_bits(*scalar)),
            Ty::Vector(scalar, count) if layout != Layout::Arrays => module.lanes_type(*scalar, *count as u32),
            Ty::Vector(_, count) | Ty::Array(_, count) => {
                let element = self.get(module, &ty.part(0), layout);
                module.array_type(element, *count as u32, stride())
            }
            Ty::Slice(element) => {
                let element = self.get(module, element, layout);
                module.intern_type(TypeKind::RuntimeArray { element, stride: stride() })
            }
            Ty::Struct(name, fields) => {
                let (mut members, mut offset) = (Vec::new(), 0);
                for (name, ty) in fields.iter() {
                    let mut member = Member::new(self.get(module, ty, layout));
                    member.name = Some(module.intern_name(name));
                    member
                        .decorations
                        .extend((layout != Layout::None).then(|| Decor::with(Decoration::Offset, offset)));
                    offset += ty.size() as u32;
                    members.push(member);
                }
                let name = Some(module.intern_name(name));
                module.new_struct(StructData { name, members, decorations: Vec::new() })
            }
        };
        self.0.insert((ty.clone(), layout), made);
        made
    }
}

/// An atomic float is kept as its bits, which every device can exchange.
pub(crate) fn atomic_bits(scalar: Scalar) -> Scalar {
    if scalar.is_float() { Scalar::int(scalar.width(), false).unwrap_or(scalar) } else { scalar }
}

/// Its alignment with whole vectors, if the host's layout respects that.
fn vector_alignment(ty: &Ty) -> Option<u64> {
    match ty {
        Ty::Vector(_, 3) => None,
        Ty::Scalar(_) | Ty::Atomic(_) | Ty::Vector(..) => Some(ty.size()),
        Ty::Array(element, _) | Ty::Slice(element) => vector_alignment(element),
        Ty::Struct(_, fields) => {
            let (mut offset, mut widest) = (0u64, 1);
            for (_, field) in fields.iter() {
                widest = widest.max(vector_alignment(field).filter(|&alignment| offset.is_multiple_of(alignment))?);
                offset += field.size();
            }
            offset.is_multiple_of(widest).then_some(widest)
        }
    }
}

fn has_empty_array(ty: &Ty) -> bool {
    match ty {
        Ty::Array(_, 0) => true,
        Ty::Array(element, _) | Ty::Slice(element) => has_empty_array(element),
        Ty::Struct(_, fields) => fields.iter().any(|field| has_empty_array(&field.1)),
        _ => false,
    }
}

impl Lowerer {
    pub(crate) fn value_type(&mut self, ty: &Ty) -> Type {
        self.types.get(&mut self.builder, ty, Layout::None)
    }

    pub(super) fn buffer_type(&mut self, ty: &Ty) -> Type {
        self.types.get(&mut self.builder, ty, vector_alignment(ty).map_or(Layout::Arrays, |_| Layout::Vectors))
    }

    /// Each type is checked where it enters the kernel.
    pub(super) fn check_type(&self, ty: &Ty) -> Flow<()> {
        if has_empty_array(ty) {
            return self.refuse("kernels have no arrays of length 0: give it one element");
        }
        if ty.size() > u64::from(u32::MAX) {
            return self.refuse("a kernel's type cannot take 4 GiB or more: write a slice");
        }
        Ok(())
    }
}
