//! The macros of `scoria-kernel`, which documents them. Internal to Scoria: name them through that crate.

#![forbid(unsafe_code)]

/// Like `quote!`, but a compiler's error about the code points at the user's tokens at `span`.
macro_rules! quote_at {
    ($span:expr => $($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site().located_at($span) => $($tokens)*)
    };
}

mod companion;
mod derive;
mod device;
mod kernel;
mod twin;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut settings = kernel::Settings::default();
    let parser = syn::meta::parser(|setting| settings.parse(&setting));
    parse_macro_input!(arguments with parser);
    kernel::expand(&settings, &parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    let item = parse_macro_input!(item);
    let twins = device::twins(&item).unwrap_or_else(Error::into_compile_error);
    quote::quote!(#item #twins).into()
}

#[proc_macro_derive(Data)]
pub fn derive_data(item: TokenStream) -> TokenStream {
    derive::data(&parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    derive::element(&parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

fn refuse<T>(tokens: impl quote::ToTokens, message: &str) -> syn::Result<T> {
    Err(Error::new_spanned(tokens, message))
}
