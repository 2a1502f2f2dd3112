//! glslc's flags.

use scoria::{BindingShift, DebugInfo, Language, Optimization, Options, ResourceKind, Source, Stage, Target, Warnings};
use scoria_common::{shaderc, shift_by_register};

use crate::faces::Args;
use crate::faces::compilers::{define, list_limits, read_limits, with_spirv};
use crate::failure::first_message;
use crate::trace::Trace;

const HELP: &str = include_str!("help.txt");

/// Its first line has the form, and names the release, of the glslc whose behaviour this face has.
const VERSION: &str = concat!("shaderc v2026.3 (Scoria ", env!("CARGO_PKG_VERSION"), ")\n\nTarget: SPIR-V 1.0\n");

/// How far to go. Of several, the earliest stop wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    Dependencies,
    Preprocessed,
    Assembly,
    /// A module for each input.
    Objects,
    #[default]
    Linked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Format {
    #[default]
    Binary,
    Initializer,
    Numbers,
}

/// What a command line asks for.
#[derive(Debug, Default)]
pub(super) struct Request {
    pub(super) options: Options,
    /// Each with the `-fshader-stage` in force where it stood.
    pub(super) inputs: Vec<(String, Option<Stage>)>,
    pub(super) include_folders: Vec<String>,
    pub(super) stop: Stop,
    pub(super) output: Option<String>,
    pub(super) format: Option<Format>,
    pub(super) also_dependencies: bool,
    pub(super) dependency_file: Option<String>,
    pub(super) dependency_target: Option<String>,
    /// The text to print in place of compiling.
    pub(super) answer: Option<String>,
    pub(super) trace: Trace,
    /// The entry point of HLSL only.
    pub(super) hlsl_entry_point: Option<String>,
    spirv_version: Option<String>,
}

impl Request {
    pub(super) fn parse(mut args: Args) -> Result<Self, String> {
        let mut request = Self { options: shaderc::default_options(), ..Self::default() };
        while let Some(word) = args.next() {
            if word.starts_with('-') && word != "-" {
                request.flag(&word, &mut args)?;
            } else {
                request.inputs.push((word, request.options.stage));
            }
            if request.answer.is_some() {
                return Ok(request);
            }
        }
        request.check()?;

        let options = &mut request.options;
        if let Some(version) = &request.spirv_version {
            let target = version.strip_prefix("spv").and_then(|version| with_spirv(options.target, version));
            options.target = target.ok_or_else(|| invalid(version, &format!("--target-spv={version}")))?;
        }
        shaderc::settle(options);
        if request.stop == Stop::Dependencies {
            options.warnings = Warnings::Ignore;
        }
        options.validate_each_pass = request.trace.validate_after_all;
        Ok(request)
    }

