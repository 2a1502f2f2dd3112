//! Where each parameter of an entry point comes from and goes to.

use scoria_lower::{Decorate, Direction, Extent, FunctionId, Role};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};

use super::interface::{Crossing, Interface, Port};
use super::modes::INPUT_PRIMITIVES;
use super::semantics;
use super::wires::{Route, Terminal, WireId};
use crate::annotations::{AttributeKind, Modifiers};
use crate::check::{Head, Parameter};
use crate::front::{Checked, Front, Reported};
use crate::scopes::Entity;
use crate::types::{Base, Kind, Ty, Wrapper};

#[derive(Clone, Copy)]
pub(super) enum Passing {
    /// From inputs, to outputs, or both.
    Wires {
        input: Option<WireId>,
        output: Option<WireId>,
    },
    Uniform,
    /// In a variable of this class that another stage shares.
    Shared(StorageClass),
    /// A geometry shader's stream, with the outputs that it appends to.
    Stream(WireId),
    /// An array that a mesh shader writes in place.
    MeshOutput(WireId),
}

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) interface: Interface,
    pub(super) result: Option<WireId>,
    pub(super) parameters: Vec<Passing>,
}

impl Parameter {
    fn port(&self) -> Port {
        Port {
            name: self.name.map(|name| name.symbol),
            span: self.span,
            ty: self.ty,
            annotations: self.annotations,
            is_field: false,
        }
    }
}

