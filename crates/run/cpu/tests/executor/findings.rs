//! Checked mode: each kind of finding, and silence on its correct twin.

use expect_test::{Expect, expect};
use scoria_cpu::{Kind, Resources};

use crate::{checked, dispatch, load};

/// `text` has a fault, which replacing `wrong` by `right` mends. It runs as two workgroups of 8.
fn twins(text: &str, wrong: &str, right: &str, expected: Expect) {
    let findings = |text: &str| {
        let (report, _) = dispatch(&format!("layout(local_size_x = 8) in; {text}"), &checked(), 2, 16).unwrap();
        report.findings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    };
    expected.assert_eq(&findings(text));
    assert_eq!(findings(&text.replace(wrong, right)), "");
}

#[test]
fn an_index_outside_an_array() {
    let text = "void main() { uint table[4] = uint[](1, 2, 3, 4);\ndata[gl_GlobalInvocationID.x] = table[ID % 5]; }";
    twins(
        text,
        "% 5",
        "% 4",
        expect!["a.comp:2: out-of-bounds: an index is outside `table`, in invocation (4, 0, 0) of workgroup (0, 0, 0)"],
    );
}

#[test]
fn an_index_outside_a_buffer() {
    twins(
        "void main() {\ndata[gl_GlobalInvocationID.x + 1] = 1; }",
        "+ 1",
        "+ 0",
        expect![
            "a.comp:2: out-of-bounds: `Data` has 64 bytes, and 4 are accessed at offset 64, in invocation (7, 0, 0) of workgroup (1, 0, 0)"
        ],
    );
}

#[test]
fn a_local_that_one_path_does_not_set() {
    let text = "void main() { uint x; if (ID < 7) x = 1;\nuint y = x + 1;\ndata[gl_GlobalInvocationID.x] = y; }";
    twins(
        text,
        "ID < 7",
        "ID < 8",
        expect![
            "a.comp:2: uninitialized: `x` is read before it is written, in invocation (7, 0, 0) of workgroup (0, 0, 0); the value is used at a.comp:3"
        ],
    );
}

#[test]
fn shared_memory_that_nobody_set() {
    let text = "shared uint cells[9]; void main() { cells[ID] = ID; barrier();\ndata[gl_GlobalInvocationID.x] = cells[ID + 1]; }";
    twins(
        text,
        "ID + 1",
        "7 - ID",
        expect![
            "a.comp:2: uninitialized: `cells` is read before it is written, in invocation (7, 0, 0) of workgroup (0, 0, 0)"
        ],
    );
}

#[test]
fn a_division_by_zero() {
    twins(
        "void main() {\ndata[gl_GlobalInvocationID.x] = 8 / (ID ^ 3); }",
        "ID ^ 3",
        "ID | 3",
        expect![
            "a.comp:2: undefined-result: the result of OpUDiv is undefined for its operands, in invocation (3, 0, 0) of workgroup (0, 0, 0)"
        ],
    );
}

#[test]
fn a_shuffle_from_an_inactive_invocation() {
    let text = "void main() { if (ID % 4 != 0)\ndata[gl_GlobalInvocationID.x] = subgroupShuffle(ID, 0); }";
    twins(
        text,
        "ID, 0",
        "ID, 1",
        expect![
            "a.comp:2: undefined-result: the result of OpGroupNonUniformShuffle is undefined for its operands, in invocation (1, 0, 0) of workgroup (0, 0, 0)"
        ],
    );
}

#[test]
fn a_race_on_shared_memory() {
    let text =
        "shared uint cells[8]; void main() { cells[ID] = ID; /**/\ndata[gl_GlobalInvocationID.x] = cells[7 - ID]; }";
    twins(
        text,
        "/**/",
        "barrier();",
        expect![
            "a.comp:2: data-race: `cells` is read with nothing to order it after another invocation's access, in invocation (0, 0, 0) of workgroup (0, 0, 0); the other access is at a.comp:1, in invocation (7, 0, 0) of workgroup (0, 0, 0)"
        ],
    );
}

#[test]
fn a_race_between_workgroups() {
    twins(
        "void main() { if (ID == 0)\ndata[0] += 1; }",
        "data[0] += 1",
        "atomicAdd(data[0], 1)",
        expect![[r#"
        a.comp:2: data-race: `Data` is read with nothing to order it after another invocation's access, in invocation (0, 0, 0) of workgroup (1, 0, 0); the other access is at a.comp:2, in invocation (0, 0, 0) of workgroup (0, 0, 0)
        a.comp:2: data-race: `Data` is written with nothing to order it after another invocation's access, in invocation (0, 0, 0) of workgroup (1, 0, 0); the other access is at a.comp:2, in invocation (0, 0, 0) of workgroup (0, 0, 0)"#]],
    );
}

#[test]
fn a_barrier_that_some_skip() {
    twins(
        "void main() { if (ID < 5)\nbarrier(); }",
        "ID < 5",
        "gl_WorkGroupID.x == 0",
        expect![
            "a.comp:2: divergent-barrier: only part of the workgroup waits at this barrier, in invocation (0, 0, 0) of workgroup (0, 0, 0); invocation (5, 0, 0) of workgroup (0, 0, 0) does not reach it"
        ],
    );
}

#[test]
fn copying_a_half_written_struct_is_no_finding() {
    let text = "struct Pair { uint set, unset; }; void main() { Pair a; a.set = 3; Pair b = a; data[0] = b.set; }";
    let (report, data) = dispatch(text, &checked(), 1, 1).unwrap();
    assert_eq!((report.findings, data), (vec![], vec![3]));
}

#[test]
fn code_that_is_marked_unreachable() {
    let findings = |condition: &str| {
        let text = format!(
            "OpCapability Shader OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool
            %condition = OpSpecConstant{condition} %bool
            %main = OpFunction %void None %signature
            %entry = OpLabel OpSelectionMerge %end None OpBranchConditional %condition %never %end
            %never = OpLabel OpUnreachable
            %end = OpLabel OpReturn OpFunctionEnd"
        );
        let module = scoria::Module::assemble(&scoria::Source::new("a.spvasm", text), None).unwrap();
        let report = scoria_cpu::dispatch(&load(&module), &checked(), [1; 3], &mut Resources::default()).unwrap();
        report.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!([findings("True"), findings("False")], [vec![Kind::Unreachable], vec![]]);
}
