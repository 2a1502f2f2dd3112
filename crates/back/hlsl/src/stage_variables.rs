//! Inputs and outputs as the members of two structs, with their semantics.

use std::collections::BTreeMap;

use scoria_ir::{Decor, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};
use scoria_text::shading::{MOST_LOCATIONS, built_in, has, location_count, number};
use scoria_text::{Expr, LANES, Language, Namer, Result, held_type};

use crate::built_ins::Source;
use crate::entry::indented;
use crate::interpolation::Interpolant;
use crate::printer::Printer;
use crate::unsupported;

const INTERPOLATIONS: [(Decoration, &str); 5] = [
    (Decoration::Flat, "nointerpolation "),
    (Decoration::NoPerspective, "noperspective "),
    (Decoration::Centroid, "centroid "),
    (Decoration::Sample, "sample "),
    (Decoration::Invariant, "precise "),
];

/// One of the two structs, with the statements that copy to or from it.
pub(crate) struct Side {
    is_input: bool,
    /// Whether it is a geometry shader's inputs.
    has_vertices: bool,
    names: Namer,
    /// Each member's declaration, with its place in the order: Direct3D matches stages by that.
    pub(crate) members: Vec<((bool, u32), String)>,
    pub(crate) copies: Vec<String>,
    /// For a geometry shader, the inputs that are not per vertex, and the statements that copy them.
    pub(crate) parameters: Vec<String>,
    pub(crate) parameter_copies: Vec<String>,
    /// If vertex inputs or fragment outputs share locations, which have one semantic each: the parts at each.
    shared: Option<BTreeMap<u32, Vec<Part>>>,
}

/// A part of a stage variable.
#[derive(Clone)]
struct Part {
    place: Expr,
    name: String,
    ty: Type,
    /// Its own, and then those of what holds it.
    decorations: Vec<Decor>,
    is_per_vertex: bool,
}

