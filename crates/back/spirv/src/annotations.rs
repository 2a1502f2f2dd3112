//! Names and decorations.

use scoria_ir::{Decor, Flags, Name, Operand, StructData, Value};
use scoria_spirv::{Decoration, Op, encode_string};

use crate::Writer;
use crate::section::Words;

impl Writer<'_> {
    /// Writes the name and decorations of `value`, whose id is `id`.
    #[inline]
    pub(crate) fn annotate(&mut self, value: Value, id: u32) {
        if self.module[value].flags.without(Flags::GLOBAL | Flags::CONSTANT) != Flags::NONE {
            self.write_annotations(value, id);
        }
    }

    fn write_annotations(&mut self, value: Value, id: u32) {
        self.write_name(id, self.module.name(value));
        for (flag, decoration) in Flags::DECORATIONS {
            if self.module[value].flags.has(flag) {
                self.annotations.push(Op::Decorate, &[id, decoration.0]);
            }
        }
        self.write_decorations(&[id], self.module.decorations(value));
    }

    pub(crate) fn annotate_struct(&mut self, data: &StructData, id: u32) {
        self.write_name(id, data.name);
        for (index, member) in (0..).zip(&data.members) {
            if let Some(name) = member.name {
                self.names.push_with_string(Op::MemberName, &[id, index], &self.module[name], &[]);
            }
            self.write_decorations(&[id, index], &member.decorations);
        }
    }

    pub(crate) fn write_name(&mut self, id: u32, name: Option<Name>) {
        if let Some(name) = name {
            self.names.push_with_string(Op::Name, &[id], &self.module[name], &[]);
        }
    }

    /// `target` is an id, or a struct's id and a member's index.
    pub(crate) fn write_decorations(&mut self, target: &[u32], decorations: &[Decor]) {
        for decor in decorations {
            let [plain, with_strings, with_ids] = match target {
                [_] => [Op::Decorate, Op::DecorateString, Op::DecorateId],
                _ => [Op::MemberDecorate, Op::MemberDecorateString, Op::MemberDecorateIdEXT],
            };
            if let [Operand::Literal(word)] = decor.operands[..] {
                self.annotations.push_parts(plain, target, &[decor.kind.0, word]);
                continue;
            }
            let mut op = plain;
            let mut words = Words::from_slice(&[decor.kind.0]);
            for &operand in &decor.operands {
                match operand {
                    Operand::Literal(word) => words.push(word),
                    Operand::String(text) => {
                        encode_string(&self.module[text], &mut words);
                        op = if decor.kind == Decoration::LinkageAttributes { plain } else { with_strings };
                    }
                    _ => {
                        words.push(self.word(operand));
                        op = with_ids;
                    }
                }
            }
            self.annotations.push_parts(op, target, &words);
        }
    }
}
