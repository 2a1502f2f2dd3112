//! What a run has to say: why it could not run, what it found, and what the shader printed.

use std::fmt;

/// A place in the source, where the module has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Why a shader cannot run, or did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// It uses what the executor lacks, which is named.
    Unsupported(String, Option<Line>),
    /// A resource that it uses is missing or of the wrong kind, or a setting is out of range.
    Setup(String),
    StepLimit(u64, Option<Line>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Unsupported(_, Some(line)) | Self::StepLimit(_, Some(line)) = self {
            write!(f, "{line}: ")?;
        }
        match self {
            Self::Unsupported(what, _) => write!(f, "the CPU executor does not support {what}"),
            Self::Setup(what) => f.write_str(what),
            Self::StepLimit(limit, _) => write!(f, "a loop was still running at the limit of {limit} steps"),
        }
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    OutOfBounds,
    Uninitialized,
    /// An operation outside its domain, such as a division by zero or a read from an inactive lane.
    UndefinedResult,
    DataRace,
    DivergentBarrier,
    /// Control reached code that is marked unreachable.
    Unreachable,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::Uninitialized => "uninitialized",
            Self::UndefinedResult => "undefined-result",
            Self::DataRace => "data-race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::Unreachable => "unreachable",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invocation {
    Compute {
        workgroup: [u32; 3],
        local: [u32; 3],
    },
    /// A vertex or a fragment, by its number in the run.
    Numbered(usize),
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compute { workgroup: [x, y, z], local: [i, j, k] } => {
                write!(f, "invocation ({i}, {j}, {k}) of workgroup ({x}, {y}, {z})")
            }
            Self::Numbered(number) => write!(f, "invocation {number}"),
        }
    }
}

/// Undefined behaviour. Each place reports each kind once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    pub line: Option<Line>,
    pub invocation: Invocation,
    /// The other access of a race, where an undefined value was used, or an invocation that missed a barrier.
    pub other_line: Option<Line>,
    pub other_invocation: Option<Invocation>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = &self.line {
            write!(f, "{line}: ")?;
        }
        write!(f, "{}: {}, in {}", self.kind.name(), self.message, self.invocation)?;
        match (self.kind, &self.other_invocation, &self.other_line) {
            (Kind::DataRace, Some(other), Some(line)) => write!(f, "; the other access is at {line}, in {other}"),
            (Kind::DataRace, Some(other), None) => write!(f, "; the other access is in {other}"),
            (_, Some(other), _) => write!(f, "; {other} does not reach it"),
            (_, None, Some(line)) if self.other_line != self.line => write!(f, "; the value is used at {line}"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Empty unless the run was checked.
    pub findings: Vec<Finding>,
    /// The messages of `debugPrintfEXT`, by batch and then in the order of execution.
    pub printed: Vec<String>,
    /// The set and binding of each buffer or image that was stored to.
    pub written: Vec<(u32, u32)>,
}
