//! Values: constants, and the instructions that are neither arithmetic nor about images.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Flags, Module, Operand, Type, TypeKind, Value};
use scoria_spirv::{Class, Decoration, GlslStd450, Op, StorageClass};
use scoria_text::{Expr, Language, Result, Role, Statement};

use crate::memory::Place;
use crate::printer::Printer;
use crate::types::{Storage, address_space, scalar_name};
use crate::unsupported;

/// How the printer writes an instruction.
pub(crate) fn role(module: &Module, inst: Value) -> Role {
    let (op, ty) = (module[inst].op, module.type_of(inst));
    let is_handle =
        matches!(module[module.strip_arrays(ty)], TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_));
    let is_logical_pointer = module.pointer_class(ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer);
    let is_aggregate = |ty: Type| module.lanes(ty).is_none() && module.pointer_class(ty).is_none();
    match op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::ImageTexelPointer => Role::Path,
        Op::CopyObject if is_logical_pointer => Role::Path,
        _ if is_handle => Role::Path,
        Op::CompositeInsert | Op::VectorInsertDynamic => Role::Statement,
        Op::ExtInst
            if matches!(
                module.glsl_inst(inst),
                Some(GlslStd450::ModfStruct | GlslStd450::FrexpStruct | GlslStd450::Modf | GlslStd450::Frexp)
            ) =>
        {
            Role::Statement
        }
        Op::Store | Op::CopyMemory if module.arg(inst, 0).is_some_and(|to| may_scatter(module, to)) => Role::Repeating,
        Op::VectorShuffle if module.arg(inst, 0) != module.arg(inst, 1) => Role::Repeating,
        Op::CompositeConstruct if module.value_operands(inst).any(|part| is_aggregate(module.type_of(part))) => {
            Role::Repeating
        }
        Op::CopyLogical
        | Op::CompositeConstructReplicateEXT
        | Op::OuterProduct
        | Op::IAddCarry
        | Op::ISubBorrow
        | Op::UMulExtended
        | Op::SMulExtended => Role::Repeating,
        Op::FOrdNotEqual | Op::FUnordEqual | Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => Role::Repeating,
        _ if op.info().is_some_and(|info| info.class == Class::Image)
            && module.arg(inst, 0).is_some_and(|image| crate::images::splits_operands(module, inst, image)) =>
        {
            Role::Repeating
        }
        _ => Role::Expression,
    }
}

/// Whether writing through a pointer may take several assignments: to matrices in a buffer, or to a column of one.
fn may_scatter(module: &Module, pointer: Value) -> bool {
    let TypeKind::Pointer { class, pointee, .. } = module[module.type_of(pointer)] else { return false };
    let is_matrix = |ty: Type| matches!(module[module.strip_arrays(ty)], TypeKind::Matrix { .. });
    let container = || {
        let [Operand::Value(base), indices @ .., _] = module.operands(pointer) else { return None };
        let part = |ty, index: &Operand| {
            module.part_type(ty, index.value().and_then(|index| module.as_u32(index)).unwrap_or(0))
        };
        indices.iter().try_fold(module.pointee(module.type_of(*base))?, part)
    };
    address_space(class) == "device" && (is_matrix(pointee) || container().is_some_and(is_matrix))
}

