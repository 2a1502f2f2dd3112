//! Inputs and outputs: their types, per-vertex arrays, locations and transform feedback.

use scoria_lower::{
    Contents, Decorate, Extent, Layout, Layouts, Member, Packing, Scalar, Type, TypeKind, Variable, VariableId,
};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{Decoration, ExecutionMode as Mode, StorageClass as Class};

use super::variables::COMMON_MARKS;
use super::{Checker, Facts, Marks, Qualifiers};
use crate::language::Extension::*;
use crate::language::{LayoutId, NEVER, Sites, Stage, since};

/// `gl_MaxPatchVertices`.
const PATCH_VERTICES: u32 = 32;
/// `gl_MaxMeshViewCountNV`.
const MESH_VIEWS: u32 = 4;

/// What the outermost dimension of an input or output counts, where the stage decides that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrayed {
    InputPrimitive,
    InputPatch,
    Triangle,
    OutputVertices,
    OutputPrimitives,
    /// The indices of all the output primitives, one after another.
    OutputIndices,
}

/// Components of some locations that an input or output has.
struct Claim {
    class: Class,
    index: u32,
    locations: std::ops::Range<u64>,
    components: u8,
    scalar: Option<Scalar>,
    marks: Marks,
    span: Span,
}

/// An output that transform feedback records.
struct Capture {
    variable: VariableId,
    buffer: u32,
    end: u32,
    align: u32,
}

#[derive(Default)]
pub(super) struct Interface {
    claims: Vec<Claim>,
    captures: Vec<Capture>,
    strides: Vec<(u32, u32)>,
    /// What `layout(…) out;` has chosen.
    buffer: u32,
    stream: u32,
}

