//! `--threads`: the pool, on the simulator and under QEMU, and the search for races.

use crate::{Folder, GCC, QEMU, Ran, tools};

/// Its iterations do more and more. On the input 1000 it prints `triangle_sum()`.
const TRIANGLE: &str = "
    int a[1000];
    int main() {
      int n = getint(), i = 0, sum = 0;
      while (i < n) {
        int j = 0, x = i;
        while (j < i) { x = (x * 31 + j) % 1009; j = j + 1; }
        a[i] = x; sum = sum + x; i = i + 1;
      }
      putint(sum + a[n / 2]);
      return 0;
    }";

fn triangle_sum() -> String {
    let element = |i: i32| (0..i).fold(i, |x, j| (x * 31 + j) % 1009);
    ((0..1000).map(element).sum::<i32>() + element(500)).to_string()
}

fn cycles(ran: &Ran) -> f64 {
    let mut words = ran.stderr.split(' ');
    words.find_map(|it| it.parse().ok()).expect(&ran.stderr)
}

#[test]
fn uneven_iterations_are_shared_evenly_among_as_many_threads_as_start() {
    let folder = Folder::new();
    folder.write("a.sy", TRIANGLE);
    let run = |flags: &str| {
        let ran = folder.sysyc(&format!("run --core=u74 {flags} a.sy"));
        assert_eq!((ran.status, &ran.stdout), (0, &triangle_sum()), "{flags}");
        cycles(&ran)
    };
    let alone = run("");
    for (flags, least, most) in [
        ("--threads=4", 3.5, 4.0),
        ("--threads=7", 5.7, 7.0),
        ("--threads=4 --cores=2", 1.8, 2.0),
        ("--threads=4 --cores=1", 0.98, 1.01),
        (
            "--threads=4 --regalloc=linear -O0 --passes=mem2reg,instcombine,loop-parallelize",
            0.2,
            4.0,
        ),
    ] {
        let gain = alone / run(flags);
        assert!((least..most).contains(&gain), "{flags}: {gain}");
    }
    assert_eq!(run("--threads=4"), run("--threads=4"));
}

#[test]
fn a_profile_shares_out_the_cycles_of_all_threads() {
    let folder = Folder::new();
    folder.write("a.sy", TRIANGLE);
    let ran = folder.sysyc("profile --threads=4 a.sy").shows(0, &[]);
    let share: f64 = ran.row(" main")[0].trim_end_matches('%').parse().unwrap();
    assert!((90.0..=100.0).contains(&share), "{}", ran.stdout);
}

#[test]
fn threads_are_off_by_default_and_their_number_is_checked() {
    let folder = Folder::new();
    folder.write("a.sy", TRIANGLE);
    let plain = folder.sysyc("-O2 a.sy").stdout;
    assert!(!plain.contains("ecall") && plain == folder.sysyc("-O2 --threads=1 a.sy").stdout);
    for count in ["0", "65", "many"] {
        folder
            .sysyc(&format!("--threads={count} a.sy"))
            .shows(2, &["from 1 to 64"]);
    }
    folder
        .sysyc("-march=rv32im --threads=2 a.sy")
        .shows(1, &["threads is not supported on RV32"]);
    folder
        .sysyc("run --runner=interp --cores=2 a.sy")
        .shows(2, &["needs the runner `sim`"]);
}

#[test]
fn check_reports_a_race_and_nothing_where_there_is_none() {
    let folder = Folder::new();
    folder.write("a.sy", TRIANGLE);
    let ran = folder.sysyc("run --check --threads=4 a.sy");
    assert_eq!((ran.status, ran.stdout), (0, triangle_sum()));
    // The part numbered `p` reads element `p + read` and writes element `p * write`.
    let program = |read: i32, write: i32| {
        format!(
            "@a = global [8 x i32] {{}}
             declare i32 @.part(i32, i64) = part
             define internal void @f() {{
             entry:
               %own = alloca [1 x i32]
               %p = call i32 @.part(i32 3, i64 1000000)
               store i32 %p, %own
               %i = add i32 %p, {read}
               %from = elem @a, %i, stride 4
               %old = load i32, %from
               %j = mul i32 %p, {write}
               %to = elem @a, %j, stride 4
               %new = add i32 %old, %i
               store i32 %new, %to
               ret void
             }}
             define i32 @main() {{
             entry:
               call void @f()
               %at = ptradd @a, 8
               %last = load i32, %at
               ret i32 %last
             }}"
        )
    };
    for (read, write, status) in [
        (0, 1, Some(2)),
        (4, 1, Some(6)),
        (1, 1, None),
        (4, 0, None),
        (0, 2, None),
    ] {
        folder.write("a.ir", &program(read, write));
        let checked = folder.sysyc("run --check a.ir");
        let Some(status) = status else {
            assert!(
                checked.stderr.contains("a race") && checked.stderr.contains("in `f`"),
                "{checked:?}"
            );
            continue;
        };
        checked.shows(status, &[]);
        for flags in ["-O0", "-O2", "-O0 --threads=2", "-O2 --threads=5"] {
            folder
                .sysyc(&format!("run {flags} --verify-each a.ir"))
                .shows(status, &[]);
        }
    }
}

