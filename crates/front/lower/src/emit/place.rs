//! Places: where an expression's value is kept. A place gathers its indices, and becomes one
//! access chain only when it is loaded, stored or pointed at.

use scoria_ir::{self as ir, Decor, TypeKind as Ir, Value};
use scoria_spirv::{Decoration, Op, StorageClass};

use super::variables::Binding;
use super::{Emitter, Values};
use crate::{
    Access, Contents, ExprId, ExprKind, Layout, Packing, Precision, Role, Swizzle, Traits, Type, TypeKind, VariableId,
};

#[derive(Clone)]
pub(super) struct Place {
    pub(super) base: Value,
    pub(super) indices: Values,
    /// What the indices lead to, in the form that it has in memory.
    pub(super) ty: ir::Type,
    pub(super) swizzle: Option<Swizzle>,
    pub(super) access: Access,
    /// For a physical pointer, a mix of all the distances so far: its lowest bit is the alignment.
    pub(super) distances: Option<u32>,
    pub(super) non_uniform: bool,
    pub(super) relaxed: bool,
}

impl Place {
    pub(super) fn new(base: Value, ty: ir::Type) -> Self {
        Self {
            base,
            indices: Values::new(),
            ty,
            swizzle: None,
            access: Access::NONE,
            distances: None,
            non_uniform: false,
            relaxed: false,
        }
    }
}

/// An expression that has been evaluated as far as it can be without a load.
#[derive(Clone)]
pub(super) enum Located {
    Place(Place),
    Value(Value),
}

