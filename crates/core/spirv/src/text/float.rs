//! Floating-point literals in every encoding that SPIR-V has.
//!
//! As in Khronos's assembler, a decimal literal is first rounded to the nearest 32-bit float (or
//! 64-bit, for that type), and bits that the type cannot hold are then cut off. Infinities and NaNs
//! are hexadecimal literals whose exponent is one past the largest.

use super::number::split_sign;
use crate::FPEncoding;

/// `significand * 2^exponent`, with a sign.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    significand: u64,
    exponent: i64,
}

/// A sign, a biased exponent and a fraction, with subnormal numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Binary {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The largest finite value, where the top exponent is not kept for infinities.
    largest: Option<f64>,
}

const F32: Binary = Binary { exponent_bits: 8, fraction_bits: 23, largest: None };
const F64: Binary = Binary { exponent_bits: 11, fraction_bits: 52, largest: None };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FloatFormat {
    Binary(Binary),
    /// Eight bits of biased exponent and nothing else.
    PowerOfTwo,
    /// A signed byte that counts sixty-fourths.
    Sixtyfourths,
}

impl FloatFormat {
    pub(super) fn new(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        let (exponent_bits, fraction_bits, largest) = match (width, encoding) {
            (16, None) => (5, 10, None),
            (32, None) => return Some(Self::Binary(F32)),
            (64, None) => return Some(Self::Binary(F64)),
            (16, Some(FPEncoding::BFloat16KHR)) => (8, 7, None),
            (8, Some(FPEncoding::Float8E4M3EXT)) => (4, 3, Some(448.0)),
            (8, Some(FPEncoding::Float8E5M2EXT)) => (5, 2, None),
            (6, Some(FPEncoding::Float6E2M3EXT)) => (2, 3, Some(7.5)),
            (6, Some(FPEncoding::Float6E3M2EXT)) => (3, 2, Some(28.0)),
            (4, Some(FPEncoding::Float4E2M1EXT)) => (2, 1, Some(6.0)),
            (8, Some(FPEncoding::Float8UnsignedE8M0EXT)) => return Some(Self::PowerOfTwo),
            (8, Some(FPEncoding::MXInt8EXT)) => return Some(Self::Sixtyfourths),
            _ => return None,
        };
        Some(Self::Binary(Binary { exponent_bits, fraction_bits, largest }))
    }

    pub(super) fn parse(self, text: &str) -> Result<u64, String> {
        let malformed = || format!("expected a floating-point number, found `{text}`");
        let (negative, unsigned) = split_sign(text);
        let (value, decimal) = match unsigned.strip_prefix("0x") {
            Some(digits) => (Exact::from_hexadecimal(negative, digits).ok_or_else(malformed)?, None),
            // Rust would also take `inf` and `nan`.
            None if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return Err(malformed()),
            None => {
                let value = if self == Self::Binary(F64) { text.parse() } else { text.parse::<f32>().map(f64::from) };
                let value: f64 = value.map_err(|_| malformed())?;
                (F64.decode(value.to_bits()), Some(value.abs()))
            }
        };
        let bits = match self {
            Self::Binary(format) => format.encode(value, decimal),
            Self::PowerOfTwo => (!negative && value.significand.is_power_of_two())
                .then(|| value.top_exponent() + 127)
                .filter(|biased| (0..255).contains(biased))
                .map(|biased| biased as u64),
            Self::Sixtyfourths => value.whole_units(-6).filter(|&units| units < 128).map(|units| {
                let units = units as u8;
                u64::from(if negative { units.wrapping_neg() } else { units })
            }),
        };
        bits.ok_or_else(|| format!("{text} is not a value of this floating-point type"))
    }

    pub(super) fn print(self, bits: u64) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            Self::Binary(F32) if single.is_normal() || single == 0.0 => decimal(single.into(), 9),
            Self::Binary(F64) if double.is_normal() || double == 0.0 => decimal(double, 17),
            Self::Binary(format) => format.decode(bits).hexadecimal(),
            Self::PowerOfTwo => {
                Exact { negative: false, significand: 1, exponent: i64::from(bits as u8) - 127 }.hexadecimal()
            }
            Self::Sixtyfourths => {
                let units = bits as i8;
                Exact { negative: units < 0, significand: units.unsigned_abs().into(), exponent: -6 }.hexadecimal()
            }
        }
    }
}

