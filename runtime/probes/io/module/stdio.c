/* The calls on streams. Their bytes are those that pass between the program and the stream. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/probes/io/module/call.h"
#include "runtime/probes/io/module/files.h"

/* In glibc's flags: the stream has a descriptor. This is fileno, without its lock and its errno. */
enum { STREAM_IS_FILE = 0x2000 };

static int descriptor_of(const FILE *stream)
{
    if (!stream)
        return IO_BY_PATH;
    return stream->_flags & STREAM_IS_FILE && stream->_fileno >= 0 ? stream->_fileno : IO_IN_MEMORY;
}

/* Each form takes the symbol, its name in reports, what it needs, the arguments, the parameters. */
#define WRITES(symbol, name, type, target, size, bytes, ...)                                       \
    IO_CALL(type, symbol, name, descriptor_of(target), size, io_end(io, (int64_t)(bytes), 0),      \
            __VA_ARGS__)
#define READS(symbol, name, type, source, size, bytes, ...)                                        \
    IO_CALL(type, symbol, name, descriptor_of(source), size, io_end(io, 0, (int64_t)(bytes)),      \
            __VA_ARGS__)
#define ON_STREAM(symbol, name, ...)                                                               \
    IO_CALL(int, symbol, name, descriptor_of(stream), 0, io_end(io, 0, 0), __VA_ARGS__)
#define OPENS(symbol, name, ...)                                                                   \
    IO_CALL(FILE *, symbol, name, IO_BY_PATH, 0, io_end_opening(io, descriptor_of(result)),        \
            __VA_ARGS__)

#define WITH_UNLOCKED(form, symbol, ...)                                                           \
    form(symbol, symbol, __VA_ARGS__) form(symbol##_unlocked, symbol##_unlocked, __VA_ARGS__)

#define STREAM FILE *stream
#define FORMAT const char *format
#define ITEMS size_t size, size_t count, STREAM
#define LINE_BYTES (result ? strlen(result) : 0)

/* clang-format off */
IO_WITH_64(OPENS, fopen, fopen, (path, mode), const char *path, const char *mode)
IO_WITH_64(OPENS, tmpfile, tmpfile, (), void)

WITH_UNLOCKED(WRITES, fwrite, size_t, stream, size * count, size * result, (items, size, count, stream), const void *items, ITEMS)
WITH_UNLOCKED(WRITES, fputs, int, stream, 0, result < 0 ? 0 : strlen(text), (text, stream), const char *text, STREAM)
WRITES(puts, puts, int, stdout, 0, result < 0 ? 0 : strlen(text) + 1, (text), const char *text)
WITH_UNLOCKED(WRITES, fputc, int, stream, 1, result != EOF, (byte, stream), int byte, STREAM)
WITH_UNLOCKED(WRITES, putc, int, stream, 1, result != EOF, (byte, stream), int byte, STREAM)
WRITES(_IO_putc, putc, int, stream, 1, result != EOF, (byte, stream), int byte, STREAM)
WITH_UNLOCKED(WRITES, putchar, int, stdout, 1, result != EOF, (byte), int byte)

WITH_UNLOCKED(READS, fread, size_t, stream, size * count, size * result, (items, size, count, stream), void *items, ITEMS)
READS(__fread_chk, fread, size_t, stream, size * count, size * result,
      (items, room, size, count, stream), void *items, size_t room, ITEMS)
READS(__fread_unlocked_chk, fread_unlocked, size_t, stream, size * count, size * result,
      (items, room, size, count, stream), void *items, size_t room, ITEMS)
WITH_UNLOCKED(READS, fgets, char *, stream, 0, LINE_BYTES, (line, size, stream), char *line, int size, STREAM)
READS(__fgets_chk, fgets, char *, stream, 0, LINE_BYTES, (line, room, size, stream), char *line, size_t room, int size, STREAM)
READS(__fgets_unlocked_chk, fgets_unlocked, char *, stream, 0, LINE_BYTES,
      (line, room, size, stream), char *line, size_t room, int size, STREAM)
READS(getline, getline, ssize_t, stream, 0, result, (line, size, stream), char **line, size_t *size, STREAM)
READS(getdelim, getdelim, ssize_t, stream, 0, result, (line, size, end, stream), char **line, size_t *size, int end, STREAM)
READS(__getdelim, getline, ssize_t, stream, 0, result, (line, size, end, stream), char **line, size_t *size, int end, STREAM)
WITH_UNLOCKED(READS, fgetc, int, stream, 1, result != EOF, (stream), STREAM)
WITH_UNLOCKED(READS, getc, int, stream, 1, result != EOF, (stream), STREAM)
READS(_IO_getc, getc, int, stream, 1, result != EOF, (stream), STREAM)
WITH_UNLOCKED(READS, getchar, int, stdin, 1, result != EOF, (), void)

WITH_UNLOCKED(ON_STREAM, fflush, (stream), STREAM)
ON_STREAM(fseek, fseek, (stream, by, whence), STREAM, long by, int whence)
IO_WITH_64(ON_STREAM, fseeko, fseeko, (stream, by, whence), STREAM, off_t by, int whence)
IO_WITH_64(ON_STREAM, fsetpos, fsetpos, (stream, place), STREAM, const void *place)
/* clang-format on */

#define SPREAD(...) __VA_ARGS__

/* A formatted call and its twin that takes a va_list; `measure` makes the body of both. */
#define FORMATTED(measure, symbol, twin, name, subject, arguments, ...)                            \
    IO_WRAPPER(int, twin, v##name, __VA_ARGS__, va_list rest)                                      \
    {                                                                                              \
        return measure(twin, subject, IO_REAL(twin)(SPREAD arguments, rest));                      \
    }                                                                                              \
    IO_WRAPPER(int, symbol, name, __VA_ARGS__, ...)                                                \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, format);                                                                    \
                                                                                                   \
        int count = measure(symbol, subject, IO_REAL(twin)(SPREAD arguments, rest));               \
                                                                                                   \
        va_end(rest);                                                                              \
        return count;                                                                              \
    }

