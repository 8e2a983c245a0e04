//! Which memory an address can refer to.

mod access_set;
mod aliasing;
mod bounds;
mod location;

mod subscripts;

pub use access_set::AccessSet;
pub use aliasing::{Alias, Aliasing, ModRef};
pub use bounds::{constant_offset, is_dereferenceable, may_split_words, object_size};
pub use location::Location;
pub use subscripts::{Subscripts, starts_object};
