//! Instructions: operators, casts, composites and calls.

use scoria_ir::eval::Scalar;
use scoria_ir::{Effect, Module, Operand, Type, TypeKind, Value, Values};
use scoria_spirv::Op;
use scoria_text::{Expr, Language, Result, Role, Statement, assignment, binary_operator, runs, store, unary_operator};

use super::places::{Index, Place, is_path, is_variable};
use super::{Printer, is_logical_pointer};
use crate::bind::Space;
use crate::intrinsic::{spelling, type_spelling};
use crate::unsupported;

/// How the printer writes an instruction.
pub(super) fn role(module: &Module, inst: Value) -> Role {
    let ty = module[inst].ty;
    let is_handle = match module[ty] {
        TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) => true,
        TypeKind::Other { op: Op::TypeAccelerationStructureKHR, .. } => true,
        _ => type_spelling(module, ty).is_some() && module.effect(inst) == Effect::Pure,
    };
    match module[inst].op {
        _ if is_handle || is_path(module, inst) && is_logical_pointer(module, ty) => Role::Path,
        Op::CompositeInsert | Op::VectorInsertDynamic => Role::Statement,
        _ => Role::Expression,
    }
}

fn operator(op: Op) -> Option<&'static str> {
    match op {
        Op::SRem => Some("%"),
        Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix => Some("*"),
        Op::PtrEqual => Some("=="),
        Op::PtrNotEqual => Some("!="),
        Op::PtrAccessChain => Some("+"),
        _ => binary_operator(op),
    }
}

