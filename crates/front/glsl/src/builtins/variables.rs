//! Making built-in variables, blocks and constants when a shader first names them.

use scoria_lower::{
    Access, Arguments, Block, Decorate, Extent, Member, Precision, Role, Scalar, Type, Variable, VariableId,
};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass as Class, Version};

use super::tables::variables::{Variable as Row, View};
use super::tables::{find_constant, find_variable};
use crate::check::{Checker, Entity, Facts, Marks, Name};
use crate::language::Extension::*;
use crate::language::{ALWAYS, Needs, Stage, Stages, with};

/// A built-in block. Members that the shader's version and extensions lack are left out.
pub(super) struct BuiltInBlock {
    pub(super) name: &'static str,
    pub(super) class: Class,
    pub(super) marks: Marks,
    members: &'static str,
    pub(super) needs: Needs,
}

const PER_VERTEX: &str = "gl_Position gl_PointSize gl_ClipDistance gl_CullDistance";
const PER_VERTEX_ARRAY: &str =
    "gl_Position gl_PointSize gl_ClipDistance gl_CullDistance gl_SecondaryPositionNV gl_PositionPerViewNV";
const PER_PRIMITIVE: &str = "gl_PrimitiveID gl_Layer gl_ViewportIndex gl_CullPrimitiveEXT gl_PrimitiveShadingRateEXT gl_LayerPerViewNV gl_ViewportMask";

/// The block with this instance name; the one that holds `gl_Position` has none.
pub(super) fn find_block(instance: &str) -> Option<BuiltInBlock> {
    let (mesh, mesh_nv) = (with(EXT_mesh_shader).only(Stages::MESH), with(NV_mesh_shader).only(Stages::MESH));
    let (name, class, marks, members, needs) = match instance {
        "" => ("gl_PerVertex", Class::Output, Marks::NONE, PER_VERTEX, ALWAYS.only(Stages::LAST_VERTEX)),
        "gl_in" => (
            "gl_PerVertex",
            Class::Input,
            Marks::NONE,
            PER_VERTEX_ARRAY,
            ALWAYS.only(Stages::TESSELLATION | Stages::GEOMETRY),
        ),
        "gl_out" => ("gl_PerVertex", Class::Output, Marks::NONE, PER_VERTEX_ARRAY, ALWAYS.only(Stages::CONTROL)),
        "gl_MeshVerticesEXT" => ("gl_MeshPerVertexEXT", Class::Output, Marks::NONE, PER_VERTEX, mesh),
        "gl_MeshPrimitivesEXT" => ("gl_MeshPerPrimitiveEXT", Class::Output, Marks::PER_PRIMITIVE, PER_PRIMITIVE, mesh),
        "gl_MeshVerticesNV" => ("gl_MeshPerVertexNV", Class::Output, Marks::NONE, PER_VERTEX_ARRAY, mesh_nv),
        "gl_MeshPrimitivesNV" => ("gl_MeshPerPrimitiveNV", Class::Output, Marks::PER_PRIMITIVE, PER_PRIMITIVE, mesh_nv),
        _ => return None,
    };
    Some(BuiltInBlock { name, class, marks, members, needs })
}

/// A constant that a shader may redeclare, and that becomes an execution mode.
pub(super) const MICROMAP_SWITCH: &str = "gl_EnableOpacityMicromapEXT";

/// OpenGL's names and Vulkan's.
const RENAMED: [[&str; 2]; 2] = [["gl_VertexID", "gl_VertexIndex"], ["gl_InstanceID", "gl_InstanceIndex"]];

/// Built-ins whose value can change between two loads, in a stage that can be moved to other threads.
const MOVING: [BuiltIn; 9] = [
    BuiltIn::SubgroupSize,
    BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::SubgroupEqMask,
    BuiltIn::SubgroupGeMask,
    BuiltIn::SubgroupGtMask,
    BuiltIn::SubgroupLeMask,
    BuiltIn::SubgroupLtMask,
    BuiltIn::SMIDNV,
    BuiltIn::WarpIDNV,
];

