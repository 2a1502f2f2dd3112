//! DXC's flags.

use std::path::Path;

use scoria::{BindingShift, BufferLayout, DebugInfo, Language, Optimization, Options, ResourceKind, Stage, Warnings};

use crate::faces::args::{Args, help_with_ignored};
use crate::trace::Trace;
use crate::{c_array, io};

const HELP: &str = include_str!("help.txt");
const VERSION: &str = concat!("libdxcompiler.so: 1.9 (Scoria ", env!("CARGO_PKG_VERSION"), ", for SPIR-V only)\n");

/// Flags that concern only DXIL or DXC's own workings, or that allow what Scoria need not do.
const WITHOUT_EFFECT: &str = "-nologo -Qembed_debug -Qstrip_debug -Qstrip_priv -Qstrip_reflect -Qstrip_rootsignature \
    -Qsource_in_debug_module -Zss -Zsb -Ges -Gfa -Gfp -all-resources-bound -all_resources_bound -res-may-alias \
    -res_may_alias -no-legacy-cbuf-layout -not_use_legacy_cbuf_load -enable-payload-qualifiers \
    -disable-payload-qualifiers -enable-lifetime-markers -fdiagnostics-show-option -fno-diagnostics-show-option \
    -fspv-reduce-load-size -fspv-fix-func-call-arguments -ffinite-math-only -fno-finite-math-only -pack-prefix-stable";
const WITHOUT_EFFECT_WITH_VALUE: &str = "-rootsig-define -force-rootsig-ver -default-linkage -encoding -fspv-max-id";

/// The flags whose value may follow at once, longest first.
const JOINED: [&str; 12] = ["-Fo", "-Fc", "-Fe", "-Fh", "-Fi", "-HV", "-MF", "-Vn", "-D", "-E", "-I", "-T"];

/// Each profile's prefix, and its stage. A library has none.
const PROFILES: [(&str, Option<Stage>); 9] = [
    ("vs", Some(Stage::Vertex)),
    ("ps", Some(Stage::Fragment)),
    ("cs", Some(Stage::Compute)),
    ("gs", Some(Stage::Geometry)),
    ("hs", Some(Stage::TessellationControl)),
    ("ds", Some(Stage::TessellationEvaluation)),
    ("ms", Some(Stage::Mesh)),
    ("as", Some(Stage::Task)),
    ("lib", None),
];

/// What a command line asks for.
#[derive(Debug, Default)]
pub(super) struct Request {
    pub(super) options: Options,
    pub(super) inputs: Vec<String>,
    pub(super) include_folders: Vec<String>,
    pub(super) output: Option<String>,
    pub(super) listing: Option<String>,
    pub(super) header: Option<String>,
    pub(super) variable_name: Option<String>,
    pub(super) error_file: Option<String>,
    pub(super) preprocess: bool,
    pub(super) preprocessed_file: Option<String>,
    pub(super) only_dependencies: bool,
    pub(super) also_dependencies: bool,
    pub(super) dependency_file: Option<String>,
    /// The text to print in place of compiling.
    pub(super) answer: Option<String>,
    pub(super) trace: Trace,
    entry_name: Option<String>,
    is_spirv: bool,
    has_profile: bool,
}

impl Request {
    pub(super) fn parse(mut args: Args) -> Result<Self, String> {
        let mut request = Self::default();
        (request.options.language, request.options.optimization) = (Some(Language::Hlsl), Optimization::Speed);
        let mut response_files = 0..16;
        while let Some(word) = args.next().filter(|_| request.answer.is_none()) {
            match word.split_at_checked(1) {
                Some(("-", name)) if !name.is_empty() => request.flag(&word, &mut args)?,
                Some(("/", name)) if is_slash_flag(&word) => request.flag(&format!("-{name}"), &mut args)?,
                Some(("@", path)) => {
                    response_files.next().ok_or("there are too many response files")?;
                    let text = scoria::Source::new(path, io::read(path)?);
                    args.insert(words_of(text.text()).iter().map(String::as_str));
                }
                _ if word.is_empty() => {}
                _ => request.inputs.push(word),
            }
        }
        if request.answer.is_none() {
            request.settle()?;
        }
        Ok(request)
    }

    fn settle(&mut self) -> Result<(), String> {
        // The older form is `-P output input`.
        if self.preprocess && self.preprocessed_file.is_none() && self.inputs.len() == 2 {
            self.preprocessed_file = Some(self.inputs.remove(0));
        }
        let compiles = !self.preprocess && !self.only_dependencies;
        match self.inputs.len() {
            0 => return Err("Required input file argument is missing. use -help to get more information.".into()),
            2.. => return Err(format!("only one input file is allowed, but '{}' is a second", self.inputs[1])),
            _ if compiles && !self.is_spirv => return Err("Scoria makes no DXIL: give -spirv for SPIR-V".into()),
            _ if compiles && !self.has_profile => return Err("Target profile argument is missing".into()),
            _ => {}
        }
        let options = &mut self.options;
        options.source_entry_point = Some(options.entry_point.clone());
        options.entry_point = self.entry_name.take().unwrap_or_else(|| options.entry_point.clone());
        options.validate_each_pass = self.trace.validate_after_all;
        Ok(())
    }

