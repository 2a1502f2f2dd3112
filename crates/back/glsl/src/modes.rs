//! What belongs to a stage as a whole: its execution modes, and the instructions that only some stages have.

use scoria_ir::{Mode, Operand, Value};
use scoria_opt::lowering::Chain;
use scoria_spirv::{ExecutionMode, ExecutionModel, Op, Scope};
use scoria_text::shading::{workgroup_axis, workgroup_size};
use scoria_text::{Expr, LANES, Language, Result, Statement};

use crate::features::{
    ALWAYS, COMPUTE, DESKTOP, GEOMETRY, MEMORY_SCOPES, MESH, NEVER, Needs, RAY_TRACING, STORAGE_IMAGES, TESSELLATION,
    desktop_extension, extension, since, vulkan,
};
use crate::printer::Printer;
use crate::subgroups::QUAD_CONTROL;
use crate::{Error, unsupported};

const INTERLOCK: Needs = desktop_extension("GL_ARB_fragment_shader_interlock");
const DEMOTE: Needs = vulkan("GL_EXT_demote_to_helper_invocation");

/// Where GLSL says what a mode says.
enum Spelling {
    /// In `layout(…) in` or `layout(…) out`, with the mode's operand as its value.
    In(&'static str),
    Out(&'static str),
    /// In a declaration of a built-in variable.
    Declaration(&'static str),
    /// After the entry point's parameters.
    Attribute(&'static str),
    /// Nowhere: compilers infer it, or it goes with the variables.
    Implied,
}

fn spelling(mode: ExecutionMode, stage: ExecutionModel) -> Option<(Spelling, Needs)> {
    use ExecutionMode as M;
    use Spelling::{Attribute, Declaration, Implied, In, Out};
    const DEPTH: Needs = since(420, NEVER).or_es(300, "GL_EXT_conservative_depth");
    const DERIVATIVES: Needs = extension("GL_KHR_compute_shader_derivatives");
    let is_control = stage == ExecutionModel::TessellationControl;
    Some(match mode {
        M::OutputVertices if is_control => (Out("vertices"), ALWAYS),
        M::OutputVertices if stage != ExecutionModel::TessellationEvaluation => (Out("max_vertices"), ALWAYS),
        M::OriginUpperLeft | M::OriginLowerLeft | M::DepthReplacing | M::StencilRefReplacingEXT => (Implied, ALWAYS),
        M::Xfb | M::LocalSize | M::LocalSizeId | M::OutputVertices => (Implied, ALWAYS),
        M::Invocations => (In("invocations"), since(400, 0)),
        M::InputPoints => (In("points"), ALWAYS),
        M::InputLines => (In("lines"), ALWAYS),
        M::InputLinesAdjacency => (In("lines_adjacency"), ALWAYS),
        M::InputTrianglesAdjacency => (In("triangles_adjacency"), ALWAYS),
        M::Triangles => (In("triangles"), ALWAYS),
        M::Quads => (In("quads"), ALWAYS),
        M::Isolines => (In("isolines"), ALWAYS),
        M::SpacingEqual => (In("equal_spacing"), ALWAYS),
        M::SpacingFractionalEven => (In("fractional_even_spacing"), ALWAYS),
        M::SpacingFractionalOdd => (In("fractional_odd_spacing"), ALWAYS),
        M::VertexOrderCw => (In("cw"), ALWAYS),
        M::VertexOrderCcw => (In("ccw"), ALWAYS),
        M::PointMode => (In("point_mode"), ALWAYS),
        M::OutputPoints => (Out("points"), ALWAYS),
        M::OutputLineStrip => (Out("line_strip"), ALWAYS),
        M::OutputTriangleStrip => (Out("triangle_strip"), ALWAYS),
        M::OutputLinesEXT => (Out("lines"), ALWAYS),
        M::OutputTrianglesEXT => (Out("triangles"), ALWAYS),
        M::OutputPrimitivesEXT => (Out("max_primitives"), ALWAYS),
        M::EarlyFragmentTests => (In("early_fragment_tests"), STORAGE_IMAGES),
        M::PostDepthCoverage => (In("post_depth_coverage"), extension("GL_EXT_post_depth_coverage")),
        M::PixelInterlockOrderedEXT => (In("pixel_interlock_ordered"), INTERLOCK),
        M::PixelInterlockUnorderedEXT => (In("pixel_interlock_unordered"), INTERLOCK),
        M::SampleInterlockOrderedEXT => (In("sample_interlock_ordered"), INTERLOCK),
        M::SampleInterlockUnorderedEXT => (In("sample_interlock_unordered"), INTERLOCK),
        M::DerivativeGroupQuadsKHR => (In("derivative_group_quadsKHR"), DERIVATIVES),
        M::DerivativeGroupLinearKHR => (In("derivative_group_linearKHR"), DERIVATIVES),
        M::QuadDerivativesKHR => (In("quad_derivatives"), QUAD_CONTROL),
        M::RequireFullQuadsKHR => (In("full_quads"), QUAD_CONTROL),
        M::DepthGreater => (Declaration("layout(depth_greater) out float gl_FragDepth;"), DEPTH),
        M::DepthLess => (Declaration("layout(depth_less) out float gl_FragDepth;"), DEPTH),
        M::DepthUnchanged => (Declaration("layout(depth_unchanged) out float gl_FragDepth;"), DEPTH),
        M::PixelCenterInteger => (Declaration("layout(pixel_center_integer) in vec4 gl_FragCoord;"), DESKTOP),
        M::MaximallyReconvergesKHR => (Attribute("maximally_reconverges"), vulkan("GL_EXT_maximal_reconvergence")),
        M::SubgroupUniformControlFlowKHR => {
            (Attribute("subgroup_uniform_control_flow"), vulkan("GL_EXT_subgroup_uniform_control_flow"))
        }
        _ => return None,
    })
}

/// The modes that control floats. Vulkan's GLSL states them by number, and OpenGL has none.
fn float_control(mode: ExecutionMode) -> Option<scoria_spirv::Capability> {
    let capabilities = scoria_spirv::OperandKind::ExecutionMode.enumerant(mode.0)?.capabilities();
    capabilities
        .first()
        .copied()
        .filter(|_| (ExecutionMode::DenormPreserve.0..=ExecutionMode::RoundingModeRTZ.0).contains(&mode.0))
}

impl Printer<'_> {
    pub(crate) fn stage(&self) -> ExecutionModel {
        self.module.entry_points[0].model
    }

    /// Gives the entry point's attributes.
    pub(crate) fn declare_modes(&mut self) -> Result<String> {
        self.require_stage()?;
        let (mut inputs, mut outputs, mut attributes) = (self.workgroup_layout()?, Vec::new(), String::new());
        for mode in &self.module.entry_points[0].modes {
            let value = mode.operands.first().and_then(|operand| operand.literal());
            let qualifier = |name: &str| value.map_or(name.to_owned(), |value| format!("{name} = {value}"));
            let Some((spelling, needs)) = spelling(mode.kind, self.stage()) else {
                self.other_mode(mode)?;
                continue;
            };
            if mode.kind == ExecutionMode::Invocations && value == Some(1) {
                continue;
            }
            self.require(format_args!("the mode {}", mode.kind), needs)?;
            match spelling {
                Spelling::In(name) if self.stage() == ExecutionModel::TessellationControl => {
                    let message = format!("GLSL cannot say `{name}` in a control shader: its evaluation shader must");
                    self.raised.warnings.push(Error::new(message));
                }
                Spelling::In(name) => inputs.push(qualifier(name)),
                Spelling::Out(name) => outputs.push(qualifier(name)),
                Spelling::Declaration(text) => self.declarations.add(text),
                Spelling::Attribute(name) => attributes.extend([" [[", name, "]]"]),
                Spelling::Implied => {}
            }
        }
        for (qualifiers, direction) in
            [(inputs, "in"), (outputs, "out")].into_iter().filter(|(list, _)| !list.is_empty())
        {
            self.declarations.add(&format!("layout({}) {direction};", qualifiers.join(", ")));
        }
        Ok(attributes)
    }

    fn require_stage(&mut self) -> Result<()> {
        use ExecutionModel as S;
        let needs = match self.stage() {
            S::Vertex | S::Fragment => ALWAYS,
            S::GLCompute => COMPUTE,
            S::Geometry => GEOMETRY,
            S::TessellationControl | S::TessellationEvaluation => TESSELLATION,
            S::MeshEXT | S::TaskEXT => MESH,
            S::RayGenerationKHR
            | S::IntersectionKHR
            | S::AnyHitKHR
            | S::ClosestHitKHR
            | S::MissKHR
            | S::CallableKHR => RAY_TRACING,
            stage => return Err(unsupported(format_args!("the {stage} stage"))),
        };
        if self.uses_vulkan_memory_model() {
            self.require("Vulkan's memory model", MEMORY_SCOPES)?;
        }
        let stage = self.stage();
        self.require(format_args!("the {stage} stage"), needs)
    }

    fn other_mode(&mut self, mode: &Mode) -> Result<()> {
        let (kind, width) = (mode.kind, mode.operands.first().and_then(|operand| operand.literal()));
        let (Some(capability), Some(width)) = (float_control(kind), width) else {
            return Err(unsupported(format_args!("the mode {kind}")));
        };
        self.require(format_args!("the mode {kind}"), vulkan("GL_EXT_spirv_intrinsics"))?;
        let needs = format!("extensions = [\"SPV_KHR_float_controls\"], capabilities = [{}]", capability.0);
        self.declarations.add(&format!("spirv_execution_mode({needs}, {}, {width}); // {kind}", kind.0));
        Ok(())
    }

    /// A size that can be specialized stands for its lane of `gl_WorkGroupSize` from here on.
    fn workgroup_layout(&mut self) -> Result<Vec<String>> {
        let (module, mut qualifiers) = (self.module, Vec::new());
        for (&size, lane) in workgroup_size(module).unwrap_or_default().iter().zip(LANES) {
            let (Some(constant), (default, Some(id)), true) =
                (size.value(), workgroup_axis(module, size)?, self.options.vulkan)
            else {
                qualifiers.push(format!("local_size_{lane} = {}", self.declarations.workgroup_axis(module, size)?));
                continue;
            };
            qualifiers.extend([format!("local_size_{lane} = {default}"), format!("local_size_{lane}_id = {id}")]);
            let (own, is_signed) =
                (Expr::atom("gl_WorkGroupSize").member(lane), module[constant].ty == scoria_ir::Type::I32);
            self.names.set_value(constant, if is_signed { Expr::call("int", &[own]) } else { own });
        }
        Ok(qualifiers)
    }

    /// None if the instruction is not one of a stage's own.
    pub(crate) fn stage_instruction(&mut self, inst: Value) -> Result<Option<Statement>> {
        let module = self.module;
        let (name, needs) = match module[inst].op {
            Op::EmitVertex => ("EmitVertex", ALWAYS),
            Op::EndPrimitive => ("EndPrimitive", ALWAYS),
            Op::EmitStreamVertex => ("EmitStreamVertex", since(400, NEVER)),
            Op::EndStreamPrimitive => ("EndStreamPrimitive", since(400, NEVER)),
            Op::SetMeshOutputsEXT => ("SetMeshOutputsEXT", MESH),
            Op::BeginInvocationInterlockEXT => ("beginInvocationInterlockARB", INTERLOCK),
            Op::EndInvocationInterlockEXT => ("endInvocationInterlockARB", INTERLOCK),
            Op::IsHelperInvocationEXT => ("helperInvocationEXT", DEMOTE),
            Op::DemoteToHelperInvocation => {
                return self.require("demote", DEMOTE).map(|()| Some(Statement::Value(Expr::atom("demote"))));
            }
            Op::ReadClockKHR => return self.clock(inst).map(|expr| Some(Statement::Value(expr))),
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => return self.move_matrix(inst).map(Some),
            Op::CooperativeMatrixMulAddKHR => ("coopMatMulAdd", ALWAYS),
            Op::CooperativeMatrixLengthKHR => {
                let &[Operand::Type(ty)] = module.operands(inst) else { return Ok(None) };
                let length = self.unset(ty)?.method("length", &[]);
                return Ok(Some(Statement::Value(Expr::call("uint", &[length]))));
            }
            _ => return self.ray_instruction(inst),
        };
        self.require(name, needs)?;
        Ok(Some(Statement::Value(self.call(name, inst, 0)?)))
    }

    fn clock(&mut self, inst: Value) -> Result<Expr> {
        let module = self.module;
        let is_local = module.arg(inst, 0).and_then(|scope| module.as_u32(scope)) == Some(Scope::Subgroup.0);
        let (stem, suffix, needs) = match is_local {
            true => ("clock", "ARB", desktop_extension("GL_ARB_shader_clock")),
            false => ("clockRealtime", "EXT", vulkan("GL_EXT_shader_realtime_clock")),
        };
        self.require("a clock", needs)?;
        self.type_name(module[inst].ty)?;
        let words = if module.as_scalar(module[inst].ty).is_some() { "" } else { "2x32" };
        Ok(Expr::call(&[stem, words, suffix].concat(), &[]))
    }

    /// GLSL names the memory by an array and an index.
    fn move_matrix(&mut self, inst: Value) -> Result<Statement> {
        let (module, is_load) = (self.module, self.module[inst].op == Op::CooperativeMatrixLoadKHR);
        let args: Vec<Value> = module.value_operands(inst).collect();
        let (matrix, pointer, layout, stride) = match args[..] {
            [pointer, layout, stride, ..] if is_load => (self.names.value(inst), pointer, layout, stride),
            [pointer, matrix, layout, stride, ..] => (self.value(matrix)?, pointer, layout, stride),
            _ => return Err(unsupported("moving a cooperative matrix without a stride")),
        };
        let mut chain = Chain::of(module, pointer);
        let element = chain.indices.pop().ok_or_else(|| unsupported("a cooperative matrix outside an array"))?;
        let array = self.follow_chain(&chain, None)?;
        let mut all = vec![matrix, array];
        for (value, ty) in [(element, "uint"), (stride, "uint"), (layout, "int")] {
            all.push(Expr::call(ty, &[self.value(value)?]));
        }
        Ok(match is_load {
            true => Statement::Filled(vec![Expr::call("coopMatLoad", &all).to_string()]),
            false => Statement::Value(Expr::call("coopMatStore", &all)),
        })
    }
}