impl Binary {
    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn decode(self, bits: u64) -> Exact {
        let biased = (bits >> self.fraction_bits & ((1 << self.exponent_bits) - 1)) as i64;
        Exact {
            negative: bits >> (self.exponent_bits + self.fraction_bits) & 1 == 1,
            significand: bits & ((1 << self.fraction_bits) - 1) | u64::from(biased != 0) << self.fraction_bits,
            exponent: biased.max(1) - self.bias() - i64::from(self.fraction_bits),
        }
    }

    /// `decimal` is the magnitude of a decimal literal, which must be finite in this format.
    fn encode(self, value: Exact, decimal: Option<f64>) -> Option<u64> {
        let sign = u64::from(value.negative) << (self.exponent_bits + self.fraction_bits);
        if value.significand == 0 {
            return Some(sign);
        }
        let (biased, top) = ((value.top_exponent() + self.bias()).max(1), (1 << self.exponent_bits) - 1);
        match (decimal, self.largest) {
            (Some(magnitude), Some(largest)) if magnitude > largest => return None,
            (Some(_), None) if biased >= top => return None,
            (None, largest) if biased > top => {
                return largest.is_none().then_some(sign | (top as u64) << self.fraction_bits);
            }
            _ => {}
        }
        // A normal number's leading bit carries into the exponent field.
        let significand = value.units(biased - self.bias() - i64::from(self.fraction_bits));
        Some(sign | (((biased as u64 - 1) << self.fraction_bits) + significand))
    }
}

impl Exact {
    /// Reads what follows `0x`: digits with an optional point, `p`, and a decimal exponent.
    fn from_hexadecimal(negative: bool, text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once('p')?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut value = Self { negative, significand: 0, exponent };
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16)?);
            if value.significand >> 60 == 0 {
                value.significand = value.significand << 4 | digit;
            } else {
                value.exponent += 4;
            }
        }
        (whole.len() + fraction.len() > 0).then_some(value)
    }

    /// The exponent of the highest bit that is set.
    fn top_exponent(self) -> i64 {
        self.exponent + 63 - i64::from(self.significand.leading_zeros())
    }

    /// The magnitude in units of `2^unit`, rounded down. It must be below `2^64` of them.
    fn units(self, unit: i64) -> u64 {
        let shift = u32::try_from((self.exponent - unit).abs()).unwrap_or(u32::MAX);
        if self.exponent >= unit {
            self.significand.unbounded_shl(shift)
        } else {
            self.significand.unbounded_shr(shift)
        }
    }

    /// The magnitude in units of `2^unit`, if it is a whole number of them.
    fn whole_units(self, unit: i64) -> Option<u64> {
        let lowest_exponent = self.exponent + i64::from(self.significand.trailing_zeros());
        (self.significand == 0 || (lowest_exponent >= unit && self.top_exponent() < unit + 64))
            .then(|| self.units(unit))
    }

    fn hexadecimal(self) -> String {
        let sign = if self.negative { "-" } else { "" };
        if self.significand == 0 {
            return format!("{sign}0x0p+0");
        }
        let fraction = format!(".{:016x}", self.significand << self.significand.leading_zeros() << 1);
        format!("{sign}0x1{}p{:+}", trim_fraction(&fraction), self.top_exponent())
    }
}

fn trim_fraction(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// C's `%g` with this many significant digits.
fn decimal(value: f64, digits: i32) -> String {
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let (significand, exponent) = scientific.split_once('e').expect("`{:e}` prints an exponent");
    let exponent: i32 = exponent.parse().expect("`{:e}` prints a decimal exponent");
    if (-4..digits).contains(&exponent) {
        trim_fraction(&format!("{value:.*}", (digits - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trim_fraction(significand))
    }
}
