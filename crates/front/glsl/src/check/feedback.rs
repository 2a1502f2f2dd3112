//! Transform feedback, and the streams of geometry shaders.

use scoria_lower::{Decorate, Footprint, Layout, Layouts, Member, Packing, Type, Variable, VariableId};
use scoria_source::Span;
use scoria_spirv::{Decoration, ExecutionMode as Mode, StorageClass as Class};

use super::{Checker, Qualifiers};
use crate::language::LayoutId;

/// An output that transform feedback records.
struct Capture {
    variable: VariableId,
    buffer: u32,
    end: u32,
    align: u32,
}

#[derive(Default)]
pub(super) struct Feedback {
    captures: Vec<Capture>,
    /// Each buffer that was given a stride, with that stride.
    strides: Vec<(u32, u32)>,
    /// What `layout(…) out;` has chosen.
    buffer: u32,
    pub(super) stream: u32,
}

impl Checker<'_> {
    /// Takes the choices of `layout(…) out;`.
    pub(super) fn set_output_defaults(&mut self, qualifiers: &Qualifiers) {
        self.feedback.stream = qualifiers.value(LayoutId::Stream).unwrap_or(self.feedback.stream);
        self.feedback.buffer = self.feedback_buffer(qualifiers);
    }

    /// The buffer that these qualifiers are about, whose stride they may give.
    pub(super) fn feedback_buffer(&mut self, qualifiers: &Qualifiers) -> u32 {
        let buffer = qualifiers.value(LayoutId::XfbBuffer).unwrap_or(self.feedback.buffer);
        if [LayoutId::XfbBuffer, LayoutId::XfbOffset, LayoutId::XfbStride].into_iter().any(|id| qualifiers.has(id)) {
            self.set_mode(Mode::Xfb, None, qualifiers.span);
        }
        if let Some(stride) = qualifiers.value(LayoutId::XfbStride) {
            let differs = self.feedback.strides.iter().any(|known| known.0 == buffer && known.1 != stride);
            self.forbid(qualifiers.span, [(differs, "this buffer already has another `xfb_stride`")]);
            self.feedback.strides.push((buffer, stride));
        }
        buffer
    }

    /// Places a captured value at `offset` or, if `may_move`, at the next aligned one. Gives its end.
    pub(super) fn capture(&mut self, ty: Type, offset: u32, may_move: bool, span: Span, to: &mut Vec<Decorate>) -> u32 {
        let footprint = self.feedback_footprint(ty);
        let aligned = offset.checked_next_multiple_of(footprint.align).unwrap_or(offset);
        let rules = [
            (aligned != offset && !may_move, "an `xfb_offset` must be a multiple of the size of a component"),
            (self.is_unsized(ty), "an array that is captured needs a size"),
        ];
        self.forbid(span, rules);
        to.push(Decorate::word(Decoration::Offset, aligned));
        aligned.saturating_add(footprint.size)
    }

    fn feedback_footprint(&self, ty: Type) -> Footprint {
        Layouts::default().footprint(&self.program.types, ty, Layout { packing: Packing::Scalar, row_major: false })
    }

    /// Records an output if it, or any member of it, is captured.
    pub(crate) fn note_capture(&mut self, qualifiers: &Qualifiers, variable: VariableId) {
        let Variable { ty, span, storage: Class::Output, .. } = self.program[variable] else { return };
        let buffer = self.feedback_buffer(qualifiers);
        let types = &self.program.types;
        let member_end = |member: &Member| {
            let offset = member.decorations.iter().find_map(|it| it.word_of(Decoration::Offset))?;
            Some(offset.saturating_add(self.feedback_footprint(member.ty).size))
        };
        let end = match types.as_struct(types.innermost(ty)).filter(|id| types[*id].block.is_some()) {
            Some(block) => types[block].members.iter().filter_map(member_end).max(),
            None => qualifiers.value(LayoutId::XfbOffset).map(|offset| {
                let mut decorations = std::mem::take(&mut self.program[variable].decorations);
                let end = self.capture(ty, offset, false, span, &mut decorations);
                self.program[variable].decorations = decorations;
                end
            }),
        };
        if let Some(end) = end {
            let align = self.feedback_footprint(ty).align;
            self.feedback.captures.push(Capture { variable, buffer, end, align });
        }
    }

    /// Gives each captured output its buffer and that buffer's stride.
    pub(super) fn finish_captures(&mut self) {
        let captures = std::mem::take(&mut self.feedback.captures);
        for &Capture { variable, buffer, end, .. } in &captures {
            let neighbours = || captures.iter().filter(|other| other.buffer == buffer);
            let (size, align) = neighbours().fold((0, 1), |(size, align), it| (it.end.max(size), it.align.max(align)));
            let given = self.feedback.strides.iter().find(|known| known.0 == buffer).map(|known| known.1);
            let stride = given.unwrap_or(size.checked_next_multiple_of(align).unwrap_or(size));
            self.forbid(self.program[variable].span, [(end > stride, "this runs past its buffer's `xfb_stride`")]);
            let decorations =
                [Decorate::word(Decoration::XfbBuffer, buffer), Decorate::word(Decoration::XfbStride, stride)];
            self.program[variable].decorations.extend(decorations);
        }
    }
}
