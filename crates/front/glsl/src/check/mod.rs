//! The checker: GLSL's rules, applied to each construct as the parser finds it.
//!
//! Whatever is wrong is reported and given the error type, which matches everything. So one mistake
//! makes one message, and checking goes on to the end of the file.

mod access;
mod blocks;
mod calls;
mod construct;
mod conversion;
mod directives;
mod feedback;
mod finish;
mod functions;
mod heaps;
mod interface;
mod limits;
mod link;
mod locations;
mod modes;
mod operators;
mod qualifiers;
mod report;
mod resources;
mod scopes;
mod statements;
mod types;
mod uniforms;
mod variables;

use rustc_hash::FxHashMap;
use scoria_lower::{ExprId, FunctionId, Program, StructId, Type};
use scoria_source::{Session, Span, Symbol, Version};
use scoria_spirv::Version as SpirvVersion;

pub(crate) use self::calls::Cost;
pub(crate) use self::functions::{Intrinsic, Prototype};
pub(crate) use self::interface::Arrayed;
pub(crate) use self::operators::Operator;
pub(crate) use self::qualifiers::{Marks, Qualifier, Qualifiers, Storage};
pub(crate) use self::report::Wanted;
pub(crate) use self::scopes::{Entity, Word};
pub(crate) use self::statements::{Attribute, Flow};
pub(crate) use self::types::Field;
pub(crate) use self::variables::Facts;
use crate::Options;
use crate::builtins::BuiltInState;
use crate::language::{Extension, Language};

/// Room that is never touched costs nothing, and most shaders fit in this.
const TYPICAL_EXPRESSIONS: usize = 2048;

/// An identifier where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

pub(crate) struct Checker<'a> {
    pub(crate) session: &'a mut Session,
    pub(crate) options: &'a Options<'a>,
    pub(crate) program: Program,
    pub(crate) language: Language,
    pub(crate) scopes: scopes::Scopes,
    pub(crate) modes: modes::Modes,
    pub(crate) built_ins: BuiltInState,
    /// The function being defined, and where in it the parser is.
    pub(crate) function: Option<FunctionId>,
    pub(crate) flow: Flow,
    /// What is known of each variable beyond what lowering needs.
    pub(crate) facts: Vec<Facts>,
    /// The extensions that `#extension` has named and not disabled since.
    named_extensions: Vec<Extension>,
    pragmas: directives::Pragmas,
    signatures: Vec<functions::Signature>,
    /// The last overload of each name, even if a prototype in a closed scope declared it.
    overload_sets: FxHashMap<Symbol, FunctionId>,
    calls: Vec<scoria_lower::Call>,
    claims: Vec<locations::Claim>,
    feedback: feedback::Feedback,
    resources: resources::Resources,
    uniforms: uniforms::Uniforms,
    link: link::Link,
    /// Where each name last stood among the members of a struct or block, which spares searching a long one.
    member_positions: FxHashMap<Symbol, usize>,
    /// The least length that each unsized member can have, from the constants that index it.
    member_lengths: FxHashMap<(StructId, u32), u32>,
    /// The blocks that end in an array whose size the application decides.
    open_blocks: Vec<StructId>,
    has_precise: bool,
    has_write_only: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        version: Option<Version>,
        span: Span,
        options: &'a Options<'a>,
        session: &'a mut Session,
    ) -> Self {
        let mut checker = Self {
            scopes: scopes::Scopes::new(session.names.count()),
            session,
            options,
            program: Program::with_capacity(TYPICAL_EXPRESSIONS),
            language: Language::new(version, options.stage, options.client),
            modes: modes::Modes::default(),
            built_ins: BuiltInState::default(),
            function: None,
            flow: Flow::NONE,
            facts: Vec::with_capacity(32),
            named_extensions: Vec::new(),
            pragmas: directives::Pragmas::default(),
            signatures: Vec::new(),
            overload_sets: FxHashMap::default(),
            calls: Vec::new(),
            claims: Vec::with_capacity(16),
            feedback: feedback::Feedback::default(),
            resources: resources::Resources::default(),
            uniforms: uniforms::Uniforms::default(),
            link: link::Link::default(),
            member_positions: FxHashMap::default(),
            member_lengths: FxHashMap::default(),
            open_blocks: Vec::new(),
            has_precise: false,
            has_write_only: false,
        };
        checker.check_version(version, span);
        checker
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.session.names.text(symbol)
    }

    #[inline]
    pub(crate) fn ty(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    pub(crate) fn spirv(&self) -> SpirvVersion {
        SpirvVersion::from_word(self.options.spirv).unwrap_or(SpirvVersion::V1_0)
    }
}
