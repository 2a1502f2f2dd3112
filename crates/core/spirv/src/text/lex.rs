//! Splits assembly text into tokens: runs of bytes between white space and comments.

/// A token, as it stands in the text. A string keeps its quotes and escapes.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Token<'a> {
    /// The token as text; empty if it is not UTF-8, as no name or number is.
    pub(super) fn text(self) -> &'a str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    /// The bytes that a string token stands for. A backslash makes the next byte an ordinary one.
    pub(super) fn string(self) -> Option<Vec<u8>> {
        let mut bytes = self.bytes.strip_prefix(b"\"")?.iter();
        let mut string = Vec::with_capacity(self.bytes.len());
        loop {
            match *bytes.next()? {
                b'"' => return bytes.next().is_none().then_some(string),
                b'\\' => string.push(*bytes.next()?),
                byte => string.push(byte),
            }
        }
    }

    pub(super) fn is_opcode(self) -> bool {
        matches!(self.bytes, [b'O', b'p', b'A'..=b'Z', ..])
    }
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let first_line = self.bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        write!(f, "`{}`", String::from_utf8_lossy(first_line))
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
        Self { text, at: if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 } }
    }

    /// The end of the latest token.
    pub(super) fn offset(&self) -> usize {
        self.at
    }

    /// Takes the next token, unless it starts another instruction.
    pub(super) fn operand(&mut self) -> Option<Token<'a>> {
        let mut after = self.clone();
        let token = after.next()?;
        let is_result = token.bytes[0] == b'%' && after.clone().next().is_some_and(|next| next.bytes == b"=");
        if is_result || token.is_opcode() {
            return None;
        }
        *self = after;
        Some(token)
    }
}

fn is_space(byte: u8) -> bool {
    // The brackets and the comma are those of `OpUnknown(opcode, count)`.
    byte.is_ascii_whitespace() || matches!(byte, b'(' | b',' | b')')
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let mut in_comment = false;
        let offset = self.at
            + self.text[self.at..].iter().position(|&byte| {
                in_comment = byte == b';' || (in_comment && byte != b'\n');
                !in_comment && !is_space(byte)
            })?;
        let (mut quoted, mut escaped) = (false, false);
        let rest = &self.text[offset..];
        let len = rest.iter().position(|&byte| {
            let ends = !quoted && !escaped && (is_space(byte) || byte == b';');
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            ends
        });
        let bytes = &rest[..len.unwrap_or(rest.len())];
        self.at = offset + bytes.len();
        Some(Token { bytes, offset })
    }
}
