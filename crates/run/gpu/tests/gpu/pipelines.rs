//! Pipelines that are refused before the driver sees them.

use scoria_gpu::scoria::{Module, Source};
use scoria_gpu::*;

use crate::support::*;

const WHITE: &str = "layout(location = 0) out vec4 color; void main() { color = vec4(1); }";

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_compute_shaders() {
    let gpu = Gpu::new();
    let sized = glsl(
        "comp",
        "layout(local_size_x_id = 0) in; layout(constant_id = 1) const int N = 1; shared uint cells[N]; void main() { cells[0] = 1; }",
    );
    let ray_query = "#extension GL_EXT_ray_query : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        void main() { rayQueryEXT query; rayQueryInitializeEXT(query, scene, 0, 0, vec3(0), 0, vec3(1), 1); }";
    let invalid = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1\n%void = OpTypeVoid\n%type = OpTypeFunction %void
        %main = OpFunction %void None %type\n%start = OpLabel\nOpBranch %type\nOpFunctionEnd";
    let invalid =
        Shader::from_module("invalid.spv", Module::assemble(&Source::new("", invalid), None).unwrap()).unwrap();
    for (shader, kind, words) in [
        (glsl("frag", WHITE), ErrorKind::Misuse, "test.frag is a fragment shader"),
        (sized.clone().entry_point("other"), ErrorKind::Misuse, "no single entry point `other`: it has `main`"),
        (sized.clone().specialize("M", 1), ErrorKind::Misuse, "no specialization constant `M`"),
        (sized.clone().specialize("N", 0.5), ErrorKind::Shader, "takes an integer"),
        (sized.clone().specialize("N", 0), ErrorKind::Shader, "the module is invalid"),
        (sized.clone().specialize(0, 0), ErrorKind::Shader, "test.comp"),
        (sized.clone().specialize(0, 1 << 20), ErrorKind::Unsupported, "maxComputeWorkGroupSize[0]"),
        (sized.clone().specialize("N", 1 << 20), ErrorKind::Unsupported, "maxComputeSharedMemorySize"),
        (
            glsl("comp", "layout(set = 40, binding = 0) buffer B { uint b; }; void main() { b = 1; }"),
            ErrorKind::Unsupported,
            "maxBoundDescriptorSets",
        ),
        (glsl("comp", ray_query), ErrorKind::Unsupported, "the device lacks what the capability RayQueryKHR needs"),
        (invalid, ErrorKind::Shader, "invalid.spv"),
    ] {
        assert_eq!(
            refused(gpu.create_compute_pipeline(&ComputePipelineDesc::new(&shader)), words).kind(),
            kind,
            "{words}"
        );
    }
    let dynamic = "[[binding]]\nset = 0\nbinding = 0\ntype = \"uniform-buffer-dynamic\"\nstages = [\"all\"]";
    for (layout, words) in [
        (Layout::from_toml(dynamic).unwrap(), "the type uniform-buffer-dynamic is not supported"),
        (Layout::new().array(0, 0, BindingKind::Sampler, 0), "the length of the array is 0"),
        (Layout::new().array(0, 0, BindingKind::Sampler, u32::MAX), "maxPerStageDescriptorSamplers"),
        (Layout::new().binding(0, u32::MAX, BindingKind::Sampler), "the greatest binding is 65535"),
        (Layout::new().push_constants(6), "not a multiple of 4"),
    ] {
        refused(gpu.create_compute_pipeline(&ComputePipelineDesc::new(&sized).layout(&layout)), words);
    }
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_stages_and_targets() {
    let gpu = Gpu::new();
    let (cover, white) = (glsl("vert", COVER), glsl("frag", WHITE));
    let lines = glsl("geom", "layout(lines) in; layout(points, max_vertices = 1) out; void main() {}");
    let control = glsl("tesc", "layout(vertices = 3) out; void main() {}");
    let of = |shaders: &[&Shader]| GraphicsPipelineDesc::new(shaders.iter().copied()).color(RGBA);
    for (desc, words) in [
        (of(&[]), "needs either a vertex or a mesh shader"),
        (of(&[&cover, &cover]), "are both vertex shaders"),
        (of(&[&cover, &glsl("comp", "void main() {}")]), "is a compute shader, which cannot draw"),
        (of(&[&cover, &control]), "a tessellation-control shader needs a tessellation-evaluation shader"),
        (of(&[&cover, &lines]), "need the mode Triangles"),
        (of(&[&cover, &white]).topology(Topology::Patches(3)), "needs tessellation shaders"),
        (of(&[&cover, &white]).topology(Topology::Points), "never sets the point size"),
        (
            covering("layout(location = 1) in vec4 x; layout(location = 0) out vec4 c; void main() { c = x; }")
                .color(RGBA),
            "location 1",
        ),
        (covering(WHITE), "the pipeline has no target"),
        (covering(WHITE).color(Format::R32Uint), "`color` is floats, but R32Uint holds unsigned integers"),
        (covering(WHITE).color(Format::Depth16), "lacks the aspect Color"),
        (covering(WHITE).color(Format::Bc1Unorm), "no target of Bc1Unorm"),
        (covering(WHITE).color(RGBA).blended(Format::R32Uint, Blend::ADD), "cannot blend R32Uint"),
        (covering(WHITE).color(RGBA).samples(128), "with the sample count 128"),
        (covering(WHITE).depth(RGBA, Compare::Less), "lacks the aspect Depth"),
        (
            covering(WHITE)
                .color(RGBA)
                .stencil(Stencil::new(Compare::Equal, StencilOp::Keep), Stencil::new(Compare::Equal, StencilOp::Keep)),
            "needs a depth target with stencil",
        ),
        (of(&[&cover]).alpha_to_coverage(), "needs an alpha"),
    ] {
        refused(gpu.create_graphics_pipeline(&desc), words);
    }
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn wrong_vertex_layouts() {
    let gpu = Gpu::new();
    let shader = glsl("vert", "layout(location = 2) in vec2 place; void main() { gl_Position = vec4(place, 0, 1); }");
    let layout = || VertexLayout::per_vertex(16);
    for (layout, words) in [
        (layout(), "the input `place`, at location 2, has no attribute"),
        (layout().attribute("spot", Format::Rg32Float, 0), "the attribute `spot`: the shader has no such input"),
        (layout().attribute(2, Format::Rg32Uint, 0), "`place` takes floats, but Rg32Uint gives unsigned integers"),
        (layout().attribute(2, Format::Rg32Float, 12), "do not fit the stride of 16"),
        (layout().attribute(2, Format::Rg32Float, 2), "must be multiples of 4"),
        (layout().attribute(2, Format::Bc1Unorm, 0), "no vertex attributes of Bc1Unorm"),
        (
            layout().attribute(2, Format::Rg32Float, 0).attribute("place", Format::Rg32Float, 8),
            "already has an attribute",
        ),
        (VertexLayout::per_vertex(u32::MAX), "vertex buffer 0: the stride is 4294967295"),
    ] {
        refused(
            gpu.create_graphics_pipeline(&GraphicsPipelineDesc::new([&shader]).vertex_buffer(layout).color(RGBA)),
            words,
        );
    }
}
