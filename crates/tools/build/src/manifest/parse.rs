//! A manifest's text as tables, each value with its place. Users keep these files, so whatever one release reads, all
//! later ones must.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use scoria::{Diagnostic, Error, Location, Severity, Source};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::switches::{Switch, Value};
use crate::output::Format;
use crate::{Setting, Settings};

const VERSION: &str = "1";
/// What text that is copied from a page has in place of TOML's own characters.
const LOOK_ALIKES: [(&str, &str); 2] =
    [("\u{a0}\u{202f}\u{3000}", "a no-break or wide space"), ("“”‘’", "a curly quote")];

type Item<'a> = Spanned<DeValue<'a>>;
type Result<T> = std::result::Result<T, Error>;

pub(super) struct Manifest {
    pub(super) output: String,
    pub(super) format: Format,
    pub(super) entries: Vec<Entry>,
}

/// A `[[shader]]` table, over `[defaults]`.
#[derive(Clone, Default)]
pub(super) struct Entry {
    /// Files and patterns.
    pub(super) sources: Vec<String>,
    pub(super) name: Option<String>,
    pub(super) include: Vec<String>,
    pub(super) layout: Option<String>,
    pub(super) defines: BTreeMap<String, Value>,
    pub(super) switches: Vec<Switch>,
    pub(super) skip: Option<String>,
    pub(super) settings: Settings,
    /// Where each key is.
    places: BTreeMap<String, Range<usize>>,
}

impl Entry {
    /// An error at one of its keys, or else at `source`.
    pub(super) fn error(&self, manifest: &Source, key: Option<&str>, message: impl Into<String>) -> Error {
        let place = key.and_then(|key| self.places.get(key)).or(self.places.get("source"));
        Parser(manifest).error(place.cloned().unwrap_or_default(), message)
    }
}

pub(super) fn parse(source: &Source) -> Result<Manifest> {
    source.require_text()?;
    let parser = Parser(source);
    let document = DeTable::parse(source.text()).map_err(|error| {
        let mut message = error.message().to_owned();
        if message.contains("escape") || message.contains("unicode") {
            message.push_str("; write a path with `/`, or between single quotes");
        }
        let place = error.span().unwrap_or_default();
        let near = source.text().get(place.start.saturating_sub(1)..).unwrap_or_default().chars().take(2);
        if let Some((_, name)) = LOOK_ALIKES.iter().find(|(all, _)| near.clone().any(|it| all.contains(it))) {
            message = format!("TOML does not take {name} here");
        }
        parser.error(place, message)
    })?;
    parser.manifest(document.get_ref())
}

struct Parser<'a>(&'a Source);

