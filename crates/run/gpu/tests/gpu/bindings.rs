//! Each kind of binding, right and wrong.

use scoria_gpu::*;

use crate::support::*;

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn every_kind_of_resource_reaches_the_shader() {
    let gpu = Gpu::new();
    let pipeline = gpu.kernel(
        "layout(binding = 0) uniform Settings { uint first; } settings;
        layout(binding = 1) uniform usamplerBuffer fetched;
        layout(binding = 2, r32ui) uniform uimageBuffer stored;
        layout(binding = 3) uniform usamplerCube sky;
        layout(binding = 4) uniform utexture2D picture;
        layout(binding = 5) uniform sampler nearest;
        layout(binding = 7, r32ui) uniform uimage3D volume;
        layout(binding = 8) uniform usampler2D stencil;
        layout(binding = 9) uniform sampler2D unused;
        layout(set = 2, binding = 0) buffer Out { uint words[]; };
        void main() {
            words[0] = settings.first;
            words[1] = texelFetch(fetched, 1).x;
            words[2] = textureLod(sky, vec3(0, -1, 0), 0).x;
            words[3] = textureLod(usampler2D(picture, nearest), vec2(0.5), 0).x;
            words[4] = texelFetch(stencil, ivec2(0), 0).x;
            imageStore(stored, 0, uvec4(6));
            imageStore(volume, ivec3(0, 0, 1), uvec4(7));
        }",
    );
    let numbers = Format::R32Uint;
    let texels = |usage| gpu.create_buffer_with(&[0_u32, 2], usage).unwrap();
    let (fetched, stored, out) =
        (texels(BufferUsage::UNIFORM_TEXELS), texels(BufferUsage::STORAGE_TEXELS), gpu.storage(&[0; 5]));
    let (sky, nearest) = (gpu.texture(TextureDesc::cube(numbers, 2).mips(2)), gpu.sampler(Filter::Nearest));
    let volume = gpu.texture(TextureDesc::d3(numbers, [1, 1, 2]).usage(TextureUsage::STORAGE));
    let depths = gpu.target(Format::Depth32FloatStencil8, [1, 1]);
    gpu.run(|list| {
        list.clear_texture(sky.region().mip(0).layer(3), [3_u32; 4])?;
        list.clear_texture(sky.region().mip(1).layer(5), [4_u32; 4])?;
        list.clear_texture(&depths, Clear::DepthStencil(0.0, 5))?;
        let inputs = pipeline
            .bindings(0)
            .set("Settings", &gpu.create_buffer_with(&[1_u32], BufferUsage::UNIFORM)?)
            .set("fetched", &gpu.create_texel_view(&fetched, numbers)?)
            .set("stored", &gpu.create_texel_view(&stored, numbers)?)
            .set("sky", (&sky, &nearest))
            .set(4, &sky.view(&ViewDesc::new().mip(1).layer(5))?)
            .set(5, &nearest)
            .set("volume", &volume)
            .set("stencil", (&depths.view(&ViewDesc::new().aspect(Aspect::Stencil))?, &nearest));
        let mut pass = list.compute(&pipeline)?;
        pass.bind(&pipeline.bindings(2).set(0, &out).build()?)?;
        pass.bind(&inputs.build()?)?;
        pass.dispatch([1, 1, 1])
    });
    assert_eq!([gpu.words(&out), gpu.words(&stored), gpu.texels(&volume)].concat(), [1, 2, 3, 4, 5, 6, 2, 0, 7]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_large_unsized_array_has_no_holes_and_is_ordered() {
    let gpu = Gpu::new();
    let shader = glsl(
        "comp",
        "#extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 100) in;
        layout(binding = 0) readonly buffer Cell { uint value; } cells[];
        layout(binding = 1) buffer Out { uint sum; };
        void main() { atomicAdd(sum, cells[nonuniformEXT(gl_LocalInvocationIndex)].value); }",
    );
    refused(gpu.create_compute_pipeline(&ComputePipelineDesc::new(&shader)), "`cells` is an unsized array");
    let pipeline =
        gpu.create_compute_pipeline(&ComputePipelineDesc::new(&shader).array_length(0, "cells", 100)).unwrap();
    let (cells, out): (Vec<Buffer>, _) = ((0..70).map(|_| gpu.storage(&[1])).collect(), gpu.storage(&[0]));
    gpu.run(|list| {
        list.fill_buffer(&cells[0], 1000)?;
        let mut pass = list.compute(&pipeline)?;
        pass.bind(&pipeline.bindings(0).set_array("cells", &cells).set("Out", &out).build()?)?;
        pass.dispatch([1, 1, 1])?;
        list.fill_buffer(&cells[69], 0)
    });
    assert_eq!(gpu.words(&out), [31 * 1000 + 69]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn pipelines_with_one_layout_share_bindings_that_suit_them() {
    let gpu = Gpu::new();
    let file = "[[binding]]\nset = 0\nbinding = 0\ntype = \"storage-buffer\"\nstages = [\"compute\"]";
    let layout = Layout::from_toml(file).unwrap().binding(0, 1, BindingKind::StorageBuffer).push_constants(16);
    let desc = |block: &str, code: &str| {
        ComputePipelineDesc::new(&glsl("comp", &format!("layout({block}; }}; void main() {{ {code}; }}")))
    };
    let make = |block, code| gpu.create_compute_pipeline(&desc(block, code).layout(&layout));
    let add = make("binding = 0) buffer A { uint word", "word += 3").unwrap();
    let out = gpu.storage(&[1]);
    let bindings = add.bindings(0).set(0, &out).build().unwrap();
    gpu.run(|list| {
        let mut run = |pipeline: &ComputePipeline| {
            let mut pass = list.compute(pipeline)?;
            pass.bind(&bindings)?;
            pass.dispatch([1, 1, 1])
        };
        run(&add)?;
        refused(
            run(&make("binding = 0) buffer A { uvec2 pair", "pair.y = 1")?),
            "the block takes 8 bytes, but 4 are bound",
        );
        refused(
            run(&make("binding = 1) buffer B { uint word", "word = 1")?),
            "binding 1 (`B`): it needs a storage buffer",
        );
        refused(
            run(&gpu.create_compute_pipeline(&desc("binding = 0) buffer A { uint word", "word = 1"))?),
            "another layout",
        );
        run(&make("binding = 0) buffer A { uint word", "word *= 5")?)
    });
    assert_eq!(gpu.words(&out), [20]);
    let error = refused(make("binding = 2) buffer C { uint word", "word = 1"), "set 0, binding 2: `C`");
    assert_eq!(error.vuids(), ["VUID-VkComputePipelineCreateInfo-layout-07988"]);
}

/// A pipeline with one resource, and an expression that reads it.
fn reading(gpu: &Gpu, declaration: &str, value: &str) -> ComputePipeline {
    gpu.kernel(&format!("{declaration}; layout(set = 1, binding = 0) buffer Out {{ vec4 result; }}; void main() {{ result = vec4({value}); }}"))
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_buffers_and_slots() {
    let gpu = Gpu::new();
    let pipeline = reading(&gpu, "layout(binding = 3) uniform Block { vec4 value; } blocks[2]", "blocks[1].value");
    let (uniform, storage) = (gpu.create_buffer(1024, BufferUsage::UNIFORM).unwrap(), gpu.storage(&[0; 4]));
    let bindings = || pipeline.bindings(0);
    let second = |resource: Resource| bindings().set_array(3, [(&uniform).into(), resource]).build();
    refused(bindings().build(), "set 0, binding 3 (`blocks`): it needs a uniform buffer, but is not set");
    refused(pipeline.bindings(7).build(), "no bindings in set 7");
    refused(bindings().set("block", &uniform).build(), "set 0 has no binding `block`: it has 3 (`blocks`)");
    refused(bindings().set(3, &uniform).build(), "it needs 2 resources, but was given 1");
    refused(bindings().set_array(3, [&uniform; 3]).build(), "it was given 3 resources, but has room for 1 to 2");
    refused(bindings().set_array(3, [&uniform; 2]).set("Block", &uniform).build(), "it is set twice");
    refused(second((&storage).into()), "element 1: the buffer lacks the usage UNIFORM");
    refused(second(uniform.slice(..8).into()), "the block takes 16 bytes, but 8 are bound");
    refused(second(uniform.slice(1..).into()), "starts at 1, not a multiple of");
    refused(second(uniform.slice(..2000).into()), "bytes 0..2000 of a buffer that has 1024");
    refused(second((&gpu.sampler(Filter::Linear)).into()), "it takes a uniform buffer, but was given a sampler");
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_textures_and_samplers() {
    let gpu = Gpu::new();
    let (plain, linear) = (TextureDesc::d2(RGBA, [1, 1]), gpu.sampler(Filter::Linear));
    let comparing = gpu.create_sampler(&SamplerDesc::new(Filter::Nearest).compare(Compare::Less)).unwrap();
    let (integers, depths) = (TextureDesc::d2(Format::R32Uint, [1, 1]), TextureDesc::d2(Format::Depth16, [1, 1]));
    for (ty, place, desc, sampler, words) in [
        ("sampler2D", "vec2", plain.usage(TextureUsage::TARGET), &linear, "the texture lacks the usage SAMPLED"),
        ("sampler2D", "vec2", plain.array(1), &linear, "it is a sampler2D, but the texture's kind is D2Array"),
        ("sampler2D", "vec2", plain.samples(4), &linear, "the texture's sample count is 4"),
        ("sampler2D", "vec2", depths, &comparing, "the sampler compares, but the shader makes plain lookups"),
        ("usampler2D", "vec2", plain, &linear, "it takes unsigned integers, but Rgba8Unorm holds floats"),
        ("usampler2D", "vec2", integers, &linear, "the device cannot filter R32Uint"),
        ("sampler2DShadow", "vec3", depths, &linear, "need a comparison sampler"),
        ("sampler2DShadow", "vec3", plain, &comparing, "shadow lookups, but the texture is Rgba8Unorm"),
    ] {
        let pipeline = reading(
            &gpu,
            &format!("layout(binding = 0) uniform {ty} picture"),
            &format!("textureLod(picture, {place}(0), 0)"),
        );
        refused(pipeline.bindings(0).set(0, (&gpu.texture(desc), sampler)).build(), words);
    }
    let pipeline =
        reading(&gpu, "layout(binding = 0, rgba16f) uniform image2D picture", "imageLoad(picture, ivec2(0))");
    refused(pipeline.bindings(0).set(0, &gpu.texture(plain)).build(), "lacks the usage STORAGE");
    let stored = gpu.texture(plain.usage(TextureUsage::STORAGE));
    refused(pipeline.bindings(0).set(0, &stored).build(), "it is declared rgba16f, but was given Rgba8Unorm");
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_linear_sampler_is_refused_only_for_the_texture_that_it_meets() {
    let gpu = Gpu::new();
    let declarations = "layout(binding = 0) uniform utexture2D counts; layout(binding = 1) uniform texture2D colors;
        layout(binding = 2) uniform sampler first; layout(binding = 3) uniform sampler second;
        uvec4 count(utexture2D from, sampler how) { return textureLod(usampler2D(from, how), vec2(0), 0); }";
    let pipeline =
        reading(&gpu, declarations, "count(counts, first) + textureLod(sampler2D(colors, second), vec2(0), 0)");
    let (counts, colors) =
        (gpu.texture(TextureDesc::d2(Format::R32Uint, [1, 1])), gpu.texture(TextureDesc::d2(RGBA, [1, 1])));
    let with = |first| {
        pipeline
            .bindings(0)
            .set(0, &counts)
            .set(1, &colors)
            .set(2, &gpu.sampler(first))
            .set(3, &gpu.sampler(Filter::Linear))
    };
    gpu.run(|list| {
        let mut pass = list.compute(&pipeline)?;
        pass.bind(&pipeline.bindings(1).set(0, &gpu.storage(&[0; 4])).build()?)?;
        pass.bind(&with(Filter::Linear).build()?)?;
        refused(pass.dispatch([1, 1, 1]), "(`counts`), but the sampler at set 0, binding 2 (`first`) is linear");
        pass.bind(&with(Filter::Nearest).build()?)?;
        pass.dispatch([1, 1, 1])
    });
}
