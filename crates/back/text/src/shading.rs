//! The instructions that GLSL and HLSL write alike: loads, stores, calls, and the parts of composites.

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Module, Node, NodeKind, Operand, Type, TypeKind, Value};
use scoria_spirv::{
    BuiltIn, Decoration, ExecutionMode, GlslStd450, LoopControl, MemorySemantics, Op, SelectionControl,
};

use crate::{Error, Expr, LANES, Language, Names, Result, Statement, runs, store};

/// A language whose variables, members and parameters have the types of the values that they hold.
pub trait Shading<'m>: Language<'m> {
    fn names(&mut self) -> &mut Names<'m>;

    /// What a pointer points to. `is_non_uniform` is what its user says of it.
    fn place(&mut self, pointer: Value, is_non_uniform: bool) -> Result<Expr>;

    fn construct(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr>;

    fn literal(&mut self, scalar: Scalar, bits: u64) -> Result<Expr>;

    fn zero(&mut self, ty: Type) -> Result<Expr>;

    /// An instruction without effects, which may also be part of a specialization constant.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr>;

    /// Declares a global with a value's name and type: a constant, or without a definition a variable.
    fn declare_constant(&mut self, value: Value, definition: Option<&Expr>) -> Result<()>;

    /// Declares a specialization constant that a host can set.
    fn declare_open_constant(&mut self, value: Value, id: u32, default: &Expr) -> Result<()>;
}

/// A value where it is used: its name, or its definition if it is nested.
pub fn value(language: &mut dyn Shading<'_>, value: Value) -> Result<Expr> {
    let (module, variable) = (language.module(), language.schedule().variable(value));
    match module[value].op {
        Op::Variable | Op::AccessChain | Op::InBoundsAccessChain => language.place(value, false),
        _ if module.is_global(value) => constant(language, value),
        _ if !language.schedule().is_nested(value) => Ok(language.names().value(variable)),
        op => match language.statement(value).map_err(|error| error.at(module, module[value].location))? {
            Statement::Value(expr) => Ok(expr),
            _ => Err(Error::new(format!("{op} has no value"))),
        },
    }
}

/// Vectors and matrices are written where they are used. Anything larger, or not yet known, is declared once.
pub fn constant(language: &mut dyn Shading<'_>, value: Value) -> Result<Expr> {
    let (module, ty) = (language.module(), language.module()[value].ty);
    if let Some(name) = language.names().known(value) {
        return Ok(name);
    }
    let is_small = !matches!(module[ty], TypeKind::Array { .. } | TypeKind::Struct(_));
    let (definition, is_named) = match (module[value].op, module.operands(value), module.as_scalar(ty)) {
        (Op::Constant, _, Some(scalar)) => return language.literal(scalar, module.as_bits(value).unwrap_or(0)),
        (Op::SpecConstant, _, Some(scalar)) => return specialization_constant(language, value, scalar),
        (Op::Undef, ..) if !is_small => {
            return language.declare_constant(value, None).map(|()| language.names().value(value));
        }
        (Op::ConstantNull | Op::Undef, ..) => (language.zero(ty)?, !is_small),
        (Op::SpecConstantOp, [Operand::Literal(op), operands @ ..], _) => {
            let is_plain = matches!(Op(*op as u16), Op::Bitcast | Op::CopyObject) && module.name(value).is_none();
            (language.operation(Op(*op as u16), ty, operands)?, !is_plain)
        }
        (op, operands, _) => (language.operation(op, ty, operands)?, !is_small || !module.is_constant(value)),
    };
    if !is_named {
        return Ok(definition);
    }
    language.declare_constant(value, Some(&definition)).map(|()| language.names().value(value))
}

fn specialization_constant(language: &mut dyn Shading<'_>, value: Value, scalar: Scalar) -> Result<Expr> {
    let module = language.module();
    let default = language.literal(scalar, module.held_bits(value).unwrap_or(0))?;
    match number(module.decorations(value), Decoration::SpecId) {
        Some(id) => language.declare_open_constant(value, id, &default)?,
        None => language.declare_constant(value, Some(&default))?,
    }
    Ok(language.names().value(value))
}

/// Declares all of them, since a host may set one that code does not use.
pub fn declare_specialization_constants(language: &mut dyn Shading<'_>) -> Result<()> {
    let module = language.module();
    let mut constants = module.globals.iter().copied().filter(|&global| module[global].op == Op::SpecConstant);
    constants.try_for_each(|open| constant(language, open).map(drop))
}

/// Macros, structs, constants and variables, each after what it needs.
#[derive(Debug, Default)]
pub struct Declarations(String);

impl Declarations {
    /// One of several lines is set apart.
    pub fn add(&mut self, text: &str) {
        let gap = if text.contains('\n') { "\n" } else { "" };
        let before = if self.0.ends_with("\n\n") { "" } else { gap };
        self.0.extend([before, text, "\n", gap]);
    }

