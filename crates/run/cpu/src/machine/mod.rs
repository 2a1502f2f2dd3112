//! The state of one thread's batch: its rows, its memory and its findings.

mod lanes;
mod memory;
mod races;
mod schedule;

use std::cell::Cell;

use rustc_hash::FxHashSet;

pub(crate) use self::lanes::{Active, MOST_LANES, Mask};
pub(crate) use self::memory::{Access, Memory, Sharing, words_of};
use self::races::Races;
use crate::compile::{Program, Reg, Row};
use crate::{Finding, Invocation, Kind};

/// Why a word is undefined: the kind of fault and the step that made it. Zero is a defined word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Poison(u32);

impl Poison {
    pub(crate) const NONE: Self = Self(0);
    /// Memory that nothing has stored to, or an `OpUndef`. No step is to blame yet.
    pub(crate) const UNWRITTEN: Self = Self(1);
    const KINDS: [Kind; 3] = [Kind::Uninitialized, Kind::UndefinedResult, Kind::OutOfBounds];

    fn new(kind: Kind, step: usize) -> Self {
        Self((step as u32 + 1) << 2 | Self::KINDS.iter().position(|&known| known == kind).unwrap_or(0) as u32)
    }

    fn origin(self) -> (Kind, Option<usize>) {
        match (self.0 as usize >> 2).checked_sub(1) {
            Some(step) => (Self::KINDS[self.0 as usize & 3], Some(step)),
            None => (Kind::Uninitialized, None),
        }
    }
}

/// Which invocations the lanes are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Batch {
    pub number: usize,
    pub lanes: usize,
}

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub memory: Memory<'a>,
    pub active: Active,
    pub batch: Batch,
    /// The number of workgroups on each axis. `None` for vertices and fragments.
    pub workgroups: Option<[u32; 3]>,
    /// Fragments that were discarded or demoted. Those that still run only help with derivatives.
    pub discarded: Mask,
    pub printed: Vec<(usize, String)>,
    pub findings: Vec<Finding>,
    /// The step that is running.
    pub step: usize,
    rows: Vec<Cell<u32>>,
    /// One for each word of `rows`, in checked mode.
    poisons: Vec<Cell<Poison>>,
    /// For each join, the lanes that wait there.
    waiting: Vec<Mask>,
    races: Races,
    reported: FxHashSet<(Kind, usize)>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program, memory: Memory<'a>, workgroups: Option<[u32; 3]>) -> Self {
        let words = (program.constants.len() + program.row_count) * program.width;
        let machine = Self {
            program,
            memory,
            active: Active::default(),
            batch: Batch::default(),
            workgroups,
            discarded: Mask::default(),
            printed: Vec::new(),
            findings: Vec::new(),
            step: 0,
            rows: vec![Cell::new(0); words],
            poisons: vec![Cell::new(Poison::NONE); if program.is_checked { words } else { 0 }],
            waiting: vec![Mask::default(); program.join_count],
            races: Races::default(),
            reported: FxHashSet::default(),
        };
        for (index, &constant) in program.constants.iter().enumerate() {
            let reg = Reg::narrow(Row::of_constant(index));
            for lane in 0..program.width {
                machine.set(
                    reg,
                    lane,
                    constant.unwrap_or(0).into(),
                    if constant.is_some() { Poison::NONE } else { Poison::UNWRITTEN },
                );
            }
        }
        machine
    }

    #[inline]
    fn start(&self, row: Row) -> usize {
        self.program.constants.len().wrapping_add_signed(row.0 as isize) * self.program.width
    }

    /// The words of a row, from the first active lane to the last.
    #[inline]
    pub(crate) fn hull(&self, row: Row) -> &[Cell<u32>] {
        &self.rows[self.start(row)..][self.active.hull.clone()]
    }

    #[inline]
    pub(crate) fn word(&self, row: Row, lane: usize) -> u32 {
        self.rows[self.start(row) + lane].get()
    }

    #[inline]
    pub(crate) fn get(&self, reg: Reg, lane: usize) -> u64 {
        u64::from(self.word(reg.low, lane)) | reg.high.map_or(0, |high| u64::from(self.word(high, lane)) << 32)
    }

    #[inline]
    pub(crate) fn set(&self, reg: Reg, lane: usize, bits: u64, poison: Poison) {
        for (row, word) in reg.rows().zip([bits as u32, (bits >> 32) as u32]) {
            self.rows[self.start(row) + lane].set(word);
            self.set_poison(row, lane, poison);
        }
    }

    #[inline]
    pub(crate) fn poison(&self, row: Row, lane: usize) -> Poison {
        self.poisons.get(self.start(row) + lane).map_or(Poison::NONE, Cell::get)
    }

    /// The poison of any of `regs`.
    #[inline]
    pub(crate) fn poison_of(&self, regs: &[Reg], lane: usize) -> Poison {
        if self.poisons.is_empty() {
            return Poison::NONE;
        }
        regs.iter().flat_map(|reg| reg.rows()).map(|row| self.poison(row, lane)).max().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn set_poison(&self, row: Row, lane: usize, poison: Poison) {
        if let Some(cell) = self.poisons.get(self.start(row) + lane) {
            cell.set(poison);
        }
    }

    /// A poison that blames the running step.
    pub(crate) fn blame(&self, kind: Kind) -> Poison {
        Poison::new(kind, self.step)
    }

    /// Reports `poison`, if it is one: the running step needs a defined value.
    #[inline]
    pub(crate) fn require_defined(&mut self, poison: Poison, lane: usize) -> bool {
        if poison != Poison::NONE && self.program.is_checked {
            let (kind, origin) = poison.origin();
            let step = origin.unwrap_or(self.step);
            let subject = &self.program.sites[step].subject;
            let message = match (kind, origin) {
                (Kind::Uninitialized, None) => "a value that was never set is used".to_owned(),
                (Kind::Uninitialized, _) => format!("{subject} is read before it is written"),
                (Kind::OutOfBounds, _) => format!("an index is outside {subject}"),
                _ => format!("the result of {subject} is undefined for its operands"),
            };
            self.report(kind, step, message, self.invocation(self.batch.number, lane), (Some(self.step), None));
        }
        poison == Poison::NONE
    }

    pub(crate) fn report(
        &mut self,
        kind: Kind,
        step: usize,
        message: String,
        invocation: Invocation,
        other: (Option<usize>, Option<Invocation>),
    ) {
        let line_of = |step: usize| self.program.sites.get(step).and_then(|site| site.line.clone());
        if self.program.is_checked && self.reported.insert((kind, step)) {
            let finding = Finding {
                kind,
                message,
                line: line_of(step),
                invocation,
                other_line: other.0.and_then(line_of),
                other_invocation: other.1,
            };
            let is_repeat =
                |known: &Finding| (known.kind, &known.line, &known.message) == (kind, &finding.line, &finding.message);
            if !self.findings.iter().any(is_repeat) {
                self.findings.push(finding);
            }
        }
    }

    pub(crate) fn invocation(&self, batch: usize, lane: usize) -> Invocation {
        match self.workgroups {
            Some(counts) => Invocation::Compute {
                workgroup: unflatten(batch, counts),
                local: unflatten(lane, self.program.workgroup_size),
            },
            None => Invocation::Numbered(batch * self.program.width + lane),
        }
    }
}

/// The coordinates of the cell at `index` in a box, x fastest.
pub(crate) fn unflatten(index: usize, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (x as usize, y as usize);
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}
