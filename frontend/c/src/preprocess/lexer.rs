//! Cuts text into preprocessing tokens: translation phases 1 to 3.
//!
//! Trigraphs and spliced lines are undone as characters are read, and not by a pass over the text,
//! so a span is always a range of the file as it was written. Whatever is no token is a
//! [`TokenKind::Stray`], since it is no error in a skipped group or an unused macro.

use std::borrow::Cow;

use sysyc_middle::ir::Span;

use super::lexeme::{DIGRAPHS, Lexeme, Role};
use crate::token::{Spellings, TokenKind};

/// Few files have more tokens for their size, so the list seldom has to grow.
const BYTES_PER_TOKEN: usize = 5;

/// The lexemes of a text.
pub(super) struct Lexed {
    pub(super) lexemes: Vec<Lexeme>,
    /// The `/*` of a comment that the text ends in.
    pub(super) open_comment: Option<Span>,
}

/// Lexes `text`, whose first byte has the offset `base`.
pub(super) fn lex(text: &str, base: u32, trigraphs: bool, spellings: &mut Spellings) -> Lexed {
    let span = |start: usize, end: usize| Span {
        start: base + start as u32,
        end: base + end as u32,
    };
    let mut cursor = Cursor::new(text, trigraphs);
    let mut lexemes: Vec<Lexeme> = Vec::with_capacity(text.len() / BYTES_PER_TOKEN);
    let open_comment = loop {
        let gap = match cursor.gap() {
            Ok(gap) => gap,
            Err(start) => break Some(span(start, start + 2)),
        };
        let start = cursor;
        let is_header_name =
            gap != Gap::Line && follows_include(&lexemes, spellings) && cursor.header_name();
        let (kind, written) = match is_header_name {
            true => (
                TokenKind::Stray,
                start.text_up_to(cursor.at, TokenKind::Stray),
            ),
            false => cursor.spelt_token(),
        };
        if kind == TokenKind::End {
            break None;
        }
        let may_be_digraph = kind == TokenKind::Punctuator && written.len() > 1;
        let digraph = may_be_digraph
            .then(|| DIGRAPHS.iter().find(|it| it.0 == written))
            .flatten();
        let text = digraph.map_or(&*written, |it| it.1);
        let role = match text {
            _ if is_header_name => Role::HeaderName,
            "(" => Role::Open,
            ")" => Role::Close,
            "," => Role::Comma,
            "#" => Role::Hash,
            "##" => Role::Paste,
            _ => Role::Other,
        };
        lexemes.push(Lexeme {
            role,
            starts_line: gap == Gap::Line || lexemes.is_empty(),
            follows_space: gap != Gap::None,
            is_digraph: digraph.is_some(),
            ..Lexeme::new(kind, spellings.intern(text), span(start.at, cursor.at))
        });
    };
    Lexed {
        lexemes,
        open_comment,
    }
}

/// The length of the token that `text` starts with, or 0 if it starts with a comment.
pub(super) fn first_token_length(text: &str) -> usize {
    let mut cursor = Cursor::new(text, false);
    if cursor.gap() != Ok(Gap::None) {
        return 0;
    }
    cursor.token();
    cursor.at
}

/// The offset after the end of the line that goes on at `offset`, with no token left on it.
pub(super) fn next_line(text: &str, offset: usize, trigraphs: bool) -> usize {
    let mut cursor = Cursor::new(text, trigraphs);
    cursor.at = offset;
    while cursor.blank() == Ok(true) {}
    cursor.eat('\n');
    cursor.at
}

fn follows_include(lexemes: &[Lexeme], spellings: &Spellings) -> bool {
    matches!(lexemes, [.., hash, name] if hash.starts_directive()
        && matches!(spellings.text(name.token.spelling), "include" | "include_next"))
}

/// What lies between two tokens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
}

