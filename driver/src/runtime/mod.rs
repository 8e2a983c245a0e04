//! The SysY runtime for the IR interpreter. Compiled programs link its twin in C.

mod format;
mod scan;

use sysyc_middle::interpreter::{Fault, Host, Memory};
use sysyc_middle::ir::{Constant, Type};

use self::scan::Scanner;

/// A [`Host`] with `getint`, `putf` and the rest, on input and output held in memory.
///
/// The timers do nothing, since interpreted time says nothing of a program.
pub struct Runtime<'a> {
    input: Scanner<'a>,
    output: Vec<u8>,
}

impl<'a> Runtime<'a> {
    /// A runtime whose standard input is `input`.
    pub fn new(input: &'a [u8]) -> Self {
        Self {
            input: Scanner::new(input),
            output: Vec::new(),
        }
    }

    /// What the program has written to standard output.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    fn read(&mut self, ty: Type) -> Constant {
        if ty == Type::F32 {
            self.input.float().into()
        } else {
            self.input.int().into()
        }
    }

    fn read_array(
        &mut self,
        ty: Type,
        array: Constant,
        memory: &mut Memory,
    ) -> Result<Constant, Fault> {
        let count = self.read(Type::I32);
        for index in 0..count.signed() {
            memory.store(self.read(ty), array, index * i64::from(ty.bytes()))?;
        }
        Ok(count)
    }

    fn print(&mut self, format: &[u8], values: &[Constant]) -> Result<(), Fault> {
        let words = values.iter().map(|value| match value.ty() {
            // RISC-V widens every NaN to the positive one.
            Type::F32 if value.as_f32().is_nan() => f64::NAN.abs().to_bits(),
            Type::F32 => f64::from(value.as_f32()).to_bits(),
            _ => value.signed().cast_unsigned(),
        });
        format::printf(&mut self.output, format, &words.collect::<Vec<_>>()).map_err(Fault::Host)
    }

    fn print_array(
        &mut self,
        ty: Type,
        count: Constant,
        array: Constant,
        memory: &Memory,
    ) -> Result<(), Fault> {
        self.print(b"%d:", &[count])?;
        for index in 0..count.signed() {
            let element = memory.load(ty, array, index * i64::from(ty.bytes()))?;
            self.print(if ty == Type::F32 { b" %a" } else { b" %d" }, &[element])?;
        }
        self.print(b"\n", &[])
    }
}

impl Host for Runtime<'_> {
    fn call(
        &mut self,
        name: &str,
        arguments: &[Constant],
        memory: &mut Memory,
    ) -> Result<Option<Constant>, Fault> {
        match (name, arguments) {
            ("getint", []) => return Ok(Some(self.read(Type::I32))),
            ("getfloat", []) => return Ok(Some(self.read(Type::F32))),
            ("getch", []) => return Ok(Some(self.input.byte().into())),
            ("getarray", &[array]) => return self.read_array(Type::I32, array, memory).map(Some),
            ("getfarray", &[array]) => return self.read_array(Type::F32, array, memory).map(Some),
            ("putint", [_]) => self.print(b"%d", arguments)?,
            ("putfloat", [_]) => self.print(b"%a", arguments)?,
            ("putch", [_]) => self.print(b"%c", arguments)?,
            ("putarray", &[count, array]) => self.print_array(Type::I32, count, array, memory)?,
            ("putfarray", &[count, array]) => self.print_array(Type::F32, count, array, memory)?,
            ("putf", [format, values @ ..]) => self.print(memory.c_string(*format)?, values)?,
            ("_sysy_starttime" | "_sysy_stoptime", [_]) => {}
            _ => {
                return Err(Fault::Host(format!(
                    "the runtime has no such function as `{name}`"
                )));
            }
        }
        Ok(None)
    }
}
