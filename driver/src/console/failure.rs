//! The ways that a run can fail, and the exit status of each.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::pass::InternalError;

use super::messages::Console;
use crate::compilation::Halt;

const STATUS_ERROR: u8 = 1;
const STATUS_USAGE: u8 = 2;
const STATUS_MISCOMPILED: u8 = 3;
const STATUS_REGRESSED: u8 = 4;
/// As `timeout` and `env` say that the status is not the program's own.
const STATUS_STOPPED: u8 = 125;
/// `EX_SOFTWARE` of `sysexits.h`.
const STATUS_INTERNAL: u8 = 70;

/// The message of each panic so far, with its place in the compiler.
static PANICS: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

pub(crate) enum Failure {
    /// The program is faulty, and its diagnostics have been shown.
    Refused,
    /// A file or a tool let us down.
    Environment(Diagnostic),
    /// The command line is wrong. clap also answers `--help` and `--version` this way.
    Usage(clap::Error),
    /// `bisect` has found the compiler at fault, and has said where.
    Miscompiled,
    /// `bench` has found a case slower than its baseline, and has said which.
    Regressed,
    /// A program did not run to its end, and the reason has been shown.
    Stopped,
    /// The compiler is at fault.
    Internal(InternalError),
}

impl Console {
    /// The exit status for a program that is refused with the errors that were reported here.
    pub(crate) fn refusal_status(&self) -> u8 {
        self.course_status.get().copied().unwrap_or(STATUS_ERROR)
    }
}

impl Failure {
    pub(crate) fn report(self, console: &Console) -> ExitCode {
        ExitCode::from(match self {
            Self::Refused => console.refusal_status(),
            Self::Miscompiled => STATUS_MISCOMPILED,
            Self::Regressed => STATUS_REGRESSED,
            Self::Stopped => STATUS_STOPPED,
            Self::Environment(error) => {
                console.report(None, [error.or_code(Code::Request)]);
                STATUS_ERROR
            }
            Self::Usage(error) => {
                // There is nowhere left to report a failure to print.
                let _ = error.print();
                if error.use_stderr() { STATUS_USAGE } else { 0 }
            }
            Self::Internal(error) => {
                let location = place_of_panic(&error.message).map(|it| format!(" (at {it})"));
                let message = format!(
                    "internal compiler error: {error}{}",
                    location.unwrap_or_default()
                );
                let help = "this is a bug in the compiler, not in your program; please report it";
                console.report(None, [Diagnostic::error(message).help(help)]);
                STATUS_INTERNAL
            }
        })
    }

    /// What went wrong, in one line.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Environment(error) => error.message.clone(),
            Self::Internal(error) => format!("internal compiler error: {error}"),
            _ => "the program is refused".to_owned(),
        }
    }

    pub(crate) fn cannot_read(path: &Path, error: &std::io::Error) -> Self {
        Self::cannot(format_args!("read {}", path.display()), error)
    }

    /// A failed operation on a file or a program, such as "read a.sy".
    pub(crate) fn cannot(action: impl std::fmt::Display, error: &std::io::Error) -> Self {
        Self::Environment(Diagnostic::error(format!("cannot {action}: {error}")))
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        Self::Usage(error)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Refused => Self::Refused,
            Halt::Unsuited(error) => Self::Environment(error),
            Halt::Internal(error) => Self::Internal(error),
        }
    }
}

impl From<InternalError> for Failure {
    fn from(error: InternalError) -> Self {
        Self::Internal(error)
    }
}

/// Leaves the report of a panic to the internal error that it becomes. With `RUST_BACKTRACE`
/// set, Rust's own report is printed too.
pub(crate) fn quieten_panics() {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if let (Some(location), Ok(mut panics)) = (panic.location(), PANICS.lock()) {
            let message = panic.payload_as_str().unwrap_or_default();
            panics.push((message.to_owned(), location.to_string()));
        }
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            default_hook(panic);
        }
    }));
}

/// Where the panics with this message happened, if they agree. Threads meet them in any order.
fn place_of_panic(message: &str) -> Option<String> {
    let panics = PANICS.lock().ok()?;
    let mut places = panics.iter().filter(|it| it.0 == message).map(|it| &it.1);
    let first = places.next()?;
    places.all(|it| it == first).then(|| first.clone())
}
