//! Cuts text into tokens.
//!
//! Each file of a program is read by itself, so a comment or a string cannot run on into the next. Text
//! that is wrong is reported here and becomes one `Invalid` token, of which the parser says no more.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sysyc_frontend::{Code, Diagnostic, Diagnostics, Source};
use sysyc_middle::ir::Span;

use super::token::{KEYWORDS, Kind, PUNCTUATION, Tokens};

/// The manual's limit on a string that is written out.
const MAX_STRING_CHARACTERS: usize = 1024;

/// What other languages write, and what to write in its place. Each comes before any that it starts with.
const FOREIGN: [(&str, &str); 14] = [
    ("==", "`=` compares"),
    (":=", "`<-` assigns"),
    ("!=", "write `not a = b`"),
    (">=", "turn the comparison round, and use `<=`"),
    (">", "turn the comparison round, and use `<`"),
    ("&&", "write `if a then b else false fi`"),
    ("||", "write `if a then true else b fi`"),
    ("!", "`not` negates"),
    ("%", "write `a - a / b * b`"),
    (
        "//",
        "a comment starts with `--`, or stands in `(*` and `*)`",
    ),
    (
        "/*",
        "a comment starts with `--`, or stands in `(*` and `*)`",
    ),
    ("*)", "no comment is open here"),
    ("'", "a string stands in double quotes"),
    ("_", "a name starts with a letter"),
];

/// The tokens of each file of `source`.
pub(crate) fn lex<'a>(source: &'a Source, diagnostics: &mut Diagnostics) -> Vec<Tokens<'a>> {
    let (mut files, mut start) = (Vec::new(), 0);
    while files.is_empty() || start < source.text().len() {
        let file = source.stretch(start as u32);
        start = file.end;
        files.push(Lexer::new(source, file, diagnostics).run());
    }
    files
}

struct Lexer<'a, 'd> {
    /// The source, up to the end of the file.
    text: &'a str,
    at: usize,
    tokens: Tokens<'a>,
    diagnostics: &'d mut Diagnostics,
}

impl<'a, 'd> Lexer<'a, 'd> {
    fn new(source: &'a Source, file: Range<usize>, diagnostics: &'d mut Diagnostics) -> Self {
        let tokens = Tokens {
            source,
            kinds: Vec::new(),
            spans: Vec::new(),
            strings: FxHashMap::default(),
            start: file.start as u32,
        };
        Lexer {
            text: &source.text()[..file.end],
            at: file.start,
            tokens,
            diagnostics,
        }
    }

