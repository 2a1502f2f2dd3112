//! Holds built-in variables to Vulkan's table of them.

use scoria_spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::Entry;
use super::built_in_table::{self, Row};
use crate::fault::{Check, Report};
use crate::index::{Module, Node};
use crate::stages;

/// One built-in variable: a whole variable or constant, or a member of a struct.
#[derive(Clone, Copy)]
struct Item<'a> {
    built_in: BuiltIn,
    /// What is decorated.
    target: Node<'a>,
    member: Option<usize>,
}

impl<'a> Item<'a> {
    /// Those that a variable is or holds.
    fn all_in(variable: Node<'a>) -> impl Iterator<Item = Self> {
        [variable, variable.data_type().without_arrays()].into_iter().flat_map(|target| {
            let decorations = target.decorations().iter();
            decorations.filter_map(move |it| {
                Some(Self { built_in: it.built_in()?, target, member: it.member.map(|at| at as usize) })
            })
        })
    }

    fn ty(self) -> Node<'a> {
        match self.member {
            Some(member) => self.target.arg(member),
            None if self.target.is_variable() => self.target.data_type(),
            None => self.target.ty(),
        }
    }

    fn vuid(self, number: u16) -> String {
        format!("VUID-{0}-{0}-{number:05}", self.built_in)
    }

    /// Whether some stages have an array of it, with one element for each vertex or primitive.
    fn varies_by_stage(self) -> bool {
        let is_per_vertex = matches!(
            self.built_in,
            BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance
        );
        is_per_vertex || built_in_table::per_primitive_rules(self.built_in).is_some()
    }

    fn has_type(self, row: &Row, may_be_arrayed: bool, rule: u16) -> Check {
        let ty = self.ty();
        let matches = row.ty.matches(ty) || (may_be_arrayed && ty.is_array() && row.ty.matches(ty.element()));
        vulkan!(self.target, matches, &self.vuid(rule), "{} must be {}, but it is {ty}", self.built_in, row.ty);
        Ok(())
    }
}

/// What holds whether or not anything uses the variables.
pub(super) fn check_declarations(module: &Module<'_>, report: &mut Report) {
    for decorated in module.decorations() {
        let (Some(built_in), target) = (decorated.built_in(), module.def(decorated.target)) else { continue };
        if target.op() != Op::DecorationGroup {
            report.note(declaration(Item { built_in, target, member: decorated.member.map(|at| at as usize) }));
        }
    }
    let decorated_locals = module
        .decorations()
        .iter()
        .filter(|it| it.built_in().is_some())
        .map(|it| module.def(it.target))
        .filter(|it| it.block_index() != 0);
    for variable in module.globals().chain(decorated_locals).filter(|inst| inst.is_variable()) {
        for item in Item::all_in(variable) {
            report.note(storage_class(item, variable, stages::ALL));
        }
    }
}

fn declaration(item: Item<'_>) -> Check {
    use BuiltIn as B;
    let Item { built_in, target, member } = item;
    vulkan!(target, built_in != B::VertexId, "BuiltIn-04668", "Vulkan has VertexIndex in place of VertexId");
    let Some(row) = built_in_table::find(built_in) else { return Ok(()) };
    let stands_alone = matches!(
        built_in,
        B::SubgroupSize
            | B::SubgroupId
            | B::NumSubgroups
            | B::SubgroupLocalInvocationId
            | B::SamplerHeapEXT
            | B::ResourceHeapEXT
    ) || (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in);
    vulkan!(target, member.is_none() || !stands_alone, "", "{built_in} cannot be a member of a struct");
    if item.varies_by_stage() { Ok(()) } else { item.has_type(&row, false, row.rules.ty) }
}

