//! Moving data between the host and the device, outside a command list.

use std::time::Duration;

use bytemuck::{NoUninit, Pod};
use scoria_interface::copy::Direction;

use crate::{BufferSlice, Device, Region, Result};

impl Device {
    /// Writes `data` at the start of `destination`, after all that has been submitted and before all that is submitted
    /// later. It does not wait for the write.
    pub fn write_buffer<'a, T: NoUninit>(&self, destination: impl Into<BufferSlice<'a>>, data: &[T]) -> Result<()> {
        let (destination, bytes) = (destination.into(), as_bytes(data));
        self.queue().set_up(bytes.len() as u64, |recorder| recorder.write_buffer(destination, bytes))
    }

    /// Like [`Self::write_buffer`], for a region of a texture, which `data` must fill exactly.
    pub fn write_texture<'a, T: NoUninit>(&self, destination: impl Into<Region<'a>>, data: &[T]) -> Result<()> {
        let (destination, bytes) = (destination.into(), as_bytes(data));
        self.queue().set_up(bytes.len() as u64, |recorder| recorder.write_texture(&destination, bytes))
    }

    /// What `source` holds after all that has been submitted or written. It waits for that work or, for a
    /// [readback buffer](Self::create_readback_buffer), only for the work that wrote to the buffer.
    pub fn read_buffer<'a, T: Pod>(&self, source: impl Into<BufferSlice<'a>>) -> Result<Vec<T>> {
        let source = source.into();
        let span = source.resolve(self.context(), "read_buffer: the source")?;
        let mut values = zeroed(span.size).map_err(|error| error.about("read_buffer"))?;
        self.read_bytes(source, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Like [`Self::read_buffer`], into a slice that must have the size of `source`.
    pub fn read_buffer_into<'a, T: Pod>(&self, source: impl Into<BufferSlice<'a>>, values: &mut [T]) -> Result<()> {
        self.read_bytes(source.into(), bytemuck::try_cast_slice_mut(values).unwrap_or_default())
    }

    /// The texels of a region after all that has been submitted or written. It waits for that work.
    pub fn read_texture<'a, T: Pod>(&self, source: impl Into<Region<'a>>) -> Result<Vec<T>> {
        let source = source.into();
        let (_, size) = source.checked_buffer_copies(self.context(), "read_texture", Direction::ToBuffer)?;
        let mut values = zeroed(size).map_err(|error| error.about("read_texture"))?;
        let readback = self.create_readback_buffer(size)?;
        self.queue().set_up(size, |recorder| recorder.copy_texture_to_buffer(&source, (&readback).into()))?;
        self.read_buffer_into(&readback, &mut values)?;
        Ok(values)
    }

    fn read_bytes(&self, source: BufferSlice<'_>, bytes: &mut [u8]) -> Result<()> {
        let span = source.resolve(self.context(), "read_buffer: the source")?;
        let (size, room) = (span.size, bytes.len());
        ensure!(size == room as u64, Misuse, "read_buffer: the source has {size} bytes, but the values have {room}");
        if !span.buffer.is_readback() {
            let readback = self.create_readback_buffer(size)?;
            self.queue().set_up(size, |recorder| recorder.copy_buffer(source, (&readback).into()))?;
            return self.read_bytes((&readback).into(), bytes);
        }
        let mut finished = 0;
        loop {
            let mut queue = self.queue();
            queue.flush()?;
            let last_write = span.buffer.last_write();
            if last_write <= finished {
                // SAFETY: the last submission that writes the buffer has finished, and holding the queue keeps out
                // another. The span is within the buffer, and as long as `bytes`.
                unsafe { span.buffer.read_mapped(span.offset, bytes) };
                return Ok(());
            }
            drop(queue);
            if self.wait_for(last_write, Duration::MAX)? {
                finished = last_write;
            }
        }
    }
}

/// `cast_slice` would panic for a type of no size.
pub(crate) fn as_bytes<T: NoUninit>(data: &[T]) -> &[u8] {
    bytemuck::try_cast_slice(data).unwrap_or_default()
}

/// Values that fill `size` bytes.
fn zeroed<T: Pod>(size: u64) -> Result<Vec<T>> {
    let each = size_of::<T>() as u64;
    let is_whole = each > 0 && size.is_multiple_of(each);
    ensure!(is_whole, Misuse, "the source's {size} bytes are not a whole number of values of {each} bytes");
    let count = usize::try_from(size / each).unwrap_or(usize::MAX);
    let mut values = Vec::new();
    ensure!(values.try_reserve_exact(count).is_ok(), OutOfMemory, "the host has no memory left for {size} bytes");
    values.resize(count, T::zeroed());
    Ok(values)
}
