//! All that the layer knows of one device.

use std::sync::{Arc, Mutex};

use ash::vk;
use rustc_hash::FxHashMap;

use crate::abilities::Abilities;
use crate::commands::{CommandBuffer, Framebuffer, RenderPass, Timelines};
use crate::loader::Next;
use crate::registry::{Registry, lock};
use crate::report::{Object, Reporter};
use crate::resources::{Image, View};
use crate::shaders::{Layout, Library, Module, ModuleCache, SetLayout};
use crate::{call, raw};

pub(crate) struct Device {
    pub(crate) next: Next,
    pub(crate) reporter: Arc<Reporter>,
    pub(crate) abilities: Abilities,
    pub(crate) cache: ModuleCache,
    pub(crate) objects: Objects,
    pub(crate) timelines: Mutex<Timelines>,
    names: Mutex<FxHashMap<Object, String>>,
}

#[derive(Default)]
pub(crate) struct Objects {
    pub(crate) modules: Registry<Module>,
    pub(crate) set_layouts: Registry<SetLayout>,
    pub(crate) layouts: Registry<Layout>,
    pub(crate) libraries: Registry<Library>,
    pub(crate) buffers: Registry<scoria_interface::copy::Buffer>,
    pub(crate) images: Registry<Image>,
    /// What each swapchain's images are like.
    pub(crate) swapchains: Registry<scoria_interface::copy::Image>,
    pub(crate) views: Registry<View>,
    pub(crate) render_passes: Registry<RenderPass>,
    pub(crate) framebuffers: Registry<Framebuffer>,
    pub(crate) command_buffers: Registry<CommandBuffer>,
}

/// The types of the objects that reports mention. The layer sees each of them end, and keeps no other's name.
const MENTIONED: [vk::ObjectType; 6] = [
    vk::ObjectType::BUFFER,
    vk::ObjectType::COMMAND_BUFFER,
    vk::ObjectType::IMAGE,
    vk::ObjectType::PIPELINE_LAYOUT,
    vk::ObjectType::QUEUE,
    vk::ObjectType::SHADER_MODULE,
];

impl Device {
    pub(crate) fn new(next: Next, reporter: Arc<Reporter>, abilities: Abilities) -> Self {
        let (cache, objects, timelines, names) = Default::default();
        Self { next, reporter, abilities, cache, objects, timelines, names }
    }

    pub(crate) fn name_of(&self, object: Object) -> Option<String> {
        lock(&self.names).get(&object).cloned()
    }

    pub(crate) fn forget<T>(&self, registry: &Registry<T>, handle: impl vk::Handle + Copy) {
        registry.remove(handle);
        lock(&self.names).remove(&Object::of(handle));
    }

    /// Forgets the objects that end with another.
    pub(crate) fn forget_all<H: vk::Handle, T>(&self, registry: &Registry<T>, is_ended: impl Fn(&T) -> bool) {
        for handle in registry.remove_all::<H>(is_ended) {
            lock(&self.names).remove(&Object::of(handle));
        }
    }
}

pub(crate) unsafe extern "system" fn set_object_name(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT<'_>,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let note = |device: &Device| {
            let (object, name) =
                (Object((*info).object_type, (*info).object_handle), raw::string((*info).p_object_name));
            if name.is_empty() {
                lock(&device.names).remove(&object);
            } else if MENTIONED.contains(&object.0) {
                lock(&device.names).insert(object, name.into_owned());
            }
        };
        call::observe(handle, |next| (next.debug_utils.set_debug_utils_object_name_ext)(handle, info), note)
    }
}
