//! What C has and SysY lacks, with the SysY way to say it.
//!
//! C's other keywords are ordinary names in SysY, so these tables are consulted only once a
//! program has turned out to be wrong.

use sysyc_middle::ir::Span;

use super::token::TokenKind;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// How the help for a feature of the extended dialect ends.
pub(crate) const OR_EXTENDED: &str = "; or compile with `--dialect=extended`";

/// Whether any of the errors is for something that C has and SysY lacks.
pub fn has_met_c(diagnostics: &Diagnostics) -> bool {
    let mut codes = diagnostics.iter().filter_map(|it| it.code);
    codes.any(|it| matches!(it, Code::Foreign | Code::Extended | Code::DoubleSign))
}

/// The error for what no dialect has.
pub(crate) fn lacks(what: &str, span: Span, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Foreign, format!("SysY has no {what}"))
        .label(span, "this is C, but not SysY")
        .help(help)
}

/// The error for what only the extended dialect has.
pub(crate) fn extended(what: &str, span: Span, help: impl Into<String>) -> Diagnostic {
    Diagnostic {
        code: Some(Code::Extended),
        ..lacks(what, span, help.into() + OR_EXTENDED)
    }
}

/// The error for a keyword of C.
pub(crate) fn keyword(word: &str, span: Span) -> Option<Diagnostic> {
    let help = keyword_help(word)?;
    Some(spelling(word, &format!("`{word}`"), span, help.to_owned()))
}

/// The error for a word or a symbol, which the extended dialect may have.
fn spelling(text: &str, what: &str, span: Span, help: String) -> Diagnostic {
    match TokenKind::spelt_if_extended(text) {
        Some(_) => extended(what, span, help),
        None => lacks(what, span, help),
    }
}

pub(crate) fn is_keyword(word: &str) -> bool {
    keyword_help(word).is_some()
}

fn keyword_help(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" => "write `for (A; B; C) { ... }` as `A; while (B) { ... C; }`",
        "do" => "write `do { ... } while (C);` as `while (1) { ... if (!(C)) break; }`",
        "switch" | "case" | "default" => "write `if (x == 1) { ... } else if (x == 2) { ... }`",
        "goto" => "use `while`, `break`, `continue` and `return`",
        "char" => "use `int`: `getch` and `putch` read and write characters as numbers",
        "short" | "long" | "signed" | "unsigned" | "bool" | "_Bool" => "use `int`",
        "double" => "use `float`",
        "struct" | "union" => "use one variable or array for each field",
        "enum" => "write constants, as in `const int RED = 0, GREEN = 1;`",
        "typedef" => "write the type itself, `int` or `float`",
        "static" => "remove it; a variable that keeps its value between calls must be global",
        "extern" | "register" | "volatile" | "inline" | "auto" => "remove it",
        "sizeof" => "keep the length in a constant, as in `const int N = 10; int a[N];`",
        _ => return None,
    })
}

/// The error for an operator of C.
pub(crate) fn operator(symbol: &str, span: Span) -> Option<Diagnostic> {
    let help = match symbol {
        "+=" | "-=" | "*=" | "/=" | "%=" => {
            format!("write `x {symbol} y` as `x = x {} y`", &symbol[..1])
        }
        "++" | "--" => format!("write the statement `x = x {} 1;`", &symbol[..1]),
        "<<" => "multiply by a power of two: `x << 3` is `x * 8`".to_owned(),
        ">>" => "divide by a power of two: `x >> 3` is `x / 8` if `x` is not negative".to_owned(),
        "&" | "&=" => {
            "`&&` is the logical and; take bits apart with `/` and `%`: `x % 2` is the lowest; \
             only arrays are passed by address"
                .to_owned()
        }
        "|" | "|=" => "`||` is the logical or; take bits apart with `/` and `%`".to_owned(),
        "^" | "^=" => "take bits apart with `/` and `%`: `x % 2` is the lowest".to_owned(),
        "~" => "write `~x` as `-x - 1`".to_owned(),
        "?" => {
            let help = "write `x = c ? a : b;` as `if (c) x = a; else x = b;`";
            return Some(extended("`?:` operator", span, help));
        }
        "." | "->" => {
            "there are no structures: use one variable or array for each field".to_owned()
        }
        _ => return None,
    };
    Some(spelling(
        symbol,
        &format!("`{symbol}` operator"),
        span,
        help,
    ))
}

/// The error for a character literal such as `'a'`.
pub(crate) fn character(text: &str, span: Span) -> Diagnostic {
    let inner = text[1..].strip_suffix('\'').unwrap_or_default();
    let help = match super::literal::unescape(inner).as_deref() {
        Ok([code]) => format!("write its code, `{code}`"),
        _ => "write the character's code, such as `97` for `a`".to_owned(),
    };
    extended("character literals", span, help)
}

/// What to use in place of a name from C's library.
pub(crate) fn library_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "printf" | "puts" => "SysY prints with `putint`, `putfloat`, `putch` and `putf`",
        "putchar" | "putc" => "SysY prints a character with `putch`",
        "scanf" => "SysY reads with `getint`, `getfloat` and `getch`",
        "getchar" | "getc" => "SysY reads a character with `getch`",
        "true" => "write `1`",
        "false" | "NULL" => "write `0`",
        _ => return None,
    })
}
