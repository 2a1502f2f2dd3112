//! Geometry, tessellation and mesh shaders.

use scoria_gpu::*;

use crate::support::*;

const SHADE: &str =
    "layout(location = 0) flat in uint shade; layout(location = 0) out uint color; void main() { color = shade; }";

/// What a draw leaves in each layer of a target of one pixel.
fn drawn(
    gpu: &Gpu,
    desc: GraphicsPipelineDesc,
    layers: u32,
    draw: impl FnOnce(&mut RenderPass<'_>) -> Result<()>,
) -> Vec<u32> {
    let target = gpu.texture(TextureDesc::d2(Format::R32Uint, [1, 1]).array(layers).usage(TextureUsage::TARGET));
    let pipeline = gpu.graphics(desc.color(Format::R32Uint));
    gpu.run(|list| {
        let mut pass = list.render(&[Target::load(&target)])?;
        pass.set_pipeline(&pipeline)?;
        draw(&mut pass)
    });
    gpu.texels(&target)
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn a_geometry_shader_draws_to_each_layer() {
    let gpu = Gpu::new();
    let geometry = "layout(points, invocations = 3) in; layout(triangle_strip, max_vertices = 3) out; layout(location = 0) flat out uint shade;
        void main() {
            for (int corner = 0; corner < 3; corner++) {
                gl_Position = vec4(vec2(corner & 1, corner >> 1) * 4 - 1, 0, 1);
                gl_Layer = gl_InvocationID; shade = 5 + gl_InvocationID; EmitVertex();
            }
        }";
    let shaders = [glsl("vert", "void main() {}"), glsl("geom", geometry), glsl("frag", SHADE)];
    let desc = GraphicsPipelineDesc::new(&shaders).topology(Topology::Points);
    assert_eq!(drawn(&gpu, desc, 3, |pass| pass.draw(0..1, 0..1)), [5, 6, 7]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn tessellation_makes_a_quad_of_a_patch() {
    let gpu = Gpu::new();
    let control = "layout(vertices = 1) out; layout(location = 0) patch out uint size;
        void main() { gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2); size = gl_PatchVerticesIn; }";
    let evaluation =
        "layout(quads) in; layout(location = 0) patch in uint size; layout(location = 0) flat out uint shade;
        void main() { gl_Position = vec4(gl_TessCoord.xy * 5 - 2, 0, 1); shade = size; }";
    let shaders =
        [glsl("vert", "void main() {}"), glsl("tesc", control), glsl("tese", evaluation), glsl("frag", SHADE)];
    let desc = GraphicsPipelineDesc::new(&shaders);
    refused(gpu.create_graphics_pipeline(&desc.clone().color(RGBA)), "need the topology Patches");
    refused(gpu.create_graphics_pipeline(&desc.clone().topology(Topology::Patches(0))), "a patch has 0 vertices");
    assert_eq!(drawn(&gpu, desc.topology(Topology::Patches(5)), 1, |pass| pass.draw(0..5, 0..1)), [5]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn task_and_mesh_shaders_draw_without_vertices() {
    let gpu = Gpu::new();
    let shared =
        "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 1) in; taskPayloadSharedEXT uint payload;";
    let task = format!("{shared} void main() {{ payload = gl_NumWorkGroups.y; EmitMeshTasksEXT(1, 1, 1); }}");
    let mesh = format!(
        "{shared} layout(triangles, max_vertices = 3, max_primitives = 1) out; layout(location = 0) flat out uint shade[];
        void main() {{
            SetMeshOutputsEXT(3, 1);
            for (int corner = 0; corner < 3; corner++) {{
                gl_MeshVerticesEXT[corner].gl_Position = vec4(vec2(corner & 1, corner >> 1) * 4 - 1, 0, 1);
                shade[corner] = payload;
            }}
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        }}"
    );
    let desc = GraphicsPipelineDesc::new([&glsl("task", &task), &glsl("mesh", &mesh), &glsl("frag", SHADE)]);
    let direct = |pass: &mut RenderPass<'_>| {
        refused(pass.draw(0..3, 0..1), "so it needs `draw_mesh`");
        refused(pass.draw_mesh([60_000; 3]), "workgroups are past the limit");
        pass.draw_mesh([1, 2, 1])
    };
    assert_eq!(drawn(&gpu, desc.clone(), 1, direct), [2]);
    let groups = gpu.create_buffer_with(&[1_u32, 3, 1], BufferUsage::INDIRECT).unwrap();
    assert_eq!(drawn(&gpu, desc, 1, |pass| pass.draw_mesh_indirect(&groups)), [3]);
}
