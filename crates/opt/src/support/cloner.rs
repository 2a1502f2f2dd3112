//! Copying code. The same code may be copied many times: each copy overwrites the map for the last.

use scoria_ir::{Item, Module, Node, NodeKind, Region, Table, Terminator, Value, Values};

use super::regions_of;

pub(crate) struct Cloner {
    values: Table<Value, Option<Value>>,
    nodes: Table<Node, Option<Node>>,
}

impl Cloner {
    pub(crate) fn new(module: &Module) -> Self {
        Self { values: Table::filled(None, module.value_count()), nodes: Table::default() }
    }

    /// What stands for `original` in the copy: itself, if it is defined outside the copied code.
    #[inline]
    pub(crate) fn get(&self, original: Value) -> Value {
        self.values.lookup(original).unwrap_or(original)
    }

    #[inline]
    pub(crate) fn bind(&mut self, original: Value, copy: Value) {
        *self.values.entry(original) = Some(copy);
    }

    pub(crate) fn bind_all(&mut self, originals: &[Value], copies: &[Value]) {
        originals.iter().zip(copies).for_each(|(&original, &copy)| self.bind(original, copy));
    }

    #[inline]
    pub(crate) fn inst(&mut self, module: &mut Module, original: Value) -> Value {
        let copy = module.clone_inst(original);
        module.map_operands(copy, |used| self.get(used));
        self.bind(original, copy);
        copy
    }

    pub(crate) fn params(&mut self, module: &mut Module, originals: &[Value]) -> Values {
        let mut copies = Values::from_slice(originals);
        copies.iter_mut().for_each(|param| *param = self.inst(module, *param));
        copies
    }

    pub(crate) fn terminator(&self, module: &Module, original: Region) -> Terminator {
        let mut terminator = module[original].terminator.clone();
        terminator.map_values(|used| self.get(used));
        if let Some(target) = terminator.target_mut() {
            *target = self.nodes.lookup(*target).unwrap_or(*target);
        }
        terminator
    }

    /// A copy of a node whose regions have their parameters but are still empty.
    pub(crate) fn shell(&mut self, module: &mut Module, original: Node) -> Node {
        let mut data = module[original].clone();
        data.kind.map_values(|used| self.get(used));
        data.results = self.params(module, &data.results);
        let mut renew = |module: &mut Module, region: &mut Region| {
            let (params, location) = (Values::from_slice(&module[*region].params), module[*region].location);
            *region = module.new_region(Terminator::Unreachable);
            (module[*region].params, module[*region].location) = (self.params(module, &params), location);
        };
        match &mut data.kind {
            NodeKind::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|arm| renew(module, arm)),
            NodeKind::Switch { cases, .. } => cases.iter_mut().for_each(|case| renew(module, &mut case.body)),
            NodeKind::Block { body } => renew(module, body),
            NodeKind::Loop { params, body, continuing, .. } => {
                [body, continuing].into_iter().for_each(|region| renew(module, region));
                *params = self.params(module, params);
            }
        }
        let copy = module.new_node(data.kind);
        (module[copy].results, module[copy].control, module[copy].location) =
            (data.results, data.control, data.location);
        *self.nodes.entry(original) = Some(copy);
        copy
    }

    /// Appends copies of `items` to `out`.
    pub(crate) fn items(&mut self, module: &mut Module, items: &[Item], out: &mut Vec<Item>) {
        out.reserve(items.len());
        for &item in items {
            out.push(match item {
                Item::Inst(inst) => Item::Inst(self.inst(module, inst)),
                Item::Node(node) => {
                    let copy = self.shell(module, node);
                    for (from, to) in regions_of(module, node).into_iter().zip(regions_of(module, copy)) {
                        let (items, mut copies) = (std::mem::take(&mut module[from].items), Vec::new());
                        self.items(module, &items, &mut copies);
                        (module[from].items, module[to].items) = (items, copies);
                        module[to].terminator = self.terminator(module, from);
                    }
                    Item::Node(copy)
                }
            });
        }
    }
}
