//! Interned names. A language's keywords are hashed while Scoria is compiled, so starting a compile only copies them.

/// An interned text. Symbols are dense, so tables about them are vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    pub const fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

const MAX_KEYWORDS: usize = 1024;
const FIRST_SLOTS: usize = 2 * MAX_KEYWORDS;

/// A slot of the open-addressed table holds a symbol's index plus one, or 0 when it is free.
type Slot = u32;

/// The first symbols of an [`Interner`]: the nth word of a list is symbol n.
///
/// ```
/// use scoria_source::{Interner, Keywords, Symbol};
///
/// static KEYWORDS: Keywords = Keywords::new("if else while");
/// const ELSE: Symbol = KEYWORDS.symbol("else");
/// assert_eq!(Interner::new(&KEYWORDS).intern("else"), ELSE);
/// ```
#[derive(Debug)]
pub struct Keywords {
    words: &'static str,
    count: usize,
    ranges: [(u32, u32); MAX_KEYWORDS],
    slots: [Slot; FIRST_SLOTS],
}

impl Keywords {
    /// Takes at most 1,024 different words, separated by whitespace.
    pub const fn new(words: &'static str) -> Self {
        let mut keywords = Self { words, count: 0, ranges: [(0, 0); MAX_KEYWORDS], slots: [0; FIRST_SLOTS] };
        let bytes = words.as_bytes();
        let mut start = 0;
        while start < bytes.len() {
            let mut end = start;
            while end < bytes.len() && !bytes[end].is_ascii_whitespace() {
                end += 1;
            }
            if end > start {
                let slot = keywords.slot_of(bytes.split_at(end).0.split_at(start).1);
                assert!(keywords.slots[slot] == 0, "a keyword is listed twice");
                keywords.ranges[keywords.count] = (start as u32, end as u32);
                keywords.count += 1;
                keywords.slots[slot] = keywords.count as Slot;
            }
            start = end + 1;
        }
        keywords
    }

    /// The symbol of one of the words. Meant for constants, where another word fails the build.
    pub const fn symbol(&self, word: &str) -> Symbol {
        let slot = self.slots[self.slot_of(word.as_bytes())];
        assert!(slot != 0, "not a keyword");
        Symbol(slot - 1)
    }

    pub const fn count(&self) -> usize {
        self.count
    }

    /// The slot that holds `word`, or else the free one where it belongs.
    const fn slot_of(&self, word: &[u8]) -> usize {
        let mut slot = hash(word) % FIRST_SLOTS;
        while self.slots[slot] != 0 {
            let (start, end) = self.ranges[self.slots[slot] as usize - 1];
            let known = self.words.as_bytes().split_at(end as usize).0.split_at(start as usize).1;
            let mut same = 0;
            while same < known.len() && same < word.len() && known[same] == word[same] {
                same += 1;
            }
            if same == known.len() && same == word.len() {
                break;
            }
            slot = (slot + 1) % FIRST_SLOTS;
        }
        slot
    }
}

#[inline]
const fn hash(mut bytes: &[u8]) -> usize {
    const fn mix(state: u64, word: u64) -> u64 {
        let product = (state ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
    let mut state = (bytes.len() as u64).wrapping_mul(0xa076_1d64_78bd_642f);
    while let Some((chunk, rest)) = bytes.split_first_chunk() {
        state = mix(state, u64::from_le_bytes(*chunk));
        bytes = rest;
    }
    // Overlapping reads cover the last seven bytes or fewer without a loop.
    let tail = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => (u32::from_le_bytes(*first) as u64) << 32 | u32::from_le_bytes(*last) as u64,
        _ if bytes.is_empty() => 0,
        _ => (bytes[0] as u64) << 16 | (bytes[bytes.len() / 2] as u64) << 8 | bytes[bytes.len() - 1] as u64,
    };
    mix(state, tail) as usize
}

/// Most names are shorter than a call to compare them.
#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            0 | 9.. => a == b,
            4.. => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            length => [0, length / 2, length - 1].iter().all(|&at| a[at] == b[at]),
        }
}

/// The names of one compile.
#[derive(Debug)]
pub struct Interner {
    text: String,
    ranges: Vec<(u32, u32)>,
    /// A power of two in length, and at most five eighths full.
    slots: Vec<Slot>,
}

impl Interner {
    pub fn new(keywords: &Keywords) -> Self {
        let mut text = String::with_capacity(keywords.words.len() + 8192);
        text.push_str(keywords.words);
        let mut ranges = Vec::with_capacity(keywords.count + 512);
        ranges.extend_from_slice(&keywords.ranges[..keywords.count]);
        Self { text, ranges, slots: keywords.slots.to_vec() }
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text.as_bytes()).unwrap_or_else(|free| self.insert(text, free))
    }

    /// The symbol of `text`, if it has one already.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.find(text.as_bytes()).ok()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.index()];
        &self.text[start as usize..end as usize]
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    /// The symbol, or else the free slot where it belongs.
    #[inline(always)]
    fn find(&self, bytes: &[u8]) -> Result<Symbol, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash(bytes) & mask;
        while let Some(index) = self.slots[slot].checked_sub(1) {
            let (start, end) = self.ranges[index as usize];
            if are_equal(&self.text.as_bytes()[start as usize..end as usize], bytes) {
                return Ok(Symbol(index));
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    #[inline(never)]
    fn insert(&mut self, text: &str, slot: usize) -> Symbol {
        let (symbol, start) = (Symbol::from_index(self.count()), self.text.len() as u32);
        self.text.push_str(text);
        self.ranges.push((start, self.text.len() as u32));
        self.slots[slot] = symbol.0 + 1;
        if self.count() * 8 > self.slots.len() * 5 {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 2];
        for index in 0..self.count() {
            if let Err(free) = self.find(self.text(Symbol::from_index(index)).as_bytes()) {
                self.slots[free] = index as Slot + 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_any_byte_makes_another_name() {
        for length in 0..12 {
            let name = vec![b'a'; length];
            assert!(are_equal(&name, &name) && !are_equal(&name, &[b'a'; 12]));
            for at in 0..length {
                let mut other = name.clone();
                other[at] = b'b';
                assert!(!are_equal(&name, &other), "{at} of {length}");
            }
        }
    }

    #[test]
    fn symbols_survive_growth() {
        static KEYWORDS: Keywords = Keywords::new("\n  if\n  else ");
        let mut names = Interner::new(&KEYWORDS);
        for _ in 0..2 {
            for n in 0..10_000 {
                assert_eq!(names.intern(&format!("name{n}")).index(), n + 2);
            }
        }
        assert_eq!(names.get("else"), Some(KEYWORDS.symbol("else")));
        assert_eq!(names.text(Symbol::from_index(9)), "name7");
        assert_eq!(names.get("els"), None);
    }
}
