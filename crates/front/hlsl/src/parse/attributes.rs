//! What comes before and after a declaration: attributes, modifiers, semantics, registers and offsets.

use scoria_source::{Span, TokenKind};
use smallvec::{SmallVec, smallvec};

use super::{is_name, name_of};
use crate::annotations::{Annotations, Attribute, AttributeKind, Modifiers};
use crate::check::Term;
use crate::dialect::Word;
use crate::front::{Checked, Front};
use crate::scopes::Entity;

impl Front<'_> {
    /// Adds the attributes and modifiers that come next.
    #[inline]
    pub(super) fn prefix(&mut self, annotations: &mut Annotations) -> Checked<()> {
        loop {
            if self.at(TokenKind::LeftBracket) {
                self.attribute_list(annotations)?;
            } else if self.at_layout() {
                self.layout_list(annotations)?;
            } else if let Some(modifiers) = self.modifier() {
                annotations.modifiers |= modifiers;
                self.advance();
            } else {
                return Ok(());
            }
        }
    }

    /// The modifier that the present token is. A word such as `sample` is one only if a type follows it.
    #[inline]
    pub(super) fn modifier(&mut self) -> Option<Modifiers> {
        let word = self.word()?;
        let modifiers = Modifiers::of(word)?;
        let is_modifier = word.is_reserved()
            || self.ahead(1).kind == TokenKind::Identifier
                && (self.ahead(2).kind == TokenKind::Identifier
                    || !matches!(self.lookup(name_of(self.token())), Some(Entity::Type(..))));
        is_modifier.then_some(modifiers)
    }

    pub(super) fn attribute_list(&mut self, annotations: &mut Annotations) -> Checked<()> {
        self.expect(TokenKind::LeftBracket)?;
        let is_doubled = self.eat(TokenKind::LeftBracket);
        self.comma_list(TokenKind::RightBracket, |this| this.one_attribute(annotations))?;
        if is_doubled { self.expect(TokenKind::RightBracket) } else { Ok(()) }
    }

    fn one_attribute(&mut self, annotations: &mut Annotations) -> Checked<()> {
        let first = self.any_word()?;
        let mut name = self.text(first.symbol).to_ascii_lowercase();
        while self.eat(TokenKind::ColonColon) {
            let next = self.any_word()?;
            name = format!("{name}::{}", self.text(next.symbol).to_ascii_lowercase());
        }
        let span = self.since(first.span);
        let mut arguments = SmallVec::new();
        if let Some(format) = name.strip_prefix("spv::format_") {
            arguments.push(self.string_term(format, span));
            name = AttributeKind::ImageFormat.name().to_owned();
        }
        if AttributeKind::named(&name).is_none() {
            self.unknown_attribute(&name, span);
            if self.at(TokenKind::LeftParen) {
                self.skip_group();
            }
            return Ok(());
        }
        if self.eat(TokenKind::LeftParen) {
            arguments.extend(self.arguments()?);
        }
        self.add_attribute(annotations, &name, arguments, span);
        Ok(())
    }

    /// DXC ignores what it does not know, but one that it does know would change the module.
    fn unknown_attribute(&mut self, name: &str, span: Span) {
        if AttributeKind::is_without_effect(name) {
        } else if name.starts_with("vk::ext_") || name.starts_with("vk::stencil_ref") || name.starts_with("node") {
            self.error_at(span, format!("the attribute `{name}` is not supported"));
        } else {
            self.warn(span, format!("the attribute `{name}` is not known, and is ignored"));
        }
    }

    fn add_attribute(&mut self, annotations: &mut Annotations, name: &str, arguments: SmallVec<[Term; 3]>, span: Span) {
        let Some((kind, counts)) = AttributeKind::named(name) else {
            self.error_at(span, format!("`{name}` is not supported"));
            return;
        };
        if !counts.contains(&arguments.len()) {
            self.error_at(span, format!("`{name}` cannot take {} arguments", arguments.len()));
            return;
        }
        // A declaration's attributes must be one run.
        let (start, end) = annotations.attributes;
        let count = self.attributes.len() as u32;
        if end != count || start == end {
            self.attributes.extend_from_within(start as usize..end as usize);
            annotations.attributes.0 = count;
        }
        self.attributes.push(Attribute { kind, arguments });
        annotations.attributes.1 = self.attributes.len() as u32;
    }

    fn at_layout(&self) -> bool {
        self.word() == Some(Word::Layout)
            && self.options.follows_glslang()
            && self.ahead(1).kind == TokenKind::LeftParen
    }

    /// GLSL's `layout(…)`, which glslang lets HLSL have.
    fn layout_list(&mut self, annotations: &mut Annotations) -> Checked<()> {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        self.comma_list(TokenKind::RightParen, |this| {
            let key = this.any_word()?;
            let arguments = if this.eat(TokenKind::Equal) { smallvec![this.conditional()?] } else { SmallVec::new() };
            let name = format!("layout::{}", this.text(key.symbol).to_ascii_lowercase());
            this.add_attribute(annotations, &name, arguments, key.span);
            Ok(())
        })
    }

    /// Adds what follows a declarator: `: SEMANTIC`, `: register(…)`, `: packoffset(…)`, and an effect's `<…>`.
    #[inline]
    pub(super) fn suffix(&mut self, annotations: &mut Annotations) -> Checked<()> {
        while self.eat(TokenKind::Colon) {
            if self.eat_word(Word::Register) {
                self.register(annotations)?;
            } else if self.eat_word(Word::PackOffset) {
                annotations.pack_offset = Some(self.pack_offset()?);
            } else if self.at_layout() {
                self.layout_list(annotations)?;
            } else if is_name(self.token()) && self.ahead(1).kind == TokenKind::LeftParen {
                // Which stages read and write a field of a ray's payload, which SPIR-V cannot say.
                self.advance();
                self.skip_group();
            } else {
                annotations.semantic = Some(self.any_word()?);
            }
        }
        if self.at(TokenKind::Less) {
            self.skip_angles();
        }
        Ok(())
    }

    /// Skips from a `<` to its `>`.
    pub(super) fn skip_angles(&mut self) {
        let mut depth = 0_usize;
        loop {
            let kind = self.token().kind;
            self.skip_group();
            depth = depth + usize::from(kind == TokenKind::Less) - usize::from(kind == TokenKind::Greater);
            if depth == 0 || kind == TokenKind::End {
                return;
            }
        }
    }

    fn register(&mut self, annotations: &mut Annotations) -> Checked<()> {
        self.expect(TokenKind::LeftParen)?;
        self.comma_list(TokenKind::RightParen, |this| {
            let word = this.any_word()?;
            let text = this.text(word.symbol).to_ascii_lowercase();
            let element = if this.eat(TokenKind::LeftBracket) { Some(this.register_element()?) } else { None };
            let number = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u32>().ok() };
            match (text.strip_prefix("space").and_then(number), text.as_bytes(), number(&text[1..])) {
                (Some(space), ..) => annotations.register.space = Some(space),
                (_, [class @ (b'b' | b'c' | b'i' | b's' | b't' | b'u'), ..], Some(number)) => {
                    annotations.register.slot = Some((*class, number.saturating_add(element.unwrap_or(0))));
                }
                // A profile, such as `ps_5_0`, comes before the register that it is for.
                _ if this.at(TokenKind::Comma) => {}
                _ => {
                    this.error_at(word.span, "expected a register such as `t0`, or a space such as `space1`");
                }
            }
            Ok(())
        })
    }

    fn register_element(&mut self) -> Checked<u32> {
        let element = self.expression()?;
        self.expect(TokenKind::RightBracket)?;
        self.constant_u32(element)
    }

    fn pack_offset(&mut self) -> Checked<u32> {
        self.expect(TokenKind::LeftParen)?;
        let register = self.any_word()?;
        let component = if self.eat(TokenKind::Dot) { Some(self.any_word()?) } else { None };
        let component = match component.map_or("x", |name| self.text(name.symbol)) {
            "x" | "r" => Some(0),
            "y" | "g" => Some(4),
            "z" | "b" => Some(8),
            "w" | "a" => Some(12),
            _ => None,
        };
        let number = self.text(register.symbol).strip_prefix(['c', 'C']).and_then(|digits| digits.parse::<u16>().ok());
        let Some((number, component)) = number.zip(component) else {
            return Err(self.error_at(self.since(register.span), "expected an offset such as `c2` or `c2.y`"));
        };
        self.expect(TokenKind::RightParen)?;
        Ok(u32::from(number) * 16 + component)
    }
}