impl Printer<'_> {
    pub(crate) fn side(&mut self, class: StorageClass) -> Result<Side> {
        let (module, is_input) = (self.module, class == StorageClass::Input);
        let (members, copies, parameters, parameter_copies) = Default::default();
        let has_vertices = is_input && self.stage() == ExecutionModel::Geometry;
        let mut side = Side {
            is_input,
            has_vertices,
            names: self.names.namer.sibling(),
            members,
            copies,
            parameters,
            parameter_copies,
            shared: None,
        };
        let mut variables = module.entry_points[0].interface.clone();
        variables.retain(|&variable| module.pointer_class(module[variable].ty) == Some(class));
        variables.sort_unstable();
        variables.dedup();
        let shares_location = |&variable: &Value| number(module.decorations(variable), Decoration::Component) > Some(0);
        side.shared = (self.faces_host(is_input) && variables.iter().any(shares_location)).then(BTreeMap::new);
        for variable in variables {
            self.add_variable(variable, &mut side).map_err(|error| error.at(module, module[variable].location))?;
        }
        for (slot, parts) in side.shared.take().unwrap_or_default() {
            self.add_shared(slot, &parts, &mut side)?;
        }
        side.members.sort_by_key(|(order, _)| *order);
        if !side.members.is_empty() || self.stage() == ExecutionModel::Geometry {
            let lines = indented(side.members.iter().map(|(_, line)| format!("{line};")));
            self.declarations.add(&format!("struct Stage{class} {{\n{lines}}};"));
        }
        Ok(side)
    }

    fn add_variable(&mut self, variable: Value, side: &mut Side) -> Result<()> {
        let (module, whole) = (self.module, held_type(self.module, variable));
        let (decorations, block) =
            (module.decorations(variable).to_vec(), module.struct_data(module.strip_arrays(whole)));
        let is_built_in_block =
            block.is_some_and(|block| block.members.iter().any(|it| built_in(&it.decorations).is_some()));
        if (is_built_in_block || built_in(&decorations).is_some()) && self.usage.variable(variable).is_none() {
            return Ok(());
        }
        if location_count(module, whole) > MOST_LOCATIONS {
            return Err(unsupported(format_args!("a stage variable past the limit of {MOST_LOCATIONS} locations")));
        }
        if module.name(variable).is_none_or(|name| module[name].is_empty()) {
            let hint = built_in(&decorations)
                .map_or(if side.is_input { "inputs" } else { "outputs" }.to_owned(), |it| format!("gl_{it}"));
            let name = self.fresh_name(&hint);
            self.names.set_value(variable, Expr::atom(name));
        }
        let (declaration, place) = (self.declaration(variable)?, self.names.value(variable));
        // Code may write only part of an output, and all of it is copied.
        let start = if side.is_input { String::new() } else { format!(" = {}", self.zero_of(whole)?) };
        self.declarations.add(&format!("static {declaration}{start};"));

        let mut location = number(&decorations, Decoration::Location).unwrap_or(0);
        let mut part = Part { name: place.to_string(), place, ty: whole, decorations, is_per_vertex: false };
        if let (TypeKind::Array { element, .. }, true) = (module[whole], side.has_vertices) {
            part =
                Part { place: part.place.index(&Expr::atom("stageVertex")), ty: element, is_per_vertex: true, ..part };
        }
        if !is_built_in_block {
            return self.add_part(&part, &mut location, side);
        }
        for index in 0..module.part_count(part.ty).unwrap_or(0) {
            if self.usage.has(variable, |usage| usage.members.contains(&index) || usage.members.is_empty()) {
                let member = self.member_of(&part, index);
                self.add_part(&member, &mut location, side)?;
            }
        }
        Ok(())
    }

    fn member_of(&mut self, part: &Part, index: u32) -> Part {
        let module = self.module;
        let member = module.struct_data(part.ty).and_then(|data| data.members.get(index as usize));
        let inherited = part.decorations.iter().filter(|decor| decor.kind != Decoration::Location);
        let decorations: Vec<Decor> =
            member.into_iter().flat_map(|it| &it.decorations).chain(inherited).cloned().collect();
        let own = self.names.member(part.ty, index);
        let name = if built_in(&decorations).is_some() { own.to_owned() } else { format!("{}_{own}", part.name) };
        Part { place: part.place.member(own), name, ty: member.map_or(part.ty, |it| it.ty), decorations, ..*part }
    }

    /// A semantic stands on a number, a vector, a matrix or an array of those, so structs are taken apart.
    fn add_part(&mut self, part: &Part, location: &mut u32, side: &mut Side) -> Result<()> {
        let module = self.module;
        if let Some(built_in) = built_in(&part.decorations) {
            return self.add_built_in(part, built_in, side);
        }
        *location = number(&part.decorations, Decoration::Location).unwrap_or(*location);
        let is_matrix = matches!(module[module.strip_arrays(part.ty)], TypeKind::Matrix { .. });
        let is_lanes = module.lanes(part.ty).is_some();
        if let Some(shared) = side.shared.as_mut().filter(|_| is_lanes) {
            shared.entry(slot(&part.decorations, *location)).or_default().push(part.clone());
            *location = location.saturating_add(location_count(module, part.ty));
            return Ok(());
        }
        // glslang gives all of an array of targets the same location.
        let is_taken_apart = side.shared.is_some() || !side.is_input && self.faces_host(false);
        if is_lanes || !is_taken_apart && module.struct_data(module.strip_arrays(part.ty)).is_none() {
            let semantic = self.semantic(&part.decorations, *location, side.is_input)?;
            let (name, majorness) = (side.names.name(&part.name), if is_matrix { "row_major " } else { "" });
            let declarator = format!("{majorness}{}", self.declarator(part.ty, &name)?);
            let member = side.add_member(part, (false, *location), &declarator, &name, &semantic);
            side.copy(part, &part.place, &member);
            self.note_interpolant(part, member);
            *location = location.saturating_add(location_count(module, part.ty));
            return Ok(());
        }
        for index in 0..module
            .part_count(part.ty)
            .ok_or_else(|| unsupported("a stage variable whose length can be specialized"))?
        {
            let inner = match module[part.ty] {
                TypeKind::Array { element, .. } | TypeKind::Matrix { column: element, .. } => Part {
                    place: part.place.index(&Expr::atom(index.to_string())),
                    name: format!("{}_{index}", part.name),
                    ty: element,
                    decorations: part
                        .decorations
                        .iter()
                        .filter(|decor| decor.kind != Decoration::Location)
                        .cloned()
                        .collect(),
                    ..*part
                },
                _ => self.member_of(part, index),
            };
            self.add_part(&inner, location, side)?;
        }
        Ok(())
    }

    fn note_interpolant(&mut self, part: &Part, member: Expr) {
        let source =
            if has(&part.decorations, Decoration::Flat) { Interpolant::Flat } else { Interpolant::Member(member) };
        self.interpolants.insert(part.place.to_string(), source);
    }

    /// Whether a side is vertex attributes or render targets, whose semantics the host knows.
    fn faces_host(&self, is_input: bool) -> bool {
        self.stage() == if is_input { ExecutionModel::Vertex } else { ExecutionModel::Fragment }
    }

    /// Adds one vector for all the parts at a location.
    fn add_shared(&mut self, slot: u32, parts: &[Part], side: &mut Side) -> Result<()> {
        let module = self.module;
        let scalar = module.lanes(parts[0].ty).map(|(scalar, _)| scalar).filter(|scalar| scalar.width() <= 32);
        let scalar =
            scalar.ok_or_else(|| unsupported("a stage variable of 64 bits beside ones that share a location"))?;
        let lanes = |part: &Part| {
            let first = number(&part.decorations, Decoration::Component).unwrap_or(0).min(3);
            first as usize..(first + module.part_count(part.ty).unwrap_or(1)).min(4) as usize
        };
        let count = parts.iter().map(|part| lanes(part).end).max().unwrap_or(1);
        let (name, ty) = (side.names.name(&format!("location{slot}")), self.lanes_name(scalar, count as u32)?);
        let semantic = self.semantic(&[], slot, side.is_input)?;
        let member = side.add_member(&parts[0], (false, slot), &format!("{ty} {name}"), &name, &semantic);
        if !side.is_input {
            side.copies.push(format!("{member} = ({ty})0;"));
        }
        for part in parts {
            side.copy(part, &part.place, &member.member(&LANES[lanes(part)].concat()));
        }
        Ok(())
    }

    fn semantic(&self, decorations: &[Decor], location: u32, is_input: bool) -> Result<String> {
        let (faces_host, component) = (self.faces_host(is_input), number(decorations, Decoration::Component));
        Ok(match component.filter(|&component| component > 0) {
            _ if has(decorations, Decoration::PerVertexKHR) => {
                return Err(unsupported("an input for each vertex of a fragment"));
            }
            Some(_) if faces_host => {
                return Err(unsupported("a member of a vertex input or a fragment output that shares its location"));
            }
            Some(component) => format!("TEXCOORD_{}{location}", LANES[component as usize % 4].to_ascii_uppercase()),
            None if faces_host && !is_input => format!("SV_Target{}", slot(decorations, location)),
            None => format!("TEXCOORD{location}"),
        })
    }

    fn add_built_in(&mut self, part: &Part, built_in: BuiltIn, side: &mut Side) -> Result<()> {
        let (module, order) = (self.module, (true, built_in.0));
        match self.source_of(built_in, side.is_input)? {
            Source::Nothing => {}
            Source::Expression(text) => side.copy(part, &part.place, &Expr::atom(text)),
            Source::Semantic(ty, semantic) => {
                let name = side.names.name(&part.name);
                let mut member = side.add_member(part, order, &format!("{ty} {name}"), &name, semantic);
                if matches!(built_in, BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR) {
                    self.note_interpolant(part, member.clone());
                }
                let is_mask = matches!(module[part.ty], TypeKind::Array { .. });
                member = match built_in {
                    BuiltIn::VertexIndex if self.options.add_base_indices => {
                        member.binary("+", &Expr::atom("SPIRV_Cross_BaseVertex"))
                    }
                    BuiltIn::InstanceIndex if self.options.add_base_indices => {
                        member.binary("+", &Expr::atom("SPIRV_Cross_BaseInstance"))
                    }
                    // Direct3D gives `w`, and Vulkan its reciprocal.
                    BuiltIn::FragCoord => Expr::format(format_args!("float4({member}.xyz, 1.0f / {member}.w)")),
                    _ => member,
                };
                side.copy(
                    part,
                    &if is_mask { part.place.index(&Expr::atom("0")) } else { part.place.clone() },
                    &member,
                );
            }
            Source::Distances(semantic) => {
                let count = module
                    .part_count(part.ty)
                    .ok_or_else(|| unsupported("distances whose count can be specialized"))?;
                for first in (0..count).step_by(4) {
                    let (lanes, name) = ((count - first).min(4), side.names.name(&part.name));
                    let declarator = format!("{} {name}", self.lanes_name(scoria_ir::eval::Scalar::F32, lanes)?);
                    let member = side.add_member(part, order, &declarator, &name, &format!("{semantic}{}", first / 4));
                    for lane in 0..lanes {
                        let field = if lanes == 1 { member.clone() } else { member.member(LANES[lane as usize]) };
                        side.copy(part, &part.place.index(&Expr::atom((first + lane).to_string())), &field);
                    }
                }
            }
        }
        Ok(())
    }
}

