//! The options of a compilation: what to make, how, and how to report on it.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, ValueEnum};
use sysyc_backend_riscv::{Allocator, Core, Isa, Threads};
use sysyc_frontend::Dialect;

use crate::compilation::{Emit, Language};
use crate::console::{Console, MessageFormat, WarningPolicy};
use crate::course::{COURSES, Course};

// The options that decide which code is made, and so matter to every command.
#[derive(Debug, Args)]
pub(crate) struct Shared {
    /// The language; `c` allows several files, and -I, -D, -l and the other flags of `cc`
    #[arg(short = 'x', value_name = "LANGUAGE", value_parser = languages())]
    pub(crate) language: Option<Language>,

    /// `extended` adds `for`, `switch`, `++`, bit operators, the preprocessor and more of C to SysY [default: strict]
    #[arg(long, value_parser = dialects())]
    pub(crate) dialect: Option<Dialect>,

    /// Take the command line, target, runtime and exit statuses of this course's grader
    #[arg(long, value_parser = courses())]
    pub(crate) course: Option<&'static Course>,

    /// What a Cool program's collector does besides collecting
    #[arg(long, value_name = "MODES", value_delimiter = ',')]
    pub(crate) gc: Vec<CollectorMode>,
    #[command(flatten)]
    pub(crate) optimisation: Optimisation,
    #[command(flatten)]
    pub(crate) linking: Linking,
    #[command(flatten)]
    pub(crate) messages: Messages,
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(["strict", "extended"]).map(|name| match name.as_str() {
        "extended" => Dialect::Extended,
        _ => Dialect::Strict,
    })
}

fn courses() -> impl TypedValueParser<Value = &'static Course> {
    let names = COURSES
        .iter()
        .map(|it| PossibleValue::new(it.name).help(it.university));
    PossibleValuesParser::new(names).try_map(|name| Course::named(&name).ok_or("no such course"))
}

fn languages() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["c", "cool", "sysy", "ir"]).map(|name| match name.as_str() {
        "c" => Language::C,
        "cool" => Language::Cool,
        "ir" => Language::Ir,
        _ => Language::SysY,
    })
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// What to produce [default: asm]
    #[arg(long, value_name = "KIND")]
    pub(crate) emit: Option<OutputKind>,

    /// Write assembly to NAME.s, unless -o is given
    #[arg(short = 'S', conflicts_with = "emit")]
    pub(crate) assembly_file: bool,

    /// Write an object to NAME.o, unless -o is given
    #[arg(short = 'c', conflicts_with_all = ["emit", "assembly_file"])]
    pub(crate) object_file: bool,

    /// Write to FILE, not to standard output
    #[arg(short = 'o', value_name = "FILE")]
    pub(crate) path: Option<PathBuf>,

    /// Add a table of source lines, for a debugger; also -g1 to -g3
    #[arg(short = 'g')]
    pub(crate) debug: bool,

    /// -g0
    #[arg(long, hide = true, overrides_with = "debug")]
    no_line_table: bool,

    /// Quote source lines in the assembly's comments
    #[arg(long)]
    pub(crate) verbose_asm: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Linking")]
pub(crate) struct Linking {
    /// Link this runtime (.c, .o or .a), not the built-in one
    #[arg(long, value_name = "FILE")]
    pub(crate) runtime: Option<PathBuf>,

    /// The C compiler that assembles and links [default: the RISC-V gcc on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) linker: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Optimisation")]
pub(crate) struct Optimisation {
    /// 0: no pass; 1, s and g: the cheap passes; 2 and 3: every pass [default: 0; for a COMMAND, 2]
    #[arg(short = 'O', value_name = "LEVEL")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=3))]
    pub(crate) level: Option<u8>,

    /// -Os, -Oz and -Og
    #[arg(long, hide = true, overrides_with = "level")]
    pub(crate) cheap_passes: bool,

    /// Run these passes, not those of the level
    #[arg(long, value_name = "A,B,C")]
    pub(crate) passes: Option<String>,

    /// Leave these passes out
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pub(crate) disable_pass: Vec<String>,

    /// The register allocator, `linear` or `coloring` [default: `coloring` from -O2]
    #[arg(long, value_name = "NAME")]
    pub(crate) regalloc: Option<Allocator>,

