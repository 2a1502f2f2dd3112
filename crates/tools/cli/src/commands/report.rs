//! The diagnostics of a command, as excerpts or as JSON.

use std::io::IsTerminal;

use scoria::{Diagnostic, Error, Location, Severity};
pub(super) use scoria_common::plain_error;
use scoria_interface::Finding;
use serde_json::{Map, Value};

use crate::failure::{Failure, Outcome};
use crate::io;

const FAILED: u8 = 1;

pub(super) fn has_colours() -> bool {
    std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Where JSON goes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Style {
    Text,
    JsonOnStdout,
    /// Standard output is taken by the command's result.
    JsonOnStderr,
}

#[derive(Debug, Default)]
pub(super) struct Report {
    diagnostics: Vec<Diagnostic>,
    /// What a command has to add to the JSON.
    pub(super) results: Map<String, Value>,
}

impl Report {
    /// Adds diagnostics. Those with no place are put down to `file`.
    pub(super) fn add(&mut self, file: Option<&str>, diagnostics: &[Diagnostic]) {
        for mut diagnostic in diagnostics.iter().cloned() {
            diagnostic.location = diagnostic.location.take().or_else(|| Some(Location::new(file?, 0, 0)));
            self.diagnostics.push(diagnostic);
        }
    }

    /// The value, or none once its error has been added.
    pub(super) fn take<T>(&mut self, file: Option<&str>, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.add(file, error.diagnostics())).ok()
    }

    /// Adds findings. Those about no shader are put down to `layout_file`.
    pub(super) fn add_findings(&mut self, layout_file: Option<&str>, findings: Vec<Finding>) {
        for finding in findings {
            self.add(finding.shader.as_deref().or(layout_file), &[diagnostic_of(&finding)]);
        }
    }

    /// Prints everything, and fails if there was an error.
    pub(super) fn finish(mut self, style: Style) -> Outcome {
        self.results.insert("diagnostics".into(), self.diagnostics.iter().map(scoria_build::diagnostic_json).collect());
        let results = Value::from(std::mem::take(&mut self.results));
        let as_json = || format!("{results:#}\n");
        match style {
            Style::Text => io::complain(&self.text()),
            Style::JsonOnStderr => io::complain(&as_json()),
            Style::JsonOnStdout => {
                io::print(as_json()).map_err(|error| Failure::new(FAILED, format!("error: {error}")))?
            }
        }
        let has_errors = self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_errors { Err(Failure::reported(FAILED)) } else { Ok(()) }
    }

    fn text(&self) -> String {
        let colours = has_colours();
        let render = |diagnostic| if colours { format!("{diagnostic:#}\n") } else { format!("{diagnostic}\n") };
        self.diagnostics.iter().map(render).collect::<Vec<_>>().join("\n")
    }
}

fn diagnostic_of(finding: &Finding) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(if finding.is_error { Severity::Error } else { Severity::Warning }, &finding.message);
    diagnostic.vuid.clone_from(&finding.vuid);
    diagnostic
}
