//! `[[attributes]]`, on selections, loops and functions.

use scoria_source::TokenKind;
use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::check::Attribute;

pub(super) type Attributes = SmallVec<[Attribute; 1]>;

impl Parser<'_, '_> {
    /// Adds the attributes that come next, if any do.
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        while self.eat(TokenKind::LeftBracket) {
            self.expect(TokenKind::LeftBracket)?;
            self.comma_list(TokenKind::RightBracket, |this| {
                let name = this.any_word()?;
                let argument = if this.at(TokenKind::LeftParen) { this.arguments()?.first().copied() } else { None };
                attributes.push(Attribute { name, argument });
                Ok(())
            })?;
            self.expect(TokenKind::RightBracket)?;
        }
        Ok(())
    }
}
