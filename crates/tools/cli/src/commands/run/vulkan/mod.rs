//! `scoria run --device vulkan`: the same launch and data as for the executor, through `scoria-gpu`.

mod resources;
mod stages;

use std::error::Error;

use scoria_cpu::{Outputs, Report, Resources};
use scoria_gpu::{Buffer, BufferUsage, ComputePipelineDesc, Device, Shader};
use scoria_interface::{Facts, Stage};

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

pub(super) fn run(args: &Args, input: &Reflected, entry_point: usize, launch: &Launch<'_>) -> Result<Ran> {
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
