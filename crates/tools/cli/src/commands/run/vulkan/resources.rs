//! The executor's buffers, images and samplers, copied to a device and back.

use std::collections::BTreeMap;

use scoria_cpu::{Address, Descriptor, Image, Resources};
use scoria_gpu::{
    AddressMode, Bindings, BindingsBuilder, Buffer, BufferUsage, Compare, Device, Filter, Format, Resource, Sampler,
    SamplerDesc, Texture, TextureDesc, TextureUsage,
};
use scoria_interface::{DescriptorType, Facts, PipelineLayout, Scalar, Shader};
use scoria_spirv::{Decoration, Dim};

use super::super::images::channel_count;
use super::super::resources::Slot;
use super::Result;

/// The format that holds four channels of this type exactly as the executor does.
pub(super) fn wide_format(scalar: Scalar) -> Format {
    match scalar {
        _ if scalar.is_float() => Format::Rgba32Float,
        _ if scalar.is_signed() => Format::Rgba32Sint,
        _ => Format::Rgba32Uint,
    }
}

/// Where to read a descriptor back from.
enum Memory {
    None,
    Buffer(Buffer),
    /// A storage image, and a texture of the wide format that it is converted through.
    Texture(Texture, Texture),
}

struct Binding {
    resources: Vec<Resource>,
    memories: Vec<Memory>,
    may_be_written: bool,
    /// Whether the shader's code plainly stores to it.
    is_stored_to: bool,
}

pub(super) struct Uploaded(BTreeMap<(u32, u32), Binding>);

/// How the shader uses one binding.
struct Uploader<'a> {
    device: &'a Device,
    ty: DescriptorType,
    declared: Option<scoria_interface::Image>,
    is_compared: bool,
}

impl Uploaded {
    pub(super) fn new(device: &Device, shader: Shader<'_>, facts: &Facts, resources: &Resources) -> Result<Self> {
        let layout = PipelineLayout::for_shaders(&[shader]).map_err(|conflicts| conflicts[0].to_string())?;
        let mut bindings = BTreeMap::new();
        for entry in &layout.bindings {
            let key = (entry.set, entry.binding);
            let Some(descriptors) = resources.bindings.get(&key) else { continue };
            let slots =
                shader.module.descriptors().map(|(variable, descriptor)| Slot { variable, descriptor, element: 0 });
            let mut slots: Vec<Slot<'_>> = slots.filter(|slot| slot.key() == key).collect();
            slots.sort_by_key(|slot| !shader.entry.uses(slot.variable));
            let has = |id: u32| slots.iter().any(|slot| slot.variable.id == id);
            let uploader = Uploader {
                device,
                ty: entry.ty,
                declared: slots.iter().find_map(|slot| slot.image(shader)),
                is_compared: facts
                    .lookups
                    .iter()
                    .any(|lookup| lookup.is_comparison && (has(lookup.texture) || has(lookup.sampler))),
            };
            let uploads = descriptors.iter().map(|descriptor| uploader.upload(descriptor)).collect::<Result<Vec<_>>>();
            let (resources, memories) =
                uploads.map_err(|error| format!("`{}`: {error}", slots[0].variable.name))?.into_iter().unzip();
            let may_be_written =
                slots.iter().any(|slot| !shader.module.is_wholly(slot.variable, Decoration::NonWritable));
            let is_stored_to =
                slots.iter().any(|slot| shader.entry.uses(slot.variable) && facts.stored.contains(&slot.variable.id));
            bindings.insert(key, Binding { resources, memories, may_be_written, is_stored_to });
        }
        Ok(Self(bindings))
    }

    /// The set, the binding and the number of descriptors of each binding.
    pub(super) fn lengths(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        self.0.iter().map(|(&(set, binding), uploaded)| (set, binding, uploaded.resources.len() as u32))
    }

    pub(super) fn bindings<'a>(&self, start: impl Fn(u32) -> BindingsBuilder<'a>) -> scoria_gpu::Result<Vec<Bindings>> {
        let mut builders = BTreeMap::new();
        for (&(set, binding), uploaded) in &self.0 {
            let builder = builders.remove(&set).unwrap_or_else(|| start(set));
            builders.insert(set, builder.set_array(binding, uploaded.resources.iter().cloned()));
        }
        builders.into_values().map(BindingsBuilder::build).collect()
    }

    /// Brings back what the shader may have written. Returns the bindings that it stores to or has changed.
    pub(super) fn download(&self, device: &Device, resources: &mut Resources) -> Result<Vec<(u32, u32)>> {
        let mut written = Vec::new();
        for (key, descriptors) in &mut resources.bindings {
            let Some(binding) = self.0.get(key).filter(|binding| binding.may_be_written) else { continue };
            let mut has_changed = false;
            for (memory, descriptor) in binding.memories.iter().zip(descriptors) {
                has_changed |= memory.read_into(device, descriptor)?;
            }
            written.extend((has_changed || binding.is_stored_to).then_some(*key));
        }
        Ok(written)
    }
}

