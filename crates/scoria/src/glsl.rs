//! From GLSL source to a finished IR module, or to preprocessed text.

use scoria_glsl::{Glsl, KEYWORDS};
use scoria_source::Preprocessor;

use crate::front::{FrontEnd, finish, whole_file_error};
use crate::{Compiled, Compiler, DebugInfo, Diagnostic, Error, Language, Optimization, Source, Stage};

pub(crate) const GLSL: FrontEnd = FrontEnd { language: Language::Glsl, keywords: &KEYWORDS };

impl Compiler<'_> {
    pub(crate) fn compile_glsl(&mut self, source: &Source) -> Result<Compiled, Error> {
        let (options, stage) = (self.options, self.glsl_stage(source)?.ok_or_else(|| unknown_stage(source))?);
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
        let (module, diagnostics) =
            self.read(source, GLSL, |input, session| scoria_glsl::compile(input, &front, session));
        let warnings = self.judge(diagnostics)?;
        let mut module = module.ok_or_else(|| Error::message("the front end failed and gave no reason"))?;
        finish(&mut module, Some(stage), Language::Glsl, options);
        scoria_finish::declare_requirements(&mut module);
        self.emit(module, warnings, |_| {})
    }

    pub(crate) fn preprocess_glsl(&mut self, source: &Source) -> Result<(String, Vec<Diagnostic>), Error> {
        let dialect = Glsl::new(front_stage(self.glsl_stage(source)?.unwrap_or(Stage::Vertex)));
        Ok(self.read(source, GLSL, |input, session| {
            scoria_source::preprocess_to_text(Preprocessor::new(input, &dialect, session), session)
        }))
    }

    pub(crate) fn glsl_stage(&mut self, source: &Source) -> Result<Option<Stage>, Error> {
        let implied = Stage::from_file_name(source.name()).unwrap_or(Stage::Vertex);
        self.stage(source, GLSL, &Glsl::new(front_stage(implied)))
    }
}

fn unknown_stage(source: &Source) -> Error {
    let mut error = whole_file_error(source, "the shader's stage is not known");
    error
        .help
        .push("give the stage as an option, by an extension such as `.frag`, or with `#pragma shader_stage(…)`".into());
    error.into()
}

pub(crate) fn front_stage(stage: Stage) -> scoria_glsl::Stage {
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
