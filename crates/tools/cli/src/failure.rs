//! How a command ends when it does not succeed.

use crate::io;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// An exit code, and what to say on standard error.
#[derive(Debug)]
pub(crate) struct Failure {
    code: u8,
    message: Option<String>,
}

impl Failure {
    /// `message` is printed as it is, with a newline after it.
    pub(crate) fn new(code: u8, message: impl Into<String>) -> Self {
        Self { code, message: Some(message.into()) }
    }

    /// A failure whose reasons have been printed already.
    pub(crate) fn reported(code: u8) -> Self {
        Self { code, message: None }
    }

    /// Prints the message, and returns the exit code.
    pub(crate) fn report(self) -> u8 {
        if let Some(message) = self.message {
            io::complain(&(message + "\n"));
        }
        self.code
    }
}

/// The text of a library error that has one cause and no place, such as a name that does not parse.
pub(crate) fn first_message(error: scoria::Error) -> String {
    error.diagnostics().first().map_or_else(String::new, |diagnostic| diagnostic.message.clone())
}
