//! The instructions that GLSL and HLSL write alike: loads, stores, calls, and the parts of composites.

mod constants;
mod declarations;
mod facts;

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Operand, Type, TypeKind, Value};
use scoria_spirv::Op;

pub use self::constants::{constant, declare_specialization_constants, float_digits, label, printf};
pub use self::declarations::Declarations;
pub use self::facts::{
    Hint, MOST_LOCATIONS, ORDERS, built_in, descriptor_count, descriptor_of, glsl_function, has, known_operand,
    location_count, number, workgroup_axis, workgroup_size,
};
use crate::{Error, Expr, LANES, Language, Result, Statement, runs, store};

/// A language whose variables, members and parameters have the types of the values that they hold.
pub trait Shading<'m>: Language<'m> {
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
