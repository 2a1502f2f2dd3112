//! Statements. Each pushes what it means on the parser's stack of statements.

use scoria_lower::{Case, ExprId, List, Loop, StmtId, StmtKind};
use scoria_source::TokenKind;

use super::attributes::Attributes;
use super::{Parsed, Parser};
use crate::check::{Attribute, Flow, Word};
use crate::language::Keyword;

impl Parser<'_, '_> {
    /// Statements up to and including `}`.
    pub(super) fn statements(&mut self) -> Parsed<()> {
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            self.statement_or_recover();
        }
        self.expect(TokenKind::RightBrace)
    }

    fn statement_or_recover(&mut self) {
        if self.nested(Self::statement).is_err() {
            self.recover();
        }
    }

    /// Runs `parse` in a scope of its own, inside the given kind of control flow.
    fn scoped<T>(&mut self, flow: Flow, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.c.flow;
        self.c.flow |= flow;
        self.c.scopes.enter();
        let parsed = parse(self);
        self.c.scopes.leave();
        self.c.flow = outer;
        parsed
    }

    /// The body of a selection or loop.
    fn substatement(&mut self, flow: Flow) -> StmtId {
        let (mark, span) = (self.stmts.len(), self.token.span);
        self.scoped(flow, Self::statement_or_recover);
        self.take_block(mark, span)
    }

    fn statement(&mut self) -> Parsed<()> {
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let Word::Keyword(keyword) = self.token.word else { return self.plain_statement(&attributes) };
        let parse: fn(&mut Self, &[Attribute]) -> Parsed<StmtKind> = match keyword {
            Keyword::If => Self::if_statement,
            Keyword::Switch => Self::switch_statement,
            Keyword::For => |this, attributes| this.scoped(Flow::NONE, |this| this.for_statement(attributes)),
            Keyword::While => |this, attributes| this.scoped(Flow::NONE, |this| this.while_statement(attributes)),
            Keyword::Do => Self::do_statement,
            _ => return self.plain_statement(&attributes),
        };
        let span = self.advance().span;
        let kind = parse(self, &attributes)?;
        self.push_stmt(kind, span);
        Ok(())
    }

    fn plain_statement(&mut self, attributes: &[Attribute]) -> Parsed<()> {
        use Keyword::*;
        let span = self.token.span;
        if !attributes.is_empty() {
            return Err(self.expected("a loop, `if` or `switch` after attributes"));
        } else if self.eat(TokenKind::LeftBrace) {
            return self.scoped(Flow::NONE, Self::statements);
        }
        let kind = match self.token.word {
            Word::Keyword(Case | Default) => {
                self.c.error(span, "a label must stand directly inside a `switch`");
                return self.label().map(drop);
            }
            Word::Keyword(Return) => {
                self.advance();
                let value = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
                self.c.return_statement(value, span)
            }
            Word::Keyword(
                keyword @ (Break | Continue | Discard | Demote | TerminateInvocation | IgnoreIntersection
                | TerminateRay),
            ) => {
                let name = self.any_word()?;
                self.c.jump(keyword, name)
            }
            _ => return self.simple_statement(),
        };
        self.push_stmt(kind, span);
        self.expect(TokenKind::Semicolon)
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Parsed<()> {
        let span = self.token.span;
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.at_declaration() {
            self.declaration()?;
            if self.constructor.is_none() {
                return Ok(());
            }
        }
        let value = self.expression()?;
        self.push_stmt(StmtKind::Evaluate(value), span);
        self.expect(TokenKind::Semicolon)
    }

    fn parenthesized(&mut self) -> Parsed<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let value = self.expression()?;
        self.expect(TokenKind::RightParen).map(|()| value)
    }

    fn if_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtKind> {
        let control = self.c.selection_control(attributes);
        let condition = self.parenthesized()?;
        let condition = self.c.condition(condition);
        let then = self.substatement(Flow::BRANCH);
        let otherwise = self.eat_keyword(Keyword::Else).then(|| self.substatement(Flow::BRANCH));
        Ok(StmtKind::If { condition, then, otherwise, control })
    }

    /// A loop's test, which may declare a variable.
    fn loop_condition(&mut self) -> Parsed<ExprId> {
        if self.at_declaration() {
            let (start, qualifiers) = (self.token.span, self.qualifiers()?);
            let ty = self.type_specifier()?;
            if !self.at(TokenKind::LeftParen) {
                let name = self.name()?;
                self.expect(TokenKind::Equal)?;
                let value = self.initializer(ty)?;
                let (declaration, condition) = self.c.declare_condition(&qualifiers, ty, name, value);
                self.push_stmt(declaration, start);
                return Ok(condition);
            }
            self.constructor = Some((ty, start));
        }
        self.expression().map(|condition| self.c.condition(condition))
    }

    /// The body of a `for` or `while` loop, whose braces open no further scope.
    fn loop_body(&mut self) -> Parsed<StmtId> {
        let (mark, span, outer) = (self.stmts.len(), self.token.span, self.c.flow);
        if !self.eat(TokenKind::LeftBrace) {
            return Ok(self.substatement(Flow::LOOP));
        }
        self.c.flow |= Flow::LOOP;
        let parsed = self.statements();
        self.c.flow = outer;
        parsed.map(|()| self.take_block(mark, span))
    }

    fn for_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtKind> {
        let (control, control_operands) = self.c.loop_control(attributes);
        self.expect(TokenKind::LeftParen)?;
        self.simple_statement()?;
        let condition = if self.at(TokenKind::Semicolon) { None } else { Some(self.loop_condition()?) };
        self.expect(TokenKind::Semicolon)?;
        let step = if self.at(TokenKind::RightParen) { None } else { Some(self.expression()?) };
        self.expect(TokenKind::RightParen)?;
        let body = self.loop_body()?;
        Ok(StmtKind::Loop(Loop { condition, tests_first: true, step, body, control, control_operands }))
    }

    fn while_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtKind> {
        let (control, control_operands) = self.c.loop_control(attributes);
        self.expect(TokenKind::LeftParen)?;
        let condition = self.loop_condition()?;
        self.expect(TokenKind::RightParen)?;
        let body = self.loop_body()?;
        Ok(StmtKind::Loop(Loop {
            condition: Some(condition),
            tests_first: true,
            step: None,
            body,
            control,
            control_operands,
        }))
    }

    fn do_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtKind> {
        let (control, control_operands) = self.c.loop_control(attributes);
        let body = self.substatement(Flow::LOOP);
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = self.parenthesized()?;
        let condition = self.c.condition(condition);
        self.expect(TokenKind::Semicolon)?;
        Ok(StmtKind::Loop(Loop {
            condition: Some(condition),
            tests_first: false,
            step: None,
            body,
            control,
            control_operands,
        }))
    }

    /// `case value:`, or `default:`.
    fn label(&mut self) -> Parsed<Option<ExprId>> {
        let is_case = self.advance().word == Word::Keyword(Keyword::Case);
        let value = if is_case { Some(self.expression()?) } else { None };
        self.expect(TokenKind::Colon).map(|()| value)
    }

    fn at_label(&self) -> bool {
        self.at_keyword(Keyword::Case) || self.at_keyword(Keyword::Default)
    }

    fn switch_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtKind> {
        let control = self.c.selection_control(attributes);
        let selector = self.parenthesized()?;
        let mut switch = self.c.begin_switch(selector);
        self.expect(TokenKind::LeftBrace)?;
        let mut cases = Vec::new();
        self.scoped(Flow::SWITCH, |this| {
            while !this.at(TokenKind::RightBrace) && !this.at(TokenKind::End) {
                let (mark, span) = (this.stmts.len(), this.token.span);
                let (mut labels, mut is_default) = (List::EMPTY, false);
                match this.at_label().then(|| this.label()) {
                    Some(Ok(label)) => (labels, is_default) = (this.c.case(&mut switch, label, span), label.is_none()),
                    Some(Err(_)) => this.recover(),
                    None => this.c.reject(span, "a `switch` cannot have statements before its first label"),
                }
                while !this.at_label() && !this.at(TokenKind::RightBrace) && !this.at(TokenKind::End) {
                    this.statement_or_recover();
                }
                // A later case can see these variables without having run their initializers.
                for stmt in &this.stmts[mark..] {
                    if let StmtKind::Declare(variable, _) = this.c.program[*stmt].kind {
                        this.c.program[variable].needs_memory = true;
                    }
                }
                cases.push(Case { labels, is_default, body: this.take_block(mark, span) });
            }
        });
        self.expect(TokenKind::RightBrace)?;
        Ok(StmtKind::Switch { selector: switch.selector, cases: self.c.program.case_list(&cases), control })
    }
}
