//! The values of numbers, and of strings.

use scoria_lower::{ExprId, ExprKind, Scalar, Type};
use scoria_source::{TokenKind, unquote};

use super::Parser;
use crate::language::{Extension, scalar_needs, with};

impl Parser<'_, '_> {
    pub(super) fn number(&mut self) -> ExprId {
        let token = self.advance();
        match parse_number(self.c.text(token.symbol)) {
            Ok((scalar, bits)) => {
                if scalar.width() != 32 {
                    self.c.require(scalar_needs(scalar), token.span, "this literal");
                }
                self.c.program.constant(Type::scalar(scalar), &[bits], token.span)
            }
            Err(reason) => self.c.error(token.span, format!("`{}` {reason}", self.c.text(token.symbol))),
        }
    }

    /// Strings that stand side by side are one string.
    pub(super) fn string(&mut self) -> ExprId {
        let (start, mut value) = (self.token.span, String::new());
        while self.at(TokenKind::String) {
            let token = self.advance();
            let spelling = self.c.text(token.symbol);
            value += &unquote(spelling);
            if has_bad_escape(spelling) || value.contains('\0') {
                self.c.error(token.span, "this string has an escape that is not a character");
            }
        }
        self.c.require(with(Extension::EXT_debug_printf).or(Extension::EXT_spirv_intrinsics), start, "a string");
        let text = self.c.session.names.intern(&value);
        self.c.program.add(ExprKind::String(text), Type::STRING, self.since(start))
    }
}

fn has_bad_escape(spelling: &str) -> bool {
    let mut rest = spelling.as_bytes();
    loop {
        rest = match rest {
            [] => return false,
            [b'\\', b'8' | b'9', ..] => return true,
            [b'\\', b'x', after @ ..] if !after.first().is_some_and(u8::is_ascii_hexdigit) => return true,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        }
    }
}

type Number = Result<(Scalar, u64), &'static str>;

fn parse_number(text: &str) -> Number {
    let bytes = text.as_bytes();
    if let [digit @ b'0'..=b'9'] = bytes {
        return Ok((Scalar::I32, (digit - b'0').into()));
    } else if let [b'0', b'x' | b'X', digits @ ..] = bytes {
        let length = digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let (digits, suffix) = text[2..].split_at(length);
        if suffix.starts_with(['.', 'p', 'P']) {
            return parse_hexadecimal_float(digits, suffix);
        }
        return parse_integer(digits, 16, suffix);
    }
    let digits_from = |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = digits_from(0);
    let mut end = if bytes.get(whole) == Some(&b'.') { digits_from(whole + 1) } else { whole };
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits_from(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))));
    }
    let (digits, suffix) = text.split_at(end);
    if end == whole {
        return if bytes[0] == b'0' { parse_integer(digits, 8, suffix) } else { parse_integer(digits, 10, suffix) };
    }
    let bits = match float_type(suffix)? {
        // Going through `f64` would round twice.
        Scalar::F32 => digits.parse().map(|value: f32| (Scalar::F32, value.to_bits().into())),
        scalar => digits.parse().map(|value| (scalar, scalar.encode(value))),
    };
    bits.map_err(|_| "has no digits in its exponent")
}

fn parse_hexadecimal_float(whole: &str, rest: &str) -> Number {
    const MALFORMED: &str = "is not a well-formed hexadecimal float";
    let (fraction, rest) = rest.trim_start_matches('.').split_once(['p', 'P']).ok_or(MALFORMED)?;
    let (exponent, suffix) = rest.split_at(rest.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let exponent = exponent.parse::<i16>().map_err(|_| MALFORMED)?;
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).map_err(|_| MALFORMED)?;
    let exponent = i32::from(exponent) - 4 * fraction.len() as i32;
    let value =
        (0..exponent.abs()).fold(digits as f64, |value, _| if exponent < 0 { value / 2.0 } else { value * 2.0 });
    float_type(suffix).map(|scalar| (scalar, scalar.encode(value)))
}

fn float_type(suffix: &str) -> Result<Scalar, &'static str> {
    if matches!(suffix, "" | "f" | "F") {
        return Ok(Scalar::F32);
    }
    Ok(match suffix.to_ascii_lowercase().as_str() {
        "lf" => Scalar::F64,
        "hf" => Scalar::F16,
        "bf" => Scalar::BF16,
        "fe4m3" => Scalar::E4M3,
        "fe5m2" => Scalar::E5M2,
        "fe2m1" => Scalar::E2M1,
        "fe2m3" => Scalar::E2M3,
        "fe3m2" => Scalar::E3M2,
        "fue8m0" => Scalar::UE8M0,
        "fmxint8" => Scalar::MxInt8,
        _ => return Err("has a suffix that no floating-point type has"),
    })
}

/// Inlined so that each radix is a constant.
#[inline(always)]
fn parse_integer(digits: &str, radix: u32, suffix: &str) -> Number {
    let scalar = match suffix.as_bytes() {
        [] => Scalar::I32,
        [b'u' | b'U'] => Scalar::U32,
        [b'l' | b'L'] => Scalar::I64,
        [b'u' | b'U', b'l' | b'L'] => Scalar::U64,
        [b's' | b'S'] => Scalar::I16,
        [b'u' | b'U', b's' | b'S'] => Scalar::U16,
        [b'f' | b'F'] => return Err("needs a decimal point or an exponent to be a float"),
        _ => return Err("has a suffix that no integer type has"),
    };
    // A literal is a bit pattern, so that `0xffffffff` is -1.
    match u64::from_str_radix(digits, radix) {
        Ok(bits) if bits <= scalar.mask() => Ok((scalar, bits)),
        Err(_) if digits.is_empty() => Err("has no digits"),
        Err(_) if radix == 8 && digits.contains(['8', '9']) => {
            Err("starts with 0, so it is octal and cannot have 8 or 9")
        }
        _ => Err("is too large for its type"),
    }
}
