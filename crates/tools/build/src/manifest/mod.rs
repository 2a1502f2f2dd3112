//! From a manifest to a plan: the shaders to build, each with all that says how.

mod parse;
mod switches;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria::{Error, Source};

use self::parse::Entry;
pub(crate) use self::switches::{Macros, Value, is_identifier_character};
use crate::digest::Digest;
use crate::output::Format;
use crate::recipe::Profile;
use crate::sources::{Finder, Sources};
use crate::{Recipe, Toolchain, plain_error};

pub(crate) struct Plan {
    pub(crate) output: PathBuf,
    pub(crate) format: Format,
    pub(crate) shaders: Vec<Shader>,
    pub(crate) sources: Arc<Sources>,
}

pub(crate) struct Shader {
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) macros: Macros,
    pub(crate) method: Arc<Method>,
    pub(crate) finder: Arc<Finder>,
    /// Stands for all the rest but the name.
    pub(crate) digest: Digest,
}

/// A recipe, with what it was made from.
pub(crate) struct Method {
    pub(crate) profile: Profile,
    pub(crate) digest: Digest,
    pub(crate) recipe: Box<dyn Recipe>,
}

impl Shader {
    /// The path from the output folder that its files' names start with.
    pub(crate) fn stem(&self) -> String {
        stem(&self.name)
    }

    /// The command that makes one artefact, in the folder from which the manifest's is `root`.
    pub(crate) fn command(&self, root: &Path, number: u32, kind: usize) -> String {
        let path = |name: &Path| root.join(name).to_string_lossy().into_owned();
        let source = path(self.source.as_ref());
        let source = if source.starts_with('-') { format!("./{source}") } else { source };
        let mut words = vec!["scoria".to_owned(), "compile".to_owned(), source];
        words.extend(self.method.recipe.flags(kind));
        words.extend(self.method.profile.layout.iter().map(|(name, _)| format!("--layout={}", path(name.as_ref()))));
        words.extend(self.finder.folders.iter().map(|folder| format!("-I{}", path(folder))));
        words.extend(self.macros.defines(number).iter().map(|(name, value)| format!("-D{name}={value}")));
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

fn quoted(word: &str) -> String {
    // `shlex` would quote every `=`, which matters only in a command's first word.
    let is_plain = word.chars().all(|character| character.is_ascii_alphanumeric() || "=-_./".contains(character));
    let quoted = shlex::Quoter::new().allow_nul(true).quote(word).ok().filter(|_| !is_plain);
    quoted.as_deref().unwrap_or(word).to_owned()
}

/// A name as a path that stays inside a folder.
fn stem(name: &str) -> String {
    let parts = Path::new(name).components().filter_map(|part| match part {
        Component::Normal(part) => part.to_str(),
        Component::ParentDir => Some("__"),
        _ => None,
    });
    parts.collect::<Vec<_>>().join("/")
}

/// A pattern, with the files that it matched.
pub(crate) struct Glob {
    root: PathBuf,
    output: PathBuf,
    pattern: String,
    names: Vec<String>,
}

impl Glob {
    fn new(root: &Path, output: &Path, pattern: &str) -> Result<Self, String> {
        let root = std::path::absolute(root.join(".")).map_err(|error| error.to_string())?;
        let escaped = glob::Pattern::escape(&root.to_string_lossy());
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&Path::new(&escaped).join(pattern).to_string_lossy(), options);
        // What was built is no source, unless sources and output share a folder.
        let built =
            output.canonicalize().ok().filter(|output| !root.canonicalize().is_ok_and(|it| it.starts_with(output)));
        let mut names = Vec::new();
        for path in paths.map_err(|error| format!("this is not a valid pattern: {}", error.msg))? {
            let path = path.map_err(|error| error.to_string())?;
            let is_built = |built| path.canonicalize().is_ok_and(|path| path.starts_with(built));
            if path.is_file() && !built.as_ref().is_some_and(is_built) {
                let name = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy();
                names.push(name.replace(std::path::MAIN_SEPARATOR, "/"));
            }
        }
        names.sort();
        Ok(Self { root, output: output.to_owned(), pattern: pattern.to_owned(), names })
    }

    pub(crate) fn has_changed(&self) -> bool {
        Self::new(&self.root, &self.output, &self.pattern).map_or(true, |now| now.names != self.names)
    }
}

/// Reads the manifest. `output` overrides its own, and `globs` gets its patterns even if there is an error.
pub(crate) fn plan(
    path: &Path,
    output: Option<&Path>,
    sources: &Arc<Sources>,
    toolchain: &dyn Toolchain,
    globs: &mut Vec<Glob>,
) -> Result<Plan, Error> {
    let name = path.to_string_lossy();
    let file = sources.read(path.file_name().unwrap_or_default().as_ref());
    let text =
        Source::new(&name, file.map_err(|error| plain_error(format!("cannot read '{name}': {error}")))?.source.text());
    let manifest = parse::parse(&text)?;
    let output = output.map_or_else(|| sources.root.join(&manifest.output), Path::to_owned);
    let (methods, finders) = Default::default();
    let mut planner = Planner { text: &text, sources, toolchain, methods, finders };

    let mut stems = FxHashSet::default();
    for entry in &manifest.entries {
        if let Some(name) = &entry.name
            && (stem(name).is_empty() || !stems.insert(stem(name).to_lowercase()))
        {
            return Err(entry.error(&text, Some("name"), format!("`{name}` is empty, or names another shader")));
        }
    }
    let mut shaders = Vec::new();
    let mut repeats = FxHashMap::default();
    for entry in &manifest.entries {
        let (macros, method, finder) = (macros(entry, &text)?, planner.method(entry)?, planner.finder(entry));
        for source in planner.sources(entry, &output, globs)? {
            let name = entry.name.clone().unwrap_or_else(|| free_name(&source, &mut repeats, &mut stems));
            let digest = Digest::of_value(&(&source, &macros, method.digest, &entry.include));
            let (macros, method, finder) = (macros.clone(), method.clone(), finder.clone());
            shaders.push(Shader { name, source, macros, method, finder, digest });
        }
    }
    Ok(Plan { output, format: manifest.format, shaders, sources: sources.clone() })
}

/// Finds the faults of a manifest that need no other file to find.
pub fn check_manifest(text: &Source) -> Result<(), Error> {
    parse::parse(text)?.entries.iter().try_for_each(|entry| macros(entry, text).map(drop))
}

fn macros(entry: &Entry, text: &Source) -> Result<Macros, Error> {
    Macros::new(entry.defines.clone(), entry.switches.clone(), entry.skip.clone())
        .map_err(|(key, message)| entry.error(text, Some(key), message))
}

/// The source's path, with a number after it from its second use on.
fn free_name(source: &str, repeats: &mut FxHashMap<String, u32>, stems: &mut FxHashSet<String>) -> String {
    let uses = repeats.entry(source.to_owned()).or_default();
    loop {
        *uses += 1;
        let name = if *uses == 1 { source.to_owned() } else { format!("{source}-{uses}") };
        // Some systems ignore letter case.
        if stems.insert(stem(&name).to_lowercase()) {
            return name;
        }
    }
}

struct Planner<'a> {
    text: &'a Source,
    sources: &'a Arc<Sources>,
    toolchain: &'a dyn Toolchain,
    methods: FxHashMap<Profile, Arc<Method>>,
    finders: FxHashMap<Vec<String>, Arc<Finder>>,
}

