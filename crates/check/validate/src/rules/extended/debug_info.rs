//! `NonSemantic.Shader.DebugInfo` and `OpenCL.DebugInfo.100`, from a table of what each operand is.
//!
//! The two sets have nearly the same instructions. Where the first has the id of a constant, the
//! second has a literal.

use scoria_spirv::{DebugBaseTypeAttributeEncoding, DebugCompositeType, DebugInfo, ExtSet, Info, Op, OperandKind};

use super::{import_version, remark};
use crate::fault::Check;
use crate::index::Node;
use crate::want::{BOOL, INT, U32};

use DebugInfo as D;
use Is::*;

pub(super) const FIRST_VERSION: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Is {
    Anything,
    Text,
    /// A 32-bit unsigned constant, or a literal in the OpenCL set.
    Number,
    /// A `Number` that may be specialized.
    Specializable,
    Constant,
    ConstantOrNone,
    Flag,
    Source,
    Scope,
    Type,
    TypeOrNone,
    TypeOrVoid,
    Only(DebugInfo),
    /// A number of elements: a constant, or a debug variable that holds it.
    Length,
    Index,
    Member,
    TemplateTarget,
    TemplateParameter,
    Class,
    FunctionOrNone,
    GlobalValue,
    LocalStorage,
}

/// The first operands of an instruction, and the pattern that any others repeat.
pub(super) fn pattern(kind: DebugInfo, set: ExtSet) -> (&'static [Is], &'static [Is]) {
    let is_open_cl = set == ExtSet::OpenClDebugInfo;
    match kind {
        D::DebugCompilationUnit => (&[Number, Number, Source, Number], &[]),
        D::DebugSource | D::DebugSourceContinued | D::DebugStoragePath => (&[Text, Text], &[]),
        D::DebugTypeBasic => (&[Text, ConstantOrNone, Number, Number, Number], &[]),
        D::DebugTypePointer | D::DebugTypeQualifier => (&[TypeOrNone, Number, Number], &[]),
        D::DebugTypeArray => (&[Type], &[Length]),
        D::DebugTypeVector => (&[Only(D::DebugTypeBasic), Number], &[]),
        D::DebugTypeMatrix => (&[Only(D::DebugTypeVector), Number, Flag], &[]),
        D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR => (&[Only(D::DebugTypeBasic)], &[Specializable]),
        D::DebugTypedef => (&[Text, Type, Source, Number, Number, Scope], &[]),
        D::DebugTypeFunction => (&[Number, TypeOrVoid], &[TypeOrNone]),
        D::DebugTypeEnum => (&[Text, TypeOrNone, Source, Number, Number, Scope, Constant, Number], &[Constant, Text]),
        D::DebugTypeComposite => {
            (&[Text, Number, Source, Number, Number, Scope, Text, ConstantOrNone, Number], &[Member])
        }
        D::DebugTypeMember if is_open_cl => (
            &[Text, Type, Source, Number, Number, Only(D::DebugTypeComposite), Constant, Constant, Number, Constant],
            &[],
        ),
        D::DebugTypeMember => (&[Text, Type, Source, Number, Number, Constant, Constant, Number, Constant], &[]),
        D::DebugTypeInheritance if is_open_cl => (&[Class, Class, Constant, Constant], &[]),
        D::DebugTypeInheritance => (&[Class, Constant, Constant, Number], &[]),
        D::DebugTypeTemplate => (&[TemplateTarget], &[TemplateParameter]),
        D::DebugTypeTemplateParameter => (&[Text, TypeOrNone, Anything, Source, Number, Number], &[]),
        D::DebugGlobalVariable => {
            (&[Text, Type, Source, Number, Number, Scope, Text, GlobalValue, Number, Only(D::DebugTypeMember)], &[])
        }
        D::DebugFunction if is_open_cl => (
            &[
                Text,
                Only(D::DebugTypeFunction),
                Source,
                Number,
                Number,
                Scope,
                Text,
                Number,
                Number,
                FunctionOrNone,
                Only(D::DebugFunctionDeclaration),
            ],
            &[],
        ),
        D::DebugFunction | D::DebugFunctionDeclaration => (
            &[
                Text,
                Only(D::DebugTypeFunction),
                Source,
                Number,
                Number,
                Scope,
                Text,
                Number,
                Number,
                Only(D::DebugFunctionDeclaration),
            ],
            &[],
        ),
        D::DebugFunctionDefinition => (&[Only(D::DebugFunction), FunctionOrNone], &[]),
        D::DebugLexicalBlock => (&[Source, Number, Number, Scope, Text], &[]),
        D::DebugScope => (&[Scope, Only(D::DebugInlinedAt)], &[]),
        D::DebugInlinedAt => (&[Number, Scope, Only(D::DebugInlinedAt)], &[]),
        D::DebugLocalVariable => (&[Text, Type, Source, Number, Number, Scope, Number, Number], &[]),
        D::DebugDeclare => (&[Only(D::DebugLocalVariable), LocalStorage, Only(D::DebugExpression)], &[]),
        D::DebugValue => (&[Only(D::DebugLocalVariable), Anything, Only(D::DebugExpression)], &[Index]),
        D::DebugOperation => (&[], &[Number]),
        D::DebugExpression => (&[], &[Only(D::DebugOperation)]),
        D::DebugLine => (&[Source, Number, Number, Number, Number], &[]),
        D::DebugBuildIdentifier => (&[Text, Number], &[]),
        D::DebugEntryPoint => (&[Only(D::DebugFunction), Only(D::DebugCompilationUnit), Text, Text], &[]),
        _ => (&[], &[]),
    }
}

