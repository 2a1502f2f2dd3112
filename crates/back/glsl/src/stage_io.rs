//! The declarations of a stage's own inputs and outputs.

use std::fmt::Write;

use scoria_ir::{Decor, Module, Type, Value};
use scoria_opt::lowering::is_per_vertex;
use scoria_spirv::{Decoration, ExecutionModel, StorageClass};
use scoria_text::shading::{has, number};
use scoria_text::{Language, Result, held_type};

use crate::Error;
use crate::built_ins::holds_built_ins;
use crate::features::{
    ALWAYS, DESKTOP, ENHANCED_LAYOUTS, MESH, NEVER, Needs, SAMPLE_INTERPOLATION, STAGE_BLOCKS, since, vulkan,
};
use crate::printer::Printer;

const LAYOUTS: [(Decoration, &str, Needs); 6] = [
    (Decoration::Component, "component", ENHANCED_LAYOUTS),
    (Decoration::Index, "index", since(0, NEVER).or_es(300, "GL_EXT_blend_func_extended")),
    (Decoration::XfbBuffer, "xfb_buffer", ENHANCED_LAYOUTS),
    (Decoration::XfbStride, "xfb_stride", ENHANCED_LAYOUTS),
    (Decoration::Offset, "xfb_offset", ENHANCED_LAYOUTS),
    (Decoration::Stream, "stream", since(400, NEVER)),
];

/// In the order that GLSL ES 3.00 wants.
const KEYWORDS: [(Decoration, &str, Needs); 8] = [
    (Decoration::Invariant, "invariant", ALWAYS),
    (Decoration::Flat, "flat", ALWAYS),
    (
        Decoration::NoPerspective,
        "noperspective",
        since(0, NEVER).or_es(300, "GL_NV_shader_noperspective_interpolation"),
    ),
    (Decoration::PerVertexKHR, "pervertexEXT", vulkan("GL_EXT_fragment_shader_barycentric")),
    (Decoration::PerPrimitiveEXT, "perprimitiveEXT", MESH),
    (Decoration::Centroid, "centroid", ALWAYS),
    (Decoration::Sample, "sample", SAMPLE_INTERPOLATION),
    (Decoration::Patch, "patch", ALWAYS),
];

/// A struct whose members have places or qualifiers must be a block too.
pub(crate) fn is_stage_block(module: &Module, ty: Type) -> bool {
    let is_qualifier =
        |decor: &Decor| decor.kind == Decoration::Location || KEYWORDS.iter().any(|row| row.0 == decor.kind);
    module.struct_data(ty).is_some_and(|data| {
        has(&data.decorations, Decoration::Block)
            || data.members.iter().flat_map(|member| &member.decorations).any(is_qualifier)
    })
}

/// Whether `ty` is an array of structs, or a struct with an array or a struct in it.
fn nests_struct(module: &Module, ty: Type) -> bool {
    let is_aggregate = |ty: Type| module.strip_arrays(ty) != ty || module.struct_data(ty).is_some();
    let data = module.struct_data(module.strip_arrays(ty));
    data.is_some_and(|data| module.strip_arrays(ty) != ty || data.members.iter().any(|member| is_aggregate(member.ty)))
}

