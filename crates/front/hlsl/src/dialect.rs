//! HLSL's words, and the macros that it predefines.

use scoria_source::{Dialect, Keywords, Rules, Symbol, Version};
use scoria_spirv::ExecutionModel;

use crate::Options;

macro_rules! words {
    ($($word:ident $text:literal)*) => {
        /// A word that the parser looks for. Those from `Sample` on may also be names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Word {
            $($word,)*
        }

        const WORDS: &[Word] = &[$(Word::$word,)*];

        /// What a [`Session`](scoria_source::Session) for HLSL starts with.
        pub static KEYWORDS: Keywords = Keywords::new(concat!($($text, " ",)*));
    };
}

words! {
    Break "break" Case "case" Cbuffer "cbuffer" Class "class" ColumnMajor "column_major" Const "const"
    Continue "continue" Default "default" Discard "discard" Do "do" Else "else" Enum "enum" Extern "extern"
    False "false" For "for" GloballyCoherent "globallycoherent" GroupShared "groupshared" If "if" In "in"
    Inline "inline" InOut "inout" Namespace "namespace" NoInterpolation "nointerpolation"
    NoPerspective "noperspective" Out "out" PackOffset "packoffset" Register "register" Return "return"
    RowMajor "row_major" SizeOf "sizeof" Snorm "snorm" Static "static" Struct "struct" Switch "switch"
    Tbuffer "tbuffer" This "this" True "true" Typedef "typedef" Uniform "uniform" Unorm "unorm"
    Unsigned "unsigned" Volatile "volatile" While "while"

    Sample "sample" Center "center" Centroid "centroid" Linear "linear" Precise "precise" Shared "shared"
    Export "export" Point "point" Line "line" Triangle "triangle" LineAdjacent "lineadj"
    TriangleAdjacent "triangleadj" Vertices "vertices" Indices "indices" Primitives "primitives"
    Payload "payload" Interface "interface" Layout "layout" Operator "operator" Template "template"
    Typename "typename" Using "using" StaticCast "static_cast" StaticAssert "_Static_assert"
    ShortStaticAssert "static_assert" Decltype "__decltype" Signed "signed" Technique "technique"
    Technique10 "technique10" Technique11 "technique11" SamplerState "sampler_state" Mips "mips"
}

impl Word {
    #[inline]
    pub(crate) fn of(symbol: Symbol) -> Option<Self> {
        WORDS.get(symbol.index()).copied()
    }

    pub(crate) fn is_reserved(self) -> bool {
        self < Self::Sample
    }
}

/// The suffixes of the macros `__SHADER_STAGE_…`, with their values.
const STAGES: [(&str, Option<ExecutionModel>, i64); 9] = [
    ("PIXEL", Some(ExecutionModel::Fragment), 0),
    ("VERTEX", Some(ExecutionModel::Vertex), 1),
    ("GEOMETRY", Some(ExecutionModel::Geometry), 2),
    ("HULL", Some(ExecutionModel::TessellationControl), 3),
    ("DOMAIN", Some(ExecutionModel::TessellationEvaluation), 4),
    ("COMPUTE", Some(ExecutionModel::GLCompute), 5),
    ("LIBRARY", None, 6),
    ("MESH", Some(ExecutionModel::MeshEXT), 13),
    ("AMPLIFICATION", Some(ExecutionModel::TaskEXT), 14),
];

/// HLSL, as the preprocessor sees it.
pub struct Hlsl<'a>(&'a Options<'a>);

impl<'a> Hlsl<'a> {
    pub fn new(options: &'a Options<'a>) -> Self {
        Self(options)
    }
}

impl Dialect for Hlsl<'_> {
    fn predefined(&self, name: &str, _: Option<Version>) -> Option<i64> {
        let options = self.0;
        if options.follows_glslang() {
            return matches!(name, "GL_GOOGLE_cpp_style_line_directive" | "GL_GOOGLE_include_directive").then_some(1);
        }
        let stage = |stage| STAGES.iter().find(|row| row.1 == stage).map(|row| row.2);
        match name.strip_prefix("__")? {
            "spirv__" | "hlsl_dx_compiler" => Some(1),
            "HLSL_VERSION" => Some(options.version.into()),
            "HLSL_ENABLE_16_BIT" => options.has_16bit_types.then_some(1),
            "SHADER_TARGET_MAJOR" => Some(options.shader_model.0.into()),
            "SHADER_TARGET_MINOR" => Some(options.shader_model.1.into()),
            "SHADER_TARGET_STAGE" => stage(options.stage).or(stage(None)),
            "SPIRV_MAJOR_VERSION__" => Some((options.spirv.to_word() >> 16).into()),
            "SPIRV_MINOR_VERSION__" => Some((options.spirv.to_word() >> 8 & 0xff).into()),
            rest => STAGES.iter().find(|row| Some(row.0) == rest.strip_prefix("SHADER_STAGE_")).map(|row| row.2),
        }
    }

    fn rules(&self, _: Option<Version>) -> Rules {
        let (expands_before_pasting, has_cpp_extensions) = (self.0.expands_before_pasting, !self.0.follows_glslang());
        Rules { expands_before_pasting, has_cpp_extensions, ..Rules::default() }
    }
}
