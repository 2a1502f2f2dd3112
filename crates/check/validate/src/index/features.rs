//! The capabilities and extensions that a module declares.

use scoria_spirv::{Capability, Extension};

/// Registered capabilities have numbers below this.
const CAPABILITY_LIMIT: usize = 8192;

pub(super) struct Features {
    capabilities: [u64; CAPABILITY_LIMIT / 64],
    extensions: [bool; Extension::COUNT],
}

impl Default for Features {
    fn default() -> Self {
        Self { capabilities: [0; _], extensions: [false; _] }
    }
}

impl Features {
    /// Declares a capability and all that it implies.
    pub(super) fn declare(&mut self, capability: Capability) {
        if let (false, Some(info)) = (self.has(capability), capability.info())
            && let Some(bits) = self.capabilities.get_mut(capability.0 as usize / 64)
        {
            *bits |= 1 << (capability.0 % 64);
            info.capabilities().iter().for_each(|&implied| self.declare(implied));
        }
    }

    pub(super) fn declare_extension(&mut self, name: &str) {
        if let Some(extension) = Extension::from_name(name) {
            self.extensions[usize::from(extension.0)] = true;
        }
    }

    #[inline]
    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.get(capability.0 as usize / 64).is_some_and(|bits| bits >> (capability.0 % 64) & 1 != 0)
    }

    pub(super) fn has_extension(&self, extension: Extension) -> bool {
        self.extensions[usize::from(extension.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_capability_of_the_grammar_fits() {
        assert!(Capability::KIND.enumerants().iter().all(|info| (info.value() as usize) < CAPABILITY_LIMIT));
    }
}
