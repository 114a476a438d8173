/* What libraries that were built for glibc call, and musl lacks. With these, tools/portability.sh
 * can run the converter on musl without building its libraries. */
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define FORWARD(type, name, parameters, call) type name parameters { return call; }
#define PRINT(name, parameters, call) int name parameters { \
    va_list list; va_start(list, format); int size = call; va_end(list); return size; }
#define NEVER_CALLED(name) void name(void) { abort(); }

/* A fortified function takes the size of its buffer, or a flag, beside the usual parameters. */
FORWARD(void *, __memcpy_chk, (void *to, void *from, size_t n), memcpy(to, from, n))
FORWARD(void *, __memset_chk, (void *to, int byte, size_t n), memset(to, byte, n))
FORWARD(char *, __stpcpy_chk, (char *to, char *from), stpcpy(to, from))
FORWARD(char *, __strcat_chk, (char *to, char *from), strcat(to, from))
FORWARD(char *, __strcpy_chk, (char *to, char *from), strcpy(to, from))
FORWARD(char *, __strncat_chk, (char *to, char *from, size_t n), strncat(to, from, n))
FORWARD(char *, __strncpy_chk, (char *to, char *from, size_t n), strncpy(to, from, n))
FORWARD(char *, __realpath_chk, (char *path, char *to), realpath(path, to))
FORWARD(ssize_t, __read_chk, (int fd, void *to, size_t n), read(fd, to, n))
FORWARD(size_t, __fread_chk, (void *to, size_t room, size_t size, size_t n, FILE *file),
        fread(to, size, n, file))
FORWARD(int, __open_2, (char *path, int flags), open(path, flags))
FORWARD(int, __open64_2, (char *path, int flags), open(path, flags))
FORWARD(int, __openat_2, (int fd, char *path, int flags), openat(fd, path, flags))
FORWARD(int, __vfprintf_chk, (FILE *file, int flag, char *format, va_list list),
        vfprintf(file, format, list))
FORWARD(int, __vsnprintf_chk, (char *to, size_t n, int flag, size_t room, char *format, va_list list),
        vsnprintf(to, n, format, list))
FORWARD(int, __vasprintf_chk, (char **to, int flag, char *format, va_list list),
        vasprintf(to, format, list))
PRINT(__printf_chk, (int flag, char *format, ...), vprintf(format, list))
PRINT(__fprintf_chk, (FILE *file, int flag, char *format, ...), vfprintf(file, format, list))
PRINT(__sprintf_chk, (char *to, int flag, size_t room, char *format, ...), vsprintf(to, format, list))
PRINT(__snprintf_chk, (char *to, size_t n, int flag, size_t room, char *format, ...),
      vsnprintf(to, n, format, list))
void __longjmp_chk(jmp_buf place, int value) { longjmp(place, value); }

FORWARD(int, __finite, (double x), isfinite(x))
FORWARD(int, __isinf, (double x), isinf(x))
FORWARD(int, __isnan, (double x), isnan(x))
FORWARD(int, __isnanf, (float x), isnan(x))
FORWARD(void *, __rawmemchr, (void *data, int byte), memchr(data, byte, PTRDIFF_MAX))
FORWARD(char *, __strdup, (char *text), strdup(text))
FORWARD(char *, __strndup, (char *text, size_t n), strndup(text, n))
FORWARD(int, initstate_r, (void), 0)
FORWARD(int, random_r, (void *state, int32_t *result), (*result = (int32_t)random(), 0))

/* Only X11 and OpenSSL call these, in parts that the converter does not use. */
NEVER_CALLED(__fdelt_chk)
NEVER_CALLED(__poll_chk)
NEVER_CALLED(__syslog_chk)
NEVER_CALLED(getcontext)
NEVER_CALLED(makecontext)
NEVER_CALLED(setcontext)
/* clang-format on */
