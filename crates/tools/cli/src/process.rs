//! Making a short-lived process cheap. A small shader compiles in less time than a process takes to start and to touch
//! its memory, so on Linux this file and `build.rs` cut both. Nothing here changes a result.

use scoria::Source;

/// From about here, compiling a source takes enough memory for [`expect_large_heap`] to pay.
const LARGE_SOURCE_BYTES: usize = 4096;

/// Call before compiling `source`.
pub(crate) fn prepare_for(source: &Source) {
    if source.text().len() > LARGE_SOURCE_BYTES || source.text().contains("#include") {
        expect_large_heap();
    }
}

/// Says that the work ahead will use more than a few hundred KiB.
pub(crate) fn expect_large_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(glibc::move_heap_to_huge_pages);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod glibc {
    const HUGE_PAGE: usize = 2 << 20;
    const HUGE_BYTES: usize = 8 * HUGE_PAGE;

    /// Stands in for Rust's own start-up, which reads `/proc/self/maps` and sets up a second stack only to word the
    /// report of a stack overflow. glibc gives the standard library the arguments either way.
    #[cfg(not(test))]
    #[unsafe(no_mangle)]
    extern "C" fn main() -> libc::c_int {
        /// What Rust's start-up exits with after a panic.
        const PANICKED: u8 = 101;
        // SAFETY: ignoring a signal installs no handler. A closed pipe is then an error that we report.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
        std::panic::catch_unwind(crate::exit_code).unwrap_or(PANICKED).into()
    }

    /// Makes `malloc` go on in huge pages, one of which costs as much as sixty small ones and holds 512. If the
    /// system declines, the pages are small as before.
    pub(super) fn move_heap_to_huge_pages() {
        // SAFETY: the advice covers only a block that we own, and changes no contents. The block is never read.
        unsafe {
            // Large blocks come from the heap too, and the heap is never given back.
            libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * HUGE_BYTES as libc::c_int);
            libc::mallopt(libc::M_TRIM_THRESHOLD, libc::c_int::MAX);
            let block = libc::malloc(HUGE_PAGE + HUGE_BYTES);
            if !block.is_null() {
                let padding = block.addr().next_multiple_of(HUGE_PAGE) - block.addr();
                libc::madvise(block.byte_add(padding), HUGE_BYTES, libc::MADV_HUGEPAGE);
                // The untouched padding stays allocated, and the rest is what `malloc` hands out next.
                std::hint::black_box(libc::realloc(block, padding + 16));
            }
        }
    }
}
