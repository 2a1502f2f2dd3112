//! The dominator tree of a graph, with tests of dominance in constant time.
//!
//! Each block's dominator is the nearest common ancestor of its predecessors, as in Cooper, Harvey
//! and Kennedy's algorithm. In reverse postorder, a reducible graph settles in one round.

use super::graph::NO_BLOCK;

#[derive(Clone, Copy)]
struct Entry {
    /// Its place in reverse postorder; `NO_BLOCK` if it cannot be reached.
    rank: u32,
    immediate: u32,
    /// It dominates the blocks whose `first` is in `first..first + size`.
    first: u32,
    size: u32,
    depth: u32,
    /// An ancestor at a skew-binary distance, with which a join of many edges from a long path takes `n log n` steps.
    jump: u32,
}

#[derive(Default)]
pub(super) struct Dominators {
    entries: Vec<Entry>,
    order: Vec<u32>,
    /// A block, and how many of its successors have been visited.
    stack: Vec<(u32, usize)>,
}

impl Dominators {
    /// The root is block 0.
    pub(super) fn compute<'g>(&mut self, block_count: usize, successors: impl Fn(u32) -> &'g [u32]) {
        self.entries.clear();
        self.entries
            .resize(block_count, Entry { rank: NO_BLOCK, immediate: NO_BLOCK, first: 0, size: 1, depth: 0, jump: 0 });
        self.rank(&successors);
        self.entries[0].immediate = 0;
        // Only an edge that goes against the order can unsettle blocks that have been visited.
        let mut is_unsettled = self.refine(&successors, true).1;
        while is_unsettled {
            is_unsettled = self.refine(&successors, false).0;
        }
        self.number();
    }

    fn rank<'g>(&mut self, successors: &impl Fn(u32) -> &'g [u32]) {
        self.order.clear();
        self.stack.push((0, 0));
        self.entries[0].rank = 0;
        while let Some((block, visited)) = self.stack.last_mut() {
            let Some(&next) = successors(*block).get(*visited) else {
                self.order.push(*block);
                self.stack.pop();
                continue;
            };
            *visited += 1;
            if self.entries[next as usize].rank == NO_BLOCK {
                self.entries[next as usize].rank = 0;
                self.stack.push((next, 0));
            }
        }
        self.order.reverse();
        for (rank, &block) in self.order.iter().enumerate() {
            self.entries[block as usize].rank = rank as u32;
        }
    }

    /// One round. Says whether any edge changed a dominator, and whether a retreating one did.
    fn refine<'g>(&mut self, successors: &impl Fn(u32) -> &'g [u32], is_first: bool) -> (bool, bool) {
        let (mut changed, mut changed_behind) = (false, false);
        for (rank, &block) in self.order.iter().enumerate() {
            let parent = self.entries[block as usize].immediate;
            let Entry { depth, jump, .. } = self.entries[parent as usize];
            let above = self.entries[jump as usize];
            let is_even = depth - above.depth == above.depth - self.entries[above.jump as usize].depth;
            if is_first && rank > 0 {
                let entry = &mut self.entries[block as usize];
                (entry.depth, entry.jump) = (depth + 1, if is_even { above.jump } else { parent });
            }
            for &next in successors(block) {
                let Entry { immediate: known, rank: next_rank, .. } = self.entries[next as usize];
                // A change behind leaves the jumps out of date.
                let may_jump = is_first && !changed_behind;
                let common = if known == NO_BLOCK { block } else { self.common_ancestor(known, block, may_jump) };
                if common != known {
                    self.entries[next as usize].immediate = common;
                    changed = true;
                    changed_behind |= next_rank as usize <= rank;
                }
            }
        }
        (changed, changed_behind)
    }

    #[inline]
    fn common_ancestor(&self, mut a: u32, mut b: u32, may_jump: bool) -> u32 {
        let rank = |block: u32| self.entries[block as usize].rank;
        while a != b {
            if rank(a) < rank(b) {
                (a, b) = (b, a);
            }
            let Entry { immediate, jump, .. } = self.entries[a as usize];
            a = if may_jump && rank(jump) >= rank(b) { jump } else { immediate };
        }
        a
    }

    /// Numbers the tree so that each subtree is a range.
    fn number(&mut self) {
        for &block in self.order[1..].iter().rev() {
            let Entry { immediate, size, .. } = self.entries[block as usize];
            // For now, `first` is relative to the parent's.
            self.entries[block as usize].first = self.entries[immediate as usize].size;
            self.entries[immediate as usize].size += size;
        }
        for &block in &self.order[1..] {
            let parent = self.entries[block as usize].immediate;
            self.entries[block as usize].first += self.entries[parent as usize].first;
        }
    }

    /// The blocks that can be reached, in reverse postorder.
    pub(super) fn order(&self) -> &[u32] {
        &self.order
    }

    pub(super) fn immediate(&self, block: u32) -> u32 {
        self.entries[block as usize].immediate
    }

    /// Whether an edge between two reachable blocks closes a cycle.
    pub(super) fn is_back_edge(&self, from: u32, to: u32) -> bool {
        self.entries[to as usize].rank <= self.entries[from as usize].rank
    }

    /// Every block dominates one that cannot be reached.
    #[inline]
    pub(super) fn dominates(&self, a: u32, b: u32) -> bool {
        let (a, b) = (&self.entries[a as usize], &self.entries[b as usize]);
        b.rank == NO_BLOCK || (a.rank != NO_BLOCK && b.first.wrapping_sub(a.first) < a.size)
    }
}
