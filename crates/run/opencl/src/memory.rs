//! Buffers. Each transfer has finished when it returns.

use std::ptr::null_mut;

use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};

use crate::{Device, Result};

pub struct Buffer {
    memory: opencl3::memory::Buffer<u8>,
    device: Device,
}

impl Device {
    /// Makes a buffer of at least `size` zeros.
    pub fn create_buffer(&self, size: usize) -> Result<Buffer> {
        let size = size.max(1);
        // SAFETY: it is given no memory of the host's.
        let mut memory =
            unsafe { opencl3::memory::Buffer::create(&self.0.context, CL_MEM_READ_WRITE, size, null_mut()) }?;
        // SAFETY: the driver copies the pattern before it returns.
        unsafe { self.0.queue.enqueue_fill_buffer(&mut memory, &[0], 0, size, &[]) }?.wait()?;
        Ok(Buffer { memory, device: self.clone() })
    }
}

impl Buffer {
    /// Replaces its first bytes.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            // SAFETY: the call blocks until it has read the slice, and the driver checks the buffer's size.
            unsafe { self.device.0.queue.enqueue_write_buffer(&mut self.memory, CL_BLOCKING, 0, bytes, &[]) }?
                .wait()?;
        }
        Ok(())
    }

    /// Copies out its first bytes.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        if !bytes.is_empty() {
            // SAFETY: the call blocks until it has filled the slice, and the driver checks the buffer's size.
            unsafe { self.device.0.queue.enqueue_read_buffer(&self.memory, CL_BLOCKING, 0, bytes, &[]) }?;
        }
        Ok(())
    }

    pub(crate) fn handle(&self) -> cl_mem {
        self.memory.get()
    }
}
