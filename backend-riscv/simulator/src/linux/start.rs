//! The stack that a program starts with: its arguments, an empty environment and the auxiliary vector.

use std::ffi::OsString;

use super::USER_ID;
use super::clock::TICKS_PER_SECOND;
use crate::decode::SP;
use crate::execute::Hart;
use crate::memory::{Memory, PAGE_BYTES};
use crate::{Fault, Program};

const AT_NULL: u64 = 0;
const AT_PHDR: u64 = 3;
const AT_PHENT: u64 = 4;
const AT_PHNUM: u64 = 5;
const AT_PAGESZ: u64 = 6;
const AT_UID: u64 = 11;
const AT_EUID: u64 = 12;
const AT_GID: u64 = 13;
const AT_EGID: u64 = 14;
const AT_CLKTCK: u64 = 17;
const AT_RANDOM: u64 = 25;

const HEADER_BYTES: u64 = 56;
/// The C library makes its stack guard of these.
const RANDOM_BYTES: &[u8; 16] = b"the same on each";
/// So the length of the arguments does not move frames within the lines of a cache.
const STACK_ALIGNMENT: u64 = 256;

pub(super) fn fill_stack(
    program: &Program,
    arguments: &[OsString],
    hart: &mut Hart,
    memory: &mut Memory,
) -> Result<(), Fault> {
    let mut top = memory.stack.end;
    let mut push = |bytes: &[u8]| {
        top = top.saturating_sub(bytes.len() as u64);
        memory
            .write(top, bytes)
            .map(|()| top)
            .or(Err(Fault::MemoryLimit))
    };
    let random = push(RANDOM_BYTES)?;
    let unnamed = ["program".into()];
    let arguments = if arguments.is_empty() {
        &unnamed
    } else {
        arguments
    };
    let mut words = vec![arguments.len() as u64];
    for argument in arguments {
        words.push(push(&[argument.as_encoded_bytes(), b"\0"].concat())?);
    }
    // The ends of the arguments and of the environment.
    words.extend([0, 0]);
    let auxiliary = [
        [AT_PHDR, program.headers.0],
        [AT_PHENT, HEADER_BYTES],
        [AT_PHNUM, program.headers.1],
        [AT_PAGESZ, PAGE_BYTES],
        [AT_UID, USER_ID],
        [AT_EUID, USER_ID],
        [AT_GID, USER_ID],
        [AT_EGID, USER_ID],
        [AT_CLKTCK, TICKS_PER_SECOND],
        [AT_RANDOM, random],
        [AT_NULL, 0],
    ];
    words.extend(auxiliary.as_flattened());
    let bottom = top.saturating_sub(8 * words.len() as u64) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    hart.set(SP, bottom);
    memory
        .write_words(bottom, &words)
        .or(Err(Fault::MemoryLimit))
}