pub(super) fn check(inst: Node<'_>, set: ExtSet, info: &Info) -> Check {
    let kind = D(info.value());
    remark(inst, info)?;
    let (first, repeated) = pattern(kind, set);
    for (at, (operand, &is)) in inst.args(2).zip(first.iter().chain(repeated.iter().cycle())).enumerate() {
        let spec = info.operands().get(at).or(info.operands().last());
        let is_literal =
            spec.is_some_and(|spec| !matches!(spec.kind, OperandKind::IdRef | OperandKind::PairIdRefIdRef));
        if let Some(wanted) = (!is_literal).then(|| unmet(operand, is, set)).flatten() {
            fail!(inst, "operand {} of {kind}, {operand}, must be {wanted}", at + 1);
        }
    }

    match kind {
        D::DebugTypeVector | D::DebugTypeMatrix => {
            require!(inst, matches!(number(inst, 3, set), Some(1..=4)), "the count of a {kind} must be 1 to 4")
        }
        D::DebugTypeEnum => require!(
            inst,
            inst.arg(8).constant().is_some_and(|size| size > 0),
            "the size of an enumeration must be above 0"
        ),
        D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR => {
            require!(inst, import_version(inst.arg(0)) > Some(FIRST_VERSION), "{kind} needs version 101 of its set");
        }
        D::DebugFunctionDefinition => {
            let function = inst.function();
            require!(inst, inst.block_index() == function.blocks.start, "{kind} must be in its function's first block");
            require!(inst, inst.arg(3).index() == function.nodes.start, "{kind} must name the function that it is in");
        }
        _ => {}
    }
    Ok(())
}

/// The value of the `Number` operand at `at`.
pub(super) fn number(inst: Node<'_>, at: usize, set: ExtSet) -> Option<u32> {
    if set == ExtSet::OpenClDebugInfo { inst.optional_word(at) } else { inst.arg(at).constant_u32() }
}

/// Which instruction of `set` this is.
pub(super) fn kind_of(node: Node<'_>, set: ExtSet) -> Option<DebugInfo> {
    node.extended().filter(|&(its_set, _)| its_set == set).map(|(_, number)| D(number))
}

/// Words for what `operand` should be, if it is not that.
fn unmet(operand: Node<'_>, is: Is, set: ExtSet) -> Option<&'static str> {
    let (op, kind) = (operand.op(), kind_of(operand, set));
    let is_one_of = |kinds: &[DebugInfo]| kind.is_some_and(|kind| kinds.contains(&kind));
    let is_none = kind == Some(D::DebugInfoNone);
    let is_type = || kind.and_then(D::info).is_some_and(|info| info.name().starts_with("DebugType"));
    let (holds, wanted) = match is {
        Anything => (true, ""),
        Text => (op == Op::String, "an OpString"),
        Number => (op == Op::Constant && operand.is(U32), "a 32-bit unsigned OpConstant"),
        Specializable => (operand.is_constant() && operand.is(U32), "a 32-bit unsigned constant"),
        Constant => (op == Op::Constant, "an OpConstant"),
        ConstantOrNone => (op == Op::Constant || is_none, "an OpConstant or DebugInfoNone"),
        Flag => (operand.is_constant() && operand.is(BOOL), "a Boolean constant"),
        Source => (kind == Some(D::DebugSource), "a DebugSource"),
        Scope => (
            is_one_of(&[D::DebugCompilationUnit, D::DebugFunction, D::DebugLexicalBlock, D::DebugTypeComposite]),
            "a lexical scope",
        ),
        Type => (is_type(), "a debug type"),
        TypeOrNone => (is_type() || is_none, "a debug type or DebugInfoNone"),
        TypeOrVoid => (is_type() || is_none || op == Op::TypeVoid, "a debug type or void"),
        Only(wanted) => (kind == Some(wanted), wanted.info().map_or("", Info::name)),
        Length | Index if is_one_of(&[D::DebugGlobalVariable, D::DebugLocalVariable]) => {
            let ty = operand.arg(3);
            let is_unsigned = number(ty, 4, set) == Some(DebugBaseTypeAttributeEncoding::Unsigned.0);
            (
                kind_of(ty, set) == Some(D::DebugTypeBasic) && (is_unsigned || is == Index),
                "a variable of an unsigned integer type",
            )
        }
        Length if set == ExtSet::OpenClDebugInfo => {
            (operand.constant().is_some_and(|length| length > 0), "an integer OpConstant above 0")
        }
        Length => (
            operand.is_constant() && operand.is(INT.bits(32 | 64)),
            "an integer constant, or a debug variable that holds one",
        ),
        Index => (operand.is(INT) && !operand.is_type(), "an integer, or a debug variable that holds one"),
        Member => (
            is_one_of(&[D::DebugTypeMember, D::DebugFunction, D::DebugFunctionDeclaration, D::DebugTypeInheritance]),
            "a member, a function or a DebugTypeInheritance",
        ),
        TemplateTarget => {
            (is_one_of(&[D::DebugTypeComposite, D::DebugFunction]), "a DebugTypeComposite or a DebugFunction")
        }
        TemplateParameter => (
            is_one_of(&[
                D::DebugTypeTemplateParameter,
                D::DebugTypeTemplateTemplateParameter,
                D::DebugTypeTemplateParameterPack,
            ]),
            "a template parameter",
        ),
        Class => (
            kind == Some(D::DebugTypeComposite) && number(operand, 3, set) != Some(DebugCompositeType::Union.0),
            "a class or a struct",
        ),
        FunctionOrNone => (op == Op::Function || is_none, "an OpFunction"),
        GlobalValue => {
            (operand.is_variable() || operand.is_constant() || is_none, "a variable, a constant or DebugInfoNone")
        }
        LocalStorage => (operand.is_variable() || op == Op::FunctionParameter, "a variable or a parameter"),
    };
    (!holds).then_some(wanted)
}
