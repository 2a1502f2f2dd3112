//! Expressions, apart from calls and control flow.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Ident, Lit, RangeLimits, Result, UnOp};

use super::{Translator, Twin, member_name, method_key, optional, renamed_self, site};
use crate::refuse;

impl Translator<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Twin> {
        let (checked, tree) = match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                return self.expr(expr);
            }
            Expr::Lit(literal) => return check_literal(&literal.lit).map(|()| self.constant(expr)),
            Expr::Const(_) => return Ok(self.constant(expr)),
            // A literal takes its type from a sign or a cast around it, so nothing may come between them.
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), .. }) if is_number(expr) => return Ok(self.constant(expr)),
            Expr::Cast(cast) if is_number(&cast.expr) => return Ok(self.constant(expr)),
            Expr::Path(path) => match path.path.get_ident().and_then(|name| self.variable(name)) {
                Some(name) => (quote!(#name), quote!(__k::Expr::Variable(#name))),
                None => return Ok(self.constant(expr)),
            },
            Expr::Unary(unary) => return self.unary(unary),
            Expr::Binary(binary) => return self.binary(binary),
            Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                let Twin { checked: place, tree: place_tree } = self.assignee(left)?;
                let Twin { checked, tree } = self.boxed(right)?;
                (quote!((#place = #checked)), quote!(__k::Expr::Assign(#place_tree.into(), #tree)))
            }
            Expr::Cast(syn::ExprCast { expr, ty, .. }) => {
                let (Twin { checked, tree }, slot) = (self.boxed(expr)?, self.slot(ty.span()));
                (quote!(#slot.pass(#checked as #ty)), quote_at!(ty.span() => __k::Expr::Cast(#tree, #slot.ty())))
            }
            Expr::Reference(syn::ExprReference { mutability, expr, .. }) => {
                let Twin { checked, tree } = self.boxed(expr)?;
                (quote!((&#mutability #checked)), quote!(__k::Expr::Borrow(#tree)))
            }
            Expr::Field(syn::ExprField { base, member, .. }) => {
                let (Twin { checked, tree }, name) = (self.boxed(base)?, member_name(member));
                (quote!((#checked.#member)), quote!(__k::Expr::Field(#tree, #name)))
            }
            Expr::Index(index) => return self.index(index),
            Expr::Range(range) => return self.range(range),
            Expr::Tuple(tuple) => {
                let (checked, trees) = self.list(&tuple.elems)?;
                (quote!((#(#checked,)*)), quote!(__k::Expr::Tuple(::std::vec![#(#trees),*])))
            }
            Expr::Array(array) => {
                let ((checked, trees), slot) = (self.list(&array.elems)?, self.slot(expr.span()));
                let tree = quote_at!(expr.span() => __k::Expr::Composite(#slot.ty(), ::std::vec![#(#trees),*]));
                (quote!(#slot.pass([#(#checked),*])), tree)
            }
            Expr::Repeat(syn::ExprRepeat { expr: element, len, .. }) => {
                let (Twin { checked, tree }, slot) = (self.boxed(element)?, self.slot(expr.span()));
                (quote!(#slot.pass([#checked; #len])), quote_at!(expr.span() => __k::Expr::Repeat(#slot.ty(), #tree)))
            }
            Expr::Struct(literal) => return self.struct_literal(literal),
            Expr::Call(call) => return self.call(call),
            Expr::MethodCall(call) => return self.method_call(call),
            Expr::Macro(call) => return self.macro_call(&call.mac),
            Expr::Closure(_) => {
                return refuse(expr, "kernels have no closures: write a `for` loop, or a `#[device]` function");
            }
            Expr::Try(question) => {
                return refuse(question.question_token, "kernels have no `?`: return a `bool` beside the value");
            }
            Expr::Async(_) | Expr::Await(_) => return refuse(expr, "kernels cannot wait: call a plain function"),
            Expr::RawAddr(_) => return refuse(expr, "kernels have no raw pointers: write a reference"),
            _ => return self.control(expr),
        };
        Ok(Twin { checked, tree })
    }

    /// The same, with the tree in a box.
    pub(super) fn boxed(&mut self, expr: &Expr) -> Result<Twin> {
        let Twin { checked, tree } = self.expr(expr)?;
        Ok(Twin { checked, tree: quote!(::std::boxed::Box::new(#tree)) })
    }

    /// The checked copy, and an optional box of the tree.
    pub(super) fn maybe(&mut self, expr: Option<&Expr>) -> Result<(Option<TokenStream>, TokenStream)> {
        let twin = expr.map(|expr| self.boxed(expr)).transpose()?;
        let (checked, tree) = twin.map(|twin| (twin.checked, twin.tree)).unzip();
        Ok((checked, optional(tree)))
    }

    pub(super) fn list<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<(Vec<TokenStream>, Vec<TokenStream>)> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect::<Result<_>>().map(Twin::unzip)
    }

    /// What the host evaluates while it builds the tree.
    pub(super) fn constant(&mut self, value: &impl ToTokens) -> Twin {
        let slot = self.slot(value.span());
        Twin { checked: quote!(#slot.pass(#value)), tree: quote_at!(value.span() => #slot.constant(#value)) }
    }

    pub(super) fn variable(&self, name: &Ident) -> Option<Ident> {
        let name = if name == "self" { renamed_self(name.span()) } else { name.clone() };
        self.variables.contains(&name.to_string()).then_some(name)
    }

    /// An operand, whose type must be one with operators that kernels know.
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Twin> {
        let Twin { checked, tree } = self.boxed(expr)?;
        let checked = quote_at!(expr.span() => __k::operand({ #checked }));
        Ok(Twin { checked, tree })
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Result<Twin> {
        let operator = &unary.op;
        if let UnOp::Deref(_) = operator {
            let Twin { checked, tree } = self.boxed(&unary.expr)?;
            let checked = quote_at!(unary.span() => (*__k::referent(&*#checked)));
            return Ok(Twin { checked, tree: quote!(__k::Expr::Deref(#tree)) });
        }
        let Twin { checked, tree } = self.operand(&unary.expr)?;
        let variant = if let UnOp::Neg(_) = operator { quote!(Negate) } else { quote!(Not) };
        Ok(Twin { checked: quote!((#operator #checked)), tree: quote!(__k::Expr::#variant(#tree)) })
    }

    fn binary(&mut self, syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary) -> Result<Twin> {
        let (symbol, site) = (op.to_token_stream().to_string(), site(op.span()));
        let find = |symbol: &str| {
            let row = OPERATORS.iter().find(|row| row.0 == symbol);
            row.map(|row| Ident::new(row.1, Span::call_site()))
        };
        if let (None, Some(operator)) = (find(&symbol), symbol.strip_suffix('=').and_then(find)) {
            let Twin { checked: place, tree: place_tree } = self.boxed(left)?;
            let (Twin { checked: value, tree }, slot) = (self.operand(right)?, self.slot(op.span()));
            let checked = quote_at!(left.span() => ({
                let (__place, __value) = (__k::updated(&#place), #value);
                #slot.pass(__k::Operands::of(__place, &__value).order());
                *__place #op __value;
            }));
            let tree = quote!(__k::Expr::Update(#site, __k::Operator::#operator, #slot.order(), #place_tree, #tree));
            return Ok(Twin { checked, tree });
        }
        let (Twin { checked: first, tree: first_tree }, Twin { checked, tree }) =
            (self.operand(left)?, self.operand(right)?);
        let tree = match (op, find(&symbol)) {
            (BinOp::And(_), _) => quote!(__k::Expr::And(#first_tree, #tree)),
            (BinOp::Or(_), _) => quote!(__k::Expr::Or(#first_tree, #tree)),
            (_, Some(operator)) => quote!(__k::Expr::Binary(#site, __k::Operator::#operator, #first_tree, #tree)),
            _ => return refuse(op, "kernels do not have this operator"),
        };
        Ok(Twin { checked: quote!((#first #op #checked)), tree })
    }

    /// The left of an assignment, which may take the right apart.
    fn assignee(&mut self, expr: &Expr) -> Result<Twin> {
        let parts = match expr {
            Expr::Infer(_) => return Ok(Twin { checked: quote!(_), tree: quote!(__k::Expr::Ignored) }),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => elems,
            Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
                return refuse(expr, "kernels can assign only to places, and to whole tuples and arrays of them");
            }
            _ => return self.expr(expr),
        };
        let (checked, trees) = Twin::unzip(parts.iter().map(|part| self.assignee(part)).collect::<Result<_>>()?);
        let checked = if let Expr::Tuple(_) = expr { quote!((#(#checked,)*)) } else { quote!([#(#checked),*]) };
        Ok(Twin { checked, tree: quote!(__k::Expr::Tuple(::std::vec![#(#trees),*])) })
    }

    fn index(&mut self, syn::ExprIndex { expr, bracket_token, index, .. }: &syn::ExprIndex) -> Result<Twin> {
        let (Twin { checked: base, tree: base_tree }, Twin { checked, tree }) = (self.boxed(expr)?, self.boxed(index)?);
        let span = bracket_token.span.join();
        let (class, site, key) = (self.slot(span), site(span), method_key(&Ident::new("index", span)));
        let check = quote_at!(span => #class.method::<#key, ()>(__k::Slot::new()));
        Ok(Twin {
            checked: quote_at!(span => ((*#class.receiver(&#base))[#checked])),
            tree: quote!({ #check; __k::Expr::Index(#site, #base_tree, #tree) }),
        })
    }

    fn range(&mut self, syn::ExprRange { start, limits, end, .. }: &syn::ExprRange) -> Result<Twin> {
        let ((start, start_tree), (end, end_tree)) = (self.maybe(start.as_deref())?, self.maybe(end.as_deref())?);
        let is_inclusive = matches!(limits, RangeLimits::Closed(_));
        let tree = quote!(__k::Expr::Range { start: #start_tree, end: #end_tree, is_inclusive: #is_inclusive });
        Ok(Twin { checked: quote!((#start #limits #end)), tree })
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Result<Twin> {
        let syn::ExprStruct { path, fields, dot2_token, rest, .. } = literal;
        let (values, trees) = self.list(fields.iter().map(|field| &field.expr))?;
        let ((rest, rest_tree), slot) = (self.maybe(rest.as_deref())?, self.slot(path.span()));
        let members = fields.iter().map(|field| &field.member);
        let names = members.clone().map(member_name);
        Ok(Twin {
            checked: quote!(#slot.pass(#path { #(#members: #values,)* #dot2_token #rest })),
            tree: quote_at!(path.span() => __k::Expr::Struct(#slot.ty(), ::std::vec![#((#names, #trees)),*], #rest_tree)),
        })
    }
}

/// Each binary operator that evaluates both operands, with its name in the tree.
#[rustfmt::skip]
const OPERATORS: [(&str, &str); 16] = [
    ("+", "Add"), ("-", "Subtract"), ("*", "Multiply"), ("/", "Divide"), ("%", "Remainder"),
    ("&", "And"), ("|", "Or"), ("^", "Xor"), ("<<", "ShiftLeft"), (">>", "ShiftRight"),
    ("==", "Equal"), ("!=", "NotEqual"), ("<", "Less"), ("<=", "LessOrEqual"), (">", "Greater"), (">=", "GreaterOrEqual"),
];

pub(super) fn check_literal(literal: &Lit) -> Result<()> {
    match literal {
        Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) | Lit::ByteStr(_) => Ok(()),
        Lit::Char(_) => refuse(literal, "kernels have no `char`: write a byte, such as `b'a'`"),
        _ => refuse(literal, "kernels have no strings: write bytes, such as `b\"text\"`"),
    }
}

/// Whether it is a numeric literal, with any signs and brackets.
fn is_number(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_)),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => is_number(expr),
        _ => false,
    }
}
