//! The flags of gcc that every command takes for C: those of the preprocessor, the dialect and the
//! linker. One that has a twin among our own options is handed on as that.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::SystemTime;

use sysyc_backend_riscv::{Core, Isa};
use sysyc_c::Standard;
use sysyc_c::preprocess::{self, MacroOption};
use sysyc_middle::pass::OptLevel;

use super::features::{Treatment, treatment};
use super::system::library_headers;
use super::words::{Words, text};

/// These go to the linker as they are.
const LINKER_FLAGS: [&str; 17] = [
    "-mno-relax",
    "-no-pie",
    "-nodefaultlibs",
    "-nolibc",
    "-nostartfiles",
    "-nostdlib",
    "-pie",
    "-pthread",
    "-r",
    "-rdynamic",
    "-s",
    "-shared",
    "-shared-libgcc",
    "-static",
    "-static-libgcc",
    "-static-pie",
    "-symbolic",
];

/// So do these, with a value.
const LINKER_OPTIONS: [&str; 8] = ["-Xlinker", "-l", "-L", "-T", "-u", "-z", "-e", "-B"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    preprocessor: preprocess::Options,
    late_headers: Vec<PathBuf>,
    sysroot: Option<PathBuf>,
    /// `-fPIC`.
    pub(crate) is_position_independent: bool,
    /// `-flto`.
    pub(crate) optimises_at_link: bool,
    /// `--profile-generate`.
    pub(crate) has_probes: bool,
    /// What the linker is told, in order.
    pub(crate) linker: Vec<OsString>,
    /// `-Wa,`.
    pub(crate) assembler: Vec<OsString>,
    /// Those that ask for a protection which is not given.
    pub(crate) unguarded: Vec<String>,
    /// Our own options that some stand for, and all the words that are not gcc's.
    pub(super) others: Vec<OsString>,
}

impl Flags {
    /// Takes the flag `word` with any value that follows it, and tells whether it is one of gcc's.
    pub(super) fn take(&mut self, word: &str, words: &mut Words) -> Result<bool, String> {
        let treatment = treatment(word);
        if treatment == Some(Treatment::Refuse) {
            return Err(format!("`{word}` is not supported"));
        }
        if treatment == Some(Treatment::Warn) {
            self.unguarded.push(word.to_owned());
        }
        Ok(self.take_preprocessor(word, words)?
            || self.take_dialect(word)?
            || self.take_twin(word)
            || self.take_linker(word, words)?
            || words.value(word, "--param")?.is_some()
            || treatment.is_some())
    }

