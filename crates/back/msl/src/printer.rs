//! The printer's state, and the order of the output: types, constants, functions, and last the entry function.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Function, Module, Terminator, Type, TypeKind, Value};
use scoria_spirv::{Op, StorageClass};
use scoria_text::{Expr, Language, Namer, Result, Schedule, Statement, print_body};

use crate::prepare::Facts;
use crate::resources::Resource;
use crate::types::{Storage, StructInfo, indirect};
use crate::{Error, Options, Translation, helpers, names, unsupported, values};

/// A parameter through which functions reach a global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) ty: String,
    pub(crate) name: String,
}

pub(crate) struct Printer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) options: &'m Options,
    pub(crate) facts: Facts,
    pub(crate) schedule: Schedule,
    pub(crate) namer: Namer,
    names: FxHashMap<Value, String>,
    pub(crate) function_names: FxHashMap<Function, String>,
    pub(crate) structs: FxHashMap<Type, StructInfo>,
    /// The structs that have been named but not yet defined, since only pointers to them have been met.
    pub(crate) pending_structs: Vec<Type>,
    pub(crate) declared_constants: FxHashSet<Value>,
    pub(crate) forward_declarations: String,
    /// Structs and constants, each after what it needs.
    pub(crate) declarations: String,
    pub(crate) resources: FxHashMap<Value, Resource>,
    pub(crate) parameters: FxHashMap<Value, Vec<Parameter>>,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module, options: &'m Options, facts: Facts) -> Self {
        Self {
            module,
            options,
            schedule: Schedule::new(module, &facts.functions, &|inst| values::role(module, inst)),
            facts,
            namer: Namer::new(names::is_reserved),
            names: FxHashMap::default(),
            function_names: FxHashMap::default(),
            structs: FxHashMap::default(),
            pending_structs: Vec::new(),
            declared_constants: FxHashSet::default(),
            forward_declarations: String::new(),
            declarations: String::new(),
            resources: FxHashMap::default(),
            parameters: FxHashMap::default(),
        }
    }

    pub(crate) fn translation(mut self) -> Result<Translation> {
        let module = self.module;
        let declared_name = &module[module.entry_points[0].name];
        let entry_name = self.namer.name(if declared_name == "main" { "main0" } else { declared_name });
        self.declare_specialization_constants()?;
        let mut entry = self.begin_entry()?;
        let mut functions = String::new();
        for function in self.facts.functions.clone() {
            functions +=
                &self.function(function, &entry_name).map_err(|error| error.at(module, module[function].location))?;
        }
        let (bindings, sizes_buffer) = (std::mem::take(&mut entry.bindings), entry.sizes_buffer);
        let entry = self.end_entry(entry, &entry_name)?;
        while let Some(ty) = self.pending_structs.pop() {
            self.define_struct(ty)?;
        }
        let gap = if self.forward_declarations.is_empty() { "" } else { "\n" };
        let code = [self.forward_declarations.as_str(), gap, &self.declarations, &functions, &entry].concat();
        let source =
            format!("#include <metal_stdlib>\n\nusing namespace metal;\n\n{}{code}", helpers::needed_by(&code));
        Ok(Translation { source, entry_name, bindings, sizes_buffer })
    }

    pub(crate) fn require_version(&self, major: u8, minor: u8, what: &str) -> Result<()> {
        if self.options.version < (major, minor) {
            return Err(Error::new(format!("{what} needs MSL {major}.{minor} or later")));
        }
        Ok(())
    }

    /// The parameters that carry the global variables that a function reaches.
    pub(crate) fn global_parameters(&self, function: Function) -> Vec<&Parameter> {
        let mut seen = FxHashSet::default();
        let all = self.facts.reached[&function].iter().filter_map(|variable| self.parameters.get(variable)).flatten();
        all.filter(|parameter| seen.insert(&parameter.name)).collect()
    }

    fn function(&mut self, function: Function, entry_name: &str) -> Result<String> {
        let (module, data) = (self.module, &self.module[function]);
        let is_entry = function == module.entry_points[0].function;
        let hint =
            if is_entry { &format!("{entry_name}_body") } else { data.name.map_or("function", |name| &module[name]) };
        let name = self.namer.name(hint);
        self.function_names.insert(function, name.clone());

        let mut parameters = Vec::new();
        for &param in &data.params {
            let ty = match module[module.type_of(param)] {
                TypeKind::Pointer { class, pointee, .. } if class != StorageClass::PhysicalStorageBuffer => {
                    indirect(&self.type_name(pointee)?, class, '&')
                }
                _ => self.type_name(module.type_of(param))?,
            };
            parameters.push(format!("{ty} {}", self.name(param)));
        }
        parameters.extend(self.global_parameters(function).iter().map(|Parameter { ty, name }| format!("{ty} {name}")));
        let text =
            format!("static inline {} {name}({}) {{\n", self.type_name(data.return_type)?, parameters.join(", "));
        Ok(text + &print_body(self, function)? + "}\n\n")
    }

    /// A variable's type and name, with its initializer if it has one.
    pub(crate) fn variable_declaration(&mut self, variable: Value) -> Result<String> {
        let declaration = format!("{} {}", self.type_name(self.pointee(variable))?, self.name(variable));
        self.module
            .initializer(variable)
            .map_or(Ok(declaration.clone()), |value| Ok(format!("{declaration} = {}", self.operand(value)?)))
    }

    pub(crate) fn pointee(&self, pointer: Value) -> Type {
        self.module.pointee(self.module.type_of(pointer)).unwrap_or(Type::VOID)
    }
}

impl<'m> Language<'m> for Printer<'m> {
    fn module(&self) -> &'m Module {
        self.module
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn name(&mut self, value: Value) -> String {
        let (module, value) = (self.module, self.schedule.variable(value));
        let own = module.name(value).map(|name| &module[name]).filter(|name| !name.is_empty());
        // An anonymous block is named after its type.
        let block = || {
            Some(
                module[module.struct_data(module.strip_arrays(module.pointee(module.type_of(value))?))?.name?]
                    .to_lowercase(),
            )
        };
        let hint = || own.map(str::to_owned).or_else(block).unwrap_or_default();
        self.names.entry(value).or_insert_with(|| self.namer.name(&hint())).clone()
    }

    fn fresh_name(&mut self, hint: &str) -> String {
        self.namer.name(hint)
    }

    fn type_name(&mut self, ty: Type) -> Result<String> {
        self.stored_type(ty, Storage::Plain)
    }

    fn operand(&mut self, value: Value) -> Result<Expr> {
        self.value(value)
    }

    fn statement(&mut self, inst: Value) -> Result<Statement> {
        self.instruction(inst)
    }

    fn label(&mut self, ty: Type, bits: u64) -> Result<String> {
        Ok(self.literal(self.scalar_of(ty)?, bits)?.to_string())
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
