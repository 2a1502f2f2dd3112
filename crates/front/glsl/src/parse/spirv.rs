//! `GL_EXT_spirv_intrinsics`: instructions, types, decorations, modes and storage classes by number.

use scoria_lower::{Arguments, Constness, Decorate, ExprId, ExprKind, Extent, Family, Generic, Type, TypeKind};
use scoria_source::{Span, Symbol, TokenKind};
use scoria_spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::{Parsed, Parser, Stop};
use crate::check::{Intrinsic, Name, Qualifier, Qualifiers, Storage, Word};
use crate::language::Keyword;

/// What stands in the parentheses of any of these.
struct Spelled {
    span: Span,
    set: Option<Symbol>,
    /// Given as `id = …`, or else as the first operand.
    number: u32,
    /// Each with whether it was a single literal token.
    operands: Vec<(ExprId, bool)>,
}

impl Parser<'_, '_> {
    fn spelled(&mut self) -> Parsed<Spelled> {
        let (start, mut set, mut number, mut operands) = (self.last, None, None, Vec::new());
        self.expect(TokenKind::LeftParen)?;
        self.comma_list(TokenKind::RightParen, |this| {
            if this.token.word != Word::Name || this.peek().kind != TokenKind::Equal {
                let operand = this.spirv_operand()?;
                match number {
                    Some(_) => operands.push(operand),
                    None => number = Some(this.c.natural(operand.0).unwrap_or(0)),
                }
                return Ok(());
            }
            let key = this.name()?;
            this.advance();
            match this.c.text(key.symbol) {
                "set" => set = Some(this.spirv_string()?),
                "id" => number = Some(this.spirv_number()?),
                "extensions" => {
                    this.bracketed(|this| this.spirv_string().map(|it| this.c.program.extensions.push(it)))?
                }
                "capabilities" => {
                    this.bracketed(|this| {
                        this.spirv_number().map(|it| this.c.program.capabilities.push(Capability(it)))
                    })?;
                }
                _ => {
                    this.c.error(key.span, "expected `extensions`, `capabilities`, `set` or `id`");
                    return Err(Stop);
                }
            }
            Ok(())
        })?;
        let span = self.since(start);
        if number.is_none() {
            self.c.error(span, "this needs the number that SPIR-V gives it");
        }
        Ok(Spelled { span, set, number: number.unwrap_or(0), operands })
    }

    fn bracketed(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(TokenKind::LeftBracket)?;
        self.comma_list(TokenKind::RightBracket, item)
    }

    fn spirv_number(&mut self) -> Parsed<u32> {
        self.assignment().map(|value| self.c.natural(value).unwrap_or(0))
    }

    fn spirv_string(&mut self) -> Parsed<Symbol> {
        let value = self.at(TokenKind::String).then(|| self.string());
        match value.map(|value| self.c.program[value].kind) {
            Some(ExprKind::String(text)) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    fn spirv_operand(&mut self) -> Parsed<(ExprId, bool)> {
        let (start, consumed, is_name) = (self.token.span, self.consumed, self.token.word == Word::Name);
        if self.at_type() {
            let ty = self.type_specifier()?;
            if !self.at(TokenKind::LeftParen) {
                return Ok((self.c.program.add(ExprKind::TypeId, ty, start), false));
            }
            self.constructor = Some((ty, start));
        }
        let value = self.assignment()?;
        let expr = self.c.program[value];
        if expr.constness == Constness::Runtime && expr.ty != Type::STRING && !expr.ty.is_error() {
            self.c.error(expr.span, "this must be a constant");
        }
        Ok((value, !is_name && self.consumed == consumed + 1))
    }

    /// The operands of a decoration or mode: ids, or else literals.
    fn spirv_arguments(&mut self, spelled: &Spelled, are_ids: bool) -> Arguments {
        let operand = |(value, _): &(ExprId, bool)| match self.c.program[*value].kind {
            ExprKind::String(_) => *value,
            _ if are_ids => *value,
            _ => self.c.literal_operand(*value),
        };
        let operands: Vec<ExprId> = spelled.operands.iter().map(operand).collect();
        Arguments::List(self.c.program.list(&operands))
    }

    fn spirv_opcode(&mut self, spelled: &Spelled) -> Op {
        if u16::try_from(spelled.number).is_err() {
            self.c.error(spelled.span, "an opcode has 16 bits");
        }
        Op(spelled.number as u16)
    }

    pub(super) fn spirv_instruction(&mut self) -> Parsed<Intrinsic> {
        self.advance();
        let spelled = self.spelled()?;
        Ok(match spelled.set {
            Some(set) => Intrinsic::Extended(set, spelled.number),
            None => Intrinsic::Core(self.spirv_opcode(&spelled)),
        })
    }

    pub(super) fn spirv_mode(&mut self) -> Parsed<()> {
        let are_ids = self.advance().word == Word::Keyword(Keyword::SpirvExecutionModeId);
        let spelled = self.spelled()?;
        let arguments = self.spirv_arguments(&spelled, are_ids);
        self.c.modes.add_spelled(ExecutionMode(spelled.number), arguments);
        self.expect(TokenKind::Semicolon)
    }

    pub(super) fn spirv_qualifier(&mut self, keyword: Keyword, name: Name, qualifiers: &mut Qualifiers) -> Parsed<()> {
        let spelled = self.spelled()?;
        if keyword == Keyword::SpirvStorageClass {
            self.c.add_qualifier(qualifiers, Qualifier::Storage(Storage::Spelled(StorageClass(spelled.number))), name);
        } else {
            let arguments = self.spirv_arguments(&spelled, keyword == Keyword::SpirvDecorateId);
            qualifiers.decorations.push(Decorate(Decoration(spelled.number), arguments));
        }
        Ok(())
    }

    pub(super) fn spirv_type(&mut self) -> Parsed<Type> {
        self.advance();
        let spelled = self.spelled()?;
        let op = self.spirv_opcode(&spelled);
        if spelled.operands.is_empty() {
            return Ok(self.c.program.types.intern(TypeKind::Handle(op)));
        }
        let argument = |&(value, is_literal): &(ExprId, bool)| {
            let operand = if is_literal { self.c.literal_operand(value) } else { value };
            Extent::Specialized { value: self.c.program.canonical(operand), default: 0 }
        };
        let arguments = spelled.operands.iter().map(argument).collect();
        Ok(self.c.program.types.generic(Generic { family: Family::Spelled(op), element: None, arguments }))
    }
}
