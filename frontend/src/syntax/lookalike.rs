//! Characters outside ASCII, which Chinese input methods and word processors put into programs.
//!
//! They are hard to tell from the ASCII characters that were meant, so each message names both.

use sysyc_middle::ir::Span;

use super::token::TokenKind;
use crate::code::Code;
use crate::diagnostic::Diagnostic;

/// The ASCII character that `c` is a variant of.
fn ascii_for(c: char) -> Option<char> {
    /// The full-width forms repeat ASCII at this distance.
    const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
    Some(match c {
        '！'..='～' => char::from_u32(c as u32 - FULL_WIDTH_OFFSET)?,
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '【' | '〔' => '[',
        '】' | '〕' => ']',
        '《' | '〈' => '<',
        '》' | '〉' => '>',
        '、' => ',',
        '。' => '.',
        '\u{37E}' => ';',
        '‐'..='―' | '−' => '-',
        '×' | '∗' => '*',
        '÷' | '∕' => '/',
        _ if c.is_whitespace() => ' ',
        _ => return None,
    })
}

fn first_char(text: &str) -> char {
    text.chars().next().expect("a token is not empty")
}

fn mistaken(found: char, meant: char, span: Span) -> Diagnostic {
    let code = format!("U+{:04X}", found as u32);
    if meant == ' ' {
        let name = match found {
            '\u{A0}' => "a no-break space",
            '\u{3000}' => "a full-width space",
            _ => "a special space",
        };
        return Diagnostic::new(
            Code::Character,
            format!("{name} ({code}) is not white space in SysY"),
        )
        .label(span, "this looks like ` `")
        .help("replace it with an ASCII space, ` `");
    }
    Diagnostic::new(
        Code::Character,
        format!("`{found}` ({code}) is not the ASCII character `{meant}`"),
    )
    .label(span, format!("this looks like `{meant}`"))
    .help(format!("replace it with `{meant}`"))
}

/// The error for one character, and the token to go on with.
pub(super) fn symbol(text: &str, span: Span) -> (Diagnostic, Option<TokenKind>) {
    let found = first_char(text);
    let invalid = Some(TokenKind::Invalid);
    match (ascii_for(found), found) {
        (Some(' '), _) => (mistaken(found, ' ', span), None),
        (Some(meant), _) => {
            let kind = TokenKind::spelt(meant.encode_utf8(&mut [0; 4]));
            (mistaken(found, meant, span), kind.or(invalid))
        }
        (None, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}') => {
            let message = format!("invisible character U+{:04X}", found as u32);
            (
                Diagnostic::new(Code::Character, message)
                    .label(span, "it is here")
                    .help("delete it"),
                None,
            )
        }
        (None, char::REPLACEMENT_CHARACTER) => {
            let fault = Diagnostic::new(
                Code::Character,
                "bytes that are not UTF-8 outside a comment",
            );
            (
                fault
                    .label(span, "unreadable")
                    .help("save the file as UTF-8"),
                invalid,
            )
        }
        (None, _) => {
            let message = format!("unexpected character `{found}` (U+{:04X})", found as u32);
            (
                Diagnostic::new(Code::Character, message).label(span, "not part of SysY"),
                invalid,
            )
        }
    }
}

/// The error for a name or a number with letters or digits outside ASCII.
pub(super) fn word(text: &str, span: Span) -> Diagnostic {
    let meant: Option<String> = text
        .chars()
        .map(|c| if c.is_ascii() { Some(c) } else { ascii_for(c) })
        .collect();
    match meant {
        Some(meant) => Diagnostic::new(
            Code::Character,
            format!("`{text}` has full-width characters"),
        )
        .label(span, format!("this looks like `{meant}`"))
        .help(format!("replace it with `{meant}`")),
        None => Diagnostic::new(Code::Character, format!("`{text}` is not a valid name"))
            .label(span, "not ASCII")
            .help("a name is made of ASCII letters, digits and `_`"),
    }
}

/// The error for a string that opens with a typographic quote.
pub(super) fn quotes(text: &str, span: Span) -> Diagnostic {
    let found = first_char(text);
    let opening = Span {
        start: span.start,
        end: span.start + found.len_utf8() as u32,
    };
    mistaken(found, '"', opening).help("write the string between straight quotes: `\"`")
}

/// The error for a string or a comment that is never closed, if what looks like `closer` is in it.
pub(super) fn closer(text: &str, span: Span, closer: &str) -> Option<Diagnostic> {
    text.char_indices().rev().find_map(|(from, _)| {
        let window = text[from..].char_indices().take(closer.len());
        let meant = window.clone().map(|(_, c)| ascii_for(c).unwrap_or(c));
        let (at, found) = window.clone().find(|(_, c)| !c.is_ascii())?;
        let start = span.start + (from + at) as u32;
        let end = start + found.len_utf8() as u32;
        let ascii = ascii_for(found).filter(|_| meant.eq(closer.chars()))?;
        Some(mistaken(found, ascii, Span { start, end }))
    })
}
