//! The validator's tests. Run them with `UPDATE_EXPECT=1` to rewrite the expected errors.

mod cases;
mod robustness;

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use scoria_spirv::bytes_from_words;
use scoria_validate::validate;

#[test]
fn each_case_gives_its_errors() {
    for (path, cases) in cases::all() {
        let mut errors = String::new();
        for case in cases {
            let verdict = validate(&case.words, &case.options);
            assert_eq!(verdict.is_ok(), case.is_valid, "{}: {}: {verdict:#?}", path.display(), case.title);
            for error in verdict.err().unwrap_or_default() {
                writeln!(errors, "== {}\n{error}", case.title).unwrap();
            }
        }
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&errors);
    }
}

/// It is not among the cases, since spirv-val accepts it.
#[test]
fn a_group_may_repeat_a_decoration_but_not_contradict_it() {
    let validate = |stride: u32| {
        let text = format!(
            "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
             OpDecorate %array ArrayStride 4\nOpDecorate %group ArrayStride {stride}\n%group = OpDecorationGroup
             OpGroupDecorate %group %array\n%float = OpTypeFloat 32\n%array = OpTypeRuntimeArray %float"
        );
        scoria_validate::validate(&scoria_spirv::assemble(text, &Default::default()).unwrap(), &Default::default())
    };
    validate(4).unwrap();
    assert!(validate(8).unwrap_err()[0].to_string().contains("already has the decoration ArrayStride"));
}

#[test]
#[ignore = "needs spirv-val, in $REFERENCE_BIN"]
fn khronos_gives_the_same_verdicts() {
    let tool = std::path::Path::new(&std::env::var_os("REFERENCE_BIN").unwrap()).join("spirv-val");
    for case in cases::all().into_iter().flat_map(|(_, cases)| cases) {
        let mut command = Command::new(&tool);
        command.args(["--target-env", case.options.env.name()]).args(&case.switches);
        let mut child = command.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&bytes_from_words(&case.words)).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            output.status.success(),
            case.is_valid,
            "{}: {}",
            case.title,
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
