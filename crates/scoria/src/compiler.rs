//! The way in, and the steps that follow any front end: specializing, optimizing, writing and validating.

use std::fmt;

use scoria_opt::{Moment, Pass, Recipe, Step};

use crate::module::validate;
use crate::specialize::Specialization;
use crate::{DebugInfo, Diagnostic, Error, Includer, Module, Optimization, Options, Severity, Warnings};

/// A module, with the warnings that making it gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The module.
    pub module: Module,
    /// The warnings.
    pub warnings: Vec<Diagnostic>,
    /// How many rewrites the optimizer made: see [`Options::rewrite_limit`].
    pub rewrites: u64,
}

/// Preprocessed text, with the warnings that making it gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preprocessed {
    /// The text. Its `#line` directives keep each token's file and line.
    pub text: String,
    /// The warnings.
    pub warnings: Vec<Diagnostic>,
}

/// The start or the end of one of the optimizer's passes. The names and the text may change in any release.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PassEvent<'a> {
    /// The pass's name.
    pub pass: &'a str,
    /// Whether it has run.
    pub is_done: bool,
    /// The module, in the optimizer's own notation.
    pub module: &'a dyn fmt::Display,
}

/// Options, with what a compile may call on. It costs nothing to make, and keeps nothing between calls.
pub struct Compiler<'a> {
    pub(crate) options: &'a Options,
    #[cfg_attr(not(any(feature = "glsl", feature = "hlsl")), allow(dead_code))]
    pub(crate) includer: Option<&'a mut dyn Includer>,
    observer: Option<&'a mut dyn FnMut(PassEvent<'_>)>,
}

impl<'a> Compiler<'a> {
    /// A compiler for which every `#include` is an error.
    pub fn new(options: &'a Options) -> Self {
        Self { options, includer: None, observer: None }
    }

    /// Finds included files through `includer`.
    #[must_use]
    pub fn includer(self, includer: &'a mut dyn Includer) -> Self {
        Self { includer: Some(includer), ..self }
    }

    /// Calls `observer` before and after each of the optimizer's passes.
    #[must_use]
    pub fn observer(self, observer: &'a mut dyn FnMut(PassEvent<'_>)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Always an error, since neither of the cargo features `glsl` and `hlsl` is on.
    #[cfg(not(any(feature = "glsl", feature = "hlsl")))]
    pub fn compile(&mut self, _source: &crate::Source) -> Result<Compiled, Error> {
        Err(Error::message("this needs the cargo feature `glsl` or `hlsl` of the crate `scoria`"))
    }

    /// Specializes, optimizes, strips and validates a module, as far as the options ask.
    ///
    /// The module keeps its version, bindings and locations: options about source have no effect.
    pub fn optimize(&mut self, module: &Module) -> Result<Compiled, Error> {
        if self.options.validate {
            module.validate(self.options.target)?;
        }
        if self.steps().is_empty() && !self.is_specializing() {
            return Ok(Compiled { module: module.clone(), warnings: Vec::new(), rewrites: 0 });
        }
        self.emit(scoria_spirv_reader::read(module.words()).map_err(Error::message)?, Vec::new(), |_| {})
    }

    /// Applies [`Options::warnings`]. Returns the warnings that are left, unless there is an error.
    pub(crate) fn judge(&self, mut diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Error> {
        match self.options.warnings {
            Warnings::Report => {}
            Warnings::Ignore => diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error),
            Warnings::Deny => diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error),
        }
        let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_errors { Err(Error { diagnostics }) } else { Ok(diagnostics) }
    }

    /// `complete` runs between the optimizer and the writer.
    pub(crate) fn emit(
        &mut self,
        mut module: scoria_ir::Module,
        mut warnings: Vec<Diagnostic>,
        complete: fn(&mut scoria_ir::Module),
    ) -> Result<Compiled, Error> {
        if self.is_specializing() {
            self.specialize(&mut module, &mut warnings)?;
        }
        let warnings = self.judge(warnings)?;
        let rewrites = self.run(&mut module, &self.steps(), self.options.rewrite_limit)?;
        complete(&mut module);
        let words = write(&module)?;
        if self.options.validate
            && let Err(error) = validate(&words, self.options.target)
        {
            // A second look finds the same faults with their lines.
            return Err(validate_copy(&module, self.options).err().unwrap_or(error));
        }
        Ok(Compiled { module: Module::from_words(words)?, warnings, rewrites })
    }

    pub(crate) fn is_specializing(&self) -> bool {
        self.options.freeze_constants || !self.options.constants.is_empty()
    }

    /// Validates before and after, so that a fault is put down to the values only if they cause it, and before the
    /// optimizer can remove it.
    fn specialize(&mut self, module: &mut scoria_ir::Module, warnings: &mut Vec<Diagnostic>) -> Result<(), Error> {
        let options = self.options;
        let check = |module: &scoria_ir::Module| if options.validate { validate_copy(module, options) } else { Ok(()) };
        check(module)?;
        let specialization = Specialization::apply(module, &options.constants, warnings)?;
        let freeze = options.freeze_constants.then_some(Pass::FreezeSpecConstants);
        if freeze.is_some() || options.constants.iter().any(|setting| setting.is_final) {
            let steps: Vec<Step> = freeze.into_iter().chain([Pass::FoldSpecConstants]).map(Step::Pass).collect();
            self.run(module, &steps, None).map_err(|error| specialization.blame(error))?;
        }
        check(module).map_err(|error| specialization.blame(error))
    }

    fn steps(&self) -> Vec<Step> {
        let strip = (self.options.debug_info == DebugInfo::None).then_some(Step::Pass(Pass::StripDebug));
        let recipe = match self.options.optimization {
            Optimization::None => None,
            Optimization::Speed => Some(Step::Recipe(Recipe::Speed)),
            Optimization::Size => Some(Step::Recipe(Recipe::Size)),
        };
        strip.into_iter().chain(recipe).collect()
    }

    fn run(
        &mut self,
        module: &mut scoria_ir::Module,
        steps: &[Step],
        rewrite_limit: Option<u64>,
    ) -> Result<u64, Error> {
        let options = self.options;
        let keep = scoria_opt::Options {
            preserve_bindings: options.preserve_bindings,
            preserve_interface: options.preserve_interface,
            rewrite_limit,
            ..scoria_opt::Options::default()
        };
        let mut outcome = Ok(());
        let rewrites = scoria_opt::run(module, steps, &keep, &mut |moment, pass, module| {
            let is_done = moment == Moment::After;
            if let Some(observer) = &mut self.observer {
                observer(PassEvent { pass: pass.name(), is_done, module });
            }
            if is_done && options.validate_each_pass && outcome.is_ok() {
                let verified = scoria_ir::verify(module).map_err(Error::message);
                outcome = verified.and_then(|()| validate_copy(module, options)).map_err(|mut error| {
                    error.diagnostics[0].notes.push(format!("found after the pass {}", pass.name()));
                    error
                });
            }
        });
        outcome.map(|()| rewrites)
    }
}

fn write(module: &scoria_ir::Module) -> Result<Vec<u32>, Error> {
    scoria_spirv_writer::write(module).map_err(Error::message)
}

/// Validates what the module would be written as.
fn validate_copy(module: &scoria_ir::Module, options: &Options) -> Result<(), Error> {
    let mut copy = module.clone();
    scoria_opt::legalize(&mut copy);
    // The lines let the validator say where in the source a fault is.
    copy.emit_lines = true;
    validate(&write(&copy)?, options.target)
}
