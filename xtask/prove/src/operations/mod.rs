//! `cargo xtask operations`: the executor against a Vulkan or OpenCL driver, one operation at a time.
//!
//! The executor and the optimizer share an evaluator, so only an outside opinion can check it. Each
//! family in `families.txt` becomes one shader for each of its types, and each of its lines is
//! evaluated on every pair of some edge-case values.

mod inputs;

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, ensure};
use scoria::Optimization;
use scoria_cpu::{Descriptor, Resources, Sampler, Settings};

use crate::compare::load;
use crate::driver::Driver;

/// One for each pair of values.
const INVOCATIONS: usize = inputs::VALUES * inputs::VALUES;
const WORKGROUPS: [u32; 3] = [INVOCATIONS as u32 / 64, 1, 1];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the families with this in their name.
    #[arg(long, default_value = "")]
    only: String,
    /// Translate to OpenCL C, and run that in place of Vulkan.
    #[arg(long)]
    opencl: bool,
}

enum Peer {
    Vulkan(Box<Driver>),
    OpenCl(scoria_opencl::Device),
}

impl Peer {
    /// Gives what it lacks, if it cannot run the shader.
    fn dispatch(&self, words: &[u32], resources: &mut Resources) -> Result<Option<String>> {
        let device = match self {
            Self::Vulkan(driver) => return driver.dispatch(words, WORKGROUPS, resources).map(|_| None),
            Self::OpenCl(device) => device,
        };
        let translation = scoria_opencl::Guarded::new(load(words).map_err(|error| anyhow!(error))?, None);
        match translation.map(|translation| translation.dispatch(device, WORKGROUPS, resources)) {
            Err(refusal) => Ok(Some(refusal.message)),
            Ok(Err(scoria_opencl::Error::Unsupported(what))) => Ok(Some(what)),
            Ok(outcome) => Ok(outcome.map(|_| None)?),
        }
    }

    fn subgroup_size(&self) -> u32 {
        if let Self::Vulkan(driver) = self { driver.subgroup_size } else { Settings::default().subgroup_size }
    }
}

struct Family<'a> {
    name: &'a str,
    types: Vec<&'a str>,
    /// Each line's mark, which says how it is compared, and its text.
    lines: Vec<(char, &'a str)>,
}

impl Family<'_> {
    fn all() -> Result<Vec<Self>> {
        let mut families = Vec::<Self>::new();
        for line in include_str!("families.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (mark, text) = line.split_once(' ').with_context(|| format!("a line without a mark: {line}"))?;
            match (mark.strip_suffix(':'), families.last_mut()) {
                (Some(name), _) => families.push(Family { name, types: text.split(' ').collect(), lines: Vec::new() }),
                (None, family) => family.context("a line outside a family")?.lines.push((mark.parse()?, text)),
            }
        }
        Ok(families)
    }

    fn expressions(&self) -> impl Iterator<Item = (char, &str)> {
        self.lines.iter().copied().filter(|(mark, _)| !matches!(mark, '+' | ';'))
    }

    fn shader(&self, ty: &str) -> Result<String> {
        let (mut globals, mut body, mut slot) = (String::new(), String::new(), 0);
        for &(mark, text) in &self.lines {
            let value = match mark {
                '+' => writeln!(globals, "{text}").map(|()| None)?,
                ';' => writeln!(body, "{text};").map(|()| None)?,
                'i' => Some(format!("u64vec4({text})")),
                _ => Some(format!("doubleBitsToUint64(dvec4({text}))")),
            };
            if let Some(value) = value {
                writeln!(body, "results[{slot} * {INVOCATIONS} + n] = {value};")?;
                slot += 1;
            }
        }
        let (kind, bits) = ty.split_at(1);
        let (name, source) = match kind {
            "i" => ("int", "integers"),
            "u" => ("uint", "integers"),
            _ => ("float", "floats"),
        };
        let defines = format!(
            "#define T {name}{bits}_t\n#define V {ty}vec4\n#define M {ty}mat2\n#define BITS {bits}\n#define SOURCE {source}"
        );
        Ok(include_str!("frame.comp")
            .replace("@defines", &defines)
            .replace("@globals", &globals)
            .replace("@body", &body))
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let peer =
        if args.opencl { Peer::OpenCl(scoria_opencl::Device::new()?) } else { Peer::Vulkan(Driver::new()?.into()) };
    let (mut compared, mut differing) = (0, 0);
    for family in Family::all()?.iter().filter(|family| family.name.contains(&args.only)) {
        for ty in &family.types {
            let words = crate::compile_compute(&family.shader(ty)?, Optimization::None)
                .with_context(|| format!("{} {ty}", family.name))?;
            for sampler in inputs::samplers(family.name.contains("sampling")) {
                let given = inputs::resources(ty, family.expressions().count() * INVOCATIONS, sampler);
                let (mut theirs, about) = (given.clone(), || format!("{} {ty}", family.name));
                if let Some(lacking) = peer.dispatch(&words, &mut theirs).with_context(about)? {
                    println!("{} is set aside: {lacking}", about());
                    break;
                }
                let differences = compare(&peer, family, ty, &words, sampler, [&given, &theirs]).with_context(about)?;
                differences.iter().for_each(|how| println!("{} {ty}: {how}", family.name));
                (compared, differing) = (compared + family.expressions().count(), differing + differences.len());
            }
        }
    }
    println!("{compared} operations on {INVOCATIONS} inputs each, {differing} with a difference");
    ensure!(differing == 0, "the executor and the driver disagree");
    Ok(())
}

