//! The printer's state, the order of the output, and the way from an instruction to the file that spells it.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, Function, Id, Module, Node, Operand, Terminator, Type, Value};
use scoria_spirv::{Class, Op};
use scoria_text::shading::{Declarations, Hint};
use scoria_text::{Expr, Language, Names, Result, Role, Schedule, Statement, Usage, is_path, print_body, store};

use crate::raise::Raised;
use crate::{Argument, Extension, Translation, names, unsupported};

pub(crate) struct Printer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) raised: Raised,
    pub(crate) usage: Usage,
    pub(crate) names: Names<'m>,
    functions: Vec<Function>,
    schedule: Schedule,
    pub(crate) declarations: Declarations,
    pub(crate) defined_structs: FxHashSet<Type>,
    /// The struct for each type of element and length. Arrays that differ only in stride share one.
    pub(crate) array_structs: FxHashMap<(String, u32), String>,
    /// The constants that are declared as unions.
    pub(crate) padded_constants: FxHashSet<Value>,
    pub(crate) defined_helpers: FxHashSet<&'static str>,
    /// The other parameter that a variable has: an image's sampler, or a buffer's size or count.
    pub(crate) companions: FxHashMap<Value, Expr>,
    /// The address space of each global variable, with its qualifiers.
    pub(crate) spaces: FxHashMap<Value, &'static str>,
    pub(crate) parameters: Vec<(String, Argument)>,
    pub(crate) extensions: BTreeSet<Extension>,
    pub(crate) needs_version_2: bool,
    /// The memory that the fences so far have named. A barrier must then wait for it too.
    pub(crate) fenced: u32,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module, raised: Raised) -> Self {
        let functions = module.reachable_functions();
        Self {
            module,
            raised,
            usage: Usage::of(module, &functions),
            names: Names::new(module, names::is_reserved),
            schedule: Schedule::new(module, &functions, &|inst| role(module, inst)),
            functions,
            declarations: Declarations::default(),
            defined_structs: FxHashSet::default(),
            array_structs: FxHashMap::default(),
            padded_constants: FxHashSet::default(),
            defined_helpers: FxHashSet::default(),
            companions: FxHashMap::default(),
            spaces: FxHashMap::default(),
            parameters: Vec::new(),
            extensions: BTreeSet::new(),
            needs_version_2: false,
            fenced: crate::synchronization::fenced_memory(module),
        }
    }

    pub(crate) fn translation(mut self) -> Result<Translation> {
        let (module, entry) = (self.module, &self.module.entry_points[0]);
        let kernel = self.names.namer.name(if &module[entry.name] == "main" { "main0" } else { &module[entry.name] });
        let workgroup_size = crate::kernel::workgroup_size(module)?;
        let (variables, mut code) = (self.declare_globals()?, String::new());
        for function in std::mem::take(&mut self.functions).into_iter().filter(|&it| it != entry.function) {
            self.function(function, &mut code)?;
        }
        let body = print_body(&mut self, entry.function)?;
        let (parameters, arguments): (Vec<String>, _) = std::mem::take(&mut self.parameters).into_iter().unzip();
        let ([x, y, z], separator) = (workgroup_size, if parameters.len() > 2 { "\n    " } else { "" });
        let parameters = parameters.join(if separator.is_empty() { ", " } else { ",\n    " });
        _ = writeln!(code, "\n__attribute__((reqd_work_group_size({x}, {y}, {z})))");
        _ = writeln!(code, "kernel void {kernel}({separator}{parameters}) {{\n{variables}{body}}}");

        let mut source = self.pragmas();
        self.declarations.append_to(&mut source);
        source += &code;
        Ok(Translation {
            source: source.trim_start().to_owned(),
            kernel,
            workgroup_size,
            private_bytes: scoria_opt::lowering::private_bytes(module),
            arguments,
            extensions: self.extensions.into_iter().collect(),
            needs_version_2: self.needs_version_2,
            warnings: self.raised.warnings,
        })
    }

    /// Contraction can be turned off only for a whole block, and later extensions have no pragma.
    fn pragmas(&self) -> String {
        let module = self.module;
        let is_precise = |index| module[Value::from_index(index)].flags.has(Flags::NO_CONTRACTION);
        let mut text = String::new();
        for Extension { name, .. } in self.extensions.iter().filter(|it| !it.name.starts_with("cl_khr_subgroup_")) {
            _ = writeln!(text, "#pragma OPENCL EXTENSION {name} : enable");
        }
        text + if (0..module.value_count()).any(is_precise) { "#pragma OPENCL FP_CONTRACT OFF\n" } else { "" }
    }

    pub(crate) fn require(&mut self, name: &'static str, purpose: &'static str) {
        self.extensions.insert(Extension { name, purpose });
    }

    /// One that a formula has added.
    fn function(&mut self, function: Function, code: &mut String) -> Result<()> {
        let data = &self.module[function];
        let parameters = data.params.iter().map(|&param| self.declaration(param)).collect::<Result<Vec<String>>>()?;
        let (result, name) = (self.type_name(data.return_type)?, self.names.function(function));
        _ = writeln!(code, "\nstatic {result} {name}({}) {{", parameters.join(", "));
        code.extend([&print_body(self, function)?, "}\n"]);
        self.names.end_function();
        Ok(())
    }

    pub(crate) fn values(&mut self, operands: &[Operand]) -> Result<Vec<Expr>> {
        operands.iter().filter_map(|operand| operand.value()).map(|value| self.operand(value)).collect()
    }
}

