//! A `repr(C)` struct for each block, whose bytes lie as the shader's do.
//!
//! Every gap is a field, so a struct has no uninitialized bytes and is the same on every target.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use scoria_interface::{DescriptorType, Length, Member, Reflection, Scalar, Struct, Type, TypeId, Types};
use scoria_spirv::{Decoration, StorageClass};

use crate::names::Names;

/// What a uniform block's size is rounded up to, as some APIs ask of the buffer that is bound to it.
const UNIFORM_ALIGNMENT: u64 = 16;
const LARGEST_SCALAR: u64 = 8;

type Result<T> = std::result::Result<T, String>;

pub(crate) fn declare(reflection: &Reflection, derives: &[syn::Path]) -> Result<TokenStream> {
    use StorageClass as Class;
    let types = &reflection.types;
    let blocks = reflection.variables.iter().filter(|variable| {
        matches!(
            variable.class,
            Class::Uniform | Class::StorageBuffer | Class::PushConstant | Class::ShaderRecordBufferKHR
        )
    });
    let (mut reached, mut roots) = (Reached::default(), Vec::new());
    for variable in blocks {
        let block = types.unwrap_arrays(variable.ty).0;
        if reflection.descriptor_type(variable) == Some(DescriptorType::UniformBuffer) {
            reached.sizes.insert(block, types.size(block).next_multiple_of(UNIFORM_ALIGNMENT));
        }
        reached.visit(types, block);
        roots.push(block);
    }
    let (names, declared, items) = Default::default();
    let mut writer = Writer { types, derives, sizes: &reached.sizes, names, declared, items };
    for id in roots.into_iter().chain(reached.pointees.iter().copied()) {
        if let Type::Struct(block) = &types[id] {
            writer.structure(id, block, None)?;
        }
    }
    Ok(writer.items)
}

/// What must be known of all types before the first is written.
#[derive(Default)]
struct Reached {
    seen: BTreeSet<TypeId>,
    pointees: Vec<TypeId>,
    /// The sizes to pad structs to. One that is in an array has its stride everywhere, so that it is one Rust type.
    sizes: BTreeMap<TypeId, u64>,
}

impl Reached {
    fn visit(&mut self, types: &Types, root: TypeId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            match types[id] {
                _ if !self.seen.insert(id) => {}
                Type::Struct(ref block) => pending.extend(block.members.iter().rev().map(|member| member.ty)),
                Type::Array { element, stride, .. } => {
                    if let Some(stride) = stride {
                        self.sizes.entry(element).or_insert(stride.into());
                    }
                    pending.push(element);
                }
                Type::Pointer { pointee } => {
                    self.pointees.push(pointee);
                    pending.push(pointee);
                }
                _ => {}
            }
        }
    }
}

#[derive(Clone)]
struct RustType {
    name: TokenStream,
    zero: TokenStream,
    size: u64,
    alignment: u64,
}

