//! Sets of lanes.

use std::ops::{BitAnd, BitOr, Not, Range};

pub(crate) const MOST_LANES: usize = 1024;
const WORDS: usize = MOST_LANES / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask([u64; WORDS]);

impl Mask {
    pub(crate) fn of_range(range: Range<usize>) -> Self {
        let below = |end: usize, word: usize| {
            u64::MAX.checked_shr(64 - end.saturating_sub(word * 64).min(64) as u32).unwrap_or(0)
        };
        Self(std::array::from_fn(|word| below(range.end, word) & !below(range.start, word)))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub(crate) fn contains(&self, lane: usize) -> bool {
        self.0.get(lane / 64).is_some_and(|word| word >> (lane % 64) & 1 != 0)
    }

    #[inline]
    pub(crate) fn insert_if(&mut self, lane: usize, condition: bool) {
        self.0[lane / 64] |= u64::from(condition) << (lane % 64);
    }

    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        let (mut word, mut bits) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0.get(word)?;
            }
            let lane = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(lane)
        })
    }

    /// The `count` lanes from `first` on, where those are a subgroup.
    pub(crate) fn bits(&self, first: usize, count: usize) -> u128 {
        let pair = u128::from(self.0[first / 64]) | u128::from(self.0.get(first / 64 + 1).copied().unwrap_or(0)) << 64;
        pair >> (first % 64) & u128::MAX >> (128 - count)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// The lanes that are running.
#[derive(Clone, Debug, Default)]
pub(crate) struct Active {
    pub mask: Mask,
    /// From the first to the last. Steps that need no mask run over all of these.
    pub hull: Range<usize>,
    /// Every lane of the hull is running.
    pub is_dense: bool,
}

impl Active {
    pub(crate) fn new(mask: Mask) -> Self {
        let Some(last) = mask.0.iter().rposition(|&word| word != 0) else { return Self::default() };
        let hull = mask.iter().next().unwrap_or(0)..last * 64 + 64 - mask.0[last].leading_zeros() as usize;
        Self {
            mask,
            is_dense: mask.0[..=last].iter().map(|word| word.count_ones() as usize).sum::<usize>() == hull.len(),
            hull,
        }
    }
}
