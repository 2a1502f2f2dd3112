//! Writing functions from top to bottom, as a front end does.
//!
//! ```
//! # use scoria_ir::{Builder, Module, Type};
//! # use scoria_spirv::{Op, Version};
//! // int sum = 0; while (sum < 10) { sum += 3; } return sum;
//! let mut b = Builder::new(Module::new(Version::V1_0));
//! let function = b.new_function(None, Type::I32, &[]);
//! let [zero, three, ten] = [0, 3, 10].map(|n| b.const_i32(n));
//! b.begin_function(function);
//! let sum = b.local(Type::I32);
//! b.store(sum, zero);
//! let repeat = b.begin_loop();
//! let so_far = b.load(sum);
//! let more = b.op(Op::SLessThan, Type::BOOL, &[so_far, ten]);
//! b.break_unless(more, repeat);
//! let next = b.op(Op::IAdd, Type::I32, &[so_far, three]);
//! b.store(sum, next);
//! b.end_node();
//! let result = b.load(sum);
//! b.return_(Some(result));
//! # assert_eq!(b.finish()[function].locals, [sum]);
//! ```

use std::ops::{Deref, DerefMut};

use scoria_spirv::{GlslStd450, Op, StorageClass};

use crate::{
    Case, ExtSet, Function, Item, Location, Module, Node, NodeKind, Operand, Operands, Region, Terminator, Type, Value,
    Values,
};

/// Few regions that have any items stop at the four that a vector starts with.
const TYPICAL_ITEMS: usize = 16;

/// A module and a place in it where code is added. It dereferences to the module.
///
/// Every region starts with the terminator that falling off its end means in C, so a front end calls
/// [`Builder::terminate`] only for jumps. Code after a jump is accepted and left out. Nothing is folded.
#[derive(Debug)]
pub struct Builder {
    module: Module,
    /// Swap it for another to add to a second function for a while.
    pub cursor: Cursor,
    /// Given to everything that is added.
    pub location: Option<Location>,
}

/// Where a [`Builder`] adds code. The default is outside any function, where code is left out.
#[derive(Debug, Default)]
pub struct Cursor {
    function: Option<Function>,
    /// `None` after a jump.
    region: Option<Region>,
    /// Each open node, with the region to go on in after it.
    open: Vec<(Node, Option<Region>)>,
}

impl Builder {
    pub fn new(module: Module) -> Self {
        Self { module, cursor: Cursor::default(), location: None }
    }

    pub fn finish(self) -> Module {
        self.module
    }

    /// Lends a module to a builder for a while.
    pub fn edit<T>(module: &mut Module, edit: impl FnOnce(&mut Self) -> T) -> T {
        let mut builder = Self::new(std::mem::replace(module, Module::hollow(module.version)));
        let result = edit(&mut builder);
        *module = builder.module;
        result
    }

    /// Moves to the end of one of a function's regions, before its terminator.
    pub fn begin_region(&mut self, function: Function, region: Region) {
        self.begin_function(function);
        self.cursor.region = Some(region);
    }

    /// Moves to the end of a function's body.
    pub fn begin_function(&mut self, function: Function) {
        self.cursor.function = Some(function);
        self.cursor.region = self.module[function].body;
        self.cursor.open.clear();
    }

    pub fn function(&self) -> Option<Function> {
        self.cursor.function
    }

    /// The region that code goes to, or `None` where it is left out.
    pub fn region(&self) -> Option<Region> {
        self.cursor.region
    }

    /// A new variable of the current function.
    pub fn local(&mut self, pointee: Type) -> Value {
        let Some(function) = self.cursor.function else {
            let pointer = self.pointer_type(StorageClass::Function, pointee);
            return self.undef(pointer);
        };
        let local = self.module.new_local(function, pointee, None);
        self.module[local].location = self.location;
        local
    }

