//! Constant buffers, and the offsets that their members ask for.

use scoria_lower::{Access, Block, Layout, Layouts, Packing, StructId, VariableId};
use scoria_source::Diagnostic;
use scoria_spirv::StorageClass;

use super::{Declared, Term};
use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::front::{Checked, Front, Name};
use crate::types::Ty;

/// A `cbuffer`, a `tbuffer`, or the buffer that gathers the uniforms that are in neither.
pub(super) struct ConstantBuffer {
    name: Name,
    annotations: Annotations,
    is_texture_buffer: bool,
    /// Made with the first member, since an empty buffer takes no binding.
    block: Option<(VariableId, StructId)>,
}

impl Front<'_> {
    pub(crate) fn begin_buffer(&mut self, name: Name, annotations: Annotations, is_texture_buffer: bool) -> usize {
        self.resources.buffers.push(ConstantBuffer { name, annotations, is_texture_buffer, block: None });
        self.resources.buffers.len() - 1
    }

    /// The storage class that an attribute gives a block that has no binding.
    pub(super) fn attributed_storage(&self, annotations: &Annotations) -> Option<StorageClass> {
        self.attributes_of(annotations).iter().find_map(|attribute| match attribute.kind {
            AttributeKind::PushConstant => Some(StorageClass::PushConstant),
            AttributeKind::ShaderRecord => Some(StorageClass::ShaderRecordBufferKHR),
            _ => None,
        })
    }

    fn globals_buffer(&mut self, declared: &Declared) -> usize {
        let buffer = self.resources.globals.unwrap_or_else(|| {
            let symbol = self.intern(if self.options.follows_glslang() { "$Global" } else { "$Globals" });
            self.begin_buffer(Name { symbol, ..declared.name }, Annotations::default(), false)
        });
        self.resources.globals = Some(buffer);
        let mut request = self.request(&Annotations::default());
        request.slot =
            self.slot_argument(&declared.annotations, AttributeKind::GlobalsBinding).or(self.options.globals_slot);
        let (variable, _) = self.buffer_variable(buffer);
        if request.slot.is_some() {
            self.replace_request(variable, request);
        }
        buffer
    }

    fn buffer_variable(&mut self, buffer: usize) -> (VariableId, StructId) {
        let ConstantBuffer { name, annotations, is_texture_buffer, block } = self.resources.buffers[buffer];
        if let Some(known) = block {
            return known;
        }
        let own = if is_texture_buffer { StorageClass::StorageBuffer } else { StorageClass::Uniform };
        let storage = self.attributed_storage(&annotations).unwrap_or(own);
        let mut layout = self.layout(storage == StorageClass::Uniform);
        if self.resources.globals == Some(buffer) && layout.packing == Packing::Roomy140 {
            layout.packing = Packing::Std140;
        }
        let block =
            Block { layout: Some(layout), is_storage: storage == StorageClass::StorageBuffer, reference_align: None };
        let type_name = match self.options.follows_glslang() {
            true => name.symbol,
            false => self.intern(&format!("type.{}", self.text(name.symbol))),
        };
        let members = self.lower_types().declare(Some(type_name), Some(block));
        let id = self.new_variable(Some(name.symbol), Ty::UINT, self.resource_role(), storage);
        self.program[id].ty = self.lower_types().define(members, Vec::new());
        self.resources.blocks.push(id);
        if storage == own {
            let request = self.request(&annotations);
            self.add_descriptor(id, if is_texture_buffer { b't' } else { b'b' }, request);
        }
        *self.resources.buffers[buffer].block.insert((id, members))
    }

    /// Adds a member to a constant buffer, or to the one for loose uniforms.
    pub(super) fn buffer_member(&mut self, declared: &Declared, buffer: Option<usize>) -> Checked<Term> {
        let Declared { name, ty, mut annotations } = *declared;
        // SPIR-V can store a matrix of integers only by rows, so one that lies by columns is read as its transpose.
        if let Some(shape) = self.types.numeric(ty).filter(|_| self.is_unstorable_matrix(ty, annotations.modifiers)) {
            annotations.modifiers |= Modifiers::ROW_MAJOR;
            let stored = self.buffer_member(
                &Declared { name, ty: shape.base.matrix(shape.columns, shape.rows), annotations },
                buffer,
            )?;
            return self.transpose(stored);
        }
        self.require_layout(ty, annotations.modifiers)?;
        let mut member = self.member_for(name, ty, &annotations);
        let register = annotations.register.slot.filter(|(class, _)| *class == b'c' && buffer.is_none());
        let packed = annotations.pack_offset.filter(|_| buffer.is_some() || self.options.follows_glslang());
        member.offset = member.offset.or(packed).or(register.map(|(_, number)| number.saturating_mul(16)));
        let buffer = buffer.unwrap_or_else(|| self.globals_buffer(declared));
        let (variable, block) = self.buffer_variable(buffer);
        member.access = Access::READ_ONLY.when(self.program[variable].storage == StorageClass::StorageBuffer);
        let members = &mut self.lower_types()[block].members;
        members.push(member);
        let index = members.len() as u32 - 1;
        let whole = self.read(variable, Ty::VOID);
        Ok(self.part(whole, index, ty))
    }

    /// Reports offsets that are misaligned or overlap, in every block and the structs in it.
    pub(crate) fn check_offsets(&mut self) {
        let mut layouts = Layouts::default();
        if let Some((_, block)) = self.resources.globals.and_then(|buffer| self.resources.buffers[buffer].block) {
            self.place_after_registers(block, &mut layouts);
        }
        let types = &self.program.types;
        let outermost = |variable: &VariableId| {
            let id = types.as_struct(types.innermost(self.program[*variable].ty))?;
            Some((id, self.program[*variable].block.or(types[id].block)?.layout?))
        };
        let mut pending: Vec<(StructId, Layout)> = self.resources.blocks.iter().rev().filter_map(outermost).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((id, layout)) = pending.pop() {
            if seen.insert((id, layout)) {
                self.check_members(id, layout, &mut layouts);
                let types = &self.program.types;
                let inner = types[id].members.iter().filter_map(|member| types.as_struct(types.innermost(member.ty)));
                pending.extend(inner.map(|id| (id, layout)));
            }
        }
    }

    /// Loose uniforms without a register come after all those that have one.
    fn place_after_registers(&mut self, block: StructId, layouts: &mut Layouts) {
        let types = &mut self.program.types;
        let Some(layout) = types[block].block.and_then(|block| block.layout) else { return };
        let placed = types[block].members.iter().filter(|member| member.offset.is_some());
        let ends = placed
            .map(|member| layouts.place(types, member, layout, 0))
            .map(|(start, own)| start.saturating_add(own.size));
        let Some(mut next) = ends.max() else { return };
        for index in 0..types[block].members.len() {
            if types[block].members[index].offset.is_none() {
                let (start, own) = layouts.place(types, &types[block].members[index], layout, next);
                (types[block].members[index].offset, next) = (Some(start), start.saturating_add(own.size));
            }
        }
    }

    fn check_members(&mut self, id: StructId, layout: Layout, layouts: &mut Layouts) {
        if self.program.types[id].members.iter().all(|member| member.offset.is_none()) {
            return;
        }
        let (members, mut next) = (self.program.types[id].members.clone(), 0);
        let mut ranges = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let (start, own) = layouts.place(&self.program.types, member, layout, next);
            next = start.saturating_add(own.size);
            ranges.push((start, next, index));
            if let Some(asked) = member.offset.filter(|asked| *asked != start) {
                let name = self.text(member.name);
                let message = format!("`{name}` cannot be at byte {asked}: the next offset that fits is {start}");
                if self.options.follows_glslang() {
                    self.warn(member.span, message)
                } else {
                    _ = self.error_at(member.span, message)
                }
            }
        }
        ranges.sort_unstable();
        for pair in ranges.windows(2).filter(|pair| pair[1].0 < pair[0].1) {
            let (earlier, later) = (&members[pair[0].2.min(pair[1].2)], &members[pair[0].2.max(pair[1].2)]);
            let message = format!("`{}` overlaps `{}`", self.text(later.name), self.text(earlier.name));
            self.report(Diagnostic::error(later.span, message).label(earlier.span, "this has those bytes"));
        }
    }
}
