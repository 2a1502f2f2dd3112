//! The OpenCL C back end: one compute entry point, as a kernel for OpenCL 1.2 and later.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria::Module::to_opencl`.
//!
//! `raise` rewrites the IR until each instruction is one OpenCL C expression, and the rest is a printer. What the
//! language lacks is held in something that it has:
//!
//! | SPIR-V | OpenCL C |
//! |---|---|
//! | An array or a matrix | A struct around an array, which can be assigned |
//! | A vector of Booleans | A vector of `int`s that are 0 or 1 |
//! | A 16-bit float | A `float`, which is rounded after each operation |
//! | A buffer | A pointer to its scalars, or to bytes if they are of several types |
//! | A global variable | A variable of the kernel, into which every function is inlined |

#![forbid(unsafe_code)]

mod constants;
mod images;
mod kernel;
mod math;
mod names;
mod places;
mod printer;
mod raise;
mod synchronization;
mod types;

use scoria_ir::Module;
use scoria_ir::eval::Scalar;
use scoria_spirv::Dim;
pub use scoria_text::Error;

/// OpenCL C, and what a host needs to know to use it.
#[derive(Clone, Debug)]
pub struct Translation {
    pub source: String,
    /// The name of its one kernel.
    pub kernel: String,
    pub workgroup_size: [u32; 3],
    /// Of one invocation's variables.
    pub private_bytes: u64,
    pub arguments: Vec<Argument>,
    /// What a device must have, each with what needs it.
    pub extensions: Vec<Extension>,
    /// Whether it needs OpenCL C 2.0, or 3.0 with the same features.
    pub needs_version_2: bool,
    pub warnings: Vec<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extension {
    pub name: &'static str,
    pub purpose: &'static str,
}

/// One of the kernel's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: String,
    pub kind: ArgumentKind,
    /// Its set and binding; none for push constants.
    pub descriptor: Option<(u32, u32)>,
    /// Its index in an array of descriptors.
    pub element: u32,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Buffer,
    /// A buffer's bytes, as a `uint`.
    BufferSize,
    /// A texel buffer's texels, as a `uint`.
    TexelCount,
    /// This many bytes, by value.
    PushConstants(u32),
    Image {
        dim: Dim,
        is_arrayed: bool,
        channel: Scalar,
    },
    Sampler,
}

/// What becomes of an access that is out of bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accesses {
    /// It is undefined, as in C.
    Trusted,
    /// In a buffer it reads zero or is dropped. In any other array it reaches the last element.
    Guarded,
}

/// Translates the compute entry point with this name, or else the first.
pub fn translate(mut module: Module, entry_point: Option<&str>, accesses: Accesses) -> Result<Translation, Error> {
    let raised = raise::raise(&mut module, entry_point, accesses)?;
    printer::Printer::new(&module, raised).translation()
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} cannot be translated to OpenCL C"))
}
