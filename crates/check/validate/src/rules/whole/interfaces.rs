//! The variables that an entry point lists and uses.

use scoria_spirv::{Capability, Decoration, Op, StorageClass, Version};

use super::Entry;
use crate::fault::{Check, Report};
use crate::index::{Contains, Node};

use crate::stages;
use crate::want::{FLOAT, INT};

use StorageClass as S;

const INTERPOLATIONS: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Sample, Decoration::Centroid];

fn class_of(variable: Node<'_>) -> StorageClass {
    S(variable.word(0))
}

/// The list holds only variables, and every variable that it must.
pub(super) fn listing(entry: &Entry<'_>) -> Check {
    let (inst, lists_all) = (entry.inst, entry.inst.module.version >= Version::V1_4);
    let is_listable = |variable| lists_all || matches!(class_of(variable), S::Input | S::Output);
    for variable in entry.interface() {
        require!(
            inst,
            variable.is_variable() && variable.block_index() == 0,
            "{variable} must be a global variable, but it is an {}",
            variable.op()
        );
        require!(
            inst,
            is_listable(variable),
            "before SPIR-V 1.4, only inputs and outputs are listed, but {variable} is in {}",
            class_of(variable)
        );
    }
    let mut listed: Vec<_> = entry.interface().map(Node::index).collect();
    listed.sort_unstable();
    if let Some(pair) = listed.windows(2).find(|pair| lists_all && pair[0] == pair[1]) {
        fail!(inst, "{} is listed twice", inst.module.node(pair[0]));
    }
    for &(variable, _) in entry.used.iter().filter(|(variable, _)| is_listable(*variable)) {
        require!(
            inst,
            listed.binary_search(&variable.index()).is_ok(),
            "the entry point uses {variable}, so it must list it"
        );
    }
    Ok(())
}

pub(super) fn check(entry: &Entry<'_>, report: &mut Report) {
    for &(variable, user) in &entry.used {
        report.note(used(entry, variable, user));
    }
    for variable in entry.interface() {
        report.note(stage_variable(entry, variable));
    }
    report.note(at_most_one(entry));
    report.note(workgroup_blocks(entry));
}

fn used(entry: &Entry<'_>, variable: Node<'_>, user: Node<'_>) -> Check {
    let (class, stage, is_vulkan) = (class_of(variable), entry.point.stage, variable.module.is_vulkan());
    let (allowed, vuid) = match class {
        S::Output if is_vulkan => (stages::ALL.without(stages::COMPUTE.or(stages::RAY)), "None-04644"),
        S::Workgroup if is_vulkan => (stages::WORKGROUPS, "None-04645"),
        S::TileImageEXT if is_vulkan => (stages::FRAGMENT, "None-08720"),
        S::RayPayloadKHR => (stages::TRACING, "RayPayloadKHR-04698"),
        S::IncomingRayPayloadKHR => {
            (stages::ANY_HIT.or(stages::CLOSEST_HIT).or(stages::MISS), "IncomingRayPayloadKHR-04699")
        }
        S::HitAttributeKHR => (stages::HIT_GROUP, "HitAttributeKHR-04701"),
        S::CallableDataKHR => (stages::TRACING.or(stages::CALLABLE), "CallableDataKHR-04704"),
        S::IncomingCallableDataKHR => (stages::CALLABLE, "IncomingCallableDataKHR-04705"),
        S::ShaderRecordBufferKHR => (stages::RAY, "ShaderRecordBufferKHR-07119"),
        S::TaskPayloadWorkgroupEXT => (stages::TASK_EXT.or(stages::MESH_EXT), ""),
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => (stages::TRACING, ""),
        _ => (stages::ALL, ""),
    };
    require!(
        user,
        stage.within(allowed),
        vuid = vuid,
        "{variable} is in {class}, which is for {allowed} shaders, but a {stage} entry point uses it"
    );
    Ok(())
}

