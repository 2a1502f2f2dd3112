//! The tables, and the walker over operands.

use scoria_spirv::*;

#[test]
fn every_opcode_is_found_by_number_and_by_name() {
    for (index, info) in Op::all().iter().enumerate() {
        assert_eq!(info.op().index(), Some(index));
        assert_eq!(Op::from_name(info.name()), Some(info.op()));
    }
    assert!(Op(9).info().is_none() && Op(u16::MAX).info().is_none());
    assert_eq!(Op::from_name("ReportIntersectionNV"), Some(Op::ReportIntersectionKHR));
}

#[test]
fn entries_have_their_versions_capabilities_and_extensions() {
    let terminate = Op::TerminateInvocation.info().unwrap();
    assert_eq!(terminate.version(), Some(Version::V1_6));
    assert_eq!(terminate.capabilities(), [Capability::Shader]);
    assert_eq!(terminate.extensions(), [Extension::SPV_KHR_terminate_invocation]);
    assert_eq!(Decoration::BufferBlock.info().unwrap().last_version(), Some(Version::V1_3));
    assert_eq!(Capability::RayQueryKHR.info().unwrap().version(), None);
}

#[test]
fn values_print_by_name_where_they_have_one() {
    let printed = format!("{} {} {} {}", Op::IAdd, Dim::Dim2D, StorageClass(99), GlslStd450::Sqrt);
    assert_eq!(printed, "OpIAdd 2D 99 Sqrt");
    assert_eq!((MemoryAccess::Aligned | MemoryAccess::Volatile).to_string(), "Volatile|Aligned");
}

#[test]
fn imports_and_environments_are_found_by_name() {
    assert_eq!(ExtSet::from_import_name("NonSemantic.Shader.DebugInfo.100"), Some(ExtSet::ShaderDebugInfo));
    assert_eq!(ExtSet::from_import_name("NonSemantic.Mine"), Some(ExtSet::OtherNonSemantic));
    assert_eq!(ExtSet::from_import_name("GLSL.std.451"), None);
    assert_eq!("vulkan1.1spv1.4".parse().map(TargetEnv::spirv_version), Ok(Version::V1_4));
    assert!("opencl2.0".parse::<TargetEnv>().is_err());
}

/// One letter for each word: `i` for an id and `l` for anything else.
fn letters(operands: Operands<'_>) -> Result<String, OperandError> {
    operands.map(|operand| operand.map(|it| if it.is_id() { "i" } else { "l" }.repeat(it.len))).collect()
}

#[test]
fn the_walker_tells_ids_from_literals() {
    let access = (MemoryAccess::Aligned | MemoryAccess::MakePointerAvailable).0;
    let image = (ImageOperands::Grad | ImageOperands::ConstOffset).0;
    let cases: [(Op, &[u32], &str); 6] = [
        (Op::CopyMemory, &[1, 2, access, 4, 3, MemoryAccess::Aligned.0, 8], "iillill"),
        (Op::ImageSampleExplicitLod, &[1, 2, image, 3, 4, 5], "iiliii"),
        (Op::EntryPoint, &[0, 1, u32::from_le_bytes(*b"main"), 0, 2, 3], "lillii"),
        (Op::SpecConstantOp, &[Op::VectorShuffle.0.into(), 1, 2, 0, 1], "liill"),
        (Op::Decorate, &[1, Decoration::BuiltIn.0, 0], "ill"),
        (Op::GroupMemberDecorate, &[1, 2, 0, 3, 1], "iilil"),
    ];
    for (op, words, expected) in cases {
        assert_eq!(letters(Operands::new(op, words)).as_deref(), Ok(expected), "{op}");
    }
    assert_eq!(letters(Operands::new(Op::Switch, &[1, 2, 0, 0, 3]).literal_words(2)).as_deref(), Ok("iilli"));
}

#[test]
fn the_walker_names_what_does_not_fit() {
    let cases: [(Op, &[u32], OperandError); 5] = [
        (Op::IAdd, &[1], OperandError::Missing(OperandKind::IdRef)),
        (Op::IAdd, &[1, 2, 3], OperandError::ExtraWords(1)),
        (Op::Name, &[1, u32::MAX], OperandError::UnterminatedString),
        (Op::Load, &[1, 1 << 31], OperandError::UnknownEnumerant(OperandKind::MemoryAccess, 1 << 31)),
        (Op(9), &[], OperandError::UnknownOpcode(Op(9))),
    ];
    for (op, words, expected) in cases {
        assert_eq!(letters(Operands::new(op, words)), Err(expected));
    }
}

#[test]
fn the_short_cut_agrees_with_the_walker() {
    for info in Op::all() {
        for count in 0..16 {
            if let Some(ids) = info.plain_ids(count) {
                let expected = "i".repeat(ids) + &"l".repeat(count - ids);
                assert_eq!(letters(Operands::new(info.op(), &vec![1; count])), Ok(expected), "{}", info.op());
            }
        }
    }
}