    fn check(&self) -> Result<(), &'static str> {
        let is_several = self.inputs.len() > 1;
        let names_rule = self.dependency_file.is_some() || self.dependency_target.is_some();
        let only_dependencies = self.stop == Stop::Dependencies;
        let faults = [
            (self.inputs.is_empty(), "no input files"),
            (
                is_several && self.stop == Stop::Linked,
                "linking multiple files is not supported. Use -c to compile files individually.",
            ),
            (is_several && self.output.is_some(), "cannot specify -o when generating multiple output files"),
            (is_several && names_rule, "to specify a dependency file or target, only one input file is allowed"),
            (
                names_rule && !only_dependencies && !self.also_dependencies,
                "to generate dependencies you must specify either -M (-MM) or -MD",
            ),
            (
                only_dependencies && self.also_dependencies,
                "both -M (or -MM) and -MD are specified. Only one should be used at one time.",
            ),
            (
                self.format.is_some() && self.stop < Stop::Objects,
                "-mfmt applies only where the output is a binary module",
            ),
        ];
        faults.into_iter().find(|&(applies, _)| applies).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    fn flag(&mut self, word: &str, args: &mut Args) -> Result<(), String> {
        let options = &mut self.options;
        let (flag, value) = word.find('=').map_or((word, ""), |equals| word.split_at(equals + 1));
        let invalid_value = || invalid(value, word);
        match flag {
            "-c" => self.stop = self.stop.min(Stop::Objects),
            "-S" => self.stop = self.stop.min(Stop::Assembly),
            "-E" => self.stop = self.stop.min(Stop::Preprocessed),
            "-M" | "-MM" => self.stop = Stop::Dependencies,
            "-MD" => self.also_dependencies = true,
            "-mfmt=" => {
                self.format = Some(match value {
                    "bin" => Format::Binary,
                    "c" => Format::Initializer,
                    "num" => Format::Numbers,
                    _ => return Err(invalid_value()),
                });
            }
            "-fshader-stage=" => {
                options.stage = Some(value.parse().map_err(|_| format!("stage not recognized: '{value}'"))?)
            }
            "-std=" => options.set_glsl_version(value).map_err(|_| invalid_value())?,
            "--target-env=" if value == "vulkan" => options.target = Target::VULKAN_1_0,
            "--target-env=" if value.starts_with("vulkan") => {
                options.target = value.parse().map_err(|_| invalid_value())?
            }
            "--target-env=" if matches!(value, "opengl" | "opengl4.5") => options.target = Target::OPENGL_4_5,
            "--target-env=" => return Err(invalid_value()),
            "--target-spv=" => self.spirv_version = Some(value.to_owned()),
            "-fentry-point=" => self.hlsl_entry_point = Some(value.to_owned()),
            "-fhlsl-16bit-types" => options.hlsl.sixteen_bit_types = true,
            "-fhlsl-iomap" => shift_by_register(options, true),
            "-fhlsl-offsets" => options.hlsl_offsets = true,
            "-fhlsl_functionality1" | "-fhlsl-functionality1" => options.hlsl.record_semantics = true,
            "-fresource-set-binding" => self.bind_registers(word, args)?,

            "-O" => options.optimization = Optimization::Speed,
            "-Os" => options.optimization = Optimization::Size,
            "-O0" => options.optimization = Optimization::None,
            "-g" => options.debug_info = DebugInfo::Lines,
            "-fpreserve-bindings" => options.preserve_bindings = true,
            "-fauto-bind-uniforms" => options.auto_bindings = true,
            "-fauto-combined-image-sampler" => options.combine_samplers = true,
            "-fauto-map-locations" => options.auto_locations = true,
            "-fsampler-binding-base" => self.shift(ResourceKind::Sampler, word, args)?,
            "-ftexture-binding-base" => self.shift(ResourceKind::Texture, word, args)?,
            "-fimage-binding-base" => self.shift(ResourceKind::Image, word, args)?,
            "-fubo-binding-base" | "-fcbuffer-binding-base" => self.shift(ResourceKind::UniformBuffer, word, args)?,
            "-fssbo-binding-base" => self.shift(ResourceKind::StorageBuffer, word, args)?,
            "-fuav-binding-base" => self.shift(ResourceKind::UnorderedAccess, word, args)?,
            "-flimit=" => options.read_limits(&Source::new(word, value)).map_err(first_message)?,
            "-flimit-file" => read_limits(&args.value(word)?, options)?,
            "--show-limits" => self.answer = Some(list_limits(&shaderc::LIMITS)),
            "-finvert-y" => options.invert_y = true,
            "-fnan-clamp" => options.nan_clamp = true,

            "-w" => options.warnings = Warnings::Ignore,
            "-Werror" => shaderc::deny_warnings(options),
            "-h" | "--help" => self.answer = Some(HELP.into()),
            "--version" => self.answer = Some(VERSION.into()),
            _ => return self.flag_with_joined_value(word, args),
        }
        Ok(())
    }

    fn flag_with_joined_value(&mut self, word: &str, args: &mut Args) -> Result<(), String> {
        let flag = ["-D", "-U", "-I", "-o", "-x", "-MF", "-MT", "-O"].into_iter().find(|flag| word.starts_with(flag));
        let Some(flag) = flag else {
            if self.trace.apply(word) {
                return Ok(());
            }
            let fault = if word.len() > 2 { "unsupported option" } else { "unknown argument" };
            return Err(format!("{fault}: '{word}'"));
        };
        let value = args.short_value(flag, word)?;
        match flag {
            "-D" => define(&mut self.options, &value),
            "-U" => self.options.undefine(&value),
            "-I" => self.include_folders.push(value),
            "-o" => self.output = Some(value),
            "-MF" => self.dependency_file = Some(value),
            "-MT" => self.dependency_target = Some(value),
            "-x" if value == "glsl" => self.options.language = Some(Language::Glsl),
            "-x" if value == "hlsl" => self.options.language = Some(Language::Hlsl),
            "-x" => return Err(format!("language not supported: '{value}'")),
            _ => return Err(invalid(&value, word)),
        }
        Ok(())
    }

    /// Reads an optional stage, and then a register, a set and a binding for as long as they come.
    fn bind_registers(&mut self, flag: &str, args: &mut Args) -> Result<(), String> {
        let stage = args.parsed();
        loop {
            let register = args.value(flag)?;
            let numbers = args.parsed().zip(args.parsed());
            let (set, binding) =
                numbers.ok_or_else(|| format!("'{flag}' needs a set and a binding after '{register}'"))?;
            self.options.hlsl.bind_register(&register, set, binding, stage).map_err(first_message)?;
            let is_more = args.peek(0).is_some_and(|word| !word.starts_with('-'))
                && args.peek(1).is_some_and(|word| word.parse::<u32>().is_ok());
            if !is_more {
                return Ok(());
            }
        }
    }

    fn shift(&mut self, kind: ResourceKind, flag: &str, args: &mut Args) -> Result<(), String> {
        let stage = args.parsed();
        let by = args.parsed().ok_or_else(|| format!("'{flag}' needs a number, after an optional stage"))?;
        let mut shift = BindingShift::new(kind, by);
        shift.stage = stage;
        self.options.binding_shifts.push(shift);
        Ok(())
    }
}

fn invalid(value: &str, word: &str) -> String {
    format!("invalid value '{value}' in '{word}'")
}
