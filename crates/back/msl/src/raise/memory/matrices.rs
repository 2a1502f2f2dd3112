//! Makes an array of vectors of each matrix in a buffer that is not laid out as Metal's are: one that is row-major, or
//! has another stride, or is not aligned. Its struct's member changes type, and code converts as it reads and writes.

use rustc_hash::FxHashMap;
use scoria_ir::{Builder, Decor, Member, Module, Operand, Operands, Type, TypeKind, Value, Values};
use scoria_opt::lowering::{Rewrite, rewrite};
use scoria_spirv::{Decoration, MemoryAccess, Op};
use scoria_text::Result;

use super::parts;
use crate::context::Context;
use crate::layout::{Layout, Placement, natural_size};
use crate::raise::support::{all_values, arguments, chain, for_each_use, pointee};
use crate::unsupported;

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    context.layout = Layout::new(module, context);
    let mut pass = Matrices { members: change_members(module, &context.layout), views: FxHashMap::default() };
    if pass.members.is_empty() {
        return Ok(());
    }
    all_values(module).for_each(|value| pass.convert_constant(module, value));
    rewrite(module, &mut |builder, inst| pass.convert(builder, inst).unwrap_or(Rewrite::Keep));
    context.layout = Layout::new(module, context);

    let mut escapes = false;
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        for_each_use(module, body, &mut |used, _| escapes |= pass.views.contains_key(&used));
    }
    if escapes { Err(unsupported("a variable pointer to a matrix in a buffer")) } else { Ok(()) }
}

/// What a changed member, or a part of one, is to the shader.
#[derive(Clone, Copy)]
struct Shape {
    ty: Type,
    is_row_major: bool,
}

fn change_members(module: &mut Module, layout: &Layout) -> FxHashMap<(Type, u32), Shape> {
    let mut changed = FxHashMap::default();
    for ty in module.types() {
        for (index, placed) in layout.members(ty).iter().enumerate() {
            let TypeKind::Struct(id) = module[ty] else { continue };
            let member = &module[id].members[index];
            let Some(stride) = member.decoration(Decoration::MatrixStride).and_then(Decor::literal) else { continue };
            let shape = Shape { ty: member.ty, is_row_major: member.decoration(Decoration::RowMajor).is_some() };
            if shape.is_row_major || !is_native(module, layout, member, placed.placement, stride) {
                module[id].members[index].ty = stored_type(module, shape, stride);
                changed.insert((ty, index as u32), shape);
            }
        }
    }
    changed
}

fn is_native(module: &Module, layout: &Layout, member: &Member, placement: Placement, stride: u32) -> bool {
    let (mut ty, mut placement) = (member.ty, placement);
    while let Some(element) = layout.element(module, ty) {
        (ty, placement) = element;
    }
    let TypeKind::Matrix { column, .. } = module[ty] else { return true };
    natural_size(module, column) == u64::from(stride) && !placement.packs(module, column)
}

fn stored_type(module: &mut Module, shape: Shape, matrix_stride: u32) -> Type {
    let ty = transposed_type(module, shape).unwrap_or(shape.ty);
    let kind = match module[ty] {
        TypeKind::Matrix { column, count } => return module.array_type(column, count, Some(matrix_stride)),
        TypeKind::Array { element: ty, length, stride } => {
            TypeKind::Array { element: stored_type(module, Shape { ty, ..shape }, matrix_stride), length, stride }
        }
        TypeKind::RuntimeArray { element: ty, stride } => {
            TypeKind::RuntimeArray { element: stored_type(module, Shape { ty, ..shape }, matrix_stride), stride }
        }
        _ => return ty,
    };
    module.intern_type(kind)
}

/// A pointer to matrices, or to a column of a row-major one, which has no type in Metal.
#[derive(Clone)]
struct View {
    /// A pointer, or a value that is only read, by constant indices.
    base: Value,
    /// Leads from `base` to the stored arrays.
    path: Values,
    shape: Shape,
    column: Option<Value>,
    is_volatile: bool,
}

impl View {
    fn new(base: Value, path: &[Value], shape: Shape) -> Self {
        Self { base, path: path.into(), shape, column: None, is_volatile: false }
    }

    fn part(&self, module: &Module, index: Value) -> Self {
        let mut part = self.clone();
        part.shape.ty = module.part_type(self.shape.ty, 0).unwrap_or(self.shape.ty);
        if self.shape.is_row_major && matches!(module[self.shape.ty], TypeKind::Matrix { .. }) {
            part.column = Some(index);
        } else {
            part.path.push(index);
            part.path.extend(part.column.take());
        }
        part
    }

