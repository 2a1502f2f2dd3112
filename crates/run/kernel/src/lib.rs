//! GPU kernels in plain Rust, which run on Vulkan, on OpenCL or on the CPU.
//!
//! ```
//! use scoria_kernel::{Device, Invocation, kernel, shared};
//!
//! #[kernel(workgroup = [16, 16])]
//! fn tile_sum(at: Invocation, out: &mut [f32]) {
//!     let mut tile = shared::<[[f32; 16]; 16]>();
//!     let [row, column, _] = at.local();
//!     tile[row][column] = (row + column) as f32;
//!     at.barrier();
//!     if at.local_index() == 0 {
//!         for line in tile.iter() {
//!             out[0] += line.iter().sum::<f32>();
//!         }
//!     }
//! }
//!
//! let device = Device::best(); // Vulkan, else OpenCL, else the CPU
//! let mut out = [0.0];
//! tile_sum::launch(&device, [16, 16], &mut out)?;
//! assert_eq!(out, [3840.0]);
//! # Ok::<(), scoria_kernel::Error>(())
//! ```
//!
//! [`kernel`] marks what is launched, and [`device`](macro@device) what kernels call. The manual, `docs/kernels.md` in
//! Scoria's repository, lists the subset of Rust and says what each operation means on a device.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

// The macros name this crate as its users do.
extern crate self as scoria_kernel;

#[macro_use]
mod error;

// Those that allow missing docs hold what `__private` exports.
#[allow(missing_docs)]
mod argument;
mod buffer;
#[allow(missing_docs)]
mod builtins;
#[allow(missing_docs)]
mod data;
mod devices;
mod invocation;
#[allow(missing_docs)]
mod launch;
mod lower;
mod memory;
mod number;
#[allow(missing_docs)]
mod probe;
#[allow(missing_docs)]
mod program;
mod refine;
#[allow(missing_docs)]
mod tree;
#[allow(missing_docs)]
mod ty;
mod vector;
#[cfg(feature = "ndarray")]
mod views;

#[cfg(feature = "ndarray")]
pub use ndarray;
pub use {bytemuck, half::f16, scoria};

/// Lets kernels hold a struct in variables and shared memory, and take it by value. Its fields must be [`Data`].
pub use scoria_kernel_macros::Data;
/// Does what `#[derive(Data)]` does, and lets buffers hold the struct too.
///
/// The struct must be `#[repr(C)]`, without padding, and its fields must be [`Element`]s. This also implements
/// `bytemuck`'s `Pod` and `Zeroable`.
pub use scoria_kernel_macros::Element;
/// Lets kernels call a function, or the methods of an `impl` block. The host can still call them too.
///
/// A function gains a hidden type of the same name, so no module beside it may have that name.
pub use scoria_kernel_macros::device;
/// Makes a function a kernel. Its name becomes that of a type with two functions:
///
/// - `launch(&device, range, arguments…)` runs it once for each point of an [`Extent`], and gives [`Timings`].
/// - `code()` gives the [`Code`] that it compiles to. It takes the size of each [`Shared`] parameter.
///
/// | Parameter | What `launch` takes for it |
/// |---|---|
/// | [`Invocation`] | Nothing |
/// | Any [`Data`] | The same |
/// | `&T` | An [`Input`] |
/// | `&mut T` | An [`Output`] |
/// | [`Shared<[T]>`](Shared), `Shared<Grid<T, RANK>>` | Its length, or its shape |
///
/// | Setting | Meaning |
/// |---|---|
/// | `workgroup = [16, 16]` | The size of a workgroup. By default 64, 8 by 8, or 4 by 4 by 4, as the range has axes |
/// | `fast_math` | A driver may fuse and reorder operations on floats |
/// | `unchecked` | Indices and divisors are not checked. The function must be `unsafe`, and so is `launch` |
pub use scoria_kernel_macros::kernel;

pub use self::argument::{Input, Output};
pub use self::buffer::Buffer;
pub use self::data::{Data, Element, Stored};
pub use self::devices::{Device, DeviceKind};
pub use self::error::{Error, ErrorKind, Result};
pub use self::invocation::Invocation;
pub use self::launch::{Extent, Timings};
pub use self::memory::{Atomic, AtomicNumber, Grid, Shared, shared};
pub use self::number::{Float, Integer, Number};
pub use self::program::Code;
pub use self::vector::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

/// Runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/kernels.md")]
struct Manual;

/// What the macros' output names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::argument::Argument;
    pub use crate::data::{Scalars, element_size};
    pub use crate::launch::{Sides, launch};
    pub use crate::probe::*;
    pub use crate::program::code;
    pub use crate::tree::*;
    pub use crate::ty::Ty;
}
