//! What is built again and what is not, and that nothing that happens to the cache changes the output.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use super::{COUNT, Project, snapshot};

#[test]
fn only_what_an_edit_reaches_is_compiled() {
    let project = Project::new();
    let check = |expected| {
        assert_eq!(project.build(&[]), expected);
        assert!(project.output() == project.clean_output());
    };
    check((11, 6));
    check((0, 0));
    project.edit("common/fog.glsl", "float", "// A comment changes no token.\nfloat");
    check((4, 0));
    project.edit("common/fog.glsl", ".z", ".w");
    check((4, 2));
    project.write("first/fog.glsl", "float fog() { return 0.5; }");
    check((4, 2));
    fs::remove_file(project.path("first/fog.glsl")).unwrap();
    check((4, 0));
    project.write("post/new.comp", COUNT.replace("++", "--"));
    check((1, 1));
    project.edit("scoria.toml", "[1, 4, 8]", "[1, 2, 4, 8]");
    check((14, 2));
    project.edit("scoria.toml", "speed", "size");
    check((16, 9));
}

#[test]
fn another_folder_shares_the_cache_and_another_compiler_does_not() {
    let (project, other) = (Project::new(), Project::new());
    project.build(&[]);
    assert_eq!(project.build(&[other.folder.path().to_str().unwrap()]), (11, 0));

    let compiler = project.path(&format!("changed{}", std::env::consts::EXE_SUFFIX));
    let run = || {
        std::process::Command::new(&compiler)
            .args(project.command(&[]).get_args())
            .current_dir(&project.folder)
            .output()
    };
    fs::copy(env!("CARGO_BIN_EXE_scoria"), &compiler).unwrap();
    fs::write(&compiler, [fs::read(&compiler).unwrap(), vec![0]].concat()).unwrap();
    // A process that another test is starting may still hold the file open for writing.
    let mut tries = std::iter::repeat_with(run);
    let output = tries.find(|it| !it.as_ref().is_err_and(|it| it.kind() == std::io::ErrorKind::ExecutableFileBusy));
    assert!(String::from_utf8(output.unwrap().unwrap().stderr).unwrap().contains("6 compiled, 0 cached"));
}

#[test]
fn changed_output_is_put_right() {
    for (format, file) in [("files", "out/post/count.comp.spv"), ("pack", "out/shaders.pack")] {
        let project = Project::in_format(format);
        project.build(&[]);
        let expected = project.output();
        project.write(file, "edited");
        assert_eq!(project.build(&[]), (0, 0));
        fs::remove_file(project.path("out/index.json")).unwrap();
        assert_eq!(project.build(&[]), (0, 0));
        assert!(project.output() == expected);
    }
}

#[test]
fn a_dry_run_changes_nothing() {
    let project = Project::new();
    let before = snapshot(project.folder.path());
    assert_eq!(project.build(&["--dry-run"]), (11, 6));
    assert!(snapshot(project.folder.path()) == before);
    project.build(&[]);
    project.edit("common/fog.glsl", ".z", ".w");
    let (_, events) = project.events(&["--dry-run"]);
    let pending: Vec<_> = events.iter().filter(|event| event["event"] == "pending").map(|it| it.to_string()).collect();
    assert_eq!(pending, [r#"{"event":"pending","shader":"lit.frag","permutations":10,"to_compile":2}"#]);
}

#[test]
fn the_cache_is_bounded() {
    let project = Project::new();
    for scale in 0..8 {
        project.write("common/scale.glsl", format!("#define SCALE 1.{scale}1"));
        project.build(&["--cache-size", "30K"]);
        assert!((1..=30 << 10).contains(&snapshot(&project.path("cache")).values().map(Vec::len).sum::<usize>()));
    }
    project.edit("common/scale.glsl", "1.", "2.");
    project.build(&["--cache-size", "0"]);
    assert!(snapshot(&project.path("cache")).is_empty() && project.output() == project.clean_output());
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let project = Project::new();
    project.write("cache", "a file");
    let (code, events) = project.events(&[]);
    assert!(code == 0 && events.iter().any(|it| it["message"].as_str().is_some_and(|it| it.contains("cannot write"))));
    assert!(project.output() == project.clean_output());
}

/// A limit on the size of files fails a write part of the way through, as a full disk does.
#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_output_whole() {
    let project = Project::in_format("pack");
    project.build(&[]);
    let earlier = project.output();
    project.edit("common/scale.glsl", "2.0", "3.0");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" build --cache cache", env!("CARGO_BIN_EXE_scoria")]);
    let result = shell.current_dir(&project.folder).output().unwrap();
    assert_eq!(result.status.code(), Some(1));
    assert!(String::from_utf8(result.stderr).unwrap().contains("error: cannot write 'out/shaders.pack'"));
    assert!(project.output() == earlier);
    project.build(&[]);
    assert!(project.output() == project.clean_output());
}

