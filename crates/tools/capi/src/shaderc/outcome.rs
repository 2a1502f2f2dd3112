//! `shaderc_compilation_result_t`.

use std::ffi::{CString, c_char};

use scoria::{Diagnostic, Severity};
use scoria_common::shaderc::Tally;

use crate::raw;

/// Those of `shaderc_compilation_status` that occur.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResult = 4,
    InvalidAssembly = 5,
}

pub(super) struct Outcome {
    status: Status,
    /// Words, since a module must be aligned. A zero follows the bytes, which makes text a string.
    padded: Vec<u32>,
    length: usize,
    messages: CString,
    tally: Tally,
}

impl Outcome {
    /// `name` is the place of the diagnostics that have none.
    pub(super) fn new(status: Status, bytes: &[u8], name: &str, diagnostics: &[Diagnostic]) -> Self {
        let (mut padded, mut tally) = (vec![0_u32; bytes.len() / 4 + 1], Tally::default());
        bytemuck::cast_slice_mut(&mut padded)[..bytes.len()].copy_from_slice(bytes);
        let messages = raw::to_c(&tally.lines(name, diagnostics));
        Self { status, padded, length: bytes.len(), messages, tally }
    }

    pub(super) fn refusal(status: Status, name: &str, message: impl Into<String>) -> Self {
        Self::new(status, &[], name, &[Diagnostic::new(Severity::Error, message)])
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_result_release(result: *mut Outcome) {
    // SAFETY: the header's.
    unsafe { raw::release(result) }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_compilation_status(result: Option<&Outcome>) -> Status {
    result.map_or(Status::NullResult, |result| result.status)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_bytes(result: Option<&Outcome>) -> *const c_char {
    result.map_or(&[0][..], |result| &result.padded).as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_length(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.length)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_error_message(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"", |result| &result.messages).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_errors(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.tally.errors)
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_result_get_num_warnings(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.tally.warnings)
}
