//! Declarations that are about the whole shader: execution modes, the workgroup's size, and defaults.

use scoria_lower::{Arguments, ExprId, Scalar, Type, VariableId};
use scoria_source::{Diagnostic, Span};
use scoria_spirv::{ExecutionMode as Mode, Version};

use super::{Checker, Marks, Qualifiers, Storage};
use crate::language::{Clients, Extension, LayoutId, Sites, Stage, Stages};

/// Sets of modes that exclude each other.
const INPUT_PRIMITIVES: &[Mode] = &[
    Mode::InputPoints,
    Mode::InputLines,
    Mode::InputLinesAdjacency,
    Mode::Triangles,
    Mode::InputTrianglesAdjacency,
    Mode::Quads,
    Mode::Isolines,
];
const OUTPUT_PRIMITIVES: &[Mode] = &[
    Mode::OutputPoints,
    Mode::OutputLineStrip,
    Mode::OutputTriangleStrip,
    Mode::OutputLinesEXT,
    Mode::OutputTrianglesEXT,
];
const SPACINGS: &[Mode] = &[Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd];
const ORDERS: &[Mode] = &[Mode::VertexOrderCcw, Mode::VertexOrderCw];
const DERIVATIVES: &[Mode] = &[Mode::DerivativeGroupQuadsKHR, Mode::DerivativeGroupLinearKHR];
const DEPTHS: &[Mode] = &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged];
const INTERLOCKS: &[Mode] = &[
    Mode::PixelInterlockOrderedEXT,
    Mode::PixelInterlockUnorderedEXT,
    Mode::SampleInterlockOrderedEXT,
    Mode::SampleInterlockUnorderedEXT,
    Mode::ShadingRateInterlockOrderedEXT,
    Mode::ShadingRateInterlockUnorderedEXT,
];

fn rivals(mode: Mode) -> &'static [Mode] {
    let groups = [INPUT_PRIMITIVES, OUTPUT_PRIMITIVES, SPACINGS, ORDERS, DERIVATIVES, DEPTHS, INTERLOCKS];
    groups.into_iter().find(|group| group.contains(&mode)).unwrap_or_default()
}

/// One dimension of the workgroup.
#[derive(Clone, Copy, Default)]
struct Dimension {
    size: Option<u32>,
    constant: Option<(u32, VariableId)>,
}

#[derive(Default)]
pub(crate) struct Modes {
    list: Vec<(Mode, Arguments, Span)>,
    workgroup: [Dimension; 3],
    /// What takes the place of the workgroup's size under `GL_QCOM_tile_shading`.
    tile_rate: Option<[u32; 3]>,
    pub(crate) uses_interlock: bool,
}

impl Modes {
    pub(crate) fn add_spelled(&mut self, mode: Mode, arguments: Arguments) {
        self.list.push((mode, arguments, Span::NONE));
    }

    pub(crate) fn has_any(&self, modes: &[Mode]) -> bool {
        self.list.iter().any(|(mode, ..)| modes.contains(mode))
    }

    pub(crate) fn has_derivatives(&self) -> bool {
        self.has_any(DERIVATIVES)
    }

    pub(super) fn count(&self, wanted: Mode) -> Option<u32> {
        self.list.iter().find_map(|item| match item {
            (mode, Arguments::Word(count), _) if *mode == wanted => Some(*count),
            _ => None,
        })
    }

    /// The vertices of a geometry shader's input primitive, or of a mesh shader's output primitive.
    pub(super) fn primitive_size(&self) -> Option<u32> {
        let size = |(mode, ..): &(Mode, Arguments, Span)| match *mode {
            Mode::InputPoints => Some(1),
            Mode::InputLines | Mode::OutputLinesEXT => Some(2),
            Mode::Triangles | Mode::OutputTrianglesEXT => Some(3),
            Mode::InputLinesAdjacency => Some(4),
            Mode::InputTrianglesAdjacency => Some(6),
            _ => None,
        };
        let is_mesh = self.has_any(&[Mode::OutputPrimitivesEXT]);
        self.list.iter().find_map(size).or((is_mesh && self.has_any(&[Mode::OutputPoints])).then_some(1))
    }

    /// Adds the first of `group` unless one of them is there.
    fn default_to(&mut self, group: &[Mode], arguments: Arguments) {
        if !self.has_any(group) {
            self.add_spelled(group[0], arguments);
        }
    }
}

