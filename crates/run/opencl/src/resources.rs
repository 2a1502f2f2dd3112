//! Running a translation on the executor's resources.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ptr::null_mut;

use opencl3::memory::{self as cl, ClMem};
use opencl3::types::{CL_BLOCKING, CL_TRUE, cl_image_desc, cl_image_format};
use scoria_cpu::{Address, Descriptor, Filter, Image, Resources, Sampler};
use scoria_ir::Module;
use scoria_ir::eval::Scalar;
use scoria_opencl_writer::Argument;
use scoria_spirv::Dim;

use crate::{Accesses, ArgumentKind, Buffer, Device, Error, Result, Translation, Value, translate};

/// A set and a binding, and an element.
type Slot = ((u32, u32), usize);

/// What the device holds for one launch. Variables that share a descriptor share its memory.
#[derive(Default)]
struct Uploaded {
    buffers: BTreeMap<Slot, (Buffer, [u8; 4])>,
    images: BTreeMap<Slot, DeviceImage>,
    samplers: BTreeMap<Slot, cl::Sampler>,
    push_constants: Vec<u8>,
}

struct DeviceImage {
    handle: cl::Image,
    region: [usize; 3],
    width: [u8; 4],
    channel: Scalar,
    /// What holds a texel buffer's texels.
    _storage: Option<Buffer>,
}

fn slot_of(argument: &Argument) -> Slot {
    (argument.descriptor.unwrap_or_default(), argument.element as usize)
}

/// A translation whose accesses are guarded, so that any resources are safe for it.
pub struct Guarded(Translation);

impl Guarded {
    pub fn new(module: Module, entry_point: Option<&str>) -> std::result::Result<Self, scoria_opencl_writer::Error> {
        translate(module, entry_point, Accesses::Guarded).map(Self)
    }

    /// Gives the set and the binding of each resource that it can write.
    pub fn dispatch(&self, device: &Device, groups: [u32; 3], resources: &mut Resources) -> Result<Vec<(u32, u32)>> {
        // SAFETY: its accesses are guarded.
        unsafe { device.dispatch(&self.0, groups, resources) }?;
        Ok(self.0.arguments.iter().filter(|it| it.is_written).filter_map(|it| it.descriptor).collect())
    }
}

