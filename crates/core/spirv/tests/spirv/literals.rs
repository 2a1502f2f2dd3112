//! Numbers, from text and back.

use scoria_spirv::{AssembleOptions, DisassembleOptions, assemble, disassemble};

use crate::random;

fn constant(ty: &str, value: &str) -> Option<Vec<u32>> {
    assemble(format!("%t = OpType{ty}\n%c = OpConstant %t {value}"), &AssembleOptions::default()).ok()
}

#[test]
fn literals_have_their_bits() {
    let cases: [(&str, &str, &[u32]); 17] = [
        ("Int 32 0", "010", &[8]),
        ("Int 16 1", "0xffff", &[u32::MAX]),
        ("Int 8 1", "-128", &[0xffff_ff80]),
        ("Int 64 1", "-2", &[u32::MAX - 1, u32::MAX]),
        ("Float 32", "0.1", &[0x3dcc_cccd]),
        ("Float 32", "-0", &[0x8000_0000]),
        ("Float 32", "0x1p+128", &[0x7f80_0000]),
        ("Float 32", "0x1.8p+128", &[0x7fc0_0000]),
        ("Float 32", "0x1p-149", &[1]),
        ("Float 64", "1", &[0, 0x3ff0_0000]),
        ("Float 16", "0.99999", &[0x3bff]),
        ("Float 16 BFloat16KHR", "1.5", &[0x3fc0]),
        ("Float 8 Float8E4M3EXT", "448", &[0x7e]),
        ("Float 6 Float6E2M3EXT", "0x1p-1", &[4]),
        ("Float 4 Float4E2M1EXT", "0x1p-1", &[1]),
        ("Float 8 Float8UnsignedE8M0EXT", "1", &[0x7f]),
        ("Float 8 MXInt8EXT", "-1", &[0xc0]),
    ];
    for (ty, value, bits) in cases {
        assert!(constant(ty, value).unwrap().ends_with(bits), "{ty} {value}");
    }
}

#[test]
fn literals_that_do_not_fit_are_errors() {
    let integers =
        [("Int 16 1", "32768"), ("Int 16 0", "-1"), ("Int 32 0", "1.0"), ("Int 32 0", "08"), ("Int 0 0", "0")];
    let floats =
        [("Float 32", "1e39"), ("Float 32", "inf"), ("Float 32", "0x10"), ("Float 16", "65536"), ("Float 17", "1")];
    for (ty, value) in integers.into_iter().chain(floats) {
        assert_eq!(constant(ty, value), None, "{ty} {value}");
    }
}

#[test]
fn any_bits_come_back_from_the_text() {
    let small = [
        "8 Float8E4M3EXT",
        "8 Float8E5M2EXT",
        "6 Float6E3M2EXT",
        "4 Float4E2M1EXT",
        "8 Float8UnsignedE8M0EXT",
        "8 MXInt8EXT",
    ];
    let floats = ["16", "32", "64", "16 BFloat16KHR"].into_iter().chain(small).map(|ty| format!("Float {ty}"));
    let mut next = random(1);
    for ty in floats.chain(["Int 8 1", "Int 32 1", "Int 64 0"].map(String::from)) {
        let mut words = constant(&ty, "1").unwrap();
        let literal = words.len() - if ty.contains(" 64") { 2 } else { 1 };
        for _ in 0..1000 {
            words[literal..].fill_with(|| next() >> (next() % 4 * 8));
            let text = disassemble(&words, &DisassembleOptions::default()).unwrap();
            assert_eq!(assemble(&text, &AssembleOptions::default()).unwrap(), words, "{text}");
        }
    }
}
