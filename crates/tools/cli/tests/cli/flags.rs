//! `docs/flags.md` is what each face does when it is given each of its original's flags, which `flags.txt` lists.
//! `UPDATE_EXPECT=1` rewrites it.

use std::fmt::Write;
use std::process::{Command, Stdio};

const HEAD: &str = "# The faces' flags

What each [face](command-line.md#faces) does with the flags of glslang 16.6, glslc 2026.3, SPIRV-Tools 2026.4, DXC and
SPIRV-Cross 1.3.239. `scoria FACE --help` describes those that it obeys. A test makes this table by trying each flag.

| Tool | Scoria | Flags |
|---|---|---|
";

const REFUSALS: [&str; 5] = [
    "unrecognized or unsupported",
    "unsupported option",
    "unknown argument",
    "Unknown or unsupported",
    "' is not supported",
];

fn output(arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria"));
    let output = command.args(arguments).current_dir(&folder).stdin(Stdio::null()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_table_of_flags_is_true() {
    let mut page = HEAD.to_owned();
    for section in include_str!("../flags.txt").split("\n\n") {
        let (tool, flags) = section.split_once('\n').unwrap();
        let help = output(&[tool, "--help"]);
        let ignored = help.split_once("These change no result").map_or("", |(_, rest)| rest);
        let mut rows = [("obeys", vec![]), ("accepts: they change no result", vec![]), ("refuses by name", vec![])];
        for flag in flags.split_whitespace() {
            let (word, name) = (flag.replace('=', "=1"), flag.trim_end_matches('='));
            let said = output(&[tool, &word]);
            let is_refused = said.lines().next().is_some_and(|line| REFUSALS.iter().any(|words| line.contains(words)));
            let row = if is_refused { 2 } else { usize::from(ignored.split_whitespace().any(|it| it == name)) };
            rows[row].1.push(format!("`{name}`"));
        }
        for (treatment, flags) in rows.iter().filter(|(_, flags)| !flags.is_empty()) {
            writeln!(page, "| {tool} | {treatment} | {} |", flags.join(" ")).unwrap();
        }
    }
    expect_test::expect_file!["../../../../../docs/flags.md"].assert_eq(&page);
}
