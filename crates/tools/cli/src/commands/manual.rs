//! `scoria completions` and `scoria manual`, both made from the definition of the command line.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Command;
use crate::failure::{Failure, Outcome};
use crate::io;

fn print(text: &[u8]) -> Outcome {
    io::print(text).map_err(|message| Failure::new(1, format!("error: {message}")))
}

pub(super) fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "scoria", &mut script);
    print(&script)
}

/// One page: the whole program's, with a section for each command's options.
pub(super) fn page() -> Outcome {
    let (program, mut page) = (Command::command().disable_help_subcommand(true), Vec::new());
    let rendered = Man::new(program.clone()).render(&mut page).and_then(|()| {
        program.get_subcommands().try_for_each(|command| {
            let mut options = Vec::new();
            Man::new(command.clone()).render_options_section(&mut options)?;
            // The command's own headings go one level down.
            let options = String::from_utf8_lossy(&options).replace(".SH ", ".SS ");
            page.extend(format!(".SH \"SCORIA {}\"\n{options}", command.get_name().to_uppercase()).bytes());
            Ok(())
        })
    });
    rendered.expect("writing to memory cannot fail");
    print(&page)
}
