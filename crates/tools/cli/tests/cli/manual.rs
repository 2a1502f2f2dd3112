//! Runs the examples of the README and `docs/`. Each page gets a copy of `manual`, which is also its `HOME`.
//!
//! The words after a block's language say how it is checked:
//!
//! | Fence | The block |
//! |---|---|
//! | `sh` | Is run, in one shell with the page's others, and must succeed |
//! | `sh needs=WHAT` | The same, in the ignored test |
//! | `sh developer` | Builds Scoria itself, so it is not run from inside that build |
//! | `LANGUAGE file=NAME` | Is saved under that name for the page's commands |
//! | `LANGUAGE from=PATH` | Is lines of that file of the repository, in order, which a test of its own runs |
//! | `rust doctest` | Is run by the crate that includes the page in its documentation tests |
//! | `text`, `json` | Shows output |

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::transcripts::copy_folder;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

/// Each fenced block's words and text.
fn blocks(page: &str) -> impl Iterator<Item = (Vec<&str>, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| {
        let (fence, text) = block.split_once('\n').unwrap();
        (fence.split(' ').collect(), text)
    })
}

/// A folder with the files that a page's commands expect, and those commands.
pub(crate) struct Page {
    pub(crate) folder: tempfile::TempDir,
    script: String,
    needs_more: bool,
}

impl Page {
    pub(crate) fn read(name: &str, with_needs: bool) -> Self {
        let mut page = Self { folder: tempfile::tempdir().unwrap(), script: String::new(), needs_more: false };
        let folder = page.folder.path();
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/manual"), folder);
        fs::create_dir(folder.join("examples")).unwrap();
        fs::copy(repository().join("examples/plasma.frag"), folder.join("examples/plasma.frag")).unwrap();
        for (words, text) in blocks(&fs::read_to_string(repository().join(name)).unwrap()) {
            match (words[0], words.get(1).map(|word| word.split_once('=').unwrap_or((word, "")))) {
                ("text" | "json", None) | ("sh", Some(("developer", _))) | ("rust", Some(("doctest", _))) => {}
                ("sh", None) => page.script += &format!("{text}\n"),
                ("sh", Some(("needs", _))) if !with_needs => {}
                ("sh", Some(("needs", _))) => {
                    page.script += &format!("{text}\n");
                    page.needs_more = true;
                }
                (_, Some(("file", file))) => {
                    fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
                    fs::write(folder.join(file), format!("{text}\n")).unwrap();
                }
                (_, Some(("from", file))) => {
                    let source = fs::read_to_string(repository().join(file)).unwrap();
                    let mut source = source.lines().map(str::trim);
                    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
                        assert!(source.any(|found| found == line), "{name}: {file} lacks `{line}`");
                    }
                }
                _ => panic!("{name}: nothing checks the block that starts with ```{}\n{text}", words.join(" ")),
            }
        }
        page
    }

    /// Runs `script` with `scoria` on the `PATH`, and returns what it printed.
    pub(crate) fn shell(&self, script: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_scoria")).parent().unwrap();
        // `-e` overlooks a failure to the left of `&&`.
        let output = Command::new("sh")
            .args(["-exc", &script.replace(" && ", "\n")])
            .current_dir(self.folder.path())
            .env("HOME", self.folder.path())
            .env("XDG_CACHE_HOME", self.folder.path().join(".cache"))
            .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
            .output()
            .unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{script}\n{stdout}\n{stderr}");
        stdout.into_owned()
    }
}

fn pages(with_needs: bool) -> impl Iterator<Item = Page> {
    let names = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| format!("docs/{}", name.display())).filter(|name| name.ends_with(".md"));
    names.chain(["README.md".to_owned()]).map(move |name| Page::read(&name, with_needs))
}

#[test]
fn every_example_works() {
    pages(false).for_each(|page| _ = page.shell(&page.script));
}

#[test]
#[ignore = "needs a Vulkan driver, CMake, Meson and a C compiler"]
fn every_example_that_needs_more_works() {
    pages(true).filter(|page| page.needs_more).for_each(|page| _ = page.shell(&page.script));
}
