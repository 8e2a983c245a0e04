//! `-flto` at the link: optimises as one module the IR that the objects carry.
//!
//! Each such object has ordinary code too. So the linker first links the program as it is, and tells
//! which files and which members of archives it took. That settles what the whole program is by the
//! linker's own rules, and shows a missing or doubled symbol in its usual words.
//!
//! The IR of those files becomes one new object, which goes first on the command line. It defines
//! whatever another file mentions, so the members that it stands for are not taken again. In an
//! executable, all else in it is private. If that leaves only `main`, for the C library to call, the world is closed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::time::Instant;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashSet;
use sysyc_frontend::{Code, Diagnostic, Source};
use sysyc_middle::ir::{self, Fact};

use crate::arguments::Settings;
use crate::compilation::{Compilation, Halt, IR_SECTION, Language, embedded_ir, lower_together};
use crate::console::{Console, Failure};
use crate::tools::toolchain::Toolchain;

/// The entry point, and what the back end may call of its own accord.
const ALWAYS_NEEDED: [&str; 5] = ["main", "_start", "memcpy", "memmove", "memset"];

/// With an option that starts so, a name means something else in each object.
const DEFEATING: [&str; 4] = [
    "wrap",
    "allow-multiple-definition",
    "muldefs",
    "relocatable",
];

/// With one of these, symbols may be used that no file mentions.
const EXPORTING: [&str; 10] = [
    "defsym",
    "dynamic-list",
    "entry",
    "export-dynamic",
    "fini",
    "init",
    "rdynamic",
    "require-defined",
    "script",
    "undefined",
];
/// The same, as whole words.
const EXPORTING_LETTERS: [&str; 5] = ["-E", "-T", "-e", "-u", "-shared"];

/// The words for the linker that make the same program as `words`, optimised as a whole.
pub(super) fn optimise(
    words: Vec<OsString>,
    settings: &Settings,
    toolchain: &Toolchain,
    console: &Console,
) -> Result<Vec<OsString>, Failure> {
    let options = linker_options(&words);
    let has_option = |names: &[&str]| {
        let mut bare = options.iter().map(|it| it.trim_start_matches('-'));
        bare.any(|it| names.iter().any(|name| it.starts_with(name)))
    };
    let give_up = |reason: &str, words| {
        let warning = format!("the program is not optimised as a whole: {reason}");
        match console.report(None, [Diagnostic::new(Code::RequestDoubt, warning)]) {
            true => Err(Failure::Refused),
            false => Ok(words),
        }
    };
    if has_option(&DEFEATING) || options.iter().any(|it| it == "-r") {
        return give_up("the linker is told to treat each object by itself", words);
    }
    let trial = [
        "-o".into(),
        toolchain.scratch("trial")?.into(),
        // Shortening the code takes most of the time of a link.
        "-Wl,-t,-t,--no-relax".into(),
    ];
    let trace = toolchain.run(&[&trial, &words[..]].concat())?;
    if !trace.status.success() {
        return Ok(words);
    }
    // Every member of such an archive is taken, whether or not anything needs it.
    let may_replace_members = !has_option(&["whole-archive"]);
    let trace = String::from_utf8_lossy(&trace.stdout);
    let Some(program) = Program::read(&trace, &words, may_replace_members) else {
        return give_up("the linker names a file that cannot be read", words);
    };
    if program.sources.is_empty() {
        return Ok(words);
    }

    let is_letter = |it: &String| EXPORTING_LETTERS.iter().any(|name| it.starts_with(name));
    let exports_all = has_option(&EXPORTING) || options.iter().any(is_letter) || program.has_script;
    let is_needed = |name: &str| {
        exports_all || ALWAYS_NEEDED.contains(&name) || program.mentioned.contains(name)
    };
    let mut options = settings.compilation.clone();
    options.language = Some(Language::Ir);
    // The spans lie in IR text, which no debugger could find.
    options.annotations.line_table = false;
    options.backend.position_independent = words.iter().any(|it| it == "-shared");
    let start = Instant::now();
    let (source, mut unit) = match lower_together(program.sources, &is_needed, &options, console) {
        Err(Halt::Unsuited(error)) => return give_up(&error.message, words),
        outcome => outcome?,
    };
    // The one file that then names `main` is the C library's start, which calls it once.
    let has_usual_start =
        !exports_all && !has_option(&["nostartfiles", "nostdlib"]) && program.users_of_main == 1;
    if has_usual_start && ir::is_entered_only_by_main(&unit.output) {
        unit.output.assume(Fact::ClosedWorld);
    }
    let has_counts = |(id, _)| unit.output.declaration(id).attributes.entry_count.is_some();
    if settings.profile.is_some() && !unit.output.bodies().any(has_counts) {
        let warning = Diagnostic::new(Code::RequestDoubt, "no object has the counts of a profile");
        let help = "give `--profile-use` when the files are compiled; the link does not read it";
        if console.report(None, [warning.help(help)]) {
            return Err(Failure::Refused);
        }
    }
    let product = Compilation::new(&source, &options, console, start).run(unit.output)?;
    let object = toolchain.write("whole-program.o", &toolchain.finish(product)?)?;
    let rest = words
        .into_iter()
        .filter(|it| !program.replaced.contains(it));
    Ok([object.into()].into_iter().chain(rest).collect())
}

