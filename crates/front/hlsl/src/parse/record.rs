//! The definitions of structs and enums.

use scoria_source::TokenKind;

use super::Site;
use crate::annotations::Annotations;
use crate::dialect::Word;
use crate::front::{Checked, Front};
use crate::scopes::Entity;
use crate::types::{Base, Form, Kind, RecordId, Ty};

impl Front<'_> {
    pub(super) fn record_specifier(&mut self) -> Checked<Ty> {
        let is_interface = self.word() == Some(Word::Interface);
        self.advance();
        self.prefix(&mut Annotations::default())?;
        let name = if self.at_name() { Some(self.name()?) } else { None };
        let earlier = match name.and_then(|name| self.scopes.own(self.context.scope, name.symbol)) {
            Some((Entity::Type(ty, _), _)) => self.types.record(ty),
            _ => None,
        };
        let is_forward = self.at(TokenKind::Semicolon);
        let record = earlier.filter(|earlier| is_forward || !self.types[*earlier].is_begun).unwrap_or_else(|| {
            let record = self.new_record(name.map(|name| name.symbol));
            name.into_iter().for_each(|name| self.declare(name, Entity::Type(self.types[record].ty, None)));
            record
        });
        if !is_forward {
            self.types[record].is_interface = is_interface;
            self.record_body(record)?;
        }
        Ok(self.types[record].ty)
    }

    /// `struct S` as the type of a parameter, before `S` is declared.
    pub(super) fn forward_record(&mut self) -> Checked<Ty> {
        self.advance();
        let name = self.name()?;
        let record = self.new_record(Some(name.symbol));
        self.declare(name, Entity::Type(self.types[record].ty, None));
        Ok(self.types[record].ty)
    }

    /// The bases and the members.
    pub(super) fn record_body(&mut self, record: RecordId) -> Checked<()> {
        self.types[record].is_begun = true;
        let mut separator = TokenKind::Colon;
        while self.eat(separator) {
            let start = self.token().span;
            let base = self.nested(|this| this.specifier(&mut Annotations::default()))?;
            self.here = self.since(start);
            if base != Ty::ERROR {
                _ = self.inherit(record, base);
            }
            separator = TokenKind::Comma;
        }
        let members = self.within(self.types[record].scope, |this| this.declarations(Site::Record(record)));
        self.here = self.last_span();
        self.complete_record(record).and(members)
    }

    pub(super) fn enum_specifier(&mut self) -> Checked<Ty> {
        self.advance();
        let is_scoped = self.eat_word(Word::Class) || self.eat_word(Word::Struct);
        let name = if self.at_name() { Some(self.name()?) } else { None };
        let base = if self.eat(TokenKind::Colon) { self.enum_base()? } else { Base::Int };
        let scope = self.scopes.open(self.context.scope, None);
        let ty = self.ty(Kind::Enum { name: name.map(|name| name.symbol), scope, base });
        name.into_iter().for_each(|name| self.declare(name, Entity::Type(ty, None)));
        self.expect(TokenKind::LeftBrace)?;
        let (outer, mut next) = (self.context.scope, 0_i64);
        self.within(scope, |this| {
            this.comma_list(TokenKind::RightBrace, |this| {
                let name = this.name()?;
                if this.eat(TokenKind::Equal) {
                    let value = this.conditional()?;
                    next = this.constant_integer(value).unwrap_or(next);
                }
                this.here = name.span;
                let entity = Entity::Value(this.constant(ty, &[base.scalar().truncate(next as u64)]));
                next = next.wrapping_add(1);
                this.declare(name, entity);
                if !is_scoped {
                    this.declare_in(outer, name, entity);
                }
                Ok(())
            })
        })?;
        Ok(ty)
    }

    fn enum_base(&mut self) -> Checked<Base> {
        let start = self.token().span;
        let ty = self.nested(|this| this.specifier(&mut Annotations::default()))?;
        match self.types.numeric(ty).filter(|numeric| numeric.form == Form::Scalar && numeric.base.is_integer()) {
            Some(numeric) => Ok(numeric.base),
            None => Err(self.error_at(self.since(start), "the type of an enum must be an integer")),
        }
    }
}