    /// Whether it is stored as the shader sees it, so that it is an ordinary pointer.
    fn is_plain(&self, module: &Module) -> bool {
        self.column.is_none() && module.lanes(self.shape.ty).is_some()
    }

    /// For a row-major matrix, the view of the column-major one that is stored in its place.
    fn transposed(&self, builder: &mut Builder) -> Option<Self> {
        let ty = transposed_type(builder, self.shape)?;
        Some(Self { shape: Shape { ty, is_row_major: false }, ..self.clone() })
    }

    fn access(&self, builder: &mut Builder, op: Op, ty: Type, value: Option<Value>) -> Value {
        if builder.pointee(builder[self.base].ty).is_none() {
            let literals = self.path.iter().filter_map(|&index| builder.as_u32(index)).map(Operand::Literal);
            let operands: Operands = [self.base.into()].into_iter().chain(literals).collect();
            return builder.inst(Op::CompositeExtract, ty, &operands);
        }
        let pointer = chain(builder, self.base, &self.path);
        let mark = self.is_volatile.then_some(Operand::Literal(MemoryAccess::Volatile.0));
        let operands: Operands = [pointer].into_iter().chain(value).map(Operand::Value).chain(mark).collect();
        builder.inst(op, ty, &operands)
    }

    fn load(&self, builder: &mut Builder) -> Value {
        if self.is_plain(builder) {
            self.access(builder, Op::Load, self.shape.ty, None)
        } else if let Some(stored) = self.transposed(builder) {
            let stored = stored.load(builder);
            builder.op(Op::Transpose, self.shape.ty, &[stored])
        } else {
            parts::build(builder, self.shape.ty, &mut |builder, index, _| self.part(builder, index).load(builder))
        }
    }

    fn store(&self, builder: &mut Builder, value: Value) {
        if self.is_plain(builder) {
            self.access(builder, Op::Store, Type::VOID, Some(value));
        } else if let Some(stored) = self.transposed(builder) {
            let value = builder.op(Op::Transpose, stored.shape.ty, &[value]);
            stored.store(builder, value);
        } else {
            parts::take_apart(builder, value, &mut |builder, index, part| {
                self.part(builder, index).store(builder, part)
            });
        }
    }
}

/// None unless it is a row-major matrix.
fn transposed_type(module: &mut Module, shape: Shape) -> Option<Type> {
    let TypeKind::Matrix { column, count } = module[shape.ty] else { return None };
    let (scalar, rows) = module.lanes(column).filter(|_| shape.is_row_major)?;
    let row = module.lanes_type(scalar, count);
    Some(module.matrix_type(row, rows))
}

struct Matrices {
    /// By struct and index.
    members: FxHashMap<(Type, u32), Shape>,
    views: FxHashMap<Value, View>,
}

impl Matrices {
    /// How many of `indices` lead from `ty` to a changed member, if they pass one.
    fn crossing(&self, module: &Module, mut ty: Type, indices: impl Iterator<Item = u32>) -> Option<(usize, Shape)> {
        for (position, index) in indices.enumerate() {
            if let Some(&shape) = self.members.get(&(ty, index)) {
                return Some((position + 1, shape));
            }
            ty = module.part_type(ty, index)?;
        }
        None
    }