impl Parser<'_> {
    fn error(&self, place: Range<usize>, message: impl Into<String>) -> Error {
        let mut diagnostic = Diagnostic::new(Severity::Error, message);
        diagnostic.location = Some(Location::in_source(self.0, place));
        diagnostic.into()
    }

    fn expected(&self, what: &str, found: &Item<'_>) -> Error {
        self.error(found.span(), format!("expected {what}, not this {}", found.get_ref().type_str()))
    }

    fn manifest(&self, document: &DeTable<'_>) -> Result<Manifest> {
        // Read before the rest, whose keys a later version may change.
        if let Some(version) = document.get("version")
            && self.text(version)? != VERSION
        {
            return Err(self.error(version.span(), format!("this release reads manifests of version {VERSION}")));
        }
        let mut defaults = Entry::default();
        if let Some(table) = document.get("defaults") {
            self.apply(table, &mut defaults)?;
        }
        if let Some(key) = ["source", "name"].into_iter().find(|&key| defaults.places.contains_key(key)) {
            return Err(defaults.error(self.0, Some(key), format!("`{key}` belongs in a `[[shader]]`")));
        }
        let mut manifest = Manifest { output: "build/shaders".into(), format: Format::Files, entries: Vec::new() };
        for (key, value) in document {
            match &**key.get_ref() {
                "version" | "defaults" => {}
                "output" => manifest.output = self.path(value)?,
                "format" => {
                    let format = Format::from_name(&self.text(value)?);
                    let unknown = || self.error(value.span(), "expected \"files\", \"pack\" or \"c-headers\"");
                    manifest.format = format.ok_or_else(unknown)?;
                }
                "shader" => {
                    let tables = value.get_ref().as_array().ok_or_else(|| self.expected("`[[shader]]`", value))?;
                    manifest.entries = tables.iter().map(|it| self.entry(it, &defaults)).collect::<Result<_>>()?;
                }
                other => {
                    let known = "`version`, `output`, `format`, `[defaults]` or `[[shader]]`";
                    return Err(self.error(key.span(), format!("unknown key `{other}`: expected {known}")));
                }
            }
        }
        if manifest.entries.is_empty() {
            return Err(self.error(0..0, "the manifest has no `[[shader]]`"));
        }
        Ok(manifest)
    }

    fn entry(&self, table: &Item<'_>, defaults: &Entry) -> Result<Entry> {
        let mut entry = defaults.clone();
        self.apply(table, &mut entry)?;
        if entry.sources.iter().all(String::is_empty) {
            return Err(self.error(table.span(), "this shader needs a `source`"));
        }
        Ok(entry)
    }

    /// Adds a table's keys to `entry`. Macros and folders add to those that it has, and other keys replace them.
    fn apply(&self, table: &Item<'_>, entry: &mut Entry) -> Result<()> {
        for (key, place, value) in self.table(table)? {
            entry.places.insert(key.to_owned(), place.clone());
            match key {
                "source" => entry.sources = self.paths(value)?,
                "name" => entry.name = Some(self.path(value)?),
                "layout" => entry.layout = Some(self.path(value)?),
                "skip" => entry.skip = Some(self.text(value)?).filter(|skip| !skip.trim().is_empty()),
                "include" => _ = entry.include.splice(..0, self.paths(value)?),
                "defines" => {
                    for (name, value) in self.defines(value)? {
                        entry.defines.insert(name, value);
                    }
                }
                "permutations" => {
                    for (name, place, values) in self.table(value)? {
                        entry.switches.retain(|switch| switch.name != name);
                        entry.switches.push(self.switch(name, place, values)?);
                    }
                }
                "output" | "format" | "version" => {
                    return Err(self.error(place, format!("`{key}` belongs at the top, before any table")));
                }
                _ => _ = entry.settings.insert(key.to_owned(), self.setting(value)?),
            }
        }
        Ok(())
    }

    /// A table's keys, with their places and values, in the order in which they are written.
    fn table<'a, 'b>(&self, item: &'a Item<'b>) -> Result<Vec<(&'a str, Range<usize>, &'a Item<'b>)>> {
        let table = item.get_ref().as_table().ok_or_else(|| self.expected("a table", item))?;
        let mut keys: Vec<_> = table.iter().map(|(key, value)| (&**key.get_ref(), key.span(), value)).collect();
        keys.sort_by_key(|(_, place, _)| place.start);
        Ok(keys)
    }

    /// A string, or a number as it is written, so that `1.0` stays a float to a shader.
    fn text(&self, item: &Item<'_>) -> Result<String> {
        match item.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) if number.radix() == 16 => Ok(format!("0x{}", number.as_str())),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|_| self.error(item.span(), "this number is too large")),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            _ => Err(self.expected("a string or a number", item)),
        }
    }

    /// A path that means the same on every system.
    fn path(&self, item: &Item<'_>) -> Result<String> {
        let path = self.text(item)?.replace('\\', "/");
        if path.contains(char::is_control) {
            return Err(self.error(item.span(), "a backslash here is an escape: write `/`, or use single quotes"));
        }
        Ok(path.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(&path).to_owned())
    }

    fn paths(&self, item: &Item<'_>) -> Result<Vec<String>> {
        one_or_many(item).iter().map(|path| self.path(path)).collect()
    }

    fn value(&self, item: &Item<'_>) -> Result<Value> {
        match item.get_ref() {
            DeValue::Boolean(is_on) => Ok(Value::Flag(*is_on)),
            _ => self.text(item).map(Value::Text),
        }
    }

    /// A table of values, or a list of what `-D` takes.
    fn defines(&self, item: &Item<'_>) -> Result<Vec<(String, Value)>> {
        let Some(list) = item.get_ref().as_array() else {
            return self.table(item)?.into_iter().map(|(name, _, it)| Ok((name.to_owned(), self.value(it)?))).collect();
        };
        let define = |text: String| {
            let (name, value) = text.split_once('=').unwrap_or((&text, ""));
            (name.to_owned(), Value::Text(value.to_owned()))
        };
        list.iter().map(|item| self.text(item).map(define)).collect()
    }

    fn switch(&self, name: &str, place: Range<usize>, list: &Item<'_>) -> Result<Switch> {
        // A key that is meant for the shader, but follows this table's heading, would pass for a switch with one value.
        let not_list =
            || self.error(list.span(), format!("the switch `{name}` needs a list; other keys go before this table"));
        let (mut values, mut labels) = (Vec::new(), BTreeSet::new());
        for item in list.get_ref().as_array().ok_or_else(not_list)?.iter() {
            let value = self.value(item)?;
            if !labels.insert(value.label().to_owned()) {
                return Err(self.error(item.span(), format!("`{name}` has this value twice")));
            }
            values.push(value);
        }
        if !super::switches::is_identifier(name) {
            return Err(self.error(place, format!("`{name}` cannot be the name of a macro")));
        }
        if values.is_empty() {
            return Err(self.error(list.span(), format!("`{name}` needs at least one value")));
        }
        Ok(Switch { name: name.to_owned(), values })
    }

    fn setting(&self, item: &Item<'_>) -> Result<Setting> {
        let pair = |(name, _, value): (&str, _, &Item<'_>)| match value.get_ref().as_bool() {
            Some(truth) => Ok(format!("{name}={truth}")),
            None => Ok(format!("{name}={}", self.text(value)?)),
        };
        match item.get_ref() {
            DeValue::Boolean(is_given) => Ok(Setting::Flag(*is_given)),
            DeValue::Table(_) => self.table(item)?.into_iter().map(pair).collect::<Result<_>>().map(Setting::Values),
            _ => one_or_many(item).iter().map(|value| self.text(value)).collect::<Result<_>>().map(Setting::Values),
        }
    }
}

fn one_or_many<'a, 'b>(item: &'a Item<'b>) -> &'a [Item<'b>] {
    item.get_ref().as_array().map_or(std::slice::from_ref(item), |list| list)
}
