//! Inputs and outputs: their types, qualifiers and per-vertex arrays.

use scoria_lower::{Contents, Decorate, Extent, Scalar, Type, Variable, VariableId};
use scoria_source::Span;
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
        let stream = qualifiers.value(LayoutId::Stream).unwrap_or(self.feedback.stream);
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
        let scalar = types.scalar(types.innermost(ty));
        let is_wide = scalar.is_some_and(|scalar| scalar.width() == 64);
        let rules = [
            (holds(Contents::BOOL) && !marks.has(Marks::PER_TASK), "an input or output cannot hold a `bool`"),
            (
                holds(Contents::OPAQUE | Contents::REFERENCE | Contents::COOPERATIVE)
                    || scalar.and_then(Scalar::encoding).is_some(),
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
            (
                is_es && (is_varying || is_color) && summary.nesting.depth > 1,
                "in ES, this cannot nest arrays and structs",
            ),
            (is_input && marks.has(Marks::INVARIANT) && (is_es || is_attribute), "this input cannot be `invariant`"),
        ];
        self.forbid(span, rules);
        if holds(Contents::STRUCT) {
            self.require(since(150, 0), span, "a struct as an input or output");
        } else if is_attribute && holds(Contents::DOUBLE) {
            self.require(since(410, NEVER).or(ARB_vertex_attrib_64bit), span, "a vertex input of doubles");
        }
    }
}
