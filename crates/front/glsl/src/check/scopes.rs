//! What identifiers mean. Symbols are dense, so a name's meaning is one look into a vector, and a
//! scope is a log of the meanings to put back.

use scoria_lower::{ExprId, FunctionId, Precision, Type, VariableId};
use scoria_source::{Diagnostic, Span, Symbol};

use super::{Checker, Name};
use crate::language::{Extension, Keyword, TypeName, decode_type_name, is_reserved};

/// How many more symbols a table makes room for when it grows.
const SLACK: usize = 128;

/// What a token is to the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// Not an identifier.
    Other,
    Name,
    Keyword(Keyword),
    Type(Type),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Entity {
    Variable(VariableId),
    Constant(ExprId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// The overload that was declared last.
    Function(FunctionId),
    /// A name whose absence has been reported.
    Unknown,
}

#[derive(Clone, Copy)]
struct Binding {
    entity: Entity,
    level: u32,
    span: Span,
}

pub(crate) struct Scopes {
    words: Vec<Option<Word>>,
    /// For each symbol, 0 or its place in `bindings` counted from 1.
    meanings: Vec<u32>,
    bindings: Vec<Binding>,
    undo: Vec<(Symbol, u32)>,
    precisions: Vec<(Type, Precision)>,
    /// The lengths of `undo` and `precisions` when each open scope began.
    marks: Vec<(usize, usize)>,
}

impl Scopes {
    /// With room for a typical shader's names, beyond the `symbols` that there are so far.
    pub(crate) fn new(symbols: usize) -> Self {
        Self {
            words: vec![None; symbols + SLACK],
            meanings: vec![0; symbols + SLACK],
            bindings: Vec::with_capacity(32),
            undo: Vec::with_capacity(32),
            precisions: Vec::new(),
            marks: Vec::new(),
        }
    }

    pub(crate) fn enter(&mut self) {
        self.marks.push((self.undo.len(), self.precisions.len()));
    }

    pub(crate) fn leave(&mut self) {
        let (undo, precisions) = self.marks.pop().unwrap_or_default();
        self.precisions.truncate(precisions);
        for (symbol, outer) in self.undo.drain(undo..).rev() {
            self.meanings[symbol.index()] = outer;
        }
    }

    pub(crate) fn is_global(&self) -> bool {
        self.marks.is_empty()
    }

    #[inline]
    fn binding(&self, symbol: Symbol) -> Option<&Binding> {
        self.bindings.get((*self.meanings.get(symbol.index())? as usize).checked_sub(1)?)
    }

    #[inline]
    pub(crate) fn find(&self, symbol: Symbol) -> Option<Entity> {
        self.binding(symbol).map(|binding| binding.entity)
    }

    /// What the innermost scope has declared with this name, and where.
    pub(crate) fn find_here(&self, symbol: Symbol) -> Option<(Entity, Span)> {
        let binding = self.binding(symbol).filter(|binding| binding.level as usize == self.marks.len())?;
        (!matches!(binding.entity, Entity::Unknown)).then_some((binding.entity, binding.span))
    }

    pub(crate) fn bind(&mut self, name: Name, entity: Entity) {
        let outer = self.bind_at(name, entity, self.marks.len());
        if !self.is_global() {
            self.undo.push((name.symbol, outer));
        }
    }

    /// Binds a name that no inner scope has.
    pub(crate) fn bind_globally(&mut self, name: Name, entity: Entity) {
        self.bind_at(name, entity, 0);
    }

    fn bind_at(&mut self, name: Name, entity: Entity, level: usize) -> u32 {
        self.bindings.push(Binding { entity, level: level as u32, span: name.span });
        std::mem::replace(slot(&mut self.meanings, name.symbol), self.bindings.len() as u32)
    }

    /// Ends a file: forgets the global names that `is_own` picks, and gives what they meant.
    pub(super) fn take_globals(&mut self, is_own: impl Fn(Symbol) -> bool) -> Vec<(Symbol, (Entity, Span))> {
        let own = self.visible().filter(|&symbol| is_own(symbol));
        let taken: Vec<_> = own.filter_map(|symbol| Some((symbol, self.find_here(symbol)?))).collect();
        taken.iter().for_each(|(symbol, _)| self.meanings[symbol.index()] = 0);
        self.precisions.clear();
        self.forget_words();
        taken
    }

    pub(crate) fn visible(&self) -> impl Iterator<Item = Symbol> {
        let symbols = (0..self.meanings.len()).map(Symbol::from_index);
        symbols.filter(|symbol| !matches!(self.find(*symbol), None | Some(Entity::Unknown)))
    }

    pub(super) fn set_precision(&mut self, ty: Type, precision: Precision) {
        self.precisions.push((ty, precision));
    }

    pub(super) fn precision(&self, ty: Type) -> Option<Precision> {
        self.precisions.iter().rev().find(|(known, _)| *known == ty).map(|(_, precision)| *precision)
    }

    /// Extensions turn names into keywords and back.
    pub(super) fn forget_words(&mut self) {
        self.words.fill(None);
    }
}

fn slot<T: Default + Clone>(table: &mut Vec<T>, symbol: Symbol) -> &mut T {
    if symbol.index() >= table.len() {
        table.resize(symbol.index() + SLACK, T::default());
    }
    &mut table[symbol.index()]
}

impl Checker<'_> {
    #[inline]
    pub(crate) fn word(&mut self, symbol: Symbol, span: Span) -> Word {
        match self.scopes.words.get(symbol.index()) {
            Some(Some(word)) => *word,
            _ => self.classify(symbol, span),
        }
    }

    #[inline(never)]
    fn classify(&mut self, symbol: Symbol, span: Span) -> Word {
        let (language, text) = (&self.language, self.session.names.text(symbol));
        let word = if let Some((keyword, needs)) = Keyword::of(symbol) {
            if needs.is_met(language) { Word::Keyword(keyword) } else { Word::Name }
        } else if is_reserved(text, language) {
            self.error(span, format!("`{text}` is a reserved word"));
            Word::Name
        } else {
            match decode_type_name(text).filter(|(_, needs)| needs.is_met(language)) {
                Some((TypeName::Plain(ty), _)) => Word::Type(ty),
                Some((TypeName::Opaque(kind), _)) => Word::Type(self.program.types.intern(kind)),
                None => Word::Name,
            }
        };
        *slot(&mut self.scopes.words, symbol).insert(word)
    }

    #[inline]
    pub(crate) fn named_type(&self, symbol: Symbol) -> Option<Type> {
        if let Some(Entity::Type(ty)) = self.scopes.find(symbol) { Some(ty) } else { None }
    }

    /// Declares a name of the user's in the innermost scope.
    pub(crate) fn declare(&mut self, name: Name, entity: Entity) {
        if let Some((_, first)) = self.scopes.find_here(name.symbol) {
            let message = format!("`{}` is already declared in this scope", self.text(name.symbol));
            self.report(Diagnostic::error(name.span, message).label(first, "first declared here"));
        } else if self.is_built_in_name(name) && !self.language.has(Extension::EXT_spirv_intrinsics) {
            self.error(name.span, format!("`{}`: names that start with `gl_` are reserved", self.text(name.symbol)));
        }
        self.scopes.bind(name, entity);
    }

    pub(crate) fn is_built_in_name(&self, name: Name) -> bool {
        self.text(name.symbol).starts_with("gl_")
    }
}
