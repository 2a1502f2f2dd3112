//! Prototypes and definitions of functions.

use scoria_lower::{Parameter, Type};
use scoria_source::TokenKind;
use smallvec::SmallVec;

use super::attributes::Attributes;
use super::{Parsed, Parser};
use crate::check::{Intrinsic, Name, Prototype, Qualifiers};

impl Parser<'_, '_> {
    pub(super) fn function(
        &mut self,
        qualifiers: &Qualifiers,
        result: Type,
        name: Name,
        mut attributes: Attributes,
        intrinsic: Option<Intrinsic>,
    ) -> Parsed<()> {
        let mut formals = SmallVec::<[Parameter; 4]>::new();
        self.advance();
        self.skip_void();
        self.comma_list(TokenKind::RightParen, |this| this.parameter().map(|formal| formals.push(formal)))?;
        self.attributes(&mut attributes)?;
        let has_body = self.at(TokenKind::LeftBrace);
        let prototype = Prototype { qualifiers, result, name, formals: &formals, attributes: &attributes, intrinsic };
        if has_body && !self.c.scopes.is_global() {
            self.c.error(name.span, "a function cannot be defined inside another");
            return Err(super::Stop);
        }
        let function = self.c.declare_function(&prototype, has_body);
        if !has_body {
            return self.expect(TokenKind::Semicolon);
        }
        let mark = self.stmts.len();
        self.c.begin_body(function);
        self.advance();
        let parsed = self.statements();
        let body = self.take_block(mark, name.span);
        self.c.end_body(function, body);
        parsed
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let start = self.token.span;
        let qualifiers = self.qualifiers()?;
        let base = self.type_specifier()?;
        let name = if self.at(TokenKind::Identifier) { Some(self.name()?) } else { None };
        let ty = self.dimensions(base)?;
        Ok(self.c.formal(&qualifiers, ty, name, self.since(start)))
    }
}
