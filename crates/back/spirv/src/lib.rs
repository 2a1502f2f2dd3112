//! Writes the IR as a SPIR-V module. Internal to Scoria: its interface may change in any release.
//!
//! Types, constants and functions are written when first used, so the output holds nothing that is not
//! needed, in an order that depends on the module alone. The writer changes no code: it takes only the
//! exits that SPIR-V can express, which is what `scoria_opt::legalize` leaves.

#![forbid(unsafe_code)]

mod annotations;
mod control;
mod function;
mod globals;
mod preamble;
mod section;

use std::fmt;

use rustc_hash::FxHashMap;
use scoria_ir::{ExtSet, Function, Module, Name, Operand, Table, Type, Value};
use scoria_spirv::{GENERATOR, Header, Op};

use crate::section::{Section, Words};

/// Why a module cannot be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// An instruction has more words than its 16-bit count can say.
    TooLong(Op),
    /// The control flow has not been legalized.
    Unstructured,
    /// A value is used where it is not defined.
    UndefinedValue,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong(op) => write!(f, "an {op} would be longer than SPIR-V's limit of 65,535 words"),
            Self::Unstructured => f.write_str("the module has an exit that SPIR-V cannot express"),
            Self::UndefinedValue => f.write_str("a value is used where it is not defined"),
        }
    }
}

impl std::error::Error for Error {}

/// The words of `module`, header included.
pub fn write(module: &Module) -> Result<Vec<u32>, Error> {
    let mut writer = Writer::new(module);
    let roots: Vec<Function> = module.root_functions().collect();
    // Functions without a body come before those with one.
    for has_body in [false, true] {
        for &root in roots.iter().filter(|&&root| module[root].body.is_some() == has_body) {
            writer.function_id(root);
        }
    }
    let trailing = writer.write_globals();
    writer.write_functions();
    for inst in trailing {
        writer.write_trailing(inst);
    }
    writer.finish()
}

/// The module's sections as they grow, and the ids given out so far. Zero means no id yet.
struct Writer<'m> {
    module: &'m Module,
    bound: u32,
    error: Option<Error>,

    imports: Section,
    strings: Section,
    names: Section,
    annotations: Section,
    globals: Section,
    code: Section,

    value_ids: Table<Value, u32>,
    type_ids: Table<Type, u32>,
    undef_ids: Table<Type, u32>,
    function_ids: Table<Function, u32>,
    string_ids: Table<Name, u32>,
    set_ids: Table<ExtSet, u32>,
    signature_ids: FxHashMap<Words, u32>,
    /// The functions that have an id, in the order in which they got it.
    functions: Vec<Function>,
    /// How many type declarations are waiting for their parts.
    open_types: usize,
    /// Pointer types that have only been declared forward.
    forward_pointers: Vec<Type>,

    block: function::Block,
    open_nodes: Vec<control::Frame>,
    /// The block in which each `OpSampledImage` was last written.
    sampled_images: FxHashMap<Value, u32>,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module) -> Self {
        Self {
            module,
            bound: 1,
            error: None,
            imports: Section::with_capacity(8),
            strings: Section::default(),
            names: Section::with_capacity(240),
            annotations: Section::with_capacity(240),
            globals: Section::with_capacity(1024),
            code: Section::with_capacity(64 + module.value_count() * 4),
            value_ids: Table::filled(0, module.value_count()),
            type_ids: Table::filled(0, module.type_count()),
            undef_ids: Table::default(),
            function_ids: Table::filled(0, module.function_count()),
            string_ids: Table::default(),
            set_ids: Table::default(),
            signature_ids: FxHashMap::default(),
            functions: Vec::new(),
            open_types: 0,
            forward_pointers: Vec::new(),
            block: function::Block::default(),
            open_nodes: Vec::new(),
            sampled_images: FxHashMap::default(),
        }
    }

    #[inline]
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// The word for an operand, after writing whatever it names that is not written yet.
    #[inline]
    fn word(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Value(value) => self.value_id(value),
            Operand::Literal(word) => word,
            Operand::Type(ty) => self.type_id(ty),
            Operand::Function(function) => self.function_id(function),
            Operand::String(text) => self.string_id(text),
            Operand::Set(set) => self.set_id(set),
        }
    }

    fn words(&mut self, operands: &[Operand]) -> Words {
        operands.iter().map(|&operand| self.word(operand)).collect()
    }

    #[inline]
    fn value_id(&mut self, value: Value) -> u32 {
        match self.value_ids[value] {
            0 => self.write_global(value),
            id => id,
        }
    }

    #[inline]
    fn type_id(&mut self, ty: Type) -> u32 {
        match self.type_ids[ty] {
            0 => self.write_type(ty),
            id => id,
        }
    }

    fn function_id(&mut self, function: Function) -> u32 {
        if self.function_ids[function] == 0 {
            self.function_ids[function] = self.new_id();
            self.functions.push(function);
        }
        self.function_ids[function]
    }

    fn string_id(&mut self, text: Name) -> u32 {
        if self.string_ids.lookup(text) == 0 {
            let id = self.new_id();
            *self.string_ids.entry(text) = id;
            self.strings.push_with_string(Op::String, &[id], &self.module[text], &[]);
        }
        self.string_ids[text]
    }

    fn set_id(&mut self, set: ExtSet) -> u32 {
        if self.set_ids.lookup(set) == 0 {
            let id = self.new_id();
            *self.set_ids.entry(set) = id;
            self.imports.push_with_string(Op::ExtInstImport, &[id], self.module.ext_set_name(set), &[]);
        }
        self.set_ids[set]
    }

    fn finish(mut self) -> Result<Vec<u32>, Error> {
        let (requirements, entry_points) = (self.requirements(), self.entry_points());
        let (sources, processes) = (self.sources(), self.processes());
        let sections = [
            &requirements,
            &self.imports,
            &entry_points,
            &self.strings,
            &sources,
            &self.names,
            &processes,
            &self.annotations,
            &self.globals,
            &self.code,
        ];
        if let Some(error) = self.error.or(sections.iter().find_map(|section| section.too_long).map(Error::TooLong)) {
            return Err(error);
        }
        let header =
            Header { version: self.module.version, generator: GENERATOR, bound: self.bound, schema: 0 }.to_words();
        let mut words =
            Vec::with_capacity(header.len() + sections.iter().map(|section| section.words.len()).sum::<usize>());
        words.extend(header);
        for section in sections {
            words.extend_from_slice(&section.words);
        }
        Ok(words)
    }
}
