//! `debugPrintfEXT`: C's conversions, with `%v3f` for vectors.

use std::iter::Peekable;
use std::str::Chars;

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Value};

use crate::compile::{Compiled, Compiler, MatrixLayout, Regs};

impl Compiler<'_> {
    pub(super) fn printf(&mut self, inst: Value) -> Compiled<()> {
        let module = self.module;
        let Some(&Operand::String(format)) = module.operands(inst).get(2) else {
            return Err(self.unsupported("a format that is not a string"));
        };
        let format = module[format].to_owned();
        let scalar_of = |compiler: &Self, arg: Value| {
            Ok(compiler
                .fields(module[arg].ty, MatrixLayout::NATURAL)?
                .first()
                .map_or(Scalar::U32, |field| field.scalar))
        };
        let args = module
            .value_operands(inst)
            .map(|arg| Ok((scalar_of(self, arg)?, self.data(arg)?)))
            .collect::<Compiled<Vec<(Scalar, Regs)>>>()?;
        self.emit(move |machine| {
            for lane in (machine.active.mask & !machine.discarded).iter() {
                args.iter().for_each(|(_, regs)| _ = machine.require_defined(machine.poison_of(regs, lane), lane));
                let values = args
                    .iter()
                    .map(|(scalar, regs)| (*scalar, regs.iter().map(|&reg| machine.get(reg, lane)).collect()));
                let text = expand(&format, values);
                machine.printed.push((machine.batch.number, text));
            }
        });
        Ok(())
    }
}

fn take_while(chars: &mut Peekable<Chars<'_>>, wanted: fn(&char) -> bool) -> String {
    std::iter::from_fn(|| chars.next_if(wanted)).collect()
}

fn expand(format: &str, mut args: impl Iterator<Item = (Scalar, Vec<u64>)>) -> String {
    let (mut text, mut chars) = (String::new(), format.chars().peekable());
    while let Some(c) = chars.next() {
        if c != '%' || chars.next_if_eq(&'%').is_some() {
            text.push(c);
            continue;
        }
        let flags = take_while(&mut chars, |c| "-+0 #".contains(*c));
        let width: u8 = take_while(&mut chars, char::is_ascii_digit).parse().unwrap_or(0);
        let precision = chars
            .next_if_eq(&'.')
            .map(|_| take_while(&mut chars, char::is_ascii_digit).parse::<u8>().unwrap_or(0).into());
        // The argument's type says all that the vector and length marks do.
        take_while(&mut chars, |c| "vlh".contains(*c) || c.is_ascii_digit());
        let (Some(conversion), Some((scalar, components))) = (chars.next(), args.next()) else { break };
        let components: Vec<String> = components
            .iter()
            .map(|&bits| pad(&convert(conversion, precision, scalar, bits), &flags, width.into()))
            .collect();
        text += &components.join(", ");
    }
    text
}

fn convert(conversion: char, precision: Option<usize>, scalar: Scalar, bits: u64) -> String {
    let (number, digits) = (if scalar.is_float() { scalar.decode(bits) } else { bits as f64 }, precision.unwrap_or(6));
    let scientific = |digits: usize| {
        let text = format!("{number:.digits$e}");
        let (significand, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        (significand.to_owned(), exponent.parse::<i32>().unwrap_or(0))
    };
    let trimmed = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    };
    let text = match conversion.to_ascii_lowercase() {
        'd' | 'i' if scalar != Scalar::Bool => scalar.sign_extend(bits).to_string(),
        'x' | 'p' => format!("{bits:x}"),
        'o' => format!("{bits:o}"),
        'f' | 'e' | 'g' | 'a' if !number.is_finite() => number.to_string().to_lowercase(),
        'f' => format!("{number:.digits$}"),
        'e' | 'a' => format!("{}e{:+03}", scientific(digits).0, scientific(digits).1),
        'g' => match scientific(digits.max(1) - 1) {
            (_, exponent) if (-4..digits.max(1) as i32).contains(&exponent) => {
                trimmed(format!("{number:.*}", (digits.max(1) as i32 - 1 - exponent) as usize))
            }
            (significand, exponent) => format!("{}e{exponent:+03}", trimmed(significand)),
        },
        _ => bits.to_string(),
    };
    if conversion.is_ascii_uppercase() { text.to_uppercase() } else { text }
}

fn pad(number: &str, flags: &str, width: usize) -> String {
    let (sign, digits) =
        number.strip_prefix('-').map_or((if flags.contains('+') { "+" } else { "" }, number), |digits| ("-", digits));
    match (flags.contains('-'), flags.contains('0')) {
        (true, _) => format!("{:<width$}", format!("{sign}{digits}")),
        (_, true) => format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len())),
        _ => format!("{:>width$}", format!("{sign}{digits}")),
    }
}
