//! The printer's state, the order of the output, and the way from an instruction to the file that spells it.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, Function, Module, Node, Operand, Terminator, Type, TypeKind, Value};
use scoria_opt::lowering::{BYTE_POINTER, Chain, is_printf};
use scoria_spirv::{Class, ExecutionModel, GlslStd450, Op, StorageClass};
use scoria_text::shading::{self, Declarations, Hint, Shading};
use scoria_text::{Expr, Language, Names, Result, Role, Schedule, Statement, Usage, held_type, is_path, print_body};

use crate::interpolation::{self, Interpolant};
use crate::{Binding, Error, Options, ShaderModel, Translation, names, unsupported};

pub(crate) struct Printer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) options: &'m Options,
    pub(crate) usage: Usage,
    pub(crate) names: Names<'m>,
    functions: Vec<Function>,
    schedule: Schedule,
    pub(crate) declarations: Declarations,
    pub(crate) defined_structs: FxHashSet<Type>,
    /// The names of the members of each `cbuffer`, which are global.
    pub(crate) constant_buffers: FxHashMap<Value, Vec<Expr>>,
    /// The sampler's half of each combined image sampler.
    pub(crate) samplers: FxHashMap<Value, Expr>,
    /// A geometry shader's stream: its declaration as a parameter.
    pub(crate) stream: Option<String>,
    /// By the text of their places among the inputs' copies.
    pub(crate) interpolants: FxHashMap<String, Interpolant>,
    /// Whether the code that is being printed goes in `main` itself.
    pub(crate) is_in_main: bool,
    pub(crate) has_centroid_alias: bool,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) warnings: Vec<Error>,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module, options: &'m Options) -> Self {
        let functions = module.reachable_functions();
        Self {
            module,
            options,
            usage: Usage::of(module, &functions),
            names: Names::new(module, names::is_reserved),
            schedule: Schedule::new(module, &functions, &|inst| role(module, inst)),
            functions,
            declarations: Declarations::default(),
            defined_structs: FxHashSet::default(),
            constant_buffers: FxHashMap::default(),
            samplers: FxHashMap::default(),
            stream: None,
            interpolants: FxHashMap::default(),
            is_in_main: false,
            has_centroid_alias: false,
            bindings: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn translation(mut self) -> Result<Translation> {
        let module = self.module;
        crate::entry::OWN_NAMES.into_iter().for_each(|name| self.names.namer.reserve(name));
        self.names.set_function(module.entry_points[0].function, crate::entry::BODY);
        shading::declare_specialization_constants(&mut self)?;
        self.declare_resources()?;
        let (mut entry, mut code) = (self.entry_function()?, String::new());
        for function in std::mem::take(&mut self.functions) {
            self.is_in_main = entry.holds_body && function == module.entry_points[0].function;
            let outcome = match self.is_in_main {
                true => print_body(&mut self, function).map(|body| entry.set_body(&body)),
                false => self.function(function, &mut code),
            };
            outcome.map_err(|error| error.at(module, module[function].location))?;
        }
        let mut source = String::new();
        self.declarations.append_to(&mut source);
        source.extend([code, entry.text()]);
        source.remove(0);
        Ok(Translation { source, bindings: self.bindings, warnings: self.warnings })
    }

    pub(crate) fn stage(&self) -> ExecutionModel {
        self.module.entry_points[0].model
    }

    pub(crate) fn require(&self, what: impl std::fmt::Display, (major, minor): ShaderModel) -> Result<()> {
        if self.options.shader_model < (major, minor) {
            return Err(Error::new(format!("{what} needs Shader Model {major}.{minor}")));
        }
        Ok(())
    }

    pub(crate) fn warn(&mut self, message: impl Into<String>) {
        let warning = Error::new(message);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn function(&mut self, function: Function, code: &mut String) -> Result<()> {
        let data = &self.module[function];
        let mut parameters = data.params.iter().map(|&param| self.parameter(param)).collect::<Result<Vec<String>>>()?;
        if function == self.module.entry_points[0].function {
            parameters.extend(self.stream.clone());
        }
        let (result, name) = (self.type_name(data.return_type)?, self.names.function(function));
        _ = writeln!(code, "\n{result} {name}({}) {{", parameters.join(", "));
        code.extend([&print_body(self, function)?, "}\n"]);
        self.names.end_function();
        Ok(())
    }

    fn parameter(&mut self, param: Value) -> Result<String> {
        let (ty, direction) = match self.module[self.module[param].ty] {
            TypeKind::Pointer { class: StorageClass::Function, pointee, .. } => {
                (pointee, if self.usage.has(param, |it| it.is_written) { "inout " } else { "" })
            }
            _ => (self.module[param].ty, ""),
        };
        let name = self.name(param);
        Ok(format!("{direction}{}", self.declarator(ty, &name)?))
    }

    pub(crate) fn value(&mut self, value: Value) -> Result<Expr> {
        shading::value(self, value)
    }

    pub(crate) fn values(&mut self, operands: &[Operand]) -> Result<Vec<Expr>> {
        shading::operands(self, operands)
    }

    fn spell(&mut self, inst: Value) -> Result<Statement> {
        let module = self.module;
        let (op, ty, operands) = (module[inst].op, module[inst].ty, module.operands(inst));
        if let Some(statement) = self.byte_access(inst)? {
            return Ok(statement);
        }
        if let Some(statement) = shading::statement(self, inst)? {
            return Ok(statement);
        }
        let expr = match (op, op.info().map(|info| info.class)) {
            (Op::ExtInst, _) if is_printf(module, inst) => shading::printf(self, "printf", inst)?,
            (Op::ExtInst, _) => match interpolation::function_of(module, inst) {
                Some(function) => self.interpolate(inst, function)?,
                None => self.extended(inst)?,
            },
            (Op::Undef, _) => self.zero(ty)?,
            (Op::Bitcast, _) if splits_double(module, inst) => {
                let (mut args, result) = (self.values(operands)?, self.names.value(inst));
                args.extend(["x", "y"].map(|lane| result.member(lane)));
                return Ok(Statement::Filled(vec![Expr::call("asuint", &args).to_string()]));
            }
            (Op::DemoteToHelperInvocation, _) => Expr::atom("discard"),
            (Op::IsHelperInvocationEXT, _) => {
                self.require("a helper invocation", (6, 6)).map(|()| Expr::atom("IsHelperLane()"))?
            }
            // The resources that a shader writes are rasterizer-ordered in their place.
            (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => {
                return Ok(Statement::Effects(Vec::new()));
            }
            (_, Some(Class::Primitive)) => self.primitive(op)?,
            (_, Some(Class::Image)) => return self.image_instruction(inst),
            (_, Some(Class::Atomic)) => return self.atomic(inst),
            (_, Some(Class::Barrier)) => return self.barrier(inst),
            (_, Some(Class::NonUniform | Class::Group)) => self.wave(inst)?,
            _ => self.operation(op, ty, operands)?,
        };
        Ok(Statement::Value(expr))
    }

    /// None unless it is a load, a store or a measure of a byte-address buffer.
    fn byte_access(&mut self, inst: Value) -> Result<Option<Statement>> {
        let (module, op) = (self.module, self.module[inst].op);
        let Some(pointer) = module.arg(inst, 0) else { return Ok(None) };
        if op == Op::ArrayLength {
            let size = self.names.value(inst);
            return Ok(Some(Statement::Filled(vec![
                self.place(pointer, false)?.method("GetDimensions", &[size]).to_string(),
            ])));
        }
        if module[pointer].op != BYTE_POINTER || !matches!(op, Op::Load | Op::Store) {
            return Ok(None);
        }
        let (verb, piece) =
            (if op == Op::Load { "Load" } else { "Store" }, module.pointee(module[pointer].ty).unwrap_or(Type::U32));
        let method = match module.lanes(piece) {
            Some((Scalar::U32, 1)) => verb.to_owned(),
            Some((Scalar::U32, count)) => format!("{verb}{count}"),
            _ => {
                let ty = self.type_name(piece)?;
                self.require("a type of 16 bits in a buffer", (6, 2)).map(|()| format!("{verb}<{ty}>"))?
            }
        };
        let mut args = self.values(module.operands(pointer))?;
        args.extend(self.values(&module.operands(inst)[1..][..usize::from(op == Op::Store)])?);
        Ok(Some(Statement::Value(args[0].method(&method, &args[1..]))))
    }

    /// What a chain leads to, where `root` spells its variable.
    pub(crate) fn follow_chain(&mut self, chain: &Chain, mut root: Expr) -> Result<Expr> {
        let (module, mut ty, mut path) = (self.module, chain.whole_type(self.module), &chain.indices[..]);
        if let Some(members) = self.constant_buffers.get(&chain.root) {
            let index = path.split_off_first().and_then(|&index| module.as_u32(index));
            let member =
                index.and_then(|index| Some((members.get(index as usize)?.clone(), module.part_type(ty, index)?)));
            (root, ty) = member.ok_or_else(|| unsupported("a whole constant buffer as a value"))?;
        } else if chain.is_non_uniform && shading::descriptor_of(module, chain.root).is_some() {
            for &index in path.split_off(..chain.array_levels(module).min(path.len())).into_iter().flatten() {
                self.require("a descriptor that differs between invocations", (5, 1))?;
                root = root.index(&Expr::call("NonUniformResourceIndex", &[shading::index(self, index)?]));
                ty = module.part_type(ty, 0).unwrap_or(ty);
            }
        }
        shading::follow(self, root, ty, path.iter().map(|&index| index.into()))
    }
}

fn splits_double(module: &Module, inst: Value) -> bool {
    module.lanes(module[inst].ty).is_some_and(|(_, count)| count == 2)
        && module.arg(inst, 0).is_some_and(|operand| module.as_scalar(module[operand].ty) == Some(Scalar::F64))
}

fn role(module: &Module, inst: Value) -> Role {
    let (op, ty) = (module[inst].op, module[inst].ty);
    match op {
        _ if is_path(module, inst) => Role::Path,
        // A list in braces can only start a variable.
        Op::CompositeConstruct | Op::Undef if matches!(module[ty], TypeKind::Array { .. } | TypeKind::Struct(_)) => {
            Role::Statement
        }
        Op::CompositeInsert | Op::VectorInsertDynamic | Op::ImageQuerySizeLod | Op::ArrayLength => Role::Statement,
        Op::Bitcast if splits_double(module, inst) => Role::Statement,
        Op::Bitcast if module.as_scalar(ty) == Some(Scalar::F64) => Role::Repeating,
        Op::ImageQueryLod | Op::FwidthFine | Op::FwidthCoarse => Role::Repeating,
        Op::ExtInst if interpolation::function_of(module, inst).is_some() => Role::Repeating,
        Op::CompositeConstructReplicateEXT if module.lanes(ty).is_none() => Role::Repeating,
        Op::ExtInst
            if matches!(module.glsl_inst(inst), Some(GlslStd450::PackHalf2x16 | GlslStd450::UnpackHalf2x16)) =>
        {
            Role::Repeating
        }
        _ if module[inst].flags.has(Flags::NO_CONTRACTION) => Role::Statement,
        _ if op.info().is_some_and(|info| info.class == Class::Atomic) => Role::Statement,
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
        Ok(self.element_name(self.module.strip_arrays(ty))? + &shading::dimensions(self, ty)?)
    }

    fn declarator(&mut self, ty: Type, name: &str) -> Result<String> {
        Ok([&self.element_name(self.module.strip_arrays(ty))?, " ", name, &shading::dimensions(self, ty)?].concat())
    }

    fn declaration(&mut self, variable: Value) -> Result<String> {
        let name = self.name(variable);
        let declarator = self.declarator(held_type(self.module, variable), &name)?;
        Ok(if self.module[variable].flags.has(Flags::NO_CONTRACTION) {
            format!("precise {declarator}")
        } else {
            declarator
        })
    }

    fn compound_operator(&self, inst: Value) -> Option<&'static str> {
        scoria_text::compound_operator(self.module[inst].op)
    }

    /// They do only since HLSL 2021.
    fn short_circuits(&self) -> bool {
        false
    }

    fn hint(&mut self, node: Node) -> Option<&'static str> {
        Some(match Hint::of(self.module, node)? {
            Hint::Unroll => "[unroll]",
            Hint::DontUnroll => "[loop]",
            Hint::Flatten => "[flatten]",
            Hint::DontFlatten => "[branch]",
        })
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

    /// `discard` goes on as a helper, so a return follows.
    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>> {
        let leave = if ty == Type::VOID { "return;".to_owned() } else { format!("return {};", self.zero(ty)?) };
        match terminator {
            Terminator::Halt(Op::Kill | Op::TerminateInvocation, _) => Ok(vec!["discard;".to_owned(), leave]),
            Terminator::Halt(op, _) => Err(unsupported(op)),
            _ => Ok(vec![leave]),
        }
    }
}

impl<'m> Shading<'m> for Printer<'m> {
    fn place(&mut self, pointer: Value, is_non_uniform: bool) -> Result<Expr> {
        let mut chain = Chain::of(self.module, pointer);
        chain.is_non_uniform |= is_non_uniform;
        match self.module[chain.root].op {
            _ if self.module.is_data(self.module[chain.root].ty) => Err(unsupported("a buffer reference")),
            Op::Variable | Op::FunctionParameter => {
                let root = self.names.value(chain.root);
                self.follow_chain(&chain, root)
            }
            op => Err(unsupported(format_args!("a pointer that comes from {op}"))),
        }
    }

    fn construct(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr> {
        self.composite(ty, parts)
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
        let declaration = self.declaration(value)?;
        self.declarations.add(&match definition {
            Some(definition) => format!("static const {declaration} = {definition};"),
            None => format!("static {declaration};"),
        });
        Ok(())
    }

    fn declare_open_constant(&mut self, value: Value, id: u32, default: &Expr) -> Result<()> {
        let declaration = self.declaration(value)?;
        self.declarations.add_open_constant(&format!("static const {declaration}"), id, default);
        Ok(())
    }
}
