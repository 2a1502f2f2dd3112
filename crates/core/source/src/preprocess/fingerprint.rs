//! All that a front end learns from the preprocessor, apart from places, as bytes that a build can compare.

use super::{Behavior, Directive, Preprocessor};
use crate::{Interner, Session, Token, TokenKind};

/// Ends a text, since UTF-8 never has it.
const END: u8 = 0xff;

/// Runs the preprocessor to its end, and adds its tokens to `bytes`. The extension `releases_names` makes reserved
/// names free from where it is enabled.
pub fn fingerprint(
    mut preprocessor: Preprocessor<'_>,
    releases_names: Option<&str>,
    session: &mut Session,
    bytes: &mut Vec<u8>,
) {
    loop {
        let token = preprocessor.next(session);
        match token.kind {
            TokenKind::End => return,
            TokenKind::Directive => {
                let directive = preprocessor.directive(token);
                push_directive(directive, &session.names, bytes);
                if let &Directive::Extension { name, behavior } = directive
                    && behavior != Behavior::Disable
                    && releases_names == Some(session.names.text(name))
                {
                    preprocessor.release_reserved_names();
                }
            }
            _ => push_token(token, &session.names, bytes),
        }
    }
}

#[inline]
fn push_token(token: Token, names: &Interner, bytes: &mut Vec<u8>) {
    bytes.push(token.kind as u8);
    if token.kind.has_symbol() {
        bytes.extend_from_slice(names.text(token.symbol).as_bytes());
        bytes.push(END);
    }
}

fn push_directive(directive: &Directive, names: &Interner, bytes: &mut Vec<u8>) {
    let (text, tokens) = match directive {
        Directive::Version(version) => (format!("version {version}"), &[][..]),
        Directive::Extension { name, behavior } => (format!("{} {}", behavior.name(), names.text(*name)), &[][..]),
        Directive::Pragma(tokens) => (format!("pragma {}", tokens.len()), &tokens[..]),
        Directive::Include => return,
    };
    bytes.push(TokenKind::Directive as u8);
    bytes.extend(text.bytes().chain([END]));
    tokens.iter().for_each(|&token| push_token(token, names, bytes));
}
