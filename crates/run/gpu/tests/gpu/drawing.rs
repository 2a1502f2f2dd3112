//! Passes, draws and blits.

use scoria_gpu::*;

use crate::support::*;

const PUSHED: &str = "layout(push_constant) uniform Push { vec4 pushed; }; layout(location = 0) out vec4 color;
    void main() { color = pushed; }";

/// Puts a point at each `column` of a row of 4 pixels, with `value` and the number of its draw.
fn plotter(gpu: &Gpu) -> GraphicsPipeline {
    let vertex = "layout(location = 0) in uint column; layout(location = 1) in uint value; layout(location = 0) flat out uint shade;
        void main() { gl_Position = vec4((column + 0.5) / 2 - 1, 0, 0, 1); gl_PointSize = 1; shade = value + gl_DrawID; }";
    let fragment =
        "layout(location = 0) flat in uint shade; layout(location = 0) out uint color; void main() { color = shade; }";
    let desc = GraphicsPipelineDesc::new([&glsl("frag", fragment), &glsl("vert", vertex)])
        .vertex_buffer(VertexLayout::per_vertex(4).attribute("column", Format::R32Uint, 0).attribute(
            9,
            Format::R8Unorm,
            0,
        ))
        .vertex_buffer(VertexLayout::per_instance(4).attribute(1, Format::R32Uint, 0));
    gpu.graphics(desc.topology(Topology::Points).color(Format::R32Uint))
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn direct_indexed_and_indirect_draws() {
    let gpu = Gpu::new();
    let (pipeline, row) = (plotter(&gpu), gpu.target(Format::R32Uint, [4, 1]));
    let buffer = |words: &[u32]| {
        gpu.create_buffer_with(words, BufferUsage::VERTEX | BufferUsage::INDEX | BufferUsage::INDIRECT).unwrap()
    };
    let plot = |draw: &dyn Fn(&mut RenderPass<'_>) -> Result<()>| {
        gpu.run(|list| {
            let mut pass = list.render(&[Target::clear(&row, [0_u32; 4])])?;
            pass.set_vertex_buffer(1, &buffer(&[10, 20]))?;
            pass.set_vertex_buffer(0, buffer(&[9, 0, 1, 2, 3]).slice(4..))?;
            pass.set_index_buffer(&buffer(&[2, 0]), IndexType::U32)?;
            pass.set_pipeline(&pipeline)?;
            draw(&mut pass)
        });
        gpu.texels(&row)
    };
    let plain = buffer(bytemuck::cast_slice(&[0, 3].map(|first_vertex| DrawIndirect {
        vertex_count: 1,
        instance_count: 1,
        first_vertex,
        first_instance: 1,
    })));
    let (indexed, one) = (buffer(&[1, 1, 0, 0, 0, 1, 1, 1, 1, 1]), buffer(&[1]));
    assert_eq!(plot(&|pass| pass.draw(1..3, 1..2)), [0, 20, 20, 0]);
    assert_eq!(plot(&|pass| pass.draw_indexed(0..2, 1, 0..1)), [0, 10, 0, 10]);
    assert_eq!(plot(&|pass| pass.draw_indirect(&plain)), [20, 0, 0, 21]);
    assert_eq!(plot(&|pass| pass.draw_indirect_count(&plain, &one)), [20, 0, 0, 0]);
    assert_eq!(plot(&|pass| pass.draw_indexed_indirect(&indexed)), [0, 21, 10, 0]);
    assert_eq!(plot(&|pass| pass.draw_indexed_indirect_count(&indexed, &one)), [0, 0, 10, 0]);

    let misuse = |pass: &mut RenderPass<'_>| {
        refused(pass.draw(0..5, 0..1), "5 vertices take 20 bytes of vertex buffer 0, which has 16");
        refused(pass.draw(0..1, 2..3), "3 instances take 12 bytes of vertex buffer 1, which has 8");
        refused(pass.draw(std::ops::Range { start: 2, end: 1 }, 0..1), "run backward");
        refused(pass.draw_indexed(0..3, 0, 0..1), "the indices are 0..3, but the buffer has 2");
        refused(pass.draw_indirect(&indexed), "40 bytes are not whole draws of 16 bytes");
        refused(pass.draw_indirect_count(&plain, one.slice(..2)), "the count has 2 bytes");
        refused(pass.draw_mesh([1, 1, 1]), "the pipeline has no mesh shader");
        refused(pass.set_vertex_buffer(0, &gpu.storage(&[0])), "lacks the usage VERTEX");
        refused(pass.set_vertex_buffer(u32::MAX, &one), "the number is 4294967295");
        refused(pass.set_index_buffer(one.slice(1..), IndexType::U16), "not a multiple of 2");
        refused(pass.set_scissor([3, 0], [2, 1]), "is not within the targets' 4 by 1");
        refused(pass.set_viewport([0.0; 2], [f32::NAN, 1.0], 0.0..1.0), "the size NaN by 1");
        refused(pass.set_viewport([1e9, 0.0], [1.0; 2], 0.0..1.0), "an edge");
        refused(pass.set_viewport([0.0; 2], [1.0; 2], 0.0..2.0), "the depths 0.0..2.0");
        pass.draw(0..1, 0..1)
    };
    assert_eq!(plot(&misuse), [10, 0, 0, 0]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_passes() {
    let gpu = Gpu::new();
    let (row, color, depth) =
        (gpu.target(Format::R32Uint, [4, 1]), gpu.target(RGBA, [4, 1]), gpu.target(Format::Depth16, [4, 1]));
    let make = |desc: TextureDesc| gpu.texture(desc.usage(TextureUsage::TARGET));
    let plain = TextureDesc::d2(RGBA, [4, 1]);
    let (mipped, sampled, small, other) =
        (make(plain.mips(2)), make(plain.samples(4)), gpu.target(RGBA, [2, 1]), gpu.texture(plain));
    let second_depth = gpu.target(Format::Depth16, [4, 1]);
    gpu.run(|list| {
        for (targets, words) in [
            (&[][..], "there are no targets"),
            (&[Target::load(&other)], "target 0: it lacks the usage TARGET"),
            (&[Target::load(&mipped)], "it has 2 mip levels"),
            (&[Target::clear(&depth, [0.0; 4])], "the clear value is a color"),
            (&[Target::load(&color), Target::load(&small)], "target 1: it has the width, height and layers [2, 1, 1]"),
            (&[Target::load(&color), Target::load(&color)], "overlaps another target"),
            (&[Target::load(&color), Target::load(&sampled)], "its sample count is 4"),
            (&[Target::load(&depth), Target::load(&second_depth)], "already has a depth target"),
            (&[Target::load(&color).resolve(&row)], "must have several samples"),
            (&[Target::load(&sampled).resolve(&row)], "it is Rgba8Unorm, but resolves into R32Uint"),
        ] {
            refused(list.render(targets), words);
        }
        let pipeline = plotter(&gpu);
        refused(
            list.render(&[Target::load(&color)])?.set_pipeline(&pipeline),
            "are [R32Uint] with the sample count 1, but the pass's are [Rgba8Unorm]",
        );
        let mut pass = list.render(&[Target::load(&row)])?;
        refused(pass.draw(0..1, 0..1), "no pipeline is set");
        pass.set_pipeline(&pipeline)?;
        refused(pass.draw(0..1, 0..1), "vertex buffer 0 is not set");
        refused(pass.draw_indexed(0..1, 0, 0..1), "no index buffer is set");
        Ok(())
    });
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn depth_stencil_blending_and_culling() {
    let gpu = Gpu::new();
    let (row, depths) = (gpu.target(RGBA, [4, 1]), gpu.target(Format::Depth32FloatStencil8, [4, 1]));
    let desc = |compare| covering(PUSHED).blended(RGBA, Blend::ADD).depth(depths.format(), compare);
    let stencilled = |test| gpu.graphics(desc(Compare::Always).keep_depth().stencil(test, test));
    gpu.run(|list| {
        let mut pass =
            list.render(&[Target::clear(&row, [0.0; 4]), Target::clear(&depths, Clear::DepthStencil(0.5, 0))])?;
        let mut draw = |pipeline: GraphicsPipeline, columns: std::ops::Range<u32>, depth: f32, color: [f32; 4]| {
            pass.set_pipeline(&pipeline)?;
            pass.set_scissor([columns.start, 0], [columns.end - columns.start, 1])?;
            pass.set_viewport([0.0; 2], [4.0, 1.0], depth..depth)?;
            pass.set_stencil_reference(3);
            pass.push(&color);
            pass.draw(0..3, 0..1)
        };
        draw(gpu.graphics(desc(Compare::Less)), 0..2, 0.25, [1.0, 0.0, 0.0, 0.0])?;
        draw(gpu.graphics(desc(Compare::Less).cull(Cull::Back).clockwise()), 0..3, 0.375, [0.0, 1.0, 0.0, 0.0])?;
        draw(gpu.graphics(desc(Compare::Always).cull(Cull::Back)), 0..4, 0.0, [1.0; 4])?;
        draw(stencilled(Stencil::new(Compare::Always, StencilOp::Replace)), 1..2, 0.0, [0.0; 4])?;
        draw(
            stencilled(Stencil::new(Compare::Equal, StencilOp::Increment).on_fail(StencilOp::Invert)),
            0..3,
            0.0,
            [0.0, 0.0, 1.0, 0.0],
        )
    });
    assert_eq!(gpu.texels(&row), [0x0000ff, 0xff00ff, 0x00ff00, 0]);
    assert_eq!(gpu.read_texture::<f32>(&depths).unwrap(), [0.25, 0.25, 0.375, 0.5]);
    assert_eq!(gpu.read_texture::<u8>(depths.region().aspect(Aspect::Stencil)).unwrap(), [255, 4, 255, 0]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_pass_samples_one_mip_level_while_it_draws_to_the_next() {
    let gpu = Gpu::new();
    let fragment = "layout(binding = 0) uniform usampler2D finer; layout(location = 0) out uint color;
        void main() { color = 2 * texelFetch(finer, ivec2(0), 0).x; }";
    let (pipeline, nearest) = (gpu.graphics(covering(fragment).color(Format::R32Uint)), gpu.sampler(Filter::Nearest));
    let chain = gpu.texture(
        TextureDesc::d2(Format::R32Uint, [4, 1]).all_mips().usage(TextureUsage::TARGET | TextureUsage::SAMPLED),
    );
    gpu.run(|list| {
        list.clear_texture(chain.region().mip(0), [3_u32; 4])?;
        for mip in 1..3 {
            let (finer, coarser) = (chain.view(&ViewDesc::new().mip(mip - 1))?, chain.view(&ViewDesc::new().mip(mip))?);
            let mut pass = list.render(&[Target::load(&coarser)])?;
            pass.set_pipeline(&pipeline)?;
            pass.bind(&pipeline.bindings(0).set(0, (&chain, &nearest)).build()?)?;
            refused(pass.draw(0..3, 0..1), "(`finer`): the texture is also a target of the pass");
            pass.bind(&pipeline.bindings(0).set(0, (&finer, &nearest)).build()?)?;
            pass.draw(0..3, 0..1)?;
        }
        Ok(())
    });
    assert_eq!(gpu.texels(&chain), [3, 3, 3, 3, 6, 6, 12]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_draw_sees_what_the_one_before_stored() {
    let gpu = Gpu::new();
    let fragment = "layout(binding = 0) buffer State { uint state; }; layout(location = 0) out float color;
        void main() { state = state * 3 + 1; color = state; }";
    let pipeline = gpu.graphics(covering(fragment).blended(Format::R32Float, Blend::ADD));
    let (state, sum) = (gpu.storage(&[0]), gpu.target(Format::R32Float, [1, 1]));
    gpu.run(|list| {
        let mut pass = list.render(&[Target::clear(&sum, [100.0; 4])])?;
        pass.set_pipeline(&pipeline)?;
        pass.bind(&pipeline.bindings(0).set(0, &state).build()?)?;
        (0..3).try_for_each(|_| pass.draw(0..3, 0..1))
    });
    assert_eq!((gpu.words(&state), gpu.read_texture::<f32>(&sum).unwrap()), (vec![13], vec![100.0 + 1.0 + 4.0 + 13.0]));
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_pass_resolves_color_and_depth_and_keeps_unwritten_channels() {
    let gpu = Gpu::new();
    let fragment = "layout(location = 0) out float red; void main() { red = gl_SampleID; }";
    let (colors, depths) = (Format::Rg32Float, Format::Depth32Float);
    let pipeline = gpu.graphics(covering(fragment).color(colors).depth(depths, Compare::Less).samples(4));
    let sampled = [colors, depths]
        .map(|format| gpu.texture(TextureDesc::d2(format, [1, 1]).samples(4).usage(TextureUsage::TARGET)));
    let resolved = [colors, depths].map(|format| gpu.target(format, [1, 1]));
    gpu.run(|list| {
        let color = Target::clear(&sampled[0], [9.0; 4]).resolve(&resolved[0]);
        let mut pass = list.render(&[Target::clear(&sampled[1], Clear::Depth(1.0)).resolve(&resolved[1]), color])?;
        pass.set_pipeline(&pipeline)?;
        pass.draw(0..3, 0..1)
    });
    assert_eq!(resolved.map(|texture| gpu.read_texture::<f32>(&texture).unwrap()).concat(), [1.5, 9.0, 0.5]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn rows_and_whole_cubes_can_be_targets() {
    let gpu = Gpu::new();
    for (desc, count) in [(TextureDesc::d1(RGBA, 3).array(2), 6), (TextureDesc::cube(RGBA, 2), 24)] {
        let target = gpu.texture(desc.usage(TextureUsage::TARGET));
        gpu.run(|list| list.render(&[Target::clear(&target, [1.0; 4])]).map(drop));
        assert_eq!(gpu.texels(&target), vec![!0; count]);
    }
}

/// Not among the copies that run on ARM. Lavapipe blits by drawing, and under qemu it interpolates inputs wrongly.
#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn mipmaps_are_means_and_blits_convert() {
    let gpu = Gpu::new();
    let layers = gpu.texture(TextureDesc::d2(Format::R32Float, [4, 2]).array(2).all_mips());
    let bytes = gpu.texture(TextureDesc::d2(Format::R8Unorm, [4, 1]));
    gpu.run(|list| {
        list.write_texture(layers.region().mip(0).layer(1), &[0.0_f32, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0])?;
        list.generate_mipmaps(&layers)?;
        list.blit(layers.region().mip(1).layer(1), &bytes, Filter::Nearest)
    });
    assert_eq!(gpu.read_texture::<f32>(layers.region().mips(1..)).unwrap(), [0.0, 0.0, 0.0, 1.0, 0.0, 0.5]);
    assert_eq!(gpu.read_texture::<u8>(&bytes).unwrap(), [0, 0, 255, 255]);
}
