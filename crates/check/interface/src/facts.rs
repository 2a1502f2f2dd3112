//! What pipelines need to know of a module beyond its reflection: an entry point's modes, which samplers meet which
//! textures, what it stores to, and whether it gives points a size.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, Instruction, Module, Op};

/// A texture's variable that is sampled through a sampler's, which is the same one for a combined sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lookup {
    pub texture: u32,
    pub sampler: u32,
    pub is_comparison: bool,
}

#[derive(Debug)]
pub struct Facts {
    /// Each with its first literal, or 0.
    modes: Vec<(ExecutionMode, u32)>,
    /// Those of all entry points. A helper function counts as mixing all that it is ever passed.
    pub lookups: Vec<Lookup>,
    /// The variables that any code stores to, other than through a variable pointer.
    pub stored: FxHashSet<u32>,
    /// Whether any code names the built-in `PointSize`.
    pub names_point_size: bool,
}

impl Facts {
    /// `entry` counts the module's entry points. It reads what it can of an invalid module.
    pub fn read(words: &[u32], entry: usize) -> Self {
        let mut reader = Reader::default();
        if let Ok(module) = Module::new(words) {
            module.instructions().map_while(Result::ok).for_each(|instruction| reader.read(instruction));
        }
        let function = reader.entry_functions.get(entry).copied();
        let own_modes = reader.modes.iter().filter(|(owner, ..)| Some(*owner) == function);
        let modes = own_modes.map(|&(_, mode, literal)| (mode, literal)).collect();
        reader.pass_arguments();
        // A pointer that is loaded is an address, and does not point into the variable that held it.
        let stored = reader
            .origins(&reader.written_pointers)
            .into_iter()
            .chain(reader.holders(&reader.written_images))
            .collect();
        Self { modes, lookups: reader.lookups(), stored, names_point_size: reader.names_point_size }
    }

    pub fn mode(&self, wanted: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|(mode, _)| *mode == wanted).map(|&(_, literal)| literal)
    }

    pub fn has(&self, mode: ExecutionMode) -> bool {
        self.mode(mode).is_some()
    }
}

/// Each makes a handle or a pointer from another, its first operand.
const DERIVING: [Op; 5] = [Op::AccessChain, Op::InBoundsAccessChain, Op::CopyObject, Op::Image, Op::ImageTexelPointer];

