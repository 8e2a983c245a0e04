//! A module in forms that other tools and people read. None of them can be read back.
//!
//! | Function | Gives |
//! |---|---|
//! | [`llvm`] | LLVM IR with the same meaning |
//! | [`dot`] | Control flow graphs for Graphviz |
//! | [`listings`] | IR text, cut into functions, with the source of each line |
//! | [`AnalysisPrinter::print`] | What an analysis has found |

mod analyses;
mod dot;
mod listing;
mod llvm;

pub use analyses::{ANALYSES, AnalysisPrinter};
pub use dot::dot;
pub use listing::{Listing, listings};
pub use llvm::llvm;
