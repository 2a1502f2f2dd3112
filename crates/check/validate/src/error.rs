//! An error as users see it, with its instruction and its source line.

use std::fmt;

use crate::SourceLine;
use crate::fault::Fault;
use crate::index::{Module, Node};

/// Longer instructions, such as those that hold source text, are cut to this many characters.
const LONGEST_INSTRUCTION: usize = 300;

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The rule's name in the Vulkan specification, if it has one and the environment is Vulkan.
    pub vuid: Option<String>,
    pub message: String,
    /// `None` for a fault of the whole module.
    pub place: Option<Place>,
}

/// The instruction that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Which instruction of the module it is, from 1.
    pub number: usize,
    pub word_offset: usize,
    /// The instruction as text, with friendly names.
    pub instruction: String,
    /// Where it came from, if the module says.
    pub source: Option<SourceLine>,
}

impl Error {
    pub(crate) fn of_module(message: String) -> Self {
        Self { vuid: None, message, place: None }
    }

    pub(crate) fn new(fault: Fault, module: &Module<'_>) -> Self {
        let at = module.node(fault.at);
        Self { vuid: fault.vuid, message: fault.message, place: at.exists().then(|| Place::new(at)) }
    }
}

impl Place {
    fn new(at: Node<'_>) -> Self {
        let raw = at.instruction();
        let mut instruction = at.module.disassembler().instruction(&raw);
        if let Some((cut, _)) = instruction.char_indices().nth(LONGEST_INSTRUCTION) {
            instruction.replace_range(cut.., " ...");
        }
        Self { number: at.index() as usize, word_offset: raw.offset, instruction, source: SourceLine::of(at) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(vuid) = &self.vuid {
            write!(f, "[{vuid}] ")?;
        }
        f.write_str(&self.message)?;
        let Some(place) = &self.place else { return Ok(()) };
        write!(f, "\n  {}", place.instruction)?;
        match &place.source {
            Some(SourceLine { file, line, column: 0 }) => write!(f, "\n  from {file}:{line}"),
            Some(SourceLine { file, line, column }) => write!(f, "\n  from {file}:{line}:{column}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
