//! Seeded random command lists, valid and not, beside a model of the resources on the CPU.
//!
//! The model decides for itself whether each command is valid. Lists are recorded out of order and submitted in order.

use std::ops::Range;

use fastrand::Rng;
use scoria_gpu::*;

use crate::support::*;

const FORMAT: Format = Format::R32Uint;
const BUFFER_WORDS: usize = 48;

/// Both mix all that they read into what they write, so that a stale read shows.
const MIX: &str = "layout(local_size_x = 48) in; layout(push_constant) uniform Push { uint salt; };
    layout(binding = 0) readonly buffer Source { uint source[]; }; layout(binding = 1) buffer Sum { uint sum[]; };
    layout(binding = 2) uniform usampler2D picture;
    void main() { uint at = gl_LocalInvocationIndex; sum[at] = sum[at] * 3 + source[at] + texelFetch(picture, ivec2(0), 0).x + salt; }";
const PAINT: &str =
    "layout(binding = 0) readonly buffer Source { uint source[]; }; layout(binding = 2) uniform usampler2D picture;
    layout(location = 0) out uint color;
    void main() { color = source[uint(gl_FragCoord.x)] + texelFetch(picture, ivec2(0), 0).x + uint(gl_FragCoord.y); }";

/// A texture, a mip level and a layer.
type Plane = (usize, u32, u32);

/// A box in some layers of one mip level. It may be out of bounds or empty.
#[derive(Clone, Debug)]
struct Area {
    texture: usize,
    mip: u32,
    layers: Range<u32>,
    origin: [u32; 3],
    size: [u32; 3],
}

/// Some words of a buffer.
type Words = (usize, Range<usize>);

#[derive(Clone, Debug)]
enum Command {
    Fill(Words, u32),
    Write(Words, u32),
    CopyWords(Words, Words),
    Clear(Plane, u32),
    WriteTexels(Area, u32),
    CopyTexels(Area, Area),
    Upload(Words, Area),
    Download(Area, Words),
    Mix { source: usize, sum: usize, picture: Plane, salt: u32 },
    Paint { source: usize, picture: Plane, target: Plane },
}

/// A place in the model: a texture and a mip level, and an index into that level's texels.
type Texel = (usize, usize, usize);

struct World<'a> {
    gpu: &'a Gpu,
    buffers: Vec<Buffer>,
    textures: Vec<Texture>,
    words: Vec<Vec<u32>>,
    /// By texture and mip level.
    texels: Vec<Vec<Vec<u32>>>,
}

struct Tools {
    mix: ComputePipeline,
    paint: GraphicsPipeline,
    nearest: Sampler,
}

fn mip_size(texture: &Texture, mip: u32) -> [u32; 3] {
    texture.size().map(|side| (side >> mip).max(1))
}