/// The variable's storage class must be one that the built-in has in one of `stages`.
fn storage_class(item: Item<'_>, variable: Node<'_>, stages: stages::Stages) -> Check {
    let Some(row) = built_in_table::find(item.built_in) else { return Ok(()) };
    let class = variable.storage_class().unwrap_or_default();
    let (is_allowed, rule) = match class {
        _ if variable.is_heap() => (class == StorageClass::UniformConstant, row.rules.as_other),
        StorageClass::Input => (row.readers.intersects(stages), row.rules.as_input),
        StorageClass::Output => (row.writers.intersects(stages), row.rules.as_output),
        _ => (false, row.rules.as_other),
    };
    let place = std::fmt::from_fn(|f| if stages == stages::ALL { Ok(()) } else { write!(f, " in a {stages} shader") });
    vulkan!(variable, is_allowed, &item.vuid(rule), "{} cannot be in {class}{place}", item.built_in);
    Ok(())
}

pub(super) fn check_entry(entry: &Entry<'_>, report: &mut Report) {
    for &(variable, user) in &entry.used {
        for item in Item::all_in(variable) {
            report.note(in_stage(entry, item, variable, user));
            report.note(particular(entry, item, variable, user));
        }
    }
    for variable in entry.interface().filter(|_| entry.point.stage == stages::MESH_EXT) {
        for item in Item::all_in(variable) {
            report.note(in_stage(entry, item, variable, entry.inst).and_then(|()| mesh_output(entry, item, variable)));
        }
    }
    report.note(each_once(entry));
    report.note(workgroup_size(entry));
}

fn in_stage(entry: &Entry<'_>, item: Item<'_>, variable: Node<'_>, user: Node<'_>) -> Check {
    let Some(row) = built_in_table::find(item.built_in) else { return Ok(()) };
    let (stage, allowed) = (entry.point.stage, row.readers.or(row.writers));
    vulkan!(
        user,
        stage.within(allowed),
        &item.vuid(row.rules.stage),
        "{} is for {allowed} shaders, but a {stage} entry point uses it",
        item.built_in
    );
    if row.readers != stages::NONE && row.writers != stages::NONE {
        storage_class(item, variable, stage)?;
    }
    let mesh_rules = built_in_table::per_primitive_rules(item.built_in);
    let arrayed_stages =
        if mesh_rules.is_some() { stages::MESH } else { stages::MESH.or(stages::TESSELLATION).or(stages::GEOMETRY) };
    let may_be_arrayed = item.member.is_none() && item.varies_by_stage() && stage.intersects(arrayed_stages);
    item.has_type(
        &row,
        may_be_arrayed,
        mesh_rules.filter(|_| stage == stages::MESH_EXT).map_or(row.rules.ty, |rules| rules[1]),
    )
}

fn particular(entry: &Entry<'_>, item: Item<'_>, variable: Node<'_>, user: Node<'_>) -> Check {
    let (module, stage, built_in) = (variable.module, entry.point.stage, item.built_in);
    match built_in {
        BuiltIn::FragDepth if stage == stages::FRAGMENT && entry.mode(ExecutionMode::DepthReplacing).is_none() => {
            fail!(
                user,
                vuid = &item.vuid(4216),
                "a shader that uses FragDepth needs the execution mode DepthReplacing"
            );
        }
        BuiltIn::Layer | BuiltIn::ViewportIndex if stage.intersects(stages::VERTEX.or(stages::EVALUATION)) => {
            let (own, rule) = if built_in == BuiltIn::Layer {
                (Capability::ShaderLayer, 4273)
            } else {
                (Capability::ShaderViewportIndex, 4405)
            };
            let is_allowed = module.has_any(&[own, Capability::ShaderViewportIndexLayerEXT]);
            vulkan!(
                user,
                is_allowed,
                &item.vuid(rule),
                "in a {stage} shader, {built_in} needs the capability {own} or ShaderViewportIndexLayerEXT"
            );
        }
        BuiltIn::PrimitiveId if stage == stages::FRAGMENT => vulkan!(
            user,
            module.has_any(&[
                Capability::MeshShadingEXT,
                Capability::MeshShadingNV,
                Capability::Geometry,
                Capability::Tessellation
            ]),
            "VUID-PrimitiveId-Fragment-04333",
            "in a fragment shader, PrimitiveId needs the capability of geometry, tessellation or mesh shaders"
        ),
        BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter => {
            vulkan!(
                variable,
                has(item, variable, Decoration::Patch),
                "TessLevelInner-10880",
                "{built_in} must be decorated with Patch"
            );
        }
        _ => {}
    }
    Ok(())
}

