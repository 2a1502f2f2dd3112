//! Reads a SPIR-V module into the IR. Internal to Scoria: its interface may change in any release.
//!
//! The reader takes any valid shader module, unless it nests past a limit, or a non-semantic instruction names a label, a
//! function type or a value of another function. It refuses what it cannot make sense of, but it is no
//! validator: an invalid module may come through as IR that does not verify.
//!
//! What has no meaning is left behind: unreachable blocks, branch weights, the names of labels and of
//! types other than structs, and debug lines and scopes that stand in no block.

#![forbid(unsafe_code)]

mod annotations;
mod cfg;
mod function;
mod globals;
mod operands;
mod outline;
mod structure;
mod threading;

use std::fmt;

use scoria_ir::{ExtSet, Function, Module, Name, Table, Type, Value};
use scoria_spirv::{Instruction, ModuleError, Nesting, Op, OperandError};

/// The id bound that SPIR-V asks every consumer to take.
const MOST_IDS: u32 = 0x3f_ffff;

/// Why some words cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The opcode and word offset of the instruction at fault, if there is one.
    pub place: Option<(Op, usize)>,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some((op, offset)) => write!(f, "{op} at word {offset}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Boxed, so that results stay small on the paths where nothing is wrong.
type Read<T> = Result<T, Box<Error>>;

#[cold]
fn fault(inst: &Instruction<'_>, message: impl fmt::Display) -> Box<Error> {
    Box::new(Error { place: Some((inst.op, inst.offset)), message: message.to_string() })
}

#[cold]
fn malformed(error: ModuleError) -> Box<Error> {
    Box::new(Error { place: None, message: error.to_string() })
}

/// The word at `index`, counted from the one after the opcode.
#[inline]
fn word(inst: &Instruction<'_>, index: usize) -> Read<u32> {
    inst.words.get(index).copied().ok_or_else(|| fault(inst, OperandError::Missing(scoria_spirv::OperandKind::IdRef)))
}

/// The words from `index` on.
#[inline]
fn words_from<'w>(inst: &Instruction<'w>, index: usize) -> &'w [u32] {
    inst.words.get(index..).unwrap_or_default()
}

/// The IR of the module in `words`.
pub fn read(words: &[u32]) -> Result<Module, Error> {
    Reader::new(words).and_then(Reader::read).map_err(|error| *error)
}

/// What an id stands for.
#[derive(Clone, Copy, Debug, Default)]
enum Def {
    #[default]
    Unknown,
    Value(Value),
    Type(Type),
    Function(Function),
    String(Name),
    Set(ExtSet),
    /// An index into [`Reader::blocks`].
    Block(u32),
}

struct Reader<'w> {
    binary: scoria_spirv::Module<'w>,
    module: Module,
    defs: Vec<Def>,
    /// For each type that has been defined.
    nestings: Table<Type, Option<Nesting>>,
    annotations: annotations::Annotations<'w>,
    blocks: Vec<outline::Block<'w>>,
    scopes: threading::Scopes,
    place: function::Place,
    /// The block that the case being read falls through to.
    fallthrough: Option<usize>,
}

impl<'w> Reader<'w> {
    fn new(words: &'w [u32]) -> Read<Self> {
        let binary = scoria_spirv::Module::new(words).map_err(malformed)?;
        let bound = binary.header.bound;
        if bound > MOST_IDS {
            return Err(Box::new(Error {
                place: None,
                message: format!("the id bound {bound} is over the limit of {MOST_IDS}"),
            }));
        }
        let mut module = Module::new(binary.header.version);
        module.reserve(words.len() / 2);
        Ok(Self {
            binary,
            module,
            defs: vec![Def::Unknown; bound as usize],
            annotations: annotations::Annotations::new(bound as usize),
            nestings: Table::default(),
            blocks: Vec::new(),
            scopes: threading::Scopes::default(),
            place: function::Place::default(),
            fallthrough: None,
        })
    }

    fn read(mut self) -> Read<Module> {
        let outline = self.outline()?;
        // Entry points and modes name what is defined after them.
        let is_late =
            |inst: &&Instruction<'_>| matches!(inst.op, Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId);
        for inst in outline.globals.iter().filter(|inst| !is_late(inst)) {
            self.read_global(inst, &outline.globals)?;
        }
        for inst in outline.globals.iter().filter(is_late) {
            self.read_entry_point_or_mode(inst)?;
        }
        for function in &outline.functions {
            self.read_function(function)?;
        }
        Ok(self.module)
    }

    #[inline]
    fn def(&self, id: u32) -> Def {
        self.defs.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    fn define(&mut self, inst: &Instruction<'_>, id: u32, def: Def) -> Read<()> {
        *self
            .defs
            .get_mut(id as usize)
            .ok_or_else(|| fault(inst, format_args!("%{id} is not below the id bound")))? = def;
        Ok(())
    }
}
