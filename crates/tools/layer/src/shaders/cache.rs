//! What is known of a module and of each specialization of it, kept by content.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use scoria_interface::{Finding, Reflection, SPECIALIZED_VUID, reflect};
use scoria_validate::{Place, validate};

use crate::abilities::Abilities;
use crate::registry::lock;

const INVALID_VUID: &str = "VUID-VkShaderModuleCreateInfo-pCode-08737";

/// Past either limit, that cache starts again. A module that the application still has stays known.
const MAX_CACHED_WORDS: usize = 16 << 20;
const MAX_SPECIALIZATIONS: usize = 64;

/// A finding, with the instruction at fault if it has one.
pub(super) struct Fault {
    pub(super) finding: Finding,
    pub(super) place: Option<Place>,
}

/// The verdict on some code.
pub(super) struct Verdict {
    pub(super) faults: Vec<Fault>,
    /// None unless the code is valid.
    pub(super) reflection: Option<Reflection>,
}

pub(crate) struct Module {
    pub(super) words: Arc<[u32]>,
    pub(super) verdict: Arc<Verdict>,
    /// By the values of the constants.
    specialized: Mutex<FxHashMap<Vec<u64>, Arc<Verdict>>>,
}

/// A device has its own, since a verdict depends on its features.
#[derive(Default)]
pub(crate) struct ModuleCache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    modules: FxHashMap<Arc<[u32]>, Arc<Module>>,
    words: usize,
}

impl ModuleCache {
    /// No lock is held while a module is checked, so threads check theirs side by side.
    pub(super) fn get(&self, words: &[u32], abilities: &Abilities) -> Arc<Module> {
        if let Some(module) = lock(&self.0).modules.get(words) {
            return Arc::clone(module);
        }
        let verdict = Arc::new(judge(words, abilities));
        let module = Arc::new(Module { words: words.into(), verdict, specialized: Mutex::default() });
        let mut cached = lock(&self.0);
        if cached.words > MAX_CACHED_WORDS {
            *cached = Cached::default();
        }
        cached.words += words.len();
        cached.modules.insert(Arc::clone(&module.words), Arc::clone(&module));
        module
    }
}

fn judge(words: &[u32], abilities: &Abilities) -> Verdict {
    let errors = validate(words, &abilities.validation).err().unwrap_or_default();
    let reflection = reflect(words).ok();
    let requirements = reflection.iter().flat_map(Reflection::declared_requirements);
    let unmet = requirements.filter_map(|needed| needed.check(&abilities.described, abilities.validation.env));
    let mut faults: Vec<_> = unmet.map(|finding| Fault { finding, place: None }).collect();
    let is_valid = errors.is_empty();
    faults.extend(errors.into_iter().map(|error| invalid(error, "the module is invalid", INVALID_VUID)));
    Verdict { faults, reflection: reflection.filter(|_| is_valid) }
}

fn invalid(error: scoria_validate::Error, lead: &str, vuid: &str) -> Fault {
    let also = error.vuid.map_or(String::new(), |own| format!(", which breaks {own}"));
    Fault { finding: Finding::error(format!("{lead}: {}{also}", error.message)).breaking(vuid), place: error.place }
}

impl Module {
    /// The verdict with `values` for the constants of `reflection`, which is this module's.
    pub(super) fn specialized(&self, reflection: &Reflection, values: &[u64], abilities: &Abilities) -> Arc<Verdict> {
        if let Some(verdict) = lock(&self.specialized).get(values) {
            return Arc::clone(verdict);
        }
        let words = reflection.specialize(&self.words, values);
        let errors = validate(&words, &abilities.validation).err().unwrap_or_default();
        let reflection = errors.is_empty().then(|| reflection.of_specialized(&words).ok()).flatten();
        let fault = |error| invalid(error, "once specialized, the module is invalid", SPECIALIZED_VUID);
        let verdict = Arc::new(Verdict { faults: errors.into_iter().map(fault).collect(), reflection });
        let mut known = lock(&self.specialized);
        if known.len() == MAX_SPECIALIZATIONS {
            known.clear();
        }
        known.insert(values.to_vec(), Arc::clone(&verdict));
        verdict
    }
}