fn role(module: &Module, inst: Value) -> Role {
    match module[inst].op {
        _ if is_path(module, inst) => Role::Path,
        Op::CompositeInsert => Role::Statement,
        op if op.info().is_some_and(|info| info.class == Class::Atomic) => Role::Statement,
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
        self.spell_type(ty)
    }

    /// C would promote a narrow integer, and a half must be rounded.
    fn compound_operator(&self, inst: Value) -> Option<&'static str> {
        let (scalar, _) = self.module.lanes(self.module[inst].ty)?;
        scoria_text::compound_operator(self.module[inst].op).filter(|_| scalar.width() >= 32)
    }

    fn hint(&mut self, node: Node) -> Option<&'static str> {
        match Hint::of(self.module, node)? {
            Hint::Unroll => Some("_Pragma(\"unroll\")"),
            Hint::DontUnroll => Some("_Pragma(\"unroll 1\")"),
            Hint::Flatten | Hint::DontFlatten => None,
        }
    }

    fn operand(&mut self, value: Value) -> Result<Expr> {
        let module = self.module;
        match module[value].op {
            op if module.pointee(module[value].ty).is_some() => {
                Err(crate::places::unsupported_pointer(module, value, op))
            }
            _ if module.is_global(value) => self.constant(value),
            _ if !self.schedule.is_nested(value) => Ok(self.names.value(self.schedule.variable(value))),
            op => match self.statement(value).map_err(|error| error.at(module, module[value].location))? {
                Statement::Value(expr) => Ok(expr),
                _ => Err(unsupported(format_args!("the value of {op}"))),
            },
        }
    }

    fn statement(&mut self, inst: Value) -> Result<Statement> {
        let module = self.module;
        let (op, ty, operands) = (module[inst].op, module[inst].ty, module.operands(inst));
        Ok(Statement::Value(match (op, operands, op.info().map(|info| info.class)) {
            (Op::Load, &[Operand::Value(pointer), ..], _) => self.place(pointer)?,
            (Op::Store, &[Operand::Value(pointer), Operand::Value(value), ..], _) => {
                let place = self.place(pointer)?;
                return Ok(Statement::Effects(vec![store(self, &place, pointer, value)?]));
            }
            (Op::CompositeInsert, &[Operand::Value(part), Operand::Value(whole), ref path @ ..], _) => {
                let result = Expr::atom(self.name(inst));
                let assignment = format!("{} = {}", self.follow(result, ty, path, "private")?, self.operand(part)?);
                return Ok(Statement::Updated(self.operand(whole)?, vec![assignment]));
            }
            (Op::FunctionCall, &[Operand::Function(callee), ref arguments @ ..], _) => {
                let arguments = self.values(arguments)?;
                Expr::call(self.names.function(callee), &arguments)
            }
            (Op::ArrayLength, &[Operand::Value(buffer), ..], _) => self.buffer_size(buffer)?,
            (Op::ExtInst, ..) => self.extended(inst)?,
            (.., Some(Class::Image)) => return self.image_instruction(inst),
            (.., Some(Class::Atomic)) => return self.atomic(inst),
            (.., Some(Class::Barrier)) => return self.barrier(inst),
            (.., Some(Class::NonUniform)) => self.subgroup_operation(inst)?,
            _ => self.compute(op, ty, operands)?,
        }))
    }

    fn label(&mut self, ty: Type, bits: u64) -> Result<String> {
        Ok(self.literal(self.module.as_scalar(ty).unwrap_or(Scalar::U32), bits)?.to_string())
    }

    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>> {
        match terminator {
            Terminator::Halt(op, _) => Err(unsupported(op)),
            _ if ty == Type::VOID => Ok(vec!["return;".to_owned()]),
            _ => Ok(vec![format!("return {};", self.zero(ty)?)]),
        }
    }
}
