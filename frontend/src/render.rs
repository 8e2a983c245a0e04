//! Draws diagnostics with ariadne.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use ariadne::{Color, Config, Fmt, IndexType, Report, ReportKind};
use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Position, Source};

/// A longer line, in bytes, is generated code that would fill the screen: it is not quoted.
const MAX_QUOTED_LINE: usize = 400;

/// Writes diagnostics for people to read.
pub struct Renderer<'a> {
    source: Option<&'a Source>,
    excerpts: RefCell<Excerpts>,
    color: bool,
}

/// The name of each stretch of the source that a diagnostic has needed, and ariadne's index of its
/// text, by the offset of the stretch.
#[derive(Default)]
struct Excerpts(FxHashMap<usize, (String, ariadne::Source)>);

impl Excerpts {
    /// The stretch in which `span` starts, and the part of `span` that lies in it.
    fn locate(&mut self, source: &Source, span: Span) -> (usize, Range<usize>) {
        let stretch = source.stretch(span.start);
        let (start, text) = (stretch.start, &source.text()[stretch]);
        self.0.entry(start).or_insert_with(|| {
            let origin = source.origin(span.start);
            let lines = ariadne::Source::from(printable(text))
                .with_display_line_offset(origin.first_line.saturating_sub(1) as usize);
            (printable(&origin.file), lines)
        });
        let inside = |offset: u32| (offset as usize).saturating_sub(start);
        (start, range_in(text, inside(span.start)..inside(span.end)))
    }
}

impl ariadne::Cache<usize> for Excerpts {
    type Storage = String;

    fn fetch(&mut self, stretch: &usize) -> Result<&ariadne::Source, impl fmt::Debug> {
        self.0.get(stretch).map(|it| &it.1).ok_or(*stretch)
    }

    fn display<'a>(&self, stretch: &'a usize) -> Option<impl fmt::Display + 'a> {
        self.0.get(stretch).map(|it| it.0.clone())
    }
}

impl<'a> Renderer<'a> {
    /// A renderer for diagnostics whose spans lie in `source`. Without one, labels are left out.
    pub fn new(source: Option<&'a Source>, color: bool) -> Self {
        Self {
            source,
            excerpts: RefCell::default(),
            color,
        }
    }

    /// Writes one diagnostic.
    ///
    /// # Errors
    /// If writing fails.
    pub fn render(&self, diagnostic: &Diagnostic, out: &mut dyn Write) -> io::Result<()> {
        let (Some(source), Some(span)) = (self.source, diagnostic.span()) else {
            return self.render_brief("", diagnostic, out);
        };
        let mut ends = diagnostic
            .labels
            .iter()
            .flat_map(|label| [label.span.start, label.span.end]);
        if ends
            .any(|at| source.stretch(at).is_empty() || source.line_text(at).len() > MAX_QUOTED_LINE)
        {
            let Position { line, column } = source.position(span.start);
            let place = format!("{}:{line}:{column}: ", source.origin(span.start).file);
            return self.render_brief(&place, diagnostic, out);
        }

        let mut excerpts = self.excerpts.borrow_mut();
        let mut locate = |span| excerpts.locate(source, span);
        let config = Config::new()
            .with_index_type(IndexType::Byte)
            .with_color(self.color);
        let mut report = Report::build(ReportKind::Error, locate(span)).with_config(config);
        for (index, label) in diagnostic.labels.iter().enumerate() {
            let color = if index == 0 {
                color_of(diagnostic.severity)
            } else {
                Color::Blue
            };
            // ariadne starts a new snippet unless labels are ordered as their lines are.
            // The file of the fault comes first.
            let is_elsewhere = source.stretch(label.span.start) != source.stretch(span.start);
            let order = source.line_index(label.span.start) as i32;
            let drawn = ariadne::Label::new(locate(label.span))
                .with_message(printable(&label.message))
                .with_order(if is_elsewhere {
                    order
                } else {
                    i32::MIN + order
                })
                .with_color(color);
            report.add_label(drawn);
        }
        if let Some(help) = &diagnostic.help {
            report.set_help(printable(help));
        }
        let mut drawn = Vec::new();
        report.finish().write(&mut *excerpts, &mut drawn)?;
        // ariadne colours a custom heading even when told not to, so its first line is replaced.
        self.render_heading("", diagnostic, out)?;
        out.write_all(
            drawn
                .splitn(2, |&byte| byte == b'\n')
                .last()
                .unwrap_or_default(),
        )
    }

    fn render_brief(
        &self,
        place: &str,
        diagnostic: &Diagnostic,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.render_heading(place, diagnostic, out)?;
        match &diagnostic.help {
            Some(help) => writeln!(out, "  help: {}", printable(help)),
            None => Ok(()),
        }
    }

    fn render_heading(
        &self,
        place: &str,
        diagnostic: &Diagnostic,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let color = self.color.then_some(color_of(diagnostic.severity));
        let heading = format!("{}:", diagnostic.severity).fg(color);
        let code = diagnostic.code.map(|it| format!(" [{it}]"));
        writeln!(
            out,
            "{}{heading} {}{}",
            printable(place),
            printable(&diagnostic.message),
            code.unwrap_or_default()
        )
    }
}

fn color_of(severity: Severity) -> Color {
    match severity {
        Severity::Error => Color::Red,
        Severity::Warning => Color::Yellow,
        Severity::Remark => Color::Cyan,
    }
}

/// `bytes`, widened to whole characters and kept inside `text`.
fn range_in(text: &str, bytes: Range<usize>) -> Range<usize> {
    let start = text.floor_char_boundary(bytes.start.min(text.len() - 1));
    start..text.ceil_char_boundary(bytes.end.max(start + 1))
}

/// Blanks, byte for byte, the characters that a terminal would obey or ariadne take for line ends.
fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        if (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}') {
            result.extend(std::iter::repeat_n(' ', c.len_utf8()));
        } else {
            result.push(c);
        }
    }
    result
}
