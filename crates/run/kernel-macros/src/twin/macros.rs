//! The few standard macros that kernels have. What any other expands to cannot be seen from here.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Macro, Pat, Result, Token, parse_quote_spanned};

use super::{Translator, Twin, site};
use crate::refuse;

impl Translator<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Twin> {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let arguments = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
        match name.strip_prefix("debug_").unwrap_or(&name) {
            "cfg" => Ok(self.constant(call)),
            "matches" => self.expr(&call.parse_body_with(as_match)?),
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                let message = message(arguments()?.first()).unwrap_or(format!("`{name}!` was reached"));
                let site = site(call.path.span());
                Ok(Twin { checked: quote!((loop {})), tree: quote!(__k::Expr::Panic(#site, #message)) })
            }
            kind @ ("assert" | "assert_eq" | "assert_ne") => self.assertion(call, kind, kind != name, &arguments()?),
            "vec" => refuse(call, "kernels cannot allocate: write an array, such as `[0.0; 16]`"),
            "print" | "println" | "eprint" | "eprintln" | "dbg" | "format" | "write" | "writeln" => {
                refuse(&call.path, "kernels cannot print: write the value to a `&mut` parameter, or use `assert!`")
            }
            _ => refuse(&call.path, "a kernel cannot see what this macro expands to: write a `#[device]` function"),
        }
    }

    fn assertion(&mut self, call: &Macro, kind: &str, is_debug: bool, arguments: &[Expr]) -> Result<Twin> {
        let span = call.path.span();
        let (condition, written, rest): (Expr, TokenStream, _) = match (kind, arguments) {
            ("assert", [condition, rest @ ..]) => (condition.clone(), condition.to_token_stream(), rest),
            ("assert_eq", [a, b, rest @ ..]) => (parse_quote_spanned!(span => (#a) == (#b)), quote!(#a == #b), rest),
            ("assert_ne", [a, b, rest @ ..]) => (parse_quote_spanned!(span => (#a) != (#b)), quote!(#a != #b), rest),
            _ => return refuse(call, "an assertion needs something to check"),
        };
        let message = message(rest.first()).unwrap_or(format!("assertion failed: {written}"));
        let (Twin { checked, tree }, site) = (self.boxed(&condition)?, site(span));
        let mut tree = quote!(__k::Expr::Assert(#site, #tree, #message));
        if is_debug {
            tree = quote!((if ::core::cfg!(debug_assertions) { #tree } else { __k::Expr::Tuple(::std::vec![]) }));
        }
        Ok(Twin { checked: quote!((if (#checked) {})), tree })
    }
}

/// The format string, with nothing filled in.
fn message(argument: Option<&Expr>) -> Option<String> {
    match argument? {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn as_match(input: ParseStream<'_>) -> Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(syn::parse_quote!(match (#value) { #pattern #(if #guard)* => true, _ => false }))
}
