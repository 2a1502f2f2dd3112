//! The requirements found so far, and the choice among alternatives once all are known.

use scoria_ir::Module;
use scoria_spirv::{Capability, Extension, Info, Version};

pub(super) struct Needs {
    version: Version,
    capabilities: Vec<Capability>,
    /// Lists of which any one will do. The choice waits, since a later requirement often settles it.
    capability_choices: Vec<&'static [Capability]>,
    extension_choices: Vec<&'static [Extension]>,
    /// Extensions that the grammar does not know.
    named_extensions: Vec<String>,
}

impl Needs {
    /// Starts from the capabilities that the front end declared.
    pub(super) fn new(module: &Module) -> Self {
        let (capabilities, capability_choices, extension_choices, named_extensions) = Default::default();
        let mut needs =
            Self { version: module.version, capabilities, capability_choices, extension_choices, named_extensions };
        module.capabilities.iter().for_each(|&capability| needs.capability(capability));
        needs
    }

    pub(super) fn capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            self.extension_for(capability.info());
        }
    }

    pub(super) fn named_extension(&mut self, name: &str) {
        if !self.named_extensions.iter().any(|known| known == name) {
            self.named_extensions.push(name.to_owned());
        }
    }

    /// Requires what the grammar says that an opcode, an enumerant or an extended instruction needs.
    pub(super) fn item(&mut self, info: Option<&'static Info>) {
        match info.map_or(&[][..], Info::capabilities) {
            [] => {}
            &[only] => self.capability(only),
            choice if self.capability_choices.contains(&choice) => {}
            choice => self.capability_choices.push(choice),
        }
        self.extension_for(info);
    }

    fn extension_for(&mut self, info: Option<&'static Info>) {
        let Some(choice) = info.filter(|&info| !self.is_core(info)).map(Info::extensions) else { return };
        if !choice.is_empty() && !self.extension_choices.contains(&choice) {
            self.extension_choices.push(choice);
        }
    }

    fn is_core(&self, info: &Info) -> bool {
        info.version().is_some_and(|version| version <= self.version)
    }

    /// Whether `wanted` is required, or implied by what is.
    pub(super) fn has(&self, wanted: Capability) -> bool {
        fn gives(capability: Capability, wanted: Capability) -> bool {
            let implied = capability.info().map_or(&[][..], Info::capabilities);
            capability == wanted || implied.iter().any(|&implied| gives(implied, wanted))
        }
        self.capabilities.iter().any(|&capability| gives(capability, wanted))
    }

    /// Lower is better: what asks least of the device.
    fn rank(&self, capability: Capability) -> u8 {
        match (capability, capability.info()) {
            (Capability::Kernel | Capability::Addresses, _) | (_, None) => u8::MAX,
            // A ray-tracing stage has settled its own choice, so an acceleration structure here is for a query.
            (Capability::RayQueryKHR, _) => 0,
            (_, Some(info)) if self.is_core(info) => 0,
            (_, Some(info)) => {
                info.extensions().iter().map(|&extension| vendor_rank(extension)).min().unwrap_or(u8::MAX - 1)
            }
        }
    }

    pub(super) fn declare(mut self, module: &mut Module) {
        for choice in std::mem::take(&mut self.capability_choices) {
            if !choice.iter().any(|&capability| self.has(capability))
                && let Some(&best) = choice.iter().min_by_key(|&&capability| self.rank(capability))
            {
                self.capability(best);
            }
        }
        self.capabilities.sort_unstable();
        module.capabilities = self.capabilities;

        self.named_extensions.iter().for_each(|name| module.require_extension(name));
        self.extension_choices.sort_by_key(|choice| choice.len());
        for choice in self.extension_choices {
            let is_declared = |extension: &Extension| module.extensions.iter().any(|name| name == extension.name());
            let rank = |&&extension: &&Extension| (!is_named_in_source(extension, module), vendor_rank(extension));
            if !choice.iter().any(is_declared)
                && let Some(best) = choice.iter().min_by_key(rank)
            {
                module.require_extension(best.name());
            }
        }
        module.extensions.sort_unstable();
    }
}

fn vendor_rank(extension: Extension) -> u8 {
    match extension.name().split('_').nth(1) {
        Some("KHR") => 1,
        Some("EXT") => 2,
        _ => 3,
    }
}

/// Whether the source asked for this extension's twin, as `GL_NV_x` is to `SPV_NV_x`.
fn is_named_in_source(extension: Extension, module: &Module) -> bool {
    fn without_prefix(name: &str) -> Option<&str> {
        name.split_once('_').map(|(_, rest)| rest)
    }
    module.source_extensions.iter().any(|name| without_prefix(name) == without_prefix(extension.name()))
}
