//! The rules of barriers, and of the image layouts that they change.

mod accesses;
mod history;
mod layout;
mod runs;

pub use self::accesses::{Barrier, Half, Scope, check_accesses};
pub use self::history::{Claim, History, Junction, Subresources};
pub use self::layout::{CopyRole, ImageLayout};