impl Emitter<'_> {
    pub(super) fn locate(&mut self, id: ExprId) -> Located {
        let expr = &self.program[id];
        let mut located = match expr.kind {
            _ if !self.is_computed(expr) && !self.in_constant => Located::Value(self.value(id)),
            _ if self.program.has_heap_blocks && self.is_in_heap_block(id) => self.locate_in_heap_block(id),
            ExprKind::Variable(variable) => self.locate_variable(variable),
            ExprKind::Part(whole, index) => self.locate_part(whole, index),
            ExprKind::Index(whole, index) => self.locate_element(whole, index),
            ExprKind::Swizzle(whole, swizzle) => match self.locate(whole) {
                Located::Place(place) => Located::Place(Place { swizzle: Some(swizzle), ..place }),
                Located::Value(vector) => Located::Value(self.shuffle(vector, swizzle)),
            },
            ExprKind::Dereference(reference) => {
                let types = &self.program.types;
                let block = types.as_struct(expr.ty).and_then(|id| types[id].block);
                let distances = block.and_then(|block| block.reference_align);
                let named = self.program.root_variable(reference).map(|id| &self.program[id]);
                let access = named
                    .filter(|it| matches!(it.role, Role::Local | Role::Global))
                    .map_or(Access::NONE, |it| it.access);
                let is_in_heap = matches!(types.kind(self.program[reference].ty), TypeKind::BufferType(_));
                let access = if is_in_heap { self.program.access(reference) } else { access };
                let pointer = self.value(reference);
                let non_uniform = distances.is_none() && self.is_non_uniform(pointer);
                Located::Place(Place { distances, access, non_uniform, ..self.whole_place(pointer) })
            }
            ExprKind::NonUniform(inner) => match self.locate(inner) {
                Located::Place(place) => Located::Place(Place { non_uniform: true, ..place }),
                Located::Value(value) => {
                    self.mark_non_uniform(value);
                    Located::Value(value)
                }
            },
            _ => Located::Value(self.value(id)),
        };
        if let Located::Place(place) = &mut located {
            place.relaxed = expr.precision == Precision::Relaxed;
            if place.distances.is_some() {
                self.align_to_scalars(place, expr.ty);
            }
        }
        located
    }

    /// The place that `id` names, or a temporary that holds its value.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        match self.locate(id) {
            Located::Place(place) => place,
            Located::Value(value) => self.spill(value),
        }
    }

    pub(super) fn whole_place(&mut self, pointer: Value) -> Place {
        Place::new(pointer, self.b.pointee(self.b.type_of(pointer)).unwrap_or(ir::Type::VOID))
    }

    pub(super) fn spill(&mut self, value: Value) -> Place {
        let local = self.b.local(self.b.type_of(value));
        self.b.store(local, value);
        self.whole_place(local)
    }

    fn locate_variable(&mut self, id: VariableId) -> Located {
        match self.binding(id) {
            Binding::Value(value) => Located::Value(value),
            Binding::Pointer(pointer) => {
                let variable = &self.program[id];
                let access = variable.access.when(
                    !self.program.types.holds(variable.ty, Contents::REFERENCE) || variable.role == Role::Interface,
                );
                let non_uniform = variable.non_uniform || self.is_non_uniform(pointer);
                Located::Place(Place { access, non_uniform, ..self.whole_place(pointer) })
            }
            Binding::Unbound => unreachable!("`binding` binds the variable"),
        }
    }

    fn locate_part(&mut self, whole: ExprId, index: u32) -> Located {
        if let Some((variable, stride)) = self.heap_array(whole) {
            let index = self.b.const_u32(index);
            return Located::Place(self.heap_element(variable, stride, index));
        }
        let located = if self.in_constant { Located::Value(self.value(whole)) } else { self.locate(whole) };
        match located {
            Located::Value(value) => Located::Value(self.extract(value, index)),
            Located::Place(mut place) => {
                let types = &self.program.types;
                if let Some(id) = types.as_struct(self.program[whole].ty) {
                    place.access |= types[id].members[index as usize].access;
                }
                let constant = self.b.const_i32(index as i32);
                self.step(&mut place, constant, Some(index));
                Located::Place(place)
            }
        }
    }

    fn locate_element(&mut self, whole: ExprId, index: ExprId) -> Located {
        if let Some((variable, stride)) = self.heap_array(whole) {
            let index = self.value(index);
            return Located::Place(self.heap_element(variable, stride, index));
        }
        let located = self.locate(whole);
        let position = self.value(index);
        let mut place = match located {
            Located::Place(place) => place,
            Located::Value(vector) if self.program[whole].ty.is_vector() => {
                let ty = self.part_type(self.b.type_of(vector), 0);
                return Located::Value(self.b.op(Op::VectorExtractDynamic, ty, &[vector, position]));
            }
            Located::Value(value) if self.b.is_global(value) && !self.b.is_undef(value) => {
                let table = self.table(value);
                self.whole_place(table)
            }
            Located::Value(value) => self.spill(value),
        };
        if self.program[index].traits.has(Traits::NON_UNIFORM) {
            self.mark_non_uniform(position);
            place.non_uniform |= self.holds_descriptors(&place);
        }
        self.step(&mut place, position, None);
        Located::Place(place)
    }

    fn holds_descriptors(&self, place: &Place) -> bool {
        match self.class(place) {
            StorageClass::UniformConstant => true,
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                !self.b.type_decorations(self.b.strip_arrays(place.ty)).is_empty()
            }
            _ => false,
        }
    }

    /// Moves a place to one of its parts.
    pub(super) fn step(&mut self, place: &mut Place, index: Value, known: Option<u32>) {
        if let Some(distances) = &mut place.distances {
            *distances |= match self.b[place.ty] {
                Ir::Struct(id) => {
                    let member = &self.b[id].members[known.unwrap_or(0) as usize];
                    member.decoration(Decoration::Offset).and_then(Decor::literal).unwrap_or(0)
                }
                Ir::Array { stride, .. } | Ir::RuntimeArray { stride, .. } => {
                    stride.unwrap_or(1).wrapping_mul(known.unwrap_or(1))
                }
                // `align_to_scalars` raises this to the size of a component.
                _ => 1,
            };
        }
        place.indices.push(index);
        place.ty = self.part_type(place.ty, known.unwrap_or(0));
    }

    /// Whatever a reference promises, every scalar is aligned to its own size.
    pub(super) fn align_to_scalars(&mut self, place: &mut Place, ty: Type) {
        let tight = Layout { packing: Packing::Scalar, row_major: false };
        let least = self.layouts.footprint(&self.program.types, ty, tight).align;
        place.distances = place.distances.map(|distances| if distances % least == 0 { distances } else { least });
    }

    pub(super) fn part_type(&self, ty: ir::Type, index: u32) -> ir::Type {
        self.b.part_type(ty, index).expect("the front end takes parts of composites only")
    }

    pub(super) fn class(&self, place: &Place) -> StorageClass {
        self.b.pointer_class(self.b.type_of(place.base)).unwrap_or(StorageClass::Function)
    }

    /// Makes the place's access chain, once.
    pub(super) fn pointer(&mut self, place: &mut Place) -> Value {
        if !place.indices.is_empty() {
            place.base = self.b.access_chain(place.ty, place.base, &place.indices);
            place.indices.clear();
            if place.non_uniform {
                self.mark_non_uniform(place.base);
            }
        }
        place.base
    }

    /// The length of the run-time array that ends a block.
    pub(super) fn runtime_length(&mut self, array: ExprId) -> Value {
        let ExprKind::Part(block, member) = self.program[array].kind else {
            return self.unsupported(ir::Type::U32, "this array has no length");
        };
        let mut block = self.place(block);
        let pointer = self.pointer(&mut block);
        self.b.inst(Op::ArrayLength, ir::Type::U32, &[pointer.into(), member.into()])
    }
}
