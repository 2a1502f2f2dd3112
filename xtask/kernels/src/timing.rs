//! Taking times in turns.

use std::time::Instant;

use anyhow::Result;

/// The median seconds of each side. They take turns with a burst of runs, of which the first is not counted: it pays for
/// compiling, and for the GPU's switch from another side's context.
pub(crate) fn medians<const N: usize>(
    [turns, burst]: [usize; 2],
    mut sides: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..turns {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            side()?;
            for _ in 0..burst {
                let start = Instant::now();
                side()?;
                times.push(start.elapsed());
            }
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    }))
}
