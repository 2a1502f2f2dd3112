//! SPIRV-Cross's library, loaded at run time.

use std::ffi::{c_char, c_int, c_uint};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Instant;

use anyhow::Result;
use libloading::Library;

use crate::library::{Handle, call, load_library};

/// `SPVC_CAPTURE_MODE_TAKE_OWNERSHIP`, which spares a copy of the module.
const TAKE_OWNERSHIP: c_int = 1;

/// A `spvc_backend`, and the `spvc_compiler_option`s that make it write what Scoria does by default.
#[derive(Clone, Copy)]
pub struct Backend(c_int, &'static [(c_uint, c_uint)]);

impl Backend {
    /// Version 460, with Vulkan's semantics.
    pub const GLSL: Self = Self(1, &[(0x200_0008, 460), (0x200_000a, 1)]);
    /// Shader Model 6.0.
    pub const HLSL: Self = Self(2, &[(0x400_000d, 60)]);
    /// Version 3.0.
    pub const MSL: Self = Self(3, &[(0x800_0011, 30_000)]);
}

pub struct SpirvCross(Library);

impl SpirvCross {
    pub fn load(path: &Path) -> Result<Self> {
        load_library(path).map(Self)
    }

    /// The milliseconds from words to text, if the module is translated. Freeing what it made is not counted.
    pub fn translate(&self, words: &[u32], Backend(backend, settings): Backend) -> Result<Option<f64>> {
        let [mut context, mut parsed, mut compiler, mut options]: [Handle; 4] = [null_mut(); 4];
        let mut source: *const c_char = null();
        // SAFETY: the signatures are those of `spirv_cross_c.h`. Each call is made only if those that give its handles
        // have succeeded, and the context, which owns the others, is destroyed last.
        unsafe {
            if call!(self.0, "spvc_context_create"(&mut context => &mut Handle) -> c_int) != 0 {
                return Ok(None);
            }
            let start = Instant::now();
            let mut succeeds = call!(self.0, "spvc_context_parse_spirv"(
                context => Handle, words.as_ptr() => *const u32, words.len() => usize, &mut parsed => &mut Handle
            ) -> c_int)
                == 0
                && call!(self.0, "spvc_context_create_compiler"(
                    context => Handle, backend => c_int, parsed => Handle, TAKE_OWNERSHIP => c_int,
                    &mut compiler => &mut Handle
                ) -> c_int)
                    == 0
                && call!(self.0, "spvc_compiler_create_compiler_options"(
                    compiler => Handle, &mut options => &mut Handle
                ) -> c_int)
                    == 0;
            for &(option, value) in settings {
                succeeds = succeeds
                    && call!(self.0, "spvc_compiler_options_set_uint"(
                        options => Handle, option => c_uint, value => c_uint
                    ) -> c_int)
                        == 0;
            }
            succeeds = succeeds
                && call!(self.0, "spvc_compiler_install_compiler_options"(compiler => Handle, options => Handle) -> c_int)
                    == 0
                && call!(self.0, "spvc_compiler_compile"(compiler => Handle, &mut source => &mut *const c_char) -> c_int)
                    == 0;
            let milliseconds = start.elapsed().as_secs_f64() * 1e3;
            call!(self.0, "spvc_context_destroy"(context => Handle) -> ());
            Ok(succeeds.then_some(milliseconds))
        }
    }
}