impl<'a> World<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let (sampled, target) = (TextureUsage::SAMPLED, TextureUsage::TARGET);
        let descs = [
            TextureDesc::d2(FORMAT, [6, 5]).array(3).all_mips().usage(sampled | target),
            TextureDesc::cube(FORMAT, 4).mips(2).usage(sampled | target | TextureUsage::STORAGE),
            TextureDesc::d2(FORMAT, [5, 5]).usage(target),
            TextureDesc::d2(FORMAT, [4, 6]).mips(2),
            TextureDesc::d3(FORMAT, [4, 3, 4]).mips(2),
        ];
        let textures = Vec::from(descs.map(|desc| gpu.texture(desc)));
        let level = |texture: &Texture, mip| {
            vec![0; (mip_size(texture, mip).iter().product::<u32>() * texture.layer_count()) as usize]
        };
        let texels =
            textures.iter().map(|texture| (0..texture.mip_count()).map(|mip| level(texture, mip)).collect()).collect();
        let size = 4 * BUFFER_WORDS as u64;
        let mut buffers: Vec<Buffer> = (0..3).map(|_| gpu.create_buffer(size, BufferUsage::STORAGE).unwrap()).collect();
        buffers.push(gpu.create_readback_buffer(size).unwrap());
        Self { gpu, words: vec![vec![0; BUFFER_WORDS]; buffers.len()], buffers, textures, texels }
    }

    /// A number below `end`, and now and then one past it.
    fn below(random: &mut Rng, end: u32) -> u32 {
        if random.u8(..24) == 0 { end } else { random.u32(..end.max(1)) }
    }

    fn random_words(&self, random: &mut Rng) -> Words {
        let start = Self::below(random, BUFFER_WORDS as u32 / 2) as usize;
        (
            random.usize(..self.buffers.len()),
            start..start + Self::below(random, (BUFFER_WORDS + 2 - start) as u32) as usize,
        )
    }

    fn random_plane(&self, random: &mut Rng) -> Plane {
        let index = random.usize(..self.textures.len());
        let texture = &self.textures[index];
        (index, Self::below(random, texture.mip_count()), Self::below(random, texture.layer_count()))
    }

    fn random_area(&self, random: &mut Rng) -> Area {
        let (texture, mip, layer) = self.random_plane(random);
        let limit = mip_size(&self.textures[texture], mip);
        let origin = limit.map(|side| random.u32(..side.div_ceil(2)));
        let mut count = |room: u32| if random.u8(..40) == 0 { 0 } else { 1 + Self::below(random, room.min(3)) };
        let size = [0, 1, 2].map(|axis| count(limit[axis] - origin[axis]));
        Area { texture, mip, layers: layer..layer + count(self.textures[texture].layer_count() - layer), origin, size }
    }

    fn random_command(&self, random: &mut Rng) -> Command {
        let (value, source, sum) =
            (random.u32(..), random.usize(..self.buffers.len()), random.usize(..self.buffers.len()));
        match random.u8(..12) {
            0 => Command::Fill(self.random_words(random), value),
            1 => Command::Write(self.random_words(random), value),
            2 => Command::CopyWords(self.random_words(random), self.random_words(random)),
            3 => Command::Clear(self.random_plane(random), value),
            4 => Command::WriteTexels(self.random_area(random), value),
            5 => Command::Upload(self.random_words(random), self.random_area(random)),
            6 => Command::Download(self.random_area(random), self.random_words(random)),
            7 => Command::Mix { source, sum, picture: self.random_plane(random), salt: value },
            8 => Command::Paint { source, picture: self.random_plane(random), target: self.random_plane(random) },
            _ => {
                let (from, mut to) = (self.random_area(random), self.random_area(random));
                let count = from.size[2] * from.layers.len() as u32;
                let (depth, layers) = if self.is_volume(to.texture) { (count, 1) } else { (1, count) };
                (to.size, to.layers.end) = ([from.size[0], from.size[1], depth], to.layers.start + layers);
                Command::CopyTexels(from, to)
            }
        }
    }

    fn is_volume(&self, texture: usize) -> bool {
        self.textures[texture].kind() == TextureKind::D3
    }

    fn word_places(&self, (buffer, range): &Words) -> Option<Vec<(usize, usize)>> {
        (!range.is_empty() && range.end <= BUFFER_WORDS).then(|| range.clone().map(|word| (*buffer, word)).collect())
    }

    fn texel_places(&self, area: &Area) -> Option<Vec<Texel>> {
        let texture = &self.textures[area.texture];
        let [width, height, depth] = mip_size(texture, area.mip);
        let along = |axis: usize| area.origin[axis]..area.origin[axis] + area.size[axis];
        let ranges =
            [(along(0), width), (along(1), height), (along(2), depth), (area.layers.clone(), texture.layer_count())];
        let is_valid = area.mip < texture.mip_count()
            && ranges.iter().all(|(range, limit)| !range.is_empty() && range.end <= *limit);
        let slices = area.layers.clone().flat_map(|layer| along(2).map(move |z| layer * depth + z));
        let rows = slices.flat_map(|slice| along(1).map(move |y| slice * height + y));
        let indices = rows.flat_map(|row| along(0).map(move |x| (row * width + x) as usize));
        is_valid.then(|| indices.map(|index| (area.texture, area.mip as usize, index)).collect())
    }

    fn plane_places(&self, (texture, mip, layer): Plane) -> Option<Vec<Texel>> {
        let size = mip_size(&self.textures[texture], mip);
        self.texel_places(&Area { texture, mip, layers: layer..layer + 1, origin: [0; 3], size })
    }

    /// The texels of a 2D plane whose texture has the usage.
    fn usable_plane(&self, plane: Plane, usage: TextureUsage) -> Option<Vec<Texel>> {
        self.plane_places(plane).filter(|_| !self.is_volume(plane.0) && self.textures[plane.0].usage().contains(usage))
    }

    fn storage_words(&self, buffer: usize) -> Option<Vec<u32>> {
        self.buffers[buffer].usage().contains(BufferUsage::STORAGE).then(|| self.words[buffer].clone())
    }

    fn get_texels(&self, places: &[Texel]) -> Vec<u32> {
        places.iter().map(|&(texture, mip, index)| self.texels[texture][mip][index]).collect()
    }

    fn set_texels(&mut self, places: &[Texel], values: impl IntoIterator<Item = u32>) {
        places.iter().zip(values).for_each(|(&(texture, mip, index), value)| self.texels[texture][mip][index] = value);
    }

    fn set_words(&mut self, places: &[(usize, usize)], values: impl IntoIterator<Item = u32>) {
        places.iter().zip(values).for_each(|(&(buffer, index), value)| self.words[buffer][index] = value);
    }

    /// Runs a command on the model, unless it is invalid.
    fn apply(&mut self, command: &Command) -> Option<()> {
        match command {
            Command::Fill(to, value) => self.set_words(&self.word_places(to)?, std::iter::repeat(*value)),
            Command::Write(to, seed) => self.set_words(&self.word_places(to)?, distinct(*seed, to.1.len())),
            Command::CopyWords(from, to) => {
                let (read, room) = (self.word_places(from)?, self.word_places(to)?);
                let written =
                    room.get(..read.len()).filter(|written| !written.iter().any(|place| read.contains(place)))?;
                self.set_words(written, self.words[from.0][from.1.clone()].to_vec());
            }
            Command::Clear(plane, value) => self.set_texels(&self.plane_places(*plane)?, std::iter::repeat(*value)),
            Command::WriteTexels(to, seed) => self.set_texels(&self.texel_places(to)?, distinct(*seed, to.count())),
            Command::CopyTexels(from, to) => {
                let read = self.texel_places(from)?;
                let written =
                    self.texel_places(to).filter(|written| !written.iter().any(|place| read.contains(place)))?;
                self.set_texels(&written, self.get_texels(&read));
            }
            Command::Upload(from, to) => {
                self.word_places(from).filter(|read| read.len() >= to.count())?;
                self.set_texels(&self.texel_places(to)?, self.words[from.0][from.1.clone()].to_vec());
            }
            Command::Download(from, to) => {
                let written = self.word_places(to).filter(|room| room.len() >= from.count())?;
                self.set_words(&written, self.get_texels(&self.texel_places(from)?));
            }
            &Command::Mix { source, sum, picture, salt } => {
                let extra = self.get_texels(&self.usable_plane(picture, TextureUsage::SAMPLED)?)[0].wrapping_add(salt);
                let pairs = self.storage_words(sum)?.into_iter().zip(self.storage_words(source)?);
                self.words[sum] =
                    pairs.map(|(old, new)| old.wrapping_mul(3).wrapping_add(new).wrapping_add(extra)).collect();
            }
            &Command::Paint { source, picture, target } => {
                let extra = self.get_texels(&self.usable_plane(picture, TextureUsage::SAMPLED)?)[0];
                let written = self.usable_plane(target, TextureUsage::TARGET).filter(|_| target != picture)?;
                let (row, width) = (self.storage_words(source)?, mip_size(&self.textures[target.0], target.1)[0]);
                self.set_texels(
                    &written,
                    (0..).map(|at| row[(at % width) as usize].wrapping_add(extra).wrapping_add(at / width)),
                );
            }
        }
        Some(())
    }

    fn slice(&self, (buffer, range): &Words) -> BufferSlice<'_> {
        self.buffers[*buffer].slice(4 * range.start as u64..4 * range.end as u64)
    }

    fn region(&self, area: &Area) -> Region<'_> {
        self.textures[area.texture]
            .region()
            .mip(area.mip)
            .layers(area.layers.clone())
            .origin(area.origin)
            .size(area.size)
    }

    fn view(&self, (texture, mip, layer): Plane) -> Result<TextureView> {
        self.textures[texture].view(&ViewDesc::new().mip(mip).layer(layer))
    }

    fn record(&self, tools: &Tools, list: &mut CommandList, command: &Command) -> Result<()> {
        match command {
            Command::Fill(to, value) => list.fill_buffer(self.slice(to), *value),
            Command::Write(to, seed) => list.write_buffer(self.slice(to), &distinct(*seed, to.1.len())),
            Command::CopyWords(from, to) => list.copy_buffer(self.slice(from), self.slice(to)),
            &Command::Clear((texture, mip, layer), value) => {
                list.clear_texture(self.textures[texture].region().mip(mip).layer(layer), [value; 4])
            }
            Command::WriteTexels(to, seed) => list.write_texture(self.region(to), &distinct(*seed, to.count())),
            Command::CopyTexels(from, to) => list.copy_texture(self.region(from), self.region(to)),
            Command::Upload(from, to) => list.copy_buffer_to_texture(self.slice(from), self.region(to)),
            Command::Download(from, to) => list.copy_texture_to_buffer(self.region(from), self.slice(to)),
            &Command::Mix { source, sum, picture, salt } => {
                let bindings = tools.mix.bindings(0).set(0, &self.buffers[source]).set(1, &self.buffers[sum]);
                let mut pass = list.compute(&tools.mix)?;
                pass.bind(&bindings.set(2, (&self.view(picture)?, &tools.nearest)).build()?)?;
                pass.push(&salt);
                pass.dispatch([1, 1, 1])
            }
            &Command::Paint { source, picture, target } => {
                let bindings = tools
                    .paint
                    .bindings(0)
                    .set(0, &self.buffers[source])
                    .set(2, (&self.view(picture)?, &tools.nearest));
                let mut pass = list.render(&[Target::load(&self.view(target)?)])?;
                pass.set_pipeline(&tools.paint)?;
                pass.bind(&bindings.build()?)?;
                pass.draw(0..3, 0..1)
            }
        }
    }

    fn assert_same(&self, seed: u64) {
        let words: Vec<Vec<u32>> = self.buffers.iter().map(|buffer| self.gpu.words(buffer)).collect();
        assert_eq!(words, self.words, "seed {seed}");
        for (texture, levels) in self.textures.iter().zip(&self.texels) {
            assert_eq!(self.gpu.texels(texture), levels.concat(), "seed {seed}: {texture:?}");
        }
    }
}

