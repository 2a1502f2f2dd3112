//! Execution modes.

use rustc_hash::FxHashSet;
use scoria_spirv::{BuiltIn, Capability, Decoration, ExecutionMode, FPFastMathMode, Op, TargetEnv};

use super::{Entry, decoration_targets};
use crate::fault::{Check, OneOf, Report};
use crate::index::Node;
use crate::rules::stage_specific::INTERLOCKS;
use crate::stages::{self, Stages};
use crate::want::{ANY_FLOAT, BOOL, I32};

use ExecutionMode as M;

/// For some stages, modes that exclude each other, and whether one of them must be chosen.
const CHOICES: [(Stages, &[ExecutionMode], bool); 13] = [
    (stages::FRAGMENT, &[M::OriginUpperLeft, M::OriginLowerLeft], true),
    (stages::FRAGMENT, &[M::DepthGreater, M::DepthLess, M::DepthUnchanged], false),
    (stages::FRAGMENT, &INTERLOCKS, false),
    (
        stages::FRAGMENT,
        &[M::StencilRefUnchangedFrontAMD, M::StencilRefLessFrontAMD, M::StencilRefGreaterFrontAMD],
        false,
    ),
    (stages::FRAGMENT, &[M::StencilRefUnchangedBackAMD, M::StencilRefLessBackAMD, M::StencilRefGreaterBackAMD], false),
    (stages::TESSELLATION, &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd], false),
    (stages::TESSELLATION, &[M::Triangles, M::Quads, M::Isolines], false),
    (stages::TESSELLATION, &[M::VertexOrderCw, M::VertexOrderCcw], false),
    (
        stages::GEOMETRY,
        &[M::InputPoints, M::InputLines, M::InputLinesAdjacency, M::Triangles, M::InputTrianglesAdjacency],
        true,
    ),
    (stages::GEOMETRY, &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip], true),
    (stages::MESH_EXT, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT], true),
    (stages::MESH_EXT, &[M::OutputVertices], true),
    (stages::MESH_EXT, &[M::OutputPrimitivesEXT], true),
];

fn allowed_stages(mode: ExecutionMode) -> Stages {
    match mode {
        M::Invocations | M::InputPoints | M::InputLines | M::InputLinesAdjacency | M::InputTrianglesAdjacency => {
            stages::GEOMETRY
        }
        M::OutputLineStrip | M::OutputTriangleStrip => stages::GEOMETRY,
        M::OutputPoints => stages::GEOMETRY.or(stages::MESH),
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd => stages::TESSELLATION,
        M::VertexOrderCw | M::VertexOrderCcw | M::PointMode | M::Quads | M::Isolines => stages::TESSELLATION,
        M::Triangles => stages::GEOMETRY.or(stages::TESSELLATION),
        M::OutputVertices => stages::GEOMETRY.or(stages::TESSELLATION).or(stages::MESH),
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => stages::MESH,
        M::PixelCenterInteger | M::OriginUpperLeft | M::OriginLowerLeft | M::EarlyFragmentTests => stages::FRAGMENT,
        M::PostDepthCoverage | M::StencilRefReplacingEXT => stages::FRAGMENT,
        M::DepthReplacing | M::DepthGreater | M::DepthLess | M::DepthUnchanged => stages::FRAGMENT,
        M::EarlyAndLateFragmentTestsAMD | M::RequireFullQuadsKHR | M::NonCoherentTileAttachmentReadQCOM => {
            stages::FRAGMENT
        }
        _ if INTERLOCKS.contains(&mode) => stages::FRAGMENT,
        _ if (M::StencilRefUnchangedFrontAMD..=M::StencilRefLessBackAMD).contains(&mode) => stages::FRAGMENT,
        _ if (M::NonCoherentColorAttachmentReadEXT..=M::NonCoherentStencilAttachmentReadEXT).contains(&mode) => {
            stages::FRAGMENT
        }
        M::QuadDerivativesKHR => stages::FRAGMENT.or(stages::COMPUTE),
        M::TileShadingRateQCOM => stages::COMPUTE,
        M::LocalSize | M::LocalSizeId => stages::WORKGROUPS.or(stages::KERNEL),
        M::LocalSizeHint | M::LocalSizeHintId | M::VecTypeHint | M::ContractionOff => stages::KERNEL,
        _ => stages::ALL,
    }
}

pub(super) fn check(entry: &Entry<'_>, report: &mut Report) {
    let mut declared = FxHashSet::default();
    for inst in entry.point.modes(entry.inst.module) {
        report.note(is_new(inst, &mut declared).and_then(|()| instruction(entry, inst)));
    }
    report.note(choices(entry));
    report.note(workgroup_size(entry));
}

fn choices(entry: &Entry<'_>) -> Check {
    let (inst, stage) = (entry.inst, entry.point.stage);
    for (_, modes, is_required) in CHOICES.into_iter().filter(|(stages, ..)| stages.intersects(stage)) {
        let count = modes.iter().filter(|&&mode| entry.mode(mode).is_some()).count();
        require!(inst, count < 2, "a {stage} shader can have only one of the execution modes {}", OneOf(modes));
        require!(inst, count > 0 || !is_required, "a {stage} shader needs the execution mode {}", OneOf(modes));
    }
    Ok(())
}

fn is_new(inst: Node<'_>, declared: &mut FxHashSet<(ExecutionMode, Option<u32>)>) -> Check {
    let mode = M(inst.word(1));
    // The modes that control floats are declared once for each width or type.
    let is_per_type = (M::DenormPreserve..=M::RoundingModeRTZ).contains(&mode)
        || (M::RoundingModeRTPINTEL..=M::FloatingPointModeIEEEINTEL).contains(&mode)
        || mode == M::FPFastMathDefault;
    require!(
        inst,
        declared.insert((mode, is_per_type.then(|| inst.word(2)))),
        "the entry point already has this execution mode"
    );
    Ok(())
}