/// The options among `words`, with those in `-Wl,` set apart.
fn linker_options(words: &[OsString]) -> Vec<String> {
    let mut options = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let word = word.to_string_lossy();
        match word.strip_prefix("-Wl,") {
            Some(list) => options.extend(list.split(',').map(str::to_owned)),
            None if word.starts_with('-') => options.push(word.into_owned()),
            None if index > 0 && words[index - 1] == "-z" => options.push(word.into_owned()),
            None => {}
        }
    }
    options
}

/// What the linker took.
#[derive(Default)]
struct Program {
    /// The IR of the objects that have it.
    sources: Vec<Source>,
    /// Those of them that the command line names.
    replaced: FxHashSet<OsString>,
    /// The global symbols of all the other files.
    mentioned: FxHashSet<String>,
    /// How many of those files name `main`.
    users_of_main: usize,
    /// Whether the command line names a linker script, which may use any symbol.
    has_script: bool,
}

impl Program {
    /// `trace` has a line for each file, and `(ARCHIVE)MEMBER` or `ARCHIVE(MEMBER)` for each member.
    fn read(trace: &str, words: &[OsString], may_replace_members: bool) -> Option<Self> {
        let mut program = Self::default();
        let mut members: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        let mut seen = FxHashSet::default();
        for line in trace.lines().filter(|&it| seen.insert(it)) {
            let Ok(bytes) = fs::read(line) else {
                let (archive, member) = match line.strip_prefix('(') {
                    Some(rest) => rest.rsplit_once(')')?,
                    None => line.strip_suffix(')')?.rsplit_once('(')?,
                };
                members.entry(archive).or_default().insert(member);
                continue;
            };
            let is_named = words.iter().any(|it| it == line);
            if program.add(line, &bytes, is_named) {
                program.replaced.insert(line.into());
            }
            let is_binary = bytes.starts_with(&object::elf::ELFMAG) || bytes.starts_with(b"!<");
            program.has_script |= is_named && !is_binary;
        }
        for (path, taken) in members {
            let bytes = fs::read(path).ok()?;
            let mut found: BTreeMap<&str, Vec<&[u8]>> = BTreeMap::new();
            for member in ArchiveFile::parse(&*bytes).ok()?.members() {
                let member = member.ok()?;
                let name = str::from_utf8(member.name()).ok();
                if let Some(name) = name.filter(|it| taken.contains(it)) {
                    found
                        .entry(name)
                        .or_default()
                        .push(member.data(&*bytes).ok()?);
                }
            }
            for name in taken {
                // Of several members with one name, the trace does not say which were taken.
                let namesakes = found.get(name)?;
                for contents in namesakes {
                    let may_replace = may_replace_members && namesakes.len() == 1;
                    program.add(&format!("{path}({name})"), contents, may_replace);
                }
            }
        }
        Some(program)
    }

    /// Adds a file, and tells whether its IR now stands for it.
    fn add(&mut self, name: &str, bytes: &[u8], may_replace: bool) -> bool {
        let Ok(file) = object::File::parse(bytes) else {
            return false;
        };
        let globals = || (file.symbols().chain(file.dynamic_symbols())).filter(|it| it.is_global());
        let section = file.section_by_name(IR_SECTION).filter(|_| may_replace);
        let defined = globals()
            .filter(|it| !it.is_undefined())
            .map(|it| it.name().unwrap_or("?"));
        let text = section.and_then(|it| embedded_ir(it.data().ok()?, defined));
        let source = text.and_then(|it| Source::decode(name, it.as_bytes()).ok());
        let is_replaced = source.is_some();
        match source {
            Some(source) => self.sources.push(source),
            None => {
                self.users_of_main += usize::from(globals().any(|it| it.name() == Ok("main")));
                (self.mentioned).extend(globals().filter_map(|it| Some(it.name().ok()?.to_owned())))
            }
        }
        is_replaced
    }
}
