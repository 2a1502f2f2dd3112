//! `#[derive(Data)]` and `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{DeriveInput, Fields, Meta, Result, Token, parse_quote};

use crate::refuse;
use crate::twin::member_name;

fn fields(input: &DeriveInput) -> Result<&Fields> {
    match &input.data {
        syn::Data::Struct(data) if data.fields.is_empty() => refuse(&input.ident, "a kernel's struct needs a field"),
        syn::Data::Struct(data) => Ok(&data.fields),
        _ => refuse(&input.ident, "kernels have no enums or unions: write a struct, or integer constants"),
    }
}

pub(crate) fn data(input: &DeriveInput) -> Result<TokenStream> {
    let (fields, ident, mut generics) = (fields(input)?, &input.ident, input.generics.clone());
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::scoria_kernel::Data)));
    let (generics, arguments, where_clause) = generics.split_for_impl();
    let (name, members) = (ident.to_string(), fields.members());
    let descriptions = fields.iter().zip(fields.members()).map(|(syn::Field { ty, .. }, member)| {
        let name = member_name(&member);
        quote_at!(ty.span() => (#name, <#ty as ::scoria_kernel::Stored>::ty()))
    });
    Ok(quote! {
        impl #generics ::scoria_kernel::Stored for #ident #arguments #where_clause {
            fn ty() -> ::scoria_kernel::__private::Ty {
                ::scoria_kernel::__private::Ty::of_struct(#name, ::std::vec![#(#descriptions),*])
            }
        }

        impl #generics ::scoria_kernel::Data for #ident #arguments #where_clause {
            fn flatten(&self, scalars: &mut ::scoria_kernel::__private::Scalars) {
                #(::scoria_kernel::Data::flatten(&self.#members, scalars);)*
            }
        }

        impl #generics ::scoria_kernel::__private::Receiver for #ident #arguments #where_clause {
            type Class = Self;
        }
    })
}

pub(crate) fn element(input: &DeriveInput) -> Result<TokenStream> {
    let (ident, types) = (&input.ident, fields(input)?.iter().map(|field| &field.ty));
    if let Some(parameter) = input.generics.params.first() {
        return refuse(parameter, "an `Element` cannot be generic, since its padding could not be checked");
    }
    if !has_c_layout(input)? {
        return refuse(ident, "an `Element` has the same layout on every device: add `#[repr(C)]`, without `packed`");
    }
    let sizes = types.map(|ty| quote_at!(ty.span() => ::scoria_kernel::__private::element_size::<#ty>()));
    let message = format!("`{ident}` has padding: order its fields from the widest down, or add fields in the gaps");
    let check = quote_at!(ident.span() => ::core::assert!(::core::mem::size_of::<#ident>() == #(#sizes)+*, #message));
    let data = data(input)?;
    Ok(quote! {
        #data

        const _: () = #check;
        // Each field is an `Element` and so `Pod`, and there is nothing between them.
        unsafe impl ::scoria_kernel::bytemuck::Zeroable for #ident {}
        unsafe impl ::scoria_kernel::bytemuck::Pod for #ident {}
        impl ::scoria_kernel::Element for #ident {}
    })
}

fn has_c_layout(input: &DeriveInput) -> Result<bool> {
    let mut hints = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        hints.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
    }
    let has = |name: &str| hints.iter().any(|hint| hint.path().is_ident(name));
    Ok((has("C") || has("transparent")) && !has("packed"))
}
