//! Does a call's work on a thread of its own. The caller's stack may be a fiber's few KiB, where a deeply nested shader
//! would overflow it, and a panic ends with the thread. Callbacks still run on the caller's thread, as hosts expect.
//!
//! `thread::scope` and channels would leave an allocation on each thread that calls, which leak checkers report.

use std::any::Any;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{mem, panic, thread};

/// Only the pages that are touched cost anything.
const STACK_BYTES: usize = 16 << 20;

enum State<Question, Answer> {
    Busy,
    Asked(Question),
    Answered(Answer),
    Done,
}

/// The worker's line to the calling thread.
pub(crate) struct Caller<Question, Answer> {
    state: Mutex<State<Question, Answer>>,
    changed: Condvar,
}

impl<Question, Answer> Caller<Question, Answer> {
    pub(crate) fn ask(&self, question: Question) -> Answer {
        self.set(State::Asked(question));
        match self.take(|state| matches!(state, State::Answered(_))) {
            State::Answered(answer) => answer,
            _ => unreachable!("only an answer ends the wait"),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<Question, Answer>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, state: State<Question, Answer>) {
        *self.lock() = state;
        self.changed.notify_all();
    }

    fn take(&self, is_ready: fn(&State<Question, Answer>) -> bool) -> State<Question, Answer> {
        let ready = self.changed.wait_while(self.lock(), |state| !is_ready(state));
        mem::replace(&mut ready.unwrap_or_else(PoisonError::into_inner), State::Busy)
    }
}

/// The result of `work`, or a message if it panics or cannot start.
pub(crate) fn run<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    run_with(|_| work(), |()| ())
}

/// Likewise, while this thread answers its questions.
pub(crate) fn run_with<T: Send, Question: Send, Answer: Send>(
    work: impl FnOnce(&Caller<Question, Answer>) -> T + Send,
    mut answer: impl FnMut(Question) -> Answer,
) -> Result<T, String> {
    let caller = Caller { state: Mutex::new(State::Busy), changed: Condvar::new() };
    let guarded = || {
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| work(&caller)));
        caller.set(State::Done);
        outcome
    };
    // SAFETY: the thread is joined below. Should `answer` panic first, the thread is waiting in `ask`, and the C
    // function that we are in ends the process.
    let worker = unsafe { thread::Builder::new().stack_size(STACK_BYTES).spawn_unchecked(guarded) };
    let worker = worker.map_err(|error| format!("cannot start a thread: {error}"))?;
    while let State::Asked(question) = caller.take(|state| matches!(state, State::Asked(_) | State::Done)) {
        caller.set(State::Answered(answer(question)));
    }
    worker.join().flatten().map_err(|payload| describe(&*payload))
}

fn describe(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    format!("internal error in Scoria: {}", text.unwrap_or("no cause was given"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_are_answered_on_the_calling_thread() {
        let here = thread::current().id();
        let answers = run_with(|caller| [caller.ask(1), caller.ask(2)], |number| (number * 10, thread::current().id()));
        assert_eq!(answers, Ok([(10, here), (20, here)]));
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let outcome = run_with(|caller| assert!(caller.ask(()) == 0, "not zero"), |()| 1);
        assert_eq!(outcome, Err("internal error in Scoria: not zero".to_owned()));
    }
}
