//! The printer's state, the order of the output, and the way from an instruction to the file that spells it.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, Function, Module, Node, Operand, Terminator, Type, TypeKind, Value};
use scoria_opt::lowering::{Chain, is_printf};
use scoria_spirv::{Class, Op, StorageClass};
use scoria_text::shading::{self, Declarations, Hint, Shading};
use scoria_text::{
    Expr, ImageAccess, Language, Names, Result, Role, Schedule, Statement, Usage, held_type, is_path, print_body,
};

use crate::features::{GPU_SHADER_5, NEVER, NON_UNIFORM, since, vulkan};
use crate::raise::Raised;
use crate::{Binding, Options, Translation, names, unsupported};

pub(crate) struct Printer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) options: &'m Options,
    pub(crate) raised: Raised,
    pub(crate) usage: Usage,
    pub(crate) names: Names<'m>,
    functions: Vec<Function>,
    schedule: Schedule,
    pub(crate) extensions: Vec<&'static str>,
    pub(crate) declarations: Declarations,
    pub(crate) defined_structs: FxHashSet<Type>,
    /// The first specialization constant with each id.
    pub(crate) constant_ids: FxHashMap<u32, Value>,
    /// The name of the buffer reference to each type, and those that are still to be defined.
    pub(crate) references: FxHashMap<Type, String>,
    pub(crate) pending_references: Vec<Type>,
    /// The blocks without an instance name, whose members are global.
    pub(crate) anonymous_blocks: FxHashSet<Value>,
    /// The number by which ray-tracing calls name each payload.
    pub(crate) payloads: FxHashMap<Value, u32>,
    pub(crate) bindings: Vec<Binding>,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module, options: &'m Options, raised: Raised) -> Self {
        let functions = module.reachable_functions();
        Self {
            module,
            options,
            usage: Usage::of(module, &functions),
            names: Names::new(module, names::is_reserved),
            schedule: Schedule::new(module, &functions, &|inst| role(module, &raised, inst)),
            raised,
            functions,
            extensions: Vec::new(),
            declarations: Declarations::default(),
            defined_structs: FxHashSet::default(),
            constant_ids: FxHashMap::default(),
            references: FxHashMap::default(),
            pending_references: Vec::new(),
            anonymous_blocks: FxHashSet::default(),
            payloads: FxHashMap::default(),
            bindings: Vec::new(),
        }
    }

    pub(crate) fn translation(mut self) -> Result<Translation> {
        let module = self.module;
        self.names.set_function(module.entry_points[0].function, "main");
        // In Vulkan constants may name the workgroup size, and in OpenGL it is the other way round.
        if !self.options.vulkan {
            shading::declare_specialization_constants(&mut self)?;
        }
        let attributes = self.declare_modes()?;
        shading::declare_specialization_constants(&mut self)?;
        self.declare_stage_variables()?;
        self.declare_resources()?;
        let mut code = String::new();
        for function in std::mem::take(&mut self.functions) {
            let attributes = if function == module.entry_points[0].function { &attributes } else { "" };
            self.function(function, attributes, &mut code)
                .map_err(|error| error.at(module, module[function].location))?;
        }
        while let Some(ty) = self.pending_references.pop() {
            self.define_reference(ty)?;
        }
        let mut source = self.header();
        self.declarations.append_to(&mut source);
        source.push_str(&code);
        Ok(Translation { source, bindings: self.bindings, warnings: self.raised.warnings })
    }

    fn header(&self) -> String {
        let mut text = format!("#version {}{}\n", self.options.version, if self.options.es { " es" } else { "" });
        self.extensions.iter().for_each(|name| _ = writeln!(text, "#extension {name} : require"));
        if self.uses_vulkan_memory_model() {
            text += "#pragma use_vulkan_memory_model\n";
        }
        if self.needs_base_instance() {
            text += crate::built_ins::BASE_INSTANCE;
        }
        if self.options.es {
            text += "precision highp float;\nprecision highp int;\n";
        }
        text
    }

    fn function(&mut self, function: Function, attributes: &str, code: &mut String) -> Result<()> {
        let data = &self.module[function];
        let parameters = data.params.iter().map(|&param| self.parameter(param)).collect::<Result<Vec<String>>>()?;
        let (result, name) = (self.type_name(data.return_type)?, self.names.function(function));
        _ = writeln!(code, "\n{result} {name}({}){attributes} {{", parameters.join(", "));
        code.extend([&print_body(self, function)?, "}\n"]);
        self.names.end_function();
        Ok(())
    }

    fn parameter(&mut self, param: Value) -> Result<String> {
        let module = self.module;
        let (ty, direction) = match module[module[param].ty] {
            TypeKind::Pointer { class: StorageClass::Function, pointee, .. } => {
                let is_written = module.is_data(pointee) && self.usage.has(param, |it| it.is_written);
                (pointee, if is_written { "inout " } else { "" })
            }
            TypeKind::Pointer { class: StorageClass::UniformConstant, pointee, .. } => (pointee, ""),
            _ => (module[param].ty, ""),
        };
        Ok(format!("{direction}{}", self.typed_name(param, ty)?))
    }

    /// A variable's precision, type and name.
    pub(crate) fn typed_name(&mut self, variable: Value, ty: Type) -> Result<String> {
        let (element, name) = (self.module.strip_arrays(ty), self.name(variable));
        let (precision, type_name) = (self.precision(variable, element), self.type_of_variable(variable, element)?);
        Ok([precision, &type_name, " ", &name, &self.dimensions(ty)?].concat())
    }

    pub(crate) fn value(&mut self, value: Value) -> Result<Expr> {
        shading::value(self, value)
    }

    pub(crate) fn values(&mut self, operands: &[Operand]) -> Result<Vec<Expr>> {
        shading::operands(self, operands)
    }

    /// A call with the instruction's operands from `first` on.
    pub(crate) fn call(&mut self, function: &str, inst: Value, first: usize) -> Result<Expr> {
        Ok(Expr::call(function, &self.values(self.module.operands(inst).get(first..).unwrap_or_default())?))
    }

    fn spell(&mut self, inst: Value) -> Result<Statement> {
        let module = self.module;
        let (op, ty, operands) = (module[inst].op, module[inst].ty, module.operands(inst));
        if let Some(statement) = shading::statement(self, inst)? {
            return Ok(statement);
        }
        let expr = match (op, op.info().map(|info| info.class)) {
            (Op::ExtInst, _) if is_printf(module, inst) => self.printf(inst)?,
            (Op::ExtInst, _) => return self.extended(inst),
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, _) => return self.two_results(inst),
            (Op::ArrayLength, _) => self.array_length(inst)?,
            (Op::Undef, _) => self.unset(ty)?,
            (_, Some(Class::Image)) => return self.image_instruction(inst),
            (_, Some(Class::Atomic)) => self.atomic(inst)?,
            (_, Some(Class::Barrier)) => return self.barrier(inst),
            (_, Some(Class::NonUniform | Class::Group)) => self.subgroup(inst)?,
            _ => match self.stage_instruction(inst)? {
                Some(statement) => return Ok(statement),
                None => self.operation(op, ty, operands)?,
            },
        };
        Ok(Statement::Value(expr))
    }

    fn printf(&mut self, inst: Value) -> Result<Expr> {
        self.require("debugPrintfEXT", vulkan("GL_EXT_debug_printf"))?;
        shading::printf(self, "debugPrintfEXT", inst)
    }

    fn array_length(&mut self, inst: Value) -> Result<Expr> {
        let &[Operand::Value(block), member] = self.module.operands(inst) else {
            return Err(unsupported(Op::ArrayLength));
        };
        let array = self.follow_chain(&Chain::of(self.module, block), Some(member))?;
        Ok(array.method("length", &[]))
    }

    /// What a chain leads to, and then `last`.
    pub(crate) fn follow_chain(&mut self, chain: &Chain, last: Option<Operand>) -> Result<Expr> {
        let (module, root) = (self.module, chain.root);
        let path: Vec<Operand> = chain.indices.iter().map(|&index| index.into()).chain(last).collect();
        let (mut ty, mut path) = (chain.whole_type(module), &path[..]);
        let mut expr = match (module.pointer_class(module[root].ty), module[root].op) {
            (Some(StorageClass::PhysicalStorageBuffer), _) => self.dereference(root)?,
            (Some(StorageClass::Input | StorageClass::Output), Op::Variable)
                if crate::built_ins::holds_built_ins(module, root) =>
            {
                self.built_in_place(root, &mut ty, &mut path)?
            }
            (_, Op::Variable) if self.anonymous_blocks.contains(&root) => {
                let index =
                    path.split_off_first().and_then(|step| step.literal().or_else(|| module.as_u32(step.value()?)));
                let index = index.ok_or_else(|| unsupported("a whole block as a value"))?;
                let name = Expr::atom(self.names.member(ty, index));
                ty = module.part_type(ty, index).unwrap_or(ty);
                name
            }
            (_, Op::Variable | Op::FunctionParameter) => self.names.value(root),
            (_, op) => return Err(unsupported(format_args!("a pointer that comes from {op}"))),
        };
        let is_descriptor = shading::descriptor_of(module, root).is_some();
        if is_descriptor && chain.indices.iter().take(chain.array_levels(module)).any(|&index| !module.is_global(index))
        {
            self.require("an index into descriptors that is not constant", GPU_SHADER_5)?;
            if !self.options.vulkan && is_storage_block(module, root) {
                self.require("an index into storage blocks that is not constant", since(430, NEVER))?;
            }
        }
        if chain.is_non_uniform && is_descriptor {
            for index in path.split_off(..chain.array_levels(module).min(path.len())).into_iter().flatten() {
                let index = index.value().map(|index| shading::index(self, index)).transpose()?;
                expr = expr.index(&self.non_uniform(index.unwrap_or(Expr::atom("0")))?);
                ty = module.part_type(ty, 0).unwrap_or(ty);
            }
        }
        shading::follow(self, expr, ty, path.iter().copied())
    }

    pub(crate) fn non_uniform(&mut self, expr: Expr) -> Result<Expr> {
        self.require("a descriptor that differs between invocations", NON_UNIFORM)?;
        Ok(Expr::call("nonuniformEXT", &[expr]))
    }
}