impl Device {
    /// Builds and runs a translation, and updates the resources that it can write.
    ///
    /// # Safety
    ///
    /// The shader must stay within its buffers and arrays.
    pub unsafe fn dispatch(
        &self,
        translation: &Translation,
        groups: [u32; 3],
        resources: &mut Resources,
    ) -> Result<()> {
        let (kernel, mut uploaded) = (self.compile(translation)?, Uploaded::default());
        translation.arguments.iter().try_for_each(|argument| uploaded.add(self, argument, resources))?;
        // SAFETY: each value is of its argument's kind, and the caller vouches for the rest.
        unsafe { kernel.run(translation.arguments.iter().map(|argument| uploaded.value(argument)), groups) }?;
        for slot in translation.arguments.iter().filter(|argument| argument.is_written).map(slot_of) {
            match resources.bindings.get_mut(&slot.0).and_then(|all| all.get_mut(slot.1)) {
                Some(Descriptor::Buffer(bytes)) => uploaded.buffers[&slot].0.read(bytes)?,
                Some(Descriptor::Image(image)) => self.read_image(&uploaded.images[&slot], image)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Every image has four channels of 32 bits on the device, and gets its own format when it is read back.
    fn create_image(&self, image: &Image, dim: Dim, is_arrayed: bool, channel: Scalar) -> Result<DeviceImage> {
        let ([width, height, depth], layers) = (image.size.map(|side| side as usize), image.layers as usize);
        let (image_type, region) = match (dim, is_arrayed) {
            (Dim::Buffer, _) => (cl::CL_MEM_OBJECT_IMAGE1D_BUFFER, [width, 1, 1]),
            (Dim::Dim1D, false) => (cl::CL_MEM_OBJECT_IMAGE1D, [width, 1, 1]),
            (Dim::Dim1D, true) => (cl::CL_MEM_OBJECT_IMAGE1D_ARRAY, [width, layers, 1]),
            (Dim::Dim3D, _) => (cl::CL_MEM_OBJECT_IMAGE3D, [width, height, depth]),
            (_, false) => (cl::CL_MEM_OBJECT_IMAGE2D, [width, height, 1]),
            (_, true) => (cl::CL_MEM_OBJECT_IMAGE2D_ARRAY, [width, height, layers]),
        };
        if region.iter().product::<usize>() != image.texels.len() {
            return Err(Error::Unsupported("OpenCL has no images with several levels or samples".to_owned()));
        }
        let mut storage =
            (dim == Dim::Buffer).then(|| self.create_buffer(size_of_val(&image.texels[..]))).transpose()?;
        storage.iter_mut().try_for_each(|buffer| buffer.write(bytemuck::cast_slice(&image.texels)))?;
        let description = cl_image_desc {
            image_type,
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: storage.as_ref().map_or(null_mut(), Buffer::handle),
        };
        let image_channel_data_type = match channel {
            Scalar::I32 => cl::CL_SIGNED_INT32,
            Scalar::U32 => cl::CL_UNSIGNED_INT32,
            _ => cl::CL_FLOAT,
        };
        let format = cl_image_format { image_channel_order: cl::CL_RGBA, image_channel_data_type };
        let (flags, texels) = match storage {
            Some(_) => (cl::CL_MEM_READ_WRITE, null_mut()),
            None => (cl::CL_MEM_READ_WRITE | cl::CL_MEM_COPY_HOST_PTR, image.texels.as_ptr().cast_mut().cast()),
        };
        // SAFETY: the driver only reads the texels, during the call, and there are as many as it is told.
        let handle = unsafe { cl::Image::create(&self.0.context, flags, &format, &description, texels) }?;
        Ok(DeviceImage { handle, region, width: image.size[0].to_le_bytes(), channel, _storage: storage })
    }

    fn read_image(&self, DeviceImage { handle, region, .. }: &DeviceImage, image: &mut Image) -> Result<()> {
        let (mut texels, origin) = (vec![[0u32; 4]; region.iter().product()], [0; 3]);
        let (queue, target) = (&self.0.queue, texels.as_mut_ptr().cast());
        // SAFETY: the call blocks until it has written the region's texels, for which there is room.
        unsafe { queue.enqueue_read_image(handle, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, target, &[]) }?;
        image.texels = texels.into_iter().map(|texel| image.quantize(texel)).collect();
        Ok(())
    }

    fn create_sampler(&self, sampler: &Sampler, can_filter: bool) -> Result<cl::Sampler> {
        let addressing = match sampler.address {
            Address::Repeat => cl::CL_ADDRESS_REPEAT,
            Address::MirroredRepeat => cl::CL_ADDRESS_MIRRORED_REPEAT,
            Address::ClampToEdge => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Address::ClampToBorder => cl::CL_ADDRESS_CLAMP,
        };
        let filter =
            if can_filter && sampler.filter == Filter::Linear { cl::CL_FILTER_LINEAR } else { cl::CL_FILTER_NEAREST };
        Ok(cl::Sampler::create(&self.0.context, CL_TRUE, addressing, filter)?)
    }
}

impl Uploaded {
    fn add(&mut self, device: &Device, argument: &Argument, resources: &Resources) -> Result<()> {
        let slot = slot_of(argument);
        match (argument.kind, resources.bindings.get(&slot.0).and_then(|all| all.get(slot.1))) {
            (ArgumentKind::PushConstants(size), _) => {
                self.push_constants.clone_from(&resources.push_constants);
                self.push_constants.resize(size as usize, 0);
            }
            (ArgumentKind::Buffer | ArgumentKind::BufferSize, Some(Descriptor::Buffer(bytes))) => {
                if let Entry::Vacant(entry) = self.buffers.entry(slot) {
                    let size = u32::try_from(bytes.len()).unwrap_or(u32::MAX).to_le_bytes();
                    entry.insert((device.create_buffer(bytes.len())?, size)).0.write(bytes)?;
                }
            }
            (
                ArgumentKind::Image { dim, is_arrayed, channel },
                Some(Descriptor::Image(image) | Descriptor::SampledImage(image, _)),
            ) => _ = self.images.insert(slot, device.create_image(image, dim, is_arrayed, channel)?),
            // Its texel buffer has come before it.
            (ArgumentKind::TexelCount, _) => {}
            (ArgumentKind::Sampler, Some(Descriptor::Sampler(sampler) | Descriptor::SampledImage(_, sampler))) => {
                let can_filter = self.images.get(&slot).is_none_or(|image| image.channel.is_float());
                self.samplers.insert(slot, device.create_sampler(sampler, can_filter)?);
            }
            _ => return Err(Error::Unsupported(format!("nothing of its kind is bound for `{}`", argument.name))),
        }
        Ok(())
    }

    fn value(&self, argument: &Argument) -> Value<'_> {
        let slot = slot_of(argument);
        match argument.kind {
            ArgumentKind::Buffer => Value::Buffer(&self.buffers[&slot].0),
            ArgumentKind::BufferSize => Value::Bytes(&self.buffers[&slot].1),
            ArgumentKind::TexelCount => Value::Bytes(&self.images[&slot].width),
            ArgumentKind::PushConstants(_) => Value::Bytes(&self.push_constants),
            ArgumentKind::Image { .. } => Value::Handle(self.images[&slot].handle.get()),
            ArgumentKind::Sampler => Value::Handle(self.samplers[&slot].get()),
        }
    }
}
