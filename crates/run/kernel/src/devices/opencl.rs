//! Running kernels as OpenCL C.

use std::sync::Mutex;

use scoria_opencl::{self as cl, Accesses, ArgumentKind, Value};

use super::{Backend, Dispatch, Executable, Limits, Memory, lock};
use crate::lower::STATUS_WORDS;
use crate::program::Program;
use crate::{Error, ErrorKind, Result};

fn convert(error: cl::Error) -> Error {
    let kind = match error {
        cl::Error::NoDevice(_) => ErrorKind::NoDevice,
        cl::Error::Unsupported(_) => ErrorKind::Unsupported,
        cl::Error::Driver(_) => ErrorKind::Driver,
    };
    Error::new(kind, error.to_string())
}

pub(super) struct OpenCl(cl::Device);

impl OpenCl {
    pub(super) fn open() -> Result<Self> {
        cl::Device::new().map(Self).map_err(convert)
    }
}

impl Backend for OpenCl {
    fn name(&self) -> &str {
        &self.0.adapter().name
    }

    fn limits(&self) -> Limits {
        let adapter = self.0.adapter();
        Limits {
            // OpenCL states no limit, so these are what the GPUs under it have.
            workgroup_count: [i32::MAX as u32 / adapter.workgroup_size[0].max(1), 65_535, 65_535],
            workgroup_size: adapter.workgroup_size,
            workgroup_invocations: adapter.workgroup_invocations,
            shared_bytes: adapter.shared_memory,
            buffer_bytes: adapter.buffer_size,
        }
    }

    fn allocate(&self, size: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(self.0.create_buffer(size).map_err(convert)?))
    }

    fn compile(&self, program: &Program) -> Result<Box<dyn Executable>> {
        let translation = cl::translate(program.module.clone(), None, Accesses::Trusted)
            .map_err(|error| error!(Unsupported, "{error}"))?;
        let kernel = self.0.compile(&translation).map_err(convert)?;
        Ok(Box::new(Built { device: self.0.clone(), translation, kernel, statuses: Mutex::default() }))
    }
}

impl Memory for cl::Buffer {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        cl::Buffer::write(self, bytes).map_err(convert)
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        cl::Buffer::read(self, bytes).map_err(convert)
    }
}

struct Built {
    device: cl::Device,
    translation: cl::Translation,
    kernel: cl::Kernel,
    /// Status buffers that are idle and still zero.
    statuses: Mutex<Vec<cl::Buffer>>,
}

impl Built {
    fn dispatch(&self, dispatch: &Dispatch<'_>, status: Option<(u32, &cl::Buffer)>) -> cl::Result<()> {
        let mut pushed = [0; 4 * crate::lower::MOST_PUSHED_WORDS];
        pushed[..dispatch.pushed.len()].copy_from_slice(dispatch.pushed);
        let values = self.translation.arguments.iter().map(|argument| {
            if let ArgumentKind::PushConstants(size) = argument.kind {
                return Value::Bytes(&pushed[..size as usize]);
            }
            let mut buffers = dispatch.buffers::<cl::Buffer>().chain(status);
            let found = buffers.find(|&(binding, _)| argument.descriptor == Some((0, binding)));
            Value::Buffer(found.expect("a dispatch has each buffer that its program uses").1)
        });
        // SAFETY: a kernel takes only buffers and push constants. It checks each access against the length that it is
        // given, unless its author has said in `unsafe` code that there is no need.
        unsafe { self.kernel.run(values, dispatch.groups) }
    }

    fn dispatch_with_status(&self, dispatch: &Dispatch<'_>, binding: u32) -> cl::Result<[u32; STATUS_WORDS]> {
        let (idle, mut words) = (lock(&self.statuses).pop(), [0; STATUS_WORDS]);
        let status = idle.map_or_else(|| self.device.create_buffer(size_of_val(&words)), Ok)?;
        self.dispatch(dispatch, Some((binding, &status)))?;
        status.read(bytemuck::cast_slice_mut(&mut words))?;
        if words[0] == 0 {
            lock(&self.statuses).push(status);
        }
        Ok(words)
    }
}

impl Executable for Built {
    fn run(&self, program: &Program, dispatch: &Dispatch<'_>) -> Result<[u32; STATUS_WORDS]> {
        match program.can_fail() {
            true => self.dispatch_with_status(dispatch, program.status_binding),
            false => self.dispatch(dispatch, None).map(|()| [0; STATUS_WORDS]),
        }
        .map_err(convert)
    }
}
