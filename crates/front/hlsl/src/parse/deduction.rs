//! Finding a template's arguments, by matching its tokens against types.
//!
//! The match only proposes arguments, from where the parameters' names stand. The tokens are then read with those,
//! and what they give must fit.

use scoria_lower::Extent;
use scoria_source::{Token, TokenKind};

use super::template::Pattern;
use crate::annotations::Modifiers;
use crate::dialect::Word;
use crate::front::{Checked, Context, Front, Reported};
use crate::scopes::ScopeId;
use crate::types::{Argument, Base, Ty};

/// What is known so far about each parameter of a pattern.
struct Deduction<'p> {
    pattern: &'p Pattern,
    found: Vec<Option<Argument>>,
    /// How many of them the call gives outright.
    explicit: usize,
}

fn is_literal(argument: Argument) -> bool {
    [Base::LiteralInt, Base::LiteralFloat].iter().any(|base| argument == Argument::Type(base.ty()))
}

impl Deduction<'_> {
    fn index_of(&self, token: Token) -> Option<usize> {
        let is_named = |name: crate::front::Name| token.kind == TokenKind::Identifier && name.symbol == token.symbol;
        self.pattern.parameters.iter().position(|parameter| parameter.name.is_some_and(is_named))
    }

    /// A literal gives way to any other type. Two others must agree.
    fn propose(&mut self, index: usize, argument: Argument) -> Checked<()> {
        match self.found[index] {
            _ if index < self.explicit => {}
            Some(known)
                if known == argument || is_literal(argument) && known != Argument::Type(Base::LiteralInt.ty()) => {}
            Some(known) if !is_literal(known) => return Err(Reported),
            _ => self.found[index] = Some(argument),
        }
        Ok(())
    }
}

impl Front<'_> {
    /// What a call with arguments of `types` says about each parameter of a function's template.
    pub(super) fn deduce_from_call(
        &mut self,
        pattern: &Pattern,
        explicit: &[Argument],
        types: &[Ty],
    ) -> Option<Vec<Option<Argument>>> {
        let mut found: Vec<_> = explicit.iter().copied().map(Some).collect();
        found.resize(pattern.parameters.len().max(explicit.len()), None);
        let mut deduction = Deduction { pattern, found, explicit: explicit.len() };
        let parameters = |this: &mut Self| {
            for ty in types {
                if this.advance().kind != TokenKind::RightParen && !this.at(TokenKind::RightParen) {
                    this.match_parameter(&mut deduction, *ty)?;
                }
            }
            Ok(())
        };
        self.elsewhere(Context::at(pattern.after_name, pattern.scope), parameters).ok()?;
        let settled = |argument| match argument {
            Argument::Type(ty) if is_literal(argument) => {
                Argument::Type(self.types.base(ty).map_or(ty, |it| it.standard().ty()))
            }
            _ => argument,
        };
        Some(deduction.found.into_iter().map(|found| found.map(settled)).collect())
    }

    /// Matches one parameter of a function, and moves to its end.
    fn match_parameter(&mut self, deduction: &mut Deduction<'_>, mut ty: Ty) -> Checked<()> {
        const ENDS: [TokenKind; 5] =
            [TokenKind::Comma, TokenKind::RightParen, TokenKind::LeftBracket, TokenKind::Equal, TokenKind::Colon];
        while self.at(TokenKind::LeftBracket) {
            self.skip_group();
        }
        let start = self.context.position;
        self.skip_until(&ENDS);
        while self.at(TokenKind::LeftBracket) {
            let (element, length) = self.types.array(ty).ok_or(Reported)?;
            if let (Some(index), Extent::Fixed(count)) = (deduction.index_of(self.ahead(1)), length)
                && self.ahead(2).kind == TokenKind::RightBracket
            {
                deduction.propose(index, Argument::Number(count.into()))?;
            }
            ty = element;
            self.skip_group();
        }
        self.skip_until(&ENDS[..2]);
        self.elsewhere(Context::at(start, self.context.scope), |this| {
            this.match_argument(deduction, Argument::Type(ty))
        })
    }

    /// Matches the type or the number that comes next.
    fn match_argument(&mut self, deduction: &mut Deduction<'_>, argument: Argument) -> Checked<()> {
        while self.word().is_some_and(|word| word == Word::Typename || Modifiers::of(word).is_some()) {
            self.advance();
        }
        if let Some(index) = deduction.index_of(self.token()) {
            let stands_alone = matches!(
                self.ahead(1).kind,
                TokenKind::Identifier
                    | TokenKind::Comma
                    | TokenKind::Greater
                    | TokenKind::RightParen
                    | TokenKind::LeftBracket
            );
            return if stands_alone { deduction.propose(index, argument) } else { Ok(()) };
        }
        while self.eat(TokenKind::ColonColon) || self.at_name() && self.ahead(1).kind == TokenKind::ColonColon {
            self.eat(TokenKind::Identifier);
        }
        let Argument::Type(ty) = argument else { return Ok(()) };
        self.eat(TokenKind::Identifier);
        if !self.at(TokenKind::Less) || self.is_followed_by_scope() {
            return Ok(());
        }
        self.nested(|this| this.match_arguments(deduction, &this.arguments_of(ty)))
    }

    /// Whether `::` follows the `<…>` that comes next, so that nothing can be learned from it.
    fn is_followed_by_scope(&mut self) -> bool {
        let start = self.context.position;
        self.skip_angles();
        let is_followed = self.at(TokenKind::ColonColon);
        self.context.position = start;
        is_followed
    }

    /// Matches the `<…>` that comes next.
    fn match_arguments(&mut self, deduction: &mut Deduction<'_>, arguments: &[Argument]) -> Checked<()> {
        for argument in arguments {
            if self.advance().kind == TokenKind::Greater {
                break;
            }
            let start = self.context.position;
            self.match_argument(deduction, *argument)?;
            self.context.position = start;
            self.skip_until(&[TokenKind::Comma, TokenKind::Greater]);
        }
        Ok(())
    }

    /// The scope and the position of the body of the specialization for `arguments` that leaves the least open.
    pub(super) fn best_specialization(&mut self, template: usize, arguments: &[Argument]) -> Option<(ScopeId, usize)> {
        let mut patterns = self.templates[template].specializations.clone();
        patterns.sort_by_key(|pattern| pattern.parameters.len());
        patterns.iter().find_map(|pattern| self.attempt(|this| this.fit_specialization(template, pattern, arguments)))
    }

    fn fit_specialization(
        &mut self,
        template: usize,
        pattern: &Pattern,
        arguments: &[Argument],
    ) -> Checked<(ScopeId, usize)> {
        let mut deduction = Deduction { pattern, found: vec![None; pattern.parameters.len()], explicit: 0 };
        let context = Context::at(pattern.after_name, pattern.scope);
        self.elsewhere(context, |this| this.match_arguments(&mut deduction, arguments))?;
        let (scope, _) = self.bind_parameters(pattern, &deduction.found)?;
        let (spelled, body) = self.elsewhere(Context { scope, ..context }, |this| {
            Ok((this.template_arguments()?.0, this.context.position))
        })?;
        let (primary, spelled) = (self.templates[template].primary.clone(), spelled.into_iter().map(Some));
        let (_, completed) = self.bind_parameters(&primary, &spelled.collect::<Vec<_>>())?;
        if completed[..] == *arguments { Ok((scope, body)) } else { Err(Reported) }
    }
}
