//! Running a whole dispatch or draw: batches over threads, with their inputs and outputs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use scoria_ir::Module;
use scoria_spirv::{BuiltIn, ExecutionModel};

use crate::compile::{Program, compile};
use crate::machine::{Batch, Machine, Memory, Poison, unflatten};
use crate::{Error, Place, Port, Report, Resources, Settings};

/// The bits of an input for the invocation of a given number.
pub type Inputs<'a> = dyn Fn(usize, Port) -> u64 + Sync + 'a;

/// What the vertices or fragments produced, by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outputs {
    /// `None` where nothing was stored or, in checked mode, nothing defined.
    pub values: BTreeMap<Port, Vec<Option<u64>>>,
    pub discarded: Vec<bool>,
}

/// Runs a compute shader. Specialization constants take their defaults.
pub fn dispatch(
    module: &Module,
    settings: &Settings,
    workgroups: [u32; 3],
    resources: &mut Resources,
) -> Result<Report, Error> {
    let program = compile(module, settings, resources, &[ExecutionModel::GLCompute])?;
    let count = workgroups.iter().try_fold(program.width, |count, &side| count.checked_mul(side as usize));
    let count = count.ok_or_else(|| Error::Setup("there are too many workgroups to count".to_owned()))?;
    let size = program.workgroup_size;
    let inputs = |number: usize, port: Port| {
        let (lane, workgroup) = (number % program.width, unflatten(number / program.width, workgroups));
        let Place::BuiltIn { built_in, component } = port.place else { return 0 };
        let axis = component as usize % 3;
        u64::from(match built_in {
            BuiltIn::LocalInvocationId => unflatten(lane, size)[axis],
            BuiltIn::LocalInvocationIndex => lane as u32,
            BuiltIn::WorkgroupId => workgroup[axis],
            BuiltIn::GlobalInvocationId => {
                workgroup[axis].wrapping_mul(size[axis]).wrapping_add(unflatten(lane, size)[axis])
            }
            BuiltIn::NumWorkgroups => workgroups[axis],
            BuiltIn::WorkgroupSize => size[axis],
            _ => 0,
        })
    };
    Launch { program: &program, count, workgroups: Some(workgroups), inputs: &inputs }
        .run(settings, resources)
        .map(|(report, _)| report)
}

/// Runs a vertex or fragment shader `count` times. Each four fragments in a row are a quad: top left, top
/// right, bottom left, bottom right. `inputs` is not asked for the subgroup built-ins, and an input
/// that is interpolated anywhere in the pixel has the one value that it gives.
pub fn shade(
    module: &Module,
    settings: &Settings,
    count: usize,
    inputs: &Inputs<'_>,
    resources: &mut Resources,
) -> Result<(Report, Outputs), Error> {
    let program = compile(module, settings, resources, &[ExecutionModel::Vertex, ExecutionModel::Fragment])?;
    Launch { program: &program, count, workgroups: None, inputs }.run(settings, resources)
}

struct Launch<'a> {
    program: &'a Program,
    count: usize,
    workgroups: Option<[u32; 3]>,
    inputs: &'a Inputs<'a>,
}

/// What one thread did.
#[derive(Default)]
struct Share {
    report: Report,
    printed: Vec<(usize, String)>,
    /// By batch.
    outputs: Vec<(usize, Outputs)>,
    error: Option<(usize, Error)>,
}

