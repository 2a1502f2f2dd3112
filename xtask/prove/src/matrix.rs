//! `cargo xtask matrix`: times a tiled matrix product on the executor and on the Vulkan driver.

use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use scoria_cpu::{Descriptor, Resources, Settings};

use crate::compare::load;
use crate::driver::Driver;

const SIDE: u32 = 512;
const TILE: u32 = 16;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The quickest of this many runs counts.
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let source = format!("#version 450\n#define SIDE {SIDE}\n#define TILE {TILE}\n{}", include_str!("matrix.comp"));
    let words = crate::compile_compute(&source, scoria::Optimization::Speed)?;
    // Small whole numbers, so that the product is exact in any order.
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrix =
        || vec![Descriptor::Buffer((0..SIDE * SIDE).flat_map(|_| f32::from(random.i8(-8..8)).to_le_bytes()).collect())];
    let mut ours =
        Resources { bindings: (0..3).map(|binding| ((0, binding), matrix())).collect(), ..Resources::default() };
    let (mut theirs, workgroups) = (ours.clone(), [SIDE / TILE, SIDE / TILE, 1]);

    // lavapipe takes a thread for each processor, unless LP_NUM_THREADS says otherwise.
    let threads = std::env::var("LP_NUM_THREADS").map_or_else(
        |_| Ok(std::thread::available_parallelism()?.get()),
        |count| count.parse().map_err(anyhow::Error::from),
    )?;
    let (module, settings) =
        (load(&words).map_err(|error| anyhow!(error))?, Settings { threads, ..Settings::default() });
    let mut times = Vec::new();
    for _ in 0..args.runs {
        let start = Instant::now();
        scoria_cpu::dispatch(&module, &settings, workgroups, &mut ours)?;
        times.push(start.elapsed());
    }
    // The driver compiles during its first run.
    let driver_time = Driver::new()?.time(&words, workgroups, &mut theirs, args.runs + 1)?;
    ensure!(ours == theirs, "the two products differ");
    let time = times.into_iter().min().unwrap_or_default();
    println!(
        "{SIDE} x {SIDE} on {threads} threads: executor {time:.1?}, driver {driver_time:.1?}, ratio {:.2}",
        time.div_duration_f64(driver_time)
    );
    Ok(())
}
