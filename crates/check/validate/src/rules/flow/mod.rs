//! Control flow: a function's graph of blocks, dominance, and the instructions that shape them.

mod branches;
mod dominators;
mod graph;
mod structure;

use scoria_spirv::{Capability, Op};

pub(super) use branches::check;
use dominators::Dominators;
use graph::Graph;
use structure::Structure;

use crate::fault::Check;
use crate::index::Node;

/// The control flow of the function that is being checked. Its tables are used again for the next.
#[derive(Default)]
pub(super) struct Flow {
    /// The indexes of the function's instructions.
    nodes: std::ops::Range<u32>,
    graph: Graph,
    dominators: Dominators,
    structure: Structure,
    /// Whether the graph could be built. If not, questions of dominance go unasked.
    is_sound: bool,
    /// For each block, the last `OpPhi` that named it as a parent.
    last_phi: Vec<u32>,
}

impl Flow {
    /// Moves on to the function that `definition` starts, and checks the shape of its graph.
    pub(super) fn enter(&mut self, definition: Node<'_>) -> Check {
        let module = definition.module;
        let function = &module.functions[module.function_index(definition).unwrap_or(0)];
        self.nodes = function.nodes.clone();
        self.is_sound = false;
        self.graph.build(module, function)?;
        if self.graph.len() == 0 {
            return Ok(());
        }
        self.dominators.compute(self.graph.len(), |block| self.graph.successors(block));
        self.last_phi.resize(self.graph.len(), 0);
        self.is_sound = true;
        let label = |block| self.graph.label(module, block);
        for &block in &self.dominators.order()[1..] {
            let dominator = self.dominators.immediate(block);
            require!(
                label(block),
                dominator < block,
                "the block {} must come after {}, which dominates it",
                label(block),
                label(dominator)
            );
        }
        if module.has(Capability::Shader) && self.graph.len() > 1 {
            self.structure.check(module, &self.graph)?;
        }
        Ok(())
    }

    /// Whether `inst` may use `def`, leaving aside which of them comes first.
    #[inline(always)]
    pub(super) fn can_see(&self, inst: Node<'_>, def: Node<'_>) -> bool {
        match def.block_index() {
            0 => def.op() != Op::FunctionParameter || (self.is_local(def) && self.is_local(inst)),
            block if block == inst.block_index() => true,
            _ => self.is_local(def) && self.is_local(inst) && self.reaches(def, inst.block_index()),
        }
    }

    #[inline(always)]
    fn is_local(&self, node: Node<'_>) -> bool {
        self.nodes.contains(&node.index())
    }

    /// Whether the block of `def` dominates `block`, or that block can never run.
    #[inline]
    fn reaches(&self, def: Node<'_>, block: u32) -> bool {
        !self.is_sound
            || block == 0
            || self.dominators.dominates(self.graph.local(def.block_index()), self.graph.local(block))
    }
}
