//! Running a reference module and others on the same seeded inputs, and comparing what they leave.

use scoria_cpu::{Descriptor, Error, Outputs, Place, Report, Resources, Settings};
use scoria_ir::Module;
use scoria_ir::eval::Scalar;
use scoria_spirv::ExecutionModel;

use super::inputs::{self, Field, Seeded};

/// What came of one shader.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Same,
    Different(String),
    /// The reference has undefined behaviour on every seed, of this kind on the last.
    Undefined(&'static str),
    NoOutput,
    Unsupported(String),
}

pub(crate) struct Run {
    pub resources: Resources,
    report: Report,
    outputs: Outputs,
}

/// A reference's run on a seed that is free of undefined behaviour.
pub(crate) struct Trial {
    seed: u64,
    seeded: Seeded,
    expected: Run,
}

/// The IR of a module, with its specialization constants at their defaults.
pub(crate) fn load(words: &[u32]) -> Result<Module, String> {
    let mut module = scoria_spirv_reader::read(words).map_err(|error| error.to_string())?;
    scoria_opt::specialize(&mut module);
    Ok(module)
}

fn run(module: &Module, seed: u64, resources: &Resources) -> Result<Run, Error> {
    let settings = Settings { is_checked: true, subgroup_size: 8, step_limit: 1 << 19, ..Settings::default() };
    let mut resources = resources.clone();
    // Invocations that all store to one place race, so the tamer seeds run as few as can be.
    let is_tame = seed % inputs::STYLES >= inputs::STYLES / 2;
    let inputs = |invocation: usize, port| inputs::stage_input(seed, invocation, port);
    let (report, outputs) = match module.entry_points.first().map(|entry| entry.model) {
        Some(ExecutionModel::GLCompute) => {
            (scoria_cpu::dispatch(module, &settings, [1; 3], &mut resources)?, Outputs::default())
        }
        _ => scoria_cpu::shade(module, &settings, if is_tame { 1 } else { 16 }, &inputs, &mut resources)?,
    };
    Ok(Run { resources, report, outputs })
}

impl Trial {
    /// Takes the first of `seeds` on which `reference` is well defined and writes something.
    pub(crate) fn new(reference: &Module, seeds: impl Iterator<Item = u64>) -> Result<Self, Verdict> {
        let mut verdict = Verdict::NoOutput;
        for seed in seeds {
            let seeded = inputs::seeded(reference, seed);
            match run(reference, seed, &seeded.resources) {
                Err(Error::StepLimit(..)) => verdict = Verdict::Undefined("endless-loop"),
                Err(Error::Unsupported(what, _)) => return Err(Verdict::Unsupported(what)),
                Err(Error::Setup(_)) => {
                    return Err(Verdict::Unsupported("resources of different kinds at one binding".to_owned()));
                }
                Ok(Run { report, .. }) if !report.findings.is_empty() => {
                    verdict = Verdict::Undefined(report.findings[0].kind.name())
                }
                Ok(expected) => {
                    let has_value = expected.outputs.values.values().flatten().any(Option::is_some);
                    let has_effect = !expected.report.written.is_empty()
                        || !expected.report.printed.is_empty()
                        || expected.resources != seeded.resources;
                    if has_value || has_effect {
                        return Ok(Self { seed, seeded, expected });
                    }
                }
            }
        }
        Err(verdict)
    }

    pub(crate) fn inputs(&self) -> &Resources {
        &self.seeded.resources
    }

    /// Runs `module`, and says how it differs from the reference.
    pub(crate) fn check(&self, module: &Module) -> Result<(), String> {
        self.check_on(module, self.inputs(), Some)
    }

