//! Declarations: of variables, namespaces, aliases and constant buffers.

use scoria_source::TokenKind;

use super::{is_name, name_of};
use crate::annotations::{Annotations, Modifiers};
use crate::check::{Declared, Initializer};
use crate::dialect::Word;
use crate::front::{Checked, Front, Name};
use crate::report::Wanted;
use crate::scopes::Entity;
use crate::types::{Kind, RecordId, Ty};

/// The types with which a Direct3D library describes its pipeline.
const SUBOBJECTS: &str = "StateObjectConfig GlobalRootSignature LocalRootSignature SubobjectToExportsAssociation \
    RaytracingShaderConfig RaytracingPipelineConfig RaytracingPipelineConfig1 TriangleHitGroup \
    ProceduralPrimitiveHitGroup";

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    Namespace,
    /// In a `cbuffer` or a `tbuffer`, by its index among the resources.
    Buffer(usize),
    Record(RecordId),
    Function,
}

impl Front<'_> {
    pub(crate) fn declaration_or_recover(&mut self, site: Site) {
        if self.at(TokenKind::RightBrace) || self.eat(TokenKind::Semicolon) {
            return;
        }
        if self.declaration(site, Annotations::default()).is_err() {
            self.skip_statement();
        }
        if site == Site::Namespace && self.instantiations.is_empty() && self.context.function.is_none() {
            self.read_deferred_bodies();
        }
    }

    /// The declarations in `{…}`.
    pub(super) fn declarations(&mut self, site: Site) -> Checked<()> {
        self.expect(TokenKind::LeftBrace)?;
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::End) {
            self.declaration_or_recover(site);
        }
        self.expect(TokenKind::RightBrace)
    }

    /// A declaration, of which `annotations` have been read.
    pub(crate) fn declaration(&mut self, site: Site, mut annotations: Annotations) -> Checked<()> {
        self.prefix(&mut annotations)?;
        let next = self.ahead(1).kind;
        match self.word() {
            Some(Word::Namespace) if site == Site::Namespace => return self.namespace(),
            Some(Word::Cbuffer | Word::Tbuffer) if site == Site::Namespace => return self.buffer(annotations),
            Some(Word::Template) if next == TokenKind::Less => return self.template_declaration(site),
            Some(Word::Typedef) => return self.typedef(annotations),
            Some(Word::Using) => return self.using(),
            Some(Word::StaticAssert | Word::ShortStaticAssert) => return self.static_assertion(),
            Some(Word::Technique | Word::Technique10 | Word::Technique11) if site == Site::Namespace => {
                self.warn(self.token().span, "a technique is ignored: SPIR-V has no effects");
                self.skip_statement();
                return Ok(());
            }
            Some(Word::Operator) if matches!(site, Site::Record(_)) => return self.conversion_operator(annotations),
            None if site == Site::Namespace && self.at_subobject() => {
                self.warn(self.token().span, "a subobject is ignored: in Vulkan, the application sets up the pipeline");
                self.skip_statement();
                return Ok(());
            }
            _ => {}
        }
        let ty = self.specifier(&mut annotations)?;
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        } else if self.at_function_name() {
            return self.function(ty, annotations, site);
        }
        self.comma_list(TokenKind::Semicolon, |this| this.declarator(ty, annotations, site))
    }

    fn at_subobject(&mut self) -> bool {
        self.ahead(2).kind == TokenKind::Equal
            && self.at_name()
            && self.lookup(name_of(self.token())).is_none()
            && SUBOBJECTS.split(' ').any(|known| known == self.text(self.token().symbol))
    }

    fn declarator(&mut self, ty: Ty, mut annotations: Annotations, site: Site) -> Checked<()> {
        let name = self.name()?;
        let ty = self.dimensions(ty)?;
        let width = if matches!(site, Site::Record(_)) { self.bit_width()? } else { None };
        self.suffix(&mut annotations)?;
        self.skip_sampler_state(ty);
        let initializer = match self.eat(TokenKind::Equal).then(|| self.initializer()).transpose() {
            Ok(initializer) => initializer,
            Err(reported) => {
                self.declare(name, Entity::Unknown);
                return Err(reported);
            }
        };
        self.here = name.span;
        match site {
            Site::Record(record) if !annotations.has(Modifiers::STATIC) => {
                if initializer.is_some() {
                    self.error_at(name.span, "a field cannot have an initializer");
                }
                let (ty, _) = self.unwrapped(ty);
                self.add_field(record, name, ty, annotations, width);
            }
            _ => {
                let entity = self.variable(&Declared { name, ty, annotations }, initializer, site);
                self.declare(name, entity.unwrap_or(Entity::Unknown));
            }
        }
        Ok(())
    }

    /// `S::name = …;`, which gives a static member its value.
    pub(super) fn define_static_member(&mut self, ty: Ty, name: Name, mut annotations: Annotations) -> Checked<()> {
        let ty = self.dimensions(ty)?;
        let initializer = self.eat(TokenKind::Equal).then(|| self.initializer()).transpose()?;
        self.here = name.span;
        annotations.modifiers |= Modifiers::STATIC;
        _ = self.initialize_static_member(&Declared { name, ty, annotations }, initializer);
        self.expect(TokenKind::Semicolon)
    }

    fn bit_width(&mut self) -> Checked<Option<u32>> {
        let next = self.ahead(1);
        let is_width = self.at(TokenKind::Colon)
            && (matches!(next.kind, TokenKind::Number | TokenKind::LeftParen)
                || is_name(next) && self.is_constant_name(name_of(next)));
        if !is_width {
            return Ok(None);
        }
        self.advance();
        let width = self.conditional()?;
        Ok(self.constant_u32(width).ok())
    }

    fn is_constant_name(&mut self, name: Name) -> bool {
        let is_system_value = crate::entry::system_name(self.text(name.symbol)).is_some();
        let Some(Entity::Value(value)) = self.lookup(name) else { return false };
        self.options.version >= 2021 && !is_system_value && self.program.integer(value.id).is_some()
    }

    /// The state of a sampler, as an effect file gives it, is the application's to set.
    fn skip_sampler_state(&mut self, ty: Ty) {
        let is_sampler = matches!(self.types.kind(self.types.innermost(ty)), Kind::Sampler { .. });
        if is_sampler && self.at(TokenKind::Equal) && super::word_of(self.ahead(1)) == Some(Word::SamplerState) {
            self.advance();
            self.advance();
        }
        if is_sampler && self.at(TokenKind::LeftBrace) {
            self.warn(self.token().span, "a sampler's state is ignored: set it in the application");
            self.skip_group();
        }
    }

    pub(super) fn initializer(&mut self) -> Checked<Initializer> {
        if !self.at(TokenKind::LeftBrace) {
            return self.assignment().map(Initializer::Value);
        }
        let (start, mut items) = (self.context.position, Vec::new());
        if let Err(reported) = self.initializer_list(&mut items) {
            self.context.position = start;
            self.skip_group();
            return Err(reported);
        }
        Ok(Initializer::List(items))
    }

    /// Inner braces mean nothing in HLSL: a list is the run of all the values in it.
    fn initializer_list(&mut self, items: &mut Vec<crate::check::Term>) -> Checked<()> {
        self.expect(TokenKind::LeftBrace)?;
        self.comma_list(TokenKind::RightBrace, |this| match this.at(TokenKind::LeftBrace) {
            true => this.nested(|this| this.initializer_list(items)),
            false => this.assignment().map(|item| items.push(item)),
        })
    }

    fn typedef(&mut self, mut annotations: Annotations) -> Checked<()> {
        self.advance();
        self.prefix(&mut annotations)?;
        let ty = self.specifier(&mut annotations)?;
        self.comma_list(TokenKind::Semicolon, |this| {
            let name = this.name()?;
            let ty = this.dimensions(ty)?;
            if let Some(record) = this.types.record(ty) {
                this.types[record].name.get_or_insert(name.symbol);
            }
            this.declare(name, Entity::Type(ty, annotations.modifiers.row_major()));
            Ok(())
        })
    }

    fn using(&mut self) -> Checked<()> {
        self.advance();
        if self.eat_word(Word::Namespace) {
            let path = self.path()?;
            let namespace = self.scope_named(&path)?;
            self.scopes.import(self.context.scope, namespace);
        } else if self.ahead(1).kind == TokenKind::Equal {
            let (name, mut annotations) = (self.name()?, Annotations::default());
            self.advance();
            self.prefix(&mut annotations)?;
            let ty = self.specifier(&mut annotations)?;
            let ty = self.dimensions(ty)?;
            self.declare(name, Entity::Type(ty, annotations.modifiers.row_major()));
        } else {
            let path = self.path()?;
            let entity = path.entity.ok_or_else(|| self.unknown_name(path.name, Wanted::Type, path.within))?;
            self.declare(path.name, entity);
        }
        self.expect(TokenKind::Semicolon)
    }

    fn namespace(&mut self) -> Checked<()> {
        self.advance();
        let mut scope = self.context.scope;
        while !self.at(TokenKind::LeftBrace) {
            let name = self.name()?;
            if self.eat(TokenKind::Equal) {
                let path = self.path()?;
                let target = self.scope_named(&path)?;
                self.declare(name, Entity::Namespace(target));
                return self.expect(TokenKind::Semicolon);
            }
            scope = match self.lookup_in(scope, name) {
                Some(Entity::Namespace(known)) => known,
                _ => {
                    let inner = self.scopes.open(scope, None);
                    self.declare_in(scope, name, Entity::Namespace(inner));
                    inner
                }
            };
            if !self.eat(TokenKind::ColonColon) {
                break;
            }
        }
        self.within(scope, |this| this.declarations(Site::Namespace))
    }

    fn buffer(&mut self, mut annotations: Annotations) -> Checked<()> {
        let is_texture_buffer = self.word() == Some(Word::Tbuffer);
        let keyword = name_of(self.advance());
        let name = if self.at_name() { self.name()? } else { keyword };
        self.suffix(&mut annotations)?;
        self.here = name.span;
        let buffer = self.begin_buffer(name, annotations, is_texture_buffer);
        self.declarations(Site::Buffer(buffer))
    }

    fn static_assertion(&mut self) -> Checked<()> {
        let start = self.advance().span;
        self.expect(TokenKind::LeftParen)?;
        let arguments = self.arguments()?;
        self.here = self.since(start);
        let Some(&condition) = arguments.first() else { return self.fail("an assertion needs a condition") };
        if matches!(self.constant_integer(condition), Ok(0)) {
            let reason = arguments.get(1).and_then(|reason| self.string(*reason).ok());
            let reason = reason.map_or(String::new(), |reason| format!(": {}", self.text(reason)));
            self.error_at(self.here, format!("the assertion does not hold{reason}"));
        }
        self.expect(TokenKind::Semicolon)
    }
}
