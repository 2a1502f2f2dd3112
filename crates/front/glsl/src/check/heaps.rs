//! Blocks that lie over a descriptor heap, and the buffer types that they hold.

use scoria_lower::{
    Access, Block, Constness, Contents, ExprId, ImageClass, Member, Role, Scalar, Traits, Type, TypeKind, Variable,
};
use scoria_spirv::{Op, StorageClass as Class};

use super::{Checker, Entity, Facts, Field, Marks, Name, Qualifiers, Storage};
use crate::language::{LayoutId, Sites};

impl Checker<'_> {
    pub(super) fn declare_buffer_type(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        fields: &[Field],
        has_instance: bool,
    ) {
        let is_storage = qualifiers.storage == Storage::Buffer;
        let rules = [
            (!is_storage && qualifiers.storage != Storage::Uniform, "`buffer_type` needs `uniform` or `buffer`"),
            (has_instance, "a `buffer_type` has no instance name"),
        ];
        self.forbid(name.span, rules);
        self.check_site(qualifiers, Sites::BUFFER_TYPE, Marks::NONE, "a `buffer_type`");
        let class = if is_storage { Class::StorageBuffer } else { Class::Uniform };
        let (layout, members) =
            (self.block_layout(qualifiers, class), self.block_members(qualifiers, class, name, fields));
        let id =
            self.program.types.declare(Some(name.symbol), Some(Block { layout, is_storage, reference_align: None }));
        self.define_block(qualifiers, id, members, is_storage);
        let ty = self.program.types.intern(TypeKind::BufferType(id));
        self.declare(name, Entity::Type(ty));
    }

    /// The type of a member that defines its own reference's block, which has no name.
    pub(crate) fn inline_reference(&mut self, qualifiers: &Qualifiers, member: Name, fields: &[Field]) -> Type {
        self.forbid(member.span, [(qualifiers.storage != Storage::Buffer, "`buffer_reference` needs `buffer`")]);
        self.check_site(qualifiers, Sites::BUFFER_BLOCK, Marks::NONE, "a reference's block");
        let layout = self.block_layout(qualifiers, Class::StorageBuffer);
        let members = self.block_members(qualifiers, Class::StorageBuffer, member, fields);
        let id = self.program.types.declare(Some(member.symbol), None);
        self.define_reference(qualifiers, id, layout, members);
        self.program.types.intern(TypeKind::Reference(id))
    }

    pub(super) fn declare_heap_block(
        &mut self,
        qualifiers: &Qualifiers,
        of_samplers: bool,
        name: Name,
        fields: &[Field],
        instance: Option<(Name, Type)>,
    ) {
        self.check_site(qualifiers, Sites::HEAP_BLOCK, Marks::NONE, "a heap's block");
        self.forbid(
            name.span,
            [(instance.is_some_and(|(_, shape)| shape != Type::VOID), "this block cannot be an array")],
        );
        let mut members = Vec::with_capacity(fields.len());
        for (index, field) in fields.iter().enumerate() {
            let own = &field.qualifiers;
            self.check_site(own, Sites::HEAP_MEMBER | Sites::BLOCK_MEMBER, Marks::PRECISE, "this block's member");
            self.check_complete(field.ty, field.name.span, index + 1 == fields.len());
            self.check_access(own, field.ty);
            let misfit = if of_samplers {
                "a `samplerheap` holds only data and samplers"
            } else {
                "a `resourceheap` holds only data, buffers, images, textures and acceleration structures"
            };
            self.forbid(field.name.span, [(!self.fits_heap(field.ty, of_samplers), misfit)]);
            members.push(Member {
                ty: self.apply_format(own, field.ty),
                access: own.access | qualifiers.access,
                row_major: own.row_major(),
                offset: own.value(LayoutId::Offset),
                align: own.value(LayoutId::Align),
                descriptor_size: own.value(LayoutId::DescriptorSize),
                ..self.member(field, &members)
            });
        }
        let id = self
            .program
            .types
            .declare(Some(name.symbol), Some(Block { layout: None, is_storage: false, reference_align: None }));
        let ty = self.define_block(qualifiers, id, members, true);
        let offset = qualifiers.heap_offset.map(|offset| self.heap_offset(offset));
        let role = Role::HeapBlock { of_samplers, offset, row_major: qualifiers.row_major().unwrap_or(false) };
        let variable = Variable::new(instance.map(|(it, _)| it.symbol), name.span, ty, role, Class::UniformConstant);
        let variable = self.add_variable(variable, Facts::default());
        self.name_block(variable, instance, fields);
        self.program.has_heap_blocks = true;
    }

    fn fits_heap(&self, ty: Type, of_samplers: bool) -> bool {
        let types = &self.program.types;
        match types.kind(types.innermost(ty)) {
            TypeKind::Struct(id) => types[id].members.iter().all(|member| self.fits_heap(member.ty, of_samplers)),
            TypeKind::Sampler { .. } => of_samplers,
            TypeKind::Image(image) => !of_samplers && image.class != ImageClass::Combined,
            TypeKind::BufferType(_) | TypeKind::Handle(Op::TypeAccelerationStructureKHR) => !of_samplers,
            _ => !self.holds(ty, Contents::OPAQUE | Contents::COOPERATIVE),
        }
    }

    /// It is evaluated at each access, so it must not change.
    fn heap_offset(&mut self, offset: ExprId) -> ExprId {
        if !self.ty(offset).is_integer_scalar() {
            return self.mismatch(offset, "an integer as an offset");
        }
        let (program, span) = (&self.program, self.program[offset].span);
        let is_fixed = program[offset].constness != Constness::Runtime
            || matches!(program.storage(offset), Some(Class::Uniform | Class::UniformConstant | Class::PushConstant))
            || program.access(offset).has(Access::READ_ONLY);
        let may_change = !is_fixed || program[offset].traits.has(Traits::EFFECTS);
        self.forbid(span, [(may_change, "`heap_offset` needs a constant, or a variable that cannot be written")]);
        self.program.convert(offset, Scalar::U32)
    }
}
