//! Literal numbers, between text and words.

use super::float::FloatFormat;
use crate::FPEncoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberType {
    Integer { width: u32, signed: bool },
    Float { width: u32, encoding: Option<FPEncoding> },
}

impl NumberType {
    pub(super) const U32: Self = Self::Integer { width: 32, signed: false };
    pub(super) const I32: Self = Self::Integer { width: 32, signed: true };
    pub(super) const F32: Self = Self::Float { width: 32, encoding: None };

    pub(super) fn words(self) -> usize {
        let (Self::Integer { width, .. } | Self::Float { width, .. }) = self;
        width.div_ceil(32) as usize
    }

    /// The bits of `text`, extended to 64 as its words must be. The error says what is wrong.
    pub(super) fn parse(self, text: &str) -> Result<u64, String> {
        match self {
            Self::Integer { width: width @ 1..=64, signed } => parse_integer(text, width, signed),
            Self::Integer { width, .. } => Err(format!("literals of {width}-bit integers are not supported")),
            Self::Float { width, encoding } => match FloatFormat::new(width, encoding) {
                Some(format) => format.parse(text),
                None => Err(format!("this {width}-bit floating-point type has no known encoding for `{text}`")),
            },
        }
    }

    /// The text of a literal; `None` if no text of this type would give the same words.
    pub(super) fn print(self, words: &[u32]) -> Option<String> {
        let bits = match *words {
            [low] => u64::from(low),
            [low, high] => u64::from(high) << 32 | u64::from(low),
            _ => return None,
        };
        let text = match self {
            Self::Integer { signed: true, .. } if words.len() == 1 => (bits as i32).to_string(),
            Self::Integer { signed: true, .. } => (bits as i64).to_string(),
            Self::Integer { .. } => bits.to_string(),
            Self::Float { width, encoding } => FloatFormat::new(width, encoding)?.print(bits),
        };
        let unused = 64 - 32 * words.len();
        (self.parse(&text).ok()? << unused == bits << unused).then_some(text)
    }
}

/// Splits a sign off; true means negative.
pub(super) fn split_sign(text: &str) -> (bool, &str) {
    text.strip_prefix('-').map_or_else(|| (false, text.strip_prefix('+').unwrap_or(text)), |rest| (true, rest))
}

/// Reads C's decimal, octal and hexadecimal forms. A hexadecimal literal is a pattern of bits, so
/// it may set the sign bit of a signed type.
fn parse_integer(text: &str, width: u32, signed: bool) -> Result<u64, String> {
    let (negative, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(format!("expected an integer, found `{text}`"));
    }
    let highest = match (signed, negative) {
        (false, true) => None,
        (true, true) => Some(1 << (width - 1)),
        (true, false) if radix != 16 => Some((1 << (width - 1)) - 1),
        (_, false) => Some(u64::MAX >> (64 - width)),
    };
    let sign = if signed { "signed" } else { "unsigned" };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|&magnitude| Some(magnitude) <= highest);
    let magnitude = magnitude.ok_or_else(|| format!("{text} does not fit in a {width}-bit {sign} integer"))?;
    let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
    Ok(if signed { ((bits << (64 - width)) as i64 >> (64 - width)) as u64 } else { bits })
}
