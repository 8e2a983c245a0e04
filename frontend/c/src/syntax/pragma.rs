//! The pragmas that change what declarations mean: `pack`, `weak` and `GCC visibility`.
//!
//! A pragma may stand between any two tokens. So they are taken out before parsing, and what is in
//! force is recorded for each position.

use cranelift_entity::EntityRef;
use sysyc_frontend::{Code, Diagnostic, Diagnostics};

use super::ast::Site;
use crate::token::{Spelling, TokenKind, Tokens};

/// A setting that can be pushed and popped.
#[derive(Default)]
pub(super) struct Setting<T> {
    /// Each value, with the first token that it applies to.
    changes: Vec<(Site, Option<T>)>,
    saved: Vec<Option<T>>,
}

impl<T: Copy> Setting<T> {
    pub(super) fn at(&self, site: Site) -> Option<T> {
        let count = self.changes.partition_point(|&(from, _)| from <= site);
        self.changes[..count].last()?.1
    }

    fn set(&mut self, site: Site, value: Option<T>) {
        self.changes.push((site, value));
    }

    fn push(&mut self, site: Site) {
        self.saved.push(self.at(site));
    }

    fn pop(&mut self, site: Site) {
        let value = self.saved.pop().flatten();
        self.set(site, value);
    }
}

#[derive(Default)]
pub(super) struct Pragmas {
    pub(super) pack: Setting<u64>,
    pub(super) hidden: Setting<bool>,
    pub(super) weak_names: Vec<Spelling>,
}

impl Pragmas {
    /// Removes every pragma from `tokens`.
    pub(super) fn extract(tokens: &mut Tokens, diagnostics: &mut Diagnostics) -> Self {
        let mut pragmas = Self::default();
        let mut kept = 0;
        tokens.tokens.retain(|token| {
            if token.kind != TokenKind::Pragma {
                kept += 1;
                return true;
            }
            let text = tokens.spellings.text(token.spelling).to_owned();
            let words: Vec<&str> = (text.split([' ', '(', ')', ',']))
                .filter(|it| !it.is_empty())
                .collect();
            if let ["weak", name] = words[..] {
                pragmas.weak_names.push(tokens.spellings.intern(name));
            } else if pragmas.apply(&words, Site::new(kept)).is_none() {
                let message = format!("this form of `#pragma {}` is not supported", words[0]);
                diagnostics.report(token.label(Diagnostic::new(Code::CSyntax, message), "here"));
            }
            false
        });
        pragmas
    }

    /// Gives `None` for a pragma that has a meaning which is not understood.
    fn apply(&mut self, words: &[&str], site: Site) -> Option<()> {
        let alignment = |word: &str| word.parse().ok().filter(|it: &u64| it.is_power_of_two());
        match *words {
            ["pack"] | ["pack", "0"] => self.pack.set(site, None),
            ["pack", "push"] => self.pack.push(site),
            ["pack", "pop"] => self.pack.pop(site),
            ["pack", "push", limit] => {
                self.pack.push(site);
                self.pack.set(site, Some(alignment(limit)?));
            }
            ["pack", limit] => self.pack.set(site, Some(alignment(limit)?)),
            ["GCC", "visibility", "push", visibility] => {
                self.hidden.push(site);
                self.hidden
                    .set(site, Some(matches!(visibility, "hidden" | "internal")));
            }
            ["GCC", "visibility", "pop"] => self.hidden.pop(site),
            [
                "pack" | "weak" | "redefine_extname" | "scalar_storage_order",
                ..,
            ] => return None,
            _ => {}
        }
        Some(())
    }
}
