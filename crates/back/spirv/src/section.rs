//! A growing run of encoded instructions.

use scoria_spirv::{Op, encode_string};
use smallvec::SmallVec;

/// The operand words of one instruction.
pub(crate) type Words = SmallVec<[u32; 16]>;

#[derive(Default)]
pub(crate) struct Section {
    pub words: Vec<u32>,
    /// The first instruction whose length did not fit its count.
    pub too_long: Option<Op>,
}

impl Section {
    pub(crate) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), too_long: None }
    }

    /// Starts an instruction whose operands the caller pushes, and gives its place for [`Section::end`].
    #[inline]
    pub(crate) fn begin(&mut self, op: Op) -> usize {
        self.words.push(op.0.into());
        self.words.len() - 1
    }

    #[inline]
    pub(crate) fn end(&mut self, start: usize) {
        match u16::try_from(self.words.len() - start) {
            Ok(count) => self.words[start] |= u32::from(count) << 16,
            Err(_) => self.too_long = self.too_long.or(Some(Op(self.words[start] as u16))),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_parts(op, operands, &[]);
    }

    /// Inlined, since the lengths of the parts are mostly constants.
    #[inline(always)]
    pub(crate) fn push_parts(&mut self, op: Op, first: &[u32], rest: &[u32]) {
        let start = self.begin(op);
        self.words.extend_from_slice(first);
        self.words.extend_from_slice(rest);
        self.end(start);
    }

    pub(crate) fn push_with_string(&mut self, op: Op, before: &[u32], text: &str, after: &[u32]) {
        let start = self.begin(op);
        self.words.extend_from_slice(before);
        encode_string(text, &mut self.words);
        self.words.extend_from_slice(after);
        self.end(start);
    }
}
