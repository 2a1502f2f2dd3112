//! Running the hand-written code.

use anyhow::{Result, bail};
use scoria_gpu::{self as gpu, BufferUsage, ComputePipelineDesc, Shader};
use scoria_kernel::DeviceKind;
use scoria_opencl::{self as cl, Value};

pub(crate) struct Source {
    pub(crate) glsl: &'static str,
    /// Its kernel is `run`.
    pub(crate) opencl: &'static str,
    pub(crate) defines: Vec<(&'static str, usize)>,
    pub(crate) workgroup: [usize; 3],
    pub(crate) groups: [usize; 3],
}

pub(crate) enum Peer {
    Vulkan(gpu::Device),
    OpenCl(cl::Device),
}

/// A dispatch that is ready to run.
pub(crate) struct Prepared {
    objects: Objects,
    groups: [u32; 3],
    size: u32,
    output_bytes: usize,
}

enum Objects {
    Vulkan { device: gpu::Device, pipeline: gpu::ComputePipeline, bindings: gpu::Bindings, output: gpu::Buffer },
    OpenCl { kernel: cl::Kernel, inputs: Vec<cl::Buffer>, output: cl::Buffer },
}

impl Peer {
    pub(crate) fn open(kind: DeviceKind) -> Result<Self> {
        Ok(match kind {
            DeviceKind::Vulkan => Self::Vulkan(gpu::Device::new()?),
            DeviceKind::OpenCl => Self::OpenCl(cl::Device::new()?),
            _ => bail!("there is no hand-written code for the device `{kind}`"),
        })
    }

    pub(crate) fn prepare(
        &self,
        source: &Source,
        inputs: &[&[u8]],
        output_bytes: usize,
        size: u32,
    ) -> Result<Prepared> {
        let defines: String = source.defines.iter().map(|(name, value)| format!("#define {name} {value}u\n")).collect();
        let objects = match self {
            Self::Vulkan(device) => {
                let shader = Shader::compile("peer.comp", format!("#version 460\n{defines}{}", source.glsl))?;
                let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
                let output = device.create_buffer(output_bytes as u64, BufferUsage::STORAGE)?;
                let mut set = pipeline.bindings(0).set(inputs.len() as u32, &output);
                for (binding, bytes) in (0u32..).zip(inputs) {
                    set = set.set(binding, &device.create_buffer_with(bytes, BufferUsage::STORAGE)?);
                }
                Objects::Vulkan { device: device.clone(), bindings: set.build()?, pipeline, output }
            }
            Self::OpenCl(device) => {
                let workgroup = source.workgroup.map(|side| side as u32);
                let kernel = device.build(&(defines + source.opencl), "run", workgroup, "-cl-std=CL1.2")?;
                let upload = |bytes: &&[u8]| {
                    let mut buffer = device.create_buffer(bytes.len())?;
                    buffer.write(bytes).map(|()| buffer)
                };
                let inputs = inputs.iter().map(upload).collect::<cl::Result<_>>()?;
                Objects::OpenCl { kernel, inputs, output: device.create_buffer(output_bytes)? }
            }
        };
        Ok(Prepared { objects, groups: source.groups.map(|count| count as u32), size, output_bytes })
    }
}

impl Prepared {
    /// Waits for it.
    pub(crate) fn run(&self) -> Result<()> {
        match &self.objects {
            Objects::Vulkan { device, pipeline, bindings, .. } => {
                let mut list = device.commands()?;
                let mut pass = list.compute(pipeline)?;
                pass.bind(bindings)?;
                pass.push(&self.size);
                pass.dispatch(self.groups)?;
                Ok(device.submit([list])?.wait()?)
            }
            Objects::OpenCl { kernel, inputs, output } => {
                let size = Value::Bytes(bytemuck::bytes_of(&self.size));
                let arguments = inputs.iter().chain([output]).map(Value::Buffer).chain([size]);
                // SAFETY: each source takes these, and stays within them.
                Ok(unsafe { kernel.run(arguments, self.groups) }?)
            }
        }
    }

    pub(crate) fn output(&self) -> Result<Vec<f32>> {
        let mut numbers = vec![0.0; self.output_bytes / size_of::<f32>()];
        match &self.objects {
            Objects::Vulkan { device, output, .. } => device.read_buffer_into(output, &mut numbers)?,
            Objects::OpenCl { output, .. } => output.read(bytemuck::cast_slice_mut(&mut numbers))?,
        }
        Ok(numbers)
    }
}