/// The checked and the unchecked executor take different paths, so both are compared.
fn compare(
    peer: &Peer,
    family: &Family<'_>,
    ty: &str,
    words: &[u32],
    sampler: Sampler,
    [given, theirs]: [&Resources; 2],
) -> Result<Vec<String>> {
    let module = load(words).map_err(|error| anyhow!(error))?;
    let mut differences = Vec::new();
    for is_checked in [false, true] {
        let (settings, mut ours) =
            (Settings { is_checked, subgroup_size: peer.subgroup_size(), ..Settings::default() }, given.clone());
        let report = scoria_cpu::dispatch(&module, &settings, WORKGROUPS, &mut ours)?;
        differences.extend(report.findings.iter().map(ToString::to_string));
        let (ours, theirs) = (results(&ours), results(theirs));
        for ((mark, text), (ours, theirs)) in
            family.expressions().zip(ours.chunks(4 * INVOCATIONS).zip(theirs.chunks(4 * INVOCATIONS)))
        {
            let Some(at) = (0..ours.len()).find(|&at| !agree(mark, ty, ours[at], theirs[at])) else { continue };
            let show = |bits: u64| if mark == 'i' { format!("{bits:#x}") } else { f64::from_bits(bits).to_string() };
            let with = if family.name.contains("sampling") { format!(" with {sampler:?}") } else { String::new() };
            differences.push(format!(
                "{text} in invocation {}{with}: ours {}, the driver's {}",
                at / 4,
                show(ours[at]),
                show(theirs[at])
            ));
        }
    }
    differences.sort();
    differences.dedup();
    Ok(differences)
}

fn results(resources: &Resources) -> Vec<u64> {
    match &resources.bindings[&(0, 0)][..] {
        [Descriptor::Buffer(bytes)] => bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect(),
        _ => Vec::new(),
    }
}

fn agree(mark: char, ty: &str, ours: u64, theirs: u64) -> bool {
    let tolerance = match (mark, ty) {
        ('i', _) => return ours == theirs,
        ('f', _) => 0.0,
        (_, "f16") => 2e-2,
        ('~', _) => 1e-3,
        _ => 1e-2,
    };
    let [ours, theirs] = [ours, theirs].map(f64::from_bits);
    ours == theirs || (ours.is_nan() && theirs.is_nan()) || (ours - theirs).abs() / ours.abs().max(1.0) <= tolerance
}
