//! Times Scoria beside naga on the shaders of a folder that naga takes, in turns.
//!
//! Naga checks its own IR, as Scoria's front end checks source, and does not validate the SPIR-V that it writes. So the
//! like-for-like row has that off, and the next has it on, as it is by default.

use std::time::Instant;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use scoria::{Compiler, Options, Source};

const RUNS: usize = 10;

#[derive(Default)]
struct Row {
    jobs: usize,
    /// Naga's seconds, then Scoria's.
    seconds: [f64; 2],
}

impl Row {
    /// Adds the best times of a job that both can do.
    fn compare(&mut self, work: [&dyn Fn() -> bool; 2]) {
        let mut best = [f64::INFINITY; 2];
        for side in (0..2).cycle().take(2 * RUNS) {
            let start = Instant::now();
            if !work[side]() {
                return;
            }
            best[side] = best[side].min(start.elapsed().as_secs_f64());
        }
        (self.jobs, self.seconds) = (self.jobs + 1, [0, 1].map(|side| self.seconds[side] + best[side]));
    }

    fn print(&self, title: &str) {
        let [naga, scoria] = self.seconds.map(|sum| sum * 1e6 / self.jobs as f64);
        println!("| {title} | {} | {naga:.0} µs | {scoria:.0} µs | {:.1} |", self.jobs, naga / scoria);
    }
}

fn main() -> std::io::Result<()> {
    let folder = std::env::args().nth(1).ok_or_else(|| std::io::Error::other("give a folder of shaders"))?;
    let [mut compiling, mut validating, mut translating] = [(); 3].map(|()| Row::default());
    let (validated, mut unvalidated) = (Options::default(), Options::default());
    unvalidated.validate = false;
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let stage = match path.extension().and_then(|extension| extension.to_str()) {
            Some("vert") => naga::ShaderStage::Vertex,
            Some("frag") => naga::ShaderStage::Fragment,
            Some("comp") => naga::ShaderStage::Compute,
            _ => continue,
        };
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(&path)?);
        let compile = |options: &Options| Compiler::new(options).compile(&Source::new(&name, &text));
        for (row, options) in [(&mut compiling, &unvalidated), (&mut validating, &validated)] {
            row.compare([&|| naga_compiles(&text, stage).is_some(), &|| compile(options).is_ok()]);
        }
        let Ok(compiled) = compile(&validated) else { continue };
        let module = &compiled.module;
        translating.compare([&|| naga_translates(module.words()).is_some(), &|| module.to_msl(&Default::default()).is_ok()]);
    }
    println!("| Comparison | Jobs | naga | Scoria | Ratio |\n|---|---|---|---|---|");
    compiling.print("GLSL to SPIR-V");
    validating.print("The same, and Scoria validates the SPIR-V");
    translating.print("SPIR-V to Metal");
    Ok(())
}

/// Naga's writers need what its validator finds.
fn analyze(module: &naga::Module) -> Option<ModuleInfo> {
    Validator::new(ValidationFlags::default(), Capabilities::all()).validate(module).ok()
}

fn naga_compiles(text: &str, stage: naga::ShaderStage) -> Option<Vec<u32>> {
    let module = naga::front::glsl::Frontend::default().parse(&stage.into(), text).ok()?;
    naga::back::spv::write_vec(&module, &analyze(&module)?, &Default::default(), None).ok()
}

fn naga_translates(words: &[u32]) -> Option<String> {
    let module = naga::front::spv::Frontend::new(words.iter().copied(), &Default::default()).parse().ok()?;
    let options = naga::back::msl::Options { lang_version: (2, 4), ..Default::default() };
    let (text, _) = naga::back::msl::write_string(&module, &analyze(&module)?, &options, &Default::default()).ok()?;
    Some(text)
}
