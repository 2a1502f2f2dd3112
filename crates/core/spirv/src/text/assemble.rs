//! Turns assembly text into words. It checks spelling and the shape of operands, and nothing else:
//! the text may describe a module that is not valid.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use super::lex::{Lexer, Token};
use super::number::NumberType;
use crate::operands::Expected;
use crate::{
    Category, ExtSet, GENERATOR, HEADER_WORDS, Header, Instruction, Op, OperandKind, Version, decode_string,
    encode_string, push_instruction,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct AssembleOptions {
    /// The version for the header. Without one, a leading `; Version:` comment gives it, as the
    /// disassembler writes it; without that, it is the latest.
    pub version: Option<Version>,
    /// Whether `%7` is to be id 7. Other ids take the lowest numbers that are free.
    pub preserve_numeric_ids: bool,
}

/// A fault in assembly text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssembleError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for AssembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for AssembleError {}

/// Assembles a module. Ids are numbered in the order in which the words mention them.
pub fn assemble(text: impl AsRef<[u8]>, options: &AssembleOptions) -> Result<Vec<u32>, AssembleError> {
    let text = text.as_ref();
    let mut assembler = Assembler {
        lexer: Lexer::new(text),
        ids: Ids::new(text, options.preserve_numeric_ids),
        declarations: Declarations::default(),
        module: vec![0; HEADER_WORDS],
        words: Vec::new(),
    };
    while let Some(first) = assembler.lexer.next() {
        assembler.instruction(first).map_err(|fault| fault.locate(text))?;
    }
    let version = options.version.or_else(|| version_comment(text)).unwrap_or(Version::LATEST);
    let header = Header { version, generator: GENERATOR, bound: assembler.ids.bound, schema: 0 };
    assembler.module[..HEADER_WORDS].copy_from_slice(&header.to_words());
    Ok(assembler.module)
}

fn version_comment(text: &[u8]) -> Option<Version> {
    let comments = &text[..Lexer::new(text).next().map_or(text.len(), |token| token.offset)];
    comments.split(|&byte| byte == b'\n').find_map(|line| match line.trim_ascii().strip_prefix(b"; Version: 1.")? {
        &[minor @ b'0'..=b'9'] => Some(Version::new(1, minor - b'0')).filter(|&version| version <= Version::LATEST),
        _ => None,
    })
}

/// An error that knows its byte offset but not yet its line.
struct Fault(usize, String);

impl Fault {
    fn locate(self, text: &[u8]) -> AssembleError {
        let mut lines = text[..self.0].rsplit(|&byte| byte == b'\n');
        let column = String::from_utf8_lossy(lines.next().unwrap_or_default()).chars().count() + 1;
        AssembleError { line: lines.count() + 1, column, message: self.1 }
    }
}

fn expected(what: impl fmt::Display, found: Token<'_>) -> Fault {
    Fault(found.offset, format!("expected {what}, found {found}"))
}

struct Ids<'a> {
    by_name: FxHashMap<&'a [u8], u32>,
    preserved: FxHashSet<u32>,
    latest: u32,
    bound: u32,
}

impl<'a> Ids<'a> {
    fn new(text: &'a [u8], preserve_numeric: bool) -> Self {
        let mut by_name = FxHashMap::default();
        if preserve_numeric {
            by_name.extend(Lexer::new(text).filter_map(|token| {
                let number = NumberType::U32.parse(token.text().strip_prefix('%')?).ok()?;
                Some((token.bytes, number as u32))
            }));
        }
        let preserved: FxHashSet<u32> = by_name.values().copied().collect();
        let bound = preserved.iter().max().map_or(1, |highest| highest.saturating_add(1));
        Self { by_name, preserved, latest: 0, bound }
    }

