//! `#[device]`: what a function, or each method of an `impl` block, gains so that kernels can call it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, GenericParam, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, Result, ReturnType, Signature};

use crate::companion::{Companion, check_signature};
use crate::{refuse, twin};

pub(crate) fn twins(item: &Item) -> Result<TokenStream> {
    match item {
        Item::Fn(function) => of_function(function),
        Item::Impl(ItemImpl { trait_: Some((_, name, _)), .. }) => {
            refuse(name, "kernels cannot call a trait's methods: write the method in a plain `impl` block")
        }
        Item::Impl(block) => {
            let methods = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(method) => Some(of_method(block, method)),
                _ => None,
            });
            methods.collect()
        }
        _ => refuse(item, "`#[device]` goes on a function or an `impl` block; a struct needs `#[derive(Data)]`"),
    }
}

fn of_function(function: &ItemFn) -> Result<TokenStream> {
    let Companion { declaration, generics, subject } = Companion::of(function)?;
    let types = function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&typed.ty),
        FnArg::Receiver(_) => None,
    });
    let (stand_in, result) = (format_ident!("call{}", function.sig.inputs.len()), result_type(&function.sig));
    let callee = callee(&function.sig, &function.block);
    Ok(quote! {
        #[doc(hidden)]
        #declaration

        #[allow(warnings, clippy::all, clippy::pedantic)]
        impl #generics #subject {
            #[doc(hidden)]
            pub fn #stand_in(#(_: #types),*) -> ::scoria_kernel::__private::Call<#result, Self> {
                ::scoria_kernel::__private::Call::NEVER
            }
        }

        impl #generics ::scoria_kernel::__private::Marked for #subject { #callee }
    })
}

fn of_method(block: &ItemImpl, method: &ImplItemFn) -> Result<TokenStream> {
    check_signature(&method.sig)?;
    if let Some(parameter) = method.sig.generics.params.iter().find(|it| !matches!(it, GenericParam::Lifetime(_))) {
        return refuse(parameter, "a kernel's method cannot be generic on its own: write a `#[device]` function");
    }
    let mut generics = block.generics.clone();
    generics.params.extend(method.sig.generics.params.iter().cloned());
    let (ty, (generics, _, where_clause)) = (&block.self_ty, generics.split_for_impl());
    let (name, result) = (twin::method_key(&method.sig.ident), result_type(&method.sig));
    let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let callee = callee(&method.sig, &method.block);
    Ok(quote! {
        #(#conditions)*
        #[diagnostic::do_not_recommend]
        impl #generics ::scoria_kernel::__private::Method<#name, #result> for #ty #where_clause { #callee }
    })
}

fn result_type(signature: &Signature) -> TokenStream {
    match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    }
}

fn callee(signature: &Signature, body: &syn::Block) -> TokenStream {
    let function = twin::function(signature, body);
    quote! {
        #[allow(warnings, clippy::all, clippy::pedantic)]
        fn callee() -> ::scoria_kernel::__private::Callee {
            ::scoria_kernel::__private::Callee::function(#function)
        }
    }
}
