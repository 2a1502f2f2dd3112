//! libshaderc, loaded at run time.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use libloading::Library;
use scoria::{Include, Includer, Language, Source, Stage};
use scoria_fs::Files;

use crate::jobs::Job;
use crate::library::{Handle, call, load_library};

const OPTIMIZE_FOR_PERFORMANCE: c_int = 2;
const TARGET_VULKAN: c_int = 0;
const INCLUDE_ANGLED: c_int = 1;

/// A `shaderc_include_result`, followed by what its pointers point into.
#[repr(C)]
struct Included {
    name: *const u8,
    name_length: usize,
    text: *const u8,
    text_length: usize,
    user_data: Handle,
    source: Source,
}

type Resolve = unsafe extern "C" fn(&mut Files, *const c_char, c_int, *const c_char, usize) -> Box<Included>;
type Release = extern "C" fn(Handle, Box<Included>);

unsafe extern "C" fn resolve(
    files: &mut Files,
    name: *const c_char,
    kind: c_int,
    from: *const c_char,
    _: usize,
) -> Box<Included> {
    // SAFETY: libshaderc passes two strings that end in zero bytes.
    let [name, from] = [name, from].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    // An empty name means that the text is an error's.
    let source = files
        .include(Include::new(&name, kind == INCLUDE_ANGLED, &from))
        .unwrap_or_else(|error| Source::new("", error));
    let (name, text) = (source.name(), source.text());
    let user_data = std::ptr::null_mut();
    Box::new(Included {
        name: name.as_ptr(),
        name_length: name.len(),
        text: text.as_ptr(),
        text_length: text.len(),
        user_data,
        source,
    })
}

extern "C" fn release(_: Handle, _: Box<Included>) {}

fn shader_kind(stage: Stage) -> Result<c_int> {
    Ok(match stage {
        Stage::Vertex => 0,
        Stage::Fragment => 1,
        Stage::Compute => 2,
        Stage::Geometry => 3,
        Stage::TessellationControl => 4,
        Stage::TessellationEvaluation => 5,
        Stage::RayGeneration => 14,
        Stage::AnyHit => 15,
        Stage::ClosestHit => 16,
        Stage::Miss => 17,
        Stage::Intersection => 18,
        Stage::Callable => 19,
        Stage::Task => 26,
        Stage::Mesh => 27,
        _ => bail!("libshaderc has no stage {stage:?}"),
    })
}

pub struct Shaderc {
    /// Never unloaded, since the compiler is never released.
    library: &'static Library,
    compiler: Handle,
}

// SAFETY: `shaderc.h` allows one compiler to be used from several threads at once.
unsafe impl Sync for Shaderc {}

pub struct Compiled {
    pub words: Vec<u32>,
    /// Setting up is not counted.
    pub milliseconds: f64,
}

impl Shaderc {
    pub fn load(path: &Path) -> Result<Self> {
        let library = Box::leak(Box::new(load_library(path)?));
        // SAFETY: the signature is that of `shaderc.h`.
        let compiler = unsafe { call!(library, "shaderc_compiler_initialize"() -> Handle) };
        Ok(Self { library, compiler })
    }

    /// `None` if the shader does not compile.
    pub fn compile(&self, job: &Job, source: &Source, files: &mut Files, optimizes: bool) -> Result<Option<Compiled>> {
        let (library, kind, name, text) =
            (self.library, shader_kind(job.stage)?, CString::new(source.name())?, source.text());
        // SAFETY: the signatures are those of `shaderc.h`, each handle is released once, and all that is lent outlives
        // the options.
        unsafe {
            let options = call!(library, "shaderc_compile_options_initialize"() -> Handle);
            call!(library, "shaderc_compile_options_set_include_callbacks"(
                options => Handle, resolve => Resolve, release => Release, files => *mut Files) -> ());
            call!(library, "shaderc_compile_options_set_optimization_level"(
                options => Handle, if optimizes { OPTIMIZE_FOR_PERFORMANCE } else { 0 } => c_int) -> ());
            call!(library, "shaderc_compile_options_set_target_env"(
                options => Handle, TARGET_VULKAN => c_int, 1 << 22 | job.vulkan_minor << 12 => u32) -> ());
            call!(library, "shaderc_compile_options_set_source_language"(
                options => Handle, c_int::from(job.language == Language::Hlsl) => c_int) -> ());
            for (name, value) in &job.defines {
                call!(library, "shaderc_compile_options_add_macro_definition"(options => Handle,
                    name.as_ptr() => *const u8, name.len() => usize, value.as_ptr() => *const u8, value.len() => usize) -> ());
            }
            let start = Instant::now();
            let result = call!(library, "shaderc_compile_into_spv"(
                self.compiler => Handle, text.as_ptr() => *const u8, text.len() => usize, kind => c_int,
                name.as_ptr() => *const c_char, c"main".as_ptr() => *const c_char, options => Handle) -> Handle);
            let milliseconds = start.elapsed().as_secs_f64() * 1e3;
            let status = call!(library, "shaderc_result_get_compilation_status"(result => Handle) -> c_int);
            let length = call!(library, "shaderc_result_get_length"(result => Handle) -> usize);
            let first = call!(library, "shaderc_result_get_bytes"(result => Handle) -> *const u32);
            let words = (status == 0).then(|| std::slice::from_raw_parts(first, length / 4).to_vec());
            call!(library, "shaderc_result_release"(result => Handle) -> ());
            call!(library, "shaderc_compile_options_release"(options => Handle) -> ());
            Ok(words.map(|words| Compiled { words, milliseconds }))
        }
    }
}
