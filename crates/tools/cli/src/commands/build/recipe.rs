//! A manifest's settings as the flags of `scoria compile`, and compiling by them.

use clap::error::ContextKind;
use clap::{Args as _, FromArgMatches, ValueEnum};
use scoria::{
    Compiled, Compiler, DebugInfo, Diagnostic, Error, Location, Module, Optimization, Options, PipelineLayout,
};
use scoria_build::{Job, Kind, Message, Product, Recipe, Refusal, Setting, Settings, Toolchain};
use serde_json::{Map, Value};

use crate::commands::compile::{self, Format};
use crate::commands::report::plain_error;

/// What a shader can be built to, with the extension of its files.
const FORMATS: [(Format, &str); 6] = [
    (Format::Spirv, "spv"),
    (Format::Spvasm, "spvasm"),
    (Format::Msl, "metal"),
    (Format::Glsl, "glsl"),
    (Format::Hlsl, "hlsl"),
    (Format::OpenCl, "cl"),
];

/// The flags that mean nothing in a manifest, or that it has another form for.
const NOT_KEYS: [&str; 11] = [
    "output",
    "preprocess",
    "variable-name",
    "depfile",
    "json",
    "define",
    "undefine",
    "opt-limit",
    "print-before-all",
    "print-after-all",
    "validate-after-all",
];

/// The keys that are no flags, for suggestions.
const OTHER_KEYS: [&str; 5] = ["source", "name", "defines", "permutations", "skip"];

/// Whether a key has any bearing on a format.
fn concerns(key: &str, format: Format) -> bool {
    match key {
        "opengl" | "push-constants-as-block" | "separate-shader-objects" => format == Format::Glsl,
        "shader-model" | "add-base-indices" => format == Format::Hlsl,
        "fix-clip-space" => matches!(format, Format::Msl | Format::Glsl | Format::Hlsl),
        "strip-debug" => !format.is_translation(),
        _ => !key.starts_with("msl-") || format == Format::Msl,
    }
}

pub(super) struct Compile;

impl Toolchain for Compile {
    fn recipe(&self, settings: &Settings, layout: Option<PipelineLayout>) -> Result<Box<dyn Recipe>, Refusal> {
        let mut command = compile::Args::augment_args(clap::Command::new("compile").no_binary_name(true));
        let mut flags = Vec::new();
        for (key, setting) in settings.iter().filter(|(key, _)| *key != "to") {
            flags.extend(flags_of(key, setting, &command)?.into_iter().map(|flag| (key.as_str(), flag)));
        }
        let mut options = parse(&mut command, flags.iter().map(|(_, flag)| flag))?.options(Default::default());

        // As with glslc, an optimized module has no names. Reflection and translations still get them.
        let is_implied = options.optimization != Optimization::None && options.debug_info == DebugInfo::Names;
        if is_implied && !settings.contains_key("strip-debug") {
            flags.push(("strip-debug", "--strip-debug".into()));
        }
        let strips = flags.iter().any(|&(key, _)| key == "strip-debug");
        if strips {
            options.debug_info = DebugInfo::Names;
        }

        let (mut kinds, mut targets) = (Vec::new(), Vec::new());
        for (kind, format) in formats(settings.get("to"))? {
            let own = flags.iter().filter(|(key, _)| concerns(key, format)).map(|(_, flag)| flag.clone());
            let flags: Vec<_> = own.chain((format != Format::Spirv).then(|| format!("--to={}", kind.name))).collect();
            targets.push(Target { args: parse(&mut command, flags.iter())?, flags, format });
            kinds.push(kind);
        }
        kinds.push(Kind { name: "reflection".into(), extension: "reflect.json" });
        Ok(Box::new(Flags { options, strips, layout, kinds, targets }))
    }
}

fn flags_of(key: &str, setting: &Setting, command: &clap::Command) -> Result<Vec<String>, Refusal> {
    let refuse = |message| Refusal { key: Some(key.to_owned()), message };
    let keys =
        || command.get_arguments().filter_map(|it| Some((it.get_long().filter(|it| !NOT_KEYS.contains(it))?, it)));
    let Some((_, argument)) = keys().find(|&(name, _)| name == key) else {
        let names = || keys().map(|(name, _)| name).chain(OTHER_KEYS);
        let near = scoria_source::closest(key, names()).or_else(|| names().find(|&name| key.starts_with(name)));
        let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        return Err(refuse(format!("unknown key `{key}`{advice}")));
    };
    let needs_value =
        argument.get_action().takes_values() && argument.get_num_args().is_none_or(|it| it.min_values() > 0);
    match setting {
        Setting::Flag(true) if needs_value => Err(refuse(format!("`{key}` needs a value other than `true`"))),
        Setting::Flag(is_given) => Ok(is_given.then(|| format!("--{key}")).into_iter().collect()),
        Setting::Values(_) if !argument.get_action().takes_values() => Err(refuse(format!("`{key}` is true or false"))),
        Setting::Values(values) => Ok(values.iter().map(|value| format!("--{key}={value}")).collect()),
    }
}

fn parse<'a>(command: &mut clap::Command, flags: impl Iterator<Item = &'a String>) -> Result<compile::Args, Refusal> {
    let matches = command.try_get_matches_from_mut(flags.map(String::as_str).chain(["FILE"]));
    matches.and_then(|matches| compile::Args::from_arg_matches(&matches)).map_err(|error| {
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let key = flag.strip_prefix("--").and_then(|flag| flag.split([' ', '[', '=']).next());
        let text = error.to_string().replace(&format!("'{flag}'"), &format!("`{}`", key.unwrap_or(&flag)));
        let paragraph: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        Refusal { key: key.map(str::to_owned), message: paragraph.join(" ").replacen("error: ", "", 1) }
    })
}

