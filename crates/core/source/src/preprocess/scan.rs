//! The shapes of tokens and comments, as functions of bytes.
//!
//! Every slice here ends in a newline, so the byte after any other byte can be read without a check.

use crate::TokenKind;

static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

/// The length of the letters, digits and underscores that `bytes` starts with.
#[inline]
pub(super) fn word(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| !IS_WORD[byte as usize]).unwrap_or(bytes.len())
}

/// The kind and length of the token that `bytes` starts with.
#[inline(always)]
pub(super) fn token(bytes: &[u8]) -> (TokenKind, usize) {
    use TokenKind::*;
    let or_equal = |plain, with_equal| if bytes[1] == b'=' { (with_equal, 2) } else { (plain, 1) };
    let or_doubled = |single, doubled| if bytes[1] == bytes[0] { (doubled, 2) } else { single };
    match bytes[0] {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Identifier, word(bytes)),
        b'0'..=b'9' => (Number, number(bytes)),
        b'.' if bytes[1].is_ascii_digit() => (Number, number(bytes)),
        b'.' if bytes.starts_with(b"...") => (Ellipsis, 3),
        b'.' => (Dot, 1),
        b'(' => (LeftParen, 1),
        b')' => (RightParen, 1),
        b'[' => (LeftBracket, 1),
        b']' => (RightBracket, 1),
        b'{' => (LeftBrace, 1),
        b'}' => (RightBrace, 1),
        b',' => (Comma, 1),
        b';' => (Semicolon, 1),
        b'?' => (Question, 1),
        b'~' => (Tilde, 1),
        b':' => or_doubled((Colon, 1), ColonColon),
        b'#' => or_doubled((Hash, 1), HashHash),
        b'*' => or_equal(Star, StarEqual),
        b'/' => or_equal(Slash, SlashEqual),
        b'%' => or_equal(Percent, PercentEqual),
        b'!' => or_equal(Bang, BangEqual),
        b'=' => or_equal(Equal, EqualEqual),
        b'+' => or_doubled(or_equal(Plus, PlusEqual), PlusPlus),
        b'-' => or_doubled(or_equal(Minus, MinusEqual), MinusMinus),
        b'&' => or_doubled(or_equal(Amp, AmpEqual), AmpAmp),
        b'|' => or_doubled(or_equal(Pipe, PipeEqual), PipePipe),
        b'^' => or_doubled(or_equal(Caret, CaretEqual), CaretCaret),
        b'<' if bytes.starts_with(b"<<=") => (ShiftLeftEqual, 3),
        b'>' if bytes.starts_with(b">>=") => (ShiftRightEqual, 3),
        b'<' => or_doubled(or_equal(Less, LessEqual), ShiftLeft),
        b'>' => or_doubled(or_equal(Greater, GreaterEqual), ShiftRight),
        b'"' => string(bytes).map_or((Other, 1), |length| (String, length)),
        first => (Other, (first.leading_ones() as usize).max(1)),
    }
}

/// Narrower than C's rule, which would take `0xE+1` and the swizzle in `1.0.xx` for parts of a number.
fn number(bytes: &[u8]) -> usize {
    let is_hex = bytes[0] == b'0' && matches!(bytes[1], b'x' | b'X');
    let is_digit = |byte: u8| if is_hex { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
    let mut at = if is_hex { 2 } else { 0 };
    while is_digit(bytes[at]) {
        at += 1;
    }
    if bytes[at] == b'.' && !matches!(bytes[at + 1], b'x' | b'r' | b's') {
        at += 1;
    }
    at += word(&bytes[at..]);
    let exponent = if is_hex { b'p' } else { b'e' };
    if bytes[at - 1].to_ascii_lowercase() == exponent && matches!(bytes[at], b'+' | b'-') {
        at += 1 + word(&bytes[at + 1..]);
    }
    at
}

/// The length of the string that `bytes` starts with, if it ends on its line.
pub(super) fn string(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The first offset from `at` that is not in a backslash and newline, which join two lines.
#[inline]
pub(super) fn after_splices(bytes: &[u8], mut at: usize) -> usize {
    while bytes[at] == b'\\' && bytes[at + 1] == b'\n' {
        at += 2;
    }
    at
}

pub(super) enum Comment {
    /// The slash starts no comment.
    None,
    /// The offset after the comment. The newline after a `//` comment is not part of it.
    Until(usize),
    Unterminated,
}

/// The comment that the slash at `slash` starts.
pub(super) fn comment(bytes: &[u8], slash: usize) -> Comment {
    let second = after_splices(bytes, slash + 1);
    let rest = &bytes[second + 1..];
    let end = match bytes[second] {
        b'/' => memchr::memchr_iter(b'\n', rest).find(|&at| !rest[..at].ends_with(b"\\")),
        b'*' => memchr::memchr_iter(b'/', rest).find(|&at| ends_in_star(&rest[..at])).map(|at| at + 1),
        _ => return Comment::None,
    };
    end.map_or(Comment::Unterminated, |end| Comment::Until(second + 1 + end))
}

fn ends_in_star(mut bytes: &[u8]) -> bool {
    while let Some(before) = bytes.strip_suffix(b"\\\n") {
        bytes = before;
    }
    bytes.ends_with(b"*")
}
