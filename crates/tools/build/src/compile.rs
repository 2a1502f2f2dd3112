//! Gives each distinct key an outcome: from the cache, from a farm, or by compiling here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::{Blob, Store};
use crate::digest::{Digest, encode};
use crate::manifest::Shader;
use crate::scan::Scan;
use crate::sources::{Lookup, Trail};
use crate::{Job, Message, Product, Recipe};

/// A product whose parts are in the store.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// One of each kind, or none after an error.
    pub(crate) artefacts: Vec<Blob>,
    /// The list of messages, unless it is empty.
    pub(crate) messages: Option<Blob>,
}

/// The first permutation with some key, which is compiled for all that have it.
pub(crate) struct Task<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) number: u32,
    pub(crate) trail: &'a Trail,
    /// The trail's digest.
    pub(crate) files: Digest,
    key: Digest,
    /// How many permutations have the key.
    pub(crate) count: usize,
    /// With the time that the compile took, unless the cache had it.
    result: OnceLock<(Outcome, Option<Duration>)>,
}

pub(crate) struct Tasks<'a> {
    pub(crate) all: Vec<Task<'a>>,
    /// For each permutation of each shader, the index of its task.
    pub(crate) indices: Vec<Vec<u32>>,
}

impl<'a> Tasks<'a> {
    pub(crate) fn new(shaders: &'a [Shader], scans: &'a [Scan]) -> Self {
        let (mut all, mut known, mut indices) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (shader, scan) in shaders.iter().zip(scans) {
            let mut own = Vec::with_capacity(scan.permutations.len());
            for permutation in &scan.permutations {
                let index = *known.entry(permutation.key).or_insert_with(|| {
                    let (&(ref trail, files), number, key) =
                        (scan.trail(permutation), permutation.number, permutation.key);
                    all.push(Task { shader, number, trail, files, key, count: 0, result: OnceLock::new() });
                    all.len() - 1
                });
                all[index].count += 1;
                own.push(index as u32);
            }
            indices.push(own);
        }
        Self { all, indices }
    }

    pub(crate) fn look_up(&self, store: &Store) {
        self.all.par_iter().for_each(|task| {
            let found = [task.key, task.key_with_places()].into_iter().find_map(|key| {
                let outcome: Outcome = postcard::from_bytes(&store.get(key)?).ok()?;
                outcome.artefacts.iter().chain(&outcome.messages).all(|blob| store.had(blob.digest)).then_some(outcome)
            });
            if let Some(outcome) = found {
                task.result.get_or_init(|| (outcome, None));
            }
        });
    }

    pub(crate) fn unfinished(&self) -> Vec<&Task<'a>> {
        self.all.iter().filter(|task| !task.is_finished()).collect()
    }

    pub(crate) fn compile_here(&self, store: &Store, after_each: impl Fn() + Sync) {
        // Tasks differ a hundredfold in cost, so a thread takes one at a time: the next, so that output can keep up.
        self.unfinished().into_iter().par_bridge().for_each(|task| {
            let defines = task.shader.macros.defines(task.number);
            task.finish(&compile(&*task.shader.method.recipe, task.trail, &defines), store);
            after_each();
        });
    }
}

impl Task<'_> {
    /// Messages have places, which an edit can move without changing a token.
    fn key_with_places(&self) -> Digest {
        Digest::of_value(&(self.key, self.files))
    }

    pub(crate) fn finish(&self, (product, time): &(Product, Duration), store: &Store) {
        let outcome = Outcome {
            artefacts: product.artefacts.iter().map(|bytes| store.put_blob(bytes)).collect(),
            messages: (!product.messages.is_empty()).then(|| store.put_blob(&encode(&product.messages))),
        };
        store.put(if outcome.messages.is_some() { self.key_with_places() } else { self.key }, &encode(&outcome));
        self.result.get_or_init(|| (outcome, Some(*time)));
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.result.get().is_some()
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        &self.result.get().expect("every task is finished before output is written").0
    }

    /// How long it took, if this build compiled it.
    pub(crate) fn time(&self) -> Option<Duration> {
        self.result.get()?.1
    }
}

/// Compiles one permutation, and times it. A panic is an error in that one.
pub(crate) fn compile(recipe: &dyn Recipe, mut trail: &Trail, defines: &[(&str, &str)]) -> (Product, Duration) {
    let start = Instant::now();
    let (Lookup::Named(name) | Lookup::Included { name, .. }) = &trail.0[0].lookup;
    let product = trail.source().and_then(|source| {
        let job = Job { source: &source, defines, includer: &mut trail };
        catch_unwind(AssertUnwindSafe(|| recipe.compile(job))).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("the compiler panicked, which is a fault in Scoria: {}", text.unwrap_or("no message"))
        })
    });
    let failure = |text: String| Product { artefacts: Vec::new(), messages: vec![Message::error(name, &text)] };
    (product.unwrap_or_else(failure), start.elapsed())
}