    fn run(mut self) -> Tokens<'a> {
        while let Some(first) = self.rest().chars().next() {
            let start = self.at;
            let kind = match first {
                ' ' | '\t'..='\r' => {
                    self.at += 1;
                    continue;
                }
                '-' if self.rest().starts_with("--") => {
                    self.take_while(|it| it != '\n');
                    continue;
                }
                '(' if self.rest().starts_with("(*") => match self.comment() {
                    Ok(()) => continue,
                    Err(error) => Err(error),
                },
                '"' => self.string(),
                '0'..='9' => self.integer(),
                'a'..='z' | 'A'..='Z' => Ok(self.word()),
                _ => self.punctuation(first),
            };
            let kind = kind.unwrap_or_else(|error| {
                self.diagnostics.report(error);
                Kind::Invalid
            });
            self.tokens.kinds.push(kind);
            self.tokens.spans.push(span(start..self.at));
        }
        self.tokens
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|it| !is_taken(it)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn comment(&mut self) -> Result<(), Diagnostic> {
        let (start, mut depth) = (self.at, 0_usize);
        while self.at < self.text.len() {
            match self.text.as_bytes()[self.at..] {
                [b'(', b'*', ..] => (self.at, depth) = (self.at + 2, depth + 1),
                [b'*', b')', ..] => (self.at, depth) = (self.at + 2, depth - 1),
                _ => self.at += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
        let error = Diagnostic::new(Code::CoolSyntax, "a comment is never closed")
            .label(span(start..start + 2), "it starts here");
        Err(error.help("comments nest, so each `(*` needs its own `*)`"))
    }

    fn string(&mut self) -> Result<Kind, Diagnostic> {
        let (start, mut value) = (self.at, String::new());
        let mut characters = self.text[start + 1..].chars();
        let is_closed = loop {
            value.push(match characters.next() {
                Some('"') => break true,
                None | Some('\n') => break false,
                Some('\\') => match characters.next() {
                    Some('b') => '\x08',
                    Some('t') => '\t',
                    Some('n') => '\n',
                    Some('f') => '\x0c',
                    Some(other) => other,
                    None => break false,
                },
                Some(other) => other,
            });
        };
        self.at = self.text.len() - characters.as_str().len();
        let error = |message: &str| {
            Diagnostic::new(Code::CoolSyntax, message)
                .label(span(start..start + 1), "it starts here")
        };
        if !is_closed {
            return Err(
                error("a string is not closed on its line").help("write a line end as `\\n`")
            );
        } else if value.contains('\0') {
            return Err(error("a string cannot hold the null character"));
        } else if value.contains(char::REPLACEMENT_CHARACTER)
            && self.tokens.source.has_stray_bytes()
        {
            return Err(
                error("a string holds bytes that are not UTF-8").help("save the file as UTF-8")
            );
        } else if value.chars().count() > MAX_STRING_CHARACTERS {
            let message = format!("a string has more than {MAX_STRING_CHARACTERS} characters");
            return Err(error(&message).help("join shorter ones with `concat`"));
        }
        self.tokens
            .strings
            .insert(self.tokens.kinds.len(), value.into_bytes());
        Ok(Kind::String)
    }

    fn integer(&mut self) -> Result<Kind, Diagnostic> {
        let start = self.at;
        // One more than the largest is allowed, for `~` to make the smallest.
        match self.take_while(|it| it.is_ascii_digit()).parse::<u32>() {
            Ok(number) if number <= i32::MIN.unsigned_abs() => Ok(Kind::Integer),
            _ => Err(
                Diagnostic::new(Code::CoolSyntax, "a number is too large for `Int`")
                    .label(span(start..self.at), format!("the largest is {}", i32::MAX)),
            ),
        }
    }

    fn word(&mut self) -> Kind {
        let word = self.take_while(|it| it.is_ascii_alphanumeric() || it == '_');
        let is_capital = word.starts_with(|it: char| it.is_ascii_uppercase());
        match KEYWORDS.iter().find(|it| it.0.eq_ignore_ascii_case(word)) {
            // Case matters in the first letter of these two, and in no other keyword.
            Some((_, Kind::True | Kind::False)) | None if is_capital => Kind::Type,
            Some(&(_, keyword)) => keyword,
            None => Kind::Name,
        }
    }

    fn punctuation(&mut self, first: char) -> Result<Kind, Diagnostic> {
        let (start, rest) = (self.at, self.rest());
        let foreign = FOREIGN.iter().find(|it| rest.starts_with(it.0));
        if let (Some(&(text, kind)), None) = (
            PUNCTUATION.iter().find(|it| rest.starts_with(it.0)),
            foreign,
        ) {
            self.at += text.len();
            return Ok(kind);
        }
        self.at += foreign.map_or(first.len_utf8(), |it| it.0.len());
        let text = self.text[start..self.at]
            .escape_debug()
            .to_string()
            .replace("\\'", "'");
        let mut error = Diagnostic::new(Code::CoolSyntax, format!("Cool has no `{text}`"))
            .label(span(start..self.at), "here");
        error.help = foreign.map(|it| it.1.to_owned());
        // The rest of a comment or a name would only give more errors.
        match text.as_str() {
            "//" | "/*" => _ = self.take_while(|it| it != '\n'),
            _ => _ = self.take_while(|it| !it.is_ascii()),
        }
        Err(error)
    }
}

fn span(range: Range<usize>) -> Span {
    Span {
        start: range.start as u32,
        end: range.end as u32,
    }
}
