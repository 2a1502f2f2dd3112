//! The names and decorations of values. Few have any, so they are kept in maps, and a flag says when to look.

use scoria_spirv::Decoration;

use crate::{Decor, Flags, Module, Name, Value};

impl Module {
    #[inline]
    pub fn name(&self, value: Value) -> Option<Name> {
        if self[value].flags.has(Flags::NAMED) { self.value_names.get(&value).copied() } else { None }
    }

    pub fn set_name(&mut self, value: Value, name: Name) {
        self[value].flags |= Flags::NAMED;
        self.value_names.insert(value, name);
    }

    /// Forgets the name of every value, function, struct and member.
    pub fn clear_names(&mut self) {
        for (value, _) in self.value_names.drain() {
            self.insts[value].flags = self.insts[value].flags.without(Flags::NAMED);
        }
        for function in self.functions.ids() {
            self[function].name = None;
        }
        for id in self.structs.ids() {
            self[id].name = None;
            self[id].members.iter_mut().for_each(|member| member.name = None);
        }
    }

    /// Decorates a value. Those of [`Flags::DECORATIONS`] become flags.
    pub fn decorate(&mut self, value: Value, decor: impl Into<Decor>) {
        let decor = decor.into();
        if let Some(&(flag, _)) = Flags::DECORATIONS.iter().find(|(_, kind)| *kind == decor.kind) {
            self[value].flags |= flag;
            return;
        }
        self[value].flags |= Flags::DECORATED;
        let list = self.decorations.entry(value).or_default();
        if !list.contains(&decor) {
            list.push(decor);
        }
    }

    /// Removes a value's decorations of one kind, which is not one of those held as flags.
    pub fn undecorate(&mut self, value: Value, kind: Decoration) {
        let Some(list) = self.decorations.get_mut(&value) else { return };
        list.retain(|decor| decor.kind != kind);
        if list.is_empty() {
            self[value].flags = self[value].flags.without(Flags::DECORATED);
        }
    }

    /// A value's decorations, apart from those held as flags.
    #[inline]
    pub fn decorations(&self, value: Value) -> &[Decor] {
        if self[value].flags.has(Flags::DECORATED) { &self.decorations[&value] } else { &[] }
    }

    #[inline]
    pub fn decoration(&self, value: Value, kind: Decoration) -> Option<&Decor> {
        Decor::find(self.decorations(value), kind)
    }
}
