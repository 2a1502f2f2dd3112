//! Literal strings: UTF-8 packed into words, lowest byte first, and ended by a zero byte.

use std::borrow::Cow;

/// The number of words that the string at the start of `words` takes; `None` if it never ends.
#[inline]
pub fn string_word_count(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    words.iter().position(has_zero_byte).map(|last| last + 1)
}

/// The bytes of the string at the start of `words`, without its terminator.
pub fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> + Clone {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}

/// The string at the start of `words`. Bytes that are not UTF-8 become U+FFFD.
pub fn decode_string(words: &[u32]) -> String {
    decode_string_in(words, &mut Vec::new()).into_owned()
}

/// [`decode_string`], in a buffer that the caller can use again.
pub fn decode_string_in<'b>(words: &[u32], buffer: &'b mut Vec<u8>) -> Cow<'b, str> {
    let words = &words[..string_word_count(words).unwrap_or(words.len())];
    buffer.clear();
    buffer.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    let last_word = buffer.len().saturating_sub(4);
    let end = buffer[last_word..].iter().position(|&byte| byte == 0).map_or(buffer.len(), |at| last_word + at);
    String::from_utf8_lossy(&buffer[..end])
}

/// Appends `text` and its terminator to `words`.
pub fn encode_string(text: impl AsRef<[u8]>, words: &mut impl Extend<u32>) {
    let (whole, rest) = text.as_ref().as_chunks::<4>();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    words.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
}
