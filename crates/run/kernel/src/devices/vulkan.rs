//! Running kernels through `scoria-gpu`.

use std::sync::Mutex;

use scoria_gpu::{self as gpu, BufferUsage, ComputePipelineDesc, Shader};
use scoria_spirv::StorageClass;

use super::{Backend, Dispatch, Executable, Limits, Memory, lock};
use crate::lower::STATUS_WORDS;
use crate::program::Program;
use crate::{Error, ErrorKind, Result};

fn convert(error: gpu::Error) -> Error {
    let kind = match error.kind() {
        gpu::ErrorKind::NoDevice => ErrorKind::NoDevice,
        gpu::ErrorKind::Unsupported | gpu::ErrorKind::Shader => ErrorKind::Unsupported,
        _ => ErrorKind::Driver,
    };
    Error::new(kind, error.to_string())
}

pub(super) struct Vulkan(gpu::Device);

impl Vulkan {
    pub(super) fn open() -> Result<Self> {
        gpu::Device::new().map(Self).map_err(convert)
    }
}

impl Backend for Vulkan {
    fn name(&self) -> &str {
        self.0.adapter().name()
    }

    fn limits(&self) -> Limits {
        let limits = self.0.adapter().limits();
        Limits {
            workgroup_count: limits.workgroup_count,
            workgroup_size: limits.workgroup_size,
            workgroup_invocations: limits.workgroup_invocations,
            shared_bytes: limits.shared_memory.into(),
            buffer_bytes: limits.storage_range.min(limits.buffer_size),
        }
    }

    fn allocate(&self, size: usize) -> Result<Box<dyn Memory>> {
        let buffer = self.0.create_buffer(size as u64, BufferUsage::STORAGE).map_err(convert)?;
        Ok(Box::new(Storage { device: self.0.clone(), buffer }))
    }

    fn compile(&self, program: &Program) -> Result<Box<dyn Executable>> {
        if let Some(error) = &program.beyond_vulkan {
            return Err(error.clone());
        }
        let create = |keeps_special_floats: bool| {
            let shader =
                Shader::from_module(program.name, program.for_vulkan(keeps_special_floats)?).map_err(convert)?;
            self.0.create_compute_pipeline(&ComputePipelineDesc::new(&shader)).map_err(convert)
        };
        // Keeping them is optional in Vulkan, and a kernel is of use without it.
        let pipeline = match create(!program.is_fast_math) {
            Err(error) if error.kind() == ErrorKind::Unsupported => create(false),
            outcome => outcome,
        }?;
        let module = &program.module;
        let is_pushed = |&global| module.pointer_class(module.type_of(global)) == Some(StorageClass::PushConstant);
        let has_push_constants = module.globals.iter().any(is_pushed);
        Ok(Box::new(Pipeline { device: self.0.clone(), pipeline, has_push_constants, statuses: Mutex::default() }))
    }
}

struct Storage {
    device: gpu::Device,
    buffer: gpu::Buffer,
}

impl Memory for Storage {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.device.write_buffer(&self.buffer, bytes).and_then(|()| self.device.wait_idle()).map_err(convert)
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        self.device.read_buffer_into(self.buffer.slice(..bytes.len() as u64), bytes).map_err(convert)
    }
}

struct Pipeline {
    device: gpu::Device,
    pipeline: gpu::ComputePipeline,
    has_push_constants: bool,
    /// Status buffers that are idle and still zero. The host reads them in place, which spares each launch a copy.
    statuses: Mutex<Vec<gpu::Buffer>>,
}

impl Pipeline {
    fn dispatch(&self, dispatch: &Dispatch<'_>, status: Option<(u32, &gpu::Buffer)>) -> gpu::Result<()> {
        let mut list = self.device.commands()?;
        let mut pass = list.compute(&self.pipeline)?;
        if !dispatch.buffers.is_empty() || status.is_some() {
            let buffers = dispatch.buffers::<Storage>().map(|(binding, storage)| (binding, &storage.buffer));
            let set = buffers.chain(status).fold(self.pipeline.bindings(0), |set, (at, buffer)| set.set(at, buffer));
            pass.bind(&set.build()?)?;
        }
        if self.has_push_constants {
            pass.push_bytes(dispatch.pushed);
        }
        pass.dispatch(dispatch.groups)?;
        self.device.submit([list])?.wait()
    }

    fn dispatch_with_status(&self, dispatch: &Dispatch<'_>, binding: u32) -> gpu::Result<[u32; STATUS_WORDS]> {
        let (idle, mut words) = (lock(&self.statuses).pop(), [0; STATUS_WORDS]);
        let status = idle.map_or_else(|| self.device.create_readback_storage_buffer(size_of_val(&words) as u64), Ok)?;
        self.dispatch(dispatch, Some((binding, &status)))?;
        self.device.read_buffer_into(&status, &mut words)?;
        if words[0] == 0 {
            lock(&self.statuses).push(status);
        }
        Ok(words)
    }
}

impl Executable for Pipeline {
    fn run(&self, program: &Program, dispatch: &Dispatch<'_>) -> Result<[u32; STATUS_WORDS]> {
        match program.can_fail() {
            true => self.dispatch_with_status(dispatch, program.status_binding),
            false => self.dispatch(dispatch, None).map(|()| [0; STATUS_WORDS]),
        }
        .map_err(convert)
    }
}
