//! glslang's flags.

use scoria::{
    BindingShift, DebugInfo, Language, Optimization, Options, RelaxedRules, ResourceKind, Stage, Target, Warnings,
};
use scoria_common::{glslang_options, shift_by_register};

use crate::c_array;
use crate::faces::Args;
use crate::faces::compilers::{define, with_spirv};
use crate::failure::first_message;
use crate::trace::Trace;

/// What a command line asks for.
#[derive(Debug, Default)]
pub(super) struct Request {
    pub(super) options: Options,
    pub(super) inputs: Vec<String>,
    pub(super) include_folders: Vec<String>,
    /// `--resource-set-binding`, for one stage or for all.
    pub(super) default_sets: Vec<(Option<Stage>, u32)>,
    pub(super) output: Option<String>,
    pub(super) depfile: Option<String>,
    pub(super) variable_name: Option<String>,
    pub(super) answer: Option<Answer>,
    pub(super) trace: Trace,
    pub(super) generate: bool,
    pub(super) preprocess: bool,
    pub(super) disassemble: bool,
    pub(super) hexadecimal: bool,
    pub(super) quiet: bool,
    pub(super) silent: bool,
    pub(super) columns: bool,
    pub(super) absolute_paths: bool,
    /// Scoria lacks this dialect of HLSL, and it makes no difference to GLSL.
    pub(super) is_direct3d_9: bool,
    spirv_version: Option<String>,
    optimization_disabled: bool,
    is_relaxed: bool,
    relaxed_rules: RelaxedRules,
}

/// A question that needs no input.
#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    Help,
    Version,
    BareVersion,
    Limits,
}

/// Flags that make no difference to what Scoria makes.
pub(super) const WITHOUT_EFFECT: &str = "-l -C -t -d -r --relaxed-errors --enhanced-msgs --relax-set-binding-limits";

fn number(args: &mut Args, flag: &str) -> Result<u32, String> {
    args.parsed().ok_or_else(|| format!("{flag}: expected a number"))
}

impl Request {
    pub(super) fn parse(mut args: Args) -> Result<Self, String> {
        let mut request = Self { options: glslang_options(), ..Self::default() };
        request.options.validate = false;
        while let Some(word) = args.next() {
            if word.starts_with('-') {
                request.flag(&word, &mut args)?;
            } else {
                request.inputs.push(word);
            }
        }
        if let Some(version) = &request.spirv_version {
            if !request.generate {
                return Err("to generate SPIR-V, also give -V or a Vulkan target".into());
            }
            let target = with_spirv(request.options.target, version);
            request.options.target = target.ok_or_else(|| format!("--target-env: unknown version 'spirv{version}'"))?;
        }
        request.options.relaxed_rules = request.is_relaxed.then(|| request.relaxed_rules.clone());
        if request.optimization_disabled {
            request.options.optimization = Optimization::None;
        }
        request.options.validate_each_pass = request.trace.validate_after_all;
        Ok(request)
    }

