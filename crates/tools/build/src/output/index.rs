//! `index.json`. Programs read it, so keys may be added but never changed or removed.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Component, Path};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Format, Row, Table, c_headers, pack};
use crate::manifest::{self, Shader};

pub(super) const NAME: &str = "index.json";

/// The text, with a line for each permutation. `place` gives the JSON that says where an artefact is, by the indices of
/// its table, its row and its kind.
pub(super) fn text(
    tables: &[Table<'_>],
    format: Format,
    place: &(dyn Fn(usize, usize, usize) -> Option<String> + Sync),
) -> String {
    let shader = |(table_index, Table { shader, rows }): (usize, &Table<'_>)| {
        let switches = &shader.macros.switches;
        let spellings: Vec<Vec<_>> =
            switches.iter().map(|it| it.values.iter().map(manifest::Value::json).collect()).collect();
        let lines = rows.par_iter().enumerate().map(|(index, row)| {
            let separator = if index == 0 { "" } else { "," };
            line(separator, shader, *row, &spellings, |kind| place(table_index, index, kind))
        });
        let (name, source) = (json!(shader.name), json!(shader.source));
        let switches: Value = switches.iter().map(|switch| switch.name.as_str()).collect();
        let lines: String = lines.collect();
        format!(
            "\n  {{\"name\": {name}, \"source\": {source}, \"switches\": {switches}, \"permutations\": [{lines}\n  ]}}"
        )
    };
    let shaders: Vec<String> = tables.par_iter().enumerate().map(shader).collect();
    format!("{{\"version\": 1, \"format\": {}, \"shaders\": [{}\n]}}\n", json!(format), shaders.join(","))
}

fn line(
    separator: &str,
    shader: &Shader,
    row: Row<'_>,
    spellings: &[Vec<String>],
    place: impl Fn(usize) -> Option<String>,
) -> String {
    let values: Vec<&str> = shader.macros.digits(row.number).zip(spellings).map(|(digit, all)| &*all[digit]).collect();
    let mut line = format!("{separator}\n    {{\"values\": [{}]", values.join(","));
    for (index, kind) in shader.method.recipe.kinds().iter().enumerate() {
        if let Some(place) = place(index) {
            _ = write!(line, ", \"{}\": {place}", kind.name);
        }
    }
    line + if row.artefacts.is_empty() { ", \"failed\": true}" } else { "}" }
}

/// The index that the last build wrote. One that cannot be read names nothing.
#[derive(Default, Deserialize)]
pub(super) struct Earlier<'a> {
    pub(super) format: Option<Format>,
    #[serde(borrow)]
    shaders: Vec<EarlierShader<'a>>,
}

#[derive(Deserialize)]
struct EarlierShader<'a> {
    name: String,
    switches: Vec<String>,
    /// Seldom needed, and nearly all of the text.
    #[serde(borrow)]
    permutations: &'a RawValue,
}

/// A permutation's files, by kind.
type Files = BTreeMap<String, String>;
/// Each switch's value as a pack spells it, by name.
pub(super) type Labels = BTreeMap<String, String>;

pub(super) fn labels(shader: &Shader, number: u32) -> Labels {
    shader.macros.values(number).map(|(name, value)| (name.to_owned(), value.label().to_owned())).collect()
}

impl<'a> Earlier<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    pub(super) fn permutations(&self, name: &str) -> FxHashMap<Labels, Files> {
        self.shaders.iter().filter(|shader| shader.name == name).flat_map(EarlierShader::permutations).collect()
    }

    /// Its files that are not objects.
    pub(super) fn named_files(&self) -> Vec<String> {
        let plain = self.shaders.iter().filter(|shader| shader.switches.is_empty());
        let files = plain.flat_map(EarlierShader::permutations).flat_map(|(_, files)| files.into_values());
        let whole = match self.format {
            Some(Format::Pack) => Some(pack::NAME),
            Some(Format::CHeaders) => Some(c_headers::NAME),
            _ => None,
        };
        files.chain(whole.map(str::to_owned)).collect()
    }
}

impl EarlierShader<'_> {
    fn permutations(&self) -> impl Iterator<Item = (Labels, Files)> {
        let rows: Vec<BTreeMap<String, Value>> = serde_json::from_str(self.permutations.get()).unwrap_or_default();
        rows.into_iter().filter_map(|row| {
            let label = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let labels = self.switches.iter().cloned().zip(row.get("values")?.as_array()?.iter().map(label)).collect();
            // An edited index must not lead a build to remove a file outside its folder.
            let is_inside = |name: &&str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
            let file =
                |(kind, place): (&String, &Value)| Some((kind.clone(), place.as_str().filter(is_inside)?.into()));
            Some((labels, row.iter().filter_map(file).collect()))
        })
    }
}
