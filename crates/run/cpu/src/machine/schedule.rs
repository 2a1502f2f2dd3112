//! Running a batch: lanes through the control flow, and subgroups past each other.
//!
//! Steps run in source order. A jump parks its lanes at the join, and they wake when the walk gets there, so
//! lanes always reconverge as early as they can. The whole batch is one task until a loop runs long in a
//! shader that synchronizes; then each subgroup becomes a task of its own, and they take turns.

use std::collections::VecDeque;

use super::{Active, Batch, Machine, Mask};
use crate::compile::{Reg, Step};
use crate::{Error, Kind};

/// How many rounds of loops make one turn.
const TURN: u32 = 256;

struct Task {
    step: usize,
    /// All of its lanes, and those of them that are running.
    lanes: Mask,
    active: Mask,
}

enum Pause {
    Finished,
    Barrier,
    EndOfTurn,
}

impl Machine<'_> {
    pub(crate) fn begin(&mut self, batch: Batch) {
        (self.batch, self.discarded) = (batch, Mask::default());
        self.memory.clear();
        self.races.begin_batch(self.program);
    }

    pub(crate) fn run(&mut self) -> Result<(), Error> {
        let everyone = Mask::of_range(0..self.batch.lanes);
        let mut ready = VecDeque::from([Task { step: 0, lanes: everyone, active: everyone }]);
        let (mut at_barrier, mut steps) = (Vec::new(), 0);
        while let Some(mut task) = ready.pop_front() {
            match self.resume(&mut task, &mut steps)? {
                Pause::Finished => {}
                Pause::Barrier => at_barrier.push(task),
                Pause::EndOfTurn => {
                    ready.extend(self.subgroups_of(&task));
                    // It may be waiting for a workgroup on another thread.
                    std::thread::yield_now();
                }
            }
            if ready.is_empty() && !at_barrier.is_empty() {
                self.pass_barrier(&mut at_barrier, everyone);
                ready.extend(at_barrier.drain(..));
            }
        }
        Ok(())
    }

    fn subgroups_of(&self, task: &Task) -> Vec<Task> {
        let size = self.program.subgroup_size;
        let subgroups =
            (0..self.batch.lanes).step_by(size).map(|first| Mask::of_range(first..first + size) & task.lanes);
        subgroups
            .filter(|lanes| !lanes.is_empty())
            .map(|lanes| Task { step: task.step, lanes, active: task.active & lanes })
            .collect()
    }

    /// Every task that is left stands at a barrier. Those at the same one become one task again.
    fn pass_barrier(&mut self, tasks: &mut Vec<Task>, everyone: Mask) {
        tasks.dedup_by(|later, first| {
            if later.step == first.step {
                (first.lanes, first.active) = (first.lanes | later.lanes, first.active | later.active);
            }
            later.step == first.step
        });
        if let (Some(present), Some(absent)) =
            (tasks[0].active.iter().next(), (everyone & !tasks[0].active).iter().next())
        {
            let [present, absent] = [present, absent].map(|lane| self.invocation(self.batch.number, lane));
            let message = "only part of the workgroup waits at this barrier".to_owned();
            self.report(Kind::DivergentBarrier, tasks[0].step - 1, message, present, (None, Some(absent)));
        }
        self.races.workgroup_barrier();
    }

    fn resume(&mut self, task: &mut Task, steps: &mut u64) -> Result<Pause, Error> {
        let (program, mut rounds) = (self.program, 0);
        (self.step, self.active) = (task.step, Active::new(task.active));
        let pause = loop {
            let Some(step) = program.steps.get(self.step) else { break Pause::Finished };
            let mut next = self.step + 1;
            match step {
                Step::Do(run) => run(self),
                &Step::Label { join, region_end } => {
                    let woken = self.waiting[join] & task.lanes;
                    self.waiting[join] = self.waiting[join] & !woken;
                    self.active = Active::new(woken);
                    next = if self.active.hull.is_empty() { region_end } else { next };
                }
                &Step::Jump { join } => self.waiting[join] = self.waiting[join] | std::mem::take(&mut self.active).mask,
                &Step::Branch { condition, when, join, region_end } => {
                    let leaving = self.lanes_where(condition, when);
                    if !leaving.is_empty() {
                        self.waiting[join] = self.waiting[join] | leaving;
                        self.active = Active::new(self.active.mask & !leaving);
                        next = if self.active.hull.is_empty() { region_end } else { next };
                    }
                }
                Step::Switch { selector, cases, default } => {
                    for lane in std::mem::take(&mut self.active).mask.iter() {
                        self.require_defined(self.poison_of(&[*selector], lane), lane);
                        let join = *cases.get(&self.get(*selector, lane)).unwrap_or(default);
                        self.waiting[join].insert_if(lane, true);
                    }
                }
                &Step::Repeat { header } => {
                    *steps += (next - header) as u64;
                    if *steps > program.step_limit {
                        return Err(Error::StepLimit(program.step_limit, program.sites[self.step].line.clone()));
                    }
                    (self.step, next, rounds) = (header, header, rounds + u32::from(program.synchronizes));
                    if rounds == TURN {
                        break Pause::EndOfTurn;
                    }
                }
                Step::Barrier => {
                    self.step = next;
                    break Pause::Barrier;
                }
            }
            self.step = next;
        };
        (task.step, task.active) = (self.step, self.active.mask);
        Ok(pause)
    }

    fn lanes_where(&mut self, condition: Reg, when: bool) -> Mask {
        for lane in self.active.mask.iter().take_while(|_| self.program.is_checked) {
            self.require_defined(self.poison(condition.low, lane), lane);
        }
        let row = self.hull(condition.low);
        let count = row.iter().map(|word| word.get() & 1).sum::<u32>() as usize;
        if count == 0 || count == row.len() {
            return if (count != 0) == when { self.active.mask } else { Mask::default() };
        }
        let mut lanes = Mask::default();
        self.active.hull.clone().zip(row).for_each(|(lane, word)| lanes.insert_if(lane, (word.get() & 1 != 0) == when));
        lanes & self.active.mask
    }
}
