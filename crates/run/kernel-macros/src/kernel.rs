//! `#[kernel]`: a function becomes a type that can launch it.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Expr, FnArg, Ident, ItemFn, Pat, PatType, Result, ReturnType, Type};

use crate::companion::{Companion, ungrouped};
use crate::{refuse, twin};

#[derive(Default)]
pub(crate) struct Settings {
    workgroup: Option<Expr>,
    unchecked: Option<syn::Path>,
    is_fast_math: bool,
}

impl Settings {
    pub(crate) fn parse(&mut self, setting: &ParseNestedMeta<'_>) -> Result<()> {
        match setting.path.require_ident()?.to_string().as_str() {
            "workgroup" => self.workgroup = Some(setting.value()?.parse()?),
            "unchecked" => self.unchecked = Some(setting.path.clone()),
            "fast_math" => self.is_fast_math = true,
            _ => return Err(setting.error("a kernel's settings are `workgroup = …`, `unchecked` and `fast_math`")),
        }
        Ok(())
    }
}

/// One of a kernel's parameters, as the host meets it.
struct Parameter {
    name: Ident,
    /// Makes its `Parameter`.
    description: TokenStream,
    /// What `launch` takes for it, and the function that makes that an `Argument`. The invocation has neither.
    argument: Option<(TokenStream, TokenStream)>,
    is_shared: bool,
}

impl Parameter {
    fn new(position: usize, PatType { pat, ty, .. }: &PatType) -> Self {
        let name = match &**pat {
            Pat::Ident(binding) => binding.ident.clone(),
            _ => format_ident!("argument_{position}"),
        };
        let (span, text) = (ty.span(), name.unraw().to_string());
        let is_named = |name: &str| matches!(ungrouped(ty), Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == name));
        let (description, argument) = match ungrouped(ty) {
            Type::Reference(syn::TypeReference { mutability, elem, .. }) => {
                let is_mutable = mutability.is_some();
                let access = Ident::new(if is_mutable { "Output" } else { "Input" }, Span::call_site());
                let access = quote!(::scoria_kernel::#access<#elem>);
                let argument = (quote!(impl #access), quote!(<_ as #access>::bind));
                (quote_at!(span => memory::<#elem>(#text, #is_mutable)), Some(argument))
            }
            _ if is_named("Invocation") => (quote_at!(span => invocation(::core::marker::PhantomData::<#ty>)), None),
            _ if is_named("Shared") => {
                let sized = quote_at!(span => <#ty as ::scoria_kernel::__private::SizedAtLaunch>);
                (quote_at!(span => shared::<#ty>(#text)), Some((quote!(#sized::Size), quote!(#sized::bind))))
            }
            _ => {
                let argument = (quote!(#ty), quote_at!(span => ::scoria_kernel::__private::Argument::value::<#ty>));
                (quote_at!(span => value::<#ty>(#text)), Some(argument))
            }
        };
        let description = quote_at!(span => ::scoria_kernel::__private::Parameter::#description);
        Self { name, description, argument, is_shared: is_named("Shared") }
    }
}

pub(crate) fn expand(settings: &Settings, function: &ItemFn) -> Result<TokenStream> {
    let ItemFn { attrs, sig, block, .. } = function;
    let Companion { declaration, generics, subject } = Companion::of(function)?;
    if let ReturnType::Type(_, ty) = &sig.output {
        return refuse(ty, "a kernel returns nothing: write its results to a `&mut` parameter");
    }
    if let (Some(setting), None) = (&settings.unchecked, sig.unsafety) {
        return refuse(setting, "an `unchecked` kernel can reach any memory: declare it as an `unsafe fn`");
    }
    let typed = sig.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None });
    let parameters: Vec<Parameter> = typed.enumerate().map(|(index, typed)| Parameter::new(index, typed)).collect();
    let (docs, other_attributes): (Vec<_>, Vec<_>) = attrs.iter().partition(|it| it.path().is_ident("doc"));
    let (unsafety, inputs) = (sig.unsafety, &sig.inputs);
    let (host_functions, definition) =
        (host_functions(function, &parameters), definition(settings, function, &parameters));
    Ok(quote! {
        #(#docs)*
        #declaration

        #[allow(dead_code, private_bounds, private_interfaces, clippy::too_many_arguments, clippy::missing_safety_doc)]
        impl #generics #subject {
            #(#other_attributes)*
            #unsafety fn never_called(#inputs) #block

            #host_functions
        }

        impl #generics ::scoria_kernel::__private::Kernel for #subject { #definition }
    })
}

fn host_functions(ItemFn { vis, sig, .. }: &ItemFn, parameters: &[Parameter]) -> TokenStream {
    let passed = |Parameter { name, argument, .. }: &Parameter| {
        argument.as_ref().map(|(ty, bind)| (quote!(#name: #ty), quote!(#bind(#name))))
    };
    let (inputs, arguments): (Vec<_>, Vec<_>) = parameters.iter().filter_map(passed).unzip();
    let (sizes, shared): (Vec<_>, Vec<_>) = parameters.iter().filter(|it| it.is_shared).filter_map(passed).unzip();
    let unsafety = sig.unsafety;
    quote_at! { Span::call_site() =>
        /// Runs the kernel once for each point of `range`, and waits for it.
        #vis #unsafety fn launch(
            device: &::scoria_kernel::Device,
            range: impl ::scoria_kernel::Extent,
            #(#inputs),*
        ) -> ::scoria_kernel::Result<::scoria_kernel::Timings> {
            ::scoria_kernel::__private::launch::<Self>(device, range, &mut [#(#arguments),*])
        }

        /// What the kernel compiles to.
        #vis fn code(#(#sizes),*) -> ::scoria_kernel::Result<::scoria_kernel::Code> {
            ::scoria_kernel::__private::code::<Self>(&[#(#shared),*])
        }
    }
}

fn definition(settings: &Settings, function: &ItemFn, parameters: &[Parameter]) -> TokenStream {
    let workgroup = match &settings.workgroup {
        Some(sides) => quote_at!(sides.span() => ::core::option::Option::Some(::scoria_kernel::Extent::sides(#sides))),
        None => quote!(::core::option::Option::None),
    };
    let (is_checked, is_fast_math) = (settings.unchecked.is_none(), settings.is_fast_math);
    let descriptions = parameters.iter().map(|parameter| &parameter.description);
    let (name, function) = (function.sig.ident.unraw().to_string(), twin::function(&function.sig, &function.block));
    quote! {
        const NAME: &'static str = #name;

        fn workgroup() -> ::core::option::Option<::scoria_kernel::__private::Sides> {
            #workgroup
        }

        #[allow(warnings, clippy::all, clippy::pedantic)]
        fn definition() -> ::scoria_kernel::__private::Definition {
            ::scoria_kernel::__private::Definition {
                parameters: ::std::vec![#(#descriptions),*],
                function: #function,
                is_checked: #is_checked,
                is_fast_math: #is_fast_math,
            }
        }
    }
}
