//! The call graph's faults: recursion, and calls of functions that have no body.

use scoria_source::Span;

use crate::{FunctionId, Program};

/// An edge of the call graph. Initializers of globals have no caller.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub caller: Option<FunctionId>,
    pub callee: FunctionId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallFault {
    Recursive,
    /// An entry point needs the callee, and no one defined it.
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

impl Program {
    /// Finds recursion anywhere, and what `entries` need that is not defined. There is at least one entry.
    pub fn call_faults(&self, mut calls: Vec<Call>, entries: &[FunctionId]) -> Vec<(Call, CallFault)> {
        let caller = |call: &Call| call.caller.unwrap_or(entries[0]);
        calls.sort_by_key(caller);
        let callees = |of: FunctionId| {
            calls[calls.partition_point(|call| caller(call) < of)..].iter().take_while(move |call| caller(call) == of)
        };
        let (mut visits, mut faults) = (vec![Visit::NotYet; self.functions.len()], Vec::new());
        for root in entries.iter().copied().chain(calls.iter().map(caller)) {
            let mut path = Vec::new();
            if visits[root.index()] == Visit::NotYet {
                visits[root.index()] = Visit::Open;
                path.push((root, callees(root)));
            }
            while let Some((function, rest)) = path.last_mut() {
                let Some(&call) = rest.next() else {
                    visits[function.index()] = Visit::Done;
                    path.pop();
                    continue;
                };
                match visits[call.callee.index()] {
                    Visit::Done => {}
                    Visit::Open => faults.push((call, CallFault::Recursive)),
                    Visit::NotYet => {
                        if self[call.callee].body.is_none() && entries.contains(&root) {
                            faults.push((call, CallFault::Undefined));
                        }
                        visits[call.callee.index()] = Visit::Open;
                        path.push((call.callee, callees(call.callee)));
                    }
                }
            }
        }
        faults
    }
}