    /// Adds a constant that a host sets through a macro. Constants with one id may have different defaults.
    pub fn add_open_constant(&mut self, declaration: &str, id: u32, default: &Expr) {
        let name = macro_for(id);
        self.add(&format!("#ifdef {name}\n{declaration} = {name};\n#else\n{declaration} = {default};\n#endif"));
    }

    /// One axis of the workgroup size, as a literal or a macro. It must come after the open constants.
    pub fn workgroup_axis(&mut self, module: &Module, size: Operand) -> Result<String> {
        let (default, id) = workgroup_axis(module, size)?;
        let Some(name) = id.map(macro_for) else { return Ok(default.to_string()) };
        self.add(&format!("#ifndef {name}\n#define {name} {default}\n#endif"));
        Ok(name)
    }

    /// Adds them to `source`, after an empty line.
    pub fn append_to(&self, source: &mut String) {
        if !self.0.is_empty() {
            source.extend(["\n", self.0.trim(), "\n"]);
        }
    }
}

/// The macro through which a host sets a specialization constant where the API has none.
fn macro_for(id: u32) -> String {
    format!("SPIRV_CROSS_CONSTANT_ID_{id}")
}

/// The default of one axis of the workgroup size, and the id that specializes it.
pub fn workgroup_axis(module: &Module, size: Operand) -> Result<(u64, Option<u32>)> {
    let default = size.literal().map(u64::from).or_else(|| module.held_bits(size.value()?));
    let default = default.ok_or_else(|| Error::new("the workgroup size must be constants, not computed from them"))?;
    Ok((default, size.value().and_then(|constant| number(module.decorations(constant), Decoration::SpecId))))
}

/// A resource's set and binding.
pub fn descriptor_of(module: &Module, variable: Value) -> Option<(u32, u32)> {
    let decorations = module.decorations(variable);
    Some((number(decorations, Decoration::DescriptorSet).unwrap_or(0), number(decorations, Decoration::Binding)?))
}

pub fn operands(language: &mut dyn Shading<'_>, operands: &[Operand]) -> Result<Vec<Expr>> {
    operands.iter().filter_map(|operand| operand.value()).map(|value| language.operand(value)).collect()
}

/// None if the instruction is not one of those that are written alike.
pub fn statement(language: &mut dyn Shading<'_>, inst: Value) -> Result<Option<Statement>> {
    let module = language.module();
    let (ty, is_non_uniform) = (module[inst].ty, module[inst].flags.has(scoria_ir::Flags::NON_UNIFORM));
    Ok(Some(match (module[inst].op, module.operands(inst)) {
        (Op::Load, &[Operand::Value(pointer), ..]) => Statement::Value(language.place(pointer, is_non_uniform)?),
        (Op::Store, &[Operand::Value(pointer), Operand::Value(value), ..]) => {
            let place = language.place(pointer, false)?;
            Statement::Effects(vec![store(language, &place, pointer, value)?])
        }
        (Op::CompositeInsert, &[Operand::Value(part), Operand::Value(whole), ref path @ ..])
        | (Op::VectorInsertDynamic, &[Operand::Value(whole), Operand::Value(part), ref path @ ..]) => {
            let result = Expr::atom(language.name(inst));
            let place = follow(language, result, ty, path.iter().copied())?;
            Statement::Updated(language.operand(whole)?, vec![format!("{place} = {}", language.operand(part)?)])
        }
        (Op::FunctionCall, &[Operand::Function(callee), ref arguments @ ..]) => {
            let arguments = operands(language, arguments)?;
            Statement::Value(Expr::call(language.names().function(callee), &arguments))
        }
        _ => return Ok(None),
    }))
}

/// The same for operations that can also be part of a specialization constant.
pub fn operation(language: &mut dyn Shading<'_>, op: Op, ty: Type, all: &[Operand]) -> Result<Option<Expr>> {
    let module = language.module();
    Ok(Some(match (op, all) {
        // What a lowering leaves of a `CopyLogical` changes only strides.
        (Op::CopyObject | Op::CopyLogical, &[Operand::Value(value)]) => language.operand(value)?,
        (Op::CompositeExtract | Op::VectorExtractDynamic, &[Operand::Value(whole), ref path @ ..]) => {
            let expr = language.operand(whole)?;
            follow(language, expr, module[whole].ty, path.iter().copied())?
        }
        (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, _) => {
            let is_splat = module.lanes(ty).is_some_and(|(_, count)| all.len() == count as usize)
                && op == Op::ConstantComposite
                && all.iter().all(|part| *part == all[0]);
            let parts = operands(language, if is_splat { &all[..1] } else { all })?;
            language.construct(ty, &parts)?
        }
        (
            Op::CompositeConstructReplicateEXT
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT,
            &[Operand::Value(part)],
        ) => {
            let (part, count) = (language.operand(part)?, listed_count(module, ty)?);
            language.construct(ty, &vec![part; count])?
        }
        (Op::VectorShuffle, _) => {
            let swizzle = |(source, letters): (Value, compact_str::CompactString)| {
                let is_whole =
                    module.part_count(module[source].ty) == Some(letters.len() as u32) && "xyzw".starts_with(&*letters);
                language.operand(source).map(|vector| if is_whole { vector } else { vector.member(&letters) })
            };
            let mut parts = runs(module, all).into_iter().map(swizzle).collect::<Result<Vec<Expr>>>()?;
            if parts.len() == 1 { parts.remove(0) } else { language.construct(ty, &parts)? }
        }
        _ => return Ok(None),
    }))
}

/// How many parts a constructor must list to fill a composite with one value.
pub fn listed_count(module: &Module, ty: Type) -> Result<usize> {
    const MOST_LISTED: u32 = 1 << 16;
    match module[ty] {
        TypeKind::Vector { .. } | TypeKind::Other { .. } => Ok(1),
        _ => (module.part_count(ty).filter(|&count| count <= MOST_LISTED).map(|count| count as usize))
            .ok_or_else(|| Error::new("an array can be filled only if its length is fixed, and at most 65,536")),
    }
}

/// The part of `whole`, which has the type `ty`, that a path of literals and values leads to.
pub fn follow(
    language: &mut dyn Shading<'_>,
    mut whole: Expr,
    mut ty: Type,
    path: impl Iterator<Item = Operand>,
) -> Result<Expr> {
    let module = language.module();
    for step in path {
        let fixed = step.literal().or_else(|| module.as_u32(step.value()?));
        whole = match (module[ty], fixed, step.value()) {
            (TypeKind::Struct(_), Some(index), _) => whole.member(language.names().member(ty, index)),
            (TypeKind::Vector { count, .. }, Some(lane), _) if lane < count.min(4) => {
                whole.member(LANES[lane as usize])
            }
            (_, Some(index), _) if i32::try_from(index).is_ok() => whole.index(&Expr::format(format_args!("{index}"))),
            (_, _, Some(index)) => whole.index(&self::index(language, index)?),
            _ => return Err(Error::new("an index is out of range")),
        };
        ty = module.part_type(ty, fixed.unwrap_or(0)).unwrap_or(ty);
    }
    Ok(whole)
}

/// An index must have 32 bits.
pub fn index(language: &mut dyn Shading<'_>, index: Value) -> Result<Expr> {
    let expr = language.operand(index)?;
    Ok(if matches!(language.module()[index].ty, Type::I32 | Type::U32) { expr } else { Expr::call("int", &[expr]) })
}

/// A declarator's `[…]` for each level of an array.
pub fn dimensions(language: &mut dyn Shading<'_>, mut ty: Type) -> Result<String> {
    let (module, mut text) = (language.module(), String::new());
    loop {
        let (element, length) = match module[ty] {
            TypeKind::Array { element, length, .. } => match module.as_bits(length) {
                Some(count) if i32::try_from(count).is_ok() => (element, count.to_string()),
                Some(count) => return Err(Error::new(format!("an array of {count} elements is too long"))),
                None => (element, index(language, length)?.to_string()),
            },
            TypeKind::RuntimeArray { element, .. } => (element, String::new()),
            _ => return Ok(text),
        };
        text.extend(["[", &length, "]"]);
        ty = element;
    }
}

/// The shortest digits that read back as a finite float, with a point or an exponent.
pub fn float_digits(scalar: Scalar, bits: u64) -> Option<String> {
    let value = Some(scalar.decode(bits)).filter(|value| value.is_finite())?;
    Some(if scalar == Scalar::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) })
}

