//! Turns `debugPrintf` into Metal's logging, and removes debug information and other non-semantic instructions.

use std::fmt::Write;

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, ExtSet, Module, Type, Value};
use scoria_opt::lowering::{Rewrite, drop_annotations, is_printf};
use scoria_text::Result;

use super::support::{arguments, convert, lanes_of, lower, swizzle};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::{Intrinsics, spelling};

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    if module.ext_sets().all(|set| set == ExtSet::GLSL) {
        return Ok(());
    }
    drop_annotations(module);
    lower(module, is_printf, |builder, inst| {
        match context.options.require(Feature::Logging) {
            Ok(()) => log(builder, inst)?,
            Err(why) => context.warn(builder, builder[inst].location, format!("debugPrintf prints nothing: {why}")),
        }
        Ok(Rewrite::Remove)
    })
}

/// Vectors are printed lane by lane, and all numbers at the widths that Metal's formats take.
fn log(builder: &mut Builder, inst: Value) -> Result<()> {
    let format = spelling(builder, builder.operands(inst)).unwrap_or_default().to_owned();
    let (mut values, mut rest) = (arguments(builder, inst).into_iter(), format.as_str());
    let (mut text, mut printed) = (String::new(), Vec::new());
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        let Some((specifier, value)) = Specifier::parse(after).and_then(|it| Some((it, values.next()?))) else {
            text.push_str("%%");
            rest = after.strip_prefix('%').unwrap_or(after);
            continue;
        };
        let (scalar, count) = lanes_of(builder, builder[value].ty)?;
        for lane in 0..count {
            let (separator, length) = (if lane == 0 { "" } else { ", " }, if scalar.width() == 64 { "l" } else { "" });
            _ = write!(text, "{separator}%{}{length}{}", specifier.options, specifier.conversion);
            let lane = swizzle(builder, value, lane..lane + 1);
            printed.push(match scalar {
                Scalar::Bool => builder.cast(Type::U32, lane),
                _ if scalar.width() >= 32 => lane,
                _ => convert(builder, lane, if scalar.is_float() { Scalar::F32 } else { Scalar::I32 }),
            });
        }
        rest = specifier.rest;
    }
    let literal = builder.word(&string_literal(&(text + rest)));
    builder.intrinsic("os_log_default.log", Effect::Writes, Type::VOID, &[&[literal], &printed[..]].concat());
    Ok(())
}

/// What follows a `%`, without any vector size or length.
struct Specifier<'a> {
    options: &'a str,
    conversion: char,
    rest: &'a str,
}

impl<'a> Specifier<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let sized = text.trim_start_matches(|next: char| next.is_ascii_digit() || "+- #.".contains(next));
        let mut characters = sized.trim_start_matches(['v', '2', '3', '4', 'l']).chars();
        let conversion = characters.next().filter(|&letter| "diuoxXaAeEfFgG".contains(letter))?;
        // An unsigned 64-bit number is also written `%ul`.
        let rest = characters.as_str().strip_prefix('l').filter(|_| conversion == 'u').unwrap_or(characters.as_str());
        Some(Self { options: &text[..text.len() - sized.len()], conversion, rest })
    }
}

fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'\n' => literal.push_str("\\n"),
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => _ = write!(literal, "\\{byte:03o}"),
        }
    }
    literal + "\""
}
