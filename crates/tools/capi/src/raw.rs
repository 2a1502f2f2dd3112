//! C's pointers as Rust's values, and back. A null pointer is always taken, as nothing.

use std::ffi::{CStr, CString, c_char};
use std::slice;

/// # Safety
///
/// `start` is null, or points to `length` items that last for `'a`.
pub(crate) unsafe fn items<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, length) } }
}

/// # Safety
///
/// `start` is null, or a string that lasts for `'a`.
pub(crate) unsafe fn string<'a>(start: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}

/// A message may quote a zero byte from the source, which must not cut it short.
pub(crate) fn to_c(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub(crate) fn give<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// # Safety
///
/// `handle` is null, or came from [`give`] and is not used again.
pub(crate) unsafe fn release<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller's.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// # Safety
///
/// `place` is null, or can be written. It need not be initialized.
pub(crate) unsafe fn store<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller's.
        unsafe { place.write(value) }
    }
}