impl Area {
    fn count(&self) -> usize {
        self.size.iter().product::<u32>() as usize * self.layers.len()
    }
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn random_lists_leave_what_the_model_says() {
    const LISTS: usize = 4;
    const COMMANDS: usize = 60;
    let gpu = Gpu::new();
    let tools = Tools {
        mix: gpu.kernel(MIX),
        paint: gpu.graphics(covering(PAINT).color(FORMAT)),
        nearest: gpu.sampler(Filter::Nearest),
    };
    let seeds = std::env::var("SCORIA_TEST_SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut valid = 0;
    for seed in 0..seeds {
        let (mut random, mut world) = (Rng::with_seed(seed), World::new(&gpu));
        let mut judged = || {
            let command = world.random_command(&mut random);
            (world.apply(&command).is_some(), command)
        };
        let script: Vec<Vec<_>> = (0..LISTS).map(|_| (0..COMMANDS).map(|_| judged()).collect()).collect();
        let mut lists: Vec<CommandList> = (0..LISTS).map(|_| gpu.commands().unwrap()).collect();
        for (list, commands) in lists.iter_mut().zip(&script).rev() {
            for (is_valid, command) in commands {
                let outcome = world.record(&tools, list, command);
                assert_eq!(outcome.is_ok(), *is_valid, "seed {seed}: {command:?}: {outcome:?}");
                valid += usize::from(*is_valid);
            }
        }
        while !lists.is_empty() {
            gpu.submit(lists.drain(..random.usize(1..=lists.len()))).unwrap();
        }
        world.assert_same(seed);
    }
    let all = seeds as usize * LISTS * COMMANDS;
    println!("{valid} of {all} commands were valid");
    assert!(valid > all / 4 && valid < all * 3 / 4);
}
