//! Typed indices, runs in a pool, and small bit sets.

use std::marker::PhantomData;
use std::ops::Range;

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Lets `$owner` be indexed by `$id`.
macro_rules! index_by {
    ($owner:ty, $id:ty => $field:ident: $item:ty) => {
        impl std::ops::Index<$id> for $owner {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    };
}

/// Defines a set of flags.
#[macro_export]
macro_rules! flag_set {
    ($(#[$doc:meta])* $vis:vis $name:ident($repr:ty) { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name($repr);

        #[allow(dead_code)]
        impl $name {
            $vis const NONE: Self = Self(0);
            $($(#[$flag_doc])* $vis const $flag: Self = Self(1 << $bit);)*

            /// Whether any flag of `other` is set.
            $vis const fn has(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            $vis const fn is_empty(self) -> bool {
                self.0 == 0
            }

            $vis const fn count(self) -> u32 {
                self.0.count_ones()
            }

            $vis const fn with(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            $vis const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            $vis const fn only(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            /// These flags if `condition` holds, and otherwise none.
            $vis const fn when(self, condition: bool) -> Self {
                if condition { self } else { Self::NONE }
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                self.with(other)
            }
        }

        impl std::ops::BitOrAssign for $name {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
}

/// A run of items in one of a [`Program`](crate::Program)'s pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T: Copy> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    pub(crate) fn append(pool: &mut Vec<T>, items: &[T]) -> Self {
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Self { start, len: items.len() as u32, item: PhantomData }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}