impl Side {
    fn is_parameter(&self, part: &Part) -> bool {
        self.has_vertices && !part.is_per_vertex
    }

    /// Gives the expression that names it.
    fn add_member(&mut self, part: &Part, order: (bool, u32), declarator: &str, name: &str, semantic: &str) -> Expr {
        let keywords: String =
            INTERPOLATIONS.into_iter().filter(|row| has(&part.decorations, row.0)).map(|row| row.1).collect();
        if self.is_parameter(part) {
            self.parameters.push(format!("{declarator}_in : {semantic}"));
            return Expr::format(format_args!("{name}_in"));
        }
        self.members.push((order, format!("{keywords}{declarator} : {semantic}")));
        let holder = if part.is_per_vertex {
            "stageInput[stageVertex]"
        } else if self.is_input {
            "stageInput"
        } else {
            "stageOutput"
        };
        Expr::atom(holder).member(name)
    }

    fn copy(&mut self, part: &Part, place: &Expr, member: &Expr) {
        let line = if self.is_input { format!("{place} = {member};") } else { format!("{member} = {place};") };
        if self.is_parameter(part) { &mut self.parameter_copies } else { &mut self.copies }.push(line);
    }
}

/// The number in a semantic. The second source for blending is the next target.
fn slot(decorations: &[Decor], location: u32) -> u32 {
    location.saturating_add(number(decorations, Decoration::Index).unwrap_or(0))
}
