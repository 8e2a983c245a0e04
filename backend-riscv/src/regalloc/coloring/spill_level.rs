//! How much of a web must be spilled, once colouring has failed for it.

/// Where a web is kept out of the registers. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SpillLevel {
    /// Only where the pressure demands it.
    #[default]
    None,
    AcrossCalls,
    AcrossEdges,
    /// It is loaded for each use and stored after each definition.
    Everywhere,
}
