//! `vkCreateShaderModule`, and code that is given in its place.

use std::borrow::Cow;
use std::ffi::c_void;
use std::fmt::Write;
use std::sync::Arc;

use ash::vk;
use scoria_interface::{Finding, check_code, shader_object_vuid};
use scoria_validate::{Place, SourceLine};

use super::cache::{Fault, Module};
use super::dump;
use crate::call::{self, Call};
use crate::raw::{self, Allocator};
use crate::report::Object;

/// Where in a command some code is given, for its reports.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub(super) place: String,
    pub(super) objects: Vec<Object>,
    pub(super) is_shader_object: bool,
}

impl Site {
    /// Shows the source of the instruction or of the variable at fault, where the module has it.
    pub(super) fn report(&self, call: &mut Call<'_>, words: &[u32], mut finding: Finding, place: Option<&Place>) {
        if self.is_shader_object {
            finding.vuid = finding.vuid.as_deref().and_then(shader_object_vuid).or(finding.vuid);
        }
        call.report_with(&self.place, &self.objects, &finding, || {
            let mut detail = place.map_or(String::new(), |place| format!("\n  {}", place.instruction));
            let of_variable = || SourceLine::of_variable(words, finding.variable?);
            if let Some(source) = place.and_then(|place| place.source.clone()).or_else(of_variable) {
                _ = write!(detail, "\n  --> {}:{}", source.file, source.line);
                detail.extend(source.text(words).map(|text| format!("\n   | {}", text.trim())));
            }
            detail
        });
    }

    pub(super) fn report_faults(&self, call: &mut Call<'_>, words: &[u32], faults: &[Fault]) {
        faults.iter().for_each(|fault| self.report(call, words, fault.finding.clone(), fault.place.as_ref()));
    }

    /// Checks `size` bytes of code. None if they are no module.
    pub(super) unsafe fn check_code(
        &self,
        call: &mut Call<'_>,
        code: *const c_void,
        size: usize,
    ) -> Option<Arc<Module>> {
        let device = call.device;
        // SAFETY: the caller's.
        let bytes = unsafe { raw::long_slice(code.cast::<u8>(), size) };
        if let Some(finding) = check_code(bytes) {
            // With this extension, what is not SPIR-V is GLSL.
            if !device.abilities.described.may_have_extension("VK_NV_glsl_shader") {
                self.report(call, &[], finding, None);
            }
            return None;
        }
        // SAFETY: any four bytes are a word.
        let words = match unsafe { bytes.align_to::<u32>() } {
            ([], words, []) => Cow::Borrowed(words),
            _ => bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect(),
        };
        let module = device.cache.get(&words, &device.abilities);
        if let Some(folder) = &device.reporter.settings.dump {
            dump::module(folder, &words);
        }
        self.report_faults(call, &words, &module.verdict.faults);
        Some(module)
    }
}

pub(crate) unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo<'_>,
    allocator: Allocator<'_>,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let outcome = call::intercept(
            handle,
            "vkCreateShaderModule",
            |call| Site::default().check_code(call, (*info).p_code.cast(), (*info).code_size),
            |next| (next.v1_0.create_shader_module)(handle, info, allocator, module),
            |device, checked| checked.into_iter().for_each(|checked| device.objects.modules.insert(*module, checked)),
        );
        call::clear_if_refused(outcome, module, 1)
    }
}

pub(crate) unsafe extern "system" fn destroy(handle: vk::Device, module: vk::ShaderModule, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            module,
            |device| &device.objects.modules,
            |next| (next.v1_0.destroy_shader_module)(handle, module, allocator),
        );
    }
}
