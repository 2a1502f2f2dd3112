//! Entry points. HLSL passes a stage's inputs and outputs as parameters and a result, and SPIR-V in global
//! variables, so each entry point is wrapped in a function that copies them.

mod interface;
mod interpolants;
mod modes;
mod plan;
mod semantics;
mod wires;

use rustc_hash::FxHashMap;
use scoria_lower::{Direction, Entry, FunctionId, Role, StmtKind, VariableId};
use scoria_source::Span;
use scoria_spirv::{BuiltIn, ExecutionModel, Op, Scope, SelectionControl, StorageClass};

use self::modes::Modes;
use self::plan::{Passing, Plan};
pub(crate) use self::semantics::system_name;
pub(crate) use self::wires::WireId;
use self::wires::{Route, Wire};
use crate::annotations::{Annotations, AttributeKind};
use crate::check::{Declared, Head, Operator, Term, Terms};
use crate::front::{Checked, Context, Front, Name, Reported};
use crate::scopes::{Entity, ScopeId};
use crate::types::{Kind, Ty, Wrapper};

#[derive(Default)]
pub(crate) struct Interfaces {
    wires: Vec<Wire>,
    plans: FxHashMap<FunctionId, Checked<Plan>>,
    /// For each type of vertex, the function that a stream's `Append` calls. The entry point gives it its body.
    appenders: FxHashMap<Ty, FunctionId>,
    /// The variables of payloads, hit attributes and callable data.
    pub(crate) passed: FxHashMap<(StorageClass, Ty), VariableId>,
    pub(crate) spelled_modes: Modes,
}