impl Launch<'_> {
    fn run(&self, settings: &Settings, resources: &mut Resources) -> Result<(Report, Outputs), Error> {
        let batches = self.count.div_ceil(self.program.width);
        let (next, threads) =
            (AtomicUsize::new(0), if settings.is_checked { 1 } else { settings.threads.min(batches) });
        let shares: Vec<Share> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(|| self.work(&next, batches))).collect();
            let own = self.work(&next, batches);
            others
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .chain([own])
                .collect()
        });

        let mut all = Share::default();
        for share in shares {
            all.report.findings.extend(share.report.findings);
            all.report.written.extend(share.report.written);
            all.printed.extend(share.printed);
            all.outputs.extend(share.outputs);
            all.error = all.error.into_iter().chain(share.error).min_by_key(|(batch, _)| *batch);
        }
        if let Some((_, error)) = all.error {
            return Err(error);
        }
        all.report.written.sort_unstable();
        all.report.written.dedup();
        all.printed.sort_by_key(|(batch, _)| *batch);
        all.report.printed = all.printed.into_iter().map(|(_, text)| text).collect();
        all.outputs.sort_by_key(|(batch, _)| *batch);
        let mut outputs = Outputs::default();
        for (_, part) in all.outputs {
            part.values.into_iter().for_each(|(port, values)| outputs.values.entry(port).or_default().extend(values));
            outputs.discarded.extend(part.discarded);
        }
        self.program.write_back(resources);
        Ok((all.report, outputs))
    }

    /// Takes batches in ascending order, so that one may wait for an earlier one.
    fn work(&self, next: &AtomicUsize, batches: usize) -> Share {
        let (program, storage) = (self.program, Memory::own_storage(self.program));
        let mut machine = Machine::new(program, Memory::new(program, &storage), self.workgroups);
        let mut share = Share::default();
        for number in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < batches) {
            machine.begin(Batch { number, lanes: program.width.min(self.count - number * program.width) });
            self.fill_inputs(&mut machine);
            if let Err(error) = machine.run() {
                next.store(batches, Relaxed);
                share.error = Some((number, error));
            } else if self.workgroups.is_none() {
                share.outputs.push((number, collect_outputs(&mut machine)));
            }
        }
        let objects = program.objects.iter().zip(&machine.memory.objects);
        share.report.written =
            objects.filter(|(_, state)| state.was_written).filter_map(|(object, _)| object.binding).collect();
        (share.report.findings, share.printed) = (machine.findings, machine.printed);
        share
    }

    fn fill_inputs(&self, machine: &mut Machine<'_>) {
        let Batch { number, lanes } = machine.batch;
        for slot in &self.program.inputs {
            for lane in 0..lanes {
                let bits = subgroup_input(slot.port, lane, self.program)
                    .unwrap_or_else(|| (self.inputs)(number * self.program.width + lane, slot.port));
                machine.store(
                    slot.object,
                    slot.offset,
                    slot.bytes,
                    lane,
                    slot.port.scalar.truncate(bits),
                    Poison::NONE,
                );
            }
        }
    }
}

fn subgroup_input(port: Port, lane: usize, program: &Program) -> Option<u64> {
    let (Place::BuiltIn { built_in, component }, size) = (port.place, program.subgroup_size) else { return None };
    let own = 1u128 << (lane % size);
    let mask = |lanes: u128| ((lanes & u128::MAX >> (128 - size)) >> (32 * component % 128)) as u64;
    Some(match built_in {
        BuiltIn::SubgroupSize => size as u64,
        BuiltIn::SubgroupLocalInvocationId => (lane % size) as u64,
        BuiltIn::SubgroupId => (lane / size) as u64,
        BuiltIn::NumSubgroups => program.width.div_ceil(size) as u64,
        BuiltIn::SubgroupEqMask => mask(own),
        BuiltIn::SubgroupLtMask => mask(own - 1),
        BuiltIn::SubgroupLeMask => mask(own | (own - 1)),
        BuiltIn::SubgroupGeMask => mask(!(own - 1)),
        BuiltIn::SubgroupGtMask => mask(!(own | (own - 1))),
        _ => return None,
    })
}

fn collect_outputs(machine: &mut Machine<'_>) -> Outputs {
    let (program, lanes) = (machine.program, 0..machine.batch.lanes);
    let mut outputs = Outputs {
        values: BTreeMap::new(),
        discarded: lanes.clone().map(|lane| machine.discarded.contains(lane)).collect(),
    };
    for slot in &program.outputs {
        let value = |lane: usize| {
            let at = machine
                .memory
                .locate(slot.object, slot.offset, slot.bytes, lane)
                .filter(|_| !machine.discarded.contains(lane))?;
            let (bits, poison) = machine.memory.read(slot.object, at, slot.bytes);
            (poison != Poison::UNWRITTEN && machine.require_defined(poison, lane)).then_some(bits)
        };
        outputs.values.insert(slot.port, lanes.clone().map(value).collect());
    }
    outputs
}
