//! The stack of open files, and `#include`.
//!
//! A header is not opened again if it said `#pragma once`, or if the whole of it is one
//! `#ifndef GUARD` group and `GUARD` is defined.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use sysyc_frontend::{Code, Diagnostic, Origin, Source};
use sysyc_middle::ir::Span;

use super::conditional::{Conditional, guard_of};
use super::lexeme::{Lexeme, Role, spell};
use super::lexer::lex;
use super::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES};
use super::options::SearchPath;
use super::predefined;
use super::search::{Found, Location, Request, Search};
use super::state::Preprocessor;
use crate::token::{Spelling, TokenKind};

/// A file that a unit includes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The path by which it was found.
    pub path: PathBuf,
    /// Whether it was found in a folder of system headers, or included by such a header.
    pub is_system: bool,
}

pub(super) struct OpenFile {
    pub(super) found: Found,
    /// Its place in the source.
    pub(super) text: Span,
    pub(super) lexemes: Vec<Lexeme>,
    /// The index of the first lexeme that has not been read.
    pub(super) next: usize,
    /// The `#if`s that are open in it, the innermost last.
    pub(super) conditionals: Vec<Conditional>,
}

/// A step from one file to another, with the offset at which reading goes on.
#[derive(Clone, Copy)]
pub(super) enum Crossing {
    Into(u32),
    BackTo(u32),
}

pub(super) struct Includes {
    search: Search,
    /// The innermost is last. The first, the unit's own file, is never closed.
    pub(super) open: Vec<OpenFile>,
    /// Each file that has been opened, and its guard.
    guards: FxHashMap<Location, Option<Spelling>>,
    /// The canonical paths of the files that have said `#pragma once`.
    once: FxHashSet<PathBuf>,
    opened: usize,
    pub(super) headers: Vec<Header>,
    /// Those that no line marker has told of yet.
    pub(super) crossings: Vec<Crossing>,
}

impl Includes {
    pub(super) fn new(path: &SearchPath) -> Self {
        Self {
            search: Search::new(path),
            open: Vec::new(),
            guards: FxHashMap::default(),
            once: FxHashSet::default(),
            opened: 0,
            headers: Vec::new(),
            crossings: Vec::new(),
        }
    }

    pub(super) fn current(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("the unit's file stays open")
    }

    pub(super) fn find(&self, request: &Request, is_next: bool) -> Option<Found> {
        self.search.find(request, &self.open.last()?.found, is_next)
    }

    /// Obeys `#pragma once`.
    pub(super) fn never_reopen_current(&mut self) {
        let path = canonical(&self.current().found.location);
        self.once.extend(path);
    }
}

