//! Bytes, words, strings and the module view.

use scoria_spirv::*;

const MODULE: [u32; 7] = [MAGIC, 0x0001_0300, 0, 2, 0, 2 << 16 | 19, 1];

#[test]
fn either_byte_order_gives_the_same_words() {
    assert_eq!(words_from_bytes(&bytes_from_words(&MODULE)).unwrap(), MODULE);
    assert_eq!(words_from_bytes(MODULE.map(u32::to_be_bytes).as_flattened()).unwrap(), MODULE);
    assert_eq!(words_from_bytes(&bytes_from_words(&MODULE)[..27]), Err(ModuleError::PartialWord { bytes: 27 }));
    assert_eq!(words_from_bytes(b"#version 450"), Err(ModuleError::BadMagic(u32::from_le_bytes(*b"#ver"))));
}

#[test]
fn instructions_end_at_the_first_fault() {
    let read = |words: &[u32]| {
        Module::new(words).unwrap().instructions().map(|it| it.map(|it| (it.op, it.result()))).collect::<Vec<_>>()
    };
    assert_eq!(Module::new(&MODULE).unwrap().header.version, Version::V1_3);
    assert_eq!(read(&MODULE), [Ok((Op::TypeVoid, Some(1)))]);
    assert_eq!(read(&MODULE[..6]), [Err(ModuleError::Truncated { offset: 5, op: Op::TypeVoid })]);
    assert_eq!(read(&[&MODULE[..5], &[0, 0]].concat()), [Err(ModuleError::EmptyInstruction { offset: 5 })]);
}

#[test]
fn strings_of_every_length_come_back() {
    for length in 0..10 {
        let (text, mut words) = ("é".repeat(length / 2) + &"x".repeat(length % 2), Vec::new());
        encode_string(&text, &mut words);
        assert_eq!(string_word_count(&words), Some(length / 4 + 1));
        assert_eq!(decode_string(&words), text);
    }
}

#[test]
fn an_instruction_cannot_outgrow_its_word_count() {
    let error = ModuleError::InstructionTooLong { op: Op::TypeStruct, words: 65_536 };
    assert_eq!(push_instruction(&mut Vec::new(), Op::TypeStruct, &vec![1; 65_535]), Err(error));
}