#define PRINT(symbol, descriptor, real_call)                                                       \
    IO_MEASURE(symbol, descriptor, 0, real_call, io_end(io, result, 0))

/* Where a stream is. A pipe has no offset, so there only its buffer tells. */
struct position {
    off_t offset;
    const char *next, *end;
};

static struct position position_of(FILE *stream)
{
    TAUT_AS_GUEST;

    return (struct position){ftello(stream), stream->_IO_read_ptr, stream->_IO_read_end};
}

static int64_t read_since(FILE *stream, struct position before)
{
    struct position now = position_of(stream);

    if (before.offset >= 0)
        return now.offset - before.offset;
    if (now.end == before.end && now.next >= before.next)
        return now.next - before.next;
    return (before.end - before.next) + (now.next - stream->_IO_read_base);
}

#define SCAN(symbol, source, real_call)                                                            \
    ({                                                                                             \
        struct position before = {0};                                                              \
                                                                                                   \
        IO_MEASURE(symbol, descriptor_of(source), 0,                                               \
                   (before = is_measured ? position_of(source) : before, real_call),               \
                   io_end(io, 0, read_since(source, before)));                                     \
    })

#define SCANS(prefix)                                                                              \
    FORMATTED(SCAN, prefix##fscanf, prefix##vfscanf, fscanf, stream, (stream, format), STREAM,     \
              FORMAT)                                                                              \
    FORMATTED(SCAN, prefix##scanf, prefix##vscanf, scanf, stdin, (format), FORMAT)

/* clang-format off */
FORMATTED(PRINT, fprintf, vfprintf, fprintf, descriptor_of(stream), (stream, format), STREAM, FORMAT)
FORMATTED(PRINT, printf, vprintf, printf, descriptor_of(stdout), (format), FORMAT)
FORMATTED(PRINT, dprintf, vdprintf, dprintf, fd, (fd, format), int fd, FORMAT)
FORMATTED(PRINT, __fprintf_chk, __vfprintf_chk, fprintf, descriptor_of(stream), (stream, level, format), STREAM, int level, FORMAT)
FORMATTED(PRINT, __printf_chk, __vprintf_chk, printf, descriptor_of(stdout), (level, format), int level, FORMAT)
FORMATTED(PRINT, __dprintf_chk, __vdprintf_chk, dprintf, fd, (fd, level, format), int fd, int level, FORMAT)
SCANS()
SCANS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANS(__isoc23_)
#endif
/* clang-format on */

IO_WRAPPER(int, ungetc, ungetc, int byte, STREAM)
{
    int result = IO_REAL(ungetc)(byte, stream);

    if (result != EOF)
        io_unread(descriptor_of(stream));
    return result;
}

IO_WRAPPER(void, rewind, rewind, STREAM)
{
    IO_MEASURE(rewind, descriptor_of(stream), 0, (IO_REAL(rewind)(stream), 0), io_end(io, 0, 0));
}

#define CLOSES(symbol)                                                                             \
    IO_WRAPPER(int, symbol, symbol, STREAM)                                                        \
    {                                                                                              \
        int fd = descriptor_of(stream);                                                            \
                                                                                                   \
        return IO_MEASURE(symbol, io_closing(fd), 0, (files_forget(fd), IO_REAL(symbol)(stream)),  \
                          io_end(io, 0, 0));                                                       \
    }

CLOSES(fclose)
CLOSES(pclose)

#define REOPENS(symbol, name)                                                                      \
    IO_WRAPPER(FILE *, symbol, name, const char *path, const char *mode, STREAM)                   \
    {                                                                                              \
        files_forget(descriptor_of(stream));                                                       \
        return IO_MEASURE(symbol, IO_BY_PATH, 0, IO_REAL(symbol)(path, mode, stream),              \
                          io_end_opening(io, descriptor_of(result)));                              \
    }

IO_WITH_64(REOPENS, freopen, freopen)
