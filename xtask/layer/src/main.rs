//! `cargo xtask layer FOLDER`: the time that each layer adds to making compute shaders' modules and pipelines.
//!
//! The driver is asked to compile nothing, since its time would drown the layers'. They still make all their checks.

mod device;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::device::{Device, Vuids};

/// All of the Khronos layer but its core and shader checks, and its cache.
const KHRONOS_OFF: [&str; 6] = [
    "THREAD_SAFETY",
    "STATELESS_PARAM",
    "OBJECT_LIFETIME",
    "UNIQUE_HANDLES",
    "CHECK_SHADERS_CACHING",
    "ENABLE_MESSAGE_LIMIT",
];

#[derive(Parser)]
struct Args {
    /// A folder of .spv files. Equal ones count once, so that no cache helps.
    folder: PathBuf,
    /// Each module's time is its least over this many rounds, each with new devices.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let modules = read_modules(&args.folder)?;
    let folder = tempfile::tempdir()?;
    let entry = load_vulkan(folder.path())?;

    let mut times = vec![[Duration::MAX; 3]; modules.len()];
    let mut verdicts = vec![<[Vuids; 3]>::default(); modules.len()];
    for _ in 0..args.rounds {
        let layers = [None, Some("VK_LAYER_KHRONOS_validation"), Some(scoria_layer::NAME)];
        let devices = layers.into_iter().map(|layer| Device::new(&entry, layer)).collect::<Result<Vec<_>>>()?;
        for (index, (path, words)) in modules.iter().enumerate() {
            for (layer, device) in devices.iter().enumerate() {
                let (time, vuids) = device.time(words).with_context(|| path.display().to_string())?;
                (times[index][layer], verdicts[index][layer]) = (time.min(times[index][layer]), vuids);
            }
        }
    }

    print_reports(&verdicts);
    let clean: Vec<_> =
        times.iter().zip(&verdicts).filter(|(_, verdicts)| verdicts.iter().all(Vuids::is_empty)).collect();
    ensure!(!clean.is_empty(), "each module has a report");
    let mean = |layer: usize| {
        clean.iter().map(|(times, _)| times[layer].as_secs_f64()).sum::<f64>() * 1e3 / clean.len() as f64
    };
    let (bare, theirs, ours) = (mean(0), mean(1) - mean(0), mean(2) - mean(0));
    println!("{} of {} modules have no report. With no layer, each takes {bare:.3} ms.", clean.len(), modules.len());
    println!("The Khronos layer adds {theirs:.3} ms, and Scoria's {ours:.3} ms: {:.3} of that.", ours / theirs);
    Ok(())
}

/// For each VUID, how many modules each layer reports it for.
fn print_reports(verdicts: &[[Vuids; 3]]) {
    let mut counts = BTreeMap::<(&str, &str), usize>::new();
    for [_, theirs, ours] in verdicts {
        for vuid in theirs.union(ours) {
            let reporter = match (theirs.contains(vuid), ours.contains(vuid)) {
                (true, true) => "both layers",
                (true, false) => "the Khronos layer alone",
                (false, _) => "Scoria's layer alone",
            };
            *counts.entry((vuid, reporter)).or_default() += 1;
        }
    }
    for ((vuid, reporter), count) in counts {
        println!("{vuid}: {count} modules, by {reporter}");
    }
}

fn read_modules(folder: &Path) -> Result<Vec<(PathBuf, Vec<u32>)>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    let (mut modules, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "spv")) {
        let words = scoria_spirv::words_from_bytes(&fs::read(&path)?)?;
        if seen.insert(words.clone()) {
            modules.push((path, words));
        }
    }
    Ok(modules)
}

fn load_vulkan(folder: &Path) -> Result<ash::Entry> {
    let library = folder.join("library");
    fs::write(&library, scoria_embed::shared_library!(scoria_layer).context("the layer is not built")?)?;
    fs::write(folder.join("layer.json"), scoria_layer::manifest(&library.to_string_lossy()))?;
    let others = env::var_os("VK_ADD_LAYER_PATH").unwrap_or_default();
    // SAFETY: there is no other thread yet, and the loader is the system's.
    unsafe {
        env::set_var("VK_ADD_LAYER_PATH", env::join_paths(env::split_paths(&others).chain([folder.to_owned()]))?);
        env::set_var("SCORIA_LAYER_REPEATS", "0");
        KHRONOS_OFF.iter().for_each(|setting| env::set_var(format!("VK_KHRONOS_VALIDATION_{setting}"), "false"));
        Ok(ash::Entry::load()?)
    }
}