impl Preprocessor<'_> {
    /// Opens the unit's file, and above it the definitions that are read first.
    pub(super) fn open_unit(&mut self) {
        let end = self.source.text().len() as u32;
        self.push_file(Found::at(self.source.name().into()), Span { start: 0, end });
        if self.options.is_preprocessed || self.options.guest_header.is_some() {
            return;
        }
        for (name, text) in [
            ("<command-line>", predefined::command_line(self.options)),
            ("<built-in>", predefined::built_in(self.options)),
        ] {
            // With no folder in its name, what it includes is looked for in the working folder.
            if let Err(error) = self.open(Found::at(name.into()), name, text.as_bytes()) {
                self.stop(error);
            }
        }
    }

    /// Obeys `#include`, or `#include_next` if `is_next`.
    pub(super) fn include(&mut self, directive: Lexeme, operands: &[Lexeme], is_next: bool) {
        let Some(request) = self.header_request(directive, operands) else {
            return;
        };
        let span = (operands.iter().map(|it| it.token.span)).reduce(Span::to);
        let span = span.unwrap_or(directive.token.span);
        let outcome = match self.includes.find(&request, is_next) {
            _ if self.options.guest_header == Some(&request.name) => Ok(()),
            Some(found) if self.would_be_empty(&found.location) => Ok(()),
            Some(found) => self.open_header(found),
            None => Err(self.missing_header(&request)),
        };
        if let Err(error) = outcome {
            self.stop(error.label(span, "included here"));
        }
    }

    /// Reads the operand of `#include` or `__has_include`.
    pub(super) fn header_request(&mut self, user: Lexeme, operands: &[Lexeme]) -> Option<Request> {
        let operands = match operands.first() {
            Some(first) if first.is(TokenKind::Identifier) => &self.expand_all(operands, user),
            _ => operands,
        };
        let length = match operands.first() {
            Some(first) if first.role == Role::HeaderName || first.is(TokenKind::String) => 1,
            _ => (operands.iter().position(|it| self.text(it) == ">")).map_or(0, |it| it + 1),
        };
        let text = spell(&operands[..length], &self.spellings);
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = between('"', '"').or(between('<', '>')) else {
            let culprit = operands.first().unwrap_or(&user);
            self.report(culprit.error("expected `\"FILE\"` or `<FILE>`", "no header is named"));
            return None;
        };
        self.expect_nothing(&operands[length..]);
        Some(Request {
            name: name.to_owned(),
            is_quoted: text.starts_with('"'),
        })
    }

    fn missing_header(&self, request: &Request) -> Diagnostic {
        let name = request.name.clone();
        let error = Diagnostic::new(
            Code::Preprocessor,
            format!("cannot find the header `{name}`"),
        );
        let quoted = Request {
            name,
            is_quoted: true,
        };
        let search = &self.options.search;
        error.help(match self.includes.find(&quoted, false) {
            Some(_) if !request.is_quoted => "it would be found with `\"...\"` in place of `<...>`",
            _ if self.options.guest_header.is_some() => {
                "only files beside this one can be included; the runtime needs no header"
            }
            _ if search.library.is_empty() && !search.omits_built_in => {
                "no C library for RISC-V was found; on Debian or Ubuntu, run \
                 `apt install gcc-riscv64-linux-gnu libc6-dev-riscv64-cross`"
            }
            _ => "`-I FOLDER` adds a folder to the search",
        })
    }

    fn would_be_empty(&self, location: &Location) -> bool {
        let Includes { guards, once, .. } = &self.includes;
        let guard = guards.get(location).copied().flatten();
        guard.is_some_and(|it| self.macros[it].is_some())
            || (!once.is_empty() && canonical(location).is_some_and(|it| once.contains(&it)))
    }

    fn open_header(&mut self, found: Found) -> Result<(), Diagnostic> {
        if self.includes.open.len() > MAX_INCLUDE_DEPTH {
            let message = format!("`#include` nests deeper than the limit, {MAX_INCLUDE_DEPTH}");
            return Err(Diagnostic::new(Code::Preprocessor, message)
                .help("a header may lack its include guard"));
        }
        self.includes.opened += 1;
        if self.includes.opened > MAX_INCLUDES {
            let message = format!("more files are included than the limit, {MAX_INCLUDES}");
            return Err(Diagnostic::new(Code::Preprocessor, message));
        }
        let (location, is_system) = (found.location.clone(), found.is_system);
        match &location {
            Location::BuiltIn { name, text } => {
                self.open(found, &format!("<built-in {name}>"), text.as_bytes())?;
            }
            Location::Disk(path) => {
                let name = path.display().to_string();
                let bytes = Source::read_bytes(path).map_err(|error| {
                    Diagnostic::new(Code::Preprocessor, format!("cannot read {name}: {error}"))
                })?;
                self.open(found, &name, &bytes)?;
                if !self.includes.guards.contains_key(&location) {
                    let path = path.clone();
                    self.includes.headers.push(Header { path, is_system });
                }
            }
        }
        let file = self.includes.current();
        let (start, guard) = (file.text.start, guard_of(&file.lexemes, &self.spellings));
        self.includes.guards.insert(location, guard);
        self.includes.crossings.push(Crossing::Into(start));
        Ok(())
    }

    fn open(&mut self, found: Found, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let text = self.source.append(&Source::decode(name, bytes)?)?;
        let origin = Origin {
            file: name.to_owned(),
            first_line: 1,
            is_system: found.is_system,
        };
        self.source.set_origin(text.start, origin);
        self.push_file(found, text);
        Ok(())
    }

    fn push_file(&mut self, found: Found, text: Span) {
        let (written, trigraphs) = (self.source.text(), self.options.has_trigraphs());
        let lexed = lex(
            &written[text.range()],
            text.start,
            trigraphs,
            &mut self.spellings,
        );
        if let Some(span) = lexed.open_comment {
            let error = Diagnostic::new(Code::Preprocessor, "this comment is never closed");
            self.report(error.label(span, "it starts here").help("end it with `*/`"));
        }
        self.includes.open.push(OpenFile {
            found,
            text,
            lexemes: lexed.lexemes,
            next: 0,
            conditionals: Vec::new(),
        });
    }

    /// Leaves a file that has been read to its end, and tells whether there is another to go on in.
    pub(super) fn close_file(&mut self) -> bool {
        self.report_open_conditionals();
        if self.includes.open.len() == 1 {
            return false;
        }
        let closed = self.includes.open.pop();
        if closed.is_some_and(|it| self.includes.guards.contains_key(&it.found.location)) {
            let offset = self.start_of_next_line();
            self.includes.crossings.push(Crossing::BackTo(offset));
        }
        true
    }
}

fn canonical(location: &Location) -> Option<PathBuf> {
    match location {
        Location::Disk(path) => path.canonicalize().ok(),
        Location::BuiltIn { .. } => None,
    }
}
