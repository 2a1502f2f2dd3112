//! Replays each `transcripts/*.txt` in a copy of `files`. `UPDATE_EXPECT=1` rewrites the outputs.
//!
//! A line that starts with `$` is a command, and one that starts with `;;` is a comment. The lines after a command are
//! its standard output, its standard error with `! ` in front, and its exit code unless that is 0. A command is
//! `scoria …`, `cat FILE` or `exists FILE`, and may end in `< FILE`, or in `| WORD…` to keep only the lines of
//! standard output that hold one of the words.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

pub(crate) fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target)
        } else {
            _ = fs::copy(entry.path(), target).unwrap()
        }
    }
}

fn scoria(arguments: &[&str], folder: &Path) -> std::process::Output {
    let (arguments, stdin) = match arguments {
        [rest @ .., "<", file] => (rest, fs::File::open(folder.join(file)).unwrap().into()),
        _ => (arguments, Stdio::null()),
    };
    Command::new(env!("CARGO_BIN_EXE_scoria")).args(arguments).current_dir(folder).stdin(stdin).output().unwrap()
}

fn replay(command: &str, folder: &Path, transcript: &mut String) {
    let words = shlex::split(command).unwrap();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut parts = words.split(|&word| word == "|");
    let (command, filter) = (parts.next().unwrap(), parts.next());
    let (stdout, stderr, code) = match command {
        ["cat", file] => (fs::read(folder.join(file)).unwrap(), Vec::new(), 0),
        ["exists", file] => (folder.join(file).exists().to_string().into(), Vec::new(), 0),
        ["scoria", arguments @ ..] => {
            let output = scoria(arguments, folder);
            (output.stdout, output.stderr, output.status.code().unwrap())
        }
        _ => panic!("unknown command {command:?}"),
    };
    for line in String::from_utf8(stdout).unwrap().lines() {
        match filter {
            None => writeln!(transcript, "{line}").unwrap(),
            Some(words) if words.iter().any(|word| line.contains(word)) => {
                writeln!(transcript, "{}", line.trim()).unwrap()
            }
            Some(_) => {}
        }
    }
    for line in String::from_utf8(stderr).unwrap().lines() {
        writeln!(transcript, "{}", format!("! {line}").trim_end()).unwrap();
    }
    if code != 0 {
        writeln!(transcript, "exit {code}").unwrap();
    }
}

fn check(name: &str) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let (path, folder) = (tests.join(format!("transcripts/{name}.txt")), tempfile::tempdir().unwrap());
    copy_folder(&tests.join("files"), folder.path());
    let mut transcript = String::new();
    for line in fs::read_to_string(&path).unwrap().lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            writeln!(transcript, "{line}").unwrap();
            replay(command, folder.path(), &mut transcript);
        } else if line.starts_with(";;") {
            writeln!(transcript, "{}{line}", if transcript.is_empty() { "" } else { "\n" }).unwrap();
        }
    }
    expect_test::expect_file![path].assert_eq(&transcript);
}

macro_rules! transcripts {
    ($($name:ident)*) => {$(
        #[test]
        #[cfg(unix)] // Paths and the system's error messages differ elsewhere.
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

transcripts!(check_command compile_command debugging dxc glslang glslc metal opencl opengl reflect_command run_command shaderc spirv_cross spirv_opt spirv_words translate);
