//! Structured control flow: regions, the nodes that hold them, and the terminators that leave them.

use scoria_spirv::Op;
use smallvec::SmallVec;

use crate::{Location, Module, Node, Region, Type, Value};

/// Parameters, results, or the arguments for them.
pub type Values = SmallVec<[Value; 4]>;

/// One step of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Inst(Value),
    Node(Node),
}

#[derive(Clone, Debug, Default)]
pub struct RegionData {
    /// Only a switch's cases and a loop's `continuing` have parameters.
    pub params: Values,
    pub items: Vec<Item>,
    pub terminator: Terminator,
    /// Where the terminator stands in the source.
    pub location: Option<Location>,
}

/// How a region ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    /// Leaves an enclosing node and gives it its results. Also the ordinary end of an arm.
    Break(Node, Values),
    /// Goes from anywhere in a loop's body to its `continuing`.
    Continue(Node, Values),
    /// Ends `continuing` and starts the loop's next round. Nothing nested in `continuing` may leave it.
    Repeat(Node, Values),
    /// Like `Repeat` with `next` if `condition` equals `when`; else leaves the loop with `results`.
    RepeatIf {
        node: Node,
        condition: Value,
        when: bool,
        next: Values,
        results: Values,
    },
    /// Goes from anywhere in a case to the next case.
    Fallthrough(Node, Values),
    Return(Option<Value>),
    /// Ends the invocation: `Kill`, `TerminateInvocation`, the ray terminators, `EmitMeshTasksEXT`.
    Halt(Op, SmallVec<[crate::Operand; 2]>),
    #[default]
    Unreachable,
}

impl Terminator {
    /// The node that it names.
    #[inline]
    pub fn target(&self) -> Option<Node> {
        match *self {
            Self::Break(node, _)
            | Self::Continue(node, _)
            | Self::Repeat(node, _)
            | Self::RepeatIf { node, .. }
            | Self::Fallthrough(node, _) => Some(node),
            Self::Return(_) | Self::Halt(..) | Self::Unreachable => None,
        }
    }

    #[inline]
    pub fn target_mut(&mut self) -> Option<&mut Node> {
        match self {
            Self::Break(node, _)
            | Self::Continue(node, _)
            | Self::Repeat(node, _)
            | Self::RepeatIf { node, .. }
            | Self::Fallthrough(node, _) => Some(node),
            Self::Return(_) | Self::Halt(..) | Self::Unreachable => None,
        }
    }

    /// The values that it gives to `node`'s results, if it can leave that node.
    #[inline]
    pub fn results_for(&self, node: Node) -> Option<&Values> {
        match self {
            Self::Break(to, results) | Self::RepeatIf { node: to, results, .. } if *to == node => Some(results),
            _ => None,
        }
    }

    #[inline]
    pub fn results_for_mut(&mut self, node: Node) -> Option<&mut Values> {
        match self {
            Self::Break(to, results) | Self::RepeatIf { node: to, results, .. } if *to == node => Some(results),
            _ => None,
        }
    }

    #[inline]
    pub fn for_each_value(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Break(_, args) | Self::Continue(_, args) | Self::Repeat(_, args) | Self::Fallthrough(_, args) => {
                args.iter().copied().for_each(visit);
            }
            Self::RepeatIf { condition, next, results, .. } => {
                visit(*condition);
                next.iter().chain(results).copied().for_each(visit);
            }
            Self::Return(value) => value.iter().copied().for_each(visit),
            Self::Halt(_, operands) => operands.iter().filter_map(|operand| operand.value()).for_each(visit),
            Self::Unreachable => {}
        }
    }

    #[inline]
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut apply = |value: &mut Value| *value = map(*value);
        match self {
            Self::Break(_, args) | Self::Continue(_, args) | Self::Repeat(_, args) | Self::Fallthrough(_, args) => {
                args.iter_mut().for_each(apply);
            }
            Self::RepeatIf { condition, next, results, .. } => {
                apply(condition);
                next.iter_mut().chain(results).for_each(apply);
            }
            Self::Return(value) => value.iter_mut().for_each(apply),
            Self::Halt(_, operands) => {
                for operand in operands {
                    if let crate::Operand::Value(value) = operand {
                        apply(value);
                    }
                }
            }
            Self::Unreachable => {}
        }
    }
}

#[derive(Clone, Debug)]
pub struct NodeData {
    pub kind: NodeKind,
    pub results: Values,
    pub control: Control,
    pub location: Option<Location>,
}

/// A `LoopControl` or `SelectionControl` mask followed by its literals. Empty means none.
pub type Control = SmallVec<[u32; 2]>;

