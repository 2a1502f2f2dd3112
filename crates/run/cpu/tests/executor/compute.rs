//! Scheduling, limits, refusals and printing in compute shaders.

use expect_test::expect;
use scoria_cpu::Settings;

use crate::{checked, dispatch};

/// Checked, and unchecked on one thread and on several.
fn each_mode() -> [Settings; 3] {
    [checked(), Settings { is_checked: false, ..checked() }, Settings { is_checked: false, threads: 3, ..checked() }]
}

#[test]
fn a_subgroup_that_spins_lets_the_others_run() {
    let text = "layout(local_size_x = 8) in; void main() {
        if (gl_SubgroupID == 0) { while (atomicAdd(data[0], 0) == 0) {} atomicAdd(data[1], 1); }
        else atomicExchange(data[0], 9);
    }";
    for settings in each_mode() {
        assert_eq!(dispatch(text, &settings, 1, 2).unwrap().1, [9, 4]);
    }
}

#[test]
fn a_workgroup_can_wait_for_an_earlier_one() {
    let text = "void main() {
        uint own = gl_WorkGroupID.x;
        while (atomicAdd(data[0], 0) != own) {}
        data[1] = data[1] * 10 + own;
        memoryBarrierBuffer();
        atomicAdd(data[0], 1);
    }";
    for settings in each_mode() {
        let (report, data) = dispatch(text, &settings, 6, 2).unwrap();
        assert_eq!((report.findings, data), (vec![], vec![6, 12345]));
    }
}

#[test]
fn invocations_meet_again_after_a_loop() {
    let text = "layout(local_size_x = 8) in; void main() {
        uint inside = 0;
        for (uint round = 0; round < ID % 4; round++) inside += subgroupAdd(1u);
        data[ID] = inside * 10 + subgroupAdd(1u);
    }";
    for settings in each_mode() {
        assert_eq!(dispatch(text, &settings, 1, 8).unwrap().1, [4, 34, 54, 64].repeat(2));
    }
}

#[test]
fn outside_a_buffer_loads_give_zero_and_stores_do_nothing() {
    let text = "layout(local_size_x = 4) in; void main() { data[ID] = data[ID + 100] + 7; }";
    assert_eq!(dispatch(text, &Settings::default(), 1, 2).unwrap().1, [7, 7]);
}

#[test]
fn errors_name_their_cause() {
    let settings = Settings { step_limit: 1000, ..Settings::default() };
    let errors = [
        ("void main() {\nwhile (data[0] == 0) data[1]++; }", settings.clone()),
        ("layout(binding = 1) buffer Other { uint other; }; void main() { other = 1; }", settings.clone()),
        ("#extension GL_ARB_shader_clock : require\nvoid main() {\ndata[0] = clock2x32ARB().x; }", settings.clone()),
        ("void main() {}", Settings { subgroup_size: 3, ..settings }),
    ]
    .map(|(text, settings)| dispatch(text, &settings, 1, 2).unwrap_err().to_string());
    expect![[r#"
        a.comp:2: a loop was still running at the limit of 1000 steps
        `Other` needs a buffer at set 0, binding 1
        a.comp:3: the CPU executor does not support OpReadClockKHR
        a subgroup's size is a power of two up to 128, not 3"#]]
    .assert_eq(&errors.join("\n"));
}

#[test]
fn printed_lines_come_in_order_of_workgroup() {
    let text =
        r#"void main() { debugPrintfEXT("%u: %d %x %.2f %v2f 100%%", gl_WorkGroupID.x, -3, 255, 0.125, vec2(1, 2)); }"#;
    let expected = [0, 1, 2].map(|workgroup| format!("{workgroup}: -3 ff 0.12 1.000000, 2.000000 100%"));
    for settings in each_mode() {
        assert_eq!(dispatch(text, &settings, 3, 1).unwrap().0.printed, expected);
    }
}