impl Printer<'_> {
    pub(super) fn value(&mut self, value: Value) -> Result<Expr> {
        let module = self.module;
        if is_variable(module, value) {
            self.address(value)
        } else if module.is_global(value) {
            self.constant(value)
        } else if self.schedule.is_nested(value) {
            self.expression(value)
        } else {
            Ok(self.variable(value))
        }
    }

    pub(super) fn instruction(&mut self, inst: Value) -> Result<Statement> {
        let (module, ty) = (self.module, self.module[inst].ty);
        let (whole, new, place) = match (module[inst].op, module.operands(inst)) {
            (Op::Store, &[Operand::Value(pointer), Operand::Value(value), ..]) => {
                let place = self.accessed(inst, pointer)?;
                let text = if place.is_packed {
                    assignment(self, &place.expr(), value, &|_, _| false)
                } else {
                    store(self, &place.expr(), pointer, value)
                };
                return Ok(Statement::Effects(vec![text?]));
            }
            // Resources are put in a raster order group in place of the two interlock instructions.
            (Op::Nop | Op::AssumeTrueKHR | Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => {
                return Ok(Statement::Effects(Vec::new()));
            }
            (Op::CopyObject, _) if ty == Type::VOID => return Ok(Statement::Effects(Vec::new())),
            (Op::CompositeInsert, &[Operand::Value(new), Operand::Value(whole), ref path @ ..]) => {
                let result = self.variable(inst);
                (whole, new, self.part_of(result, ty, path)?)
            }
            (Op::VectorInsertDynamic, &[Operand::Value(whole), Operand::Value(new), Operand::Value(lane)]) => {
                let result = Place::new(self.variable(inst), ty, Space::Thread);
                (whole, new, self.part(result, self.index(lane))?)
            }
            _ => return self.expression(inst).map(Statement::Value),
        };
        let update = format!("{} = {}", place.expr(), self.value(new)?);
        Ok(Statement::Updated(self.value(whole)?, vec![update]))
    }

    fn expression(&mut self, inst: Value) -> Result<Expr> {
        let module = self.module;
        match (module[inst].op, module.operands(inst)) {
            _ if is_path(module, inst) => self.address(inst),
            (Op::Load, &[Operand::Value(pointer), ..]) => {
                let place = self.accessed(inst, pointer)?;
                self.read(place)
            }
            (Op::FunctionCall, &[Operand::Function(callee), ..]) => self.call(inst, callee),
            (Op::ExtInst, _) => self.intrinsic(inst),
            (op, operands) => self.operation(op, module[inst].ty, operands),
        }
    }

    fn call(&mut self, call: Value, callee: scoria_ir::Function) -> Result<Expr> {
        let (module, mut arguments) = (self.module, Vec::new());
        for (argument, &param) in module.value_operands(call).zip(&module[callee].params) {
            arguments.push(if is_variable(module, param) {
                self.place(argument)?.expr()
            } else {
                self.value(argument)?
            });
        }
        Ok(Expr::call(self.names.function(callee), &arguments))
    }

    fn intrinsic(&mut self, inst: Value) -> Result<Expr> {
        let module = self.module;
        let set = module.ext_inst(inst).map_or("", |(set, _)| module.ext_set_name(set));
        let Some(name) = spelling(module, module.operands(inst)).filter(|_| set == Effect::TARGET_SET) else {
            return Err(match module.glsl_inst(inst) {
                Some(function) => unsupported(format_args!("the function {function}")),
                None => unsupported(format_args!("an instruction of {set}")),
            });
        };
        let args: Values = module.value_operands(inst).collect();
        match (name.strip_prefix('.'), &args[..]) {
            (Some(method), &[object, ref rest @ ..]) => {
                let object = if is_logical_pointer(module, module[object].ty) {
                    self.place(object)?.expr()
                } else {
                    self.value(object)?
                };
                Ok(object.method(method, &self.values(rest)?))
            }
            _ => {
                let arguments = self.values(&args)?;
                Ok(Expr::call(self.helpers.name(name), &arguments))
            }
        }
    }

    fn values(&mut self, values: &[Value]) -> Result<Vec<Expr>> {
        // Collecting results would lose the length, and grow the list in steps.
        let mut exprs = Vec::with_capacity(values.len());
        for &value in values {
            exprs.push(self.value(value)?);
        }
        Ok(exprs)
    }

    /// An instruction without effects, which may also be part of a specialization constant.
    pub(super) fn operation(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Result<Expr> {
        let module = self.module;
        let args: Values = operands.iter().filter_map(|operand| operand.value()).collect();
        if let (Some(operator), &[left, right]) = (operator(op), &args[..]) {
            let result = self.value(left)?.binary(operator, &self.value(right)?);
            return self.narrowed(ty, result);
        }
        if let (Some(operator), &[operand]) = (unary_operator(op), &args[..]) {
            let result = self.value(operand)?.prefix(operator);
            return self.narrowed(ty, result);
        }
        match (op, &args[..]) {
            (Op::Undef, _) => self.zero(ty),
            (Op::CopyObject | Op::ExpectKHR, &[value, ..]) => self.value(value),
            (Op::CompositeConstruct, parts) => self.construct(ty, parts),
            (Op::CompositeConstructReplicateEXT, parts) if module.lanes(ty).is_some() => self.construct(ty, parts),
            (Op::CompositeExtract, &[whole]) => {
                let expr = self.value(whole)?;
                self.part_of(expr, module[whole].ty, operands).and_then(|part| self.read(part))
            }
            (Op::VectorExtractDynamic, &[vector, lane]) => {
                let (vector, lane): (_, Index) =
                    (Place::new(self.value(vector)?, module[vector].ty, Space::Thread), self.index(lane));
                self.part(vector, lane).map(Place::expr)
            }
            (Op::VectorShuffle, _) => {
                let run =
                    |(source, letters): &(Value, _)| Ok(self.value(*source)?.member(AsRef::<str>::as_ref(letters)));
                let mut parts = runs(module, operands).iter().map(run).collect::<Result<Vec<_>>>()?;
                if parts.len() == 1 { Ok(parts.remove(0)) } else { self.converted(ty, &parts) }
            }
            (Op::Select, &[condition, then, otherwise]) => {
                let [chooser, then, otherwise] = [self.value(condition)?, self.value(then)?, self.value(otherwise)?];
                let is_lanewise = module[condition].ty != Type::BOOL;
                Ok(if is_lanewise {
                    Expr::call("select", &[otherwise, then, chooser])
                } else {
                    chooser.conditional(&then, &otherwise)
                })
            }
            (Op::PtrDiff, &[left, right]) => {
                let distance = self.value(left)?.binary("-", &self.value(right)?);
                self.converted(ty, &[distance])
            }
            (Op::Bitcast | Op::ConvertUToPtr | Op::ConvertPtrToU, &[value]) => self.reinterpreted(op, ty, value),
            (_, &[value]) if (Op::ConvertFToU..=Op::FConvert).contains(&op) => self.construct(ty, &[value]),
            _ => Err(unsupported(op)),
        }
    }

    /// C++ computes with narrow integers as `int`s.
    fn narrowed(&mut self, ty: Type, result: Expr) -> Result<Expr> {
        let is_narrow = self.module.as_scalar(ty).is_some_and(|scalar| scalar.is_int() && scalar.width() < 32);
        if is_narrow { self.converted(ty, &[result]) } else { Ok(result) }
    }

    fn converted(&mut self, ty: Type, parts: &[Expr]) -> Result<Expr> {
        Ok(Expr::call(self.simple_type(ty, false)?.as_str(), parts))
    }

    fn reinterpreted(&mut self, op: Op, ty: Type, value: Value) -> Result<Expr> {
        let (module, own, name) = (self.module, self.module[value].ty, self.type_name(ty)?);
        let cast = |function: &str, name: &str, operand: Expr| Expr::call(&format!("{function}<{name}>"), &[operand]);
        let integers = |ty: Type| module.lanes(ty).filter(|(scalar, _)| scalar.is_int()).map(|(_, count)| count);
        Ok(match (module.pointer_class(own), module.pointer_class(ty)) {
            (Some(_), Some(_)) => self.untyped_address(value)?.prefix(&format!("({name})")),
            (None, None) if integers(own).is_some() && integers(own) == integers(ty) => {
                Expr::call(&name, &[self.value(value)?])
            }
            (None, None) => cast("as_type", &name, self.value(value)?),
            (None, Some(_)) => {
                let (bits, address_type) = (self.value(value)?, Type::scalar(Scalar::U64));
                let address = match op {
                    _ if own == address_type => bits,
                    Op::Bitcast => cast("as_type", self.simple_type(address_type, false)?.as_str(), bits),
                    _ => self.converted(address_type, &[bits])?,
                };
                cast("reinterpret_cast", &name, address)
            }
            (Some(_), None) => {
                let address_type = self.simple_type(Type::scalar(Scalar::U64), false)?;
                let address = cast("reinterpret_cast", address_type.as_str(), self.untyped_address(value)?);
                match op {
                    _ if name == address_type.as_str() => address,
                    Op::Bitcast => cast("as_type", &name, address),
                    _ => Expr::call(&name, &[address]),
                }
            }
        })
    }

    pub(super) fn construct(&mut self, ty: Type, parts: &[Value]) -> Result<Expr> {
        let module = self.module;
        let mut items = Vec::with_capacity(parts.len());
        match module[ty] {
            TypeKind::Array { .. } => {
                let (is_packed, is_padded) = (self.element_of(ty).1, self.context.layout.gap(module, ty) > 0);
                for &part in parts {
                    let item = self.initializer(part, is_packed)?;
                    items.push(if is_padded { Expr::format(format_args!("{{{item}}}")) } else { item });
                }
                if !self.is_wrapped(ty) {
                    return Ok(Expr::format(format_args!("{{{}}}", Expr::list(&items))));
                }
                Ok(self.simple_type(ty, false)?.postfix(&format!("{{{{{}}}}}", Expr::list(&items))))
            }
            TypeKind::Struct(_) => {
                for (index, layout) in self.members_in_order(ty) {
                    let part = parts.get(index as usize).filter(|_| !layout.is_some_and(|layout| layout.is_raw));
                    let &part = part.ok_or_else(|| unsupported("making a value of a struct whose members overlap"))?;
                    items.extend(layout.is_some_and(|layout| layout.padding > 0).then(|| Expr::atom("{}")));
                    items.push(self.initializer(
                        part,
                        layout.is_some_and(|layout| layout.placement.packs(module, module[part].ty)),
                    )?);
                }
                Ok(self.simple_type(ty, false)?.postfix(&format!("{{{}}}", Expr::list(&items))))
            }
            _ => self.values(parts).and_then(|parts| self.converted(ty, &parts)),
        }
    }

    fn initializer(&mut self, part: Value, is_packed: bool) -> Result<Expr> {
        let value = self.value(part)?;
        Ok(if is_packed { Expr::call(self.simple_type(self.module[part].ty, true)?.as_str(), &[value]) } else { value })
    }
}
