//! The state of one compile, and the hand-over to lowering at its end.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use scoria_ir::Module;
use scoria_lower::{Call, CallFault, EmitOptions, FunctionId, Program, StmtId, StmtKind, Types, VariableId, emit};
use scoria_source::{Session, Span, Symbol};
use scoria_spirv::{BuiltIn, SourceLanguage, Version};

use crate::Options;
use crate::annotations::Attribute;
use crate::check::{Function, Overloads, Part, ReadOnlyObject, Resources, Term};
use crate::entry::Interfaces;
use crate::parse::{DeferredBody, Template, Tokens};
use crate::scopes::{ScopeId, Scopes};
use crate::types::TypeTable;

/// An error, which has been reported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Checked<T> = Result<T, Reported>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

/// Where the parser is. It is put aside whole while a template or a method is read elsewhere.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    /// The index of the next token.
    pub(crate) position: usize,
    pub(crate) scope: ScopeId,
    pub(crate) function: Option<FunctionId>,
    pub(crate) this: Option<Term>,
    pub(crate) can_break: bool,
    pub(crate) can_continue: bool,
    /// Whether `>` ends an expression, as it does among a template's arguments.
    pub(crate) in_angles: bool,
}

impl Context {
    pub(crate) fn at(position: usize, scope: ScopeId) -> Self {
        Self { position, scope, function: None, this: None, can_break: false, can_continue: false, in_angles: false }
    }
}

pub(crate) struct Front<'a> {
    pub(crate) options: &'a Options<'a>,
    pub(crate) session: &'a mut Session,
    pub(crate) tokens: Tokens,
    pub(crate) context: Context,
    /// The construct being checked. New expressions and errors are put down to it.
    pub(crate) here: Span,
    pub(crate) nesting: u32,
    /// While something is only being tried: whether it has failed. Errors then go unreported.
    pub(crate) trial: Option<bool>,
    /// The uses of the templates that are being instantiated, innermost last.
    pub(crate) instantiations: Vec<Span>,

    pub(crate) program: Program,
    pub(crate) types: TypeTable,
    pub(crate) scopes: Scopes,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) templates: Vec<Template>,
    pub(crate) overloads: Vec<Overloads>,
    /// By [`FunctionId`].
    pub(crate) functions: Vec<Function>,
    pub(crate) deferred: VecDeque<DeferredBody>,
    pub(crate) calls: Vec<Call>,
    pub(crate) read_only_objects: Vec<ReadOnlyObject>,
    pub(crate) parts: Vec<Part>,
    /// The statements of every open block.
    pub(crate) stmts: Vec<StmtId>,
    /// The statements that give static variables their first values.
    pub(crate) prologue: Vec<StmtId>,
    pub(crate) has_precise: bool,

    pub(crate) resources: Resources,
    pub(crate) interfaces: Interfaces,
    /// The variables of the built-in inputs, which all code shares.
    pub(crate) built_ins: FxHashMap<BuiltIn, VariableId>,
}

impl<'a> Front<'a> {
    pub(crate) fn new(options: &'a Options<'a>, session: &'a mut Session) -> Self {
        Self {
            options,
            session,
            tokens: Tokens::default(),
            context: Context::at(0, ScopeId::GLOBAL),
            here: Span::NONE,
            nesting: 0,
            trial: None,
            instantiations: Vec::new(),
            program: Program::with_capacity(512),
            types: TypeTable::default(),
            scopes: Scopes::new(),
            attributes: Vec::new(),
            templates: Vec::new(),
            overloads: Vec::new(),
            functions: Vec::new(),
            deferred: VecDeque::new(),
            calls: Vec::new(),
            read_only_objects: Vec::new(),
            parts: Vec::new(),
            stmts: Vec::new(),
            prologue: Vec::new(),
            has_precise: false,
            resources: Resources::default(),
            interfaces: Interfaces::default(),
            built_ins: FxHashMap::default(),
        }
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.session.names.text(symbol)
    }

    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.session.names.intern(text)
    }

    pub(crate) fn lower_types(&mut self) -> &mut Types {
        &mut self.program.types
    }

    pub(crate) fn push_stmt(&mut self, kind: StmtKind) {
        self.stmts.push(self.program.add_stmt(kind, self.here));
    }

    /// Gathers the statements that were pushed after the first `mark`.
    pub(crate) fn take_block(&mut self, mark: usize) -> StmtId {
        let block = match self.stmts[mark..] {
            [only] => only,
            ref all => {
                let list = self.program.stmt_list(all);
                self.program.add_stmt(StmtKind::Block(list), self.here)
            }
        };
        self.stmts.truncate(mark);
        block
    }

    pub(crate) fn finish(mut self) -> Option<Module> {
        let entries = self.entry_points();
        self.read_deferred_bodies();
        self.check_offsets();
        let entries = entries.ok()?;
        let roots: Vec<FunctionId> = entries.iter().map(|entry| entry.function).collect();
        for (call, fault) in self.program.call_faults(std::mem::take(&mut self.calls), &roots) {
            let name = self.text(self.program[call.callee].name);
            let message = match fault {
                CallFault::Recursive => format!("this call of `{name}` is recursive, which HLSL forbids"),
                CallFault::Undefined => format!("`{name}` is called but never defined"),
            };
            self.error_at(call.span, message);
        }
        self.protect_read_only_objects();
        self.assign_bindings();
        if self.session.diagnostics.has_errors() {
            return None;
        }
        if self.has_precise {
            self.program.propagate_precise();
        }
        let options = EmitOptions {
            version: self.options.spirv,
            language: SourceLanguage::HLSL,
            language_version: self.options.shader_model.0 * 100 + self.options.shader_model.1 * 10,
            storage_buffer_class: self.options.spirv >= Version::V1_3,
            line_info: self.options.line_info,
            debugger: self.options.debugger,
            forward_locals: self.options.optimizing && !self.options.line_info,
        };
        let module = emit(&self.program, &entries, &options, self.session);
        (!self.session.diagnostics.has_errors()).then_some(module)
    }
}
