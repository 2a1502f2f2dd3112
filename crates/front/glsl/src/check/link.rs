//! Several files as one stage. They are checked in turn into one program. Each has names of its own, and a global that
//! an earlier file declared too is that same global.

use rustc_hash::FxHashMap;
use scoria_lower::{Decorate, ExprId, ExprKind, Member, StructId, Type, VariableId};
use scoria_source::{Diagnostic, Span, Symbol, Version};
use scoria_spirv::{Decoration, StorageClass as Class};

use super::{Checker, Entity, Field, Marks, Name, Qualifiers, Storage};
use crate::language::{Language, LayoutId};

#[derive(Default)]
pub(super) struct Link {
    /// How many files came before this one.
    pub(super) file: u32,
    /// What their global names meant.
    earlier: FxHashMap<Symbol, (Entity, Span)>,
    /// Each block's variable, and the file that declared it last.
    pub(super) blocks: FxHashMap<(Symbol, Class), (VariableId, u32)>,
}

impl Checker<'_> {
    pub(crate) fn begin_next_file(&mut self, version: Option<Version>, span: Span) {
        let names = &self.session.names;
        self.link.earlier.extend(self.scopes.take_globals(|symbol| !names.text(symbol).starts_with("gl_")));
        self.link.file += 1;
        let was_es = self.language.is_es;
        self.language = Language::new(version, self.options.stage, self.options.client);
        self.named_extensions.clear();
        self.resources.reset_layouts();
        self.check_version(version, span);
        self.forbid(span, [(was_es != self.language.is_es, "ES and desktop GLSL cannot be linked")]);
    }

    #[inline]
    fn earlier(&self, name: Name) -> Option<(Entity, Span)> {
        if self.link.file == 0 || !self.scopes.is_global() {
            return None;
        }
        self.link.earlier.get(&name.symbol).copied().filter(|_| self.scopes.find_here(name.symbol).is_none())
    }

    fn differs(&mut self, name: Name, first: Span, what: &str) {
        let error = Diagnostic::error(name.span, format!("{} has another {what} in another file", self.quoted(name)));
        self.report(error.label(first, "declared there"));
    }

    /// An earlier file's struct with this name and these members.
    pub(super) fn earlier_struct(&self, name: Name, members: &[Member]) -> Option<Type> {
        let (Entity::Type(ty), _) = self.earlier(name)? else { return None };
        let id = self.program.types.as_struct(ty)?;
        self.has_members(id, members.iter().map(|member| (member.name, member.ty))).then_some(ty)
    }

    fn has_members(&self, id: StructId, members: impl Iterator<Item = (Symbol, Type)>) -> bool {
        self.program.types[id].members.iter().map(|member| (member.name, member.ty)).eq(members)
    }

    /// Takes a declaration as that of an earlier file's global, if there is one with its name.
    #[inline]
    pub(super) fn link_variable(
        &mut self,
        qualifiers: &Qualifiers,
        ty: Type,
        name: Name,
        value: Option<ExprId>,
    ) -> bool {
        let Some((entity, first)) = self.earlier(name) else { return false };
        // A plain constant belongs to its file.
        if qualifiers.marks.has(Marks::CONST) && !qualifiers.has(LayoutId::ConstantId) {
            return false;
        }
        let problem = match entity {
            Entity::Variable(id) => self.merge_variable(id, qualifiers, ty, value),
            Entity::Member(block, index) if qualifiers.storage == Storage::Uniform => {
                (self.program.types.part(self.program[block].ty, index) != ty).then_some("type")
            }
            Entity::Constant(known) => match self.program[known].kind {
                ExprKind::Variable(id) => {
                    let spec_id = self.program[id].decorations.iter().find_map(|it| it.word_of(Decoration::SpecId));
                    let has_id = spec_id == qualifiers.value(LayoutId::ConstantId);
                    let is_same = has_id && self.ty(known) == ty && value.is_some_and(|it| self.is_same(known, it));
                    (!is_same).then_some("id, type or default")
                }
                ExprKind::Part(..) if qualifiers.storage == Storage::Uniform => {
                    (self.ty(known) != ty).then_some("type")
                }
                _ => return false,
            },
            _ => return false,
        };
        if let Some(what) = problem.filter(|_| !ty.is_error()) {
            self.differs(name, first, what);
        }
        self.declare(name, entity);
        true
    }

    fn is_same(&self, a: ExprId, b: ExprId) -> bool {
        self.program.scalars(a).is_some() && self.program.scalars(a) == self.program.scalars(b)
    }

    /// Adds what a second declaration says to a variable. Gives what differs, if anything does.
    fn merge_variable(
        &mut self,
        id: VariableId,
        qualifiers: &Qualifiers,
        ty: Type,
        value: Option<ExprId>,
    ) -> Option<&'static str> {
        let (known, ty) = (self.program[id].ty, self.apply_format(qualifiers, ty));
        let types = &self.program.types;
        match types.as_array(known).zip(types.as_array(ty)) {
            _ if known == ty => {}
            Some(((a, _), (b, _))) if a == b && self.is_unsized(ty) => {}
            Some(((a, _), (b, length))) if a == b && self.is_unsized(known) => self.resize(id, length, qualifiers.span),
            _ => return Some("type"),
        }
        let class = match self.class_of(qualifiers, false) {
            Class::UniformConstant if self.program[id].storage == Class::AtomicCounter => Class::AtomicCounter,
            Class::UniformConstant if self.facts[id.index()].is_const => Class::Private,
            class => class,
        };
        if class != self.program[id].storage {
            return Some("storage qualifier");
        }
        match (self.program[id].initializer, value) {
            (_, None) => {}
            (None, Some(value)) if self.program.scalars(value).is_some() => self.program[id].initializer = Some(value),
            (Some(first), Some(value)) if self.is_same(first, value) => {}
            _ => return Some("initializer"),
        }
        self.merge_layout(id, qualifiers)
    }

    fn merge_layout(&mut self, id: VariableId, qualifiers: &Qualifiers) -> Option<&'static str> {
        let variable = &mut self.program[id];
        let is_located = variable.decorations.iter().any(|it| it.0 == Decoration::Location);
        let location = qualifiers.value(LayoutId::Location).filter(|_| is_located || variable.name.is_some());
        let location = location.filter(|_| self.facts[id.index()].location.is_none());
        let location = location.map(|location| Decorate::word(Decoration::Location, location));
        for said in qualifiers.plain_decorations().into_iter().chain(location) {
            match variable.decorations.iter().find(|known| known.0 == said.0) {
                Some(known) if *known != said => return Some("layout"),
                Some(_) => {}
                None => variable.decorations.push(said),
            }
        }
        None
    }

    /// An earlier file's block with this name, which must be declared in the same way.
    pub(super) fn link_block(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        fields: &[Field],
        instance: Option<(Name, Type)>,
    ) -> Option<VariableId> {
        let key = (name.symbol, self.class_of(qualifiers, true));
        let (id, file) = self.link.blocks.get_mut(&key).filter(|(_, file)| *file != self.link.file)?;
        *file = self.link.file;
        let id = *id;
        let known = self.program[id].ty;
        let block = self.program.types.innermost(known);
        let ty = instance.map_or(block, |(_, shape)| self.program.types.with_innermost(shape, block));
        let members = fields.iter().map(|field| (field.name.symbol, field.ty));
        let has_members = self.program.types.as_struct(block).is_some_and(|it| self.has_members(it, members));
        let problem = match has_members {
            false => Some("list of members"),
            true if ty != known && !self.is_unsized(ty) => Some("size"),
            true => self.merge_layout(id, qualifiers),
        };
        if let Some(what) = problem {
            self.differs(name, self.program[id].span, what);
        }
        has_members.then_some(id)
    }
}
