//! The Metal back end: one vertex, fragment or compute entry point, as Metal Shading Language.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria compile --to msl`.
//!
//! `prepare` notes what the host's numbering depends on, and removes what Metal cannot say. The rest is a printer.
//! Metal has no global variables, so the entry function declares them and each function takes those that it reaches.

#![forbid(unsafe_code)]

mod built_ins;
mod entry;
mod helpers;
mod images;
mod memory;
mod names;
mod operators;
mod prepare;
mod printer;
mod resources;
mod stage_io;
mod synchronization;
mod types;
mod values;

use scoria_interface::PipelineLayout;
use scoria_ir::Module;
pub use scoria_text::Error;

#[derive(Clone, Debug)]
pub struct Options {
    /// The version of MSL: major, then minor.
    pub version: (u8, u8),
    /// The entry point's name; the first by default.
    pub entry_point: Option<String>,
    /// Puts each descriptor set in an argument buffer, at the buffer index of the set's number.
    pub argument_buffers: bool,
    /// The sets that stay outside argument buffers.
    pub discrete_sets: Vec<u32>,
    /// Gives argument buffers a member for each of its bindings. The shader must have been checked against it.
    pub layout: Option<PipelineLayout>,
    /// Takes each resource's binding as its index.
    pub bindings_as_indices: bool,
    /// Makes texel buffers `texture_buffer`s, not 2D textures that are 4,096 wide.
    pub native_texture_buffers: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            version: (3, 0),
            entry_point: None,
            argument_buffers: false,
            discrete_sets: Vec::new(),
            layout: None,
            bindings_as_indices: false,
            native_texture_buffers: false,
        }
    }
}

/// Metal source, and what a host needs to know to use it.
#[derive(Clone, Debug)]
pub struct Translation {
    pub source: String,
    pub entry_name: String,
    /// The resources that the entry point uses.
    pub bindings: Vec<Binding>,
    /// The index of the buffer of `uint`s that holds the sizes of other buffers, if the shader asks for any.
    pub sizes_buffer: Option<u32>,
}

/// Where a resource went. An array takes consecutive indices from these.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    pub name: String,
    /// Its set and binding; none for push constants.
    pub descriptor: Option<(u32, u32)>,
    /// The buffer index of its argument buffer. The indices below are then ids in that.
    pub argument_buffer: Option<u32>,
    pub buffer: Option<u32>,
    pub texture: Option<u32>,
    pub sampler: Option<u32>,
    /// Where the buffer of sizes holds its size in bytes.
    pub size_slot: Option<u32>,
}

pub fn translate(mut module: Module, options: &Options) -> Result<Translation, Error> {
    let facts = prepare::prepare(&mut module, options)?;
    printer::Printer::new(&module, options, facts).translation()
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} cannot be translated to Metal"))
}
