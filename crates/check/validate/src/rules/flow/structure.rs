//! Structured control flow.
//!
//! The specification defines constructs as sets of blocks, by dominance in the graph that has extra
//! edges from each header to its merge block and continue target. One walk down that dominator tree
//! finds each block's innermost construct, and each branch is then judged from its two ends alone.

use scoria_spirv::{ExecutionMode, Op};

use super::dominators::Dominators;
use super::graph::{Graph, Heads, NO_BLOCK, targets};
use crate::fault::Check;
use crate::index::{Module, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
struct Construct {
    kind: Kind,
    /// The block with the merge instruction: for a case its switch's, for a continue construct its loop's.
    header: u32,
    /// The block that it starts with.
    entry: u32,
    /// The headers of the nearest loop, and of the nearest switch inside that loop.
    nearest_loop: u32,
    nearest_switch: u32,
    /// The header of the nearest loop whose continue construct it is in.
    continued_loop: u32,
    depth: u32,
}

const WHOLE_FUNCTION: Construct = Construct {
    kind: Kind::Function,
    header: NO_BLOCK,
    entry: 0,
    nearest_loop: NO_BLOCK,
    nearest_switch: NO_BLOCK,
    continued_loop: NO_BLOCK,
    depth: 0,
};

/// What a block is to the header that immediately dominates it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Ordinary,
    Merge,
    ContinueTarget,
    Case,
}

#[derive(Clone, Copy, Default)]
struct Place {
    part: Part,
    /// The index of the construct that the block is in, leaving out one that it heads; and not leaving it out.
    outer: u32,
    inner: u32,
    /// For a loop's header, the block that branches back to it.
    back_edge_block: Option<u32>,
    /// For a case, the case that it falls through to.
    falls_to: Option<u32>,
    is_fallen_into: bool,
    is_merge: bool,
    /// Whether a merge instruction or a conditional branch has named it so far.
    is_named: bool,
}

#[derive(Default)]
pub(super) struct Structure {
    dominators: Dominators,
    constructs: Vec<Construct>,
    places: Vec<Place>,
}

impl Structure {
    pub(super) fn check(&mut self, module: &Module<'_>, graph: &Graph) -> Check {
        let Self { dominators, constructs, places } = self;
        dominators.compute(graph.len(), |block| graph.structural_successors(block));
        places.clear();
        places.resize(graph.len(), Place::default());
        constructs.clear();
        constructs.push(WHOLE_FUNCTION);

        let mut walk = Walk { module, graph, dominators, constructs, places };
        let order = || dominators.order().iter().copied();
        (0..graph.len() as u32).try_for_each(|block| walk.claim_merge(block))?;
        order().try_for_each(|block| walk.place(block))?;
        order().try_for_each(|block| walk.branches(block))?;
        order().try_for_each(|block| walk.header(block))?;
        walk.maximal_reconvergence()
    }
}

struct Walk<'a> {
    module: &'a Module<'a>,
    graph: &'a Graph,
    dominators: &'a Dominators,
    constructs: &'a mut Vec<Construct>,
    places: &'a mut [Place],
}

