//! Templates. Each is kept as the position of its tokens, which are read again for each set of arguments in a scope
//! that gives the parameters their meanings.

use rustc_hash::FxHashMap;
use scoria_lower::FunctionId;
use scoria_source::TokenKind;

use super::specifier::Arguments;
use super::{Site, is_name, name_of, word_of};
use crate::annotations::Annotations;
use crate::check::{Callable, Head};
use crate::dialect::Word;
use crate::front::{Checked, Context, Front, Name, Reported};
use crate::scopes::{Entity, ScopeId};
use crate::types::{Argument, Ty};

/// How many instances one template may have.
const MOST_INSTANCES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct TemplateParameter {
    pub(super) name: Option<Name>,
    /// Where its type is, if it stands for a number.
    number_type: Option<usize>,
    default: Option<usize>,
}

/// The tokens of a template, or of one of its specializations.
#[derive(Clone)]
pub(super) struct Pattern {
    pub(super) parameters: Vec<TemplateParameter>,
    pub(super) scope: ScopeId,
    /// Where the declaration starts, and where what follows its name does.
    start: usize,
    pub(super) after_name: usize,
}

pub(crate) struct Template {
    name: Name,
    is_record: bool,
    pub(super) primary: Pattern,
    pub(super) specializations: Vec<Pattern>,
    instances: FxHashMap<Arguments, Instance>,
}

#[derive(Clone, Copy)]
enum Instance {
    Entity(Entity),
    Function(FunctionId),
    /// Its declaration does not hold for those arguments.
    Failed,
}

