//! What a declaration says beside its type and name: modifiers, attributes, and what follows a colon.

use std::ops::Range;

use scoria_lower::{ExprKind, flag_set};
use scoria_source::Symbol;
use smallvec::SmallVec;

use crate::check::Term;
use crate::dialect::Word;
use crate::front::{Checked, Front, Name};

flag_set! {
    pub(crate) Modifiers(u32) {
        CONST = 0,
        STATIC = 1,
        UNIFORM = 2,
        GROUP_SHARED = 3,
        COHERENT = 4,
        PRECISE = 5,
        IN = 6,
        OUT = 7,
        ROW_MAJOR = 8,
        COLUMN_MAJOR = 9,
        FLAT = 10,
        NO_PERSPECTIVE = 11,
        CENTROID = 12,
        SAMPLE = 13,
        POINT = 14,
        LINE = 15,
        TRIANGLE = 16,
        LINE_ADJACENT = 17,
        TRIANGLE_ADJACENT = 18,
        VERTICES = 19,
        INDICES = 20,
        PRIMITIVES = 21,
        PAYLOAD = 22,
    }
}

impl Modifiers {
    pub(crate) const MESH_OUTPUT: Self = Self::VERTICES.with(Self::INDICES).with(Self::PRIMITIVES);

    /// What a word adds, if it is a modifier. Some change nothing in SPIR-V.
    pub(crate) fn of(word: Word) -> Option<Self> {
        Some(match word {
            Word::Const => Self::CONST,
            Word::Static => Self::STATIC,
            Word::Uniform => Self::UNIFORM,
            Word::GroupShared => Self::GROUP_SHARED,
            Word::GloballyCoherent => Self::COHERENT,
            Word::Precise => Self::PRECISE,
            Word::In => Self::IN,
            Word::Out => Self::OUT,
            Word::InOut => Self::IN | Self::OUT,
            Word::RowMajor => Self::ROW_MAJOR,
            Word::ColumnMajor => Self::COLUMN_MAJOR,
            Word::NoInterpolation => Self::FLAT,
            Word::NoPerspective => Self::NO_PERSPECTIVE,
            Word::Centroid => Self::CENTROID,
            Word::Sample => Self::SAMPLE,
            Word::Point => Self::POINT,
            Word::Line => Self::LINE,
            Word::Triangle => Self::TRIANGLE,
            Word::LineAdjacent => Self::LINE_ADJACENT,
            Word::TriangleAdjacent => Self::TRIANGLE_ADJACENT,
            Word::Vertices => Self::VERTICES,
            Word::Indices => Self::INDICES,
            Word::Primitives => Self::PRIMITIVES,
            Word::Payload => Self::PAYLOAD,
            Word::Extern | Word::Inline | Word::Volatile | Word::Shared | Word::Export => Self::NONE,
            Word::Linear | Word::Center | Word::Snorm | Word::Unorm => Self::NONE,
            _ => return None,
        })
    }

    pub(crate) fn row_major(self) -> Option<bool> {
        self.has(Self::ROW_MAJOR | Self::COLUMN_MAJOR).then(|| self.has(Self::ROW_MAJOR))
    }

    pub(crate) fn of_order(row_major: Option<bool>) -> Self {
        row_major.map_or(Self::NONE, |row_major| if row_major { Self::ROW_MAJOR } else { Self::COLUMN_MAJOR })
    }
}