impl RustType {
    /// A float that Rust lacks is its bits.
    fn scalar(scalar: Scalar) -> Self {
        let size = if scalar == Scalar::Bool { 4 } else { scalar.width().div_ceil(8) };
        let (letter, zero) = match scalar {
            Scalar::F32 | Scalar::F64 => ('f', quote!(0.0)),
            _ if scalar.is_signed() => ('i', quote!(0)),
            _ => ('u', quote!(0)),
        };
        let name = format_ident!("{letter}{}", size * 8);
        Self { name: quote!(::core::primitive::#name), zero, size: size.into(), alignment: size.into() }
    }

    fn times(self, count: u64) -> Self {
        let (Self { name, zero, size, alignment }, length) = (self, Literal::u64_unsuffixed(count));
        Self {
            name: quote!([#name; #length]),
            zero: quote!([#zero; #length]),
            size: size.saturating_mul(count),
            alignment,
        }
    }

    /// A scalar or a vector, with more components if they are needed to fill a stride.
    fn vector(scalar: Scalar, components: u32, stride: Option<u64>) -> Self {
        let scalar = Self::scalar(scalar);
        match stride.map_or(components.into(), |stride| stride / scalar.size) {
            1 => scalar,
            count => scalar.times(count),
        }
    }
}

struct Field {
    name: Ident,
    ty: RustType,
    offset: u64,
    /// Its declaration in the shader, or none for padding.
    origin: Option<String>,
}

struct Writer<'a> {
    types: &'a Types,
    derives: &'a [syn::Path],
    sizes: &'a BTreeMap<TypeId, u64>,
    names: Names,
    /// By the shader's name and the fields' layout, since a struct has another id under each set of layout rules.
    declared: BTreeMap<(String, String), RustType>,
    items: TokenStream,
}

impl Writer<'_> {
    /// The type `id`, which is part of `member`, filling `stride` where it can.
    fn ty(&mut self, id: TypeId, member: &Member, stride: Option<u64>) -> Result<RustType> {
        let types = self.types;
        match types[id] {
            Type::Numeric { scalar, rows, columns: 1 } => Ok(RustType::vector(scalar, rows, stride)),
            Type::Numeric { scalar, rows, columns } => {
                let is_row_major = member.decorations.has(Decoration::RowMajor);
                let (count, components) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let stride = member.decorations.get(Decoration::MatrixStride).map(u64::from);
                Ok(RustType::vector(scalar, components, stride).times(count.into()))
            }
            Type::Pointer { .. } => Ok(RustType::vector(Scalar::U64, 1, stride)),
            Type::Struct(ref block) => self.structure(id, block, stride),
            Type::Array { element, length, stride } => {
                let stride = stride.map(u64::from);
                let element = self.ty(element, member, stride)?;
                let count = if length == Length::Unsized { Some(0) } else { length.count() };
                match count {
                    Some(count) if stride.is_none_or(|stride| stride == element.size) => {
                        Ok(element.times(count.into()))
                    }
                    Some(_) => Err(format!("no Rust array has the stride of `{}`", member.name)),
                    None => Err(format!("the length of `{}` is not known until it is specialized", member.name)),
                }
            }
            _ => Err(format!("`{}` has the type `{}`, for which Rust has none", member.name, types.name(id))),
        }
    }

    fn structure(&mut self, id: TypeId, block: &Struct, stride: Option<u64>) -> Result<RustType> {
        let name = block.name.clone().unwrap_or_else(|| "Unnamed".into());
        let (fields, alignment) = self.fields(block, stride.or(self.sizes.get(&id).copied()), &name)?;
        let size = end(&fields);
        let layout = fields.iter().map(|Field { name, ty, .. }| format!("{name}: {},", ty.name)).collect();
        let key = (name, layout);
        if let Some(known) = self.declared.get(&key) {
            return Ok(known.clone());
        }
        let name = self.names.claim(&key.0);
        // Only packing keeps Rust from rounding the size up.
        let packing = (!size.is_multiple_of(alignment)).then(|| 1 << size.trailing_zeros());
        self.items.extend(declaration(&name, &fields, packing, self.derives));
        let zero = quote!(<#name as ::core::default::Default>::default());
        let ty = RustType { name: quote!(#name), zero, size, alignment: packing.unwrap_or(alignment) };
        self.declared.insert(key, ty.clone());
        Ok(ty)
    }

    /// The members in order of offset, with padding up to `size` or else to their alignment, which comes with them.
    fn fields(&mut self, block: &Struct, size: Option<u64>, block_name: &str) -> Result<(Vec<Field>, u64)> {
        let (mut names, mut members) = (Names::default(), Vec::new());
        for member in &block.members {
            members.push(Field {
                name: names.claim(&member.name),
                ty: self.ty(member.ty, member, tight_room(self.types, block, member))?,
                offset: member.offset().ok_or_else(|| format!("`{}` has no offset", member.name))?.into(),
                origin: Some(format!("{} {}", self.types.name(member.ty), member.name)),
            });
        }
        members.sort_by_key(|member| member.offset);
        let alignment = members.iter().map(|member| member.ty.alignment).max().unwrap_or(1);

        let mut fields = Vec::new();
        let mut pad_to = |fields: &mut Vec<Field>, next: u64| {
            let offset = end(fields);
            if next > offset {
                let ty = RustType::scalar(Scalar::U8).times(next - offset);
                fields.push(Field { name: names.claim(&format!("_padding_{offset}")), ty, offset, origin: None });
            }
        };
        for member in members {
            if member.offset < end(&fields) {
                return Err(format!(
                    "in `{block_name}`, `{}` lies in the padding of the member before it, which no Rust struct allows",
                    member.origin.unwrap_or_default()
                ));
            }
            pad_to(&mut fields, member.offset);
            fields.push(member);
        }
        // The elements of an array without a size start where the struct ends.
        if fields.last().is_some_and(|last| last.ty.size > 0) {
            let size = size.unwrap_or(end(&fields).next_multiple_of(alignment));
            pad_to(&mut fields, size);
        }
        Ok((fields, alignment))
    }
}

/// The bytes that a member which is a struct must fit in, if the next one leaves no room to pad it.
fn tight_room(types: &Types, block: &Struct, member: &Member) -> Option<u64> {
    let Type::Struct(_) = types[member.ty] else { return None };
    let start = member.offset()?;
    let next = block.members.iter().filter_map(Member::offset).filter(|&offset| offset > start).min()?;
    let size = types.size(member.ty);
    Some(u64::from(next - start)).filter(|&room| room == size || room < size.next_multiple_of(LARGEST_SCALAR))
}

fn end(fields: &[Field]) -> u64 {
    fields.last().map_or(0, |last| last.offset.saturating_add(last.ty.size))
}

fn declaration(name: &Ident, fields: &[Field], packing: Option<u64>, derives: &[syn::Path]) -> TokenStream {
    let packing = packing.map(Literal::u64_unsuffixed).map(|bytes| quote!(, packed(#bytes)));
    let size = Literal::u64_unsuffixed(end(fields));
    let summary = format!("{size} bytes, laid out as in the shader.");
    let docs = fields.iter().map(|field| match &field.origin {
        Some(origin) => format!("`{origin}`, at byte {}.", field.offset),
        None => "Padding.".into(),
    });
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let types = fields.iter().map(|field| &field.ty.name);
    let zeros = fields.iter().map(|field| &field.ty.zero);
    let offsets = fields.iter().map(|field| Literal::u64_unsuffixed(field.offset));
    quote! {
        #[doc = #summary]
        #[derive(Clone, Copy, Debug #(, #derives)*)]
        #[repr(C #packing)]
        pub struct #name {
            #(#[doc = #docs] pub #names: #types,)*
        }

        // Long arrays have no `Default` to derive it from.
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self { #(#names: #zeros,)* }
            }
        }

        const _: () = {
            ::core::assert!(::core::mem::size_of::<#name>() == #size);
            #(::core::assert!(::core::mem::offset_of!(#name, #names) == #offsets);)*
        };
    }
}
