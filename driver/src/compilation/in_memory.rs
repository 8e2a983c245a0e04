//! The public call: a compilation whose messages are kept as data.

use std::cell::RefCell;
use std::time::Instant;

use sysyc_frontend::{Code, Diagnostic, Severity, Source};
use sysyc_middle::pass::InternalError;

use super::listener::{Halt, Listener};
use super::options::Options;
use super::phases::{Compilation, Product};
use super::reading::{lower, syntax};

/// What [`compile`] made of a program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// What [`Options::emit`] asked for. It is `None` exactly if a diagnostic is an error.
    pub output: Option<Vec<u8>>,
    /// The errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// The decoded text, in which their spans lie, as a [`Renderer`](sysyc_frontend::Renderer) takes
    /// it. It is `None` only if the text is too large to compile.
    pub source: Option<Source>,
}

impl Compiled {
    /// The output, if there is one and it is text, as all but an object and an executable is.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.output.as_deref()?).ok()
    }
}

/// Compiles `text`, with nothing printed, no file written, and none read but by an `#include`.
///
/// `name` is what diagnostics call the program, and its extension chooses the language as on the
/// command line: `.ir` is IR text, `.cl` is Cool, and any other is SysY.
///
/// ```
/// use sysyc::{OptLevel, Options, compile};
///
/// let options = Options::for_level(OptLevel::O2);
/// let good = compile("a.sy", "int main() { int x = 6; return x * 7; }", &options)?;
/// assert!(good.text().unwrap().contains("li a0, 42"));
///
/// let bad = compile("b.sy", "int main() { return answer; }", &options)?;
/// assert_eq!(bad.output, None);
/// assert_eq!(bad.diagnostics[0].message, "`answer` is not defined");
/// # Ok::<(), sysyc::InternalError>(())
/// ```
///
/// # Errors
/// Only if the compiler or one of its passes is at fault. A panic is caught and becomes this error,
/// after the process's panic hook has seen it.
pub fn compile(
    name: &str,
    text: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Compiled, InternalError> {
    let mut source = match Source::decode(name, text.as_ref()) {
        Ok(source) => source,
        Err(error) => {
            return Ok(Compiled {
                output: None,
                diagnostics: vec![error],
                source: None,
            });
        }
    };
    let kept = Collector::default();
    let outcome = output(&mut source, options, &kept);
    let mut diagnostics = kept.0.into_inner();
    let output = match outcome {
        Ok(output) => Some(output),
        Err(Halt::Refused) => None,
        Err(Halt::Unsuited(error)) => {
            diagnostics.push(error.or_code(Code::Request));
            None
        }
        Err(Halt::Internal(error)) => return Err(error),
    };
    Ok(Compiled {
        output,
        diagnostics,
        source: Some(source),
    })
}

fn output(source: &mut Source, options: &Options, listener: &Collector) -> Result<Vec<u8>, Halt> {
    if let Some(text) = syntax(source, options, listener)? {
        return Ok(text.into_bytes());
    }
    let start = Instant::now();
    let module = lower(source, options, listener)?.output;
    match Compilation::new(source, options, listener, start).run(module)? {
        Product::Text(text) => Ok(text.into_bytes()),
        Product::Object(bytes) | Product::Executable(bytes) => Ok(bytes),
        Product::Unlinked(_) => {
            let error = Diagnostic::error("only a linker can make an executable of this program");
            Err(Halt::Unsuited(error))
        }
        Product::Unassembled(_) => {
            let error = Diagnostic::error("only an assembler can make an object of this program");
            Err(Halt::Unsuited(error))
        }
    }
}

#[derive(Default)]
struct Collector(RefCell<Vec<Diagnostic>>);

impl Listener for Collector {
    fn diagnostics(&self, _: Option<&Source>, diagnostics: Vec<Diagnostic>) -> bool {
        let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
        self.0.borrow_mut().extend(diagnostics);
        has_error
    }
}
