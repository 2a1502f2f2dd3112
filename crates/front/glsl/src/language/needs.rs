//! When a feature is available: from which versions, with which extensions, in which stages.

use super::{Clients, Extension, Language, Stages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Needs {
    desktop: u16,
    es: u16,
    /// Any one of these gives the feature in every version.
    extensions: [Option<Extension>; 4],
    stages: Stages,
    clients: Clients,
}

/// A version that no shader has.
pub(crate) const NEVER: u16 = u16::MAX;
pub(crate) const ALWAYS: Needs = since(0, 0);
pub(crate) const DESKTOP_ONLY: Needs = since(0, NEVER);
pub(crate) const VULKAN_ONLY: Needs = ALWAYS.only_for(Clients::ANY_VULKAN);
pub(crate) const COUNTERS: Needs = since(420, 310).or(Extension::ARB_shader_atomic_counters);

/// A feature of these desktop and ES versions and all later ones.
pub(crate) const fn since(desktop: u16, es: u16) -> Needs {
    Needs { desktop, es, extensions: [None; 4], stages: Stages::ALL, clients: Clients::ALL }
}

/// A feature that only an extension gives.
pub(crate) const fn with(extension: Extension) -> Needs {
    since(NEVER, NEVER).or(extension)
}

impl Needs {
    pub(crate) const fn or(mut self, extension: Extension) -> Self {
        let mut free = 0;
        while self.extensions[free].is_some() {
            free += 1;
        }
        self.extensions[free] = Some(extension);
        self
    }

    pub(crate) const fn only(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    pub(crate) const fn only_for(self, clients: Clients) -> Self {
        Self { clients, ..self }
    }

    pub(crate) const fn is_always(&self) -> bool {
        let is_everywhere =
            Stages::ALL.without(self.stages).is_empty() && Clients::ALL.without(self.clients).is_empty();
        self.desktop == 0 && self.es == 0 && is_everywhere
    }

    /// Whether some version or extension could give the feature to this stage and client.
    pub(crate) fn applies(&self, language: &Language) -> bool {
        language.stage.is(self.stages) && self.clients.has(language.client)
    }

    fn version(&self, language: &Language) -> u16 {
        if language.is_es { self.es } else { self.desktop }
    }

    /// Whether the version or an extension gives the feature, in some stage.
    #[inline]
    pub(crate) fn is_enabled(&self, language: &Language) -> bool {
        language.version >= self.version(language).into()
            || self.extensions.iter().flatten().any(|it| language.has(*it))
    }

    #[inline]
    pub(crate) fn is_met(&self, language: &Language) -> bool {
        self.applies(language) && self.is_enabled(language)
    }

    /// Why the feature is missing, to follow its name, and what would bring it.
    pub(crate) fn explain(&self, language: &Language) -> (String, Option<String>) {
        if !language.stage.is(self.stages) {
            return (format!("is not available in {} shaders", language.stage.name()), None);
        } else if !self.applies(language) {
            let client = if language.client == Clients::OPENGL { "OpenGL" } else { "Vulkan" };
            return (format!("is not available in {client}"), None);
        }
        let profile = if language.is_es { " es" } else { "" };
        let version = Some(self.version(language)).filter(|version| *version != NEVER);
        let suits_profile = |it: &&Extension| !(language.is_es && it.name().starts_with("GL_ARB"));
        let extension = self.extensions.iter().flatten().find(suits_profile).map(|it| it.name());
        let line = extension.map(|name| format!("add `#extension {name} : require`"));
        let reason = match (version, extension) {
            (Some(version), Some(name)) => format!("needs version {version}{profile} or the extension {name}"),
            (Some(version), None) => format!("needs version {version}{profile}"),
            (None, Some(name)) => format!("needs the extension {name}"),
            (None, None) => format!("is not available in version {}{profile}", language.version),
        };
        (reason, line.or(version.map(|version| format!("use `#version {version}{profile}`"))))
    }
}
