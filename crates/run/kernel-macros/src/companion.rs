//! The type that goes with a function. It has the function's name and generic parameters, so that whatever imports or
//! instantiates the one does the same to the other.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, ItemFn, Result, Signature, Type};

use crate::refuse;

pub(crate) struct Companion {
    /// Its declaration, without attributes.
    pub(crate) declaration: TokenStream,
    /// What follows `impl`.
    pub(crate) generics: TokenStream,
    /// The type with its arguments, and the `where` clause.
    pub(crate) subject: TokenStream,
}

impl Companion {
    pub(crate) fn of(function: &ItemFn) -> Result<Self> {
        let ItemFn { vis, sig: Signature { ident, generics, .. }, .. } = function;
        if let Some(receiver) = function.sig.receiver() {
            return refuse(receiver, "a method cannot be marked on its own: put `#[device]` on its `impl` block");
        }
        check_signature(&function.sig)?;
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for parameter in &generics.params {
            match parameter {
                GenericParam::Lifetime(_) => {}
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    parameters.push(quote!(#ident));
                    arguments.push(ident);
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    parameters.push(quote!(const #ident: #ty));
                    arguments.push(ident);
                }
            }
        }
        let types = generics.type_params().map(|parameter| &parameter.ident);
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        Ok(Self {
            declaration: quote! {
                #[allow(non_camel_case_types, dead_code, missing_debug_implementations)]
                #vis struct #ident<#(#parameters),*> { _types: ::core::marker::PhantomData<fn(#(#types),*)> }
            },
            generics: quote!(#impl_generics),
            subject: quote!(#ident<#(#arguments),*> #where_clause),
        })
    }
}

pub(crate) fn check_signature(signature: &Signature) -> Result<()> {
    if let Some(token) = signature.asyncness {
        return refuse(token, "kernels cannot wait: remove `async`");
    }
    let result = match &signature.output {
        syn::ReturnType::Type(_, ty) => Some(&**ty),
        syn::ReturnType::Default => None,
    };
    let parameters = signature.inputs.iter().map(|input| match input {
        syn::FnArg::Typed(typed) => &*typed.ty,
        syn::FnArg::Receiver(receiver) => &*receiver.ty,
    });
    parameters.chain(result).try_for_each(check_type)
}

fn check_type(ty: &Type) -> Result<()> {
    match ungrouped(ty) {
        Type::Reference(reference) => check_type(&reference.elem),
        Type::ImplTrait(_) | Type::TraitObject(_) => {
            refuse(ty, "kernels have no `impl` or `dyn` types: write a generic parameter, such as `<T: Number>`")
        }
        Type::Ptr(_) => refuse(ty, "kernels have no raw pointers: write a reference or a slice"),
        Type::BareFn(_) => refuse(ty, "kernels have no function pointers: call a `#[device]` function by its name"),
        _ => Ok(()),
    }
}

/// A type without the brackets, seen or unseen, that a `macro_rules` puts around it.
pub(crate) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => ungrouped(elem),
        _ => ty,
    }
}
