//! A window under Xvfb, through Xlib.

use std::ffi::{CString, c_char, c_int, c_uint, c_ulong, c_void};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::{Duration, Instant};

use libloading::Library;
use scoria_gpu::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XlibDisplayHandle, XlibWindowHandle,
};
use scoria_gpu::*;

use crate::support::*;

struct Server(Child);

impl Server {
    /// Also returns the name of its display.
    fn start() -> (Self, CString) {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"];
        let mut server = Self(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (server, CString::new(format!(":{number}")).unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

type Pointer = *mut c_void;

/// Calls a function of Xlib, with each argument's type after it.
macro_rules! xlib {
    ($library:expr, $name:ident($($value:expr => $ty:ty),*) -> $result:ty) => {
        // SAFETY: the types are those of Xlib's manual, and the display and the window are live.
        unsafe { $library.get::<unsafe extern "C" fn($($ty),*) -> $result>(stringify!($name).as_bytes()).unwrap()($($value),*) }
    };
}

struct Window {
    xlib: Library,
    display: NonNull<c_void>,
    id: c_ulong,
}

// SAFETY: Xlib is set up for threads before the display is opened.
unsafe impl Send for Window {}
// SAFETY: as above.
unsafe impl Sync for Window {}

impl Window {
    fn open(name: &CString) -> Self {
        // SAFETY: loading Xlib has no preconditions.
        let xlib = unsafe { Library::new("libX11.so.6") }.unwrap();
        xlib!(xlib, XInitThreads() -> c_int);
        let display = xlib!(xlib, XOpenDisplay(name.as_ptr() => *const c_char) -> Pointer);
        let root = xlib!(xlib, XDefaultRootWindow(display => Pointer) -> c_ulong);
        let id = xlib!(xlib, XCreateSimpleWindow(
            display => Pointer, root => c_ulong, 0 => c_int, 0 => c_int, 1 => c_uint, 1 => c_uint, 0 => c_uint,
            0 => c_ulong, 0 => c_ulong
        ) -> c_ulong);
        xlib!(xlib, XMapWindow(display => Pointer, id => c_ulong) -> c_int);
        Self { xlib, display: NonNull::new(display).unwrap(), id }
    }

    fn resize(&self, [width, height]: [u32; 2]) {
        let display = self.display.as_ptr();
        xlib!(self.xlib, XResizeWindow(display => Pointer, self.id => c_ulong, width => c_uint, height => c_uint) -> c_int);
        xlib!(self.xlib, XSync(display => Pointer, 0 => c_int) -> c_int);
    }

    /// What the server shows, as `0xRRGGBB`.
    fn pixel(&self, [x, y]: [u32; 2]) -> c_ulong {
        const WHOLE_PIXELS: c_int = 2;
        let image = xlib!(self.xlib, XGetImage(
            self.display.as_ptr() => Pointer, self.id => c_ulong, x => c_uint, y => c_uint, 1 => c_uint, 1 => c_uint,
            !0 => c_ulong, WHOLE_PIXELS => c_int
        ) -> Pointer);
        let pixel = xlib!(self.xlib, XGetPixel(image => Pointer, 0 => c_int, 0 => c_int) -> c_ulong);
        xlib!(self.xlib, XDestroyImage(image => Pointer) -> c_int);
        pixel & 0xff_ffff
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        xlib!(self.xlib, XCloseDisplay(self.display.as_ptr() => Pointer) -> c_int);
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the display is open for as long as `self` lives.
        Ok(unsafe { DisplayHandle::borrow_raw(XlibDisplayHandle::new(Some(self.display), 0).into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the window lasts as long as its display.
        Ok(unsafe { WindowHandle::borrow_raw(XlibWindowHandle::new(self.id).into()) })
    }
}

#[test]
#[ignore = "needs a Vulkan driver, the Khronos layer and Xvfb"]
fn frames_reach_the_window_through_resizes() -> scoria_gpu::Result<()> {
    let (_server, display) = Server::start();
    let (window, gpu) = (Arc::new(Window::open(&display)), Gpu::new());
    let (device, [width, height]) = (&*gpu, [1, 1]);
    let mut swapchain = device.create_swapchain(Arc::clone(&window), [width, height])?;
    refused(swapchain.present(&gpu.target(Format::R32Uint, [1, 1])), "colors that shaders see as floats");

    // The second resize is not announced, and the last frames change the format and the mode.
    for (size, is_announced, format, color, shown) in [
        ([64, 48], true, RGBA, [1.0, 0.2, 0.0, 1.0], 0xff3300),
        ([200, 150], false, RGBA, [0.0, 1.0, 0.2, 1.0], 0x00ff33),
        ([30, 200], true, Format::Rgba16Float, [0.0, 0.0, 0.216, 1.0], 0x000080),
    ] {
        window.resize(size);
        if is_announced {
            swapchain.resize(size);
        }
        swapchain.set_vsync(format == RGBA);
        assert_eq!(swapchain.size().unwrap(), size);
        let (frame, start) = (gpu.target(format, size), Instant::now());
        gpu.run(|list| list.clear_texture(&frame, color));
        // More frames than there are images, and then until the server has caught up.
        for _ in 0..8 {
            swapchain.present(&frame)?;
        }
        while [[0, 0], size.map(|side| side - 1)].map(|corner| window.pixel(corner)) != [shown; 2] {
            assert!(
                start.elapsed() < Duration::from_secs(20),
                "at {size:?}, the window shows {:06x}",
                window.pixel([0, 0])
            );
            swapchain.present(&frame)?;
        }
    }
    Ok(())
}
