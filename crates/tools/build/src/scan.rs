//! Preprocesses each permutation to learn its key and its trail, unless the last build's record of them still holds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scoria::Error;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::manifest::Shader;
use crate::report::Progress;
use crate::sources::{Answer, Lookup, Recorder, Trail};
use crate::{Job, plain_error};

/// A shader's permutations, without the skipped ones, in order.
pub(crate) struct Scan {
    pub(crate) permutations: Vec<Permutation>,
    /// Each with its digest. None where the record's no longer holds.
    trails: Vec<Option<(Trail, Digest)>>,
    /// How many permutations had to be preprocessed.
    pub(crate) preprocessed: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Permutation {
    pub(crate) number: u32,
    pub(crate) trail: u32,
    /// Permutations with equal keys have equal artefacts.
    pub(crate) key: Digest,
}

/// A scan as the cache keeps it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Each with the digest of its answer.
    lookups: Vec<(Lookup, Digest)>,
    /// Indices of `lookups`.
    trails: Vec<Vec<u32>>,
    permutations: Vec<Permutation>,
}

impl Scan {
    pub(crate) fn new(shader: &Shader, record: Option<&Record>, progress: &Progress<'_>) -> Result<Self, Error> {
        let valid = record.map(|record| record.trails(shader)).unwrap_or_default();
        let scanner = Scanner {
            shader,
            source: shader.finder.answer(&Lookup::Named(shader.source.clone())),
            first_index: valid.len() as u32,
            new_trails: Mutex::default(),
        };
        let (permutations, preprocessed): (Vec<_>, _) = if let Some(record) = record {
            let is_stale = |it: &Permutation| valid[it.trail as usize].is_none();
            let stale = record.permutations.iter().filter(|it| is_stale(it)).count();
            progress.advance(shader.macros.count as usize - stale);
            let mut permutations = record.permutations.clone();
            if stale > 0 {
                permutations.par_iter_mut().filter(|it| is_stale(it)).for_each(|permutation| {
                    *permutation = scanner.scan(permutation.number);
                    progress.advance(1);
                });
            }
            (permutations, stale)
        } else {
            let scan = |number| {
                let scanned = shader.macros.is_skipped(number).map(|skip| (!skip).then(|| scanner.scan(number)));
                progress.advance(1);
                scanned.transpose()
            };
            let scanned: Result<Vec<_>, _> = (0..shader.macros.count).into_par_iter().filter_map(scan).collect();
            let scanned = scanned.map_err(|message| plain_error(format!("in `skip` of {}: {message}", shader.name)))?;
            let count = scanned.len();
            (scanned, count)
        };
        let mut trails = valid;
        trails.extend(scanner.new_trails.into_inner().unwrap().trails.into_iter().map(Some));
        Ok(Self { permutations, trails, preprocessed })
    }

    pub(crate) fn trail(&self, permutation: &Permutation) -> &(Trail, Digest) {
        self.trails[permutation.trail as usize].as_ref().expect("a permutation with a stale trail is scanned again")
    }

    pub(crate) fn record(&self) -> Record {
        let (mut record, mut indices) = (Record::default(), FxHashMap::default());
        let mut renumbered = Vec::with_capacity(self.trails.len());
        for trail in &self.trails {
            renumbered.push(record.trails.len() as u32);
            let Some((Trail(answers), _)) = trail else { continue };
            let index = |answer: &Arc<Answer>| {
                *indices.entry(answer.digest).or_insert_with(|| {
                    record.lookups.push((answer.lookup.clone(), answer.digest));
                    record.lookups.len() as u32 - 1
                })
            };
            let trail = answers.iter().map(index).collect();
            record.trails.push(trail);
        }
        let renumber = |it: &Permutation| Permutation { trail: renumbered[it.trail as usize], ..*it };
        record.permutations = self.permutations.iter().map(renumber).collect();
        record
    }
}

impl Record {
    /// Its trails, where every search has the same answer as it had.
    fn trails(&self, shader: &Shader) -> Vec<Option<(Trail, Digest)>> {
        let ask = |(lookup, digest): &(_, _)| Some(shader.finder.answer(lookup)).filter(|now| now.digest == *digest);
        let answers: Vec<_> = self.lookups.iter().map(ask).collect();
        let replay = |indices: &Vec<u32>| {
            let trail = Trail(indices.iter().map(|&index| answers[index as usize].clone()).collect::<Option<_>>()?);
            let digest = trail.digest();
            Some((trail, digest))
        };
        self.trails.par_iter().map(replay).collect()
    }
}

#[derive(Default)]
struct NewTrails {
    trails: Vec<(Trail, Digest)>,
    /// By the digests of their answers.
    indices: FxHashMap<Vec<Digest>, usize>,
}

struct Scanner<'a> {
    shader: &'a Shader,
    source: Arc<Answer>,
    /// The index in the scan of the first new trail.
    first_index: u32,
    new_trails: Mutex<NewTrails>,
}

impl Scanner<'_> {
    fn scan(&self, number: u32) -> Permutation {
        let Shader { method, macros, finder, .. } = self.shader;
        let mut recorder = Recorder { finder, trail: Trail(vec![self.source.clone()]) };
        // Without its source, every permutation fails alike.
        let (mut defines, mut tokens) = (Vec::new(), None);
        if let Ok(source) = recorder.trail.source() {
            defines = macros.defines(number);
            let job = Job { source: &source, defines: &defines, includer: &mut recorder };
            // After a panic, the compile will have the same one, and report it.
            tokens = catch_unwind(AssertUnwindSafe(|| method.recipe.fingerprint(job))).ok().flatten();
        }
        let (trail, files) = self.intern(recorder.trail);
        let input = tokens.map(|tokens| Digest::of(&tokens)).ok_or((files, defines));
        Permutation { number, trail, key: Digest::of_value(&(method.digest, input)) }
    }

    fn intern(&self, trail: Trail) -> (u32, Digest) {
        let answers = trail.0.iter().map(|answer| answer.digest).collect();
        let NewTrails { trails, indices } = &mut *self.new_trails.lock().unwrap();
        let index = *indices.entry(answers).or_insert_with(|| {
            let digest = trail.digest();
            trails.push((trail, digest));
            trails.len() - 1
        });
        (self.first_index + index as u32, trails[index].1)
    }
}
