//! Scopes and what names mean in them. No scope is ever dropped, since a template may be read in it later.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_lower::VariableId;
use scoria_source::{Diagnostic, Span, Symbol};

use crate::check::Term;
use crate::front::{Front, Name};
use crate::intrinsics::Intrinsic;
use crate::types::{Generic, RecordId, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);

impl ScopeId {
    /// Holds each predeclared name from its first use on.
    pub(crate) const PREDECLARED: Self = Self(0);
    pub(crate) const GLOBAL: Self = Self(1);
    /// The namespace `vk`.
    pub(crate) const VULKAN: Self = Self(2);
    /// Holds the predeclared things that are written in HLSL, out of sight of the shader's own names.
    pub(crate) const LIBRARY: Self = Self(3);
}

#[derive(Clone, Copy)]
pub(crate) enum Entity {
    Variable {
        id: VariableId,
        ty: Ty,
        is_writable: bool,
    },
    /// A constant, or another expression that may be evaluated any number of times.
    Value(Term),
    /// With whether it is stored by rows, if a `typedef` says.
    Type(Ty, Option<bool>),
    Namespace(ScopeId),
    /// An index into [`Front::overloads`].
    Functions(usize),
    Field(RecordId, usize),
    /// A template of a struct, an alias or a constant: an index into [`Front::templates`].
    Template(usize),
    Generic(Generic),
    Intrinsic(&'static Intrinsic),
    /// A name that has been reported as missing.
    Unknown,
}

struct Scope {
    parent: Option<ScopeId>,
    /// The scopes whose names count as its own: those of its bases, and the namespaces that it uses.
    imports: Vec<ScopeId>,
    /// A bit for each name that it may hold, which lets most searches pass it by.
    filter: u64,
    /// The struct whose members it holds, or that it is a template's scope within.
    record: Option<RecordId>,
}

pub(crate) struct Scopes {
    scopes: Vec<Scope>,
    indices: FxHashMap<(ScopeId, Symbol), u32>,
    bindings: Vec<(ScopeId, Name, Entity)>,
    /// The names that the tables of predeclared things have been searched for in vain.
    absent: FxHashSet<(ScopeId, Symbol)>,
}

fn filter_bit(symbol: Symbol) -> u64 {
    1 << (symbol.index() % 64)
}

impl Scopes {
    pub(crate) fn new() -> Self {
        let scope = |parent| Scope { parent, imports: Vec::new(), filter: 0, record: None };
        let parents = [None, Some(ScopeId::PREDECLARED), Some(ScopeId::GLOBAL), Some(ScopeId::PREDECLARED)];
        let scopes = parents.map(scope).into();
        let indices = FxHashMap::with_capacity_and_hasher(100, Default::default());
        Self { scopes, indices, bindings: Vec::with_capacity(64), absent: FxHashSet::default() }
    }

    fn get(&self, scope: ScopeId) -> &Scope {
        &self.scopes[scope.0 as usize]
    }

