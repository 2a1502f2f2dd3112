//! `#include` through the host's callbacks. The worker asks, and the calling thread calls them.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use scoria::{Include, Includer, Source};

use crate::raw;
use crate::worker::Caller;

const RELATIVE: c_int = 0;
const STANDARD: c_int = 1;

/// `shaderc_include_result`
#[repr(C)]
pub(super) struct Resolved {
    name: *const u8,
    name_length: usize,
    content: *const u8,
    content_length: usize,
    user_data: *mut c_void,
}

pub(super) type Resolve =
    unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut Resolved;
pub(super) type Release = unsafe extern "C" fn(*mut c_void, *mut Resolved);

#[derive(Clone, Copy)]
pub(super) struct Callbacks {
    pub(super) resolve: Resolve,
    pub(super) release: Release,
    pub(super) user_data: *mut c_void,
}

// SAFETY: a worker only borrows the options that hold them. They are called on the thread that the host called from.
unsafe impl Sync for Callbacks {}

pub(super) struct Request {
    name: CString,
    is_angled: bool,
    from: CString,
    depth: usize,
}

/// A file's name and contents, or the reason why there is none.
type Answer = Result<(Vec<u8>, Vec<u8>), String>;

/// The calling thread's side.
///
/// A file is released only after those that it includes, as in libshaderc: hosts keep stacks of folders by that order.
pub(super) struct Host {
    callbacks: Option<Callbacks>,
    /// The result at each depth.
    open: Vec<*mut Resolved>,
}

impl Host {
    pub(super) fn new(callbacks: Option<Callbacks>) -> Self {
        Self { callbacks, open: Vec::new() }
    }

    /// As in C, `"name"` is looked for as `<name>` too.
    pub(super) fn answer(&mut self, request: &Request) -> Answer {
        if request.is_angled {
            return self.resolve(request, STANDARD);
        }
        self.resolve(request, RELATIVE).or_else(|_| self.resolve(request, STANDARD))
    }

    fn resolve(&mut self, Request { name, from, depth, .. }: &Request, kind: c_int) -> Answer {
        let Callbacks { resolve, user_data, .. } = self.callbacks.ok_or("the options have no include callbacks")?;
        self.release_from(*depth);
        // SAFETY: the header's.
        unsafe {
            let result = resolve(user_data, name.as_ptr(), kind, from.as_ptr(), *depth);
            let found = result.as_ref().ok_or("the include callback returned null")?;
            self.open.push(result);
            match (raw::items(found.name, found.name_length), raw::items(found.content, found.content_length)) {
                ([], reason) => Err(String::from_utf8_lossy(reason).into_owned()),
                (name, content) => Ok((name.to_vec(), content.to_vec())),
            }
        }
    }

    fn release_from(&mut self, depth: usize) {
        let Some(Callbacks { release, user_data, .. }) = self.callbacks else { return };
        for result in self.open.drain(self.open.len().min(depth - 1)..).rev() {
            // SAFETY: the header's, and each result is on the list once.
            unsafe { release(user_data, result) };
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.release_from(1);
    }
}

struct Inclusion {
    source: Source,
    /// As the host spelled it, which need not be UTF-8.
    name: CString,
    depth: usize,
}

/// The worker's side.
pub(super) struct Inclusions<'a> {
    main: &'a CStr,
    caller: &'a Caller<Request, Answer>,
    made: Vec<Inclusion>,
}

impl<'a> Inclusions<'a> {
    pub(super) fn new(main: &'a CStr, caller: &'a Caller<Request, Answer>) -> Self {
        Self { main, caller, made: Vec::new() }
    }
}

impl Includer for Inclusions<'_> {
    fn include(&mut self, include: Include<'_>) -> Result<Source, String> {
        // One file can be open at several depths, so it is known by where its name lies.
        let parent = self.made.iter().rfind(|made| ptr::eq(made.source.name(), include.from));
        let (from, depth) = parent.map_or((self.main, 1), |parent| (&parent.name, parent.depth + 1));
        let request = Request { name: raw::to_c(include.name), is_angled: include.angled, from: from.into(), depth };
        let (mut name, content) = self.caller.ask(request)?;
        name.push(0);
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        let source = Source::new(&name.to_string_lossy(), content);
        self.made.push(Inclusion { source: source.clone(), name: name.into(), depth });
        Ok(source)
    }
}
