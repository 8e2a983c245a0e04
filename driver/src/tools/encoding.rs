//! Data files as editors and shells save them: with a byte order mark, in UTF-8 or UTF-16.
//!
//! A program's input and output may be any bytes, so a file is decoded only if it has a mark and is
//! sound text in the encoding that the mark names.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// The text of a marked file, in UTF-8 and without the mark. Any other file is left as it is.
pub(crate) fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text = Encoding::for_bom(bytes).and_then(|(encoding, mark)| {
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])
    });
    text.map_or(bytes.into(), |it| it.into_owned().into_bytes().into())
}
