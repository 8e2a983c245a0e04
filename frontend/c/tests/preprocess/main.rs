//! The preprocessor, through its public calls.

mod directives;
mod faults;
mod headers;
mod macros;

use sysyc_c::preprocess::{self, Header, Options, View};
use sysyc_frontend::{Diagnostics, Renderer, Source};

/// What came of one unit.
struct Outcome {
    text: Option<String>,
    headers: Vec<Header>,
    /// Every diagnostic, as it is shown.
    messages: String,
}

fn run(name: &str, text: &str, options: &Options, view: View) -> Outcome {
    let mut source = Source::decode(name, text.as_bytes()).unwrap();
    let mut diagnostics = Diagnostics::default();
    let unit = preprocess::text(&mut source, options, view, &mut diagnostics);
    let (renderer, mut messages) = (Renderer::new(Some(&source), false), Vec::new());
    for diagnostic in diagnostics.into_sorted() {
        renderer.render(&diagnostic, &mut messages).unwrap();
    }
    let (text, headers) = unit.map(|it| (it.output, it.headers)).unzip();
    Outcome {
        text,
        headers: headers.unwrap_or_default(),
        messages: String::from_utf8(messages).unwrap(),
    }
}

impl Outcome {
    /// The output on one line, of a unit that drew no message.
    #[track_caller]
    fn words(&self) -> String {
        assert_eq!(self.messages, "");
        let lines = self.text.as_ref().unwrap().lines().map(str::trim);
        lines.collect::<Vec<_>>().join(" ")
    }
}

fn bare(text: &str, options: &Options) -> Outcome {
    run("a.c", text, options, View::Bare)
}

#[track_caller]
fn assert_gives(text: &str, expected: &str) {
    assert_eq!(
        bare(text, &Options::default()).words(),
        expected,
        "of\n{text}"
    );
}

/// Checks that `text` is refused, with each of `parts` in the messages.
#[track_caller]
fn assert_refused(text: &str, parts: &[&str]) {
    let Outcome { text, messages, .. } = bare(text, &Options::default());
    assert!(
        text.is_none() && parts.iter().all(|it| messages.contains(it)),
        "{messages}"
    );
}
