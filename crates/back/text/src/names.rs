//! The names of a module's values, functions, structs and members, each made when it is first asked for.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use scoria_ir::{Function, Module, Name, Table, Type, Value};

use crate::{Expr, Namer, with_small_initial};

#[derive(Debug)]
pub struct Names<'m> {
    module: &'m Module,
    pub namer: Namer,
    values: Table<Value, Option<Expr>>,
    functions: FxHashMap<Function, CompactString>,
    structs: FxHashMap<Type, CompactString>,
    members: FxHashMap<Type, Vec<String>>,
    in_function: Vec<Expr>,
}

impl<'m> Names<'m> {
    pub fn new(module: &'m Module, is_reserved: fn(&str) -> bool) -> Self {
        let (functions, structs, members, in_function) = Default::default();
        let values = Table::filled(None, module.value_count());
        let mut namer = Namer::new(is_reserved);
        namer.make_room(module.value_count() / 4);
        Self { module, namer, values, functions, structs, members, in_function }
    }

    fn hint(&self, name: Option<Name>) -> &'m str {
        name.map_or("", |name| &self.module[name])
    }

    pub fn value(&mut self, value: Value) -> Expr {
        if let Some(name) = self.known(value) {
            return name;
        }
        let name = Expr::atom(match (self.hint(self.module.name(value)), self.module.is_global(value)) {
            ("", true) => self.namer.compact_name(&self.hint_from_type(value)),
            (hint, _) => self.namer.compact_name(hint),
        });
        self.in_function
            .extend(self.module.name(value).filter(|_| !self.module.is_global(value)).map(|_| name.clone()));
        self.values.entry(value).insert(name).clone()
    }

    /// A block that has no instance name is named after its type.
    fn hint_from_type(&self, variable: Value) -> String {
        let module = self.module;
        let block = module.pointee(module[variable].ty).and_then(|ty| module.struct_data(module.strip_arrays(ty)));
        with_small_initial(self.hint(block.and_then(|block| block.name)))
    }

    /// Frees the names of a function's own values for the next function.
    pub fn end_function(&mut self) {
        self.in_function.drain(..).for_each(|name| self.namer.release(name.as_str()));
    }

    /// The name of a value, if it has been given one.
    pub fn known(&self, value: Value) -> Option<Expr> {
        self.values.get(value)?.clone()
    }

    /// Makes a value stand for an expression of the target's own, such as a built-in variable.
    pub fn set_value(&mut self, value: Value, expr: Expr) {
        *self.values.entry(value) = Some(expr);
    }

    pub fn function(&mut self, function: Function) -> &str {
        let hint = self.module[function].name.map_or("function", |name| &self.module[name]);
        self.functions.entry(function).or_insert_with(|| self.namer.name(hint).into())
    }

    pub fn set_function(&mut self, function: Function, name: &str) {
        self.functions.insert(function, name.into());
    }

    pub fn of_struct(&mut self, ty: Type) -> &str {
        let hint = self.hint(self.module.struct_data(ty).and_then(|data| data.name));
        self.structs.entry(ty).or_insert_with(|| self.namer.name(if hint.is_empty() { "Struct" } else { hint }).into())
    }

    /// Members have a scope of their own. They must not hide the types of those that follow, which are named first.
    pub fn member(&mut self, ty: Type, index: u32) -> &str {
        if !self.members.contains_key(&ty) {
            let module = self.module;
            let mut scope = self.namer.sibling();
            scope.make_room(module.part_count(ty).unwrap_or(0) as usize);
            for member in module.struct_data(ty).into_iter().flat_map(|data| &data.members) {
                let inner = module.strip_arrays(module.pointee(member.ty).unwrap_or(member.ty));
                if module.struct_data(inner).is_some() {
                    scope.reserve(self.of_struct(inner));
                }
            }
            let names = member_names(module, ty, &mut scope);
            self.members.insert(ty, names);
        }
        self.members[&ty].get(index as usize).map_or("", String::as_str)
    }

    /// Names the members of a block that puts them in the global scope, unless they have names. Says whether it did.
    pub fn make_members_global(&mut self, ty: Type) -> bool {
        let is_new = !self.members.contains_key(&ty);
        self.members.entry(ty).or_insert_with(|| member_names(self.module, ty, &mut self.namer));
        is_new
    }
}

fn member_names(module: &Module, ty: Type, scope: &mut Namer) -> Vec<String> {
    let members = module.struct_data(ty).into_iter().flat_map(|data| &data.members).enumerate();
    let name = |(index, member): (usize, &scoria_ir::Member)| match member.name.map(|name| &module[name]) {
        Some(name) if !name.is_empty() => scope.name(name),
        _ => scope.name(&format!("m{index}")),
    };
    members.map(name).collect()
}
