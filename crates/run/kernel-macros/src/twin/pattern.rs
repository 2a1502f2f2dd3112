//! Patterns. The checked copy of one is the pattern as it was written.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Pat, PatIdent, RangeLimits, Result};

use super::expr::check_literal;
use super::{Translator, is_capitalized, member_name, optional};
use crate::refuse;

impl Translator<'_> {
    /// Gives its tree, and adds the declarations of its variables. Only one that `may_fail` can name a constant.
    pub(super) fn pattern(&mut self, pat: &Pat, may_fail: bool, declarations: &mut TokenStream) -> Result<TokenStream> {
        let mut part = |this: &mut Self, part: &Pat| this.pattern(part, may_fail, declarations);
        Ok(match pat {
            Pat::Wild(_) => quote!(__k::Pattern::Any),
            Pat::Rest(_) => quote!(__k::Pattern::Rest),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => part(self, pat)?,
            Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if may_fail && is_capitalized(ident) =>
            {
                equal(ident)
            }
            Pat::Ident(PatIdent { ident, by_ref, subpat, .. }) => {
                let inner = subpat.as_ref().map_or(Ok(quote!(__k::Pattern::Any)), |(_, inner)| part(self, inner))?;
                let (number, is_reference) = (self.number(), by_ref.is_some());
                self.variables.push(ident.to_string());
                declarations.extend(quote!(let #ident = __k::Variable(#number);));
                let name = ident.to_string();
                quote!(__k::Pattern::Bind {
                    variable: __k::Variable(#number), name: #name, is_reference: #is_reference, inner: #inner.into()
                })
            }
            Pat::Lit(literal) => check_literal(&literal.lit).map(|()| equal(literal))?,
            Pat::Path(path) => equal(path),
            Pat::Range(syn::PatRange { start, limits, end, .. }) => {
                let [start, end] = [start, end].map(|bound| optional(bound.as_ref().map(compared)));
                let is_inclusive = matches!(limits, RangeLimits::Closed(_));
                quote!(__k::Pattern::Range { start: #start, end: #end, is_inclusive: #is_inclusive })
            }
            Pat::Reference(reference) => {
                let inner = part(self, &reference.pat)?;
                quote!(__k::Pattern::Deref(#inner.into()))
            }
            Pat::Or(or) => {
                let declared = self.variables.len();
                let cases = or.cases.iter().map(|case| part(self, case)).collect::<Result<Vec<_>>>()?;
                if self.variables.len() > declared {
                    return refuse(pat, "in a kernel, the cases of `|` cannot bind variables: write an arm for each");
                }
                quote!(__k::Pattern::Or(::std::vec![#(#cases),*]))
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                let parts = elems.iter().map(|element| part(self, element)).collect::<Result<Vec<_>>>()?;
                quote!(__k::Pattern::Parts(::std::vec![#(#parts),*]))
            }
            Pat::Struct(syn::PatStruct { fields, .. }) => {
                let names = fields.iter().map(|field| member_name(&field.member));
                let parts = fields.iter().map(|field| part(self, &field.pat)).collect::<Result<Vec<_>>>()?;
                quote!(__k::Pattern::Fields(::std::vec![#((#names, #parts)),*]))
            }
            _ => return refuse(pat, "kernels do not have this kind of pattern: write it out"),
        })
    }
}

fn equal(value: &impl ToTokens) -> TokenStream {
    let value = compared(value);
    quote!(__k::Pattern::Equal(#value))
}

/// A number here has no type of its own: it is going to take that of what it is compared with.
fn compared(value: &impl ToTokens) -> TokenStream {
    let span = value.span();
    match syn::parse2(value.to_token_stream()) {
        Ok(syn::Lit::Int(number)) if number.suffix().is_empty() => quote!(__k::Compared::Integer(#number)),
        Ok(syn::Lit::Float(number)) if number.suffix().is_empty() => quote!(__k::Compared::Float(#number)),
        _ => quote_at!(span => __k::Compared::Constant(__k::Slot::new().constant(#value).into())),
    }
}
