//! The execution modes that an entry point's attributes and parameters give.

use scoria_lower::{Arguments, Constness, ExprId};
use scoria_spirv::{ExecutionMode as Mode, ExecutionModel};

use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::check::{Head, Term, Terms};
use crate::front::{Checked, Front, Reported};
use crate::types::{Base, Kind, Topology, Ty};

pub(super) type Modes = Vec<(Mode, Arguments)>;

const DOMAINS: &[(&str, Mode)] = &[("tri", Mode::Triangles), ("quad", Mode::Quads), ("isoline", Mode::Isolines)];

const PARTITIONINGS: &[(&str, Mode)] = &[
    ("integer", Mode::SpacingEqual),
    ("fractional_even", Mode::SpacingFractionalEven),
    ("fractional_odd", Mode::SpacingFractionalOdd),
];

const TESSELLATED_TOPOLOGIES: &[(&str, Option<Mode>)] = &[
    ("point", Some(Mode::PointMode)),
    ("line", None),
    ("triangle_cw", Some(Mode::VertexOrderCw)),
    ("triangle_ccw", Some(Mode::VertexOrderCcw)),
];

const MESH_TOPOLOGIES: &[(&str, Mode)] =
    &[("point", Mode::OutputPoints), ("line", Mode::OutputLinesEXT), ("triangle", Mode::OutputTrianglesEXT)];

pub(super) const INPUT_PRIMITIVES: [(Modifiers, Mode); 5] = [
    (Modifiers::POINT, Mode::InputPoints),
    (Modifiers::LINE, Mode::InputLines),
    (Modifiers::TRIANGLE, Mode::Triangles),
    (Modifiers::LINE_ADJACENT, Mode::InputLinesAdjacency),
    (Modifiers::TRIANGLE_ADJACENT, Mode::InputTrianglesAdjacency),
];

/// Attributes of a pixel shader that stand for modes.
const PIXEL_FLAGS: [(AttributeKind, &[Mode]); 5] = [
    (AttributeKind::EarlyDepthStencil, &[Mode::EarlyFragmentTests]),
    (AttributeKind::PostDepthCoverage, &[Mode::PostDepthCoverage, Mode::EarlyFragmentTests]),
    (AttributeKind::EarlyAndLateTests, &[Mode::EarlyAndLateFragmentTestsAMD]),
    (AttributeKind::DepthUnchanged, &[Mode::DepthUnchanged]),
    (AttributeKind::HelperLanes, &[Mode::MaximallyReconvergesKHR, Mode::RequireFullQuadsKHR]),
];

