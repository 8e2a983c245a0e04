//! Which memory an address can refer to.

mod access_set;
mod aliasing;
mod bounds;
mod location;
mod origins;
mod subscripts;

pub use aliasing::{Alias, Aliasing};
pub use location::Location;

pub(crate) use access_set::AccessSet;
pub(crate) use bounds::{constant_offset, is_dereferenceable};
pub(crate) use origins::{Origin, Origins};
pub(crate) use subscripts::{Subscripts, starts_object};