macro_rules! attribute_kinds {
    ($($kind:ident $names:literal $counts:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum AttributeKind {
            $($kind,)*
        }

        /// Each kind's names, in lower case, and how many arguments it takes.
        const ATTRIBUTES: &[(AttributeKind, &str, Range<usize>)] = &[$((AttributeKind::$kind, $names, $counts),)*];
    };
}

attribute_kinds! {
    Unroll "unroll" 0..2;
    Loop "loop fastopt" 0..1;
    Branch "branch" 0..1;
    Flatten "flatten" 0..1;
    NumThreads "numthreads" 1..4;
    Shader "shader" 1..2;
    Domain "domain" 1..2;
    Partitioning "partitioning" 1..2;
    OutputTopology "outputtopology" 1..2;
    OutputControlPoints "outputcontrolpoints" 1..2;
    PatchConstantFunction "patchconstantfunc" 1..2;
    MaxVertexCount "maxvertexcount" 1..2;
    Instance "instance" 1..2;
    EarlyDepthStencil "earlydepthstencil" 0..1;
    HelperLanes "waveopsincludehelperlanes" 0..1;
    NoInline "noinline" 0..1;
    Binding "vk::binding layout::binding" 1..3;
    Set "layout::set" 1..2;
    CounterBinding "vk::counter_binding" 1..2;
    GlobalsBinding "vk::global_cbuffer_binding" 1..3;
    Location "vk::location layout::location" 1..2;
    Index "vk::index" 1..2;
    Offset "vk::offset layout::offset" 1..2;
    BuiltIn "vk::builtin" 1..2;
    PushConstant "vk::push_constant layout::push_constant" 0..1;
    ShaderRecord "vk::shader_record_ext vk::shader_record_nv" 0..1;
    ConstantId "vk::constant_id layout::constant_id" 1..2;
    InputAttachmentIndex "vk::input_attachment_index layout::input_attachment_index" 1..2;
    ImageFormat "vk::image_format" 1..2;
    CombinedImageSampler "vk::combinedimagesampler" 0..1;
    NonWritable "spv::nonwritable" 0..1;
    NonReadable "spv::nonreadable" 0..1;
    PostDepthCoverage "vk::post_depth_coverage" 0..1;
    EarlyAndLateTests "vk::early_and_late_tests" 0..1;
    DepthUnchanged "vk::depth_unchanged" 0..1;
    Capability "vk::ext_capability" 1..2;
    Extension "vk::ext_extension" 1..2;
    Instruction "vk::ext_instruction" 1..3;
    Reference "vk::ext_reference" 0..1;
    Literal "vk::ext_literal" 0..1;
    Decorate "vk::ext_decorate" 1..8;
    BuiltInInput "vk::ext_builtin_input" 1..2;
    BuiltInOutput "vk::ext_builtin_output" 1..2;
    ExecutionMode "vk::spvexecutionmode" 1..2;
}

/// Attributes that are hints, or that only Direct3D has a use for.
const WITHOUT_EFFECT: &str = "allow_uav_condition call forcecase maxtessfactor rootsignature wavesize raypayload \
    experimental clipplanes vk::aliased_pointer";

impl AttributeKind {
    pub(crate) fn named(name: &str) -> Option<(Self, Range<usize>)> {
        let row = ATTRIBUTES.iter().find(|row| row.1.split(' ').any(|known| known == name))?;
        Some((row.0, row.2.clone()))
    }

    pub(crate) fn is_without_effect(name: &str) -> bool {
        WITHOUT_EFFECT.split(' ').any(|known| known == name)
    }

    pub(crate) fn name(self) -> &'static str {
        ATTRIBUTES[self as usize].1.split(' ').next().unwrap_or_default()
    }
}

#[derive(Clone)]
pub(crate) struct Attribute {
    pub(crate) kind: AttributeKind,
    pub(crate) arguments: SmallVec<[Term; 3]>,
}

/// What `register(…)` says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Register {
    /// The letter in lower case, and the number.
    pub(crate) slot: Option<(u8, u32)>,
    pub(crate) space: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Annotations {
    pub(crate) modifiers: Modifiers,
    /// The start and the end of a run of [`Front::attributes`].
    pub(crate) attributes: (u32, u32),
    pub(crate) semantic: Option<Name>,
    pub(crate) register: Register,
    /// In bytes.
    pub(crate) pack_offset: Option<u32>,
}

impl Annotations {
    pub(crate) fn has(&self, modifiers: Modifiers) -> bool {
        self.modifiers.has(modifiers)
    }
}

impl Front<'_> {
    pub(crate) fn attributes_of(&self, annotations: &Annotations) -> &[Attribute] {
        &self.attributes[annotations.attributes.0 as usize..annotations.attributes.1 as usize]
    }

    pub(crate) fn attribute(&self, annotations: &Annotations, kind: AttributeKind) -> Option<&Attribute> {
        self.attributes_of(annotations).iter().rfind(|attribute| attribute.kind == kind)
    }

    pub(crate) fn has_attribute(&self, annotations: &Annotations, kind: AttributeKind) -> bool {
        self.attribute(annotations, kind).is_some()
    }

    /// An attribute's argument, if it is there. One that is no constant number is reported.
    pub(crate) fn number_argument(
        &mut self,
        annotations: &Annotations,
        kind: AttributeKind,
        index: usize,
    ) -> Option<u32> {
        let argument = *self.attribute(annotations, kind)?.arguments.get(index)?;
        self.constant_u32(argument).ok()
    }

    pub(crate) fn attribute_number(&mut self, annotations: &Annotations, kind: AttributeKind) -> Option<u32> {
        self.number_argument(annotations, kind, 0)
    }

    /// An attribute's first argument, if it is there. One that is no string is reported.
    pub(crate) fn attribute_text(&mut self, annotations: &Annotations, kind: AttributeKind) -> Option<Name> {
        let argument = *self.attribute(annotations, kind)?.arguments.first()?;
        self.string(argument).ok().map(|symbol| Name { symbol, span: self.span(argument) })
    }

    /// The one of `choices` that an attribute's string names, whatever its case.
    pub(crate) fn attribute_choice<T: Copy>(
        &mut self,
        annotations: &Annotations,
        kind: AttributeKind,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let given = self.attribute_text(annotations, kind)?;
        let text = self.text(given.symbol);
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        if choice.is_none() {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            self.error_at(given.span, format!("`{}` takes one of {}, not `{text}`", kind.name(), names.join(", ")));
        }
        choice.map(|(_, meaning)| *meaning)
    }

    pub(crate) fn string(&mut self, term: Term) -> Checked<Symbol> {
        match self.program[term.id].kind {
            ExprKind::String(text) => Ok(text),
            _ => self.mismatch(term, "a string"),
        }
    }
}
