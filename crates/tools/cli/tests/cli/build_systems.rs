//! `scoria link`, and the projects of `docs/build-systems.md` as their files change.

#![cfg(unix)]

use crate::manual::Page;

/// The pause puts the edit in a later second than the build, for file systems that count no finer.
const EDIT_HEADER: &str = "sleep 1; sed -i.old s/0.25/0.75/ common/fog.glsl";

fn project() -> Page {
    Page::read("docs/build-systems.md", false)
}

#[test]
fn links_are_made_again_and_replace_another_program_only_when_told() {
    let printed = project().shell(
        "mkdir tools; echo other > tools/dxc
        scoria link tools 2>&1 || ls tools
        scoria link tools --force; scoria link tools
        ls tools | LC_ALL=C sort | xargs; tools/spirv-val --help | grep -c 'target-env'",
    );
    let expected = "error: 'tools/dxc' is another program; --force replaces it\ndxc\n\
        dxc glslang glslangValidator glslc spirv-as spirv-cross spirv-dis spirv-opt spirv-val\n1\n";
    assert_eq!(printed, expected);
}

#[test]
#[ignore = "needs CMake, Ninja, Make and a C compiler"]
fn cmake_rebuilds_what_includes_a_changed_header() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = project();
        let compiled = || {
            let log = project.shell("cmake --build 'a build'; 'a build/game'");
            log.lines().filter_map(|line| Some(line.split_once("Compiling shader ")?.1.to_owned())).collect::<Vec<_>>()
        };
        project.shell(&format!("scoria cmake .; cmake -B 'a build' -G '{generator}' -DCMAKE_PREFIX_PATH=\"$PWD\""));
        assert_eq!(compiled().len(), 2);
        assert_eq!(compiled().len(), 0);
        project.shell(&format!("cp 'a build/game' before; {EDIT_HEADER}"));
        assert_eq!(compiled(), ["sky.frag"]);
        assert_eq!(project.shell("cmp -s before 'a build/game' || echo changed"), "changed\n");
    }
}

#[test]
#[ignore = "needs CMake, Meson and Ninja"]
fn cmake_and_meson_find_the_links() {
    let project = project();
    let printed = project.shell(&format!(
        "scoria link tools; export PATH=\"$PWD/tools:$PATH\"; unset VULKAN_SDK
        echo 'cmake_minimum_required(VERSION 3.21)\nproject(game NONE)\nfind_package(Vulkan QUIET)' > CMakeLists.txt
        cmake -B cmake-build > log; grep -c 'Vulkan_GLS.*_EXECUTABLE:FILEPATH=.*/tools/' cmake-build/CMakeCache.txt
        meson setup meson-build | grep -c 'glslc found: YES.*/tools/glslc'
        ninja -C meson-build > log; cp meson-build/sky.frag.spv before; {EDIT_HEADER}
        ninja -C meson-build > log; cmp -s before meson-build/sky.frag.spv || echo changed"
    ));
    assert_eq!(printed, "2\n1\nchanged\n");
}