    fn get(&mut self, token: Token<'a>) -> Result<u32, Fault> {
        let is_name =
            |name: &[u8]| !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !token.bytes.strip_prefix(b"%").is_some_and(is_name) {
            return Err(expected("an id (`%`, then letters, digits and `_`)", token));
        }
        Ok(*self.by_name.entry(token.bytes).or_insert_with(|| {
            self.latest += 1;
            while self.preserved.contains(&self.latest) {
                self.latest += 1;
            }
            self.bound = self.bound.max(self.latest + 1);
            self.latest
        }))
    }
}

struct Assembler<'a> {
    lexer: Lexer<'a>,
    ids: Ids<'a>,
    declarations: Declarations,
    module: Vec<u32>,
    /// The current instruction, after its first word.
    words: Vec<u32>,
}

impl<'a> Assembler<'a> {
    fn instruction(&mut self, first: Token<'a>) -> Result<(), Fault> {
        self.words.clear();
        if first.bytes[0] == b'!' || first.bytes == b"OpUnknown" {
            return self.raw_instruction(first);
        }
        let (result, opcode) = if first.bytes[0] == b'%' {
            match self.next_token("`=`")? {
                equals if equals.bytes == b"=" => (Some(first), self.next_token("an opcode")?),
                other => return Err(expected("`=`", other)),
            }
        } else {
            (None, first)
        };
        let info = opcode.text().strip_prefix("Op").and_then(Op::from_name).and_then(Op::info);
        let info = info.ok_or_else(|| expected("an opcode", opcode))?;
        let op = info.op();
        if info.has_result != result.is_some() {
            let problem = if info.has_result { "needs `%name =` in front" } else { "has no result to name" };
            return Err(Fault(first.offset, format!("{op} {problem}")));
        }

        let mut raw = false;
        if info.has_result_type {
            let token = self.lexer.operand().ok_or_else(|| self.missing(op, OperandKind::IdResultType))?;
            raw = token.bytes[0] == b'!';
            self.operand(op, OperandKind::IdResultType, token)?;
        }
        if let Some(result) = result {
            self.words.push(self.ids.get(result)?);
        }
        let mut pattern = Expected::new(info.operands());
        while !raw && let Some((kind, optional)) = pattern.advance() {
            let Some(token) = self.lexer.operand() else {
                if optional {
                    break;
                }
                return Err(self.missing(op, kind));
            };
            raw = token.bytes[0] == b'!';
            self.operand(op, kind, token)?;
            if !raw {
                let (value, set) = (self.words[self.words.len() - 1], self.declarations.set(&self.words));
                pattern.saw(kind, value, set).map_err(|error| Fault(token.offset, error.to_string()))?;
            }
        }
        // After a `!` word, the grammar no longer says what comes next.
        while raw && let Some(token) = self.lexer.operand() {
            self.untyped_operand(token)?;
        }
        self.finish(op, opcode)
    }

    fn finish(&mut self, op: Op, opcode: Token<'a>) -> Result<(), Fault> {
        if let Some(extra) = self.lexer.clone().operand().filter(|token| !matches!(token.bytes[0], b'!' | b'%')) {
            return Err(expected(format_args!("another instruction after the last operand of {op}"), extra));
        }
        if op == Op::ExtInstImport
            && let name = decode_string(&self.words[1..])
            && ExtSet::from_import_name(&name).is_none()
        {
            return Err(Fault(opcode.offset, format!("`{name}` is not a known set of extended instructions")));
        }
        self.declarations.record(&Instruction { op, words: &self.words, offset: self.module.len() });
        push_instruction(&mut self.module, op, &self.words).map_err(|error| Fault(opcode.offset, error.to_string()))
    }

    /// An instruction whose first word is spelled out, as `!word` or `OpUnknown(opcode, count)`.
    fn raw_instruction(&mut self, first: Token<'a>) -> Result<(), Fault> {
        if first.bytes[0] == b'!' {
            self.untyped_operand(first)?;
        } else {
            let mut half = |what| {
                let token = self.next_token(what)?;
                let half = NumberType::Integer { width: 16, signed: false }.parse(token.text());
                half.map_err(|message| Fault(token.offset, message))
            };
            let (opcode, count) = (half("an opcode's number")?, half("a word count")?);
            self.words.push((count << 16 | opcode) as u32);
        }
        while let Some(token) = self.lexer.operand() {
            self.untyped_operand(token)?;
        }
        self.module.extend_from_slice(&self.words);
        Ok(())
    }

