//! Blocks, statements, branches, loops and jumps.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{BinOp, Block, Expr, Ident, Item, Label, Lifetime, Result, Stmt};

use super::{Translator, Twin, optional};
use crate::refuse;

impl Translator<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Result<Twin> {
        let (checked, tree) = match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => return self.block(block),
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let (Twin { checked, tree }, number) = (self.block(block)?, self.number());
                let tree = quote!(__k::Expr::Labelled(#number, #tree.into()));
                return Ok(labelled(label.as_ref(), number, &checked, &tree));
            }
            Expr::Unsafe(syn::ExprUnsafe { unsafe_token, block, .. }) => {
                let Twin { checked, tree } = self.block(block)?;
                (quote!((#unsafe_token #checked)), tree)
            }
            Expr::If(syn::ExprIf { cond, then_branch, else_branch, .. }) => {
                let Twin { checked, tree } = self.guarded(cond, then_branch)?;
                let (otherwise, otherwise_tree) = self.maybe(else_branch.as_ref().map(|(_, expr)| &**expr))?;
                let otherwise = otherwise.map(|otherwise| quote!(else { #otherwise }));
                (quote!((if #checked #otherwise)), quote!(__k::Expr::If(#tree, #otherwise_tree)))
            }
            Expr::Match(syn::ExprMatch { expr, arms, .. }) => {
                let Twin { checked, tree } = self.boxed(expr)?;
                let (arms, trees) = Twin::unzip(arms.iter().map(|arm| self.arm(arm)).collect::<Result<_>>()?);
                (quote!((match #checked { #(#arms,)* })), quote!(__k::Expr::Match(#tree, ::std::vec![#(#trees),*])))
            }
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                return self.repetition(label.as_ref(), |this, number| {
                    let Twin { checked, tree } = this.block(body)?;
                    Ok(Twin { checked: quote!(loop #checked), tree: quote!(__k::Expr::Loop(#number, #tree.into())) })
                });
            }
            Expr::While(syn::ExprWhile { label, cond, body, .. }) => {
                return self.repetition(label.as_ref(), |this, number| {
                    let Twin { checked, tree } = this.guarded(cond, body)?;
                    Ok(Twin { checked: quote!(while #checked), tree: quote!(__k::Expr::While(#number, #tree)) })
                });
            }
            Expr::ForLoop(for_loop) => return self.for_loop(for_loop),
            Expr::Break(syn::ExprBreak { label, expr: value, .. }) => {
                let (target, (value, tree)) = (self.target(expr, label.as_ref())?, self.maybe(value.as_deref())?);
                (quote!((break #label #value)), quote!(__k::Expr::Break(#target, #tree)))
            }
            Expr::Continue(syn::ExprContinue { label, .. }) => {
                let target = self.target(expr, label.as_ref())?;
                (quote!((continue #label)), quote!(__k::Expr::Continue(#target)))
            }
            Expr::Return(syn::ExprReturn { expr: value, .. }) => {
                let (value, tree) = self.maybe(value.as_deref())?;
                (quote!((return #value)), quote!(__k::Expr::Break(__k::RETURN, #tree)))
            }
            _ => return refuse(expr, "kernels do not have this kind of expression"),
        };
        Ok(Twin { checked, tree })
    }

    pub(super) fn block(&mut self, block: &Block) -> Result<Twin> {
        self.scope(|this| {
            let (mut checked, mut tree, mut result) = (TokenStream::new(), TokenStream::new(), None);
            for (index, statement) in block.stmts.iter().enumerate() {
                let (twin, semicolon) = match statement {
                    Stmt::Local(local) => {
                        let mut declarations = TokenStream::new();
                        let Twin { checked: statement, tree: step } = this.local(local, &mut declarations)?;
                        checked.extend(statement);
                        tree.extend(quote!(__steps.push(#step); #declarations));
                        continue;
                    }
                    Stmt::Item(item @ (Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_))) => {
                        checked.extend(quote!(#item));
                        tree.extend(quote!(#item));
                        continue;
                    }
                    Stmt::Item(item) => return refuse(item, "this cannot be declared inside a kernel: move it out"),
                    Stmt::Expr(expr, semicolon) => (this.expr(expr)?, semicolon),
                    Stmt::Macro(call) => (this.macro_call(&call.mac)?, &call.semi_token),
                };
                let Twin { checked: statement, tree: step } = twin;
                if semicolon.is_none() && index + 1 == block.stmts.len() {
                    checked.extend(statement);
                    result = Some(quote!(::std::boxed::Box::new(#step)));
                } else {
                    checked.extend(quote!(#statement;));
                    tree.extend(quote!(__steps.push(#step);));
                }
            }
            let result = optional(result);
            let tree = quote!(({ let mut __steps = ::std::vec::Vec::new(); #tree __k::Expr::Block(__steps, #result) }));
            Ok(Twin { checked: quote!({ #checked }), tree })
        })
    }

    fn local(&mut self, syn::Local { pat, init, .. }: &syn::Local, declarations: &mut TokenStream) -> Result<Twin> {
        let otherwise = init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(_, expr)| &**expr);
        let (value, value_tree) = self.maybe(init.as_ref().map(|init| &*init.expr))?;
        let (otherwise, otherwise_tree) = self.maybe(otherwise)?;
        let pattern = self.pattern(pat, otherwise.is_some(), declarations)?;
        let (value, otherwise) = (value.map(|it| quote!(= (#it))), otherwise.map(|it| quote!(else { #it })));
        let tree = quote!(__k::Expr::Let(#pattern, #value_tree, #otherwise_tree));
        Ok(Twin { checked: quote!(let #pat #value #otherwise;), tree })
    }

    /// A condition, and the block that sees its variables.
    fn guarded(&mut self, condition: &Expr, body: &Block) -> Result<Twin> {
        self.scope(|this| {
            let Twin { checked: condition, tree: tests } = this.condition(condition)?;
            let Twin { checked, tree } = this.block(body)?;
            Ok(Twin { checked: quote!(#condition #checked), tree: guard(&tests, &tree) })
        })
    }

    /// Its tree is statements, which add to `__tests`.
    fn condition(&mut self, condition: &Expr) -> Result<Twin> {
        Ok(match condition {
            Expr::Binary(syn::ExprBinary { left, op: op @ BinOp::And(_), right, .. }) => {
                let Twin { checked: first, tree: first_tree } = self.condition(left)?;
                let Twin { checked, tree } = self.condition(right)?;
                Twin { checked: quote!(#first #op #checked), tree: quote!(#first_tree #tree) }
            }
            Expr::Let(syn::ExprLet { let_token, pat, eq_token, expr, .. }) => {
                let (Twin { checked, tree }, mut declarations) = (self.boxed(expr)?, TokenStream::new());
                let pattern = self.pattern(pat, true, &mut declarations)?;
                let tree = quote!(__tests.push(__k::Expr::Matches(#pattern, #tree)); #declarations);
                Twin { checked: quote!(#let_token #pat #eq_token (#checked)), tree }
            }
            _ => {
                let Twin { checked, tree } = self.expr(condition)?;
                Twin { checked: quote!((#checked)), tree: quote!(__tests.push(#tree);) }
            }
        })
    }

    fn arm(&mut self, syn::Arm { pat, guard: condition, body, .. }: &syn::Arm) -> Result<Twin> {
        self.scope(|this| {
            let mut declarations = TokenStream::new();
            let pattern = this.pattern(pat, true, &mut declarations)?;
            let condition = condition.as_ref().map(|(_, condition)| this.condition(condition)).transpose()?;
            let (condition, tests) = condition.map(|Twin { checked, tree }| (quote!(if #checked), tree)).unzip();
            let Twin { checked, tree } = this.expr(body)?;
            let guarded = guard(&quote!(#declarations #tests), &tree);
            Ok(Twin { checked: quote!(#pat #condition => #checked), tree: quote!((#pattern, #guarded)) })
        })
    }

    fn for_loop(&mut self, syn::ExprForLoop { label, pat, expr, body, .. }: &syn::ExprForLoop) -> Result<Twin> {
        let Twin { checked: items, tree: items_tree } = self.boxed(expr)?;
        self.repetition(label.as_ref(), |this, number| {
            let mut declarations = TokenStream::new();
            let pattern = this.pattern(pat, false, &mut declarations)?;
            let Twin { checked, tree } = this.block(body)?;
            let tree = quote!(__k::Expr::For(#number, #pattern, #items_tree, { #declarations #tree.into() }));
            Ok(Twin { checked: quote!(for #pat in (#items) #checked), tree })
        })
    }

    fn repetition(
        &mut self,
        label: Option<&Label>,
        inside: impl FnOnce(&mut Self, u32) -> Result<Twin>,
    ) -> Result<Twin> {
        let number = self.number();
        self.loops.push(number);
        let Twin { checked, tree } = self.scope(|this| inside(this, number))?;
        self.loops.pop();
        Ok(labelled(label, number, &checked, &tree))
    }

    /// The number of what a jump leaves.
    fn target(&self, jump: &Expr, label: Option<&Lifetime>) -> Result<TokenStream> {
        match (label.map(label_name), self.loops.last()) {
            (Some(name), _) => Ok(quote!(#name)),
            (None, Some(number)) => Ok(quote!(#number)),
            (None, None) => refuse(jump, "this is outside any loop"),
        }
    }
}

fn guard(tests: &TokenStream, body: &TokenStream) -> TokenStream {
    quote!(({
        let mut __tests = ::std::vec::Vec::new();
        #tests
        __k::Guarded { tests: __tests, body: #body.into() }
    }))
}

fn labelled(label: Option<&Label>, number: u32, checked: &TokenStream, tree: &TokenStream) -> Twin {
    let declaration = label.map(|label| label_name(&label.name)).map(|name| quote!(let #name = #number;));
    Twin { checked: quote!((#label #checked)), tree: quote!(({ #declaration #tree })) }
}

fn label_name(label: &Lifetime) -> Ident {
    format_ident!("__label_{}", label.ident, span = label.ident.span())
}
