//! Making the variables of a stage's inputs and outputs, and giving them locations.

use scoria_lower::{Arguments, Decorate, ExprKind, Extent, Role, VariableId};
use scoria_source::{Span, Symbol};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};

use super::semantics::{self, Found, SystemValue};
use super::wires::{Route, Terminal, WireId};
use crate::annotations::{Annotations, AttributeKind, Modifiers};
use crate::front::{Checked, Front, Reported};
use crate::types::{Base, Field, Kind, Ty};

/// The most parts that one input or output may have.
const MOST_PARTS: u64 = 1 << 14;

const INTERPOLATIONS: [(Modifiers, Decoration); 4] = [
    (Modifiers::FLAT, Decoration::Flat),
    (Modifiers::NO_PERSPECTIVE, Decoration::NoPerspective),
    (Modifiers::CENTROID, Decoration::Centroid),
    (Modifiers::SAMPLE, Decoration::Sample),
];

/// A variable that needs a location.
#[derive(Clone)]
struct Located {
    variable: VariableId,
    is_output: bool,
    is_patch: bool,
    semantic: String,
    location: Option<u32>,
    count: u32,
}

/// The inputs and outputs of one entry point.
#[derive(Clone)]
pub(super) struct Interface {
    pub(super) stage: ExecutionModel,
    pub(super) modes: Vec<ExecutionMode>,
    pub(super) variables: Vec<VariableId>,
    located: Vec<Located>,
    /// The built-in variables that are not shared with intrinsics, and whether each is an output.
    built_ins: Vec<(BuiltIn, bool, VariableId)>,
    /// Each clip or cull distance's variable, semantic index and wire.
    distances: Vec<(VariableId, u32, WireId)>,
}

impl Interface {
    pub(super) fn new(stage: ExecutionModel) -> Self {
        Self {
            stage,
            modes: Vec::new(),
            variables: Vec::new(),
            located: Vec::new(),
            built_ins: Vec::new(),
            distances: Vec::new(),
        }
    }
}

/// How a value crosses the edge of a stage.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossing {
    pub(super) is_output: bool,
    /// How many vertices or primitives there are, if there is a value for each.
    pub(super) vertices: Option<u32>,
    pub(super) is_patch: bool,
    pub(super) is_per_primitive: bool,
}

/// What a struct's declaration hands down to its fields. The numbers go up as the fields use them.
#[derive(Default)]
struct Inherited {
    semantic: Option<(String, u32)>,
    location: Option<u32>,
}

/// An input or an output, or a field of one.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub(super) name: Option<Symbol>,
    pub(super) span: Span,
    pub(super) ty: Ty,
    pub(super) annotations: Annotations,
    pub(super) is_field: bool,
}

