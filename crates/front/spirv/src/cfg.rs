//! The one question that needs the control-flow graph: where paths meet without saying so.
//!
//! Merge blocks, continue targets and cases are declared joins. SPIR-V also lets the arms of a
//! selection meet before its merge block. Each such join becomes the end of a `Block`, which starts at the
//! join's immediate dominator. Few functions have one, so dominators are seldom computed.

use std::ops::Range;

use scoria_spirv::{Instruction, Op};
use smallvec::SmallVec;

use crate::{Def, Read, Reader, fault, word, words_from};

/// Blocks as indices from the function's first.
type Blocks = SmallVec<[usize; 2]>;

#[derive(Clone, Default)]
struct Vertex {
    successors: Blocks,
    /// Those that can be reached and do not come by a back edge.
    predecessors: Blocks,
    is_declared: bool,
    was_entered: bool,
    /// Its place in postorder, once the search has left it.
    finished: Option<usize>,
    dominator: usize,
}

impl Reader<'_> {
    pub(crate) fn block_at(&self, inst: &Instruction<'_>, id: u32) -> Read<usize> {
        match self.def(id) {
            Def::Block(block) => Ok(block as usize),
            _ => Err(fault(inst, format_args!("%{id} is not a label"))),
        }
    }

    /// The width in words of a switch's literals. Its selector may not have been read yet, so this goes
    /// by which reading puts labels in the right places.
    fn literal_width(&self, switch: &Instruction<'_>) -> usize {
        let fits = |case: &[u32]| matches!(case, [_, _, label] if matches!(self.def(*label), Def::Block(_)));
        let could_be_wide = switch.words.len() > 2 && words_from(switch, 2).chunks(3).all(fits);
        if could_be_wide && switch.words.first().is_some_and(|&selector| self.is_wide(selector, switch.offset)) {
            2
        } else {
            1
        }
    }

    /// Whether `id`, which is defined before the word `end`, is 64 bits wide.
    fn is_wide(&self, id: u32, end: usize) -> bool {
        let earlier = self.binary.instructions().map_while(Result::ok).take_while(|inst| inst.offset < end);
        let ty = earlier.filter(|inst| inst.result() == Some(id)).find_map(|inst| inst.result_type());
        matches!(ty.map(|ty| self.def(ty)), Some(Def::Type(ty)) if self.module.as_scalar(ty).is_some_and(|ty| ty.width() == 64))
    }

    /// A switch's targets, each with its literal. The default is first and has none.
    pub(crate) fn switch_targets(&self, switch: &Instruction<'_>) -> Read<Vec<(Option<u64>, usize)>> {
        let mut targets = vec![(None, self.block_at(switch, word(switch, 1)?)?)];
        for case in words_from(switch, 2).chunks(self.literal_width(switch) + 1) {
            let (bits, label) = match *case {
                [low, label] => (low.into(), label),
                [low, high, label] => (u64::from(high) << 32 | u64::from(low), label),
                _ => return Err(fault(switch, "its last case has no label")),
            };
            targets.push((Some(bits), self.block_at(switch, label)?));
        }
        Ok(targets)
    }

    fn graph(&self, blocks: Range<usize>) -> Read<Vec<Vertex>> {
        let mut graph = vec![Vertex::default(); blocks.len()];
        for (index, block) in self.blocks[blocks.clone()].iter().enumerate() {
            let (inst, local) =
                (&block.terminator, |target: usize| blocks.contains(&target).then(|| target - blocks.start));
            let labels = |inst: &Instruction<'_>, indices: Range<usize>| -> Read<Blocks> {
                indices.map(|index| self.block_at(inst, word(inst, index)?)).collect()
            };
            let successors = match inst.op {
                Op::Branch => labels(inst, 0..1)?,
                Op::BranchConditional => labels(inst, 1..3)?,
                Op::Switch => self.switch_targets(inst)?.into_iter().map(|(_, target)| target).collect(),
                _ => Blocks::new(),
            };
            let mut declared = if inst.op == Op::Switch { successors.clone() } else { Blocks::new() };
            if let Some(merge) = &block.merge {
                declared.extend(labels(merge, if merge.op == Op::LoopMerge { 0..2 } else { 0..1 })?);
            }
            let localize = |targets: Blocks| {
                targets
                    .into_iter()
                    .map(local)
                    .collect::<Option<Blocks>>()
                    .ok_or_else(|| fault(inst, "it leads into another function"))
            };
            graph[index].successors = localize(successors)?;
            // A loop that is its own continue target declares nothing about the ways into it.
            localize(declared)?
                .into_iter()
                .filter(|&join| join != index)
                .for_each(|join| graph[join].is_declared = true);
        }
        Ok(graph)
    }

    pub(crate) fn find_undeclared_joins(&mut self, blocks: Range<usize>) -> Read<()> {
        let mut graph = self.graph(blocks.clone())?;
        let postorder = search(&mut graph);
        let is_undeclared_join = |vertex: &Vertex| vertex.predecessors.len() > 1 && !vertex.is_declared;
        if !graph.iter().any(is_undeclared_join) {
            return Ok(());
        }
        // With back edges left out, one pass in reverse postorder finds every dominator.
        for &index in postorder.iter().rev().skip(1) {
            let dominator =
                graph[index].predecessors.iter().copied().reduce(|a, b| common_dominator(&graph, a, b)).unwrap_or(0);
            graph[index].dominator = dominator;
            if is_undeclared_join(&graph[index]) {
                self.blocks[blocks.start + dominator].undeclared_joins.push(blocks.start + index);
            }
        }
        Ok(())
    }
}

/// Searches depth first from the entry, records predecessors, and gives the postorder.
fn search(graph: &mut [Vertex]) -> Vec<usize> {
    let mut postorder = Vec::with_capacity(graph.len());
    let mut stack = vec![(0, 0)];
    graph[0].was_entered = true;
    while let Some((index, next)) = stack.pop() {
        let Some(&successor) = graph[index].successors.get(next) else {
            graph[index].finished = Some(postorder.len());
            postorder.push(index);
            continue;
        };
        stack.push((index, next + 1));
        let is_repeated = next == 1 && graph[index].successors[0] == successor;
        let vertex = &mut graph[successor];
        let is_back_edge = vertex.was_entered && vertex.finished.is_none();
        if !is_back_edge && !is_repeated {
            vertex.predecessors.push(index);
        }
        if !std::mem::replace(&mut vertex.was_entered, true) {
            stack.push((successor, 0));
        }
    }
    postorder
}

fn common_dominator(graph: &[Vertex], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if graph[a].finished < graph[b].finished {
            a = graph[a].dominator;
        } else {
            b = graph[b].dominator;
        }
    }
    a
}
