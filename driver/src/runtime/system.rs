//! The few system calls that an interpreted program can make: those on its standard streams, and its exit.

use sysyc_middle::interpreter::{Fault, Memory};
use sysyc_middle::ir::{Constant, Type};

use super::Runtime;

const READ: i64 = 63;
const WRITE: i64 = 64;
const EXIT_GROUP: i64 = 94;
const NO_SUCH_CALL: i64 = -38;

impl Runtime<'_> {
    pub(super) fn system_call(
        &mut self,
        arguments: &[Constant],
        memory: &mut Memory,
    ) -> Result<i64, Fault> {
        let numbers: Vec<i64> = arguments.iter().map(|it| it.signed()).collect();
        match numbers[..] {
            [READ, 0, address, count, ..] => {
                let bytes = self
                    .streams
                    .read_bytes(count as u32 as usize)
                    .map_err(Fault::Host)?;
                for (offset, &byte) in (0..).zip(bytes) {
                    memory.store(
                        Constant::new(Type::I8, byte.into()),
                        Constant::new(Type::Ptr, address),
                        offset,
                    )?;
                }
                Ok(bytes.len() as i64)
            }
            [WRITE, stream @ (1 | 2), address, count, ..] => {
                let target = if stream == 1 {
                    &mut self.streams.output
                } else {
                    &mut self.streams.errors
                };
                for offset in 0..count {
                    target.push(
                        memory
                            .load(Type::I8, Constant::new(Type::Ptr, address), offset)?
                            .signed() as u8,
                    );
                }
                self.streams.wrote().map_err(Fault::Host)?;
                Ok(count)
            }
            [EXIT_GROUP, status, ..] => Err(Fault::Exit(status as i32)),
            _ => Ok(NO_SUCH_CALL),
        }
    }
}
