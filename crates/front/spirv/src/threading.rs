//! Making a value visible where SPIR-V only asks that it dominate.
//!
//! A value from a region that has been closed is passed out through the joins on the way, as a new result
//! or parameter of each. A logical pointer or a handle must not go through a join, so it is made again.

use rustc_hash::FxHashMap;
use scoria_ir::{Effect, Item, Node, NodeKind, Region, Table, Terminator, Value};
use scoria_spirv::{Instruction, Op, StorageClass};
use smallvec::SmallVec;

use crate::{Read, Reader, fault};

/// How deep nodes may nest. Every later walk recurses, at up to 2 KiB for each, and must fit a stack of 1 MiB.
const MOST_NESTING: u32 = 450;

#[derive(Clone, Copy, Default)]
struct Scope {
    parent: Option<Region>,
    node: Option<Node>,
    depth: u32,
    /// How many nodes are around it. A loop has a scope around those of its regions.
    nesting: u32,
    is_open: bool,
}

/// A place where edges meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Join {
    Results(Node),
    Continuing(Node),
}

#[derive(Default)]
pub(crate) struct Scopes {
    current: Option<Region>,
    scopes: Table<Region, Scope>,
    homes: Table<Value, Option<Region>>,
    /// The regions whose terminators lead to each join.
    edges: FxHashMap<Join, SmallVec<[Region; 2]>>,
    threaded: FxHashMap<(Join, Value), Value>,
}

impl Scopes {
    pub(crate) fn current(&self) -> Region {
        self.current.expect("code is read inside a region")
    }

    pub(crate) fn open(&mut self, inst: &Instruction<'_>, region: Region, node: Option<Node>) -> Read<()> {
        let outer = self.current.map(|parent| self.scopes[parent]);
        let (depth, nesting) =
            outer.map_or((0, 0), |outer| (outer.depth + 1, outer.nesting + u32::from(outer.node != node)));
        if nesting > MOST_NESTING {
            return Err(fault(inst, format_args!("control flow nests deeper than the limit of {MOST_NESTING}")));
        }
        *self.scopes.entry(region) =
            Scope { parent: self.current.replace(region), node, depth, nesting, is_open: true };
        Ok(())
    }

    pub(crate) fn close(&mut self) {
        let region = self.current();
        self.scopes[region].is_open = false;
        self.current = self.scopes[region].parent;
    }

    #[inline]
    pub(crate) fn define(&mut self, value: Value) {
        *self.homes.entry(value) = self.current;
    }

    /// Notes that the current region leads to `join`.
    pub(crate) fn add_edge(&mut self, join: Join) {
        let region = self.current();
        self.edges.entry(join).or_default().push(region);
    }

    pub(crate) fn is_reached(&self, join: Join) -> bool {
        self.edges.contains_key(&join)
    }

    /// The outermost scope around `home` that is not around `user`, and likewise the other way.
    fn part(&self, mut home: Region, mut user: Region) -> Option<(Region, Option<Region>)> {
        let (mut around_home, mut around_user) = (None, None);
        while home != user {
            if self.scopes[home].depth >= self.scopes[user].depth {
                (around_home, home) = (Some(home), self.scopes[home].parent.unwrap_or(user));
            } else {
                (around_user, user) = (Some(user), self.scopes[user].parent.unwrap_or(home));
            }
        }
        Some((around_home?, around_user))
    }
}

impl Reader<'_> {
    /// `value`, or what stands for it in the current region.
    #[inline]
    pub(crate) fn visible(&mut self, inst: &Instruction<'_>, value: Value) -> Read<Value> {
        match self.scopes.homes.lookup(value) {
            Some(home) if !self.scopes.scopes[home].is_open => self.bring_out(inst, value),
            _ => Ok(value),
        }
    }

    fn bring_out(&mut self, inst: &Instruction<'_>, value: Value) -> Read<Value> {
        let undominated = || fault(inst, "it uses a value that does not dominate it");
        let user = self.scopes.current.ok_or_else(undominated)?;
        if !self.must_be_made_again(value) {
            return self.thread(value, user).ok_or_else(undominated);
        }
        let copy = self.module.clone_inst(value);
        for index in 0..self.module.operands(copy).len() {
            if let Some(used) = self.module.arg(copy, index) {
                self.module.operands_mut(copy)[index] = self.visible(inst, used)?.into();
            }
        }
        self.push(Item::Inst(copy));
        self.scopes.define(copy);
        Ok(copy)
    }

    fn must_be_made_again(&self, value: Value) -> bool {
        let module = &self.module;
        let is_descriptor =
            |pointer: Value| module.pointer_class(module[pointer].ty) == Some(StorageClass::UniformConstant);
        let loads_descriptor = module[value].op == Op::Load && module.arg(value, 0).is_some_and(is_descriptor);
        !module.is_data(module[value].ty) && (loads_descriptor || module.effect(value) == Effect::Pure)
    }

    /// What stands for `value` at the end of `user`.
    fn thread(&mut self, value: Value, user: Region) -> Option<Value> {
        let parted = self.scopes.homes.lookup(value).and_then(|home| self.scopes.part(home, user));
        let Some((around_home, around_user)) = parted else { return Some(value) };
        let scope = self.scopes.scopes[around_home];
        let node = scope.node?;
        let sibling = around_user.filter(|&region| self.scopes.scopes[region].node == Some(node));
        let (join, home) = match (sibling, &self.module[node].kind) {
            (None, _) => (Join::Results(node), scope.parent?),
            (Some(region), &NodeKind::Loop { continuing, .. }) if region == continuing => {
                (Join::Continuing(node), region)
            }
            _ => return None,
        };
        if let Some(&param) = self.scopes.threaded.get(&(join, value)) {
            return Some(param);
        }
        for edge in self.scopes.edges.get(&join)?.clone() {
            let arg = self.thread(value, edge)?;
            match &mut self.module[edge].terminator {
                Terminator::Continue(_, args) => args.push(arg),
                other => other.results_for_mut(node)?.push(arg),
            }
        }
        let param = self.module.new_param(self.module[value].ty);
        self.module[param].flags = self.module[value].flags.decorations();
        match join {
            Join::Results(_) => self.module[node].results.push(param),
            Join::Continuing(_) => self.module[home].params.push(param),
        }
        *self.scopes.homes.entry(param) = Some(home);
        self.scopes.threaded.insert((join, value), param);
        Some(param)
    }
}