    /// The same, where `inputs` are the reference's and some more in later sets. `moved` says where each output
    /// is now, if anywhere.
    pub(crate) fn check_on(
        &self,
        module: &Module,
        inputs: &Resources,
        moved: fn(Place) -> Option<Place>,
    ) -> Result<(), String> {
        let (found, expected) = (run(module, self.seed, inputs).map_err(|error| error.to_string())?, &self.expected);
        if let Some(finding) = found.report.findings.first() {
            return Err(finding.to_string());
        }
        if (&found.outputs.discarded, &found.report.printed) != (&expected.outputs.discarded, &expected.report.printed)
        {
            return Err("it discards or prints otherwise".to_owned());
        }
        for (port, wanted) in &expected.outputs.values {
            let Some(place) = moved(port.place) else { continue };
            // Languages differ on whether a built-in is signed.
            let values = found.outputs.values.iter().find(|(other, _)| other.place == place).map(|(_, values)| values);
            for (invocation, wanted) in
                wanted.iter().enumerate().filter_map(|(invocation, bits)| Some((invocation, (*bits)?)))
            {
                let bits = values
                    .and_then(|values| values[invocation])
                    .ok_or_else(|| format!("{:?} is not written", port.place))?;
                agree(port.scalar, wanted, bits)
                    .map_err(|how| format!("{:?} of invocation {invocation} {how}", port.place))?;
            }
        }
        self.check_resources(&found.resources)
    }

    pub(crate) fn check_resources(&self, found: &Resources) -> Result<(), String> {
        let expected = &self.expected.resources;
        for ((binding, wanted), found) in expected.bindings.iter().zip(found.bindings.values()) {
            let same = |pair: (&Descriptor, &Descriptor)| match pair {
                (Descriptor::Buffer(wanted), Descriptor::Buffer(found)) => {
                    buffers_agree(&self.seeded.buffer_fields[binding], wanted, found)
                }
                (Descriptor::Image(wanted), Descriptor::Image(found)) => {
                    let mut channels = wanted.texels.iter().flatten().zip(found.texels.iter().flatten());
                    channels.try_for_each(|(&wanted, &found)| {
                        agree(self.seeded.image_scalars[binding], wanted.into(), found.into())
                    })
                }
                _ => Ok(()),
            };
            wanted
                .iter()
                .zip(found)
                .try_for_each(same)
                .map_err(|how| format!("set {}, binding {}: {how}", binding.0, binding.1))?;
        }
        let mut addressed = self.seeded.addressed_fields.iter().zip(expected.addressed.iter().zip(&found.addressed));
        addressed
            .try_for_each(|(fields, (wanted, found))| buffers_agree(fields, wanted, found))
            .map_err(|how| format!("an addressed buffer: {how}"))
    }
}

/// Fields must agree by their types, and all other bytes exactly.
fn buffers_agree(fields: &[Field], wanted: &[u8], found: &[u8]) -> Result<(), String> {
    if wanted == found {
        return Ok(());
    }
    let mut rest = found.to_vec();
    for &(offset, scalar) in fields {
        let range = offset as usize..(offset + scalar.width().div_ceil(8)) as usize;
        let [a, b] = [wanted, found]
            .map(|bytes| bytes[range.clone()].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        agree(scalar, a, b).map_err(|how| format!("offset {offset} {how}"))?;
        rest[range.clone()].copy_from_slice(&wanted[range]);
    }
    rest.iter()
        .zip(wanted)
        .position(|(a, b)| a != b)
        .map_or(Ok(()), |offset| Err(format!("the padding at offset {offset} differs")))
}

/// Integers must be equal, and floats close.
fn agree(scalar: Scalar, wanted: u64, found: u64) -> Result<(), String> {
    if wanted == found {
        return Ok(());
    }
    if !scalar.is_float() {
        return Err(format!("is {found}, not {wanted}"));
    }
    let (a, b, tolerance) =
        (scalar.decode(wanted), scalar.decode(found), if scalar.width() < 32 { 1e-2 } else { 1e-4 });
    let is_close = a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0);
    if is_close || a.is_nan() && b.is_nan() { Ok(()) } else { Err(format!("is {b}, not {a}")) }
}
