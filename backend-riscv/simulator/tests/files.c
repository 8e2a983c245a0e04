/* Does what programs do with files, in the empty folder that its first argument names. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "show.h"

int main(int count, char **arguments) {
    char text[4096] = "";
    struct stat status, other;
    SHOW(chdir(arguments[1]));
    umask(027);
    FILE *file = fopen("a", "w");
    SHOW(fprintf(file, "first line\n") + fclose(file));
    file = fopen("a", "a+");
    SHOW(fputs("second line\n", file) + fseek(file, 6, SEEK_SET));
    SHOW(fputs(fgets(text, sizeof text, file), stdout) + ftell(file) + fclose(file));

    int one = open("a", O_RDWR), two = dup(one);
    SHOW(fstat(one, &status) + stat("a", &other) + (status.st_ino == other.st_ino));
    SHOW(status.st_size);
    SHOW(status.st_mode);
    SHOW(lseek(one, -5, SEEK_END));
    SHOW(pwrite(two, "F", 1, 0) + pread(two, text, 5, 0));
    SHOW(readv(two, (struct iovec[]){{text + 5, 2}, {text + 7, 9}}, 2));
    puts(text);
    char *mapped = mmap(0, 100, PROT_READ, MAP_PRIVATE, one, 0);
    fputs(mapped, stdout);
    SHOW(ftruncate(one, 3) + fsync(one) + lseek(one, 0, SEEK_END));
    SHOW(fcntl(two, F_GETFL) & O_ACCMODE);
    SHOW(isatty(one));
    SHOW(close(one));
    SHOW(close(one));
    SHOW(read(one, text, 1));
    SHOW(open("a", O_RDONLY) == one);
    SHOW(write(one, "x", 1));
    SHOW(open("a", O_WRONLY | O_CREAT | O_EXCL, 0666));
    SHOW(open("none", O_RDONLY));
    SHOW(open("none/a", O_RDONLY));
    SHOW(open("a/a", O_RDONLY));
    SHOW(open(".", O_WRONLY));
    SHOW(chmod("a", 0600) + access("a", R_OK | W_OK));
    SHOW(access("a", X_OK));

    SHOW(mkdir("d", 0777) + rename("a", "d/b"));
    SHOW(mkdir("d", 0777));
    SHOW(rmdir("d"));
    SHOW(close(openat(open("d", O_DIRECTORY), "c", O_CREAT, 0666)));
    struct dirent **entries;
    int found = scandir("d", &entries, 0, alphasort);
    for (int i = 0; i < found; i++) printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
    SHOW(strcmp(realpath("d/../d/b", 0), strcat(getcwd(text, sizeof text), "/d/b")));
    SHOW(remove("d/b") + unlink("d/c") + remove("d"));
    SHOW(stat("d", &status));
    SHOW(close(mkstemp(strcpy(text, "tempXXXXXX"))) + stat(text, &status) + status.st_mode);

    SHOW(write(open("/dev/null", O_WRONLY), "abc", 3) + read(open("/dev/urandom", O_RDONLY), text, 8));
    SHOW(fstat(1, &status) + S_ISFIFO(status.st_mode));
    fflush(stdout);
    int saved = dup(1);
    dup2(creat("log", 0666), 1);
    puts("this goes to the file");
    fflush(stdout);
    dup2(saved, 1);
    SHOW(stat("log", &status) + status.st_size);
    return fclose(stdout);
}
