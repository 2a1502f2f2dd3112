//! IR types for source types. One source type has a plain form, and one more for each layout.

use scoria_ir::{self as ir, Decor, Operand, TypeKind as Ir, Value};
use scoria_spirv::{Decoration, Dim, Op, StorageClass, Version};

use super::Emitter;
use crate::{
    Block, Contents, Extent, Family, Generic, Image, ImageClass, Layout, Member, Precision, Scalar, Shape, StructId,
    Type, TypeKind,
};

impl Emitter<'_> {
    /// The form that values have.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> ir::Type {
        if let Some(Some(known)) = self.numeric_types.get(ty.number() as usize) {
            return *known;
        }
        let made = self.laid_out(ty, None);
        self.finish_references();
        made
    }

    /// References are finished in a loop, since a chain of them may be of any length.
    fn finish_references(&mut self) {
        while let Some((id, block)) = self.unfinished_references.pop() {
            let data = self.struct_data(id, self.program.types[id].block, None);
            if let Some(slot) = self.b.struct_data_mut(block) {
                *slot = data;
            }
        }
    }

    /// The form of a plain struct, or of an array of those, as an interface block.
    pub(super) fn as_block(&mut self, ty: Type, block: Block) -> ir::Type {
        match self.program.types.kind(ty) {
            TypeKind::Array(element, length) => {
                let element = self.as_block(element, block);
                self.array(element, length, None)
            }
            TypeKind::Struct(id) => {
                let data = self.struct_data(id, Some(block), None);
                self.finish_references();
                self.b.new_struct(data)
            }
            _ => self.ty(ty),
        }
    }

    fn array(&mut self, element: ir::Type, length: Extent, stride: Option<u32>) -> ir::Type {
        let kind = match self.extent(length) {
            Some(length) => Ir::Array { element, length, stride },
            None => Ir::RuntimeArray { element, stride },
        };
        self.b.intern_type(kind)
    }

    fn laid_out(&mut self, ty: Type, layout: Option<Layout>) -> ir::Type {
        if let Some(shape) = ty.shape() {
            let stores_bool = layout.is_some() && shape.scalar == Scalar::Bool;
            let shape = if stores_bool { Shape { scalar: Scalar::U32, ..shape } } else { shape };
            return match layout.filter(|_| shape.is_matrix() && !shape.scalar.is_float()) {
                Some(layout) => {
                    let column = self.b.lanes_type(shape.scalar, shape.rows);
                    self.b.array_type(column, shape.columns, Some(layout.numeric(shape).stride))
                }
                None => self.numeric(shape),
            };
        }
        let types = &self.program.types;
        let kind = types.kind(ty);
        let layout = layout
            .filter(|_| !matches!(kind, TypeKind::Reference(_)))
            .map(|it| Layout { row_major: it.row_major && types.holds(ty, Contents::MATRIX), ..it });
        if let Some(known) = self.types.get(&(ty, layout)) {
            return *known;
        }
        let made = match kind {
            TypeKind::Array(element, length) => {
                let stride = layout.map(|layout| self.layouts.footprint(types, ty, layout).stride);
                let element = self.laid_out(element, layout);
                self.array(element, length, stride)
            }
            TypeKind::BufferPointer(block) => {
                let block = self.laid_out(block, None);
                let class = self.storage_class(StorageClass::StorageBuffer);
                self.b.pointer_type(class, block)
            }
            TypeKind::BufferType(id) => {
                let data =
                    self.struct_data(id, types[id].block.map(|block| Block { is_storage: false, ..block }), None);
                let block = self.b.new_struct(data);
                self.b.pointer_type(types[id].buffer_class(), block)
            }
            TypeKind::Struct(id) => {
                let data = self.struct_data(id, types[id].block, layout);
                self.b.new_struct(data)
            }
            TypeKind::Reference(id) => {
                let block = self.b.new_struct(ir::StructData::default());
                self.unfinished_references.push((id, block));
                self.b.pointer_type(StorageClass::PhysicalStorageBuffer, block)
            }
            TypeKind::Image(image) => self.image(image),
            TypeKind::Sampler { .. } => self.b.intern_type(Ir::Sampler),
            TypeKind::Counter => ir::Type::U32,
            TypeKind::Handle(op) => self.b.other_type(op, &[]),
            TypeKind::Generic(id) => self.generic(&types[id], layout.is_some()),
            _ => ir::Type::VOID,
        };
        self.types.insert((ty, layout), made);
        made
    }

    fn numeric(&mut self, shape: Shape) -> ir::Type {
        let column = self.b.lanes_type(shape.scalar, shape.rows);
        let made = match shape.is_matrix() {
            true if shape.scalar.is_float() => self.b.matrix_type(column, shape.columns),
            true => self.b.array_type(column, shape.columns, None),
            false => column,
        };
        self.numeric_types[shape.with_scalar(shape.scalar).number() as usize] = Some(made);
        made
    }

    fn extent(&mut self, extent: Extent) -> Option<Value> {
        match extent {
            Extent::Fixed(value) => Some(self.b.const_u32(value)),
            Extent::Specialized { value, .. } => Some(self.global_value(value)),
            Extent::Unsized => None,
        }
    }

    fn image(&mut self, image: Image) -> ir::Type {
        let plain = self.b.intern_type(Ir::Image(ir::ImageType {
            sampled_type: ir::Type::scalar(image.texel),
            dim: image.dim,
            depth: image.shadow.into(),
            arrayed: image.arrayed,
            multisampled: image.multisampled,
            sampled: if image.class == ImageClass::Storage { 2 } else { 1 },
            format: image.format,
        }));
        // From SPIR-V 1.6 on, a texel buffer cannot have a sampler.
        let is_bare = image.dim == Dim::Buffer && self.options.version >= Version::V1_6;
        if image.class == ImageClass::Combined && !is_bare {
            self.b.intern_type(Ir::SampledImage(plain))
        } else {
            plain
        }
    }

    fn generic(&mut self, generic: &Generic, is_laid_out: bool) -> ir::Type {
        let element = generic.element.map(|it| if is_laid_out && it == Scalar::Bool { Scalar::U32 } else { it });
        if let (Family::LongVector, Some(scalar), Extent::Fixed(count)) =
            (generic.family, element, generic.arguments[0])
        {
            return self.b.vector_type(ir::Type::scalar(scalar), count);
        }
        let mut operands: ir::Operands = element.map(|scalar| ir::Type::scalar(scalar).into()).into_iter().collect();
        for (index, argument) in generic.arguments.iter().enumerate() {
            match (generic.family, *argument) {
                (Family::Spelled(_), Extent::Specialized { value, .. }) => self.push_operand(value, &mut operands),
                (Family::TensorView, Extent::Fixed(flag)) if index == 1 => {
                    operands.push(self.b.const_bool(flag != 0).into());
                }
                (_, extent) => operands.extend(self.extent(extent).map(Operand::Value)),
            }
        }
        let op = match generic.family {
            Family::CooperativeMatrix => Op::TypeCooperativeMatrixKHR,
            Family::CooperativeMatrixNv => Op::TypeCooperativeMatrixNV,
            Family::CooperativeVector | Family::LongVector => Op::TypeVectorIdEXT,
            Family::TensorLayout => Op::TypeTensorLayoutNV,
            Family::TensorView => Op::TypeTensorViewNV,
            Family::Tensor => Op::TypeTensorARM,
            Family::Spelled(op) => match (op, &operands[..]) {
                (Op::TypePointer, &[Operand::Literal(class), Operand::Type(pointee)]) => {
                    return self.b.pointer_type(StorageClass(class), pointee);
                }
                _ => op,
            },
        };
        self.b.other_type(op, &operands)
    }

    fn struct_data(&mut self, id: StructId, block: Option<Block>, outer: Option<Layout>) -> ir::StructData {
        let types = &self.program.types;
        let source = &types[id];
        let layout = block.map_or(outer, |block| block.layout);
        let offsets = layout.map(|layout| self.layouts.offsets(types, id, layout));
        let member = |(index, member): (usize, &Member)| {
            let placed = layout.zip(offsets.as_ref()).map(|(layout, all)| (layout.of_member(member), all[index]));
            self.member(member, placed)
        };
        let members = source.members.iter().enumerate().map(member).collect();
        let decoration = block.map(|block| match block.is_storage && !self.options.storage_buffer_class {
            true => Decor::from(Decoration::BufferBlock),
            false => Decor::from(Decoration::Block),
        });
        let name = source.name.map(|name| self.name(name));
        ir::StructData { name, members, decorations: decoration.into_iter().collect() }
    }

    fn member(&mut self, member: &Member, placed: Option<(Layout, u32)>) -> ir::Member {
        let mut decorations: Vec<Decor> = member.decorations.iter().map(|&listed| self.decor(listed)).collect();
        decorations.extend(self.access_decorations(member.access, true));
        if member.precision == Precision::Relaxed {
            decorations.push(Decoration::RelaxedPrecision.into());
        }
        if let Some((layout, offset)) = placed {
            decorations.push(Decor::with(Decoration::Offset, offset));
            if let Some(matrix) = self
                .program
                .types
                .innermost(member.ty)
                .shape()
                .filter(|shape| shape.is_matrix() && shape.scalar.is_float())
            {
                decorations.push(if layout.row_major { Decoration::RowMajor } else { Decoration::ColMajor }.into());
                decorations.push(Decor::with(Decoration::MatrixStride, layout.numeric(matrix).stride));
            }
        }
        let ty = self.laid_out(member.ty, placed.map(|(layout, _)| layout));
        ir::Member { ty, name: Some(self.name(member.name)), decorations }
    }
}
