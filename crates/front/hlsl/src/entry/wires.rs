//! Moving values to and from a stage's inputs and outputs.
//!
//! A struct is flattened into a variable for each field, so a wire is a tree with the shape of its type.

use scoria_lower::VariableId;
use scoria_spirv::BuiltIn;

use crate::check::{Operator, Part, Term, Terms};
use crate::front::{Checked, Front};
use crate::types::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WireId(pub(super) usize);

#[derive(Clone)]
pub(super) struct Wire {
    pub(super) ty: Ty,
    pub(super) route: Route,
}

#[derive(Clone)]
pub(super) enum Route {
    /// A wire for each field or element.
    Parts(Vec<WireId>),
    /// An array of vertices or primitives. Each variable under the wire is an array of that length.
    Vertices(WireId),
    Variable(Terminal),
    /// Something that this stage does not have. It reads as zero.
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) struct Terminal {
    pub(super) variable: VariableId,
    /// The type of the variable, or of its element for one vertex.
    pub(super) stored: Ty,
    /// Where the value's scalars start among those of `stored`.
    pub(super) start: u32,
    pub(super) built_in: Option<BuiltIn>,
    /// Whether a pixel shader reads the three vertices' values in place of an interpolated one.
    pub(super) is_per_vertex: bool,
}

impl Front<'_> {
    pub(super) fn add_wire(&mut self, ty: Ty, route: Route) -> WireId {
        self.interfaces.wires.push(Wire { ty, route });
        WireId(self.interfaces.wires.len() - 1)
    }

    /// The wire of a field or an element.
    pub(crate) fn wire_part(&self, wire: WireId, index: usize) -> WireId {
        if let Route::Parts(parts) = &self.interfaces.wires[wire.0].route { parts[index] } else { wire }
    }

    /// The variable at the end of a wire, or its element for one vertex.
    pub(super) fn terminal_place(&mut self, terminal: Terminal, vertex: Option<Term>) -> Term {
        let vertex = vertex.or_else(|| terminal.is_per_vertex.then(|| self.uint(0)));
        let whole = self.program.read(terminal.variable, self.here);
        let id = vertex.map_or(whole, |vertex| self.program.index(whole, vertex.id, self.here));
        self.term(id, terminal.stored).writable()
    }

    /// The scalars of a place or a value, each of which can be written if the place can.
    fn scalars_of(&mut self, whole: Term) -> Terms {
        if let Some(shape) = self.types.numeric(whole.ty) {
            return (0..shape.count()).map(|index| self.component_of(whole, shape, index)).collect();
        }
        let Some((element, length)) = self.types.array(whole.ty) else { return Terms::new() };
        let elements: Terms =
            (0..length.nominal().unwrap_or(0)).map(|index| self.part(whole, index, element)).collect();
        elements.into_iter().flat_map(|element| self.scalars_of(element)).collect()
    }

    pub(super) fn read_wire(&mut self, wire: WireId, vertex: Option<Term>) -> Checked<Term> {
        let Wire { ty, route } = self.interfaces.wires[wire.0].clone();
        match route {
            Route::Parts(parts) => {
                let mut parts = parts.into_iter();
                self.build(ty, &mut |this, _| this.read_wire(parts.next().unwrap_or(wire), vertex))
            }
            Route::Vertices(inner) => {
                let mut indices = 0..;
                self.build(ty, &mut |this, _| {
                    let vertex = indices.next().map(|index| this.uint(index));
                    this.read_wire(inner, vertex)
                })
            }
            Route::Variable(terminal) => self.read_terminal(terminal, ty, vertex),
            Route::Nothing => self.zero(ty),
        }
    }

    fn read_terminal(&mut self, terminal: Terminal, ty: Ty, vertex: Option<Term>) -> Checked<Term> {
        let place = self.terminal_place(terminal, vertex);
        let value = self.as_in_direct3d(terminal.built_in, place)?;
        if self.leaves(terminal.stored) == self.leaves(ty) && terminal.start == 0 {
            return self.cast(value, ty);
        }
        let value = self.reusable(value);
        let mut scalars: Terms = self.scalars_of(value).into_iter().skip(terminal.start as usize).collect();
        let zero = self.literal_integer(0);
        scalars.resize(scalars.len().max(self.leaves(ty).unwrap_or(0) as usize), zero);
        self.assemble(ty, &scalars)
    }

    /// An input's value as Direct3D would give it, where the options ask for that.
    fn as_in_direct3d(&mut self, built_in: Option<BuiltIn>, value: Term) -> Checked<Term> {
        let [vertices, instances] = self.options.zero_based_ids;
        let base = match built_in {
            Some(BuiltIn::VertexIndex) if vertices => BuiltIn::BaseVertex,
            Some(BuiltIn::InstanceIndex) if instances => BuiltIn::BaseInstance,
            Some(BuiltIn::FragCoord) if self.options.direct3d_position_w => {
                let (mut components, one) = (self.split(value)?, self.literal_float(1.0));
                components[3] = self.binary(Operator::Divide, one, components[3])?;
                return Ok(self.compose(value.ty, &components));
            }
            _ => return Ok(value),
        };
        let base = self.built_in_input(base, Ty::UINT);
        self.binary(Operator::Subtract, value, base)
    }

    pub(crate) fn write_wire(&mut self, wire: WireId, vertex: Option<Term>, value: Term) -> Checked<Term> {
        let stores = match self.interfaces.wires[wire.0].route.clone() {
            Route::Parts(parts) => {
                let values = self.split(value)?;
                let stores = parts.into_iter().zip(values).map(|(part, value)| self.write_wire(part, vertex, value));
                stores.collect::<Checked<Terms>>()?
            }
            Route::Variable(terminal) => {
                let place = self.terminal_place(terminal, vertex);
                if self.leaves(terminal.stored) == self.leaves(value.ty) {
                    return self.cast(value, terminal.stored).and_then(|value| self.store(place, value));
                }
                let value = self.reusable(value.read_only());
                let targets = self.scalars_of(place).into_iter().skip(terminal.start as usize);
                targets
                    .zip(self.scalars_of(value))
                    .map(|(target, scalar)| self.assign(target, scalar))
                    .collect::<Checked<_>>()?
            }
            Route::Vertices(..) | Route::Nothing => Terms::from_slice(&[value]),
        };
        Ok(self.in_order(&stores))
    }

    /// A mesh's array of outputs, its element at `vertex`, or a field of that. It cannot be read.
    pub(crate) fn mesh_output(&mut self, mut wire: WireId, vertex: Option<Term>) -> Term {
        if let (Route::Vertices(inner), Some(_)) = (&self.interfaces.wires[wire.0].route, vertex) {
            wire = *inner;
        }
        match self.interfaces.wires[wire.0] {
            Wire { ty, route: Route::Variable(terminal) }
                if self.types.lowered(terminal.stored) == self.types.lowered(ty) =>
            {
                Term { ty, ..self.terminal_place(terminal, vertex) }
            }
            Wire { ty, .. } => {
                let unreadable = self.add(scoria_lower::ExprKind::Unreadable, ty);
                self.written_as(unreadable, Part::Output { wire, vertex })
            }
        }
    }
}
