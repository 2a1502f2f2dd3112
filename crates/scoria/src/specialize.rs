//! Giving values to specialization constants.

use std::fmt;
use std::str::FromStr;

use scoria_ir::Module;
use scoria_ir::eval::Scalar;

use crate::{Diagnostic, Error, Severity};

const VUID: &str = "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849";

/// A value for a specialization constant. It must fit the constant's type, but an integer also fits a float, and 0
/// and 1 a Boolean.
///
/// It parses from `true`, `false`, a decimal or hexadecimal integer, or a decimal float.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConstantValue {
    /// For a `bool`.
    Bool(bool),
    /// For a signed or unsigned integer of any width.
    Integer(i128),
    /// For a float of any width, to which it is rounded.
    Float(f64),
}

macro_rules! constant_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for ConstantValue {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

constant_from!(bool => Bool, i32 => Integer, u32 => Integer, i64 => Integer, u64 => Integer, f32 => Float, f64 => Float);

impl FromStr for ConstantValue {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (digits, radix) = magnitude.strip_prefix("0x").map_or((magnitude, 10), |digits| (digits, 16));
        let integer = u64::from_str_radix(digits, radix).ok().filter(|&magnitude| (sign, magnitude) != (-1, 0));
        let integer = integer.map(|magnitude| Self::Integer(sign * i128::from(magnitude)));
        let value =
            integer.or_else(|| text.parse().ok().map(Self::Bool)).or_else(|| text.parse().ok().map(Self::Float));
        value.ok_or_else(|| Error::message(format!("`{text}` is not a number, `true` or `false`")))
    }
}

impl fmt::Display for ConstantValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

impl ConstantValue {
    /// Its bits as a `scalar`, or else what that type holds.
    fn bits(self, scalar: Scalar) -> Result<u64, String> {
        let least = if scalar.is_signed() { -1 << (scalar.width() - 1) } else { 0 };
        let most = i128::from(scalar.mask()) + least;
        match (self, scalar) {
            (Self::Bool(value), Scalar::Bool) => Ok(value.into()),
            (Self::Integer(value @ (0 | 1)), Scalar::Bool) => Ok(value as u64),
            (_, Scalar::Bool) => Err("`true` or `false`".into()),
            (Self::Integer(value), _) if scalar.is_float() => Ok(scalar.encode(value as f64)),
            (Self::Float(value), _) if scalar.is_float() => Ok(scalar.encode(value)),
            _ if scalar.is_float() => Err("a number".into()),
            (Self::Integer(value), _) if (least..=most).contains(&value) => Ok(value as u64),
            _ => Err(format!("an integer from {least} to {most}")),
        }
    }
}

/// A value for the constant with some `constant_id`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub(crate) id: u32,
    pub(crate) value: ConstantValue,
    /// If not, it is only a new default.
    pub(crate) is_final: bool,
}

/// The settings that have been applied, each as a phrase.
#[derive(Debug)]
pub(crate) struct Specialization {
    settings: Vec<String>,
}

impl Specialization {
    /// Gives the constants their values, and warns of each id that no constant has.
    pub(crate) fn apply(module: &mut Module, given: &[Setting], warnings: &mut Vec<Diagnostic>) -> Result<Self, Error> {
        let mut settings = Vec::new();
        for &Setting { id, value, is_final } in given {
            let constants: Vec<_> = scoria_opt::spec_constants(module).filter(|&(known, ..)| known == id).collect();
            if constants.is_empty() {
                warnings.push(Diagnostic::new(Severity::Warning, format!("there is no specialization constant {id}")));
            }
            for (_, constant, scalar) in constants {
                let name = module.name(constant).map_or(String::new(), |name| format!(" (`{}`)", &module[name]));
                let bits = value.bits(scalar).map_err(|wanted| {
                    Error::message(format!("specialization constant {id}{name} takes {wanted}, not {value}"))
                })?;
                module.set_default_bits(constant, bits);
                if is_final {
                    scoria_opt::freeze_spec_constant(module, constant);
                }
                settings.push(format!("constant {id}{name} set to {value}"));
            }
        }
        Ok(Self { settings })
    }

    /// Puts the errors of a module that was valid before down to these values.
    pub(crate) fn blame(&self, mut error: Error) -> Error {
        let cause = if self.settings.is_empty() {
            "the constants at their defaults".into()
        } else {
            self.settings.join(" and ")
        };
        for diagnostic in &mut error.diagnostics {
            diagnostic.message = format!("with {cause}, the module is invalid: {}", diagnostic.message);
            diagnostic.notes.extend(diagnostic.vuid.replace(VUID.into()).map(|vuid| format!("that breaks {vuid}")));
        }
        error
    }
}
