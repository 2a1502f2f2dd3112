//! Counting rewrites, and stopping at the user's limit.

pub(crate) struct Fuel {
    limit: u64,
    spent: u64,
}

impl Fuel {
    pub(crate) fn new(limit: Option<u64>) -> Self {
        Self { limit: limit.unwrap_or(u64::MAX), spent: 0 }
    }

    #[inline]
    pub(crate) fn is_left(&self) -> bool {
        self.spent < self.limit
    }

    /// Counts one rewrite, if one is left.
    #[inline]
    pub(crate) fn spend(&mut self) -> bool {
        let is_left = self.is_left();
        self.spent += u64::from(is_left);
        is_left
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }
}
