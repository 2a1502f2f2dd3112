//! A SPIR-V module.

use scoria_spirv::{AssembleOptions, DisassembleOptions, Version};

use crate::{Diagnostic, Error, Location, Severity, Source, Target};

/// The words of a SPIR-V module. It has a header, but may be invalid until [`Self::validate`] says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    words: Vec<u32>,
    version: Version,
}

impl Module {
    /// Takes words in the host's byte order.
    pub fn from_words(words: Vec<u32>) -> Result<Self, Error> {
        let version = scoria_spirv::Module::new(&words).map_err(Error::message)?.header.version;
        Ok(Self { words, version })
    }

    /// Takes the contents of a `.spv` file, in either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_words(scoria_spirv::words_from_bytes(bytes).map_err(Error::message)?)
    }

    /// Assembles SPIR-V's text form. Without a target, a leading `; Version:` comment gives the version.
    pub fn assemble(source: &Source, target: Option<Target>) -> Result<Self, Error> {
        source.require_text()?;
        let options = AssembleOptions { version: target.map(|target| target.spirv), ..AssembleOptions::default() };
        let words = scoria_spirv::assemble(source.text(), &options).map_err(|error| {
            let earlier_lines = source.text().split_inclusive('\n').take(error.line.saturating_sub(1));
            let offset = earlier_lines.map(str::len).sum::<usize>() + error.column.saturating_sub(1);
            let location = Some(Location::in_source(source, offset..offset + 1));
            Diagnostic { location, ..Diagnostic::new(Severity::Error, error.message) }
        })?;
        Self::from_words(words)
    }

    /// The words, as `vkCreateShaderModule` takes them.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The contents of a `.spv` file, in little-endian order.
    pub fn to_bytes(&self) -> Vec<u8> {
        scoria_spirv::bytes_from_words(&self.words)
    }

    /// Its version of SPIR-V: major, then minor.
    pub fn version(&self) -> (u8, u8) {
        (self.version.major, self.version.minor)
    }

    /// SPIR-V's text form.
    pub fn disassemble(&self) -> Result<String, Error> {
        scoria_spirv::disassemble(&self.words, &DisassembleOptions::default()).map_err(Error::message)
    }

    /// Checks it against the rules of SPIR-V and of the target.
    ///
    /// What an optional feature of a device allows, such as scalar block layout, is accepted.
    pub fn validate(&self, target: Target) -> Result<(), Error> {
        validate(&self.words, target)
    }
}

pub(crate) fn validate(words: &[u32], target: Target) -> Result<(), Error> {
    let options = scoria_validate::Options {
        scalar_block_layout: true,
        workgroup_scalar_block_layout: true,
        allow_local_size_id: true,
        allow_offset_texture_operand: true,
        allow_any_width_bitwise: true,
        ..scoria_validate::Options::new(target.rules())
    };
    let diagnostic = |error: scoria_validate::Error| {
        let mut diagnostic = Diagnostic { vuid: error.vuid, ..Diagnostic::new(Severity::Error, error.message) };
        if let Some(place) = error.place {
            diagnostic.location = place.source.map(|source| Location::new(&source.file, source.line, source.column));
            diagnostic.notes.push(format!("in the instruction {}", place.instruction));
        }
        diagnostic
    };
    scoria_validate::validate(words, &options)
        .map_err(|errors| Error { diagnostics: errors.into_iter().map(diagnostic).collect() })
}