/// A string literal that holds `text` and nothing that could end it.
fn string_literal(text: &str) -> Expr {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    };
    Expr::atom(format!("\"{}\"", text.chars().map(escape).collect::<String>()))
}

/// The first operand of a decoration.
pub fn number(decorations: &[Decor], kind: Decoration) -> Option<u32> {
    Decor::find(decorations, kind)?.literal()
}

pub fn has(decorations: &[Decor], kind: Decoration) -> bool {
    Decor::find(decorations, kind).is_some()
}

pub fn built_in(decorations: &[Decor]) -> Option<BuiltIn> {
    number(decorations, Decoration::BuiltIn).map(BuiltIn)
}

/// The entry point's workgroup size, as literals or as constants.
pub fn workgroup_size(module: &Module) -> Option<&[Operand]> {
    let is_size = |global: &&Value| built_in(module.decorations(**global)) == Some(BuiltIn::WorkgroupSize);
    let constant = module.globals.iter().filter(|&&global| module[global].op != Op::Variable).find(is_size);
    let modes = module.entry_points[0].modes.iter();
    let mut sizes = modes.filter(|mode| matches!(mode.kind, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
    constant.map(|&constant| module.operands(constant)).or_else(|| Some(&sizes.next()?.operands))
}

/// How many descriptors a variable's type stands for, with constants at their defaults. Unbounded is `u32::MAX`.
pub fn descriptor_count(module: &Module, ty: Type) -> u32 {
    match module[ty] {
        TypeKind::Pointer { pointee, .. } => descriptor_count(module, pointee),
        TypeKind::Array { element, length, .. } => {
            descriptor_count(module, element).saturating_mul(module.default_length(length).unwrap_or(1))
        }
        TypeKind::RuntimeArray { .. } => u32::MAX,
        _ => 1,
    }
}

/// How many locations a stage variable of this type takes.
pub fn location_count(module: &Module, ty: Type) -> u32 {
    match module[ty] {
        TypeKind::Struct(id) => {
            module[id].members.iter().map(|it| location_count(module, it.ty)).fold(0, u32::saturating_add)
        }
        TypeKind::Matrix { column, count } => location_count(module, column) * count,
        TypeKind::Array { element, length, .. } => {
            location_count(module, element).saturating_mul(module.default_length(length).unwrap_or(1))
        }
        _ => module.lanes(ty).map_or(1, |(scalar, count)| (scalar.width() * count).div_ceil(128)),
    }
}

/// A `debugPrintf`, as a call of `function`.
pub fn printf(language: &mut dyn Shading<'_>, function: &str, inst: Value) -> Result<Expr> {
    let module = language.module();
    let [_, _, Operand::String(format), arguments @ ..] = module.operands(inst) else {
        return Err(Error::new("a debugPrintf has no format"));
    };
    let all: Vec<Expr> = [string_literal(&module[*format])].into_iter().chain(operands(language, arguments)?).collect();
    Ok(Expr::call(function, &all))
}

pub fn label(language: &mut dyn Shading<'_>, ty: Type, bits: u64) -> Result<String> {
    let scalar = language.module().as_scalar(ty).filter(|scalar| scalar.width() == 32);
    Ok(language.literal(scalar.ok_or_else(|| Error::new("a switch must choose by 32 bits"))?, bits)?.to_string())
}

/// Which function of `GLSL.std.450` an extended instruction is, or else what it is.
pub fn glsl_function(module: &Module, inst: Value) -> std::result::Result<GlslStd450, String> {
    let set = || module.ext_inst(inst).map_or("", |(set, _)| module.ext_set_name(set));
    module.glsl_inst(inst).ok_or_else(|| format!("an instruction of {}", set()))
}

/// The bits of semantics that ask for an order.
pub const ORDERS: u32 = MemorySemantics::Acquire.0
    | MemorySemantics::Release.0
    | MemorySemantics::AcquireRelease.0
    | MemorySemantics::SequentiallyConsistent.0;

/// The value of a scope or of semantics, or else what it is.
pub fn known_operand(module: &Module, inst: Value, position: usize) -> std::result::Result<u32, &'static str> {
    module
        .arg(inst, position)
        .and_then(|operand| module.as_u32(operand))
        .ok_or("a scope or semantics that can be specialized")
}

/// What a node's control asks of a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Unroll,
    DontUnroll,
    Flatten,
    DontFlatten,
}

impl Hint {
    pub fn of(module: &Module, node: Node) -> Option<Self> {
        let mask = *module[node].control.first()?;
        match module[node].kind {
            NodeKind::Loop { .. } if LoopControl(mask).contains(LoopControl::Unroll) => Some(Self::Unroll),
            NodeKind::Loop { .. } => LoopControl(mask).contains(LoopControl::DontUnroll).then_some(Self::DontUnroll),
            _ if SelectionControl(mask).contains(SelectionControl::Flatten) => Some(Self::Flatten),
            _ => SelectionControl(mask).contains(SelectionControl::DontFlatten).then_some(Self::DontFlatten),
        }
    }
}
