//! Calls of functions, methods, associated functions and constructors.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, PathArguments, Result};

use super::{Translator, Twin, is_capitalized, method_key, site};
use crate::refuse;

/// The types whose names look like those of modules.
const SCALARS: [&str; 14] =
    ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f16", "f32", "f64"];

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Result<Twin> {
        let mut callee = &*call.func;
        while let Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) = callee {
            callee = expr;
        }
        let is_variable = |path: &ExprPath| path.path.get_ident().is_some_and(|name| self.variable(name).is_some());
        let (path, last) = match callee {
            Expr::Path(path) if !is_variable(path) => (path, &path.path.segments[path.path.segments.len() - 1]),
            _ => return refuse(callee, "kernels have no function pointers: call a `#[device]` function by its name"),
        };
        if self.name.is_some_and(|name| path.path.segments.len() == 1 && last.ident == *name) {
            return refuse(path, "kernels cannot recurse: write a loop, with an array for a stack if it needs one");
        }
        if last.ident == "default" && path.path.segments.len() > 1 && call.args.is_empty() {
            return Ok(self.constant(call));
        }
        let standard = standard_name(&path.path);
        if let (Some("mem::swap"), [first, second]) = (standard.as_deref(), &Vec::from_iter(&call.args)[..]) {
            return self.swap([first, second]);
        }
        let (checked, trees) = self.list(&call.args)?;
        let (span, site, slot) = (last.ident.span(), site(last.ident.span()), self.slot(last.ident.span()));
        let arguments = quote!(::std::vec![#(#trees),*]);
        if is_capitalized(&last.ident) {
            let tree = quote_at!(span => __k::Expr::Composite(#slot.ty(), #arguments));
            return Ok(Twin { checked: quote!(#slot.pass(#path(#(#checked),*))), tree });
        }
        if let Some("cmp::min" | "cmp::max") = standard.as_deref() {
            let (class, key) = (self.slot(span), method_key(&last.ident));
            return Ok(Twin {
                checked: quote_at!(span => #class.classify(#slot.pass(#path(#(#checked),*)))),
                tree: quote_at!(span => __k::Expr::Call(#site, #class.method::<#key, _>(#slot), #arguments)),
            });
        }
        if let Some(owner) = owner(path) {
            let (class, key) = (self.slot(span), method_key(&last.ident));
            return Ok(Twin {
                checked: quote_at!(span => ({ #class.same(#owner __class()); #slot.pass(#path(#(#checked),*)) })),
                tree: quote_at!(span => __k::Expr::Call(#site, #class.method::<#key, _>(#slot), #arguments)),
            });
        }
        let tree = quote_at!(span => __k::Expr::Call(#site, #slot.callee(), #arguments));
        Ok(Twin { checked: call_of_companion(&slot, &path.path, &checked), tree })
    }

    /// It takes places, since those may hold references, to which a kernel can have none.
    fn swap(&mut self, references: [&Expr; 2]) -> Result<Twin> {
        let places = references.map(|reference| match reference {
            Expr::Reference(borrowed) => (*borrowed.expr).clone(),
            _ => syn::parse_quote_spanned!(reference.span() => *(#reference)),
        });
        let (first, second) = (self.boxed(&places[0])?, self.boxed(&places[1])?);
        let [Twin { checked: a, tree: a_tree }, Twin { checked: b, tree: b_tree }] = [first, second];
        Ok(Twin { checked: quote!(({ (#a, #b) = (#b, #a); })), tree: quote!(__k::Expr::Swap(#a_tree, #b_tree)) })
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Result<Twin> {
        let syn::ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let (Twin { checked: receiver, tree }, (checked, trees)) = (self.boxed(receiver)?, self.list(args)?);
        let span = method.span();
        let (class, result, site, key) = (self.slot(span), self.slot(span), site(span), method_key(method));
        let callee = quote_at!(span => #class.method::<#key, _>(#result));
        Ok(Twin {
            checked: quote_at!(span => #result.pass((*#class.receiver(&#receiver)).#method #turbofish(#(#checked),*))),
            tree: quote!(__k::Expr::MethodCall(#site, #callee, #tree, ::std::vec![#(#trees),*])),
        })
    }
}

/// What follows `std::` or `core::`.
fn standard_name(path: &syn::Path) -> Option<String> {
    let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    matches!(names[0].as_str(), "std" | "core").then(|| names[1..].join("::"))
}

/// The type that a path names an associated function of, with its `::`.
fn owner(ExprPath { qself, path, .. }: &ExprPath) -> Option<TokenStream> {
    if let Some(syn::QSelf { ty, .. }) = qself {
        return Some(quote!(<#ty>::));
    }
    let mut owner = path.clone();
    owner.segments.pop();
    let name = &owner.segments.last()?.ident;
    (is_capitalized(name) || SCALARS.iter().any(|scalar| name == scalar)).then(|| quote!(#owner))
}

/// Importing the function brings its companion too, which hides `Unmarked`. Without one, the error comes from that.
fn call_of_companion(slot: &Ident, path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    let mut import = path.clone();
    let generics = import.segments.last_mut().map(|last| std::mem::replace(&mut last.arguments, PathArguments::None));
    let alias = format_ident!("{slot}_callee", span = Span::call_site());
    let stand_in = format_ident!("call{}", arguments.len(), span = Span::call_site().located_at(path.span()));
    quote_at!(path.span() => ({
        use __k::Unmarked as #alias;
        {
            use #import as #alias;
            #slot.call(#alias #generics::#stand_in(#(#arguments),*))
        }
    }))
}
