//! Each file of `answers` says in its header what its buffer holds before and after a run. The answers are
//! model-labelled.

use std::path::Path;
use std::process::Command;

fn word(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None if text.contains('.') => text.parse::<f32>().unwrap().to_bits(),
        None => text.parse::<i64>().unwrap() as u32,
    }
}

fn check(path: &Path, flags: &[&str], input: &str, expected: &str) {
    let saved = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let input: Vec<String> = input.split_whitespace().map(|text| word(text).to_string()).collect();
    let output = Command::new(env!("CARGO_BIN_EXE_scoria"))
        .args(["run", path.to_str().unwrap(), "--buffer", &format!("0.0=u32:{}", input.join(","))])
        .args(["--save", &format!("0.0={}", saved.display())])
        .args(flags)
        .output()
        .unwrap();
    let context = format!("{} {flags:?}: {}", path.display(), String::from_utf8_lossy(&output.stderr));
    if let Some(line) = expected.strip_prefix("reject ") {
        return assert!(!output.status.success() && context.contains(&format!(".comp:{line}:")), "{context}");
    }
    assert!(output.status.success(), "{context}");
    let words: Vec<u32> = std::fs::read(saved).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert_eq!(words, expected.split_whitespace().map(word).collect::<Vec<_>>(), "{context}");
}

#[test]
fn shaders_give_their_answers_checked_and_optimized() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/answers");
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let header = |key: &str| text.lines().find_map(|line| Some(line.split_once(&format!(" {key}: "))?.1));
        let input = header("input").unwrap_or("0");
        for mode in ["--check", "-O", "-Os"] {
            check(&path, &[mode], input, header("expect").unwrap());
            if let Some((settings, expected)) = header("specialized").and_then(|line| line.split_once("->")) {
                let flags: Vec<&str> =
                    settings.split_whitespace().flat_map(|setting| ["--spec", setting]).chain([mode]).collect();
                check(&path, &flags, input, expected);
            }
        }
    }
}
