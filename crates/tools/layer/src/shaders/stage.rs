//! One stage of a pipeline, or one shader object: its entry point, its specialization, its resources and its limits.

use std::ffi::c_char;
use std::sync::Arc;

use ash::vk;
use scoria_interface::{Finding, MapEntry, Reflection, Shader, Stage, check_resources, check_stage_for_device};

use super::cache::{Module, Verdict};
use super::modules::Site;
use super::{Layout, dump, stages};
use crate::call::Call;
use crate::raw::{self, find};
use crate::report::Object;

/// What a pipeline's stage and a shader object both give.
pub(super) struct Request<'a> {
    pub(super) site: Site,
    pub(super) module: Arc<Module>,
    pub(super) stage: vk::ShaderStageFlags,
    pub(super) entry: *const c_char,
    pub(super) specialization: Option<&'a vk::SpecializationInfo<'a>>,
    pub(super) layout: Option<&'a Layout>,
}

/// A valid stage, with its constants fixed.
#[derive(Clone)]
pub(super) struct Checked {
    pub(super) site: Site,
    module: Arc<Module>,
    verdict: Arc<Verdict>,
    entry: String,
    pub(super) stage: Stage,
}

impl Checked {
    /// Its name is its place in the command.
    pub(super) fn shader(&self) -> Option<Shader<'_>> {
        Shader::find(&self.site.place, self.verdict.reflection.as_ref()?, &self.entry, self.stage).ok()
    }

    pub(super) fn report(&self, call: &mut Call<'_>, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| self.site.report(call, &self.module.words, finding, None));
    }
}

/// None if the stage is invalid, or if its code is not known, as when an identifier stands for it.
pub(super) unsafe fn check_in_pipeline(
    call: &mut Call<'_>,
    mut place: String,
    info: &vk::PipelineShaderStageCreateInfo<'_>,
    layout: vk::PipelineLayout,
) -> Option<Checked> {
    let (objects, known) = (vec![Object::of(info.module), Object::of(layout)], &call.device.objects);
    // SAFETY: the caller's.
    unsafe {
        if let Some(name) = find::<vk::DebugUtilsObjectNameInfoEXT<'_>>(info.p_next) {
            place = format!("{place} {:?}", raw::string(name.p_object_name));
        }
        let site = Site { place, objects, is_shader_object: false };
        let module = known.modules.get(info.module).or_else(|| {
            let inline = find::<vk::ShaderModuleCreateInfo<'_>>(info.p_next)?;
            site.check_code(call, inline.p_code.cast(), inline.code_size)
        })?;
        let (layout, specialization) = (known.layouts.get(layout), info.p_specialization_info.as_ref());
        Request { site, module, stage: info.stage, entry: info.p_name, specialization, layout: layout.as_deref() }
            .check(call)
    }
}

impl Request<'_> {
    pub(super) unsafe fn check(self, call: &mut Call<'_>) -> Option<Checked> {
        let (device, words) = (call.device, &self.module.words);
        let reflection = self.module.verdict.reflection.as_ref()?;
        // SAFETY: the caller's.
        let (entry, values) = unsafe { (raw::string(self.entry).into_owned(), self.values(reflection)) };
        let stage = stages(self.stage).iter().next()?;
        let found = Shader::find("", reflection, &entry, stage).map_err(|finding| vec![finding]);
        let (shader, values) = match found.and_then(|shader| Ok((shader, values?))) {
            Ok(both) => both,
            Err(findings) => {
                findings.into_iter().for_each(|finding| self.site.report(call, words, finding, None));
                return None;
            }
        };
        if let Some(folder) = &device.reporter.settings.dump {
            dump::stage(folder, words, shader, &values, self.layout, &device.abilities);
        }
        let mut verdict = Arc::clone(&self.module.verdict);
        if !values.is_empty() {
            verdict = self.module.specialized(reflection, &values, &device.abilities);
            self.site.report_faults(call, words, &verdict.faults);
        }

        let checked = Checked { site: self.site, module: self.module, verdict, entry, stage };
        let (shader, abilities) = (checked.shader()?, &device.abilities);
        if let Some(layout) = self.layout {
            checked.report(call, check_resources(shader, &layout.described, &layout.untyped));
        }
        checked.report(call, check_stage_for_device(shader, &abilities.described, abilities.validation.env));
        Some(checked)
    }

    unsafe fn values(&self, reflection: &Reflection) -> Result<Vec<u64>, Vec<Finding>> {
        let info = self.specialization.copied().unwrap_or_default();
        // SAFETY: the caller's.
        let (entries, data) = unsafe {
            (raw::slice(info.p_map_entries, info.map_entry_count), raw::long_slice(info.p_data.cast(), info.data_size))
        };
        let plain = |entry: &vk::SpecializationMapEntry| MapEntry {
            spec_id: entry.constant_id,
            offset: entry.offset as usize,
            size: entry.size,
        };
        reflection.specialization_values(&entries.iter().map(plain).collect::<Vec<_>>(), data)
    }
}

/// Checks each of the graphics stages against the one before it.
pub(super) fn check_neighbours(call: &mut Call<'_>, stages: &[Checked]) {
    let shaders: Vec<_> = stages.iter().filter_map(Checked::shader).collect();
    for finding in scoria_interface::check_neighbours(&shaders, &call.device.abilities.described) {
        if let Some(stage) = stages.iter().find(|stage| finding.shader.as_ref() == Some(&stage.site.place)) {
            stage.report(call, [finding]);
        }
    }
}
