//! The declarations of functions, methods and operators, and when their bodies are read.

use scoria_lower::FunctionId;
use scoria_source::{Span, TokenKind};

use super::{Site, name_of};
use crate::annotations::{Annotations, Modifiers};
use crate::check::{Head, Parameter};
use crate::dialect::Word;
use crate::front::{Checked, Context, Front, Name};
use crate::scopes::{Entity, ScopeId};
use crate::types::Ty;

/// A body that is still to be read. A method can use members that are declared after it.
#[derive(Clone, Copy)]
pub(crate) struct DeferredBody {
    function: FunctionId,
    position: usize,
    /// The call that made a template's body needed.
    needed_at: Option<Span>,
}

impl Front<'_> {
    /// Whether what follows a declaration's type is the name of a function, or of a struct's member.
    pub(super) fn at_function_name(&self) -> bool {
        self.word() == Some(Word::Operator) && !matches!(self.ahead(1).kind, TokenKind::Semicolon | TokenKind::Colon)
            || self.at_name() && matches!(self.ahead(1).kind, TokenKind::LeftParen | TokenKind::ColonColon)
    }

    /// A function's name, which for an operator is `operator` and its symbol.
    pub(super) fn function_name(&mut self) -> Checked<Name> {
        let is_operator = self.word() == Some(Word::Operator)
            && (self.ahead(1).kind != TokenKind::LeftParen || self.ahead(3).kind == TokenKind::LeftParen);
        if !is_operator {
            return self.name();
        }
        let (start, first) = (self.advance().span, self.advance().kind);
        let mut text = format!("operator{}", first.spelling());
        if !self.at(TokenKind::LeftParen) {
            text += self.advance().kind.spelling();
        }
        let span = self.since(start);
        if matches!(first, TokenKind::Equal | TokenKind::PlusPlus | TokenKind::MinusMinus) || is_compound(first) {
            self.error_at(span, format!("HLSL cannot overload `{text}`"));
        }
        Ok(Name { symbol: self.intern(&text), span })
    }

    pub(super) fn function(&mut self, result: Ty, annotations: Annotations, site: Site) -> Checked<()> {
        let Some(scope) = self.qualifiers()? else {
            let name = self.function_name()?;
            return self.function_named(name, result, annotations, site);
        };
        self.within(scope, |this| {
            let name = this.function_name()?;
            if !this.at(TokenKind::LeftParen) {
                return this.define_static_member(result, name, annotations);
            }
            let head = this.head(name, result, annotations)?;
            let Some(function) = this.earlier_declaration(&head) else {
                return this.fail(format!("`{}` is not declared there with these parameters", this.text(name.symbol)));
            };
            this.redeclare(function, head);
            this.optional_body(function, Site::Namespace)
        })
    }

    /// The scope that `a::b::` names before a declared name, if that comes next.
    fn qualifiers(&mut self) -> Checked<Option<ScopeId>> {
        let mut within = None;
        while self.ahead(1).kind == TokenKind::ColonColon {
            let name = self.name()?;
            let entity = match within {
                Some(scope) => self.lookup_in(scope, name),
                None => self.lookup(name),
            };
            within = Some(self.scope_named(&super::specifier::Path { name, within, entity })?);
            self.advance();
        }
        Ok(within)
    }

    /// `operator T()`, which a cast calls.
    pub(super) fn conversion_operator(&mut self, mut annotations: Annotations) -> Checked<()> {
        let start = name_of(self.advance());
        let result = self.specifier(&mut annotations)?;
        let name =
            Name { symbol: self.intern(&format!("operator {}", self.show(result))), span: self.since(start.span) };
        let site = self.scopes.record(self.context.scope).map_or(Site::Namespace, Site::Record);
        self.function_named(name, result, annotations, site)
    }

    fn function_named(&mut self, name: Name, result: Ty, annotations: Annotations, site: Site) -> Checked<()> {
        let head = self.head(name, result, annotations)?;
        if site == Site::Function && self.at(TokenKind::LeftBrace) {
            return self.fail("a function cannot be defined inside another");
        }
        let function = self.declare_function(head);
        self.optional_body(function, site)
    }

    /// The parameters, and what follows them.
    pub(super) fn head(&mut self, name: Name, result: Ty, mut annotations: Annotations) -> Checked<Head> {
        self.expect(TokenKind::LeftParen)?;
        let mut parameters = Vec::new();
        if self.ahead(1).kind == TokenKind::RightParen
            && self.at_name()
            && matches!(self.lookup(name_of(self.token())), Some(Entity::Type(Ty::VOID, _)))
        {
            self.advance();
        }
        self.comma_list(TokenKind::RightParen, |this| this.parameter().map(|parameter| parameters.push(parameter)))?;
        let result = self.dimensions(result)?;
        let is_const = self.eat_word(Word::Const);
        self.suffix(&mut annotations)?;
        self.here = name.span;
        let owner = self.scopes.record(self.context.scope).filter(|_| !annotations.has(Modifiers::STATIC));
        let (result, _) = self.unwrapped(result);
        Ok(Head { name, result, parameters, annotations, owner, is_const, scope: self.context.scope })
    }

    fn parameter(&mut self) -> Checked<Parameter> {
        let (start, mut annotations) = (self.token().span, Annotations::default());
        self.prefix(&mut annotations)?;
        let ty = self.nested(|this| this.specifier(&mut annotations))?;
        let name = if self.at_name() { Some(self.name()?) } else { None };
        let ty = self.dimensions(ty)?;
        self.suffix(&mut annotations)?;
        let (ty, wrapper) = self.unwrapped(ty);
        let span = name.map_or(self.since(start), |name| name.span);
        let default = self.eat(TokenKind::Equal).then_some((self.context.position, self.context.scope));
        if default.is_some() {
            let value = self.default_value(ty)?;
            self.checked(self.span(value), &[value], |this| this.convert(value, ty));
        }
        self.here = span;
        let ty = if ty == Ty::VOID { self.fail("a parameter cannot be `void`").unwrap_or(Ty::ERROR) } else { ty };
        Ok(Parameter { name, span, ty, wrapper, annotations, default, is_atomic: false })
    }

    fn default_value(&mut self, ty: Ty) -> Checked<crate::check::Term> {
        let start = self.token().span;
        let initializer = self.initializer()?;
        Ok(self.checked(self.since(start), &[], |this| this.initial_value(ty, initializer)))
    }

    /// A parameter's default argument, which is read again for each call.
    pub(crate) fn default_argument(
        &mut self,
        (position, scope): (usize, ScopeId),
        ty: Ty,
    ) -> Checked<crate::check::Term> {
        let context = Context { function: self.context.function, ..Context::at(position, scope) };
        self.elsewhere(context, |this| this.default_value(ty))
    }

    /// `;`, or the body. It is read now, or after the struct that it is in, or when a call needs a template's.
    pub(super) fn optional_body(&mut self, function: FunctionId, site: Site) -> Checked<()> {
        if !self.at(TokenKind::LeftBrace) {
            return self.expect(TokenKind::Semicolon);
        }
        self.begin_definition(function)?;
        let body = DeferredBody { function, position: self.context.position, needed_at: None };
        if !self.instantiations.is_empty() || self.scopes.chain(self.context.scope).any(|it| it == ScopeId::LIBRARY) {
            self.functions[function.index()].unread_body = Some(body);
        } else if matches!(site, Site::Record(_)) {
            self.deferred.push_back(body);
        } else {
            self.context.position = self.read_body(body)?;
            return Ok(());
        }
        self.skip_group();
        Ok(())
    }

    /// Has the body of a template's function read, now or soon.
    pub(crate) fn need_body(&mut self, function: FunctionId, is_urgent: bool) {
        let Some(body) = self.functions[function.index()].unread_body.filter(|_| self.trial.is_none()) else { return };
        self.functions[function.index()].unread_body = None;
        let body = DeferredBody { needed_at: Some(self.here), ..body };
        if is_urgent { _ = self.read_body(body) } else { self.deferred.push_back(body) }
    }

    pub(crate) fn read_deferred_bodies(&mut self) {
        while let Some(body) = self.deferred.pop_front() {
            _ = self.read_body(body);
        }
    }

    /// Reads a body, and says where it ends.
    fn read_body(&mut self, body: DeferredBody) -> Checked<usize> {
        let scope = self.scopes.open(self.functions[body.function.index()].head.scope, None);
        let context = Context { function: Some(body.function), ..Context::at(body.position, scope) };
        let depth = self.instantiations.len();
        self.instantiations.extend(body.needed_at);
        let end = self.elsewhere(context, |this| {
            let mark = this.stmts.len();
            this.enter_function(body.function);
            let parsed = this.statements();
            this.leave_function(body.function, mark);
            parsed.map(|()| this.context.position)
        });
        self.instantiations.truncate(depth);
        end
    }
}

fn is_compound(kind: TokenKind) -> bool {
    super::expression::assignment_operator(kind).is_some()
}
