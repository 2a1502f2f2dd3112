//! Reading the arrays, strings and `pNext` chains of Vulkan's structures.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

use ash::vk;

pub(crate) type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

/// Empty if the pointer is null.
pub(crate) unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's.
    unsafe { long_slice(first, count as usize) }
}

pub(crate) unsafe fn long_slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's. With a count of 0 the pointer may be anything, so it is not used.
    if first.is_null() || count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// Empty if the pointer is null.
pub(crate) unsafe fn string<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: the caller's.
    if text.is_null() { "".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

pub(crate) unsafe fn strings(first: *const *const c_char, count: u32) -> Vec<String> {
    // SAFETY: the caller's.
    unsafe { slice(first, count).iter().map(|&text| string(text).into_owned()).collect() }
}

/// The type and the address of each structure in a chain.
pub(crate) unsafe fn chain(mut next: *const c_void) -> impl Iterator<Item = (vk::StructureType, *const c_void)> {
    std::iter::from_fn(move || {
        // SAFETY: every structure of a chain starts with these two members.
        let base = unsafe { next.cast::<vk::BaseInStructure<'_>>().as_ref() }?;
        Some((base.s_type, std::mem::replace(&mut next, base.p_next.cast())))
    })
}

/// The first `T` in a chain.
pub(crate) unsafe fn find<'a, T: vk::TaggedStructure>(next: *const c_void) -> Option<&'a T> {
    // SAFETY: a structure is what its tag says.
    unsafe { chain(next).find(|&(tag, _)| tag == T::STRUCTURE_TYPE).map(|(_, found)| &*found.cast()) }
}
