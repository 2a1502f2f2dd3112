//! Wrong resources, copies and clears: each is refused by a message that names its cause, and the layer sees none.

use scoria_gpu::*;

use crate::support::*;

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn resources_that_cannot_be() {
    let gpu = Gpu::new();
    let plain = TextureDesc::d2(RGBA, [4, 4]);
    for (desc, words) in [
        (TextureDesc::d3(RGBA, [4, 4, 0]), "the depth is 0"),
        (TextureDesc::d2(RGBA, [u32::MAX, 1]), "the width is 4294967295, but the device's limit"),
        (TextureDesc::d3(RGBA, [2; 3]).array(2), "the layer count is 2, but the kind D3 needs 1"),
        (TextureDesc::d3(RGBA, [2; 3]).usage(TextureUsage::TARGET), "a 3D texture cannot have the usage TARGET"),
        (
            TextureDesc::d2(Format::Bc1Unorm, [4, 4]).usage(TextureUsage::TARGET),
            "no D2 texture of Bc1Unorm with the usage TARGET",
        ),
        (plain.array(0), "the layer count is 0"),
        (plain.mips(4), "the mip count is 4, but the size allows 1 to 3"),
        (plain.samples(3), "not a power of two"),
        (plain.samples(128), "128 samples"),
        (plain.samples(4).mips(2), "a multisampled texture must be 2D, with one mip level"),
        (plain.usage(TextureUsage::empty()), "the usage is empty"),
    ] {
        refused(gpu.create_texture(&desc), words);
    }
    let array = gpu.texture(plain.array(6));
    for (desc, words) in [
        (ViewDesc::new().mip(1), "no mip levels 1..2: it has 1"),
        (ViewDesc::new().layers(6..), "the range of layers, 6..6, is empty"),
        (ViewDesc::new().layers(..=u32::MAX), "no layers"),
        (ViewDesc::new().kind(TextureKind::Cube), "D2Array cannot be seen as Cube"),
        (ViewDesc::new().kind(TextureKind::D2), "the layer count is 6"),
        (ViewDesc::new().aspect(Aspect::Depth), "lacks the aspect Depth"),
    ] {
        refused(array.view(&desc), words);
    }
    refused(gpu.create_buffer(0, BufferUsage::STORAGE), "cannot be 0");
    refused(gpu.create_buffer_with(&[(); 3], BufferUsage::STORAGE), "cannot be 0");
    refused(gpu.storage(&[1]).address(), "lacks the usage ADDRESS");
    refused(gpu.create_texel_view(&gpu.storage(&[1]), RGBA), "lacks the usage UNIFORM_TEXELS");
    refused(gpu.create_sampler(&SamplerDesc::new(Filter::Linear).lod(f32::NAN, 1.0)), "level of detail");
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn too_much_memory_is_an_error_and_the_device_goes_on() {
    let gpu = Gpu::new();
    let limits = gpu.adapter().limits();
    let huge = TextureDesc::d2(Format::Rgba32Float, [limits.texture_size; 2]).array(limits.texture_layers);
    assert_eq!(gpu.create_texture(&huge).unwrap_err().kind(), ErrorKind::OutOfMemory);
    for size in [limits.buffer_size + 1, u64::MAX] {
        assert_eq!(gpu.create_buffer(size, BufferUsage::STORAGE).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    assert_eq!(gpu.words(&gpu.storage(&[5])), [5]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_buffer_ranges() {
    let gpu = Gpu::new();
    let (small, large) = (gpu.storage(&[1, 2]), gpu.storage(&[3; 8]));
    gpu.run(|list| {
        refused(list.copy_buffer(&large, &small), "32 bytes at the offset 0 do not fit the destination, which has 8");
        refused(list.copy_buffer(&small, large.slice(..4)), "the source has 8 bytes, but the destination only 4");
        refused(list.copy_buffer(large.slice(8..8), &small), "the size of the region is 0");
        refused(list.copy_buffer(large.slice(30..=u64::MAX), &small), "do not fit the source");
        refused(list.copy_buffer(large.slice(..16), large.slice(12..)), "the source and the destination overlap");
        refused(list.write_buffer(&small, &[0_u32; 3]), "the data has 12 bytes, but the destination only 8");
        refused(list.write_buffer(&small, &[0_u32; 0]), "the data is empty");
        refused(list.fill_buffer(small.slice(2..), 0), "starts at 2, not a multiple of 4");
        refused(list.fill_buffer(small.slice(..6), 0), "6 bytes are not whole words");
        refused(list.fill_buffer(small.slice(4..12), 0), "bytes 4..12 of a buffer that has 8");
        refused(list.pop_label(), "no label is open");
        Ok(())
    });
    refused(gpu.read_buffer::<[u32; 3]>(&small), "8 bytes are not a whole number of values of 12 bytes");
    refused(gpu.read_buffer_into(&small, &mut [0_u32]), "the source has 8 bytes, but the values have 4");
    assert_eq!([gpu.words(&small), gpu.words(&large)], [vec![1, 2], vec![3; 8]]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_texture_regions() {
    let gpu = Gpu::new();
    let plain = TextureDesc::d2(RGBA, [8, 8]);
    let (a, b, mipped) = (gpu.texture(plain), gpu.texture(plain), gpu.texture(plain.mips(2)));
    let (narrow, blocks) =
        (gpu.texture(TextureDesc::d2(Format::R8Uint, [8, 8])), gpu.texture(TextureDesc::d2(Format::Bc1Unorm, [8, 8])));
    let (depth, sampled) =
        (gpu.target(Format::Depth32Float, [8, 8]), gpu.texture(plain.samples(4).usage(TextureUsage::TARGET)));
    let (buffer, half) = (gpu.storage(&[0; 64]), a.region().size([4, 4, 1]));
    gpu.run(|list| {
        for (source, destination, words) in [
            (
                a.region().size([9, 8, 1]),
                b.region(),
                "x runs over 0..9, but the width of the source's mip level 0 is 8",
            ),
            (half, b.region().origin([0, 5, 0]), "y runs over 5..9, but the height of the destination's"),
            (half.origin([u32::MAX, 0, 0]), b.region(), "x runs over 4294967295..4294967299"),
            (a.region().size([8, 8, 2]), b.region(), "the depth is 2, but both images are 2D"),
            (a.region().mip(1), b.region(), "the source has no mip level 1: it has 1"),
            (mipped.region(), b.region(), "region 1: the destination has no mip level 1"),
            (mipped.region(), mipped.region().mip(0), "overlap"),
            (mipped.region().mips(..).size([1; 3]), b.region(), "must be one mip level"),
            (a.region().layers(0..0), b.region(), "range of layers is empty"),
            (a.region(), b.region().layer(1), "the destination has no layers 1..2"),
            (half, b.region().size([2, 2, 1]), "the destination's size is [2, 2, 1], but the source fills [4, 4, 1]"),
            (half, a.region().origin([3, 3, 0]), "the source and the destination overlap"),
            (a.region(), narrow.region(), "the source is Rgba8Unorm and the destination R8Uint"),
            (a.region(), depth.region(), "the source's aspect is color, but the destination's is depth"),
            (a.region().aspect(Aspect::Depth), b.region(), "lacks the aspect depth"),
            (sampled.region(), b.region(), "the source's sample count is 4, but the destination's is 1"),
            (blocks.region().size([4, 2, 1]), blocks.region().origin([4, 4, 0]), "the source's height is 2"),
        ] {
            refused(list.copy_texture(source, destination), words);
        }
        refused(
            list.copy_texture_to_buffer(&a, buffer.slice(4..)),
            "256 bytes at the offset 4 do not fit the destination",
        );
        refused(list.copy_texture_to_buffer(half, buffer.slice(2..)), "the destination's offset is 2");
        refused(list.copy_texture_to_buffer(half, buffer.slice(..60)), "takes 64 bytes, but the buffer's range has 60");
        refused(list.copy_texture_to_buffer(half.row_length(3), &buffer), "the row length is 3");
        refused(list.copy_texture_to_buffer(&sampled, &buffer), "the source is multisampled");
        refused(list.copy_buffer_to_texture(&buffer, &depth), "only `write_texture` can check");
        refused(list.write_texture(&depth, &[1.5_f32; 64]), "a depth is not from 0 to 1");
        refused(
            list.write_texture(&mipped, &[0_u32; 64]),
            "has 256 bytes, but the destination takes 320 in its 2 mip levels",
        );
        refused(list.resolve(&a, &b), "the source is not multisampled");
        refused(list.resolve(sampled.region().size([0, 1, 1]), &b), "is empty");
        refused(list.blit(&a, &narrow, Filter::Nearest), "Rgba8Unorm cannot be converted to R8Uint");
        refused(list.blit(half, &a, Filter::Nearest), "overlap");
        refused(list.blit(&mipped, &a, Filter::Nearest), "a region has 2 mip levels");
        refused(list.generate_mipmaps(&blocks), "cannot scale to Bc1Unorm");
        refused(list.clear_texture(&a, [1_u32; 4]), "a color of unsigned integers, but the format is Rgba8Unorm");
        refused(list.clear_texture(&depth, Clear::Depth(2.0)), "is not from 0 to 1");
        refused(list.clear_texture(half, [0.0; 4]), "only whole mip levels");
        refused(list.clear_texture(&blocks, [0.0; 4]), "compressed");
        Ok(())
    });
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn objects_of_another_device() {
    const FOREIGN: &str = "belongs to another device";
    const SHADER: &str = "layout(binding = 0) buffer Out { uint word; }; void main() { word = 1; }";
    let (gpu, other) = (Gpu::new(), Gpu::new());
    let (ours, theirs, texture) = (gpu.storage(&[0]), other.storage(&[0]), other.target(RGBA, [1, 1]));
    let (our_pipeline, their_pipeline) = (gpu.kernel(SHADER), other.kernel(SHADER));
    refused(our_pipeline.bindings(0).set(0, &theirs).build(), FOREIGN);
    refused(gpu.submit([other.commands().unwrap()]), FOREIGN);
    refused(gpu.read_buffer::<u8>(&theirs), FOREIGN);
    refused(gpu.read_texture::<u8>(&texture), FOREIGN);
    gpu.run(|list| {
        refused(list.copy_buffer(&theirs, &ours), FOREIGN);
        refused(list.copy_buffer(&ours, &theirs), FOREIGN);
        refused(list.clear_texture(&texture, [0.0; 4]), FOREIGN);
        refused(list.generate_mipmaps(&texture), FOREIGN);
        refused(list.render(&[Target::load(&texture)]), FOREIGN);
        refused(list.compute(&their_pipeline), FOREIGN);
        refused(list.compute(&our_pipeline)?.bind(&their_pipeline.bindings(0).set(0, &theirs).build()?), FOREIGN);
        Ok(())
    });
}
