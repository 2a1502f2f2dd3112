//! A cursor over a face's arguments.

use std::collections::VecDeque;
use std::str::FromStr;

/// A face's help, and then the flags that it accepts and ignores.
pub(crate) fn help_with_ignored(help: &str, ignored: &[&str]) -> String {
    let flags: Vec<&str> = ignored.iter().flat_map(|list| list.split_whitespace()).collect();
    let lines: String = flags.chunks(4).map(|line| format!("  {}\n", line.join(" "))).collect();
    format!("{help}\nThese change no result, and are accepted:\n{lines}")
}

/// The arguments that have not been read yet.
#[derive(Debug)]
pub(crate) struct Args(VecDeque<String>);

impl Iterator for Args {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.0.pop_front()
    }
}

impl Args {
    pub(crate) fn new(words: Vec<String>) -> Self {
        Self(words.into())
    }

    /// The next argument, but only if it parses.
    pub(crate) fn parsed<T: FromStr>(&mut self) -> Option<T> {
        let value = self.0.front()?.parse().ok()?;
        self.0.pop_front();
        Some(value)
    }

    /// The argument that comes after `skipped` others, which stays unread.
    pub(crate) fn peek(&self, skipped: usize) -> Option<&str> {
        self.0.get(skipped).map(String::as_str)
    }

    /// Drops the next argument if it is `word`.
    pub(crate) fn skip_word(&mut self, word: &str) {
        self.0.pop_front_if(|next| next == word);
    }

    /// The next argument, as the value of `flag`.
    pub(crate) fn value(&mut self, flag: &str) -> Result<String, String> {
        self.next().ok_or_else(|| format!("'{flag}' needs a value"))
    }

    /// The value of a flag that was written as `FLAG=VALUE` or as `FLAG VALUE`, given its whole word.
    pub(crate) fn long_value(&mut self, word: &str) -> Result<String, String> {
        word.split_once('=').map_or_else(|| self.value(word), |(_, value)| Ok(value.to_owned()))
    }

    /// The value of a flag that was written as `-XVALUE` or as `-X VALUE`, given its whole word.
    pub(crate) fn short_value(&mut self, flag: &str, word: &str) -> Result<String, String> {
        if word == flag { self.value(flag) } else { Ok(word[flag.len()..].to_owned()) }
    }

    /// Makes `words` the next arguments.
    pub(crate) fn insert<'a>(&mut self, words: impl DoubleEndedIterator<Item = &'a str>) {
        words.rev().for_each(|word| self.0.push_front(word.to_owned()));
    }
}
