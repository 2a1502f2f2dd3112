//! What every command takes: sources or modules, and the flags that say how to read them.

use std::path::PathBuf;

use scoria::{
    BindingShift, BufferLayout, Compiled, Compiler, ConstantValue, Error, Language, Module, Options, ResourceKind,
    Source, Stage, Target, Warnings,
};
use scoria_fs::Files;
use scoria_interface::{Reflection, Shader};

use super::report::{Report, plain_error};
use crate::failure::first_message;
use crate::io;

#[derive(Debug, clap::Args)]
pub(super) struct InputArgs {
    /// vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, opengl4.5, or spv1.0 to spv1.6.
    #[arg(long, value_name = "ENV", value_parser = parse::<Target>)]
    pub(super) target_env: Option<Target>,
    /// Fix a specialization constant, and fold what depends on it.
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, ConstantValue)>,
    /// The stage, such as frag or fragment, where the file's extension does not give it.
    #[arg(long, short = 'S', value_parser = parse::<Stage>, help_heading = "Source")]
    stage: Option<Stage>,
    /// The source's language, where its name does not end in .hlsl and it is not GLSL.
    #[arg(long, short = 'x', value_parser = ["glsl", "hlsl"], help_heading = "Source")]
    language: Option<String>,
    /// The entry point's name in the module, and in HLSL the function's too.
    #[arg(long, short, value_name = "NAME", default_value = "main", help_heading = "Source")]
    pub(super) entry: String,
    /// Define a macro. Without a value it is empty.
    #[arg(long, short = 'D', value_name = "NAME[=VALUE]", help_heading = "Source")]
    define: Vec<String>,
    /// Remove a macro, after all definitions.
    #[arg(long, short = 'U', value_name = "NAME", help_heading = "Source")]
    undefine: Vec<String>,
    /// Look for included files in this folder too.
    #[arg(long, short = 'I', value_name = "FOLDER", help_heading = "Source")]
    include: Vec<PathBuf>,
    /// Compile this text as if it followed #version.
    #[arg(long, short = 'P', value_name = "TEXT", help_heading = "Source")]
    preamble: Vec<String>,
    /// Give bindings to resources that have none.
    #[arg(long, help_heading = "Source")]
    auto_bindings: bool,
    /// Give locations to inputs and outputs that have none.
    #[arg(long, help_heading = "Source")]
    auto_locations: bool,
    /// Add N to the bindings of one kind: sampler, texture, combined-sampler, image, uniform-buffer, storage-buffer
    /// or acceleration-structure; in HLSL, of the registers b, s, t or u.
    #[arg(long, value_name = "KIND=N", value_parser = binding_shift, help_heading = "Source")]
    shift_bindings: Vec<BindingShift>,
    /// Compile OpenGL's GLSL for Vulkan: gather uniforms outside blocks, and atomic counters, into blocks.
    #[arg(long, help_heading = "Source")]
    relaxed_rules: bool,
    /// Make the compiler's warnings errors.
    #[arg(long, help_heading = "Source")]
    deny_warnings: bool,
    /// The language's version.
    #[arg(long, value_name = "YEAR", default_value_t = 2021, help_heading = "HLSL")]
    hlsl_version: u32,
    /// Make half 16 bits wide, and declare int16_t and its like.
    #[arg(long = "16bit-types", help_heading = "HLSL")]
    sixteen_bit_types: bool,
    /// Where the members of buffers lie: relaxed, opengl, direct3d or scalar.
    #[arg(long, value_name = "RULES", default_value = "relaxed", value_parser = buffer_layout, help_heading = "HLSL")]
    buffer_layout: BufferLayout,
    /// Store matrices row by row unless the source says otherwise.
    #[arg(long, help_heading = "HLSL")]
    row_major: bool,
}

fn parse<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(first_message)
}

fn specialization(text: &str) -> Result<(u32, ConstantValue), String> {
    let (id, value) = text.split_once('=').ok_or("expected ID=VALUE")?;
    Ok((id.parse().map_err(|_| format!("`{id}` is not the number of a constant_id"))?, parse(value)?))
}

fn buffer_layout(name: &str) -> Result<BufferLayout, String> {
    match name {
        "relaxed" => Ok(BufferLayout::Relaxed),
        "opengl" => Ok(BufferLayout::OpenGl),
        "direct3d" => Ok(BufferLayout::Direct3D),
        "scalar" => Ok(BufferLayout::Scalar),
        _ => Err("expected relaxed, opengl, direct3d or scalar".into()),
    }
}

fn binding_shift(text: &str) -> Result<BindingShift, String> {
    let (kind, by) = text.split_once('=').ok_or("expected KIND=N")?;
    let kind = match kind {
        "sampler" | "s" => ResourceKind::Sampler,
        "texture" | "t" => ResourceKind::Texture,
        "combined-sampler" => ResourceKind::CombinedSampler,
        "image" => ResourceKind::Image,
        "uniform-buffer" | "b" => ResourceKind::UniformBuffer,
        "storage-buffer" => ResourceKind::StorageBuffer,
        "acceleration-structure" => ResourceKind::AccelerationStructure,
        "u" => ResourceKind::UnorderedAccess,
        _ => return Err(format!("`{kind}` is not a kind of resource")),
    };
    Ok(BindingShift::new(kind, by.parse().map_err(|_| format!("`{by}` is not a number"))?))
}

