//! The module: the arenas that hold everything, and what SPIR-V declares outside functions.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use scoria_spirv::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, GlslStd450, MemoryModel, Op,
    SourceLanguage, StorageClass, Version,
};
use smallvec::SmallVec;

use crate::eval::Scalar;
use crate::{
    Decor, ExtSet, Flags, Function, Id, Inst, InstHash, Location, Name, Node, NodeData, Operand, OperandList, Region,
    RegionData, Struct, StructData, Table, Terminator, Type, TypeKind, Value,
};

/// A small shader stays within these, and would otherwise spend much of its time growing tables.
const TYPICAL_TYPES: usize = 56;
const TYPICAL_NAMES: usize = 56;

/// One shader module. The arenas only grow: what nothing refers to is garbage, and is never written.
#[derive(Clone, Debug)]
pub struct Module {
    pub version: Version,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    pub entry_points: Vec<EntryPoint>,
    /// The global values that are written even if no code uses them: variables, specialization
    /// constants, decorated constants and non-semantic instructions.
    pub globals: Vec<Value>,
    pub sources: Vec<Source>,
    pub source_extensions: Vec<String>,
    /// The strings of `OpModuleProcessed`.
    pub processes: Vec<String>,
    /// Whether locations are written as `OpLine`. They serve error messages either way.
    pub emit_lines: bool,

    pub(crate) insts: Table<Value, Inst>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) regions: Table<Region, RegionData>,
    pub(crate) nodes: Table<Node, NodeData>,
    pub(crate) functions: Table<Function, FunctionData>,
    pub(crate) types: Table<Type, TypeKind>,
    pub(crate) structs: Table<Struct, StructData>,
    locations: Table<Location, LocationData>,
    ext_sets: Table<ExtSet, Name>,
    /// Where each name lies in `text`.
    names: Table<Name, (u32, u32)>,
    text: String,

    pub(crate) type_ids: FxHashMap<TypeKind, Type>,
    pub(crate) other_type_ids: FxHashMap<(Op, Vec<Operand>), Type>,
    pub(crate) decorated_types: Vec<(Type, Vec<Decor>)>,
    pub(crate) constant_ids: HashTable<(InstHash, Value)>,
    name_ids: HashTable<Name>,
    pub(crate) value_names: FxHashMap<Value, Name>,
    pub(crate) decorations: FxHashMap<Value, SmallVec<[Decor; 2]>>,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub model: ExecutionModel,
    pub function: Function,
    pub name: Name,
    /// Its global variables. Before SPIR-V 1.4 the writer lists only the inputs and outputs among them.
    pub interface: Vec<Value>,
    pub modes: Vec<Mode>,
}

/// An execution mode. The writer picks `OpExecutionMode` or `OpExecutionModeId`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode {
    pub kind: ExecutionMode,
    pub operands: SmallVec<[Operand; 3]>,
}

impl Mode {
    pub fn new(kind: ExecutionMode, literals: &[u32]) -> Self {
        Self { kind, operands: literals.iter().map(|&word| Operand::Literal(word)).collect() }
    }
}

/// What `OpSource` says.
#[derive(Clone, Debug)]
pub struct Source {
    pub language: SourceLanguage,
    pub version: u32,
    pub file: Option<Name>,
    pub text: Option<String>,
}

/// A function. It is written only if an entry point reaches it or it has linkage.
#[derive(Clone, Debug)]
pub struct FunctionData {
    pub name: Option<Name>,
    pub return_type: Type,
    pub params: Vec<Value>,
    /// Its variables, each `Variable class [initializer]`. No region lists them.
    pub locals: Vec<Value>,
    /// An imported function has none.
    pub body: Option<Region>,
    pub control: FunctionControl,
    pub decorations: Vec<Decor>,
    pub location: Option<Location>,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocationData {
    /// Without a file there is no line or column either.
    pub file: Option<Name>,
    pub line: u32,
    pub column: u32,
    /// The `DebugLine` in force: an instruction that no region lists, which the writer repeats as needed.
    pub debug_line: Option<Value>,
    /// The `DebugScope` in force, likewise. It names the lexical scope and where that was inlined.
    pub debug_scope: Option<Value>,
}

impl ExtSet {
    /// `GLSL.std.450`, which has this id in every module.
    pub const GLSL: Self = Self::at(0);
}

impl Module {
    pub fn new(version: Version) -> Self {
        let mut module = Self::hollow(version);
        module.types.reserve(TYPICAL_TYPES);
        module.type_ids.reserve(TYPICAL_TYPES / 2);
        module.constant_ids = HashTable::with_capacity(TYPICAL_NAMES);
        module.names.reserve(TYPICAL_NAMES);
        module.text.reserve(TYPICAL_NAMES * 16);
        module.name_ids = HashTable::with_capacity(TYPICAL_NAMES);
        module.value_names.reserve(TYPICAL_NAMES / 2);
        module.decorations.reserve(TYPICAL_NAMES / 4);
        module.globals.reserve(TYPICAL_NAMES / 2);
        module.types.push(TypeKind::Void);
        for scalar in Scalar::ALL {
            module.types.push(TypeKind::Scalar(scalar));
        }
        module.ext_set("GLSL.std.450");
        module
    }