impl Checker<'_> {
    pub(crate) fn arrayed(&self, class: Class, marks: Marks) -> Option<Arrayed> {
        Some(match (self.language.stage, class) {
            _ if marks.has(Marks::PATCH | Marks::PER_TASK) => return None,
            (Stage::Geometry, Class::Input) => Arrayed::InputPrimitive,
            (Stage::TessellationControl | Stage::TessellationEvaluation, Class::Input) => Arrayed::InputPatch,
            (Stage::Fragment, Class::Input) if marks.has(Marks::PER_VERTEX) => Arrayed::Triangle,
            (Stage::Mesh, Class::Output) if marks.has(Marks::PER_PRIMITIVE) => Arrayed::OutputPrimitives,
            (Stage::TessellationControl | Stage::Mesh, Class::Output) => Arrayed::OutputVertices,
            _ => return None,
        })
    }

    /// Gives a per-vertex array the size that the shader's layout implies, once that is known.
    pub(crate) fn fit_arrayed(&mut self, id: VariableId) {
        let wanted = self.facts[id.index()].arrayed.and_then(|arrayed| match arrayed {
            Arrayed::InputPrimitive => self.modes.primitive_size(),
            Arrayed::InputPatch => Some(PATCH_VERTICES),
            Arrayed::Triangle => Some(3),
            Arrayed::OutputVertices => self.modes.count(Mode::OutputVertices),
            Arrayed::OutputPrimitives => self.modes.count(Mode::OutputPrimitivesEXT),
            Arrayed::OutputIndices => {
                self.modes.count(Mode::OutputPrimitivesEXT)?.checked_mul(self.modes.primitive_size()?)
            }
        });
        let (Some(wanted), Variable { ty, span, storage, .. }) = (wanted, &self.program[id]) else { return };
        let (span, is_triangle) = (*span, *storage == Class::Input && self.language.stage == Stage::Fragment);
        match self.program.types.as_array(*ty) {
            Some((_, Extent::Unsized)) => self.resize(id, Extent::Fixed(wanted.max(1)), span),
            Some((_, Extent::Fixed(size))) if size > wanted.max(1) || size < wanted && !is_triangle => {
                self.error(span, format!("this array has {size} elements, and the shader's layout gives it {wanted}"));
            }
            _ => {}
        }
    }

    pub(super) fn interface_variable(&mut self, qualifiers: &Qualifiers, variable: &mut Variable, facts: &mut Facts) {
        let (class, span) = (variable.storage, variable.span);
        let site = if class == Class::Input { Sites::INPUT } else { Sites::OUTPUT };
        self.check_site(qualifiers, site, Marks::INTERFACE | COMMON_MARKS, "this input or output");
        let is_for_built_in =
            qualifiers.find(|id| matches!(id, LayoutId::Mode(_) | LayoutId::Packing(_)).then_some(()));
        self.forbid(
            span,
            [(is_for_built_in.is_some(), "this layout qualifier does not apply to a variable of the user's")],
        );
        let element = self.begin_interface(qualifiers, variable, facts);
        // A decoration by number may make it a built-in, which has rules of its own.
        if qualifiers.decorations.is_empty() {
            self.check_interface_type(element, qualifiers.marks, class, span);
        }
        if let Some(location) = self.location(qualifiers, class) {
            variable.decorations.push(Decorate::word(Decoration::Location, location));
            self.claim(qualifiers, qualifiers.marks, class, location, element, span);
        } else if qualifiers.decorations.is_empty() {
            self.lacks_location(qualifiers, span);
        }
        variable.decorations.extend(qualifiers.marks.decorations());
        if self.is_all_invariant() && class == Class::Output && !qualifiers.marks.has(Marks::INVARIANT) {
            variable.decorations.push(Decorate::flag(Decoration::Invariant));
        }
    }

    /// Does what variables and blocks have in common, and gives the type for one vertex.
    pub(super) fn begin_interface(
        &mut self,
        qualifiers: &Qualifiers,
        variable: &mut Variable,
        facts: &mut Facts,
    ) -> Type {
        facts.arrayed = self.arrayed(variable.storage, qualifiers.marks);
        let stream = qualifiers.value(LayoutId::Stream).unwrap_or(self.interface.stream);
        if variable.storage == Class::Output && (stream != 0 || qualifiers.has(LayoutId::Stream)) {
            variable.decorations.push(Decorate::word(Decoration::Stream, stream));
        }
        let is_mesh_memory = qualifiers.marks.has(Marks::PER_TASK);
        let has_none = matches!(
            (self.language.stage, variable.storage),
            (Stage::Mesh, Class::Input) | (Stage::Task, Class::Output)
        );
        let rules = [
            (has_none && !is_mesh_memory, "this stage cannot declare one of these"),
            (facts.arrayed.is_none() && self.language.is_es && self.is_unsized(variable.ty), "this array needs a size"),
        ];
        self.forbid(variable.span, rules);
        match (facts.arrayed, self.program.types.as_array(variable.ty)) {
            (Some(_), Some((element, _))) => return element,
            (Some(_), None)
                if !variable.ty.is_error() && !qualifiers.has(LayoutId::Decoration(Decoration::PassthroughNV)) =>
            {
                self.error(variable.span, "this must be an array, with an element for each vertex or primitive");
            }
            _ => {}
        }
        variable.ty
    }

    /// Sizes the dimension that counts views, which is `depth` levels in.
    pub(crate) fn size_views(&mut self, ty: Type, depth: u32) -> Type {
        match (self.program.types.as_array(ty), depth) {
            (Some((element, Extent::Unsized)), 0) => self.program.types.array(element, Extent::Fixed(MESH_VIEWS)),
            (Some((element, length)), 1..) => {
                let element = self.size_views(element, depth - 1);
                self.program.types.array(element, length)
            }
            _ => ty,
        }
    }

    pub(super) fn check_interface_type(&mut self, ty: Type, marks: Marks, class: Class, span: Span) {
        let (types, stage, is_es) = (&self.program.types, self.language.stage, self.language.is_es);
        let summary = types.summary(ty);
        let holds = |contents| summary.contents.has(contents);
        let is_input = class == Class::Input;
        let (is_attribute, is_color) = (is_input && stage == Stage::Vertex, !is_input && stage == Stage::Fragment);
        let is_varying = if is_input { stage == Stage::Fragment } else { stage == Stage::Vertex };
        let is_whole = marks.has(Marks::FLAT | Marks::PER_VERTEX | Marks::EXPLICIT | Marks::PER_PRIMITIVE);
        let has_patches = stage == if is_input { Stage::TessellationEvaluation } else { Stage::TessellationControl };
        let is_wide = types.scalar(types.innermost(ty)).is_some_and(|scalar| scalar.width() == 64);
        let rules = [
            (holds(Contents::BOOL) && !marks.has(Marks::PER_TASK), "an input or output cannot hold a `bool`"),
            (
                holds(Contents::OPAQUE | Contents::REFERENCE | Contents::COOPERATIVE),
                "an input or output cannot have this type",
            ),
            (
                is_input && is_varying && holds(Contents::INTEGER | Contents::DOUBLE) && !is_whole,
                "an integer or a `double` cannot be interpolated, so it must be `flat`",
            ),
            (marks.has(Marks::PATCH) && !has_patches, "`patch` is for control outputs and evaluation inputs"),
            (marks.has(Marks::PATCH) && marks.has(Marks::INTERPOLATION), "`patch` data is not interpolated"),
            (marks.has(Marks::PER_VERTEX) && !(is_input && is_varying), "only a fragment input can be per-vertex"),
            (
                (is_attribute || is_color) && marks.has(Marks::INTERPOLATION | Marks::AUXILIARY),
                "vertex inputs and fragment outputs are not interpolated",
            ),
            (
                (is_attribute || is_color) && holds(Contents::STRUCT),
                "a vertex input or fragment output cannot be a struct",
            ),
            (is_color && (holds(Contents::MATRIX) || is_wide), "a fragment output cannot be a matrix or have 64 bits"),
            (is_es && is_attribute && holds(Contents::ARRAY), "in ES, a vertex input cannot be an array"),
            (is_es && (is_varying || is_color) && summary.depth > 1, "in ES, this cannot nest arrays and structs"),
            (is_input && marks.has(Marks::INVARIANT) && (is_es || is_attribute), "this input cannot be `invariant`"),
        ];
        self.forbid(span, rules);
        if holds(Contents::STRUCT) {
            self.require(since(150, 0), span, "a struct as an input or output");
        } else if is_attribute && holds(Contents::DOUBLE) {
            self.require(since(410, NEVER).or(ARB_vertex_attrib_64bit), span, "a vertex input of doubles");
        }
    }

    pub(super) fn location(&mut self, qualifiers: &Qualifiers, class: Class) -> Option<u32> {
        let location = qualifiers.value(LayoutId::Location)?;
        let needs = match (self.language.stage, class) {
            (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output) => {
                since(330, 0).or(ARB_explicit_attrib_location)
            }
            _ => since(410, 0),
        };
        self.require(needs.or(ARB_separate_shader_objects), qualifiers.span, "a `location` here");
        Some(location)
    }

    pub(super) fn lacks_location(&mut self, qualifiers: &Qualifiers, span: Span) {
        let needs_one = qualifiers.has(LayoutId::Component) || qualifiers.has(LayoutId::Valued(Decoration::Index));
        self.forbid(span, [(needs_one || !self.options.auto_locations, "this needs `layout(location = …)`")]);
    }

    /// How many locations a type takes.
    pub(super) fn locations(&self, ty: Type) -> u64 {
        let types = &self.program.types;
        match (types.kind(ty), ty.shape()) {
            (_, Some(shape)) => u64::from(shape.columns) << u32::from(shape.scalar.width() == 64 && shape.rows > 2),
            (TypeKind::Array(element, length), _) => {
                self.locations(element).saturating_mul(length.nominal().unwrap_or(1).into())
            }
            // No device has nearly this many, and counting them could take long.
            _ if types.summary(ty).components.is_none_or(|count| count > 1 << 16) => 1,
            (TypeKind::Struct(id), _) => types[id].members.iter().map(|member| self.locations(member.ty)).sum(),
            _ => 1,
        }
    }

    /// Reserves the locations of an input or output, and reports any that is taken.
    pub(super) fn claim(
        &mut self,
        qualifiers: &Qualifiers,
        marks: Marks,
        class: Class,
        location: u32,
        ty: Type,
        span: Span,
    ) {
        let shape = self.program.types.innermost(ty).shape().filter(|shape| !shape.is_matrix());
        let (first, is_wide) = (qualifiers.value(LayoutId::Component), shape.is_some_and(|it| it.scalar.width() == 64));
        let count = shape.map_or(4, |shape| shape.rows << u32::from(is_wide));
        if let Some(first) = first.filter(|_| !ty.is_error()) {
            let rules = [
                (shape.is_none(), "only scalars, vectors and arrays of them can have a `component`"),
                (first + count > 4, "this runs past the four components of its location"),
                (is_wide && first % 2 == 1, "a 64-bit value must start at an even component"),
            ];
            self.forbid(span, rules);
        }
        let claim = Claim {
            class,
            index: qualifiers.value(LayoutId::Valued(Decoration::Index)).unwrap_or(0),
            locations: location.into()..self.locations(ty).saturating_add(location.into()),
            components: (((1_u32 << count.min(4)) - 1) << first.unwrap_or(0)) as u8,
            scalar: shape.map(|shape| shape.scalar),
            marks: marks.only(Marks::INTERPOLATION | Marks::AUXILIARY).without(Marks::SMOOTH),
            span,
        };
        if let Some(other) = self.interface.claims.iter().find(|other| other.collides(&claim)) {
            let location = other.locations.start.max(claim.locations.start);
            let problem = match other.components & claim.components {
                0 => "is shared with something of another type or interpolation",
                _ => "is already taken",
            };
            self.report(Diagnostic::error(span, format!("location {location} {problem}")).label(other.span, "by this"));
        }
        self.interface.claims.push(claim);
    }

    /// Takes the choices of `layout(…) out;`.
    pub(super) fn set_output_defaults(&mut self, qualifiers: &Qualifiers) {
        self.interface.stream = qualifiers.value(LayoutId::Stream).unwrap_or(self.interface.stream);
        self.interface.buffer = self.feedback_buffer(qualifiers);
    }

    /// The buffer that these qualifiers are about, whose stride they may give.
    pub(super) fn feedback_buffer(&mut self, qualifiers: &Qualifiers) -> u32 {
        let buffer = qualifiers.value(LayoutId::XfbBuffer).unwrap_or(self.interface.buffer);
        if [LayoutId::XfbBuffer, LayoutId::XfbOffset, LayoutId::XfbStride].into_iter().any(|id| qualifiers.has(id)) {
            self.set_mode(Mode::Xfb, None, qualifiers.span);
        }
        if let Some(stride) = qualifiers.value(LayoutId::XfbStride) {
            let differs = self.interface.strides.iter().any(|known| known.0 == buffer && known.1 != stride);
            self.forbid(qualifiers.span, [(differs, "this buffer already has another `xfb_stride`")]);
            self.interface.strides.push((buffer, stride));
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

    fn feedback_footprint(&self, ty: Type) -> scoria_lower::Footprint {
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
            self.interface.captures.push(Capture { variable, buffer, end, align });
        }
    }

    /// Gives each captured output its buffer and that buffer's stride.
    pub(super) fn finish_captures(&mut self) {
        let captures = std::mem::take(&mut self.interface.captures);
        for &Capture { variable, buffer, end, .. } in &captures {
            let neighbours = || captures.iter().filter(|other| other.buffer == buffer);
            let (size, align) = neighbours().fold((0, 1), |(size, align), it| (it.end.max(size), it.align.max(align)));
            let given = self.interface.strides.iter().find(|known| known.0 == buffer).map(|known| known.1);
            let stride = given.unwrap_or(size.checked_next_multiple_of(align).unwrap_or(size));
            self.forbid(self.program[variable].span, [(end > stride, "this runs past its buffer's `xfb_stride`")]);
            let decorations =
                [Decorate::word(Decoration::XfbBuffer, buffer), Decorate::word(Decoration::XfbStride, stride)];
            self.program[variable].decorations.extend(decorations);
        }
    }
}

impl Claim {
    fn collides(&self, other: &Self) -> bool {
        let kind = |claim: &Self| claim.scalar.map(|scalar| (scalar.is_float(), scalar.width()));
        (self.class, self.index) == (other.class, other.index)
            && self.locations.start < other.locations.end
            && other.locations.start < self.locations.end
            && (self.components & other.components != 0 || kind(self) != kind(other) || self.marks != other.marks)
    }
}
