//! Names with their qualifiers, and the types that they spell.

use scoria_lower::Extent;
use scoria_source::TokenKind;
use smallvec::SmallVec;

use super::{is_name, name_of};
use crate::annotations::{Annotations, Modifiers};
use crate::dialect::Word;
use crate::front::{Checked, Front, Name};
use crate::report::Wanted;
use crate::scopes::{Entity, ScopeId};
use crate::types::{Argument, Ty};

pub(super) type Arguments = SmallVec<[Argument; 2]>;

/// A name such as `a::b<int>::c`.
pub(super) struct Path {
    pub(super) name: Name,
    /// The scope that its qualifiers name.
    pub(super) within: Option<ScopeId>,
    pub(super) entity: Option<Entity>,
}

impl Front<'_> {
    #[inline]
    pub(super) fn path(&mut self) -> Checked<Path> {
        let mut within = self.eat(TokenKind::ColonColon).then_some(ScopeId::GLOBAL);
        loop {
            let name = self.name()?;
            let mut entity = match within {
                Some(scope) => self.lookup_in(scope, name),
                None => self.lookup(name),
            };
            if let Some(found @ (Entity::Generic(_) | Entity::Template(_) | Entity::Type(..))) = entity {
                entity = Some(self.with_template_arguments(found, name)?);
            }
            if !self.eat(TokenKind::ColonColon) {
                return Ok(Path { name, within, entity });
            }
            within = Some(self.scope_named(&Path { name, within, entity })?);
            self.eat_word(Word::Template);
        }
    }

    pub(super) fn scope_named(&mut self, path: &Path) -> Checked<ScopeId> {
        let scope = match path.entity {
            Some(Entity::Namespace(scope)) => Some(scope),
            Some(Entity::Type(ty, _)) => self.types.scope(ty),
            _ => None,
        };
        let text = self.text(path.name.symbol);
        match scope {
            Some(scope) => Ok(scope),
            None => Err(self.error_at(path.name.span, format!("`{text}` is not a namespace, a struct or an enum"))),
        }
    }

    /// What a type or a template becomes with the arguments that follow its name.
    #[inline]
    fn with_template_arguments(&mut self, entity: Entity, name: Name) -> Checked<Entity> {
        let template = match entity {
            // Inside an instance, the template's name means that instance, unless it has arguments.
            Entity::Type(ty, _) if self.at(TokenKind::Less) => {
                self.types.record(ty).and_then(|id| self.types[id].instance_of.as_ref()).map(|instance| instance.0)
            }
            Entity::Template(template) => Some(template),
            _ => None,
        };
        if template.is_none() && matches!(entity, Entity::Type(..)) {
            return Ok(entity);
        }
        let (arguments, modifiers) = self.template_arguments()?;
        self.here = self.since(name.span);
        let applied = match (template, entity) {
            (Some(template), _) => self.instantiate(template, &arguments),
            (_, Entity::Generic(generic)) => {
                self.apply_generic(generic, &arguments, modifiers).map(|ty| Entity::Type(ty, None))
            }
            _ => Ok(entity),
        };
        Ok(applied.unwrap_or(Entity::Type(Ty::ERROR, None)))
    }

    /// The arguments in `<…>`, if that comes next, and the modifiers of the types among them.
    pub(super) fn template_arguments(&mut self) -> Checked<(Arguments, Modifiers)> {
        let (mut arguments, mut annotations) = (Arguments::new(), Annotations::default());
        if self.eat(TokenKind::Less) {
            self.nested(|this| {
                this.comma_list(TokenKind::Greater, |this| {
                    arguments.push(this.template_argument(&mut annotations)?);
                    Ok(())
                })
            })?;
        }
        Ok((arguments, annotations.modifiers))
    }

    pub(super) fn template_argument(&mut self, annotations: &mut Annotations) -> Checked<Argument> {
        if let Some(ty) = self.type_before(&[TokenKind::Comma, TokenKind::Greater], annotations)? {
            return Ok(Argument::Type(ty));
        }
        let value = self.conditional()?;
        Ok(self.constant_integer(value).map_or(Argument::Type(Ty::ERROR), Argument::Number))
    }

    /// A type with its modifiers and dimensions, if one of `ends` follows it. Otherwise nothing is read.
    pub(super) fn type_before(&mut self, ends: &[TokenKind], annotations: &mut Annotations) -> Checked<Option<Ty>> {
        let start = self.context.position;
        while let Some(modifiers) = self.modifier() {
            annotations.modifiers |= modifiers;
            self.advance();
        }
        if let Some(ty) = self.type_name(annotations)? {
            let ty = self.dimensions(ty)?;
            if ends.contains(&self.token().kind) {
                return Ok(Some(ty));
            }
        }
        self.context.position = start;
        Ok(None)
    }

    /// The type that the next tokens name, if they name one. Otherwise nothing is read.
    #[inline]
    pub(super) fn type_name(&mut self, annotations: &mut Annotations) -> Checked<Option<Ty>> {
        let (start, before_name) = (self.context.position, self.ahead(1).kind == TokenKind::Identifier);
        match self.word() {
            Some(Word::Unsigned) => return self.with_sign(true).map(Some),
            Some(Word::Signed) if before_name => return self.with_sign(false).map(Some),
            Some(Word::Decltype) => return self.type_of_expression().map(Some),
            Some(Word::Typename | Word::Struct | Word::Class | Word::Enum) if before_name => _ = self.advance(),
            _ => {}
        }
        if (self.at_name() || self.at(TokenKind::ColonColon))
            && let Some(Entity::Type(ty, row_major)) = self.path()?.entity
        {
            if annotations.modifiers.row_major().is_none() {
                annotations.modifiers |= Modifiers::of_order(row_major);
            }
            return Ok(Some(ty));
        }
        self.context.position = start;
        Ok(None)
    }

    /// `unsigned` or `signed`, with the integer type that may follow.
    fn with_sign(&mut self, is_unsigned: bool) -> Checked<Ty> {
        let start = self.advance().span;
        let ty = self.nested(|this| this.type_name(&mut Annotations::default()))?.unwrap_or(Ty::INT);
        match self.types.numeric(ty).and_then(|numeric| Some(numeric.with_base(numeric.base.unsigned()?))) {
            Some(unsigned) => Ok(if is_unsigned { unsigned.ty() } else { ty }),
            None => Err(self.error_at(self.since(start), format!("`{}` is not an integer type", self.show(ty)))),
        }
    }

    fn type_of_expression(&mut self) -> Checked<Ty> {
        self.advance();
        let value = self.parenthesized()?;
        Ok(self.settle(value).ty)
    }

    /// The type that starts a declaration, which may define a struct or an enum. Modifiers may follow it.
    pub(super) fn specifier(&mut self, annotations: &mut Annotations) -> Checked<Ty> {
        let ty = match self.word() {
            Some(Word::Struct | Word::Class) if self.declares_type() => self.record_specifier()?,
            Some(Word::Interface) if is_name(self.ahead(1)) && self.declares_type() => self.record_specifier()?,
            Some(Word::Enum) if self.declares_type() => self.enum_specifier()?,
            _ => match self.type_name(annotations)? {
                Some(ty) => ty,
                None if matches!(self.word(), Some(Word::Struct | Word::Class)) => self.forward_record()?,
                None => self.missing_type()?,
            },
        };
        while let Some(modifiers) = self.word().filter(|word| word.is_reserved()).and_then(Modifiers::of) {
            annotations.modifiers |= modifiers;
            self.advance();
        }
        Ok(ty)
    }

    /// Whether `struct` or `enum` starts a declaration of a type, rather than a use of one.
    fn declares_type(&self) -> bool {
        !is_name(self.ahead(1))
            || matches!(self.ahead(2).kind, TokenKind::LeftBrace | TokenKind::Colon | TokenKind::Semicolon)
    }

    #[cold]
    fn missing_type(&mut self) -> Checked<Ty> {
        if !self.at_name() {
            return Err(self.expected("a type"));
        }
        let path = self.path()?;
        match path.entity {
            None => _ = self.unknown_name(path.name, Wanted::Type, path.within),
            Some(Entity::Unknown) => {}
            Some(_) => _ = self.error_at(path.name.span, format!("`{}` is not a type", self.text(path.name.symbol))),
        }
        if self.at(TokenKind::Less) {
            self.skip_angles();
        }
        Ok(Ty::ERROR)
    }

    /// `element` inside the array dimensions that come next.
    #[inline]
    pub(super) fn dimensions(&mut self, element: Ty) -> Checked<Ty> {
        if !self.at(TokenKind::LeftBracket) || self.ahead(1).kind == TokenKind::LeftBracket {
            return Ok(element);
        }
        let start = self.advance().span;
        let length = if self.at(TokenKind::RightBracket) { None } else { Some(self.enclosed(Self::expression)?) };
        self.expect(TokenKind::RightBracket)?;
        let element = self.nested(|this| this.dimensions(element))?;
        self.here = self.since(start);
        let length = length.map_or(Ok(Extent::Unsized), |length| self.array_length(length));
        Ok(length.and_then(|length| self.array_of(element, length)).unwrap_or(Ty::ERROR))
    }

    /// Whether a declaration starts here, rather than an expression.
    pub(super) fn at_declaration(&mut self) -> Checked<bool> {
        let next = self.ahead(1).kind;
        match self.word() {
            Some(Word::Struct | Word::Class | Word::Enum | Word::Typedef | Word::Unsigned | Word::Decltype) => Ok(true),
            Some(Word::StaticAssert | Word::ShortStaticAssert) => Ok(true),
            _ if self.modifier().is_some() => Ok(true),
            _ if !self.at_name() && !self.at(TokenKind::ColonColon) => Ok(false),
            _ if next == TokenKind::Identifier && self.at_name() => Ok(true),
            _ if self.at_name() && !matches!(next, TokenKind::Less | TokenKind::ColonColon) => Ok(false),
            _ if next == TokenKind::Less && self.lookup(name_of(self.token())).is_none() => Ok(true),
            _ => {
                let start = self.context.position;
                let is_type = self.type_name(&mut Annotations::default())?.is_some() && self.at(TokenKind::Identifier);
                self.context.position = start;
                Ok(is_type)
            }
        }
    }
}
