//! What the user gets: `messages` on standard error, results as `output` and in a `table`, and the
//! exit status of a `failure`.

mod failure;
mod messages;
mod output;
mod table;

pub(crate) use self::failure::{Failure, quieten_panics};
pub(crate) use self::messages::{Console, MessageFormat, WarningPolicy};
pub(crate) use self::output::{Destination, create};
pub(crate) use self::table::{Cell, Table};