#[derive(Clone, Debug)]
pub enum NodeKind {
    If {
        condition: Value,
        then: Region,
        otherwise: Region,
    },
    /// The cases are in fallthrough order, and exactly one is the default.
    Switch {
        selector: Value,
        cases: Vec<Case>,
    },
    /// `params` start as `init`, and are visible in both regions.
    Loop {
        params: Values,
        init: Values,
        body: Region,
        continuing: Region,
    },
    /// Runs once. It is there to be left early.
    Block {
        body: Region,
    },
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The selector's values that lead here, as zero-extended bits.
    pub values: SmallVec<[u64; 2]>,
    pub is_default: bool,
    /// What the region's parameters receive when the selector leads straight here.
    pub args: Values,
    pub body: Region,
}

impl NodeKind {
    /// The region at `index` in source order. Walking by index leaves the module free to be changed.
    #[inline]
    pub fn region(&self, index: usize) -> Option<Region> {
        match self {
            Self::If { then, otherwise, .. } => [*then, *otherwise].get(index).copied(),
            Self::Switch { cases, .. } => cases.get(index).map(|case| case.body),
            Self::Loop { body, continuing, .. } => [*body, *continuing].get(index).copied(),
            Self::Block { body } => (index == 0).then_some(*body),
        }
    }

    #[inline]
    pub fn regions(&self) -> impl Iterator<Item = Region> + '_ {
        (0..).map_while(|index| self.region(index))
    }

    /// Visits the values that the node reads on entry.
    #[inline]
    pub fn for_each_value(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::If { condition, .. } => visit(*condition),
            Self::Switch { selector, cases } => {
                visit(*selector);
                cases.iter().flat_map(|case| &case.args).copied().for_each(visit);
            }
            Self::Loop { init, .. } => init.iter().copied().for_each(visit),
            Self::Block { .. } => {}
        }
    }

    /// Replaces the values that the node reads on entry.
    #[inline]
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut apply = |value: &mut Value| *value = map(*value);
        match self {
            Self::If { condition, .. } => apply(condition),
            Self::Switch { selector, cases } => {
                apply(selector);
                cases.iter_mut().flat_map(|case| &mut case.args).for_each(apply);
            }
            Self::Loop { init, .. } => init.iter_mut().for_each(apply),
            Self::Block { .. } => {}
        }
    }
}

impl Module {
    /// A new empty region that ends in `terminator`.
    pub fn new_region(&mut self, terminator: Terminator) -> Region {
        self.regions.push(RegionData { terminator, ..RegionData::default() })
    }

    /// A new node that no region holds yet.
    pub fn new_node(&mut self, kind: NodeKind) -> Node {
        self.nodes.push(NodeData { kind, results: Values::new(), control: Control::new(), location: None })
    }

    /// A new `If` whose arms are empty and leave it.
    pub fn new_if(&mut self, condition: Value) -> (Node, [Region; 2]) {
        let node = Node::at(self.nodes.len());
        let [then, otherwise] = [(); 2].map(|()| self.new_region(Terminator::Break(node, Values::new())));
        (self.new_node(NodeKind::If { condition, then, otherwise }), [then, otherwise])
    }

    /// A new `Block` whose body is empty and leaves it.
    pub fn new_block(&mut self) -> (Node, Region) {
        let body = self.new_region(Terminator::Break(Node::at(self.nodes.len()), Values::new()));
        (self.new_node(NodeKind::Block { body }), body)
    }

    /// A new endless `Loop`, with its body and its `continuing`.
    pub fn new_loop(&mut self) -> (Node, [Region; 2]) {
        let node = Node::at(self.nodes.len());
        let body = self.new_region(Terminator::Continue(node, Values::new()));
        let continuing = self.new_region(Terminator::Repeat(node, Values::new()));
        let kind = NodeKind::Loop { params: Values::new(), init: Values::new(), body, continuing };
        (self.new_node(kind), [body, continuing])
    }

    /// A new value for use as a parameter of a region or loop, or as a result of a node.
    pub fn new_param(&mut self, ty: Type) -> Value {
        self.new_inst(Op::Phi, ty, &[])
    }

    /// Gives `node` one more result. Every terminator that leaves it must pass a value for it.
    pub fn add_result(&mut self, node: Node, ty: Type) -> Value {
        let result = self.new_param(ty);
        self[node].results.push(result);
        result
    }

    /// Visits `region` and every region nested in it, parents first.
    pub fn walk_regions(&self, region: Region, visit: &mut impl FnMut(Region)) {
        visit(region);
        for &item in &self[region].items {
            if let Item::Node(node) = item {
                self[node].kind.regions().for_each(|inner| self.walk_regions(inner, visit));
            }
        }
    }

    /// Visits every instruction in `region`, at any depth, in source order.
    pub fn walk_insts(&self, region: Region, visit: &mut impl FnMut(Value)) {
        for &item in &self[region].items {
            match item {
                Item::Inst(inst) => visit(inst),
                Item::Node(node) => self[node].kind.regions().for_each(|inner| self.walk_insts(inner, visit)),
            }
        }
    }
}
