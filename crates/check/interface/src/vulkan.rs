//! What a Vulkan device must have for a module to run on it.

use std::fmt;

use scoria_spirv::{Capability, Decoration, TargetEnv};

use crate::{DescriptorType, Device, EntryPoint, Finding, Reflection, Stage};

/// A line for each capability and SPIR-V extension: its name, then each thing that enables it.
const ENABLERS: &str = include_str!("vulkan_enablers.txt");

const CAPABILITY_VUID: &str = "VUID-VkShaderModuleCreateInfo-pCode-08740";
const EXTENSION_VUID: &str = "VUID-VkShaderModuleCreateInfo-pCode-08742";

/// One way for a device to meet a [`Requirement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enabler {
    /// Vulkan 1.n.
    Version(u8),
    Feature(&'static str),
    Extension(&'static str),
    /// A property with its value, as `name=value`.
    Property(&'static str),
}

impl Enabler {
    fn parse(word: &'static str) -> Self {
        match word.strip_prefix("VK_VERSION_1_").and_then(|minor| minor.parse().ok()) {
            Some(minor) => Self::Version(minor),
            None if word.starts_with("VK_") => Self::Extension(word),
            None if word.contains('=') => Self::Property(word),
            None => Self::Feature(word),
        }
    }

    /// False only if what is known of the device rules it out.
    fn may_hold(self, device: &Device, env: TargetEnv) -> bool {
        match self {
            Self::Version(minor) => vulkan_minor(env).is_none_or(|available| minor <= available),
            Self::Feature(name) => device.may_have_feature(name),
            Self::Extension(name) => device.may_have_extension(name),
            Self::Property(setting) => !device.absent_properties.iter().any(|absent| absent == setting),
        }
    }
}

impl fmt::Display for Enabler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(minor) => write!(f, "Vulkan 1.{minor}"),
            Self::Feature(name) => write!(f, "the feature {name}"),
            Self::Extension(name) => write!(f, "the extension {name}"),
            Self::Property(setting) => write!(f, "the property {setting}"),
        }
    }
}

fn vulkan_minor(env: TargetEnv) -> Option<u8> {
    env.name().strip_prefix("vulkan1.")?.get(..1)?.parse().ok()
}

/// Something in a module that Vulkan 1.0 alone does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// What in the module needs it, as a phrase.
    pub cause: String,
    /// Any one will do. With none, Vulkan does not support the cause.
    pub any_of: Vec<Enabler>,
    pub vuid: &'static str,
}

impl Requirement {
    /// Adds the enablers of a row of the table. A capability has a row for each of its names.
    fn accept(&mut self, row: &'static str) {
        for enabler in row.split(' ').map(Enabler::parse) {
            if !self.any_of.contains(&enabler) {
                self.any_of.push(enabler);
            }
        }
    }

    /// A finding, if what is known of the device rules out every way to meet it.
    pub fn check(&self, device: &Device, env: TargetEnv) -> Option<Finding> {
        // A feature that is known to be off is not made up for by an extension of which nothing is known.
        let names_feature = self.any_of.iter().any(|enabler| matches!(enabler, Enabler::Feature(_)));
        let features_decide = names_feature && device.features.is_some() && device.extensions.is_none();
        let counts = |enabler: &&Enabler| !(features_decide && matches!(enabler, Enabler::Extension(_)));
        (!self.any_of.iter().filter(counts).any(|enabler| enabler.may_hold(device, env))).then(|| self.unmet())
    }

    /// The finding for a device that does not meet it.
    pub fn unmet(&self) -> Finding {
        Finding::error(format!("the device lacks what {} needs: {}", self.cause, self.alternatives()))
            .breaking(self.vuid)
    }

    /// The ways to meet it, as a phrase.
    pub fn alternatives(&self) -> String {
        if self.any_of.is_empty() {
            return "support that Vulkan does not have".into();
        }
        self.any_of.iter().map(Enabler::to_string).collect::<Vec<_>>().join(", or ")
    }
}

impl Reflection {
    /// What the module needs beyond Vulkan 1.0.
    pub fn requirements(&self) -> Vec<Requirement> {
        let for_storage = self.entry_points.iter().filter_map(|entry| self.storage_requirement(entry));
        self.declared_requirements().chain(for_storage).collect()
    }

    /// What its capabilities and extensions need.
    pub fn declared_requirements(&self) -> impl Iterator<Item = Requirement> {
        let start = |cause: String, vuid| Requirement { cause, any_of: Vec::new(), vuid };
        let mut of_capabilities: Vec<_> =
            self.capabilities.iter().map(|it| start(format!("the capability {it}"), CAPABILITY_VUID)).collect();
        let mut of_extensions: Vec<_> =
            self.extensions.iter().map(|it| start(format!("the extension {it}"), EXTENSION_VUID)).collect();
        // The layer comes here for each module, so the table is read once for all that it declares.
        for (name, row) in ENABLERS.lines().filter_map(|line| line.split_once(' ')) {
            if name.starts_with("SPV_") {
                let declared = self.extensions.iter().zip(&mut of_extensions);
                declared.filter(|(it, _)| *it == name).for_each(|(_, requirement)| requirement.accept(row));
            } else if let Some(capability) = Capability::from_name(name) {
                let declared = self.capabilities.iter().zip(&mut of_capabilities);
                declared.filter(|(it, _)| **it == capability).for_each(|(_, requirement)| requirement.accept(row));
            }
        }
        let all = of_capabilities.into_iter().chain(of_extensions);
        all.filter(|requirement| !requirement.any_of.contains(&Enabler::Version(0)))
    }

    /// Writable storage in a graphics stage is a feature that no capability stands for.
    pub(crate) fn storage_requirement(&self, entry: &EntryPoint) -> Option<Requirement> {
        use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer};
        let (feature, vuid) = match entry.stage {
            Stage::Fragment => ("fragmentStoresAndAtomics", "VUID-RuntimeSpirv-NonWritable-06340"),
            stage if stage <= Stage::Geometry => {
                ("vertexPipelineStoresAndAtomics", "VUID-RuntimeSpirv-NonWritable-06341")
            }
            _ => return None,
        };
        let (variable, _) = self.descriptors().find(|(variable, descriptor)| {
            matches!(descriptor.ty, StorageBuffer | StorageImage | StorageTexelBuffer)
                && entry.uses(variable)
                && !self.is_wholly(variable, Decoration::NonWritable)
        })?;
        let cause = format!("`{}`, which the {} stage may write", variable.name, entry.stage);
        Some(Requirement { cause, any_of: vec![Enabler::Feature(feature)], vuid })
    }
}