impl Front<'_> {
    pub(super) fn template_declaration(&mut self, site: Site) -> Checked<()> {
        let keyword = self.advance().span;
        if site == Site::Function {
            return Err(self.error_at(keyword, "a template cannot be declared inside a function"));
        }
        self.expect(TokenKind::Less)?;
        let mut parameters = Vec::new();
        self.comma_list(TokenKind::Greater, |this| this.template_parameter().map(|one| parameters.push(one)))?;
        let start = self.context.position;
        let is_record = matches!(self.word(), Some(Word::Struct | Word::Class));
        let name = self.find_declared_name(is_record)?;
        let pattern = Pattern { parameters, scope: self.context.scope, start, after_name: self.context.position };
        let is_specialization = self.at(TokenKind::Less);
        if is_specialization {
            self.skip_angles();
        }
        self.here = name.span;
        let is_function = self.at(TokenKind::LeftParen);
        if is_function && pattern.parameters.is_empty() {
            return self.specialize_function(name, &pattern, site);
        }
        let is_defined = self.skip_declaration(is_function);
        let earlier = self.scopes.member(self.context.scope, name.symbol);
        match earlier {
            _ if is_function && is_specialization => _ = self.fail::<()>("a function cannot be specialized in part"),
            _ if is_specialization && !is_record => {
                _ = self.fail::<()>("specializing a constant's template is not supported")
            }
            Some(Entity::Template(template)) if is_specialization => {
                self.templates[template].specializations.push(pattern)
            }
            _ if is_specialization => _ = self.fail::<()>(format!("`{}` is not a template", self.text(name.symbol))),
            Some(Entity::Template(template)) if is_record => self.redeclare_template(template, pattern, is_defined),
            _ => {
                let instances = FxHashMap::default();
                self.templates.push(Template {
                    name,
                    is_record,
                    primary: pattern,
                    specializations: Vec::new(),
                    instances,
                });
                let template = self.templates.len() - 1;
                match is_function {
                    true => self.add_function_template(name, template, is_defined),
                    false => self.declare(name, Entity::Template(template)),
                }
            }
        }
        Ok(())
    }

    /// A definition takes the place of the declaration before it that has the same tokens.
    fn add_function_template(&mut self, name: Name, template: usize, is_defined: bool) {
        let set = self.overloads_named(name);
        let is_prototype = |callable: &Callable| match *callable {
            Callable::Template(earlier) => is_defined && self.declares_same(earlier, template),
            Callable::Function(_) => false,
        };
        let Some(Callable::Template(prototype)) = self.overloads[set].iter().copied().find(is_prototype) else {
            return self.overloads[set].push(Callable::Template(template));
        };
        let definition = self.templates[template].primary.clone();
        self.redeclare_template(prototype, definition, true);
        let mut instances: Vec<(Arguments, FunctionId)> = Vec::new();
        for (arguments, instance) in &self.templates[prototype].instances {
            instances.extend(if let Instance::Function(id) = instance { Some((arguments.clone(), *id)) } else { None });
        }
        instances.sort_by_key(|(_, function)| *function);
        for (arguments, function) in instances {
            _ = self.read_function(prototype, &arguments, Some(function));
            self.need_body(function, false);
        }
    }

    /// Whether the template `earlier` ends where `later` has the same tokens and then its body.
    fn declares_same(&self, earlier: usize, later: usize) -> bool {
        let tokens = |template: usize| self.tokens.all[self.templates[template].primary.after_name..].iter();
        let is_same = |a: &scoria_source::Token, b: &scoria_source::Token| {
            a.kind == b.kind && (!a.kind.has_symbol() || a.symbol == b.symbol) && a.kind != TokenKind::LeftBrace
        };
        let difference =
            tokens(earlier).zip(tokens(later)).find(|(a, b)| !is_same(a, b) || a.kind == TokenKind::Semicolon);
        difference.is_some_and(|(a, b)| (a.kind, b.kind) == (TokenKind::Semicolon, TokenKind::LeftBrace))
    }

    fn redeclare_template(&mut self, template: usize, mut pattern: Pattern, is_defined: bool) {
        for (own, earlier) in pattern.parameters.iter_mut().zip(&self.templates[template].primary.parameters) {
            own.default = own.default.or(earlier.default);
        }
        if is_defined {
            self.templates[template].primary = pattern;
        }
    }

    fn template_parameter(&mut self) -> Checked<TemplateParameter> {
        if self.at(TokenKind::Ellipsis)
            || self.ahead(1).kind == TokenKind::Ellipsis
            || self.word() == Some(Word::Template)
        {
            return Err(self.error_at(self.token().span, "HLSL has no variadic or template template parameters"));
        }
        let is_type = matches!(self.word(), Some(Word::Typename | Word::Class))
            && !matches!(self.ahead(2).kind, TokenKind::Less | TokenKind::ColonColon);
        let start = self.context.position;
        self.skip_until(&[TokenKind::Comma, TokenKind::Greater, TokenKind::Equal]);
        let last = self.tokens.all[self.context.position.max(1) - 1];
        let name = (self.context.position > start + 1 && is_name(last)).then(|| name_of(last));
        let default = self.eat(TokenKind::Equal).then_some(self.context.position);
        self.skip_until(&[TokenKind::Comma, TokenKind::Greater]);
        Ok(TemplateParameter { name, number_type: (!is_type).then_some(start), default })
    }

    /// Skips to one of `ends` that is in no brackets, angled ones included.
    pub(super) fn skip_until(&mut self, ends: &[TokenKind]) {
        while !ends.contains(&self.token().kind) && !self.at(TokenKind::End) && !self.at(TokenKind::Semicolon) {
            if self.at(TokenKind::Less) { self.skip_angles() } else { self.skip_group() }
        }
    }

    /// Moves past the name that a declaration declares, whose types cannot be read yet.
    fn find_declared_name(&mut self, is_record: bool) -> Checked<Name> {
        if is_record || self.word() == Some(Word::Using) {
            self.advance();
            return self.name();
        }
        loop {
            let (token, start) = (self.token(), self.context.position);
            match token.kind {
                TokenKind::End | TokenKind::Semicolon | TokenKind::LeftBrace | TokenKind::RightBrace => {
                    return Err(self.expected("the name of a template"));
                }
                _ if word_of(token) == Some(Word::Operator) => return self.function_name(),
                _ => self.skip_group(),
            }
            if self.at(TokenKind::Less) {
                self.skip_angles();
            }
            let ends_name = self.at(TokenKind::LeftParen) || self.at(TokenKind::Equal);
            if ends_name && is_name(token) && word_of(token) != Some(Word::Decltype) {
                if self.tokens.all[start - 1].kind == TokenKind::ColonColon {
                    return Err(self.error_at(token.span, "a template's members must be defined inside it"));
                }
                self.context.position = start + 1;
                return Ok(name_of(token));
            }
        }
    }

    /// Skips the rest of a template, and says whether it has a body.
    fn skip_declaration(&mut self, is_function: bool) -> bool {
        if is_function {
            self.skip_group();
        }
        self.skip_statement();
        self.tokens.all[self.context.position.max(1) - 1].kind == TokenKind::RightBrace
    }

    /// Makes a scope in which the pattern's parameters stand for `given`, or else for their defaults.
    pub(super) fn bind_parameters(
        &mut self,
        pattern: &Pattern,
        given: &[Option<Argument>],
    ) -> Checked<(ScopeId, Arguments)> {
        if given.len() > pattern.parameters.len() {
            return self.fail(format!("this template takes at most {} arguments", pattern.parameters.len()));
        }
        let scope = self.scopes.open(pattern.scope, self.scopes.record(pattern.scope));
        let mut arguments = Arguments::new();
        for (index, parameter) in pattern.parameters.iter().enumerate() {
            let at = |position| Context { in_angles: true, ..Context::at(position, scope) };
            let argument = match (given.get(index).copied().flatten(), parameter.default) {
                (Some(argument), _) => argument,
                (_, Some(default)) => {
                    self.elsewhere(at(default), |this| this.template_argument(&mut Annotations::default()))?
                }
                _ => return self.fail(format!("this template needs an argument for its parameter {}", index + 1)),
            };
            let (entity, argument) = match (argument, parameter.number_type) {
                (Argument::Type(Ty::ERROR), _) => return Err(Reported),
                (Argument::Type(ty), None) => (Entity::Type(ty, None), argument),
                (Argument::Number(number), Some(position)) => {
                    let ty = self.elsewhere(at(position), Self::whole_specifier)?;
                    let number = self.literal_integer(number);
                    let value = self.convert(number, ty)?;
                    (Entity::Value(value), Argument::Number(self.constant_integer(value)?))
                }
                (Argument::Type(_), _) => return self.fail(format!("argument {} must be a number", index + 1)),
                (Argument::Number(_), _) => return self.fail(format!("argument {} must be a type", index + 1)),
            };
            parameter.name.into_iter().for_each(|name| self.scopes.bind(scope, name, entity));
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    fn whole_specifier(&mut self) -> Checked<Ty> {
        let mut annotations = Annotations::default();
        self.prefix(&mut annotations)?;
        self.specifier(&mut annotations)
    }

    /// Runs `read` on a template's tokens.
    fn read_instance<T>(
        &mut self,
        position: usize,
        scope: ScopeId,
        read: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.instantiations.push(self.here);
        let result = self.elsewhere(Context::at(position, scope), read);
        self.instantiations.pop();
        result
    }

    fn add_instance(&mut self, template: usize, arguments: Arguments, instance: Instance) {
        self.templates[template].instances.insert(arguments, instance);
        if self.templates[template].instances.len() > MOST_INSTANCES {
            let name = self.text(self.templates[template].name.symbol);
            self.stop(self.here, format!("`{name}` has more instances than the limit of {MOST_INSTANCES}"));
        }
    }

    /// The struct, alias or constant that a template gives for these arguments.
    pub(super) fn instantiate(&mut self, template: usize, given: &[Argument]) -> Checked<Entity> {
        if let Some(Instance::Entity(known)) = self.templates[template].instances.get(given) {
            return Ok(*known);
        }
        let primary = self.templates[template].primary.clone();
        let (scope, arguments) =
            self.bind_parameters(&primary, &given.iter().copied().map(Some).collect::<Vec<_>>())?;
        if let Some(Instance::Entity(known)) = self.templates[template].instances.get(&arguments) {
            return Ok(*known);
        }
        let name = self.templates[template].name;
        if self.templates[template].is_record {
            let (scope, position) =
                self.best_specialization(template, &arguments).unwrap_or((scope, primary.after_name));
            // A fault inside a struct is an error even where a function is only being tried.
            let trial = self.trial.take();
            let record = self.read_instance(position, scope, |this| this.record_instance(template, arguments));
            self.trial = trial;
            return record;
        }
        self.read_instance(primary.start, scope, |this| this.declaration(Site::Namespace, Annotations::default()))?;
        let entity = self.scopes.member(scope, name.symbol).ok_or(Reported)?;
        if matches!(entity, Entity::Unknown | Entity::Type(Ty::ERROR, _)) || self.trial == Some(true) {
            return Err(Reported);
        }
        self.add_instance(template, arguments, Instance::Entity(entity));
        Ok(entity)
    }

    fn record_instance(&mut self, template: usize, arguments: Arguments) -> Checked<Entity> {
        let name = self.templates[template].name;
        let record = self.new_record(Some(name.symbol));
        let entity = Entity::Type(self.types[record].ty, None);
        self.types[record].instance_of = Some((template, arguments.clone()));
        self.scopes.bind(self.types[record].scope, name, entity);
        if !self.at(TokenKind::Semicolon) {
            self.add_instance(template, arguments, Instance::Entity(entity));
            self.record_body(record)?;
        }
        Ok(entity)
    }

    /// How much a function's template leaves open. A parameter that is only a `T` says the least.
    pub(crate) fn openness(&self, template: usize) -> usize {
        let pattern = &self.templates[template].primary;
        let tokens = self.tokens.all[pattern.after_name..].iter();
        let head: Vec<_> = tokens
            .take_while(|it| !matches!(it.kind, TokenKind::LeftBrace | TokenKind::Semicolon | TokenKind::End))
            .collect();
        let is_parameter =
            |symbol| pattern.parameters.iter().any(|it| it.name.is_some_and(|name| name.symbol == symbol));
        let is_bare =
            |pair: &&[&scoria_source::Token]| is_name(*pair[0]) && is_parameter(pair[0].symbol) && is_name(*pair[1]);
        1 + pattern.parameters.len() + 64 * head.windows(2).filter(is_bare).count()
    }

    /// The instance of a function's template for a call with arguments of `types`, if there is one.
    pub(crate) fn function_instance(
        &mut self,
        template: usize,
        explicit: &[Argument],
        types: &[Ty],
    ) -> Option<FunctionId> {
        let primary = self.templates[template].primary.clone();
        let deduced = self.deduce_from_call(&primary, explicit, types)?;
        let arguments = match deduced.iter().copied().collect::<Option<Arguments>>() {
            Some(arguments) if self.templates[template].instances.contains_key(&arguments) => arguments,
            _ => self.attempt(|this| this.bind_parameters(&primary, &deduced))?.1,
        };
        if !self.templates[template].instances.contains_key(&arguments) {
            let function = self.attempt(|this| this.read_function(template, &arguments, None));
            self.add_instance(template, arguments.clone(), function.map_or(Instance::Failed, Instance::Function));
        }
        if let Instance::Function(function) = self.templates[template].instances[&arguments] {
            Some(function)
        } else {
            None
        }
    }

    fn read_function(
        &mut self,
        template: usize,
        arguments: &[Argument],
        known: Option<FunctionId>,
    ) -> Checked<FunctionId> {
        let primary = self.templates[template].primary.clone();
        let (scope, _) = self.bind_parameters(&primary, &arguments.iter().copied().map(Some).collect::<Vec<_>>())?;
        self.read_instance(primary.start, scope, |this| {
            let (head, _) = this.template_head()?;
            let function = match known {
                Some(function) => this.redeclare(function, head),
                None => this.new_function(head),
            };
            this.optional_body(function, Site::Namespace).map(|()| function)
        })
    }

    /// A function's declaration up to its body, and the arguments after its name.
    fn template_head(&mut self) -> Checked<(Head, Arguments)> {
        let mut annotations = Annotations::default();
        self.prefix(&mut annotations)?;
        let result = self.specifier(&mut annotations)?;
        let name = self.function_name()?;
        let (explicit, _) = self.template_arguments()?;
        Ok((self.head(name, result, annotations)?, explicit))
    }

    /// `template<> … name<…>(…) {…}`, which gives one instance a body of its own.
    fn specialize_function(&mut self, name: Name, pattern: &Pattern, site: Site) -> Checked<()> {
        self.context.position = pattern.start;
        let (head, explicit) = self.template_head()?;
        let types: Vec<Ty> = head.parameters.iter().map(|parameter| parameter.ty).collect();
        let set = self.overloads_named(name);
        for callable in self.overloads[set].clone() {
            if let Callable::Template(template) = callable
                && let Some(function) = self.function_instance(template, &explicit, &types)
                && self.functions[function.index()].head.has_parameters(&head.parameters)
            {
                let instance = &mut self.functions[function.index()];
                instance.is_defined &= instance.unread_body.take().is_none();
                self.redeclare(function, head);
                return self.optional_body(function, site);
            }
        }
        self.fail(format!("no template `{}` has an instance with these parameters", self.text(name.symbol)))
    }
}
