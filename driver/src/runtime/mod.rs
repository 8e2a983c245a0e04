//! The SysY runtime for the IR interpreter and the simulator. Executables link its twin in C.

mod format;
mod scan;
mod simulated;
mod streams;
mod system;
mod timers;

use sysyc_middle::interpreter::{Fault, Host, Memory};
use sysyc_middle::ir::{Constant, Type};

pub(crate) use self::simulated::{DESTRUCTOR, FUNCTIONS};
pub(crate) use self::streams::{MAX_OUTPUT_BYTES, STANDARD_INPUT, Streams, too_much_output};
use self::timers::Timers;

/// A host with `getint`, `putf` and the rest, for the [interpreter](Host) and for the
/// [simulator](sysyc_simulator::Host).
///
/// In the interpreter the timers do nothing, since interpreted time says nothing of a program.
pub struct Runtime<'a> {
    pub(crate) streams: Streams<'a>,
    timers: Timers,
}

impl<'a> Runtime<'a> {
    /// A runtime whose standard input is `input`, and which keeps its output in memory.
    pub fn new(input: &'a [u8]) -> Self {
        Self::on(Streams::in_memory(Some(input)))
    }

    pub(crate) fn on(streams: Streams<'a>) -> Self {
        Self {
            streams,
            timers: Timers::default(),
        }
    }

    /// What the program has written to standard output.
    pub fn output(&self) -> &[u8] {
        &self.streams.output
    }

    fn read(&mut self, ty: Type) -> Result<Constant, String> {
        self.streams.read_number(|input| match ty {
            Type::F32 => input.float().into(),
            _ => input.int().into(),
        })
    }

    /// The next byte, or -1 at the end.
    fn read_byte(&mut self) -> Result<i32, String> {
        Ok(self
            .streams
            .read_bytes(1)?
            .first()
            .map_or(-1, |&byte| byte.into()))
    }

    fn print(&mut self, format: &[u8], values: &[Constant]) -> Result<(), String> {
        let words = values.iter().map(|value| match value.ty() {
            // RISC-V widens every NaN to the positive one.
            Type::F32 if value.as_f32().is_nan() => f64::NAN.abs().to_bits(),
            Type::F32 => f64::from(value.as_f32()).to_bits(),
            _ => value.signed().cast_unsigned(),
        });
        let words: Vec<u64> = words.collect();
        format::printf(
            &mut self.streams.output,
            format,
            format::Words::new(&words, false),
        )?;
        self.streams.wrote()
    }

    fn print_array(&mut self, count: Constant, elements: &[Constant]) -> Result<(), String> {
        self.print(b"%d:", &[count])?;
        for &element in elements {
            self.print(
                if element.ty() == Type::F32 {
                    b" %a"
                } else {
                    b" %d"
                },
                &[element],
            )?;
        }
        self.print(b"\n", &[])
    }

    fn read_array(
        &mut self,
        ty: Type,
        array: Constant,
        memory: &mut Memory,
    ) -> Result<Constant, Fault> {
        let count = self.read(Type::I32).map_err(Fault::Host)?;
        for index in 0..count.signed() {
            let element = self.read(ty).map_err(Fault::Host)?;
            memory.store(element, array, index * i64::from(ty.bytes()))?;
        }
        Ok(count)
    }
}

fn no_such_function(name: &str) -> String {
    format!("the runtime has no such function as `{name}`")
}

impl Host for Runtime<'_> {
    fn call(
        &mut self,
        name: &str,
        arguments: &[Constant],
        memory: &mut Memory,
    ) -> Result<Option<Constant>, Fault> {
        let load = |ty: Type, count: Constant, array| -> Result<Vec<_>, Fault> {
            let offsets = (0..count.signed()).map(|index| index * i64::from(ty.bytes()));
            offsets
                .map(|offset| memory.load(ty, array, offset))
                .collect()
        };
        let outcome = match (name, arguments) {
            ("system_call", _) => return Ok(Some(self.system_call(arguments, memory)?.into())),
            ("getint" | "read", []) => return self.read(Type::I32).map(Some).map_err(Fault::Host),
            ("getfloat", []) => return self.read(Type::F32).map(Some).map_err(Fault::Host),
            ("getch", []) => return Ok(Some(self.read_byte().map_err(Fault::Host)?.into())),
            ("getarray", &[array]) => return self.read_array(Type::I32, array, memory).map(Some),
            ("getfarray", &[array]) => return self.read_array(Type::F32, array, memory).map(Some),
            ("putint", [_]) => self.print(b"%d", arguments),
            ("write", [_]) => self.print(b"%d\n", arguments),
            ("putfloat", [_]) => self.print(b"%a", arguments),
            ("putch", [_]) => self.print(b"%c", arguments),
            ("putarray", &[count, array]) => {
                self.print_array(count, &load(Type::I32, count, array)?)
            }
            ("putfarray", &[count, array]) => {
                self.print_array(count, &load(Type::F32, count, array)?)
            }
            ("putf", [format, values @ ..]) => self.print(memory.c_string(*format)?, values),
            ("_sysy_starttime" | "_sysy_stoptime", [_]) => Ok(()),
            _ => Err(no_such_function(name)),
        };
        outcome.map(|()| None).map_err(Fault::Host)
    }
}