#[derive(Default)]
struct Reader<'a> {
    entry_functions: Vec<u32>,
    modes: Vec<(u32, ExecutionMode, u32)>,
    /// The values that each value may be a copy or a part of, and the pointer that each load is from.
    sources: FxHashMap<u32, Vec<u32>>,
    loads: FxHashMap<u32, u32>,
    /// The image and the sampler of each `OpSampledImage`.
    combinations: FxHashMap<u32, (u32, u32)>,
    /// The operand of each sampling instruction, and whether it compares.
    sampled: Vec<(u32, bool)>,
    written_pointers: Vec<u32>,
    written_images: Vec<u32>,
    function: u32,
    parameters: FxHashMap<u32, Vec<u32>>,
    calls: Vec<(u32, &'a [u32])>,
    /// The variables that are `PointSize`, and the types and variables that hold it as a member, with its index.
    point_sizes: FxHashMap<u32, Option<u32>>,
    constants: FxHashMap<u32, u32>,
    names_point_size: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, instruction: Instruction<'a>) {
        self.follow_point_size(instruction);
        match (instruction.op, instruction.words) {
            (Op::EntryPoint, &[_, function, ..]) => self.entry_functions.push(function),
            (Op::ExecutionMode, &[function, mode, ref literals @ ..]) => {
                self.modes.push((function, ExecutionMode(mode), literals.first().copied().unwrap_or(0)));
            }
            (Op::Function, &[_, function, ..]) => self.function = function,
            (Op::FunctionParameter, &[_, id]) => self.parameters.entry(self.function).or_default().push(id),
            (Op::FunctionCall, &[_, _, callee, ref arguments @ ..]) => self.calls.push((callee, arguments)),
            (Op::SampledImage, &[_, id, image, sampler]) => _ = self.combinations.insert(id, (image, sampler)),
            (Op::Store | Op::AtomicStore | Op::CopyMemory, &[pointer, ..]) => self.written_pointers.push(pointer),
            (Op::ImageWrite, &[image, ..]) => self.written_images.push(image),
            (Op::Load, &[_, id, pointer, ..]) => _ = self.loads.insert(id, pointer),
            (op, &[_, id, from, ..]) if DERIVING.contains(&op) => self.sources.entry(id).or_default().push(from),
            (op, &[_, _, operand, ..]) => {
                let name = op.info().map_or("", |info| info.name());
                let rest = name.strip_prefix("ImageSparse").or(name.strip_prefix("Image")).unwrap_or("");
                if rest.starts_with("Sample") || rest.ends_with("Gather") {
                    self.sampled.push((operand, rest.contains("Dref")));
                } else if name.starts_with("Atomic") && op != Op::AtomicLoad {
                    self.written_pointers.push(operand);
                }
            }
            _ => {}
        }
    }

    fn follow_point_size(&mut self, instruction: Instruction<'_>) {
        const POINT_SIZE: [u32; 2] = [Decoration::BuiltIn.0, BuiltIn::PointSize.0];
        match (instruction.op, instruction.words) {
            (Op::Decorate, [id, rest @ ..]) if rest == POINT_SIZE => _ = self.point_sizes.insert(*id, None),
            (Op::MemberDecorate, [id, member, rest @ ..]) if rest == POINT_SIZE => {
                self.point_sizes.insert(*id, Some(*member));
            }
            (Op::TypeArray, &[id, inner, _])
            | (Op::TypePointer, &[id, _, inner])
            | (Op::Variable, &[inner, id, ..]) => {
                if let Some(&member) = self.point_sizes.get(&inner) {
                    self.point_sizes.insert(id, member);
                }
            }
            (Op::Constant, &[_, id, value]) => _ = self.constants.insert(id, value),
            (Op::Store, [pointer, ..]) => self.names_point_size |= self.point_sizes.contains_key(pointer),
            (Op::AccessChain | Op::InBoundsAccessChain, [_, _, base, .., last]) => {
                let is_named = |member: &Option<u32>| member.is_none() || *member == self.constants.get(last).copied();
                self.names_point_size |= self.point_sizes.get(base).is_some_and(is_named);
            }
            _ => {}
        }
    }

    fn pass_arguments(&mut self) {
        for &(callee, arguments) in &self.calls {
            for (&parameter, &argument) in self.parameters.get(&callee).into_iter().flatten().zip(arguments) {
                self.sources.entry(parameter).or_default().push(argument);
            }
        }
    }

    fn lookups(&self) -> Vec<Lookup> {
        let mut lookups = Vec::new();
        for &(operand, is_comparison) in &self.sampled {
            for origin in self.holders(&[operand]) {
                let (image, sampler) = self.combinations.get(&origin).copied().unwrap_or((origin, origin));
                for texture in self.holders(&[image]) {
                    let through = |sampler| Lookup { texture, sampler, is_comparison };
                    lookups.extend(self.holders(&[sampler]).into_iter().map(through));
                }
            }
        }
        lookups.sort_unstable();
        lookups.dedup();
        lookups
    }

    /// The variables that some handles are loaded from, and the combinations that they are.
    fn holders(&self, handles: &[u32]) -> Vec<u32> {
        let pointer_or_itself = |origin: u32| self.loads.get(&origin).copied().unwrap_or(origin);
        self.origins(&self.origins(handles).into_iter().map(pointer_or_itself).collect::<Vec<_>>())
    }

    /// What some values are copies or parts of.
    fn origins(&self, values: &[u32]) -> Vec<u32> {
        let (mut seen, mut waiting, mut origins) =
            (FxHashSet::from_iter(values.iter().copied()), values.to_vec(), Vec::new());
        while let Some(value) = waiting.pop() {
            match self.sources.get(&value) {
                Some(sources) => waiting.extend(sources.iter().filter(|&&source| seen.insert(source))),
                None => origins.push(value),
            }
        }
        origins
    }
}
