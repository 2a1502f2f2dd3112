//! Shaders: loading them, and getting one ready to be a stage of a pipeline.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use scoria::{Compiler, ConstantValue, Module, Options, Source, Target};
use scoria_fs::Files;
use scoria_interface::{EntryPoint, Facts, Reflection};

use crate::{Result, Slot};

/// One entry point of a SPIR-V module, with values for its specialization constants. It belongs to no device.
///
/// Sources are compiled by [`scoria`], which takes the language and the stage from the name, as in `sky.frag`.
#[derive(Clone)]
pub struct Shader {
    code: Arc<Code>,
    entry_point: Option<String>,
    constants: Vec<(Slot, ConstantValue)>,
}

struct Code {
    name: String,
    module: Module,
    reflection: Reflection,
}

impl Code {
    fn new(name: &str, module: Module) -> Result<Arc<Self>> {
        let reflection =
            scoria_interface::reflect(module.words()).map_err(|error| error!(Shader, "{name}: {error}"))?;
        Ok(Arc::new(Self { name: name.to_owned(), module, reflection }))
    }
}

impl Shader {
    /// Reads a SPIR-V module from a file, or compiles a source with the files that it includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let bytes = std::fs::read(path).map_err(|error| error!(Shader, "cannot read '{name}': {error}"))?;
        let magic = scoria_spirv::MAGIC;
        if bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes()) {
            let module = Module::from_bytes(&bytes).map_err(|error| crate::Error::from(error).about(&name))?;
            return Self::from_module(&name, module);
        }
        let mut files = Files::new(None::<&Path>);
        let source = files.add(path, &bytes);
        Self::from_module(&name, Compiler::new(&Self::options()).includer(&mut files).compile(&source)?.module)
    }

    /// Compiles a source that includes nothing.
    pub fn compile(name: &str, text: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_module(name, Compiler::new(&Self::options()).compile(&Source::new(name, text))?.module)
    }

    /// Takes a module, such as one that a [`Compiler`] made with options of your own. `name` is for messages.
    pub fn from_module(name: &str, module: Module) -> Result<Self> {
        Ok(Self { code: Code::new(name, module)?, entry_point: None, constants: Vec::new() })
    }

    /// The options with which [`Self::load`] and [`Self::compile`] compile: the defaults, for Vulkan 1.3.
    pub fn options() -> Options {
        let mut options = Options::default();
        options.target = Target::VULKAN_1_3;
        options
    }

    /// Chooses the entry point, which a module with several needs.
    #[must_use]
    pub fn entry_point(mut self, name: &str) -> Self {
        self.entry_point = Some(name.to_owned());
        self
    }

    /// Gives a specialization constant a value. Making the pipeline checks that it exists, and that the value fits.
    #[must_use]
    pub fn specialize(mut self, constant: impl Into<Slot>, value: impl Into<ConstantValue>) -> Self {
        self.constants.push((constant.into(), value.into()));
        self
    }

    /// The module with every constant fixed, so that all the checks see what the driver will see.
    fn specialized(&self) -> Result<Arc<Code>> {
        let Code { name, module, reflection } = &*self.code;
        let mut options = Self::options();
        (options.freeze_constants, options.preserve_bindings, options.preserve_interface) = (true, true, true);
        for (slot, value) in &self.constants {
            let found = reflection.spec_constants.iter().find(|known| slot.matches(known.spec_id, &known.name));
            let found = found.ok_or_else(|| error!(Misuse, "{name} has no specialization constant {slot}"))?;
            options.specialize(found.spec_id, *value);
        }
        if reflection.spec_constants.is_empty() {
            return Ok(Arc::clone(&self.code));
        }
        let compiled = Compiler::new(&options).optimize(module);
        Code::new(name, compiled.map_err(|error| crate::Error::from(error).about(name))?.module)
    }

    pub(crate) fn stage(&self) -> Result<Stage> {
        let code = self.specialized()?;
        let entries = &code.reflection.entry_points;
        let is_chosen = |index: &usize| self.entry_point.as_ref().is_none_or(|name| *name == entries[*index].name);
        let [entry] = (0..entries.len()).filter(is_chosen).collect::<Vec<_>>()[..] else {
            let known: Vec<String> = entries.iter().map(|entry| format!("`{}`", entry.name)).collect();
            let (name, known) = (&code.name, known.join(", "));
            return Err(match &self.entry_point {
                Some(wanted) => error!(Misuse, "{name} has no single entry point `{wanted}`: it has {known}"),
                None => error!(Misuse, "{name} needs one of its entry points chosen: {known}"),
            });
        };
        let facts = Facts::read(code.module.words(), entry);
        Ok(Stage { code, entry, facts })
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("name", &self.code.name).finish_non_exhaustive()
    }
}

/// A specialized shader with one entry point.
pub(crate) struct Stage {
    code: Arc<Code>,
    entry: usize,
    pub(crate) facts: Facts,
}

impl Stage {
    pub(crate) fn name(&self) -> &str {
        &self.code.name
    }

    pub(crate) fn words(&self) -> &[u32] {
        self.code.module.words()
    }

    pub(crate) fn reflection(&self) -> &Reflection {
        &self.code.reflection
    }

    pub(crate) fn entry(&self) -> &EntryPoint {
        &self.code.reflection.entry_points[self.entry]
    }

    pub(crate) fn kind(&self) -> scoria_interface::Stage {
        self.entry().stage
    }

    pub(crate) fn for_checks(&self) -> scoria_interface::Shader<'_> {
        scoria_interface::Shader { name: self.name(), module: self.reflection(), entry: self.entry() }
    }
}
