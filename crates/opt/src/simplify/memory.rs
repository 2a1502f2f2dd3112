//! Loads whose result is already at hand.
//!
//! What a pointer was seen to hold stays true until something that may overlap it is written. The walk
//! meets a write before any code that can follow it, except round a loop, so entering a loop forgets all.

use rustc_hash::FxHashMap;
use scoria_ir::{Flags, Value};

use super::Simplifier;
use super::scopes::Scope;
use crate::support::Access;

/// A count of the writes so far.
type Time = u32;

#[derive(Default)]
pub(super) struct Memory {
    now: Time,
    /// The last write that could have gone anywhere, and the last to memory that is not a variable's own.
    unknown_write: Time,
    shared_write: Time,
    /// The last write to each variable that overlaps nothing else.
    own_writes: FxHashMap<Value, Time>,
    contents: FxHashMap<Value, (Value, Scope, Time)>,
}

impl Memory {
    pub(super) fn forget_all(&mut self) {
        self.now += 1;
        self.unknown_write = self.now;
    }

    fn last_write(&self, root: Value, access: Access) -> Time {
        let own = || self.own_writes.get(&root).copied().unwrap_or(0);
        self.unknown_write.max(if access == Access::Own { own() } else { self.shared_write })
    }
}

impl Simplifier<'_> {
    pub(super) fn load(&mut self, inst: Value) -> Option<Value> {
        let (root, access) = self.facts.access(self.module, inst)?;
        match access {
            _ if self.module[inst].flags.has(Flags::DECORATED) => return None,
            Access::ReadOnly => return self.number(inst, false),
            Access::Live | Access::Unknown => return None,
            Access::Own | Access::Shared => {}
        }
        let pointer = self.module.arg(inst, 0)?;
        if let Some(&(value, scope, time)) = self.memory.contents.get(&pointer)
            && self.scopes.is_open(scope)
            && time >= self.memory.last_write(root, access)
            && self.module[value].ty == self.module[inst].ty
        {
            return self.keep_non_uniform(inst, value);
        }
        self.memory.contents.insert(pointer, (inst, self.scopes.current(), self.memory.now));
        None
    }

    pub(super) fn store(&mut self, inst: Value) {
        self.memory.now += 1;
        match (self.facts.access(self.module, inst), self.module.arg(inst, 0).zip(self.module.arg(inst, 1))) {
            (Some((root, Access::Own)), Some((pointer, value))) => {
                self.memory.own_writes.insert(root, self.memory.now);
                self.memory.contents.insert(pointer, (value, self.scopes.current(), self.memory.now));
            }
            // Another invocation's store may win, and programs do read back to see whose did.
            (Some((_, Access::Shared)), _) => self.memory.shared_write = self.memory.now,
            _ => self.memory.forget_all(),
        }
    }
}