fn is_storage_block(module: &Module, variable: Value) -> bool {
    let is_block = module.struct_data(module.strip_arrays(held_type(module, variable))).is_some();
    is_block && !scoria_opt::lowering::is_uniform_buffer(module, variable)
}

fn role(module: &Module, raised: &Raised, inst: Value) -> Role {
    let gives_struct = || module.struct_data(module[inst].ty).is_some();
    match module[inst].op {
        _ if is_path(module, inst) => Role::Path,
        _ if module[inst].flags.has(Flags::NO_CONTRACTION) => Role::Statement,
        Op::CompositeInsert | Op::VectorInsertDynamic | Op::CooperativeMatrixLoadKHR => Role::Statement,
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => Role::Statement,
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => Role::Statement,
        Op::CopyObject if raised.precise_copies.contains(&inst) => Role::Statement,
        Op::CompositeConstructReplicateEXT if module.lanes(module[inst].ty).is_none() => Role::Repeating,
        Op::ExtInst if gives_struct() => Role::Statement,
        _ if gives_struct() && ImageAccess::of(module, inst).is_some() => Role::Statement,
        _ => Role::Expression,
    }
}

impl<'m> Language<'m> for Printer<'m> {
    fn module(&self) -> &'m Module {
        self.module
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn names(&mut self) -> &mut Names<'m> {
        &mut self.names
    }

    fn type_name(&mut self, ty: Type) -> Result<String> {
        let element = self.element_name(self.module.strip_arrays(ty))?;
        Ok(element + &self.dimensions(ty)?)
    }

    fn declaration(&mut self, variable: Value) -> Result<String> {
        let declaration = self.typed_name(variable, held_type(self.module, variable))?;
        if !self.module[variable].flags.has(Flags::NO_CONTRACTION) {
            return Ok(declaration);
        }
        self.require("`precise`", GPU_SHADER_5)?;
        Ok(format!("precise {declaration}"))
    }

    fn compound_operator(&self, inst: Value) -> Option<&'static str> {
        scoria_text::compound_operator(self.module[inst].op)
    }

    fn hint(&mut self, node: Node) -> Option<&'static str> {
        let hint = match Hint::of(self.module, node)? {
            Hint::Unroll => "[[unroll]]",
            Hint::DontUnroll => "[[dont_unroll]]",
            Hint::Flatten => "[[flatten]]",
            Hint::DontFlatten => "[[dont_flatten]]",
        };
        self.require(hint, vulkan("GL_EXT_control_flow_attributes")).ok().map(|()| hint)
    }

    fn operand(&mut self, value: Value) -> Result<Expr> {
        self.value(value)
    }

    fn statement(&mut self, inst: Value) -> Result<Statement> {
        self.spell(inst)
    }

    fn label(&mut self, ty: Type, bits: u64) -> Result<String> {
        shading::label(self, ty, bits)
    }

    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>> {
        let statement = match terminator {
            Terminator::Halt(Op::Kill | Op::TerminateInvocation, _) => Some("discard".to_owned()),
            Terminator::Halt(Op::IgnoreIntersectionKHR, _) => Some("ignoreIntersectionEXT".to_owned()),
            Terminator::Halt(Op::TerminateRayKHR, _) => Some("terminateRayEXT".to_owned()),
            Terminator::Halt(Op::EmitMeshTasksEXT, operands) => {
                let counts = self.values(&operands[..3.min(operands.len())])?;
                Some(Expr::call("EmitMeshTasksEXT", &counts).to_string())
            }
            Terminator::Halt(op, _) => return Err(unsupported(op)),
            _ => None,
        };
        // Compilers want a function with a result to return one.
        let result = (ty != Type::VOID).then(|| self.unset(ty)).transpose()?.map(|value| format!("return {value}"));
        Ok(statement.into_iter().chain(result).map(|text| text + ";").collect())
    }
}