impl Memory {
    /// Returns whether the contents are new.
    fn read_into(&self, device: &Device, descriptor: &mut Descriptor) -> Result<bool> {
        let (image, texels) = match (self, descriptor) {
            (Self::Buffer(buffer), Descriptor::Buffer(bytes)) => {
                return Ok(std::mem::replace(bytes, device.read_buffer(buffer)?) != *bytes);
            }
            (Self::Buffer(buffer), Descriptor::Image(image)) => {
                let words = device.read_buffer::<u32>(buffer)?;
                let widen = |texel: &[u32]| std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(0));
                let texels = words.chunks(channel_count(image.format)).map(widen).collect();
                (image, texels)
            }
            (Self::Texture(texture, wide), Descriptor::Image(image)) => {
                convert(device, texture, wide)?;
                (image, device.read_texture::<[u32; 4]>(wide)?)
            }
            _ => return Ok(false),
        };
        let has_changed =
            image.texels.iter().zip(&texels).any(|(&old, &new)| image.quantize(old) != image.quantize(new));
        image.texels = texels;
        Ok(has_changed)
    }
}

fn convert(device: &Device, source: &Texture, destination: &Texture) -> Result<()> {
    let mut list = device.commands()?;
    if source.format() == destination.format() {
        // This keeps the bits of NaNs and denormals.
        list.copy_texture(source, destination)?;
    } else {
        list.blit(source, destination, Filter::Nearest)?;
    }
    device.submit([list])?;
    Ok(())
}

impl Uploader<'_> {
    fn upload(&self, descriptor: &Descriptor) -> Result<(Resource, Memory)> {
        let (image, sampler) = match descriptor {
            Descriptor::Buffer(bytes) => {
                let buffer = self.device.create_buffer_with(bytes, BufferUsage::UNIFORM | BufferUsage::STORAGE)?;
                return Ok(((&buffer).into(), Memory::Buffer(buffer)));
            }
            Descriptor::Sampler(sampler) => return Ok(((&self.sampler(sampler)?).into(), Memory::None)),
            Descriptor::Image(image) => (image, None),
            Descriptor::SampledImage(image, sampler) => (image, Some(sampler)),
        };
        let declared = self.declared.ok_or("it is not an image")?;
        let own_format = match declared.format_name() {
            Some(name) => Format::from_qualifier(&name).ok_or(format!("the format {name} needs --device cpu"))?,
            None => wide_format(declared.scalar),
        };
        if declared.dim == Dim::Buffer {
            return self.texel_buffer(image, own_format, declared.is_storage);
        }
        let Some(sampler) = sampler else { return self.storage_image(image, declared, own_format) };
        let texture = self.sampled_image(image, declared)?;
        let has_sampler = self.ty == DescriptorType::CombinedImageSampler;
        Ok((if has_sampler { (&texture, &self.sampler(sampler)?).into() } else { (&texture).into() }, Memory::None))
    }

    fn sampler(&self, sampler: &scoria_cpu::Sampler) -> Result<Sampler> {
        // As in the executor, integers are never filtered.
        let is_linear =
            sampler.filter == scoria_cpu::Filter::Linear && self.declared.is_none_or(|image| image.scalar.is_float());
        let desc =
            SamplerDesc::new(if is_linear { Filter::Linear } else { Filter::Nearest }).address(match sampler.address {
                Address::Repeat => AddressMode::Repeat,
                Address::MirroredRepeat => AddressMode::Mirror,
                Address::ClampToEdge => AddressMode::Clamp,
                Address::ClampToBorder => AddressMode::Border,
            });
        Ok(self.device.create_sampler(&if self.is_compared { desc.compare(Compare::LessOrEqual) } else { desc })?)
    }

    fn texel_buffer(&self, image: &Image, format: Format, is_storage: bool) -> Result<(Resource, Memory)> {
        let channels = channel_count(image.format);
        if format.block_bytes() as usize != 4 * channels {
            return Err("a texel buffer whose channels are not of 32 bits needs --device cpu".into());
        }
        let words: Vec<u32> = image.texels.iter().flat_map(|texel| &texel[..channels]).copied().collect();
        let usage = if is_storage { BufferUsage::STORAGE_TEXELS } else { BufferUsage::UNIFORM_TEXELS };
        let buffer = self.device.create_buffer_with(&words, usage)?;
        Ok(((&self.device.create_texel_view(&buffer, format)?).into(), Memory::Buffer(buffer)))
    }

    fn storage_image(
        &self,
        image: &Image,
        declared: scoria_interface::Image,
        format: Format,
    ) -> Result<(Resource, Memory)> {
        let wide = self.device.create_texture(&shape(image, declared, wide_format(declared.scalar)))?;
        let texture = self.device.create_texture(&shape(image, declared, format).usage(TextureUsage::STORAGE))?;
        self.device.write_texture(&wide, &image.texels)?;
        convert(self.device, &wide, &texture)?;
        Ok(((&texture).into(), Memory::Texture(texture, wide)))
    }

    fn sampled_image(&self, image: &Image, declared: scoria_interface::Image) -> Result<Texture> {
        let (format, channels) =
            if self.is_compared { (Format::Depth32Float, 1) } else { (wide_format(declared.scalar), 4) };
        let words: Vec<u32> = image.texels.iter().flat_map(|texel| &texel[..channels]).copied().collect();
        let texture = self.device.create_texture(&shape(image, declared, format))?;
        self.device.write_texture(&texture, &words)?;
        Ok(texture)
    }
}

fn shape(image: &Image, declared: scoria_interface::Image, format: Format) -> TextureDesc {
    let [width, height, _] = image.size;
    let (desc, count) = match declared.dim {
        Dim::Dim1D => (TextureDesc::d1(format, width), image.layers),
        Dim::Dim3D => (TextureDesc::d3(format, image.size), 1),
        Dim::Cube => (TextureDesc::cube(format, width), image.layers / 6),
        _ => (TextureDesc::d2(format, [width, height]), image.layers),
    };
    if declared.is_arrayed { desc.array(count) } else { desc }
}
