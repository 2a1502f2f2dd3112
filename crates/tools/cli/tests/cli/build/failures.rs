//! Errors in shaders and in manifests.

use std::fmt::Write;

use super::{COUNT, Project};

#[test]
fn an_error_is_shown_once_with_a_command_that_repeats_it() {
    let project = Project::new();
    project.edit("common/fog.glsl", "gl_FragCoord", "depth");
    project.edit("scoria.toml", "skip =", "defines = { ODD = \"a 'b' $c\" }\nskip =");
    let report = project.fail(&[]);
    assert_eq!(report.matches("--> common/fog.glsl:2:22").count(), 1, "{report}");
    assert!(report.ends_with("error: 4 permutations failed\n"));

    let (shown, rest) = report.split_once("in 4 permutations, such as: ").unwrap();
    let words = shlex::split(rest.lines().next().unwrap()).unwrap();
    let again = project.scoria(&[]).args(&words[1..]).output().unwrap();
    assert_eq!(String::from_utf8(again.stderr).unwrap(), shown);

    // From the cache too, and at its new line once it has moved.
    assert!(project.fail(&[]).starts_with(shown));
    project.edit("common/fog.glsl", "float", "\nfloat");
    assert!(project.fail(&[]).contains("--> common/fog.glsl:3:22"));
}

#[test]
fn warnings_come_with_every_build() {
    let project = Project::new();
    for (line, text) in [(1, "#warning old"), (1, "#warning old"), (2, "\n#warning old")] {
        project.write("common/scale.glsl", format!("{text}\n#define SCALE 1.0\n"));
        let (code, events) = project.events(&[]);
        let found: Vec<_> = events.iter().filter(|it| it["diagnostic"]["file"] == "common/scale.glsl").collect();
        assert_eq!((code, found.len()), (0, 1));
        assert!(found[0]["diagnostic"]["line"] == line && found[0]["permutations"] == 10);
    }
}

#[test]
fn the_rest_is_built_and_what_fails_keeps_its_earlier_output() {
    for format in ["files", "pack"] {
        let project = Project::in_format(format);
        let module = |shader: usize, row: usize| {
            let (place, output) = (&project.index()["shaders"][shader]["permutations"][row]["spirv"], project.output());
            let in_pack = || {
                Some(
                    &output.get("shaders.pack")?[place["offset"].as_u64()? as usize..]
                        [..place["size"].as_u64()? as usize],
                )
            };
            place.as_str().map(|name| &output[name][..]).or_else(in_pack).map(<[u8]>::to_vec)
        };
        project.build(&[]);
        let earlier = [module(0, 0), module(0, 9), module(1, 0)];
        project.edit("common/scale.glsl", "2.0", "3.0");
        project.write("common/fog.glsl", "#include \"missing.glsl\"");
        project.write("post/count.comp", "broken");
        project.write("post/new.comp", "broken too");
        for round in 0..2 {
            project.write("post/other.comp", COUNT.replace("++", &format!("+= {round}")));
            assert!(project.fail(&[]).ends_with("error: 6 permutations failed\n"));
            assert!(module(0, 0).is_some() && module(0, 0) != earlier[0] && module(3, 0).is_some());
            assert!(earlier[1..] == [module(0, 9), module(1, 0)] && module(2, 0).is_none());
            assert_eq!(project.index()["shaders"][0]["permutations"][9]["failed"], true);
        }
        project.write("common/missing.glsl", "float fog() { return 0.5; }");
        ["post/count.comp", "post/new.comp"].iter().for_each(|name| project.write(name, COUNT));
        project.build(&[]);
        assert!(project.output() == project.clean_output());
    }
}

#[test]
fn a_source_is_never_written_over() {
    let project = Project::new();
    project.edit("scoria.toml", "*.comp\"", "count.comp\"\nname = \"fog\"\nto = \"glsl\"");
    let header = project.path("common/fog.glsl");
    let before = std::fs::read(&header).unwrap();
    assert!(project.fail(&["-o", "post/../common"]).contains("fog.glsl' is both read and written"));
    assert_eq!(std::fs::read(&header).unwrap(), before);
}

#[test]
fn a_layout_is_checked_and_is_an_input() {
    let project = Project::new();
    project.write("layout.toml", "[[binding]]\nset = 0\nbinding = 0\ntype = \"storage-buffer\"\nstages = [\"all\"]");
    project.edit("scoria.toml", "*.comp\"", "*.comp\"\nlayout = \"layout.toml\"");
    project.build(&[]);
    project.edit("layout.toml", "binding = 0", "binding = 1");
    let report = project.fail(&[]);
    assert!(report.contains("VUID-") && report.contains("--layout=layout.toml"), "{report}");
}

#[test]
#[cfg(unix)] // The system's error messages differ elsewhere.
fn a_faulty_manifest_is_refused_with_its_place() {
    let project = Project::new();
    let shader = "[[shader]]\nsource = \"lit.frag\"\n";
    let many: String = (0..25).map(|index| format!("S{index} = [0, 1], ")).collect();
    let mut transcript = String::new();
    for manifest in [
        String::new(),
        "SCORPACK\x01\0\0\0".into(),
        "version = 2\nlater = true".into(),
        "[shader]\nsource = \"lit.frag\"".into(),
        "[[shaders]]".into(),
        "[[shader]]\nstage = \"frag\"".into(),
        "[[shader]]\nsource = \"*.vert\"".into(),
        "[[shader]]\nsource = \"shaders\\lit.frag\"".into(),
        "[[shader]]\nsource = \"post\\blur.comp\"".into(),
        "[[shader]]\nsource = \"*.{vert,frag}\"".into(),
        "[[shader]]\nsource = [\"a.vert\", \"a.frag\"]\nname = \"a\"".into(),
        "[[shader]]\nsource\u{a0}= \"lit.frag\"".into(),
        "[[shader]]\nsource =\u{a0}\"lit.frag\"".into(),
        "[[shader]]\nsource = “lit.frag”".into(),
        format!("{shader}defines = [\"-DFOG\"]"),
        format!("{shader}target-env = true"),
        format!("format = \"zip\"\n{shader}"),
        format!("{shader}output = \"out\""),
        format!("{shader}target_env = \"vulkan1.2\""),
        format!("{shader}entry-point = \"shade\""),
        format!("[defaults]\ntarget-env = \"vulkan9\"\n{shader}"),
        format!("{shader}optimize = \"fast\""),
        format!("{shader}debug = \"yes\""),
        format!("{shader}debug = true\nstrip-debug = true"),
        format!("{shader}to = [\"dxil\"]"),
        format!("{shader}layout = \"none.toml\""),
        format!("{shader}name = \"a\"\n{shader}name = \"A\""),
        format!("{shader}permutations.A = []"),
        format!("{shader}permutations.A = [1, \"1\"]"),
        format!("{shader}permutations.A-B = [1]"),
        format!("{shader}[shader.permutations]\nSKINNED = [0, 1]\nskip = \"SKINNED\""),
        format!("{shader}permutations = {{ {many}A = [0] }}"),
        format!("{shader}permutations.SKINNED = [0, 1]\nskip = \"SKINED\""),
        format!("{shader}permutations.A = [0, 1]\nskip = \"A &&\""),
        format!("{shader}permutations.A = [1, 0]\nskip = \"1 / A\""),
    ] {
        project.write("scoria.toml", manifest);
        writeln!(transcript, "{}", project.fail(&[])).unwrap();
    }
    expect_test::expect_file!["manifest-errors.txt"].assert_eq(&transcript);
}