    /// Allocates nothing and lacks even the scalar types, so it can only hold the place of a module that is on loan.
    #[inline]
    pub(crate) fn hollow(version: Version) -> Self {
        Self {
            version,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::GLSL450,
            entry_points: Vec::new(),
            globals: Vec::new(),
            sources: Vec::new(),
            source_extensions: Vec::new(),
            processes: Vec::new(),
            emit_lines: false,
            insts: Table::default(),
            operands: Vec::new(),
            regions: Table::default(),
            nodes: Table::default(),
            functions: Table::default(),
            types: Table::default(),
            structs: Table::default(),
            locations: Table::default(),
            ext_sets: Table::default(),
            names: Table::default(),
            text: String::new(),
            type_ids: FxHashMap::default(),
            other_type_ids: FxHashMap::default(),
            decorated_types: Vec::new(),
            constant_ids: HashTable::new(),
            name_ids: HashTable::new(),
            value_names: FxHashMap::default(),
            decorations: FxHashMap::default(),
        }
    }

    /// Makes room for about this many instructions, so that the arenas need not move as they grow.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.operands.reserve(insts * 3);
        self.regions.reserve(insts / 8);
        self.nodes.reserve(insts / 16);
    }

    pub fn require_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn require_extension(&mut self, name: &str) {
        if !self.extensions.iter().any(|known| known == name) {
            self.extensions.push(name.to_owned());
        }
    }

