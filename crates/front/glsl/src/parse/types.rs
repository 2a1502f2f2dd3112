//! Types: names, parameters, structs and array dimensions.

use scoria_lower::{Extent, Type};
use scoria_source::TokenKind;
use smallvec::SmallVec;

use super::expression::Arguments;
use super::{Parsed, Parser};
use crate::check::{Field, Qualifiers, Wanted, Word};
use crate::language::{Keyword, LayoutId};

fn takes_parameters(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(
        keyword,
        CoopMat | FloatCoopMatNv | IntCoopMatNv | UintCoopMatNv | TensorLayout | TensorView | CoopVec | Vector | Tensor
    )
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_type(&self) -> bool {
        match self.token.word {
            Word::Type(_) | Word::Keyword(Keyword::Struct | Keyword::SpirvType | Keyword::AtomicUint) => true,
            Word::Keyword(keyword) => takes_parameters(keyword),
            Word::Name => self.c.named_type(self.token.symbol).is_some(),
            _ => false,
        }
    }

    pub(super) fn type_specifier(&mut self) -> Parsed<Type> {
        let ty = match self.token.word {
            Word::Type(ty) => {
                self.advance();
                ty
            }
            Word::Name => self.type_name()?,
            Word::Keyword(Keyword::Struct) => self.nested(Self::struct_specifier)?,
            Word::Keyword(Keyword::SpirvType) => self.nested(Self::spirv_type)?,
            Word::Keyword(Keyword::AtomicUint) => {
                let span = self.advance().span;
                self.c.counter_type(span)
            }
            Word::Keyword(keyword) if takes_parameters(keyword) => self.nested(|this| this.generic_type(keyword))?,
            _ => return Err(self.expected("a type")),
        };
        self.dimensions(ty)
    }

    fn type_name(&mut self) -> Parsed<Type> {
        let name = self.any_word()?;
        if let Some(ty) = self.c.named_type(name.symbol) {
            return Ok(ty);
        }
        self.c.unknown_name(name, Wanted::Type);
        // It may be a qualifier that lacks its extension.
        if self.at_qualifier() || self.at_type() {
            self.qualifiers()?;
            self.nested(Self::type_specifier)?;
        } else if self.at(TokenKind::Less) {
            return Err(super::Stop);
        }
        Ok(Type::ERROR)
    }

    /// Wraps `element` in the array dimensions that come next, of which the first is outermost.
    #[inline]
    pub(super) fn dimensions(&mut self, element: Type) -> Parsed<Type> {
        if self.at(TokenKind::LeftBracket) { self.some_dimensions(element) } else { Ok(element) }
    }

    fn some_dimensions(&mut self, element: Type) -> Parsed<Type> {
        let (start, mut lengths) = (self.token.span, SmallVec::<[Extent; 4]>::new());
        while self.eat(TokenKind::LeftBracket) {
            let length = if self.at(TokenKind::RightBracket) { None } else { Some(self.assignment()?) };
            lengths.push(length.map_or(Extent::Unsized, |length| self.c.array_length(length)));
            self.expect(TokenKind::RightBracket)?;
        }
        let span = self.since(start);
        Ok(lengths.into_iter().rev().fold(element, |ty, length| self.c.array_type(ty, length, span)))
    }

    fn generic_type(&mut self, keyword: Keyword) -> Parsed<Type> {
        let name = self.any_word()?;
        let (mut element, mut arguments) = (None, Arguments::new());
        self.expect(TokenKind::Less)?;
        if matches!(keyword, Keyword::CoopMat | Keyword::CoopVec | Keyword::Vector | Keyword::Tensor) {
            element = Some(self.type_specifier()?);
            self.expect(TokenKind::Comma)?;
        }
        self.comma_list(TokenKind::Greater, |this| this.type_argument().map(|argument| arguments.push(argument)))?;
        Ok(self.c.generic_type(keyword, element, &arguments, self.since(name.span)))
    }

    fn struct_specifier(&mut self) -> Parsed<Type> {
        let span = self.advance().span;
        let name = if self.at(TokenKind::LeftBrace) { None } else { Some(self.name()?) };
        let fields = self.fields()?;
        Ok(self.c.declare_struct(name, fields, span))
    }

    /// The members of a struct or block, with their braces.
    pub(super) fn fields(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::with_capacity(8);
        self.expect(TokenKind::LeftBrace)?;
        if self.at(TokenKind::RightBrace) {
            self.expected("a member");
        }
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            if self.field_line(&mut fields).is_err() {
                self.recover();
            }
        }
        self.expect(TokenKind::RightBrace).map(|()| fields)
    }

    fn field_line(&mut self, fields: &mut Vec<Field>) -> Parsed<()> {
        let qualifiers = self.qualifiers()?;
        if self.at_keyword(Keyword::Struct) {
            self.c.error(self.token.span, "a struct cannot be defined inside another struct or a block");
        }
        if qualifiers.has(LayoutId::BufferReference) && self.at(TokenKind::LeftBrace) {
            let (inner, name) = (self.nested(Self::fields)?, self.name()?);
            let reference = self.c.inline_reference(&qualifiers, name, &inner);
            fields.push(Field { qualifiers: Qualifiers::new(name.span), ty: self.dimensions(reference)?, name });
            return self.expect(TokenKind::Semicolon);
        }
        let base = self.type_specifier()?;
        loop {
            let name = self.name()?;
            let ty = self.dimensions(base)?;
            if !self.eat(TokenKind::Comma) {
                fields.push(Field { qualifiers, ty, name });
                return self.expect(TokenKind::Semicolon);
            }
            fields.push(Field { qualifiers: qualifiers.clone(), ty, name });
        }
    }
}