    fn convert(&mut self, builder: &mut Builder, inst: Value) -> Option<Rewrite> {
        let (op, args) = (builder[inst].op, arguments(builder, inst));
        match (op, &args[..]) {
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, &[base, ref indices @ ..]) => {
                let view = self.view_at(builder, base, indices)?;
                if view.is_plain(builder) {
                    return Some(Rewrite::Replace(chain(builder, view.base, &view.path)));
                }
                self.views.insert(inst, view);
                Some(Rewrite::Remove)
            }
            (Op::Load | Op::Store, &[pointer, ref value @ ..]) => {
                let is_volatile = builder.memory_access(inst).contains(MemoryAccess::Volatile);
                let view = View { is_volatile, ..self.views.get(&pointer)?.clone() };
                if op == Op::Load {
                    return Some(Rewrite::Replace(view.load(builder)));
                }
                view.store(builder, *value.first()?);
                Some(Rewrite::Remove)
            }
            (Op::CompositeExtract, &[whole]) => {
                self.view_in(builder, inst, whole).map(|view| Rewrite::Replace(view.load(builder)))
            }
            (Op::CompositeInsert, &[new, whole]) => {
                let view = self.view_in(builder, inst, whole)?;
                view.store(builder, new);
                Some(Rewrite::Replace(builder.load(view.base)))
            }
            (Op::CompositeConstruct, _) => {
                let ty = builder[inst].ty;
                for (index, &part) in (0..).zip(&args) {
                    let Some(&shape) = self.members.get(&(ty, index)) else { continue };
                    let stored = builder.part_type(ty, index)?;
                    builder.operands_mut(inst)[index as usize] = to_stored(builder, part, shape, stored).into();
                }
                None
            }
            _ => None,
        }
    }

    fn view_at(&self, module: &Module, base: Value, indices: &[Value]) -> Option<View> {
        let (start, rest) = match self.views.get(&base) {
            Some(view) => (view.clone(), indices),
            None => {
                let numbers = indices.iter().map(|&index| module.as_u32(index).unwrap_or(0));
                let (depth, shape) = self.crossing(module, pointee(module, base), numbers)?;
                (View::new(base, &indices[..depth], shape), &indices[depth..])
            }
        };
        Some(rest.iter().fold(start, |view, &index| view.part(module, index)))
    }

    /// The part of a value that an instruction's literals name. A new local holds the value if need be.
    fn view_in(&self, builder: &mut Builder, inst: Value, whole: Value) -> Option<View> {
        let literals: Vec<u32> = builder.operands(inst).iter().filter_map(|operand| operand.literal()).collect();
        let (depth, shape) = self.crossing(builder, builder[whole].ty, literals.iter().copied())?;
        let indices: Values = literals.into_iter().map(|index| builder.const_i32(index as i32)).collect();
        let needs_no_loop = !matches!(builder[builder[inst].ty], TypeKind::Array { .. });
        let base = if builder[inst].op == Op::CompositeExtract && needs_no_loop {
            whole
        } else {
            parts::spill(builder, whole)
        };
        Some(
            indices[depth..]
                .iter()
                .fold(View::new(base, &indices[..depth], shape), |view, &index| view.part(builder, index)),
        )
    }

    fn convert_constant(&self, module: &mut Module, constant: Value) {
        if !matches!(module[constant].op, Op::ConstantComposite | Op::SpecConstantComposite) {
            return;
        }
        let ty = module[constant].ty;
        for (index, part) in (0..).zip(arguments(module, constant)) {
            if let Some((&shape, stored)) = self.members.get(&(ty, index)).zip(module.part_type(ty, index)) {
                module.operands_mut(constant)[index as usize] = constant_to_stored(module, part, shape, stored).into();
            }
        }
    }
}

fn to_stored(builder: &mut Builder, mut value: Value, shape: Shape, stored: Type) -> Value {
    if builder[value].ty == stored {
        return value;
    }
    if let Some(transposed) = transposed_type(builder, shape) {
        value = builder.op(Op::Transpose, transposed, &[value]);
    }
    parts::map(builder, value, stored, &mut |builder, part, stored| {
        to_stored(builder, part, Shape { ty: builder[part].ty, ..shape }, stored)
    })
}

fn constant_to_stored(module: &mut Module, constant: Value, shape: Shape, stored: Type) -> Value {
    if module[constant].ty == stored {
        return constant;
    }
    if matches!(module[constant].op, Op::ConstantNull | Op::Undef) {
        return module.const_null(stored);
    }
    let parts_of = |module: &mut Module, whole: Value| -> Values {
        (0..module.part_count(module[whole].ty).unwrap_or(0))
            .filter_map(|index| module.const_part(whole, index))
            .collect()
    };
    let (own, stored_part) = (parts_of(module, constant), module.part_type(stored, 0).unwrap_or(stored));
    let parts: Values = if transposed_type(module, shape).is_some() {
        let columns: Vec<Values> = own.iter().map(|&column| parts_of(module, column)).collect();
        let row = |index: usize| columns.iter().map(|column| column[index]).collect::<Values>();
        (0..columns[0].len()).map(|index| module.const_composite(stored_part, &row(index))).collect()
    } else {
        own.iter()
            .map(|&part| constant_to_stored(module, part, Shape { ty: module[part].ty, ..shape }, stored_part))
            .collect()
    };
    module.const_composite(stored, &parts)
}
