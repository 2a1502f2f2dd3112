//! Expressions, in Rust's order of evaluation.

use scoria_ir::Value;
use scoria_spirv::StorageClass;

use super::place::MOST_LISTED;
use super::{Fault, Flow, Lowerer, Place, Span, Spot, Stop, Val, cast};
use crate::data::Scalars;
use crate::tree::{Expr, Operator, Order, Site};
use crate::ty::Ty;

/// The most parts that one SPIR-V instruction can list.
const MOST_PARTS: usize = 65_000;

impl Lowerer {
    pub(super) fn value(&mut self, expr: &Expr) -> Flow {
        Ok(match expr {
            Expr::Constant(site, ty, scalars) => Val::Data(self.constant(*site, ty, scalars)?, ty.clone()),
            Expr::Variable(_) | Expr::Deref(_) | Expr::Field(..) | Expr::Index(..) => {
                let spot = self.spot(expr)?;
                self.read(spot)?
            }
            Expr::Ignored => Val::UNIT,
            Expr::Negate(operand) | Expr::Not(operand) => {
                let ((value, ty), is_not) = (self.operand(operand)?, matches!(expr, Expr::Not(_)));
                Val::Data(self.compute([value], |[value]| if is_not { !value } else { -value }), ty)
            }
            Expr::Binary(site, operator, left, right) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                self.set_site(*site);
                let (value, ty) = self.binary(*operator, left, right);
                Val::Data(value, ty)
            }
            Expr::Assign(assignee, value) => {
                let value = self.value(value)?;
                self.assign(assignee, value).map(|()| Val::UNIT)?
            }
            Expr::Swap(first, second) => {
                let (first, second) = (self.spot(first)?, self.spot(second)?);
                let values = (self.read(first.clone())?, self.read(second.clone())?);
                self.write(first, values.1)?;
                self.write(second, values.0).map(|()| Val::UNIT)?
            }
            Expr::Update(site, operator, order, place, value) => self.update(*site, *operator, *order, place, value)?,
            Expr::Cast(operand, ty) => match (self.operand(operand)?, ty) {
                ((value, _), &Ty::Scalar(to)) => Val::Data(self.compute([value], |[it]| cast(it, to)), ty.clone()),
                ((value, _), _) => Val::Data(value, ty.clone()),
            },
            Expr::Borrow(operand) => {
                let spot = self.spot(operand)?;
                self.borrow(spot)?
            }
            Expr::Range { start, end, is_inclusive } => {
                let mut bound = |bound: &Option<Box<Expr>>| bound.as_ref().map(|it| self.plain(it)).transpose();
                Val::Range(Span { start: bound(start)?, end: bound(end)?, is_inclusive: *is_inclusive })
            }
            Expr::Tuple(parts) => {
                let parts = self.values(parts)?;
                self.tuple(parts)?
            }
            Expr::Composite(ty, parts) => {
                self.check_type(ty)?;
                let parts = parts.iter().map(|part| self.plain(part)).collect::<Flow<Vec<_>>>()?;
                Val::Data(self.construct(ty, &parts), ty.clone())
            }
            Expr::Repeat(ty, element) => Val::Data(self.repeat(ty, element)?, ty.clone()),
            Expr::Struct(ty, fields, rest) => Val::Data(self.struct_literal(ty, fields, rest.as_deref())?, ty.clone()),
            Expr::Call(site, callee, arguments) => {
                let arguments = self.values(arguments)?;
                self.call(*site, &callee(), arguments)?
            }
            Expr::MethodCall(site, callee, receiver, arguments) => {
                let (callee, receiver) = (callee(), self.spot(receiver)?);
                let receiver = self.follow(receiver)?;
                let receiver = if callee.borrows_receiver() { self.borrow(receiver) } else { self.read(receiver) }?;
                let arguments = [receiver].into_iter().chain(self.values(arguments)?).collect();
                self.call(*site, &callee, arguments)?
            }
            Expr::Assert(site, condition, message) => {
                let holds = self.plain(condition)?;
                self.set_site(*site);
                self.fail_unless(holds, Fault::Panic(message), &[]);
                Val::UNIT
            }
            Expr::Panic(site, message) => {
                let never = self.builder.const_bool(false);
                self.set_site(*site);
                self.fail_unless(never, Fault::Panic(message), &[]);
                return Err(Stop::Diverges);
            }
            _ => return self.control(expr),
        })
    }

    fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Val>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Flow<(Value, Ty)> {
        let value = self.value(expr)?;
        self.data(value)
    }

    pub(super) fn plain(&mut self, expr: &Expr) -> Flow<Value> {
        Ok(self.operand(expr)?.0)
    }

    pub(crate) fn tuple(&mut self, parts: Vec<Val>) -> Flow {
        if parts.is_empty() || !parts.iter().all(|part| matches!(part, Val::Data(..))) {
            return Ok(Val::Tuple(parts));
        }
        self.data(Val::Tuple(parts)).map(|(value, ty)| Val::Data(value, ty))
    }

    /// An expression as a place, which a value becomes by being a temporary.
    pub(super) fn spot(&mut self, expr: &Expr) -> Flow<Spot> {
        match expr {
            Expr::Variable(variable) => Ok(self.frame.variables[variable].clone()),
            Expr::Constant(site, ty, scalars) if ty.count().is_some() => {
                let constant = self.constant(*site, ty, scalars)?;
                Ok(Spot::Memory(self.table(constant, ty.clone())))
            }
            Expr::Deref(reference) => {
                let reference = self.spot(reference)?;
                self.follow(reference)
            }
            Expr::Field(whole, name) => {
                let whole = self.spot(whole)?;
                self.field(whole, name)
            }
            Expr::Index(site, sequence, index) => {
                let sequence = self.spot(sequence)?;
                let (sequence, index) = (self.memory(sequence)?, self.value(index)?);
                self.set_site(*site);
                self.index(sequence, index).map(Spot::Memory)
            }
            _ => self.value(expr).map(Spot::Held),
        }
    }

    pub(super) fn field(&mut self, whole: Spot, name: &str) -> Flow<Spot> {
        let position = name.parse::<usize>().ok();
        let part = match self.follow(whole)? {
            Spot::Memory(place) => place.ty.field(name).map(|index| {
                let ty = place.ty.part(index);
                Spot::Memory(place.field(index, ty))
            }),
            Spot::Held(Val::Data(value, ty)) => {
                ty.field(name).map(|it| Spot::Held(Val::Data(self.builder.extract(value, it as u32), ty.part(it))))
            }
            Spot::Held(Val::Tuple(parts)) => position.and_then(|it| parts.into_iter().nth(it)).map(Spot::Held),
            Spot::Held(Val::Range(Span { start, end, .. })) => {
                if name == "start" { start } else { end }.map(|bound| Spot::Held(self.scalar(bound)))
            }
            Spot::Cell(cell) => position.and_then(|it| self.cell_parts(cell).get(it).copied()).map(Spot::Cell),
            Spot::Held(_) => None,
        };
        part.map_or_else(|| self.refuse("kernels cannot use a struct's `Deref`: name the field that it leads to"), Ok)
    }

    pub(super) fn borrow(&mut self, spot: Spot) -> Flow {
        match self.follow(spot)? {
            Spot::Held(Val::Invocation) => Ok(Val::Invocation),
            spot => self.memory(spot).map(Val::Reference),
        }
    }

    fn assign(&mut self, assignee: &Expr, value: Val) -> Flow<()> {
        match (assignee, value) {
            (Expr::Ignored, _) => Ok(()),
            (Expr::Tuple(assignees), Val::Tuple(parts)) => {
                assignees.iter().zip(parts).try_for_each(|(assignee, part)| self.assign(assignee, part))
            }
            (Expr::Tuple(assignees), Val::Data(whole, ty)) => {
                assignees.iter().enumerate().try_for_each(|(at, part)| {
                    let value = self.builder.extract(whole, at as u32);
                    self.assign(part, Val::Data(value, ty.part(at)))
                })
            }
            (_, value) => {
                let spot = self.spot(assignee)?;
                self.write(spot, value)
            }
        }
    }

    fn update(&mut self, site: Site, operator: Operator, order: Order, place: &Expr, value: &Expr) -> Flow {
        let early = (order == Order::ValueFirst).then(|| self.operand(value)).transpose()?;
        let spot = self.spot(place)?;
        if let Spot::Held(Val::Data(..)) = spot {
            return self.refuse("kernels cannot update a temporary or the end of a range: write a `let mut`");
        }
        let (place, value) = (self.memory(spot)?, early.map_or_else(|| self.operand(value), Ok)?);
        self.set_site(site);
        // What padding may not write it need not read, which could be a race.
        let writable = self.writable(place.clone());
        let old = (self.load(&writable), place.ty.clone());
        let (new, _) = self.binary(operator, old, value);
        self.store(&place, new);
        Ok(Val::UNIT)
    }

    fn repeat(&mut self, ty: &Ty, element: &Expr) -> Flow<Value> {
        self.check_type(ty)?;
        let (element, count, whole) = (self.plain(element)?, ty.count().unwrap_or(0), self.value_type(ty));
        let element_type = self.builder.type_of(element);
        if element == self.builder.const_null(element_type) {
            return Ok(self.builder.const_null(whole));
        }
        if count <= MOST_LISTED {
            return Ok(self.construct(ty, &vec![element; count]));
        }
        let (array, count) =
            (Place::of_variable(self.builder.local(whole), ty.clone()), self.builder.const_u32(count as u32));
        self.count_to(count, |this, index| {
            let place = this.element(array.clone(), index, None);
            this.store(&place, element);
        });
        Ok(self.load(&array))
    }

    fn struct_literal(&mut self, ty: &Ty, fields: &[(&str, Expr)], rest: Option<&Expr>) -> Flow<Value> {
        let mut parts = vec![None; ty.count().unwrap_or(0)];
        for (name, field) in fields {
            parts[ty.field(name).unwrap_or(0)] = Some(self.plain(field)?);
        }
        let rest = rest.map(|rest| self.plain(rest)).transpose()?;
        let part = |(index, part): (u32, Option<Value>)| part.or_else(|| Some(self.builder.extract(rest?, index)));
        let parts: Vec<Value> = (0..).zip(parts).filter_map(part).collect();
        Ok(self.construct(ty, &parts))
    }

    fn constant(&mut self, site: Site, ty: &Ty, scalars: &Scalars) -> Flow<Value> {
        self.check_type(ty)?;
        if matches!(ty, Ty::Array(_, count) if *count > MOST_PARTS) {
            return Err(error!(Unsupported, "a constant array is too long: pass it as an argument").at(site).into());
        }
        let mut words = scalars.words().map_err(|error| error.at(site))?.iter();
        Ok(self.assemble(ty, &mut |this| this.builder.const_u32(words.next().copied().unwrap_or(0))))
    }

    /// A value from its words: see [`Scalars`].
    pub(super) fn assemble(&mut self, ty: &Ty, next_word: &mut dyn FnMut(&mut Self) -> Value) -> Value {
        let &Ty::Scalar(scalar) = ty else {
            let parts: Vec<Value> =
                (0..ty.count().unwrap_or(0)).map(|at| self.assemble(&ty.part(at), next_word)).collect();
            return self.construct(ty, &parts);
        };
        let low = next_word(self);
        let high = if scalar.width() == 64 { next_word(self) } else { self.builder.const_u32(0) };
        if let (Some(low), Some(high)) = (self.builder.as_bits(low), self.builder.as_bits(high)) {
            return self.builder.const_scalar(scalar, high << 32 | low);
        }
        self.compute([low, high], |[low, high]| super::operators::from_words(scalar, low, high))
    }

    /// The one variable that holds a constant array, so that no invocation copies it.
    fn table(&mut self, constant: Value, ty: Ty) -> Place {
        let variable = self.tables.get(&constant).copied().unwrap_or_else(|| {
            self.global("table", StorageClass::Private, self.builder.type_of(constant), Some(constant))
        });
        self.tables.insert(constant, variable);
        Place::of_variable(variable, ty)
    }
}
