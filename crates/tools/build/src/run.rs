//! One build, from start to end.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use scoria::Error;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Store};
use crate::compile::Tasks;
use crate::digest::Digest;
use crate::manifest::{self, Glob, Plan};
use crate::output::{Folder, Update, Written};
use crate::report::{self, Progress};
use crate::scan::{Record, Scan};
use crate::sources::Sources;
use crate::{Batches, Event, Farm, Finding, Step, Summary, Toolchain, plain_error};

/// The compiler's limits on nesting are set for a main thread's stack, which is at most half of this.
const STACK_SIZE: usize = 16 << 20;

pub struct Config<'a> {
    pub manifest: &'a Path,
    /// Overrides the manifest's.
    pub output: Option<&'a Path>,
    pub cache: &'a Path,
    /// In bytes.
    pub cache_limit: u64,
    /// The executables that may do the compiling. Their contents are part of every key.
    pub compilers: &'a [PathBuf],
    /// One for each core by default.
    pub threads: Option<usize>,
    /// Finds what there is to compile, and changes nothing.
    pub is_dry_run: bool,
    pub toolchain: &'a dyn Toolchain,
    pub farm: Option<&'a dyn Farm>,
    pub observer: &'a (dyn Fn(Event<'_>) + Sync),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Built {
    pub summary: Summary,
    pub findings: Vec<Finding>,
}

/// The files that a build read or looked for.
pub struct Inputs {
    sources: Arc<Sources>,
    globs: Vec<Glob>,
}

impl Inputs {
    pub fn have_changed(&self) -> bool {
        self.sources.have_changed() || self.globs.iter().any(Glob::has_changed)
    }
}

/// What the cache keeps of the last build into one folder.
#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// By the shader's digest.
    scans: BTreeMap<Digest, Record>,
    plan: Digest,
    written: Written,
    built: Built,
}

/// Errors in shaders are findings. An `Err` is about the manifest, the disk or the farm, and leaves the output whole.
pub fn build(config: &Config<'_>) -> (Result<Built, Error>, Inputs) {
    let root = config.manifest.parent().unwrap_or(Path::new(""));
    let mut inputs = Inputs { sources: Arc::new(Sources::new(root)), globs: Vec::new() };
    let result = threads(config.threads).map_err(plain_error).and_then(|threads| {
        threads.install(|| {
            let plan =
                || manifest::plan(config.manifest, config.output, &inputs.sources, config.toolchain, &mut inputs.globs);
            let (plan, compiler) = rayon::join(plan, || compiler_digest(config.compilers));
            Build { config, root, plan: &plan?, cache: Cache::new(config.cache, compiler?) }.run()
        })
    });
    (result, inputs)
}

pub(crate) fn threads(count: Option<usize>) -> Result<rayon::ThreadPool, String> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).stack_size(STACK_SIZE);
    builder.build().map_err(|error| format!("cannot start threads: {error}"))
}

/// A version number would stay the same while a compiler is worked on, and the cache would then give stale code.
fn compiler_digest(executables: &[PathBuf]) -> Result<Digest, Error> {
    const PIECE_SIZE: u64 = 1 << 20;
    let pieces = |path: &PathBuf| {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        let piece = |index: u64| {
            let offset = index * PIECE_SIZE;
            crate::disk::read_at(&file, offset, PIECE_SIZE.min(size - offset) as usize).map(|bytes| Digest::of(&bytes))
        };
        (0..size.div_ceil(PIECE_SIZE)).into_par_iter().map(piece).collect::<std::io::Result<Vec<_>>>()
    };
    let read = |path| pieces(path).map_err(|error| plain_error(format!("cannot read '{}': {error}", path.display())));
    Ok(Digest::of_value(&executables.iter().map(read).collect::<Result<Vec<_>, _>>()?))
}

struct Build<'a> {
    config: &'a Config<'a>,
    root: &'a Path,
    plan: &'a Plan,
    cache: Cache,
}

