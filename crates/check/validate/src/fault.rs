//! How rules fail: the macros that they are written with, and the list of what they found.

use std::fmt;

use crate::MAX_ERRORS;
use crate::index::Node;

/// The verdict of a rule. It is one word wide, so that passing costs nothing.
pub(crate) type Check<T = ()> = Result<T, Box<Fault>>;

pub(crate) struct Fault {
    /// The index of the instruction; 0 for a fault of the whole module.
    pub at: u32,
    pub vuid: Option<String>,
    pub message: String,
}

impl Fault {
    /// `vuid` is empty, or whole, or what follows `VUID-StandaloneSpirv-`.
    #[cold]
    #[inline(never)]
    pub(crate) fn new(at: Node<'_>, vuid: &str, message: fmt::Arguments<'_>) -> Box<Self> {
        let prefix = if vuid.starts_with("VUID-") { "" } else { "VUID-StandaloneSpirv-" };
        let vuid = (at.module.is_vulkan() && !vuid.is_empty()).then(|| format!("{prefix}{vuid}"));
        Box::new(Self { at: at.index(), vuid, message: message.to_string() })
    }
}

/// Returns a fault at the instruction `$at`. The message is formatted out of the way of the rule.
macro_rules! fail {
    ($at:expr, vuid = $vuid:expr, $($message:tt)+) => {
        return Err($crate::fault::Fault::new($at, $vuid, format_args!($($message)+)))
    };
    ($at:expr, $($message:tt)+) => {
        fail!($at, vuid = "", $($message)+)
    };
}

/// A rule of SPIR-V. Where Vulkan repeats it, `vuid = "…"` comes before the message.
macro_rules! require {
    ($at:expr, $holds:expr, $($message:tt)+) => {
        match $holds {
            true => {}
            false => fail!($at, $($message)+),
        }
    };
}

/// A rule that holds only in Vulkan.
macro_rules! vulkan {
    ($at:expr, $holds:expr, $vuid:expr, $($message:tt)+) => {
        if $at.module.is_vulkan() {
            require!($at, $holds, vuid = $vuid, $($message)+)
        }
    };
}

/// The faults so far.
#[derive(Default)]
pub(crate) struct Report(Vec<Fault>);

impl Report {
    /// Keeps a fault, unless it is a repeat or one too many. True means that the rule held.
    #[inline]
    pub(crate) fn note(&mut self, check: Check) -> bool {
        check.map_err(|fault| self.push(*fault)).is_ok()
    }

    #[cold]
    fn push(&mut self, fault: Fault) {
        if !self.is_full() && !self.0.iter().any(|known| known.at == fault.at && known.message == fault.message) {
            self.0.push(fault);
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= MAX_ERRORS
    }

    pub(crate) fn into_sorted(mut self) -> impl Iterator<Item = Fault> {
        self.0.sort_by_key(|fault| fault.at);
        self.0.into_iter()
    }
}

/// Prints items as `a, b or c`.
pub(crate) struct OneOf<I>(pub I);

impl<I: IntoIterator<Item: fmt::Display> + Clone> fmt::Display for OneOf<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.clone().into_iter().count();
        for (index, item) in self.0.clone().into_iter().enumerate() {
            let separator = match index {
                0 => "",
                _ if index + 1 == count => " or ",
                _ => ", ",
            };
            write!(f, "{separator}{item}")?;
        }
        Ok(())
    }
}
