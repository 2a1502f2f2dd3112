//! A shader's macros, and the numbering of its permutations.
//!
//! The digits of a permutation's number are the indices of its switches' values, with the last switch's the lowest.

use std::collections::BTreeMap;

use scoria_source::{
    Dialect, Input, Keywords, MacroOption, NoIncludes, Preprocessor, Rules, Session, SourceFile, TokenKind, Version,
};
use serde::Serialize;

/// The most permutations of one shader, skipped ones included.
const MAX_PERMUTATIONS: u32 = 1 << 24;

#[derive(Clone, Debug, Serialize)]
pub(crate) enum Value {
    /// `true` defines the macro as 1 and `false` leaves it undefined, which suits both `#if` and `#ifdef`.
    Flag(bool),
    Text(String),
}

impl Value {
    fn definition(&self) -> Option<&str> {
        match self {
            Self::Flag(is_on) => is_on.then_some("1"),
            Self::Text(text) => Some(text),
        }
    }

    /// How a pack spells it.
    pub(crate) fn label(&self) -> &str {
        match self {
            Self::Flag(true) => "true",
            Self::Flag(false) => "false",
            Self::Text(text) => text,
        }
    }

    /// How `index.json` spells it.
    pub(crate) fn json(&self) -> String {
        match self {
            Self::Text(text) if !text.parse().is_ok_and(|number: i64| number.to_string() == *text) => {
                serde_json::Value::from(text.as_str()).to_string()
            }
            _ => self.label().to_owned(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Switch {
    pub(crate) name: String,
    pub(crate) values: Vec<Value>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Macros {
    fixed: BTreeMap<String, Value>,
    pub(crate) switches: Vec<Switch>,
    skip: Option<String>,
    /// How many permutations there are, skipped ones included.
    pub(crate) count: u32,
}

impl Macros {
    /// An error comes with the key that is wrong.
    pub(super) fn new(
        mut fixed: BTreeMap<String, Value>,
        switches: Vec<Switch>,
        skip: Option<String>,
    ) -> Result<Self, (&'static str, String)> {
        let multiply = |count: u32, switch: &Switch| count.checked_mul(switch.values.len() as u32);
        let Some(count) = switches.iter().try_fold(1, multiply).filter(|&count| count <= MAX_PERMUTATIONS) else {
            return Err(("permutations", format!("there are more permutations than the limit of {MAX_PERMUTATIONS}")));
        };
        // Parameters may follow a name.
        if let Some(name) = fixed.keys().find(|name| !name.split('(').next().is_some_and(is_identifier)) {
            return Err(("defines", format!("`{name}` cannot be the name of a macro")));
        }
        fixed.retain(|name, _| switches.iter().all(|switch| switch.name != *name));
        let macros = Self { fixed, switches, skip, count };
        macros.check_names_in_skip().and_then(|()| macros.is_skipped(0)).map_err(|message| ("skip", message))?;
        Ok(macros)
    }

    /// The index of each switch's value.
    pub(crate) fn digits(&self, number: u32) -> impl Iterator<Item = usize> {
        self.switches.iter().scan(self.count, move |weight, switch| {
            let radix = switch.values.len() as u32;
            *weight /= radix;
            Some((number / *weight % radix) as usize)
        })
    }

    pub(crate) fn values(&self, number: u32) -> impl Iterator<Item = (&str, &Value)> {
        self.switches.iter().zip(self.digits(number)).map(|(switch, digit)| (&*switch.name, &switch.values[digit]))
    }

    pub(crate) fn defines(&self, number: u32) -> Vec<(&str, &str)> {
        let all = self.fixed.iter().map(|(name, value)| (&**name, value)).chain(self.values(number));
        all.filter_map(|(name, value)| Some((name, value.definition()?))).collect()
    }

    fn all_values(&self) -> impl Iterator<Item = &Value> {
        self.fixed.values().chain(self.switches.iter().flat_map(|switch| &switch.values))
    }

    /// In C a misspelt name is 0, which here would quietly build the wrong permutations.
    fn check_names_in_skip(&self) -> Result<(), String> {
        let names = self.fixed.keys().chain(self.switches.iter().map(|switch| &switch.name)).map(String::as_str);
        let known: Vec<&str> =
            names.chain(self.all_values().map(Value::label)).chain(["defined", "true", "false"]).collect();
        let words = self.skip.iter().flat_map(|skip| skip.split(|character| !is_identifier_character(character)));
        let Some(unknown) = words.into_iter().find(|word| is_identifier(word) && !known.contains(word)) else {
            return Ok(());
        };
        let near = scoria_source::closest(unknown, known).map(|near| format!("; did you mean `{near}`?"));
        Err(format!("`{unknown}` is not a switch, a define or a value of one{}", near.unwrap_or_default()))
    }

    pub(crate) fn is_skipped(&self, number: u32) -> Result<bool, String> {
        static NO_KEYWORDS: Keywords = Keywords::new("");
        let Some(skip) = &self.skip else { return Ok(false) };
        let text = format!("#if {} \nskipped\n#endif\n", skip.replace(['\n', '\r'], " "));
        let define = |(name, value): (&str, &str)| MacroOption::Define { name: name.into(), value: value.into() };
        let macros: Vec<_> = self.defines(number).into_iter().map(define).collect();
        let (mut session, mut no_includes) = (Session::new(&NO_KEYWORDS), NoIncludes);
        let input = Input { macros: &macros, ..Input::new(SourceFile::new("skip", text.as_bytes()), &mut no_includes) };
        let first = Preprocessor::new(input, self, &mut session).next(&mut session);
        let error = session.diagnostics.iter().next();
        error.map_or(Ok(first.kind != TokenKind::End), |error| Err(error.message.clone()))
    }
}

/// Gives each word that is some macro's value a number of its own, so that `TYPE == half` can be tested.
impl Dialect for Macros {
    fn predefined(&self, name: &str, _: Option<Version>) -> Option<i64> {
        let is_macro = self.fixed.contains_key(name) || self.switches.iter().any(|switch| switch.name == name);
        if is_macro || matches!(name, "true" | "false") {
            return None;
        }
        self.all_values().position(|value| value.label() == name).map(|index| i64::MAX - index as i64)
    }

    fn rules(&self, _: Option<Version>) -> Rules {
        Rules { has_cpp_extensions: true, ..Rules::default() }
    }
}

pub(crate) fn is_identifier_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(super) fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit()) && word.chars().all(is_identifier_character)
}
