//! What a build tells its user. These types are also the events of `--json`, so keys may be added but never changed.

use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria::Diagnostic;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Message;
use crate::cache::Store;
use crate::compile::{Task, Tasks};

const SLOWEST_SHOWN: usize = 5;
/// How many times a step reports its progress, at most.
const PROGRESS_REPORTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    Preprocess,
    Compile,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event<'a> {
    Progress {
        step: Step,
        done: usize,
        total: usize,
    },
    /// What a dry run would compile of one shader.
    Pending {
        shader: &'a str,
        permutations: usize,
        to_compile: usize,
    },
    /// A farm has finished, having run some batches and served the others from its cache.
    Farm {
        executed: usize,
        cached: usize,
        retries: usize,
    },
    /// Something that the user should know, and that does not fail the build.
    Notice {
        message: &'a str,
    },
}

/// A message, with the permutations that gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub message: Message,
    pub permutations: usize,
    /// The first one's shader, and a command that gives the message again.
    pub shader: String,
    pub command: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slow {
    pub shader: String,
    pub compiled: usize,
    /// For all of those.
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub shaders: usize,
    pub permutations: usize,
    pub skipped: usize,
    pub preprocessed: usize,
    /// Permutations that preprocess differently. Each was either compiled or cached.
    pub distinct: usize,
    pub compiled: usize,
    pub cached: usize,
    /// Permutations with an error.
    pub failed: usize,
    /// Distinct artefacts, without reflection.
    pub artefacts: usize,
    pub files_written: usize,
    pub slowest: Vec<Slow>,
}

/// Counts a step's work from any thread.
pub(crate) struct Progress<'a> {
    step: Step,
    done: AtomicUsize,
    total: usize,
    observer: &'a (dyn Fn(Event<'_>) + Sync),
}

impl<'a> Progress<'a> {
    pub(crate) fn new(step: Step, total: usize, observer: &'a (dyn Fn(Event<'_>) + Sync)) -> Self {
        Self { step, done: 0.into(), total, observer }
    }

    pub(crate) fn advance(&self, by: usize) {
        let before = self.done.fetch_add(by, Ordering::Relaxed);
        let mark = |done: usize| done as u64 * PROGRESS_REPORTS as u64 / self.total.max(1) as u64;
        if mark(before + by) > mark(before) {
            (self.observer)(Event::Progress { step: self.step, done: before + by, total: self.total });
        }
    }
}

/// Each distinct message once, in the manifest's order. Commands start from where the manifest's folder is `root`.
pub(crate) fn findings(tasks: &Tasks<'_>, store: &Store, root: &Path) -> Option<Vec<Finding>> {
    let (mut findings, mut by_headline, mut by_list) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for task in &tasks.all {
        let Some(list) = task.outcome().messages else { continue };
        if let Entry::Vacant(entry) = by_list.entry(list) {
            let mut indices = FxHashSet::default();
            for message in postcard::from_bytes::<Vec<Message>>(&store.get(list.digest)?).ok()? {
                indices.insert(*by_headline.entry(message.headline.clone()).or_insert_with(|| {
                    let (shader, command) =
                        (task.shader.name.clone(), task.shader.command(root, task.number, message.kind));
                    findings.push(Finding { message, permutations: 0, shader, command });
                    findings.len() - 1
                }));
            }
            entry.insert(indices);
        }
        by_list[&list].iter().for_each(|&index: &usize| findings[index].permutations += task.count);
    }
    Some(findings)
}

impl Summary {
    /// Adds what finished tasks tell.
    pub(crate) fn count(&mut self, tasks: &Tasks<'_>) {
        let failed = tasks.all.iter().filter(|task| task.outcome().artefacts.is_empty());
        self.failed = failed.map(|task| task.count).sum();
        let artefacts = tasks.all.iter().flat_map(|task| task.outcome().artefacts.iter().rev().skip(1));
        self.artefacts = artefacts.collect::<FxHashSet<_>>().len();

        let slow = |tasks: &[Task<'_>]| Slow {
            shader: tasks[0].shader.name.clone(),
            compiled: tasks.iter().filter_map(Task::time).count(),
            seconds: tasks.iter().filter_map(Task::time).sum::<Duration>().as_secs_f64(),
        };
        let by_shader = tasks.all.chunk_by(|a, b| std::ptr::eq(a.shader, b.shader));
        self.slowest = by_shader.map(slow).filter(|slow| slow.compiled > 0).collect();
        self.slowest.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        self.slowest.truncate(SLOWEST_SHOWN);
    }
}

/// A diagnostic as every command's `--json` gives it.
pub fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    let known = |number: u32| Some(number).filter(|&number| number > 0);
    let at = diagnostic.location.as_ref();
    let labels = diagnostic.labels.iter().map(|label| {
        let at = &label.location;
        json!({ "file": at.file, "line": known(at.line), "column": known(at.column), "message": label.message })
    });
    json!({
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "vuid": diagnostic.vuid,
        "file": at.map(|at| &at.file),
        "line": at.and_then(|at| known(at.line)),
        "column": at.and_then(|at| known(at.column)),
        "labels": labels.collect::<Value>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
    })
}
