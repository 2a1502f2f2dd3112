//! The values of numbers, characters and strings.

use scoria_lower::ExprKind;
use scoria_source::{Span, TokenKind, unquote};

use crate::check::Term;
use crate::front::{Checked, Front};
use crate::types::{Base, Ty};

impl Front<'_> {
    pub(super) fn number(&mut self) -> Term {
        let token = self.advance();
        let mut parsed = parse_number(self.text(token.symbol));
        if self.at(TokenKind::Hash) && self.ahead(1).text(&self.session.names).starts_with("INF") {
            self.advance();
            self.advance();
            parsed = Ok((Base::Float, f32::INFINITY.to_bits().into()));
        }
        self.here = self.since(token.span);
        match parsed {
            Ok((Base::Half, bits)) => {
                let literal = self.constant(Base::LiteralFloat.ty(), &[bits]);
                self.with_base(literal, if self.options.has_16bit_types { Base::Float16 } else { Base::Half })
            }
            Ok((base, bits)) => self.constant(base.ty(), &[bits]),
            Err(reason) => {
                self.error_at(token.span, format!("`{}` {reason}", self.text(token.symbol)));
                self.error_term()
            }
        }
    }

    /// Strings that stand side by side are one string.
    pub(super) fn string_literal(&mut self) -> Term {
        let (start, mut value) = (self.token().span, String::new());
        while self.at(TokenKind::String) {
            let token = self.advance();
            value += &unquote(self.text(token.symbol));
        }
        if value.contains('\0') {
            self.error_at(self.since(start), "a string cannot hold the character 0");
        }
        self.string_term(&value, self.since(start))
    }

    pub(super) fn string_term(&mut self, text: &str, span: Span) -> Term {
        let text = self.intern(text);
        let id = self.program.add(ExprKind::String(text), self.types.lowered(Ty::STRING), span);
        self.term(id, Ty::STRING)
    }

    /// A character in single quotes, which the preprocessor gives as several tokens.
    pub(super) fn character(&mut self) -> Checked<Term> {
        let is_quote = |this: &Self, ahead| this.ahead(ahead).text(&this.session.names) == "'";
        let is_escaped_quote = self.ahead(1).text(&self.session.names) == "\\" && is_quote(self, 2);
        let Some(close) =
            (1 + 2 * usize::from(is_escaped_quote)..4).find(|at| is_quote(self, 0) && is_quote(self, *at))
        else {
            return Err(self.expected("an expression"));
        };
        let inner: String = (1..close).map(|at| self.ahead(at).text(&self.session.names)).collect();
        self.here = self.token().span.to(self.ahead(close).span);
        self.context.position += close + 1;
        match *unquote(if inner.is_empty() { " " } else { &inner }).as_bytes() {
            [character] => Ok(self.literal_integer(character.into())),
            _ => self.fail("single quotes must hold one ASCII character"),
        }
    }
}

/// The bits of a `half` are those of a `double`, since its width depends on the options.
type Number = Result<(Base, u64), &'static str>;

fn parse_number(text: &str) -> Number {
    let bytes = text.as_bytes();
    let run =
        |start: usize, radix| start + text[start..].bytes().take_while(|it| char::from(*it).is_digit(radix)).count();
    match bytes {
        [digit @ b'0'..=b'9'] => return Ok((Base::LiteralInt, (digit - b'0').into())),
        [b'0', b'x' | b'X', ..] => return parse_integer(&text[2..run(2, 16)], 16, &text[run(2, 16)..]),
        [b'0', b'b' | b'B', ..] => return parse_integer(&text[2..run(2, 2)], 2, &text[run(2, 2)..]),
        _ => {}
    }
    let whole = run(0, 10);
    let mut end = if bytes.get(whole) == Some(&b'.') { run(whole + 1, 10) } else { whole };
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = run(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))), 10);
    }
    let (digits, suffix) = text.split_at(end);
    let base = match suffix {
        "f" | "F" => Base::Float,
        "h" | "H" => Base::Half,
        _ if end == whole => return parse_integer(digits, if bytes[0] == b'0' { 8 } else { 10 }, suffix),
        "" => Base::LiteralFloat,
        "l" | "L" | "lf" | "LF" => Base::Double,
        _ => return Err("has a suffix that no floating-point type has"),
    };
    let bits = match base {
        // Going through `f64` would round twice.
        Base::Float => digits.parse().map(|value: f32| value.to_bits().into()),
        _ => digits.parse().map(f64::to_bits),
    };
    bits.map(|bits| (base, bits)).map_err(|_| "has no digits in its exponent")
}

fn parse_integer(digits: &str, radix: u32, suffix: &str) -> Number {
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "is too large for any integer type",
        _ => "is not a well-formed number",
    })?;
    let count = |letter: u8| suffix.bytes().filter(|byte| byte.eq_ignore_ascii_case(&letter)).count();
    let base = match (count(b'u'), count(b'l')) {
        (unsigned, long) if unsigned + long != suffix.len() || unsigned > 1 || long > 2 => {
            return Err("has a suffix that no integer type has");
        }
        (0, 0) if i64::try_from(value).is_ok() => Base::LiteralInt,
        (0, 1..) if i64::try_from(value).is_ok() => Base::Int64,
        (1, 0) if u32::try_from(value).is_ok() => Base::Uint,
        _ => Base::Uint64,
    };
    Ok((base, value))
}
