//! Compiling elsewhere: tasks as batches of plain files, and the worker that turns one into products.
//!
//! A batch holds the answer to every search for a file, so a worker needs no tree of folders, and the same work makes the
//! same batch on every machine. That is what lets a farm's cache serve it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::Hash;
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scoria::Source;
use serde::{Deserialize, Serialize};

use crate::cache::Store;
use crate::compile::{Task, compile};
use crate::digest::{Digest, encode};
use crate::recipe::Profile;
use crate::report::Progress;
use crate::sources::{Answer, File, Lookup, Trail};
use crate::{Product, Toolchain};

/// A worker of another release may preprocess otherwise, or read another encoding.
const RELEASE: &str = concat!("Scoria ", env!("CARGO_PKG_VERSION"), " batch 1\n");

/// The file that describes a batch, and the one that [`work`] writes.
const ORDER: &str = "order";
const PRODUCTS: &str = "products";

/// Somewhere else to run [`work`].
pub trait Farm: Sync {
    /// How many tasks to put in a batch.
    fn batch_size(&self) -> usize;

    /// Whether to compile here what the farm fails to.
    fn falls_back(&self) -> bool;

    /// Runs each batch, and hands its output to [`Batches::accept`].
    fn run(&self, batches: &Batches<'_>) -> Result<(), String>;
}

/// The tasks for a farm.
pub struct Batches<'a> {
    tasks: Vec<&'a [&'a Task<'a>]>,
    store: &'a Store,
    progress: &'a Progress<'a>,
}

/// A file's name and digest, or why there is no file.
type Found = Result<(String, Digest), String>;

#[derive(Serialize, Deserialize)]
struct Order {
    profiles: Vec<Profile>,
    answers: Vec<(Lookup, Found)>,
    /// Indices of `answers`.
    trails: Vec<Vec<usize>>,
    jobs: Vec<OrderedJob>,
}

#[derive(Serialize, Deserialize)]
struct OrderedJob {
    profile: usize,
    trail: usize,
    defines: Vec<(String, String)>,
}

/// A list that holds each item once.
struct Distinct<T>(Vec<T>, FxHashMap<T, usize>);

impl<T: Clone + Eq + Hash> Distinct<T> {
    fn new() -> Self {
        Self(Vec::new(), FxHashMap::default())
    }

    fn index(&mut self, item: &T) -> usize {
        self.1.get(item).copied().unwrap_or_else(|| {
            self.1.insert(item.clone(), self.0.len());
            self.0.push(item.clone());
            self.0.len() - 1
        })
    }
}

impl<'a> Batches<'a> {
    /// The name of the file that [`work`] writes.
    pub const OUTPUT: &'static str = PRODUCTS;

    pub(crate) fn new(tasks: &'a [&'a Task<'a>], size: usize, store: &'a Store, progress: &'a Progress<'a>) -> Self {
        Self { tasks: tasks.chunks(size).collect(), store, progress }
    }

    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// The contents of a batch's input files by name, which all go in one folder.
    pub fn inputs(&self, index: usize) -> BTreeMap<String, Vec<u8>> {
        let (mut profiles, mut answers, mut trails) = (Distinct::new(), Distinct::new(), Distinct::new());
        let (mut files, mut jobs) = (BTreeMap::new(), Vec::new());
        for Task { shader, number, trail, .. } in self.tasks[index] {
            let mut indices = Vec::new();
            for answer in &trail.0 {
                let found = trail.file(answer).map_err(String::clone).map(|file| {
                    files.entry(file.digest).or_insert_with(|| file.source.text());
                    (file.source.name().to_owned(), file.digest)
                });
                indices.push(answers.index(&(answer.lookup.clone(), found)));
            }
            let defines =
                shader.macros.defines(*number).iter().map(|&(name, value)| (name.into(), value.into())).collect();
            jobs.push(OrderedJob {
                profile: profiles.index(&shader.method.profile),
                trail: trails.index(&indices),
                defines,
            });
        }
        let order = Order { profiles: profiles.0, answers: answers.0, trails: trails.0, jobs };
        let sources = files.into_iter().map(|(digest, text)| (digest.to_string(), text.into()));
        sources.chain([(ORDER.into(), [RELEASE.as_bytes(), &encode(&order)].concat())]).collect()
    }

    pub fn accept(&self, index: usize, output: &[u8]) -> Result<(), String> {
        let tasks = self.tasks[index];
        let products = postcard::from_bytes::<Vec<(Product, Duration)>>(output).ok().filter(|products| {
            let fits = |(task, (product, _)): (&&Task<'_>, &(Product, _))| match product.artefacts.len() {
                0 => product.messages.iter().any(|message| message.is_error),
                count => count == task.shader.method.recipe.kinds().len(),
            };
            products.len() == tasks.len() && tasks.iter().zip(products).all(fits)
        });
        let products = products.ok_or("a worker's output is not what its batch asked for")?;
        tasks.par_iter().zip(&products).for_each(|(task, product)| task.finish(product, self.store));
        self.progress.advance(tasks.len());
        Ok(())
    }
}

/// Compiles the batch whose files are in `folder`, and writes its output there. Errors in shaders are part of that.
pub fn work(folder: &Path, toolchain: &dyn Toolchain) -> Result<(), String> {
    let read = |name: &str| fs::read(folder.join(name)).map_err(|error| format!("cannot read '{name}': {error}"));
    let order = read(ORDER)?;
    let order: Option<Order> = order.strip_prefix(RELEASE.as_bytes()).and_then(|rest| postcard::from_bytes(rest).ok());
    let order = order.ok_or(concat!("the batch was not made by this release, ", env!("CARGO_PKG_VERSION")))?;

    let mut recipes = Vec::new();
    for profile in &order.profiles {
        let layout = profile.layout().map_err(|error| error.to_string())?;
        recipes.push(toolchain.recipe(&profile.settings, layout).map_err(|refusal| refusal.message)?);
    }
    let (mut files, mut answers) = (FxHashMap::default(), Vec::new());
    for (lookup, found) in order.answers {
        if let Ok((name, digest)) = &found
            && !files.contains_key(name)
        {
            files.insert(name.clone(), File::new(Source::new(name, read(&digest.to_string())?), name.as_bytes()));
        }
        answers.push(Answer::new(lookup, found.map(|(name, _)| files[&name].clone())));
    }
    let trail = |indices: &Vec<usize>| Trail(indices.iter().map(|&index| answers[index].clone()).collect());
    let trails: Vec<_> = order.trails.iter().map(trail).collect();

    let run = |job: &OrderedJob| {
        let defines: Vec<_> = job.defines.iter().map(|(name, value)| (&**name, &**value)).collect();
        compile(&*recipes[job.profile], &trails[job.trail], &defines)
    };
    let products: Vec<_> = crate::run::threads(None)?.install(|| order.jobs.par_iter().map(run).collect());
    fs::write(folder.join(PRODUCTS), encode(&products)).map_err(|error| format!("cannot write the output: {error}"))
}
