//! Copies, clears and resolves. These also run on 32-bit ARM, where there is no validation layer.

use scoria_gpu::*;

use crate::support::*;

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn between_two_fresh_sampled_textures() {
    let gpu = Gpu::new();
    let [source, destination] = [(); 2].map(|()| gpu.texture(TextureDesc::d2(RGBA, [64, 64])));
    gpu.run(|list| list.copy_texture(&source, &destination));
    assert_eq!(gpu.texels(&destination), [0; 64 * 64]);

    let texels = distinct(1, 64 * 64);
    gpu.write_texture(&source, &texels).unwrap();
    gpu.run(|list| list.copy_texture(&source, &destination));
    assert_eq!(gpu.texels(&destination), texels);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn every_kind_of_texture_with_all_its_mips_and_layers() {
    let gpu = Gpu::new();
    for (desc, count) in [
        (TextureDesc::d1(RGBA, 9), 9 + 4 + 2 + 1),
        (TextureDesc::d1(RGBA, 4).array(3), 3 * (4 + 2 + 1)),
        (TextureDesc::d2(RGBA, [7, 3]).array(2), 2 * (21 + 3 + 1)),
        (TextureDesc::d3(RGBA, [4, 2, 5]), 40 + 4 + 1),
        (TextureDesc::cube(RGBA, 8), 6 * (64 + 16 + 4 + 1)),
        (TextureDesc::cube(RGBA, 2).array(2), 12 * (4 + 1)),
    ] {
        let [source, destination] = [(); 2].map(|()| gpu.texture(desc.all_mips()));
        assert_eq!(gpu.texels(&source), vec![0; count], "{desc:?}");
        gpu.write_texture(&source, &distinct(2, count)).unwrap();
        gpu.run(|list| list.copy_texture(&source, &destination));
        assert_eq!(gpu.texels(&destination), distinct(2, count), "{desc:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_box_from_one_face_and_mip_to_another() {
    let gpu = Gpu::new();
    let (cube, array) =
        (gpu.texture(TextureDesc::cube(RGBA, 8).mips(2)), gpu.texture(TextureDesc::d2(RGBA, [3, 3]).array(2)));
    let face: Vec<u32> = (1..=16).collect();
    gpu.run(|list| {
        list.write_texture(cube.region().mip(1).layer(4), &face)?;
        let corner = cube.region().mip(1).layer(4).origin([2, 1, 0]).size([2, 2, 1]);
        list.copy_texture(corner, array.region().layer(1).origin([1, 0, 0]))?;
        list.copy_texture(corner, cube.region().mip(1).layer(4).origin([0, 2, 0]))
    });
    assert_eq!(gpu.texels(&array), [[0; 9], [0, 7, 8, 0, 11, 12, 0, 0, 0]].concat());
    assert_eq!(gpu.texels(cube.region().mip(1).layer(4)), [1, 2, 3, 4, 5, 6, 7, 8, 7, 8, 11, 12, 11, 12, 15, 16]);
    assert_eq!(gpu.texels(cube.region().mip(1).layer(3)), [0; 16]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_depth_of_zero_is_refused_and_the_list_goes_on() {
    let gpu = Gpu::new();
    let [source, destination] = [(); 2].map(|()| gpu.texture(TextureDesc::d2(RGBA, [4, 4])));
    gpu.write_texture(&source, &distinct(3, 16)).unwrap();
    gpu.run(|list| {
        let error =
            refused(list.copy_texture(source.region().size([4, 4, 0]), &destination), "the depth of the region is 0");
        assert_eq!((error.kind(), &*error.vuids()[0]), (ErrorKind::Misuse, "VUID-VkImageCopy-extent-06670"));
        list.copy_texture(&source, &destination)
    });
    assert_eq!(gpu.texels(&destination), distinct(3, 16));
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn layers_become_slices_and_back() {
    let gpu = Gpu::new();
    let [first, last] = [(); 2].map(|()| gpu.texture(TextureDesc::d2(RGBA, [2, 2]).array(3)));
    let volume = gpu.texture(TextureDesc::d3(RGBA, [2, 2, 3]));
    gpu.run(|list| {
        list.write_texture(&first, &distinct(4, 12))?;
        list.copy_texture(&first, &volume)?;
        list.copy_texture(&volume, &last)
    });
    assert_eq!([gpu.texels(&volume), gpu.texels(&last)], [distinct(4, 12), distinct(4, 12)]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn buffers_with_offsets_and_padded_rows() {
    let gpu = Gpu::new();
    let (source, destination) = (gpu.storage(&[9, 1, 2, 9, 3, 4]), gpu.create_readback_buffer(36).unwrap());
    let texture = gpu.texture(TextureDesc::d2(RGBA, [2, 2]));
    gpu.run(|list| {
        list.copy_buffer_to_texture(source.slice(4..), texture.region().row_length(3))?;
        list.fill_buffer(destination.slice(..32), 7)?;
        list.copy_texture_to_buffer(texture.region().row_length(4), destination.slice(8..))?;
        list.copy_buffer(source.slice(16..20), destination.slice(4..))
    });
    assert_eq!(gpu.words(&destination), [7, 3, 1, 2, 7, 7, 3, 4, 0]);

    let odd = gpu.create_buffer(7, BufferUsage::empty()).unwrap();
    gpu.write_buffer(odd.slice(3..), b"abc").unwrap();
    assert_eq!(gpu.read_buffer::<u8>(&odd).unwrap(), b"\0\0\0abc\0");
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn compressed_blocks_down_to_partial_ones() {
    let gpu = Gpu::new();
    let desc = TextureDesc::d2(Format::Bc1Unorm, [10, 8]).array(2).all_mips();
    let ([source, destination], words) = ([(); 2].map(|()| gpu.texture(desc)), 2 * 2 * (6 + 2 + 1 + 1));
    assert_eq!(gpu.texels(&source), vec![0; words]);
    gpu.write_texture(&source, &distinct(5, words)).unwrap();
    let blocks = gpu.texture(TextureDesc::d2(Format::Rg32Uint, [3, 2]));
    gpu.run(|list| {
        list.copy_texture(&source, &destination)?;
        list.copy_texture(source.region().mip(0).layer(0), &blocks)
    });
    assert_eq!(gpu.texels(&destination), distinct(5, words));
    assert_eq!(gpu.texels(&blocks), distinct(5, 12));

    gpu.run(|list| list.copy_texture(blocks.region().size([1, 1, 1]), destination.region().mip(3).layer(1)));
    assert_eq!(gpu.texels(destination.region().mip(3).layer(1)), distinct(5, 2));
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn depth_and_stencil_each_by_itself() {
    let gpu = Gpu::new();
    let [source, destination] = [(); 2].map(|()| gpu.target(Format::Depth32FloatStencil8, [2, 2]));
    gpu.run(|list| {
        list.clear_texture(&source, Clear::DepthStencil(1.0, 9))?;
        list.write_texture(source.region().size([2, 1, 1]), &[0.25_f32, 0.5])?;
        list.copy_texture(&source, &destination)?;
        list.write_texture(destination.region().aspect(Aspect::Stencil).origin([0, 1, 0]), &[1_u8, 2])
    });
    assert_eq!(gpu.read_texture::<f32>(&destination).unwrap(), [0.25, 0.5, 1.0, 1.0]);
    assert_eq!(gpu.read_texture::<u8>(destination.region().aspect(Aspect::Stencil)).unwrap(), [9, 9, 1, 2]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn samples_are_copied_and_resolved() {
    let gpu = Gpu::new();
    let [first, second] =
        [(); 2].map(|()| gpu.texture(TextureDesc::d2(RGBA, [2, 2]).samples(4).usage(TextureUsage::TARGET)));
    let resolved = gpu.texture(TextureDesc::d2(RGBA, [2, 2]));
    gpu.run(|list| {
        list.clear_texture(&first, [1.0, 0.0, 1.0, 0.0])?;
        list.copy_texture(&first, &second)?;
        list.resolve(&second, &resolved)
    });
    assert_eq!(gpu.texels(&resolved), [0x00ff_00ff; 4]);
}
