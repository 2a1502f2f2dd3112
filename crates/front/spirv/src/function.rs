//! A function's signature, the straight-line code of its blocks, and source locations.

use scoria_ir::{Function, Item, Location, LocationData, Operands, Type};
use scoria_spirv::{DebugInfo, FunctionControl, Instruction, Op};

use crate::outline::FunctionOutline;
use crate::{Def, Read, Reader, fault, word};

/// A little under the average.
const WORDS_PER_INSTRUCTION: usize = 4;

/// Where the instruction that is being read stands.
#[derive(Default)]
pub(crate) struct Place {
    function: Option<Function>,
    data: LocationData,
    pub location: Option<Location>,
}

impl Reader<'_> {
    pub(crate) fn read_function(&mut self, outline: &FunctionOutline<'_>) -> Read<()> {
        let (function, declaration) = (outline.function, &outline.declaration);
        self.place = Place { function: Some(function), ..Place::default() };
        if let Some(line) = &outline.line {
            self.read_line(line)?;
        }
        let (name, decorations) = self.annotations_of(word(declaration, 1)?, &mut [])?;
        let (return_type, control) = (self.type_at(declaration, 0)?, FunctionControl(word(declaration, 2)?));
        let data = &mut self.module[function];
        (data.name, data.decorations, data.return_type, data.control) = (name, decorations, return_type, control);
        data.location = self.place.location;
        for inst in &outline.params {
            let param = self.module.new_inst(inst.op, self.type_at(inst, 0)?, &[]);
            self.module[function].params.push(param);
            self.define(inst, word(inst, 1)?, Def::Value(param))?;
            self.annotate(param, inst.words[1])?;
        }
        match self.module[function].body {
            Some(body) if !outline.blocks.is_empty() => {
                self.find_undeclared_joins(outline.blocks.clone())?;
                self.read_body(body, outline.blocks.start)?;
            }
            _ => self.module[function].body = None,
        }
        Ok(())
    }

    /// Adds a block's instructions, but for its phis, to the current region.
    #[inline(never)]
    pub(crate) fn read_insts(&mut self, block: usize) -> Read<()> {
        self.move_to(LocationData::default());
        let mut operands = Operands::new();
        self.module[self.scopes.current()].items.reserve(self.blocks[block].body.len() / WORDS_PER_INSTRUCTION);
        for inst in self.body_of(block) {
            match inst.op {
                Op::Phi | Op::Nop => {}
                Op::Line | Op::NoLine => self.read_line(&inst)?,
                Op::Undef => {
                    let undef = self.module.undef(self.type_at(&inst, 0)?);
                    self.define(&inst, word(&inst, 1)?, Def::Value(undef))?;
                }
                _ => self.read_inst(&inst, &mut operands)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn read_inst(&mut self, inst: &Instruction<'_>, operands: &mut Operands) -> Read<()> {
        let info = Self::info(inst)?;
        if info.has_result != info.has_result_type {
            return Err(fault(inst, "it is not supported in a function"));
        }
        operands.clear();
        self.read_operands(inst, info, operands)?;
        let ty = if info.has_result { self.type_at(inst, 0)? } else { Type::VOID };
        let value = self.module.new_inst(inst.op, ty, operands);
        self.module[value].location = self.place.location;
        if info.has_result {
            self.define(inst, word(inst, 1)?, Def::Value(value))?;
            self.annotate(value, inst.words[1])?;
        }
        let place = self.place.data;
        match (inst.op, self.place.function) {
            (Op::Variable | Op::UntypedVariableKHR, Some(function)) => {
                self.module[function].locals.push(value);
                return Ok(());
            }
            // Array types that were declared twice are one type here.
            (Op::CopyLogical, _) if self.module.arg(value, 0).is_some_and(|source| self.module[source].ty == ty) => {
                self.module[value].op = Op::CopyObject;
            }
            (Op::ExtInst, _) => {
                let moved = match self.module.debug_inst(value) {
                    Some(DebugInfo::DebugScope) => Some(LocationData { debug_scope: Some(value), ..place }),
                    Some(DebugInfo::DebugNoScope) => Some(LocationData { debug_scope: None, ..place }),
                    Some(DebugInfo::DebugLine) => Some(LocationData { debug_line: Some(value), ..place }),
                    Some(DebugInfo::DebugNoLine) => Some(LocationData { debug_line: None, ..place }),
                    _ => None,
                };
                if let Some(moved) = moved {
                    self.move_to(moved);
                    return Ok(());
                }
            }
            _ => {}
        }
        self.push(Item::Inst(value));
        self.scopes.define(value);
        Ok(())
    }

    fn read_line(&mut self, inst: &Instruction<'_>) -> Read<()> {
        let (file, line, column) = match (inst.words, inst.words.first().map(|&id| self.def(id))) {
            ([], _) => (None, 0, 0),
            (&[_, line, column], Some(Def::String(file))) => (Some(file), line, column),
            _ => return Err(fault(inst, "it needs a string, a line and a column")),
        };
        self.module.emit_lines = true;
        self.move_to(LocationData { file, line, column, ..self.place.data });
        Ok(())
    }

    fn move_to(&mut self, data: LocationData) {
        if data != self.place.data {
            self.place.data = data;
            self.place.location = (data != LocationData::default()).then(|| self.module.new_location(data));
        }
    }
}
