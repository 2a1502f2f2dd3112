//! Building a kernel, and launching it.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::program::Program;

use crate::{Buffer, Device, Error, Result, Translation};

/// A driver for the CPU keeps a whole workgroup's variables on one thread's stack, of which this is half the usual size.
const MOST_STACK_BYTES: u128 = 4 << 20;

pub struct Kernel {
    /// Its arguments are part of it, so one thread at a time sets them.
    handle: Mutex<opencl3::kernel::Kernel>,
    workgroup_size: [usize; 3],
    device: Device,
}

/// An argument of a kernel.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Buffer(&'a Buffer),
    Bytes(&'a [u8]),
    /// An image or a sampler.
    Handle(*mut c_void),
}

impl Device {
    /// First checks that the device has all that the translation needs.
    pub fn compile(&self, translation: &Translation) -> Result<Kernel> {
        let adapter = self.adapter();
        let lacks = |what: String| Err(Error::Unsupported(format!("{} lacks {what}", adapter.name)));
        if let Some(missing) =
            translation.extensions.iter().find(|it| !adapter.extensions.iter().any(|own| own == it.name))
        {
            return lacks(format!("{}, for {}", missing.name, missing.purpose));
        }
        let (size, count, sides) = (adapter.workgroup_size, adapter.workgroup_invocations, translation.workgroup_size);
        let invocations: u128 = sides.map(u128::from).iter().product();
        if (0..3).any(|axis| sides[axis] > size[axis]) || invocations > count.into() {
            return lacks(format!("room for a workgroup of {sides:?}: its limits are {size:?} and {count} in all"));
        }
        let stack = invocations * u128::from(translation.private_bytes);
        if adapter.is_cpu && stack > MOST_STACK_BYTES {
            return lacks(format!(
                "room for {stack} bytes of private memory in a workgroup: its limit is {MOST_STACK_BYTES}"
            ));
        }
        let standard = match (translation.needs_version_2, adapter.version.0) {
            (false, _) => "1.2",
            (true, ..=1) => return lacks("OpenCL 2.0, for an image that is both read and written".to_owned()),
            (true, 2) => "2.0",
            (true, _) => "3.0",
        };
        self.build(&translation.source, &translation.kernel, sides, &format!("-w -cl-std=CL{standard}"))
    }

    /// Builds any OpenCL C, and takes the kernel with this name.
    pub fn build(&self, source: &str, name: &str, workgroup_size: [u32; 3], options: &str) -> Result<Kernel> {
        let program = Program::create_and_build_from_source(&self.0.context, source, options)
            .map_err(|log| Error::Driver(format!("the OpenCL driver cannot build the kernel: {}", log.trim_end())))?;
        let handle = opencl3::kernel::Kernel::create(&program, name)?;
        let (shared, most) = (handle.get_local_mem_size(self.adapter().handle().id())?, self.adapter().shared_memory);
        if shared > most {
            let message = format!("{shared} bytes of shared memory are past the device's limit of {most}");
            return Err(Error::Unsupported(message));
        }
        Ok(Kernel {
            handle: Mutex::new(handle),
            workgroup_size: workgroup_size.map(|it| it as usize),
            device: self.clone(),
        })
    }
}

impl Kernel {
    /// Runs this many workgroups, and waits for them.
    ///
    /// # Safety
    ///
    /// The arguments must be of the kinds that the kernel takes, from its device, and it must stay within them.
    pub unsafe fn run<'a>(&self, arguments: impl IntoIterator<Item = Value<'a>>, groups: [u32; 3]) -> Result<()> {
        let invocations: [usize; 3] = std::array::from_fn(|axis| groups[axis] as usize * self.workgroup_size[axis]);
        let kernel = self.handle.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the caller vouches for each kind, and the driver copies the value before it returns.
            unsafe {
                match argument {
                    Value::Buffer(buffer) => kernel.set_arg(index, &buffer.handle()),
                    Value::Handle(handle) => kernel.set_arg(index, &handle),
                    Value::Bytes(bytes) => {
                        opencl3::kernel::set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())
                            .map_err(ClError)
                    }
                }
            }?;
        }
        let (queue, offsets, sides) = (&self.device.0.queue, std::ptr::null(), self.workgroup_size);
        // SAFETY: both arrays have three elements, and the caller vouches for the kernel.
        let started = unsafe {
            queue.enqueue_nd_range_kernel(kernel.get(), 3, offsets, invocations.as_ptr(), sides.as_ptr(), &[])
        };
        drop(kernel);
        match started {
            Err(ClError(CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES)) => {
                Err(Error::Unsupported(format!("the device has no room for a workgroup of {sides:?} of this kernel")))
            }
            started => Ok(started?.wait()?),
        }
    }
}
