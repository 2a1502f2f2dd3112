//! Any words at all get a verdict.

use std::fmt::Write;

use scoria_spirv::HEADER_WORDS;
use scoria_validate::{MAX_ERRORS, Options, validate};

use crate::cases;

#[test]
fn damaged_modules_get_a_verdict() {
    let mut state = 0x5c0_41a_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let (mut accepted, mut rejected) = (0, 0);
    for case in cases::all().into_iter().flat_map(|(_, cases)| cases) {
        for _ in 0..60 {
            let mut words = case.words.clone();
            for _ in 0..=below(3) {
                // What is particular to a case is mostly near its end.
                let span = below(words.len()) + 1;
                let at = words.len() - 1 - below(span);
                words[at] = match below(8) {
                    0 => words[at] ^ 1 << below(32),
                    1 => words[at] & 0xffff_0000 | below(404) as u32,
                    2 => u32::MAX,
                    3 => words[below(words.len())],
                    _ if words[at] >> 16 == 0 => below(case.words[3] as usize + 1) as u32,
                    _ => words[at],
                };
            }
            match validate(&words, &case.options) {
                Ok(()) => accepted += 1,
                Err(errors) => {
                    assert!((1..=MAX_ERRORS).contains(&errors.len()));
                    rejected += 1;
                }
            }
        }
    }
    assert!(accepted > 100 && rejected > 100, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn every_truncation_is_an_error() {
    let case = cases::parse("valid: empty\n");
    assert_eq!(validate(&case.words, &case.options), Ok(()));
    for length in 0..case.words.len() {
        assert!(validate(&case.words[..length], &case.options).is_err(), "{length} words");
    }
    assert!(validate(&[0; HEADER_WORDS], &Options::default()).is_err());
}

fn verdict(lines: impl FnOnce(&mut String) -> std::fmt::Result) -> Result<(), String> {
    let mut text = String::from("generated\n");
    lines(&mut text).unwrap();
    let case = cases::parse(&text);
    validate(&case.words, &case.options).map_err(|errors| errors[0].message.clone())
}

#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    let chain = |text: &mut String| (0..30_000).try_for_each(|n| writeln!(text, "OpBranch %b{n}\n%b{n} = OpLabel"));
    assert_eq!(verdict(chain), Ok(()));
}

#[test]
fn deep_types_are_refused() {
    let nest = |text: &mut String| {
        writeln!(text, "%t0 = OpTypeArray %float %u1")?;
        (0..5000).try_for_each(|n| writeln!(text, "%t{} = OpTypeArray %t{n} %u1", n + 1))
    };
    assert_eq!(verdict(nest), Err("types that nest deeper than 512 are not supported".into()));
}

#[test]
fn types_that_double_at_each_level_are_not_expanded() {
    let doubling = |text: &mut String| {
        writeln!(text, "%t0 = OpTypeStruct\n%u0_ = OpTypeStruct")?;
        for n in 0..100 {
            let m = n + 1;
            writeln!(text, "%t{m} = OpTypeStruct %t{n} %t{n}\n%u{m}_ = OpTypeStruct %u{n}_ %u{n}_")?;
            writeln!(text, "OpMemberDecorate %t{m} 0 Offset 0\nOpMemberDecorate %t{m} 1 Offset 0")?;
        }
        writeln!(text, "OpDecorate %t100 Block\n%pointer = OpTypePointer PushConstant %t100")?;
        writeln!(
            text,
            "%block = OpVariable %pointer PushConstant\n%a = OpLoad %t100 %block\n%b = OpCopyLogical %u100_ %a"
        )
    };
    assert_eq!(verdict(doubling), Ok(()));
}
