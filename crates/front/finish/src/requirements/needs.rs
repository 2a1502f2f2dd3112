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
            self.extensions_for_implied(capability);
        }
    }

    fn extensions_for_implied(&mut self, capability: Capability) {
        self.extension_for(capability.info());
        implied(capability).iter().for_each(|&implied| self.extensions_for_implied(implied));
    }

    pub(super) fn named_extension(&mut self, name: &str) {
        if !self.named_extensions.iter().any(|known| known == name) {
            self.named_extensions.push(name.to_owned());
        }
    }

    /// Requires what the grammar says that an opcode, an enumerant or an extended instruction needs.
    pub(super) fn item(&mut self, info: Option<&'static Info>) {
        match info.map_or(&[][..], Info::capabilities) {
            // Every module has `Shader`, which implies `Matrix`.
            [] | [Capability::Matrix | Capability::Shader] => {}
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
            capability == wanted || implied(capability).iter().any(|&implied| gives(implied, wanted))
        }
        self.capabilities.iter().any(|&capability| gives(capability, wanted))
    }

    /// Lower is better: what the device has anyway, then what the source asked for, then the most widely supported.
    fn rank(&self, capability: Capability, module: &Module) -> u8 {
        match (capability, capability.info()) {
            (Capability::Kernel | Capability::Addresses, _) | (_, None) => u8::MAX,
            (_, Some(info)) if self.is_core(info) => 0,
            (_, Some(info)) => {
                let rank = info.extensions().iter().map(|&extension| extension_rank(extension, module)).min();
                // A ray-tracing stage has settled its own choice, so an acceleration structure here is for a query.
                rank.map_or(u8::MAX - 1, |rank| 2 * rank - u8::from(capability == Capability::RayQueryKHR))
            }
        }
    }

    pub(super) fn declare(mut self, module: &mut Module) {
        for choice in std::mem::take(&mut self.capability_choices) {
            if !choice.iter().any(|&capability| self.has(capability))
                && let Some(&best) = choice.iter().min_by_key(|&&capability| self.rank(capability, module))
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
            if !choice.iter().any(is_declared)
                && let Some(best) = choice.iter().min_by_key(|&&extension| extension_rank(extension, module))
            {
                module.require_extension(best.name());
            }
        }
        module.extensions.sort_unstable();
    }
}

fn implied(capability: Capability) -> &'static [Capability] {
    capability.info().map_or(&[], Info::capabilities)
}

fn extension_rank(extension: Extension, module: &Module) -> u8 {
    match extension.name().split('_').nth(1) {
        _ if is_named_in_source(extension, module) => 1,
        Some("KHR") => 2,
        Some("EXT") => 3,
        _ => 4,
    }
}

/// Whether the source asked for this extension's twin, as `GL_NV_x` is to `SPV_NV_x`.
fn is_named_in_source(extension: Extension, module: &Module) -> bool {
    fn without_prefix(name: &str) -> Option<&str> {
        name.split_once('_').map(|(_, rest)| rest)
    }
    module.source_extensions.iter().any(|name| without_prefix(name) == without_prefix(extension.name()))
}