impl Checker<'_> {
    /// What an undeclared name means, if it is built in. A name that is not available is reported.
    pub(crate) fn built_in_variable(&mut self, name: Name) -> Option<Entity> {
        let (text, span) = (self.session.names.text(name.symbol), name.span);
        if !text.starts_with("gl_") {
            return None;
        } else if text == "gl_WorkGroupSize" {
            self.require(ALWAYS.only(Stages::WORKGROUP), span, "`gl_WorkGroupSize`");
            return Some(Entity::Constant(self.workgroup_size(span)));
        }
        if text == MICROMAP_SWITCH && self.language.has(EXT_opacity_micromap_ray_query_mode) {
            let off = self.program.constant(Type::BOOL, &[0], span);
            return Some(Entity::Constant(*self.built_ins.micromap_switch.get_or_insert(off)));
        }
        let rows = find_variable(text);
        let entity = if let Some(row) = rows.iter().find(|row| row.needs.applies(&self.language)).or(rows.first()) {
            if !self.is_available(row.needs, name) {
                return Some(Entity::Unknown);
            } else if row.view == View::Color && (self.language.is_es || self.language.version >= 420) {
                return None;
            } else if row.is_per_vertex {
                return self.output_block_member(name);
            }
            self.view_of(row, name)
        } else if let Some(constant) = find_constant(text) {
            if !self.is_available(constant.needs, name) {
                return Some(Entity::Unknown);
            }
            if self.text(name.symbol) == "gl_RayFlagsForceOpacityMicromap2StateEXT" {
                self.program.capabilities.push(Capability::RayTracingOpacityMicromapEXT);
                self.program.extensions.push(self.session.names.intern("SPV_EXT_opacity_micromap"));
            }
            let (mut components, count) = (constant.components, constant.ty.shape().map_or(1, |it| it.rows as usize));
            self.apply_limits(self.text(name.symbol), &mut components, count);
            let components = components.map(|component| u64::from(component as u32));
            Entity::Constant(self.program.constant(constant.ty, &components[..count], span))
        } else {
            let block = find_block(text)?;
            if !self.is_available(block.needs, name) {
                return Some(Entity::Unknown);
            }
            Entity::Variable(self.built_in_block(&block, Some(name), span))
        };
        self.scopes.bind_globally(name, entity);
        Some(entity)
    }

    pub(super) fn is_available(&mut self, needs: Needs, name: Name) -> bool {
        let is_met = needs.is_met(&self.language);
        if !is_met {
            let (reason, remedy) = needs.explain(&self.language);
            let text = self.text(name.symbol);
            let twin = RENAMED.iter().find_map(|&[a, b]| if text == a { Some(b) } else { (text == b).then_some(a) });
            let twin = twin.filter(|_| self.language.stage == Stage::Vertex).map(|twin| format!("use `{twin}`"));
            let error = Diagnostic::error(name.span, format!("`{text}` {reason}"));
            self.report(twin.or(remedy).into_iter().fold(error, Diagnostic::help));
        }
        is_met
    }

    fn output_block_member(&mut self, name: Name) -> Option<Entity> {
        if !std::mem::replace(&mut self.built_ins.has_output_block, true) {
            let block = self.built_in_block(&find_block("")?, None, name.span);
            self.bind_members(block);
        }
        self.scopes.find(name.symbol).or_else(|| {
            self.error(name.span, format!("{} is not among the members of `gl_PerVertex` here", self.quoted(name)));
            Some(Entity::Unknown)
        })
    }

    pub(super) fn bind_members(&mut self, block: VariableId) {
        let Some(id) = self.program.types.as_struct(self.program[block].ty) else { return };
        for (index, member) in self.program.types[id].members.iter().enumerate() {
            self.scopes
                .bind_globally(Name { symbol: member.name, span: member.span }, Entity::Member(block, index as u32));
        }
    }

    pub(super) fn row_type(&mut self, row: &Row) -> Type {
        let length = row.length.map(|length| match length {
            // ES has at most 32 samples.
            0 if row.built_in == BuiltIn::SampleMask && self.language.is_es => Extent::Fixed(1),
            0 => Extent::Unsized,
            _ => Extent::Fixed(length.into()),
        });
        length.map_or(row.element, |length| self.program.types.array(row.element, length))
    }

    fn built_in_block(&mut self, block: &BuiltInBlock, instance: Option<Name>, span: Span) -> VariableId {
        let mut members = Vec::with_capacity(4);
        for name in block.members.split(' ') {
            let Some(row) = find_variable(name).first().filter(|row| row.needs.is_enabled(&self.language)) else {
                continue;
            };
            let mut member = Member::new(self.session.names.intern(name), span, self.row_type(row));
            member.precision = Precision::Full;
            member.decorations.push(Decorate::word(Decoration::BuiltIn, row.built_in.0));
            let is_per_view = self.language.stage == Stage::Mesh && name.ends_with("PerViewNV");
            let is_invariant = block.class == Class::Output && self.is_all_invariant();
            member.decorations.extend(
                (block.marks | Marks::PER_VIEW.when(is_per_view) | Marks::INVARIANT.when(is_invariant)).decorations(),
            );
            if is_per_view {
                member.ty = self.size_views(member.ty, 0);
            }
            members.push(member);
        }
        let name = Some(self.session.names.intern(block.name));
        let id =
            self.program.types.declare(name, Some(Block { layout: None, is_storage: false, reference_align: None }));
        let mut ty = self.program.types.define(id, members);
        let arrayed = self.arrayed(block.class, block.marks);
        if arrayed.is_some() {
            ty = self.program.types.array(ty, Extent::Unsized);
        }
        let variable = Variable::new(instance.map(|name| name.symbol), span, ty, Role::Global, block.class);
        let variable = self.add_variable(variable, Facts { arrayed, ..Facts::default() });
        self.fit_arrayed(variable);
        variable
    }

    pub(super) fn view_of(&mut self, row: &Row, name: Name) -> Entity {
        let variable = self.variable_of(row, name);
        if matches!(row.view, View::Itself | View::Unused | View::Color) {
            return Entity::Variable(variable);
        }
        let value = self.program.read(variable, name.span);
        Entity::Constant(match row.view {
            View::Transposed => {
                self.program.instruction(Op::Transpose, Type::matrix(Scalar::F32, 3, 4), &[value], name.span)
            }
            _ => self.first_long(value, name.span),
        })
    }

    fn variable_of(&mut self, row: &Row, name: Name) -> VariableId {
        let class = match (row.view, row.is_output) {
            (View::Unused, _) => Class::Private,
            (_, true) => Class::Output,
            (_, false) => Class::Input,
        };
        if let Some((.., known)) =
            self.built_ins.variables.iter().find(|known| (known.0, known.1) == (row.built_in, class))
        {
            return *known;
        }
        let (stage, ty) = (self.language.stage, self.row_type(row));
        let is_flat = stage == Stage::Fragment
            && class == Class::Input
            && row.element.shape().is_some_and(|it| it.scalar.is_int());
        let is_volatile = match row.built_in {
            BuiltIn::HelperInvocation => {
                self.spirv() >= Version::V1_6 || self.language.has(EXT_demote_to_helper_invocation)
            }
            BuiltIn::RayTmaxKHR => stage == Stage::Intersection,
            built_in => stage.is(Stages::RAY_PIPELINE.without(Stages::ANY_HIT)) && MOVING.contains(&built_in),
        };
        let mut variable = Variable::new(Some(name.symbol), name.span, ty, Role::Global, class);
        (variable.precision, variable.access) = (Precision::Full, Access::VOLATILE.when(is_volatile));
        variable.decorations.extend(match row.view {
            View::Unused => None,
            View::Color => Some(Decorate::word(Decoration::Location, 0)),
            _ => Some(Decorate::word(Decoration::BuiltIn, row.built_in.0)),
        });
        variable.decorations.extend((row.marks | Marks::FLAT.when(is_flat)).decorations());
        let id = self
            .add_variable(variable, Facts { built_in: Some(row.built_in), arrayed: row.arrayed, ..Facts::default() });
        self.fit_arrayed(id);
        self.built_ins.variables.push((row.built_in, class, id));
        id
    }

    /// In ES, the stages between vertex and fragment have `gl_PointSize` only with an extension.
    #[inline]
    pub(crate) fn check_built_in_member(&mut self, block: Type, index: u32, span: Span) {
        if !self.language.is_es || !self.language.stage.is(Stages::TESSELLATION | Stages::GEOMETRY) {
            return;
        }
        let types = &self.program.types;
        if types.as_struct(block).is_some_and(|id| self.text(types[id].members[index as usize].name) == "gl_PointSize")
        {
            let extension = if self.language.stage == Stage::Geometry {
                EXT_geometry_point_size
            } else {
                EXT_tessellation_point_size
            };
            self.require(with(extension), span, "`gl_PointSize` in this stage");
        }
    }

    /// Adds the modes that the use of a built-in implies.
    pub(crate) fn finish_built_ins(&mut self) {
        if self.language.has(EXT_opacity_micromap_ray_query_mode) {
            let switch =
                self.built_ins.micromap_switch.unwrap_or_else(|| self.program.constant(Type::BOOL, &[0], Span::NONE));
            self.modes.add_spelled(ExecutionMode::OpacityMicromapIdKHR, Arguments::List(self.program.list(&[switch])));
        }
        let implied = [
            (BuiltIn::FragDepth, ExecutionMode::DepthReplacing),
            (BuiltIn::FragStencilRefEXT, ExecutionMode::StencilRefReplacingEXT),
        ];
        for (built_in, mode) in implied {
            if self
                .built_ins
                .variables
                .iter()
                .any(|(known, _, id)| *known == built_in && self.facts[id.index()].is_used)
            {
                self.set_mode(mode, None, Span::NONE);
            }
        }
    }
}
