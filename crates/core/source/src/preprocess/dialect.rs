//! What a language tells the preprocessor, and the directives that the preprocessor leaves to the language.

use std::fmt;

use crate::{Symbol, Token};

/// A language, as the preprocessor sees it.
pub trait Dialect {
    /// The value of `name` if the language predefines it. Asked at most once a name, when the name is first met.
    fn predefined(&self, name: &str, version: Option<Version>) -> Option<i64>;

    fn rules(&self, version: Option<Version>) -> Rules;
}

/// Where a language departs from C, whose rules are the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Names that start with this, and predefined names, cannot be defined or undefined.
    pub reserved_prefix: Option<&'static str>,
    /// In `#if`, a name that is not a macro is an error rather than 0.
    pub undefined_is_error: bool,
    /// `#line` gives the number of its own line rather than of the next.
    pub line_sets_previous: bool,
    /// Defining a macro again, differently, is an error rather than a warning.
    pub redefinition_is_error: bool,
    /// `__FILE__` is the source string number rather than the file's name.
    pub file_is_number: bool,
    /// An argument beside `##` has its macros expanded first.
    pub expands_before_pasting: bool,
    /// As in C++ compilers: `true` is 1 in `#if`, `, ## __VA_ARGS__` drops its comma when there are no arguments, and
    /// text after the name in `#ifdef`, `#undef` or `#include` gets only a warning.
    pub has_cpp_extensions: bool,
}

/// What `#version` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub profile: Option<Profile>,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.profile.map_or(Ok(()), |profile| write!(f, " {}", profile.name()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

impl Profile {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Core, Self::Compatibility, Self::Es].into_iter().find(|profile| profile.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Compatibility => "compatibility",
            Self::Es => "es",
        }
    }
}

/// What `#extension` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behavior {
    Require,
    Enable,
    Warn,
    Disable,
}

impl Behavior {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Require, Self::Enable, Self::Warn, Self::Disable].into_iter().find(|behavior| behavior.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Require => "require",
            Self::Enable => "enable",
            Self::Warn => "warn",
            Self::Disable => "disable",
        }
    }
}

/// A directive that reaches the language, at its place in the stream of tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Directive {
    Version(Version),
    Extension {
        name: Symbol,
        behavior: Behavior,
    },
    /// Any `#pragma` but `once`, with its tokens unexpanded.
    Pragma(Vec<Token>),
    /// An `#include`, which has been obeyed. A language may want an extension for it.
    Include,
}
