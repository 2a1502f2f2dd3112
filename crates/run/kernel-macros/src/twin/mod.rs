//! A function's twin: code that gives the function's syntax tree, with the types that rustc inferred for it.
//!
//! The twin holds the body twice. The *checked* copy is a closure that is never called. It is the user's code, except
//! that each expression whose type matters passes through a `Slot`, which takes on that type. It stands after an
//! endless loop, where rustc infers types but checks no borrows: those are checked in the function itself.
//!
//! The *tree* is then built by code that runs. It reads types and callees from the slots and evaluates constants. It
//! also declares each variable and label under its own name, so that shadowing and hygiene are rustc's work too.

mod calls;
mod control;
mod expr;
mod macros;
mod pattern;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Block, FnArg, Ident, Member, Result, Signature};

use crate::refuse;

/// The two copies of one piece of code.
struct Twin {
    checked: TokenStream,
    tree: TokenStream,
}

impl Twin {
    fn unzip(all: Vec<Self>) -> (Vec<TokenStream>, Vec<TokenStream>) {
        all.into_iter().map(|twin| (twin.checked, twin.tree)).unzip()
    }
}

struct Translator<'a> {
    /// The function's name, unless it is a method.
    name: Option<&'a Ident>,
    slots: usize,
    /// How many variables and labels have been numbered.
    numbered: u32,
    /// The names of the variables in scope.
    variables: Vec<String>,
    /// The numbers of the enclosing loops.
    loops: Vec<u32>,
}

/// An expression of the type `Function`, or a compile error.
pub(crate) fn function(signature: &Signature, body: &Block) -> TokenStream {
    let name = signature.receiver().is_none().then_some(&signature.ident);
    let mut translator = Translator { name, slots: 0, numbered: 0, variables: Vec::new(), loops: Vec::new() };
    translator.function(signature, body).unwrap_or_else(syn::Error::into_compile_error)
}

impl Translator<'_> {
    fn function(&mut self, signature: &Signature, body: &Block) -> Result<TokenStream> {
        refuse_conditions(body.to_token_stream())?;
        let (mut inputs, mut parameters, mut declarations) = (Vec::new(), Vec::new(), TokenStream::new());
        for input in &signature.inputs {
            let (pattern, ty) = match input {
                FnArg::Typed(typed) => ((*typed.pat).clone(), &typed.ty),
                FnArg::Receiver(syn::Receiver { self_token, ty, .. }) => {
                    let name = renamed_self(self_token.span);
                    (syn::parse_quote!(#name), ty)
                }
            };
            parameters.push(self.pattern(&pattern, false, &mut declarations)?);
            inputs.push(quote!(#pattern: #ty));
        }
        let Twin { checked, tree } = self.block(body)?;
        let slots = (0..self.slots).map(|number| slot_name(number, Span::call_site()));
        let Signature { output, unsafety, ident, .. } = signature;
        let borrows_receiver = signature.receiver().is_some_and(|it| matches!(*it.ty, syn::Type::Reference(_)));
        let site = site(ident.span());
        Ok(quote!({
            use ::scoria_kernel::__private as __k;
            use __k::{Overloaded as _, Owner as _};
            #(let #slots = __k::Slot::new();)*
            let _ = |#(#inputs),*| #output { loop {} #unsafety { #checked } };
            #declarations
            struct __Identity;
            __k::Function {
                identity: ::core::any::TypeId::of::<__Identity>(),
                site: #site,
                borrows_receiver: #borrows_receiver,
                parameters: ::std::vec![#(#parameters),*],
                body: #tree,
            }
        }))
    }

    fn slot(&mut self, span: Span) -> Ident {
        self.slots += 1;
        slot_name(self.slots - 1, span)
    }

    fn number(&mut self) -> u32 {
        self.numbered += 1;
        self.numbered
    }

    /// Forgets the variables that `translate` declares.
    fn scope<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.variables.len();
        let result = translate(self);
        self.variables.truncate(outer);
        result
    }
}

fn slot_name(number: usize, span: Span) -> Ident {
    format_ident!("__slot{number}", span = Span::mixed_site().located_at(span))
}

/// A closure can have no parameter `self`.
fn renamed_self(span: Span) -> Ident {
    Ident::new("__self", span)
}

fn site(span: Span) -> TokenStream {
    let (file, line) = (span.unwrap().file(), span.unwrap().line() as u32);
    quote!(__k::Site { file: #file, line: #line })
}

pub(crate) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

/// A method's name as the argument of a constant parameter.
pub(crate) fn method_key(name: &Ident) -> TokenStream {
    let name = name.unraw().to_string();
    quote!({ ::scoria_kernel::__private::key(#name) })
}

fn optional(tree: Option<impl ToTokens>) -> TokenStream {
    tree.map_or(quote!(::core::option::Option::None), |tree| quote!(::core::option::Option::Some(#tree)))
}

/// Types, constants and the like are told from variables and modules as rustc's lints tell them.
fn is_capitalized(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// A macro sees the code that `#[cfg]` is going to remove.
fn refuse_conditions(tokens: TokenStream) -> Result<()> {
    let mut follows_hash = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            if follows_hash && group.stream().into_iter().next().is_some_and(|first| first.to_string() == "cfg") {
                return refuse(group, "`#[cfg]` cannot be used inside a kernel: write `if cfg!(…)`");
            }
            refuse_conditions(group.stream())?;
        }
        follows_hash = matches!(token, TokenTree::Punct(punct) if punct.as_char() == '#');
    }
    Ok(())
}