    /// An ISA such as rv64gcv_zba_zbb, or a profile such as rva22u64; also -march= [default: rv64gc]
    #[arg(long, value_name = "ISA")]
    pub(crate) march: Option<Isa>,

    /// Write a whole program for the simulator Venus, which runs rv32im
    #[arg(long)]
    pub(crate) venus: bool,

    /// The core to tune for, `boom`, `u74` or `x60`; also -mtune= [default: boom]
    #[arg(long, value_name = "CORE")]
    pub(crate) mtune: Option<Core>,

    /// The core to tune for, unless -mtune names one; also -mcpu=
    #[arg(long, value_name = "CORE")]
    pub(crate) mcpu: Option<Core>,

    /// Share independent iterations of loops among this many threads, at -O2 [default: 1]
    #[arg(long, value_name = "N")]
    pub(crate) threads: Option<Threads>,

    /// The calling convention, which must be the one of the ISA; also -mabi=
    #[arg(long, value_name = "ABI", hide = true, value_parser = ["lp64d", "ilp32", "ilp32f", "ilp32d"])]
    pub(crate) mabi: Option<String>,

    /// Code for `medany` works wherever code for `medlow` would
    #[arg(long, value_name = "MODEL", hide = true, value_parser = ["medany", "medlow"])]
    mcmodel: Option<String>,

    /// -static, -fwrapv and the other flags of gcc that change nothing
    #[arg(long, hide = true)]
    as_always: bool,

    /// Optimise by what `profile --save` saved; in a folder, NAME.profile is for NAME.sy
    #[arg(long, value_name = "PATH")]
    pub(crate) profile_use: Option<PathBuf>,

    /// Check the code after every pass
    #[arg(long)]
    pub(crate) verify_each: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Diagnostics")]
pub(crate) struct Messages {
    /// Show no warnings
    #[arg(short = 'w')]
    no_warnings: bool,

    /// -Werror makes warnings errors; -Wall and -Wextra are the default
    #[arg(short = 'W', value_name = "WHAT", hide_possible_values = true)]
    warning_flags: Vec<WarningFlag>,

    /// Refuse what the SysY2022 specification does not allow
    #[arg(long)]
    pub(crate) pedantic: bool,

    /// When to colour messages and diffs
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    /// How to write errors, warnings and remarks
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
}

impl Messages {
    pub(crate) fn console(&self, course: Option<&'static Course>) -> Console {
        let mut flags = self.warning_flags.iter();
        let last = flags.rfind(|it| matches!(it, WarningFlag::Error | WarningFlag::NoError));
        let warnings = if self.no_warnings {
            WarningPolicy::Hide
        } else if last == Some(&WarningFlag::Error) {
            WarningPolicy::Refuse
        } else {
            WarningPolicy::Show
        };
        Console {
            color: self.color,
            warnings,
            format: self.message_format,
            course,
            ..Console::default()
        }
    }
}

/// What to produce, in the order of the phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum OutputKind {
    /// The tokens, one to a line
    Tokens,
    /// The syntax tree
    Ast,
    /// IR text, after the passes
    Ir,
    /// LLVM IR, after the passes
    Llvm,
    /// Control flow graphs for Graphviz, after the passes
    Dot,
    /// Machine IR, after the back end's passes
    Mir,
    /// RISC-V assembly
    Asm,
    /// An ELF object, made with no assembler
    Obj,
    /// A statically linked executable
    Exe,
    /// A page that shows the source, each pass and the assembly side by side
    Html,
}

impl OutputKind {
    /// What the compilation must produce for it.
    pub(super) fn emit(self) -> Emit {
        match self {
            Self::Tokens => Emit::Tokens,
            Self::Ast => Emit::Ast,
            Self::Ir => Emit::Ir,
            Self::Llvm => Emit::Llvm,
            Self::Dot => Emit::Dot,
            Self::Mir => Emit::Mir,
            Self::Asm => Emit::Asm,
            Self::Exe => Emit::Exe,
            Self::Obj => Emit::Obj,
            Self::Html => Emit::Html,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum CollectorMode {
    /// Collect at each allocation, and check the heap
    Stress,
    /// Print the collections, their pauses and the peak of the heap at the end
    Stats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum WarningFlag {
    Error,
    NoError,
    All,
    Extra,
}
