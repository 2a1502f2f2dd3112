//! What a transcript cannot show: links, and outputs that are not plain files.

#![cfg(unix)]

use std::fs;
use std::process::{Command, Output};

const SCORIA: &str = env!("CARGO_BIN_EXE_scoria");
const SHADER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/scenarios/every-descriptor.comp");

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_link_is_the_tool_that_it_is_named_after() {
    let folder = tempfile::tempdir().unwrap();
    let modules = [("glslc", "-c"), ("glslangValidator", "-V")].map(|(name, flag)| {
        let link = folder.path().join(name);
        std::os::unix::fs::symlink(SCORIA, &link).unwrap();
        let output = Command::new(link).args([flag, SHADER, "-o", "-"]).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        output.stdout
    });
    assert_eq!(modules[0], modules[1]);
    assert_eq!(modules[0][..4], 0x0723_0203_u32.to_le_bytes());
}

#[test]
fn an_output_that_is_a_link_is_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.spv"), folder.path().join("link.spv"));
    fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    assert!(Command::new(SCORIA).args(["compile", SHADER, "-o"]).arg(&link).status().unwrap().success());
    assert!(link.is_symlink() && fs::read(real).unwrap().len() > 20);
}

#[test]
fn an_output_that_does_not_fit_leaves_the_old_one_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.spv"), folder.path().join("link.spv"));
    fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    for output in [&real, &link, &folder.path().join("new.spv")] {
        let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" compile "$1" -o "$2""#;
        let ended = Command::new("sh").args(["-c", script, SCORIA, SHADER]).arg(output).output().unwrap();
        assert_eq!(
            stderr(&ended),
            format!("error: cannot write '{}': File too large (os error 27)\n", output.display())
        );
        assert_eq!((fs::read_to_string(&real).unwrap(), fs::read_dir(&folder).unwrap().count()), ("old".into(), 2));
    }
}

#[test]
fn a_binary_given_as_text_is_named_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let commands: [&[&str]; 5] = [
        &["compile"],
        &["glslc", "-fshader-stage=frag"],
        &["dxc", "-spirv", "-Tps_6_0"],
        &["spirv-as"],
        &["check", SHADER, "--layout"],
    ];
    for (name, bytes) in [("a.spvasm", &b"\x7fELF\x02\x01\x01\0"[..]), ("a.frag", b"\xff\xd8\xff\xe0")] {
        fs::write(folder.path().join(name), bytes).unwrap();
        for command in commands {
            let ended = Command::new(SCORIA).args(command).arg(name).current_dir(&folder).output().unwrap();
            assert!(!ended.status.success() && stderr(&ended).contains("this is binary data"), "{}", stderr(&ended));
        }
    }
}

#[test]
fn a_closed_pipe_is_one_plain_line() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(SCORIA).args(["compile", SHADER, "-o", "-"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(stderr(&output), "error: cannot write to standard output: Broken pipe (os error 32)\n");
}

#[test]
fn a_module_that_a_back_end_cannot_follow_gets_the_validators_error() {
    let text = r#"OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %pointer = OpTypePointer Function %float
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %start = OpLabel
        %result = OpVariable %pointer Function
        %inverse = OpExtInst %float %glsl !34
        OpStore %result %inverse
        OpReturn
        OpFunctionEnd"#;
    let module = scoria::Module::assemble(&scoria::Source::new("a.spvasm", text), None).unwrap();
    let (file, fault) = (tempfile::NamedTempFile::new().unwrap(), module.validate(scoria::Target::ANY).unwrap_err());
    fs::write(&file, module.to_bytes()).unwrap();
    let ended = Command::new(SCORIA).args(["spirv-cross", "--hlsl"]).arg(file.path()).output().unwrap();
    assert_eq!(
        (ended.status.code(), stderr(&ended)),
        (Some(1), format!("error: {}\n", fault.diagnostics()[0].message))
    );
}