    /// Adds an instruction. One without a result has the type [`Type::VOID`].
    #[inline]
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        let value = self.module.new_inst(op, ty, operands);
        self.module[value].location = self.location;
        self.push(Item::Inst(value));
        value
    }

    /// Adds an instruction that no region holds yet.
    pub fn place(&mut self, inst: Value) -> Value {
        self.push(Item::Inst(inst));
        inst
    }

    /// Adds an instruction whose operands are all values.
    pub fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.inst_with(op, ty, &[], args)
    }

    pub fn glsl(&mut self, inst: GlslStd450, ty: Type, args: &[Value]) -> Value {
        self.inst_with(Op::ExtInst, ty, &[ExtSet::GLSL.into(), inst.0.into()], args)
    }

    pub fn call(&mut self, callee: Function, args: &[Value]) -> Value {
        self.inst_with(Op::FunctionCall, self.module[callee].return_type, &[callee.into()], args)
    }

    /// Loads through a typed pointer, with no memory operands.
    pub fn load(&mut self, pointer: Value) -> Value {
        let pointee = self.pointee(self.type_of(pointer)).expect("a load needs a typed pointer");
        self.inst(Op::Load, pointee, &[pointer.into()])
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Value {
        self.inst(Op::Store, Type::VOID, &[pointer.into(), value.into()])
    }

    /// A pointer to the part of `base`, of type `part`, that `indices` lead to.
    pub fn access_chain(&mut self, part: Type, base: Value, indices: &[Value]) -> Value {
        let class = self.pointer_class(self.type_of(base)).expect("an access chain needs a pointer");
        let pointer = self.pointer_type(class, part);
        self.inst_with(Op::AccessChain, pointer, &[base.into()], indices)
    }

    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let part = self.part_type(self.type_of(composite), index).expect("only a composite has parts");
        self.inst(Op::CompositeExtract, part, &[composite.into(), index.into()])
    }

    fn inst_with(&mut self, op: Op, ty: Type, first: &[Operand], args: &[Value]) -> Value {
        let mut operands = Operands::from_slice(first);
        args.iter().for_each(|&arg| operands.push(arg.into()));
        self.inst(op, ty, &operands)
    }

    #[inline]
    fn push(&mut self, item: Item) {
        if let Some(region) = self.cursor.region {
            let items = &mut self.module[region].items;
            if items.len() == items.capacity() {
                items.reserve(TYPICAL_ITEMS);
            }
            items.push(item);
        }
    }

    /// Ends the current region with a jump.
    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(region) = self.cursor.region.take() {
            self.module[region].terminator = terminator;
            self.module[region].location = self.location;
        }
    }

    /// Leaves an open node. A node with results ([`Module::add_result`]) ends each of its arms with this.
    pub fn break_(&mut self, node: Node, results: &[Value]) {
        self.terminate(Terminator::Break(node, Values::from_slice(results)));
    }

    pub fn continue_(&mut self, repeat: Node) {
        self.terminate(Terminator::Continue(repeat, Values::new()));
    }

    pub fn return_(&mut self, value: Option<Value>) {
        self.terminate(Terminator::Return(value));
    }

    /// The test of a `while` or `for` loop.
    pub fn break_unless(&mut self, condition: Value, node: Node) {
        self.begin_if(condition);
        self.begin_else();
        self.break_(node, &[]);
        self.end_node();
    }

    /// Opens an `If`, at its first arm.
    pub fn begin_if(&mut self, condition: Value) -> Node {
        let (node, [then, _]) = self.module.new_if(condition);
        self.open(node, Some(then))
    }

    /// Moves to the second arm of the innermost open node, an `If`.
    pub fn begin_else(&mut self) {
        self.cursor.region = self.module[self.innermost()].kind.region(1);
    }

    /// Opens a `Loop`, at its body.
    pub fn begin_loop(&mut self) -> Node {
        let (node, [body, _]) = self.module.new_loop();
        self.open(node, Some(body))
    }

    /// Moves to the `continuing` of the innermost open node, a `Loop`. It cannot see the body's values.
    pub fn begin_continuing(&mut self) {
        self.begin_else();
    }

    /// Ends `continuing` with the test of a `do`-`while` loop.
    pub fn repeat_if(&mut self, condition: Value) {
        let node = self.innermost();
        self.terminate(Terminator::RepeatIf {
            node,
            condition,
            when: true,
            next: Values::new(),
            results: Values::new(),
        });
    }

    /// Adds a loop whose body gets each index from zero up to `length`, an integer that is not negative.
    pub fn count_to(&mut self, length: Value, body: impl FnOnce(&mut Self, Value)) {
        let ty = self.type_of(length);
        let scalar = self.as_scalar(ty).expect("a length is a scalar");
        let (counter, [zero, one]) = (self.local(ty), [0, 1].map(|bits| self.const_scalar(scalar, bits)));
        let name = self.intern_name("i");
        self.set_name(counter, name);
        self.store(counter, zero);
        let repeat = self.begin_loop();
        let index = self.load(counter);
        let goes_on =
            self.op(if scalar.is_signed() { Op::SLessThan } else { Op::ULessThan }, Type::BOOL, &[index, length]);
        self.break_unless(goes_on, repeat);
        let index = self.load(counter);
        body(self, index);
        self.begin_continuing();
        let index = self.load(counter);
        let next = self.op(Op::IAdd, ty, &[index, one]);
        self.store(counter, next);
        self.end_node();
    }

    /// Opens a `Block`.
    pub fn begin_block(&mut self) -> Node {
        let (node, body) = self.module.new_block();
        self.open(node, Some(body))
    }

    /// Opens a `Switch`. Code is left out until its first case begins.
    pub fn begin_switch(&mut self, selector: Value) -> Node {
        let node = self.module.new_node(NodeKind::Switch { selector, cases: Vec::new() });
        self.open(node, None)
    }

    /// Adds a label to the innermost open node, a `Switch`: the bits of a case, or `None` for the default.
    /// The case before it falls through unless it jumped; labels with no code between them share a case.
    pub fn begin_case(&mut self, label: Option<u64>) {
        let node = self.innermost();
        let shared = self.cursor.region.filter(|&region| self.module[region].items.is_empty());
        let body = shared.unwrap_or_else(|| {
            self.terminate(Terminator::Fallthrough(node, Values::new()));
            self.module.new_region(Terminator::Break(node, Values::new()))
        });
        self.cursor.region = Some(body);
        let NodeKind::Switch { selector, .. } = self.module[node].kind else { panic!("a case needs an open switch") };
        let label = label.map(|bits| self.as_scalar(self.type_of(selector)).map_or(bits, |ty| ty.truncate(bits)));
        if let NodeKind::Switch { cases, .. } = &mut self.module[node].kind {
            if shared.is_none() {
                cases.push(Case { values: Default::default(), is_default: false, args: Values::new(), body });
            }
            if let Some(case) = cases.last_mut() {
                case.is_default |= label.is_none();
                case.values.extend(label);
            }
        }
    }

    /// Closes the innermost open node, and goes on after it.
    pub fn end_node(&mut self) {
        let node = self.innermost();
        if matches!(&self.module[node].kind, NodeKind::Switch { cases, .. } if !cases.iter().any(|case| case.is_default))
        {
            self.cursor.region = None;
            self.begin_case(None);
        }
        self.cursor.region = self.cursor.open.pop().and_then(|(_, outer)| outer);
    }

    fn open(&mut self, node: Node, first: Option<Region>) -> Node {
        self.module[node].location = self.location;
        self.push(Item::Node(node));
        self.cursor.open.push((node, self.cursor.region));
        self.cursor.region = first;
        node
    }

    fn innermost(&self) -> Node {
        self.cursor.open.last().expect("a node is open").0
    }
}

impl Deref for Builder {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}

impl DerefMut for Builder {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        &mut self.module
    }
}
