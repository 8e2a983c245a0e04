//! What a compiled program asks of its collector.

/// How the program runs. By default it collects when it must, and says nothing of that.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to collect at each allocation, and check the heap.
    pub stress: bool,
    /// Whether to print the collections, their pauses and the peak of the heap at the end.
    pub statistics: bool,
}