fn formats(to: Option<&Setting>) -> Result<Vec<(Kind, Format)>, Refusal> {
    let refusal = || {
        Refusal {
        key: Some("to".into()),
        message: "`to` takes one or more of spirv, spvasm, msl, glsl, hlsl and opencl, each once; for C headers, set `format`"
            .into(),
    }
    };
    let names = match to {
        None => &["spirv".to_owned()][..],
        Some(Setting::Values(names)) if !names.is_empty() => names,
        Some(_) => return Err(refusal()),
    };
    let find = |(index, name): (usize, &String)| {
        let format = Format::from_str(name, false).ok().filter(|_| !names[..index].contains(name))?;
        let &(_, extension) = FORMATS.iter().find(|&&(known, _)| known == format)?;
        Some((Kind { name: name.clone(), extension }, format))
    };
    names.iter().enumerate().map(find).collect::<Option<_>>().ok_or_else(refusal)
}

struct Target {
    format: Format,
    flags: Vec<String>,
    args: compile::Args,
}

struct Flags {
    /// Those of the module from which every artefact is made.
    options: Options,
    /// Whether that module loses its names when it is an artefact itself.
    strips: bool,
    layout: Option<PipelineLayout>,
    kinds: Vec<Kind>,
    /// One for each kind but the reflection.
    targets: Vec<Target>,
}

impl Recipe for Flags {
    fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    fn fingerprint(&self, job: Job<'_>) -> Option<Vec<u8>> {
        let options = self.options_for(&job);
        let bytes = scoria::batch::fingerprint(&mut Compiler::new(&options).includer(job.includer), job.source);
        // Any more debug information holds the text of the files and the macros.
        bytes.ok().filter(|_| options.debug_info == DebugInfo::Names)
    }

    fn compile(&self, job: Job<'_>) -> Product {
        let mut maker = Maker { recipe: self, job, kind: 0, messages: Vec::new() };
        let artefacts = maker.artefacts().unwrap_or_else(|error| {
            maker.report(error.diagnostics());
            Vec::new()
        });
        Product { artefacts: artefacts.into_iter().map(Into::into).collect(), messages: maker.messages }
    }

    fn flags(&self, kind: usize) -> Vec<String> {
        self.targets.get(kind).map(|target| target.flags.clone()).unwrap_or_default()
    }
}

impl Flags {
    fn options_for(&self, job: &Job<'_>) -> Options {
        let mut options = self.options.clone();
        job.defines.iter().for_each(|(name, value)| options.define(name, value));
        options
    }
}

/// Makes the artefacts of one job.
struct Maker<'a, 'job> {
    recipe: &'a Flags,
    job: Job<'job>,
    /// The index of the kind that is being made.
    kind: usize,
    messages: Vec<Message>,
}

impl Maker<'_, '_> {
    fn artefacts(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let Flags { options, strips, layout, targets, .. } = self.recipe;
        let Compiled { module, warnings, .. } = self.compile(|_| {})?;
        self.report(&warnings);
        let (mut artefacts, mut for_hosts) = (Vec::new(), Map::new());
        for (kind, Target { format, args, .. }) in targets.iter().enumerate() {
            self.kind = kind;
            let input = match format.is_translation() {
                // A translation negates Y itself.
                true if options.invert_y => &self.compile(|options| options.invert_y = false)?.module,
                false if *strips => &scoria::batch::without_names(&module)?,
                _ => &module,
            };
            let mut warnings = Vec::new();
            let contents = args.contents(input, layout.as_ref(), &mut for_hosts, &mut warnings);
            artefacts.push(contents.map_err(|error| self.with_lines(args).unwrap_or(error))?);
            self.report(&warnings);
        }
        artefacts.push(reflection(&module, for_hosts)?);
        Ok(artefacts)
    }

    fn compile(&mut self, adjust: impl FnOnce(&mut Options)) -> Result<Compiled, Error> {
        let mut options = self.recipe.options_for(&self.job);
        adjust(&mut options);
        Compiler::new(&options).includer(self.job.includer).compile(self.job.source)
    }

    /// The error that an artefact has when it is made from a module with names and lines, which can place it.
    fn with_lines(&mut self, args: &compile::Args) -> Option<Error> {
        let module = self.compile(|options| options.debug_info = DebugInfo::Lines).ok()?.module;
        args.contents(&module, self.recipe.layout.as_ref(), &mut Map::new(), &mut Vec::new()).err()
    }

    fn report(&mut self, diagnostics: &[Diagnostic]) {
        for mut diagnostic in diagnostics.iter().cloned() {
            diagnostic.location.get_or_insert_with(|| Location::new(self.job.source.name(), 0, 0));
            self.messages.push(Message::new(&diagnostic, self.kind));
        }
    }
}

/// What `scoria reflect --json` gives, with what translations tell a host.
fn reflection(module: &Module, for_hosts: Map<String, Value>) -> Result<Vec<u8>, Error> {
    let mut json = scoria_interface::reflect(module.words()).map_err(|error| plain_error(error.to_string()))?.to_json();
    for_hosts.into_iter().for_each(|(key, value)| json[key] = value);
    let mut bytes = serde_json::to_vec(&json).map_err(|error| plain_error(error.to_string()))?;
    bytes.push(b'\n');
    Ok(bytes)
}
