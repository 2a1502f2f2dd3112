//! Types, and declarations in C's inside-out syntax.

use std::fmt::Write;

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Id, Member, Module, Table, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op, StorageClass};
use scoria_text::{Expr, Language, Result};

use super::Printer;
use crate::bind::Space;
use crate::features::Feature;
use crate::intrinsic::type_spelling;
use crate::layout::{MemberLayout, stride_of};
use crate::unsupported;

pub(crate) const ACCELERATION_STRUCTURE: &str = "raytracing::acceleration_structure<raytracing::instancing>";
const RAY_QUERY: &str = "raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data>";

/// The names of a scalar, and of its vectors.
fn family(scalar: Scalar) -> Result<[&'static str; 4]> {
    macro_rules! family {
        ($name:literal) => {
            [$name, concat!($name, "2"), concat!($name, "3"), concat!($name, "4")]
        };
    }
    Ok(match scalar {
        Scalar::Bool => family!("bool"),
        Scalar::I8 => family!("char"),
        Scalar::U8 => family!("uchar"),
        Scalar::I16 => family!("short"),
        Scalar::U16 => family!("ushort"),
        Scalar::I32 => family!("int"),
        Scalar::U32 => family!("uint"),
        Scalar::I64 => family!("long"),
        Scalar::U64 | Scalar::F64 => family!("ulong"),
        Scalar::F16 => family!("half"),
        Scalar::F32 => family!("float"),
        other => return Err(unsupported(format_args!("the float type {other:?}"))),
    })
}

/// The name of a scalar or a vector.
pub(crate) fn lanes_name(module: &Module, ty: Type) -> Result<&'static str> {
    let (scalar, count) =
        module.lanes(ty).ok_or_else(|| unsupported("arithmetic on what is neither a scalar nor a vector"))?;
    let name = family(scalar)?.get((count as usize).wrapping_sub(1)).copied();
    name.ok_or_else(|| unsupported(format_args!("a vector of {count} components")))
}

/// Marks the array types that something is copied, passed or returned as.
pub(super) fn arrays_of_values(module: &Module) -> Table<Type, bool> {
    let mut marks = Table::filled(false, module.type_count());
    if !module.types().any(|ty| matches!(module[ty], TypeKind::Array { .. })) {
        return marks;
    }
    let is_array = |value: Value| matches!(module[module[value].ty], TypeKind::Array { .. });
    let mut mark = |value: Value| {
        let mut ty = module[value].ty;
        while let TypeKind::Array { element, .. } = module[ty] {
            marks[ty] = true;
            ty = element;
        }
    };
    for value in (0..module.value_count()).map(Value::from_index) {
        // A constant that only initializes a variable or a struct is written there as a list.
        if !module.is_global(value) || module[value].op == Op::SpecConstantOp {
            mark(value);
        }
        // Only these can take a constant array without making one.
        let may_copy = matches!(
            module[value].op,
            Op::Store
                | Op::FunctionCall
                | Op::CompositeConstruct
                | Op::CompositeInsert
                | Op::CompositeExtract
                | Op::SpecConstantOp
        );
        if may_copy || is_array(value) {
            module.value_operands(value).for_each(&mut mark);
        }
    }
    marks
}

/// `left` before a declarator. A leading `*` or `&` stays with `left`.
fn join(left: &str, declarator: &str) -> String {
    let (sigil, rest) = declarator.split_at(usize::from(declarator.starts_with(['*', '&'])));
    let gap = if left.is_empty() || rest.is_empty() || rest.starts_with('[') { "" } else { " " };
    // A declaration mostly goes on with an initializer.
    let mut joined = String::with_capacity(left.len() + declarator.len() + 64);
    joined.extend([left, sigil, gap, rest]);
    joined
}

