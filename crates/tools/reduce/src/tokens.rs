//! Source as a flat list of tokens that keep their spacing, and the brackets and statements in it.
//!
//! This is looser than any language's grammar, since the text that makes a compiler fail need not follow one.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    /// The whitespace before it.
    pub(crate) space: &'a str,
    /// A word, a number, an operator, a string, a comment or a whole directive.
    pub(crate) text: &'a str,
}

impl Token<'_> {
    pub(crate) fn is_comment(self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    /// Whether it must have the rest of its line to itself.
    fn takes_line(self) -> bool {
        self.text.starts_with('#') || self.text.starts_with("//")
    }

    pub(crate) fn is_word(self) -> bool {
        self.text.starts_with(is_word_char)
    }
}

fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(crate) fn split(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(start) = text.find(|character: char| !character.is_whitespace()) {
        let (space, rest) = text.split_at(start);
        let (token, after) = rest.split_at(token_length(rest));
        tokens.push(Token { space, text: token });
        text = after;
    }
    tokens
}

fn token_length(text: &str) -> usize {
    let until = |stops: &dyn Fn(char) -> bool| text.find(stops).unwrap_or(text.len());
    let first = text.chars().next().unwrap_or(' ');
    match first {
        _ if first == '#' || text.starts_with("//") => {
            text.match_indices('\n').find(|&(at, _)| !text[..at].ends_with('\\')).map_or(text.len(), |(at, _)| at)
        }
        _ if text.starts_with("/*") => text[2..].find("*/").map_or(text.len(), |at| at + 4),
        '"' => text[1..].find(['"', '\n']).map_or(text.len(), |at| at + 2),
        '0'..='9' => until(&|next| !is_word_char(next) && next != '.'),
        _ if is_word_char(first) => until(&|next| !is_word_char(next)),
        _ => until(&|next| !"+-<>=!&|^".contains(next)).max(first.len_utf8()),
    }
}

/// The text of the tokens that are present. One that is absent passes its line break on, and blank lines are dropped.
pub(crate) fn join<'a>(tokens: impl Iterator<Item = (Token<'a>, bool)>) -> String {
    let (mut text, mut indent, mut last) = (String::new(), None, None::<Token<'_>>);
    for (token, is_present) in tokens {
        indent = token.space.rsplit_once('\n').map(|(_, indent)| indent).or(indent);
        if !is_present {
            continue;
        }
        let forced = (last.is_some_and(Token::takes_line) || token.text.starts_with('#')).then_some("");
        match (last, indent.take().or(forced)) {
            (None, _) => {}
            (_, Some(indent)) => text.extend(["\n", indent]),
            (Some(last), None) if token.space.is_empty() && last.is_word() && token.is_word() => text.push(' '),
            (_, None) => text.push_str(token.space),
        }
        text.push_str(token.text);
        last = Some(token);
    }
    text + "\n"
}

/// The index after the token at `start`, or after the whole group if it opens one. None at a closing bracket.
pub(crate) fn after_unit(tokens: &[Token<'_>], start: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}

/// The statements, declarations and directives directly in `within`.
pub(crate) fn statements(tokens: &[Token<'_>], within: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut at) = (Vec::new(), within.start, within.start);
    while at < within.end {
        let end = after_unit(&tokens[..within.end], at).unwrap_or(at + 1);
        let goes_on = tokens.get(end).is_some_and(|next| next.text == "else");
        let is_last = match tokens[at].text {
            ";" => !goes_on,
            "{" if at == start || matches!(tokens[at - 1].text, ")" | "else" | ":") => !goes_on,
            // The members of a struct or the parts of an initializer, which the rest of a declaration follows.
            "{" => false,
            _ => at == start && (tokens[at].takes_line() || tokens[at].is_comment()),
        };
        at = end;
        if is_last || at == within.end {
            found.push(start..at);
            start = at;
        }
    }
    found
}