#[test]
fn a_fault_in_a_worker_stops_the_program() {
    let folder = Folder::new();
    // Only the last iterations stray, or recurse for ever.
    let program = |term: &str| {
        format!(
            "int a[1000], far[1000];
             int deep(int n) {{ if (n == 0) return 1; return deep(n + 2) / 3 % 1000 + n; }}
             int main() {{
               int n = getint(), i = 0;
               far[n - 1] = 400000001;
               while (i < n) {{
                 int j = 0, x = i;
                 while (j < n) {{ x = (x * 31 + j) % 1009; j = j + 1; }}
                 a[i] = x + {term}; i = i + 1;
               }}
               return a[n - 1];
             }}"
        )
    };
    folder.write("stray.sy", &program("far[far[i]]"));
    folder.write("deep.sy", &program("deep(far[i])"));
    for (file, fault) in [("stray.sy", "stray read"), ("deep.sy", "stack overflow")] {
        folder
            .sysyc(&format!(
                "-O2 --threads=4 --remarks=loop-parallelize {file}"
            ))
            .shows(0, &["remark: shared among threads"]);
        folder
            .sysyc(&format!("run --threads=4 --max-memory=64M {file}"))
            .shows(125, &[fault]);
    }
    if !tools::skips("a fault in a worker under QEMU", &[GCC, QEMU]) {
        let ran = folder.sysyc("run --threads=4 --runner=qemu stray.sy");
        assert!(ran.stderr.contains("SIGSEGV"), "{ran:?}");
    }
}

#[test]
fn a_library_keeps_its_workers_code_when_it_is_closed() {
    if tools::skips("threads in a library", &[GCC]) {
        return;
    }
    let folder = Folder::new();
    folder.write("a.c", "int f(void) { return 0; }");
    for (threads, stays) in [(1, false), (2, true)] {
        let link = format!("cc -O2 -fPIC -shared --threads={threads} a.c -o a.so");
        folder.sysyc(&link).shows(0, &[]);
        let dynamic = folder.run("riscv64-linux-gnu-readelf", "-d a.so").stdout;
        assert_eq!(dynamic.contains("NODELETE"), stays, "{dynamic}");
    }
}

#[test]
fn objects_share_one_pool_which_bears_forks_and_other_threads() {
    if tools::skips("threads in C", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    let kernel = |name: &str| {
        format!(
            "extern _Thread_local int scale;
             long {name}(const int *from, int *to, int n) {{
               long sum = 0;
               for (int i = 0; i < n; i++) {{
                 int x = from[i];
                 for (int j = 0; j < 100; j++) x = (x * 31 + j) % 1009;
                 to[i] = x; sum += x;
               }}
               return sum * scale;
             }}"
        )
    };
    folder.write("one.c", &kernel("one"));
    folder.write("two.c", &kernel("two"));
    folder.write(
        "main.c",
        r#"#include <pthread.h>
           #include <stdio.h>
           #include <sys/wait.h>
           #include <unistd.h>
           _Thread_local int scale = 1;
           long one(const int *, int *, int), two(const int *, int *, int);
           static void *both(void *times) {
             int a[500] = {1, 2, 3}, b[500];
             long sum = 0;
             scale = (long)times;
             for (int round = 0; round < 20; round++) sum += one(a, b, 500) + two(b, a, 500);
             return (void *)sum;
           }
           int main(int count, char **words) {
             long first = (long)both((void *)1);
             pthread_t other;
             void *second;
             if (pthread_create(&other, 0, both, (void *)2)) return 9;
             long third = (long)both((void *)3);
             pthread_join(other, &second);
             int status = 0;
             if (count > 1 && fork() == 0) _exit((long)both((void *)1) != first);
             if (count > 1) wait(&status);
             printf("%ld %ld %ld %d", first, (long)second, third, status);
           }"#,
    );
    folder
        .sysyc("cc -O2 -static one.c two.c main.c -o plain")
        .shows(0, &[]);
    let expected = folder.run(QEMU, "plain fork").shows(0, &[]).stdout;
    for file in ["one.c", "two.c"] {
        let flags = "-O2 -ftree-parallelize-loops=3 --remarks=loop-parallelize";
        folder
            .sysyc(&format!("cc {flags} -c {file}"))
            .shows(0, &["remark: shared among threads"]);
    }
    folder
        .sysyc("cc -O2 -static one.o two.o main.c -o shared")
        .shows(0, &[]);
    assert_eq!(
        folder.run(QEMU, "shared fork").shows(0, &[]).stdout,
        expected
    );
    // A second pool would leave no core for the program's own thread.
    assert_eq!(
        folder.sysyc("run --cores=4 shared").shows(0, &[]).stdout,
        expected
    );
}
