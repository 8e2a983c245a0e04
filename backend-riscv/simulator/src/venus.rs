//! The `ecall`s of the simulator Venus, which have their number in `a0` and their argument in `a1`.

use crate::decode::A0;
use crate::execute::Hart;
use crate::{Fault, Host, Stream};

const PRINT_NUMBER: u64 = 1;
const READ_NUMBER: u64 = 6;
const EXIT: u64 = 10;
const PRINT_CHARACTER: u64 = 11;
const EXIT_WITH_STATUS: u64 = 17;

/// Gives the exit status, if the call ends the program.
pub(crate) fn serve(hart: &mut Hart, host: &mut dyn Host) -> Result<Option<u8>, Fault> {
    let argument = hart.get(A0 + 1) as i32;
    match hart.get(A0) {
        PRINT_NUMBER => host.write(Stream::Output, argument.to_string().as_bytes())?,
        PRINT_CHARACTER => host.write(Stream::Output, &[argument as u8])?,
        READ_NUMBER => hart.set(A0, read_number(host)? as u64),
        EXIT => return Ok(Some(0)),
        EXIT_WITH_STATUS => return Ok(Some(argument as u8)),
        other => {
            return Err(Fault::Host(format!(
                "the call {other} of Venus is not simulated"
            )));
        }
    }
    Ok(None)
}

/// The next word of the input as a number, or 0 if it is none.
fn read_number(host: &mut dyn Host) -> Result<i32, Fault> {
    let (mut word, mut byte) = (String::new(), [0]);
    while host.read(&mut byte)? > 0 {
        match byte[0] {
            space if space.is_ascii_whitespace() && word.is_empty() => {}
            space if space.is_ascii_whitespace() => break,
            other => word.push(other.into()),
        }
    }
    Ok(word.parse::<i64>().unwrap_or(0) as i32)
}
