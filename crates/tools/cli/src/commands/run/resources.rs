//! A shader's buffers, images, samplers and push constants, from the command line or by default.

use clap::ValueEnum;
use scoria_cpu::{Address, Descriptor, Filter, Image, Resources, Sampler};
use scoria_interface::{DescriptorType, Scalar, Shader, Type, Variable};
use scoria_spirv::{Decoration, Dim};

use super::contents::{Reader, grow, leading_type};
use super::place::Place;
use super::{Assignment, assignment, extent, images};

/// The longest array of descriptors.
const MAX_DESCRIPTORS: u32 = 1 << 16;

#[derive(Debug, clap::Args)]
#[group(id = "resources")]
#[command(next_help_heading = "Data")]
pub(super) struct Args {
    /// A buffer, as SET.BINDING or by name, with @FILE or with values such as f32:1,2,0*100.
    #[arg(long, value_name = "RESOURCE=DATA", value_parser = assignment)]
    buffer: Vec<Assignment>,
    /// The push constants, in the same forms.
    #[arg(long, value_name = "DATA")]
    push: Option<String>,
    /// One member of a block or of the push constants, such as time=1.5 or lights[1].color=1,0,0.
    #[arg(long, value_name = "MEMBER=VALUES", value_parser = assignment)]
    uniform: Vec<Assignment>,
    /// A texture or a storage image: a PNG file, or a size such as 64x64 for a blank one.
    #[arg(long, visible_alias = "image", value_name = "RESOURCE=FILE", value_parser = assignment)]
    texture: Vec<Assignment>,
    /// A buffer for buffer references, whose address is the value &NAME.
    #[arg(long, value_name = "NAME=DATA", value_parser = assignment)]
    memory: Vec<Assignment>,
    /// How every sampler filters.
    #[arg(long, value_enum, default_value = "linear")]
    filter: FilterName,
    /// What every sampler finds beyond an image's edge.
    #[arg(long, value_enum, default_value = "repeat")]
    address: AddressName,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FilterName {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum AddressName {
    Repeat,
    Mirror,
    Edge,
    Border,
}

/// One descriptor of a variable.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub(super) variable: &'a Variable,
    pub(super) descriptor: scoria_interface::Descriptor,
    pub(super) element: u32,
}

impl<'a> Slot<'a> {
    /// The one that `SET.BINDING`, a variable's name or a block's name means, with `[INDEX]` in an array.
    pub(super) fn find(shader: Shader<'a>, text: &str) -> Result<Self, String> {
        let indexed = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (name, element) = indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))).unwrap_or((text, 0));
        let mut slots: Vec<Self> =
            shader.module.descriptors().map(|(variable, descriptor)| Self { variable, descriptor, element }).collect();
        slots.sort_by_key(|slot| !shader.entry.uses(slot.variable));
        let is_named = |slot: &&Self| slot.numbers() == name || is_called(shader, slot.variable, name);
        match slots.iter().find(is_named) {
            Some(&slot) if element < slot.descriptor.count.unwrap_or(MAX_DESCRIPTORS) => Ok(slot),
            Some(slot) => Err(format!("`{}` has no element {element}", slot.variable.name)),
            None => {
                let known: Vec<String> =
                    slots.iter().map(|slot| format!("{} ({})", slot.numbers(), slot.variable.name)).collect();
                Err(format!(
                    "the shader has no resource `{name}`; it has {}",
                    if known.is_empty() { "none".into() } else { known.join(", ") }
                ))
            }
        }
    }

    pub(super) fn key(self) -> (u32, u32) {
        (self.descriptor.set, self.descriptor.binding)
    }

    fn numbers(self) -> String {
        format!("{}.{}", self.descriptor.set, self.descriptor.binding)
    }

    pub(super) fn image(self, shader: Shader<'_>) -> Option<scoria_interface::Image> {
        let types = &shader.module.types;
        if let Type::Image(image) = types[types.unwrap_arrays(self.variable.ty).0] { Some(image) } else { None }
    }
}

