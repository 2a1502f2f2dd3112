//! Scales some points with wgpu, with a shader and a struct that were made while this program was built.

use std::error::Error;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, ComputePipeline, Device};

scoria_macros::include_shader!(mod scale = "scale.comp", optimize = "speed", derive = [bytemuck::Pod, bytemuck::Zeroable]);

type Point = [f32; 2];

fn main() -> Result<(), Box<dyn Error>> {
    let points: [Point; 3] = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    let settings = scale::Settings { count: points.len() as u32, scale: [10.0, 0.5], ..Default::default() };

    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let pipeline = pipeline(&device);

    let buffer = |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let uniforms = buffer(bytemuck::bytes_of(&settings), BufferUsages::UNIFORM);
    let storage = buffer(bytemuck::bytes_of(&points), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let results = buffer(bytemuck::bytes_of(&points), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: storage.as_entire_binding() },
        ],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(settings.count.div_ceil(scale::WORKGROUP_SIZE[0]), 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&storage, 0, &results, 0, None);
    queue.submit([encoder.finish()]);

    results.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the buffer is mappable"));
    device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("{:?}", bytemuck::cast_slice::<u8, Point>(&results.get_mapped_range(..)?));
    Ok(())
}

fn pipeline(device: &Device) -> ComputePipeline {
    let source = wgpu::ShaderSource::SpirV(scale::WORDS.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
