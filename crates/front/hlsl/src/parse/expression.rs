//! Expressions.

use scoria_source::{Span, TokenKind};
use smallvec::SmallVec;

use super::specifier::{Arguments, Path};
use super::{MOST_NESTING, word_of};
use crate::annotations::Annotations;
use crate::check::{Operator, Term, Terms, Unary};
use crate::dialect::Word;
use crate::front::{Checked, Front, Name};
use crate::report::Wanted;
use crate::scopes::Entity;
use crate::types::{Kind, Ty};

/// A binary operator and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(Operator, u8)> {
    Some(match kind {
        TokenKind::PipePipe => (Operator::LogicalOr, 1),
        TokenKind::AmpAmp => (Operator::LogicalAnd, 2),
        TokenKind::Pipe => (Operator::Or, 3),
        TokenKind::Caret => (Operator::Xor, 4),
        TokenKind::Amp => (Operator::And, 5),
        TokenKind::EqualEqual => (Operator::Equal, 6),
        TokenKind::BangEqual => (Operator::NotEqual, 6),
        TokenKind::Less => (Operator::Less, 7),
        TokenKind::Greater => (Operator::Greater, 7),
        TokenKind::LessEqual => (Operator::LessEqual, 7),
        TokenKind::GreaterEqual => (Operator::GreaterEqual, 7),
        TokenKind::ShiftLeft => (Operator::ShiftLeft, 8),
        TokenKind::ShiftRight => (Operator::ShiftRight, 8),
        TokenKind::Plus => (Operator::Add, 9),
        TokenKind::Minus => (Operator::Subtract, 9),
        TokenKind::Star => (Operator::Multiply, 10),
        TokenKind::Slash => (Operator::Divide, 10),
        TokenKind::Percent => (Operator::Remainder, 10),
        _ => return None,
    })
}

pub(super) fn assignment_operator(kind: TokenKind) -> Option<Operator> {
    Some(match kind {
        TokenKind::PlusEqual => Operator::Add,
        TokenKind::MinusEqual => Operator::Subtract,
        TokenKind::StarEqual => Operator::Multiply,
        TokenKind::SlashEqual => Operator::Divide,
        TokenKind::PercentEqual => Operator::Remainder,
        TokenKind::AmpEqual => Operator::And,
        TokenKind::PipeEqual => Operator::Or,
        TokenKind::CaretEqual => Operator::Xor,
        TokenKind::ShiftLeftEqual => Operator::ShiftLeft,
        TokenKind::ShiftRightEqual => Operator::ShiftRight,
        _ => return None,
    })
}

