//! `#version`, `#extension` and `#pragma`.

use scoria_source::{Behavior, Diagnostic, Profile, Severity, Span, Symbol, Token, Version};

use super::Checker;
use super::report::suggestion;
use crate::language::{Clients, Extension, Extensions};

const DESKTOP_VERSIONS: [u32; 10] = [140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES_VERSIONS: [u32; 2] = [310, 320];

#[derive(Default)]
pub(super) struct Pragmas {
    pub(super) storage_buffer_class: bool,
    all_invariant: bool,
}

impl Checker<'_> {
    pub(super) fn check_version(&mut self, version: Option<Version>, span: Span) {
        let is_es = self.language.is_es;
        let (client, desktop) = match self.language.client {
            Clients::OPENGL => ("OpenGL's SPIR-V", &DESKTOP_VERSIONS[2..]),
            _ => ("Vulkan", &DESKTOP_VERSIONS[..]),
        };
        let problem = match version {
            None => "the shader has no `#version` line".to_owned(),
            Some(Version { number, .. }) if !if is_es { &ES_VERSIONS[..] } else { desktop }.contains(&number) => {
                format!("version {number} cannot be compiled for {client}")
            }
            Some(Version { number, profile }) if is_es && profile != Some(Profile::Es) => {
                format!("version {number} needs the profile `es`")
            }
            Some(Version { profile: Some(Profile::Compatibility), .. }) => {
                format!("{client} has no compatibility profile")
            }
            Some(Version { number: 140, profile: Some(_) }) => "version 140 has no profiles".to_owned(),
            Some(_) => return,
        };
        let help = format!("the versions are {} to 460, 310 es and 320 es", desktop[0]);
        self.report(Diagnostic::error(span, problem).help(help));
        self.language.version = if is_es { 320 } else { 460 };
    }

    pub(crate) fn extension(&mut self, name: Symbol, behavior: Behavior, span: Span) {
        let text = self.session.names.text(name);
        match (Extension::from_name(text), behavior) {
            (Some(extension), Behavior::Disable) => self.named_extensions.retain(|named| *named != extension),
            (Some(extension), _) => {
                self.named_extensions.push(extension);
                self.language.extensions.insert(extension);
                if !self.program.source_extensions.contains(&name) {
                    self.program.source_extensions.push(name);
                }
            }
            (None, Behavior::Disable) if text == "all" => self.named_extensions.clear(),
            (None, Behavior::Warn) if text == "all" => self.language.extensions = Extensions::ALL,
            (None, _) if text == "all" => self.reject(span, "`all` takes only `warn` or `disable`"),
            (None, _) => {
                let severity = if behavior == Behavior::Require { Severity::Error } else { Severity::Warning };
                let diagnostic = Diagnostic::new(severity, span, format!("extension not supported: {text}"));
                self.report(suggestion(text, Extension::names()).into_iter().fold(diagnostic, Diagnostic::help));
            }
        }
        if behavior == Behavior::Disable {
            self.language.extensions = Extensions::default();
            self.named_extensions.iter().for_each(|named| self.language.extensions.insert(*named));
        }
        self.scopes.forget_words();
    }

    pub(crate) fn is_all_invariant(&self) -> bool {
        self.pragmas.all_invariant
    }

    /// A pragma that is not known is ignored, as the specification says.
    pub(crate) fn pragma(&mut self, tokens: &[Token]) {
        let words: Vec<&str> = tokens.iter().map(|token| token.text(&self.session.names)).collect();
        match words[..] {
            ["use_storage_buffer"] => self.pragmas.storage_buffer_class = true,
            ["use_vulkan_memory_model"] => self.program.vulkan_memory_model = true,
            ["use_variable_pointers"] => self.program.capabilities.push(scoria_spirv::Capability::VariablePointers),
            ["STDGL", "invariant", "(", "all", ")"] => self.pragmas.all_invariant = true,
            _ => {}
        }
    }
}
