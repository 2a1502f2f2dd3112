//! The command line, as a process.

mod answers;
mod process;
mod reduce;
mod transcripts;
