//! Delivering reports: to the application's messengers, or else to standard error.

use std::ffi::CString;
use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::{self, Write as _};
use std::sync::Mutex;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::registry::lock;
use crate::settings::Settings;

const SEVERITY: vk::DebugUtilsMessageSeverityFlagsEXT = vk::DebugUtilsMessageSeverityFlagsEXT::ERROR;
const KIND: vk::DebugUtilsMessageTypeFlagsEXT = vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION;

/// An object of any type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Object(pub(crate) vk::ObjectType, pub(crate) u64);

impl Object {
    /// Reports leave it out, as they do any null handle.
    pub(crate) const NONE: Self = Self(vk::ObjectType::UNKNOWN, 0);

    pub(crate) fn of<H: vk::Handle>(handle: H) -> Self {
        Self(H::TYPE, handle.as_raw())
    }
}

/// An object with its debug name.
pub(crate) type Named = (Object, Option<String>);

#[derive(Clone, Copy)]
struct Messenger {
    handle: vk::DebugUtilsMessengerEXT,
    callback: vk::PFN_vkDebugUtilsMessengerCallbackEXT,
    /// Only ever handed back.
    user_data: usize,
}

/// What has become of a VUID so far.
#[derive(Default)]
struct Record {
    count: u32,
    was_refused: bool,
}

/// An instance's messengers and settings.
pub(crate) struct Reporter {
    pub(crate) settings: Settings,
    messengers: Mutex<Vec<Messenger>>,
    records: Mutex<FxHashMap<String, Record>>,
}

impl Reporter {
    pub(crate) fn new(settings: Settings) -> Self {
        let reporter = Self { settings, messengers: Mutex::default(), records: Mutex::default() };
        reporter.tally(crate::TALLY_INSTANCE);
        reporter
    }

    /// A messenger that does not take errors of validation is not kept.
    pub(crate) fn add(&self, handle: vk::DebugUtilsMessengerEXT, info: &vk::DebugUtilsMessengerCreateInfoEXT<'_>) {
        if info.message_severity.contains(SEVERITY) && info.message_type.contains(KIND) {
            let user_data = info.p_user_data.expose_provenance();
            lock(&self.messengers).push(Messenger { handle, callback: info.pfn_user_callback, user_data });
        }
    }

    pub(crate) fn remove(&self, handle: vk::DebugUtilsMessengerEXT) {
        lock(&self.messengers).retain(|messenger| messenger.handle != handle);
    }

    /// Returns whether the call is to fail. `word` gives the message, and runs only if someone will read it.
    pub(crate) fn report(&self, vuid: &str, word: impl FnOnce() -> (String, Vec<Named>)) -> bool {
        if self.settings.is_muted(vuid) {
            return false;
        }
        let limit = self.settings.repeats;
        let is_last = {
            let mut records = lock(&self.records);
            let record = records.entry(vuid.to_owned()).or_default();
            if limit != 0 && record.count == limit {
                // The callback's last answer stands, so the limit lets no bad call through.
                return record.was_refused;
            }
            record.count = record.count.saturating_add(1);
            record.count == limit
        };
        let (mut text, objects) = word();
        for (Object(kind, handle), name) in &objects {
            let kind = format!("{kind:?}").trim_end_matches("_KHR").to_lowercase().replace('_', " ");
            let name = name.as_ref().map_or(String::new(), |name| format!(" {name:?}"));
            _ = write!(text, "\n  {kind} {handle:#x}{name}");
        }
        if is_last {
            _ = write!(text, "\n  Further reports of this rule are left out: the setting `repeats` is {limit}.");
        }
        self.tally(vuid);
        let is_refused = self.deliver(vuid, &format!("[{vuid}] {text}"), &objects);
        lock(&self.records).entry(vuid.to_owned()).or_default().was_refused = is_refused;
        is_refused
    }

    fn deliver(&self, vuid: &str, text: &str, objects: &[Named]) -> bool {
        let messengers = lock(&self.messengers).clone();
        if messengers.is_empty() {
            print("error", text);
            return false;
        }
        let c_string = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
        let (id, text) = (c_string(vuid), c_string(text));
        let names: Vec<_> = objects.iter().map(|(_, name)| name.as_deref().map(c_string)).collect();
        let describe =
            |((Object(kind, handle), _), name): (&Named, &Option<CString>)| vk::DebugUtilsObjectNameInfoEXT {
                object_type: *kind,
                object_handle: *handle,
                p_object_name: name.as_ref().map_or(std::ptr::null(), |name| name.as_ptr()),
                ..Default::default()
            };
        let objects: Vec<_> = objects.iter().zip(&names).map(describe).collect();
        let data = vk::DebugUtilsMessengerCallbackDataEXT::default()
            .message_id_name(&id)
            .message_id_number(vuid.bytes().fold(0, |hash: i32, byte| hash.wrapping_mul(31).wrapping_add(byte.into())))
            .message(&text)
            .objects(&objects);
        let mut is_refused = false;
        for Messenger { callback, user_data, .. } in messengers {
            let user_data = std::ptr::with_exposed_provenance_mut(user_data);
            // SAFETY: the application keeps the callback and its data alive for as long as the messenger.
            is_refused |= callback.is_some_and(|call| unsafe { call(SEVERITY, KIND, &data, user_data) } != vk::FALSE);
        }
        is_refused
    }

    /// One write for each line, so that processes can share the file.
    fn tally(&self, line: &str) {
        let Some(path) = &self.settings.tally else { return };
        let file = OpenOptions::new().append(true).create(true).open(path);
        if let Err(error) = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())) {
            warn(&format!("cannot write '{}': {error}", path.display()));
        }
    }
}

/// Says something about the layer itself.
pub(crate) fn warn(text: &str) {
    print("warning", text);
}

fn print(severity: &str, text: &str) {
    _ = io::stderr().write_all(format!("{}: {severity}: {text}\n", crate::NAME).as_bytes());
}
