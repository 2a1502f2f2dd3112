//! What compiling any source language shares: reading it, finding its stage, and the steps after its front end.

use std::sync::Arc;

use scoria_finish::{BindingOptions, Shift};
use scoria_lower::Debugger;
use scoria_source::{
    Dialect, Directive, IncludeKind, Input, Keywords, Preprocessor, Session, SourceFile, SourceMap, Span, TokenKind,
};

use crate::{
    Compiled, Compiler, DebugInfo, Diagnostic, Error, HlslConventions, Include, Includer, Label, Language, Location,
    Options, Preprocessed, ResourceKind, Severity, Source, Stage,
};

#[derive(Clone, Copy)]
pub(crate) struct FrontEnd {
    pub(crate) language: Language,
    pub(crate) keywords: &'static Keywords,
}

impl Compiler<'_> {
    /// Compiles GLSL or HLSL to SPIR-V: see [`Options::language`].
    pub fn compile(&mut self, source: &Source) -> Result<Compiled, Error> {
        match self.language(source)? {
            #[cfg(feature = "glsl")]
            Language::Glsl => self.compile_glsl(source, &[]),
            #[cfg(feature = "hlsl")]
            Language::Hlsl => self.compile_hlsl(source),
            #[allow(unreachable_patterns)]
            language => Err(left_out(language)),
        }
    }

    /// Runs only the preprocessor.
    pub fn preprocess(&mut self, source: &Source) -> Result<Preprocessed, Error> {
        let (text, diagnostics) = match self.language(source)? {
            #[cfg(feature = "glsl")]
            Language::Glsl => self.preprocess_glsl(source)?,
            #[cfg(feature = "hlsl")]
            Language::Hlsl => self.preprocess_hlsl(source)?,
            #[allow(unreachable_patterns)]
            language => return Err(left_out(language)),
        };
        Ok(Preprocessed { text, warnings: self.judge(diagnostics)? })
    }

    pub(crate) fn language(&self, source: &Source) -> Result<Language, Error> {
        source.require_text()?;
        Ok(self.options.language.unwrap_or_else(|| Language::from_file_name(source.name())))
    }

    /// Runs `consume` on the source, with the options' macros and the includer.
    pub(crate) fn read<T>(
        &mut self,
        source: &Source,
        front: FrontEnd,
        consume: impl FnOnce(Input<'_>, &mut Session) -> T,
    ) -> (T, Vec<Diagnostic>) {
        self.read_with(source, &[], front, consume)
    }

    /// Likewise, where `consume` goes on to read `others`.
    pub(crate) fn read_with<T>(
        &mut self,
        source: &Source,
        others: &[Source],
        front: FrontEnd,
        consume: impl FnOnce(Input<'_>, &mut Session) -> T,
    ) -> (T, Vec<Diagnostic>) {
        let options = self.options;
        // Whoever gives an includer wants `#include` to work, with or without its extension.
        let enables_include = front.language == Language::Glsl
            && self.includer.is_some()
            && others.iter().chain([source]).any(|it| mentions(it, "include"));
        let extension = if enables_include { "#extension GL_GOOGLE_include_directive : enable\n" } else { "" };
        let input = Input {
            file: source.0.clone(),
            macros: &options.macros,
            preamble: &[extension, &options.preamble].concat(),
            version: options.glsl_version.filter(|_| front.language == Language::Glsl),
            includer: &mut IncludeAdapter(self.includer.as_deref_mut(), front.language),
        };
        let mut session = Session::new(front.keywords);
        let result = consume(input, &mut session);
        (result, session.diagnostics.iter().map(|found| diagnostic(found, source, &session.sources)).collect())
    }

    pub(crate) fn stage(
        &mut self,
        source: &Source,
        front: FrontEnd,
        dialect: &dyn Dialect,
    ) -> Result<Option<Stage>, Error> {
        let implied = Stage::from_file_name(source.name());
        if self.options.stage.is_some() || implied.is_some() && !mentions(source, "shader_stage") {
            return Ok(self.options.stage.or(implied));
        }
        Ok(self.declared_stage(source, front, dialect)?.or(implied))
    }

    /// The stage that `#pragma shader_stage(…)` names.
    pub(crate) fn declared_stage(
        &mut self,
        source: &Source,
        front: FrontEnd,
        dialect: &dyn Dialect,
    ) -> Result<Option<Stage>, Error> {
        let (declared, diagnostics) = self.read(source, front, |input, session| {
            find_stage_pragma(Preprocessor::new(input, dialect, session), session)
        });
        self.judge(diagnostics)?;
        Ok(declared)
    }
}

impl DebugInfo {
    pub(crate) fn has_lines(self) -> bool {
        !matches!(self, Self::None | Self::Names)
    }

    pub(crate) fn debugger(self) -> Option<Debugger> {
        match self {
            Self::Debugger => Some(Debugger::WithoutSource),
            Self::DebuggerWithSource => Some(Debugger::WithSource),
            _ => None,
        }
    }
}

/// Leaves no resource in a local, a struct or a result.
pub(crate) fn resolve_resources(module: &mut scoria_ir::Module) -> Result<(), Error> {
    scoria_opt::resolve_resources(module).map_err(|unresolved| resource_error(module, &unresolved))
}

fn resource_error(module: &scoria_ir::Module, unresolved: &scoria_opt::Unresolved) -> Error {
    let place = unresolved.location.map(|location| module[location]);
    let location = place.and_then(|at| Some(Location::new(&module[at.file?], at.line, at.column)));
    Diagnostic { location, ..Diagnostic::new(Severity::Error, unresolved.message) }.into()
}

fn left_out(language: Language) -> Error {
    let feature = if language == Language::Hlsl { "hlsl" } else { "glsl" };
    Error::message(format!("this needs the cargo feature `{feature}` of the crate `scoria`"))
}

pub(crate) fn mentions(source: &Source, word: &str) -> bool {
    memchr::memmem::find(source.text().as_bytes(), word.as_bytes()).is_some()
}

fn find_stage_pragma(mut preprocessor: Preprocessor<'_>, session: &mut Session) -> Option<Stage> {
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

/// Applies the options that change a module's bindings, locations and code.
pub(crate) fn finish(
    module: &mut scoria_ir::Module,
    stage: Option<Stage>,
    language: Language,
    options: &Options,
) -> Result<(), Error> {
    if options.combine_samplers {
        scoria_opt::combine_samplers(module).map_err(|unresolved| resource_error(module, &unresolved))?;
    }
    if options.auto_locations && options.target.is_opengl() {
        scoria_finish::assign_uniform_locations(module);
    }
    let conventions = (language == Language::Hlsl).then_some(options.hlsl.conventions);
    if conventions != Some(HlslConventions::Dxc) {
        let shifts = options.binding_shifts.iter().filter(|shift| shift.stage.is_none() || shift.stage == stage);
        let bindings = BindingOptions {
            shifts: shifts.map(|shift| Shift { kind: finish_kind(shift.kind), set: shift.set, by: shift.by }).collect(),
            default_set: options.default_set,
            arrays_take_many: options.target.is_opengl(),
            defaults_to_zero: (conventions.is_some() || options.target.is_opengl()) && !options.auto_bindings,
            by_register: conventions.map_or(options.shift_by_register, |it| it == HlslConventions::GlslangByRegister),
            combined_as_texture: conventions.is_some() && !options.combine_samplers,
        };
        scoria_finish::assign_bindings(module, &bindings);
    }
    if options.auto_locations {
        scoria_finish::assign_locations(module);
    }
    if options.invert_y {
        scoria_finish::invert_y(module);
    }
    if options.nan_clamp {
        scoria_finish::prefer_numbers_to_nans(module);
    }
    Ok(())
}

struct IncludeAdapter<'a, 'b>(Option<&'a mut (dyn Includer + 'b)>, Language);

impl scoria_source::Includer for IncludeAdapter<'_, '_> {
    fn include(&mut self, name: &str, kind: IncludeKind, from: &SourceFile) -> Result<Arc<SourceFile>, String> {
        let includer = self.0.as_mut().ok_or("the compiler was given no `Includer`")?;
        Ok(includer
            .include(Include {
                name,
                angled: kind == IncludeKind::Angled,
                from: from.name(),
                windows_style: self.1 == Language::Hlsl,
            })?
            .0)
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
        ResourceKind::UnorderedAccess => Finish::UnorderedAccess,
    }
}
