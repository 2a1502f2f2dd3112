//! The blocks of one function, numbered from 0, and the edges between them.

use scoria_spirv::Op;

use crate::fault::Check;
use crate::index::{Function, Module, Node};

pub(super) const NO_BLOCK: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heads {
    Nothing,
    Selection,
    Switch,
    Loop,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub heads: Heads,
    pub merge: u32,
    pub continue_target: u32,
    /// The number of different blocks that branch to it.
    pub predecessors: u32,
    last_predecessor: u32,
    /// Where its edges are: those to its merge block and continue target, its branches, the end.
    edges: [u32; 3],
}

const LONE_VERTEX: Vertex = Vertex {
    heads: Heads::Nothing,
    merge: NO_BLOCK,
    continue_target: NO_BLOCK,
    predecessors: 0,
    last_predecessor: NO_BLOCK,
    edges: [0; 3],
};

#[derive(Default)]
pub(super) struct Graph {
    /// The module's index of block 0.
    first_block: u32,
    vertices: Vec<Vertex>,
    edges: Vec<u32>,
}

/// The number of words in each literal of an `OpSwitch`.
pub(super) fn literal_words(switch: Node<'_>) -> usize {
    usize::from(switch.arg(0).shape().width.div_ceil(32)).max(1)
}

/// The ids of the blocks that a terminator names, in order.
#[inline]
pub(super) fn targets(terminator: Node<'_>) -> impl Iterator<Item = u32> {
    let (first, step, most) = match terminator.op() {
        Op::Branch => (0, 1, 1),
        Op::BranchConditional => (1, 1, 2),
        Op::Switch => (1, 1 + literal_words(terminator), terminator.len()),
        _ => (0, 1, 0),
    };
    (0..most).map_while(move |nth| terminator.optional_word(first + nth * step))
}

impl Graph {
    pub(super) fn build(&mut self, module: &Module<'_>, function: &Function) -> Check {
        self.first_block = function.blocks.start;
        self.edges.clear();
        self.vertices.clear();
        self.vertices.resize(function.blocks.len(), LONE_VERTEX);
        for block in 0..self.len() as u32 {
            let terminator = self.terminator(module, block);
            let start = self.edges.len() as u32;
            self.add_merge(block, terminator)?;
            let branches = self.edges.len() as u32;
            for id in targets(terminator) {
                let target = self.block_named(terminator, id)?;
                require!(terminator, target != 0, "nothing may branch to a function's first block");
                let vertex = &mut self.vertices[target as usize];
                if vertex.last_predecessor != block {
                    (vertex.last_predecessor, vertex.predecessors) = (block, vertex.predecessors + 1);
                    self.edges.push(target);
                }
            }
            self.vertices[block as usize].edges = [start, branches, self.edges.len() as u32];
        }
        Ok(())
    }

    #[inline]
    fn add_merge(&mut self, block: u32, terminator: Node<'_>) -> Check {
        let inst = terminator.previous();
        let heads = match (inst.op(), terminator.op()) {
            (Op::SelectionMerge, Op::Switch) => Heads::Switch,
            (Op::SelectionMerge, _) => Heads::Selection,
            (Op::LoopMerge, _) => Heads::Loop,
            _ => return Ok(()),
        };
        let merge = self.block_named(inst, inst.word(0))?;
        require!(inst, merge != block, "a block cannot be its own merge block");
        self.edges.push(merge);
        let mut continue_target = NO_BLOCK;
        if heads == Heads::Loop {
            continue_target = self.block_named(inst, inst.word(1))?;
            require!(inst, merge != continue_target, "a loop's merge block and continue target must differ");
            self.edges.push(continue_target);
        }
        let vertex = &mut self.vertices[block as usize];
        *vertex = Vertex { heads, merge, continue_target, ..*vertex };
        Ok(())
    }

    /// The block whose label has the id that `inst` names.
    #[inline]
    pub(super) fn block_named(&self, inst: Node<'_>, id: u32) -> Check<u32> {
        let label = inst.module.def(id);
        let block = self.local(label.block_index());
        require!(
            inst,
            label.op() == Op::Label && (block as usize) < self.len(),
            "{} must be the label of a block of this function",
            inst.module.disassembler().id(id)
        );
        Ok(block)
    }

    pub(super) fn len(&self) -> usize {
        self.vertices.len()
    }

    /// This function's number for one of the module's blocks.
    #[inline]
    pub(super) fn local(&self, block_index: u32) -> u32 {
        block_index.wrapping_sub(self.first_block)
    }

    #[inline]
    pub(super) fn vertex(&self, block: u32) -> &Vertex {
        &self.vertices[block as usize]
    }

    pub(super) fn label<'a>(&self, module: &'a Module<'a>, block: u32) -> Node<'a> {
        module.node(module.blocks[(self.first_block + block) as usize].label)
    }

    #[inline]
    pub(super) fn terminator<'a>(&self, module: &'a Module<'a>, block: u32) -> Node<'a> {
        module.node(module.blocks[(self.first_block + block) as usize].terminator)
    }

    /// The blocks that it branches to, each once.
    #[inline]
    pub(super) fn successors(&self, block: u32) -> &[u32] {
        let [_, start, end] = self.vertex(block).edges;
        &self.edges[start as usize..end as usize]
    }

    /// Its merge block and continue target, and then its `successors`.
    #[inline]
    pub(super) fn structural_successors(&self, block: u32) -> &[u32] {
        let [start, _, end] = self.vertex(block).edges;
        &self.edges[start as usize..end as usize]
    }
}
