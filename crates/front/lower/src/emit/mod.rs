//! Lowering a [`Program`] to the IR.
//!
//! It starts at the entry point and makes each function, variable and type when it is first needed,
//! so whatever the entry point does not reach costs nothing.

mod arithmetic;
mod call;
mod construct;
mod debug;
mod expr;
mod heaps;
mod memory;
mod place;
mod stmt;
mod types;
mod variables;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use scoria_ir::{self as ir, Builder, Flags, Module, Operand, Value};
use scoria_source::{Diagnostic, Session, Span, Symbol};
use scoria_spirv::{BuiltIn, Decoration, MemoryModel, Op, SourceLanguage, Version};
use smallvec::SmallVec;

pub use self::debug::Debugger;
use self::place::{Located, Place};
use self::variables::Binding;
use crate::{Entry, ExprId, FunctionId, Layout, Layouts, Program, Role, Type};

#[derive(Clone, Copy, Debug)]
pub struct EmitOptions {
    pub version: Version,
    pub language: SourceLanguage,
    pub language_version: u32,
    /// Whether storage buffers have a storage class of their own, as they must from SPIR-V 1.4 on.
    pub storage_buffer_class: bool,
    /// Whether to record lines and the source text.
    pub line_info: bool,
    /// What to tell a debugger, which needs `line_info`. It takes the place of `OpLine` and of the text in `OpSource`.
    pub debugger: Option<Debugger>,
    /// Whether a local that does not need memory is a plain value.
    pub forward_locals: bool,
}

/// Lowers a program that has no errors. What the IR cannot express is reported in `session`.
pub fn emit(program: &Program, entries: &[Entry], options: &EmitOptions, session: &mut Session) -> Module {
    let mut module = Module::new(options.version);
    module.reserve(program.exprs.len() * 3 / 2);
    let mut emitter = Emitter {
        program,
        options,
        session,
        b: Builder::new(module),
        layouts: Layouts::default(),
        numeric_types: vec![None; Type::NUMERIC_LIMIT],
        types: FxHashMap::default(),
        unfinished_references: Vec::new(),
        bindings: vec![Binding::Unbound; program.variables.len()],
        interface: Vec::with_capacity(32),
        heaps: [None; 2],
        heap_structs: FxHashMap::default(),
        tables: FxHashMap::default(),
        aggregates: FxHashMap::default(),
        specialized: FxHashMap::default(),
        instances: FxHashMap::default(),
        pending: VecDeque::new(),
        shared: FxHashMap::default(),
        currents: Vec::new(),
        last_address: None,
        loops: Vec::new(),
        breakable: Vec::new(),
        flags: Flags::NONE,
        in_constant: false,
        span: Span::NONE,
        debug: None,
    };
    emitter.begin_debug_info();
    emitter.declared_variables();
    entries.iter().for_each(|entry| emitter.entry_point(entry));
    if entries.len() > 1 {
        emitter.divide_interface();
    }
    emitter.describe_module();
    emitter.b.finish()
}

type Values = SmallVec<[Value; 4]>;

struct Emitter<'a> {
    program: &'a Program,
    options: &'a EmitOptions,
    session: &'a mut Session,
    b: Builder,

    layouts: Layouts,
    numeric_types: Vec<Option<ir::Type>>,
    types: FxHashMap<(Type, Option<Layout>), ir::Type>,
    /// Blocks that a reference type names, whose members are still to be made.
    unfinished_references: Vec<(crate::StructId, ir::Type)>,

    bindings: Vec<Binding>,
    interface: Vec<Value>,
    /// The resource heap and the sampler heap.
    heaps: [Option<Value>; 2],
    heap_structs: FxHashMap<(crate::StructId, heaps::Shaping), heaps::HeapStruct>,
    /// The variable that holds each constant that is indexed at run time.
    tables: FxHashMap<Value, Value>,
    /// Constant arrays and structs, by where their scalars start.
    aggregates: FxHashMap<(u32, Type), Value>,
    specialized: FxHashMap<ExprId, Value>,

    /// A function is made once for each signature, which the handles that it is given decide.
    instances: FxHashMap<(FunctionId, call::Signature), ir::Function>,
    pending: VecDeque<(FunctionId, ir::Function)>,

    shared: FxHashMap<ExprId, Value>,
    /// What [`ExprKind::Current`](crate::ExprKind::Current) reads, innermost last.
    currents: Vec<Located>,
    last_address: Option<Place>,
    loops: Vec<ir::Node>,
    breakable: Vec<ir::Node>,
    /// The decorations of the expression whose instructions are being made.
    flags: Flags,
    /// Whether operations become `OpSpecConstantOp`.
    in_constant: bool,
    /// The statement being lowered.
    span: Span,
    debug: Option<Box<debug::Description>>,
}