#[test]
fn builds_can_run_at_once() {
    let project = Project::new();
    let start = |output| project.command(&["-o", output, "--cache-size", "20K"]).stderr(Stdio::null()).spawn().unwrap();
    for mut build in ["out", "out", "out", "other", "other"].map(start) {
        assert!(build.wait().unwrap().success());
    }
    assert!(project.output() == project.clean_output() && project.output() == snapshot(&project.path("other")));
}

fn damage(project: &Project, random: &mut fastrand::Rng) {
    let Some((name, mut bytes)) = random.choice(snapshot(&project.path("cache"))) else { return };
    let at = random.usize(..bytes.len().max(1));
    match random.u8(..4) {
        0 => bytes.truncate(at),
        1 => bytes[at..].iter_mut().take(512).for_each(|byte| *byte = 0),
        2 => bytes[at..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        _ => return fs::remove_file(project.path("cache").join(name)).unwrap(),
    }
    project.write(&format!("cache/{name}"), bytes);
}

#[test]
fn after_200_kills_and_damaged_files_each_next_build_is_a_clean_one() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut interrupted = 0;
    for format in ["files", "pack"] {
        let project = Project::in_format(format);
        let use_version = |version: usize| project.write("common/scale.glsl", format!("#define SCALE {version}.5"));
        let clean = [0, 1, 2].map(|version| {
            use_version(version);
            project.clean_output()
        });
        // The time starts at the first event, so that it is spent on the build and not on starting.
        let start = || {
            let mut build = project.command(&["--json"]).stdout(Stdio::piped()).spawn().unwrap();
            BufReader::new(build.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            (build, Instant::now())
        };
        let (mut first, started) = start();
        assert!(first.wait().unwrap().success());
        let length = started.elapsed();
        for round in 0..100 {
            use_version(random.usize(..3));
            let (mut build, _) = start();
            std::thread::sleep(length.mul_f64(random.f64().powi(3)));
            build.kill().unwrap();
            interrupted += usize::from(!build.wait().unwrap().success());
            let (left, index) = (project.output(), "index.json");
            let whole = clean.iter().find(|clean| clean[index] == left[index]).expect("the index is whole");
            assert!(whole.keys().all(|name| clean.iter().any(|clean| clean.get(name) == Some(&left[name]))));

            damage(&project, &mut random);
            let version = random.usize(..3);
            use_version(version);
            project.build(&[]);
            assert!(project.output() == clean[version], "{format}, round {round}");
        }
    }
    assert!(interrupted > 0);
}

#[test]
fn watching_builds_after_each_change() {
    struct Watcher(std::process::Child);
    impl Drop for Watcher {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let project = Project::new();
    let mut watcher = Watcher(project.command(&["--watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(watcher.0.stdout.take().unwrap()).lines();
    let events = lines.map(|line| line.unwrap().parse::<serde_json::Value>().unwrap());
    let mut ends = events.filter(|event| event["event"] == "finished" || event["event"] == "stopped");
    let mut after = |name: &str, contents: &str| {
        project.write("staged", contents);
        fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
        let compiled = ends.next().unwrap()["compiled"].as_u64();
        fs::rename(project.path("staged"), project.path(name)).unwrap();
        compiled
    };
    // Each gives what the build before it compiled.
    assert_eq!(after("first/fog.glsl", "float fog() { return 0.5; }"), Some(6));
    assert_eq!(after("post/new.comp", &COUNT.replace("++", "--")), Some(2));
    assert_eq!(after("scoria.toml", "[[shader"), Some(1));
    assert_eq!(after("scoria.toml", super::MANIFEST), None);
    assert_eq!(after("unrelated", ""), Some(0));
}
