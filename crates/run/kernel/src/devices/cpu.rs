//! Running kernels with Scoria's own executor.

use std::sync::Mutex;

use scoria_cpu::{Descriptor, Finding, Kind, Resources, Settings};

use super::{Backend, Dispatch, Executable, Limits, Memory, lock};
use crate::lower::STATUS_WORDS;
use crate::program::Program;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Cpu {
    pub(super) is_checked: bool,
}

impl Backend for Cpu {
    fn name(&self) -> &str {
        "Scoria's executor"
    }

    fn limits(&self) -> Limits {
        Limits {
            workgroup_count: [u32::MAX; 3],
            workgroup_size: [1024; 3],
            workgroup_invocations: 1024,
            shared_bytes: 1 << 20,
            buffer_bytes: 1 << 31,
        }
    }

    fn allocate(&self, size: usize) -> Result<Box<dyn Memory>> {
        let mut bytes = Vec::new();
        ensure!(bytes.try_reserve_exact(size).is_ok(), Driver, "the host has no memory left for {size} bytes");
        bytes.resize(size, 0);
        Ok(Box::new(Bytes(Mutex::new(bytes))))
    }

    fn compile(&self, _: &Program) -> Result<Box<dyn Executable>> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Box::new(Settings { is_checked: self.is_checked, step_limit: u64::MAX, threads, ..Settings::default() }))
    }
}

struct Bytes(Mutex<Vec<u8>>);

impl Memory for Bytes {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        lock(&self.0)[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(&lock(&self.0)[..bytes.len()]);
        Ok(())
    }
}

impl Executable for Settings {
    fn run(&self, program: &Program, dispatch: &Dispatch<'_>) -> Result<[u32; STATUS_WORDS]> {
        let mut resources = Resources { push_constants: dispatch.pushed.to_vec(), ..Resources::default() };
        let buffers = dispatch.buffers::<Bytes>().map(|(binding, bytes)| (binding, lock(&bytes.0).clone()));
        for (binding, bytes) in buffers.chain([(program.status_binding, vec![0; 4 * STATUS_WORDS])]) {
            resources.bindings.insert((0, binding), vec![Descriptor::Buffer(bytes)]);
        }
        let report = scoria_cpu::dispatch(&program.module, self, dispatch.groups, &mut resources);
        let report = report.map_err(|error| error!(Unsupported, "{error}"))?;

        let mut take = |binding: u32| match resources.bindings.remove(&(0, binding)).and_then(|mut it| it.pop()) {
            Some(Descriptor::Buffer(bytes)) => bytes,
            _ => unreachable!("the executor keeps its resources"),
        };
        for (binding, bytes) in dispatch.buffers::<Bytes>().filter(|(it, _)| report.written.contains(&(0, *it))) {
            *lock(&bytes.0) = take(binding);
        }
        let status: [u32; STATUS_WORDS] = bytemuck::pod_read_unaligned(&take(program.status_binding));
        // A kernel's other operations are defined, or only unspecified. A failure may itself cause races.
        let is_race = |finding: &Finding| matches!(finding.kind, Kind::DataRace | Kind::DivergentBarrier);
        report.findings.into_iter().find(is_race).filter(|_| status[0] == 0).map_or(Ok(status), |it| Err(race(it)))
    }
}

fn race(mut finding: Finding) -> Error {
    let line = finding.line.take();
    line.into_iter().fold(error!(Race, "{finding}"), |error, line| error.at_line(&line.file, line.line))
}
