//! Expressions as text that knows how tightly it binds.

use std::fmt;

use compact_str::CompactString;
use scoria_ir::eval::Scalar;

const CONDITIONAL: u8 = 0;
const PREFIX: u8 = 11;
const POSTFIX: u8 = 12;

/// Most are names and short operations, which need no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    text: CompactString,
    precedence: u8,
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    /// A name, a literal, or anything else that ends in a postfix operator.
    pub fn atom(text: impl Into<CompactString>) -> Self {
        let text = text.into();
        Self { precedence: if text.starts_with('-') { PREFIX } else { POSTFIX }, text }
    }

    /// An [atom](Self::atom) from `format_args!`.
    pub fn format(arguments: fmt::Arguments<'_>) -> Self {
        let mut text = CompactString::default();
        _ = fmt::Write::write_fmt(&mut text, arguments);
        Self::atom(text)
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        let length: usize = arguments.iter().map(|argument| argument.text.len() + 2).sum();
        let mut text = CompactString::with_capacity(function.len() + length.max(2));
        text.push_str(function);
        text.push('(');
        for (index, argument) in arguments.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { ", " });
            text.push_str(&argument.text);
        }
        text.push(')');
        Self { text, precedence: POSTFIX }
    }

    pub fn list(items: &[Self]) -> String {
        items.iter().map(Self::as_str).collect::<Vec<_>>().join(", ")
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Its text, with parentheses if it binds less tightly than `least`.
    fn binding(&self, least: u8) -> [&str; 3] {
        if self.precedence < least { ["(", &self.text, ")"] } else { ["", &self.text, ""] }
    }

    fn join(precedence: u8, groups: &[[&str; 3]]) -> Self {
        let pieces = groups.as_flattened();
        let mut text = CompactString::with_capacity(pieces.iter().map(|piece| piece.len()).sum());
        pieces.iter().filter(|piece| !piece.is_empty()).for_each(|piece| text.push_str(piece));
        Self { text, precedence }
    }

    /// With a suffix such as `.x` or `[i]`.
    #[must_use]
    pub fn postfix(&self, suffix: &str) -> Self {
        Self::join(POSTFIX, &[self.binding(POSTFIX), [suffix, "", ""]])
    }

    /// A member or a swizzle.
    #[must_use]
    pub fn member(&self, name: &str) -> Self {
        Self::join(POSTFIX, &[self.binding(POSTFIX), [".", name, ""]])
    }

    #[must_use]
    pub fn index(&self, index: &Self) -> Self {
        Self::join(POSTFIX, &[self.binding(POSTFIX), ["[", &index.text, "]"]])
    }

    #[must_use]
    pub fn method(&self, name: &str, arguments: &[Self]) -> Self {
        Self::call(&self.member(name).text, arguments)
    }

    /// With a prefix operator or a C cast.
    #[must_use]
    pub fn prefix(&self, operator: &str) -> Self {
        Self::join(PREFIX, &[[operator, "", ""], self.binding(POSTFIX)])
    }

    #[must_use]
    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        let precedence = match operator {
            "*" | "/" | "%" => 10,
            "+" | "-" => 9,
            "<<" | ">>" => 8,
            "<" | ">" | "<=" | ">=" => 7,
            "==" | "!=" => 6,
            "&" | "^" | "|" => 5,
            _ => 4,
        };
        // Few readers know the order of shifts and of bitwise and logical operators, so their operands get parentheses.
        let (left_least, right_least) = match precedence {
            9 | 10 => (precedence, precedence + 1),
            6 | 7 => (9, 9),
            4 => (6, 6),
            _ => (PREFIX, PREFIX),
        };
        Self::join(precedence, &[self.binding(left_least), [" ", operator, " "], right.binding(right_least)])
    }

    #[must_use]
    pub fn conditional(&self, then: &Self, otherwise: &Self) -> Self {
        let [condition, then, otherwise] = [self, then, otherwise].map(|part| part.binding(CONDITIONAL + 1));
        Self::join(CONDITIONAL, &[condition, [" ? ", "", ""], then, [" : ", "", ""], otherwise])
    }
}

/// An integer of the type that the language calls `type_name`.
pub fn integer_literal(scalar: Scalar, bits: u64, type_name: &str) -> Expr {
    let signed = scalar.sign_extend(bits);
    match scalar {
        // The digits of the least integer do not fit its type.
        Scalar::I32 if signed == i64::from(i32::MIN) => Expr::format(format_args!("{type_name}({bits:#x}u)")),
        Scalar::I64 if signed == i64::MIN => Expr::format(format_args!("{type_name}({bits:#x}ul)")),
        Scalar::I32 => Expr::format(format_args!("{signed}")),
        Scalar::U32 => Expr::format(format_args!("{bits}u")),
        Scalar::I64 => Expr::format(format_args!("{signed}l")),
        Scalar::U64 => Expr::format(format_args!("{bits}ul")),
        _ if scalar.is_signed() => Expr::format(format_args!("{type_name}({signed})")),
        _ => Expr::format(format_args!("{type_name}({bits})")),
    }
}
