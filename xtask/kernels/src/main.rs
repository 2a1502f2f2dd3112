//! Times kernels in Rust beside the same algorithms in GLSL and in OpenCL C, and a launch beside bare Vulkan's.

#[path = "../../bench-gpu/src/bare.rs"]
mod bare;
mod launch;
mod nbody;
mod peers;
mod product;
mod reduction;
mod timing;

use anyhow::{Result, ensure};
use clap::Parser;
use scoria_kernel::{Buffer, Device, DeviceKind, Element, Timings};

use self::peers::Peer;

#[derive(Parser)]
#[command(name = "cargo xtask kernels")]
struct Args {
    /// The side of the matrices, a multiple of 16. The other sizes follow from it.
    #[arg(long, default_value_t = 4096)]
    side: usize,
    /// The kinds of device to time.
    #[arg(long, value_delimiter = ',', default_value = "vulkan,opencl")]
    devices: Vec<DeviceKind>,
    /// Print the OpenCL C that the unchecked kernels compile to, and time nothing.
    #[arg(long)]
    print: bool,
}

type Launch<T> = fn(&Device, usize, &[Buffer<T>], &mut Buffer<T>) -> scoria_kernel::Result<Timings>;

/// One algorithm, whose buffers hold floats.
struct Work<T> {
    name: String,
    /// It takes the inputs, the output and `size`.
    peer: peers::Source,
    size: usize,
    inputs: Vec<Vec<T>>,
    output_length: usize,
    unchecked: Launch<T>,
    checked: Launch<T>,
}

/// Small multiples of 1/64 with no short period, so that a wrong index shows.
fn numbers(count: usize, seed: u32) -> Vec<f32> {
    let period: Vec<f32> = (seed..seed + 10_007).map(|at| (at.wrapping_mul(0x9e37_79b9) >> 26) as f32 / 64.0).collect();
    let mut all = period.repeat(count.div_ceil(period.len()));
    all.truncate(count);
    all
}

impl<T: Element> Work<T> {
    fn measure(&self, device: &Device, peer: &Peer) -> Result<()> {
        let inputs = self.inputs.iter().map(|input| device.buffer(input)).collect::<Result<Vec<_>, _>>()?;
        let [mut unchecked, mut checked] = [device.zeros(self.output_length)?, device.zeros(self.output_length)?];
        let bytes: Vec<&[u8]> = self.inputs.iter().map(|input| bytemuck::cast_slice(input)).collect();
        let by_hand = peer.prepare(&self.peer, &bytes, self.output_length * size_of::<T>(), self.size as u32)?;
        let [theirs, ours, with_checks] = timing::medians(
            [7, 5],
            [
                &mut || by_hand.run(),
                &mut || Ok((self.unchecked)(device, self.size, &inputs, &mut unchecked).map(drop)?),
                &mut || Ok((self.checked)(device, self.size, &inputs, &mut checked).map(drop)?),
            ],
        )?;
        let expected = by_hand.output()?;
        let scale = expected.iter().fold(0.0f32, |most, number| most.max(number.abs()));
        for found in [unchecked.read()?, checked.read()?] {
            let mut pairs = bytemuck::cast_slice::<T, f32>(&found).iter().zip(&expected);
            let agree = pairs.all(|(found, expected)| (found - expected).abs() <= 1e-4 * scale);
            ensure!(agree && scale > 0.0, "{}: the results differ from the hand-written code's", self.name);
        }
        let [name, kind] = [self.name.clone(), device.kind().to_string()];
        let (ratio, cost) = (ours / theirs, with_checks / ours);
        let [theirs, ours, with_checks] = [theirs, ours, with_checks].map(|seconds| seconds * 1e3);
        println!("| {name} | {kind} | {theirs:.3} ms | {ours:.3} ms | {ratio:.3} | {with_checks:.3} ms | {cost:.2} |");
        Ok(())
    }
}

fn main() -> Result<()> {
    let Args { side, devices, print } = Args::parse();
    ensure!(side > 0 && side.is_multiple_of(16), "the side must be a multiple of 16");
    if print {
        for code in [product::unchecked::code(), reduction::unchecked::<8>::code(), nbody::unchecked::code()] {
            println!("{}", code?.opencl()?);
        }
        return Ok(());
    }
    for kind in devices {
        let (device, peer) = (Device::new(kind)?, Peer::open(kind)?);
        println!("\n{device}\n\n| Work | Device | By hand | Unchecked | Over by hand | Checked | Over unchecked |");
        println!("|---|---|---|---|---|---|---|");
        product::work(side).measure(&device, &peer)?;
        reduction::work::<1>(8 * side * side).measure(&device, &peer)?;
        reduction::work::<8>(8 * side * side).measure(&device, &peer)?;
        nbody::work(32 * side).measure(&device, &peer)?;
        if let Peer::Vulkan(vulkan) = &peer {
            launch::measure(&device, vulkan)?;
        }
    }
    Ok(())
}
