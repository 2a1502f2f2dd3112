//! `vkCreateShadersEXT`.

use ash::vk;

use super::Layout;
use super::modules::Site;
use super::stage::{Checked, Request};
use crate::call::{self, Call};
use crate::raw::{self, Allocator};

/// `VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT`: the shader has no layout.
const DESCRIPTOR_HEAP: vk::ShaderCreateFlagsEXT = vk::ShaderCreateFlagsEXT::from_raw(1 << 10);

pub(crate) unsafe extern "system" fn create(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT<'_>,
    allocator: Allocator<'_>,
    shaders: *mut vk::ShaderEXT,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let check = |call: &mut Call<'_>| {
            for (index, info) in raw::slice(infos, count).iter().enumerate() {
                check_one(call, index, info);
            }
        };
        let outcome = call::check(handle, "vkCreateShadersEXT", check, |next| {
            (next.shader_object.create_shaders_ext)(handle, count, infos, allocator, shaders)
        });
        call::clear_if_refused(outcome, shaders, count)
    }
}

unsafe fn check_one(call: &mut Call<'_>, index: usize, info: &vk::ShaderCreateInfoEXT<'_>) -> Option<Checked> {
    if info.code_type != vk::ShaderCodeTypeEXT::SPIRV {
        return None;
    }
    let site = Site { place: format!("pCreateInfos[{index}]"), objects: Vec::new(), is_shader_object: true };
    // SAFETY: the caller's.
    unsafe {
        let module = site.check_code(call, info.p_code, info.code_size)?;
        let sets = raw::slice(info.p_set_layouts, info.set_layout_count);
        let ranges = raw::slice(info.p_push_constant_ranges, info.push_constant_range_count);
        let layout = (!info.flags.contains(DESCRIPTOR_HEAP)).then(|| Layout::new(call.device, sets, ranges));
        let specialization = info.p_specialization_info.as_ref();
        Request { site, module, stage: info.stage, entry: info.p_name, specialization, layout: layout.as_ref() }
            .check(call)
    }
}
