//! An application's pipeline layout.

use scoria_interface::{Finding, Shader, check_pipeline};
use scoria_spirv::TargetEnv;

use crate::{Diagnostic, Error, Location, Module, Severity, Source};

/// The descriptor sets and push constants of a Vulkan pipeline, and what is known of its device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineLayout(pub(crate) scoria_interface::PipelineLayout);

impl PipelineLayout {
    /// Reads a layout file, which is TOML.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        source.require_text()?;
        scoria_interface::PipelineLayout::from_toml(source.text()).map(Self).map_err(|error| {
            let location = Some(Location::in_source(source, error.range));
            Diagnostic { location, ..Diagnostic::new(Severity::Error, error.message) }.into()
        })
    }

    /// Checks the entry point of this name, or the first, against the layout, and gives any warnings.
    pub(crate) fn check(&self, module: &Module, entry_point: Option<&str>) -> Result<Vec<Diagnostic>, Error> {
        let reflection = scoria_interface::reflect(module.words()).map_err(Error::message)?;
        let entry = reflection.entry_points.iter().find(|entry| entry_point.is_none_or(|name| entry.name == name));
        let shader = entry.map(|entry| Shader { name: &entry.name, module: &reflection, entry });
        let findings = check_pipeline(shader.as_slice(), Some(&self.0), TargetEnv::Vulkan1_4);
        let has_errors = findings.iter().any(|finding| finding.is_error);
        let diagnostic = |finding: Finding| {
            let severity = if finding.is_error { Severity::Error } else { Severity::Warning };
            Diagnostic { vuid: finding.vuid, ..Diagnostic::new(severity, finding.message) }
        };
        let diagnostics = findings.into_iter().map(diagnostic).collect();
        if has_errors { Err(Error { diagnostics }) } else { Ok(diagnostics) }
    }
}