/// The contents of an input file.
pub(super) enum Input {
    Source(Source),
    Module(Module),
}

impl Input {
    pub(super) fn read(path: &str, target: Option<Target>, files: &mut Files, report: &mut Report) -> Option<Self> {
        let bytes = report.take(None, io::read(path).map_err(plain_error))?;
        let magic = bytes.first_chunk().map(|&first| [u32::from_le_bytes(first), u32::from_be_bytes(first)]);
        let input = if io::has_extension(path, "spv") || magic.is_some_and(|words| words.contains(&scoria_spirv::MAGIC))
        {
            Module::from_bytes(&bytes).map(Self::Module)
        } else if io::has_extension(path, "spvasm") {
            assemble(&Source::new(path, bytes), target).map(Self::Module)
        } else if path == "-" {
            Ok(Self::Source(Source::new("<stdin>", bytes)))
        } else {
            Ok(Self::Source(files.add(path, &bytes)))
        };
        report.take(Some(path), input)
    }

    /// The target when none is given: for a module, the oldest Vulkan that takes its version.
    pub(super) fn default_target(&self, for_source: Target) -> Target {
        let Self::Module(module) = self else { return for_source };
        scoria_common::target_of(module)
    }

    pub(super) fn compile(&self, compiler: &mut Compiler<'_>) -> Result<Compiled, Error> {
        match self {
            Self::Source(source) => {
                crate::process::prepare_for(source);
                compiler.compile(source)
            }
            Self::Module(module) => compiler.optimize(module),
        }
    }
}

/// Where nothing gives the version, it is that of the oldest Vulkan whose rules the text fits best.
fn assemble(source: &Source, target: Option<Target>) -> Result<Module, Error> {
    let mut best = Module::assemble(source, target)?;
    if target.is_none() && !source.text().contains("; Version:") {
        let mut fewest_errors = usize::MAX;
        for target in [Target::VULKAN_1_0, Target::VULKAN_1_1, Target::VULKAN_1_2, Target::VULKAN_1_3] {
            let module = Module::assemble(source, Some(target))?;
            let errors = module.validate(target).map_or_else(|error| error.diagnostics().len(), |()| 0);
            if errors < fewest_errors {
                (best, fewest_errors) = (module, errors);
            }
        }
    }
    Ok(best)
}

/// An input that is valid, and its description.
pub(super) struct Reflected {
    pub(super) name: String,
    pub(super) module: Module,
    pub(super) reflection: Reflection,
}

impl Reflected {
    pub(super) fn shaders(all: &[Self]) -> Vec<Shader<'_>> {
        let mut shaders = Vec::new();
        for Self { name, reflection: module, .. } in all {
            shaders.extend(module.entry_points.iter().map(|entry| Shader { name, module, entry }));
        }
        shaders
    }
}

impl InputArgs {
    pub(super) fn files(&self) -> Files {
        Files::new(&self.include)
    }

    pub(super) fn options(&self, default_target: Target) -> Options {
        let mut options = Options::default();
        options.target = self.target_env.unwrap_or(default_target);
        options.stage = self.stage;
        options.language =
            self.language.as_ref().map(|name| if name == "hlsl" { Language::Hlsl } else { Language::Glsl });
        (options.hlsl.version, options.hlsl.sixteen_bit_types) = (self.hlsl_version, self.sixteen_bit_types);
        (options.hlsl.layout, options.hlsl.row_major) = (self.buffer_layout, self.row_major);
        options.entry_point.clone_from(&self.entry);
        options.preamble = self.preamble.join("\n");
        (options.auto_bindings, options.auto_locations) = (self.auto_bindings, self.auto_locations);
        options.relaxed_rules = self.relaxed_rules.then(Default::default);
        options.binding_shifts.clone_from(&self.shift_bindings);
        options.warnings = if self.deny_warnings { Warnings::Deny } else { Warnings::Report };
        self.define.iter().for_each(|definition| crate::faces::define(&mut options, definition));
        self.undefine.iter().for_each(|name| options.undefine(name));
        self.spec.iter().for_each(|&(id, value)| options.specialize(id, value));
        options
    }

    pub(super) fn is_specializing(&self) -> bool {
        !self.spec.is_empty()
    }

    /// Compiles and reflects each file that it can. Nothing is kept, so sources get the newest target by default.
    pub(super) fn reflect(
        &self,
        paths: &[String],
        adjust: impl Fn(&mut Options),
        report: &mut Report,
    ) -> Vec<Reflected> {
        let mut reflect = |path: &String| {
            let mut files = self.files();
            let input = Input::read(path, self.target_env, &mut files, report)?;
            let mut options = self.options(input.default_target(Target::VULKAN_1_4));
            adjust(&mut options);
            let compiled = report.take(Some(path), input.compile(&mut Compiler::new(&options).includer(&mut files)))?;
            report.add(Some(path), &compiled.warnings);
            let reflection =
                scoria_interface::reflect(compiled.module.words()).map_err(|error| plain_error(error.to_string()));
            Some(Reflected {
                name: path.clone(),
                reflection: report.take(Some(path), reflection)?,
                module: compiled.module,
            })
        };
        paths.iter().filter_map(&mut reflect).collect()
    }
}
