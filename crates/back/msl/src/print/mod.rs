//! The printer. It spells what the passes have left, and changes nothing.

mod constants;
mod entry;
mod expressions;
mod helpers;
mod places;
mod reserved;
mod resources;
mod types;

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Function, Module, Table, Terminator, Type, Value};
use scoria_spirv::{Op, StorageClass};
use scoria_text::{Expr, Language, Names, Result, Schedule, Statement, compound_operator, held_type, print_body};

use self::helpers::Helpers;
use self::resources::Bound;
pub(crate) use self::types::{ACCELERATION_STRUCTURE, lanes_name};
use crate::bind::Space;
use crate::context::Context;
use crate::unsupported;

/// A little over the average.
const BYTES_PER_VALUE: usize = 16;

/// Gives the source, and the name of its entry function.
pub(crate) fn print(module: &Module, context: &Context<'_>) -> Result<(String, String)> {
    let functions = module.reachable_functions();
    let mut printer = Printer::new(module, context, &functions);
    let declared_name = &module[module.entry_points[0].name];
    let entry_name = printer.names.namer.name(if declared_name == "main" { "main0" } else { declared_name });

    printer.declare_specialization_constants()?;
    let entry = printer.begin_entry(&entry_name)?;
    printer.declare_tables()?;
    let mut code = String::with_capacity(BYTES_PER_VALUE * module.value_count());
    for &function in functions.iter().filter(|&&function| function != module.entry_points[0].function) {
        printer.function(function, &mut code).map_err(|error| error.at(module, module[function].location))?;
    }
    printer.end_entry(entry, &mut code)?;
    while let Some(ty) = printer.pending_structs.pop() {
        printer.define_struct(ty)?;
    }

    let raytracing = if printer.uses_raytracing { "#include <metal_raytracing>\n" } else { "" };
    let gap = if printer.forward_declarations.is_empty() { "" } else { "\n" };
    let head = ["#include <metal_stdlib>\n", raytracing, "\nusing namespace metal;\n\n", &printer.helpers.text()];
    let rest = [printer.forward_declarations.as_str(), gap, &printer.declarations, &code];
    Ok(([head, rest].as_flattened().concat(), entry_name))
}

struct Printer<'m> {
    module: &'m Module,
    context: &'m Context<'m>,
    schedule: Schedule,
    names: Names<'m>,
    helpers: Helpers,
    uses_raytracing: bool,
    /// The array types that values have. C's own arrays cannot be copied, so these are wrapped in a struct.
    wrapped_arrays: Table<Type, bool>,
    /// The structs and constants that `declarations` has.
    defined_structs: FxHashSet<Type>,
    declared_constants: FxHashSet<Value>,
    /// The structs that only pointers have led to so far.
    pending_structs: Vec<Type>,
    forward_declarations: String,
    /// Structs and constants, each after what it needs.
    declarations: String,
    bound: FxHashMap<Value, Bound>,
    /// Formatting a number is slow, and most are used many times.
    literals: FxHashMap<Value, Expr>,
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, context: &'m Context<'m>, functions: &[Function]) -> Self {
        Self {
            module,
            context,
            schedule: Schedule::new(module, functions, &|inst| expressions::role(module, inst)),
            names: Names::new(module, reserved::is_reserved),
            helpers: Helpers::default(),
            uses_raytracing: false,
            wrapped_arrays: types::arrays_of_values(module),
            defined_structs: FxHashSet::default(),
            declared_constants: FxHashSet::default(),
            pending_structs: Vec::new(),
            forward_declarations: String::new(),
            declarations: String::with_capacity(512),
            bound: FxHashMap::default(),
            literals: FxHashMap::default(),
        }
    }

    fn variable(&mut self, value: Value) -> Expr {
        self.names.value(self.schedule.variable(value))
    }

    fn function(&mut self, function: Function, code: &mut String) -> Result<()> {
        let data = &self.module[function];
        let parameters = data.params.iter().map(|&param| self.parameter(param)).collect::<Result<Vec<_>>>()?;
        let result = self.type_name(data.return_type)?;
        _ = writeln!(code, "static inline {result} {}({}) {{", self.names.function(function), parameters.join(", "));
        code.push_str(&print_body(self, function)?);
        code.push_str("}\n\n");
        self.names.end_function();
        Ok(())
    }

    /// Global variables, and pointers to locals, are passed by reference.
    fn parameter(&mut self, param: Value) -> Result<String> {
        let (name, ty) = (self.variable(param), self.module[param].ty);
        if let Some(bound) = self.bound.get(&param) {
            return Ok(format!("{} {name}", bound.ty));
        }
        match self.module.pointer_class(ty).zip(self.module.pointee(ty)) {
            Some((class, pointee)) if places::is_variable(self.module, param) => {
                self.declare(pointee, false, Space::of_class(class).keyword(), &format!("&{name}"))
            }
            _ => self.declarator(ty, name.as_str()),
        }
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
        self.declare(ty, false, "", "")
    }

    fn declarator(&mut self, ty: Type, name: &str) -> Result<String> {
        self.declare(ty, false, "", name)
    }

    fn declaration(&mut self, variable: Value) -> Result<String> {
        let name = self.variable(variable);
        self.declarator(held_type(self.module, variable), name.as_str())
    }

    fn compound_operator(&self, inst: Value) -> Option<&'static str> {
        self.module.lanes(self.module[inst].ty).and(compound_operator(self.module[inst].op))
    }

    fn operand(&mut self, value: Value) -> Result<Expr> {
        self.value(value)
    }

    fn statement(&mut self, inst: Value) -> Result<Statement> {
        self.instruction(inst)
    }

    fn label(&mut self, ty: Type, bits: u64) -> Result<String> {
        Ok(constants::literal(self.module, ty, bits)?.to_string())
    }

    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>> {
        let leave = if ty == Type::VOID { "return;" } else { "return {};" }.to_owned();
        match terminator {
            Terminator::Halt(Op::Kill | Op::TerminateInvocation, _) => Ok(vec!["discard_fragment();".into(), leave]),
            Terminator::Halt(op, _) => Err(unsupported(op)),
            _ => Ok(vec![leave]),
        }
    }
}

fn is_logical_pointer(module: &Module, ty: Type) -> bool {
    module.pointer_class(ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer)
}