fn is_called(shader: Shader<'_>, variable: &Variable, name: &str) -> bool {
    variable.name == name
        || shader.module.types.block(variable.ty).and_then(|block| block.name.as_deref()) == Some(name)
}

/// What a run is given.
pub(super) struct Bound {
    pub(super) resources: Resources,
    /// For each of `resources.addressed`: its name, the type to show it in, and what it held at first.
    pub(super) memories: Vec<(String, Scalar, Vec<u8>)>,
}

struct Binder<'a> {
    shader: Shader<'a>,
    reader: Reader<'a>,
    sampler: Sampler,
    /// How many invocations there are along each axis.
    extent: [u32; 3],
    given: Vec<(Slot<'a>, Descriptor)>,
    resources: Resources,
}

impl Args {
    /// `address_of` gives the address of each `--memory`, by its index.
    pub(super) fn bind(
        &self,
        shader: Shader<'_>,
        extent: [u32; 3],
        address_of: impl Fn(usize) -> u64,
    ) -> Result<Bound, String> {
        let names: Vec<_> =
            self.memory.iter().enumerate().map(|(index, (name, _))| (name.as_str(), address_of(index))).collect();
        let (reader, sampler) = (Reader { memories: &names }, self.sampler());
        let mut binder = Binder { shader, reader, sampler, extent, given: Vec::new(), resources: Resources::default() };
        let mut memories = Vec::new();
        let context = |flag: &'static str, left: &str| {
            let left = left.to_owned();
            move |error: String| format!("{}: {error}", format!("--{flag} {left}").trim_end())
        };
        for (name, data) in &self.memory {
            let words = (0..).map(|index| (4 * index, Scalar::U32));
            let bytes = reader.bytes(data, words).map_err(context("memory", name))?;
            memories.push((name.clone(), leading_type(data).unwrap_or(Scalar::U32), bytes.clone()));
            binder.resources.addressed.push(bytes);
        }
        self.buffer.iter().try_for_each(|(name, data)| binder.buffer(name, data).map_err(context("buffer", name)))?;
        self.texture
            .iter()
            .try_for_each(|(name, file)| binder.texture(name, file).map_err(context("texture", name)))?;
        binder.bind_all()?;
        binder.push_constants(self.push.as_deref()).map_err(context("push", ""))?;
        self.uniform
            .iter()
            .try_for_each(|(path, values)| binder.member(path, values).map_err(context("uniform", path)))?;
        Ok(Bound { resources: binder.resources, memories })
    }

    fn sampler(&self) -> Sampler {
        let filter = match self.filter {
            FilterName::Nearest => Filter::Nearest,
            FilterName::Linear => Filter::Linear,
        };
        let address = match self.address {
            AddressName::Repeat => Address::Repeat,
            AddressName::Mirror => Address::MirroredRepeat,
            AddressName::Edge => Address::ClampToEdge,
            AddressName::Border => Address::ClampToBorder,
        };
        Sampler { filter, mipmap: filter, address, ..Sampler::default() }
    }
}