impl Build<'_> {
    fn run(&self) -> Result<Built, Error> {
        let waiting = || self.notice("waiting for another build into the same folder");
        let folder = (!self.config.is_dry_run).then(|| Folder::lock(&self.plan.output, waiting)).transpose()?;
        let memo_key = Digest::of(self.plan.output.canonicalize().unwrap_or_default().as_os_str().as_encoded_bytes());
        let memo: Memo = self.cache.read_memo(memo_key).unwrap_or_default();

        let shaders = &self.plan.shaders;
        let progress = self.progress(Step::Preprocess, shaders.iter().map(|it| it.macros.count as usize).sum());
        let scans = shaders.par_iter().map(|shader| Scan::new(shader, memo.scans.get(&shader.digest), &progress));
        let scans: Vec<Scan> = scans.collect::<Result<_, _>>()?;
        let names: Vec<_> = shaders.iter().map(|shader| (&shader.name, shader.digest)).collect();
        let plan = Digest::of_value(&(self.root.to_string_lossy(), self.plan.format, names));
        if plan == memo.plan
            && scans.iter().all(|scan| scan.preprocessed == 0)
            && memo.written.is_intact(&self.plan.output)
        {
            if folder.is_some() {
                self.cache.trim(self.config.cache_limit);
            }
            let summary = &memo.built.summary;
            let unchanged = Summary { preprocessed: 0, compiled: 0, files_written: 0, slowest: Vec::new(), ..*summary };
            return Ok(Built { summary: Summary { cached: summary.distinct, ..unchanged }, ..memo.built });
        }

        let (tasks, store) = rayon::join(|| Tasks::new(shaders, &scans), || self.cache.store());
        tasks.look_up(&store);
        let summary = self.summary(&scans, &tasks);
        let Some(folder) = folder else {
            self.list_pending(&scans, &tasks);
            return Ok(Built { summary, findings: Vec::new() });
        };
        let finish = || {
            let update = folder.update(self.plan, &tasks, &store, &memo.written)?;
            self.compile(&tasks, &store, &update)?;
            let findings = report::findings(&tasks, &store, self.root).ok_or_else(crate::output::lost)?;
            let (written, files_written) = update.finish(&scans)?;
            let mut built = Built { summary: Summary { files_written, ..summary }, findings };
            built.summary.count(&tasks);
            let records = shaders.iter().zip(&scans).map(|(shader, scan)| (shader.digest, scan.record()));
            Ok(Memo { scans: records.collect(), plan, written, built })
        };
        let memo: Result<Memo, Error> = finish();
        let store_error = store.close();
        if let Some(error) = store_error.or(memo.iter().find_map(|memo| self.cache.write_memo(memo_key, memo).err())) {
            self.notice(&format!("cannot write to the cache in '{}': {error}", self.config.cache.display()));
        }
        self.cache.trim(self.config.cache_limit);
        Ok(memo?.built)
    }

    fn compile(&self, tasks: &Tasks<'_>, store: &Store, update: &Update<'_>) -> Result<(), Error> {
        let unfinished = tasks.unfinished();
        let progress = self.progress(Step::Compile, unfinished.len());
        if let Some(farm) = self.config.farm.filter(|_| !unfinished.is_empty()) {
            match farm.run(&Batches::new(&unfinished, farm.batch_size(), store, &progress)) {
                Err(error) if farm.falls_back() => self.notice(&format!("{error}; building the rest here")),
                result => result.map_err(plain_error)?,
            }
        }
        tasks.compile_here(store, || {
            update.keep_up();
            progress.advance(1);
        });
        store.flush();
        Ok(())
    }

    /// What is known before anything is compiled.
    fn summary(&self, scans: &[Scan], tasks: &Tasks<'_>) -> Summary {
        let permutations = scans.iter().map(|scan| scan.permutations.len()).sum();
        let compiled = tasks.unfinished().len();
        Summary {
            shaders: scans.len(),
            permutations,
            skipped: self.plan.shaders.iter().map(|shader| shader.macros.count as usize).sum::<usize>() - permutations,
            preprocessed: scans.iter().map(|scan| scan.preprocessed).sum(),
            distinct: tasks.all.len(),
            compiled,
            cached: tasks.all.len() - compiled,
            ..Summary::default()
        }
    }

    fn list_pending(&self, scans: &[Scan], tasks: &Tasks<'_>) {
        let unfinished = tasks.unfinished();
        let mut rest = &unfinished[..];
        for (shader, scan) in self.plan.shaders.iter().zip(scans) {
            let to_compile = rest.iter().take_while(|task| std::ptr::eq(task.shader, shader)).count();
            rest = &rest[to_compile..];
            if to_compile > 0 {
                let permutations = scan.permutations.len();
                (self.config.observer)(Event::Pending { shader: &shader.name, permutations, to_compile });
            }
        }
    }

    fn progress(&self, step: Step, total: usize) -> Progress<'_> {
        Progress::new(step, total, self.config.observer)
    }

    fn notice(&self, message: &str) {
        (self.config.observer)(Event::Notice { message });
    }
}
