//! The command line, as a process.

mod process;
mod transcripts;