impl Printer<'_> {
    /// Declares `declarator`, such as `x` or `&x` or nothing, as a `ty` in an address space, which may be none.
    pub(super) fn declare(&mut self, ty: Type, is_packed: bool, space: &str, declarator: &str) -> Result<String> {
        let is_indirect = declarator.starts_with(['*', '&']);
        match self.module[ty] {
            TypeKind::Array { length, .. } if !self.is_wrapped(ty) => {
                let ([open, close], length) = (if is_indirect { ["(", ")"] } else { ["", ""] }, self.length(length)?);
                self.declare_element(ty, space, &format!("{open}{declarator}{close}[{length}]"))
            }
            TypeKind::RuntimeArray { .. } if is_indirect => {
                self.declare_element(ty, space, &format!("*{}", &declarator[1..]))
            }
            TypeKind::RuntimeArray { .. } => self.declare_element(ty, space, &format!("{declarator}[1]")),
            TypeKind::Pointer { class, pointee, .. } => {
                self.declare_pointer(class, pointee, &format!("*{}", join(space, declarator)))
            }
            _ => {
                let name = self.simple_type(ty, is_packed)?;
                Ok(if space.is_empty() {
                    join(name.as_str(), declarator)
                } else {
                    join(&join(space, name.as_str()), declarator)
                })
            }
        }
    }

    fn declare_pointer(&mut self, class: StorageClass, pointee: Type, declarator: &str) -> Result<String> {
        let (module, space) = (self.module, Space::of_class(class));
        if class == StorageClass::PhysicalStorageBuffer {
            self.context.options.require(Feature::BufferReference)?;
        }
        match module[module.strip_arrays(pointee)] {
            TypeKind::Matrix { .. } if space == Space::Device => {
                Err(unsupported("a variable pointer to a matrix in a buffer"))
            }
            // The struct may be the one that is being defined.
            TypeKind::Struct(_) if module.strip_arrays(pointee) == pointee => {
                let name = self.names.of_struct(pointee);
                if !self.defined_structs.contains(&pointee) && !self.pending_structs.contains(&pointee) {
                    _ = writeln!(self.forward_declarations, "struct {name};");
                    self.pending_structs.push(pointee);
                }
                Ok(join(&join(space.keyword(), name), declarator))
            }
            _ => self.declare(pointee, space == Space::Device, space.keyword(), declarator),
        }
    }

    fn declare_element(&mut self, array: Type, space: &str, declarator: &str) -> Result<String> {
        let (element, is_packed) = self.element_of(array);
        match self.context.layout.gap(self.module, array) {
            0 => self.declare(element, is_packed, space, declarator),
            1.. => {
                let (wrapper, inner) = (self.helpers.name("spvPadded"), self.declare(element, is_packed, "", "")?);
                Ok(join(&join(space, &format!("{wrapper}<{inner}, {}>", stride_of(self.module, array))), declarator))
            }
            _ => Err(unsupported("an array whose elements overlap")),
        }
    }

    /// An array's element, and whether that is a packed vector.
    pub(super) fn element_of(&self, array: Type) -> (Type, bool) {
        match self.context.layout.element(self.module, array) {
            Some((element, placement)) => (element, placement.packs(self.module, element)),
            None => (self.module.part_type(array, 0).unwrap_or(Type::VOID), false),
        }
    }

    pub(super) fn is_wrapped(&self, array: Type) -> bool {
        self.wrapped_arrays[array]
    }

    fn length(&mut self, length: Value) -> Result<Expr> {
        self.module
            .as_bits(length)
            .map_or_else(|| self.value(length), |count| Ok(Expr::format(format_args!("{count}"))))
    }

    /// A type that is written wholly before what it declares.
    pub(super) fn simple_type(&mut self, ty: Type, is_packed: bool) -> Result<Expr> {
        let module = self.module;
        if matches!(module.lanes(ty), Some((Scalar::I64 | Scalar::U64 | Scalar::F64, _))) {
            self.context.options.require(Feature::Integer64)?;
        }
        Ok(match module[ty] {
            TypeKind::Void => Expr::atom("void"),
            TypeKind::Vector { .. } if is_packed => Expr::format(format_args!("packed_{}", lanes_name(module, ty)?)),
            TypeKind::Scalar(_) | TypeKind::Vector { .. } => Expr::atom(lanes_name(module, ty)?),
            TypeKind::Matrix { column, count } => {
                let (scalar, rows) = module.lanes(column).unwrap_or((Scalar::F32, 1));
                if scalar == Scalar::F64 {
                    return Err(unsupported("a matrix of 64-bit floats"));
                }
                Expr::format(format_args!("{}{count}x{rows}", family(scalar)?[0]))
            }
            TypeKind::Array { length, .. } => {
                let (element, length) = (self.declare_element(ty, "", "")?, self.length(length)?);
                Expr::format(format_args!("{}<{element}, {length}>", self.helpers.name("spvArray")))
            }
            TypeKind::Struct(_) => {
                self.define_struct(ty)?;
                Expr::atom(self.names.of_struct(ty))
            }
            TypeKind::Other { op: Op::TypeRayQueryKHR, .. } => {
                self.context.options.require(Feature::RayQuery)?;
                self.uses_raytracing = true;
                Expr::atom(RAY_QUERY)
            }
            TypeKind::Other { op, .. } => Expr::atom(type_spelling(module, ty).ok_or_else(|| unsupported(op))?),
            _ => return Err(unsupported("an image or a sampler that is chosen at run time")),
        })
    }

    /// The indices of a struct's members in the order of their offsets, each with its layout if it has one.
    pub(super) fn members_in_order(&self, ty: Type) -> Vec<(u32, Option<MemberLayout>)> {
        let layouts = self.context.layout.members(ty);
        let indices = 0..self.module.part_count(ty).unwrap_or(0);
        let mut members: Vec<_> = indices.map(|index| (index, layouts.get(index as usize).copied())).collect();
        members.sort_by_key(|(_, layout)| layout.map(|layout| layout.offset));
        members
    }

    pub(super) fn define_struct(&mut self, ty: Type) -> Result<()> {
        let (module, mut assertions) = (self.module, String::new());
        let Some(data) = module.struct_data(ty).filter(|_| !self.defined_structs.contains(&ty)) else { return Ok(()) };
        let mut text = String::with_capacity(64 * data.members.len());
        text.extend(["struct ", self.names.of_struct(ty), " {\n"]);
        for (index, layout) in self.members_in_order(ty) {
            let (member, name) = (&data.members[index as usize], self.names.member(ty, index).to_owned());
            if let Some(MemberLayout { offset, padding: padding @ 1.., .. }) = layout {
                _ = writeln!(text, "    char spvPadding{offset}[{padding}];");
            }
            let declaration = match layout {
                Some(MemberLayout { is_raw: true, extent, .. }) => {
                    format!("alignas({}) char {name}[{}]", extent.alignment, extent.size)
                }
                _ => {
                    self.declare(member.ty, layout.is_some_and(|it| it.placement.packs(module, member.ty)), "", &name)?
                }
            };
            text.extend(["    ", &declaration, ";\n"]);
            if self.context.options.asserts_layouts && layout.is_some() {
                self.assert_layout(ty, member, &name, &mut assertions)?;
            }
        }
        if let Some(extent) =
            self.context.layout.whole(ty).filter(|_| !assertions.is_empty() && has_fixed_size(module, ty))
        {
            _ = writeln!(assertions, "static_assert(sizeof({}) == {}, \"\");", self.names.of_struct(ty), extent.size);
        }
        self.defined_structs.insert(ty);
        self.declarations.extend([&text, "};\n", &assertions, "\n"]);
        Ok(())
    }

    /// The numbers come straight from the module's decorations.
    fn assert_layout(&mut self, ty: Type, member: &Member, name: &str, assertions: &mut String) -> Result<()> {
        let (module, number) = (self.module, |kind| member.decoration(kind).and_then(Decor::literal));
        let Some(offset) = number(Decoration::Offset) else { return Ok(()) };
        _ = writeln!(
            assertions,
            "static_assert(__builtin_offsetof({}, {name}) == {offset}, \"\");",
            self.names.of_struct(ty)
        );
        let mut inner = member.ty;
        while let TypeKind::Array { element, stride: Some(stride), .. }
        | TypeKind::RuntimeArray { element, stride: Some(stride) } = module[inner]
        {
            _ = writeln!(
                assertions,
                "static_assert(sizeof({}) == {stride}, \"\");",
                self.declare_element(inner, "", "")?
            );
            inner = element;
        }
        if let (TypeKind::Matrix { count, .. }, Some(stride)) = (module[inner], number(Decoration::MatrixStride)) {
            _ = writeln!(assertions, "static_assert(sizeof({}) == {count} * {stride}, \"\");", self.type_name(inner)?);
        }
        Ok(())
    }
}

/// Whether no member's length can be specialized.
fn has_fixed_size(module: &Module, ty: Type) -> bool {
    let mut members = module.struct_data(ty).into_iter().flat_map(|data| &data.members);
    !members.any(|member| matches!(module[member.ty], TypeKind::Array { length, .. } if !module.is_constant(length)))
}
