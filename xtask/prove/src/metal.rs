//! Runs Metal source with clang and the stand-in for Metal's library, on the executor's resources.

use anyhow::{Context, Result, bail};
use scoria::{Msl, MslBinding, ToMslOptions};
use scoria_cpu::{Descriptor, Resources};
use xtask_metal::{Checker, Memory, Outcome, Runner, Texture};

use crate::compare::Trial;

pub(crate) struct Metal {
    checker: Checker,
    runner: Runner,
}

impl Metal {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self { checker: Checker::new()?, runner: Runner::new()? })
    }

    pub(crate) fn options() -> ToMslOptions {
        let mut options = ToMslOptions::default();
        // The stand-in's textures are not backed by buffers, and its texel buffers have one row.
        (options.version, options.native_texture_buffers, options.assert_layouts) = ((3, 2), true, true);
        options
    }

    /// Says how the source differs from the reference, or else whether it ran. Only a kernel that samples nothing can.
    pub(crate) fn check(&self, msl: &Msl, trial: &Trial) -> Result<bool, String> {
        let mut resources = trial.inputs().clone();
        let has_run = self.run(msl, &mut resources).map_err(|error| format!("{error:#}"))?;
        if has_run { trial.check_resources(&resources).map(|()| true) } else { Ok(false) }
    }

    fn run(&self, msl: &Msl, resources: &mut Resources) -> Result<bool> {
        if let Some(errors) = self.checker.errors(&msl.source)? {
            bail!("{errors}");
        }
        // An unsized array of descriptors is a buffer of pointers, which the runner cannot make.
        let has_tables = msl.source.contains("_binding [[buffer(");
        let Some(workgroup_size) = msl.workgroup_size.filter(|_| !has_tables) else { return Ok(false) };
        let mut memory = memory_of(msl, resources)?;
        if self.runner.run(&msl.source, workgroup_size, &mut memory)? == Outcome::CannotRun {
            return Ok(false);
        }
        for binding in &msl.bindings {
            let descriptors = binding.descriptor.and_then(|descriptor| resources.bindings.get_mut(&descriptor));
            for (element, descriptor) in (0..).zip(descriptors.into_iter().flatten()) {
                read_back(&memory, binding, element, descriptor);
            }
        }
        resources.addressed = memory.addressed;
        Ok(true)
    }
}

/// Binds everything as the translation's report says, as a host would.
fn memory_of(msl: &Msl, resources: &Resources) -> Result<Memory> {
    let (mut memory, mut sizes) = (Memory { addressed: resources.addressed.clone(), ..Memory::default() }, Vec::new());
    let push_constants = vec![Descriptor::Buffer(resources.push_constants.clone())];
    for binding in &msl.bindings {
        let descriptors =
            binding.descriptor.map_or(Some(&push_constants), |descriptor| resources.bindings.get(&descriptor));
        for (element, descriptor) in (0..).zip(descriptors.context("a binding has no descriptor")?) {
            match (descriptor, binding.indices.buffer, binding.indices.texture) {
                (Descriptor::Buffer(bytes), Some(first), _) => {
                    memory.buffers.insert(first + element, bytes.clone());
                    if let Some(slot) = binding.size_slot.map(|first| (first + element) as usize) {
                        sizes.resize(sizes.len().max(slot + 1), 0);
                        sizes[slot] = bytes.len() as u32;
                    }
                }
                (Descriptor::Image(image) | Descriptor::SampledImage(image, _), _, Some(first)) => {
                    let texture = Texture { size: image.size, layers: image.layers, texels: image.texels.clone() };
                    memory.textures.insert(first + element, texture);
                }
                _ => {}
            }
        }
    }
    memory
        .buffers
        .extend(msl.sizes_buffer.map(|index| (index, sizes.iter().flat_map(|size| size.to_le_bytes()).collect())));
    Ok(memory)
}

fn read_back(memory: &Memory, binding: &MslBinding, element: u32, descriptor: &mut Descriptor) {
    match (descriptor, binding.indices.buffer, binding.indices.texture) {
        (Descriptor::Buffer(bytes), Some(first), _) => bytes.clone_from(&memory.buffers[&(first + element)]),
        // The stand-in knows no formats.
        (Descriptor::Image(image), _, Some(first)) => {
            image.texels =
                memory.textures[&(first + element)].texels.iter().map(|&texel| image.quantize(texel)).collect();
        }
        _ => {}
    }
}
