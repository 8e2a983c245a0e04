/* Tries to leave the folder that its first argument names, and prints each try that is not denied. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DENIED(call) if ((call) != -1 || errno != EACCES) printf("%s, for %s\n", #call, path)

int main(int count, char **arguments) {
    if (chdir(arguments[1]) || open("near", O_RDWR) < 0) return 1;
    struct stat status;
    const char *path, *paths[] = {"../inner/kept", "../inner/new", "../none/a", "up/kept", "up/new", "up/a/b", "link", "dangling"};
    for (int i = 0; i < 8; i++) {
        path = paths[i];
        DENIED(open(path, O_RDONLY));
        DENIED(creat(path, 0666));
        DENIED(openat(open(".", O_RDONLY), path, O_RDWR | O_TRUNC));
        DENIED(stat(path, &status));
        DENIED(truncate(path, 0));
        DENIED(chmod(path, 0));
        /* The last two are links inside the folder, which may themselves be changed. */
        if (i >= 6) continue;
        DENIED(unlink(path));
        DENIED(mkdir(path, 0777));
        DENIED(rename(path, "taken"));
        DENIED(rename("own", path));
    }
    path = "..";
    DENIED(open(path, O_RDONLY));
    DENIED(rmdir("../in"));
}
