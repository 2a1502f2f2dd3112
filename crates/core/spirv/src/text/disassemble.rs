//! Turns words into assembly text that assembles to the same words.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::declarations::Declarations;
use super::names::Names;
use super::number::NumberType;
use crate::{Category, Class, Instruction, Module, ModuleError, Op, OperandError, OperandKind, string_bytes};

/// The column where opcodes start, and the first where comments do.
const OPCODE_COLUMN: usize = 15;
const COMMENT_COLUMN: usize = 52;

/// The registered generators that users meet most, by number.
const GENERATORS: [(u32, &str); 9] = [
    (0, "Khronos"),
    (6, "Khronos LLVM/SPIR-V Translator"),
    (7, "Khronos SPIR-V Tools Assembler"),
    (8, "Khronos Glslang Reference Front End"),
    (13, "Google Shaderc over Glslang"),
    (14, "Google spiregg"),
    (17, "Khronos SPIR-V Tools Linker"),
    (23, "Google Tint Compiler"),
    (40, "Khronos Slang Compiler"),
];

#[derive(Clone, Copy, Debug)]
pub struct DisassembleOptions {
    /// `%v4float` rather than `%7`.
    pub friendly_names: bool,
    /// Line the opcodes up.
    pub indent: bool,
    /// Start with the header, as comments.
    pub header: bool,
    /// End each line with the instruction's byte offset.
    pub offsets: bool,
    /// Title the sections, and repeat each id's decorations where it is defined.
    pub comments: bool,
    /// Print an instruction that does not fit the grammar as `OpUnknown` rather than fail.
    pub unknown_as_words: bool,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            friendly_names: true,
            indent: true,
            header: true,
            offsets: false,
            comments: false,
            unknown_as_words: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisassembleError {
    Module(ModuleError),
    Operands { offset: usize, op: Op, error: OperandError },
}

impl From<ModuleError> for DisassembleError {
    fn from(error: ModuleError) -> Self {
        Self::Module(error)
    }
}

impl fmt::Display for DisassembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(error) => error.fmt(f),
            Self::Operands { offset, op, error } => write!(f, "in the {op} at word {offset}: {error}"),
        }
    }
}

impl std::error::Error for DisassembleError {}

/// Disassembles a module. Bytes of its strings that are not UTF-8 become U+FFFD.
pub fn disassemble(words: &[u32], options: &DisassembleOptions) -> Result<String, DisassembleError> {
    disassemble_to_bytes(words, options).map(|text| Line(text).into_string())
}

/// Disassembles a module, and keeps the bytes of its strings as they are.
pub fn disassemble_to_bytes(words: &[u32], options: &DisassembleOptions) -> Result<Vec<u8>, DisassembleError> {
    let module = Module::new(words)?;
    let disassembler = Disassembler::new(&module, options.friendly_names);
    let mut listing = Listing::new(options, &disassembler);
    if options.header {
        listing.header(&module);
    }
    for instruction in module.instructions() {
        listing.instruction(&instruction?)?;
    }
    Ok(listing.text.0)
}

/// Text that may hold the bytes of strings which are not UTF-8.
#[derive(Default)]
struct Line(Vec<u8>);

impl Line {
    /// Lets `write!` append, with no error to handle.
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        let _infallible = Write::write_fmt(self, text);
    }

    fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

/// Prints single instructions and ids of one module, for listings and for error messages.
pub struct Disassembler {
    declarations: Declarations,
    names: Names,
}

impl Disassembler {
    /// Learns names and types from as much of the module as can be read.
    pub fn new(module: &Module<'_>, friendly_names: bool) -> Self {
        let (mut declarations, mut names) = (Declarations::default(), Names::default());
        for instruction in module.instructions().map_while(Result::ok) {
            declarations.record(&instruction);
            if friendly_names {
                names.record(&instruction, &declarations);
            }
        }
        Self { declarations, names }
    }

    /// An id's name, with its `%`.
    pub fn id(&self, id: u32) -> String {
        format!("%{}", self.names.get(id))
    }

    /// One instruction, as far as it fits the grammar.
    pub fn instruction(&self, instruction: &Instruction<'_>) -> String {
        let mut line = Line::default();
        if self.write_instruction(instruction, 0, &mut line).is_err() {
            write!(line, " ...");
        }
        line.into_string()
    }

    fn write_instruction(
        &self,
        instruction: &Instruction<'_>,
        indent: usize,
        line: &mut Line,
    ) -> Result<(), OperandError> {
        match instruction.result() {
            Some(id) => write!(line, "{:>1$} = ", self.id(id), indent.saturating_sub(" = ".len())),
            None => write!(line, "{:indent$}", ""),
        }
        write!(line, "{}", instruction.op);
        if instruction.op.info().is_some_and(|info| info.result_words() > instruction.words.len()) {
            return Err(OperandError::Missing(OperandKind::IdResult));
        }
        if let Some(id) = instruction.result_type() {
            write!(line, " %{}", self.names.get(id));
        }
        self.write_operands(instruction, 0, line)
    }

    /// Writes the operands from the one numbered `first`, each after a space.
    fn write_operands(&self, instruction: &Instruction<'_>, first: usize, line: &mut Line) -> Result<(), OperandError> {
        let all_words = instruction.operand_words();
        let mut raw = false;
        for operand in self.declarations.operands(instruction).skip(first) {
            let (kind, words) = operand.map(|operand| (operand.kind, &all_words[operand.range()]))?;
            line.0.push(b' ');
            if kind.is_id() {
                write!(line, "%{}", self.names.get(words[0]));
            } else if kind == OperandKind::LiteralString {
                write_string(words, line);
            } else if raw || self.write_literal(instruction, kind, words, line).is_none() {
                // Once one word is spelled out, the assembler follows the grammar no further.
                raw = true;
                let words: Vec<_> = words.iter().map(|word| format!("!{word}")).collect();
                write!(line, "{}", words.join(" "));
            }
        }
        Ok(())
    }

