//! Shaders that are large in one way each, in the subset that GLSL and HLSL share.

use std::io::{Result, Write};

#[derive(Clone, Copy)]
pub(crate) struct Language {
    pub(crate) extension: &'static str,
    /// Declares `data`, a buffer of floats.
    pub(crate) prelude: &'static str,
    main: &'static str,
    constant: &'static str,
    /// What stands before and after a uniform block's number.
    block: [&'static str; 2],
}

pub(crate) const GLSL: Language = Language {
    extension: "comp",
    prelude: "#version 450\nlayout(binding = 0) buffer Data { float data[]; };\n",
    main: "void main()",
    constant: "const",
    block: ["layout(set = 1, binding = ", ") uniform"],
};

pub(crate) const HLSL: Language = Language {
    extension: "comp.hlsl",
    prelude: "[[vk::binding(0)]] RWStructuredBuffer<float> data;\n",
    main: "[numthreads(1, 1, 1)] void main()",
    constant: "static const",
    block: ["[[vk::binding(", ", 1)]] cbuffer"],
};

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// The smaller size. Ten times it is within SPIR-V's limits.
    pub(crate) size: usize,
    pub(crate) write: fn(&mut dyn Write, Language, usize) -> Result<()>,
}

pub(crate) const SHAPES: [Shape; 12] = [
    Shape { name: "straight-line", size: 5000, write: straight_line },
    Shape { name: "functions", size: 2000, write: functions },
    Shape { name: "call-chain", size: 2000, write: call_chain },
    Shape { name: "live-variables", size: 2000, write: live_variables },
    Shape { name: "loops", size: 1000, write: loops },
    Shape { name: "early-returns", size: 2000, write: early_returns },
    Shape { name: "switch-cases", size: 1500, write: switch_cases },
    Shape { name: "constant-table", size: 6000, write: constant_table },
    Shape { name: "macros", size: 5000, write: macros },
    Shape { name: "bindings", size: 2000, write: bindings },
    Shape { name: "structs", size: 2000, write: structs },
    Shape { name: "members", size: 1500, write: members },
];

/// Writes `line` for each number below `count`, with `@` as the number and `~` as the next one.
fn repeat(out: &mut dyn Write, count: usize, line: &str) -> Result<()> {
    (0..count)
        .try_for_each(|at| writeln!(out, "{}", line.replace('@', &at.to_string()).replace('~', &(at + 1).to_string())))
}

/// An entry point that reads `x` from the buffer, runs each of `lines` for each number, and stores `x`.
fn main(out: &mut dyn Write, language: Language, count: usize, lines: &[&str]) -> Result<()> {
    writeln!(out, "{} {{\nfloat x = data[0];", language.main)?;
    lines.iter().try_for_each(|line| repeat(out, count, line))?;
    writeln!(out, "data[0] = x;\n}}")
}

fn straight_line(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    main(out, language, size, &["x = x * data[~] + @.5; data[@] = x;"])
}

fn functions(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    repeat(out, size, "float f@(float a) { float b = a * @.5; if (b > data[@]) b = sin(b); return b; }")?;
    main(out, language, size, &["x = f@(x);"])
}

fn call_chain(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "float f0(float a) {{ return a; }}")?;
    repeat(out, size, "float f~(float a) { float b = a; if (b > data[@]) b = sin(b); return f@(b) + 1.0; }")?;
    main(out, language, 1, &[&format!("x = f{size}(x);")])
}

fn live_variables(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    let branch = "if (x > data[@]) { v@ = sin(x); data[~] = x; } else { x = cos(v@); }";
    main(out, language, size, &["float v@ = data[~];", branch, "x += v@;"])
}

fn loops(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    let each =
        "for (int i@ = 0; i@ < int(data[@]); i@++) { if (x > @.5) continue; x += data[i@]; if (x < 0.0) break; }";
    main(out, language, size, &[each])
}

fn early_returns(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "float pick(float a) {{")?;
    repeat(out, size, "if (a < data[@]) return a * @.5;")?;
    writeln!(out, "return a;\n}}")?;
    main(out, language, 1, &["x = pick(x);"])
}

fn switch_cases(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "float pick(float a) {{\nswitch (int(a)) {{")?;
    repeat(out, size, "case @: a = sin(a) * @.5; if (a > data[@]) break; a += 1.0; break;")?;
    writeln!(out, "}}\nreturn a;\n}}")?;
    main(out, language, 1, &["x = pick(x);"])
}

fn constant_table(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "{} float table[{size} + 1] = {{", language.constant)?;
    repeat(out, size, "@.25,")?;
    writeln!(out, "0.0 }};")?;
    main(out, language, size / 10, &["x += table[int(x)] * table[@];"])
}

fn macros(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "#define SCALE(a, b) ((a) * (b))")?;
    repeat(out, size, "#ifndef M@\n#define M@(a) SCALE(a, @.5)\n#endif")?;
    main(out, language, size, &["x += M@(x);"])
}

fn bindings(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    repeat(out, size, &format!("{}@{} B@ {{ float u@; }};", language.block[0], language.block[1]))?;
    main(out, language, size, &["x = x * u@ + 1.0;"])
}

fn structs(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    repeat(out, size, "struct S@ { float a; float b[2]; };")?;
    main(out, language, size, &["S@ s@; s@.a = x; s@.b[0] = data[@]; s@.b[1] = x; x = s@.a * s@.b[int(x)];"])
}

fn members(out: &mut dyn Write, language: Language, size: usize) -> Result<()> {
    writeln!(out, "{}0{} Wide {{", language.block[0], language.block[1])?;
    repeat(out, size, "float m@;")?;
    writeln!(out, "}};")?;
    main(out, language, size, &["x = x * m@ + 1.0;"])
}
