//! Which versions of GLSL have what, in the core or by an extension.

use std::fmt::Display;

use scoria_text::Result;

use crate::printer::Printer;
use crate::{Error, Options};

pub(crate) const NEVER: u32 = u32::MAX;

const DESKTOP_VERSIONS: [u32; 8] = [330, 400, 410, 420, 430, 440, 450, 460];
const ES_VERSIONS: [u32; 3] = [300, 310, 320];

#[derive(Clone, Copy, Debug)]
struct Support {
    /// The first version that has it in the core.
    core: u32,
    /// The first version that has it through the extension.
    extended: u32,
    extension: &'static str,
}

/// What it takes to use a feature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    desktop: Support,
    es: Support,
    only_vulkan: bool,
}

pub(crate) const ALWAYS: Needs = since(0, 0);
pub(crate) const DESKTOP: Needs = since(0, NEVER);
pub(crate) const COMPUTE: Needs = since(430, 310);
pub(crate) const STORAGE_IMAGES: Needs = since(420, 310);
pub(crate) const GPU_SHADER_5: Needs = since(400, 320).or_es(310, "GL_EXT_gpu_shader5");
pub(crate) const INTEGER_FUNCTIONS: Needs = since(400, 310);
pub(crate) const SELECT_ANY_TYPE: Needs = since(450, 310);
pub(crate) const GEOMETRY: Needs = since(0, 320).or_es(310, "GL_EXT_geometry_shader");
pub(crate) const TESSELLATION: Needs = since(400, 320).or_es(310, "GL_EXT_tessellation_shader");
pub(crate) const SAMPLE_INTERPOLATION: Needs = since(400, 320).or_es(300, "GL_OES_shader_multisample_interpolation");
pub(crate) const STAGE_BLOCKS: Needs = since(0, 320).or_es(310, "GL_EXT_shader_io_blocks");
pub(crate) const ENHANCED_LAYOUTS: Needs = since(440, NEVER);
pub(crate) const NON_UNIFORM: Needs = vulkan("GL_EXT_nonuniform_qualifier");
pub(crate) const MEMORY_SCOPES: Needs = vulkan("GL_KHR_memory_scope_semantics");
pub(crate) const MESH: Needs = vulkan("GL_EXT_mesh_shader");
pub(crate) const RAY_TRACING: Needs = since(NEVER, NEVER).or_desktop(460, "GL_EXT_ray_tracing").only_vulkan();
pub(crate) const RAY_QUERY: Needs = since(NEVER, NEVER).or_desktop(460, "GL_EXT_ray_query").only_vulkan();

pub(crate) const fn since(desktop: u32, es: u32) -> Needs {
    const fn core(core: u32) -> Support {
        Support { core, extended: NEVER, extension: "" }
    }
    Needs { desktop: core(desktop), es: core(es), only_vulkan: false }
}

/// An extension that both kinds of GLSL have.
pub(crate) const fn extension(name: &'static str) -> Needs {
    since(NEVER, NEVER).or_desktop(0, name).or_es(0, name)
}

pub(crate) const fn desktop_extension(name: &'static str) -> Needs {
    since(NEVER, NEVER).or_desktop(0, name)
}

pub(crate) const fn vulkan(name: &'static str) -> Needs {
    extension(name).only_vulkan()
}

impl Needs {
    pub(crate) const fn or_desktop(self, extended: u32, extension: &'static str) -> Self {
        Self { desktop: Support { core: self.desktop.core, extended, extension }, ..self }
    }

    pub(crate) const fn or_es(self, extended: u32, extension: &'static str) -> Self {
        Self { es: Support { core: self.es.core, extended, extension }, ..self }
    }

    const fn only_vulkan(self) -> Self {
        Self { only_vulkan: true, ..self }
    }

    fn support(self, options: &Options) -> Support {
        if options.es { self.es } else { self.desktop }
    }

    pub(crate) fn is_core(self, options: &Options) -> bool {
        self.support(options).core <= options.version
    }

    pub(crate) fn is_met(self, options: &Options) -> bool {
        let support = self.support(options);
        support.core.min(support.extended) <= options.version && (options.vulkan || !self.only_vulkan)
    }

    /// The targets that have it, for an error.
    fn targets(self, options: &Options) -> String {
        let least = |support: Support, language: &str, lowest: u32| {
            let version = support.core.min(support.extended).max(lowest);
            (version != NEVER).then(|| format!("{language} {}.{:02}", version / 100, version % 100))
        };
        match (least(self.desktop, "GLSL", DESKTOP_VERSIONS[0]), least(self.es, "GLSL ES", ES_VERSIONS[0])) {
            _ if self.only_vulkan && !options.vulkan => "Vulkan GLSL".to_owned(),
            (Some(desktop), Some(es)) => format!("{desktop} or {es}"),
            (desktop, es) => desktop.or(es).unwrap_or_default(),
        }
    }
}

pub(crate) fn check_version(options: &Options) -> Result<()> {
    let (known, language) = if options.es { (&ES_VERSIONS[..], "GLSL ES") } else { (&DESKTOP_VERSIONS[..], "GLSL") };
    let known = &known[usize::from(options.vulkan && options.es)..];
    if known.contains(&options.version) {
        return Ok(());
    }
    let list = known.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    Err(Error::new(format!("the version of {language} must be one of {list}, not {}", options.version)))
}

impl Printer<'_> {
    /// Enables the extension for a feature if it needs one, or says which versions have it.
    pub(crate) fn require(&mut self, what: impl Display, needs: Needs) -> Result<()> {
        if !needs.is_met(self.options) {
            return Err(Error::new(format!("{what} needs {}", needs.targets(self.options))));
        }
        let extension = needs.support(self.options).extension;
        if !needs.is_core(self.options) && !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
        Ok(())
    }
}
