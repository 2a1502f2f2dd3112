//! A vertex shader's inputs, against the attributes that feed them.

use scoria_spirv::StorageClass;

use super::slots::{Slot, slots};
use super::{Finding, Shader};
use crate::Numbers;

/// What a `VkVertexInputAttributeDescription` gives the shader.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub location: u32,
    /// What messages call its format.
    pub format: &'static str,
    pub numbers: Numbers,
    /// How many components of 64 bits it has. With more than two, it fills the next location too.
    pub wide_components: u32,
}

impl Attribute {
    fn feeds(&self, location: u32) -> bool {
        self.location == location || self.wide_components > 2 && location.checked_sub(1) == Some(self.location)
    }

    /// The rule that it breaks by feeding `input`, which starts at `component`, and how.
    fn mismatch(&self, input: &Slot<'_>, component: u32) -> Option<(&'static str, String)> {
        let (wanted, is_wide) = (Numbers::of(input.scalar), input.scalar.width() == 64);
        let count = self.wide_components;
        let (rule, takes, gives) = match (is_wide, count) {
            _ if wanted != self.numbers => ("Input-08733", wanted.name().into(), self.numbers.name().into()),
            (false, 1..) => ("pVertexInputState-08929", "32 bits or fewer".into(), "64".into()),
            (true, 0) => ("pVertexInputState-08930", "64 bits".into(), "fewer".into()),
            (true, _) if component / 2 + input.rows > count => {
                let takes = format!("{} components of 64 bits", component / 2 + input.rows);
                ("pVertexInputState-09198", takes, count.to_string())
            }
            _ => return None,
        };
        Some((rule, format!("`{}` takes {takes}, but {} gives {gives}", input.variable.name, self.format)))
    }
}

/// `has_defaults` says that the device gives a value to an input that has no attribute.
pub fn check_vertex_inputs(shader: Shader<'_>, attributes: &[Attribute], has_defaults: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut previous = None;
    for ((location, component), input) in slots(shader, StorageClass::Input) {
        if previous.replace((location, input.variable.id)) == Some((location, input.variable.id)) {
            continue;
        }
        let fault = match attributes.iter().find(|attribute| attribute.feeds(location)) {
            Some(attribute) if attribute.location == location => attribute.mismatch(&input, component),
            None if !has_defaults => Some((
                "Input-07904",
                format!("the input `{}`, at location {location}, has no attribute", input.variable.name),
            )),
            _ => None,
        };
        findings.extend(fault.map(|(rule, message)| {
            Finding::error(message).about(shader).at(input.variable).breaking(shader.pipeline_vuid(rule))
        }));
    }
    findings
}