impl Printer<'_> {
    pub(crate) fn declare_stage_variables(&mut self) -> Result<()> {
        let module = self.module;
        for class in [StorageClass::Input, StorageClass::Output] {
            self.declare_built_ins(class)?;
            let mut variables = module.entry_points[0].interface.clone();
            variables.retain(|&it| module.pointer_class(module[it].ty) == Some(class) && !holds_built_ins(module, it));
            variables.sort_by_key(|&variable| (number(module.decorations(variable), Decoration::Location), variable));
            variables.dedup();
            for variable in variables {
                self.declare_stage_variable(variable, class)
                    .map_err(|error| error.at(module, module[variable].location))?;
            }
        }
        Ok(())
    }

    fn declare_stage_variable(&mut self, variable: Value, class: StorageClass) -> Result<()> {
        let (module, whole) = (self.module, held_type(self.module, variable));
        let (element, direction) =
            (module.strip_arrays(whole), if class == StorageClass::Input { "in" } else { "out" });
        let dimensions = match module.part_type(whole, 0).filter(|_| is_per_vertex(module, variable)) {
            Some(vertex) => format!("[]{}", self.dimensions(vertex)?),
            None => self.dimensions(whole)?,
        };
        self.check_shape(variable)?;
        let mut decorations = module.decorations(variable).to_vec();
        let Some(data) = module.struct_data(element).filter(|_| is_stage_block(module, element)) else {
            let (qualifiers, precision) =
                (self.stage_qualifiers(&decorations, class)?, self.precision(variable, element));
            let (ty, name) = (self.element_name(element)?, self.name(variable));
            self.declarations.add(&format!("{qualifiers}{direction} {precision}{ty} {name}{dimensions};"));
            return Ok(());
        };

        self.require("a block of inputs or outputs", STAGE_BLOCKS)?;
        let (block, instance) = self.name_block(variable, element);
        // A block takes some qualifiers only as a whole, and the others only on its members.
        let is_of_block = |decor: &Decor| {
            matches!(decor.kind, Decoration::Patch | Decoration::PerPrimitiveEXT | Decoration::PerVertexKHR)
        };
        let is_keyword = |decor: &Decor| KEYWORDS.iter().any(|row| row.0 == decor.kind) && !is_of_block(decor);
        let inherited: Vec<Decor> = decorations.extract_if(.., |decor| is_keyword(decor)).collect();
        let mut members = String::new();
        for (index, member) in (0..).zip(&data.members) {
            let (shared, own): (Vec<Decor>, Vec<Decor>) =
                member.decorations.iter().chain(&inherited).cloned().partition(is_of_block);
            decorations.extend(shared);
            _ = writeln!(
                members,
                "    {}{};",
                self.stage_qualifiers(&own, class)?,
                self.member_declarator(element, index)?
            );
        }
        let qualifiers = self.stage_qualifiers(&decorations, class)?;
        self.declarations.add(&format!("{qualifiers}{direction} {block} {{\n{members}}}{instance}{dimensions};"));
        Ok(())
    }

    /// Refuses the aggregates that only some kinds of GLSL pass between stages.
    fn check_shape(&mut self, variable: Value) -> Result<()> {
        let (module, whole) = (self.module, held_type(self.module, variable));
        let own = module.part_type(whole, 0).filter(|_| is_per_vertex(module, variable)).unwrap_or(whole);
        let element = module.strip_arrays(own);
        let is_input = module.pointer_class(module[variable].ty) == Some(StorageClass::Input);
        if is_input && element != own && self.stage() == ExecutionModel::Vertex {
            self.require("an array as a vertex input", DESKTOP)?;
        }
        let Some(data) = module.struct_data(element) else { return Ok(()) };
        let is_block = is_stage_block(module, element);
        let is_too_deep = if is_block {
            data.members.iter().any(|it| nests_struct(module, it.ty))
        } else {
            nests_struct(module, own)
        };
        if is_too_deep {
            self.require("a struct in or around another aggregate, between stages,", DESKTOP)?;
        }
        let has_places = data.members.iter().any(|member| has(&member.decorations, Decoration::Location));
        if is_block && element != own && has_places && !self.options.vulkan {
            return Err(Error::new("an array of blocks whose members have locations needs Vulkan GLSL"));
        }
        Ok(())
    }

    /// Each has a space after it.
    pub(crate) fn stage_qualifiers(&mut self, decorations: &[Decor], class: StorageClass) -> Result<String> {
        let is_outer = matches!(
            (class, self.stage()),
            (StorageClass::Input, ExecutionModel::Vertex) | (StorageClass::Output, ExecutionModel::Fragment)
        );
        // Earlier versions match the stages' variables by name.
        let has_locations = is_outer || self.options.vulkan || since(410, 310).is_met(self.options);
        let location = number(decorations, Decoration::Location).filter(|_| has_locations);
        let mut layout: Vec<String> = location.map(|location| format!("location = {location}")).into_iter().collect();
        for (kind, name, needs) in LAYOUTS {
            let is_meant = class == StorageClass::Output || kind == Decoration::Component;
            if let Some(value) = number(decorations, kind).filter(|_| is_meant) {
                self.require(name, needs)?;
                layout.push(format!("{name} = {value}"));
            }
        }
        let mut text = if layout.is_empty() { String::new() } else { format!("layout({}) ", layout.join(", ")) };
        for (kind, name, needs) in KEYWORDS.into_iter().filter(|row| has(decorations, row.0)) {
            // Only what is interpolated says how, and only an output can be invariant.
            let is_meant = if kind == Decoration::Invariant { class == StorageClass::Output } else { !is_outer };
            if is_meant {
                self.require(name, needs)?;
                text.extend([name, " "]);
            }
        }
        Ok(text)
    }
}