/// An input or an output.
fn stage_variable(entry: &Entry<'_>, variable: Node<'_>) -> Check {
    let (class, stage, ty) = (class_of(variable), entry.point.stage, variable.data_type());
    let (is_input, is_fragment) = (class == S::Input, stage == stages::FRAGMENT);
    if variable.has(Decoration::PerPrimitiveEXT) {
        require!(variable, !is_fragment || is_input, "in a fragment shader, PerPrimitiveEXT is for inputs");
        require!(
            variable,
            stage != stages::MESH_EXT || class == S::Output,
            "in a mesh shader, PerPrimitiveEXT is for outputs"
        );
    }
    if !matches!(class, S::Input | S::Output) {
        return Ok(());
    }
    require!(
        variable,
        stage != stages::MESH_EXT || is_input || ty.is_array(),
        "a mesh shader's outputs must be arrays, but {variable} is not"
    );
    if !variable.module.is_vulkan() {
        return Ok(());
    }
    for (part, vuid, name) in [
        (Contains::PHYSICAL_POINTER, "Input-09557", "a pointer"),
        (Contains::BFLOAT16, "OpTypeFloat-10370", "bfloat16"),
        (Contains::SMALL_FLOAT, "OpTypeFloat-10823", "floats of 8 bits or fewer"),
    ] {
        vulkan!(variable, !ty.contains(part), vuid, "an input or an output cannot hold {name}");
    }
    let is_loose = ty.is_struct() && ty.has_anywhere(Decoration::BuiltIn) && !ty.has(Decoration::Block);
    vulkan!(variable, !is_loose, "Location-04919", "{ty} has built-in members, so it must be decorated with Block");
    if let Some(decoration) = INTERPOLATIONS.into_iter().find(|&decoration| variable.has(decoration)) {
        vulkan!(variable, !is_fragment || is_input, "Flat-06201", "a fragment shader's outputs cannot be {decoration}");
        vulkan!(
            variable,
            stage != stages::VERTEX || !is_input,
            "Flat-06202",
            "a vertex shader's inputs cannot be {decoration}"
        );
    }
    let cannot_interpolate = ty.is(INT.or_vector()) || ty.is(FLOAT.bits(64));
    vulkan!(
        variable,
        !(is_fragment && is_input && cannot_interpolate) || variable.has(Decoration::Flat),
        "Flat-04744",
        "{ty} cannot be interpolated, so {variable} must be Flat"
    );
    if variable.has(Decoration::PerVertexKHR) {
        vulkan!(variable, is_fragment, "PerVertexKHR-06777", "PerVertexKHR is for fragment shaders, not {stage}");
        vulkan!(variable, ty.is_array(), "Input-06778", "{variable} is PerVertexKHR, so it must be an array");
    }
    vulkan!(variable, is_fragment || !variable.has(Decoration::Index), "", "Index is for a fragment shader's outputs");
    Ok(())
}

fn at_most_one(entry: &Entry<'_>) -> Check {
    let (inst, module) = (entry.inst, entry.inst.module);
    let listed = |class| entry.interface().filter(move |&variable| class_of(variable) == class);
    let has_banks = module.has(Capability::PushConstantBanksNV);
    for (class, vuid) in [
        (S::PushConstant, "OpVariable-06673"),
        (S::IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"),
        (S::HitAttributeKHR, "HitAttributeKHR-04702"),
        (S::IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"),
    ] {
        vulkan!(
            inst,
            listed(class).count() < 2 || (class == S::PushConstant && has_banks),
            vuid,
            "an entry point can list only one variable in {class}"
        );
    }
    require!(inst, listed(S::TaskPayloadWorkgroupEXT).count() < 2, "an entry point can list only one task payload");
    let push_constants = entry.used.iter().filter(|(variable, _)| class_of(*variable) == S::PushConstant);
    vulkan!(
        inst,
        push_constants.count() < 2 || has_banks,
        "OpEntryPoint-06674",
        "an entry point can use only one variable in PushConstant"
    );
    for class in [S::Input, S::Output] {
        let mut blocks = listed(class).filter(|variable| variable.data_type().has_anywhere(Decoration::BuiltIn));
        let first = blocks.next();
        require!(
            inst,
            blocks.all(|other| Some(other) == first),
            "an entry point can have only one block of built-in variables in {class}"
        );
    }
    Ok(())
}

/// Workgroup blocks all start at the same address, so they are all of workgroup memory or none of it.
fn workgroup_blocks(entry: &Entry<'_>) -> Check {
    let (inst, module) = (entry.inst, entry.inst.module);
    let shared = || entry.interface().filter(|&variable| class_of(variable) == S::Workgroup);
    let blocks = || {
        shared().filter(|variable| {
            variable.data_type().op() == Op::TypeStruct && variable.data_type().has(Decoration::Block)
        })
    };
    let Some(block) = blocks().next() else { return Ok(()) };
    require!(
        block,
        module.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        "a block in Workgroup needs the capability WorkgroupMemoryExplicitLayoutKHR"
    );
    if !module.has(Capability::UntypedPointersKHR) {
        require!(
            inst,
            blocks().count() == shared().count(),
            "{block} is a block, so all of this entry point's Workgroup variables must be"
        );
        let is_aliased = blocks().count() == 1 || blocks().all(|variable| variable.has(Decoration::Aliased));
        require!(inst, is_aliased, "several blocks in Workgroup overlap, so each must be decorated with Aliased");
    }
    Ok(())
}
