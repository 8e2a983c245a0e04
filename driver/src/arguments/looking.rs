//! The options that look at passes.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use sysyc_middle::export::ANALYSES;

const WHAT: &str = "Seeing what passes did";
const WHY: &str = "Learning why";
const FAULTS: &str = "Finding a faulty or slow pass";

#[derive(Debug, Args)]
pub(crate) struct Looking {
    /// List every pass
    #[arg(long, help_heading = WHAT)]
    pub(crate) list_passes: bool,

    /// Print the passes that would run on the IR, as --passes reads them
    #[arg(long, help_heading = WHAT)]
    pub(crate) print_pipeline: bool,

    /// Show a diff for each pass, or each of these, that changes the code
    #[arg(long, value_name = "PASSES", value_delimiter = ',', help_heading = WHAT)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub(crate) print_changed: Vec<String>,

    /// Dump the code before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', help_heading = WHAT)]
    pub(crate) print_before: Vec<String>,

    /// Dump the code after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', help_heading = WHAT)]
    pub(crate) print_after: Vec<String>,

    /// Dump the code after every pass
    #[arg(long, help_heading = WHAT)]
    pub(crate) print_after_all: bool,

    /// Show only these functions in dumps, diffs, remarks, analyses, graphs and pages
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = WHAT)]
    pub(crate) filter_func: Vec<String>,

    /// Tell on the source lines what all passes, or these, did and did not do
    #[arg(long, value_name = "PASSES", value_delimiter = ',', help_heading = WHY)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub(crate) remarks: Vec<String>,

    /// Show what these analyses find in the IR, after the passes
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = WHY)]
    #[arg(value_parser = analysis_names())]
    pub(crate) print_analysis: Vec<String>,

    /// Count what each pass did
    #[arg(long, help_heading = WHY)]
    pub(crate) stats: bool,

    /// Run only the first N optional passes, and list them all
    #[arg(long, value_name = "N", help_heading = FAULTS)]
    pub(crate) opt_bisect_limit: Option<usize>,

    /// Show the time, the runs and the change in size of each pass
    #[arg(long, help_heading = FAULTS)]
    pub(crate) time_passes: bool,
}

fn analysis_names() -> PossibleValuesParser {
    let names = ANALYSES
        .iter()
        .map(|it| PossibleValue::new(it.name).help(it.summary));
    PossibleValuesParser::new(names)
}
