//! Where the program keeps each value of the IR.

use scoria_ir::{Type, Value};
use scoria_spirv::Op;
use smallvec::{SmallVec, smallvec};

use super::{Compiled, Compiler, MatrixLayout};

/// A word for each lane. Constants have negative numbers, so that both kinds can be counted as they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row(pub i32);

impl Row {
    pub(crate) fn of_constant(index: usize) -> Self {
        Self(-1 - index as i32)
    }
}

/// One scalar, zero-extended. A handle is one too, and a pointer is an offset below an object's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg {
    pub low: Row,
    pub high: Option<Row>,
}

impl Reg {
    pub(crate) fn narrow(low: Row) -> Self {
        Self { low, high: None }
    }

    #[inline]
    pub(crate) fn rows(self) -> impl Iterator<Item = Row> {
        std::iter::once(self.low).chain(self.high)
    }
}

pub(crate) type Regs = SmallVec<[Reg; 4]>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    pub object: Row,
    pub offset: Row,
    /// A constant that is still to be added to `offset`.
    pub displacement: u32,
    pub matrix: MatrixLayout,
    /// For an array of buffers, how many there are. Its index picks the object.
    pub descriptors: Option<u32>,
    /// The variable that it points into, where that is known.
    pub variable: Option<Value>,
}

