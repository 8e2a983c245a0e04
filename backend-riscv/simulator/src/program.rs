//! A program as it lies in memory before it starts.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind, elf};

/// What may be done with a segment. Every segment can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Nothing more.
    Read,
    /// It can be written.
    Write,
    /// It holds code, which never changes.
    Execute,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Segment {
    pub(crate) addresses: Range<u64>,
    /// What it starts with; the rest is zero.
    pub(crate) bytes: Vec<u8>,
    pub(crate) access: Access,
}

/// Segments, the functions in them, and where to start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub(crate) entry: u64,
    pub(crate) segments: Vec<Segment>,
    functions: BTreeMap<String, Range<u64>>,
    /// The functions that the host runs, by their address.
    pub(crate) host_functions: BTreeMap<u64, String>,
    /// The address and the number of the ELF program headers, which the C library looks at.
    pub(crate) headers: (u64, u64),
    /// The address of the constructor that runs first,
    pub(crate) first_constructor: Option<u64>,
    /// and of the destructor that runs last.
    pub(crate) last_destructor: Option<u64>,
    pub(crate) is_rv32: bool,
    /// Whether its `ecall`s are those of Venus, and not of Linux.
    pub(crate) is_for_venus: bool,
}

/// Why some bytes are not a program that can be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(&'static str);

impl fmt::Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl std::error::Error for LoadError {}

const DAMAGED: LoadError = LoadError("it is not a sound ELF file");

impl Program {
    /// A program that starts at `entry`, and has no segments yet.
    pub fn new(entry: u64) -> Program {
        Program {
            entry,
            segments: Vec::new(),
            functions: BTreeMap::new(),
            host_functions: BTreeMap::new(),
            headers: (0, 0),
            first_constructor: None,
            last_destructor: None,
            is_rv32: false,
            is_for_venus: false,
        }
    }

    /// Reads a statically linked Linux executable.
    pub fn from_elf(bytes: &[u8]) -> Result<Program, LoadError> {
        const CLASS_OFFSET: usize = 4;
        match bytes.get(CLASS_OFFSET) {
            Some(&elf::ELFCLASS32) => Program::load::<elf::FileHeader32<LittleEndian>>(bytes),
            _ => Program::load::<elf::FileHeader64<LittleEndian>>(bytes),
        }
    }

    /// Makes it a program of RV32IMAFDC. Of Linux it can then use only the calls that take no structure, such as `read`,
    /// `write` and `exit`.
    pub fn run_as_rv32(&mut self) {
        self.is_rv32 = true;
    }

    /// Gives its `ecall`s the meaning that they have in the simulator Venus.
    pub fn run_as_venus(&mut self) {
        self.is_for_venus = true;
    }

    fn load<Header: FileHeader<Endian = LittleEndian>>(bytes: &[u8]) -> Result<Program, LoadError> {
        let file = ElfFile::<Header>::parse(bytes).map_err(|_| DAMAGED)?;
        let (header, segments, endian) =
            (file.elf_header(), file.elf_program_headers(), LittleEndian);
        if header.e_machine(endian) != elf::EM_RISCV {
            return Err(LoadError("it is not for RISC-V"));
        }
        let is_dynamic = segments
            .iter()
            .any(|it| it.p_type(endian) == elf::PT_INTERP);
        if header.e_type(endian) != elf::ET_EXEC || is_dynamic {
            return Err(LoadError("it is not an executable linked with `-static`"));
        }
        let mut program = Program::new(file.entry());
        program.is_rv32 = !file.is_64();
        for segment in segments
            .iter()
            .filter(|it| it.p_type(endian) == elf::PT_LOAD)
        {
            let start: u64 = segment.p_vaddr(endian).into();
            let end = start
                .checked_add(segment.p_memsz(endian).into())
                .ok_or(DAMAGED)?;
            let contents = segment.data(endian, bytes).map_err(|()| DAMAGED)?;
            let access = match segment.p_flags(endian) {
                flags if flags & elf::PF_X != 0 => Access::Execute,
                flags if flags & elf::PF_W != 0 => Access::Write,
                _ => Access::Read,
            };
            program.add_segment(start..end, contents.to_vec(), access);
            if segment.p_offset(endian).into() == 0 {
                let address = start.wrapping_add(header.e_phoff(endian).into());
                program.headers = (address, segments.len() as u64);
            }
        }
        let first_entry = |name| {
            let entries = file.section_by_name(name)?.data().ok()?;
            entries.first_chunk().copied().map(u64::from_le_bytes)
        };
        program.first_constructor = first_entry(".init_array");
        // Destructors run from the end of their array.
        program.last_destructor = first_entry(".fini_array");
        // Assembly need not give its symbols a type. A global one comes last, and so wins its name.
        let is_code = |kind| {
            matches!(
                kind,
                SymbolKind::Text | SymbolKind::Unknown | SymbolKind::Label
            )
        };
        for symbol in file
            .symbols()
            .filter(|it| is_code(it.kind()) && !it.is_undefined())
        {
            let end = symbol.address().saturating_add(symbol.size());
            program.add_function(symbol.name().unwrap_or_default(), symbol.address()..end);
        }
        Ok(program)
    }

    /// Adds a segment that starts with `bytes`, and is zero after them.
    pub fn add_segment(&mut self, addresses: Range<u64>, mut bytes: Vec<u8>, access: Access) {
        if !addresses.is_empty() {
            bytes.truncate((addresses.end - addresses.start) as usize);
            self.segments.push(Segment {
                addresses,
                bytes,
                access,
            });
        }
    }

    /// Names the code at `addresses`.
    pub fn add_function(&mut self, name: &str, addresses: Range<u64>) {
        self.functions.insert(name.to_owned(), addresses);
    }

    /// Has the [`Host`](crate::Host) run the function `name` in place of its code, if there is one.
    pub fn leave_to_host(&mut self, name: &str) {
        if let Some(address) = self.address_of(name) {
            self.host_functions.insert(address, name.to_owned());
        }
    }

    /// The name of the function that holds `address`.
    pub fn function_at(&self, address: u64) -> Option<&str> {
        let mut functions = self.functions.iter();
        let (name, _) = functions.find(|(_, addresses)| addresses.contains(&address))?;
        Some(name)
    }

    pub(crate) fn address_of(&self, function: &str) -> Option<u64> {
        self.functions.get(function).map(|it| it.start)
    }

    /// The smallest range that holds all code.
    pub(crate) fn code(&self) -> Range<u64> {
        let code = self
            .segments
            .iter()
            .filter(|it| it.access == Access::Execute);
        let filled = code.map(|it| it.addresses.start..it.addresses.start + it.bytes.len() as u64);
        let hull = filled.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        hull.unwrap_or_default()
    }
}
