//! One seeded change to a module.

use anyhow::{Result, bail};
use scoria_spirv::{Category, Class, Decoration, Instruction, Module, Op, OperandKind, push_instruction};

/// SplitMix64.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// A copy of `words` in which one result type or operand, other than a string, has another value.
pub(super) fn change_operand(words: &[u32], random: &mut Random) -> Result<Vec<u32>> {
    const ATTEMPTS: usize = 1000;
    let instructions: Vec<_> = Module::new(words)?.instructions().collect::<Result<_, _>>()?;
    for _ in 0..ATTEMPTS {
        let places = places(random.pick(&instructions));
        if places.is_empty() {
            continue;
        }
        let &(at, kind) = random.pick(&places);
        let value = replacement(words[at], kind, &instructions, random);
        if value != words[at] {
            let mut mutant = words.to_vec();
            mutant[at] = value;
            return Ok(mutant);
        }
    }
    bail!("a module has no operand to change")
}

/// Where an instruction's operands are in the module, and their kinds.
fn places(instruction: &Instruction<'_>) -> Vec<(usize, OperandKind)> {
    let first = instruction.offset + 1;
    let operands = first + instruction.words.len() - instruction.operand_words().len();
    let result_type = instruction.result_type().map(|_| (first, OperandKind::IdResultType));
    let others =
        instruction.operands().map_while(Result::ok).filter(|operand| operand.kind != OperandKind::LiteralString);
    result_type.into_iter().chain(others.map(|operand| (operands + operand.start, operand.kind))).collect()
}

fn replacement(old: u32, kind: OperandKind, instructions: &[Instruction<'_>], random: &mut Random) -> u32 {
    match kind.category() {
        Category::Id => {
            // Any id at all is mostly caught at once, so three times in four it is one of the same sort.
            let class = |instruction: &Instruction<'_>| instruction.op.info().map(|info| info.class);
            let definition = instructions.iter().find(|instruction| instruction.result() == Some(old));
            let sort = definition.filter(|_| random.below(4) > 0).map(class);
            let candidates = instructions.iter().filter(|other| sort.is_none_or(|sort| class(other) == sort));
            *random.pick(&candidates.filter_map(Instruction::result).chain([old]).collect::<Vec<_>>())
        }
        Category::ValueEnum => random.pick(kind.enumerants()).value(),
        Category::BitEnum => old ^ random.pick(kind.enumerants()).value(),
        _ => *random.pick(&[
            0,
            1,
            2,
            3,
            4,
            16,
            64,
            old.wrapping_add(1),
            old.wrapping_sub(1),
            old.wrapping_mul(2),
            u32::MAX,
        ]),
    }
}

/// A copy of `words` with one instruction dropped, repeated, moved, given another opcode, or decorated.
pub(super) fn reshape(words: &[u32], random: &mut Random) -> Result<Vec<u32>> {
    let module = Module::new(words)?;
    let mut instructions: Vec<_> = module.instructions().collect::<Result<_, _>>()?;
    let at = random.below(instructions.len());
    let (chosen, decoration) = (instructions[at], random.pick(&Decoration::KIND.enumerants()[..64]));
    let parameters = decoration.operands().iter().map(|_| random.below(8) as u32);
    let decorate: Vec<_> = [chosen.result().unwrap_or(1), decoration.value()].into_iter().chain(parameters).collect();
    let class = |op: Op| op.info().map(|info| info.class);
    match random.below(6) {
        0 | 1 => _ = instructions.remove(at),
        2 => {
            let to = (at + random.below(8)).saturating_sub(4).min(instructions.len() - 1);
            if chosen.result().is_some() {
                instructions.remove(at);
            }
            instructions.insert(to, chosen);
        }
        3 => {
            let first_type = instructions.iter().position(|it| class(it.op) == Some(Class::TypeDeclaration));
            instructions
                .insert(first_type.unwrap_or(at), Instruction { op: Op::Decorate, words: &decorate, offset: 0 });
        }
        _ => {
            let outline = |op: Op| op.info().map(|info| (info.class, info.result_words(), info.leading_ids));
            let alike: Vec<_> =
                Op::all().iter().map(|info| info.op()).filter(|&op| outline(op) == outline(chosen.op)).collect();
            instructions[at].op = *random.pick(&alike);
        }
    }
    let mut mutant = module.header.to_words().to_vec();
    instructions.iter().try_for_each(|it| push_instruction(&mut mutant, it.op, it.words))?;
    Ok(mutant)
}
