//! Expressions, by precedence climbing.

use scoria_lower::{BinaryOp, ExprId, Type};
use scoria_source::{Span, TokenKind};
use smallvec::SmallVec;

use super::{MOST_NESTING, Parsed, Parser};
use crate::check::{Operator, Word};
use crate::language::Keyword;

pub(super) type Arguments = SmallVec<[ExprId; 8]>;

/// The precedence just above that of `<` and `>`.
const SHIFT: u8 = 9;

fn binary_operator(kind: TokenKind) -> Option<(u8, BinaryOp)> {
    Some(match kind {
        TokenKind::PipePipe => (1, BinaryOp::OrElse),
        TokenKind::CaretCaret => (2, BinaryOp::Xor),
        TokenKind::AmpAmp => (3, BinaryOp::AndThen),
        TokenKind::Pipe => (4, BinaryOp::Or),
        TokenKind::Caret => (5, BinaryOp::Xor),
        TokenKind::Amp => (6, BinaryOp::And),
        TokenKind::EqualEqual => (7, BinaryOp::Same),
        TokenKind::BangEqual => (7, BinaryOp::Different),
        TokenKind::Less => (8, BinaryOp::Less),
        TokenKind::Greater => (8, BinaryOp::Greater),
        TokenKind::LessEqual => (8, BinaryOp::LessEqual),
        TokenKind::GreaterEqual => (8, BinaryOp::GreaterEqual),
        TokenKind::ShiftLeft => (SHIFT, BinaryOp::ShiftLeft),
        TokenKind::ShiftRight => (SHIFT, BinaryOp::ShiftRight),
        TokenKind::Plus => (10, BinaryOp::Add),
        TokenKind::Minus => (10, BinaryOp::Subtract),
        TokenKind::Star => (11, BinaryOp::Multiply),
        TokenKind::Slash => (11, BinaryOp::Divide),
        TokenKind::Percent => (11, BinaryOp::Modulo),
        _ => return None,
    })
}

