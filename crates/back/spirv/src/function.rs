//! Functions, their straight-line instructions, and the source locations between those.

use scoria_ir::{ExtSet, Function, Location, LocationData, OPAQUE, Operand, Table, Type, Value};
use scoria_spirv::{DebugInfo, Op};
use smallvec::SmallVec;

use crate::Writer;

/// The block that is being written.
#[derive(Default)]
pub(crate) struct Block {
    pub label: u32,
    /// It is a loop's header, and its `OpLoopMerge` is still to come.
    pub is_open_header: bool,
    /// It is neither a header nor a merge block, so it may serve as a continue target.
    pub is_plain: bool,
    location: Option<Location>,
    /// What has been said about the location in this block.
    announced: LocationData,
}

impl Writer<'_> {
    /// Writes each function that has an id, or gets one meanwhile. An extended instruction may name only a function
    /// that has begun, so those that it names go first.
    pub(crate) fn write_functions(&mut self) {
        let module = self.module;
        let may_name_functions = module.ext_sets().any(|set| set != ExtSet::GLSL);
        let (mut is_placed, mut waiting) = (Table::filled(false, module.function_count()), SmallVec::<[_; 4]>::new());
        let mut next = 0;
        while let Some(&first) = self.functions.get(next) {
            next += 1;
            waiting.push((first, false));
            while let Some((function, is_ready)) = waiting.pop() {
                if is_ready {
                    self.write_function(function);
                } else if !std::mem::replace(&mut is_placed[function], true) {
                    waiting.push((function, true));
                    let Some(body) = module[function].body.filter(|_| may_name_functions) else { continue };
                    module.walk_insts(body, &mut |inst| {
                        let operands = module.operands(inst).iter().filter(|_| module[inst].op == Op::ExtInst);
                        waiting.extend(operands.filter_map(|operand| Some((operand.function()?, false))));
                    });
                }
            }
        }
    }

    fn write_function(&mut self, function: Function) {
        let data = &self.module[function];
        let id = self.function_id(function);
        self.write_name(id, data.name);
        self.write_decorations(&[id], &data.decorations);
        let head = [self.type_id(data.return_type), id, data.control.0, self.signature_id(function)];
        self.block = Block::default();
        self.announce_line(data.location.map(|location| self.module[location]).unwrap_or_default());
        self.code.push(Op::Function, &head);
        for &param in &data.params {
            self.write_plain(param);
        }
        if let Some(body) = data.body {
            let entry = self.new_id();
            self.begin_block(entry);
            for &local in &data.locals {
                self.write_plain(local);
            }
            self.write_region(body);
        }
        self.code.push(Op::FunctionEnd, &[]);
    }

    pub(crate) fn begin_block(&mut self, label: u32) {
        self.code.push(Op::Label, &[label]);
        self.block = Block { label, ..Block::default() };
    }

    #[inline]
    pub(crate) fn write_inst(&mut self, value: Value) {
        let inst = &self.module[value];
        // SPIR-V wants it in the block that uses it, so it waits for its uses.
        if inst.op == Op::SampledImage {
            self.sampled_images.insert(value, 0);
            return;
        }
        self.locate(inst.location);
        if !self.sampled_images.is_empty() {
            self.write_sampled_images(value);
        }
        self.write_plain(value);
    }

    fn write_sampled_images(&mut self, user: Value) {
        for used in self.module.value_operands(user) {
            if self.module[used].op == Op::SampledImage
                && self.sampled_images.insert(used, self.block.label) != Some(self.block.label)
            {
                self.write_plain(used);
            }
        }
    }

    #[inline]
    fn write_plain(&mut self, value: Value) {
        let module = self.module;
        let inst = &module[value];
        let (op, operands, has_result) = match (inst.op, module.operands(value)) {
            (OPAQUE, [Operand::Literal(opcode), operands @ ..]) => {
                (Op(*opcode as u16), operands, inst.ty != Type::VOID || *opcode == u32::from(Op::ExtInst.0))
            }
            (op, operands) => (op, operands, inst.ty != Type::VOID || op.info().is_some_and(|info| info.has_result)),
        };
        let start = self.code.begin(op);
        if has_result {
            let head = [self.type_id(inst.ty), self.new_id()];
            self.code.words.extend_from_slice(&head);
            self.value_ids[value] = head[1];
            self.annotate(value, head[1]);
        }
        for &operand in operands {
            let word = self.word(operand);
            self.code.words.push(word);
        }
        self.code.end(start);
    }

    /// Says that what follows comes from `location`.
    #[inline]
    pub(crate) fn locate(&mut self, location: Option<Location>) {
        if location != self.block.location {
            self.block.location = location;
            self.announce(location.map(|location| self.module[location]).unwrap_or_default());
        }
    }

    fn announce(&mut self, place: LocationData) {
        let before = self.block.announced;
        self.announce_debug(before.debug_scope, place.debug_scope, DebugInfo::DebugNoScope);
        self.announce_debug(before.debug_line, place.debug_line, DebugInfo::DebugNoLine);
        self.announce_line(place);
    }

    fn announce_line(&mut self, place: LocationData) {
        let before = std::mem::replace(&mut self.block.announced, place);
        if !self.module.emit_lines
            || (before.file, before.line, before.column) == (place.file, place.line, place.column)
        {
            return;
        }
        match place.file.map(|file| self.string_id(file)) {
            Some(file) => self.code.push(Op::Line, &[file, place.line, place.column]),
            None => self.code.push(Op::NoLine, &[]),
        }
    }

    fn announce_debug(&mut self, before: Option<Value>, now: Option<Value>, ending: DebugInfo) {
        match (before.and_then(|before| self.module.ext_inst(before)), now) {
            _ if before == now => {}
            (_, Some(now)) => self.write_plain(now),
            (Some((set, _)), None) => {
                let words = [self.type_id(Type::VOID), self.new_id(), self.set_id(set), ending.0];
                self.code.push(Op::ExtInst, &words);
            }
            (None, None) => {}
        }
    }
}
