//! The macros that the generated names expand through.

/// A newtype with named constants. The constants keep the grammar's spelling.
macro_rules! open_newtype {
    ($(#[$doc:meta])* $name:ident($repr:ty) { $($constant:ident = $value:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        #[repr(transparent)]
        pub struct $name(pub $repr);

        #[allow(non_upper_case_globals)]
        impl $name {
            $(pub const $constant: Self = Self($value);)*
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// What value enumerations and bit sets share.
macro_rules! operand_kind {
    ($name:ident { $($body:tt)* }) => {
        open_newtype! {
            #[doc = concat!("An operand of the kind `", stringify!($name), "`.")]
            $name(u32) { $($body)* }
        }

        impl $name {
            pub const KIND: OperandKind = OperandKind::$name;

            /// What the grammar says of this enumerant, or of this single bit.
            pub fn info(self) -> Option<&'static crate::Info> {
                Self::KIND.enumerant(self.0)
            }

            /// Finds an enumerant by its name or an alias.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::KIND.value_of(name).map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                Self::KIND.write_value(self.0, f)
            }
        }
    };
}

macro_rules! bit_set {
    ($name:ident { $($body:tt)* }) => {
        operand_kind! { $name { $($body)* } }

        impl $name {
            pub const NONE: Self = Self(0);

            /// Whether every bit of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any bit of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// `self | other`, for constants.
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            /// Each set bit, lowest first: the order in which their parameters follow.
            pub fn bits(self) -> impl Iterator<Item = Self> {
                crate::grammar::set_bits(self.0).map(Self)
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                self.union(other)
            }
        }

        impl std::ops::BitOrAssign for $name {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl std::ops::BitAnd for $name {
            type Output = Self;
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }
    };
}

macro_rules! extended_instructions {
    ($name:ident in $set:ident { $($body:tt)* }) => {
        open_newtype! {
            #[doc = concat!("An instruction of the set [`ExtSet::", stringify!($set), "`].")]
            $name(u32) { $($body)* }
        }

        impl $name {
            pub const SET: ExtSet = ExtSet::$set;

            pub fn info(self) -> Option<&'static crate::Info> {
                Self::SET.instruction(self.0)
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::SET.number_of(name).map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.info() {
                    Some(info) => f.pad(info.name()),
                    None => write!(f, "{}", self.0),
                }
            }
        }
    };
}