fn compound_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        TokenKind::PlusEqual => BinaryOp::Add,
        TokenKind::MinusEqual => BinaryOp::Subtract,
        TokenKind::StarEqual => BinaryOp::Multiply,
        TokenKind::SlashEqual => BinaryOp::Divide,
        TokenKind::PercentEqual => BinaryOp::Modulo,
        TokenKind::AmpEqual => BinaryOp::And,
        TokenKind::PipeEqual => BinaryOp::Or,
        TokenKind::CaretEqual => BinaryOp::Xor,
        TokenKind::ShiftLeftEqual => BinaryOp::ShiftLeft,
        TokenKind::ShiftRightEqual => BinaryOp::ShiftRight,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut value = self.assignment()?;
        while self.eat(TokenKind::Comma) {
            let last = self.assignment()?;
            value = self.c.program.sequence(value, last);
        }
        self.within_limits(value)
    }

    /// Long chains are parsed in a loop, but lowered by recursion.
    fn within_limits(&mut self, value: ExprId) -> Parsed<ExprId> {
        let expr = &self.c.program[value];
        if u32::from(expr.depth) > MOST_NESTING { Err(self.too_deep(expr.span)) } else { Ok(value) }
    }

    /// An expression without commas.
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let value = self.nested(|this| {
            let left = this.binary(0)?;
            match (this.token.kind, compound_operator(this.token.kind)) {
                (TokenKind::Question, _) => this.conditional(left),
                (TokenKind::Equal, _) => {
                    let span = this.advance().span;
                    let value = this.assignment()?;
                    Ok(this.c.assign(left, value, span))
                }
                (_, Some(op)) => {
                    let operator = this.operator();
                    let value = this.assignment()?;
                    Ok(this.c.compound_assign(op, operator, left, value))
                }
                _ => Ok(left),
            }
        })?;
        self.within_limits(value)
    }

    /// An expression that ends at `>`.
    pub(super) fn type_argument(&mut self) -> Parsed<ExprId> {
        let value = self.nested(|this| this.binary(SHIFT))?;
        self.within_limits(value)
    }

    fn operator(&mut self) -> Operator {
        let token = self.advance();
        Operator { token: token.kind, span: token.span }
    }

    fn conditional(&mut self, condition: ExprId) -> Parsed<ExprId> {
        let span = self.advance().span;
        let then = self.expression()?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.assignment()?;
        Ok(self.c.conditional(condition, then, otherwise, span))
    }

    fn binary(&mut self, least: u8) -> Parsed<ExprId> {
        let mut left = self.unary()?;
        while let Some((precedence, op)) = binary_operator(self.token.kind).filter(|(it, _)| *it >= least) {
            let operator = self.operator();
            let right = self.nested(|this| this.binary(precedence + 1))?;
            left = self.c.binary(op, operator, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        use TokenKind::{Bang, Minus, MinusMinus, Plus, PlusPlus, Tilde};
        if !matches!(self.token.kind, Plus | Minus | Bang | Tilde | PlusPlus | MinusMinus) {
            return self.postfix();
        }
        let operator = self.operator();
        let operand = self.nested(Self::unary)?;
        Ok(match operator.token {
            PlusPlus | MinusMinus => self.c.step(operator, operand, false),
            _ => self.c.unary(operator, operand),
        })
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let mut value = self.primary()?;
        loop {
            value = match self.token.kind {
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(TokenKind::RightBracket)?;
                    self.c.index(value, index, self.since(self.c.program[value].span))
                }
                TokenKind::Dot => {
                    self.advance();
                    let name = self.any_word()?;
                    if self.eat(TokenKind::LeftParen) {
                        self.expect(TokenKind::RightParen)?;
                        self.c.method(value, name)
                    } else {
                        self.c.field(value, name)
                    }
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    let operator = self.operator();
                    self.c.step(operator, value, true)
                }
                _ => return Ok(value),
            };
            self.within_limits(value)?;
        }
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        if let Some((ty, span)) = self.constructor.take() {
            return self.construct(ty, span);
        }
        let start = self.token.span;
        match (self.token.kind, self.token.word) {
            (TokenKind::Number, _) => Ok(self.number()),
            (TokenKind::String, _) => Ok(self.string()),
            (TokenKind::LeftParen, _) => {
                self.advance();
                let value = self.expression()?;
                self.expect(TokenKind::RightParen).map(|()| value)
            }
            _ if self.at_type() => {
                let ty = self.type_specifier()?;
                self.construct(ty, start)
            }
            (_, Word::Name) => {
                let name = self.any_word()?;
                if !self.at(TokenKind::LeftParen) {
                    return Ok(self.c.identifier(name));
                }
                let mut arguments = self.arguments()?;
                Ok(self.c.call(name, &mut arguments, self.since(start)))
            }
            (_, Word::Keyword(keyword @ (Keyword::True | Keyword::False))) => {
                self.advance();
                Ok(self.c.program.constant(Type::BOOL, &[(keyword == Keyword::True).into()], start))
            }
            (_, Word::Keyword(keyword @ (Keyword::NonUniform | Keyword::SubgroupUniform))) => {
                self.advance();
                self.expect(TokenKind::LeftParen)?;
                let value = self.assignment()?;
                self.expect(TokenKind::RightParen)?;
                Ok(if keyword == Keyword::NonUniform { self.c.non_uniform(value, self.since(start)) } else { value })
            }
            _ => Err(self.expected("an expression")),
        }
    }

    fn construct(&mut self, ty: Type, start: Span) -> Parsed<ExprId> {
        let mut arguments = self.arguments()?;
        Ok(self.c.construct(ty, &mut arguments, self.since(start)))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::new();
        self.expect(TokenKind::LeftParen)?;
        self.skip_void();
        self.comma_list(TokenKind::RightParen, |this| this.assignment().map(|argument| arguments.push(argument)))?;
        Ok(arguments)
    }

    /// Skips the `void` of `f(void)`.
    pub(super) fn skip_void(&mut self) {
        if self.token.word == Word::Type(Type::VOID) && self.peek().kind == TokenKind::RightParen {
            self.advance();
        }
    }

    /// The value after `=` in a declaration of type `ty`.
    pub(super) fn initializer(&mut self, ty: Type) -> Parsed<ExprId> {
        let start = self.token.span;
        if !self.eat(TokenKind::LeftBrace) {
            return self.assignment();
        }
        let mut parts = Arguments::new();
        while !self.eat(TokenKind::RightBrace) {
            let part = self.c.initializer_part(ty, parts.len());
            parts.push(self.nested(|this| this.initializer(part))?);
            if !self.at(TokenKind::RightBrace) {
                self.expect(TokenKind::Comma)?;
            }
        }
        Ok(self.c.initializer_list(ty, &mut parts, self.since(start)))
    }
}