impl Pointer {
    pub(super) fn new(object: Row, offset: Row) -> Self {
        Self { object, offset, displacement: 0, matrix: MatrixLayout::NATURAL, descriptors: None, variable: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Held {
    Data(Regs),
    Pointer(Pointer),
}

impl Compiler<'_> {
    pub(crate) fn new_row(&mut self) -> Row {
        self.next_row += 1;
        self.program.row_count = self.program.row_count.max(self.next_row);
        Row(self.next_row as i32 - 1)
    }

    pub(crate) fn new_reg(&mut self, is_wide: bool) -> Reg {
        Reg { low: self.new_row(), high: is_wide.then(|| self.new_row()) }
    }

    pub(crate) fn new_regs(&mut self, ty: Type) -> Compiled<Regs> {
        Ok(self.fields(ty, MatrixLayout::NATURAL)?.iter().map(|field| self.new_reg(field.bytes == 8)).collect())
    }

    fn row_of(&mut self, word: Option<u32>) -> Row {
        *self.constant_rows.entry(word).or_insert_with(|| {
            self.program.constants.push(word);
            Row::of_constant(self.program.constants.len() - 1)
        })
    }

    pub(crate) fn constant(&mut self, word: u32) -> Row {
        self.row_of(Some(word))
    }

    /// The word of a row that is a defined constant.
    pub(crate) fn constant_word(&self, row: Row) -> Option<u32> {
        *self.program.constants.get(usize::try_from(-1 - row.0).ok()?)?
    }

    /// `None` is undefined.
    pub(crate) fn constant_reg(&mut self, bits: Option<u64>, is_wide: bool) -> Reg {
        Reg {
            low: self.row_of(bits.map(|bits| bits as u32)),
            high: is_wide.then(|| self.row_of(bits.map(|bits| (bits >> 32) as u32))),
        }
    }

    pub(crate) fn hold(&mut self, value: Value, held: Held) {
        *self.held.entry(value) = Some(held);
    }

    pub(crate) fn held(&mut self, value: Value) -> Compiled<Held> {
        if let Some(Some(held)) = self.held.get(value) {
            return Ok(held.clone());
        }
        let (module, ty) = (self.module, self.module[value].ty);
        let held = match module[value].op {
            Op::Variable => Held::Pointer(self.variable(value)?),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.fields(ty, MatrixLayout::NATURAL)?;
                Held::Data(self.concatenation(module.value_operands(value))?)
            }
            Op::ConstantCompositeReplicateEXT => {
                let count = module.part_count(ty).unwrap_or(0) as usize;
                Held::Data(self.concatenation(std::iter::repeat_n(self.arg(value, 0)?, count))?)
            }
            op @ (Op::Constant | Op::ConstantNull | Op::Undef) => {
                let bits = (op != Op::Undef).then(|| module.as_bits(value).unwrap_or(0));
                Held::Data(
                    self.fields(ty, MatrixLayout::NATURAL)?
                        .iter()
                        .map(|field| self.constant_reg(bits, field.bytes == 8))
                        .collect(),
                )
            }
            op => return Err(self.unsupported(op)),
        };
        self.hold(value, held.clone());
        Ok(held)
    }

    pub(crate) fn concatenation(&mut self, values: impl Iterator<Item = Value>) -> Compiled<Regs> {
        let mut all = Regs::new();
        for value in values {
            all.extend(self.data(value)?);
        }
        Ok(all)
    }

    pub(crate) fn data(&mut self, value: Value) -> Compiled<Regs> {
        match self.held(value)? {
            Held::Data(regs) => Ok(regs),
            Held::Pointer(pointer) if pointer.matrix != MatrixLayout::NATURAL || pointer.descriptors.is_some() => {
                Err(self.unsupported("a variable pointer to a matrix in a buffer, or to an array of buffers"))
            }
            Held::Pointer(pointer) => Ok(smallvec![Reg { low: self.full_offset(pointer), high: Some(pointer.object) }]),
        }
    }

    pub(crate) fn pointer(&mut self, value: Value) -> Compiled<Pointer> {
        match self.held(value)? {
            Held::Pointer(pointer) => Ok(pointer),
            Held::Data(regs) => match regs[..] {
                [Reg { low: offset, high: Some(object) }] => Ok(Pointer::new(object, offset)),
                _ => Err(self.unsupported("an access through what is not a pointer")),
            },
        }
    }

    /// The value operand at `index` of `inst`.
    pub(crate) fn arg(&self, inst: Value, index: usize) -> Compiled<Value> {
        self.module
            .arg(inst, index)
            .ok_or_else(|| self.unsupported(format_args!("{} with these operands", self.module[inst].op)))
    }

    pub(crate) fn data_at(&mut self, inst: Value, index: usize) -> Compiled<Regs> {
        self.data(self.arg(inst, index)?)
    }

    /// The first scalar of the operand at `index`.
    pub(crate) fn reg_at(&mut self, inst: Value, index: usize) -> Compiled<Reg> {
        self.data_at(inst, index)?.first().copied().ok_or_else(|| self.unsupported("an empty struct as an operand"))
    }

    /// Copies the running lanes, as if all sources were read before any target is written.
    pub(crate) fn copy(&mut self, targets: &[Reg], sources: &[Reg]) {
        let rows = |regs: &[Reg]| regs.iter().flat_map(|reg| reg.rows()).collect::<Vec<Row>>();
        let pairs: Vec<(Row, Row)> =
            rows(targets).into_iter().zip(rows(sources)).filter(|(to, from)| to != from).collect();
        let written: rustc_hash::FxHashSet<Row> = pairs.iter().map(|&(to, _)| to).collect();
        let (mut moves, mut later) = (Vec::new(), Vec::new());
        for (to, from) in pairs {
            let from = if written.contains(&from) {
                let saved = self.new_row();
                moves.push((saved, from));
                saved
            } else {
                from
            };
            later.push((to, from));
        }
        moves.extend(later);
        if moves.is_empty() {
            return;
        }
        self.emit(move |machine| {
            for &(to, from) in &moves {
                if machine.active.is_dense && !machine.program.is_checked {
                    machine.hull(to).iter().zip(machine.hull(from)).for_each(|(to, from)| to.set(from.get()));
                } else {
                    let copy = |lane: usize| {
                        machine.set(Reg::narrow(to), lane, machine.word(from, lane).into(), machine.poison(from, lane))
                    };
                    machine.active.mask.iter().for_each(copy);
                }
            }
        });
    }
}