impl Front<'_> {
    /// Makes the variables for a parameter or a result.
    pub(super) fn wire(&mut self, interface: &mut Interface, crossing: Crossing, port: Port) -> Checked<WireId> {
        self.here = port.span;
        self.require_data(port.ty)?;
        if self.weight(port.ty).is_none_or(|weight| weight > MOST_PARTS) {
            return self.fail(format!("an input or an output may have at most {MOST_PARTS} parts"));
        }
        self.wire_within(interface, crossing, port, &mut Inherited::default())
    }

    /// Likewise, for an array with an element for each vertex or primitive.
    pub(super) fn wire_of_vertices(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        port: Port,
    ) -> Checked<WireId> {
        let Some((element, Extent::Fixed(count @ ..=0x1000))) = self.types.array(port.ty) else {
            return Err(self.error_at(port.span, "this must be an array with an element for each vertex or primitive"));
        };
        let inner =
            self.wire(interface, Crossing { vertices: Some(count), ..crossing }, Port { ty: element, ..port })?;
        Ok(self.add_wire(port.ty, Route::Vertices(inner)))
    }

    fn wire_within(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        port: Port,
        outer: &mut Inherited,
    ) -> Checked<WireId> {
        let own_semantic = port.annotations.semantic.filter(|_| outer.semantic.is_none()).map(|semantic| {
            let (name, index) = semantics::split(self.text(semantic.symbol));
            (name.to_owned(), index)
        });
        let own_location = self.attribute_number(&port.annotations, AttributeKind::Location);
        let (has_semantic, has_location) = (own_semantic.is_some(), own_location.is_some());
        (outer.semantic, outer.location) = (own_semantic.or(outer.semantic.take()), own_location.or(outer.location));
        let wire = if let Some(parts) = self.parts_of(port, crossing) {
            // glslang lets the fields' own semantics stand.
            let hidden = outer.semantic.take_if(|_| self.options.follows_glslang());
            let wire_of = |mut part: Port| {
                part.annotations.modifiers |= port.annotations.modifiers;
                self.wire_within(interface, crossing, part, outer)
            };
            let wires = parts.into_iter().map(wire_of).collect::<Vec<_>>();
            outer.semantic = outer.semantic.take().or(hidden);
            wires.into_iter().collect::<Checked<_>>().map(|wires| self.add_wire(port.ty, Route::Parts(wires)))
        } else {
            self.here = port.span;
            self.leaf(interface, crossing, port, outer)
        };
        outer.semantic.take_if(|_| has_semantic);
        outer.location.take_if(|_| has_location);
        wire
    }

    /// The fields or elements of what is flattened. glslang flattens a field that is an array of numbers too.
    fn parts_of(&self, port: Port, crossing: Crossing) -> Option<Vec<Port>> {
        let is_system_value =
            port.annotations.semantic.is_some_and(|it| semantics::system_name(self.text(it.symbol)).is_some());
        let splits_numbers =
            self.options.follows_glslang() && port.is_field && !is_system_value && crossing.vertices.is_none();
        match self.types.kind(port.ty) {
            Kind::Record(id) => {
                let port = |it: &Field| Port {
                    name: Some(it.name.symbol),
                    span: it.name.span,
                    ty: it.ty,
                    annotations: it.annotations,
                    is_field: true,
                };
                Some(self.types[id].fields.iter().map(port).collect())
            }
            Kind::Array(ty, Extent::Fixed(count))
                if splits_numbers || self.types.record(self.types.innermost(ty)).is_some() =>
            {
                Some(vec![Port { ty, annotations: Annotations::default(), ..port }; count as usize])
            }
            _ => None,
        }
    }

    fn leaf(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        port: Port,
        outer: &mut Inherited,
    ) -> Checked<WireId> {
        let (semantic, index) = outer.semantic.clone().unwrap_or_default();
        let count = self.location_count(port.ty);
        outer.semantic.iter_mut().for_each(|(_, index)| *index = index.saturating_add(count));
        let own_text = port.annotations.semantic.map(|own| self.text(own.symbol));
        let own_text = own_text.filter(|own| semantics::split(own) == (&semantic, index));
        let full_semantic = own_text.map_or_else(|| format!("{semantic}{index}"), str::to_owned);
        let system_name = semantics::system_name(&semantic);
        let spelled = self.attribute_text(&port.annotations, AttributeKind::BuiltIn).map(|name| self.text(name.symbol));
        let found = spelled
            .or(system_name)
            .map(|name| semantics::find(name, spelled.is_none(), interface.stage, crossing.is_output));
        let is_lenient = self.options.follows_glslang();
        match found {
            Some(Found::BuiltIn(value))
                if crossing.vertices.is_none() || is_per_vertex(value.built_in) || crossing.is_per_primitive =>
            {
                let wire = self.built_in_wire(interface, crossing, port, value, index)?;
                return Ok(self.with_semantic(wire, &full_semantic));
            }
            Some(Found::Elsewhere) if spelled.is_some() => return Ok(self.add_wire(port.ty, Route::Nothing)),
            Some(Found::Unknown) if !is_lenient => {
                return self.fail(format!("`{}` is not a system value that SPIR-V has", spelled.unwrap_or(&semantic)));
            }
            _ if semantics::stage_letter(interface.stage) == 'c' && is_lenient => {
                return Ok(self.add_wire(port.ty, Route::Nothing));
            }
            _ if "cam".contains(semantics::stage_letter(interface.stage)) && crossing.vertices.is_none() => {
                return self
                    .fail("this stage has no inputs or outputs but its system values, such as `SV_DispatchThreadID`");
            }
            _ if semantic.is_empty() && !is_lenient => {
                return self.fail_with_help(
                    "an input or an output needs a semantic",
                    "add one, as in `float2 uv : TEXCOORD0`",
                );
            }
            _ => {}
        }
        let is_target = crossing.is_output
            && interface.stage == ExecutionModel::Fragment
            && system_name.is_some_and(|name| name.eq_ignore_ascii_case("target"));
        let location = outer.location.or(is_target.then_some(index));
        outer.location.iter_mut().for_each(|location| *location = location.saturating_add(count));
        let terminal = self.located_terminal(interface, crossing, port, &full_semantic)?;
        let wire = self.add_wire(port.ty, Route::Variable(terminal));
        let wire = self.with_semantic(wire, &full_semantic);
        let (Crossing { is_output, is_patch, .. }, variable) = (crossing, terminal.variable);
        interface.located.push(Located { variable, is_output, is_patch, semantic: full_semantic, location, count });
        Ok(wire)
    }

    /// Records the semantic on the wire's variable, if the options ask for that. With none, there is only an index.
    fn with_semantic(&mut self, wire: WireId, semantic: &str) -> WireId {
        if self.options.records_semantics
            && !semantic.starts_with(|first: char| first.is_ascii_digit())
            && let Route::Variable(terminal) = self.interfaces.wires[wire.0].route
        {
            let text = ExprKind::String(self.intern(&semantic.to_ascii_uppercase()));
            let text = self.program.operand(text, self.here);
            let decoration = Decorate(Decoration::UserSemantic, Arguments::List(self.program.list(&[text])));
            self.program[terminal.variable].decorations.push(decoration);
        }
        wire
    }

    fn location_count(&self, ty: Ty) -> u32 {
        match (self.types.array(ty), self.types.lowered(ty).shape()) {
            (Some((element, length)), _) => self.location_count(element).saturating_mul(length.nominal().unwrap_or(1)),
            (_, Some(shape)) => shape.columns * if shape.scalar.width() == 64 && shape.rows > 2 { 2 } else { 1 },
            _ => 1,
        }
    }

    fn stage_variable_for(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        name: Option<Symbol>,
        ty: Ty,
    ) -> Checked<VariableId> {
        let ty = crossing.vertices.map_or(Ok(ty), |count| self.array_of(ty, Extent::Fixed(count)))?;
        let storage = if crossing.is_output { StorageClass::Output } else { StorageClass::Input };
        let variable = self.new_variable(name, ty, Role::Global, storage);
        let flags = [(crossing.is_patch, Decoration::Patch), (crossing.is_per_primitive, Decoration::PerPrimitiveEXT)];
        self.program[variable].decorations.extend(flags.iter().filter(|row| row.0).map(|row| Decorate::flag(row.1)));
        interface.variables.push(variable);
        Ok(variable)
    }

    /// A variable that is not a built-in. Booleans cross as integers.
    fn located_terminal(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        port: Port,
        semantic: &str,
    ) -> Checked<Terminal> {
        let Some(shape) = self.types.numeric(self.types.innermost(port.ty)) else {
            return self.fail(format!("`{}` cannot be an input or an output", self.show(port.ty)));
        };
        let stored = self.with_innermost(
            port.ty,
            shape.with_base(if shape.base == Base::Bool { Base::Uint } else { shape.base }).ty(),
        );
        let name = match self.options.follows_glslang() {
            true => port.name,
            false => Some(self.intern(&format!("{}.var.{semantic}", if crossing.is_output { "out" } else { "in" }))),
        };
        let variable = self.stage_variable_for(interface, crossing, name, stored)?;
        let is_pixel = interface.stage == ExecutionModel::Fragment;
        let mut modifiers = port.annotations.modifiers;
        if (is_pixel || !self.options.follows_glslang()) && (!shape.base.is_float() || shape.base == Base::Double) {
            modifiers = Modifiers::FLAT;
        }
        let is_interpolated = match (interface.stage, crossing.is_output) {
            (ExecutionModel::Vertex | ExecutionModel::MeshEXT, is_output) => is_output,
            (ExecutionModel::Fragment, is_output) => !is_output,
            _ => self.options.follows_glslang(),
        };
        let interpolations = INTERPOLATIONS.iter().filter(|(modifier, _)| is_interpolated && modifiers.has(*modifier));
        let index = self
            .attribute_number(&port.annotations, AttributeKind::Index)
            .map(|index| Decorate::word(Decoration::Index, index));
        self.program[variable].decorations.extend(interpolations.map(|row| Decorate::flag(row.1)).chain(index));
        self.add_spelled_decorations(variable, &port.annotations);
        Ok(Terminal { variable, stored, start: 0, built_in: None, is_per_vertex: false })
    }

    fn built_in_wire(
        &mut self,
        interface: &mut Interface,
        crossing: Crossing,
        port: Port,
        value: SystemValue,
        index: u32,
    ) -> Checked<WireId> {
        let built_in = match value.built_in {
            BuiltIn::BaryCoordKHR if port.annotations.has(Modifiers::NO_PERSPECTIVE) => BuiltIn::BaryCoordNoPerspKHR,
            built_in => built_in,
        };
        let stored = if value.length > 0 { self.array_of(value.ty, Extent::Fixed(value.length))? } else { value.ty };
        let crossing = Crossing { is_patch: crossing.is_patch && value.length > 0, ..crossing };
        let is_distance = matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance);
        let earlier =
            interface.built_ins.iter().find(|row| (row.0, row.1) == (built_in, crossing.is_output)).map(|row| row.2);
        let variable = match earlier {
            Some(_) if crossing.is_output && !is_distance && !self.options.follows_glslang() => {
                return self.fail("an earlier output has this semantic");
            }
            Some(variable) => variable,
            None if !crossing.is_output && crossing.vertices.is_none() && !is_distance && !crossing.is_patch => {
                let input = self.built_in_input(built_in, stored);
                let variable = self.program.root_variable(input.id).ok_or(Reported)?;
                interface.variables.push(variable);
                variable
            }
            None => {
                let variable = self.stage_variable_for(interface, crossing, None, stored)?;
                let is_invariant = crossing.is_output && port.annotations.has(Modifiers::PRECISE);
                self.program[variable].decorations.push(Decorate::word(Decoration::BuiltIn, built_in.0));
                self.program[variable].decorations.extend(is_invariant.then(|| Decorate::flag(Decoration::Invariant)));
                interface.built_ins.push((built_in, crossing.is_output, variable));
                variable
            }
        };
        if matches!(built_in, BuiltIn::FragCoord | BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR)
            && earlier.is_none()
        {
            let places = INTERPOLATIONS[2..].iter().filter(|(modifier, _)| port.annotations.has(*modifier));
            self.program[variable].decorations.extend(places.map(|row| Decorate::flag(row.1)));
        }
        interface.modes.extend(value.modes);
        let terminal = Terminal { variable, stored, start: 0, built_in: Some(built_in), is_per_vertex: false };
        let wire = self.add_wire(port.ty, Route::Variable(terminal));
        interface.distances.extend(is_distance.then_some((variable, index, wire)));
        Ok(wire)
    }

    /// Gives the distances their places in their arrays, in the order of their semantics' indices.
    pub(super) fn pack_distances(&mut self, interface: &mut Interface) -> Checked<()> {
        interface.distances.sort_by_key(|(variable, index, _)| (*variable, *index));
        for run in std::mem::take(&mut interface.distances).chunk_by(|a, b| a.0 == b.0) {
            let sizes: Vec<u32> =
                run.iter().map(|row| self.leaves(self.interfaces.wires[row.2.0].ty).unwrap_or(0) as u32).collect();
            let stored = self.array_of(Ty::FLOAT, Extent::Fixed(sizes.iter().sum()))?;
            let variable = run[0].0;
            self.program[variable].ty =
                self.program.types.with_innermost(self.program[variable].ty, self.types.lowered(stored));
            let mut start = 0;
            for (row, size) in run.iter().zip(sizes) {
                if let Route::Variable(terminal) = &mut self.interfaces.wires[row.2.0].route {
                    (terminal.stored, terminal.start) = (stored, start);
                }
                start += size;
            }
        }
        Ok(())
    }

    /// What has no location takes the next free ones, in order of declaration. Between a hull and a domain shader,
    /// DXC orders by semantic instead, and glslang puts the patch's values last.
    pub(super) fn assign_locations(&mut self, interface: &Interface) {
        for is_output in [false, true] {
            let mut located: Vec<&Located> = interface.located.iter().filter(|it| it.is_output == is_output).collect();
            let is_tessellated = interface.stage
                == if is_output { ExecutionModel::TessellationControl } else { ExecutionModel::TessellationEvaluation };
            if self.options.follows_glslang() {
                located.sort_by_key(|it| it.is_patch);
            } else if is_tessellated || self.options.sorts_semantics {
                located.sort_by_key(|it| &it.semantic);
            }
            let mut taken: Vec<(u32, u32)> = located.iter().filter_map(|it| Some((it.location?, it.count))).collect();
            taken.sort_unstable();
            let mut next = 0_u32;
            for it in located {
                let location = it.location.unwrap_or_else(|| {
                    for &(start, count) in &taken {
                        if start < next.saturating_add(it.count) && next < start.saturating_add(count) {
                            next = start.saturating_add(count);
                        }
                    }
                    let after = next.saturating_add(it.count);
                    std::mem::replace(&mut next, after)
                });
                self.program[it.variable].decorations.push(Decorate::word(Decoration::Location, location));
            }
        }
    }
}

/// Whether a built-in has a value for each vertex, in the stages that see several.
fn is_per_vertex(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}
