//! Code as text that remembers where it came from, for tools that show it beside the source.

use crate::ir::{Module, Span};
use std::fmt::{self, Write};
use std::iter::once;

/// The text of one function, or of what stands between functions. Text is added by [`write!`].
#[derive(Clone, Debug, Default)]
pub struct Listing {
    function: Option<String>,
    text: String,
    /// The offset of each line that is an instruction, in increasing order, with its source.
    marks: Vec<(usize, Span)>,
}

impl Listing {
    /// An empty listing of the function `name`. The default listing is of no function.
    pub fn of_function(name: &str) -> Listing {
        Listing {
            function: Some(name.to_string()),
            ..Listing::default()
        }
    }

    /// Says that the next line is an instruction that came from `span`.
    pub fn mark(&mut self, span: Span) {
        self.marks.push((self.text.len(), span));
    }

    /// The name of the function, if this is one.
    pub fn function(&self) -> Option<&str> {
        self.function.as_deref()
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each line without its line end, and its source if it has one.
    pub fn lines(&self) -> impl Iterator<Item = (&str, Option<Span>)> {
        let mut marks = self.marks.iter().peekable();
        let mut end = 0;
        self.text.split_terminator('\n').map(move |line| {
            end += line.len() + 1;
            let here = std::iter::from_fn(|| marks.next_if(|&&(offset, _)| offset < end));
            let span = here.last().map(|&(_, span)| span);
            (line, span.filter(|span| span.is_known()))
        })
    }
}

impl Write for Listing {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.write_str(text)
    }
}

/// The IR text of `module`: its globals and declarations, then each function that has a body.
pub fn listings(module: &Module) -> Vec<Listing> {
    let text = module.to_string();
    let mut lines = (text.split_inclusive('\n').filter(|&line| line != "\n")).peekable();
    let head = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("define ")));
    let mut listings = vec![Listing {
        text: head.collect(),
        ..Listing::default()
    }];
    for (id, function) in module.bodies() {
        // The signature, each label, each instruction and the closing brace take one line.
        let nowhere = || once(Span::default());
        let spans = |block| function.insts(block).map(|inst| function.span(inst));
        let body = function.blocks().flat_map(|it| nowhere().chain(spans(it)));
        let mut listing = Listing::of_function(&module.declaration(id).name);
        for (span, line) in nowhere().chain(body).chain(nowhere()).zip(&mut lines) {
            listing.mark(span);
            listing.text += line;
        }
        listings.push(listing);
    }
    listings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_instruction_is_listed_with_its_own_source() {
        let text = include_str!("../../tests/data/every_form.ir");
        let module = crate::ir::parse(text).unwrap();
        let listings = listings(&module);
        let names: Vec<_> = listings.iter().map(Listing::function).collect();
        assert_eq!(names, [None, Some("pick"), Some("nothing"), Some("main")]);
        let texts: Vec<_> = listings.iter().map(Listing::text).collect();
        assert_eq!(texts.join("\n"), text);
        for (line, span) in listings.iter().flat_map(Listing::lines) {
            assert_eq!(span.is_some(), line.starts_with("  "), "{line}");
            assert!(span.is_none_or(|span| line.contains(&text[span.range()])));
        }
    }
}