    pub(crate) fn open(&mut self, parent: ScopeId, record: Option<RecordId>) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), imports: Vec::new(), filter: 0, record });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(crate) fn record(&self, scope: ScopeId) -> Option<RecordId> {
        self.get(scope).record
    }

    pub(crate) fn import(&mut self, scope: ScopeId, from: ScopeId) {
        let added: Vec<ScopeId> = [from].into_iter().chain(self.get(from).imports.iter().copied()).collect();
        let imports = &mut self.scopes[scope.0 as usize].imports;
        for import in added {
            if !imports.contains(&import) {
                imports.push(import);
            }
        }
    }

    /// Lets `scope` see the names of `from`, rather than those that it has imported before.
    pub(crate) fn import_first(&mut self, scope: ScopeId, from: ScopeId) {
        self.scopes[scope.0 as usize].imports.insert(0, from);
    }

    pub(crate) fn bind(&mut self, scope: ScopeId, name: Name, entity: Entity) {
        self.scopes[scope.0 as usize].filter |= filter_bit(name.symbol);
        self.indices.insert((scope, name.symbol), self.bindings.len() as u32);
        self.bindings.push((scope, name, entity));
    }

    pub(crate) fn note_absent(&mut self, scope: ScopeId, symbol: Symbol) {
        self.absent.insert((scope, symbol));
    }

    pub(crate) fn is_known_absent(&self, scope: ScopeId, symbol: Symbol) -> bool {
        self.absent.contains(&(scope, symbol))
    }

    /// What `scope` itself declares by this name, and where.
    #[inline]
    pub(crate) fn own(&self, scope: ScopeId, symbol: Symbol) -> Option<(Entity, Span)> {
        if self.get(scope).filter & filter_bit(symbol) == 0 {
            return None;
        }
        let (_, name, entity) = self.bindings[*self.indices.get(&(scope, symbol))? as usize];
        Some((entity, name.span))
    }

    /// What `scope::symbol` means.
    #[inline]
    pub(crate) fn member(&self, scope: ScopeId, symbol: Symbol) -> Option<Entity> {
        let imported = || self.get(scope).imports.iter().find_map(|import| self.own(*import, symbol));
        self.own(scope, symbol).or_else(imported).map(|(entity, _)| entity)
    }

    /// `scope` and those around it, innermost first.
    pub(crate) fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.get(*scope).parent)
    }

    pub(crate) fn imports(&self, scope: ScopeId) -> &[ScopeId] {
        &self.get(scope).imports
    }

    pub(crate) fn members(&self, scope: ScopeId) -> Vec<Symbol> {
        let is_member = |own: ScopeId| own == scope || self.imports(scope).contains(&own);
        let is_known = |entity: Entity| !matches!(entity, Entity::Unknown);
        self.bindings.iter().filter(|row| is_member(row.0) && is_known(row.2)).map(|row| row.1.symbol).collect()
    }

    pub(crate) fn visible(&self, scope: ScopeId) -> Vec<Symbol> {
        self.chain(scope).filter(|scope| self.get(*scope).filter != 0).flat_map(|scope| self.members(scope)).collect()
    }
}

impl Front<'_> {
    /// What a name means where the parser is.
    #[inline]
    pub(crate) fn lookup(&mut self, name: Name) -> Option<Entity> {
        let declared = self.scopes.chain(self.context.scope).find_map(|scope| self.scopes.member(scope, name.symbol));
        declared.or_else(|| self.predeclare(ScopeId::PREDECLARED, name))
    }

    /// What `scope::name` means.
    pub(crate) fn lookup_in(&mut self, scope: ScopeId, name: Name) -> Option<Entity> {
        self.scopes.member(scope, name.symbol).or_else(|| match scope {
            ScopeId::VULKAN => self.predeclare(scope, name),
            ScopeId::GLOBAL | ScopeId::PREDECLARED => self.predeclared(name),
            _ => None,
        })
    }

    /// What a name means if the shader's own declarations are left aside.
    pub(crate) fn predeclared(&mut self, name: Name) -> Option<Entity> {
        self.scopes.member(ScopeId::PREDECLARED, name.symbol).or_else(|| self.predeclare(ScopeId::PREDECLARED, name))
    }

    /// Gives a name a meaning in the present scope, where it must have none yet.
    pub(crate) fn declare(&mut self, name: Name, entity: Entity) {
        self.declare_in(self.context.scope, name, entity);
    }

    pub(crate) fn declare_in(&mut self, scope: ScopeId, name: Name, entity: Entity) {
        match (self.scopes.own(scope, name.symbol), entity) {
            (None | Some((Entity::Unknown, _)), _) => {}
            (Some((Entity::Type(earlier, _), _)), Entity::Type(ty, _)) if earlier == ty => {}
            // As in C, a variable or a function may hide a struct.
            (Some((Entity::Type(..), _)), Entity::Variable { .. } | Entity::Value(_) | Entity::Functions(_)) => {}
            (Some((_, earlier)), _) => {
                let message = format!("`{}` is already declared in this scope", self.text(name.symbol));
                self.report(Diagnostic::error(name.span, message).label(earlier, "it is first declared here"));
            }
        }
        self.scopes.bind(scope, name, entity);
    }
}
