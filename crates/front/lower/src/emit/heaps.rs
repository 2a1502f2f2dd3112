//! Descriptor heaps: arrays that lie over one, and blocks that give one a structure.
//!
//! Only the driver knows a descriptor's size, so a block's offsets are operations on specialization constants. An access
//! adds them up, and reads a scalar, a vector or a descriptor at that many bytes into the heap.

use std::rc::Rc;

use scoria_ir::{self as ir, Decor, Operand, TypeKind as Ir, Value};
use scoria_spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::place::{Located, Place};
use super::{Emitter, Values};
use crate::{Access, ExprId, ExprKind, Layout, Packing, Role, Scalar, StructId, Traits, Type, TypeKind, VariableId};

/// How many scalars and vectors one read of a struct or an array may take.
const MOST_READ: u32 = 4096;

/// Where something lies in a heap, and what the members on the way say of it.
#[derive(Clone, Copy)]
struct Spot {
    heap: Value,
    offset: Value,
    shape: Shaping,
    access: Access,
    non_uniform: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shaping {
    row_major: bool,
    descriptor_size: Option<u32>,
}

impl Shaping {
    fn layout(self) -> Layout {
        Layout { packing: Packing::Scalar, row_major: self.row_major }
    }

    fn of_member(self, member: &crate::Member) -> Self {
        Self {
            row_major: self.layout().of_member(member).row_major,
            descriptor_size: member.descriptor_size.or(self.descriptor_size),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Room {
    size: Value,
    align: Value,
}

/// A struct's room, and the offset of each member.
pub(super) type HeapStruct = (Room, Rc<[Value]>);

impl Emitter<'_> {
    /// The variable and its stride, if `expr` names an array over a descriptor heap.
    pub(super) fn heap_array(&self, expr: ExprId) -> Option<(VariableId, Option<u32>)> {
        let ExprKind::Variable(id) = self.program[expr].kind else { return None };
        if let Role::Heap { stride } = self.program[id].role { Some((id, stride)) } else { None }
    }

    pub(super) fn heap_element(&mut self, id: VariableId, stride: Option<u32>, index: Value) -> Place {
        let (variable, types) = (&self.program[id], &self.program.types);
        let element = types.innermost(variable.ty);
        let ty = self.ty(element);
        let is_buffer = types.as_struct(element).is_some();
        let descriptor =
            if is_buffer { self.b.other_type(Op::TypeBufferEXT, &[variable.storage.0.into()]) } else { ty };
        let mut array = self.b.intern_type(Ir::RuntimeArray { element: descriptor, stride });
        if stride.is_none() {
            let size = self.b.intern_global(Op::ConstantSizeOfEXT, ir::Type::U32, &[descriptor.into()]);
            let operands = [Operand::Value(size)].into_iter().collect();
            array = self.b.decorated_type(array, vec![Decor { kind: Decoration::ArrayStrideIdEXT, operands }]);
        }
        let heap = self.heap(matches!(types.kind(element), TypeKind::Sampler { .. }));
        let untyped = self.b.type_of(heap);
        let mut pointer = self.b.inst(Op::UntypedAccessChainKHR, untyped, &[array.into(), heap.into(), index.into()]);
        if is_buffer {
            let typed = self.b.pointer_type(variable.storage, ty);
            pointer = self.b.op(Op::BufferPointerEXT, typed, &[pointer]);
        }
        Place { access: variable.access, ..Place::new(pointer, ty) }
    }

    fn heap(&mut self, of_samplers: bool) -> Value {
        *self.heaps[usize::from(of_samplers)].get_or_insert_with(|| {
            let class = [Operand::Literal(StorageClass::UniformConstant.0)];
            let pointer = self.b.other_type(Op::TypeUntypedPointerKHR, &class);
            let heap = self.b.new_global(Op::UntypedVariableKHR, pointer, &class);
            let built_in = if of_samplers { BuiltIn::SamplerHeapEXT } else { BuiltIn::ResourceHeapEXT };
            self.b.decorate(heap, Decor::with(Decoration::BuiltIn, built_in.0));
            self.interface.push(heap);
            heap
        })
    }

    /// Whether `id` is a heap's block, or a member or an element of one at any depth.
    pub(super) fn is_in_heap_block(&self, id: ExprId) -> bool {
        match self.program[id].kind {
            ExprKind::Variable(variable) => matches!(self.program[variable].role, Role::HeapBlock { .. }),
            ExprKind::Part(whole, _) | ExprKind::Index(whole, _) => {
                let kind = self.program.types.kind(self.program[whole].ty);
                matches!(kind, TypeKind::Struct(_) | TypeKind::Array(..)) && self.is_in_heap_block(whole)
            }
            _ => false,
        }
    }

    pub(super) fn locate_in_heap_block(&mut self, id: ExprId) -> Located {
        let spot = self.spot(id);
        self.read_heap(spot, self.program[id].ty)
    }

    fn spot(&mut self, id: ExprId) -> Spot {
        let program = self.program;
        match program[id].kind {
            ExprKind::Variable(variable) => {
                let Role::HeapBlock { of_samplers, offset, row_major } = program[variable].role else {
                    unreachable!("it is a heap's block")
                };
                let offset = offset.map(|offset| self.value(offset)).unwrap_or_else(|| self.b.const_u32(0));
                let shape = Shaping { row_major, descriptor_size: None };
                Spot { heap: self.heap(of_samplers), offset, shape, access: Access::NONE, non_uniform: false }
            }
            ExprKind::Part(whole, index) => {
                let spot = self.spot(whole);
                self.part_spot(spot, program[whole].ty, index)
            }
            ExprKind::Index(whole, index) => {
                let (spot, position) = (self.spot(whole), self.value(index));
                let position = self.convert(position, program[index].ty, Type::UINT);
                let non_uniform = spot.non_uniform || program[index].traits.has(Traits::NON_UNIFORM);
                self.element_spot(Spot { non_uniform, ..spot }, program[id].ty, position)
            }
            _ => unreachable!("only what is in a heap's block has a spot"),
        }
    }

    fn part_spot(&mut self, spot: Spot, whole: Type, index: u32) -> Spot {
        let types = &self.program.types;
        let Some(id) = types.as_struct(whole) else {
            let position = self.b.const_u32(index);
            return self.element_spot(spot, types.part(whole, 0), position);
        };
        let (member, offset) = (&types[id].members[index as usize], self.heap_struct(id, spot.shape).1[index as usize]);
        let offset = self.count(Op::IAdd, spot.offset, offset);
        Spot { offset, shape: spot.shape.of_member(member), access: spot.access | member.access, ..spot }
    }

    fn element_spot(&mut self, spot: Spot, element: Type, position: Value) -> Spot {
        let room = self.room(element, spot.shape);
        let stride = self.round_up(room.size, room.align);
        let distance = self.count(Op::IMul, position, stride);
        Spot { offset: self.count(Op::IAdd, spot.offset, distance), ..spot }
    }

    fn read_heap(&mut self, spot: Spot, ty: Type) -> Located {
        let (types, plain) = (&self.program.types, self.ty(ty));
        let parts: Values = match (types.kind(ty), ty.shape()) {
            (TypeKind::BufferType(_), _) => {
                let descriptor = self.heap_place(spot, plain).base;
                let pointer = self.b.op(Op::BufferPointerEXT, plain, &[descriptor]);
                if spot.non_uniform {
                    self.mark_non_uniform(pointer);
                }
                return Located::Value(pointer);
            }
            (TypeKind::Struct(_) | TypeKind::Array(..), _) => {
                let count = self
                    .b
                    .part_count(plain)
                    .filter(|_| !self.program.is_opaque(ty) && types.summary(ty).leaves <= MOST_READ);
                let Some(count) = count else {
                    let message = format!(
                        "only data with a fixed number of parts, within the limit of {MOST_READ}, can be read from a heap whole"
                    );
                    return Located::Value(self.unsupported(plain, &message));
                };
                let part = |index: u32| {
                    let spot = self.part_spot(spot, ty, index);
                    self.heap_value(spot, types.part(ty, index))
                };
                (0..count).map(part).collect()
            }
            (_, Some(shape)) if shape.is_matrix() => {
                let (count, width) =
                    if spot.shape.row_major { (shape.rows, shape.columns) } else { (shape.columns, shape.rows) };
                let line = Type::vector(shape.scalar, width);
                let read = |index: u32| {
                    let position = self.b.const_u32(index);
                    let spot = self.element_spot(spot, line, position);
                    self.heap_value(spot, line)
                };
                let (lines, line): (Values, _) = ((0..count).map(read).collect(), self.ty(line));
                let stored = self.b.matrix_type(line, count);
                let stored = self.b.op(Op::CompositeConstruct, stored, &lines);
                return Located::Value(if spot.shape.row_major {
                    self.b.op(Op::Transpose, plain, &[stored])
                } else {
                    stored
                });
            }
            (_, Some(shape)) => {
                let stored =
                    if shape.scalar == Scalar::Bool { self.b.lanes_type(Scalar::U32, shape.rows) } else { plain };
                let mut place = Located::Place(self.heap_place(spot, stored));
                return Located::Value(self.load(&mut place, ty));
            }
            _ => return Located::Place(self.heap_place(spot, plain)),
        };
        Located::Value(self.b.op(Op::CompositeConstruct, plain, &parts))
    }

    fn heap_value(&mut self, spot: Spot, ty: Type) -> Value {
        let mut located = self.read_heap(spot, ty);
        self.load(&mut located, ty)
    }

    fn heap_place(&mut self, Spot { heap, offset, access, non_uniform, .. }: Spot, ty: ir::Type) -> Place {
        let bytes = self.b.intern_type(Ir::RuntimeArray { element: ir::Type::scalar(Scalar::U8), stride: Some(1) });
        let pointer =
            self.b.inst(Op::UntypedAccessChainKHR, self.b.type_of(heap), &[bytes.into(), heap.into(), offset.into()]);
        Place { access, non_uniform, ..Place::new(pointer, ty) }
    }

    /// Data has the scalar layout, and a descriptor is aligned to its size.
    fn room(&mut self, ty: Type, shape: Shaping) -> Room {
        let types = &self.program.types;
        let size = match (types.kind(ty), shape.descriptor_size) {
            (TypeKind::Struct(id), _) => return self.heap_struct(id, shape).0,
            _ if !self.program.is_opaque(ty) => {
                let data = self.layouts.footprint(types, ty, shape.layout());
                return Room { size: self.b.const_u32(data.size), align: self.b.const_u32(data.align) };
            }
            (TypeKind::Array(element, length), _) => {
                let (each, length) = (self.room(element, shape), self.b.const_u32(length.nominal().unwrap_or(1)));
                return Room { size: self.count(Op::IMul, each.size, length), ..each };
            }
            (_, Some(size)) => self.b.const_u32(size),
            (kind, None) => {
                let descriptor = match kind {
                    TypeKind::BufferType(id) => {
                        self.b.other_type(Op::TypeBufferEXT, &[types[id].buffer_class().0.into()])
                    }
                    _ => self.ty(ty),
                };
                self.b.intern_global(Op::ConstantSizeOfEXT, ir::Type::U32, &[descriptor.into()])
            }
        };
        Room { size, align: size }
    }

    fn heap_struct(&mut self, id: StructId, shape: Shaping) -> HeapStruct {
        if let Some(known) = self.heap_structs.get(&(id, shape)) {
            return known.clone();
        }
        let types = &self.program.types;
        let is_data =
            types[id].block.is_none() && types[id].members.iter().all(|member| !self.program.is_opaque(member.ty));
        let fixed = is_data.then(|| self.layouts.offsets(types, id, shape.layout()));
        let (mut end, mut align) = (self.b.const_u32(0), self.b.const_u32(1));
        let place = |(index, member): (usize, &crate::Member)| {
            let room = self.room(member.ty, shape.of_member(member));
            let start =
                fixed.as_ref().map(|offsets| offsets[index]).or(member.offset).map_or(end, |at| self.b.const_u32(at));
            let least = self.b.const_u32(member.align.unwrap_or(1));
            let least = if member.align.is_some() { self.greater(least, room.align) } else { room.align };
            let offset = self.round_up(start, least);
            (end, align) = (self.count(Op::IAdd, offset, room.size), self.greater(align, room.align));
            offset
        };
        let offsets: Rc<[Value]> = types[id].members.iter().enumerate().map(place).collect();
        let laid_out = (Room { size: self.round_up(end, align), align }, offsets);
        self.heap_structs.insert((id, shape), laid_out.clone());
        laid_out
    }

    fn round_up(&mut self, size: Value, align: Value) -> Value {
        let (one, sum) = (self.b.const_u32(1), self.count(Op::IAdd, size, align));
        let last = self.count(Op::ISub, sum, one);
        let count = self.count(Op::UDiv, last, align);
        self.count(Op::IMul, count, align)
    }

    fn greater(&mut self, a: Value, b: Value) -> Value {
        let is_less = self.earliest(Op::ULessThan, ir::Type::BOOL, &[a.into(), b.into()]);
        self.earliest(Op::Select, ir::Type::U32, &[is_less.into(), b.into(), a.into()])
    }

    fn count(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.earliest(op, ir::Type::U32, &[a.into(), b.into()])
    }

    /// Does an operation now, or else when the pipeline is made, or else when the shader runs.
    fn earliest(&mut self, op: Op, ty: ir::Type, operands: &[Operand]) -> Value {
        let is_fixed = operands.iter().filter_map(|operand| operand.value()).all(|value| self.b.is_global(value));
        match self.b.fold(op, ty, operands) {
            Some(folded) => folded,
            None if is_fixed => self.b.spec_op(op, ty, operands),
            None => self.b.inst(op, ty, operands),
        }
    }
}
