//! What does not compile. In each file of `tests/refused`, a line that ends in `//~ words` must get an error that has
//! those words, and no other line may get one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The library that this test was linked with: the last one built before it.
fn library() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let built = |path: &Path| path.metadata().unwrap().modified().unwrap();
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libscoria_kernel-") && name.ends_with(".rlib")
    };
    let all = test.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    all.filter(is_library).max_by_key(|path| (built(path) <= built(&test), built(path))).unwrap()
}

/// rustc's errors, by the line that each points at.
fn errors(file: &Path) -> BTreeMap<usize, String> {
    let library = library();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=json", "-Awarnings"]);
    rustc.arg("--out-dir").arg(env!("CARGO_TARGET_TMPDIR")).arg("-L").arg(library.parent().unwrap());
    let output = rustc.arg(format!("--extern=scoria_kernel={}", library.display())).arg(file).output().unwrap();
    let mut errors = BTreeMap::<usize, String>::new();
    for line in String::from_utf8(output.stderr).unwrap().lines() {
        let error: serde_json::Value = serde_json::from_str(line).unwrap();
        let Some(mut span) = error["spans"].as_array().unwrap().iter().find(|span| span["is_primary"] == true) else {
            continue;
        };
        while span["file_name"].as_str().is_some_and(|name| Path::new(name) != file) {
            span = &span["expansion"]["span"];
        }
        let notes = error["children"].as_array().unwrap().iter().map(|note| &note["message"]);
        let text = errors.entry(span["line_start"].as_u64().unwrap() as usize).or_default();
        text.extend([&error["message"], &span["label"]].into_iter().chain(notes).map(|it| format!("{it}\n")));
    }
    errors
}

fn check(name: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/refused").join(name);
    let (mut errors, mut faults) = (errors(&file), Vec::new());
    for (number, line) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
        match (line.split_once("//~ "), errors.remove(&number)) {
            (None, None) => {}
            (Some((_, words)), Some(error)) if error.contains(words) => {}
            (_, error) => faults.push(format!("{name}:{number}: {}\n{}", line.trim(), error.unwrap_or_default())),
        }
    }
    assert!(faults.is_empty() && errors.is_empty(), "{}\n{errors:?}", faults.join("\n"));
}

#[test]
fn by_the_macros() {
    check("syntax.rs");
}

#[test]
fn by_their_types() {
    check("types.rs");
}

#[test]
fn by_the_borrow_checker() {
    check("borrows.rs");
}