    fn flag(&mut self, word: &str, args: &mut Args) -> Result<(), String> {
        let (options, flag) = (&mut self.options, word.split_once('=').map_or(word, |(flag, _)| flag));
        match flag {
            "-spirv" => self.is_spirv = true,
            "-fspv-target-env" => {
                let name = args.long_value(word)?;
                let target = name.replace("spirv", "spv").replace("universal", "spv").parse();
                options.target = target.map_err(|_| format!("unknown SPIR-V target environment '{name}'"))?;
            }
            "-fspv-extension" => self.extension(&args.long_value(word)?)?,
            "-fspv-entrypoint-name" => self.entry_name = Some(args.long_value(word)?),
            "-O0" | "-Od" | "-fcgl" => options.optimization = Optimization::None,
            "-O" | "-O1" | "-O2" | "-O3" => options.optimization = Optimization::Speed,
            "-fspv-debug" if word.ends_with("=vulkan-with-source") => {
                options.debug_info = DebugInfo::DebuggerWithSource
            }
            "-fspv-debug" if word.ends_with("=vulkan") => options.debug_info = DebugInfo::Debugger,
            "-Zi" | "-fspv-debug"
                if matches!(options.debug_info, DebugInfo::Debugger | DebugInfo::DebuggerWithSource) => {}
            "-Zi" | "-fspv-debug" => options.debug_info = DebugInfo::Lines,
            "-Vd" => options.validate = false,
            "-fspv-preserve-bindings" => options.preserve_bindings = true,
            "-fspv-preserve-interface" => options.preserve_interface = true,

            "-enable-16bit-types" => options.hlsl.sixteen_bit_types = true,
            "-flegacy-macro-expansion" => options.hlsl.legacy_macro_expansion = true,
            "-Zpr" | "-Zpc" => options.hlsl.row_major = flag == "-Zpr",
            "-fvk-use-dx-layout" => options.hlsl.layout = BufferLayout::Direct3D,
            "-fvk-use-gl-layout" => options.hlsl.layout = BufferLayout::OpenGl,
            "-fvk-use-scalar-layout" => options.hlsl.layout = BufferLayout::Scalar,
            "-fvk-use-dx-position-w" => options.hlsl.direct3d_position_w = true,
            "-fvk-invert-y" => options.invert_y = true,
            "-fvk-support-nonzero-base-vertex" => options.hlsl.zero_based_vertex_id = true,
            "-fvk-support-nonzero-base-instance" => options.hlsl.zero_based_instance_id = true,
            "-fspv-use-unknown-image-format" => options.hlsl.unknown_image_formats = true,
            "-fvk-stage-io-order" => match args.long_value(word)?.as_str() {
                order @ ("alpha" | "decl") => options.hlsl.sort_semantics = order == "alpha",
                other => return Err(format!("unknown Vulkan stage I/O location assignment order: {other}")),
            },

            "-fvk-b-shift" => self.shift(ResourceKind::UniformBuffer, flag, args)?,
            "-fvk-s-shift" => self.shift(ResourceKind::Sampler, flag, args)?,
            "-fvk-t-shift" => self.shift(ResourceKind::Texture, flag, args)?,
            "-fvk-u-shift" => self.shift(ResourceKind::UnorderedAccess, flag, args)?,
            "-fvk-auto-shift-bindings" => options.hlsl.shift_automatic_bindings = true,
            "-auto-binding-space" => options.default_set = number(flag, args)?,
            "-fvk-bind-globals" => options.hlsl.globals_binding = Some(set_and_binding(flag, args)?),
            "-fvk-bind-resource-heap" => options.hlsl.heap_bindings[0] = Some(set_and_binding(flag, args)?),
            "-fvk-bind-sampler-heap" => options.hlsl.heap_bindings[1] = Some(set_and_binding(flag, args)?),
            "-fvk-bind-counter-heap" => options.hlsl.heap_bindings[2] = Some(set_and_binding(flag, args)?),

            "-P" => self.preprocess = true,
            "-M" => self.only_dependencies = true,
            "-MD" => self.also_dependencies = true,
            "-no-warnings" | "-w" => options.warnings = Warnings::Ignore,
            "-WX" | "-Werror" if flag == word && options.warnings != Warnings::Ignore => {
                options.warnings = Warnings::Deny
            }
            "-Wno-conversion" => options.hlsl.warn_of_truncation = false,
            "-help" | "--help" | "-?" => {
                self.answer = Some(help_with_ignored(HELP, &[WITHOUT_EFFECT, WITHOUT_EFFECT_WITH_VALUE]))
            }
            "--version" | "-version" => self.answer = Some(VERSION.into()),
            _ if flag.starts_with("-W") || self.trace.apply(word) || is_listed(flag, WITHOUT_EFFECT) => {}
            _ if is_listed(flag, WITHOUT_EFFECT_WITH_VALUE) => _ = args.long_value(word)?,
            _ => return self.flag_with_joined_value(word, args),
        }
        Ok(())
    }