    fn take_preprocessor(&mut self, word: &str, words: &mut Words) -> Result<bool, String> {
        let options = &mut self.preprocessor;
        let lists = [
            ("-I", &mut options.search.user),
            ("-iquote", &mut options.search.quoted),
            ("-isystem", &mut options.search.system),
            ("-idirafter", &mut self.late_headers),
            ("-include", &mut options.includes),
        ];
        for (name, list) in lists {
            if let Some(path) = words.value(word, name)? {
                list.push(path.into());
                return Ok(true);
            }
        }
        if let Some(definition) = words.value(word, "-D")? {
            options.macros.push(MacroOption::Define(text(&definition)));
        } else if let Some(name) = words.value(word, "-U")? {
            options.macros.push(MacroOption::Undefine(text(&name)));
        } else if let Some(root) = words.value(word, "-isysroot")? {
            self.sysroot = Some(root.into());
        } else if let Some(root) = words.value(word, "--sysroot")? {
            self.linker.extend(["--sysroot".into(), root.clone()]);
            self.sysroot = Some(root.into());
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            // There, and only there, these two are followed by their file.
            let list = list
                .replace("-MD,", "-MD,-MF,")
                .replace("-MMD,", "-MMD,-MF,");
            words.push_front(list.split(',').map(OsString::from));
        } else {
            match word {
                "-nostdinc" => options.search.omits_built_in = true,
                "-trigraphs" => options.trigraphs = true,
                "-fpreprocessed" => options.is_preprocessed = true,
                // What follows it is read as any other flag.
                "-Xpreprocessor" => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn take_dialect(&mut self, word: &str) -> Result<bool, String> {
        let language = &mut self.preprocessor.language;
        if let Some(name) = word.strip_prefix("-std=").or(word.strip_prefix("--std=")) {
            language.standard = standard(name).ok_or_else(|| {
                format!("`{word}` is not supported; the editions of C are c89, c99, c11 and c17")
            })?;
            language.iso_keywords = !name.starts_with("gnu");
            return Ok(true);
        }
        match word {
            "-ansi" => (language.standard, language.iso_keywords) = (Standard::C89, true),
            "-fsigned-char" | "-fno-unsigned-char" => language.signed_char = true,
            "-funsigned-char" | "-fno-signed-char" => language.signed_char = false,
            "-fcommon" | "-fno-common" => language.common_symbols = word == "-fcommon",
            "-fgnu89-inline" => language.gnu89_inline = true,
            "-fno-gnu89-inline" => language.gnu89_inline = false,
            "-fvisibility=hidden" | "-fvisibility=internal" => language.hidden_visibility = true,
            "-fvisibility=default" | "-fvisibility=protected" => language.hidden_visibility = false,
            "-fbuiltin" => language.no_builtins = false,
            "-ffreestanding" | "-fhosted" => {
                language.no_builtins = word == "-ffreestanding";
                self.preprocessor.is_freestanding = word == "-ffreestanding";
            }
            "-fPIC" | "-fpic" => self.is_position_independent = true,
            "-fno-PIC" | "-fno-pic" | "-fPIE" | "-fpie" => self.is_position_independent = false,
            "-flto" | "-fno-lto" => self.optimises_at_link = word == "-flto",
            "--profile-generate" => self.has_probes = true,
            _ if word.starts_with("-flto=") => self.optimises_at_link = true,
            _ if word.starts_with("-fno-builtin") => language.no_builtins = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn take_twin(&mut self, word: &str) -> bool {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let level = word.strip_prefix("-O").map(str::parse::<u8>);
        let twin = match (name, value) {
            ("-Werror" | "-Wno-error" | "-w" | "-fverbose-asm" | "-g0" | "-ggdb0", "") => word,
            ("-Os" | "-Oz" | "-Og" | "-Ofast", "") => word,
            ("-O", "") => "-O1",
            _ if matches!(level, Some(Ok(0..=3))) => word,
            _ if matches!(level, Some(Ok(_))) => "-O3",
            ("-g" | "-g1" | "-g2" | "-g3", "") => "-g",
            _ if word.starts_with("-ggdb") || word.starts_with("-gdwarf") => "-g",
            ("-march" | "-mabi" | "-mcmodel", _) => word,
            ("-mtune" | "-mcpu", core) if core.parse::<Core>().is_ok() => word,
            // Code that is tuned for one core is right on any other.
            ("-mtune", _) => return true,
            // To gcc, 0 is as 1.
            ("-ftree-parallelize-loops", "0") => "--threads=1",
            ("-ftree-parallelize-loops", count) => &format!("--threads={count}"),
            ("-fdiagnostics-color", "" | "always") => "--color=always",
            ("-fdiagnostics-color", "never") | ("-fno-diagnostics-color", "") => "--color=never",
            _ => return false,
        };
        self.others.push(twin.into());
        true
    }

    fn take_linker(&mut self, word: &str, words: &mut Words) -> Result<bool, String> {
        if word.starts_with("-Wa,") || word == "-mno-relax" {
            self.assembler.push(word.into());
        } else if let Some(value) = words.value(word, "-Xassembler")? {
            self.assembler.extend(["-Xassembler".into(), value]);
        }
        if LINKER_FLAGS.contains(&word) || word.starts_with("-Wl,") || word.starts_with("-fuse-ld=")
        {
            self.linker.push(word.into());
            return Ok(true);
        }
        for name in LINKER_OPTIONS {
            if let Some(value) = words.value(word, name)? {
                self.linker.extend([name.into(), value]);
                return Ok(true);
            }
        }
        Ok(word.starts_with("-Xassembler"))
    }

    /// Whether the linker is given `flag`, such as `-shared`.
    pub(crate) fn links_with(&self, flag: &str) -> bool {
        self.linker.iter().any(|it| it == flag)
    }

    /// The flags that make another compiler read a program as we do.
    pub(crate) fn for_rival(&self) -> Vec<String> {
        let options = &self.preprocessor;
        let paths = [
            ("-I", &options.search.user),
            ("-iquote", &options.search.quoted),
            ("-isystem", &options.search.system),
            ("-idirafter", &self.late_headers),
            ("-include", &options.includes),
        ];
        let paths = paths.into_iter().flat_map(|(name, paths)| {
            (paths.iter()).flat_map(|it| [name.to_owned(), it.display().to_string()])
        });
        let macros = options.macros.iter().map(|it| match it {
            MacroOption::Define(definition) => format!("-D{definition}"),
            MacroOption::Undefine(name) => format!("-U{name}"),
        });
        let language = &options.language;
        let family = if language.iso_keywords { "c" } else { "gnu" };
        let edition = format!("{:?}", language.standard).replace('C', family);
        let switches = [
            ("-fsigned-char", language.signed_char),
            ("-fcommon", language.common_symbols),
            ("-fgnu89-inline", language.gnu89_inline),
            ("-fno-builtin", language.no_builtins),
        ];
        let switches = switches
            .into_iter()
            .filter(|it| it.1)
            .map(|it| it.0.to_owned());
        (paths.chain(macros).chain(switches))
            .chain([format!("-std={edition}")])
            .collect()
    }

    /// The options of the preprocessor, with the system's headers and the macros that tell a program
    /// how it is compiled.
    pub(crate) fn preprocessor(&self, level: OptLevel, isa: Isa) -> preprocess::Options {
        let mut options = self.preprocessor.clone();
        if !options.search.omits_built_in {
            options.search.library = library_headers(self.sysroot.as_deref());
        }
        options.search.library.extend(self.late_headers.clone());
        options.search.user.extend(folders_in("CPATH"));
        options.search.system.extend(folders_in("C_INCLUDE_PATH"));
        let facts = [
            ("__OPTIMIZE__", level != OptLevel::O0),
            ("__NO_INLINE__", level == OptLevel::O0),
            ("__PIC__=2", true),
            ("__pic__=2", true),
            ("__PIE__=2", !self.is_position_independent),
            ("__pie__=2", !self.is_position_independent),
            ("_REENTRANT", self.links_with("-pthread")),
            ("__riscv_compressed", isa.c),
            ("__riscv_zba=1000000", isa.zba),
            ("__riscv_zbb=1000000", isa.zbb),
        ];
        let facts = facts.into_iter().filter(|it| it.1);
        (options.macros).splice(..0, facts.map(|it| MacroOption::Define(it.0.to_owned())));
        let fixed = std::env::var("SOURCE_DATE_EPOCH").ok();
        let now = || {
            SystemTime::UNIX_EPOCH
                .elapsed()
                .map_or(0, |it| it.as_secs())
        };
        options.time = fixed.and_then(|it| it.parse().ok()).unwrap_or_else(now);
        options
    }
}

fn standard(name: &str) -> Option<Standard> {
    let mut years = ["gnu", "c", "iso9899:"].into_iter();
    Some(match years.find_map(|it| name.strip_prefix(it))? {
        "89" | "90" | "1990" | "199409" => Standard::C89,
        "99" | "9x" | "1999" => Standard::C99,
        "11" | "1x" | "2011" => Standard::C11,
        "17" | "18" | "2017" | "2018" => Standard::C17,
        _ => return None,
    })
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    let list = std::env::var_os(variable).filter(|it| !it.is_empty());
    list.map_or(Vec::new(), |it| std::env::split_paths(&it).collect())
}
