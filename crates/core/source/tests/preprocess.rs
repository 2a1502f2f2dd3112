//! Each `cases/*.glsl` is preprocessed and compared with the `.expected` beside it. `UPDATE_EXPECT=1` rewrites those.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scoria_source::*;

struct Glsl;

impl Dialect for Glsl {
    fn predefined(&self, name: &str, version: Option<Version>) -> Option<i64> {
        match name {
            "__VERSION__" => version.map(|version| version.number.into()),
            "GL_known" => Some(1),
            _ => None,
        }
    }

    fn rules(&self, version: Option<Version>) -> Rules {
        Rules {
            reserved_prefix: Some("GL_"),
            undefined_is_error: version.is_some_and(|version| version.profile == Some(Profile::Es)),
            line_sets_previous: version.is_some_and(|version| version.number < 300),
            redefinition_is_error: true,
            file_is_number: true,
            expands_before_pasting: false,
            has_cpp_extensions: false,
        }
    }
}

fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

struct Headers;

impl Includer for Headers {
    fn include(&mut self, name: &str, _: IncludeKind, _: &SourceFile) -> Result<Arc<SourceFile>, String> {
        let bytes = std::fs::read(cases_folder().join(name)).map_err(|_| "no such file")?;
        Ok(SourceFile::new(name, &bytes))
    }
}

static KEYWORDS: Keywords = Keywords::new("");

/// The preprocessed text, then the diagnostics, which must be the same for a file that was lexed ahead.
fn run_with(bytes: &[u8], macros: &[MacroOption], preamble: &str) -> String {
    let file = SourceFile::new("main", bytes);
    let text = run_file(file.clone(), macros, preamble);
    file.lex_ahead();
    assert_eq!(run_file(file, macros, preamble), text);
    text
}

fn run_file(file: Arc<SourceFile>, macros: &[MacroOption], preamble: &str) -> String {
    let (mut session, mut headers) = (Session::new(&KEYWORDS), Headers);
    let input = Input { macros, preamble, ..Input::new(file, &mut headers) };
    let mut text = preprocess_to_text(Preprocessor::new(input, &Glsl, &mut session), &mut session);
    for Diagnostic { severity, span, message, help, .. } in session.diagnostics.iter() {
        let at = session.sources.location(*span).unwrap();
        let line = format!(
            "{}:{}:{}: {severity:?}: {message} {}",
            session.sources.name(at.file),
            at.line,
            at.column,
            help.join(" ")
        );
        writeln!(text, "{}", line.trim_end()).unwrap();
    }
    text
}

fn run(bytes: impl AsRef<[u8]>) -> String {
    run_with(bytes.as_ref(), &[], "")
}

fn cases() -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(cases_folder()).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "glsl").collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn cases_give_their_expected_text() {
    for (path, text) in cases() {
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&run(text));
    }
}

#[test]
fn how_a_file_is_saved_makes_no_difference() {
    for (path, text) in cases() {
        let utf16 =
            |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect();
        let variants: [Vec<u8>; 7] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            text.trim_end().into(),
            [text.as_bytes(), b"// caf\xe9 \xff\n"].concat(),
        ];
        for variant in variants {
            assert_eq!(run(variant), run(&text), "{}", path.display());
        }
    }
}

#[test]
fn a_line_can_be_continued_anywhere() {
    let text =
        "#define ADD(a, b) a /* c */ >>= b ## 1 // d\n#if 0\n/* #else */\n#else\nADD(1.5e+3, x) \"a b\" ...\n#endif\n";
    for at in 0..text.len() {
        let continued = run(format!("{}\\\n{}", &text[..at], &text[at..]));
        assert_eq!(continued.split_whitespace().collect::<String>(), "1.5e+3>>=x1\"ab\"...", "at {at}");
    }
}

#[test]
fn macro_options_stay_within_their_directives() {
    let define = |name: &str, value: &str| MacroOption::Define { name: name.into(), value: value.into() };
    let macros = [
        define("A", "1"),
        define("A", "2\n#error"),
        define("B", "x\\"),
        define("TWICE(x)", "x x"),
        define("GONE", "1"),
        MacroOption::Undefine { name: "GONE".into() },
    ];
    let text = run_with(b"#version 450\nA B TWICE(C) GONE", &macros, "#define C __VERSION__");
    assert_eq!(text, "#version 450\n2 #error x\\ 450 450 GONE\n");
}

#[test]
fn limits_end_runaway_input_on_a_small_stack() {
    let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let inputs = [
        (format!("{doubling}#define M40\nM0"), "macros expand to more than the limit"),
        (
            format!("#define P(x) x##x\n#define Q(x) P(x)\n{}a{}", "Q(".repeat(40), ")".repeat(40)),
            "macros expand to more",
        ),
        (format!("#define F(x) x\n{}{}", "F(".repeat(1000), ")".repeat(1000)), "macro calls are nested deeper"),
        (format!("#if {}", "(".repeat(100_000)), "expression is nested deeper"),
        ("#include \"itself.h\"".into(), "includes are nested deeper"),
        ("#error\n".repeat(1000), "stopping at the limit of 500 errors"),
    ];
    let check = move || inputs.into_iter().for_each(|(text, limit)| assert!(run(text).contains(limit), "{limit}"));
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

/// Whatever the input, there is no panic, and text that preprocesses cleanly gives the same tokens a second time.
#[test]
fn random_input_is_handled() {
    let pieces: Vec<&str> =
        "\n#define F(a,b) |\n#define G |\n#if |\n#else|\n#endif|\n#line |\n#include |\n#undef |\n#pragma |\
        F(|G|a|b|(|)|,|##|#|1|0x|.|e|+|/|*|/*|*/|//|\"|\\\n|\n| |é|defined|<|>|?|:"
            .split('|')
            .collect();
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let tokens = |text: &str| {
        let (mut session, mut headers) = (Session::new(&KEYWORDS), NoIncludes);
        let mut stream =
            Preprocessor::new(Input::new(SourceFile::new("main", text.as_bytes()), &mut headers), &Glsl, &mut session);
        let all = std::iter::repeat_with(|| stream.next(&mut session)).take_while(|token| token.kind != TokenKind::End);
        let all: Vec<Token> = all.collect();
        let is_stray = |token: &Token| matches!(token.kind, TokenKind::Other | TokenKind::Hash);
        let is_clean = session.diagnostics.iter().next().is_none() && !all.iter().any(is_stray);
        is_clean.then(|| all.iter().map(|token| token.text(&session.names).to_owned()).collect::<Vec<_>>())
    };
    for _ in 0..10_000 {
        let text: String = (0..below(16)).map(|_| pieces[below(pieces.len())]).collect();
        let printed = run(&text);
        if let Some(first) = tokens(&text) {
            assert_eq!(tokens(&printed), Some(first), "{text:?}");
        }
    }
}
