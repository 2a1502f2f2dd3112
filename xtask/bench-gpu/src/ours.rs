//! The work, through `scoria-gpu`. Each draw has a uniform buffer, a texture and a sampler. Each dispatch reads one
//! buffer and writes another.

use std::time::Duration;

use anyhow::Result;
use scoria_gpu::{
    Bindings, BufferUsage, CommandList, ComputePipeline, ComputePipelineDesc, Device, Fence, Filter, Format,
    GraphicsPipeline, GraphicsPipelineDesc, SamplerDesc, Shader, Target, Texture, TextureDesc, TextureUsage,
};

use crate::{COMMANDS, SETS, cpu_time};

const VERTEX: &str = "#version 450
    layout(binding = 0) uniform Place { vec4 place; };
    void main() { gl_Position = place; }";
const FRAGMENT: &str = "#version 450
    layout(binding = 1) uniform texture2D picture;
    layout(binding = 2) uniform sampler nearest;
    layout(location = 0) out vec4 color;
    void main() { color = texture(sampler2D(picture, nearest), vec2(0.5)); }";
const COMPUTE: &str = "#version 450
    layout(binding = 0) readonly buffer Source { uint source; };
    layout(binding = 1) buffer Sum { uint sum; };
    void main() { sum += source; }";

pub struct Scene {
    device: Device,
    target: Texture,
    graphics: GraphicsPipeline,
    graphics_sets: Vec<Bindings>,
    compute: ComputePipeline,
    compute_sets: Vec<Bindings>,
}

impl Scene {
    pub fn new(device: &Device) -> Result<Self> {
        let format = Format::Rgba8Unorm;
        let shaders = [Shader::compile("a.vert", VERTEX)?, Shader::compile("a.frag", FRAGMENT)?];
        let graphics = device.create_graphics_pipeline(&GraphicsPipelineDesc::new(&shaders).color(format))?;
        let compute =
            device.create_compute_pipeline(&ComputePipelineDesc::new(&Shader::compile("a.comp", COMPUTE)?))?;
        let sampler = device.create_sampler(&SamplerDesc::new(Filter::Nearest))?;
        let (mut graphics_sets, mut compute_sets) = (Vec::new(), Vec::new());
        for _ in 0..SETS {
            let place = device.create_buffer(16, BufferUsage::UNIFORM)?;
            let picture = device.create_texture(&TextureDesc::d2(format, [4, 4]))?;
            graphics_sets.push(graphics.bindings(0).set(0, &place).set(1, &picture).set(2, &sampler).build()?);
            let storage = || device.create_buffer(16, BufferUsage::STORAGE);
            compute_sets.push(compute.bindings(0).set(0, &storage()?).set(1, &storage()?).build()?);
        }
        let target = device.create_texture(&TextureDesc::d2(format, [16, 16]).usage(TextureUsage::TARGET))?;
        Ok(Self { device: device.clone(), target, graphics, graphics_sets, compute, compute_sets })
    }

    fn frame(&self, record: impl FnOnce(&mut CommandList) -> Result<()>) -> Result<Duration> {
        let (time, fence) = cpu_time(|| -> Result<Fence> {
            let mut list = self.device.commands()?;
            record(&mut list)?;
            Ok(self.device.submit([list])?)
        });
        fence?.wait()?;
        Ok(time)
    }

    pub fn draws(&self) -> Result<Duration> {
        self.frame(|list| {
            let mut pass = list.render(&[Target::load(&self.target)])?;
            pass.set_pipeline(&self.graphics)?;
            for set in self.graphics_sets.iter().cycle().take(COMMANDS) {
                pass.bind(set)?;
                pass.draw(0..3, 0..1)?;
            }
            Ok(())
        })
    }

    pub fn dispatches(&self) -> Result<Duration> {
        self.frame(|list| self.dispatch(list, COMMANDS))
    }

    pub fn launch(&self) -> Result<()> {
        let mut list = self.device.commands()?;
        self.dispatch(&mut list, 1)?;
        Ok(self.device.submit([list])?.wait()?)
    }

    fn dispatch(&self, list: &mut CommandList, count: usize) -> Result<()> {
        let mut pass = list.compute(&self.compute)?;
        for set in self.compute_sets.iter().cycle().take(count) {
            pass.bind(set)?;
            pass.dispatch([1, 1, 1])?;
        }
        Ok(())
    }
}
