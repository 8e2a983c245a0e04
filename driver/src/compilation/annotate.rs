//! Assembly that says which source each instruction came from: for `-g`, for `--verbose-asm`, and for
//! our own tools when another program links it.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use sysyc_frontend::Source;
use sysyc_middle::export::Listing;
use sysyc_middle::ir::Span;

/// A comment quotes no more of a line than this, so generated code cannot swell the output.
const MAX_QUOTED_CHARACTERS: usize = 100;

/// The section that [`with_span_table`] adds. Each entry is four little-endian numbers of 32 bits:
/// where some code starts and ends, and where its span does.
pub(crate) const SPAN_SECTION: &str = ".sysyc.spans";

/// What is added to assembly.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Annotations {
    /// `.file` and `.loc`, from which the assembler builds a table of lines.
    pub(crate) line_table: bool,
    pub(crate) comments: bool,
}

impl Annotations {
    pub(crate) fn apply(self, assembly: &[Listing], source: &Source) -> String {
        let mut writer = Writer {
            annotations: self,
            source,
            text: String::new(),
            files: FxHashMap::default(),
        };
        if self.line_table {
            writer.file_number(source.name());
        }
        let line_of = |span: Span| source.line_index(span.start);
        for listing in assembly {
            // A prologue has no source. It counts with the first instruction that has.
            let first = listing.lines().find_map(|(_, span)| span);
            let mut current = None;
            for (code, span) in listing.lines() {
                if let Some(span) = span.filter(|&it| Some(line_of(it)) != current) {
                    writer.note(span.start);
                    current = Some(line_of(span));
                }
                writer.text.extend([code, "\n"]);
                if let Some(first) = first.filter(|_| current.is_none() && code.ends_with(':')) {
                    writer.note(first.start);
                    current = Some(line_of(first));
                }
            }
        }
        writer.text
    }
}

struct Writer<'a> {
    annotations: Annotations,
    source: &'a Source,
    text: String,
    /// The files that have had their `.file`.
    files: FxHashMap<&'a str, usize>,
}

impl<'a> Writer<'a> {
    fn note(&mut self, offset: u32) {
        let source = self.source;
        if self.annotations.comments {
            let place = source.describe_line(offset);
            let quoted = source.line_text(offset).trim().chars();
            let quoted = quoted.take(MAX_QUOTED_CHARACTERS).collect::<String>();
            let comment = format!("{place}: {quoted}").replace(char::is_control, " ");
            self.text += &format!("\t# {comment}\n");
        }
        if self.annotations.line_table {
            let file = self.file_number(&source.origin(offset).file);
            self.text += &format!("\t.loc {file} {}\n", source.line(offset));
        }
    }

    fn file_number(&mut self, name: &'a str) -> usize {
        let next = self.files.len() + 1;
        *self.files.entry(name).or_insert_with(|| {
            self.text += &format!("\t.file {next} \"{}\"\n", escape(name));
            next
        })
    }
}

/// The assembly, with a [`SPAN_SECTION`] in which the linker fills in the addresses.
pub(crate) fn with_span_table(assembly: &[Listing]) -> String {
    let mut text = String::new();
    let mut table = format!("\t.section {SPAN_SECTION},\"\",@progbits\n");
    let lines: Vec<_> = assembly.iter().flat_map(Listing::lines).collect();
    for (number, run) in lines.chunk_by(|a, b| a.1 == b.1).enumerate() {
        let code: String = run.iter().flat_map(|(code, _)| [code, "\n"]).collect();
        let Some(Span { start, end }) = run[0].1 else {
            text += &code;
            continue;
        };
        let (from, to) = (format!(".Lspan.{number}"), format!(".Lspan.{number}.end"));
        _ = write!(text, "{from}:\n{code}{to}:\n");
        _ = writeln!(table, "\t.4byte {from}, {to}, {start}, {end}");
    }
    text + &table
}

/// `text` as the inside of one of the assembler's strings.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => escaped.push(char::from(byte)),
            _ => _ = write!(escaped, "\\{byte:03o}"),
        }
    }
    escaped
}
