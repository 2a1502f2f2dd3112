//! Times `scoria-gpu` beside wgpu and beside bare Vulkan, on the adapter that `scoria-gpu` chooses:
//!
//! ```sh
//! cargo run --release --manifest-path xtask/bench-gpu/Cargo.toml
//! ```

mod bare;
mod ours;
mod theirs;

use std::time::{Duration, Instant};

use anyhow::Result;

/// The draws or dispatches of a frame, and the sets of bindings that they take turns with.
const COMMANDS: usize = 10_000;
const SETS: usize = 1_000;
const FRAMES: usize = 31;
const LAUNCHES: usize = 2_001;

/// Does the work once, and returns the time that counts.
type Timed<'a> = &'a dyn Fn() -> Result<Duration>;

/// The processor time that this thread spends in `work`, which leaves out a driver that runs shaders on other threads.
fn cpu_time<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place for the result.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    let start = now();
    let result = work();
    (now() - start, result)
}

fn wall_time(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

/// Runs the two in turn, and prints their medians.
fn compare(name: &str, peer: &str, rounds: usize, sides: [Timed<'_>; 2]) -> Result<()> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (side, times) in sides.iter().zip(&mut times) {
            times.push(side()?);
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() * 1e6
    });
    println!("| {name} | {ours:.1} µs | {theirs:.1} µs ({peer}) | {:.2} |", ours / theirs);
    Ok(())
}

fn main() -> Result<()> {
    let device = scoria_gpu::Device::new()?;
    let (ours, theirs) = (ours::Scene::new(&device)?, theirs::Scene::new(device.adapter().name())?);
    let bare = bare::Launch::new(&device)?;
    println!("{}, {}\n", device.adapter().name(), device.adapter().driver());
    println!("| Work | Scoria | Peer | Ratio |\n|---|---|---|---|");
    compare("Record and submit 10,000 draws", "wgpu", FRAMES, [&|| ours.draws(), &|| theirs.draws()])?;
    compare("Record and submit 10,000 dispatches", "wgpu", FRAMES, [&|| ours.dispatches(), &|| theirs.dispatches()])?;
    let launches: [Timed<'_>; 2] = [&|| wall_time(|| ours.launch()), &|| wall_time(|| bare.run())];
    compare("Launch one dispatch and wait", "bare Vulkan", LAUNCHES, launches)
}