impl Checker<'_> {
    pub(crate) fn set_mode(&mut self, mode: Mode, count: Option<u32>, span: Span) {
        let arguments = count.map_or(Arguments::None, Arguments::Word);
        match self.modes.list.iter().find(|(known, ..)| *known == mode || rivals(mode).contains(known)) {
            None => self.modes.list.push((mode, arguments, span)),
            Some(&(known, given, _)) if (known, given) == (mode, arguments) => {}
            Some(&(.., first)) => {
                self.report(
                    Diagnostic::error(span, "this contradicts an earlier layout").label(first, "the earlier one"),
                );
            }
        }
    }

    /// A declaration that is nothing but qualifiers.
    pub(crate) fn declare_defaults(&mut self, qualifiers: &Qualifiers) {
        let (site, what) = match qualifiers.storage {
            Storage::In => (Sites::ALL_INPUTS, "`in` alone"),
            Storage::Out => (Sites::ALL_OUTPUTS, "`out` alone"),
            Storage::Uniform | Storage::Buffer => (Sites::ALL_BLOCKS, "`uniform` or `buffer` alone"),
            _ => (Sites::SHADER, "a declaration with no name"),
        };
        self.check_site(qualifiers, site, Marks::NONE, what);
        let rules = [
            (!self.scopes.is_global(), "a layout of the whole shader must be at global scope"),
            (qualifiers.precision.is_some() || !qualifiers.access.is_empty(), "only layout qualifiers can stand alone"),
        ];
        self.forbid(qualifiers.span, rules);
        match qualifiers.storage {
            Storage::Out => self.set_output_defaults(qualifiers),
            Storage::Uniform => {
                self.resources.uniform_layout = self.override_layout(self.resources.uniform_layout, qualifiers, true)
            }
            Storage::Buffer => {
                self.resources.buffer_layout = self.override_layout(self.resources.buffer_layout, qualifiers, false)
            }
            _ => {}
        }
        // Within one declaration, a later item overrides an earlier one.
        let is_last = |at: usize| qualifiers.layout[at + 1..].iter().all(|later| later.id != qualifiers.layout[at].id);
        for item in (0..qualifiers.layout.len()).filter(|at| is_last(*at)).map(|at| qualifiers.layout[at]) {
            self.apply_default(item.id, item.value, qualifiers.storage == Storage::In, item.name.span);
        }
        self.program.variables().for_each(|variable| self.fit_arrayed(variable));
    }

    fn apply_default(&mut self, id: LayoutId, value: u32, is_input: bool, span: Span) {
        let stage = self.language.stage;
        match id {
            LayoutId::Mode(mode) => self.set_mode(mode, None, span),
            LayoutId::Count(mode) => {
                let may_be_zero = mode != Mode::Invocations && stage != Stage::TessellationControl;
                self.forbid(span, [(value == 0 && !may_be_zero, "this must be at least 1")]);
                self.check_count_limit(mode, value, span);
                self.set_mode(mode, Some(value), span);
            }
            LayoutId::Primitive(input, output) => {
                let has_both = stage == Stage::Geometry && input == Mode::InputPoints;
                if self.forbid(
                    span,
                    [(is_input == (stage == Stage::Mesh) && !has_both, "this stage has no such primitive")],
                ) {
                    self.set_mode(if is_input { input } else { output }, None, span);
                }
            }
            LayoutId::LocalSize(axis) => {
                self.check_workgroup_limit(axis, value, span);
                let dimension = &mut self.modes.workgroup[usize::from(axis)];
                let (earlier, constant) = (dimension.size.replace(value), dimension.constant);
                self.forbid(span, [(earlier.is_some_and(|it| it != value), "this contradicts an earlier size")]);
                if let Some((_, constant)) = constant {
                    self.program[constant].initializer = Some(self.program.uint(value, span));
                }
            }
            LayoutId::LocalSizeId(axis) => match self.modes.workgroup[usize::from(axis)] {
                Dimension { constant: Some((id, _)), .. } => {
                    _ = self.forbid(span, [(id != value, "this contradicts an earlier id")])
                }
                Dimension { size, .. } => {
                    let default = self.program.uint(size.unwrap_or(1), span);
                    self.modes.workgroup[usize::from(axis)].constant =
                        Some((value, self.specialization(None, value, default)));
                }
            },
            LayoutId::TileRate(axis) => self.modes.tile_rate.get_or_insert([1; 3])[usize::from(axis)] = value,
            LayoutId::Capability(capability) => self.program.capabilities.push(capability),
            _ => {}
        }
    }

    fn workgroup_dimensions(&mut self, span: Span) -> [ExprId; 3] {
        self.modes.workgroup.map(|dimension| match dimension.constant {
            Some((_, constant)) => self.program.read(constant, span),
            None => self.program.uint(dimension.size.unwrap_or(1), span),
        })
    }

    fn has_workgroup_size(&self) -> bool {
        self.modes.workgroup.iter().any(|dimension| dimension.size.is_some() || dimension.constant.is_some())
    }

    /// `gl_WorkGroupSize`.
    pub(crate) fn workgroup_size(&mut self, span: Span) -> ExprId {
        if !self.has_workgroup_size() {
            return self.error(span, "`gl_WorkGroupSize` cannot be used before `layout(local_size_x = …) in;`");
        }
        let dimensions = self.workgroup_dimensions(span);
        self.program.construct(Type::vector(Scalar::U32, 3), &dimensions, span)
    }

    /// Adds the workgroup's size to the modes, and gives the constant that overrides it, if any does.
    fn finish_workgroup(&mut self, span: Span) -> Option<ExprId> {
        if let Some(rate) = self.modes.tile_rate {
            let operands = rate.map(|rate| self.program.literal(rate, span));
            self.modes.add_spelled(Mode::TileShadingRateQCOM, Arguments::List(self.program.list(&operands)));
            return self.has_workgroup_size().then(|| self.workgroup_size(span));
        }
        let is_specialized = self.modes.workgroup.iter().any(|dimension| dimension.constant.is_some());
        let takes_ids = is_specialized && self.spirv() >= Version::V1_6;
        let operands = match takes_ids {
            true => self.workgroup_dimensions(span),
            false => self.modes.workgroup.map(|dimension| self.program.literal(dimension.size.unwrap_or(1), span)),
        };
        let modes = if takes_ids { [Mode::LocalSizeId, Mode::LocalSize] } else { [Mode::LocalSize, Mode::LocalSizeId] };
        self.modes.default_to(&modes, Arguments::List(self.program.list(&operands)));
        (is_specialized && !takes_ids).then(|| self.workgroup_size(span))
    }

    /// Adds the modes that have defaults, and reports those that have none and are missing.
    pub(super) fn finish_modes(&mut self, span: Span) -> (Vec<(Mode, Arguments)>, Option<ExprId>) {
        let (stage, modes) = (self.language.stage, &mut self.modes);
        match stage {
            Stage::TessellationEvaluation => {
                [SPACINGS, ORDERS].into_iter().for_each(|it| modes.default_to(it, Arguments::None))
            }
            Stage::Geometry => modes.default_to(&[Mode::Invocations], Arguments::Word(1)),
            Stage::Fragment if self.language.client == Clients::OPENGL => {
                modes.default_to(&[Mode::OriginLowerLeft, Mode::OriginUpperLeft], Arguments::None)
            }
            Stage::Fragment => modes.default_to(&[Mode::OriginUpperLeft], Arguments::None),
            _ => {}
        }
        if modes.uses_interlock {
            modes.default_to(INTERLOCKS, Arguments::None);
        }
        if modes.has_any(&[Mode::PostDepthCoverage]) && self.language.has(Extension::ARB_post_depth_coverage) {
            modes.default_to(&[Mode::EarlyFragmentTests], Arguments::None);
        }
        if stage == Stage::Geometry && self.language.has(Extension::NV_geometry_shader_passthrough) {
            let size = modes.primitive_size().unwrap_or(1);
            modes.default_to(&[Mode::OutputVertices], Arguments::Word(size));
            if !modes.has_any(OUTPUT_PRIMITIVES) {
                modes.add_spelled(OUTPUT_PRIMITIVES[size.min(3) as usize - 1], Arguments::None);
            }
        }
        let lacks = |stages: &[Stage], group: &[Mode]| stages.contains(&stage) && !modes.has_any(group);
        let rules = [
            (
                lacks(&[Stage::TessellationControl], &[Mode::OutputVertices]),
                "the shader needs `layout(vertices = …) out;`",
            ),
            (
                lacks(&[Stage::TessellationEvaluation, Stage::Geometry], INPUT_PRIMITIVES),
                "the shader needs an input primitive, such as `layout(triangles) in;`",
            ),
            (
                lacks(&[Stage::Geometry, Stage::Mesh], OUTPUT_PRIMITIVES),
                "the shader needs an output primitive, such as `layout(points) out;`",
            ),
            (
                lacks(&[Stage::Geometry, Stage::Mesh], &[Mode::OutputVertices]),
                "the shader needs `layout(max_vertices = …) out;`",
            ),
            (lacks(&[Stage::Mesh], &[Mode::OutputPrimitivesEXT]), "the shader needs `layout(max_primitives = …) out;`"),
        ];
        self.forbid(span, rules);
        let size = stage.is(Stages::WORKGROUP).then(|| self.finish_workgroup(span)).flatten();
        (self.modes.list.iter().map(|(mode, arguments, _)| (*mode, *arguments)).collect(), size)
    }
}
