//! The words of a gcc command line, read one option at a time.

use std::ffi::{OsStr, OsString};
use std::fs;

/// How many times `@FILE` may be expanded, which ends a file that names itself.
const MAX_RESPONSE_FILES: usize = 2000;
/// How many words they may give, which ends one that names itself among many others.
const MAX_WORDS: usize = 1_000_000;

pub(super) struct Words {
    /// Those that have not been read, the next last.
    rest: Vec<OsString>,
    response_files: usize,
}

impl Words {
    pub(super) fn new(words: &[OsString]) -> Self {
        Self {
            rest: words.iter().rev().cloned().collect(),
            response_files: 0,
        }
    }

    /// The next word, where `@FILE` stands for the words in that file.
    pub(super) fn next(&mut self) -> Result<Option<OsString>, String> {
        while let Some(word) = self.rest.pop() {
            let Some(path) = word.to_str().and_then(|it| it.strip_prefix('@')) else {
                return Ok(Some(word));
            };
            // As in gcc, the word may then be the name of a file itself.
            let Ok(text) = fs::read_to_string(path) else {
                return Ok(Some(word));
            };
            self.response_files += 1;
            if self.response_files > MAX_RESPONSE_FILES || self.rest.len() > MAX_WORDS {
                return Err(format!("`@{path}` is expanded without end"));
            }
            self.push_front(split(&text).into_iter().map(OsString::from));
        }
        Ok(None)
    }

    /// The next word as it was typed.
    pub(super) fn next_verbatim(&mut self) -> Option<OsString> {
        self.rest.pop()
    }

    /// Makes `words` the next to be read.
    pub(super) fn push_front(&mut self, words: impl DoubleEndedIterator<Item = OsString>) {
        self.rest.extend(words.rev());
    }

    /// If `word` is the option `name`, its value: the rest of the word, or else the next word.
    pub(super) fn value(&mut self, word: &str, name: &str) -> Result<Option<OsString>, String> {
        match word.strip_prefix(name) {
            None => Ok(None),
            Some("") => (self.next()?.map(Some)).ok_or_else(|| format!("`{name}` needs a value")),
            // A long option is joined to its value by `=`.
            Some(rest) if name.starts_with("--") => Ok(rest.strip_prefix('=').map(OsString::from)),
            Some(rest) => Ok(Some(rest.into())),
        }
    }
}

pub(super) fn text(value: &OsStr) -> String {
    value.to_string_lossy().into_owned()
}

/// The words of a response file. They are not a shell's: `#` starts no comment, and a backslash
/// escapes inside either kind of quotes.
fn split(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut characters, mut quote) = (text.chars(), None);
    while let Some(character) = characters.next() {
        if quote.is_none() && character.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => word.extend(characters.next()),
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => word.push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_response_file_has_quotes_and_escapes() {
        let words = super::split(" a\\ b\n'c \"d'e \"\" #f -DX=\\\"y\\\"");
        assert_eq!(words, ["a b", "c \"de", "", "#f", "-DX=\"y\""]);
    }
}