impl<'m> Shading<'m> for Printer<'m> {
    fn place(&mut self, pointer: Value, is_non_uniform: bool) -> Result<Expr> {
        if self.module[pointer].op == Op::Variable && !self.module.is_global(pointer) {
            return Ok(self.names.value(pointer));
        }
        let mut chain = Chain::of(self.module, pointer);
        chain.is_non_uniform |= is_non_uniform;
        self.follow_chain(&chain, None)
    }

    fn construct(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr> {
        if matches!(self.module[ty], TypeKind::Array { element, .. } if self.module.strip_arrays(element) != element) {
            self.require("an array of arrays", since(430, 310))?;
        }
        let filler = [Expr::atom("0")];
        Ok(Expr::call(&self.type_name(ty)?, if parts.is_empty() { &filler } else { parts }))
    }

    fn literal(&mut self, scalar: Scalar, bits: u64) -> Result<Expr> {
        self.number(scalar, bits)
    }

    fn zero(&mut self, ty: Type) -> Result<Expr> {
        self.zero_of(ty)
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        self.compute(op, ty, operands)
    }

    fn declare_constant(&mut self, value: Value, definition: Option<&Expr>) -> Result<()> {
        self.declare_global(value, "", definition)
    }

    fn declare_open_constant(&mut self, value: Value, id: u32, default: &Expr) -> Result<()> {
        self.declare_specializable(value, id, default)
    }
}
