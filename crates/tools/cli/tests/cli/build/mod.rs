//! `scoria build`, on small projects in temporary folders.

mod cache;
mod failures;
#[cfg(feature = "remote")]
mod farm;
mod output;
mod stored;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const MANIFEST: &str = r#"
output = "out"
[defaults]
optimize = "speed"
include = ["first", "common"]

[[shader]]
source = "lit.frag"
to = ["spirv", "msl"]
skip = "FOG && LIGHTS == 8"
[shader.permutations]
FOG = [false, true]
UNUSED = [0, 1]
LIGHTS = [1, 4, 8]

[[shader]]
source = "post/*.comp"
"#;

const LIT: &str = r#"#version 450
#include "scale.glsl"
#ifdef FOG
#include "fog.glsl"
#endif
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Scene { vec4 tint; } scene;
void main() {
    color = scene.tint * SCALE * LIGHTS;
#ifdef FOG
    color *= fog();
#endif
}
"#;

const COUNT: &str = "#version 450\nlayout(binding = 0) buffer Counter { uint count; };\nvoid main() { count++; }\n";

/// A folder's files, by their paths in it.
type Snapshot = BTreeMap<String, Vec<u8>>;

struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    /// Its 11 permutations are 6 texts, 2 of which include `fog.glsl`.
    fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        project.write("scoria.toml", MANIFEST);
        project.write("lit.frag", LIT);
        project.write("common/scale.glsl", "#pragma once\n#define SCALE 2.0\n");
        project.write("common/fog.glsl", "#include \"../common/scale.glsl\"\nfloat fog() { return gl_FragCoord.z; }\n");
        project.write("post/count.comp", COUNT);
        project
    }

    fn in_format(format: &str) -> Self {
        let project = Self::new();
        project.write("scoria.toml", format!("format = \"{format}\"{MANIFEST}"));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new));
    }

    fn scoria(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scoria"));
        command.args(arguments).current_dir(self.folder.path());
        command
    }

    fn command(&self, flags: &[&str]) -> Command {
        self.scoria(&[&["build", "--cache", "cache"], flags].concat())
    }

    /// The exit code and the events, the last of which is the summary.
    fn events(&self, flags: &[&str]) -> (i32, Vec<Value>) {
        let Output { status, stdout, .. } = self.command(flags).arg("--json").output().unwrap();
        let events = String::from_utf8(stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        (status.code().unwrap(), events)
    }

    /// Builds, and gives how many permutations were preprocessed and how many compiled.
    #[track_caller]
    fn build(&self, flags: &[&str]) -> (u64, u64) {
        let (code, events) = self.events(flags);
        assert_eq!(code, 0, "{events:#?}");
        let summary = events.last().unwrap();
        (summary["preprocessed"].as_u64().unwrap(), summary["compiled"].as_u64().unwrap())
    }

    /// The standard error of a build that must fail.
    #[track_caller]
    fn fail(&self, flags: &[&str]) -> String {
        let Output { status, stderr, .. } = self.command(flags).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(1), "{stderr}");
        stderr
    }

    fn index(&self) -> Value {
        fs::read_to_string(self.path("out/index.json")).unwrap().parse().unwrap()
    }

    fn output(&self) -> Snapshot {
        snapshot(&self.path("out"))
    }

    /// What a build gives with no cache and no earlier output.
    fn clean_output(&self) -> Snapshot {
        let folder = tempfile::tempdir().unwrap();
        let (output, cache) = (folder.path().join("out"), folder.path().join("cache"));
        let result = self.scoria(&["build", "-o"]).arg(&output).arg("--cache").arg(cache).output().unwrap();
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        snapshot(&output)
    }
}

fn snapshot(folder: &Path) -> Snapshot {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
}
