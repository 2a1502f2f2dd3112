//! Modules, pipelines and shader objects.

use ash::vk::{self, DescriptorType as Descriptor, Format, ShaderStageFlags as Stage};
use scoria::Target;
use scoria_spirv::{Capability, Op, encode_string, push_instruction};

use super::Case;
use crate::support::{Level, Program, Route, compile_for};

/// A program as `twin` makes it, which `wrong` then spoils.
fn case(
    rule: &str,
    route: Route,
    twin: impl Fn(&mut Program) + 'static,
    wrong: impl Fn(&mut Program) + 'static,
) -> Case {
    Case::new(rule, move |gpu, is_wrong| {
        let mut program = Program { route, ..Program::default() };
        twin(&mut program);
        if is_wrong {
            wrong(&mut program);
        }
        _ = program.build(gpu);
    })
}

pub(super) fn cases() -> Vec<Case> {
    [code(), specialization(), resources(), interfaces(), vertex_inputs(), limits()].into_iter().flatten().collect()
}

const EMPTY: &str = "void main() {}";

fn empty(program: &mut Program) {
    program.with(Stage::COMPUTE, EMPTY);
}

fn words(program: &mut Program) -> &mut Vec<u32> {
    &mut program.stages[0].1
}

/// Puts an instruction after the module's one capability.
fn declare(program: &mut Program, op: Op, operands: &[u32]) {
    let mut instruction = Vec::new();
    push_instruction(&mut instruction, op, operands).unwrap();
    words(program).splice(7..7, instruction);
}

fn declare_extension(program: &mut Program) {
    let mut name = Vec::new();
    encode_string("SPV_GOOGLE_user_type", &mut name);
    declare(program, Op::Extension, &name);
}

fn code() -> Vec<Case> {
    const SCALAR: &str = "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer Data { vec3 a, b; }; void main() { a = b; }";
    let scalar = |program: &mut Program| _ = program.with(Stage::COMPUTE, SCALAR).bind(Descriptor::STORAGE_BUFFER, 1);
    let mut cases = Vec::new();
    for route in [Route::Modules, Route::Inline, Route::Objects] {
        let rule = |for_modules: &str, for_objects: &str| match route {
            Route::Objects => format!("VkShaderCreateInfoEXT-{for_objects}"),
            _ => format!("VkShaderModuleCreateInfo-{for_modules}"),
        };
        let same = |name: &str| rule(name, name);
        cases.extend([
            case(&rule("codeSize-01085", "codeSize-arraylength"), route, empty, |p| p.extra_bytes = isize::MIN),
            case(&same("codeSize-08735"), route, empty, |p| p.extra_bytes = -2),
            case(&same("pCode-08738"), route, empty, |p| words(p)[0] = 0),
            // The id bound.
            case(&same("pCode-08737"), route, empty, |p| words(p)[3] = 2),
            case(&same("pCode-08737"), route, empty, scalar).lifted(),
            case(&same("pCode-08740"), route, empty, |p| declare(p, Op::Capability, &[Capability::Int64.0])).lifted(),
            case(&same("pCode-08742"), route, empty, declare_extension).lifted(),
        ]);
    }
    let for_target =
        |target| move |p: &mut Program| p.stages = vec![(Stage::COMPUTE, compile_for(target, Stage::COMPUTE, EMPTY))];
    let too_new = case(
        "VkShaderModuleCreateInfo-pCode-08737",
        Route::Modules,
        for_target(Target::VULKAN_1_0),
        for_target(Target::VULKAN_1_1),
    );
    cases.push(too_new.at(Level::Bare).lifted());
    cases
}

fn specialization() -> Vec<Case> {
    fn lengths(program: &mut Program) {
        let source = "layout(constant_id = 0) const int A = 4; layout(constant_id = 1) const bool B = true;
            shared uint slots[B ? A * 2 - 2 : 0]; void main() { slots[gl_LocalInvocationIndex] = 1u; }";
        program.with(Stage::COMPUTE, source).specialize(&[3, 1]);
    }
    let mut cases = Vec::new();
    for (route, entry, valid) in [
        (
            Route::Modules,
            "VkPipelineShaderStageCreateInfo-pName-00707",
            "VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849",
        ),
        (Route::Objects, "VkShaderCreateInfoEXT-pName-08440", "VkShaderCreateInfoEXT-pCode-08460"),
    ] {
        cases.extend([
            case(entry, route, empty, |p| p.entry = Some(c"other")),
            case(entry, route, empty, |p| p.stages[0].1 = crate::support::compile(Stage::VERTEX, EMPTY)),
            case(valid, route, lengths, |p| p.values[0] = 1),
            case(valid, route, lengths, |p| p.values[1] = 0),
            case("VkSpecializationInfo-offset-00773", route, lengths, |p| p.constants[1].offset = 8),
            case("VkSpecializationInfo-pMapEntries-00774", route, lengths, |p| p.constants[1].offset = 6),
            case("VkSpecializationInfo-constantID-04911", route, lengths, |p| p.constants[1] = p.constants[0]),
            case("VkSpecializationMapEntry-constantID-00776", route, lengths, |p| p.constants[1].size = 1),
        ]);
    }
    cases
}

