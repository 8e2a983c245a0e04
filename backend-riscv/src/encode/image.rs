//! A linked program as a static ELF executable.
//!
//! Each run of pages with the same rights is one segment, and one section for tools to find. A
//! segment starts on a page, in the file as in memory.

use crate::isa::Isa;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use std::ops::Range;
use sysyc_simulator::Access;

pub(super) const PAGE_BYTES: u64 = 4096;

pub(super) struct Image {
    pub(super) isa: Isa,
    pub(super) entry: u64,
    /// In the order of their addresses, the code first.
    pub(super) segments: Vec<Segment>,
    pub(super) functions: Vec<(String, Range<u64>)>,
}

pub(super) struct Segment {
    addresses: Range<u64>,
    /// What it starts with; the rest is zero.
    bytes: Vec<u8>,
    access: Access,
}

impl Segment {
    /// Its name and its flags as a section, and its flags as a segment.
    fn description(&self) -> (&'static str, u32, u32) {
        match self.access {
            Access::Execute => (".text", elf::SHF_EXECINSTR, elf::PF_X),
            Access::Read => (".rodata", 0, 0),
            Access::Write => (".data", elf::SHF_WRITE, elf::PF_W),
        }
    }
}

impl Image {
    /// Adds memory after all that there is.
    pub(super) fn add(&mut self, addresses: Range<u64>, bytes: &[u8], access: Access) {
        match self.segments.last_mut().filter(|it| it.access == access) {
            Some(last) => {
                last.addresses.end = addresses.end;
                if !bytes.is_empty() {
                    last.bytes
                        .resize((addresses.start - last.addresses.start) as usize, 0);
                    last.bytes.extend(bytes);
                }
            }
            None => self.segments.push(Segment {
                addresses,
                bytes: bytes.to_vec(),
                access,
            }),
        }
    }

    pub(super) fn file(&self) -> Vec<u8> {
        let segments: Vec<&Segment> = self
            .segments
            .iter()
            .filter(|it| !it.addresses.is_empty())
            .collect();
        let mut file = Vec::new();
        let mut writer = Writer::new(Endianness::Little, !self.isa.is_rv32(), &mut file);

        // The writer wants every size first, and then the contents in the same order.
        writer.reserve_file_header();
        writer.reserve_program_headers(segments.len() as u32);
        let places: Vec<_> = (segments.iter())
            .map(|it| {
                let name = writer.add_section_name(it.description().0.as_bytes());
                (
                    name,
                    writer.reserve_section_index(),
                    writer.reserve(it.bytes.len(), PAGE_BYTES as usize),
                )
            })
            .collect();
        let text = places.first().map(|it| it.1);
        let names: Vec<_> = (self.functions.iter())
            .map(|(name, _)| {
                writer.reserve_symbol_index(text);
                writer.add_string(name.as_bytes())
            })
            .collect();
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab();
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_EXEC,
            e_machine: elf::EM_RISCV,
            e_entry: self.entry,
            e_flags: super::object::flags(self.isa),
        };
        writer
            .write_file_header(&header)
            .expect("the room was reserved");
        writer.write_align_program_headers();
        for (segment, &(_, _, offset)) in segments.iter().zip(&places) {
            writer.write_program_header(&ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: elf::PF_R | segment.description().2,
                p_offset: offset as u64,
                p_vaddr: segment.addresses.start,
                p_paddr: segment.addresses.start,
                p_filesz: segment.bytes.len() as u64,
                p_memsz: segment.addresses.end - segment.addresses.start,
                p_align: PAGE_BYTES,
            });
        }
        for segment in &segments {
            writer.write_align(PAGE_BYTES as usize);
            writer.write(&segment.bytes);
        }
        writer.write_null_symbol();
        for ((_, addresses), name) in self.functions.iter().zip(names) {
            writer.write_symbol(&Sym {
                name: Some(name),
                section: text,
                st_info: elf::STB_LOCAL << 4 | elf::STT_FUNC,
                st_other: 0,
                st_shndx: 0,
                st_value: addresses.start,
                st_size: addresses.end - addresses.start,
            });
        }
        writer.write_strtab();
        writer.write_shstrtab();
        writer.write_null_section_header();
        for (segment, &(name, _, offset)) in segments.iter().zip(&places) {
            writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: elf::SHT_PROGBITS,
                sh_flags: (elf::SHF_ALLOC | segment.description().1).into(),
                sh_addr: segment.addresses.start,
                sh_offset: offset as u64,
                sh_size: segment.bytes.len() as u64,
                sh_link: 0,
                sh_info: 0,
                sh_addralign: PAGE_BYTES,
                sh_entsize: 0,
            });
        }
        writer.write_symtab_section_header(self.functions.len() as u32 + 1);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        file
    }
}
