//! Instructions that only some stages have: derivatives, primitives, mesh output, interlocks and clocks.

use scoria_spirv::{Capability, ExecutionMode, Extension, Op, Scope, StorageClass};

use super::synchronization;
use crate::fault::{Check, OneOf};
use crate::index::{EntryPoint, Form, Node};
use crate::stages;
use crate::want::{BOOL, F32, FLOAT, INT, U32, UINT};

pub(super) const INTERLOCKS: [ExecutionMode; 6] = [
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

pub(super) fn derivative(inst: Node<'_>) -> Check {
    let takes_halves = inst.module.has_extension(Extension::SPV_AMD_gpu_shader_half_float)
        || inst.module.has(Capability::Float16ImageAMD);
    inst.result_is(if takes_halves { FLOAT.bits(16 | 32) } else { F32 }.or_vector())?;
    inst.args_have_result_type(0)?;
    needs_derivatives(inst)
}

/// The instruction compares neighbouring invocations, so its stage must say which those are.
pub(super) fn needs_derivatives(inst: Node<'_>) -> Check {
    if inst.function().stages.within(stages::FRAGMENT) {
        return Ok(());
    }
    let with_groups = stages::COMPUTE.or(stages::MESH_EXT).or(stages::TASK_EXT);
    inst.only_in(with_groups.or(stages::FRAGMENT), "", inst.op())?;
    // glslang emits a workgroup size but neither the capability nor the mode, and Khronos's validator lets it.
    let is_strict =
        inst.module.has_any(&[Capability::ComputeDerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupLinearKHR]);
    let entries = inst.entry_points().filter(|entry| {
        entry.stage.intersects(with_groups) && (is_strict || entry.modes(inst.module).next().is_none())
    });
    needs_mode(inst, entries, &[ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR])
}

fn needs_mode<'a>(inst: Node<'a>, entries: impl Iterator<Item = &'a EntryPoint<'a>>, modes: &[ExecutionMode]) -> Check {
    for entry in entries {
        require!(
            inst,
            entry.has_any_mode(inst.module, modes),
            "in a {} shader, {} needs the execution mode {}",
            entry.stage,
            inst.op(),
            OneOf(modes)
        );
    }
    Ok(())
}

pub(super) fn primitive(inst: Node<'_>) -> Check {
    inst.only_in(stages::GEOMETRY, "", inst.op())?;
    inst.args(0).try_for_each(|stream| inst.wants_constant(stream, INT))
}

pub(super) fn miscellaneous(inst: Node<'_>) -> Check {
    let op = inst.op();
    match op {
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
            inst.only_in(stages::FRAGMENT, "", op)?;
            needs_mode(inst, inst.entry_points(), &INTERLOCKS)
        }
        Op::IsHelperInvocationEXT => inst.result_is(BOOL).and_then(|()| inst.only_in(stages::FRAGMENT, "", op)),
        Op::ReadClockKHR => clock(inst),
        Op::EmitMeshTasksEXT => emit_tasks(inst),
        Op::SetMeshOutputsEXT => mesh_outputs(inst),
        Op::AssumeTrueKHR => inst.wants(inst.arg(0), BOOL),
        Op::ExpectKHR => inst.result_is(INT.or(BOOL).or_vector()).and_then(|()| inst.args_have_result_type(0)),
        Op::FreezeKHR => inst.args_have_result_type(0),
        _ => Ok(()),
    }
}

fn clock(inst: Node<'_>) -> Check {
    if let Some(scope) = synchronization::scope(inst, inst.arg(0))? {
        vulkan!(
            inst,
            matches!(scope, Scope::Subgroup | Scope::Device),
            "OpReadClockKHR-04652",
            "a clock's scope must be Subgroup or Device, not {scope}"
        );
    }
    inst.result_is(if inst.shape().form == Form::Vector { U32.vector_of(2) } else { UINT.bits(64) })
}

fn emit_tasks(inst: Node<'_>) -> Check {
    inst.only_in(stages::TASK_EXT, "", inst.op())?;
    inst.args(0).take(3).try_for_each(|count| inst.wants(count, U32))?;
    if let Some(payload) = inst.optional_arg(3) {
        let is_payload =
            payload.is_variable() && payload.storage_class() == Some(StorageClass::TaskPayloadWorkgroupEXT);
        require!(inst, is_payload, "the payload {payload} must be a variable in TaskPayloadWorkgroupEXT");
    }
    Ok(())
}

fn mesh_outputs(inst: Node<'_>) -> Check {
    inst.only_in(stages::MESH_EXT, "", inst.op())?;
    inst.args_are(0, U32)?;
    for (count, mode) in inst.args(0).zip([ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT]) {
        for limit in inst.entry_points().filter_map(|entry| entry.mode(inst.module, mode)).map(|mode| mode.word(2)) {
            require!(
                inst,
                count.constant_u32() <= Some(limit),
                "{count} is more than the {limit} of the execution mode {mode}"
            );
        }
    }
    Ok(())
}