impl<'a> Walk<'a> {
    fn label(&self, block: u32) -> Node<'a> {
        self.graph.label(self.module, block)
    }

    fn terminator(&self, block: u32) -> Node<'a> {
        self.graph.terminator(self.module, block)
    }

    fn claim_merge(&mut self, block: u32) -> Check {
        let merge = self.graph.vertex(block).merge;
        if merge != NO_BLOCK {
            let was_merge = std::mem::replace(&mut self.places[merge as usize].is_merge, true);
            require!(
                self.terminator(block).previous(),
                !was_merge,
                "{} is already another header's merge block",
                self.label(merge)
            );
        }
        Ok(())
    }

    fn open(&mut self, kind: Kind, header: u32, entry: u32, parent: u32) -> u32 {
        let mut construct = Construct { kind, header, entry, ..self.constructs[parent as usize] };
        match kind {
            Kind::Loop => (construct.nearest_loop, construct.nearest_switch) = (header, NO_BLOCK),
            Kind::Switch => construct.nearest_switch = header,
            Kind::Continue => construct.continued_loop = header,
            _ => {}
        }
        construct.depth += u32::from(matches!(kind, Kind::Selection | Kind::Switch | Kind::Loop));
        self.constructs.push(construct);
        self.constructs.len() as u32 - 1
    }

    /// Finds a block's constructs. Its dominators have been placed.
    fn place(&mut self, block: u32) -> Check {
        let dominator = self.dominators.immediate(block);
        let Place { outer: around_dominator, inner: under_dominator, .. } = self.places[dominator as usize];
        let outer = match self.places[block as usize].part {
            Part::Ordinary => under_dominator,
            Part::Merge => around_dominator,
            Part::ContinueTarget => self.open(Kind::Continue, dominator, block, under_dominator),
            Part::Case => self.open(Kind::Case, dominator, block, under_dominator),
        };
        let vertex = *self.graph.vertex(block);
        let inner = match vertex.heads {
            Heads::Nothing => outer,
            Heads::Selection => self.open(Kind::Selection, block, block, outer),
            Heads::Switch => self.open(Kind::Switch, block, block, outer),
            Heads::Loop => self.open(Kind::Loop, block, block, outer),
        };
        (self.places[block as usize].outer, self.places[block as usize].inner) = (outer, inner);
        if vertex.heads == Heads::Nothing {
            return Ok(());
        }
        let limit = self.module.options.limits.control_flow_nesting_depth;
        require!(
            self.label(block),
            self.constructs[inner as usize].depth <= limit,
            "control flow nests deeper than the limit of {limit}"
        );
        if vertex.heads == Heads::Switch {
            let mut cases = self.graph.successors(block).iter().filter(|&&case| case != vertex.merge);
            cases.try_for_each(|&case| self.assign(block, case, Part::Case, "case"))?;
        }
        if vertex.heads == Heads::Loop && vertex.continue_target != block {
            self.assign(block, vertex.continue_target, Part::ContinueTarget, "continue target")?;
        }
        self.assign(block, vertex.merge, Part::Merge, "merge block")
    }

    fn assign(&mut self, header: u32, block: u32, part: Part, name: &str) -> Check {
        require!(
            self.terminator(header).previous(),
            self.dominators.immediate(block) == header && block != 0,
            "the header {} must dominate its {name} {}, but there is a way there that avoids the header",
            self.label(header),
            self.label(block)
        );
        self.places[block as usize].part = part;
        self.places[block as usize].is_named = part != Part::Case;
        Ok(())
    }

    fn branches(&mut self, block: u32) -> Check {
        let (successors, heads) = (self.graph.successors(block), self.graph.vertex(block).heads);
        let construct = self.constructs[self.places[block as usize].inner as usize];
        let terminator = self.terminator(block);
        require!(
            terminator,
            !successors.is_empty() || construct.continued_loop == NO_BLOCK,
            "this {} is in the continue construct of the loop {}, where every path must lead to the back edge",
            terminator.op(),
            self.label(construct.continued_loop)
        );
        for &target in successors {
            if self.dominators.is_back_edge(block, target) {
                self.back_edge(block, target, construct)?;
            } else {
                self.forward_edge(block, target, construct)?;
            }
        }
        if terminator.op() != Op::Branch {
            require!(
                terminator,
                terminator.op() != Op::Switch || heads == Heads::Switch,
                "an OpSelectionMerge must come before an OpSwitch"
            );
            let places = &mut *self.places;
            let fresh =
                successors.iter().filter(|&&target| !std::mem::replace(&mut places[target as usize].is_named, true));
            let is_declared = fresh.count() < 2 || matches!(heads, Heads::Selection | Heads::Switch);
            require!(
                terminator,
                is_declared,
                "neither target leaves a construct, so an OpSelectionMerge must come before this"
            );
        }
        Ok(())
    }

    fn back_edge(&mut self, block: u32, header: u32, construct: Construct) -> Check {
        let (at, vertex, label) = (self.terminator(block), self.graph.vertex(header), self.label(header));
        require!(at, vertex.heads == Heads::Loop, "this branches back to {label}, which is not a loop's header");
        if let Some(earlier) = self.places[header as usize].back_edge_block.replace(block) {
            fail!(at, "the loop {label} already has a back edge, from {}", self.label(earlier));
        }
        let is_from_continue = construct.kind == Kind::Continue && construct.header == header;
        require!(
            at,
            is_from_continue || (block == header && vertex.continue_target == header),
            "the back edge to {label} must come from the end of the continue construct at {}",
            self.label(vertex.continue_target)
        );
        require!(
            at,
            self.graph.successors(block).iter().all(|&other| other == header || other == vertex.merge),
            "a block with a back edge may branch only to its loop's header and merge block"
        );
        Ok(())
    }

    fn forward_edge(&mut self, block: u32, target: u32, construct: Construct) -> Check {
        let (place, owner) = (self.places[target as usize], self.dominators.immediate(target));
        // Only the back edge's block may leave a continue construct.
        let leaves_continue = || owner == construct.continued_loop && !self.graph.successors(block).contains(&owner);
        let is_structured = match place.part {
            Part::Ordinary => place.outer == self.places[block as usize].inner,
            Part::Merge => {
                [construct.header, construct.nearest_loop, construct.nearest_switch].contains(&owner)
                    && !leaves_continue()
            }
            Part::ContinueTarget => owner == construct.nearest_loop,
            Part::Case if owner == block => true,
            Part::Case if construct.kind == Kind::Case && construct.header == owner => {
                return self.fall_through(block, construct.entry, target);
            }
            Part::Case => false,
        };
        if is_structured {
            return Ok(());
        }
        let (at, target, entry) = (self.terminator(block), self.label(target), self.label(construct.entry));
        let name = match construct.kind {
            Kind::Function => {
                fail!(at, "this branches to {target}, inside a construct, rather than to the construct's header")
            }
            Kind::Selection => "selection",
            Kind::Switch => "switch",
            Kind::Case => "case",
            Kind::Loop => "loop",
            Kind::Continue => "continue construct",
        };
        fail!(at, "the branch to {target} neither stays in the {name} at {entry} nor is one of the ways to leave it")
    }

    fn fall_through(&mut self, block: u32, case: u32, target: u32) -> Check {
        let (at, label) = (self.terminator(block), self.label(target));
        match self.places[case as usize].falls_to.replace(target) {
            Some(earlier) => require!(
                at,
                earlier == target,
                "the case {} falls through to both {} and {label}",
                self.label(case),
                self.label(earlier)
            ),
            None => {
                let was_fallen_into = std::mem::replace(&mut self.places[target as usize].is_fallen_into, true);
                require!(at, !was_fallen_into, "more than one case falls through to {label}");
            }
        }
        Ok(())
    }

    /// What can only be judged once every branch has been seen.
    fn header(&self, block: u32) -> Check {
        match self.graph.vertex(block).heads {
            Heads::Loop => {
                let has_back_edge = self.places[block as usize].back_edge_block.is_some();
                require!(
                    self.terminator(block).previous(),
                    has_back_edge,
                    "the loop {} has no back edge",
                    self.label(block)
                );
                Ok(())
            }
            Heads::Switch => self.case_order(self.terminator(block)),
            _ => Ok(()),
        }
    }

    /// A case must be listed just before the one that it falls through to.
    fn case_order(&self, switch: Node<'_>) -> Check {
        let blocks = || targets(switch).map(|id| self.graph.local(self.module.def(id).block_index()));
        let falls_to = |block: u32| self.places[block as usize].falls_to;
        // A default that has no place in the list is passed through.
        let unlisted_default = blocks().next().filter(|&default| blocks().skip(1).all(|case| case != default));
        for (case, next) in blocks().skip(1).zip(blocks().skip(2).chain([NO_BLOCK])) {
            let target =
                if falls_to(case) == unlisted_default { unlisted_default.and_then(falls_to) } else { falls_to(case) };
            if let Some(target) = target.filter(|&target| next != target && next != case) {
                fail!(
                    switch,
                    "the case {} falls through to {}, so it must be listed just before it",
                    self.label(case),
                    self.label(target)
                );
            }
        }
        Ok(())
    }

    /// With this mode, paths may join only where a construct says that they do.
    fn maximal_reconvergence(&self) -> Check {
        let modes = [ExecutionMode::MaximallyReconvergesKHR];
        if !self.label(0).entry_points().any(|entry| entry.has_any_mode(self.module, &modes)) {
            return Ok(());
        }
        for &block in self.dominators.order() {
            let (vertex, place, terminator) =
                (self.graph.vertex(block), self.places[block as usize], self.terminator(block));
            require!(
                self.label(block),
                vertex.predecessors < 2
                    || vertex.heads == Heads::Loop
                    || place.is_merge
                    || place.part != Part::Ordinary,
                "with MaximallyReconvergesKHR, paths may join only where a merge instruction or a switch says"
            );
            require!(
                terminator,
                terminator.op() != Op::BranchConditional || terminator.word(1) != terminator.word(2),
                "with MaximallyReconvergesKHR, the two targets must differ"
            );
        }
        Ok(())
    }
}
