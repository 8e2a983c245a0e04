//! The tokens that the preprocessor hands to the parser.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use sysyc_frontend::Diagnostic;
use sysyc_middle::ir::Span;

/// A text in [`Spellings`]. Equal texts have one handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Spelling(u32);
entity_impl!(Spelling, "spelling");

/// The texts of the tokens of one translation unit.
#[derive(Default)]
pub(crate) struct Spellings {
    texts: PrimaryMap<Spelling, Rc<str>>,
    handles: FxHashMap<Rc<str>, Spelling>,
    /// Those of one byte, by that byte. Half of all tokens are so short.
    singles: Vec<Option<Spelling>>,
}

impl Spellings {
    pub(crate) fn intern(&mut self, text: &str) -> Spelling {
        let &[byte] = text.as_bytes() else {
            return self.look_up(text);
        };
        if let Some(&Some(known)) = self.singles.get(usize::from(byte)) {
            return known;
        }
        let handle = self.look_up(text);
        self.singles.resize(1 << u8::BITS, None);
        *self.singles[usize::from(byte)].insert(handle)
    }

    fn look_up(&mut self, text: &str) -> Spelling {
        if let Some(&known) = self.handles.get(text) {
            return known;
        }
        let text: Rc<str> = text.into();
        let handle = self.texts.push(text.clone());
        self.handles.insert(text, handle);
        handle
    }

    pub(crate) fn text(&self, spelling: Spelling) -> &str {
        &self.texts[spelling]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A keyword too. Universal character names are already UTF-8.
    Identifier,
    /// A preprocessing number, which may be no valid constant.
    Number,
    /// With its prefix and its quotes, and its escapes as written.
    Character,
    /// Likewise. Neighbouring strings are not yet joined.
    String,
    /// A digraph is spelt as what it stands for.
    Punctuator,
    /// A character that starts no token, or a literal that is not closed.
    Stray,
    /// A `#pragma` or `_Pragma` that is for the parser. Its text is the rest, such as `pack ( push , 1 )`.
    Pragma,
    /// The last token of a unit.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) spelling: Spelling,
    /// Where it is written or, if a macro made it, where the outermost macro is used.
    pub(crate) span: Span,
    /// Where it is written in the definition of a macro, if it is.
    pub(crate) definition: Option<Span>,
}

impl Token {
    /// Points `diagnostic` at this token, and at the macro that it came from.
    pub(crate) fn label(&self, diagnostic: Diagnostic, message: impl Into<String>) -> Diagnostic {
        let labelled = diagnostic.label(self.span, message);
        match self.definition {
            Some(span) => labelled.label(span, "expanded from this macro"),
            None => labelled,
        }
    }
}

/// A translation unit after preprocessing.
pub struct Tokens {
    pub(crate) tokens: Vec<Token>,
    pub(crate) spellings: Spellings,
}

impl Tokens {
    /// The text of each token and the place to blame for it, for the parser of another language.
    pub fn words(&self) -> impl Iterator<Item = (&str, Span)> {
        let tokens = (self.tokens.iter())
            .filter(|it| !matches!(it.kind, TokenKind::Pragma | TokenKind::End));
        tokens.map(|it| (self.spellings.text(it.spelling), it.span))
    }
}
