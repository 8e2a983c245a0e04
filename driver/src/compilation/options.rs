//! Everything that decides a compilation, but for the program.

use sysyc_backend_riscv as backend;
use sysyc_c::preprocess;
use sysyc_middle::export::{AnalysisPrinter, Listing};
use sysyc_middle::pass::{OptLevel, Pipeline, Registry};

use super::annotate::Annotations;
use super::pass_run::Selector;

/// The choices for one compilation. The default is unoptimised assembly for RV64GC.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// What to produce.
    pub emit: Emit,
    /// Whether to refuse what the language's specification does not allow.
    pub pedantic: bool,
    /// The passes on the IR. A [`Registry`] makes others than those of a level.
    pub pipeline: Pipeline,
    /// Whether to check the IR after the front end and after each of those passes.
    pub verify_each: bool,
    /// The machine, and how its code is made and checked. Its `jobs` are for the passes on the IR too.
    pub backend: backend::Options,
    /// The dialect and the runtime of SysY.
    pub sysy: sysyc_frontend::Options,
    /// What a program in Cool asks of its collector.
    pub cool: sysyc_cool::Options,
    /// What to read a source as, whatever its name.
    pub(crate) language: Option<Language>,
    /// How C is read.
    pub(crate) c: preprocess::Options,
    /// Whether assembly and objects carry their IR, to be optimised again when they are linked.
    pub(crate) embeds_ir: bool,
    pub(crate) disabled: Vec<Selector>,
    /// How many optional passes may run.
    pub(crate) bisect_limit: Option<usize>,
    pub(crate) dumps: DumpRequests,
    pub(crate) remarks: Vec<Selector>,
    pub(crate) analyses: Vec<&'static AnalysisPrinter>,
    pub(crate) functions: FunctionFilter,
    pub(crate) time_passes: bool,
    pub(crate) stats: bool,
    pub(crate) annotations: Annotations,
}

impl Options {
    /// What `sysyc` chooses at this level: assembly for RV64GC, through the built-in passes.
    pub fn for_level(level: OptLevel) -> Self {
        Self {
            emit: Emit::Asm,
            pedantic: false,
            pipeline: Registry::default().pipeline(level),
            verify_each: false,
            backend: backend::Options::for_level(level),
            sysy: sysyc_frontend::Options::default(),
            cool: sysyc_cool::Options::default(),
            language: None,
            c: preprocess::Options::default(),
            embeds_ir: false,
            disabled: Vec::new(),
            bisect_limit: None,
            dumps: DumpRequests::default(),
            remarks: Vec::new(),
            analyses: Vec::new(),
            functions: FunctionFilter::default(),
            time_passes: false,
            stats: false,
            annotations: Annotations::default(),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::for_level(OptLevel::O0)
    }
}

/// What a compilation produces, in the order of the phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// The tokens, one to a line.
    Tokens,
    /// The syntax tree.
    Ast,
    /// IR text, after the passes.
    Ir,
    /// LLVM IR, after the passes.
    Llvm,
    /// Control flow graphs for Graphviz, after the passes.
    Dot,
    /// Machine IR, after the back end's passes.
    Mir,
    /// RISC-V assembly.
    Asm,
    /// An ELF object.
    Obj,
    /// A page that shows the source, each pass and the assembly side by side.
    Html,
    /// A static ELF executable. Only a program that needs no C library, as one in Cool, can be made into one in memory.
    Exe,
}

impl Emit {
    /// Whether it is made with no IR.
    pub(crate) fn is_syntax(self) -> bool {
        matches!(self, Self::Tokens | Self::Ast)
    }
}

/// What a source is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    SysY,
    C,
    Cool,
    Ir,
}

/// The passes around which code is to be shown.
#[derive(Clone, Debug, Default)]
pub(crate) struct DumpRequests {
    pub(crate) before: Vec<Selector>,
    pub(crate) after: Vec<Selector>,
    pub(crate) changed: Vec<Selector>,
}

/// The functions that the user wants to see.
#[derive(Clone, Debug, Default)]
pub(crate) struct FunctionFilter {
    /// Empty for all.
    pub(crate) names: Vec<String>,
}

impl FunctionFilter {
    pub(crate) fn is_everything(&self) -> bool {
        self.names.is_empty()
    }

    pub(crate) fn includes(&self, function: &str) -> bool {
        self.is_everything() || self.names.iter().any(|it| Self::covers(it, function))
    }

    /// A copy that a pass makes of `f`, or a method of the class `f`, is called `f.` and a suffix, and counts as `f`.
    pub(crate) fn covers(name: &str, function: &str) -> bool {
        function
            .strip_prefix(name)
            .is_some_and(|it| it.is_empty() || it.starts_with('.'))
    }

    pub(crate) fn narrow(&self, mut listings: Vec<Listing>) -> Vec<Listing> {
        listings.retain(|it| {
            it.function()
                .map_or(self.is_everything(), |it| self.includes(it))
        });
        listings
    }
}