impl Printer<'_> {
    pub(crate) fn literal(&self, scalar: Scalar, bits: u64) -> Result<Expr> {
        let (name, signed, float) =
            (scalar_name(scalar)?, scalar.sign_extend(bits), scalar.is_float().then(|| scalar.decode(bits) as f32));
        Ok(Expr::atom(match (scalar, float) {
            (Scalar::Bool, _) => (bits != 0).to_string(),
            (Scalar::F32, Some(value)) if value.is_finite() => format!("{value:?}f"),
            (Scalar::F32, _) => format!("as_type<float>({bits:#x}u)"),
            (_, Some(value)) if value.is_finite() => format!("half({value:?}f)"),
            (_, Some(_)) => format!("as_type<half>(ushort({bits:#x}))"),
            // The digits of the least integer do not fit its type.
            (Scalar::I32, _) if signed == i64::from(i32::MIN) => format!("int({bits:#x}u)"),
            (Scalar::I64, _) if signed == i64::MIN => format!("long({bits:#x}ul)"),
            (Scalar::I32, _) => signed.to_string(),
            (Scalar::U32, _) => format!("{bits}u"),
            (Scalar::I64, _) => format!("{signed}l"),
            (Scalar::U64, _) => format!("{bits}ul"),
            _ if scalar.is_signed() => format!("{name}({signed})"),
            _ => format!("{name}({bits})"),
        }))
    }

    /// A constant that sizes an array must be known to Metal's compiler, so it is a macro. Others are function constants.
    pub(crate) fn declare_specialization_constants(&mut self) -> Result<()> {
        let module = self.module;
        let length = |ty: Type| if let TypeKind::Array { length, .. } = module[ty] { Some(length) } else { None };
        let (mut waiting, mut sizing): (Vec<Value>, FxHashSet<Value>) =
            (module.types().filter_map(length).collect(), FxHashSet::default());
        while let Some(value) = waiting.pop() {
            if sizing.insert(value) {
                waiting.extend(module.value_operands(value));
            }
        }
        let mut ids = FxHashSet::default();
        for &constant in module.globals.iter().filter(|&&global| module[global].op == Op::SpecConstant) {
            let (ty, name) = (self.type_name(module.type_of(constant))?, self.name(constant));
            let default =
                self.literal(self.scalar_of(module.type_of(constant))?, module.held_bits(constant).unwrap_or(0))?;
            let value = match module.decoration(constant, Decoration::SpecId).and_then(Decor::literal) {
                Some(id) if sizing.contains(&constant) => {
                    let name = format!("SPIRV_CROSS_CONSTANT_ID_{id}");
                    _ = writeln!(self.declarations, "#ifndef {name}\n#define {name} {default}\n#endif");
                    name
                }
                Some(id) => {
                    if ids.insert(id) {
                        _ = writeln!(self.declarations, "constant {ty} spvConstant{id} [[function_constant({id})]];");
                    }
                    format!("is_function_constant_defined(spvConstant{id}) ? spvConstant{id} : {default}")
                }
                None => default.to_string(),
            };
            _ = writeln!(self.declarations, "constant {ty} {name} = {value};\n");
            self.declared_constants.insert(constant);
        }
        Ok(())
    }

    fn constant(&mut self, value: Value) -> Result<Expr> {
        let (module, ty) = (self.module, self.module.type_of(value));
        if !self.declared_constants.contains(&value) {
            let is_small = module.is_constant(value)
                && (module.lanes(ty).is_some() || matches!(module[ty], TypeKind::Matrix { .. }));
            let definition = match (module[value].op, module.operands(value)) {
                (Op::Constant, _) => self.literal(self.scalar_of(ty)?, module.as_bits(value).unwrap_or(0))?,
                (Op::ConstantNull | Op::Undef, _) => {
                    let name = self.type_name(ty)?;
                    return Ok(if name.ends_with('*') {
                        Expr::atom("nullptr").prefix(&format!("({name})"))
                    } else {
                        Expr::atom(name + "{}")
                    });
                }
                (Op::ConstantComposite, [first, ..])
                    if module.lanes(ty).is_some() && module.splat_bits(value).is_some() =>
                {
                    self.operation(Op::CompositeConstruct, ty, &[*first])?
                }
                (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                    self.operation(Op::CompositeConstruct, ty, parts)?
                }
                (Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT, part) => {
                    self.operation(Op::CompositeConstructReplicateEXT, ty, part)?
                }
                (Op::SpecConstantOp, [Operand::Literal(op), operands @ ..]) => {
                    self.operation(Op(*op as u16), ty, operands)?
                }
                (op, _) => return Err(unsupported(op)),
            };
            if is_small {
                return Ok(definition);
            }
            let (ty, name) = (self.type_name(ty)?, self.name(value));
            _ = writeln!(self.declarations, "constant {ty} {name} = {definition};\n");
            self.declared_constants.insert(value);
        }
        Ok(Expr::atom(self.name(value)))
    }

    pub(crate) fn value(&mut self, value: Value) -> Result<Expr> {
        let (module, inst) = (self.module, self.module[value]);
        let is_logical_pointer =
            module.pointer_class(inst.ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer);
        let names_place = matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain)
            || is_logical_pointer && matches!(inst.op, Op::Variable | Op::FunctionParameter | Op::CopyObject);
        if names_place {
            return Ok(self.place(value)?.expr.prefix("&"));
        }
        if module.is_global(value) {
            return self.constant(value);
        }
        if !self.schedule.is_nested(value) {
            return Ok(Expr::atom(self.name(value)));
        }
        match self.instruction(value)? {
            Statement::Value(expr) => Ok(expr),
            _ => Err(unsupported(inst.op)),
        }
    }

    pub(crate) fn values(&mut self, operands: &[Operand]) -> Result<Vec<Expr>> {
        operands.iter().filter_map(|operand| operand.value()).map(|value| self.value(value)).collect()
    }

    pub(crate) fn instruction(&mut self, inst: Value) -> Result<Statement> {
        let module = self.module;
        let (op, ty, operands) = (module[inst].op, module.type_of(inst), module.operands(inst));
        let args: Vec<Value> = module.value_operands(inst).collect();
        let expr = match (op, &args[..]) {
            (Op::Load, [pointer, ..]) => self.place(*pointer).and_then(|place| self.read(&place))?,
            (Op::Store, [pointer, value, ..]) => {
                let (place, value) = (self.place(*pointer)?, self.held(*value)?);
                return self.write(&place, &value).map(Statement::Effects);
            }
            (Op::CopyMemory, [to, from, ..]) => {
                let (to, from) = (self.place(*to)?, self.place(*from)?);
                return self.write(&to, &from).map(Statement::Effects);
            }
            (Op::CompositeInsert | Op::VectorInsertDynamic, &[first, second, ref index @ ..]) => {
                let (whole, part) = if op == Op::CompositeInsert { (second, first) } else { (first, second) };
                let result = Place::new(Expr::atom(self.name(inst)), ty, Storage::Plain);
                let target = match index {
                    &[index] => self.index(index).and_then(|index| self.part(&result, &index))?,
                    _ => self.part_at(result, operands)?,
                };
                let part = self.held(part)?;
                return Ok(Statement::Updated(self.value(whole)?, self.write(&target, &part)?));
            }
            (Op::FAdd | Op::FSub | Op::FMul | Op::VectorTimesScalar, &[a, b])
                if module[inst].flags.has(Flags::NO_CONTRACTION) =>
            {
                let verb = match op {
                    Op::FAdd => "Add",
                    Op::FSub => "Subtract",
                    _ => "Multiply",
                };
                Expr::call(&format!("spvPrecise{verb}<{}>", self.type_name(ty)?), &[self.value(a)?, self.value(b)?])
            }
            (Op::FunctionCall, _) => self.call(operands, &args)?,
            (Op::ArrayLength, _) => self.array_length(inst)?,
            (Op::ExtInst, _) => return self.extended(inst, &args),
            (Op::DemoteToHelperInvocation, _) => {
                self.require_version(2, 3, "demoting to a helper invocation")?;
                Expr::atom("discard_fragment()")
            }
            (Op::IsHelperInvocationEXT, _) => self
                .require_version(2, 3, "asking for helper invocations")
                .map(|()| Expr::atom("simd_is_helper_thread()"))?,
            // Resources are put in a raster order group in place of the two interlock instructions.
            (Op::Nop | Op::AssumeTrueKHR | Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => {
                return Ok(Statement::Effects(Vec::new()));
            }
            _ => match op.info().map(|info| info.class) {
                Some(Class::Image) => self.image_instruction(inst)?,
                Some(Class::Atomic) => self.atomic(inst, &args)?,
                Some(Class::Barrier) => self.barrier(op, &args)?,
                Some(Class::NonUniform | Class::Group) => self.subgroup(inst, &args)?,
                _ => self.operation(op, ty, operands)?,
            },
        };
        Ok(Statement::Value(expr))
    }

    fn call(&mut self, operands: &[Operand], args: &[Value]) -> Result<Expr> {
        let module = self.module;
        let Some(&Operand::Function(callee)) = operands.first() else { return Err(unsupported("an indirect call")) };
        let argument = |&arg: &Value| match module.pointer_class(module.type_of(arg)) {
            Some(StorageClass::PhysicalStorageBuffer) | None => self.value(arg),
            Some(_) => self.place(arg).map(|place| place.expr),
        };
        let mut arguments = args.iter().map(argument).collect::<Result<Vec<_>>>()?;
        arguments.extend(self.global_parameters(callee).iter().map(|parameter| Expr::atom(&parameter.name)));
        Ok(Expr::call(self.function_names.get(&callee).ok_or_else(|| unsupported("recursion"))?, &arguments))
    }

    /// An instruction without effects, which may also be part of a specialization constant.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        let args: Vec<Value> = operands.iter().filter_map(|operand| operand.value()).collect();
        match (op, &args[..]) {
            (Op::Undef, _) => Ok(Expr::atom(self.type_name(ty)? + "{}")),
            (Op::CopyObject | Op::ExpectKHR, [value, ..]) => self.value(*value),
            (Op::CopyLogical, &[value]) => self.held(value).and_then(|value| self.converted(&value, ty)),
            (Op::CompositeConstruct, _) => self.values(operands).and_then(|parts| self.construct(ty, parts)),
            (Op::CompositeConstructReplicateEXT, &[part]) => {
                let count = self
                    .module
                    .part_count(ty)
                    .ok_or_else(|| unsupported("filling an array that has no fixed length"))?;
                self.value(part).and_then(|part| self.construct(ty, vec![part; count.min(1 << 16) as usize]))
            }
            (Op::CompositeExtract, &[whole]) => {
                self.held(whole).and_then(|whole| self.part_at(whole, operands)).and_then(|part| self.read(&part))
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (vector, index) = (self.held(vector)?, self.index(index)?);
                self.part(&vector, &index).map(|part| part.expr)
            }
            (Op::VectorShuffle, &[first, second]) => self.shuffle(ty, [first, second], operands),
            _ => self.arithmetic(op, ty, &args),
        }
    }

    /// A value as another type with the same parts.
    fn converted(&mut self, value: &Place, ty: Type) -> Result<Expr> {
        if value.ty == ty {
            return self.read(value);
        }
        let module = self.module;
        let parts = (0..)
            .zip(self.parts(value)?)
            .map(|(index, part)| self.converted(&part, module.part_type(ty, index).unwrap_or(part.ty)));
        let parts = parts.collect::<Result<_>>()?;
        self.construct(ty, parts)
    }

    fn shuffle(&mut self, ty: Type, sources: [Value; 2], operands: &[Operand]) -> Result<Expr> {
        let first_count = self.lanes_of(self.module.type_of(sources[0]))?.1;
        let mut runs: Vec<(Value, String)> = Vec::new();
        for lane in operands.iter().filter_map(|operand| operand.literal()) {
            // An undefined lane may be any.
            let (source, lane) = if lane == u32::MAX {
                (sources[0], 0)
            } else if lane < first_count {
                (sources[0], lane)
            } else {
                (sources[1], lane - first_count)
            };
            let letter = char::from(b"xyzw"[lane as usize % 4]);
            match runs.last_mut().filter(|(last, _)| *last == source) {
                Some((_, letters)) => letters.push(letter),
                None => runs.push((source, format!(".{letter}"))),
            }
        }
        let mut parts = runs
            .iter()
            .map(|(source, letters)| Ok(self.value(*source)?.postfix(letters)))
            .collect::<Result<Vec<_>>>()?;
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.construct(ty, parts) }
    }
}
