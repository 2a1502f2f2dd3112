//! The integer expressions of `#if` and `#line`, in 64 bits as C has them.

use super::{Preprocessor, expected};
use crate::{Diagnostic, Session, Token, TokenKind};

const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

impl Value {
    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn parse(text: &str) -> Option<Self> {
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
        let (radix, start) = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, 2),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', ..] => (8, 0),
            _ => (10, 0),
        };
        let bits = u64::from_str_radix(&digits[start..], radix).ok()?.cast_signed();
        Some(Self { bits, unsigned: bits < 0 || text[digits.len()..].contains(['u', 'U']) })
    }

    /// None for a division by zero.
    fn apply(self, operator: TokenKind, other: Self) -> Option<Self> {
        use TokenKind::*;
        let unsigned = self.unsigned || other.unsigned;
        let widen = |bits: i64, unsigned| if unsigned { i128::from(bits.cast_unsigned()) } else { i128::from(bits) };
        let (a, b) = (widen(self.bits, unsigned), widen(other.bits, unsigned));
        let number = |wide: i128| Self { bits: wide as i64, unsigned };
        let (shifted, distance) = (widen(self.bits, self.unsigned), other.bits.cast_unsigned().min(64));
        Some(match operator {
            Star => number(a.wrapping_mul(b)),
            Slash => number(a.checked_div(b)?),
            Percent => number(a.checked_rem(b)?),
            Plus => number(a + b),
            Minus => number(a - b),
            ShiftLeft => Self { bits: (shifted << distance) as i64, ..self },
            ShiftRight => Self { bits: (shifted >> distance) as i64, ..self },
            Amp => number(a & b),
            Caret => number(a ^ b),
            Pipe => number(a | b),
            Less => (a < b).into(),
            Greater => (a > b).into(),
            LessEqual => (a <= b).into(),
            GreaterEqual => (a >= b).into(),
            EqualEqual => (a == b).into(),
            BangEqual => (a != b).into(),
            AmpAmp => (a != 0 && b != 0).into(),
            _ => (a != 0 || b != 0).into(),
        })
    }
}

const LOWEST: u8 = 1;
const UNARY: u8 = 12;

/// How tightly an infix operator binds; 0 for any other token.
fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Question => LOWEST,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqualEqual | BangEqual => 7,
        Less | Greater | LessEqual | GreaterEqual => 8,
        ShiftLeft | ShiftRight => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => 0,
    }
}

impl Preprocessor<'_> {
    /// The value of the expression that starts with `first`, and the token after it; none after an error.
    pub(super) fn evaluate(&mut self, first: Token, session: &mut Session) -> Option<(i64, Token)> {
        let mut evaluator = Evaluator { preprocessor: self, session, token: first, depth: 0 };
        Some((evaluator.expression(LOWEST, true)?.bits, evaluator.token))
    }
}

/// Its `live` arguments are false in an operand that is not evaluated, where only syntax can be wrong.
struct Evaluator<'e, 'a> {
    preprocessor: &'e mut Preprocessor<'a>,
    session: &'e mut Session,
    token: Token,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next(self.session))
    }

    fn require(&mut self, token: Token, kind: TokenKind, what: &str) -> Option<()> {
        if token.kind != kind {
            expected(what, token, self.session);
            return None;
        }
        Some(())
    }

    fn expression(&mut self, weakest: u8, live: bool) -> Option<Value> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("this expression is nested deeper than the limit of {MAX_DEPTH}");
            self.session.diagnostics.stop(Diagnostic::error(self.token.span, message));
            return None;
        }
        let mut left = self.operand(live)?;
        while precedence(self.token.kind) >= weakest {
            let operator = self.advance();
            left = self.infix(left, operator, live)?;
        }
        self.depth -= 1;
        Some(left)
    }

    fn infix(&mut self, left: Value, operator: Token, live: bool) -> Option<Value> {
        if operator.kind == TokenKind::Question {
            let then = self.expression(LOWEST, live && left.is_true())?;
            self.require(self.token, TokenKind::Colon, "`:`")?;
            self.advance();
            let otherwise = self.expression(LOWEST, live && !left.is_true())?;
            let bits = if left.is_true() { then.bits } else { otherwise.bits };
            return Some(Value { bits, unsigned: then.unsigned || otherwise.unsigned });
        }
        let decided = operator.kind == if left.is_true() { TokenKind::PipePipe } else { TokenKind::AmpAmp };
        let right = self.expression(precedence(operator.kind) + 1, live && !decided)?;
        let result = left.apply(operator.kind, right);
        if result.is_none() && live {
            self.session.diagnostics.error(operator.span, "division by zero in a preprocessor expression");
            return None;
        }
        result.or(Some(right))
    }

    fn operand(&mut self, live: bool) -> Option<Value> {
        let token = self.token;
        let value = match token.kind {
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                self.advance();
                let value = self.expression(UNARY, live)?;
                return Some(match token.kind {
                    TokenKind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    TokenKind::Tilde => Value { bits: !value.bits, ..value },
                    TokenKind::Bang => (!value.is_true()).into(),
                    _ => value,
                });
            }
            TokenKind::LeftParen => {
                self.advance();
                let value = self.expression(LOWEST, live)?;
                self.require(self.token, TokenKind::RightParen, "`)`")?;
                Some(value)
            }
            TokenKind::Identifier if token.symbol == self.preprocessor.macros.defined => Some(self.defined()?),
            TokenKind::Identifier => {
                if live && self.preprocessor.rules.undefined_is_error {
                    let name = token.text(&self.session.names);
                    let error = Diagnostic::error(token.span, format!("`{name}` is not a defined macro"));
                    self.session.diagnostics.push(error.help(format!("test `defined({name})` first")));
                }
                Some((self.preprocessor.rules.has_cpp_extensions && token.text(&self.session.names) == "true").into())
            }
            TokenKind::Number => Value::parse(token.text(&self.session.names)),
            _ => None,
        };
        match value {
            Some(_) => _ = self.advance(),
            None => expected("an integer", token, self.session),
        }
        value
    }

    /// Reads the operand of `defined`, which is not expanded.
    fn defined(&mut self) -> Option<Value> {
        let first = self.preprocessor.next_unexpanded_out_of_line(self.session);
        let parenthesized = first.kind == TokenKind::LeftParen;
        let name = if parenthesized { self.preprocessor.next_unexpanded_out_of_line(self.session) } else { first };
        self.require(name, TokenKind::Identifier, "the name of a macro after `defined`")?;
        if parenthesized {
            let close = self.preprocessor.next_unexpanded_out_of_line(self.session);
            self.require(close, TokenKind::RightParen, "`)`")?;
        }
        Some(self.preprocessor.macros.find(name.symbol, &self.session.names).is_some().into())
    }
}