impl Front<'_> {
    /// The modes, and the size of a group if it can be specialized. `implied` come from the semantics.
    pub(super) fn modes(
        &mut self,
        head: &Head,
        stage: ExecutionModel,
        implied: &[Mode],
    ) -> Checked<(Modes, Option<ExprId>)> {
        let annotations = &head.annotations;
        let (mut flags, mut modes, mut size) = (implied.to_vec(), Modes::new(), None);
        match stage {
            ExecutionModel::Fragment => {
                flags.push(Mode::OriginUpperLeft);
                flags.extend(
                    PIXEL_FLAGS.iter().filter(|row| self.has_attribute(annotations, row.0)).flat_map(|row| row.1),
                );
            }
            ExecutionModel::GLCompute | ExecutionModel::TaskEXT => size = self.group_size(annotations, &mut modes)?,
            ExecutionModel::MeshEXT => {
                size = self.group_size(annotations, &mut modes)?;
                self.require_attribute(annotations, AttributeKind::OutputTopology)?;
                flags.extend(self.attribute_choice(annotations, AttributeKind::OutputTopology, MESH_TOPOLOGIES));
                for (modifier, mode) in
                    [(Modifiers::VERTICES, Mode::OutputVertices), (Modifiers::INDICES, Mode::OutputPrimitivesEXT)]
                {
                    let parameter = head.parameters.iter().find(|parameter| parameter.annotations.has(modifier));
                    let Some(count) = parameter.and_then(|parameter| self.types.array(parameter.ty)?.1.nominal())
                    else {
                        return self.fail("a mesh shader needs the parameters `out vertices` and `out indices`");
                    };
                    modes.push((mode, Arguments::Word(count)));
                }
            }
            ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => {
                flags.extend(self.attribute_choice(annotations, AttributeKind::Domain, DOMAINS));
                flags.extend(self.attribute_choice(annotations, AttributeKind::Partitioning, PARTITIONINGS));
                flags.extend(
                    self.attribute_choice(annotations, AttributeKind::OutputTopology, TESSELLATED_TOPOLOGIES).flatten(),
                );
                let count = self.attribute_number(annotations, AttributeKind::OutputControlPoints);
                modes.extend(count.map(|count| (Mode::OutputVertices, Arguments::Word(count))));
            }
            ExecutionModel::Geometry => self.geometry_modes(head, &mut flags, &mut modes)?,
            _ => {}
        }
        flags.extend(self.attribute_number(annotations, AttributeKind::ExecutionMode).map(Mode));
        for mode in
            flags.into_iter().map(|flag| (flag, Arguments::None)).chain(self.interfaces.spelled_modes.iter().copied())
        {
            if modes.iter().all(|known| known.0 != mode.0) {
                modes.push(mode);
            }
        }
        Ok((modes, size))
    }

    pub(super) fn require_attribute(&mut self, annotations: &Annotations, kind: AttributeKind) -> Checked<()> {
        if self.has_attribute(annotations, kind) {
            return Ok(());
        }
        self.fail(format!("this entry point needs the attribute `[{}(…)]`", kind.name()))
    }

    fn group_size(&mut self, annotations: &Annotations, modes: &mut Modes) -> Checked<Option<ExprId>> {
        if !self.options.follows_glslang() {
            self.require_attribute(annotations, AttributeKind::NumThreads)?;
        }
        let given =
            self.attribute(annotations, AttributeKind::NumThreads).map(|it| it.arguments.clone()).unwrap_or_default();
        let mut sizes = given.iter().map(|size| self.convert(*size, Ty::UINT)).collect::<Checked<Terms>>()?;
        sizes.resize(3, self.uint(1));
        let mut words = Vec::new();
        for size in &sizes {
            let Some(count @ 1..) = self.program.nominal_integer(size.id) else {
                return Err(self.error_at(self.span(*size), "a number of threads must be a constant above 0"));
            };
            words.push(self.program.literal(count as u32, self.here));
        }
        modes.push((Mode::LocalSize, Arguments::List(self.program.list(&words))));
        let is_specialized = sizes.iter().any(|size: &Term| self.program[size.id].constness == Constness::Specialized);
        Ok(is_specialized.then(|| self.compose(Base::Uint.vector(3), &sizes).id))
    }

    fn geometry_modes(&mut self, head: &Head, flags: &mut Vec<Mode>, modes: &mut Modes) -> Checked<()> {
        self.require_attribute(&head.annotations, AttributeKind::MaxVertexCount)?;
        let count = self.attribute_number(&head.annotations, AttributeKind::MaxVertexCount).ok_or(Reported)?;
        let instances = self.attribute_number(&head.annotations, AttributeKind::Instance).unwrap_or(1);
        modes.extend([(Mode::OutputVertices, Arguments::Word(count)), (Mode::Invocations, Arguments::Word(instances))]);
        let input = INPUT_PRIMITIVES.iter().find(|row| head.parameters.iter().any(|it| it.annotations.has(row.0)));
        let output = head.parameters.iter().find_map(|parameter| match self.types.kind(parameter.ty) {
            Kind::Stream(Topology::Point, _) => Some(Mode::OutputPoints),
            Kind::Stream(Topology::Line, _) => Some(Mode::OutputLineStrip),
            Kind::Stream(Topology::Triangle, _) => Some(Mode::OutputTriangleStrip),
            _ => None,
        });
        let Some((input, output)) = input.zip(output) else {
            return self.fail("a geometry shader needs an input such as `triangle V v[3]`, and a stream to write to");
        };
        flags.extend([input.1, output]);
        Ok(())
    }
}
