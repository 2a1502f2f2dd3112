//! A checked translation unit: its variables, statements, functions and entry point.

use rustc_hash::FxHashMap;
use scoria_source::{Span, Symbol};
use scoria_spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, LoopControl, SelectionControl, StorageClass,
};

use crate::{Block, Expr, ExprId, ExprKind, List, Precision, Type, TypeKind, Types};

id_type!(VariableId);
id_type!(FunctionId);
id_type!(StmtId);

flag_set! {
    /// How memory may be accessed, and who sees the accesses.
    pub Access(u16) {
        READ_ONLY = 0,
        WRITE_ONLY = 1,
        RESTRICT = 2,
        VOLATILE = 3,
        COHERENT = 4,
        DEVICE_COHERENT = 5,
        QUEUE_FAMILY_COHERENT = 6,
        WORKGROUP_COHERENT = 7,
        SUBGROUP_COHERENT = 8,
        SHADER_CALL_COHERENT = 9,
        NON_PRIVATE = 10,
        NON_TEMPORAL = 11,
    }
}

/// What follows a decoration or an execution mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arguments {
    None,
    Word(u32),
    /// Constants, or operands such as [`ExprKind::Literal`].
    List(List<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decorate(pub Decoration, pub Arguments);

impl Decorate {
    pub fn flag(decoration: Decoration) -> Self {
        Self(decoration, Arguments::None)
    }

    pub fn word(decoration: Decoration, word: u32) -> Self {
        Self(decoration, Arguments::Word(word))
    }

    /// Its one word, if it is of this kind.
    pub fn word_of(self, kind: Decoration) -> Option<u32> {
        if let Arguments::Word(word) = self.1 { (self.0 == kind).then_some(word) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A local variable or a parameter.
    Local,
    /// A variable that is left out of the module unless some code uses it.
    Global,
    /// A variable that is in the module whether or not it is used.
    Interface,
    /// A specialization constant. The initializer is its default, and a decoration gives its id.
    Specialization,
    /// An array of descriptors that lies over a descriptor heap.
    Heap { stride: Option<u32> },
    /// A block that lies over a descriptor heap, `offset` bytes in.
    HeapBlock { of_samplers: bool, offset: Option<ExprId>, row_major: bool },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Option<Symbol>,
    pub span: Span,
    /// A front end may give an unsized array its length at any time before lowering.
    pub ty: Type,
    pub role: Role,
    pub storage: StorageClass,
    pub access: Access,
    pub precision: Precision,
    pub precise: bool,
    pub non_uniform: bool,
    /// Whether it needs memory: it is assigned to, pointed at or indexed at run time.
    pub needs_memory: bool,
    /// A global's first value, which is not [`Constness::Runtime`](crate::Constness::Runtime).
    pub initializer: Option<ExprId>,
    pub decorations: Vec<Decorate>,
    /// Makes an interface block of its type, which is a plain struct or an array of those.
    pub block: Option<Block>,
}

impl Variable {
    pub fn new(name: Option<Symbol>, span: Span, ty: Type, role: Role, storage: StorageClass) -> Self {
        Self {
            name,
            span,
            ty,
            role,
            storage,
            access: Access::NONE,
            precision: Precision::None,
            precise: false,
            non_uniform: false,
            needs_memory: false,
            initializer: None,
            decorations: Vec::new(),
            block: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    pub direction: Direction,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    pub span: Span,
    pub result: Type,
    pub precision: Precision,
    pub precise: bool,
    pub control: FunctionControl,
    pub parameters: Vec<Parameter>,
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Constants of the selector's type.
    pub labels: List<ExprId>,
    pub is_default: bool,
    /// Falls through to the next case at its end.
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub condition: Option<ExprId>,
    /// Whether the condition is tested before the body, or else after it.
    pub tests_first: bool,
    pub step: Option<ExprId>,
    pub body: StmtId,
    pub control: LoopControl,
    /// The literals that `control` takes.
    pub control_operands: List<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Evaluate(ExprId),
    /// Starts the life of a local. Every use of it must be in the rest of the enclosing block,
    /// unless it [needs memory](Variable::needs_memory).
    Declare(VariableId, Option<ExprId>),
    Block(List<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
        control: SelectionControl,
    },
    Switch {
        selector: ExprId,
        cases: List<Case>,
        control: SelectionControl,
    },
    Loop(Loop),
    Break,
    Continue,
    Return(FunctionId, Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// What the pipeline starts.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name in the module.
    pub name: Symbol,
    pub function: FunctionId,
    pub model: ExecutionModel,
    pub modes: Vec<(ExecutionMode, Arguments)>,
    /// Runs before the function's body, to give globals their run-time initial values.
    pub prologue: Vec<StmtId>,
    /// A constant to publish as the `WorkgroupSize` built-in.
    pub workgroup_size: Option<ExprId>,
}

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub vulkan_memory_model: bool,
    pub has_heap_blocks: bool,
    /// Capabilities and extensions that the module's instructions do not imply.
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<Symbol>,
    /// The source language's extensions that were enabled.
    pub source_extensions: Vec<Symbol>,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) stmts: Vec<Stmt>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    pub(crate) scalar_pool: Vec<u64>,
    expr_pool: Vec<ExprId>,
    stmt_pool: Vec<StmtId>,
    case_pool: Vec<Case>,
    /// The first expression seen with each structure, among those that are part of a type.
    pub(crate) by_structure: FxHashMap<Vec<u64>, ExprId>,
    pub(crate) canonical: FxHashMap<ExprId, ExprId>,
}

index_by!(Program, ExprId => exprs: Expr);
index_by!(Program, StmtId => stmts: Stmt);
index_by!(Program, VariableId => variables: Variable);
index_by!(Program, FunctionId => functions: Function);

macro_rules! pool {
    ($add:ident, $item:ty, $field:ident) => {
        impl Program {
            pub fn $add(&mut self, items: &[$item]) -> List<$item> {
                List::append(&mut self.$field, items)
            }
        }

        impl std::ops::Index<List<$item>> for Program {
            type Output = [$item];
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.$field[list.range()]
            }
        }
    };
}

pool!(list, ExprId, expr_pool);
pool!(stmt_list, StmtId, stmt_pool);
pool!(case_list, Case, case_pool);

impl Program {
    /// A program with room for about this many expressions, so that its pools seldom move.
    pub fn with_capacity(exprs: usize) -> Self {
        Self {
            exprs: Vec::with_capacity(exprs),
            stmts: Vec::with_capacity(exprs / 8),
            variables: Vec::with_capacity(exprs / 16),
            scalar_pool: Vec::with_capacity(exprs / 4),
            expr_pool: Vec::with_capacity(exprs / 8),
            ..Self::default()
        }
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId::new(self.variables.len() - 1)
    }

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.stmts.push(Stmt { kind, span });
        StmtId::new(self.stmts.len() - 1)
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub fn variables(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len()).map(VariableId::new)
    }

    /// What a part, element or swizzle is taken from.
    pub fn whole_of(&self, expr: ExprId) -> Option<ExprId> {
        match self[expr].kind {
            ExprKind::Part(whole, _) | ExprKind::Index(whole, _) | ExprKind::Swizzle(whole, _) => Some(whole),
            ExprKind::NonUniform(whole) => Some(whole),
            _ => None,
        }
    }

    /// The expression at the start of a chain of accesses.
    pub fn root(&self, mut expr: ExprId) -> ExprId {
        while let Some(whole) = self.whole_of(expr) {
            expr = whole;
        }
        expr
    }

    pub fn root_variable(&self, expr: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self[self.root(expr)].kind { Some(variable) } else { None }
    }

    /// The storage class of the place that `expr` names, if it names one.
    pub fn storage(&self, expr: ExprId) -> Option<StorageClass> {
        match self[self.root(expr)].kind {
            ExprKind::Variable(variable) if self[variable].role != Role::Specialization => Some(self[variable].storage),
            ExprKind::Dereference(pointer) => Some(match self.types.kind(self[pointer].ty) {
                TypeKind::BufferPointer(_) => StorageClass::StorageBuffer,
                TypeKind::BufferType(id) => self.types[id].buffer_class(),
                _ => StorageClass::PhysicalStorageBuffer,
            }),
            _ => None,
        }
    }

    /// The qualifiers of a place: its variable's, and those of each member on the way.
    pub fn access(&self, mut expr: ExprId) -> Access {
        let mut access = Access::NONE;
        loop {
            match self[expr].kind {
                // A reference's qualifiers describe what it points to, and not the reference.
                ExprKind::Variable(variable) if self.types.as_reference(self[variable].ty).is_none() => {
                    access |= self[variable].access;
                }
                ExprKind::Part(whole, index) => {
                    if let Some(id) = self.types.as_struct(self[whole].ty) {
                        access |= self.types[id].members[index as usize].access;
                    }
                }
                ExprKind::Dereference(buffer)
                    if matches!(self.types.kind(self[buffer].ty), TypeKind::BufferType(_)) =>
                {
                    access |= self.access(buffer);
                }
                _ => {}
            }
            match self.whole_of(expr) {
                Some(whole) => expr = whole,
                None => return access,
            }
        }
    }

    /// Calls `visit` on each direct operand of `kind`, in the order of evaluation.
    #[inline]
    pub fn for_operands(&self, kind: ExprKind, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match kind {
            Part(a, _)
            | Swizzle(a, _)
            | Dereference(a)
            | RuntimeLength(a)
            | Unary(_, a)
            | Convert(a)
            | Saturate(a)
            | NonUniform(a)
            | Shared(a)
            | Address(a) => visit(a),
            Index(a, b) | Binary(_, a, b) | Assign(a, b) | Sequence(a, b) | Update { target: a, value: b, .. } => {
                visit(a);
                visit(b);
            }
            Conditional(a, b, c) | TexelAddress(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Output { target, copy_in, copy_out } => {
                [target].into_iter().chain(copy_in).chain([copy_out]).for_each(visit)
            }
            Construct(list)
            | Call(_, list)
            | Standard(_, list)
            | Instruction(_, list)
            | TexelOperands { operands: list, .. } => self[list].iter().copied().for_each(visit),
            Error
            | Constant
            | Zero
            | Unreadable
            | Variable(_)
            | Current
            | Literal(_)
            | LiteralString(_)
            | String(_)
            | Import(_)
            | TypeId
            | Function(_)
            | MemoryOperands { .. }
            | DeviceScope => {}
        }
    }
}