impl Front<'_> {
    /// The plan of an entry point, which its own body may have needed already.
    pub(super) fn plan(&mut self, function: FunctionId, stage: ExecutionModel) -> Checked<Plan> {
        if let Some(known) = self.interfaces.plans.get(&function) {
            return known.clone();
        }
        let (head, here) = (self.functions[function.index()].head.clone(), self.here);
        let plan = self.plan_with(Interface::new(stage), &head, None);
        self.here = here;
        self.interfaces.plans.insert(function, plan.clone());
        plan
    }

    /// `patches` are the wires of a hull shader's two patches, if `head` is its patch-constant function.
    pub(super) fn plan_with(
        &mut self,
        mut interface: Interface,
        head: &Head,
        patches: Option<[Option<WireId>; 2]>,
    ) -> Checked<Plan> {
        self.here = head.name.span;
        let mut output = Crossing { is_output: true, is_patch: patches.is_some(), ..Crossing::default() };
        if interface.stage == ExecutionModel::TessellationControl && patches.is_none() {
            output.vertices = Some(self.control_points(head)?);
        }
        let name = Some(self.intern("@entryPointOutput"));
        let result =
            Port { name, span: head.name.span, ty: head.result, annotations: head.annotations, is_field: false };
        let result = (head.result != Ty::VOID).then(|| self.wire(&mut interface, output, result)).transpose();
        let passing = |parameter: &Parameter| match (parameter.wrapper, patches) {
            (Some(Wrapper::InputPatch), Some([Some(patch), _]))
            | (Some(Wrapper::OutputPatch), Some([_, Some(patch)])) => {
                Ok(Passing::Wires { input: Some(patch), output: None })
            }
            _ => self.passing(&mut interface, parameter, output),
        };
        let parameters: Vec<Checked<Passing>> = head.parameters.iter().map(passing).collect();
        self.pack_distances(&mut interface)?;
        Ok(Plan { interface, result: result?, parameters: parameters.into_iter().collect::<Checked<_>>()? })
    }

    pub(super) fn control_points(&mut self, head: &Head) -> Checked<u32> {
        self.require_attribute(&head.annotations, AttributeKind::OutputControlPoints)?;
        match self.attribute_number(&head.annotations, AttributeKind::OutputControlPoints).ok_or(Reported)? {
            count @ 1..=32 => Ok(count),
            count => self.fail(format!("a patch has 1 to 32 control points, not {count}")),
        }
    }

    fn passing(&mut self, interface: &mut Interface, parameter: &Parameter, output: Crossing) -> Checked<Passing> {
        let (port, direction, stage) = (parameter.port(), self.direction(parameter), interface.stage);
        let has = |modifiers| parameter.annotations.has(modifiers);
        self.here = parameter.span;
        if parameter.ty == Ty::ERROR {
            return Err(Reported);
        } else if let Kind::Stream(_, ty) = self.types.kind(parameter.ty) {
            return self.wire(interface, output, Port { ty, ..port }).map(Passing::Stream);
        } else if has(Modifiers::UNIFORM)
            || self.holds_handles(parameter.ty)
            || parameter.wrapper == Some(Wrapper::ConstantBuffer)
        {
            return Ok(Passing::Uniform);
        } else if has(Modifiers::PAYLOAD) {
            return Ok(Passing::Shared(StorageClass::TaskPayloadWorkgroupEXT));
        } else if has(Modifiers::INDICES) {
            return self.primitive_indices(interface, parameter.ty).map(Passing::MeshOutput);
        } else if has(Modifiers::MESH_OUTPUT) {
            let crossing = Crossing { is_per_primitive: has(Modifiers::PRIMITIVES), ..output };
            return self.wire_of_vertices(interface, crossing, port).map(Passing::MeshOutput);
        } else if semantics::stage_letter(stage) == 'r' {
            return Ok(Passing::Shared(match direction {
                Direction::In => StorageClass::HitAttributeKHR,
                _ if stage == ExecutionModel::CallableKHR => StorageClass::IncomingCallableDataKHR,
                _ => StorageClass::IncomingRayPayloadKHR,
            }));
        }
        let is_primitive = stage == ExecutionModel::Geometry && INPUT_PRIMITIVES.iter().any(|row| has(row.0));
        let input = match direction {
            Direction::Out => None,
            _ if parameter.wrapper.is_some() || is_primitive => {
                Some(self.wire_of_vertices(interface, Crossing::default(), port)?)
            }
            _ => {
                let is_patch = stage == ExecutionModel::TessellationEvaluation;
                Some(self.wire(interface, Crossing { is_patch, ..Crossing::default() }, port)?)
            }
        };
        let output = (direction != Direction::In).then(|| self.wire(interface, output, port)).transpose()?;
        Ok(Passing::Wires { input, output })
    }

    fn primitive_indices(&mut self, interface: &mut Interface, ty: Ty) -> Checked<WireId> {
        let shape =
            self.types.array(ty).and_then(|(element, length)| Some((element, self.types.numeric(element)?, length)));
        let (element, corners, count) = match shape {
            Some((element, shape, Extent::Fixed(count))) if shape.count() < 4 => (element, shape.count(), count),
            _ => return self.fail("`indices` must be an array of `uint`, `uint2` or `uint3`"),
        };
        let built_ins =
            [BuiltIn::PrimitivePointIndicesEXT, BuiltIn::PrimitiveLineIndicesEXT, BuiltIn::PrimitiveTriangleIndicesEXT];
        let (built_in, stored) = (built_ins[corners as usize - 1], Base::Uint.lanes(corners));
        let array = self.array_of(stored, Extent::Fixed(count))?;
        let variable = self.new_variable(None, array, Role::Global, StorageClass::Output);
        self.program[variable].decorations.push(Decorate::word(Decoration::BuiltIn, built_in.0));
        interface.variables.push(variable);
        let terminal = Terminal { variable, stored, start: 0, built_in: Some(built_in), is_per_vertex: false };
        let inner = self.add_wire(element, Route::Variable(terminal));
        Ok(self.add_wire(ty, Route::Vertices(inner)))
    }

    /// Lets the body of a mesh shader write to its outputs by its parameters' names.
    pub(crate) fn declare_mesh_outputs(&mut self, function: FunctionId) {
        let passings = self.plan(function, ExecutionModel::MeshEXT).map(|plan| plan.parameters).unwrap_or_default();
        for (index, parameter) in self.functions[function.index()].head.parameters.clone().iter().enumerate() {
            let Some(name) = parameter.name.filter(|_| parameter.annotations.has(Modifiers::MESH_OUTPUT)) else {
                continue;
            };
            let entity = match passings.get(index) {
                Some(Passing::MeshOutput(wire)) => Entity::Value(self.mesh_output(*wire, None)),
                _ => Entity::Unknown,
            };
            self.declare(name, entity);
        }
    }
}
