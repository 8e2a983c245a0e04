//! The languages that the driver reads. A new one is a row of [`FRONT_ENDS`].

use std::ffi::OsStr;
use std::path::Path;

use sysyc_frontend::{self as sysy, Diagnostic, Diagnostics, Source};
use sysyc_middle::ir::{self, Module};

use super::watch::advice_on_joined_dumps;

/// The first reads standard input, and every file that no other claims.
static FRONT_ENDS: &[FrontEnd] = &[
    FrontEnd {
        language: "SysY",
        extensions: &["sy", "sysy", "c"],
        phase: "front-end",
        lower: sysy::compile,
        syntax: Some(Syntax {
            tokens: |source, diagnostics| Some(sysy::lex(source, diagnostics).to_string()),
            tree: |source, diagnostics| {
                Some(sysy::parse(&sysy::lex(source, diagnostics), diagnostics)?.to_string())
            },
        }),
        is_intermediate: false,
    },
    FrontEnd {
        language: "IR text",
        extensions: &["ir"],
        phase: "parse-ir",
        lower: parse_ir,
        syntax: None,
        is_intermediate: true,
    },
];

/// Reads a source. It gives `None` only after it has reported an error.
pub(super) type Reader<T> = fn(&Source, &mut Diagnostics) -> Option<T>;

/// How one language is read.
pub(crate) struct FrontEnd {
    /// What messages call it.
    language: &'static str,
    extensions: &'static [&'static str],
    /// What the report of a crash calls it.
    pub(super) phase: &'static str,
    /// Gives the IR that the passes start from.
    pub(super) lower: Reader<Module>,
    syntax: Option<Syntax>,
    /// Whether compilers write it. Such a file may be optimised already, and is no test case.
    pub(crate) is_intermediate: bool,
}

/// What `--emit=tokens` and `--emit=ast` print.
pub(crate) struct Syntax {
    pub(super) tokens: Reader<String>,
    pub(super) tree: Reader<String>,
}

impl FrontEnd {
    /// The one that reads a file of this name.
    pub(crate) fn of(name: impl AsRef<Path>) -> &'static Self {
        let claimed = name.as_ref().extension().and_then(Self::claiming);
        claimed.unwrap_or(&FRONT_ENDS[0])
    }

    /// The one whose files end in `extension`.
    pub(crate) fn claiming(extension: &OsStr) -> Option<&'static Self> {
        (FRONT_ENDS.iter()).find(|row| row.extensions.iter().any(|&it| extension == it))
    }

    /// How its syntax is shown, or the message that it is not.
    pub(crate) fn syntax(&self) -> Result<&Syntax, String> {
        self.syntax.as_ref().ok_or_else(|| {
            let others = FRONT_ENDS.iter().filter(|it| it.syntax.is_some());
            let others: Vec<&str> = others.map(|it| it.language).collect();
            let (others, own) = (others.join(" and "), self.language);
            format!("tokens and syntax trees are shown for {others}, not for {own}")
        })
    }
}

fn parse_ir(source: &Source, diagnostics: &mut Diagnostics) -> Option<Module> {
    let error = match ir::parse(source.text()) {
        Ok(module) => return Some(module),
        Err(error) => error,
    };
    let mut diagnostic = Diagnostic::error(error.message);
    diagnostic.help = advice_on_joined_dumps(source.text());
    if error.span.is_known() {
        diagnostic = diagnostic.label(error.span, "here");
    }
    diagnostics.report(diagnostic);
    None
}
