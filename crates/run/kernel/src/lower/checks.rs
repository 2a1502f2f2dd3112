//! What would be a panic on the host. The first one is noted in a status buffer, and the invocation carries on.

use scoria_ir::{Type, Value};
use scoria_spirv::{Op, Scope};

use super::Lowerer;
use crate::Error;
use crate::tree::Site;

/// The status is the number of a failure, counted from one, and two values for its message.
pub(crate) const STATUS_WORDS: usize = 3;

/// How many rounds of loops padding may take after it has failed a check.
const PATIENCE: i32 = 1 << 24;

const ENDLESS_PADDING: &str =
    "an invocation outside the range has failed a check, and does not leave this loop: test `at.is_in_range()` first";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Index,
    RangeEnd,
    RangeOrder,
    Panic(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Failure {
    site: Site,
    fault: Fault,
}

impl Failure {
    pub(crate) fn error(self, [first, second]: [u32; 2]) -> Error {
        let error = match self.fault {
            Fault::Index => error!(OutOfBounds, "index out of bounds: the len is {second} but the index is {first}"),
            Fault::RangeEnd => error!(OutOfBounds, "range end index {first} out of range for slice of length {second}"),
            Fault::RangeOrder => error!(OutOfBounds, "slice index starts at {first} but ends at {second}"),
            Fault::Panic(message) => error!(Panic, "{message}"),
        };
        error.at(self.site)
    }
}

pub(super) struct Checks {
    pub(super) are_on: bool,
    /// Set if the body runs in invocations that only fill up a workgroup.
    pub(super) is_in_range: Option<Value>,
    pub(super) status: Value,
    /// The variable that says whether this invocation has failed.
    pub(super) has_failed: Value,
    /// The variable that counts the rounds of loops since then.
    pub(super) rounds_since: Value,
    pub(super) failures: Vec<Failure>,
}

impl Lowerer {
    /// Gives the guard for what is then accessed. Padding needs one even where the user has turned checks off.
    pub(super) fn check_bounds(&mut self, holds: Value, fault: Fault, values: [Value; 2]) -> Option<Value> {
        if self.checks.are_on {
            self.fail_unless(holds, fault, &values);
        }
        (self.checks.are_on || self.checks.is_in_range.is_some()).then_some(holds)
    }

    /// A check that `unchecked` turns off, but that guards no memory.
    pub(crate) fn check(&mut self, holds: Value, message: &'static str) {
        if self.checks.are_on {
            self.fail_unless(holds, Fault::Panic(message), &[]);
        }
    }

    pub(crate) fn without_checks<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let were_on = std::mem::replace(&mut self.checks.are_on, false);
        let result = lower(self);
        self.checks.are_on = were_on;
        result
    }

    pub(crate) fn is_in_range(&self) -> Option<Value> {
        self.checks.is_in_range
    }

    pub(super) fn fail_unless(&mut self, holds: Value, fault: Fault, values: &[Value]) {
        self.checks.failures.push(Failure { site: self.site, fault });
        let fails = self.compute([holds], |[holds]| !holds);
        self.when(Some(fails), |this| {
            let yes = this.builder.const_bool(true);
            this.builder.store(this.checks.has_failed, yes);
            this.when(this.checks.is_in_range, |this| this.note_failure(values));
        });
    }

    /// Whether a loop may have another round, since the zero that a failed access reads could keep it going for ever.
    /// For padding such reads are normal, and others may need its work, so it stops late and with an error.
    pub(super) fn may_repeat(&mut self) -> Value {
        let has_failed = self.builder.load(self.checks.has_failed);
        let Some(is_in_range) = self.checks.is_in_range else { return self.compute([has_failed], |[it]| !it) };
        let rounds = self.builder.load(self.checks.rounds_since);
        let rounds = self.compute([rounds, has_failed], |[rounds, has_failed]| has_failed.select(rounds + 1, 0));
        self.builder.store(self.checks.rounds_since, rounds);
        let is_stuck = self.compute([rounds, is_in_range], |[rounds, is_in]| !is_in & rounds.greater(PATIENCE));
        self.checks.failures.push(Failure { site: self.site, fault: Fault::Panic(ENDLESS_PADDING) });
        self.when(Some(is_stuck), |this| this.note_failure(&[]));
        self.compute([has_failed, is_in_range, is_stuck], |[failed, is_in, is_stuck]| !(failed & is_in | is_stuck))
    }

    /// Reports the last of `failures`.
    fn note_failure(&mut self, values: &[Value]) {
        let [none, number, scope] =
            [0, self.checks.failures.len() as u32, Scope::Device.0].map(|word| self.builder.const_u32(word));
        let first = self.status_word(0);
        // The status may be across a bus, where millions of atomics would take seconds, so a plain read comes first.
        let seen = self.builder.load(first);
        let may_be_first = self.compute([seen], |[seen]| seen.equals(0));
        self.when(Some(may_be_first), |this| {
            let before =
                this.builder.op(Op::AtomicCompareExchange, Type::U32, &[first, scope, none, none, number, none]);
            let is_first = this.compute([before], |[before]| before.equals(0));
            this.when(Some(is_first), |this| {
                for (position, &value) in (1..).zip(values) {
                    let word = this.status_word(position);
                    this.builder.store(word, value);
                }
            });
        });
    }

    fn status_word(&mut self, position: u32) -> Value {
        let path = [0, position].map(|index| self.builder.const_u32(index));
        self.builder.access_chain(Type::U32, self.checks.status, &path)
    }
}
