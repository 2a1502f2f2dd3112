//! The functions `shaderc_compile_options_…`.

use std::ffi::{c_char, c_int, c_void};

use scoria::{BindingShift, DebugInfo, Error, RelaxedRules, Stage, Warnings};
use scoria_common::{plain_error, shaderc, shift_by_register};

use super::includes::{Callbacks, Release, Resolve};
use super::settings::Settings;
use super::values::{self, LANGUAGES, LEVELS, UNIFORM_KINDS, pick};
use crate::raw;

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_initialize() -> *mut Settings {
    raw::give(Settings::default())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_clone(settings: Option<&Settings>) -> *mut Settings {
    raw::give(settings.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_compile_options_release(settings: *mut Settings) {
    // SAFETY: the header's.
    unsafe { raw::release(settings) }
}

/// Each row is a function: its name after `shaderc_compile_options_`, its parameters, and what it does. A `?` there
/// leaves its error for the next compile.
macro_rules! setters {
    ($($name:ident($this:ident $(, $parameter:ident: $type:ty)*) => $body:expr;)*) => {$(
        #[unsafe(export_name = concat!("shaderc_compile_options_", stringify!($name)))]
        unsafe extern "C" fn $name(settings: Option<&mut Settings> $(, $parameter: $type)*) {
            let apply = |$this: &mut Settings| -> Result<(), Error> {
                $body;
                Ok(())
            };
            if let Some(settings) = settings && let Err(error) = apply(settings) {
                settings.fault.get_or_insert(error);
            }
        }
    )*};
}

setters! {
    set_source_language(this, language: c_int) =>
        this.options.language = Some(pick(&LANGUAGES, language, "source_language")?);
    set_forced_version_profile(this, version: c_int, profile: c_int) => this.forced_version = Some((version, profile));
    add_macro_definition(this, name: *const u8, name_length: usize, value: *const u8, value_length: usize) =>
        // SAFETY: the header's.
        unsafe { this.macros.insert(text(name, name_length), text(value, value_length)) };
    set_include_callbacks(this, resolve: Option<Resolve>, release: Option<Release>, user_data: *mut c_void) =>
        this.callbacks = resolve.zip(release).map(|(resolve, release)| Callbacks { resolve, release, user_data });
    set_limit(this, limit: c_int, value: c_int) => this.options.set_limit(values::limit(limit)?, value)?;
    set_vulkan_rules_relaxed(this, is_on: bool) => this.options.relaxed_rules = is_on.then(RelaxedRules::default);
    set_suppress_warnings(this) => this.options.warnings = Warnings::Ignore;
    set_warnings_as_errors(this) => shaderc::deny_warnings(&mut this.options);

    set_target_env(this, environment: c_int, version: u32) => this.environment = (environment, version);
    set_target_spirv(this, version: u32) => this.spirv = Some(version);
    set_optimization_level(this, level: c_int) =>
        this.options.optimization = pick(&LEVELS, level, "optimization_level")?;
    set_generate_debug_info(this) => this.options.debug_info = DebugInfo::Lines;
    set_preserve_bindings(this, is_on: bool) => this.options.preserve_bindings = is_on;
    set_invert_y(this, is_on: bool) => this.options.invert_y = is_on;
    set_nan_clamp(this, is_on: bool) => this.options.nan_clamp = is_on;

    set_auto_bind_uniforms(this, is_on: bool) => this.options.auto_bindings = is_on;
    set_auto_map_locations(this, is_on: bool) => this.options.auto_locations = is_on;
    set_auto_combined_image_sampler(this, is_on: bool) => this.options.combine_samplers = is_on;
    set_binding_base(this, kind: c_int, base: u32) => this.shift(None, kind, base)?;
    set_binding_base_for_stage(this, stage: c_int, kind: c_int, base: u32) =>
        this.shift(Some(values::stage(stage)?), kind, base)?;

    set_hlsl_io_mapping(this, is_on: bool) => shift_by_register(&mut this.options, is_on);
    set_hlsl_offsets(this, is_on: bool) => this.options.hlsl_offsets = is_on;
    set_hlsl_functionality1(this, is_on: bool) => this.options.hlsl.record_semantics = is_on;
    set_hlsl_16bit_types(this, is_on: bool) => this.options.hlsl.sixteen_bit_types = is_on;
    set_hlsl_register_set_and_binding(this, register: *const c_char, set: *const c_char, binding: *const c_char) =>
        // SAFETY: the header's.
        unsafe { this.bind_register(None, [register, set, binding]) }?;
    set_hlsl_register_set_and_binding_for_stage(
        this, stage: c_int, register: *const c_char, set: *const c_char, binding: *const c_char
    ) =>
        // SAFETY: the header's.
        unsafe { this.bind_register(Some(values::stage(stage)?), [register, set, binding]) }?;
}

/// It lifts a limit on the ids that spirv-opt's passes use up. Ours use none: ids are given as a module is written.
#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_set_max_id_bound(_: Option<&mut Settings>, _: u32) {}

/// # Safety
///
/// That of [`raw::items`].
unsafe fn text(start: *const u8, length: usize) -> String {
    // SAFETY: the caller's.
    String::from_utf8_lossy(unsafe { raw::items(start, length) }).into_owned()
}

impl Settings {
    fn shift(&mut self, stage: Option<Stage>, kind: c_int, base: u32) -> Result<(), Error> {
        let mut shift = BindingShift::new(pick(&UNIFORM_KINDS, kind, "uniform_kind")?, base);
        shift.stage = stage;
        self.options.binding_shifts.push(shift);
        Ok(())
    }

    /// # Safety
    ///
    /// That of [`raw::string`].
    unsafe fn bind_register(&mut self, stage: Option<Stage>, words: [*const c_char; 3]) -> Result<(), Error> {
        // SAFETY: the caller's.
        let [register, set, binding] =
            words.map(|word| unsafe { raw::string(word) }.unwrap_or_default().to_string_lossy());
        let number = |word: &str| {
            word.trim().parse().map_err(|_| plain_error(format!("`{word}`, given for `{register}`, is not a number")))
        };
        self.options.hlsl.bind_register(&register, number(&set)?, number(&binding)?, stage)
    }
}
