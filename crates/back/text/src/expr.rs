//! Expressions as text that knows how tightly it binds.

use std::fmt;

const CONDITIONAL: u8 = 0;
const PREFIX: u8 = 11;
const POSTFIX: u8 = 12;

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    precedence: u8,
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    /// A name, a literal, or anything else that ends in a postfix operator.
    pub fn atom(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { precedence: if text.starts_with('-') { PREFIX } else { POSTFIX }, text }
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        Self::atom(format!("{function}({})", Self::list(arguments)))
    }

    pub fn list(items: &[Self]) -> String {
        items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn binding(&self, least: u8) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }

    /// With a suffix such as `.x` or `[i]`.
    #[must_use]
    pub fn postfix(&self, suffix: &str) -> Self {
        Self::atom(self.binding(POSTFIX) + suffix)
    }

    /// With a prefix operator or a C cast.
    #[must_use]
    pub fn prefix(&self, operator: &str) -> Self {
        Self { text: format!("{operator}{}", self.binding(POSTFIX)), precedence: PREFIX }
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
            6 | 7 => (8, 8),
            4 => (6, 6),
            _ => (PREFIX, PREFIX),
        };
        Self { text: format!("{} {operator} {}", self.binding(left_least), right.binding(right_least)), precedence }
    }

    #[must_use]
    pub fn conditional(&self, then: &Self, otherwise: &Self) -> Self {
        let [condition, then, otherwise] = [self, then, otherwise].map(|part| part.binding(CONDITIONAL + 1));
        Self { text: format!("{condition} ? {then} : {otherwise}"), precedence: CONDITIONAL }
    }
}
