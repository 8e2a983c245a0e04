//! The languages that the driver reads. A new one is a row of [`FRONT_ENDS`].

use std::ffi::OsStr;
use std::path::Path;

use sysyc_c::preprocess::{self, Unit};
use sysyc_frontend::{self as sysy, Code, Diagnostic, Diagnostics, Dialect, Source, Tokens};
use sysyc_middle::ir::{self, Module};

use super::options::{Language, Options};
use super::watch::advice_on_joined_dumps;

/// The first reads standard input, and every file that no other claims.
static FRONT_ENDS: &[FrontEnd] = &[
    FrontEnd {
        language: Language::SysY,
        name: "SysY",
        extensions: &["sy", "sysy", "c"],
        phase: "front-end",
        lower: lower_sysy,
        syntax: Some(Syntax {
            tokens: |source, options, diagnostics| {
                read_sysy(source, options, diagnostics, |tokens, _| {
                    Some(tokens.to_string())
                })
                .map(|it| it.output)
            },
            tree: |source, options, diagnostics| {
                let tree = |tokens: Tokens<'_>, diagnostics: &mut _| {
                    Some(sysy::parse(&tokens, diagnostics)?.to_string())
                };
                read_sysy(source, options, diagnostics, tree).map(|it| it.output)
            },
        }),
        is_intermediate: false,
        joins_files: false,
    },
    FrontEnd {
        language: Language::C,
        name: "C",
        // The contest's judge gives SysY in `.c` files, so C must be asked for.
        extensions: &[],
        phase: "front-end",
        lower: lower_c,
        syntax: None,
        is_intermediate: false,
        joins_files: false,
    },
    FrontEnd {
        language: Language::Cool,
        name: "Cool",
        extensions: &["cl"],
        phase: "front-end",
        lower: |source, options, diagnostics| {
            sysyc_cool::compile(source, &options.cool, diagnostics).map(alone)
        },
        syntax: Some(Syntax {
            tokens: |source, _, diagnostics| Some(sysyc_cool::tokens(source, diagnostics)),
            tree: |source, _, diagnostics| sysyc_cool::tree(source, diagnostics),
        }),
        is_intermediate: false,
        joins_files: true,
    },
    FrontEnd {
        language: Language::Ir,
        name: "IR text",
        extensions: &["ir"],
        phase: "parse-ir",
        lower: |source, _, diagnostics| parse_ir(source, diagnostics).map(alone),
        syntax: None,
        is_intermediate: true,
        joins_files: false,
    },
];

/// Reads a source. It gives `None` only after it has reported an error.
pub(super) type Reader<T> = fn(&mut Source, &Options, &mut Diagnostics) -> Option<T>;

/// How one language is read.
pub(crate) struct FrontEnd {
    pub(crate) language: Language,
    /// What messages call it.
    name: &'static str,
    extensions: &'static [&'static str],
    /// What the report of a crash calls it.
    pub(super) phase: &'static str,
    /// Gives the IR that the passes start from, and appends to the source what that includes.
    pub(super) lower: Reader<Unit<Module>>,
    syntax: Option<Syntax>,
    /// Whether compilers write it. Such a file may be optimised already, and is no test case.
    pub(crate) is_intermediate: bool,
    /// Whether the files of a program are read as one source, since each may use what any other defines.
    pub(crate) joins_files: bool,
}

/// What `--emit=tokens` and `--emit=ast` print.
pub(crate) struct Syntax {
    pub(super) tokens: Reader<String>,
    pub(super) tree: Reader<String>,
}

impl FrontEnd {
    /// The one that reads a file of this name, when the user has `chosen` a language or not. What
    /// compilers write is known by its name in any case.
    pub(crate) fn of(name: impl AsRef<Path>, chosen: Option<Language>) -> &'static Self {
        let claimed = name.as_ref().extension().and_then(Self::claiming);
        let chosen = FRONT_ENDS.iter().find(|it| Some(it.language) == chosen);
        let intermediate = claimed.filter(|it| it.is_intermediate);
        intermediate
            .or(chosen)
            .or(claimed)
            .unwrap_or(&FRONT_ENDS[0])
    }

    /// The one whose files end in `extension`.
    pub(crate) fn claiming(extension: &OsStr) -> Option<&'static Self> {
        (FRONT_ENDS.iter()).find(|row| row.extensions.iter().any(|&it| extension == it))
    }

    /// How its syntax is shown, or the message that it is not.
    pub(crate) fn syntax(&self) -> Result<&Syntax, String> {
        self.syntax.as_ref().ok_or_else(|| {
            let others = FRONT_ENDS.iter().filter(|it| it.syntax.is_some());
            let others: Vec<&str> = others.map(|it| it.name).collect();
            let (others, own) = (others.join(" and "), self.name);
            format!("tokens and syntax trees are shown for {others}, not for {own}")
        })
    }
}

fn alone<T>(output: T) -> Unit<T> {
    let headers = Vec::new();
    Unit { output, headers }
}

/// Hands the tokens of SysY to `next`. In the extended dialect they come through C's preprocessor.
fn read_sysy<T>(
    source: &mut Source,
    options: &Options,
    diagnostics: &mut Diagnostics,
    next: impl FnOnce(Tokens<'_>, &mut Diagnostics) -> Option<T>,
) -> Option<Unit<T>> {
    if options.sysy.dialect != Dialect::Extended {
        return next(
            sysy::lex_with(source, options.sysy, diagnostics),
            diagnostics,
        )
        .map(alone);
    }
    let for_sysy = preprocess::Options::for_another_language("sylib.h");
    let Unit { output, headers } = preprocess::tokens(source, &for_sysy, diagnostics)?;
    let tokens = sysy::lex_preprocessed(source, output.words(), options.sysy, diagnostics);
    let output = next(tokens, diagnostics)?;
    Some(Unit { output, headers })
}

fn lower_sysy(
    source: &mut Source,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Unit<Module>> {
    let module = read_sysy(source, options, diagnostics, sysy::compile_tokens);
    let is_named_as_c = Path::new(source.name())
        .extension()
        .is_some_and(|it| it == "c");
    if module.is_none() && is_named_as_c && sysy::has_met_c(diagnostics) {
        let help = "compile it with `sysyc cc`, or give any other command `-x c`";
        diagnostics.conclude(
            Diagnostic::error("this file seems to be C, but was read as SysY").help(help),
        );
    }
    module
}

fn lower_c(
    source: &mut Source,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Unit<Module>> {
    let Unit { output, headers } = preprocess::tokens(source, &options.c, diagnostics)?;
    let output = sysyc_c::compile(output, &options.c.language, diagnostics)?;
    Some(Unit { output, headers })
}

fn parse_ir(source: &Source, diagnostics: &mut Diagnostics) -> Option<Module> {
    let error = match ir::parse(source.text()) {
        Ok(module) => return Some(module),
        Err(error) => error,
    };
    let mut diagnostic = Diagnostic::new(Code::Ir, error.message);
    diagnostic.help = advice_on_joined_dumps(source.text());
    if error.span.is_known() {
        diagnostic = diagnostic.label(error.span, "here");
    }
    diagnostics.report(diagnostic);
    None
}
