//! The rules for a pipeline's stages: each against the device, and the graphics stages against each other.

use scoria_interface::{Enabler, Finding, Requirement, Stage as Kind, Stages};
use scoria_spirv::{Capability, ExecutionMode as Mode, TargetEnv};

use super::{Topology, stage_flags};
use crate::device::Context;
use crate::shader::Stage;
use crate::{Error, ErrorKind, Feature, Result};

/// The module must be valid with the features that the device really has, and need no others.
pub(super) fn check_for_device(context: &Context, stage: &Stage) -> Result<()> {
    let is_met = |enabler: &Enabler| match *enabler {
        Enabler::Version(minor) => minor <= 3,
        Enabler::Feature(name) | Enabler::Extension(name) | Enabler::Property(name) => context.has(name),
    };
    let requirements = stage.reflection().requirements();
    let unmet = requirements.iter().filter(|requirement| !requirement.any_of.iter().any(is_met));
    Error::unless_clean(ErrorKind::Unsupported, stage.name(), unmet.map(Requirement::unmet).collect())?;

    let options = scoria_validate::Options::for_device(TargetEnv::Vulkan1_3, |name| context.has(name));
    let errors = scoria_validate::validate(stage.words(), &options).err().unwrap_or_default();
    let findings =
        errors.into_iter().map(|error| Finding { vuid: error.vuid, ..Finding::error(error.message) }).collect();
    Error::unless_clean(ErrorKind::Shader, stage.name(), findings)?;

    check_stage_support(context, stage).map_err(|error| error.about(stage.name()))
}

fn check_stage_support(context: &Context, stage: &Stage) -> Result<()> {
    let (kind, capabilities) = (stage.kind(), &stage.reflection().capabilities);
    if matches!(kind, Kind::Task | Kind::Mesh) {
        context.adapter.require(Feature::MeshShaders, "this stage")?;
    }
    let uses_subgroups = capabilities.iter().any(|capability| capability.to_string().starts_with("GroupNonUniform"));
    let has_subgroups = context.adapter.0.subgroup_stages.contains(stage_flags(Stages::of(kind)));
    ensure!(!uses_subgroups || has_subgroups, Unsupported, "the device has no subgroup operations in the {kind} stage");
    for (is_used, ability) in [
        (stage.facts.has(Mode::Isolines), "tessellationIsolines"),
        (stage.facts.has(Mode::PointMode), "tessellationPointMode"),
        (capabilities.contains(&Capability::InterpolationFunction), "shaderSampleRateInterpolationFunctions"),
    ] {
        let is_allowed = !is_used || context.adapter.0.abilities.has_portable(ability);
        ensure!(is_allowed, Unsupported, "the device lacks the feature {ability}");
    }
    for (what, amount, most) in demands(context, stage) {
        ensure!(amount <= most.into(), Unsupported, "it has {amount} {what}, but the device's limit is {most}");
    }
    let has_empty_side = stage.entry().workgroup_size.is_some_and(|size| size.iter().any(|side| side.value == Some(0)));
    ensure!(!has_empty_side, Shader, "a side of its workgroup is 0");
    Ok(())
}

/// What the limits on the less common stages bound. Those on the others are among the layout's checks.
fn demands(context: &Context, stage: &Stage) -> Vec<(&'static str, u64, u32)> {
    let (limits, mesh) = (context.limits(), &context.adapter.0.mesh);
    let mode = |mode| u64::from(stage.facts.mode(mode).unwrap_or(0));
    match stage.kind() {
        Kind::TessellationControl | Kind::TessellationEvaluation => {
            vec![("output vertices", mode(Mode::OutputVertices), limits.max_tessellation_patch_size)]
        }
        Kind::Geometry => vec![
            ("output vertices", mode(Mode::OutputVertices), limits.max_geometry_output_vertices),
            ("invocations", mode(Mode::Invocations), limits.max_geometry_shader_invocations),
        ],
        Kind::Mesh => vec![
            ("output vertices", mode(Mode::OutputVertices), mesh.max_mesh_output_vertices),
            ("output primitives", mode(Mode::OutputPrimitivesEXT), mesh.max_mesh_output_primitives),
        ],
        _ => Vec::new(),
    }
}