impl Planner<'_> {
    fn sources(&self, entry: &Entry, output: &Path, globs: &mut Vec<Glob>) -> Result<Vec<String>, Error> {
        let (root, mut names) = (&self.sources.root, Vec::new());
        for source in &entry.sources {
            let is_pattern = source.contains(['*', '?', '[']) && !root.join(source).is_file();
            if entry.name.is_some() && (is_pattern || entry.sources.len() > 1) {
                return Err(entry.error(
                    self.text,
                    Some("name"),
                    "the files of a pattern or a list keep their own names",
                ));
            }
            if !is_pattern {
                names.push(source.clone());
                continue;
            }
            let glob = Glob::new(root, output, source).map_err(|message| entry.error(self.text, None, message))?;
            let has_matches = !glob.names.is_empty();
            names.extend_from_slice(&glob.names);
            globs.push(glob);
            if !has_matches {
                let advice = if source.contains('{') { "; in place of braces, give a list of patterns" } else { "" };
                return Err(entry.error(self.text, None, format!("no file matches `{source}`{advice}")));
            }
        }
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }

    fn method(&mut self, entry: &Entry) -> Result<Arc<Method>, Error> {
        let read = |name: &String| match self.sources.read(name.as_ref()) {
            Ok(file) => Ok((name.clone(), file.source.text().into())),
            Err(error) => Err(entry.error(self.text, Some("layout"), format!("cannot read '{name}': {error}"))),
        };
        let profile =
            Profile { settings: entry.settings.clone(), layout: entry.layout.as_ref().map(read).transpose()? };
        if let Some(known) = self.methods.get(&profile) {
            return Ok(known.clone());
        }
        let recipe = self.toolchain.recipe(&profile.settings, profile.layout()?);
        let recipe = recipe.map_err(|refusal| entry.error(self.text, refusal.key.as_deref(), refusal.message))?;
        let method = Arc::new(Method { digest: Digest::of_value(&profile), profile: profile.clone(), recipe });
        self.methods.insert(profile, method.clone());
        Ok(method)
    }

    fn finder(&mut self, entry: &Entry) -> Arc<Finder> {
        let new = || Arc::new(Finder::new(self.sources.clone(), entry.include.iter().map(PathBuf::from).collect()));
        self.finders.entry(entry.include.clone()).or_insert_with(new).clone()
    }
}