impl Front<'_> {
    /// Applies a rule to the construct at `span`, unless one of its operands is an error already.
    #[inline]
    pub(crate) fn checked(
        &mut self,
        span: Span,
        operands: &[Term],
        rule: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Term {
        self.here = span;
        let is_sound = operands.iter().all(|operand| operand.ty != Ty::ERROR);
        let result = if is_sound { rule(self).ok() } else { None };
        self.here = span;
        let Some(term) = result else { return self.error_term() };
        self.program[term.id].span = span;
        if u32::from(self.program[term.id].depth) > 2 * MOST_NESTING {
            self.stop(span, format!("this is nested deeper than the limit of {MOST_NESTING}"));
            return self.error_term();
        }
        term
    }

    /// Runs `parse` on what stands in brackets, where `>` is an operator again.
    #[inline]
    pub(super) fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::take(&mut self.context.in_angles);
        let parsed = parse(self);
        self.context.in_angles = outer;
        parsed
    }

    pub(super) fn parenthesized(&mut self) -> Checked<Term> {
        self.expect(TokenKind::LeftParen)?;
        let inner = self.enclosed(Self::expression)?;
        self.expect(TokenKind::RightParen).map(|()| inner)
    }

    pub(super) fn expression(&mut self) -> Checked<Term> {
        let start = self.token().span;
        let mut value = self.assignment()?;
        while self.eat(TokenKind::Comma) {
            let (first, last) = (value, self.assignment()?);
            value = self.checked(self.since(start), &[first, last], |this| Ok(this.then(first, last)));
        }
        Ok(value)
    }

    pub(super) fn assignment(&mut self) -> Checked<Term> {
        let start = self.token().span;
        let target = self.conditional()?;
        let operator = assignment_operator(self.token().kind);
        if operator.is_none() && !self.at(TokenKind::Equal) {
            return Ok(target);
        }
        self.advance();
        let value = match self.at(TokenKind::LeftBrace) {
            true => {
                let list = self.initializer()?;
                self.checked(self.since(start), &[target], |this| this.initial_value(target.ty, list))
            }
            false => self.nested(Self::assignment)?,
        };
        Ok(self.checked(self.since(start), &[target, value], |this| match operator {
            Some(operator) => this.update(operator, target, value, false),
            None => this.assign(target, value),
        }))
    }

    pub(super) fn conditional(&mut self) -> Checked<Term> {
        let start = self.token().span;
        let condition = self.nested(|this| this.binary_above(0))?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::expression)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::assignment)?;
        let operands = [condition, then, otherwise];
        Ok(self.checked(self.since(start), &operands, |this| this.choose(condition, then, otherwise)))
    }

    /// A chain of the operators that bind more tightly than `floor`.
    fn binary_above(&mut self, floor: u8) -> Checked<Term> {
        let start = self.token().span;
        let mut left = self.unary_expression()?;
        loop {
            let kind = match self.token().kind {
                TokenKind::Greater if self.context.in_angles => return Ok(left),
                TokenKind::Greater if self.ahead(1).kind == TokenKind::Greater => TokenKind::ShiftRight,
                kind => kind,
            };
            let Some((operator, strength)) = binary_operator(kind).filter(|(_, strength)| *strength > floor) else {
                return Ok(left);
            };
            self.context.position += 1 + usize::from(kind == TokenKind::ShiftRight);
            let right = self.binary_above(strength)?;
            left = self.checked(self.since(start), &[left, right], |this| this.binary(operator, left, right));
        }
    }

    fn unary_expression(&mut self) -> Checked<Term> {
        let token = self.token();
        let operator = match token.kind {
            TokenKind::Plus => Unary::Plus,
            TokenKind::Minus => Unary::Negate,
            TokenKind::Bang => Unary::Not,
            TokenKind::Tilde => Unary::Complement,
            TokenKind::PlusPlus => Unary::Increment,
            TokenKind::MinusMinus => Unary::Decrement,
            TokenKind::LeftParen => return self.cast_or_group(),
            _ if word_of(token) == Some(Word::SizeOf) => return self.size_of_expression(),
            _ => {
                let primary = self.primary()?;
                return self.postfix(token.span, primary);
            }
        };
        self.advance();
        let operand = self.nested(Self::unary_expression)?;
        Ok(self.checked(self.since(token.span), &[operand], |this| this.unary(operator, operand)))
    }

    /// The type in the parentheses that come next, if that is what they hold. Otherwise nothing is read.
    fn parenthesized_type(&mut self) -> Checked<Option<Ty>> {
        let start = self.context.position;
        let may_be_type = self.at(TokenKind::LeftParen)
            && matches!(self.ahead(1).kind, TokenKind::Identifier | TokenKind::ColonColon)
            && matches!(
                self.ahead(2).kind,
                TokenKind::RightParen
                    | TokenKind::Identifier
                    | TokenKind::Less
                    | TokenKind::LeftBracket
                    | TokenKind::ColonColon
                    | TokenKind::LeftParen
            );
        if !may_be_type {
            return Ok(None);
        }
        self.advance();
        let ty = self.type_before(&[TokenKind::RightParen], &mut Annotations::default())?;
        self.context.position = if ty.is_some() { self.context.position + 1 } else { start };
        Ok(ty)
    }

    fn cast_or_group(&mut self) -> Checked<Term> {
        let start = self.token().span;
        let Some(ty) = self.parenthesized_type()? else {
            let inner = self.parenthesized()?;
            return self.postfix(start, inner);
        };
        let operand = self.nested(Self::unary_expression)?;
        Ok(self.checked(self.since(start), &[operand], |this| this.cast(operand, ty)))
    }

    fn size_of_expression(&mut self) -> Checked<Term> {
        let start = self.advance().span;
        let ty = match self.parenthesized_type()? {
            Some(ty) => ty,
            None => self.nested(Self::unary_expression).map(|operand| self.settle(operand).ty)?,
        };
        Ok(self.checked(self.since(start), &[], |this| this.size_of(ty).map(|size| this.uint(size))))
    }

    /// The arguments after a `(`.
    pub(super) fn arguments(&mut self) -> Checked<Terms> {
        let mut arguments = SmallVec::new();
        self.comma_list(TokenKind::RightParen, |this| this.assignment().map(|argument| arguments.push(argument)))?;
        Ok(arguments)
    }

    fn primary(&mut self) -> Checked<Term> {
        let token = self.token();
        self.here = token.span;
        match (token.kind, word_of(token)) {
            (TokenKind::Number, _) => Ok(self.number()),
            (TokenKind::String, _) => Ok(self.string_literal()),
            (TokenKind::Other, _) => self.character(),
            (_, Some(word @ (Word::True | Word::False))) => {
                self.advance();
                Ok(self.constant(Ty::BOOL, &[(word == Word::True).into()]))
            }
            (_, Some(Word::This)) => {
                self.advance();
                Ok(self.checked(token.span, &[], Self::this))
            }
            (_, Some(Word::StaticCast)) if self.ahead(1).kind == TokenKind::Less => {
                self.context.position += 2;
                let ty = self.type_before(&[TokenKind::Greater], &mut Annotations::default())?;
                let ty = ty.ok_or_else(|| self.expected("a type"))?;
                self.advance();
                self.construction(token.span, ty)
            }
            (_, Some(Word::Unsigned | Word::Decltype)) => {
                let ty = self.specifier(&mut Annotations::default())?;
                self.construction(token.span, ty)
            }
            _ if self.at_name() || token.kind == TokenKind::ColonColon => self.named(),
            _ => Err(self.expected("an expression")),
        }
    }

    /// What starts with a name: a variable, a call, or a constructor.
    fn named(&mut self) -> Checked<Term> {
        let start = self.token().span;
        let Path { name, within, entity } = self.path()?;
        let is_callable = matches!(entity, Some(Entity::Functions(_) | Entity::Intrinsic(_)));
        // A variable may have an intrinsic's name, and the intrinsic can still be called.
        let hidden = (!is_callable && within.is_none() && self.at(TokenKind::LeftParen))
            .then(|| self.hidden_function(name, entity));
        match hidden.flatten().or(entity) {
            Some(Entity::Type(ty, _)) => self.construction(start, ty),
            Some(callee @ (Entity::Functions(_) | Entity::Intrinsic(_))) => {
                let (explicit, arguments) = self.call_arguments()?;
                Ok(self.checked(self.since(start), &arguments, |this| this.call(name, callee, &explicit, &arguments)))
            }
            Some(entity) => Ok(self.checked(self.since(start), &[], |this| this.mention(name, entity))),
            None if self.eat(TokenKind::LeftParen) => {
                let arguments = self.arguments()?;
                let Some(callee) = self.function_beside_arguments(name, &arguments).filter(|_| within.is_none()) else {
                    self.unknown_name(name, Wanted::Function, within);
                    return Ok(self.error_term());
                };
                Ok(self.checked(self.since(start), &arguments, |this| this.call(name, callee, &[], &arguments)))
            }
            None => {
                self.unknown_name(name, Wanted::Variable, within);
                Ok(self.error_term())
            }
        }
    }

    /// A function that is not visible, but is in the namespace of an argument's type.
    fn function_beside_arguments(&self, name: Name, arguments: &[Term]) -> Option<Entity> {
        let scopes = arguments.iter().filter_map(|argument| self.types.scope(argument.ty));
        let namespaces =
            scopes.flat_map(|scope| self.scopes.chain(scope)).filter(|it| self.scopes.record(*it).is_none());
        namespaces.filter_map(|it| self.scopes.member(it, name.symbol)).find(|it| matches!(it, Entity::Functions(_)))
    }

    fn hidden_function(&mut self, name: Name, hider: Option<Entity>) -> Option<Entity> {
        let (Entity::Variable { ty, .. } | Entity::Value(Term { ty, .. })) = hider? else { return None };
        self.types.numeric(ty)?;
        let is_function = |entity: &Entity| matches!(entity, Entity::Functions(_) | Entity::Intrinsic(_));
        let function_in = |scope| self.scopes.member(scope, name.symbol).filter(is_function);
        let declared = self.scopes.chain(self.context.scope).find_map(function_in);
        declared.or_else(|| self.predeclared(name))
    }

    fn call_arguments(&mut self) -> Checked<(Arguments, Terms)> {
        let (explicit, _) = self.template_arguments()?;
        self.expect(TokenKind::LeftParen)?;
        Ok((explicit, self.arguments()?))
    }

    fn construction(&mut self, start: Span, ty: Ty) -> Checked<Term> {
        let ty = self.dimensions(ty)?;
        self.expect(TokenKind::LeftParen)?;
        let arguments = self.arguments()?;
        Ok(self.checked(self.since(start), &arguments, |this| this.construct(ty, &arguments)))
    }

    #[inline]
    fn postfix(&mut self, start: Span, mut value: Term) -> Checked<Term> {
        loop {
            value = match self.token().kind {
                TokenKind::Dot => self.selection(start, value)?,
                TokenKind::LeftBracket => {
                    let index = self.subscript()?;
                    self.checked(self.since(start), &[value, index], |this| this.index(value, index))
                }
                TokenKind::LeftParen => {
                    let name = Name { symbol: self.intern("operator()"), span: self.token().span };
                    self.method_call(start, value, name)?
                }
                kind @ (TokenKind::PlusPlus | TokenKind::MinusMinus) => {
                    self.advance();
                    let operator = if kind == TokenKind::PlusPlus { Operator::Add } else { Operator::Subtract };
                    self.checked(self.since(start), &[value], |this| this.step(operator, value, true))
                }
                _ => return Ok(value),
            };
        }
    }

    fn subscript(&mut self) -> Checked<Term> {
        self.expect(TokenKind::LeftBracket)?;
        let index = self.enclosed(Self::expression)?;
        self.expect(TokenKind::RightBracket).map(|()| index)
    }

    /// What follows a dot.
    fn selection(&mut self, start: Span, whole: Term) -> Checked<Term> {
        self.advance();
        if self.ahead(1).kind == TokenKind::Identifier {
            self.eat_word(Word::Template);
        }
        let is_texture = matches!(self.types.kind(whole.ty), Kind::Texture(_));
        if let Some(word @ (Word::Mips | Word::Sample)) = self.word().filter(|_| is_texture) {
            self.advance();
            let operands = [whole, self.subscript()?, self.subscript()?];
            return Ok(self.checked(self.since(start), &operands, |this| this.texel_at(operands, word == Word::Sample)));
        }
        let name = if self.word() == Some(Word::Operator) && self.ahead(1).kind != TokenKind::Semicolon {
            self.function_name()?
        } else {
            self.any_word()?
        };
        if self.at(TokenKind::LeftParen) && !self.is_field(whole.ty, name)
            || self.at(TokenKind::Less) && self.is_method(whole.ty, name)
        {
            return self.method_call(start, whole, name);
        }
        Ok(self.checked(self.since(start), &[whole], |this| this.member(whole, name)))
    }

    fn method_call(&mut self, start: Span, object: Term, name: Name) -> Checked<Term> {
        let (explicit, arguments) = self.call_arguments()?;
        let operands: Terms = arguments.iter().copied().chain([object]).collect();
        Ok(self.checked(self.since(start), &operands, |this| this.call_method(object, name, &explicit, &arguments)))
    }
}
