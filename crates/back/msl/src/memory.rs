//! Places: what pointers and the parts of composites name, and how they are read and written.

use scoria_ir::{Decor, Operand, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op, StorageClass};
use scoria_text::{Expr, Language, Result};

use crate::prepare::origin;
use crate::printer::Printer;
use crate::types::{Storage, address_space, vector_name};
use crate::unsupported;

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) expr: Expr,
    pub(crate) ty: Type,
    pub(crate) storage: Storage,
    /// For a column of a row-major matrix, its index. `expr` is then the matrix, and the flag says if rows are padded.
    column: Option<(Expr, bool)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Index {
    Constant(u32),
    Variable(Expr),
}

impl Index {
    fn expr(&self) -> Expr {
        match self {
            Self::Constant(index) => Expr::atom(index.to_string()),
            Self::Variable(index) => index.clone(),
        }
    }
}

impl Place {
    pub(crate) fn new(expr: Expr, ty: Type, storage: Storage) -> Self {
        Self { expr, ty, storage, column: None }
    }
}

fn item(array: &Expr, index: &Expr, is_padded: bool) -> Expr {
    array.postfix(&format!(".items[{index}]{}", if is_padded { ".value" } else { "" }))
}

impl Printer<'_> {
    pub(crate) fn index(&mut self, value: Value) -> Result<Index> {
        self.module
            .as_u32(value)
            .map_or_else(|| self.value(value).map(Index::Variable), |index| Ok(Index::Constant(index)))
    }

    /// A value, as a place whose parts can be read.
    pub(crate) fn held(&mut self, value: Value) -> Result<Place> {
        Ok(Place::new(self.value(value)?, self.module.type_of(value), Storage::Plain))
    }

    pub(crate) fn place(&mut self, pointer: Value) -> Result<Place> {
        let (module, ty) = (self.module, self.pointee(pointer));
        let class = module.pointer_class(module.type_of(pointer));
        let operands: Vec<Value> = module.value_operands(pointer).collect();
        match (module[pointer].op, &operands[..]) {
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => {
                let base = match (self.resources.get(base).map(|resource| resource.is_array), indices) {
                    (Some(true), [element, rest @ ..]) => {
                        return self.buffer(*base, Some(*element)).and_then(|it| self.walk(it, rest));
                    }
                    _ => self.place(*base)?,
                };
                self.walk(base, indices)
            }
            (Op::PtrAccessChain, [base, element, indices @ ..]) => {
                let (base_type, pointer) = (module.type_of(*base), self.value(*base)?);
                let moved = match module[base_type] {
                    TypeKind::Pointer { stride: Some(stride), class, .. } if address_space(class) == "device" => {
                        let bytes =
                            Expr::call("long", &[self.value(*element)?]).binary("*", &Expr::atom(stride.to_string()));
                        pointer
                            .prefix("(device char*)")
                            .binary("+", &bytes)
                            .prefix(&format!("({})", self.type_name(base_type)?))
                    }
                    _ => pointer.binary("+", &self.value(*element)?),
                };
                self.walk(self.dereference(&moved, *base), indices)
            }
            (Op::CopyObject, &[source]) if class != Some(StorageClass::PhysicalStorageBuffer) => self.place(source),
            (Op::Variable, _) if self.resources.contains_key(&pointer) => self.buffer(pointer, None),
            (Op::Variable | Op::FunctionParameter, _) if class != Some(StorageClass::PhysicalStorageBuffer) => {
                Ok(Place::new(Expr::atom(self.name(pointer)), ty, Storage::Plain))
            }
            _ => self.value(pointer).map(|address| self.dereference(&address, pointer)),
        }
    }

    /// What `address` points to, when it has the type of `pointer`.
    fn dereference(&self, address: &Expr, pointer: Value) -> Place {
        let is_laid_out = self.module.pointer_class(self.module.type_of(pointer)).map(address_space) == Some("device");
        Place::new(
            address.prefix("*"),
            self.pointee(pointer),
            if is_laid_out { Storage::Packed } else { Storage::Plain },
        )
    }

    fn buffer(&mut self, variable: Value, element: Option<Value>) -> Result<Place> {
        let element = element.map(|element| self.value(element)).transpose()?;
        let access = self.resources[&variable]
            .buffer
            .as_ref()
            .ok_or_else(|| unsupported("a pointer to an image or a sampler"))?;
        if self.resources[&variable].is_array && element.is_none() {
            return Err(unsupported("a whole array of buffers"));
        }
        Ok(Place::new(
            access.element(element.as_ref()),
            self.module.strip_arrays(self.pointee(variable)),
            Storage::Packed,
        ))
    }

    fn walk(&mut self, base: Place, indices: &[Value]) -> Result<Place> {
        indices.iter().try_fold(base, |place, &index| self.index(index).and_then(|index| self.part(&place, &index)))
    }

    pub(crate) fn part(&mut self, place: &Place, index: &Index) -> Result<Place> {
        let (module, at) = (self.module, index.expr());
        let part = |expr, ty, storage| Ok(Place::new(expr, ty, storage));
        match (module[place.ty], place.storage, index) {
            (TypeKind::Struct(id), _, &Index::Constant(index)) if (index as usize) < module[id].members.len() => {
                self.define_struct(place.ty)?;
                let (member, name) =
                    (&module[id].members[index as usize], &self.structs[&place.ty].member_names[index as usize]);
                part(place.expr.postfix(&format!(".{name}")), member.ty, Storage::of_member(member))
            }
            (TypeKind::Array { element, stride, .. }, storage, _) => {
                let storage = storage.of_element(stride);
                part(item(&place.expr, &at, self.is_padded(element, storage, stride)), element, storage)
            }
            (TypeKind::RuntimeArray { element, stride }, storage, _) => {
                let storage = storage.of_element(stride);
                let value = if self.is_padded(element, storage, stride) { ".value" } else { "" };
                part(place.expr.postfix(&format!("[{at}]{value}")), element, storage)
            }
            (TypeKind::Matrix { column, count }, Storage::Matrix { stride, row_major }, _) => {
                let (scalar, _, length) = self.matrix_shape(column, count, row_major)?;
                let is_padded = stride * 8 > scalar.width() * length;
                if row_major {
                    return Ok(Place {
                        column: Some((at, is_padded)),
                        ..Place::new(place.expr.clone(), column, Storage::Packed)
                    });
                }
                part(item(&place.expr, &at, is_padded), column, Storage::Packed)
            }
            (TypeKind::Matrix { column, .. }, ..) => {
                part(place.expr.postfix(&format!("[{at}]")), column, Storage::Plain)
            }
            (TypeKind::Vector { element, .. }, storage, _) => {
                let expr = match (&place.column, index) {
                    (Some((column, is_padded)), _) => {
                        item(&place.expr, &at, *is_padded).postfix(&format!("[{column}]"))
                    }
                    (None, &Index::Constant(lane @ 0..4)) if storage == Storage::Plain => {
                        place.expr.postfix(&format!(".{}", &"xyzw"[lane as usize..=lane as usize]))
                    }
                    (None, _) => place.expr.postfix(&format!("[{at}]")),
                };
                part(expr, element, Storage::Plain)
            }
            _ => Err(unsupported("indexing into this type")),
        }
    }

    pub(crate) fn parts(&mut self, place: &Place) -> Result<Vec<Place>> {
        const MAX_PARTS: u32 = 1 << 16;
        let count = self.module.part_count(place.ty).filter(|&count| count <= MAX_PARTS);
        let count = count.ok_or_else(|| unsupported("taking apart an array that is huge or has no fixed length"))?;
        (0..count).map(|index| self.part(place, &Index::Constant(index))).collect()
    }

    /// Whether the place's type differs from that of its value by more than packing, so that it goes part by part.
    fn is_scattered(&self, place: &Place) -> bool {
        let holds_matrices = matches!(self.module[self.module.strip_arrays(place.ty)], TypeKind::Matrix { .. });
        place.column.is_some() || holds_matrices && matches!(place.storage, Storage::Matrix { .. })
    }

    pub(crate) fn read(&mut self, place: &Place) -> Result<Expr> {
        if self.is_scattered(place) {
            let parts = self.parts(place)?.iter().map(|part| self.read(part)).collect::<Result<Vec<_>>>()?;
            return self.construct(place.ty, parts);
        }
        Ok(match self.module.lanes(place.ty) {
            Some((scalar, count @ 2..)) if place.storage != Storage::Plain => {
                Expr::call(&vector_name(scalar, count)?, std::slice::from_ref(&place.expr))
            }
            _ => place.expr.clone(),
        })
    }

    /// The assignments that write a value.
    pub(crate) fn write(&mut self, place: &Place, value: &Place) -> Result<Vec<String>> {
        if !self.is_scattered(place) && place.ty == value.ty {
            return Ok(vec![format!("{} = {}", place.expr, self.read(value)?)]);
        }
        let mut assignments = Vec::new();
        for (to, from) in self.parts(place)?.iter().zip(&self.parts(value)?) {
            assignments.extend(self.write(to, from)?);
        }
        Ok(assignments)
    }

    /// A value of the type `ty` from its parts, as an expression.
    pub(crate) fn construct(&mut self, ty: Type, parts: Vec<Expr>) -> Result<Expr> {
        let (module, name) = (self.module, self.type_name(ty)?);
        match module[ty] {
            TypeKind::Array { element, stride, .. } => {
                self.array_initializer(&name, element, Storage::Plain.of_element(stride), stride, parts)
            }
            TypeKind::Struct(id) => {
                let mut fields = Vec::new();
                for field in self.structs[&ty].fields.clone() {
                    let member = field.and_then(|index| Some((&module[id].members[index], parts.get(index)?.clone())));
                    fields.push(member.map_or(Ok(Expr::atom("{}")), |(member, part)| {
                        self.stored(part, member.ty, Storage::of_member(member))
                    })?);
                }
                Ok(Expr::atom(format!("{name}{{{}}}", Expr::list(&fields))))
            }
            _ => Ok(Expr::call(&name, &parts)),
        }
    }

    fn array_initializer(
        &mut self,
        name: &str,
        element: Type,
        storage: Storage,
        stride: Option<u32>,
        parts: Vec<Expr>,
    ) -> Result<Expr> {
        let is_padded = self.is_padded(element, storage, stride);
        let item = |part| {
            self.stored(part, element, storage)
                .map(|part| if is_padded { Expr::atom(format!("{{{part}, {{}}}}")) } else { part })
        };
        Ok(Expr::atom(format!(
            "{name}{{{{{}}}}}",
            Expr::list(&parts.into_iter().map(item).collect::<Result<Vec<_>>>()?)
        )))
    }

    /// A value as the initializer of a place that holds it in the given way.
    fn stored(&mut self, value: Expr, ty: Type, storage: Storage) -> Result<Expr> {
        let (name, plain) = (self.stored_type(ty, storage)?, Place::new(value.clone(), ty, Storage::Plain));
        match (self.module[ty], storage) {
            (TypeKind::Vector { .. }, Storage::Packed | Storage::Matrix { .. }) => Ok(Expr::call(&name, &[value])),
            (TypeKind::Matrix { column, count }, Storage::Matrix { stride, row_major }) => {
                let (scalar, vectors, length) = self.matrix_shape(column, count, row_major)?;
                let (matrix, packed) =
                    (if row_major { Expr::call("transpose", &[value]) } else { value }, vector_name(scalar, length)?);
                let vector = |index| match format!("packed_{packed}({})", matrix.postfix(&format!("[{index}]"))) {
                    vector if stride * 8 > scalar.width() * length => format!("{{{vector}, {{}}}}"),
                    vector => vector,
                };
                Ok(Expr::atom(format!("{name}{{{{{}}}}}", (0..vectors).map(vector).collect::<Vec<_>>().join(", "))))
            }
            (TypeKind::Array { element, stride, .. }, Storage::Matrix { .. }) => {
                let parts = self.parts(&plain)?.iter().map(|part| self.read(part)).collect::<Result<_>>()?;
                self.array_initializer(&name, element, storage, stride, parts)
            }
            _ => Ok(value),
        }
    }

    /// The part of `place` that literal indices lead to.
    pub(crate) fn part_at(&mut self, place: Place, indices: &[Operand]) -> Result<Place> {
        indices
            .iter()
            .filter_map(|index| index.literal())
            .try_fold(place, |place, index| self.part(&place, &Index::Constant(index)))
    }

    pub(crate) fn array_length(&mut self, inst: Value) -> Result<Expr> {
        let module = self.module;
        let lacks_size = || unsupported("the length of an array outside a bound buffer");
        let block = module.arg(inst, 0).ok_or_else(lacks_size)?;
        let slot = self
            .resources
            .get(&origin(module, block))
            .and_then(|resource| resource.size_slot)
            .ok_or_else(lacks_size)?;
        let member =
            module.struct_data(self.pointee(block)).and_then(|data| data.members.last()).ok_or_else(lacks_size)?;
        let (TypeKind::RuntimeArray { stride: Some(stride), .. }, Some(offset)) =
            (module[member.ty], member.decoration(Decoration::Offset).and_then(Decor::literal))
        else {
            return Err(lacks_size());
        };
        let mut slot = Expr::atom(slot.to_string());
        if let (Op::AccessChain | Op::InBoundsAccessChain, Some(element)) = (module[block].op, module.arg(block, 1)) {
            slot = slot.binary("+", &self.value(element)?);
        }
        let bytes =
            Expr::atom(format!("spvBufferSizeConstants[{slot}]")).binary("-", &Expr::atom(format!("{offset}u")));
        Ok(bytes.binary("/", &Expr::atom(format!("{stride}u"))))
    }
}
