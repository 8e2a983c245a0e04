//! Files that users keep: JSON that says what it is, and in which version of its format.
//!
//! Every release must open what an earlier one saved. So a new field needs a default, and any other
//! change needs a new version, with the old one still read. `tests/data/` has a sample of each.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sysyc_frontend::Diagnostic;

use super::encoding::unmarked;
use crate::console::{Destination, Failure};

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: String,
    version: u32,
    #[serde(flatten)]
    contents: T,
}

/// Any contents, for reading only the envelope.
#[derive(Deserialize)]
struct Unread {}

pub(crate) trait Stored: Serialize + DeserializeOwned {
    const FORMAT: &str;
    /// The version that is written, and the newest that is read.
    const VERSION: u32;
    /// The command that writes such a file.
    const WRITER: &str;

    fn save(&self, path: &Path) -> Result<(), Failure> {
        let envelope = Envelope {
            format: Self::FORMAT.to_owned(),
            version: Self::VERSION,
            contents: self,
        };
        let text = serde_json::to_string_pretty(&envelope).expect("every key is a string");
        Destination::File(path.to_owned()).write_text(&(text + "\n"))
    }

    fn open(path: &Path) -> Result<Self, Failure> {
        let bytes = fs::read(path).map_err(|error| Failure::cannot_read(path, &error))?;
        let bytes = unmarked(&bytes);
        let refuse = |reason: String| {
            Failure::Environment(Diagnostic::error(format!(
                "cannot read {}: {reason}",
                path.display()
            )))
        };
        let envelope = serde_json::from_slice::<Envelope<Unread>>(&bytes).ok();
        match envelope
            .filter(|it| it.format == Self::FORMAT)
            .map(|it| it.version)
        {
            None => Err(refuse(format!("it was not written by `{}`", Self::WRITER))),
            Some(version) if version > Self::VERSION => Err(refuse(format!(
                "its format is version {version}, which needs a newer sysyc"
            ))),
            Some(_) => serde_json::from_slice(&bytes).map_err(|error| refuse(error.to_string())),
        }
    }
}
