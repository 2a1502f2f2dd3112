//! From GLSL source to a finished IR module, or to preprocessed text.

use scoria_glsl::{Client, Gathering, Glsl, KEYWORDS};
use scoria_source::Preprocessor;

use crate::front::{FrontEnd, finish, resolve_resources};
use crate::{Compiled, Compiler, Diagnostic, Error, Language, Optimization, Options, Source, Stage};

pub(crate) const GLSL: FrontEnd = FrontEnd { language: Language::Glsl, keywords: &KEYWORDS };

impl Compiler<'_> {
    /// Compiles several GLSL files as one stage, which the first gives. Each has its own macros and names, and they share
    /// the functions, global variables and blocks that they declare alike.
    pub fn link(&mut self, sources: &[Source]) -> Result<Compiled, Error> {
        let (first, others) = sources.split_first().ok_or_else(|| Error::message("there is no source to link"))?;
        for source in sources.iter().filter(|_| !others.is_empty()) {
            if self.language(source)? != Language::Glsl {
                return Err(source.error("only GLSL can be linked").into());
            }
        }
        if others.is_empty() { self.compile(first) } else { self.compile_glsl(first, others) }
    }

    pub(crate) fn compile_glsl(&mut self, source: &Source, others: &[Source]) -> Result<Compiled, Error> {
        let (options, stage) = (self.options, self.glsl_stage(source)?.ok_or_else(|| unknown_stage(source))?);
        let mut front = scoria_glsl::Options {
            client: client(options)?,
            limits: &options.limits,
            debugger: options.debug_info.debugger(),
            spirv: options.target.spirv.to_word(),
            entry_name: &options.entry_point,
            source_entry: options.source_entry_point.as_deref().unwrap_or("main"),
            line_info: options.debug_info.has_lines(),
            auto_bindings: options.auto_bindings,
            auto_locations: options.auto_locations,
            hlsl_offsets: options.hlsl_offsets,
            optimizing: options.optimization != Optimization::None,
            ..scoria_glsl::Options::new(front_stage(stage))
        };
        if let Some(rules) = &options.relaxed_rules {
            front.default_block =
                Gathering { name: &rules.uniform_block, set: rules.uniform_set, binding: rules.uniform_binding };
            front.counter_blocks = Gathering { name: &rules.counter_block, set: rules.counter_set, binding: None };
        }
        let files: Vec<_> = others.iter().map(|other| other.0.clone()).collect();
        let (module, diagnostics) =
            self.read_with(source, others, GLSL, |input, session| scoria_glsl::link(input, &files, &front, session));
        let warnings = self.judge(diagnostics)?;
        let mut module = module.ok_or_else(|| Error::message("the front end failed and gave no reason"))?;
        if front.client != Client::Vulkan {
            resolve_resources(&mut module)?;
        }
        finish(&mut module, Some(stage), Language::Glsl, options)?;
        scoria_finish::declare_requirements(&mut module);
        self.emit(module, warnings, |_| {})
    }

    pub(crate) fn preprocess_glsl(&mut self, source: &Source) -> Result<(String, Vec<Diagnostic>), Error> {
        let dialect = Glsl::new(front_stage(self.glsl_stage(source)?.unwrap_or(Stage::Vertex)), client(self.options)?);
        Ok(self.read(source, GLSL, |input, session| {
            scoria_source::preprocess_to_text(Preprocessor::new(input, &dialect, session), session)
        }))
    }

    pub(crate) fn glsl_stage(&mut self, source: &Source) -> Result<Option<Stage>, Error> {
        let implied = Stage::from_file_name(source.name()).unwrap_or(Stage::Vertex);
        self.stage(source, GLSL, &Glsl::new(front_stage(implied), client(self.options)?))
    }
}

pub(crate) fn client(options: &Options) -> Result<Client, Error> {
    match (options.target.is_opengl(), &options.relaxed_rules) {
        (true, Some(_)) => Err(Error::message("the relaxed rules are Vulkan's, and the target is OpenGL")),
        (true, None) => Ok(Client::OpenGl),
        (false, Some(_)) => Ok(Client::Relaxed),
        (false, None) => Ok(Client::Vulkan),
    }
}

fn unknown_stage(source: &Source) -> Error {
    let mut error = source.error("the shader's stage is not known");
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
