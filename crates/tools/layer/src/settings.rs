//! The layer's settings, from `VK_EXT_layer_settings` and from the environment, which wins.

use std::env;
use std::ffi::c_void;
use std::path::PathBuf;

use ash::vk;

use crate::{NAME, raw, report};

/// Names a file to which the layer adds a line for each instance, and a line with the VUID of each report.
pub const TALLY_VARIABLE: &str = "SCORIA_LAYER_TALLY";

/// The line for an instance.
pub const TALLY_INSTANCE: &str = "instance";

const DEFAULT_REPEATS: u32 = 10;

pub(crate) struct Settings {
    /// VUIDs, or their last parts.
    muted: Vec<String>,
    /// How often a VUID is reported. 0 is no limit.
    pub(crate) repeats: u32,
    pub(crate) dump: Option<PathBuf>,
    pub(crate) tally: Option<PathBuf>,
}

impl Settings {
    /// `next` is the chain of a `VkInstanceCreateInfo`.
    pub(crate) unsafe fn read(next: *const c_void) -> Self {
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let tally = variable(TALLY_VARIABLE).map(PathBuf::from);
        let mut settings = Self { muted: Vec::new(), repeats: DEFAULT_REPEATS, dump: None, tally };
        // SAFETY: the caller's.
        for (name, values) in unsafe { from_application(next) } {
            settings.set(&name, &values.join(","));
        }
        for name in ["mute", "repeats"] {
            if let Some(value) = variable(&format!("SCORIA_LAYER_{}", name.to_uppercase())) {
                settings.set(name, &value.to_string_lossy());
            }
        }
        settings.dump = variable("SCORIA_LAYER_DUMP").map(PathBuf::from).or(settings.dump);
        settings
    }

    fn set(&mut self, name: &str, value: &str) {
        match name {
            "mute" => self.muted.extend(value.split([',', ' ']).filter(|vuid| !vuid.is_empty()).map(str::to_owned)),
            "repeats" => match value.trim().parse() {
                Ok(repeats) => self.repeats = repeats,
                Err(_) => report::warn(&format!("the setting `repeats` takes a number, not `{value}`")),
            },
            "dump" => self.dump = Some(value.into()),
            _ => report::warn(&format!("there is no setting `{name}`: there are `mute`, `repeats` and `dump`")),
        }
    }

    pub(crate) fn is_muted(&self, vuid: &str) -> bool {
        let ends_it =
            |muted: &String| vuid.strip_suffix(muted).is_some_and(|rest| rest.is_empty() || rest.ends_with('-'));
        self.muted.iter().any(ends_it)
    }
}

/// The name and the values of each setting that is for this layer.
unsafe fn from_application(next: *const c_void) -> Vec<(String, Vec<String>)> {
    let mut found = Vec::new();
    // SAFETY: a structure is what its tag says, and a setting's values are what its type says.
    unsafe {
        for (_, info) in raw::chain(next).filter(|&(tag, _)| tag == vk::StructureType::LAYER_SETTINGS_CREATE_INFO_EXT) {
            let info = &*info.cast::<vk::LayerSettingsCreateInfoEXT<'_>>();
            let all = raw::slice(info.p_settings, info.setting_count);
            for setting in all.iter().filter(|setting| raw::string(setting.p_layer_name) == NAME) {
                let (name, values, count) =
                    (raw::string(setting.p_setting_name), setting.p_values, setting.value_count);
                let values = match setting.ty {
                    vk::LayerSettingTypeEXT::STRING => raw::strings(values.cast(), count),
                    vk::LayerSettingTypeEXT::UINT32 | vk::LayerSettingTypeEXT::INT32 => {
                        raw::slice(values.cast::<u32>(), count).iter().map(u32::to_string).collect()
                    }
                    _ => {
                        report::warn(&format!("the setting `{name}` must be strings or a 32-bit integer"));
                        continue;
                    }
                };
                found.push((name.into_owned(), values));
            }
        }
    }
    found
}
