//! Declarations of variables and blocks, in any scope.

use scoria_lower::Type;
use scoria_source::TokenKind;

use super::attributes::Attributes;
use super::{Parsed, Parser};
use crate::check::{Name, Qualifiers, Word};
use crate::language::{Keyword, LayoutId};

impl Parser<'_, '_> {
    /// Whether a statement starts here that is a declaration, or an expression that starts with a type.
    pub(super) fn at_declaration(&mut self) -> bool {
        // Two words in a row can only be a declaration, even if the first is misspelt.
        self.at_type()
            || self.at_qualifier()
            || self.at_keyword(Keyword::Precision)
            || self.token.word == Word::Name && self.peek().kind == TokenKind::Identifier
    }

    /// In a function, it may instead find a constructor and leave that in `self.constructor`.
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        let start = self.token.span;
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let instruction = match self.token.word {
            Word::Keyword(Keyword::Precision) => return self.default_precision(),
            Word::Keyword(Keyword::SpirvExecutionMode | Keyword::SpirvExecutionModeId) => return self.spirv_mode(),
            Word::Keyword(Keyword::SpirvInstruction) => Some(self.spirv_instruction()?),
            _ => None,
        };
        let qualifiers = self.qualifiers()?;
        if !qualifiers.is_empty && self.qualified_without_type(&qualifiers)? {
            return self.expect(TokenKind::Semicolon);
        }
        let ty = self.type_specifier()?;
        if qualifiers.is_empty && self.at(TokenKind::LeftParen) && !self.c.scopes.is_global() {
            self.constructor = Some((ty, start));
            return Ok(());
        }
        if self.eat(TokenKind::Semicolon) {
            self.c.declare_nothing(&qualifiers, ty);
            return Ok(());
        }
        let mut name = self.name()?;
        if self.at(TokenKind::LeftParen) {
            return self.function(&qualifiers, ty, name, attributes, instruction);
        }
        loop {
            self.declarator(&qualifiers, ty, name)?;
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
            name = self.name()?;
        }
    }

    /// Parses a declaration that has qualifiers but no type, if this is one, up to its `;`.
    fn qualified_without_type(&mut self, qualifiers: &Qualifiers) -> Parsed<bool> {
        if self.at(TokenKind::Semicolon) {
            self.c.declare_defaults(qualifiers);
            return Ok(true);
        }
        if self.token.word != Word::Name {
            return Ok(false);
        }
        match self.peek().kind {
            TokenKind::LeftBrace => self.block(qualifiers)?,
            TokenKind::Semicolon if qualifiers.has(LayoutId::BufferReference) => {
                let name = self.name()?;
                self.c.declare_reference(qualifiers, name);
            }
            TokenKind::Semicolon | TokenKind::Comma if !self.at_type() => loop {
                let name = self.name()?;
                self.c.requalify(qualifiers, name);
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn declarator(&mut self, qualifiers: &Qualifiers, base: Type, name: Name) -> Parsed<()> {
        let ty = self.dimensions(base)?;
        let parsed = self.eat(TokenKind::Equal).then(|| self.initializer(ty)).transpose();
        // The name is declared even after a syntax error, so that its uses are not reported too.
        let value = parsed.as_ref().map_or_else(|_| Some(self.c.program.error(name.span)), |value| *value);
        if let Some(stmt) = self.c.declare_variable(qualifiers, ty, name, value) {
            self.push_stmt(stmt, name.span);
        }
        parsed.map(drop)
    }

    fn block(&mut self, qualifiers: &Qualifiers) -> Parsed<()> {
        let name = self.name()?;
        // A reference's members may point to its own type.
        let reference = qualifiers.has(LayoutId::BufferReference).then(|| self.c.declare_reference(qualifiers, name));
        let fields = self.fields()?;
        let instance = if self.at(TokenKind::Semicolon) { None } else { Some(self.name()?) };
        // The block's type is not made yet, so `void` holds its place among the dimensions.
        let shape = self.dimensions(Type::VOID)?;
        self.c.declare_block(qualifiers, name, fields, instance.map(|name| (name, shape)), reference);
        Ok(())
    }
}
