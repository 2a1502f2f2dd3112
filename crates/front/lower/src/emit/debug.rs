//! What a debugger needs to show source: `NonSemantic.Shader.DebugInfo.100`'s types, scopes, variables and lines.
//!
//! Each method here does nothing unless that information was asked for.

use rustc_hash::FxHashMap;
use scoria_ir::{self as ir, ExtSet, Operand, Operands, Value};
use scoria_source::{FileId, Location, Span, Symbol};
use scoria_spirv::{DebugInfo as Inst, Op, StorageClass};

use super::Emitter;
use super::variables::Binding;
use crate::{
    Function, ImageClass, Layout, List, Packing, Scalar, StmtId, StmtKind, StructId, Type, TypeKind, Variable,
};

/// Whether a debugger gets the text of each file, or only its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debugger {
    WithoutSource,
    WithSource,
}

/// The most bytes in one `OpString`.
const STRING_BYTES: usize = 4 * (u16::MAX as usize - 3);

/// The set's flags, encodings and tags.
const PUBLIC: u32 = 0x3;
const LOCAL: u32 = 0x4;
const DEFINITION: u32 = 0x8;
const ADDRESS: u32 = 1;
const STRUCTURE: u32 = 1;

/// What has been described so far.
pub(super) struct Description {
    set: ExtSet,
    unit: Value,
    none: Value,
    /// The empty expression.
    expression: Value,
    sources: FxHashMap<FileId, Value>,
    types: FxHashMap<Type, Operand>,
    functions: FxHashMap<ir::Function, Value>,
    lines: FxHashMap<(FileId, u32), Value>,
    scope: Scope,
    /// A reference may point to its own type, and the set has no forward references.
    is_behind_reference: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    lexical: Value,
    /// The `DebugScope` that names it.
    marker: Value,
}

