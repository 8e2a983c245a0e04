//! `-g` and `--verbose-asm`: assembly that says which source line each instruction came from.

use sysyc_frontend::Source;
use sysyc_middle::export::Listing;

/// A comment quotes no more of a line than this, so generated code cannot swell the output.
const MAX_QUOTED_CHARACTERS: usize = 100;

/// What is added to assembly.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Annotations {
    /// `.file` and `.loc`, from which the assembler builds a table of lines.
    pub(crate) line_table: bool,
    pub(crate) comments: bool,
}

impl Annotations {
    pub(crate) fn apply(self, assembly: &[Listing], source: &Source) -> String {
        let mut text = String::new();
        if self.line_table {
            text += &format!("\t.file 1 \"{}\"\n", escape(source.name()));
        }
        let source_lines: Vec<&str> = source.text().split('\n').collect();
        for listing in assembly {
            let lines = || {
                listing
                    .lines()
                    .map(|(text, span)| (text, span.map(|it| source.line(it.start))))
            };
            // A prologue has no source. It counts with the first instruction that has.
            let first = lines().find_map(|(_, line)| line);
            let mut current = None;
            for (code, line) in lines() {
                text += &match line.filter(|_| line != current) {
                    Some(line) => self.note(line, &source_lines),
                    None => String::new(),
                };
                text.extend([code, "\n"]);
                current = line.or(current);
                if let Some(first) = first.filter(|_| current.is_none() && code.ends_with(':')) {
                    text += &self.note(first, &source_lines);
                    current = Some(first);
                }
            }
        }
        text
    }

    fn note(self, line: u32, source_lines: &[&str]) -> String {
        let mut note = String::new();
        if self.comments {
            let quoted = source_lines[line as usize - 1].trim().chars();
            let quoted = quoted.map(|c| if c.is_control() { ' ' } else { c });
            let quoted: String = quoted.take(MAX_QUOTED_CHARACTERS).collect();
            note += &format!("\t# line {line}: {quoted}\n");
        }
        if self.line_table {
            note += &format!("\t.loc 1 {line}\n");
        }
        note
    }
}

/// `text` as the inside of one of the assembler's strings.
fn escape(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    escaped.collect()
}