    fn flag_with_joined_value(&mut self, word: &str, args: &mut Args) -> Result<(), String> {
        let flag = JOINED.into_iter().find(|flag| word.starts_with(flag));
        let flag = flag.ok_or_else(|| format!("Unknown or unsupported argument: '{word}'"))?;
        let value = args.short_value(flag, word)?;
        match flag {
            "-T" => self.profile(&value).ok_or_else(|| format!("invalid profile {value}"))?,
            "-E" => self.options.entry_point = value,
            "-D" => {
                let (name, value) = value.split_once('=').unwrap_or((&value, "1"));
                self.options.define(name, value);
            }
            "-I" => self.include_folders.push(value),
            "-HV" => {
                let version = value.parse().ok().filter(|year| matches!(year, 2016..=2018 | 2021));
                self.options.hlsl.version = version
                    .ok_or_else(|| format!("Unknown HLSL version: {value}. Valid versions: 2016, 2017, 2018, 2021"))?;
            }
            "-Fo" => self.output = Some(value),
            "-Fc" => self.listing = Some(value),
            "-Fh" => self.header = Some(value),
            "-Fe" => self.error_file = Some(value),
            "-Fi" => self.preprocessed_file = Some(value),
            "-Vn" => self.variable_name = Some(c_array::identifier(&value)?),
            _ => (self.also_dependencies, self.dependency_file) = (true, Some(value)),
        }
        Ok(())
    }

    /// Applies a profile such as `ps_6_4`.
    fn profile(&mut self, profile: &str) -> Option<()> {
        let (prefix, model) = profile.split_once('_')?;
        let (major, minor) = model.split_once('_')?;
        let (_, stage) = PROFILES.iter().find(|(known, _)| *known == prefix)?;
        let model = (
            major.parse().ok().filter(|major| (4..=6).contains(major))?,
            if minor == "x" { 15 } else { minor.parse().ok()? },
        );
        // DXC takes an older model for 6.0.
        self.options.hlsl.shader_model = model.max((6, 0));
        (self.options.stage, self.options.hlsl.library, self.has_profile) = (*stage, stage.is_none(), true);
        Some(())
    }

    /// DXC refuses code that needs an extension that is not named, where Scoria declares what the code needs.
    fn extension(&mut self, name: &str) -> Result<(), String> {
        match name {
            "SPV_NV_ray_tracing" | "SPV_NV_mesh_shader" => {
                return Err(format!("{name} is not supported: use its KHR or EXT form"));
            }
            "SPV_EXT_demote_to_helper_invocation" => self.options.hlsl.demote_on_discard = true,
            _ if name == "KHR" || name.starts_with("SPV_") => {}
            _ => return Err(format!("unknown SPIR-V extension '{name}'")),
        }
        Ok(())
    }

    fn shift(&mut self, kind: ResourceKind, flag: &str, args: &mut Args) -> Result<(), String> {
        let mut shift = BindingShift::new(kind, number(flag, args)?);
        shift.set = match args.value(flag)?.as_str() {
            "all" => None,
            space => Some(space.parse().map_err(|_| format!("'{flag}' needs a shift, and then a space or 'all'"))?),
        };
        self.options.binding_shifts.push(shift);
        Ok(())
    }
}

fn is_listed(flag: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == flag)
}

/// Whether a word that starts with a slash is a flag, rather than a path.
fn is_slash_flag(word: &str) -> bool {
    let is_path_like = word[1..].contains('/') && !JOINED.iter().any(|flag| word[1..].starts_with(&flag[1..]));
    !is_path_like && !Path::new(word).is_file()
}

fn number(flag: &str, args: &mut Args) -> Result<u32, String> {
    args.parsed().ok_or_else(|| format!("'{flag}' needs a number"))
}

/// DXC gives the binding first.
fn set_and_binding(flag: &str, args: &mut Args) -> Result<(u32, u32), String> {
    let binding = number(flag, args)?;
    Ok((number(flag, args)?, binding))
}

/// The words of a response file. Double quotes keep spaces, and a backslash is plain, as in a Windows path.
fn words_of(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let ends_word = |letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    };
    text.split(ends_word).filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}
