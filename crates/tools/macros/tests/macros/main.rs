//! Builds packages outside the checkout, as users do: that of `docs/rust.md`, `tests/layouts` and `examples/ash`.
//!
//! They share one test and one workspace, since each would otherwise compile Scoria again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

struct Workspace {
    folder: tempfile::TempDir,
    checkout: PathBuf,
    target: PathBuf,
}

impl Workspace {
    fn new() -> Self {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap().to_owned();
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
        let workspace = Self { folder: tempfile::tempdir().unwrap(), checkout, target };
        workspace.append("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['blur', 'layouts', 'ash']");
        workspace.append("Cargo.lock", &workspace.stored("Cargo.lock"));
        for block in workspace.stored("docs/rust.md").split("```").skip(1).step_by(2) {
            let (name, code) = block.split_once(" file=").unwrap().1.split_once('\n').unwrap();
            workspace.append(&format!("blur/{name}"), code);
        }
        for (from, to) in [("crates/tools/macros/tests/layouts", "layouts"), ("examples/ash", "ash")] {
            let shaders = if to == "ash" { &["scale.comp"][..] } else { &["blocks.comp", "blocks.hlsl"] };
            for name in shaders.iter().chain(&["Cargo.toml", "src/main.rs"]) {
                workspace.append(&format!("{to}/{name}"), &workspace.stored(&format!("{from}/{name}")));
            }
        }
        workspace
    }

    fn stored(&self, name: &str) -> String {
        fs::read_to_string(self.checkout.join(name)).unwrap()
    }

    fn append(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        let crates = self.checkout.join("crates").to_str().unwrap().replace('\\', "/");
        let text = text.replace("../scoria/crates", &crates).replace("../../crates", &crates);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        File::options().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// What Cargo says.
    #[track_caller]
    fn build(&self, succeeds: bool) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--color=never", "--target-dir"]).arg(&self.target).current_dir(&self.folder);
        let Output { status, stderr, .. } = cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").output().unwrap();
        let report = String::from_utf8(stderr).unwrap().replace('\\', "/");
        assert_eq!(status.success(), succeeds, "{report}");
        report
    }

    #[track_caller]
    fn run(&self, program: &str) -> String {
        let Output { status, stdout, stderr } = Command::new(self.target.join("debug").join(program)).output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }
}

#[test]
#[ignore = "needs a registry of crates, and a Vulkan driver"]
fn packages_build_and_follow_their_headers() {
    const HEADER: &str = "blur/shaders/blur.glsl";
    let workspace = Workspace::new();
    workspace.build(true);
    workspace.run("layouts");
    assert_eq!(workspace.run("example-ash"), "[[10.0, 1.0], [30.0, 2.0], [50.0, 3.0]]\n");
    assert!(workspace.run("live").contains("OpConstant %float 0.5"));
    assert_eq!(workspace.run("blur"), "[64, 1, 1]\n");
    // The operands of `LocalSize`.
    assert!(workspace.run("built").contains("00000011, 00000040, 00000001"));
    assert!(!workspace.build(true).contains("Compiling blur"));

    workspace.write(HEADER, "#define GROUP_SIZE 32\n#warning soon\n");
    assert!(workspace.build(true).contains("warning: blur@0.0.0:  --> shaders/blur.glsl:2:"));
    assert!(workspace.run("built").contains("00000011, 00000020, 00000001"));
    workspace.write(HEADER, "\n#error broken\n");
    assert!(workspace.build(false).contains("--> shaders/blur.glsl:2:"));

    // Without the script, which has the whole package compiled again, the macro must notice by itself.
    for name in ["blur/build.rs", "blur/src/bin/built.rs"] {
        fs::remove_file(workspace.folder.path().join(name)).unwrap();
    }
    let report = workspace.build(false);
    assert!(report.contains("--> shaders/blur.glsl:2:") && report.contains("--> blur/src/main.rs:"), "{report}");
    workspace.write(HEADER, "#define GROUP_SIZE 16\n");
    workspace.build(true);
    assert!(!workspace.build(true).contains("Compiling blur"));
    workspace.write(HEADER, "#define GROUP_SIZE 8\n\n#warning soon\n");
    let report = workspace.build(true);
    assert!(report.contains("--> shaders/blur.glsl:3:") && report.contains("--> blur/src/main.rs:"), "{report}");
    assert_eq!(workspace.run("blur"), "[8, 1, 1]\n");
}
