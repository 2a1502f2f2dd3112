//! Which values are visible at this point of the walk.
//!
//! Each stretch of straight-line code is a scope, and a fact is true while the scope that learnt it is
//! open. So leaving a region only closes its scopes, and no table needs an undo log.

use scoria_ir::{Table, Value};

/// Scope zero holds what is visible everywhere.
pub(super) type Scope = u32;

pub(super) struct Scopes {
    homes: Table<Value, Scope>,
    is_open: Vec<bool>,
    open: Vec<Scope>,
}

impl Scopes {
    pub(super) fn new(value_count: usize) -> Self {
        Self { homes: Table::filled(0, value_count), is_open: vec![true], open: vec![0] }
    }

    #[inline]
    pub(super) fn current(&self) -> Scope {
        self.open.last().copied().unwrap_or(0)
    }

    /// Starts a scope, and gives the mark that closes it and all later ones.
    pub(super) fn enter(&mut self) -> usize {
        self.open.push(self.is_open.len() as Scope);
        self.is_open.push(true);
        self.open.len() - 1
    }

    pub(super) fn leave(&mut self, mark: usize) {
        self.open.drain(mark..).for_each(|scope| self.is_open[scope as usize] = false);
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value) {
        *self.homes.entry(value) = self.current();
    }

    pub(super) fn define_all(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.define(value));
    }

    #[inline]
    pub(super) fn is_open(&self, scope: Scope) -> bool {
        self.is_open[scope as usize]
    }

    #[inline]
    pub(super) fn is_visible(&self, value: Value) -> bool {
        self.is_open(self.homes.lookup(value))
    }

    pub(super) fn is_in_current(&self, value: Value) -> bool {
        self.homes.lookup(value) == self.current()
    }
}
