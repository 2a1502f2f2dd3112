//! The assembler and the disassembler.

use expect_test::{expect, expect_file};
use scoria_spirv::*;

use crate::{body, random};

const SHADER: &str = include_str!("../listings/shader.spvasm");

fn shader() -> Vec<u32> {
    assemble(SHADER, &AssembleOptions::default()).unwrap()
}

#[test]
fn listings_are_as_expected_and_assemble_to_the_same_words() {
    let (words, friendly) = (shader(), DisassembleOptions::default());
    let raw = DisassembleOptions { friendly_names: false, indent: false, ..friendly };
    let commented = DisassembleOptions { comments: true, offsets: true, ..friendly };
    for (options, expected) in [
        (friendly, expect_file!["../listings/shader.friendly"]),
        (raw, expect_file!["../listings/shader.raw"]),
        (commented, expect_file!["../listings/shader.commented"]),
    ] {
        let text = disassemble(&words, &options).unwrap();
        expected.assert_eq(&text);
        assert_eq!(assemble(text, &AssembleOptions::default()).unwrap(), words);
    }
}

#[test]
fn text_as_editors_save_it_gives_the_same_words() {
    let saved = [b"\xef\xbb\xbf; caf\xe9\r\n", SHADER.trim_end().replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(assemble(saved, &AssembleOptions::default()).unwrap(), shader());
}

#[test]
fn strings_keep_bytes_that_are_not_utf8() {
    let words = assemble(b"%s = OpString \"caf\xe9; \\\"\n\\\\\"", &AssembleOptions::default()).unwrap();
    assert_eq!(string_bytes(&words[7..]).collect::<Vec<_>>(), b"caf\xe9; \"\n\\");
    let text = disassemble_to_bytes(&words, &DisassembleOptions::default()).unwrap();
    assert_eq!(assemble(text, &AssembleOptions::default()).unwrap(), words);
}

#[test]
fn numeric_ids_can_be_preserved() {
    let options = AssembleOptions { preserve_numeric_ids: true, ..AssembleOptions::default() };
    let words = assemble("%a = OpTypeVoid\n%1 = OpTypeBool\n%9 = OpTypeSampler", &options).unwrap();
    assert_eq!([words[3], words[6], words[8], words[10]], [10, 2, 1, 9]);
}

#[test]
fn words_can_be_spelled_out() {
    assert_eq!(body("OpCapability !7 2 \"a\" %x -1"), [6 << 16 | 17, 7, 2, 97, 1, u32::MAX]);
    assert_eq!(body("!0x20013 %x\nOpNop"), [0x20013, 1, 1 << 16]);
    let unknown = assemble("OpUnknown(9, 2) 5", &AssembleOptions::default()).unwrap();
    let options = DisassembleOptions { header: false, indent: false, ..DisassembleOptions::default() };
    assert_eq!(
        disassemble(&unknown, &options).unwrap_err().to_string(),
        "in the Op9 at word 5: 9 is not a known opcode"
    );
    assert_eq!(
        disassemble(&unknown, &DisassembleOptions { unknown_as_words: true, ..options }).unwrap(),
        "OpUnknown(9, 2) 5\n"
    );
}

#[test]
fn errors_have_their_place_and_cause() {
    let sources = [
        "OpNop\n  OpFrobnicate",
        "OpTypeVoid",
        "%x = OpNop",
        "%x = OpTypeInt 32\nOpNop",
        "%x = OpTypeInt 32 0 1",
        "OpCapability Shady",
        "OpName %a.b \"\"",
        "OpName %a \"open",
        "%c = OpConstant %t 1",
        "%t = OpTypeInt 8 0 %c = OpConstant %t 256",
        "%s = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %s Root %x",
        "%s = OpExtInstImport \"Other\"",
        "%x =",
    ];
    let errors = sources.map(|text| assemble(text, &AssembleOptions::default()).unwrap_err().to_string());
    expect![[r#"
        2: 3: expected an opcode, found `OpFrobnicate`
        1: 1: OpTypeVoid needs `%name =` in front
        1: 1: OpNop has no result to name
        1: 18: OpTypeInt needs another operand, of the kind LiteralInteger
        1: 21: expected another instruction after the last operand of OpTypeInt, found `1`
        1: 14: expected a name of the kind Capability, found `Shady`
        1: 8: expected an id (`%`, then letters, digits and `_`), found `%a.b`
        1: 11: expected a string between double quotes, found `"open`
        1: 20: OpConstant needs a numeric scalar type, declared earlier, to give `1` a type
        1: 39: 256 does not fit in a 8-bit unsigned integer
        1: 58: expected an instruction of GLSL.std.450, found `Root`
        1: 6: `Other` is not a known set of extended instructions
        1: 5: expected an opcode, found the end of the text"#]]
    .assert_eq(&errors.join("\n"));
}

#[test]
fn whatever_disassembles_assembles_back() {
    let (original, mut next, mut round_trips) = (shader(), random(2), 0);
    let options = DisassembleOptions { friendly_names: false, ..DisassembleOptions::default() };
    let preserving = AssembleOptions { preserve_numeric_ids: true, ..AssembleOptions::default() };
    for _ in 0..3000 {
        let mut words = original.clone();
        let at = HEADER_WORDS + next() as usize % (words.len() - HEADER_WORDS);
        words[at] = if words[at] < 1 << 16 { next() % 40 } else { words[at] ^ 1 << (next() % 32) };
        let Ok(text) = disassemble_to_bytes(&words, &options) else { continue };
        // Only the name of an import, and the padding of a string, can be lost.
        let Ok(again) = assemble(&text, &preserving) else {
            assert!(!String::from_utf8_lossy(&text).contains("\"GLSL.std.450\""), "{}", String::from_utf8_lossy(&text));
            continue;
        };
        assert_eq!(
            disassemble_to_bytes(&[&words[..HEADER_WORDS], &again[HEADER_WORDS..]].concat(), &options).unwrap(),
            text
        );
        round_trips += 1;
    }
    assert!(round_trips > 1000);
}
