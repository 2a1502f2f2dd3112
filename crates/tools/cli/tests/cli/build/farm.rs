//! Builds on a real Remote Execution server, which `.ci/farm` starts.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::Project;

/// It stops when its standard input closes.
struct Farm {
    script: Child,
    address: String,
}

impl Farm {
    fn start() -> Self {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../.ci/farm"));
        script.args(["node", "sh", "-c", "echo $SCORIA_FARM; cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut script = script.spawn().unwrap();
        let mut lines = BufReader::new(script.stdout.take().unwrap()).lines().map(Result::unwrap);
        let address = lines.find(|line| line.starts_with("grpc://")).expect("the farm starts");
        Self { script, address }
    }
}

impl Drop for Farm {
    fn drop(&mut self) {
        _ = self.script.wait();
    }
}

/// How many actions were executed, and how many were cached.
fn actions(events: &[Value]) -> Value {
    let farm = events.iter().find(|event| event["event"] == "farm").unwrap_or_else(|| panic!("{events:#?}"));
    json!([farm["executed"], farm["cached"]])
}

#[test]
#[ignore = "needs buildbox, which .ci/farm installs"]
fn a_farm_gives_the_same_bytes_and_then_serves_them_from_its_cache() {
    let farm = Farm::start();
    let flags = ["--remote", &farm.address, "--remote-batch", "4"];
    for expected in [json!([2, 0]), json!([0, 2])] {
        let project = Project::in_format("pack");
        project.edit("scoria.toml", "*.comp\"", "*.comp\"\ndebug = true");
        let (code, events) = project.events(&flags);
        assert_eq!((code, actions(&events)), (0, expected));
        assert!(project.output() == project.clean_output());
        assert_eq!(project.build(&[]), (0, 0));
    }

    let (remote, local) = (Project::new(), Project::new());
    [&remote, &local].iter().for_each(|project| project.edit("common/fog.glsl", "gl_FragCoord", "depth"));
    let errors = local.fail(&[]);
    assert!(remote.fail(&flags).contains(errors.split("Slowest").next().unwrap()) && remote.output() == local.output());

    remote.write("other", "#!/bin/sh\necho no such library >&2; exit 3");
    let report = remote.fail(&[&flags[..], &["--remote-compiler", "other"]].concat());
    assert!(report.contains("the exit code 3: no such library"), "{report}");
}

#[test]
fn an_unreachable_farm_is_reported_and_the_build_is_local_if_asked() {
    // A port of ours at which nothing can be reached.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("grpc://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));

    let project = Project::new();
    assert!(project.fail(&["--remote", &address]).starts_with(&format!("error: cannot use the farm at {address}: ")));
    assert!(!project.path("out/index.json").exists());
    let (code, events) = project.events(&["--remote", &address, "--remote-fallback"]);
    assert!(
        code == 0 && events.iter().any(|it| it["message"].as_str().is_some_and(|it| it.ends_with("the rest here")))
    );
    assert!(project.output() == project.clean_output());
}
