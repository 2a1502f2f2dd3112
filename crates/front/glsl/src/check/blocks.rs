//! Interface blocks, and the reference types that `buffer_reference` makes of them.

use scoria_lower::{
    Block, Contents, Decorate, Extent, Layout, Layouts, Member, Packing, Role, StructId, Type, TypeKind, Variable,
    VariableId,
};
use scoria_source::{Diagnostic, Severity, Span};
use scoria_spirv::{Decoration, StorageClass as Class, Version};

use super::variables::COMMON_MARKS;
use super::{Checker, Entity, Facts, Field, Marks, Name, Qualifiers, Storage};
use crate::language::Extension::*;
use crate::language::{LayoutId, Sites, Stage, since, with};

/// What a reference is aligned to unless it says otherwise.
const REFERENCE_ALIGN: u32 = 16;

/// Whether a block chooses its own packing, without which glslang takes `offset` and `align` lightly.
fn names_packing(block: &Qualifiers) -> bool {
    block
        .find(|id| matches!(id, LayoutId::Packing(_) | LayoutId::PushConstant | LayoutId::ShaderRecord).then_some(()))
        .is_some()
}

impl Checker<'_> {
    /// Makes `name` a reference type, or finds the one that an earlier declaration made.
    pub(crate) fn declare_reference(&mut self, qualifiers: &Qualifiers, name: Name) -> StructId {
        self.forbid(name.span, [(qualifiers.storage != Storage::Buffer, "`buffer_reference` needs `buffer`")]);
        let types = &mut self.program.types;
        if let Some((Entity::Type(ty), _)) = self.scopes.find_here(name.symbol)
            && let Some(id) = types.as_reference(ty).filter(|id| types[*id].members.is_empty())
        {
            return id;
        }
        let block = Block {
            layout: Some(self.resources.buffer_layout),
            is_storage: false,
            reference_align: Some(REFERENCE_ALIGN),
        };
        let id = types.declare(Some(name.symbol), Some(block));
        let ty = types.intern(TypeKind::Reference(id));
        self.declare(name, Entity::Type(ty));
        id
    }

    pub(super) fn define_reference(
        &mut self,
        qualifiers: &Qualifiers,
        id: StructId,
        layout: Option<Layout>,
        members: Vec<Member>,
    ) {
        let reference_align = qualifiers.value(LayoutId::BufferReferenceAlign).or(Some(REFERENCE_ALIGN));
        self.program.types[id].block = Some(Block { layout, is_storage: false, reference_align });
        self.define_block(qualifiers, id, members, true);
    }

    /// The step of arithmetic on a reference to this block.
    pub(super) fn reference_size(&mut self, id: StructId) -> Option<u32> {
        let types = &self.program.types;
        let (block, last) = (types[id].block?, types[id].members.last().filter(|last| !self.is_unsized(last.ty))?);
        let (mut layouts, layout) = (Layouts::default(), block.layout?);
        let offset = *layouts.offsets(types, id, layout).last()?;
        let end = offset.checked_add(layouts.footprint(types, last.ty, layout.of_member(last)).size)?;
        end.checked_next_multiple_of(block.reference_align?)
    }

    /// Whether a member is the last of a block whose size the application decides.
    pub(super) fn ends_open(&self, id: StructId, member: u32) -> bool {
        let block = &self.program.types[id];
        member as usize + 1 == block.members.len() && self.open_blocks.contains(&id)
    }

    /// `instance` has the instance's name, and its dimensions around `void`.
    pub(crate) fn declare_block(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        fields: Vec<Field>,
        instance: Option<(Name, Type)>,
        reference: Option<StructId>,
    ) {
        self.forbid(name.span, [(!self.scopes.is_global(), "a block must be declared at global scope")]);
        if let Storage::Heap { of_samplers } = qualifiers.storage {
            return self.declare_heap_block(qualifiers, of_samplers, name, &fields, instance);
        } else if qualifiers.has(LayoutId::BufferType) {
            return self.declare_buffer_type(qualifiers, name, &fields, instance.is_some());
        }
        if let Some(variable) = self.link_block(qualifiers, name, &fields, instance) {
            if !self.is_built_in_name(name) {
                self.name_block(variable, instance, &fields);
            }
            return;
        }
        let class = self.storage_class(qualifiers, true);
        let mut layout = self.block_layout(qualifiers, class);
        let mut members = self.block_members(qualifiers, class, name, &fields);
        if self.options.hlsl_offsets {
            layout = layout.map(|strict| self.with_hlsl_offsets(strict, qualifiers, &mut members));
        }
        if let Some(id) = reference {
            self.define_reference(qualifiers, id, layout, members.clone());
            if instance.is_none() {
                return self.check_site(qualifiers, Sites::BUFFER_BLOCK, Marks::NONE, "a reference's block");
            }
        }
        let is_storage = qualifiers.storage == Storage::Buffer;
        let id =
            self.program.types.declare(Some(name.symbol), Some(Block { layout, is_storage, reference_align: None }));
        let is_open = qualifiers.storage == Storage::Buffer
            || class == Class::Uniform && self.language.has(EXT_uniform_buffer_unsized_array);
        let block = self.define_block(qualifiers, id, members, is_open);
        let (ty, span) = instance
            .map_or((block, name.span), |(it, shape)| (self.program.types.with_innermost(shape, block), it.span));
        self.check_complete(ty, span, true);
        let mut variable = Variable::new(instance.map(|(it, _)| it.symbol), span, ty, Role::Interface, class);
        let mut facts = Facts { marks: qualifiers.marks, ..Facts::default() };
        self.block_variable(qualifiers, name, &fields, &mut variable, &mut facts);
        let variable = self.add_qualified(variable, qualifiers, facts);
        let earlier = self.link.blocks.insert((name.symbol, class), (variable, self.link.file));
        self.forbid(name.span, [(earlier.is_some(), "another block of this kind has this name")]);
        if self.is_built_in_name(name) {
            self.redeclare_built_in_block(name, instance.map(|(it, _)| it), variable);
        } else {
            self.name_block(variable, instance, &fields);
        }
        self.fit_arrayed(variable);
        self.note_capture(qualifiers, variable);
    }

    pub(super) fn name_block(&mut self, variable: VariableId, instance: Option<(Name, Type)>, fields: &[Field]) {
        match instance {
            Some((instance, _)) => self.declare(instance, Entity::Variable(variable)),
            None => (0..).zip(fields).for_each(|(index, it)| self.declare(it.name, Entity::Member(variable, index))),
        }
    }

    pub(super) fn block_layout(&mut self, qualifiers: &Qualifiers, class: Class) -> Option<Layout> {
        let tight = Layout { packing: Packing::Std430, row_major: false };
        let default = match class {
            Class::Uniform => self.resources.uniform_layout,
            Class::StorageBuffer => self.resources.buffer_layout,
            Class::ShaderRecordBufferKHR => Layout { packing: Packing::Std430, ..self.resources.buffer_layout },
            Class::PushConstant => Layout { packing: Packing::Std430, ..self.resources.uniform_layout },
            Class::Workgroup => tight,
            _ if qualifiers.marks.has(Marks::PER_TASK) => tight,
            _ => return None,
        };
        Some(self.override_layout(default, qualifiers, class == Class::Uniform))
    }

    pub(super) fn override_layout(&mut self, default: Layout, qualifiers: &Qualifiers, is_uniform: bool) -> Layout {
        let packing = qualifiers.find(|id| if let LayoutId::Packing(packing) = id { Some(packing) } else { None });
        if is_uniform && packing == Some(Packing::Std430) {
            self.require(with(EXT_scalar_block_layout), qualifiers.span, "`std430` on a uniform block");
        }
        Layout {
            packing: packing.unwrap_or(default.packing),
            row_major: qualifiers.row_major().unwrap_or(default.row_major),
        }
    }

    /// As with glslang, the members of a block that names its packing stay, and only those of its structs move.
    fn with_hlsl_offsets(&self, strict: Layout, block: &Qualifiers, members: &mut [Member]) -> Layout {
        let packing = match strict.packing {
            Packing::Std140 => Packing::Roomy140,
            Packing::Std430 => Packing::Roomy430,
            _ => return strict,
        };
        if names_packing(block) {
            let (mut layouts, mut next) = (Layouts::default(), 0);
            for member in members {
                let (offset, footprint) = layouts.place(&self.program.types, member, strict, next);
                member.offset.get_or_insert(offset);
                next = offset.saturating_add(footprint.size);
            }
        }
        Layout { packing, ..strict }
    }

    /// The alignment that a member is given, beyond its own.
    fn forced_align(&mut self, block: &Qualifiers, member: &Qualifiers, span: Span) -> Option<u32> {
        let align = member.value(LayoutId::Align).or(block.value(LayoutId::Align))?;
        if names_packing(block) {
            return Some(align);
        }
        let warning = Diagnostic::warning(span, "`align` is ignored in a block that names no packing");
        self.report(warning.help("give the block `std140`, `std430` or `scalar`"));
        None
    }

    pub(super) fn block_members(
        &mut self,
        block: &Qualifiers,
        class: Class,
        name: Name,
        fields: &[Field],
    ) -> Vec<Member> {
        let is_interface = matches!(class, Class::Input | Class::Output);
        let (site, marks) = match class {
            _ if block.marks.has(Marks::PER_TASK) => (Sites::BLOCK_MEMBER, Marks::PER_TASK),
            Class::Input => (Sites::INPUT_MEMBER, Marks::INTERFACE),
            Class::Output => (Sites::OUTPUT_MEMBER, Marks::INTERFACE),
            _ => (Sites::BLOCK_MEMBER, Marks::NONE),
        };
        let mut members = Vec::with_capacity(fields.len());
        for (index, field) in fields.iter().enumerate() {
            let (own, span) = (&field.qualifiers, field.name.span);
            self.check_site(own, site, marks | Marks::PRECISE, "this block's member");
            let is_last_of_buffer = index + 1 == fields.len() && block.storage == Storage::Buffer;
            self.check_complete(
                field.ty,
                span,
                is_last_of_buffer || !self.language.is_es || self.is_built_in_name(name),
            );
            let rules = [
                (
                    own.storage != Storage::None && own.storage != block.storage,
                    "a member cannot have other storage than its block",
                ),
                (self.holds(field.ty, Contents::OPAQUE | Contents::COOPERATIVE), "a block cannot hold this type"),
                (
                    !own.access.is_empty() && (is_interface || class == Class::PushConstant),
                    "this member cannot have memory qualifiers",
                ),
            ];
            self.forbid(span, rules);
            let mut member = Member {
                access: own.access | block.access,
                row_major: own.row_major(),
                offset: own.value(LayoutId::Offset),
                align: self.forced_align(block, own, span),
                decorations: own.plain_decorations(),
                ..self.member(field, &members)
            };
            member.precise |= block.marks.has(Marks::PRECISE);
            if is_interface {
                let marks = own.marks | block.marks.without(Marks::PER_VERTEX);
                member.decorations.extend(marks.decorations());
                if marks.has(Marks::PER_VIEW) {
                    member.ty = self.size_views(member.ty, 0);
                }
                if self.is_built_in_name(name) {
                    self.redeclare_built_in_member(&mut member, class);
                } else if !marks.has(Marks::PER_TASK) {
                    // Types for storage alone are never interpolated.
                    let is_stored =
                        Marks::FLAT.when(self.holds(member.ty, Contents::NARROW) && !marks.has(Marks::PATCH));
                    self.check_interface_type(member.ty, own.marks | block.marks | is_stored, class, span);
                }
            }
            members.push(member);
        }
        if class == Class::Output {
            self.capture_members(block, fields, &mut members);
        }
        members
    }

    fn capture_members(&mut self, block: &Qualifiers, fields: &[Field], members: &mut [Member]) {
        let mut next = block.value(LayoutId::XfbOffset);
        for (Field { qualifiers, .. }, member) in fields.iter().zip(members) {
            let buffer = qualifiers.value(LayoutId::XfbBuffer);
            let differs = buffer.is_some() && buffer != Some(self.feedback_buffer(block));
            self.forbid(member.span, [(differs, "a member cannot have another `xfb_buffer` than its block")]);
            let mut both = qualifiers.clone();
            both.layout.insert_many(0, block.layout.iter().copied());
            self.feedback_buffer(&both);
            let own = qualifiers.value(LayoutId::XfbOffset);
            if let Some(offset) = own.or(next) {
                let end = self.capture(member.ty, offset, own.is_none(), member.span, &mut member.decorations);
                next = next.and(Some(end));
            }
        }
    }

    pub(super) fn define_block(
        &mut self,
        qualifiers: &Qualifiers,
        id: StructId,
        members: Vec<Member>,
        is_open: bool,
    ) -> Type {
        let has_offsets = members.iter().any(|member| member.offset.is_some());
        if is_open && members.last().is_some_and(|last| self.is_unsized(last.ty)) {
            self.open_blocks.push(id);
        }
        let ty = self.program.types.define(id, members);
        self.within_limits(ty, qualifiers.span);
        if let Some(layout) = self.program.types[id].block.and_then(|block| block.layout).filter(|_| has_offsets) {
            self.check_offsets(id, layout, names_packing(qualifiers));
        }
        ty
    }

    fn check_offsets(&mut self, id: StructId, layout: Layout, names_packing: bool) {
        let mut layouts = Layouts::default();
        let mut taken: Vec<std::ops::Range<u32>> = Vec::new();
        for (index, start) in layouts.offsets(&self.program.types, id, layout).iter().enumerate() {
            let member = &self.program.types[id].members[index];
            let footprint = layouts.footprint(&self.program.types, member.ty, layout.of_member(member));
            let align = footprint.align;
            let bytes = *start..start.saturating_add(footprint.size);
            if member.offset.is_some_and(|offset| offset % align != 0 && (names_packing || offset != *start)) {
                let severity = if names_packing { Severity::Error } else { Severity::Warning };
                let message =
                    format!("this member's offset must be a multiple of {align}, and the next such is {start}");
                self.report(Diagnostic::new(severity, member.span, message));
            } else if taken.iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
                self.error(member.span, "this member overlaps another");
            }
            taken.push(bytes);
        }
    }

    fn block_variable(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        fields: &[Field],
        variable: &mut Variable,
        facts: &mut Facts,
    ) {
        let class = variable.storage;
        match class {
            Class::Input | Class::Output => self.interface_block(qualifiers, name, fields, variable, facts),
            Class::Uniform | Class::StorageBuffer => {
                let site = if class == Class::Uniform { Sites::UNIFORM_BLOCK } else { Sites::BUFFER_BLOCK };
                self.check_site(qualifiers, site, COMMON_MARKS, "this block");
                self.bind_resource(qualifiers, variable);
            }
            Class::PushConstant | Class::ShaderRecordBufferKHR => {
                self.check_site(qualifiers, Sites::UNIFORM_BLOCK | Sites::BUFFER_BLOCK, COMMON_MARKS, "this block");
                let rules = [
                    (
                        qualifiers.has(LayoutId::Set) || qualifiers.has(LayoutId::Binding),
                        "this block has no set or binding",
                    ),
                    (self.program.types.as_array(variable.ty).is_some(), "this block cannot be an array"),
                ];
                self.forbid(name.span, rules);
            }
            _ => {
                self.other_storage(qualifiers, variable, facts, Sites::OTHER_BLOCK);
                if class == Class::Workgroup {
                    self.require(with(EXT_shared_memory_block), name.span, "a `shared` block");
                    self.forbid(name.span, [(self.spirv() < Version::V1_4, "a `shared` block needs SPIR-V 1.4")]);
                    variable.decorations.push(Decorate::flag(Decoration::Aliased));
                }
            }
        }
    }

    fn interface_block(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        fields: &[Field],
        variable: &mut Variable,
        facts: &mut Facts,
    ) {
        let (class, stage) = (variable.storage, self.language.stage);
        let site = if class == Class::Input { Sites::INPUT } else { Sites::OUTPUT };
        self.check_site(qualifiers, site, Marks::INTERFACE | COMMON_MARKS, "this block");
        let needs = since(150, 320).or(EXT_shader_io_blocks).or(ARB_separate_shader_objects).or(EXT_mesh_shader);
        self.require(needs, name.span, "a block of inputs or outputs");
        let is_end = matches!((stage, class), (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output));
        let rules = [
            (is_end, "vertex inputs and fragment outputs cannot be in blocks"),
            (qualifiers.has(LayoutId::Component), "a block cannot have a `component`"),
            (
                qualifiers.marks.has(Marks::INTERPOLATION | Marks::CENTROID | Marks::SAMPLE) && self.language.is_es,
                "in ES, only a member can be interpolated",
            ),
        ];
        self.forbid(name.span, rules);
        let element = self.begin_interface(qualifiers, variable, facts);
        variable.decorations.extend(qualifiers.marks.only(Marks::PER_VERTEX).decorations());
        if self.is_built_in_name(name) || qualifiers.marks.has(Marks::PER_TASK) {
            return;
        }
        let mut next = self.location(qualifiers, class);
        let is_placed = |field: &Field| field.qualifiers.has(LayoutId::Location);
        match (next, fields.iter().any(is_placed)) {
            (Some(location), false) => {
                variable.decorations.push(Decorate::word(Decoration::Location, location));
                return self.claim(qualifiers, qualifiers.marks, class, location, element, name.span);
            }
            (None, false) if fields.iter().any(|field| !field.qualifiers.decorations.is_empty()) => return,
            (None, false) => return self.lacks_location(qualifiers, name.span),
            (None, true) if !fields.iter().all(is_placed) => {
                return self.reject(name.span, "a block with no location needs one on every member, or on none");
            }
            _ => {}
        }
        let Some(id) = self.program.types.as_struct(self.program.types.innermost(element)) else { return };
        for (index, Field { qualifiers: own, ty, name }) in fields.iter().enumerate() {
            let location = own.value(LayoutId::Location).or(next).unwrap_or(0);
            self.claim(own, own.marks | qualifiers.marks, class, location, *ty, name.span);
            self.program.types[id].members[index].decorations.push(Decorate::word(Decoration::Location, location));
            next = u32::try_from(self.locations(*ty)).ok().and_then(|count| location.checked_add(count));
        }
    }

    /// Gives a block's unsized members the sizes that their uses imply.
    pub(super) fn size_members(&mut self, id: StructId) {
        let block = &self.program.types[id];
        for index in 0..block.block.map_or(0, |_| block.members.len()) {
            let ty = self.program.types[id].members[index].ty;
            if self.is_unsized(ty) && !self.ends_open(id, index as u32) {
                let length = self.member_lengths.get(&(id, index as u32)).copied().unwrap_or(1);
                let types = &mut self.program.types;
                types[id].members[index].ty = types.array(types.part(ty, 0), Extent::Fixed(length));
            }
        }
    }
}
