//! The parser's error type. Every alternative that is tried makes one, so it allocates nothing.

use chumsky::DefaultExpected;
use chumsky::label::LabelError;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;

use super::Input;
use crate::syntax::token::TokenKind;

/// The token at which parsing failed, and the kinds that would have been accepted there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unexpected {
    pub(super) at: usize,
    /// A bit for each [`TokenKind`].
    expected: u64,
}

impl Unexpected {
    /// A failure that adds nothing to what is expected.
    pub(super) fn at(at: usize) -> Self {
        Self { at, expected: 0 }
    }

    pub(super) fn expects(self, kind: TokenKind) -> bool {
        self.expected & (1 << kind as u8) != 0
    }
}

impl<'t> chumsky::error::Error<'t, Input<'t>> for Unexpected {
    fn merge(self, other: Self) -> Self {
        Self {
            at: self.at,
            expected: self.expected | other.expected,
        }
    }
}

impl<'t> LabelError<'t, Input<'t>, DefaultExpected<'t, TokenKind>> for Unexpected {
    fn expected_found<E: IntoIterator<Item = DefaultExpected<'t, TokenKind>>>(
        expected: E,
        _found: Option<MaybeRef<'t, TokenKind>>,
        span: SimpleSpan,
    ) -> Self {
        let expected = expected.into_iter().fold(0, |set, pattern| match pattern {
            DefaultExpected::Token(kind) => set | 1 << *kind as u8,
            _ => set,
        });
        Self {
            at: span.start,
            expected,
        }
    }
}