fn resources() -> Vec<Case> {
    const SOURCE: &str = "layout(constant_id = 0) const int COUNT = 1;
        layout(binding = 0) uniform Block { int number; } blocks[COUNT + 1];
        layout(binding = 5) uniform sampler2D unused;
        layout(push_constant) uniform Push { int first, second; };
        int sink; void main() { sink = blocks[0].number + second; }";
    let mut cases = Vec::new();
    for (owner, route, stage) in [
        ("VkComputePipelineCreateInfo", Route::Modules, Stage::COMPUTE),
        ("VkGraphicsPipelineCreateInfo", Route::Modules, Stage::VERTEX),
        ("VkRayTracingPipelineCreateInfoKHR", Route::Modules, Stage::RAYGEN_KHR),
        ("VkShaderCreateInfoEXT", Route::Objects, Stage::COMPUTE),
    ] {
        let twin = move |program: &mut Program| {
            program.with(stage, SOURCE).bind(Descriptor::UNIFORM_BUFFER, 2);
            program.ranges.push(vk::PushConstantRange { stage_flags: stage, offset: 0, size: 8 });
        };
        let mutable = move |program: &mut Program| {
            twin(program);
            program.bindings[0].descriptor_type = Descriptor::MUTABLE_EXT;
        };
        let rule = |for_pipelines: &str, for_objects: &str| match route {
            Route::Objects => format!("{owner}-codeType-{for_objects}"),
            _ => format!("{owner}-{for_pipelines}"),
        };
        cases.extend([
            case(&rule("layout-07987", "10064"), route, twin, |p| p.ranges[0].stage_flags = Stage::FRAGMENT),
            case(&rule("layout-10069", "10065"), route, twin, |p| p.ranges[0].size = 4),
            case(&rule("layout-07988", "10383"), route, twin, |p| p.bindings[0].binding = 1),
            case(&rule("layout-07988", "10383"), route, twin, |p| p.bindings[0].stage_flags = Stage::FRAGMENT),
            case(&rule("layout-07990", "10384"), route, mutable, |p| {
                p.bindings[0].descriptor_type = Descriptor::SAMPLER
            }),
            case(&rule("layout-07991", "10385"), route, twin, |p| p.bindings[0].descriptor_count = 1),
            case(&rule("layout-07991", "10385"), route, twin, |p| _ = p.specialize(&[2])),
            case(&rule("None-10391", "10386"), route, twin, |p| {
                p.bindings.clear();
                p.bind(Descriptor::INLINE_UNIFORM_BLOCK, 16);
            }),
        ]);
    }
    for (rule, stage) in [("06340", Stage::FRAGMENT), ("06341", Stage::VERTEX)] {
        let source = |access: &str| {
            format!(
                "layout(binding = 0) {access} buffer Data {{ int number; }}; int sink; void main() {{ sink = number; }}"
            )
        };
        let twin = move |p: &mut Program| {
            _ = p.with(Stage::VERTEX, EMPTY).with(stage, &source("readonly")).bind(Descriptor::STORAGE_BUFFER, 1)
        };
        let writable = case(&format!("RuntimeSpirv-NonWritable-{rule}"), Route::Modules, twin, move |p| {
            _ = p.with(stage, &source(""))
        });
        cases.push(if stage == Stage::FRAGMENT { writable.lifted() } else { writable });
    }
    cases
}

