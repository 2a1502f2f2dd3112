//! From GLSL source to a finished IR module, or to preprocessed text.

use std::sync::Arc;

use scoria_finish::{BindingOptions, Shift};
use scoria_glsl::{Glsl, KEYWORDS};
use scoria_source::{Directive, IncludeKind, Input, Preprocessor, Session, SourceFile, SourceMap, Span, TokenKind};

use crate::{
    Compiled, Compiler, DebugInfo, Diagnostic, Error, Include, Includer, Label, Location, Optimization, Options,
    Preprocessed, ResourceKind, Severity, Source, Stage,
};

impl Compiler<'_> {
    /// Compiles GLSL to SPIR-V.
    pub fn compile(&mut self, source: &Source) -> Result<Compiled, Error> {
        refuse_binary(source)?;
        let (options, stage) = (self.options, self.stage(source)?.ok_or_else(|| unknown_stage(source))?);
        let front = scoria_glsl::Options {
            spirv: options.target.spirv.to_word(),
            entry_name: &options.entry_point,
            source_entry: options.source_entry_point.as_deref().unwrap_or("main"),
            line_info: options.debug_info == DebugInfo::Lines,
            auto_bindings: options.auto_bindings,
            auto_locations: options.auto_locations,
            optimizing: options.optimization != Optimization::None,
            ..scoria_glsl::Options::new(front_stage(stage))
        };
        let (module, diagnostics) = self.read(source, |input, session| scoria_glsl::compile(input, &front, session));
        let warnings = self.judge(diagnostics)?;
        let mut module = module.ok_or_else(|| Error::message("the front end failed and gave no reason"))?;
        finish(&mut module, stage, options);
        self.emit(module, warnings)
    }

    /// Runs only the preprocessor.
    pub fn preprocess(&mut self, source: &Source) -> Result<Preprocessed, Error> {
        refuse_binary(source)?;
        let stage = self.stage(source)?.unwrap_or(Stage::Vertex);
        let dialect = Glsl::new(front_stage(stage));
        let (text, diagnostics) = self.read(source, |input, session| {
            scoria_source::preprocess_to_text(Preprocessor::new(input, &dialect, session), session)
        });
        Ok(Preprocessed { text, warnings: self.judge(diagnostics)? })
    }

    /// Runs `consume` on the source, with the options' macros and the includer.
    fn read<T>(&mut self, source: &Source, consume: impl FnOnce(Input<'_>, &mut Session) -> T) -> (T, Vec<Diagnostic>) {
        let options = self.options;
        // Whoever gives an includer wants `#include` to work, with or without its extension.
        let enables_include = self.includer.is_some() && mentions(source, "include");
        let extension = if enables_include { "#extension GL_GOOGLE_include_directive : enable\n" } else { "" };
        let input = Input {
            file: source.0.clone(),
            macros: &options.macros,
            preamble: &[extension, &options.preamble].concat(),
            version: options.glsl_version,
            includer: &mut IncludeAdapter(self.includer.as_deref_mut()),
        };
        let mut session = Session::new(&KEYWORDS);
        let result = consume(input, &mut session);
        (result, session.diagnostics.iter().map(|found| diagnostic(found, source, &session.sources)).collect())
    }

    fn stage(&mut self, source: &Source) -> Result<Option<Stage>, Error> {
        let implied = Stage::from_file_name(source.name());
        if self.options.stage.is_some() || implied.is_some() && !mentions(source, "shader_stage") {
            return Ok(self.options.stage.or(implied));
        }
        let dialect = Glsl::new(front_stage(implied.unwrap_or(Stage::Vertex)));
        let (declared, diagnostics) =
            self.read(source, |input, session| declared_stage(Preprocessor::new(input, &dialect, session), session));
        self.judge(diagnostics)?;
        Ok(declared.or(implied))
    }
}

fn mentions(source: &Source, word: &str) -> bool {
    memchr::memmem::find(source.text().as_bytes(), word.as_bytes()).is_some()
}

/// The stage that `#pragma shader_stage(…)` names.
fn declared_stage(mut preprocessor: Preprocessor<'_>, session: &mut Session) -> Option<Stage> {
    let mut declared = None;
    loop {
        let token = preprocessor.next(session);
        let words: Vec<&str> = match token.kind {
            TokenKind::End => return declared,
            TokenKind::Directive => match preprocessor.directive(token) {
                Directive::Pragma(tokens) => tokens.iter().map(|token| token.text(&session.names)).collect(),
                _ => continue,
            },
            _ => continue,
        };
        let ["shader_stage", "(", name, ")"] = words[..] else { continue };
        match name.parse() {
            Ok(stage) if *declared.get_or_insert(stage) == stage => {}
            Ok(_) => session.diagnostics.error(token.span, "an earlier `#pragma shader_stage` names another stage"),
            Err(Error { mut diagnostics }) => session.diagnostics.error(token.span, diagnostics.remove(0).message),
        }
    }
}