impl Emitter<'_> {
    fn description(&mut self) -> &mut Description {
        self.debug.as_mut().expect("only a module with debug information is described")
    }

    fn debug_operands(&mut self, inst: Inst, arguments: &[Operand]) -> Operands {
        let head = [self.description().set.into(), inst.0.into()];
        // The set takes numbers as constants.
        let as_id = |&argument: &Operand| argument.literal().map_or(argument, |word| self.b.const_u32(word).into());
        head.into_iter().chain(arguments.iter().map(as_id)).collect()
    }

    fn debug_global(&mut self, inst: Inst, arguments: &[Operand]) -> Value {
        let operands = self.debug_operands(inst, arguments);
        self.b.new_global(Op::ExtInst, ir::Type::VOID, &operands)
    }

    /// An instruction that no region holds yet.
    fn debug_inst(&mut self, inst: Inst, arguments: &[Operand]) -> Value {
        let operands = self.debug_operands(inst, arguments);
        self.b.new_inst(Op::ExtInst, ir::Type::VOID, &operands)
    }

    fn place_debug_inst(&mut self, inst: Inst, arguments: &[Operand]) {
        let operands = self.debug_operands(inst, arguments);
        self.b.inst(Op::ExtInst, ir::Type::VOID, &operands);
    }

    fn string(&mut self, text: &str) -> Operand {
        self.b.intern_name(text).into()
    }

    fn debug_name(&mut self, name: Option<Symbol>) -> Operand {
        match name {
            Some(name) => self.name(name).into(),
            None => self.string(""),
        }
    }

    pub(super) fn begin_debug_info(&mut self) {
        let Some(main) = self.session.sources.file_ids().next().filter(|_| self.options.debugger.is_some()) else {
            return;
        };
        let set = self.b.ext_set("NonSemantic.Shader.DebugInfo.100");
        let [none, expression] = [Inst::DebugInfoNone, Inst::DebugExpression]
            .map(|inst| self.b.new_global(Op::ExtInst, ir::Type::VOID, &[set.into(), inst.0.into()]));
        let (sources, types, functions, lines) = Default::default();
        let scope = Scope { lexical: none, marker: none };
        self.debug = Some(Box::new(Description {
            set,
            unit: none,
            none,
            expression,
            sources,
            types,
            functions,
            lines,
            scope,
            is_behind_reference: false,
        }));
        let (version, dwarf_version, source) = (1, 4, self.debug_source(main));
        let arguments = [version.into(), dwarf_version.into(), source.into(), self.options.language.0.into()];
        self.description().unit = self.debug_global(Inst::DebugCompilationUnit, &arguments);
    }

    fn debug_source(&mut self, id: FileId) -> Value {
        if let Some(&known) = self.description().sources.get(&id) {
            return known;
        }
        let sources = &self.session.sources;
        let file = sources.file(id).filter(|_| self.options.debugger == Some(Debugger::WithSource));
        let (mut strings, mut text) = (vec![self.b.intern_name(sources.name(id))], file.map_or("", |file| file.text()));
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(STRING_BYTES));
            strings.push(self.b.intern_name(piece));
            text = rest;
        }
        let strings: Vec<Operand> = strings.into_iter().map(Operand::String).collect();
        let source = self.debug_global(Inst::DebugSource, &strings[..strings.len().min(2)]);
        for &piece in strings.iter().skip(2) {
            self.debug_global(Inst::DebugSourceContinued, &[piece]);
        }
        self.description().sources.insert(id, source);
        source
    }

    /// A source, a line and a column.
    fn debug_position(&mut self, span: Span) -> [Operand; 3] {
        let sources = &self.session.sources;
        let at =
            sources.location(span).or_else(|| Some(Location { file: sources.file_ids().next()?, line: 0, column: 0 }));
        match at {
            Some(at) => [self.debug_source(at.file).into(), at.line.into(), 0.into()],
            None => [self.description().none.into(), 0.into(), 0.into()],
        }
    }

    /// The `DebugLine` and the `DebugScope` of code at `at`.
    #[inline]
    pub(super) fn debug_place(&mut self, at: Location) -> Option<(Value, Value)> {
        let known = self.debug.as_ref()?.lines.get(&(at.file, at.line)).copied();
        let line = known.unwrap_or_else(|| {
            let source = self.debug_source(at.file);
            self.debug_inst(Inst::DebugLine, &[source.into(), at.line.into(), at.line.into(), 0.into(), 0.into()])
        });
        self.description().lines.insert((at.file, at.line), line);
        Some((line, self.description().scope.marker))
    }

    fn set_scope(&mut self, lexical: Value) {
        let marker = self.debug_inst(Inst::DebugScope, &[lexical.into()]);
        self.description().scope = Scope { lexical, marker };
    }

    /// Opens a scope for a block that declares something, and gives the scope to go back to.
    #[inline]
    pub(super) fn enter_scope(&mut self, block: List<StmtId>, span: Span) -> Option<Scope> {
        let outer = self.debug.as_ref()?.scope;
        let program = self.program;
        program[block].iter().find(|&&stmt| matches!(program[stmt].kind, StmtKind::Declare(..)))?;
        let [source, line, column] = self.debug_position(span);
        let lexical = self.debug_global(Inst::DebugLexicalBlock, &[source, line, column, outer.lexical.into()]);
        self.set_scope(lexical);
        Some(outer)
    }

    #[inline]
    pub(super) fn leave_scope(&mut self, outer: Option<Scope>) {
        if let Some(outer) = outer {
            self.description().scope = outer;
        }
    }

    /// Makes a function the current scope.
    pub(super) fn describe_function(&mut self, source: &Function, function: ir::Function) {
        let Some(unit) = self.debug.as_ref().map(|debug| debug.unit) else { return };
        let program = self.program;
        let types = [source.result].into_iter().chain(source.parameters.iter().map(|it| program[it.variable].ty));
        let signature: Operands = [PUBLIC.into()].into_iter().chain(types.map(|ty| self.debug_type(ty))).collect();
        let (name, ty) = (self.debug_name(Some(source.name)), self.debug_global(Inst::DebugTypeFunction, &signature));
        let [file, line, column] = self.debug_position(source.span);
        let arguments = [name, ty.into(), file, line, column, unit.into(), name, PUBLIC.into(), line];
        let lexical = self.debug_global(Inst::DebugFunction, &arguments);
        self.description().functions.insert(function, lexical);
        self.set_scope(lexical);
    }

    /// The first instruction of the function that is the current scope.
    pub(super) fn define_function(&mut self, function: ir::Function) {
        if let Some(lexical) = self.debug.as_ref().map(|debug| debug.scope.lexical) {
            self.place_debug_inst(Inst::DebugFunctionDefinition, &[lexical.into(), function.into()]);
        }
    }

    pub(super) fn describe_entry_point(&mut self, function: ir::Function) {
        let Some(debug) = &self.debug else { return };
        let (lexical, unit) = (debug.functions[&function], debug.unit);
        let (compiler, command_line) = (self.string("Scoria"), self.string(""));
        self.debug_global(Inst::DebugEntryPoint, &[lexical.into(), unit.into(), compiler, command_line]);
    }

    pub(super) fn describe_global(&mut self, global: Value, variable: &Variable) {
        let Some(unit) = self.debug.as_ref().map(|debug| debug.unit) else { return };
        let (name, ty) = (self.debug_name(variable.name), self.debug_type(variable.ty));
        let [file, line, column] = self.debug_position(variable.span);
        let arguments = [name, ty, file, line, column, unit.into(), name, global.into(), DEFINITION.into()];
        self.debug_global(Inst::DebugGlobalVariable, &arguments);
    }

    /// `position` counts a function's parameters from 1. Handles are left out: legalization replaces them with globals.
    #[inline]
    pub(super) fn describe_local(&mut self, binding: Binding, variable: &Variable, position: Option<u32>) {
        let Some(debug) = self.debug.as_ref().filter(|_| variable.name.is_some()) else { return };
        let (scope, expression) = (debug.scope.lexical, debug.expression);
        let (inst, held) = match binding {
            _ if self.program.types.holds(variable.ty, crate::Contents::OPAQUE | crate::Contents::BUFFER_POINTER) => {
                return;
            }
            Binding::Pointer(pointer) => (Inst::DebugDeclare, pointer),
            Binding::Value(value) => (Inst::DebugValue, value),
            Binding::Unbound => return,
        };
        let (name, ty) = (self.debug_name(variable.name), self.debug_type(variable.ty));
        let [file, line, column] = self.debug_position(variable.span);
        let mut arguments = Operands::from_slice(&[name, ty, file, line, column, scope.into(), LOCAL.into()]);
        arguments.extend(position.map(Operand::Literal));
        let local = self.debug_global(Inst::DebugLocalVariable, &arguments);
        self.place_debug_inst(inst, &[local.into(), held.into(), expression.into()]);
    }

    fn debug_type(&mut self, ty: Type) -> Operand {
        if let Some(&known) = self.description().types.get(&ty) {
            return known;
        }
        let types = &self.program.types;
        let made = match (types.kind(ty), ty.shape()) {
            (TypeKind::Void, _) => return ir::Type::VOID.into(),
            (_, Some(shape)) if shape.is_scalar() => {
                self.basic_type(shape.scalar.glsl_spelling().0, shape.scalar.width(), encoding(shape.scalar))
            }
            (_, Some(shape)) if shape.is_vector() => {
                let scalar = self.debug_type(Type::scalar(shape.scalar));
                self.debug_global(Inst::DebugTypeVector, &[scalar, shape.rows.into()])
            }
            (_, Some(shape)) => {
                let (column, is_column_major) = (self.debug_type(shape.column()), self.b.const_bool(true));
                self.debug_global(Inst::DebugTypeMatrix, &[column, shape.columns.into(), is_column_major.into()])
            }
            (TypeKind::Array(element, length), _) => {
                let element = self.debug_type(element);
                self.debug_global(Inst::DebugTypeArray, &[element, length.nominal().unwrap_or(0).into()])
            }
            (TypeKind::Struct(id), _) => self.struct_type(id),
            (TypeKind::Reference(_), _) if self.description().is_behind_reference => {
                return self.basic_type("address", 64, ADDRESS).into();
            }
            (TypeKind::Reference(id), _) => {
                self.description().is_behind_reference = true;
                let block = self.struct_type(id);
                self.description().is_behind_reference = false;
                let class = StorageClass::PhysicalStorageBuffer.0;
                self.debug_global(Inst::DebugTypePointer, &[block.into(), class.into(), 0.into()])
            }
            (TypeKind::Image(image), _) if image.class == ImageClass::Combined => {
                self.opaque_type("type.sampled.image")
            }
            (TypeKind::Image(_), _) => self.opaque_type("type.image"),
            (TypeKind::Sampler { .. }, _) => self.opaque_type("type.sampler"),
            _ => self.opaque_type("type.opaque"),
        };
        self.description().types.insert(ty, made.into());
        made.into()
    }

    fn basic_type(&mut self, name: &str, bits: u32, encoding: u32) -> Value {
        let (name, bits) = (self.string(name), if bits == 1 { 32 } else { bits });
        self.debug_global(Inst::DebugTypeBasic, &[name, bits.into(), encoding.into(), 0.into()])
    }

    /// By convention such a type has no size, and `@` before its name.
    fn opaque_type(&mut self, name: &str) -> Value {
        let (names, none) = ([self.string(&format!("@{name}")), self.string(name)], self.description().none);
        self.composite_type(names, Span::NONE, none.into(), &[])
    }

    fn struct_type(&mut self, id: StructId) -> Value {
        let types = &self.program.types;
        let tight = Layout { packing: Packing::Scalar, row_major: false };
        let layout = types[id].block.and_then(|block| block.layout).unwrap_or(tight);
        let (offsets, mut members, mut end) = (self.layouts.offsets(types, id, layout), Vec::new(), 0);
        for (member, &offset) in types[id].members.iter().zip(offsets.iter()) {
            let size = self.layouts.footprint(types, member.ty, layout.of_member(member)).size;
            let [offset, size] = [offset, size].map(|bytes| bytes.saturating_mul(8));
            let (name, ty) = (self.debug_name(Some(member.name)), self.debug_type(member.ty));
            let [file, line, column] = self.debug_position(member.span);
            let arguments = [name, ty, file, line, column, offset.into(), size.into(), PUBLIC.into()];
            members.push(self.debug_global(Inst::DebugTypeMember, &arguments).into());
            end = end.max(offset.saturating_add(size));
        }
        let (name, span) =
            (self.debug_name(types[id].name), types[id].members.first().map_or(Span::NONE, |it| it.span));
        self.composite_type([name; 2], span, end.into(), &members)
    }

    fn composite_type(
        &mut self,
        [name, linkage]: [Operand; 2],
        span: Span,
        size: Operand,
        members: &[Operand],
    ) -> Value {
        let ([file, line, column], unit) = (self.debug_position(span), self.description().unit);
        let head = [name, STRUCTURE.into(), file, line, column, unit.into(), linkage, size, PUBLIC.into()];
        self.debug_global(Inst::DebugTypeComposite, &[&head, members].concat())
    }
}

fn encoding(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 2,
        _ if scalar.is_float() => 3,
        _ if scalar.is_signed() => 4,
        _ => 6,
    }
}
