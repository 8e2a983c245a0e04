//! Draws diagnostics with ariadne.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::ops::Range;

use ariadne::{Color, Config, Fmt, IndexType, Report, ReportKind};
use sysyc_middle::ir::Span;

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Position, Source};

/// A longer line, in bytes, is generated code that would fill the screen: it is not quoted.
const MAX_QUOTED_LINE: usize = 400;

/// Writes diagnostics for people to read.
pub struct Renderer<'a> {
    source: Option<&'a Source>,
    /// ariadne's index of the text, built when the first diagnostic needs it.
    lines: OnceCell<ariadne::Source>,
    color: bool,
}

impl<'a> Renderer<'a> {
    /// A renderer for diagnostics whose spans lie in `source`. Without one, labels are left out.
    pub fn new(source: Option<&'a Source>, color: bool) -> Self {
        Self {
            source,
            lines: OnceCell::new(),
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
        if source.text().is_empty() || ends.any(|at| source.line_text(at).len() > MAX_QUOTED_LINE) {
            let Position { line, column } = source.position(span.start);
            let place = format!("{}:{line}:{column}: ", source.name());
            return self.render_brief(&place, diagnostic, out);
        }

        let name = printable(source.name());
        let locate = |span| (name.as_str(), range_in(source, span));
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
            let drawn = ariadne::Label::new(locate(label.span))
                .with_message(printable(&label.message))
                .with_order(source.line(label.span.start) as i32)
                .with_color(color);
            report.add_label(drawn);
        }
        if let Some(help) = &diagnostic.help {
            report.set_help(printable(help));
        }
        let lines = self.lines.get_or_init(|| printable(source.text()).into());
        let mut drawn = Vec::new();
        report.finish().write((name.as_str(), lines), &mut drawn)?;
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
        writeln!(
            out,
            "{}{heading} {}",
            printable(place),
            printable(&diagnostic.message)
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

/// The bytes of `span`, widened to whole characters and kept inside the text.
fn range_in(source: &Source, span: Span) -> Range<usize> {
    let text = source.text();
    let start = text.floor_char_boundary((span.start as usize).min(text.len() - 1));
    start..text.ceil_char_boundary((span.end as usize).max(start + 1))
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