/// The stages, which are in order, must make up a pipeline that takes this topology.
pub(super) fn check_graphics(context: &Context, stages: &[Stage], topology: Topology) -> Result<()> {
    check_membership(stages)?;
    if stages[0].kind() != Kind::Vertex {
        return Ok(());
    }
    let find = |kind| stages.iter().find(|stage| stage.kind() == kind);
    let tessellation = find(Kind::TessellationControl).zip(find(Kind::TessellationEvaluation));
    let primitive = match (topology, tessellation) {
        (Topology::Patches(size), Some((control, evaluation))) => {
            let most = context.limits().max_tessellation_patch_size;
            ensure!((1..=most).contains(&size), Misuse, "a patch has {size} vertices, but can have 1 to {most}");
            tessellated_primitive(control, evaluation)?
        }
        (Topology::Patches(_), None) => return Err(error!(Misuse, "the topology Patches needs tessellation shaders")),
        (_, Some(_)) => return Err(error!(Misuse, "tessellation shaders need the topology Patches")),
        (other, None) => other.primitive(),
    };

    let mut draws_points = primitive == Mode::InputPoints;
    if let Some(geometry) = find(Kind::Geometry) {
        let name = geometry.name();
        ensure!(geometry.facts.has(primitive), Shader, "{name}: it is given primitives that need the mode {primitive}");
        draws_points = geometry.facts.has(Mode::OutputPoints);
    }
    let last = stages.iter().rfind(|stage| stage.kind() != Kind::Fragment).unwrap_or(&stages[0]);
    let needs_size =
        draws_points && (last.kind() == Kind::Vertex || context.has("shaderTessellationAndGeometryPointSize"));
    let name = last.name();
    ensure!(
        !needs_size || last.facts.names_point_size,
        Shader,
        "{name}: it draws points, but never sets the point size"
    );
    Ok(())
}

fn check_membership(stages: &[Stage]) -> Result<()> {
    if let Some(stray) = stages.iter().find(|stage| !stage.kind().is_graphics()) {
        return Err(error!(Misuse, "{} is a {} shader, which cannot draw", stray.name(), stray.kind()));
    }
    if let Some([first, second]) = stages.windows(2).find(|pair| pair[0].kind() == pair[1].kind()) {
        return Err(error!(Misuse, "{} and {} are both {} shaders", first.name(), second.name(), first.kind()));
    }
    let has = |kind| stages.iter().any(|stage| stage.kind() == kind);
    ensure!(has(Kind::Vertex) != has(Kind::Mesh), Misuse, "a pipeline needs either a vertex or a mesh shader");
    for (dependent, needed) in [
        (Kind::TessellationControl, Kind::TessellationEvaluation),
        (Kind::TessellationEvaluation, Kind::TessellationControl),
        (Kind::TessellationControl, Kind::Vertex),
        (Kind::Geometry, Kind::Vertex),
        (Kind::Task, Kind::Mesh),
    ] {
        ensure!(!has(dependent) || has(needed), Misuse, "a {dependent} shader needs a {needed} shader");
    }
    Ok(())
}

/// What the tessellator makes, as the mode of a geometry shader that takes it. Either stage may declare each mode.
fn tessellated_primitive(control: &Stage, evaluation: &Stage) -> Result<Mode> {
    let has = |mode| control.facts.has(mode) || evaluation.facts.has(mode);
    let count = |modes: &[Mode]| modes.iter().filter(|&&mode| has(mode)).count();
    let sizes = [control, evaluation].map(|stage| stage.facts.mode(Mode::OutputVertices));
    let has_one_size = match sizes {
        [Some(first), Some(second)] => first == second && first > 0,
        [first, second] => first.or(second) > Some(0),
    };
    for (is_settled, what) in [
        (count(&[Mode::Triangles, Mode::Quads, Mode::Isolines]) == 1, "kind of primitive"),
        (count(&[Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd]) <= 1, "spacing"),
        (count(&[Mode::VertexOrderCw, Mode::VertexOrderCcw]) <= 1, "vertex order"),
        (has_one_size, "number of output vertices"),
    ] {
        ensure!(is_settled, Shader, "{} and {} must declare one {what}", control.name(), evaluation.name());
    }
    Ok(match (has(Mode::PointMode), has(Mode::Isolines)) {
        (true, _) => Mode::InputPoints,
        (_, true) => Mode::InputLines,
        _ => Mode::Triangles,
    })
}