impl Front<'_> {
    pub(crate) fn entry_points(&mut self) -> Checked<Vec<Entry>> {
        if self.session.diagnostics.is_stopped() {
            return Err(Reported);
        }
        self.here = self.tokens.end_of_file();
        let Some(stage) = self.options.stage else { return self.library_entry_points() };
        let name = Name { symbol: self.intern(self.options.source_entry), span: self.here };
        let function = match self.defined_function(name) {
            Some(function) => function,
            None if self.session.diagnostics.has_errors() => return Err(Reported),
            None if self.options.follows_glslang() => {
                self.warn(
                    self.here,
                    format!("there is no function `{}`, so the entry point is empty", self.options.source_entry),
                );
                self.generated_function(name, |_, _| Ok(()))?
            }
            None => {
                return self.fail(format!(
                    "the shader has no entry point: there is no function `{}`",
                    self.options.source_entry
                ));
            }
        };
        let name = self.intern(self.options.entry_name);
        Ok(vec![Entry { name, ..self.entry_point(function, stage)? }])
    }

    /// Every function that says its stage.
    fn library_entry_points(&mut self) -> Checked<Vec<Entry>> {
        let mut entries = Vec::new();
        for function in self.program.functions() {
            let known = &self.functions[function.index()];
            let annotations = known.head.annotations;
            if known.is_defined
                && let Some((stage, _)) = self.attribute_choice(&annotations, AttributeKind::Shader, &semantics::STAGES)
            {
                entries.push(self.entry_point(function, stage));
            }
        }
        if entries.is_empty() && !self.session.diagnostics.has_errors() {
            return self.fail_with_help(
                "the shader's stage is not known, and no function has `[shader(\"…\")]`",
                "give the stage as an option, or by an extension such as `.frag.hlsl`",
            );
        }
        entries
            .into_iter()
            .collect::<Checked<Vec<_>>>()
            .and_then(|all| if all.is_empty() { Err(Reported) } else { Ok(all) })
    }

    /// The last global function of this name that has a body.
    fn defined_function(&self, name: Name) -> Option<FunctionId> {
        let Entity::Functions(set) = self.scopes.member(ScopeId::GLOBAL, name.symbol)? else { return None };
        self.overloads[set].iter().rev().filter_map(|it| it.function()).find(|it| self.functions[it.index()].is_defined)
    }

    fn may_be_entry(&self, function: FunctionId) -> bool {
        let head = &self.functions[function.index()].head;
        match self.options.stage {
            Some(_) => head.owner.is_none() && self.text(head.name.symbol) == self.options.source_entry,
            None => self.has_attribute(&head.annotations, AttributeKind::Shader),
        }
    }

    fn generated_head(&mut self, name: Name) -> FunctionId {
        let (annotations, scope) = (Annotations::default(), ScopeId::GLOBAL);
        self.new_function(Head {
            name,
            result: Ty::VOID,
            parameters: Vec::new(),
            annotations,
            owner: None,
            is_const: false,
            scope,
        })
    }

    /// Gives a function the body that `generate` pushes the statements of.
    fn generate_body(
        &mut self,
        function: FunctionId,
        generate: impl FnOnce(&mut Self, FunctionId) -> Checked<()>,
    ) -> Checked<()> {
        self.elsewhere(Context { function: Some(function), ..self.context }, |this| {
            let mark = this.stmts.len();
            let generated = generate(this, function);
            this.program[function].body = Some(this.take_block(mark));
            generated
        })
    }

    fn generated_function(
        &mut self,
        name: Name,
        generate: impl FnOnce(&mut Self, FunctionId) -> Checked<()>,
    ) -> Checked<FunctionId> {
        let function = self.generated_head(name);
        self.generate_body(function, generate).map(|()| function)
    }

    fn evaluate(&mut self, term: Term) {
        self.push_stmt(StmtKind::Evaluate(term.id));
    }

    fn entry_point(&mut self, function: FunctionId, stage: ExecutionModel) -> Checked<Entry> {
        let head = self.functions[function.index()].head.clone();
        let mut plan = self.plan(function, stage)?;
        self.here = head.name.span;
        self.require_spelled(&head.annotations);
        let wrapper = self.generated_function(head.name, |this, _| match stage {
            ExecutionModel::TessellationControl => this.run_hull_shader(function, &mut plan),
            _ => this.run(function, &plan, None),
        })?;
        self.assign_locations(&plan.interface);
        if self.options.stage.is_some() {
            plan.interface.variables.iter().for_each(|variable| self.program[*variable].role = Role::Interface);
        }
        let (modes, workgroup_size) = self.modes(&head, stage, &plan.interface.modes)?;
        Ok(Entry {
            name: head.name.symbol,
            function: wrapper,
            model: stage,
            modes,
            prologue: self.prologue.clone(),
            workgroup_size,
        })
    }

    /// Calls `function` with its inputs, and writes its outputs, for `vertex` if they are arrays.
    fn run(&mut self, function: FunctionId, plan: &Plan, vertex: Option<Term>) -> Checked<()> {
        let (head, mut arguments, mut outputs) =
            (self.functions[function.index()].head.clone(), Terms::new(), Vec::new());
        for (parameter, passing) in head.parameters.iter().zip(&plan.parameters) {
            self.here = parameter.span;
            let value = match *passing {
                Passing::MeshOutput(_) => continue,
                Passing::Stream(wire) => self.define_appender(wire).map(|()| self.constant(parameter.ty, &[0]))?,
                Passing::Shared(storage) => self.stage_variable(storage, parameter.ty)?,
                Passing::Uniform => {
                    let ty =
                        parameter.wrapper.map_or(parameter.ty, |wrapper| self.ty(Kind::Wrapped(wrapper, parameter.ty)));
                    self.uniform(
                        &Declared { name: parameter.name.unwrap_or(head.name), ty, annotations: parameter.annotations },
                        None,
                        &mut 0,
                    )?
                }
                Passing::Wires { input, output: None } => self.read_wire(input.ok_or(Reported)?, None)?,
                Passing::Wires { input, output: Some(output) } => {
                    let variable = self.temporary(parameter.ty);
                    if let Some(input) = input {
                        let value = self.read_wire(input, None)?;
                        self.assign(variable, value).map(|store| self.evaluate(store))?;
                    }
                    outputs.push((output, variable));
                    variable
                }
            };
            arguments.push(match self.direction(parameter) {
                Direction::In => self.pass_input(value, parameter.ty)?,
                _ => self.address(value),
            });
        }
        self.here = head.name.span;
        let call = self.call_with(function, &arguments);
        let result = self.share(call);
        self.evaluate(result);
        for (wire, value) in plan.result.map(|wire| (wire, result)).into_iter().chain(outputs) {
            self.write_wire(wire, vertex, value).map(|stores| self.evaluate(stores))?;
        }
        Ok(())
    }

    /// Each invocation writes its control point. When all have, the first runs the patch-constant function.
    fn run_hull_shader(&mut self, function: FunctionId, plan: &mut Plan) -> Checked<()> {
        let head = self.functions[function.index()].head.clone();
        let point = self.built_in_input(BuiltIn::InvocationId, Ty::UINT);
        self.run(function, plan, Some(point))?;
        let Some(name) = self.attribute_text(&head.annotations, AttributeKind::PatchConstantFunction) else {
            return if self.options.follows_glslang() {
                Ok(())
            } else {
                self.require_attribute(&head.annotations, AttributeKind::PatchConstantFunction)
            };
        };
        let Some(constants) = self.defined_function(name) else {
            return Err(self.error_at(name.span, format!("there is no function named `{}`", self.text(name.symbol))));
        };
        let patches = self.patches(&head, plan)?;
        let head = self.functions[constants.index()].head.clone();
        *plan = self.plan_with(plan.interface.clone(), &head, Some(patches))?;
        let barrier = self.barrier(Scope::Invocation.0, 0, true);
        self.evaluate(barrier);
        let (is_first, mark) = (self.with_integer(point, Operator::Equal, 0)?, self.stmts.len());
        self.run(constants, plan, None)?;
        let then = self.take_block(mark);
        self.push_stmt(StmtKind::If { condition: is_first.id, then, otherwise: None, control: SelectionControl::None });
        Ok(())
    }

    /// The wires of a hull shader's input and output patches.
    fn patches(&mut self, head: &Head, plan: &Plan) -> Checked<[Option<WireId>; 2]> {
        let input = head.parameters.iter().zip(&plan.parameters).find_map(|(parameter, passing)| match passing {
            Passing::Wires { input, .. } if parameter.wrapper == Some(Wrapper::InputPatch) => *input,
            _ => None,
        });
        let Some(point) = plan.result else { return Ok([input, None]) };
        let count = self.control_points(head)?;
        let ty = self.array_of(head.result, scoria_lower::Extent::Fixed(count))?;
        Ok([input, Some(self.add_wire(ty, Route::Vertices(point)))])
    }

    fn appender(&mut self, vertex: Ty) -> FunctionId {
        if let Some(known) = self.interfaces.appenders.get(&vertex) {
            return *known;
        }
        let name = Name { symbol: self.intern("Append"), span: Span::NONE };
        let function = self.generated_head(name);
        self.interfaces.appenders.insert(vertex, function);
        function
    }

    /// A stream's `Append`.
    pub(crate) fn append_vertex(&mut self, ty: Ty, vertex: Term) -> Checked<Term> {
        let (function, vertex) = (self.appender(ty), self.convert(vertex, ty)?);
        Ok(self.call_with(function, &[vertex]))
    }

    fn define_appender(&mut self, wire: WireId) -> Checked<()> {
        let ty = self.interfaces.wires[wire.0].ty;
        if self.interfaces.appenders.values().any(|function| self.program[*function].body.is_some()) {
            return self.fail("several streams are not supported");
        }
        let function = self.appender(ty);
        self.generate_body(function, |this, function| {
            let vertex = this.add_parameter(function, None, ty, Direction::In);
            let vertex = this.read(vertex, ty);
            let steps = [this.write_wire(wire, None, vertex)?, this.effect(Op::EmitVertex, Ty::VOID, &[])];
            steps.into_iter().for_each(|step| this.evaluate(step));
            Ok(())
        })
    }
}