    /// Writes a number or a name; or nothing and `None`, if none would assemble to these words.
    fn write_literal(
        &self,
        instruction: &Instruction<'_>,
        kind: OperandKind,
        words: &[u32],
        line: &mut Line,
    ) -> Option<()> {
        let word = words[0];
        match kind {
            OperandKind::LiteralFloat => write!(line, "{}", NumberType::F32.print(words)?),
            OperandKind::LiteralContextDependentNumber => {
                write!(line, "{}", self.declarations.literal_type(instruction.op, instruction.words)?.print(words)?);
            }
            OperandKind::LiteralSpecConstantOpInteger => write!(line, "{}", Op(word as u16).info()?.name()),
            OperandKind::LiteralExtInstInteger => match self.declarations.set(instruction.words)?.instruction(word) {
                Some(info) => write!(line, "{}", info.name()),
                None => write!(line, "{word}"),
            },
            _ if kind.category() == Category::Literal => write!(line, "{word}"),
            // A few bit sets have no name for zero.
            _ if word == 0 => write!(line, "{}", kind.enumerant(0)?.name()),
            _ => kind.write_value(word, line).ok()?,
        }
        Some(())
    }
}

fn write_string(words: &[u32], line: &mut Line) {
    line.0.push(b'"');
    for byte in string_bytes(words) {
        if matches!(byte, b'"' | b'\\') {
            line.0.push(b'\\');
        }
        line.0.push(byte);
    }
    line.0.push(b'"');
}

/// The text of a whole module, as it grows.
struct Listing<'a> {
    options: &'a DisassembleOptions,
    disassembler: &'a Disassembler,
    text: Line,
    titled: Vec<&'static str>,
    /// For each id, its decorations so far, each after a comma.
    decorations: FxHashMap<u32, Line>,
    /// Where the comments of the current run of lines are.
    comment_column: usize,
}

impl<'a> Listing<'a> {
    fn new(options: &'a DisassembleOptions, disassembler: &'a Disassembler) -> Self {
        let (text, titled, decorations) = Default::default();
        Self { options, disassembler, text, titled, decorations, comment_column: 0 }
    }

    fn indent(&self) -> usize {
        if self.options.indent { OPCODE_COLUMN } else { 0 }
    }

    fn header(&mut self, module: &Module<'_>) {
        let header = module.header;
        let (tool, tool_version) = (header.generator >> 16, header.generator & 0xffff);
        let known = GENERATORS.iter().find(|(number, _)| *number == tool);
        let tool = known.map_or_else(|| format!("Unknown({tool})"), |&(_, name)| name.into());
        write!(self.text, "; SPIR-V\n; Version: {}\n; Generator: {tool}; {tool_version}\n", header.version);
        write!(self.text, "; Bound: {}\n; Schema: {}\n", header.bound, header.schema);
    }

    fn instruction(&mut self, instruction: &Instruction<'_>) -> Result<(), DisassembleError> {
        if self.options.comments {
            self.title(instruction);
        }
        let (start, indent) = (self.text.0.len(), self.indent());
        if let Err(error) = self.disassembler.write_instruction(instruction, indent, &mut self.text) {
            if !self.options.unknown_as_words {
                return Err(DisassembleError::Operands { offset: instruction.offset, op: instruction.op, error });
            }
            self.text.0.truncate(start);
            write!(self.text, "{:indent$}OpUnknown({}, {})", "", instruction.op.0, instruction.words.len() + 1);
            instruction.words.iter().for_each(|word| write!(self.text, " {word}"));
        }
        match self.comment(instruction).0.strip_prefix(b",") {
            Some(comment) => {
                let width = self.text.0.len() - start;
                self.comment_column = self.comment_column.max(COMMENT_COLUMN).max((width + 2).next_multiple_of(4));
                self.text.0.resize(start + self.comment_column, b' ');
                self.text.0.push(b';');
                // A line break in a decoration's string would end the comment.
                self.text.0.extend(comment.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
            }
            None => self.comment_column = 0,
        }
        self.text.0.push(b'\n');
        Ok(())
    }

    fn title(&mut self, instruction: &Instruction<'_>) {
        let indent = self.indent();
        if let (Op::Function, Some(id)) = (instruction.op, instruction.result()) {
            return write!(self.text, "\n{:indent$}; Function {}\n", "", self.disassembler.names.get(id));
        }
        let title = match instruction.op.info().map(|info| info.class) {
            Some(Class::Debug) => "Debug Information",
            Some(Class::Annotation) => "Annotations",
            Some(Class::TypeDeclaration) => "Types, variables and constants",
            _ => return,
        };
        if !self.titled.contains(&title) {
            self.titled.push(title);
            write!(self.text, "\n{:indent$}; {title}\n", "");
        }
    }

    /// The parts of an instruction's comment, each after a comma.
    fn comment(&mut self, instruction: &Instruction<'_>) -> Line {
        let mut comment = Line::default();
        if self.options.offsets {
            write!(comment, ", {:#010x}", instruction.offset * 4);
        }
        match (instruction.op, instruction.words) {
            _ if !self.options.comments => {}
            (Op::Name, [id, ..]) => write!(comment, ", id %{id}"),
            (Op::Decorate, [id, ..]) => {
                let decorations = self.decorations.entry(*id).or_default();
                decorations.0.push(b',');
                let _already_reported = self.disassembler.write_operands(instruction, 1, decorations);
            }
            _ => {
                comment.0.extend(instruction.result().and_then(|id| self.decorations.remove(&id)).unwrap_or_default().0)
            }
        }
        comment
    }
}