impl Emitter<'_> {
    fn declared_variables(&mut self) {
        let program = self.program;
        for id in program.variables().filter(|id| matches!(program[*id].role, Role::Interface | Role::Specialization)) {
            self.binding(id);
        }
    }

    fn entry_point(&mut self, entry: &Entry) {
        if let Some(size) = entry.workgroup_size {
            self.publish_workgroup_size(size);
        }
        let function = self.instance(entry.function, SmallVec::new());
        let name = self.name(entry.name);
        self.b[function].name = Some(name);
        while let Some((id, instance)) = self.pending.pop_front() {
            self.function_body(id, instance, if id == entry.function { &entry.prologue } else { &[] });
        }
        self.describe_entry_point(function);
        let mode = |&(kind, arguments)| ir::Mode { kind, operands: self.arguments(arguments).into_iter().collect() };
        let modes = entry.modes.iter().map(mode).collect();
        let interface = std::mem::take(&mut self.interface);
        self.b.entry_points.push(ir::EntryPoint { model: entry.model, function, name, interface, modes });
    }

    /// Lists for each of several entry points the variables that it uses.
    fn divide_interface(&mut self) {
        for index in 0..self.b.entry_points.len() {
            let module: &Module = &self.b;
            let mut functions = vec![module.entry_points[index].function];
            let (mut used, mut visited) = (Vec::new(), 0);
            while let Some(&function) = functions.get(visited) {
                visited += 1;
                let Some(body) = module[function].body else { continue };
                module.walk_insts(body, &mut |inst| {
                    for operand in module.operands(inst) {
                        match *operand {
                            Operand::Function(callee) if !functions.contains(&callee) => functions.push(callee),
                            Operand::Value(value) if module.is_global(value) && module[value].op == Op::Variable => {
                                used.push(value);
                            }
                            _ => {}
                        }
                    }
                });
            }
            used.sort_unstable();
            used.dedup();
            self.b.entry_points[index].interface = used;
        }
    }

    fn publish_workgroup_size(&mut self, size: ExprId) {
        // The decoration must not land on an interned constant that other code shares.
        let size = self.value(size);
        let parts = ir::Operands::from_slice(self.b.operands(size));
        let (op, ty) = (self.b[size].op, self.b[size].ty);
        let published = self.b.new_global(op, ty, &parts);
        self.b.decorate(published, ir::Decor::with(Decoration::BuiltIn, BuiltIn::WorkgroupSize.0));
    }

    fn describe_module(&mut self) {
        if self.program.vulkan_memory_model {
            self.b.memory_model = MemoryModel::Vulkan;
        }
        for capability in &self.program.capabilities {
            self.b.require_capability(*capability);
        }
        for extension in &self.program.extensions {
            self.b.require_extension(self.session.names.text(*extension));
        }
        let names = &self.session.names;
        self.b.source_extensions = self.program.source_extensions.iter().map(|it| names.text(*it).to_owned()).collect();
        let (language, version) = (self.options.language, self.options.language_version);
        let has_lines = self.options.line_info && self.debug.is_none();
        self.b.emit_lines = has_lines;
        let sources = &self.session.sources;
        for id in sources.file_ids().filter(|_| has_lines) {
            if let Some(file) = sources.file(id) {
                let name = Some(self.b.intern_name(file.name()));
                self.b.sources.push(ir::Source { language, version, file: name, text: Some(file.text().to_owned()) });
            }
        }
        if self.b.sources.is_empty() {
            self.b.sources.push(ir::Source { language, version, file: None, text: None });
        }
    }

    fn name(&mut self, symbol: Symbol) -> ir::Name {
        self.b.intern_name(self.session.names.text(symbol))
    }

    /// Gives the instructions that follow their place in the source.
    fn locate_at(&mut self, span: Span) {
        self.span = span;
        if self.options.line_info
            && let Some(at) = self.session.sources.location(span)
        {
            let file = Some(self.b.intern_name(self.session.sources.name(at.file)));
            let (debug_line, debug_scope) = self.debug_place(at).unzip();
            let data = ir::LocationData { file, line: at.line, column: at.column, debug_line, debug_scope };
            self.b.location = Some(self.b.new_location(data));
        }
    }

    /// Whether the module has outgrown SPIR-V's limit on ids, which a small source can make it do by
    /// copying or comparing a vast type.
    fn is_too_large(&mut self) -> bool {
        const MOST_IDS: usize = (1 << 22) - 1;
        let is_too_large = self.b.value_count() > MOST_IDS;
        if is_too_large {
            let message = format!("this takes the module past SPIR-V's limit of {MOST_IDS} ids");
            self.session.diagnostics.stop(Diagnostic::error(self.span, message));
        }
        is_too_large
    }

    /// Reports something that SPIR-V cannot express, and gives a value to go on with.
    #[cold]
    fn unsupported(&mut self, ty: ir::Type, message: &str) -> Value {
        self.session.diagnostics.error(self.span, message);
        self.b.undef(ty)
    }

    /// Adds an operation of the current expression.
    #[inline]
    fn inst(&mut self, op: Op, ty: ir::Type, operands: &[Operand]) -> Value {
        if self.in_constant {
            return self.b.spec_op(op, ty, operands);
        }
        let value = self.b.inst(op, ty, operands);
        self.b[value].flags |= self.flags;
        value
    }

    fn op<const N: usize>(&mut self, op: Op, ty: ir::Type, values: [Value; N]) -> Value {
        self.inst(op, ty, &values.map(Operand::Value))
    }

    fn is_non_uniform(&self, value: Value) -> bool {
        self.b[value].flags.has(Flags::NON_UNIFORM)
    }

    fn mark_non_uniform(&mut self, value: Value) {
        if !self.b.is_global(value) {
            self.b[value].flags |= Flags::NON_UNIFORM;
        }
    }
}
