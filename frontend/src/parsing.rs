//! The error type of the chumsky parsers. Every alternative that is tried makes one, so it allocates nothing.
//!
//! It suits a parser of bare kinds of tokens, each of which converts to a number below 64.

use chumsky::DefaultExpected;
use chumsky::label::LabelError;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;

/// The token at which parsing failed, and the kinds that would have been accepted there.
#[derive(Clone, Copy, Debug)]
pub struct Unexpected {
    pub(crate) at: usize,
    /// A bit for each kind.
    expected: u64,
}

impl Unexpected {
    /// A failure that adds nothing to what is expected.
    pub fn at(at: usize) -> Self {
        Self { at, expected: 0 }
    }

    /// How many tokens come before the one that failed.
    pub fn position(self) -> usize {
        self.at
    }

    /// Whether a token of this kind would have been accepted.
    pub fn expects(self, kind: impl Into<u8>) -> bool {
        self.expected & (1 << kind.into()) != 0
    }
}

impl<'t, Kind: Copy + Into<u8>> chumsky::error::Error<'t, &'t [Kind]> for Unexpected {
    fn merge(self, other: Self) -> Self {
        Self {
            at: self.at,
            expected: self.expected | other.expected,
        }
    }
}

impl<'t, Kind: Copy + Into<u8>> LabelError<'t, &'t [Kind], DefaultExpected<'t, Kind>>
    for Unexpected
{
    fn expected_found<E: IntoIterator<Item = DefaultExpected<'t, Kind>>>(
        expected: E,
        _found: Option<MaybeRef<'t, Kind>>,
        span: SimpleSpan,
    ) -> Self {
        let expected = expected.into_iter().fold(0, |set, pattern| match pattern {
            DefaultExpected::Token(kind) => set | 1 << (*kind).into(),
            _ => set,
        });
        Self {
            at: span.start,
            expected,
        }
    }
}
