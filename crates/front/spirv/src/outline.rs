//! The first pass: where the functions and blocks are, and ids for whatever may be named early.

use std::ops::Range;

use scoria_ir::{Flags, Function, Type};
use scoria_spirv::{Instruction, Op};

use crate::structure::Exit;
use crate::{Def, Read, Reader, fault, malformed, word};

pub(crate) struct Outline<'w> {
    /// Everything outside functions but annotations.
    pub globals: Vec<Instruction<'w>>,
    pub functions: Vec<FunctionOutline<'w>>,
}

pub(crate) struct FunctionOutline<'w> {
    pub function: Function,
    pub declaration: Instruction<'w>,
    /// The `OpLine` just before it.
    pub line: Option<Instruction<'w>>,
    pub params: Vec<Instruction<'w>>,
    pub blocks: Range<usize>,
}

pub(crate) struct Block<'w> {
    pub label: u32,
    /// The word offsets of its instructions, up to its merge or terminator.
    pub body: Range<usize>,
    pub has_phis: bool,
    pub merge: Option<Instruction<'w>>,
    pub terminator: Instruction<'w>,
    /// What a branch to it means at this point of the walk.
    pub exit: Option<Exit>,
    /// The joins that it dominates and that no merge instruction declares, first to last.
    pub undeclared_joins: Vec<usize>,
    pub was_read: bool,
    /// Where its phis list the edge that was read last.
    pub last_edge: usize,
}

impl<'w> Reader<'w> {
    pub(crate) fn outline(&mut self) -> Read<Outline<'w>> {
        let mut outline = Outline { globals: Vec::with_capacity(self.defs.len().min(256)), functions: Vec::new() };
        let mut instructions = self.binary.instructions().map(|inst| inst.map_err(malformed));
        while let Some(inst) = instructions.next().transpose()? {
            match inst.op {
                Op::Function => {
                    let line = outline.globals.pop_if(|last| last.op == Op::Line);
                    outline.functions.push(self.outline_function(inst, line, &mut instructions)?);
                }
                _ if self.annotations.take(&inst)? => {}
                // A debug instruction may name a later one.
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                    let value = self.module.new_inst(inst.op, Type::VOID, &[]);
                    self.module[value].flags = Flags::GLOBAL;
                    self.define(&inst, word(&inst, 1)?, Def::Value(value))?;
                    outline.globals.push(inst);
                }
                _ => outline.globals.push(inst),
            }
        }
        Ok(outline)
    }

    fn outline_function(
        &mut self,
        declaration: Instruction<'w>,
        line: Option<Instruction<'w>>,
        instructions: &mut impl Iterator<Item = Read<Instruction<'w>>>,
    ) -> Read<FunctionOutline<'w>> {
        let function = self.module.new_function(None, Type::VOID, &[]);
        self.define(&declaration, word(&declaration, 1)?, Def::Function(function))?;
        let (first_block, mut params) = (self.blocks.len(), Vec::new());
        while let Some(inst) = instructions.next().transpose()? {
            match inst.op {
                Op::FunctionParameter => params.push(inst),
                Op::Label => self.outline_block(inst, instructions)?,
                Op::FunctionEnd => {
                    return Ok(FunctionOutline {
                        function,
                        declaration,
                        line,
                        params,
                        blocks: first_block..self.blocks.len(),
                    });
                }
                // Between blocks, only debug information is allowed, and it applies to no code.
                Op::Line | Op::NoLine | Op::ExtInst => {}
                _ => return Err(fault(&inst, "it is in a function but in no block")),
            }
        }
        Err(fault(&declaration, "the function never ends"))
    }

    fn outline_block(
        &mut self,
        label: Instruction<'w>,
        instructions: &mut impl Iterator<Item = Read<Instruction<'w>>>,
    ) -> Read<()> {
        let id = word(&label, 0)?;
        self.define(&label, id, Def::Block(self.blocks.len() as u32))?;
        let (mut has_phis, mut merge) = (false, None);
        for inst in instructions {
            let inst = inst?;
            match inst.op {
                Op::Phi => has_phis = true,
                Op::SelectionMerge | Op::LoopMerge => merge = Some(inst),
                Op::Label | Op::Function | Op::FunctionEnd => break,
                op if op.is_terminator() => {
                    self.blocks.push(Block {
                        label: id,
                        body: label.offset + 1 + label.words.len()..merge.unwrap_or(inst).offset,
                        has_phis,
                        merge,
                        terminator: inst,
                        exit: None,
                        undeclared_joins: Vec::new(),
                        was_read: false,
                        last_edge: 0,
                    });
                    return Ok(());
                }
                _ => {}
            }
        }
        Err(fault(&label, "the block has no terminator"))
    }

    /// The instructions of a block, up to its merge or terminator.
    pub(crate) fn body_of(&self, block: usize) -> impl Iterator<Item = Instruction<'w>> + use<'w> {
        let Range { start, end } = self.blocks[block].body;
        self.binary.instructions_from(start).map_while(Result::ok).take_while(move |inst| inst.offset < end)
    }
}
