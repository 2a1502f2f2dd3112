//! `scoria reduce`, on a generated shader with one planted fault.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

const SCORIA: &str = env!("CARGO_BIN_EXE_scoria");

/// A chain of functions, of which the one in the middle writes out of bounds on a value that depends on the others.
fn planted(functions: usize) -> String {
    let mut text = "#version 450\n#define SCALE 3u\nlayout(local_size_x = 1) in;\n".to_owned();
    text += "layout(binding = 0) buffer Words {\n    uint count;\n    uint w[4];\n};\nuint f0(uint x) { return x; }\n";
    for n in 1..=functions {
        let fault = if n == functions / 2 { "w[sum % 2u + 4u] = i;" } else { "w[i] += sum;" };
        _ = writeln!(
            text,
            "// Step {n}.\nuint f{n}(uint x) {{\n    uint sum = f{}(x) * SCALE + {n}u;\n    for (uint i = 0u; i < 3u; i++) {{\n        \
             if (i == 1u) {{\n            {fault}\n        }} else {{ sum ^= max(sum >> 3, count); }}\n    }}\n    return sum;\n}}",
            n - 1
        );
    }
    text + &format!("void main() {{\n    count = f{functions}(count);\n}}\n")
}

fn scoria(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(SCORIA).args(arguments).current_dir(folder).output().unwrap()
}

/// Reduces `name`, checks that the result still fails, and returns its contents.
fn reduce(folder: &Path, name: &str) -> Vec<u8> {
    let output = scoria(
        folder,
        &["reduce", name, "--expect", "out-of-bounds", "--", SCORIA, "run", "--check", "--step-limit=99999"],
    );
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let reduced = format!("reduced.{name}");
    assert!(String::from_utf8_lossy(&scoria(folder, &["run", "--check", &reduced]).stderr).contains("out-of-bounds"));
    std::fs::read(folder.join(reduced)).unwrap()
}

#[test]
fn a_source_of_500_lines_shrinks_to_under_15() {
    let (folder, text) = (tempfile::tempdir().unwrap(), planted(49));
    assert!(text.lines().count() >= 500);
    std::fs::write(folder.path().join("big.comp"), text).unwrap();
    let reduced = String::from_utf8(reduce(folder.path(), "big.comp")).unwrap();
    assert!(reduced.lines().count() < 15, "{reduced}");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2, "a candidate is left behind");
}

#[test]
fn a_module_shrinks_to_a_tenth() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("big.comp"), planted(10)).unwrap();
    assert!(scoria(folder.path(), &["compile", "big.comp", "-o", "big.spv"]).status.success());
    let size = std::fs::read(folder.path().join("big.spv")).unwrap().len();
    assert!(reduce(folder.path(), "big.spv").len() * 10 < size);
}

#[test]
fn a_command_that_passes_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("fine.comp"), planted(1)).unwrap();
    let output = scoria(folder.path(), &["reduce", "fine.comp", "--", SCORIA, "check", "{}"]);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "error: the command does not fail on the input\n");
}
