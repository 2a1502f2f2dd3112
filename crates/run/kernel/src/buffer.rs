//! Buffers that stay on a device between launches.

use std::fmt;
use std::marker::PhantomData;

use crate::devices::Memory;
use crate::{Device, Element, Result};

/// Elements on a device. Pass it to a launch as you would a slice, and nothing is copied.
pub struct Buffer<T> {
    pub(crate) device: Device,
    pub(crate) memory: Box<dyn Memory>,
    pub(crate) shape: Vec<usize>,
    element: PhantomData<T>,
}

impl Device {
    /// Makes a buffer that holds a copy of `elements`.
    pub fn buffer<T: Element>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeros(elements.len())?;
        buffer.write(elements).map(|()| buffer)
    }

    /// Makes a buffer of `length` zeros.
    pub fn zeros<T: Element>(&self, length: usize) -> Result<Buffer<T>> {
        let memory = self.allocate(length, size_of::<T>())?;
        Ok(Buffer { device: self.clone(), memory, shape: vec![length], element: PhantomData })
    }
}

impl<T: Element> Buffer<T> {
    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives it the shape that it has as a [`Grid`](crate::Grid), which must have as many elements.
    pub fn with_shape(self, shape: &[usize]) -> Result<Self> {
        let (count, length) = (shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side)), self.len());
        ensure!(count == Some(length), Argument, "a buffer of {length} elements cannot have the shape {shape:?}");
        Ok(Self { shape: shape.to_vec(), ..self })
    }

    /// Replaces all of its elements.
    pub fn write(&mut self, elements: &[T]) -> Result<()> {
        self.check_length(elements)?;
        if size_of_val(elements) == 0 { Ok(()) } else { self.memory.write(bytemuck::cast_slice(elements)) }
    }

    /// Copies all of its elements to a slice.
    pub fn read_into(&self, elements: &mut [T]) -> Result<()> {
        self.check_length(elements)?;
        if size_of_val(elements) == 0 { Ok(()) } else { self.memory.read(bytemuck::cast_slice_mut(elements)) }
    }

    /// A copy of its elements.
    pub fn read(&self) -> Result<Vec<T>> {
        let mut elements = vec![T::zeroed(); self.len()];
        self.read_into(&mut elements).map(|()| elements)
    }

    fn check_length(&self, elements: &[T]) -> Result<()> {
        let (own, given) = (self.len(), elements.len());
        ensure!(own == given, Argument, "the buffer has {own} elements, but the slice has {given}");
        Ok(())
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("device", &self.device.name())
            .field("shape", &self.shape)
            .finish_non_exhaustive()
    }
}
