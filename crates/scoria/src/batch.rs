//! What Scoria's own tools need beyond the public interface, mostly to share work between compiles. It is internal to
//! Scoria, and may change in any release.

use scoria_glsl::Glsl;
use scoria_hlsl::Hlsl;
use scoria_source::{Dialect, Preprocessor};
use scoria_spirv::{Instruction, Op};

use crate::front::mentions;
use crate::glsl::{GLSL, client, front_stage};
use crate::hlsl::{HLSL, front_options};
use crate::{Compiler, Diagnostic, Error, Language, Module, PipelineLayout, Source, Stage};

/// Lexes a source that many compiles will read.
pub fn lex_ahead(source: &Source) {
    source.0.lex_ahead();
}

/// Bytes that stand for the preprocessed source. Under the same options, whatever their macros, equal bytes give equal
/// modules unless those hold lines, and diagnostics that differ only in their places.
pub fn fingerprint(compiler: &mut Compiler<'_>, source: &Source) -> Result<Vec<u8>, Error> {
    let language = compiler.language(source)?;
    let is_hlsl = language == Language::Hlsl;
    let stage = if is_hlsl { compiler.hlsl_stage(source)? } else { compiler.glsl_stage(source)? };
    let hlsl_options = front_options(compiler.options, stage, &[]);
    let (front, dialect, releases_names): (_, &dyn Dialect, _) = if is_hlsl {
        (HLSL, &Hlsl::new(&hlsl_options), None)
    } else {
        (
            GLSL,
            &Glsl::new(front_stage(stage.unwrap_or(Stage::Vertex)), client(compiler.options)?),
            Some("GL_EXT_spirv_intrinsics"),
        )
    };
    let mut bytes = Vec::with_capacity(32 << 10);
    bytes.extend([language as u8, stage.map_or(u8::MAX, |stage| stage as u8)]);
    let ((), diagnostics) = compiler.read(source, front, |input, session| {
        scoria_source::fingerprint(Preprocessor::new(input, dialect, session), releases_names, session, &mut bytes);
    });
    // No token starts with a zero.
    for warning in compiler.judge(diagnostics)? {
        bytes.extend([0].into_iter().chain(warning.message.bytes()));
    }
    Ok(bytes)
}

/// The stage that a source's `#pragma shader_stage(…)` names, whatever its name and the options say.
pub fn declared_stage(compiler: &mut Compiler<'_>, source: &Source) -> Result<Option<Stage>, Error> {
    let (options, assumed) = (compiler.options, compiler.options.stage);
    match compiler.language(source)? {
        _ if !mentions(source, "shader_stage") && !mentions(source, "include") => Ok(None),
        Language::Hlsl => compiler.declared_stage(source, HLSL, &Hlsl::new(&front_options(options, assumed, &[]))),
        Language::Glsl => compiler.declared_stage(
            source,
            GLSL,
            &Glsl::new(front_stage(assumed.unwrap_or(Stage::Vertex)), client(options)?),
        ),
    }
}

/// Checks a module's entry point against a layout as a translation does, and gives any warnings.
pub fn check_layout(
    module: &Module,
    layout: &PipelineLayout,
    entry_point: Option<&str>,
) -> Result<Vec<Diagnostic>, Error> {
    layout.check(module, entry_point)
}

/// A module that was compiled with [`DebugInfo::Names`](crate::DebugInfo::Names), as it would be with `None`. No pass
/// looks at a name and none takes an id, so a build compiles once for both reflection and the stripped module.
pub fn without_names(module: &Module) -> Result<Module, Error> {
    let view = scoria_spirv::Module::new(module.words()).map_err(Error::message)?;
    let mut words = Vec::with_capacity(view.words().len());
    words.extend_from_slice(&view.words()[..scoria_spirv::HEADER_WORDS]);
    for instruction in view.instructions() {
        let Instruction { op, words: operands, offset } = instruction.map_err(Error::message)?;
        if !matches!(op, Op::Name | Op::MemberName | Op::Source | Op::SourceExtension | Op::ModuleProcessed) {
            words.extend_from_slice(&view.words()[offset..=offset + operands.len()]);
        }
    }
    Module::from_words(words)
}