    fn next_token(&mut self, what: &str) -> Result<Token<'a>, Fault> {
        self.lexer
            .next()
            .ok_or_else(|| Fault(self.lexer.offset(), format!("expected {what}, found the end of the text")))
    }

    fn missing(&self, op: Op, kind: OperandKind) -> Fault {
        Fault(self.lexer.offset(), format!("{op} needs another operand, of the kind {}", kind.name()))
    }

    fn operand(&mut self, op: Op, kind: OperandKind, token: Token<'a>) -> Result<(), Fault> {
        let name = token.text();
        let word = match (kind, kind.category()) {
            _ if token.bytes[0] == b'!' => return self.untyped_operand(token),
            (_, Category::Id) => self.ids.get(token)?,
            (_, Category::ValueEnum) => kind
                .value_of(name)
                .ok_or_else(|| expected(format_args!("a name of the kind {}", kind.name()), token))?,
            (_, Category::BitEnum) => name
                .split('|')
                .try_fold(0, |mask, bit| Some(mask | kind.value_of(bit)?))
                .ok_or_else(|| expected(format_args!("names of the kind {}, joined by `|`", kind.name()), token))?,
            (OperandKind::LiteralString, _) => return self.string(token),
            (OperandKind::LiteralFloat, _) => return self.number(NumberType::F32, name, token),
            (OperandKind::LiteralContextDependentNumber, _) => {
                let source = if op == Op::Switch { "an integer selector" } else { "a numeric scalar type" };
                let untyped =
                    || Fault(token.offset, format!("{op} needs {source}, declared earlier, to give {token} a type"));
                return self.number(self.declarations.literal_type(op, &self.words).ok_or_else(untyped)?, name, token);
            }
            (OperandKind::LiteralSpecConstantOpInteger, _) => {
                Op::from_name(name).ok_or_else(|| expected("an opcode without its `Op`", token))?.0.into()
            }
            (OperandKind::LiteralExtInstInteger, _) => {
                let unknown = || Fault(token.offset, format!("the set of {token} is no earlier OpExtInstImport"));
                let set = self.declarations.set(&self.words).ok_or_else(unknown)?;
                let number = || NumberType::U32.parse(name).ok().filter(|_| set.is_non_semantic()).map(|n| n as u32);
                let unknown = || expected(format_args!("an instruction of {}", set.import_name()), token);
                set.number_of(name).or_else(number).ok_or_else(unknown)?
            }
            _ => return self.number(NumberType::U32, name, token),
        };
        self.words.push(word);
        Ok(())
    }

    /// An operand whose spelling alone says what it is.
    fn untyped_operand(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let text = token.text();
        match token.bytes[0] {
            b'%' => self.ids.get(token).map(|id| self.words.push(id)),
            b'"' => self.string(token),
            b'!' => self.number(NumberType::U32, text.get(1..).unwrap_or_default(), token),
            _ if text.contains('.') => self.number(NumberType::F32, text, token),
            b'-' => self.number(NumberType::I32, text, token),
            _ => self.number(NumberType::U32, text, token),
        }
    }

    fn string(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let string = token.string().filter(|string| !string.contains(&0));
        encode_string(string.ok_or_else(|| expected("a string between double quotes", token))?, &mut self.words);
        Ok(())
    }

    fn number(&mut self, number_type: NumberType, text: &str, token: Token<'a>) -> Result<(), Fault> {
        let bits = number_type.parse(text).map_err(|message| Fault(token.offset, message))?;
        self.words.extend([bits as u32, (bits >> 32) as u32].into_iter().take(number_type.words()));
        Ok(())
    }
}
