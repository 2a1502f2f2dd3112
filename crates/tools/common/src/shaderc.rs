//! What glslc and libshaderc have in common: their defaults, what follows from their options, and their messages.

use scoria::{DebugInfo, Diagnostic, Optimization, Options, Severity, Warnings};

use crate::{glslang_options, one_line};

/// Where shaderc's defaults are not glslang's.
pub const LIMITS: [(&str, i32); 17] = [
    ("MaxLights", 8),
    ("MaxTextureUnits", 2),
    ("MaxTextureCoords", 8),
    ("MaxVertexAttribs", 16),
    ("MaxVaryingFloats", 60),
    ("MaxVertexTextureImageUnits", 16),
    ("MaxTextureImageUnits", 16),
    ("MaxFragmentUniformComponents", 1024),
    ("MaxDrawBuffers", 8),
    ("MaxVertexUniformVectors", 256),
    ("MaxVaryingVectors", 15),
    ("MaxFragmentUniformVectors", 256),
    ("MaxComputeUniformComponents", 512),
    ("MaxGeometryUniformComponents", 512),
    ("MaxGeometryVaryingComponents", 60),
    ("MaxFragmentAtomicCounterBuffers", 0),
    ("MaxAtomicCounterBufferSize", 32),
];

pub fn default_options() -> Options {
    let mut options = glslang_options();
    for (name, value) in LIMITS {
        options.set_limit(name, value).expect("the table has only names of limits");
    }
    options
}

/// Makes warnings errors, unless they are dropped.
pub fn deny_warnings(options: &mut Options) {
    if options.warnings != Warnings::Ignore {
        options.warnings = Warnings::Deny;
    }
}

/// Call once all options are set. shaderc validates, and strips names, only on its way through the optimizer.
pub fn settle(options: &mut Options) {
    options.validate = options.optimization != Optimization::None;
    if options.validate && options.debug_info != DebugInfo::Lines {
        options.debug_info = DebugInfo::None;
    }
}

/// How many messages there have been.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub warnings: usize,
    pub errors: usize,
}

impl Tally {
    /// Counts the diagnostics, and gives a line for each. `input` is the place of those that have none.
    pub fn lines(&mut self, input: &str, diagnostics: &[Diagnostic]) -> String {
        let mut lines = String::new();
        for diagnostic in diagnostics {
            *if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.warnings } += 1;
            let place = match &diagnostic.location {
                Some(at) if at.line > 0 => &format!("{}:{}", at.file, at.line),
                Some(at) => &at.file,
                None => input,
            };
            lines += &format!("{place}: {}: {}\n", diagnostic.severity, one_line(diagnostic));
        }
        lines
    }
}
