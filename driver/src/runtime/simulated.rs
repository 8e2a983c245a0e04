//! The runtime as the simulator calls it, with arguments in registers.

use std::io::{self, IsTerminal};

use sysyc_middle::ir::{Constant, Type};
use sysyc_simulator::{Call, Fault, Host, Stream};

use super::timers::Interval;
use super::{Runtime, format};

/// The functions that the runtime has.
pub(crate) const FUNCTIONS: [&str; 13] = [
    "getint",
    "getch",
    "getfloat",
    "getarray",
    "getfarray",
    "putint",
    "putch",
    "putfloat",
    "putarray",
    "putfarray",
    "putf",
    "_sysy_starttime",
    "_sysy_stoptime",
];

/// The destructor of the runtime in C, whose work [`Runtime::report_timers`] does here.
pub(crate) const DESTRUCTOR: &str = "_sysy_print_timers";

/// The timers count a nanosecond for each instruction, so that they are the same on every run.
const STEPS_PER_MICROSECOND: u64 = 1000;

impl Runtime<'_> {
    /// Writes the timers to the program's standard error, as it does at its exit.
    pub(crate) fn report_timers(&mut self) {
        self.streams
            .errors
            .extend(self.timers.report().into_bytes());
    }

    fn read_into(&mut self, ty: Type, call: &mut Call<'_>) -> Result<(), Fault> {
        let (array, count) = (
            call.word(0)?,
            self.read(Type::I32).map_err(Fault::Host)?.as_i32(),
        );
        for address in elements(array, count) {
            call.store(
                address,
                self.read(ty).map_err(Fault::Host)?.unsigned() as u32,
            )?;
        }
        call.return_int(count);
        Ok(())
    }

    fn print_from(&mut self, ty: Type, call: &Call<'_>) -> Result<(), Fault> {
        let count = call.word(0)? as i32;
        let values =
            elements(call.word(1)?, count).map(|it| Ok(Constant::new(ty, call.load(it)?.into())));
        let values = values.collect::<Result<Vec<_>, Fault>>()?;
        self.print_array(count.into(), &values).map_err(Fault::Host)
    }

    fn print_formatted(&mut self, call: &Call<'_>) -> Result<(), Fault> {
        let text = call.c_string(call.word(0)?)?;
        // On RV32 a conversion may take two words and skip a third.
        let most = 3 * text.iter().filter(|byte| b"%*".contains(byte)).count();
        let words: Vec<u64> = (1..=most).map_while(|it| call.word(it).ok()).collect();
        let words = format::Words::new(&words, call.is_rv32());
        let outcome = format::printf(&mut self.streams.output, text, words);
        outcome
            .and_then(|()| self.streams.wrote())
            .map_err(Fault::Host)
    }
}

fn elements(array: u64, count: i32) -> impl Iterator<Item = u64> {
    (0..i64::from(count)).map(move |index| array.wrapping_add_signed(4 * index))
}

impl Host for Runtime<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Fault> {
        let bytes = self.streams.read_bytes(buffer.len()).map_err(Fault::Host)?;
        buffer[..bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len())
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Fault> {
        match stream {
            Stream::Output => self.streams.output.extend(bytes),
            Stream::Error => self.streams.errors.extend(bytes),
        }
        self.streams.wrote().map_err(Fault::Host)
    }

    fn is_terminal(&self, stream: Option<Stream>) -> bool {
        self.streams.passes_on
            && match stream {
                None => io::stdin().is_terminal(),
                Some(Stream::Output) => io::stdout().is_terminal(),
                Some(Stream::Error) => io::stderr().is_terminal(),
            }
    }

    fn call(&mut self, name: &str, call: &mut Call<'_>) -> Result<(), Fault> {
        let first = call.word(0)?;
        let outcome = match name {
            "getint" | "read" => self.read(Type::I32).map(|it| call.return_int(it.as_i32())),
            "getfloat" => self
                .read(Type::F32)
                .map(|it| call.return_float(it.as_f32())),
            "getch" => self.read_byte().map(|it| call.return_int(it)),
            "getarray" => return self.read_into(Type::I32, call),
            "getfarray" => return self.read_into(Type::F32, call),
            // Printing the whole register shows an argument that was not sign-extended.
            "putint" => self.print(b"%ld", &[Constant::new(Type::I64, first.cast_signed())]),
            "write" => self.print(b"%d\n", &[(first as i32).into()]),
            "putch" => self.print(b"%c", &[(first as i32).into()]),
            "putfloat" => self.print(b"%a", &[call.float().into()]),
            "putarray" => return self.print_from(Type::I32, call),
            "putfarray" => return self.print_from(Type::F32, call),
            "putf" => return self.print_formatted(call),
            "_sysy_starttime" => {
                self.timers.start = Some((first as i32, call.steps()));
                Ok(())
            }
            "_sysy_stoptime" => {
                let (line, start) = self.timers.start.unwrap_or((0, call.steps()));
                let time = (call.steps() - start) / STEPS_PER_MICROSECOND;
                self.timers.finished.push(Interval {
                    start_line: line,
                    stop_line: first as i32,
                    microseconds: time,
                });
                Ok(())
            }
            DESTRUCTOR => Ok(()),
            // The back end calls these for intrinsics.
            _ => match call.move_or_set(name) {
                Some(outcome) => return outcome,
                None => Err(super::no_such_function(name)),
            },
        };
        outcome.map_err(Fault::Host)
    }
}
