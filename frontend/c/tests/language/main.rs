//! The parser, the checker and the lowering, through the crate's public calls. What programs
//! compute is tested by running those of `testsuite/c/`.

mod errors;
mod limits;
mod lowering;

use sysyc_c::preprocess::{self, Options};
use sysyc_c::{LanguageOptions, compile};
use sysyc_frontend::{Diagnostics, Renderer, Source};
use sysyc_middle::ir;

/// What came of one unit.
struct Outcome {
    /// The text of its IR, which has been verified.
    ir: Option<String>,
    /// Every diagnostic, as it is shown.
    messages: String,
}

fn run_with(text: &str, options: &LanguageOptions) -> Outcome {
    let mut source = Source::decode("a.c", text.as_bytes()).unwrap();
    let mut diagnostics = Diagnostics::default();
    let unit = preprocess::tokens(&mut source, &Options::default(), &mut diagnostics);
    let module = unit.and_then(|it| compile(it.output, options, &mut diagnostics));
    let (renderer, mut messages) = (Renderer::new(Some(&source), false), Vec::new());
    for diagnostic in diagnostics.into_sorted() {
        renderer.render(&diagnostic, &mut messages).unwrap();
    }
    Outcome {
        ir: module
            .inspect(|it| ir::verify(it).unwrap())
            .map(|it| it.to_string()),
        messages: String::from_utf8(messages).unwrap(),
    }
}

fn run(text: &str) -> Outcome {
    run_with(text, &LanguageOptions::default())
}

/// Checks that `text` is refused with just one error, which says `message` and has a place.
#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let Outcome { ir, messages } = run(text);
    let is_right = messages.contains(message) && messages.contains("a.c:");
    assert!(
        ir.is_none() && is_right && messages.matches("error:").count() == 1,
        "{text:.200} should give `{message}`, and gave:\n{messages:.2000}"
    );
}
