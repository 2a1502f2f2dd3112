//! Adapters, submissions, lifetimes, threads, and the escape hatch.

use std::time::Duration;

use ash::vk::{self, Handle};
use scoria_gpu::*;

use crate::support::*;

/// Checked when it compiles.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Instance, Adapter, Device, Fence, Error, CommandList, Swapchain, Shader, Bindings)>();
    is_shareable::<(Buffer, Texture, TextureView, TexelView, Sampler, ComputePipeline, GraphicsPipeline)>();
};

/// Also shows that the layer is listening, to plain rules and to synchronization.
#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn errors_planted_through_the_escape_hatch_are_heard() {
    let gpu = Gpu::new();
    let (handles, buffer) = (raw::device(&gpu), gpu.storage(&[0; 4]));
    // SAFETY: the handles are live.
    let vulkan = unsafe {
        let instance =
            ash::Instance::load(ash::Entry::load().unwrap().static_fn(), vk::Instance::from_raw(handles.instance));
        ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handles.device))
    };
    let fill = |commands: u64, offset| {
        // SAFETY: the bytes are within the buffer, and the lists that break a rule are never submitted.
        unsafe {
            vulkan.cmd_fill_buffer(Handle::from_raw(commands), Handle::from_raw(raw::buffer(&buffer)), offset, 8, 7)
        };
    };
    gpu.run(|list| {
        list.fill_buffer(&buffer, 1)?;
        raw::record(list, |commands| fill(commands, 4));
        list.write_buffer(buffer.slice(8..), &[2_u32])
    });
    assert_eq!((gpu.words(&buffer), gpu.take_messages()), (vec![1, 7, 2, 1], Vec::new()));

    raw::record(&mut gpu.commands().unwrap(), |commands| fill(commands, 2));
    assert!(gpu.take_messages()[0].starts_with("VUID-vkCmdFillBuffer-dstOffset-00025"));
    raw::record(&mut gpu.commands().unwrap(), |commands| [0, 4].map(|offset| fill(commands, offset)));
    assert!(gpu.take_messages()[0].starts_with("SYNC-HAZARD-WRITE-AFTER-WRITE"));
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn an_adapter_has_what_vulkan_guarantees() {
    let gpu = Gpu::new();
    let (adapter, limits) = (gpu.adapter(), gpu.adapter().limits());
    assert!(
        !adapter.name().is_empty() && adapter.shortcoming().is_none() && adapter.supports(Feature::BufferAddresses)
    );
    assert!(
        limits.buffer_size >= 1 << 30 && limits.workgroup_invocations >= 128 && limits.subgroup_size.is_power_of_two()
    );
    let (color, integers) = (adapter.format_support(RGBA), adapter.format_support(Format::R32Uint));
    assert!(color.sampled && color.filterable && color.blendable && color.vertex && color.max_samples >= 4);
    assert!(integers.storage && integers.target && !integers.blendable);
    assert!(!adapter.format_support(Format::Bc1Unorm).target);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn what_is_dropped_lives_until_the_gpu_has_finished() {
    let gpu = Gpu::new();
    let result = gpu.storage(&[0]);
    let mut list = gpu.commands().unwrap();
    {
        let pipeline = gpu.kernel(
            "layout(binding = 0) uniform usampler2D picture; layout(binding = 1) buffer Out { uint word; };
            void main() { word = textureLod(picture, vec2(0.5), 0).x; }",
        );
        let (picture, between) = (gpu.texture(TextureDesc::d2(Format::R32Uint, [1, 1])), gpu.storage(&[0]));
        list.copy_buffer_to_texture(&gpu.storage(&[42]), &picture).unwrap();
        let bindings = pipeline.bindings(0).set(0, (&picture, &gpu.sampler(Filter::Nearest))).set(1, &between);
        let mut pass = list.compute(&pipeline).unwrap();
        pass.bind(&bindings.build().unwrap()).unwrap();
        pass.dispatch([1, 1, 1]).unwrap();
        list.copy_buffer(&between, &result).unwrap();
    }
    gpu.wait_idle().unwrap();
    gpu.submit([list]).unwrap();
    assert_eq!(gpu.words(&result), [42]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn memory_is_reused_and_comes_back_as_zeros() {
    let gpu = Gpu::new();
    // Far more than the device's own list holds before it is submitted.
    for _ in 0..24 {
        let buffer = gpu.create_buffer(8 << 20, BufferUsage::STORAGE).unwrap();
        gpu.write_buffer(&buffer, &[!0_u32; 16]).unwrap();
    }
    gpu.wait_idle().unwrap();
    assert_eq!(gpu.words(gpu.create_buffer(8 << 20, BufferUsage::STORAGE).unwrap().slice(..64)), [0; 16]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn lists_recorded_on_several_threads_run_in_the_order_of_submission() {
    let gpu = Gpu::new();
    let chain: Vec<Texture> = (0..5).map(|_| gpu.texture(TextureDesc::d2(RGBA, [4, 4]))).collect();
    let record = |pair: &[Texture]| {
        let (mut list, own) = (gpu.commands().unwrap(), gpu.storage(&distinct(7, 16)));
        assert_eq!(gpu.words(&own), distinct(7, 16));
        list.copy_texture_to_buffer(&pair[0], &own).unwrap();
        list.copy_buffer_to_texture(&own, &pair[1]).unwrap();
        list
    };
    let lists: Vec<CommandList> = std::thread::scope(|scope| {
        let threads: Vec<_> = chain.windows(2).map(|pair| scope.spawn(|| record(pair))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    gpu.write_texture(&chain[0], &distinct(6, 16)).unwrap();
    gpu.submit(lists).unwrap();
    assert_eq!(gpu.texels(&chain[4]), distinct(6, 16));
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_dropped_list_or_a_forgotten_pass_does_no_harm() {
    let gpu = Gpu::new();
    let picture = gpu.target(RGBA, [1, 1]);
    gpu.commands().unwrap().clear_texture(&picture, [1.0; 4]).unwrap();
    drop(gpu.commands().unwrap().render(&[Target::clear(&picture, [1.0; 4])]).unwrap());
    assert_eq!(gpu.texels(&picture), [0]);
    gpu.run(|list| {
        list.push_label("left open\0");
        list.render(&[Target::clear(&picture, [1.0; 4])]).map(drop)
    });
    assert_eq!(gpu.texels(&picture), [!0]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn timestamps_come_in_order_from_reused_lists() {
    let gpu = Gpu::new();
    let buffer = gpu.create_buffer(1 << 20, BufferUsage::empty()).unwrap();
    for count in [100, 3] {
        let fence = gpu.run(|list| {
            list.push_label("fills");
            (0..count).try_for_each(|word| list.timestamp().and_then(|()| list.fill_buffer(&buffer, word)))?;
            list.pop_label()
        });
        let times = fence.timestamps().unwrap();
        assert!(fence.wait_timeout(Duration::ZERO).unwrap());
        assert_eq!((times.len(), times[0]), (count as usize, Duration::ZERO));
        assert!(times.is_sorted() && times[2] > Duration::ZERO, "{times:?}");
    }
    assert_eq!(gpu.submit([]).unwrap().timestamps().unwrap(), []);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_saved_pipeline_cache_loads_unless_it_is_damaged() {
    let (gpu, later) = (Gpu::new(), Gpu::new());
    gpu.kernel("layout(binding = 0) buffer Out { uint word; }; void main() { word = 1; }");
    let saved = gpu.save_pipeline_cache().unwrap();
    // SAFETY: the bytes are the device's own, or are damaged by accident alone.
    let load = |bytes: &[u8]| unsafe { later.load_pipeline_cache(bytes) }.unwrap();
    assert!(load(&saved));
    assert!(!load(&saved[..saved.len() - 1]) && !load(&[]));
}