    fn flag(&mut self, word: &str, args: &mut Args) -> Result<(), String> {
        // glslang takes long flags in any case.
        let flag = if word.starts_with("--") { &word.to_ascii_lowercase() } else { word };
        let options = &mut self.options;
        match flag {
            "-V" | "-V100" => self.generate = true,
            "-G" | "-G100" => self.target_env("opengl")?,
            "-R" => self.is_relaxed = true,
            "--sdub" | "--set-default-uniform-block" => {
                let (name, set, binding) = (args.value(flag)?, number(args, flag)?, number(args, flag)?);
                let rules = &mut self.relaxed_rules;
                (rules.uniform_block, rules.uniform_set, rules.uniform_binding) = (name, Some(set), Some(binding));
            }
            "--sacb" | "--set-atomic-counter-block" => {
                let rules = &mut self.relaxed_rules;
                (rules.counter_block, rules.counter_set) = (args.value(flag)?, Some(number(args, flag)?));
            }
            "-c" => self.answer = Some(Answer::Limits),
            "-H" => (self.generate, self.disassemble) = (true, true),
            "-E" => self.preprocess = true,
            "--client" => match args.value(flag)?.as_str() {
                "vulkan100" => self.generate = true,
                "opengl100" => self.target_env("opengl")?,
                other => return Err(format!("--client {other}: use vulkan100 or opengl100")),
            },
            "--target-env" => self.target_env(&args.value(flag)?)?,
            "-S" => options.stage = Some(args.value(flag)?.parse().map_err(first_message)?),
            "-e" | "--entry-point" => options.entry_point = args.value(flag)?,
            "--sep" | "--source-entrypoint" => options.source_entry_point = Some(args.value(flag)?),
            "--glsl-version" => options.set_glsl_version(&args.value(flag)?).map_err(first_message)?,
            "--d" | "--define-macro" => define(options, &args.value(word)?),
            "--u" | "--undef-macro" => options.undefine(&args.value(word)?),
            "--p" | "--preamble-text" => options.preamble += &(args.value(word)? + "\n"),
            "--stdin" => self.inputs.push("-".into()),

            "-O" => options.optimization = Optimization::Speed,
            "-Os" => options.optimization = Optimization::Size,
            "-Od" => self.optimization_disabled = true,
            "-g" if matches!(options.debug_info, DebugInfo::Debugger | DebugInfo::DebuggerWithSource) => {}
            "-g" => options.debug_info = DebugInfo::Lines,
            "-gV" => options.debug_info = DebugInfo::Debugger,
            "-gVS" => options.debug_info = DebugInfo::DebuggerWithSource,
            "-g0" => options.debug_info = DebugInfo::None,
            "--spirv-val" => options.validate = true,
            "--amb" | "--auto-map-binding" | "--auto-map-bindings" => options.auto_bindings = true,
            "--aml" | "--auto-map-locations" => options.auto_locations = true,
            "--rsb" | "--resource-set-binding" | "--resource-set-bindings" => {
                let stage = args.parsed();
                let set = args.parsed().ok_or_else(|| format!("{flag}: only the form '[stage] set' is supported"))?;
                self.default_sets.push((stage, set));
            }
            "--iy" | "--invert-y" => options.invert_y = true,
            "--nan-clamp" => options.nan_clamp = true,

            "-o" => self.output = Some(args.value(flag)?),
            "-x" => self.hexadecimal = true,
            "--vn" | "--variable-name" => self.variable_name = Some(c_array::identifier(&args.value(flag)?)?),
            "--depfile" => self.depfile = Some(args.value(flag)?),
            "--spirv-dis" => self.disassemble = true,
            "--quiet" => self.quiet = true,
            "-s" => self.silent = true,
            "-w" | "--suppress-warnings" => options.warnings = Warnings::Ignore,
            "--error-column" => self.columns = true,
            "--absolute-path" => self.absolute_paths = true,
            "-h" | "--help" => self.answer = Some(Answer::Help),
            "-v" | "--version" => self.answer = Some(Answer::Version),
            "-dumpversion" | "-dumpfullversion" => self.answer = Some(Answer::BareVersion),

            "-D" => options.language = Some(Language::Hlsl),
            "--hlsl-iomap" | "--hlsl-iomapper" | "--hlsl-iomapping" => shift_by_register(options, true),
            "--hlsl-offsets" => options.hlsl_offsets = true,
            "--auto-sampled-textures" => options.combine_samplers = true,
            "-fhlsl_functionality1" => options.hlsl.record_semantics = true,
            "--hlsl-enable-16bit-types" => options.hlsl.sixteen_bit_types = true,
            "--hlsl-dx-position-w" => options.hlsl.direct3d_position_w = true,
            "--hlsl-dx9-compatible" => self.is_direct3d_9 = true,
            _ => match word.split_at_checked(2) {
                Some(("-D", definition)) => define(options, definition),
                Some(("-U", _)) => options.undefine(&args.short_value("-U", word)?),
                Some(("-P", _)) => options.preamble += &(args.short_value("-P", word)? + "\n"),
                Some(("-I", _)) => self.include_folders.push(args.short_value("-I", word)?),
                _ if self.trace.apply(flag) || WITHOUT_EFFECT.split(' ').any(|known| known == flag) => {}
                _ => return self.shift(word, flag, args),
            },
        }
        Ok(())
    }

    fn target_env(&mut self, name: &str) -> Result<(), String> {
        if let Some(version) = name.strip_prefix("spirv") {
            self.spirv_version = Some(version.to_owned());
            return Ok(());
        }
        let target = name.parse::<Target>().ok().filter(|_| name.starts_with("vulkan"));
        let target = target.or((name == "opengl").then_some(Target::OPENGL_4_5));
        self.options.target = target.ok_or_else(|| {
            format!("--target-env {name} is not supported: use vulkan1.0 to vulkan1.4, opengl, or spirv1.0 to spirv1.6")
        })?;
        self.generate = true;
        Ok(())
    }

    /// Reads `[stage] shift` or `[stage] shift set…` after one of the shift flags.
    fn shift(&mut self, word: &str, flag: &str, args: &mut Args) -> Result<(), String> {
        let long = flag.strip_prefix("--shift-").and_then(|rest| rest.trim_end_matches('s').strip_suffix("-binding"));
        let kind = match long.unwrap_or(flag) {
            "sampler" | "--ssb" => ResourceKind::Sampler,
            "texture" | "--stb" => ResourceKind::Texture,
            "combined-sampler" | "--scsb" => ResourceKind::CombinedSampler,
            "image" | "--sib" => ResourceKind::Image,
            "ubo" | "cbuffer" | "--sub" | "--scb" => ResourceKind::UniformBuffer,
            "ssbo" | "--sbb" => ResourceKind::StorageBuffer,
            "as" | "--sab" => ResourceKind::AccelerationStructure,
            "uav" | "--suavb" => ResourceKind::UnorderedAccess,
            _ => return Err(format!("{word}: unrecognized or unsupported command-line option")),
        };
        let stage = args.parsed();
        let numbers: Vec<u32> = std::iter::from_fn(|| args.parsed()).collect();
        let shifts: Vec<_> = match (&numbers[..], numbers.as_chunks()) {
            (&[by], _) => vec![(by, None)],
            ([_, ..], (pairs, [])) => pairs.iter().map(|&[by, set]| (by, Some(set))).collect(),
            _ => return Err(format!("{word} needs a shift, or pairs of a shift and a set")),
        };
        for (by, set) in shifts {
            let mut shift = BindingShift::new(kind, by);
            (shift.set, shift.stage) = (set, stage);
            self.options.binding_shifts.push(shift);
        }
        Ok(())
    }
}