fn whole_file_error(source: &Source, message: &str) -> Diagnostic {
    Diagnostic { location: Some(Location::new(source.name(), 0, 0)), ..Diagnostic::new(Severity::Error, message) }
}

fn unknown_stage(source: &Source) -> Error {
    let mut error = whole_file_error(source, "the shader's stage is not known");
    error
        .help
        .push("give the stage as an option, by an extension such as `.frag`, or with `#pragma shader_stage(…)`".into());
    error.into()
}

/// Nearly every binary format has a zero byte in its header, and no text has one.
fn refuse_binary(source: &Source) -> Result<(), Error> {
    if source.text().bytes().take(256).any(|byte| byte == 0) {
        return Err(whole_file_error(source, "this is binary data, not source text").into());
    }
    Ok(())
}

fn finish(module: &mut scoria_ir::Module, stage: Stage, options: &Options) {
    let shifts = options.binding_shifts.iter().filter(|shift| shift.stage.is_none_or(|only| only == stage));
    let shifts = shifts.map(|shift| Shift { kind: finish_kind(shift.kind), set: shift.set, by: shift.by }).collect();
    scoria_finish::assign_bindings(module, &BindingOptions { shifts, default_set: options.default_set });
    if options.auto_locations {
        scoria_finish::assign_locations(module);
    }
    if options.invert_y {
        scoria_finish::invert_y(module);
    }
    if options.nan_clamp {
        scoria_finish::prefer_numbers_to_nans(module);
    }
    scoria_finish::declare_requirements(module);
}

struct IncludeAdapter<'a, 'b>(Option<&'a mut (dyn Includer + 'b)>);

impl scoria_source::Includer for IncludeAdapter<'_, '_> {
    fn include(&mut self, name: &str, kind: IncludeKind, from: &SourceFile) -> Result<Arc<SourceFile>, String> {
        let includer = self.0.as_mut().ok_or("the compiler was given no `Includer`")?;
        Ok(includer.include(Include { name, angled: kind == IncludeKind::Angled, from: from.name() })?.0)
    }
}

fn diagnostic(found: &scoria_source::Diagnostic, main: &Source, sources: &SourceMap) -> Diagnostic {
    let severity = match found.severity {
        scoria_source::Severity::Error => Severity::Error,
        scoria_source::Severity::Warning => Severity::Warning,
    };
    let label = |label: &scoria_source::Label| {
        Some(Label { location: location(label.span, sources)?, message: label.message.clone() })
    };
    Diagnostic {
        location: location(found.span, sources).or_else(|| Some(Location::new(main.name(), 0, 0))),
        labels: found.labels.iter().filter_map(label).collect(),
        notes: found.notes.clone(),
        help: found.help.clone(),
        ..Diagnostic::new(severity, &found.message)
    }
}

fn location(span: Span, sources: &SourceMap) -> Option<Location> {
    let (numbered, (file, bytes)) = (sources.location(span)?, sources.resolve(span)?);
    let physical = Location::in_source(&Source(file.clone()), bytes);
    Some(Location { file: sources.name(numbered.file).into(), line: numbered.line, ..physical })
}

fn front_stage(stage: Stage) -> scoria_glsl::Stage {
    use scoria_glsl::Stage as Front;
    match stage {
        Stage::Vertex => Front::Vertex,
        Stage::TessellationControl => Front::TessellationControl,
        Stage::TessellationEvaluation => Front::TessellationEvaluation,
        Stage::Geometry => Front::Geometry,
        Stage::Fragment => Front::Fragment,
        Stage::Compute => Front::Compute,
        Stage::Task => Front::Task,
        Stage::Mesh => Front::Mesh,
        Stage::RayGeneration => Front::RayGeneration,
        Stage::Intersection => Front::Intersection,
        Stage::AnyHit => Front::AnyHit,
        Stage::ClosestHit => Front::ClosestHit,
        Stage::Miss => Front::Miss,
        Stage::Callable => Front::Callable,
    }
}

fn finish_kind(kind: ResourceKind) -> scoria_finish::ResourceKind {
    use scoria_finish::ResourceKind as Finish;
    match kind {
        ResourceKind::Sampler => Finish::Sampler,
        ResourceKind::Texture => Finish::Texture,
        ResourceKind::CombinedSampler => Finish::CombinedSampler,
        ResourceKind::Image => Finish::Image,
        ResourceKind::UniformBuffer => Finish::UniformBuffer,
        ResourceKind::StorageBuffer => Finish::StorageBuffer,
        ResourceKind::AccelerationStructure => Finish::AccelerationStructure,
    }
}