/// A place in a text. A copy of it is a way back.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    trigraphs: bool,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str, trigraphs: bool) -> Self {
        Self {
            text,
            at: 0,
            trigraphs,
        }
    }

    /// The next character after phases 1 and 2, and the offset after it.
    #[inline(always)]
    fn peek(&self) -> Option<(char, usize)> {
        match *self.text.as_bytes().get(self.at)? {
            b'\\' | b'?' | 0x80.. => self.peek_slowly(),
            byte => Some((byte.into(), self.at + 1)),
        }
    }

    #[cold]
    #[inline(never)]
    fn peek_slowly(&self) -> Option<(char, usize)> {
        let mut rest = &self.text[self.at..];
        loop {
            let (c, after) = match trigraph(rest).filter(|_| self.trigraphs) {
                Some(c) => (c, &rest[3..]),
                None => rest.chars().next().map(|c| (c, &rest[c.len_utf8()..]))?,
            };
            // As in gcc, blanks that an editor left after the backslash do not count.
            let splice = || after.trim_start_matches([' ', '\t']).strip_prefix('\n');
            match (c == '\\').then(splice).flatten() {
                Some(next_line) => rest = next_line,
                None => return Some((c, self.text.len() - after.len())),
            }
        }
    }

    fn next_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        let (c, after) = self.peek().filter(|it| is_wanted(it.0))?;
        self.at = after;
        Some(c)
    }

    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    #[inline]
    fn eat(&mut self, wanted: char) -> bool {
        self.next_if(|c| c == wanted).is_some()
    }

    /// Skips the bytes that are wanted, which is quicker than reading them. None of those may start
    /// a splice, a trigraph or a longer character.
    fn skip_plain(&mut self, is_wanted: impl Fn(u8) -> bool) {
        let rest = self.text.as_bytes()[self.at..].iter();
        self.at += rest.take_while(|&&it| is_wanted(it)).count();
    }

    /// Runs `step`, and goes back if it fails.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let has_succeeded = step(self);
        if !has_succeeded {
            self.at = start;
        }
        has_succeeded
    }

    fn eat_all(&mut self, wanted: &str) -> bool {
        self.attempt(|it| wanted.chars().all(|c| it.eat(c)))
    }

    /// Skips to the next token. The error is the start of a comment that is not closed.
    fn gap(&mut self) -> Result<Gap, usize> {
        let mut gap = Gap::None;
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\t') => (self.at, gap) = (self.at + 1, gap.max(Gap::Space)),
                Some(b'\n') => (self.at, gap) = (self.at + 1, Gap::Line),
                // Only these may start any other gap.
                Some(b'/' | b'\\' | b'?' | b'\x0b' | b'\x0c') => {
                    if self.eat('\n') {
                        gap = Gap::Line;
                    } else if self.blank()? {
                        gap = gap.max(Gap::Space);
                    } else {
                        return Ok(gap);
                    }
                }
                _ => return Ok(gap),
            }
        }
    }

    /// Skips one blank or comment, and tells whether there was one.
    fn blank(&mut self) -> Result<bool, usize> {
        let start = self.at;
        if self.peek().is_none_or(|it| it.0 != '/') {
            self.skip_plain(|it| it == b' ');
            self.next_if(|c| matches!(c, ' ' | '\t' | '\x0b' | '\x0c'));
        } else if self.eat_all("/*") {
            self.rest_of_comment().ok_or(start)?;
        } else if self.eat_all("//") {
            while self.next_if(|c| c != '\n').is_some() {}
        }
        Ok(self.at != start)
    }

    /// Skips what follows a `/*`, if that is ever closed.
    fn rest_of_comment(&mut self) -> Option<()> {
        // Slashes are rarer than stars. One that starts a line may be spliced to a star.
        let rest = &self.text[self.at..];
        let mut slashes = rest.match_indices('/').map(|it| &rest[..it.0]);
        let before = slashes.find(|it| it.ends_with(['*', '\n']))?;
        if before.ends_with('*') {
            self.at += before.len() + 1;
            return Some(());
        }
        // A star is never part of a trigraph or a splice, so it can be searched for.
        while !self.eat_all("*/") {
            self.next()?;
            self.at += self.text[self.at..].find('*')?;
        }
        Some(())
    }

    fn header_name(&mut self) -> bool {
        self.attempt(|it| {
            let is_opened = it.eat('<');
            while is_opened && it.next_if(|c| c != '>' && c != '\n').is_some() {}
            is_opened && it.eat('>')
        })
    }

    /// The next token with its text.
    fn spelt_token(&mut self) -> (TokenKind, Cow<'a, str>) {
        let start = *self;
        if let Some(kind) = self.plain_token() {
            return (kind, self.text[start.at..self.at].into());
        }
        let kind = self.token();
        (kind, start.text_up_to(self.at, kind))
    }

    /// Takes a token whose bytes alone show what it is, as those of most do.
    fn plain_token(&mut self) -> Option<TokenKind> {
        let rest = &self.text.as_bytes()[self.at..];
        let (kind, length) = match rest.first()? {
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => (TokenKind::Punctuator, 1),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let length = rest
                    .iter()
                    .position(|&it| !IS_IN_PLAIN_NAMES[usize::from(it)])?;
                // The name may go on, or be the prefix of a literal.
                if matches!(rest[length], b'\\' | b'?' | b'$' | b'"' | b'\'' | 0x80..) {
                    return None;
                }
                (TokenKind::Identifier, length)
            }
            _ => return None,
        };
        self.at += length;
        Some(kind)
    }

    fn token(&mut self) -> TokenKind {
        let Some((first, _)) = self.peek() else {
            return TokenKind::End;
        };
        if matches!(first, '"' | '\'' | 'L' | 'u' | 'U')
            && let Some(kind) = self.literal()
        {
            return kind;
        }
        let is_digit = |c: char| c.is_ascii_digit();
        if is_digit(first) || self.attempt(|it| it.eat('.') && it.next_if(is_digit).is_some()) {
            self.rest_of_number();
            return TokenKind::Number;
        }
        if self.name_character() {
            self.skip_plain(|it| IS_IN_PLAIN_NAMES[usize::from(it)]);
            while self.name_character() {}
            return TokenKind::Identifier;
        }
        self.next();
        self.rest_of_punctuator(first)
    }

    fn literal(&mut self) -> Option<TokenKind> {
        let mut inside = *self;
        let is_utf8 = inside.eat_all("u8");
        inside.next_if(|c| !is_utf8 && matches!(c, 'L' | 'u' | 'U'));
        let quote = inside.next_if(|c| c == '"' || (c == '\'' && !is_utf8))?;
        *self = inside;
        loop {
            match self.next_if(|c| c != '\n') {
                None => return Some(TokenKind::Stray),
                Some('\\') => _ = self.next_if(|c| c != '\n'),
                Some('"') if quote == '"' => return Some(TokenKind::String),
                Some('\'') if quote == '\'' => return Some(TokenKind::Character),
                Some(_) => {}
            }
        }
    }

    fn rest_of_number(&mut self) {
        loop {
            if (self.next_if(|c| matches!(c, 'e' | 'E' | 'p' | 'P'))).is_some() {
                self.next_if(|c| c == '+' || c == '-');
            } else if !self.name_character() && !self.eat('.') {
                return;
            }
        }
    }

    fn name_character(&mut self) -> bool {
        self.next_if(is_in_names).is_some() || self.universal_character().is_some()
    }

    /// Takes `\uXXXX` or `\UXXXXXXXX`, if it is a character that a name may hold.
    fn universal_character(&mut self) -> Option<char> {
        let mut ahead = *self;
        ahead.next_if(|c| c == '\\')?;
        let digits = match ahead.next()? {
            'u' => 4,
            'U' => 8,
            _ => return None,
        };
        let code = (0..digits).try_fold(0, |code, _| Some(code << 4 | ahead.next()?.to_digit(16)?));
        let c = char::from_u32(code?).filter(|&c| !c.is_ascii() && is_in_names(c))?;
        *self = ahead;
        Some(c)
    }

    fn rest_of_punctuator(&mut self, first: char) -> TokenKind {
        // The longest comes first.
        let continuations: &[&str] = match first {
            '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | '?' | '~' => &[],
            '*' | '/' | '^' | '!' | '=' => &["="],
            '+' => &["+", "="],
            '-' => &["-", "=", ">"],
            '&' => &["&", "="],
            '|' => &["|", "="],
            '<' => &["<=", "<", "=", ":", "%"],
            '>' => &[">=", ">", "="],
            '%' => &[":%:", ":", "=", ">"],
            ':' => &[">"],
            '.' => &[".."],
            '#' => &["#"],
            _ => return TokenKind::Stray,
        };
        _ = continuations.iter().any(|rest| self.eat_all(rest));
        TokenKind::Punctuator
    }

    /// The text of the token of this kind that starts here and ends at `end`.
    fn text_up_to(mut self, end: usize, kind: TokenKind) -> Cow<'a, str> {
        let written = &self.text[self.at..end];
        if !written.bytes().any(|it| it == b'\\' || it == b'?') {
            return written.into();
        }
        self.text = &self.text[..end];
        let characters = std::iter::from_fn(|| {
            let universal = (kind == TokenKind::Identifier).then(|| self.universal_character());
            universal.flatten().or_else(|| self.next())
        });
        characters.collect()
    }
}

/// For each byte, whether it is a letter, a digit or `_`.
static IS_IN_PLAIN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn trigraph(text: &str) -> Option<char> {
    let last = text.strip_prefix("??")?.chars().next()?;
    let index = "=(/)'<!>-".find(last)?;
    "#[\\]^{|}~".chars().nth(index)
}

/// Beyond ASCII, C17's Annex D allows nearly everything but spaces, punctuation and symbols.
fn is_in_names(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric() || c == '_' || c == '$',
        '\u{80}'..='\u{bf}' | '×' | '÷' | '\u{2000}'..='\u{2bff}' | '\u{3000}'..='\u{3003}' => {
            c.is_alphanumeric()
        }
        _ => c != char::REPLACEMENT_CHARACTER,
    }
}
