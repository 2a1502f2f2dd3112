//! Typed 32-bit ids, and the dense tables that they index.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// An id that stands for a position in a [`Table`].
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(NonZeroU32::new(index as u32 + 1).expect("a module holds fewer than 2^32 things"))
            }
        }

        impl Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// An instruction and its result: also a constant, a variable or a parameter.
    Value;
    /// A type.
    Type;
    /// The definition behind a struct type.
    Struct;
    /// A function.
    Function;
    /// A list of instructions and nodes that ends in a terminator.
    Region;
    /// An `If`, `Switch`, `Loop` or `Block`.
    Node;
    /// An interned string.
    Name;
    /// A place in the source.
    Location;
    /// An extended instruction set.
    ExtSet;
}

/// A vector indexed by one kind of id.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    entries: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, V> Table<K, V> {
    /// A table with `len` copies of `value`.
    pub fn filled(value: V, len: usize) -> Self
    where
        V: Clone,
    {
        Self { entries: vec![value; len], key: PhantomData }
    }

    #[inline]
    pub fn push(&mut self, value: V) -> K {
        self.entries.push(value);
        K::from_index(self.entries.len() - 1)
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(key.index())
    }

    /// The entry for `key`, after growing the table with defaults to hold it.
    #[inline]
    pub fn entry(&mut self, key: K) -> &mut V
    where
        V: Default + Clone,
    {
        if key.index() >= self.entries.len() {
            self.grow_past(key.index());
        }
        &mut self.entries[key.index()]
    }

    #[cold]
    fn grow_past(&mut self, index: usize)
    where
        V: Default + Clone,
    {
        // Keys come in rising order, so a little slack saves most calls.
        self.entries.resize(index + 64, V::default());
    }

    /// The entry for `key`, or the default where the table has not grown that far.
    #[inline]
    pub fn lookup(&self, key: K) -> V
    where
        V: Default + Copy,
    {
        self.get(key).copied().unwrap_or_default()
    }

    pub fn as_slice(&self) -> &[V] {
        &self.entries
    }

    pub fn reserve(&mut self, additional: usize) {
        self.entries.reserve(additional);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.entries.len()).map(K::from_index)
    }
}

impl<K: Id, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.entries[key.index()]
    }
}

impl<K: Id, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.entries[key.index()]
    }
}
