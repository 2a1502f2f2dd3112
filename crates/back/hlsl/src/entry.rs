//! The entry function. Stage variables are static globals, which `main` fills from one struct and copies to another.

use std::fmt::Write;

use scoria_ir::{Decor, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use scoria_text::shading::{built_in, has, location_count, number, workgroup_size};
use scoria_text::{Expr, LANES, Language, Namer, Result, held_type};

use crate::built_ins::Source;
use crate::printer::Printer;
use crate::unsupported;

/// The function that holds the entry point's own code.
pub(crate) const BODY: &str = "mainBody";
pub(crate) const OWN_NAMES: [&str; 8] =
    [BODY, "StageInput", "StageOutput", "stageInput", "stageOutput", "stageOutputs", "stageStream", "stageVertex"];

const INTERPOLATIONS: [(Decoration, &str); 5] = [
    (Decoration::Flat, "nointerpolation "),
    (Decoration::NoPerspective, "noperspective "),
    (Decoration::Centroid, "centroid "),
    (Decoration::Sample, "sample "),
    (Decoration::Invariant, "precise "),
];

/// What a geometry shader takes: the mode, its name in HLSL, and its vertices.
const PRIMITIVES: [(ExecutionMode, &str, u32); 5] = [
    (ExecutionMode::InputPoints, "point", 1),
    (ExecutionMode::InputLines, "line", 2),
    (ExecutionMode::Triangles, "triangle", 3),
    (ExecutionMode::InputLinesAdjacency, "lineadj", 4),
    (ExecutionMode::InputTrianglesAdjacency, "triangleadj", 6),
];
const STREAMS: [(ExecutionMode, &str); 3] = [
    (ExecutionMode::OutputPoints, "Point"),
    (ExecutionMode::OutputLineStrip, "Line"),
    (ExecutionMode::OutputTriangleStrip, "Triangle"),
];

/// One of the two structs, with the statements that copy to or from it.
struct Side {
    is_input: bool,
    /// Whether it is a geometry shader's inputs.
    has_vertices: bool,
    names: Namer,
    /// Each member's declaration, with its place in the order: Direct3D matches stages by that.
    members: Vec<((bool, u32), String)>,
    copies: Vec<String>,
    /// For a geometry shader, the inputs that are not per vertex, and the statements that copy them.
    parameters: Vec<String>,
    parameter_copies: Vec<String>,
}

/// A part of a stage variable.
struct Part {
    place: Expr,
    name: String,
    ty: Type,
    /// Its own, and then those of what holds it.
    decorations: Vec<Decor>,
    is_per_vertex: bool,
}

impl Printer<'_> {
    /// Declares the stage variables and their structs, and gives the text of `main`.
    pub(crate) fn entry_function(&mut self) -> Result<String> {
        let mut attributes = self.attributes()?;
        let [inputs, outputs] = [self.side(StorageClass::Input)?, self.side(StorageClass::Output)?];
        let (mut parameters, mut lines, mut result) = (Vec::new(), Vec::new(), "void");
        let output_copies = ["StageOutput stageOutput;".to_owned()]
            .into_iter()
            .chain(outputs.copies)
            .chain(["return stageOutput;".into()]);
        if self.stage() == ExecutionModel::Geometry {
            let (_, primitive, count) =
                PRIMITIVES.into_iter().find(|row| self.has_mode(row.0)).unwrap_or(PRIMITIVES[0]);
            let (_, shape) = STREAMS.into_iter().find(|row| self.has_mode(row.0)).unwrap_or(STREAMS[0]);
            let stream = format!("inout {shape}Stream<StageOutput> stageStream");
            self.declarations.add(&format!("StageOutput stageOutputs() {{\n{}}}", indented(output_copies)));
            parameters.push(format!("{primitive} StageInput stageInput[{count}]"));
            parameters.extend(inputs.parameters.into_iter().chain([stream.clone()]));
            lines.push(format!("for (int stageVertex = 0; stageVertex < {count}; stageVertex++) {{"));
            lines.extend(
                inputs
                    .copies
                    .iter()
                    .map(|copy| format!("    {copy}"))
                    .chain(["}".to_owned()])
                    .chain(inputs.parameter_copies),
            );
            lines.push(format!("{BODY}(stageStream);"));
            self.stream = Some(stream);
        } else {
            parameters.extend((!inputs.members.is_empty()).then(|| "StageInput stageInput".to_owned()));
            lines.extend(inputs.copies.into_iter().chain([format!("{BODY}();")]));
            if !outputs.members.is_empty() {
                result = "StageOutput";
                lines.extend(output_copies);
            }
        }
        _ = write!(attributes, "{result} main({}) {{\n{}}}\n", parameters.join(", "), indented(lines));
        Ok(format!("\n{attributes}"))
    }

    pub(crate) fn primitive(&mut self, op: Op) -> Result<Expr> {
        match op {
            Op::EmitVertex => Ok(Expr::atom("stageStream.Append(stageOutputs())")),
            Op::EndPrimitive => Ok(Expr::atom("stageStream.RestartStrip()")),
            _ => Err(unsupported("a geometry shader with several streams")),
        }
    }

    /// A line for each.
    fn attributes(&mut self) -> Result<String> {
        use ExecutionMode as M;
        let (module, mut text) = (self.module, String::new());
        for mode in &module.entry_points[0].modes {
            let value = mode.operands.first().and_then(|operand| operand.literal()).unwrap_or(1);
            match mode.kind {
                M::EarlyFragmentTests => text += "[earlydepthstencil]\n",
                M::OutputVertices => _ = writeln!(text, "[maxvertexcount({value})]"),
                M::Invocations if value > 1 => _ = writeln!(text, "[instance({value})]"),
                M::Invocations | M::LocalSize | M::LocalSizeId | M::OriginUpperLeft | M::StencilRefReplacingEXT => {}
                M::DepthReplacing | M::DepthGreater | M::DepthLess | M::DepthUnchanged => {}
                // HLSL promises these always.
                M::MaximallyReconvergesKHR | M::SubgroupUniformControlFlowKHR => {}
                M::PixelInterlockOrderedEXT | M::PixelInterlockUnorderedEXT => {}
                M::SampleInterlockOrderedEXT | M::SampleInterlockUnorderedEXT => {}
                kind if PRIMITIVES.iter().any(|row| row.0 == kind) || STREAMS.iter().any(|row| row.0 == kind) => {}
                M::DerivativeGroupQuadsKHR | M::DerivativeGroupLinearKHR => {
                    self.require("a derivative in a compute shader", (6, 6))?
                }
                M::Xfb => self.warn(
                    "Direct3D describes stream output in the pipeline, so the shader's own layout for it is left out",
                ),
                kind => return Err(unsupported(format_args!("the mode {kind}"))),
            }
        }
        if let Some(sizes) = workgroup_size(module) {
            let axes = sizes.iter().map(|&size| self.declarations.workgroup_axis(module, size));
            _ = writeln!(text, "[numthreads({})]", axes.collect::<Result<Vec<String>>>()?.join(", "));
        }
        Ok(text)
    }

    fn side(&mut self, class: StorageClass) -> Result<Side> {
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
        };
        let mut variables = module.entry_points[0].interface.clone();
        variables.retain(|&variable| module.pointer_class(module[variable].ty) == Some(class));
        variables.sort_unstable();
        variables.dedup();
        for variable in variables {
            self.add_variable(variable, &mut side).map_err(|error| error.at(module, module[variable].location))?;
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
        if module.struct_data(module.strip_arrays(part.ty)).is_none() {
            let semantic = self.semantic(&part.decorations, *location, side.is_input)?;
            let (name, majorness) = (side.names.name(&part.name), if is_matrix { "row_major " } else { "" });
            let declarator = format!("{majorness}{}", self.declarator(part.ty, &name)?);
            let member = side.add_member(part, (false, *location), &declarator, &name, &semantic);
            side.copy(part, &part.place, &member);
            *location = location.saturating_add(location_count(module, part.ty));
            return Ok(());
        }
        for index in 0..module
            .part_count(part.ty)
            .ok_or_else(|| unsupported("a stage variable whose length can be specialized"))?
        {
            let inner = match module[part.ty] {
                TypeKind::Array { element, .. } => Part {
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

    fn semantic(&self, decorations: &[Decor], location: u32, is_input: bool) -> Result<String> {
        let (is_target, component) =
            (!is_input && self.stage() == ExecutionModel::Fragment, number(decorations, Decoration::Component));
        let is_attribute = is_input && self.stage() == ExecutionModel::Vertex;
        Ok(match component.filter(|&component| component > 0) {
            _ if has(decorations, Decoration::PerVertexKHR) => {
                return Err(unsupported("an input for each vertex of a fragment"));
            }
            Some(_) if is_target || is_attribute => {
                return Err(unsupported("a vertex input or a fragment output that shares its location"));
            }
            Some(component) => format!("TEXCOORD_{}{location}", LANES[component as usize % 4].to_ascii_uppercase()),
            None if is_target => format!("SV_Target{}", location + number(decorations, Decoration::Index).unwrap_or(0)),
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

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().flat_map(|line| ["    ".to_owned(), line, "\n".to_owned()]).collect()
}
