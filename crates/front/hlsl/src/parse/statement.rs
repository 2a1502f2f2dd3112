//! Statements.

use rustc_hash::FxHashSet;
use scoria_lower::{Case, ExprId, List, Loop, StmtId, StmtKind};
use scoria_source::TokenKind;
use scoria_spirv::{LoopControl, SelectionControl};

use super::Site;
use crate::annotations::{Annotations, AttributeKind};
use crate::check::Term;
use crate::dialect::Word;
use crate::front::{Checked, Front, Name};
use crate::types::{Base, Ty};

impl Front<'_> {
    /// The statements in `{…}`, in the present scope.
    pub(super) fn statements(&mut self) -> Checked<()> {
        self.expect(TokenKind::LeftBrace)?;
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            self.statement_or_recover();
        }
        self.expect(TokenKind::RightBrace)
    }

    fn statement_or_recover(&mut self) {
        if self.statement().is_err() {
            self.skip_statement();
        }
    }

    /// Runs `parse` in a new scope.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let scope = self.scopes.open(self.context.scope, None);
        self.within(scope, parse)
    }

    /// The body of an `if` or a loop.
    fn substatement(&mut self) -> Checked<StmtId> {
        let mark = self.stmts.len();
        let parsed = self.scoped(|this| match this.at(TokenKind::LeftBrace) {
            true => this.statements(),
            false => this.statement(),
        });
        let block = self.take_block(mark);
        parsed.map(|()| block)
    }

    fn statement(&mut self) -> Checked<()> {
        let mut annotations = Annotations::default();
        while self.at(TokenKind::LeftBracket) {
            self.attribute_list(&mut annotations)?;
        }
        let start = self.token().span;
        let kind = match self.word() {
            Some(Word::If) => self.if_statement(&annotations)?,
            Some(Word::Switch) => self.switch_statement(&annotations)?,
            Some(Word::While) => self.while_statement(&annotations)?,
            Some(Word::Do) => self.do_statement(&annotations)?,
            Some(Word::For) => self.for_statement(&annotations)?,
            Some(word @ (Word::Break | Word::Continue | Word::Discard | Word::Return)) => self.jump(word)?,
            Some(Word::Case | Word::Default) => {
                return Err(self.error_at(start, "a label must stand directly in a `switch`"));
            }
            _ if self.at(TokenKind::LeftBrace) => return self.scoped(Self::statements),
            _ => return self.simple_statement(annotations),
        };
        self.here = start;
        self.push_stmt(kind);
        Ok(())
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self, annotations: Annotations) -> Checked<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        } else if self.at_declaration()? {
            return self.declaration(Site::Function, annotations);
        }
        let value = self.expression()?;
        self.here = self.span(value);
        self.push_stmt(StmtKind::Evaluate(value.id));
        self.expect(TokenKind::Semicolon)
    }

    fn jump(&mut self, word: Word) -> Checked<StmtKind> {
        let start = self.advance().span;
        let value = (word == Word::Return && !self.at(TokenKind::Semicolon)).then(|| self.expression()).transpose()?;
        self.expect(TokenKind::Semicolon)?;
        self.here = start;
        let kind = match word {
            Word::Break if self.context.can_break => Ok(StmtKind::Break),
            Word::Break => self.fail("`break` must be inside a loop or a `switch`"),
            Word::Continue if self.context.can_continue => Ok(StmtKind::Continue),
            Word::Continue => self.fail("`continue` must be inside a loop"),
            Word::Discard => Ok(StmtKind::Evaluate(self.discard().id)),
            _ => self.return_statement(value),
        };
        Ok(kind.unwrap_or(StmtKind::Block(List::EMPTY)))
    }

    /// An expression, or the declaration of a variable whose value is then the condition.
    fn condition_value(&mut self) -> Checked<Term> {
        if !self.at_declaration()? {
            return self.expression();
        }
        let mut annotations = Annotations::default();
        self.prefix(&mut annotations)?;
        let ty = self.specifier(&mut annotations)?;
        let name: Name = self.name()?;
        self.expect(TokenKind::Equal)?;
        let value = self.assignment()?;
        Ok(self.checked(name.span, &[value], |this| this.condition_variable(name, ty, value)))
    }

    fn condition(&mut self) -> Checked<ExprId> {
        let value = self.condition_value()?;
        Ok(self.checked(self.span(value), &[value], |this| this.convert(value, Ty::BOOL)).id)
    }

    fn parenthesized_condition(&mut self) -> Checked<ExprId> {
        self.expect(TokenKind::LeftParen)?;
        let condition = self.condition()?;
        self.expect(TokenKind::RightParen).map(|()| condition)
    }

    fn selection_control(&self, annotations: &Annotations) -> SelectionControl {
        match self.attributes_of(annotations).last().map(|attribute| attribute.kind) {
            Some(AttributeKind::Branch) => SelectionControl::DontFlatten,
            Some(AttributeKind::Flatten) => SelectionControl::Flatten,
            _ => SelectionControl::None,
        }
    }

    fn if_statement(&mut self, annotations: &Annotations) -> Checked<StmtKind> {
        self.advance();
        let arms = |this: &mut Self| {
            let (condition, then) = (this.parenthesized_condition()?, this.substatement()?);
            let otherwise = this.eat_word(Word::Else).then(|| this.substatement()).transpose()?;
            Ok(StmtKind::If { condition, then, otherwise, control: this.selection_control(annotations) })
        };
        self.with_condition_scope(arms)
    }

    /// Runs `parse` in a scope of its own if the condition that comes next may declare a variable.
    fn with_condition_scope(&mut self, parse: impl FnOnce(&mut Self) -> Checked<StmtKind>) -> Checked<StmtKind> {
        let may_declare = matches!(self.ahead(2).kind, TokenKind::Identifier | TokenKind::Less | TokenKind::ColonColon);
        if may_declare { self.scoped(parse) } else { parse(self) }
    }

    fn loop_body(
        &mut self,
        annotations: &Annotations,
        condition: Option<ExprId>,
        step: Option<ExprId>,
    ) -> Checked<Loop> {
        let outer = self.context;
        (self.context.can_break, self.context.can_continue) = (true, true);
        let body = self.substatement();
        (self.context.can_break, self.context.can_continue) = (outer.can_break, outer.can_continue);
        let control = match self.attributes_of(annotations).last().map(|attribute| attribute.kind) {
            Some(AttributeKind::Unroll) => LoopControl::Unroll,
            Some(AttributeKind::Loop) => LoopControl::DontUnroll,
            _ => LoopControl::None,
        };
        Ok(Loop { condition, tests_first: true, step, body: body?, control, control_operands: List::EMPTY })
    }

    fn while_statement(&mut self, annotations: &Annotations) -> Checked<StmtKind> {
        self.advance();
        self.with_condition_scope(|this| {
            let condition = this.parenthesized_condition()?;
            this.loop_body(annotations, Some(condition), None).map(StmtKind::Loop)
        })
    }

    fn do_statement(&mut self, annotations: &Annotations) -> Checked<StmtKind> {
        self.advance();
        let repeat = self.loop_body(annotations, None, None)?;
        if !self.eat_word(Word::While) {
            return Err(self.expected("`while`"));
        }
        let condition = Some(self.parenthesized_condition()?);
        self.expect(TokenKind::Semicolon)?;
        Ok(StmtKind::Loop(Loop { condition, tests_first: false, ..repeat }))
    }

    fn for_statement(&mut self, annotations: &Annotations) -> Checked<StmtKind> {
        self.advance();
        let (outer, scope) = (self.context.scope, self.scopes.open(self.context.scope, None));
        let repeat = self.within(scope, |this| {
            let open = this.context.position;
            let (condition, step) = this.for_clauses().inspect_err(|_| {
                this.context.position = open;
                this.skip_group();
            })?;
            this.loop_body(annotations, condition, step)
        });
        // Before 2021, the loop's variables outlive it.
        if self.options.version < 2021 && !self.options.follows_glslang() {
            self.scopes.import_first(outer, scope);
        }
        repeat.map(StmtKind::Loop)
    }

    fn for_clauses(&mut self) -> Checked<(Option<ExprId>, Option<ExprId>)> {
        self.expect(TokenKind::LeftParen)?;
        self.simple_statement(Annotations::default())?;
        let condition = (!self.at(TokenKind::Semicolon)).then(|| self.condition()).transpose()?;
        self.expect(TokenKind::Semicolon)?;
        let step = (!self.at(TokenKind::RightParen)).then(|| self.expression()).transpose()?;
        self.expect(TokenKind::RightParen)?;
        Ok((condition, step.map(|step| step.id)))
    }

    fn switch_statement(&mut self, annotations: &Annotations) -> Checked<StmtKind> {
        self.advance();
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let switch = self.scoped(|this| {
            this.expect(TokenKind::LeftParen)?;
            let value = this.condition_value()?;
            this.expect(TokenKind::RightParen)?;
            let selector = this.checked(this.span(value), &[value], |this| {
                let base =
                    this.types.base(value.ty).filter(|base| matches!(base, Base::Uint | Base::Int64 | Base::Uint64));
                this.convert(value, base.unwrap_or(Base::Int).ty())
            });
            let cases = this.cases(selector.ty)?;
            Ok(StmtKind::Switch { selector: selector.id, cases, control: this.selection_control(annotations) })
        });
        self.context.can_break = could_break;
        switch
    }

    fn cases(&mut self, ty: Ty) -> Checked<List<Case>> {
        self.expect(TokenKind::LeftBrace)?;
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        let at_label = |this: &Self| matches!(this.word(), Some(Word::Case | Word::Default));
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            let mark = self.stmts.len();
            let label = at_label(self).then(|| self.label(ty, &mut seen));
            if matches!(label, Some(Err(_))) {
                self.skip_statement();
            }
            while !at_label(self) && !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
                self.statement_or_recover();
            }
            // A later case can see these variables without having run their initializers.
            for stmt in &self.stmts[mark..] {
                if let StmtKind::Declare(variable, _) = self.program[*stmt].kind {
                    self.program[variable].needs_memory = true;
                }
            }
            // What comes before the first label never runs.
            let body = self.take_block(mark);
            if let Some(Ok(label)) = label {
                cases.push(Case { labels: self.program.list(label.as_slice()), is_default: label.is_none(), body });
            }
        }
        self.expect(TokenKind::RightBrace)?;
        Ok(self.program.case_list(&cases))
    }

    /// The value of a `case`, or none for `default`.
    fn label(&mut self, ty: Ty, seen: &mut FxHashSet<Option<i64>>) -> Checked<Option<ExprId>> {
        let (is_default, start) = (self.word() == Some(Word::Default), self.advance().span);
        let value = (!is_default).then(|| self.conditional()).transpose()?;
        self.expect(TokenKind::Colon)?;
        let value = value.map(|value| self.checked(self.span(value), &[value], |this| this.convert(value, ty)));
        if let Ok(number) = value.map(|value| self.constant_integer(value)).transpose()
            && !seen.insert(number)
        {
            self.error_at(self.since(start), "this `switch` has this label already");
        }
        Ok(value.map(|value| value.id))
    }
}
