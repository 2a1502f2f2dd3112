//! The entry function. Stage variables are static globals, which `main` fills from one struct and copies to another.

use std::fmt::Write;

use scoria_spirv::{BuiltIn, ExecutionMode, ExecutionModel, Op, StorageClass};
use scoria_text::shading::workgroup_size;
use scoria_text::{Expr, Result};

use crate::printer::Printer;
use crate::{interpolation, unsupported};

/// The function that holds the entry point's own code.
pub(crate) const BODY: &str = "mainBody";
pub(crate) const OWN_NAMES: [&str; 8] =
    [BODY, "StageInput", "StageOutput", "stageInput", "stageOutput", "stageOutputs", "stageStream", "stageVertex"];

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

/// `main`, in the parts that come before and after the entry point's own code.
pub(crate) struct Entry {
    start: String,
    /// A call of that code, or with `holds_body` the code itself.
    middle: String,
    end: String,
    pub(crate) holds_body: bool,
}

impl Entry {
    /// Where the code returns, `main` does what it does at its end.
    pub(crate) fn set_body(&mut self, body: &str) {
        let leave = if self.end.is_empty() { "return;" } else { self.end.trim() };
        let line = |line: &str| if line.trim() == "return;" { line.replace("return;", leave) } else { line.to_owned() };
        self.middle = body.split_inclusive('\n').map(line).collect();
    }

    pub(crate) fn text(self) -> String {
        [self.start, self.middle, self.end, "}\n".into()].concat()
    }
}

impl Printer<'_> {
    /// Declares the stage variables and their structs.
    pub(crate) fn entry_function(&mut self) -> Result<Entry> {
        let (attributes, is_geometry) = (self.attributes()?, self.stage() == ExecutionModel::Geometry);
        let holds_body = self.stage() == ExecutionModel::Fragment && interpolation::is_used(self.module);
        let [inputs, outputs] = [self.side(StorageClass::Input)?, self.side(StorageClass::Output)?];
        let has_result = !is_geometry && !outputs.members.is_empty();
        let copies = [vec!["StageOutput stageOutput;".to_owned()], outputs.copies, vec!["return stageOutput;".into()]];
        let mut end = indented(copies.concat());
        if is_geometry || holds_body && has_result {
            self.declarations.add(&format!("StageOutput stageOutputs() {{\n{end}}}"));
            end = indented(["return stageOutputs();".into()]);
        }
        let (mut parameters, mut lines) = (Vec::new(), inputs.copies);
        if is_geometry {
            let (_, primitive, count) =
                PRIMITIVES.into_iter().find(|row| self.has_mode(row.0)).unwrap_or(PRIMITIVES[0]);
            let (_, shape) = STREAMS.into_iter().find(|row| self.has_mode(row.0)).unwrap_or(STREAMS[0]);
            self.stream = Some(format!("inout {shape}Stream<StageOutput> stageStream"));
            parameters.push(format!("{primitive} StageInput stageInput[{count}]"));
            parameters.extend(inputs.parameters.into_iter().chain(self.stream.clone()));
            lines.iter_mut().for_each(|copy| copy.insert_str(0, "    "));
            lines.insert(0, format!("for (int stageVertex = 0; stageVertex < {count}; stageVertex++) {{"));
            lines.extend(["}".to_owned()].into_iter().chain(inputs.parameter_copies));
        } else if !inputs.members.is_empty() {
            parameters.push("StageInput stageInput".to_owned());
        }
        let result = if has_result { "StageOutput" } else { "void" };
        Ok(Entry {
            start: format!("\n{attributes}{result} main({}) {{\n{}", parameters.join(", "), indented(lines)),
            middle: indented([format!("{BODY}({});", if is_geometry { "stageStream" } else { "" })]),
            end: if has_result { end } else { String::new() },
            holds_body,
        })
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
                // Direct3D keeps the subnormal numbers of other widths always.
                M::DenormPreserve if value != 32 => {}
                M::DenormPreserve | M::DenormFlushToZero if value == 32 => {
                    let setting = if mode.kind == M::DenormPreserve { "preserve" } else { "ftz" };
                    self.require(format_args!("the mode {}", mode.kind), (6, 2))?;
                    self.warn(format!("the mode {} needs the compiler's flag `-denorm {setting}`", mode.kind));
                }
                M::PostDepthCoverage if !self.uses_built_in(BuiltIn::SampleMask) => {}
                M::PostDepthCoverage => {
                    self.require("the mode PostDepthCoverage", (6, 0))?;
                    self.warn("post-depth coverage holds only if the HLSL is compiled for Vulkan: Direct3D lacks it");
                    text += "[[vk::post_depth_coverage]]\n";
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
}

pub(crate) fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().flat_map(|line| ["    ".to_owned(), line, "\n".to_owned()]).collect()
}
