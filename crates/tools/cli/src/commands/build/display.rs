//! A build's progress and results, for people on standard error or as lines of JSON on standard output.

use std::fmt::Write;
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use scoria::Error;
use scoria_build::{Built, Event, Finding, Message, Step, Summary};
use serde_json::{Value, json};

use crate::commands::report::has_colours;
use crate::io;

const BAR_WIDTH: usize = 30;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Display {
    is_json: bool,
    start: Instant,
    /// On a terminal: when the bar was last drawn, and how long that line is.
    bar: Option<Mutex<(Instant, usize)>>,
}

impl Display {
    pub(super) fn new(is_json: bool) -> Self {
        let start = Instant::now();
        Self { is_json, start, bar: std::io::stderr().is_terminal().then(|| Mutex::new((start, 0))) }
    }

    pub(super) fn event(&self, event: Event<'_>) {
        match event {
            _ if self.is_json => print_json(&json!(event)),
            Event::Progress { step, done, total } => self.draw_bar(step, done, total),
            Event::Pending { shader, permutations, to_compile } => {
                self.say(&format!("{shader}: {to_compile} to compile, for {}\n", counted(permutations, "permutation")));
            }
            Event::Farm { executed, cached, retries } => {
                self.say(&format!("Farm: {executed} executed, {cached} from its cache, {retries} tried again\n"));
            }
            Event::Notice { message } => self.say(&format!("note: {message}\n")),
        }
    }

    /// Drawn here because the usual library needs `pow`, and loading the C maths library would slow every start.
    fn draw_bar(&self, step: Step, done: usize, total: usize) {
        let Some(Ok(mut bar)) = self.bar.as_ref().map(Mutex::try_lock) else { return };
        if bar.0.elapsed() >= REDRAW_INTERVAL {
            let verb = if step == Step::Preprocess { "Preprocessing" } else { "Compiling" };
            let line = format!("{verb:>13} [{:<BAR_WIDTH$}] {done}/{total}", "=".repeat(done * BAR_WIDTH / total));
            io::complain(&format!("\r{line:width$}", width = bar.1));
            *bar = (Instant::now(), line.len());
        }
    }

    /// Writes over the bar.
    fn say(&self, text: &str) {
        let width = self.bar.as_ref().map_or(0, |bar| std::mem::take(&mut bar.lock().unwrap().1));
        let blank = if width == 0 { String::new() } else { format!("\r{:width$}\r", "") };
        io::complain(&(blank + text));
    }

    /// Reports an error that stopped the build.
    pub(super) fn stopped(&self, error: &Error) {
        for diagnostic in error.diagnostics() {
            let message = Message::new(diagnostic, 0);
            if self.is_json {
                print_json(&diagnostic_event(&message))
            } else {
                self.say(&format!("{}\n", text(&message)))
            }
        }
        if self.is_json {
            print_json(&json!({ "event": "stopped" }));
        }
    }

    pub(super) fn finished(&self, Built { summary, findings }: &Built, is_dry_run: bool) {
        let seconds = self.start.elapsed().as_secs_f64();
        if !self.is_json {
            return self.say(&(findings_text(findings) + &summary_text(summary, seconds, is_dry_run)));
        }
        for Finding { message, permutations, shader, command } in findings {
            let mut event = diagnostic_event(message);
            (event["permutations"], event["shader"], event["command"]) =
                (json!(permutations), json!(shader), json!(command));
            print_json(&event);
        }
        let mut event = json!(summary);
        (event["event"], event["seconds"], event["dry_run"]) = (json!("finished"), json!(seconds), json!(is_dry_run));
        print_json(&event);
    }
}

/// If nobody reads the events, the build goes on without them.
fn print_json(event: &Value) {
    _ = io::print(format!("{event}\n"));
}

fn diagnostic_event(message: &Message) -> Value {
    json!({ "event": "diagnostic", "diagnostic": message.json.parse::<Value>().unwrap_or_default() })
}

fn text(message: &Message) -> &str {
    if has_colours() { &message.coloured } else { &message.plain }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn findings_text(findings: &[Finding]) -> String {
    let mut all = String::new();
    for run in findings.chunk_by(|a, b| (a.permutations, &a.command) == (b.permutations, &b.command)) {
        let messages: Vec<_> = run.iter().map(|finding| text(&finding.message)).collect();
        let Finding { permutations, command, .. } = &run[0];
        let scope = if *permutations == 1 { "from".into() } else { format!("in {permutations} permutations, such as") };
        _ = write!(all, "{}\n{scope}: {command}\n\n", messages.join("\n\n"));
    }
    all
}

fn summary_text(summary: &Summary, seconds: f64, is_dry_run: bool) -> String {
    let &Summary { skipped, distinct, compiled, cached, failed, .. } = summary;
    let skipped = if skipped == 0 { String::new() } else { format!(" ({skipped} skipped)") };
    let (shaders, permutations) = (counted(summary.shaders, "shader"), counted(summary.permutations, "permutation"));
    let start = format!("{shaders}, {permutations}{skipped}, {distinct} distinct");
    if is_dry_run {
        return format!("{start}: {compiled} to compile, {cached} cached\n");
    }
    let mut text = String::from(if summary.slowest.is_empty() { "" } else { "Slowest:\n" });
    for slow in &summary.slowest {
        _ = writeln!(text, "{:9.3} s  {}, {} compiled", slow.seconds, slow.shader, slow.compiled);
    }
    let (artefacts, written) = (counted(summary.artefacts, "artefact"), counted(summary.files_written, "file"));
    _ = writeln!(
        text,
        "{start}: {compiled} compiled, {cached} cached; {artefacts}, {written} written in {seconds:.2} s"
    );
    if failed > 0 {
        _ = writeln!(text, "error: {} failed", counted(failed, "permutation"));
    }
    text
}
