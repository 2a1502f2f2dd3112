//! Loads and stores: their memory operands, and the copies between a type's layouts.

use scoria_ir::{self as ir, Flags, Operand, Operands, TypeKind as Ir, Value};
use scoria_spirv::{ImageOperands, MemoryAccess, Op, Scope, StorageClass, Version};

use super::place::{Located, Place};
use super::{Emitter, Values};
use crate::{Access, Contents, Scalar, Swizzle, Type};

/// Each coherence qualifier with its scope, widest first. What is volatile is coherent too.
const SCOPES: [(Access, Scope); 5] = [
    (Access::DEVICE_COHERENT, Scope::Device),
    (Access::COHERENT.with(Access::VOLATILE).with(Access::QUEUE_FAMILY_COHERENT), Scope::QueueFamily),
    (Access::WORKGROUP_COHERENT, Scope::Workgroup),
    (Access::SUBGROUP_COHERENT, Scope::Subgroup),
    (Access::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
];

pub(super) const COHERENT: Access = SCOPES[0].0.with(SCOPES[1].0).with(SCOPES[2].0).with(SCOPES[3].0).with(SCOPES[4].0);

/// Larger values change layout in a loop.
const MOST_UNROLLED_SCALARS: u32 = 1024;

impl Emitter<'_> {
    /// The value of something located, in the plain form of `ty`.
    pub(super) fn load(&mut self, located: &mut Located, ty: Type) -> Value {
        let place = match located {
            Located::Value(value) => return *value,
            Located::Place(place) => place,
        };
        if ty.shape().is_none() && self.moves_by_parts(place, ty) {
            let plain = self.ty(ty);
            let copy = self.b.local(plain);
            self.move_by_parts(place, &Place::new(copy, plain), ty);
            return self.b.load(copy);
        }
        let mut value = self.load_whole(place);
        if let Some(swizzle) = place.swizzle {
            value = self.shuffle(value, swizzle);
        }
        if self.program.is_opaque(ty) {
            return value;
        }
        let plain = self.ty(ty);
        self.change_layout(value, plain, ty)
    }

    fn load_whole(&mut self, place: &mut Place) -> Value {
        let mut operands = Operands::from_slice(&[self.pointer(place).into()]);
        self.push_memory_operands(place, false, &mut operands);
        let value = self.b.inst(Op::Load, place.ty, &operands);
        if place.relaxed {
            self.b[value].flags |= Flags::RELAXED_PRECISION;
        }
        if place.non_uniform {
            self.mark_non_uniform(value);
        }
        value
    }

    /// Stores a value that has the plain form of `ty`.
    pub(super) fn store(&mut self, place: &mut Place, value: Value, ty: Type) {
        if ty.shape().is_none() && self.moves_by_parts(place, ty) {
            let copy = self.spill(value);
            return self.move_by_parts(&copy, place, ty);
        }
        let Some(swizzle) = place.swizzle else {
            let stored = self.change_layout(value, place.ty, ty);
            return self.store_whole(place, stored);
        };
        if matches!(self.class(place), StorageClass::Function | StorageClass::Private)
            && let Some((_, size)) = self.b.lanes(place.ty)
        {
            let mut operands = Operands::from_slice(&[self.load_whole(place).into(), value.into()]);
            let written = |lane| swizzle.lanes().iter().position(|it| u32::from(*it) == lane);
            operands.extend((0..size).map(|lane| Operand::Literal(written(lane).map_or(lane, |at| size + at as u32))));
            let merged = self.b.inst(Op::VectorShuffle, place.ty, &operands);
            return self.store_whole(place, merged);
        }
        // Other invocations may own the other components.
        self.store_components(place, swizzle, value, ty);
    }

    fn store_components(&mut self, place: &Place, swizzle: Swizzle, value: Value, ty: Type) {
        let component = self.program.types.part(ty, 0);
        let bytes = component.as_scalar().map_or(1, |scalar| scalar.width().div_ceil(8));
        for (index, lane) in swizzle.lanes().iter().enumerate() {
            let mut part = Place { swizzle: None, ty: self.part_type(place.ty, 0), ..place.clone() };
            part.indices.push(self.b.const_u32((*lane).into()));
            part.distances = place.distances.map(|_| if component == Type::BOOL { 4 } else { bytes });
            let scalar = self.extract(value, index as u32);
            self.store(&mut part, scalar, component);
        }
    }

    fn store_whole(&mut self, place: &mut Place, value: Value) {
        let mut operands = Operands::from_slice(&[self.pointer(place).into(), value.into()]);
        self.push_memory_operands(place, true, &mut operands);
        self.b.inst(Op::Store, ir::Type::VOID, &operands);
    }

    /// The scope at which an access must be made available or visible.
    fn coherence(&mut self, access: Access) -> Option<Operand> {
        let (_, scope) = SCOPES.iter().find(|(flags, _)| self.program.vulkan_memory_model && access.has(*flags))?;
        Some(self.b.const_u32(scope.0).into())
    }

    /// Adds nothing if the mask would be empty.
    #[inline]
    pub(super) fn push_memory_operands(&mut self, place: &Place, writes: bool, operands: &mut Operands) {
        use StorageClass as Class;
        let is_new_model = self.program.vulkan_memory_model;
        if !is_new_model && place.access.is_empty() && place.distances.is_none() {
            return;
        }
        let access = match self.class(place) {
            Class::UniformConstant => return,
            Class::Workgroup => place.access | Access::WORKGROUP_COHERENT,
            Class::Uniform | Class::StorageBuffer | Class::PhysicalStorageBuffer => place.access,
            _ if is_new_model && place.access.has(Access::VOLATILE) => {
                return operands.push(MemoryAccess::Volatile.0.into());
            }
            _ => return,
        };
        let scope = self.coherence(access);
        let bits = [
            (is_new_model && access.has(Access::VOLATILE), MemoryAccess::Volatile),
            (place.distances.is_some(), MemoryAccess::Aligned),
            (access.has(Access::NON_TEMPORAL) && self.options.version >= Version::V1_4, MemoryAccess::Nontemporal),
            (scope.is_some() && writes, MemoryAccess::MakePointerAvailable),
            (scope.is_some() && !writes, MemoryAccess::MakePointerVisible),
            (scope.is_some() || is_new_model && access.has(Access::NON_PRIVATE), MemoryAccess::NonPrivatePointer),
        ];
        let mask = bits.iter().filter(|(is_set, _)| *is_set).fold(0, |mask, (_, bit)| mask | bit.0);
        if mask != 0 {
            operands.push(mask.into());
            operands.extend(place.distances.map(|distances| Operand::Literal(1 << distances.trailing_zeros())));
            operands.extend(scope);
        }
    }

    /// Adds `given` (a mask and its values) with what `access` implies, unless the mask is empty.
    pub(super) fn push_texel_operands(&mut self, given: &[Operand], access: Access, writes: bool, to: &mut Operands) {
        let is_new_model = self.program.vulkan_memory_model;
        let scope = self.coherence(access);
        let bits = [
            (scope.is_some() && writes, ImageOperands::MakeTexelAvailable),
            (scope.is_some() && !writes, ImageOperands::MakeTexelVisible),
            (scope.is_some() || is_new_model && access.has(Access::NON_PRIVATE), ImageOperands::NonPrivateTexel),
            (is_new_model && access.has(Access::VOLATILE), ImageOperands::VolatileTexel),
            (access.has(Access::NON_TEMPORAL) && self.options.version >= Version::V1_6, ImageOperands::Nontemporal),
        ];
        let own = given[0].literal().unwrap_or(0);
        let mask = bits.iter().filter(|(is_set, _)| *is_set).fold(own, |mask, (_, bit)| mask | bit.0);
        if mask != 0 {
            to.push(mask.into());
            to.extend_from_slice(&given[1..]);
            to.extend(scope);
        }
    }

    /// Whether a value of `ty` must be moved to or from `place` one part at a time. A value cannot
    /// have an array's parts chosen at run time, so that is how long arrays change layout.
    fn moves_by_parts(&mut self, place: &Place, ty: Type) -> bool {
        let summary = self.program.types.summary(ty);
        let is_long = summary.contents.has(Contents::ARRAY)
            && !summary.contents.has(Contents::UNSIZED)
            && summary.components.is_none_or(|count| count > MOST_UNROLLED_SCALARS);
        is_long && !self.copies_logically(ty) && place.ty != self.ty(ty)
    }

    fn copies_logically(&self, ty: Type) -> bool {
        self.options.version >= Version::V1_4 && !self.program.types.holds(ty, Contents::BOOL | Contents::UNSIZED)
    }

    fn move_by_parts(&mut self, from: &Place, to: &Place, ty: Type) {
        if self.is_too_large() {
            return;
        }
        let move_part = |this: &mut Self, index: Value, known: Option<u32>| {
            let (mut from, mut to) = (from.clone(), to.clone());
            this.step(&mut from, index, known);
            this.step(&mut to, index, known);
            let part = this.program.types.part(ty, known.unwrap_or(0));
            if this.moves_by_parts(&from, part) || this.moves_by_parts(&to, part) {
                return this.move_by_parts(&from, &to, part);
            }
            this.align_to_scalars(&mut from, part);
            this.align_to_scalars(&mut to, part);
            let value = this.load(&mut Located::Place(from), part);
            this.store(&mut to, value, part);
        };
        let Ir::Array { length, .. } = self.b[from.ty] else {
            for member in 0..self.b.part_count(from.ty).unwrap_or(0) {
                let index = self.b.const_u32(member);
                move_part(self, index, Some(member));
            }
            return;
        };
        let counter_type = self.b.type_of(length);
        let scalar = self.b.as_scalar(counter_type).unwrap_or(Scalar::U32);
        let [zero, one] = [0, 1].map(|bits| self.b.const_scalar(scalar, bits));
        let counter = self.b.local(counter_type);
        self.b.store(counter, zero);
        let repeat = self.b.begin_loop();
        let index = self.b.load(counter);
        let more = self.b.op(Op::ULessThan, ir::Type::BOOL, &[index, length]);
        self.b.break_unless(more, repeat);
        move_part(self, index, None);
        let next = self.b.op(Op::IAdd, counter_type, &[index, one]);
        self.b.store(counter, next);
        self.b.end_node();
    }

    /// Turns one form of the source type `ty` into another.
    #[inline]
    fn change_layout(&mut self, value: Value, target: ir::Type, ty: Type) -> Value {
        if self.b.type_of(value) == target { value } else { self.rebuild(value, target, ty) }
    }

    fn rebuild(&mut self, value: Value, target: ir::Type, ty: Type) -> Value {
        let types = &self.program.types;
        self.flags = Flags::NONE;
        if types.as_image(ty).is_some() {
            // An image keeps its own format, whatever the variable that it passes through says.
            return value;
        } else if types.scalar(ty).is_some() && !ty.is_matrix() {
            let is_loading = target == self.ty(ty);
            let (from, to) = if is_loading { (Scalar::U32, Scalar::Bool) } else { (Scalar::Bool, Scalar::U32) };
            return self.convert_components(value, from, to, target);
        }
        if self.copies_logically(ty) {
            return self.b.op(Op::CopyLogical, target, &[value]);
        }
        let Some(count) = self.b.part_count(target).filter(|_| !self.is_too_large()) else {
            return self.unsupported(target, "an array whose size is not known cannot be copied");
        };
        let copy = |index| {
            let part = self.extract(value, index);
            self.change_layout(part, self.part_type(target, index), types.part(ty, index))
        };
        let parts: Values = (0..count).map(copy).collect();
        self.b.op(Op::CompositeConstruct, target, &parts)
    }
}