    pub fn intern_name(&mut self, text: &str) -> Name {
        let (names, pool) = (&mut self.names, &mut self.text);
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&name) = self.name_ids.find(hash, |&name| name_text(names, pool, name) == text) {
            return name;
        }
        let name = names.push((pool.len() as u32, (pool.len() + text.len()) as u32));
        pool.push_str(text);
        self.name_ids.insert_unique(hash, name, |&name| FxBuildHasher.hash_one(name_text(names, pool, name)));
        name
    }

    /// The extended instruction set of this name. It is imported only if an instruction uses it.
    pub fn ext_set(&mut self, name: &str) -> ExtSet {
        let name = self.intern_name(name);
        self.ext_sets.ids().find(|&set| self.ext_sets[set] == name).unwrap_or_else(|| self.ext_sets.push(name))
    }

    pub fn ext_sets(&self) -> impl Iterator<Item = ExtSet> + use<> {
        self.ext_sets.ids()
    }

    pub fn ext_set_name(&self, set: ExtSet) -> &str {
        &self[self.ext_sets[set]]
    }

    pub fn new_location(&mut self, data: LocationData) -> Location {
        self.locations.push(data)
    }

    /// A new function with an empty body that returns nothing, or an undefined value.
    pub fn new_function(&mut self, name: Option<Name>, return_type: Type, param_types: &[Type]) -> Function {
        let params = param_types.iter().map(|&ty| self.new_inst(Op::FunctionParameter, ty, &[])).collect();
        let result = (return_type != Type::VOID).then(|| self.undef(return_type));
        let body = Some(self.new_region(Terminator::Return(result)));
        self.functions.push(FunctionData {
            name,
            return_type,
            params,
            locals: Vec::new(),
            body,
            control: FunctionControl::NONE,
            decorations: Vec::new(),
            location: None,
        })
    }

    /// A new instruction that no region holds yet.
    #[inline]
    pub fn new_inst(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let operands = self.pool_operands(operands);
        self.insts.push(Inst { op, flags: Flags::NONE, ty, operands, location: None })
    }

    /// A copy of an instruction, with its decorations and name, that no region holds yet.
    #[inline]
    pub fn clone_inst(&mut self, original: Value) -> Value {
        let mut inst = self[original];
        let start = self.operands.len() as u32;
        self.operands.extend_from_within(inst.operands.range());
        inst.operands.start = start;
        let copy = self.insts.push(inst);
        if inst.flags.has(Flags::DECORATED) {
            self.decorations.insert(copy, self.decorations(original).into());
        }
        if let Some(name) = self.name(original) {
            self.value_names.insert(copy, name);
        }
        copy
    }

    /// A new instruction outside any function, listed in [`Module::globals`].
    pub fn new_global(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let value = self.new_inst(op, ty, operands);
        self[value].flags |= Flags::GLOBAL;
        self.globals.push(value);
        value
    }

    /// A new global variable. Its value is the pointer.
    pub fn new_variable(&mut self, class: StorageClass, pointee: Type, initializer: Option<Value>) -> Value {
        let pointer = self.pointer_type(class, pointee);
        self.new_global(Op::Variable, pointer, &variable_operands(class, initializer))
    }

    /// A new variable of `function`. An initializer is a constant, and takes effect once for each call.
    pub fn new_local(&mut self, function: Function, pointee: Type, initializer: Option<Value>) -> Value {
        let pointer = self.pointer_type(StorageClass::Function, pointee);
        let local = self.new_inst(Op::Variable, pointer, &variable_operands(StorageClass::Function, initializer));
        self[function].locals.push(local);
        local
    }

    /// The initializer of a variable.
    pub fn initializer(&self, variable: Value) -> Option<Value> {
        let position = if self[variable].op == Op::UntypedVariableKHR { 2 } else { 1 };
        self.operands(variable).get(position)?.value()
    }

    #[inline]
    pub(crate) fn pool_operands(&mut self, operands: &[Operand]) -> OperandList {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        OperandList { start, len: operands.len() as u32 }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self[value].ty
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Operand] {
        &self.operands[self.insts[value].operands.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Operand] {
        &mut self.operands[self.insts[value].operands.range()]
    }

    /// The operands that are values, in order.
    #[inline]
    pub fn value_operands(&self, value: Value) -> impl Iterator<Item = Value> + '_ {
        self.operands(value).iter().filter_map(|operand| operand.value())
    }

    /// The operand at `index`, if there is one and it is a value.
    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Option<Value> {
        self.operands(value).get(index)?.value()
    }

    /// Replaces each operand that is a value.
    #[inline]
    pub fn map_operands(&mut self, value: Value, mut map: impl FnMut(Value) -> Value) {
        for operand in self.operands_mut(value) {
            if let Operand::Value(used) = operand {
                *used = map(*used);
            }
        }
    }

    /// Turns an instruction into another of the same type, in place. Never do this to an interned constant.
    pub fn rewrite(&mut self, value: Value, op: Op, operands: &[Operand]) {
        let mut list = self[value].operands;
        if operands.len() <= list.len() {
            list.len = operands.len() as u32;
            self.operands[list.range()].copy_from_slice(operands);
        } else {
            list = self.pool_operands(operands);
        }
        (self[value].op, self[value].operands) = (op, list);
    }

    /// The set and number of an extended instruction. Its arguments start at operand 2.
    #[inline]
    pub fn ext_inst(&self, value: Value) -> Option<(ExtSet, u32)> {
        match (self[value].op, self.operands(value)) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[Operand::Set(set), Operand::Literal(number), ..]) => {
                Some((set, number))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn glsl_inst(&self, value: Value) -> Option<GlslStd450> {
        self.ext_inst(value).filter(|&(set, _)| set == ExtSet::GLSL).map(|(_, number)| GlslStd450(number))
    }

    /// The variable or other pointer that a chain of accesses and copies starts from.
    #[inline]
    pub fn chain_root(&self, mut pointer: Value) -> Value {
        while matches!(self[pointer].op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
            && let Some(base) = self.arg(pointer, 0)
        {
            pointer = base;
        }
        pointer
    }

    /// Every function ever made, reachable or not.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = Function> + use<> {
        self.functions.ids()
    }

    /// The sizes of the arenas, for making side tables.
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    pub fn type_count(&self) -> usize {
        self.types.len()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// Every instruction ever made, used or not. Scanning these is far quicker than walking functions.
    #[inline]
    pub fn insts(&self) -> &[Inst] {
        self.insts.as_slice()
    }

    /// Every type ever made, used or not.
    pub fn types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.types.len()).map(Type::from_index)
    }
}

fn variable_operands(class: StorageClass, initializer: Option<Value>) -> SmallVec<[Operand; 2]> {
    let mut operands = SmallVec::from_slice(&[Operand::Literal(class.0)]);
    initializer.into_iter().for_each(|initializer| operands.push(initializer.into()));
    operands
}

fn name_text<'a>(names: &Table<Name, (u32, u32)>, text: &'a str, name: Name) -> &'a str {
    let (start, end) = names[name];
    &text[start as usize..end as usize]
}

impl Index<Name> for Module {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        name_text(&self.names, &self.text, name)
    }
}

impl Index<OperandList> for Module {
    type Output = [Operand];

    #[inline]
    fn index(&self, list: OperandList) -> &[Operand] {
        &self.operands[list.range()]
    }
}

macro_rules! index_by {
    ($id:ty => $table:ident: $data:ty) => {
        impl Index<$id> for Module {
            type Output = $data;

            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$table[id]
            }
        }
    };
    (mut $id:ty => $table:ident: $data:ty) => {
        index_by!($id => $table: $data);

        impl IndexMut<$id> for Module {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$table[id]
            }
        }
    };
}

index_by!(Type => types: TypeKind);
index_by!(Location => locations: LocationData);
index_by!(mut Value => insts: Inst);
index_by!(mut Region => regions: RegionData);
index_by!(mut Node => nodes: NodeData);
index_by!(mut Function => functions: FunctionData);
index_by!(mut Struct => structs: StructData);
