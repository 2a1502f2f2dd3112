//! The same work, through wgpu, with its optional checks and labels off.

use std::time::Duration;

use anyhow::{Context, Result};
use wgpu::*;

use crate::{COMMANDS, SETS, cpu_time};

const GRAPHICS: &str = "
    @group(0) @binding(0) var<uniform> place: vec4f;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @vertex fn vertex() -> @builtin(position) vec4f { return place; }
    @fragment fn fragment() -> @location(0) vec4f { return textureSample(picture, nearest, vec2(0.5)); }";
const COMPUTE: &str = "
    @group(0) @binding(0) var<storage, read> source: u32;
    @group(0) @binding(1) var<storage, read_write> sum: u32;
    @compute @workgroup_size(1) fn main() { sum += source; }";
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct Scene {
    device: Device,
    queue: Queue,
    target: TextureView,
    graphics: RenderPipeline,
    graphics_sets: Vec<BindGroup>,
    compute: ComputePipeline,
    compute_sets: Vec<BindGroup>,
}

impl Scene {
    pub fn new(adapter_name: &str) -> Result<Self> {
        let instance = Instance::new(InstanceDescriptor {
            backends: Backends::VULKAN,
            flags: InstanceFlags::empty(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(Backends::VULKAN));
        let adapter = adapters.iter().find(|adapter| adapter.get_info().name == adapter_name);
        let request = adapter.context("wgpu lacks the adapter")?.request_device(&DeviceDescriptor::default());
        let (device, queue) = pollster::block_on(request)?;

        let (graphics, compute) = pipelines(&device);
        let sampler = device.create_sampler(&SamplerDescriptor::default());
        let buffer =
            |usage| device.create_buffer(&BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
        let (graphics_layout, compute_layout) = (graphics.get_bind_group_layout(0), compute.get_bind_group_layout(0));
        let (mut graphics_sets, mut compute_sets) = (Vec::new(), Vec::new());
        for _ in 0..SETS {
            let (place, picture) = (buffer(BufferUsages::UNIFORM), texture(&device, 4, TextureUsages::TEXTURE_BINDING));
            let resources =
                [place.as_entire_binding(), BindingResource::TextureView(&picture), BindingResource::Sampler(&sampler)];
            graphics_sets.push(group(&device, &graphics_layout, &resources));
            let (source, sum) = (buffer(BufferUsages::STORAGE), buffer(BufferUsages::STORAGE));
            compute_sets.push(group(&device, &compute_layout, &[source.as_entire_binding(), sum.as_entire_binding()]));
        }
        let target = texture(&device, 16, TextureUsages::RENDER_ATTACHMENT);
        Ok(Self { device, queue, target, graphics, graphics_sets, compute, compute_sets })
    }

    fn frame(&self, record: impl FnOnce(&mut CommandEncoder)) -> Result<Duration> {
        let (time, _) = cpu_time(|| {
            let mut encoder = self.device.create_command_encoder(&CommandEncoderDescriptor::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        });
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(time)
    }

    pub fn draws(&self) -> Result<Duration> {
        self.frame(|encoder| {
            let ops = Operations { load: LoadOp::Load, store: StoreOp::Store };
            let color = RenderPassColorAttachment { view: &self.target, depth_slice: None, resolve_target: None, ops };
            let mut pass = encoder
                .begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
            pass.set_pipeline(&self.graphics);
            for set in self.graphics_sets.iter().cycle().take(COMMANDS) {
                pass.set_bind_group(0, set, &[]);
                pass.draw(0..3, 0..1);
            }
        })
    }

    pub fn dispatches(&self) -> Result<Duration> {
        self.frame(|encoder| {
            let mut pass = encoder.begin_compute_pass(&ComputePassDescriptor::default());
            pass.set_pipeline(&self.compute);
            for set in self.compute_sets.iter().cycle().take(COMMANDS) {
                pass.set_bind_group(0, set, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        })
    }
}

fn pipelines(device: &Device) -> (RenderPipeline, ComputePipeline) {
    let compile = |text: &str| {
        device.create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(text.into()) })
    };
    let module = &compile(GRAPHICS);
    let graphics = device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: PrimitiveState::default(),
        depth_stencil: None,
        multisample: MultisampleState::default(),
        fragment: Some(FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let compute = device.create_compute_pipeline(&ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &compile(COMPUTE),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    (graphics, compute)
}

fn texture(device: &Device, side: u32, usage: TextureUsages) -> TextureView {
    let texture = device.create_texture(&TextureDescriptor {
        label: None,
        size: Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&TextureViewDescriptor::default())
}

fn group(device: &Device, layout: &BindGroupLayout, resources: &[BindingResource<'_>]) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources.iter().cloned()).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &entries })
}
