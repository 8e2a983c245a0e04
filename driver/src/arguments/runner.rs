//! What `--runner` chooses among.

use std::str::FromStr;

/// In a runner's command, this stands for the path of the executable.
pub(crate) const EXECUTABLE: &str = "{exe}";

/// What runs a program. It parses from what `--runner` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    Simulator,
    Interpreter,
    Qemu,
    Native,
    /// The words of a command.
    Command(Vec<String>),
}

impl FromStr for Runner {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "sim" => Self::Simulator,
            "interp" => Self::Interpreter,
            "qemu" => Self::Qemu,
            "native" => Self::Native,
            _ if text.contains(EXECUTABLE) => {
                Self::Command(shlex::split(text).ok_or("a quotation is not closed")?)
            }
            _ => {
                return Err(
                    "expected `sim`, `interp`, `qemu`, `native`, or a command with `{exe}` in it",
                );
            }
        })
    }
}

impl Runner {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Simulator => "sim",
            Self::Interpreter => "interp",
            Self::Qemu => "qemu",
            Self::Native => "native",
            Self::Command(_) => "command",
        }
    }
}