fn interfaces() -> Vec<Case> {
    fn passing(ty: &'static str, place: &'static str) -> impl Fn(&mut Program) {
        move |program| {
            program.with(
                Stage::VERTEX,
                &format!("layout({place}) flat out {ty} value; void main() {{ value = {ty}(1); }}"),
            );
            program.with(
                Stage::FRAGMENT,
                "layout(location = 1) flat in vec3 value; vec3 sink; void main() { sink = value; }",
            );
        }
    }
    let twin = || passing("vec3", "location = 1");
    let mut cases = Vec::new();
    for route in [Route::Modules, Route::Libraries] {
        cases.extend([
            case("RuntimeSpirv-OpEntryPoint-08743", route, twin(), passing("vec3", "location = 0")),
            case("RuntimeSpirv-OpEntryPoint-08743", route, twin(), passing("vec2", "location = 1")),
            case("RuntimeSpirv-OpEntryPoint-07754", route, twin(), passing("ivec3", "location = 1")),
            case("RuntimeSpirv-maintenance4-06817", route, twin(), passing("vec4", "location = 1")).lifted(),
        ]);
    }
    let unread = |p: &mut Program| _ = p.with(Stage::FRAGMENT, "layout(location = 2) in vec3 value; void main() {}");
    cases.extend([
        case("RuntimeSpirv-OpEntryPoint-08743", Route::Modules, twin(), |p| _ = p.with(Stage::GEOMETRY, EMPTY)),
        case("RuntimeSpirv-OpEntryPoint-08743", Route::Modules, twin(), unread),
    ]);
    cases
}

fn vertex_inputs() -> Vec<Case> {
    fn taking(ty: &'static str, formats: &'static [Format]) -> impl Fn(&mut Program) {
        move |program| {
            let source = format!("layout(location = 0) in {ty} value; {ty} sink; void main() {{ sink = value; }}");
            program.with(Stage::VERTEX, &source).with(Stage::FRAGMENT, EMPTY).attributes = formats.to_vec();
        }
    }
    let rule = |rule: &str| format!("VkGraphicsPipelineCreateInfo-{rule}");
    let dynamic = |program: &mut Program| {
        taking("vec2", &[])(program);
        program.dynamic.push(vk::DynamicState::VERTEX_INPUT_EXT);
    };
    let mut cases = vec![case(&rule("Input-07904"), Route::Modules, dynamic, |p| p.dynamic.clear())];
    for route in [Route::Modules, Route::Libraries] {
        cases.extend([
            case(&rule("Input-07904"), route, taking("mat2", &[Format::R8G8_UNORM; 2]), |p| p.attributes.truncate(1)),
            case(&rule("Input-08733"), route, taking("uint", &[Format::R8_UINT]), taking("uint", &[Format::R8_SINT])),
            case(
                &rule("pVertexInputState-08929"),
                route,
                taking("float", &[Format::R32_SFLOAT]),
                taking("float", &[Format::R64_SFLOAT]),
            ),
            case(
                &rule("pVertexInputState-08930"),
                route,
                taking("float", &[Format::R32_SFLOAT]),
                taking("double", &[Format::R32_SFLOAT]),
            ),
            case(
                &rule("pVertexInputState-09198"),
                route,
                taking("float", &[Format::R32_SFLOAT]),
                taking("dvec2", &[Format::R64_SFLOAT]),
            ),
        ]);
    }
    cases
}

fn limits() -> Vec<Case> {
    const SOURCE: &str = "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
        layout(constant_id = 3) const int WORDS = 1; shared uint words[WORDS];";
    let mut cases = Vec::new();
    for (stage, end, rules) in [
        (Stage::COMPUTE, "", ["x-06429", "y-06430", "z-06431", "x-06432", "Workgroup-06530"]),
        (
            Stage::TASK_EXT,
            "EmitMeshTasksEXT(1, 1, 1);",
            ["TaskEXT-07291", "TaskEXT-07292", "TaskEXT-07293", "TaskEXT-07294", "maxTaskSharedMemorySize-08759"],
        ),
        (
            Stage::MESH_EXT,
            "",
            ["MeshEXT-07295", "MeshEXT-07296", "MeshEXT-07297", "MeshEXT-07298", "maxMeshSharedMemorySize-08754"],
        ),
    ] {
        let twin = move |program: &mut Program| {
            if stage == Stage::TASK_EXT {
                program.with(Stage::MESH_EXT, EMPTY);
            }
            let source = format!("{SOURCE} void main() {{ words[gl_LocalInvocationIndex] = 1u; {end} }}");
            program.with(stage, &source).specialize(&[4, 4, 4, 64]);
        };
        let too_much = [[4096, 1, 1, 1], [1, 4096, 1, 1], [1, 1, 4096, 1], [32, 32, 32, 1], [1, 1, 1, 1 << 20]];
        for (rule, values) in rules.into_iter().zip(too_much) {
            cases.push(case(&format!("RuntimeSpirv-{rule}"), Route::Modules, twin, move |p| _ = p.specialize(&values)));
        }
    }
    let writing = |location: u32| {
        move |p: &mut Program| {
            _ = p.with(
                Stage::VERTEX,
                &format!("layout(location = {location}) out vec4 value; void main() {{ value = vec4(1); }}"),
            )
        }
    };
    cases.push(case("RuntimeSpirv-Location-06272", Route::Modules, writing(8), writing(40)));
    cases
}