fn instruction<'a>(entry: &Entry<'a>, inst: Node<'a>) -> Check {
    let (module, mode, stage) = (inst.module, M(inst.word(1)), entry.point.stage);
    let takes_ids = mode.info().is_some_and(|info| info.operands().iter().any(|parameter| parameter.kind.is_id()));
    require!(
        inst,
        takes_ids == (inst.op() == Op::ExecutionModeId),
        "{mode} takes {} ids, so {} cannot declare it",
        if takes_ids { "some" } else { "no" },
        inst.op()
    );
    require!(inst, stage.within(allowed_stages(mode)), "{mode} is for {} shaders, not {stage}", allowed_stages(mode));
    match mode {
        M::OriginLowerLeft => vulkan!(inst, false, "OriginLowerLeft-04653", "Vulkan's origin is OriginUpperLeft"),
        M::PixelCenterInteger => {
            vulkan!(inst, false, "PixelCenterInteger-04654", "Vulkan's pixel centres are at halves")
        }
        M::OutputVertices | M::OutputPrimitivesEXT if stage == stages::MESH_EXT => {
            let vuid = if mode == M::OutputVertices { "MeshEXT-07330" } else { "MeshEXT-07331" };
            vulkan!(inst, inst.word(2) > 0, vuid, "{mode} must be above 0");
        }
        M::FPFastMathDefault => return fast_math_default(entry, inst),
        M::OpacityMicromapIdKHR => return inst.wants_constant(inst.arg(2), BOOL),
        M::LocalSizeId => {
            let is_allowed = module.options.env >= TargetEnv::Vulkan1_3 || module.options.allow_local_size_id;
            vulkan!(inst, is_allowed, "", "before Vulkan 1.3, LocalSizeId needs the feature maintenance4");
        }
        _ => {}
    }
    if let Some(operand) = inst.args(2).find(|operand| takes_ids && !operand.is_constant()) {
        fail!(inst, "{operand} must be a constant, but it is an {}", operand.op());
    }
    Ok(())
}

fn fast_math_default<'a>(entry: &Entry<'a>, inst: Node<'a>) -> Check {
    let (ty, flags) = (inst.arg(2), inst.arg(3));
    require!(inst, ty.is_type() && ty.is(ANY_FLOAT), "{ty} must be a floating-point scalar type");
    inst.wants(flags, I32)?;
    let Some(flags) = flags.constant_u32().map(FPFastMathMode) else { fail!(inst, "{flags} must be an OpConstant") };
    require!(
        inst,
        flags.bits().all(|bit| bit.info().is_some() && bit != FPFastMathMode::Fast),
        "{flags} has Fast, or a bit that is not known"
    );
    decoration_targets::fast_math(inst, flags)?;
    for other in [M::SignedZeroInfNanPreserve, M::ContractionOff] {
        require!(inst, entry.mode(other).is_none(), "FPFastMathDefault cannot go with {other}");
    }
    for value in entry.instructions() {
        let is_fast =
            FPFastMathMode(value.decoration(Decoration::FPFastMathMode).unwrap_or(0)).contains(FPFastMathMode::Fast);
        require!(
            value,
            !is_fast && !value.has(Decoration::NoContraction),
            "under FPFastMathDefault, nothing may be decorated with NoContraction or Fast"
        );
    }
    Ok(())
}

fn workgroup_size(entry: &Entry<'_>) -> Check {
    let (module, stage) = (entry.inst.module, entry.point.stage);
    let decorated = module.decorations().iter().find(|decorated| decorated.built_in() == Some(BuiltIn::WorkgroupSize));
    let constant = decorated.map(|decorated| module.def(decorated.target));
    let declarations = [constant, entry.mode(M::LocalSize), entry.mode(M::LocalSizeId)];
    let is_by_tile = module.has(Capability::TileShadingQCOM) && entry.mode(M::TileShadingRateQCOM).is_some();
    vulkan!(
        entry.inst,
        !stage.intersects(stages::WORKGROUPS) || is_by_tile || declarations.iter().any(Option::is_some),
        "None-10685",
        "a {stage} shader needs LocalSize, LocalSizeId or a constant decorated as WorkgroupSize"
    );
    // The constant overrides the execution modes.
    if let Some(inst) = declarations.into_iter().flatten().next() {
        let size = [0, 1, 2].map(|axis| match inst.op() {
            Op::ExecutionMode => Some(u64::from(inst.word(2 + axis))),
            Op::ExecutionModeId => inst.arg(2 + axis).constant(),
            Op::ConstantComposite => inst.arg(axis).constant(),
            _ => None,
        });
        require!(inst, !size.contains(&Some(0)), "no side of a workgroup can be 0");

        if entry.mode(M::DerivativeGroupQuadsKHR).is_some() {
            let is_even = size[..2].iter().flatten().all(|side| side % 2 == 0);
            require!(
                inst,
                is_even,
                vuid = "DerivativeGroupQuadsKHR-10151",
                "with DerivativeGroupQuadsKHR, a workgroup's width and height must be even"
            );
        }
        if let (Some(_), [Some(x), Some(y), Some(z)]) = (entry.mode(M::DerivativeGroupLinearKHR), size) {
            let is_by_fours = x.wrapping_mul(y).wrapping_mul(z) % 4 == 0;
            require!(
                inst,
                is_by_fours,
                vuid = "DerivativeGroupLinearKHR-10152",
                "with DerivativeGroupLinearKHR, {x} x {y} x {z} must be a multiple of 4"
            );
        }
    }
    Ok(())
}
