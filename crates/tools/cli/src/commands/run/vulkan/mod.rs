//! `scoria run --device vulkan`: the same launch and data as for the executor, through `scoria-gpu`.

mod resources;
mod stages;

use std::error::Error;

use scoria::{Diagnostic, Severity};
use scoria_cpu::{Outputs, Report, Resources, Settings};
use scoria_gpu::{Buffer, BufferUsage, ComputePipelineDesc, Device, Shader};
use scoria_interface::{Facts, Stage};
use scoria_spirv::{Instruction, Module, Op, decode_string};

use self::resources::Uploaded;
use super::stages::Launch;
use super::{Args, Ran};
use crate::commands::input::Reflected;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What a launch of any stage works with.
struct Job<'a> {
    device: &'a Device,
    launch: &'a Launch<'a>,
    shader: Shader,
    uploaded: &'a Uploaded,
    push_constants: &'a [u8],
}

pub(super) fn run(
    args: &Args,
    input: &Reflected,
    entry_point: usize,
    launch: &Launch<'_>,
) -> std::result::Result<Ran, String> {
    refuse_executor_flags(args)?;
    execute(args, input, entry_point, launch).map_err(|error| error.to_string())
}

/// A warning, if the shader has something to print.
pub(super) fn lost_messages(input: &Reflected) -> Option<Diagnostic> {
    let imports_printf = |instruction: Instruction<'_>| {
        instruction.op == Op::ExtInstImport && decode_string(instruction.operand_words()) == "NonSemantic.DebugPrintf"
    };
    let prints = Module::new(input.module.words()).ok()?.instructions().map_while(|read| read.ok()).any(imports_printf);
    prints.then(|| Diagnostic::new(Severity::Warning, "debugPrintfEXT prints only with --device cpu"))
}

fn refuse_executor_flags(args: &Args) -> std::result::Result<(), String> {
    let usual = Settings::default();
    let flags = [
        ("--check", args.check),
        ("--subgroup-size", args.subgroup_size != usual.subgroup_size),
        ("--step-limit", args.step_limit != usual.step_limit),
        ("--threads", args.threads.is_some()),
    ];
    flags.iter().find(|(_, is_used)| *is_used).map_or(Ok(()), |(name, _)| Err(format!("{name} needs --device cpu")))
}

fn execute(args: &Args, input: &Reflected, entry_point: usize, launch: &Launch<'_>) -> Result<Ran> {
    let mut bound = args.resources.bind(launch.shader, launch.extent, Resources::address_of)?;
    let device = Device::new()?;
    let addressable = |bytes: &Vec<u8>| device.create_buffer(bytes.len() as u64, BufferUsage::ADDRESS);
    let memories = bound.resources.addressed.iter().map(addressable).collect::<scoria_gpu::Result<Vec<_>>>()?;
    if !memories.is_empty() {
        // The first reading gave their sizes. Only now are their addresses known, which any of the data may hold.
        let addresses = memories.iter().map(Buffer::address).collect::<scoria_gpu::Result<Vec<_>>>()?;
        bound = args.resources.bind(launch.shader, launch.extent, |index| addresses[index])?;
    }
    memories
        .iter()
        .zip(&bound.resources.addressed)
        .try_for_each(|(buffer, bytes)| device.write_buffer(buffer, bytes))?;

    let facts = Facts::read(input.module.words(), entry_point);
    let uploaded = Uploaded::new(&device, launch.shader, &facts, &bound.resources)?;
    let shader = Shader::from_module(&args.file, input.module.clone())?.entry_point(&launch.shader.entry.name);
    let job =
        Job { device: &device, launch, shader, uploaded: &uploaded, push_constants: &bound.resources.push_constants };
    let outputs = match launch.shader.entry.stage {
        Stage::Compute => job.dispatch().map(|()| Outputs::default())?,
        Stage::Vertex => job.shade_vertices()?,
        _ => job.shade_fragments()?,
    };

    let written = uploaded.download(&device, &mut bound.resources)?;
    for (buffer, bytes) in memories.iter().zip(&mut bound.resources.addressed) {
        device.read_buffer_into(buffer, bytes)?;
    }
    device.wait_idle()?;
    Ok((bound, Report { written, ..Report::default() }, outputs))
}

impl Job<'_> {
    fn dispatch(&self) -> Result<()> {
        let desc = ComputePipelineDesc::new(&self.shader);
        let desc =
            self.uploaded.lengths().fold(desc, |desc, (set, binding, length)| desc.array_length(set, binding, length));
        let pipeline = self.device.create_compute_pipeline(&desc)?;
        let mut list = self.device.commands()?;
        let mut pass = list.compute(&pipeline)?;
        self.uploaded.bindings(|set| pipeline.bindings(set))?.iter().try_for_each(|bindings| pass.bind(bindings))?;
        pass.push_bytes(self.push_constants);
        pass.dispatch(self.launch.groups)?;
        self.device.submit([list])?;
        Ok(())
    }
}
