//! Dispatches.

use scoria_gpu::*;

use crate::support::*;

const COUNT: &str = "layout(binding = 0) buffer Out { uint count; }; void main() { atomicAdd(count, 1); }";

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn constants_are_specialized_and_pushed() {
    let gpu = Gpu::new();
    let shader = glsl(
        "comp",
        "layout(local_size_x_id = 0) in; layout(constant_id = 1) const uint SCALE = 1;
        layout(push_constant) uniform Push { uint base; }; layout(binding = 0) buffer Out { uint words[]; };
        void main() { words[gl_LocalInvocationIndex] += base + SCALE * gl_LocalInvocationIndex; }",
    );
    let pipeline = gpu
        .create_compute_pipeline(&ComputePipelineDesc::new(&shader.specialize(0, 3).specialize("SCALE", 10)))
        .unwrap();
    assert_eq!(pipeline.workgroup_size(), [3, 1, 1]);
    let out = gpu.storage(&[0; 4]);
    gpu.run(|list| {
        let mut pass = list.compute(&pipeline)?;
        pass.bind(&pipeline.bindings(0).set("Out", &out).build()?)?;
        pass.push(&1_u16);
        refused(pass.dispatch([1, 1, 1]), "the shaders take 4 bytes of push constants, but 2 were pushed");
        pass.push(&100_u32);
        pass.dispatch([1, 1, 1])?;
        pass.push_bytes(bytemuck::cast_slice(&[1000_u32; 200]));
        pass.dispatch([1, 1, 1])
    });
    assert_eq!(gpu.words(&out), [1100, 1120, 1140, 0]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_dispatch_takes_its_size_from_an_earlier_one() {
    let gpu = Gpu::new();
    let (plan, count) = (
        gpu.kernel("layout(binding = 0) buffer Out { uvec3 size; }; void main() { size = uvec3(2, 3, 4); }"),
        gpu.kernel(COUNT),
    );
    let (size, out) = (gpu.create_buffer(12, BufferUsage::STORAGE | BufferUsage::INDIRECT).unwrap(), gpu.storage(&[0]));
    gpu.run(|list| {
        let mut pass = list.compute(&plan)?;
        pass.bind(&plan.bindings(0).set(0, &size).build()?)?;
        pass.dispatch([1, 1, 1])?;
        let mut pass = list.compute(&count)?;
        refused(pass.dispatch([1, 1, 1]), "dispatch: the shaders use set 0, which is not bound");
        pass.bind(&count.bindings(0).set(0, &out).build()?)?;
        refused(pass.dispatch([1, u32::MAX, 1]), "4294967295 workgroups along y are past the limit");
        refused(pass.dispatch_indirect(&out), "lacks the usage INDIRECT");
        refused(pass.dispatch_indirect(size.slice(4..)), "has 8 bytes, but needs 12");
        pass.dispatch([0, 1, 1])?;
        pass.dispatch_indirect(&size)
    });
    assert_eq!(gpu.words(&out), [24]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn buffers_reached_by_address_are_ordered_and_kept() {
    let gpu = Gpu::new();
    let pipeline = gpu.kernel(
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
        layout(push_constant) uniform Push { Word source, sum; };
        void main() { sum.value += source.value; }",
    );
    let word = |value: u32| gpu.create_buffer_with(&[value], BufferUsage::ADDRESS).unwrap();
    let (sum, mut list) = (word(1), gpu.commands().unwrap());
    let mut pass = list.compute(&pipeline).unwrap();
    for value in [10, 100] {
        let source = word(value);
        pass.push(&[source.address().unwrap(), sum.address().unwrap()]);
        pass.dispatch([1, 1, 1]).unwrap();
    }
    // These would take the memory of the sources, had it been freed.
    gpu.wait_idle().unwrap();
    let _others = [word(7), word(7)];
    gpu.submit([list]).unwrap();
    assert_eq!(gpu.words(&sum), [111]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn narrow_and_wide_types_and_subgroups_need_no_asking() {
    let gpu = Gpu::new();
    let needed = [Feature::Int8, Feature::Storage8, Feature::Float16, Feature::Int64, Feature::SubgroupArithmetic];
    assert!(needed.iter().all(|&feature| gpu.adapter().supports(feature)));
    let pipeline = gpu.kernel(
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_8bit_storage : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Out { uint64_t wide; uint8_t bytes[4]; uint sum; };
        void main() {
            uint at = gl_LocalInvocationIndex, total = subgroupAdd(at);
            bytes[at] = uint8_t(float16_t(at) * 2.5hf);
            if (at == 0) { wide = 1ul << 32; sum = total; }
        }",
    );
    let out = gpu.storage(&[9; 4]);
    gpu.dispatch(&pipeline, pipeline.bindings(0).set(0, &out));
    assert_eq!(gpu.words(&out), [0, 1, 0x0705_0200, 6]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_shader_cannot_write_past_its_buffer() {
    let gpu = Gpu::new();
    let pipeline = gpu.kernel(
        "layout(binding = 0) buffer Out { uint words[]; };
        void main() { for (uint at = 64; at < 1 << 30; at *= 2) words[at] = 1; words[0] = words.length(); }",
    );
    let out = gpu.storage(&[0; 1024]);
    gpu.dispatch(&pipeline, pipeline.bindings(0).set(0, out.slice(..256)));
    assert_eq!(gpu.words(out.slice(256..)), [0; 960]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn hlsl_is_bound_by_its_own_names() {
    let gpu = Gpu::new();
    let text = "cbuffer Settings : register(b0) { uint scale; };
        RWStructuredBuffer<uint> numbers : register(u1);
        [numthreads(2, 1, 1)] void main(uint3 at : SV_DispatchThreadID) { numbers[at.x] *= scale; }";
    let shader = Shader::compile("scale.comp.hlsl", text).unwrap();
    let pipeline = gpu.create_compute_pipeline(&ComputePipelineDesc::new(&shader)).unwrap();
    let (scale, numbers) = (gpu.create_buffer_with(&[3_u32], BufferUsage::UNIFORM).unwrap(), gpu.storage(&[1, 2]));
    gpu.dispatch(&pipeline, pipeline.bindings(0).set("Settings", &scale).set("numbers", &numbers));
    assert_eq!(gpu.words(&numbers), [3, 6]);
}
