#include <cstdarg>
#include <sys/syscall.h>
#include <unistd.h>

/// QProcess starts programs with `clone`, which ThreadSanitizer cannot follow. This does the same with `fork`.
extern "C" int cloneByFork(int (*child)(void*), void* stack, int flags, void* argument, ...) __asm__("clone");

int cloneByFork(int (*child)(void*), void* /*stack*/, int /*flags*/, void* argument, ...) {
    const pid_t process = fork();
    if (process == 0)
        _exit(child(argument));
    std::va_list rest;
    va_start(rest, argument);
    *va_arg(rest, int*) = static_cast<int>(syscall(SYS_pidfd_open, process, 0));
    va_end(rest);
    return process;
}