impl<'a> Binder<'a> {
    fn block(&self, variable: &Variable) -> Place<'a> {
        Place::of_block(&self.shader.module.types, variable.ty)
    }

    fn block_size(&self, variable: &Variable) -> u64 {
        let types = &self.shader.module.types;
        types.size(types.unwrap_arrays(variable.ty).0)
    }

    fn image_descriptor(&self, declared: scoria_interface::Image, image: Image) -> Descriptor {
        if declared.is_storage { Descriptor::Image(image) } else { Descriptor::SampledImage(image, self.sampler) }
    }

    fn buffer(&mut self, name: &str, data: &str) -> Result<(), String> {
        let slot = Slot::find(self.shader, name)?;
        let descriptor = match (slot.descriptor.ty, slot.image(self.shader)) {
            (DescriptorType::UniformBuffer | DescriptorType::StorageBuffer, _) => {
                let mut bytes = self.reader.bytes(data, self.block(slot.variable).scalars())?;
                if !data.starts_with('@') && leading_type(data).is_none() {
                    grow(&mut bytes, self.block_size(slot.variable))?;
                }
                Descriptor::Buffer(bytes)
            }
            (_, Some(declared)) if declared.dim == Dim::Buffer => {
                let scalars = (0..).map(|index| (4 * index, images::channel_type(declared.scalar)));
                let bytes = self.reader.bytes(data, scalars)?;
                let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
                let texels = words.chunks(images::channel_count(declared.format));
                let mut image = Image::new([texels.len() as u32, 1, 1], 1, 1, 1, declared.format);
                image.texels = texels
                    .map(|texel| image.quantize(std::array::from_fn(|index| texel.get(index).copied().unwrap_or(0))))
                    .collect();
                self.image_descriptor(declared, image)
            }
            (other, _) => return Err(format!("`{}` is a {other}, not a buffer", slot.variable.name)),
        };
        self.given.push((slot, descriptor));
        Ok(())
    }

    fn texture(&mut self, name: &str, file: &str) -> Result<(), String> {
        let slot = Slot::find(self.shader, name)?;
        let declared = slot
            .image(self.shader)
            .ok_or_else(|| format!("`{}` is a {}, not an image", slot.variable.name, slot.descriptor.ty))?;
        let image = match extent::<3>(file) {
            Ok(size) => blank(declared, size)?,
            Err(_) => {
                let picture =
                    images::read_png(file.strip_prefix('@').unwrap_or(file), declared.scalar, declared.format)?;
                let [width, height, _] = picture.size;
                // The slices or layers of a picture are squares, one below the other.
                let has_layers = declared.is_arrayed || matches!(declared.dim, Dim::Dim3D | Dim::Cube);
                let size =
                    if has_layers && height % width == 0 { [width, width, height / width] } else { picture.size };
                let image = blank(declared, size)?;
                if image.texels.len() != picture.texels.len() {
                    return Err(format!("a picture of {width}x{height} does not fit a {}", declared.name()));
                }
                Image { texels: picture.texels.iter().map(|&texel| picture.quantize(texel)).collect(), ..image }
            }
        };
        self.given.push((slot, self.image_descriptor(declared, image)));
        Ok(())
    }

    /// Binds what was given, and a default for each other descriptor of the variables that are used.
    fn bind_all(&mut self) -> Result<(), String> {
        let mut declared: Vec<_> = self.shader.module.descriptors().collect();
        // A sampler may share its binding with an image, which then brings it.
        declared
            .sort_by_key(|(variable, found)| (!self.shader.entry.uses(variable), found.ty == DescriptorType::Sampler));
        for (variable, descriptor) in declared {
            let first = Slot { variable, descriptor, element: 0 };
            let mut given: Vec<_> = self.given.extract_if(.., |(slot, _)| slot.key() == first.key()).collect();
            if self.resources.bindings.contains_key(&first.key())
                || given.is_empty() && !self.shader.entry.uses(variable)
            {
                continue;
            }
            let count = descriptor.count.or(given.iter().map(|(slot, _)| slot.element + 1).max()).unwrap_or(1);
            if count > MAX_DESCRIPTORS {
                return Err(format!("`{}` has more descriptors than the limit of {MAX_DESCRIPTORS}", variable.name));
            }
            let is_partly_given = !given.is_empty();
            let mut element = |element| match given.iter().rposition(|(slot, _)| slot.element == element) {
                Some(index) => Ok(given.remove(index).1),
                None => self.default_descriptor(first, is_partly_given),
            };
            let descriptors = (0..count).map(&mut element).collect::<Result<_, String>>()?;
            self.resources.bindings.insert(first.key(), descriptors);
        }
        Ok(())
    }

    /// Zeros, with room for a result from each invocation. A texture has no default, unless it fills a gap in an array.
    fn default_descriptor(&self, slot: Slot<'_>, is_gap: bool) -> Result<Descriptor, String> {
        let Slot { variable, descriptor, .. } = slot;
        let invocations = self.extent.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into()));
        Ok(match (descriptor.ty, slot.image(self.shader)) {
            (DescriptorType::Sampler, _) => Descriptor::Sampler(self.sampler),
            (DescriptorType::UniformBuffer | DescriptorType::StorageBuffer, _) => {
                let array_end = self
                    .block(variable)
                    .unsized_array()
                    .map(|(offset, stride)| offset.saturating_add(stride.saturating_mul(invocations)));
                let mut bytes = Vec::new();
                grow(&mut bytes, array_end.unwrap_or(self.block_size(variable)))?;
                Descriptor::Buffer(bytes)
            }
            (_, Some(declared)) if is_gap => self.image_descriptor(declared, blank(declared, [1; 3])?),
            (DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer, Some(declared))
                if !self.shader.module.is_wholly(variable, Decoration::NonWritable) =>
            {
                self.image_descriptor(declared, blank(declared, self.extent)?)
            }
            (_, Some(declared)) => {
                let (flag, data) =
                    if declared.dim == Dim::Buffer { ("buffer", "VALUES") } else { ("texture", "FILE.png") };
                return Err(format!(
                    "the shader reads `{}`: give it with --{flag} {}={data}",
                    variable.name,
                    slot.numbers()
                ));
            }
            (other, None) => return Err(format!("`{}` is of the type {other}, which cannot be given", variable.name)),
        })
    }

    fn push_constants(&mut self, data: Option<&str>) -> Result<(), String> {
        let blocks = self.shader.module.push_constants();
        let Some((variable, range)) = blocks.min_by_key(|(variable, _)| !self.shader.entry.uses(variable)) else {
            return data.map_or(Ok(()), |_| Err("the shader has no push constants".into()));
        };
        if let Some(data) = data {
            self.resources.push_constants = self.reader.bytes(data, self.block(variable).scalars())?;
        }
        grow(&mut self.resources.push_constants, range.end)
    }

    fn member(&mut self, path: &str, values: &str) -> Result<(), String> {
        let module = self.shader.module;
        let blocks = module.descriptors().map(|(variable, found)| (variable, Some((found.set, found.binding))));
        let blocks = blocks.chain(module.push_constants().map(|(variable, _)| (variable, None)));
        let place_in = |variable: &Variable| {
            let within = path.split_once('.').filter(|(first, _)| is_called(self.shader, variable, first));
            self.block(variable).find(within.map_or(path, |(_, rest)| rest))
        };
        let found: Vec<_> = blocks.filter_map(|(variable, key)| Some((variable, key, place_in(variable)?))).collect();
        let (key, place) = match found[..] {
            [(_, key, place)] => (key, place),
            [] => return Err("no block has such a member".into()),
            [(a, ..), (b, ..), ..] => {
                return Err(format!("say which is meant: `{}.{path}` or `{}.{path}`", a.name, b.name));
            }
        };
        let buffer =
            match key.map(|key| self.resources.bindings.get_mut(&key).and_then(|elements| elements.first_mut())) {
                None => &mut self.resources.push_constants,
                Some(Some(Descriptor::Buffer(bytes))) => bytes,
                // No code uses the block.
                Some(_) => &mut Vec::new(),
            };
        self.reader.fill(buffer, values, place.scalars())
    }
}

/// An image of zeros. The side after an arrayed image's own ones counts its layers.
fn blank(declared: scoria_interface::Image, [x, y, z]: [u32; 3]) -> Result<Image, String> {
    let (size, layers) = match (declared.dim, declared.is_arrayed) {
        (Dim::Dim3D, _) => ([x, y, z], 1),
        (Dim::Dim1D, true) => ([x, 1, 1], y.saturating_mul(z)),
        (Dim::Dim1D | Dim::Buffer, _) => ([x.saturating_mul(y).saturating_mul(z), 1, 1], 1),
        (Dim::Cube, true) => ([x, y, 1], z.div_ceil(6).saturating_mul(6)),
        (Dim::Cube, false) => ([x, y, 1], 6),
        (_, is_arrayed) => ([x, y, 1], if is_arrayed { z } else { 1 }),
    };
    images::check_size(&[size[0], size[1], size[2], layers])?;
    Ok(Image::new(size, layers, 1, 1, declared.format))
}
