//! libSPIRV-Tools' validator, loaded at run time.

use std::ffi::c_int;
use std::path::Path;

use anyhow::{Context, Result};
use libloading::Library;

use crate::library::{Handle, call, load_library};
use crate::time;

/// The `spv_target_env` of Vulkan 1.0 to 1.4.
const VULKAN_ENVIRONMENTS: [c_int; 5] = [1, 18, 23, 25, 26];

#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

pub struct SpirvTools(Library);

impl SpirvTools {
    pub fn load(path: &Path) -> Result<Self> {
        load_library(path).map(Self)
    }

    /// The milliseconds that validating takes, if the module is valid. Setting up is not counted.
    pub fn validate(&self, words: &[u32], vulkan_minor: u32) -> Result<Option<f64>> {
        let env = *VULKAN_ENVIRONMENTS.get(vulkan_minor as usize).context("there is no such Vulkan")?;
        let binary = Binary { words: words.as_ptr(), count: words.len() };
        // SAFETY: the signatures are those of `libspirv.h`, each handle is destroyed once, and `words` outlives the call.
        unsafe {
            let context = call!(self.0, "spvContextCreate"(env => c_int) -> Handle);
            let options = call!(self.0, "spvValidatorOptionsCreate"() -> Handle);
            call!(self.0, "spvValidatorOptionsSetScalarBlockLayout"(options => Handle, true => bool) -> ());
            let validate: libloading::Symbol<'_, unsafe extern "C" fn(Handle, Handle, &Binary, *mut Handle) -> c_int> =
                self.0.get(b"spvValidateWithOptions")?;
            let figure = time(|| validate(context, options, &binary, std::ptr::null_mut()) == 0);
            call!(self.0, "spvValidatorOptionsDestroy"(options => Handle) -> ());
            call!(self.0, "spvContextDestroy"(context => Handle) -> ());
            Ok(figure)
        }
    }
}
