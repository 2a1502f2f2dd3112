//! The options that only GLSL has.

#[cfg(feature = "glsl")]
use crate::{Diagnostic, Error, Location, Options, Severity, Source};

/// How GLSL that was written for OpenGL is compiled for Vulkan: see [`Options::relaxed_rules`](crate::Options).
///
/// Uniforms outside blocks are gathered into one uniform block, and atomic counters into a storage block for each of
/// their bindings. `gl_VertexID` and `gl_InstanceID` stand for Vulkan's indices, which include a draw's bases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelaxedRules {
    /// The uniform block's name: `gl_DefaultUniformBlock` by default.
    pub uniform_block: String,
    /// Its descriptor set.
    pub uniform_set: Option<u32>,
    /// Its binding, which it needs unless bindings are automatic.
    pub uniform_binding: Option<u32>,
    /// What comes before `_` and the binding in a storage block's name: `gl_AtomicCounterBlock` by default.
    pub counter_block: String,
    /// The descriptor set of those blocks.
    pub counter_set: Option<u32>,
}

impl Default for RelaxedRules {
    fn default() -> Self {
        Self {
            uniform_block: "gl_DefaultUniformBlock".into(),
            uniform_set: None,
            uniform_binding: None,
            counter_block: "gl_AtomicCounterBlock".into(),
            counter_set: None,
        }
    }
}

#[cfg(feature = "glsl")]
impl Options {
    /// Sets a limit by its name in glslang's configuration files, such as `MaxDrawBuffers`.
    ///
    /// That is the value of its `gl_…` constant. A workgroup's size, a count of vertices or primitives, a texel offset,
    /// and the declared size of the clip or cull distances must keep within a limit that is set.
    pub fn set_limit(&mut self, name: &str, value: i32) -> Result<(), Error> {
        if !scoria_glsl::is_limit(name) {
            return Err(Error::message(format!("there is no limit named `{name}`")));
        }
        self.limits.push((name.to_owned(), value));
        Ok(())
    }

    /// Sets the limits of a configuration file: names and numbers in turn, with white space between them.
    pub fn read_limits(&mut self, file: &Source) -> Result<(), Error> {
        let mut words = file.text().split_whitespace();
        while let Some(name) = words.next() {
            let value = words.next().and_then(|value| value.parse().ok());
            let outcome = value.ok_or_else(|| Error::message(format!("the limit `{name}` needs a number after it")));
            if let Err(mut error) = outcome.and_then(|value| self.set_limit(name, value)) {
                let start = name.as_ptr().addr() - file.text().as_ptr().addr();
                let location = Some(Location::in_source(file, start..start + name.len()));
                let message = error.diagnostics.remove(0).message;
                return Err(Diagnostic { location, ..Diagnostic::new(Severity::Error, message) }.into());
            }
        }
        Ok(())
    }
}