/// Whether the variable, or the member that the built-in is, has a decoration.
fn has(item: Item<'_>, variable: Node<'_>, decoration: Decoration) -> bool {
    variable.has(decoration)
        || item.member.is_some_and(|member| item.target.member_decoration(member, decoration).is_some())
}

fn mesh_output(entry: &Entry<'_>, item: Item<'_>, variable: Node<'_>) -> Check {
    let built_in = item.built_in;
    let topology = |mode, mode_rule, length_rule| {
        vulkan!(
            variable,
            entry.mode(mode).is_some(),
            &item.vuid(mode_rule),
            "{built_in} needs the execution mode {mode}"
        );
        Ok(length_rule)
    };
    let length_rule = match (built_in, built_in_table::per_primitive_rules(built_in)) {
        (BuiltIn::PrimitivePointIndicesEXT, _) => topology(ExecutionMode::OutputPoints, 7042, 7046)?,
        (BuiltIn::PrimitiveLineIndicesEXT, _) => topology(ExecutionMode::OutputLinesEXT, 7048, 7052)?,
        (BuiltIn::PrimitiveTriangleIndicesEXT, _) => topology(ExecutionMode::OutputTrianglesEXT, 7054, 7058)?,
        (_, Some([per_primitive, ty, array_length, block_length])) => {
            vulkan!(
                variable,
                has(item, variable, Decoration::PerPrimitiveEXT),
                &item.vuid(per_primitive),
                "{built_in} must be decorated with PerPrimitiveEXT"
            );
            let is_placed =
                if item.member.is_some() { item.target.has(Decoration::Block) } else { item.ty().is_array() };
            vulkan!(
                variable,
                is_placed,
                &item.vuid(ty),
                "in a mesh shader, {built_in} must be an array, or a member of a block"
            );
            if item.member.is_some() { block_length } else { array_length }
        }
        _ => return Ok(()),
    };
    if let (Some(mode), Some(length)) = (entry.mode(ExecutionMode::OutputPrimitivesEXT), variable.data_type().length())
    {
        let count = mode.word(2);
        vulkan!(
            variable,
            length == count.into(),
            &item.vuid(length_rule),
            "OutputPrimitivesEXT is {count}, but {variable} has {length} elements"
        );
    }
    Ok(())
}

fn each_once(entry: &Entry<'_>) -> Check {
    let items = entry.interface().flat_map(|variable| {
        let unarrayed = Item::all_in(variable).filter(move |item| {
            item.member.is_none() || !variable.data_type().is_array() || item.built_in == BuiltIn::CullPrimitiveEXT
        });
        unarrayed.map(move |item| (variable.word(0), item.built_in, (variable.index(), item.member)))
    });
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    if let Some(&[(class, built_in, _), _]) =
        items.windows(2).find(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1))
    {
        let vuid = match StorageClass(class) {
            _ if built_in == BuiltIn::CullPrimitiveEXT => "VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591",
            StorageClass::Input => "OpEntryPoint-09658",
            StorageClass::Output => "OpEntryPoint-09659",
            _ => return Ok(()),
        };
        fail!(entry.inst, vuid = vuid, "two of this entry point's variables are {built_in}");
    }
    Ok(())
}

/// `WorkgroupSize` is a constant, so its uses are not among the entry point's variables.
fn workgroup_size(entry: &Entry<'_>) -> Check {
    let (module, stage) = (entry.inst.module, entry.point.stage);
    let sizes = module
        .decorations()
        .iter()
        .filter(|it| it.built_in() == Some(BuiltIn::WorkgroupSize) && !stage.within(stages::WORKGROUPS));
    for size in sizes {
        if let Some(user) =
            entry.instructions().find(|inst| inst.id_operands().any(|operand| operand == module.def(size.target)))
        {
            fail!(user, vuid = "VUID-WorkgroupSize-WorkgroupSize-04425", "a {stage} shader has no WorkgroupSize");
        }
    }
    Ok(())
}
