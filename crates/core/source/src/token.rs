//! The tokens of the C family of languages.

use crate::{Interner, Span, Symbol};

macro_rules! token_kinds {
    ($($(#[$doc:meta])* $kind:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            $($(#[$doc])* $kind,)*
        }

        impl TokenKind {
            /// A punctuator's text, or words for any other kind.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$kind => $spelling,)*
                }
            }
        }
    };
}

token_kinds! {
    End "end of input"
    /// A name or a keyword.
    Identifier "identifier"
    /// Anything that starts like a number, with its suffix. The language gives it a value, or an error.
    Number "number"
    /// A string, whose symbol keeps the quotes and escapes: see [`unquote`].
    String "string"
    /// A directive that concerns the language: see [`Preprocessor::directive`](crate::Preprocessor::directive).
    Directive "directive"
    /// A character that starts no token.
    Other "character"
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Dot "." Comma "," Colon ":" ColonColon "::" Semicolon ";" Question "?" Ellipsis "..."
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Bang "!" Tilde "~"
    Amp "&" Pipe "|" Caret "^" AmpAmp "&&" PipePipe "||" CaretCaret "^^"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    ShiftLeft "<<" ShiftRight ">>" PlusPlus "++" MinusMinus "--"
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    AmpEqual "&=" PipeEqual "|=" CaretEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
    Hash "#" HashHash "##"
}

impl TokenKind {
    /// Whether a token of this kind keeps its text in its symbol.
    pub fn has_symbol(self) -> bool {
        matches!(self, Self::Identifier | Self::Number | Self::String | Self::Other)
    }
}

/// A token. One that comes from a macro's body has the span of the macro's use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Whether whitespace or a comment comes before it.
    pub spaced: bool,
    /// Whether it named a macro inside that macro's own expansion, after which C never expands it.
    pub(crate) frozen: bool,
    /// The text, where [`TokenKind::has_symbol`].
    pub symbol: Symbol,
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    pub const fn new(kind: TokenKind, symbol: Symbol, span: Span) -> Self {
        Self { kind, spaced: false, frozen: false, symbol, span }
    }

    pub(crate) const fn end(span: Span) -> Self {
        Self::new(TokenKind::End, Symbol::from_index(0), span)
    }

    pub fn text(self, names: &Interner) -> &str {
        if self.kind.has_symbol() { names.text(self.symbol) } else { self.kind.spelling() }
    }
}

/// The value of a [`TokenKind::String`], with C's escapes replaced.
pub fn unquote(spelling: &str) -> String {
    let inner = spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(spelling);
    let mut value = String::with_capacity(inner.len());
    let mut rest = inner;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (character, length) = unescape(escape);
        value.push_str(plain);
        value.push(character);
        rest = &escape[length..];
    }
    value + rest
}

/// The character that the text after a backslash stands for, and how many bytes say so.
fn unescape(escape: &str) -> (char, usize) {
    let numeric = |skip: usize, radix: u32, most: usize| {
        let digits = escape[skip..].chars().take(most).map_while(|digit| digit.to_digit(radix));
        let (code, length) = digits.fold((0, skip), |(code, length), digit| ((code * radix + digit) % 256, length + 1));
        (char::from(code as u8), length)
    };
    match escape.as_bytes() {
        [b'0'..=b'7', ..] => numeric(0, 8, 3),
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => numeric(1, 16, usize::MAX),
        [b'a', ..] => ('\x07', 1),
        [b'b', ..] => ('\x08', 1),
        [b'f', ..] => ('\x0c', 1),
        [b'n', ..] => ('\n', 1),
        [b'r', ..] => ('\r', 1),
        [b't', ..] => ('\t', 1),
        [b'v', ..] => ('\x0b', 1),
        _ => escape.chars().next().map_or(('\\', 0), |other| (other, other.len_utf8())),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_replaced() {
        assert_eq!(super::unquote(r#""a\n\"\\\x41\101\é""#), "a\n\"\\AAé");
    }
}
