//! Metal output, compiled as C++ against the stand-in library in `metal`. `CLANG` names the compiler.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::answers::{answers, words};

fn tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The source, and the report for a host.
fn translate(path: &Path, flags: &[&str]) -> (String, serde_json::Value) {
    let mut scoria = Command::new(env!("CARGO_BIN_EXE_scoria"));
    let output = scoria.args(["compile", "--to=msl", "--json"]).arg(path).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut report: serde_json::Value = serde_json::from_slice(&output.stderr).unwrap();
    (String::from_utf8(output.stdout).unwrap(), report["metal"].take())
}

/// Writes `kernel.metal` in `folder`, and runs clang there.
fn clang(folder: &Path, source: &str, arguments: &[&str]) -> Output {
    // Shared variables are static, and a function constant needs a value.
    let source =
        source.replace("\n    threadgroup ", "\n    static ").replace(")]];\nconstant ", ")]] = {};\nconstant ");
    std::fs::write(folder.join("kernel.metal"), source).unwrap();
    let mut clang = Command::new(std::env::var_os("CLANG").unwrap_or("clang++-19".into()));
    clang.args(["-xc++", "-std=c++17", "-fdeclspec", "-fwrapv", "-fno-strict-aliasing", "-w", "-I."]);
    clang.arg("-I").arg(tests().join("metal")).args(arguments).current_dir(folder).output().unwrap()
}

fn type_errors(source: &str) -> String {
    let output = clang(tempfile::tempdir().unwrap().path(), source, &["-fsyntax-only", "kernel.metal"]);
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[ignore = "needs clang"]
fn kernels_give_their_answers() {
    let (folder, runner) = (tempfile::tempdir().unwrap(), tests().join("metal/run.cpp"));
    for answer in answers().iter().filter(|answer| answer.header("input").is_some()) {
        for level in ["-O0", "-O"] {
            let (source, report) = translate(&answer.path, &[level]);
            let size = report["workgroup_size"].to_string().replace(['[', ']'], "");
            // Each argument is passed under the name of its attribute.
            let attributes = source.split_once("kernel void").unwrap().1.split("[[").skip(1);
            let arguments: Vec<&str> = attributes.map(|rest| rest.split(['(', ']']).next().unwrap()).collect();
            let defines = [format!("-DSIZE={size}"), format!("-DARGUMENTS={}", arguments.join(","))];
            let built =
                clang(folder.path(), &source, &[&defines[0], &defines[1], runner.to_str().unwrap(), "-pthread"]);
            assert!(built.status.success(), "{source}{}", String::from_utf8_lossy(&built.stderr));

            let input = words(answer.header("input").unwrap());
            let ran =
                Command::new(folder.path().join("a.out")).args(input.iter().map(u32::to_string)).output().unwrap();
            let context = format!("{} {level}\n{source}", answer.path.display());
            assert_eq!(
                words(&String::from_utf8(ran.stdout).unwrap()),
                words(answer.header("expect").unwrap()),
                "{context}"
            );
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn argument_buffers_have_eight_bytes_for_each_id() {
    for (name, set, ids) in [
        ("texture-table.frag", 0, 451),
        ("storage-images.comp", 0, 8),
        ("every-descriptor.comp", 0, 13),
        ("bindless.vert", 1, 10_016),
    ] {
        let shader = tests().join("files/scenarios").join(name);
        let layout = shader.with_extension("layout.toml");
        let (source, _) = translate(&shader, &["--msl-argument-buffers", "--layout", layout.to_str().unwrap()]);
        assert_eq!(
            type_errors(&format!("{source}static_assert(sizeof(spvDescriptorSetBuffer{set}) == 8 * {ids});")),
            ""
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn offsets_are_the_modules_and_mistakes_are_caught() {
    let include = tests().join("files/common");
    let (source, _) = translate(&tests().join("files/lit.frag"), &["-I", include.to_str().unwrap()]);
    let offsets = [("Camera", "lights", 64), ("Light", "power", 12), ("Tint", "tint", 64)];
    let asserts =
        offsets.map(|(ty, member, offset)| format!("static_assert(__builtin_offsetof({ty}, {member}) == {offset});\n"));
    assert_eq!(type_errors(&(source.clone() + &asserts.concat())), "");
    for (right, wrong) in [("float2& uv", "float3& uv"), ("texture2d<", "texturecube<"), ("dot(", "cross(")] {
        assert_ne!(type_errors(&source.replace(right, wrong)), "", "{wrong}");
    }
}
