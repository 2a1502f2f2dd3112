//! Each file of `answers` says in its header what its buffer holds before and after a run. The answers are
//! model-labelled.

use std::path::{Path, PathBuf};
use std::process::Command;

fn word(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None if text.contains('.') => text.parse::<f32>().unwrap().to_bits(),
        None => text.parse::<i64>().unwrap() as u32,
    }
}

pub(crate) fn words(text: &str) -> Vec<u32> {
    text.split_whitespace().map(word).collect()
}

pub(crate) struct Answer {
    pub(crate) path: PathBuf,
    text: String,
}

impl Answer {
    pub(crate) fn header(&self, key: &str) -> Option<&str> {
        self.text.lines().find_map(|line| Some(line.split_once(&format!(" {key}: "))?.1))
    }
}

pub(crate) fn answers() -> Vec<Answer> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/answers");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let answers: Vec<_> = paths.map(|path| Answer { text: std::fs::read_to_string(&path).unwrap(), path }).collect();
    assert!(!answers.is_empty());
    answers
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
        return assert!(
            !output.status.success() && context.contains(&format!("{}:{line}:", path.display())),
            "{context}"
        );
    }
    assert!(output.status.success(), "{context}");
    let found: Vec<u32> = std::fs::read(saved).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert_eq!(found, words(expected), "{context}");
}

/// `modes` are flags, with each of which every shader is run.
pub(crate) fn check_all(modes: &[&str]) {
    for answer in answers() {
        let (path, header) = (&answer.path, |key| answer.header(key));
        let input = header("input").unwrap_or("0");
        for &mode in modes {
            check(path, &[mode], input, header("expect").unwrap());
            if let Some((settings, expected)) = header("specialized").and_then(|line| line.split_once("->")) {
                let flags: Vec<&str> =
                    settings.split_whitespace().flat_map(|setting| ["--spec", setting]).chain([mode]).collect();
                check(path, &flags, input, expected);
            }
        }
    }
}

#[test]
fn shaders_give_their_answers_checked_and_optimized() {
    check_all(&["--check", "-O", "-Os"]);
}
